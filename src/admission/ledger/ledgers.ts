// Keeps one Ledger for each group that this replica has reviewed a write for.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { ClusterCaches } from '../../watch/caches.ts';
import type { Client } from '../../kube/client.ts';
import { messageOf } from '../../kube/errors.ts';
import type { Install } from '../../kube/install.ts';
import { Ledger } from './ledger.ts';
import { createStore } from './store.ts';
import { createCacheView } from './view.ts';

/** How often each ledger is swept of settled and expired claims. */
export const SWEEP_MS = 250;
const PAUSE_AFTER_FAILURE_MS = 5000;

interface Options {
  caches: ClusterCaches;
  client: Client;
  install: Install;
  log: Logger;
  now: () => number;
  onLedgerRetry?: () => void;
}

/** Each group's ledger is swept in the background from its first use until the group goes. */
export function createLedgers({ caches, client, install, log, now, onLedgerRetry }: Options) {
  const view = createCacheView(caches.ingresses, caches.gateways.byKind);
  const ledgers = new Map<string, Ledger>();
  caches.groups.follow((name, group) => {
    if (!group) ledgers.delete(name);
  });

  async function keepSwept(group: string, ledger: Ledger): Promise<void> {
    while (ledgers.get(group) === ledger) {
      try {
        await ledger.sweep();
      } catch (error) {
        log.warn({ group, error: messageOf(error) }, 'cannot sweep the ledger');
        await sleep(PAUSE_AFTER_FAILURE_MS, undefined, { ref: false });
      }
      await sleep(SWEEP_MS, undefined, { ref: false });
    }
  }

  return {
    of(group: string): Ledger {
      const existing = ledgers.get(group);
      if (existing) return existing;
      const store = createStore({ client, install, group, groupUid: () => caches.groups.get(group)?.metadata.uid });
      const ledger = new Ledger({ group, store, view, now, sleep, onRetry: onLedgerRetry });
      ledgers.set(group, ledger);
      void keepSwept(group, ledger);
      return ledger;
    },
    stop: () => ledgers.clear(),
  };
}

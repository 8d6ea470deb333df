// Notices when the API server no longer calls Braid's webhooks. Nothing fails then: reviews just stop coming.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import * as z from 'zod';
import type { Client } from '../kube/client.ts';
import { messageOf } from '../kube/errors.ts';
import { type Install, installName } from '../kube/install.ts';
import { MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS } from '../kube/resources.ts';

const POLL_MS = 5000;
/** The webhooks that every fragment must pass, each by the first label of its name. */
export const WEBHOOKS = [
  { webhook: 'mutate', resource: MUTATING_WEBHOOKS },
  { webhook: 'validate', resource: VALIDATING_WEBHOOKS },
];

const configurationSchema = z.object({
  webhooks: z.array(z.object({ name: z.string(), rules: z.array(z.unknown()).default([]) })).default([]),
});

interface Options {
  client: Client;
  install: Install;
  log: Logger;
  /** Called after every read. `isConfigured` is undefined if the configuration could not be read. */
  report?: (webhook: string, isConfigured: boolean | undefined) => void;
}

/** Says why the API server does not call the webhook, or returns undefined if it does. */
export function whyNotCalled(configuration: unknown, webhook: string): string | undefined {
  if (configuration === undefined) return 'the configuration does not exist';
  const fullName = `${webhook}.ingressbraid.io`;
  const found = configurationSchema.parse(configuration).webhooks.find(({ name }) => name === fullName);
  if (!found) return `the configuration has no webhook ${fullName}`;
  return found.rules.length === 0 ? `the webhook ${fullName} has no rules` : undefined;
}

/** Reads the install's two webhook configurations until it is stopped, and logs each change of their state. */
export function checkConfigurations({ client, install, log, report }: Options): { stop(): Promise<void> } {
  const name = installName(install);
  const stopping = new AbortController();
  const { signal } = stopping;

  async function poll({ webhook, resource }: (typeof WEBHOOKS)[number]): Promise<void> {
    const about = { kind: resource.kind, name };
    let loggedReason: string | undefined;
    while (!signal.aborted) {
      try {
        const reason = whyNotCalled(await client.get(resource, { name }, { signal }), webhook);
        report?.(webhook, reason === undefined);
        if (reason !== loggedReason) {
          if (reason) log.error({ ...about, reason }, "a webhook is not configured; apply Braid's manifests again");
          else log.info(about, 'the webhook is configured');
        }
        loggedReason = reason;
      } catch (error) {
        if (signal.aborted) return;
        const reason = messageOf(error);
        report?.(webhook, undefined);
        if (reason !== loggedReason) log.warn({ ...about, reason }, 'cannot check the webhook configuration');
        loggedReason = reason;
      }
      await sleep(POLL_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  const running = Promise.all(WEBHOOKS.map(poll));
  return {
    async stop() {
      stopping.abort();
      await running;
    },
  };
}

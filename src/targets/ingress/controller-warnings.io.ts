// Watches the Warning Events on one merged Ingress.
import type { Logger } from 'pino';
import type { Client } from '../../kube/client.ts';
import { hasStatus, messageOf } from '../../kube/errors.ts';
import { EVENTS } from '../../kube/resources.ts';
import { WatchCache } from '../../kube/watch-cache.ts';
import { eventSchema, type WarningEvent } from './controller-warnings.ts';

const SYNC_TIMEOUT_MS = 10_000;
const WATCH_SECONDS = 120;
/** How often to ask again while the install has not granted the right to read Events. */
const FORBIDDEN_RETRY_MS = 60_000;

interface Options {
  client: Client;
  log: Logger;
  signal: AbortSignal;
  namespace: string;
  changed: () => void;
}

export class WarningWatch {
  readonly #options: Options;
  #watch: { uid: string; cache: WatchCache<WarningEvent> } | undefined;
  #retryAt = -Infinity;

  constructor(options: Options) {
    this.#options = options;
    options.signal.addEventListener('abort', () => this.stop());
  }

  /** Gives the Events on the Ingress that has this uid. They only inform, so a failure to read them gives none. */
  async read(uid: string): Promise<WarningEvent[]> {
    const { log, signal, namespace } = this.#options;
    return this.#read(uid).catch((error: unknown) => {
      signal.throwIfAborted();
      log.warn({ namespace, error: messageOf(error) }, 'cannot read the Events of a merged Ingress');
      return [];
    });
  }

  async #read(uid: string): Promise<WarningEvent[]> {
    const { client, log, signal, namespace, changed } = this.#options;
    if (this.#watch?.uid === uid) return this.#watch.cache.values();
    this.stop();
    if (performance.now() < this.#retryAt) return [];
    const scope = { namespace, fieldSelector: `involvedObject.uid=${uid},type=Warning` };
    // Access is tested first, because without it a cache would keep retrying for ever.
    try {
      await client.list(EVENTS, scope, { signal }).next();
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      this.#retryAt = performance.now() + FORBIDDEN_RETRY_MS;
      return [];
    }
    signal.throwIfAborted();
    const cache = new WatchCache({
      client,
      log,
      resource: EVENTS,
      schema: eventSchema,
      scope,
      watchSeconds: WATCH_SECONDS,
    });
    this.#watch = { uid, cache };
    cache.follow(changed);
    await cache.start(AbortSignal.timeout(SYNC_TIMEOUT_MS));
    return cache.values();
  }

  stop(): void {
    void this.#watch?.cache.stop();
    this.#watch = undefined;
  }
}

// Reads Secrets one by one, with a list or a watch that selects one name. So Braid never holds a Secret that it does not
// use, and an install can grant access by namespace or by name.
import type { Logger } from 'pino';
import type { Client, Scope } from './client.ts';
import { hasStatus } from './errors.ts';
import { type Secret, secretSchema } from './objects.ts';
import { SECRETS } from './resources.ts';
import { WatchCache } from './watch-cache.ts';

const SYNC_TIMEOUT_MS = 10_000;
const WATCH_SECONDS = 120;
const SECRET_KEY = /^([-a-z0-9]{1,63})\/([a-z0-9][-a-z0-9.]{0,252})$/;

/** `forbidden` means that the install has not granted Braid access to the Secret. */
type SecretResult = Secret | 'missing' | 'forbidden';

/** Selects the Secret `namespace/name`. Tenants write these names, so one that no Secret can have gives undefined. */
function scopeOf(key: string): Scope | undefined {
  const [, namespace, name] = SECRET_KEY.exec(key) ?? [];
  return name ? { namespace, fieldSelector: `metadata.name=${name}` } : undefined;
}

/** Reads the Secret `namespace/name` once. It lists by name, because installs grant `list` and `watch` but not `get`. */
export async function readSecretByName(client: Client, key: string, signal: AbortSignal): Promise<SecretResult> {
  const scope = scopeOf(key);
  if (!scope) return 'missing';
  try {
    const page = await client.list(SECRETS, scope, { signal }).next();
    return (page.done ? undefined : secretSchema.safeParse(page.value.items[0]).data) ?? 'missing';
  } catch (error) {
    if (hasStatus(error, 403)) return 'forbidden';
    throw error;
  }
}

interface Options {
  client: Client;
  log: Logger;
  /** Aborting this ends every watch. */
  signal: AbortSignal;
  /** Called when a Secret that this group uses has changed. */
  changed: (group: string) => void;
}

interface SecretWatch {
  cache: WatchCache<Secret>;
  /** The group of each reader that uses the Secret. */
  readers: Map<string, string>;
}

/**
 * Returns a function that gives a group's Secrets, by `namespace/name`. Each Secret is watched from then on, until the
 * latest call of every reader has left it out. A group is one reader, unless its calls name several `part`s.
 */
export function watchSecrets({ client, log, signal, changed }: Options) {
  const watches = new Map<string, SecretWatch>();
  signal.addEventListener('abort', () => {
    for (const { cache } of watches.values()) void cache.stop();
  });

  function addWatch(key: string, scope: Scope): SecretWatch {
    const cache = new WatchCache({
      client,
      log,
      resource: SECRETS,
      schema: secretSchema,
      scope,
      watchSeconds: WATCH_SECONDS,
    });
    const readers = new Map<string, string>();
    cache.follow(() => {
      for (const group of new Set(readers.values())) changed(group);
    });
    const watch = { cache, readers };
    watches.set(key, watch);
    return watch;
  }

  async function read(reader: string, group: string, key: string): Promise<SecretResult> {
    const scope = scopeOf(key);
    if (!scope) return 'missing';
    // Access is tested first, because without it a cache would keep retrying for ever.
    if (!watches.has(key) && (await readSecretByName(client, key, signal)) === 'forbidden') return 'forbidden';
    signal.throwIfAborted();
    const { cache, readers } = watches.get(key) ?? addWatch(key, scope);
    try {
      await cache.start(AbortSignal.timeout(SYNC_TIMEOUT_MS));
    } finally {
      // The reader is added only now, so that the cache's first list does not count as a change.
      readers.set(reader, group);
    }
    return cache.get(key) ?? 'missing';
  }

  function release(reader: string, stillUsed: Set<string>): void {
    for (const [key, { cache, readers }] of watches) {
      if (stillUsed.has(key) || !readers.delete(reader) || readers.size > 0) continue;
      watches.delete(key);
      void cache.stop();
    }
  }

  return async (group: string, keys: string[], part = ''): Promise<Map<string, SecretResult>> => {
    const reader = `${group} ${part}`;
    const used = new Set(keys);
    release(reader, used);
    const secrets = new Map<string, SecretResult>();
    for (const key of used) secrets.set(key, await read(reader, group, key));
    return secrets;
  };
}

import type { Logger } from 'pino';
import * as z from 'zod';
import type { Client } from '../../kube/client.ts';
import type { Resource } from '../../kube/resources.ts';
import { WatchCache } from '../../kube/watch-cache.ts';
import { INSTANCE_LABEL, type Scope } from './manifests.ts';
import { OUTPUT_LABEL } from '../../group/keys.ts';

const WATCH_SECONDS = 120;

const versionSchema = z
  .object({
    metadata: z.object({
      name: z.string(),
      uid: z.string(),
      resourceVersion: z.string(),
      labels: z.record(z.string(), z.string()),
    }),
  })
  .transform(({ metadata: { labels, ...version } }) => ({ ...version, group: labels[OUTPUT_LABEL] ?? '' }));

type Version = z.output<typeof versionSchema>;

export interface Watcher {
  /** One of the group's objects was written or deleted, by Braid or by anybody else. */
  changed(object: Version, isDeleted: boolean): void;
  /** The watch has listed its objects. `exists` shows which were deleted before it began. */
  began(exists: (name: string) => boolean): void;
}

/** Watches what this install has made in output namespaces. Groups share one watch for each namespace and kind. */
export class OutputWatches {
  readonly #options: { client: Client; log: Logger };
  readonly #watches = new Map<string, { cache: WatchCache<Version>; byGroup: Map<string, Watcher> }>();

  /** `signal` ends every watch. */
  constructor(client: Client, log: Logger, signal: AbortSignal) {
    this.#options = { client, log };
    signal.addEventListener('abort', () => this.#watches.forEach(({ cache }) => void cache.stop()));
  }

  /** Replaces the group's earlier watcher of this kind. */
  start({ instance, namespace, group }: Scope, resource: Resource, watcher: Watcher): void {
    const key = `${namespace} ${resource.plural}`;
    const known = this.#watches.get(key);
    if (known) return void known.byGroup.set(group, watcher);

    const scope = { namespace, labelSelector: `${INSTANCE_LABEL}=${instance},${OUTPUT_LABEL}` };
    const cache = new WatchCache({
      ...this.#options,
      resource,
      scope,
      schema: versionSchema,
      watchSeconds: WATCH_SECONDS,
    });
    const byGroup = new Map([[group, watcher]]);
    this.#watches.set(key, { cache, byGroup });
    cache.follow((_, now, before) => {
      if (before && before.group !== now?.group) byGroup.get(before.group)?.changed(before, true);
      if (now) byGroup.get(now.group)?.changed(now, false);
    });
    const exists = (name: string) => cache.get(`${namespace}/${name}`) !== undefined;
    // `start` rejects only if the cache is stopped before its first list.
    cache.start().then(
      () => byGroup.forEach((each) => each.began(exists)),
      () => undefined,
    );
  }

  stop({ group }: Scope): void {
    for (const [key, { cache, byGroup }] of this.#watches) {
      if (!byGroup.delete(group) || byGroup.size > 0) continue;
      this.#watches.delete(key);
      void cache.stop();
    }
  }
}

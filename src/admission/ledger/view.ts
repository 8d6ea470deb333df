// Presents the caches of tenants' objects to the ledgers, which need to know what they have seen and to make them catch up.
import type { SourceObject } from '../../core/source.ts';
import type { NamespacedCache } from '../../kube/namespaced-cache.ts';
import { cacheKeyOf, isAtLeast } from '../../kube/resources.ts';
import { RELIST_AFTER_MS, type WatchCache } from '../../kube/watch-cache.ts';
import { type CacheView, type Claim, parseWatchScope } from './claims.ts';

const READ_TIMEOUT_MS = 4000;
/** Forgetting a deletion is safe: the object's claim, if that is still in the ledger, expires instead. */
const MAX_DELETIONS_KEPT = 20_000;

/** A view of the cache that can be brought up to date. */
export interface RefreshableView extends CacheView {
  /**
   * Resolves once the watches of the scope have reached `version`, or hold a list that is newer than this call. Without a
   * scope, every watch of Ingresses must.
   */
  reach(version: string, scope?: string): Promise<void>;
  /** Resolves once the cache knows as much of the claim's object as a live read does. */
  refresh(claim: Claim): Promise<void>;
}

const reachOrRelist = (watch: WatchCache<SourceObject>, version: string): Promise<void> =>
  watch
    .reach(version, AbortSignal.timeout(RELIST_AFTER_MS))
    .catch(() => watch.relist(AbortSignal.timeout(READ_TIMEOUT_MS)));

type Cache = NamespacedCache<SourceObject>;

export function createCacheView(ingresses: Cache, otherKinds: ReadonlyMap<string, Cache> = new Map()): RefreshableView {
  const cacheOf = ({ apiKind = '' }: { apiKind?: string }): Cache => otherKinds.get(apiKind) ?? ingresses;
  const deletedUids = new Set<string>();
  for (const cache of [ingresses, ...otherKinds.values()]) {
    cache.follow((_, current, previous) => {
      if (previous && previous.metadata.uid !== current?.metadata.uid) deletedUids.add(previous.metadata.uid);
      if (deletedUids.size <= MAX_DELETIONS_KEPT) return;
      const [oldest = ''] = deletedUids;
      deletedUids.delete(oldest);
    });
  }
  return {
    isConfined: ingresses.isConfined,
    version(text) {
      const scope = parseWatchScope(text);
      return cacheOf(scope).versionOf(scope.namespace);
    },
    find: (ref) => cacheOf(ref).get(cacheKeyOf(ref))?.metadata,
    sawDeleted: (uid) => deletedUids.has(uid),
    async reach(version, text) {
      const scope = parseWatchScope(text);
      const watches = cacheOf(scope).watchesOf(scope.namespace);
      const behind = watches.filter((watch) => !isAtLeast(watch.version, version));
      await Promise.all(behind.map((watch) => reachOrRelist(watch, version)));
    },
    refresh: ({ namespace, name, apiKind }) =>
      cacheOf({ apiKind }).refresh({ namespace, name }, AbortSignal.timeout(READ_TIMEOUT_MS)),
  };
}

// What a ledger holds, when a claim leaves it, and how much it takes. A claim covers the time between the webhook's
// "allowed" and the moment when every replica's cache shows the stored Ingress.
import { CLAIM_SECONDS } from '../../core/messages.ts';
import { isAtLeast } from '../../kube/resources.ts';
import type { RouteClaim } from '../../routing/route.ts';

/** The routes of one write that has been admitted, and whose outcome may not be known to every replica. */
export interface Claim {
  /** Each review has a new id, so that a repeated write starts its own time to expiry. */
  id: string;
  namespace: string;
  name: string;
  /** The object's kind, unless it is an Ingress. */
  apiKind?: string;
  uid: string;
  /** The resource version that an update replaces. It is empty for a create. */
  base: string;
  routes: RouteClaim[];
  /** The routes as they are stored. */
  packed: string;
}

/** What one group's ledger holds. */
export interface Contents {
  /** A cache that has reached this version shows every stored route whose claim has been dropped. */
  minResourceVersion: string;
  /** The versions that further watches must have reached, by `watchScopeOf`. */
  minVersionsByScope?: ReadonlyMap<string, string>;
  claims: Claim[];
}

/** Every cache has reached this resource version. */
const ANY_VERSION = '0';

export const EMPTY: Contents = { minResourceVersion: ANY_VERSION, claims: [] };

/**
 * Names a watch: `NAMESPACE` for Ingresses, and `KIND:NAMESPACE` for another kind. An empty namespace stands for all. Each
 * watch delivers only its own objects' versions.
 */
const watchScopeOf = (apiKind: string | undefined, namespace: string): string =>
  apiKind ? `${apiKind}:${namespace}` : namespace;

export function parseWatchScope(scope = ''): { apiKind?: string; namespace?: string } {
  const [namespace, apiKind] = scope.split(':').toReversed();
  return { apiKind, namespace: namespace || undefined };
}

/** The tenants' objects as one replica's caches have them. */
export interface CacheView {
  /** True if each namespace has a watch of its own, which never delivers another namespace's versions. */
  isConfined?: boolean;
  /** The version of a watch scope, or undefined if it is not watched. Without one, the lowest of any watch of Ingresses. */
  version(scope?: string): string | undefined;
  find(ref: Pick<Claim, 'namespace' | 'name' | 'apiKind'>): { uid: string; resourceVersion: string } | undefined;
  sawDeleted(uid: string): boolean;
}

/**
 * The version that a cache needs in order to do without the claim, or undefined while the write's outcome is unknown.
 * It is the object's own version, because every watch delivers that, unlike the version of a list or a bookmark. An
 * object that is gone holds no route, so any version will do.
 */
export function settledVersion(claim: Claim, cache: CacheView): string | undefined {
  const isUpdate = claim.base !== '';
  const cached = cache.find(claim);
  if (cached?.uid === claim.uid) {
    const isNotUpdatedYet = isUpdate && isAtLeast(claim.base, cached.resourceVersion);
    return isNotUpdatedYet ? undefined : cached.resourceVersion;
  }
  // A cache that has reached the version which an update replaces would have the object, unless it has been deleted.
  const hasReachedBase =
    isUpdate && isAtLeast(cache.version(watchScopeOf(claim.apiKind, claim.namespace)) ?? '', claim.base);
  return cache.sawDeleted(claim.uid) || hasReachedBase ? ANY_VERSION : undefined;
}

/** Drops the claims that have expired or whose outcome is known, and raises the minimum versions to cover the latter. */
export function settle(contents: Contents, cache: CacheView, expiredIds: ReadonlySet<string>): Contents {
  let { minResourceVersion } = contents;
  const minVersionsByScope = new Map(contents.minVersionsByScope);
  const claims: Claim[] = [];
  for (const claim of contents.claims) {
    const version = settledVersion(claim, cache);
    if (version === undefined) {
      if (!expiredIds.has(claim.id)) claims.push(claim);
      continue;
    }
    if (isAtLeast(claim.apiKind ? ANY_VERSION : minResourceVersion, version)) continue;
    const scope = watchScopeOf(claim.apiKind, cache.isConfined ? claim.namespace : '');
    if (scope === '') minResourceVersion = version;
    else if (!isAtLeast(minVersionsByScope.get(scope) ?? '', version)) minVersionsByScope.set(scope, version);
  }
  return { minResourceVersion, minVersionsByScope, claims };
}

/**
 * Lowers each minimum version to the cache's own. The cache must have reached the minimums or have just listed, so a
 * minimum that is still beyond it dates from before the cluster was restored from a backup.
 */
export function clampMinVersions(contents: Contents, cache: CacheView): Contents {
  function clamp(version: string, scope?: string): string {
    const cached = cache.version(scope) ?? version;
    return isAtLeast(cached, version) ? version : cached;
  }
  const minVersionsByScope = new Map<string, string>();
  for (const [scope, version] of contents.minVersionsByScope ?? []) {
    minVersionsByScope.set(scope, clamp(version, scope));
  }
  return { minResourceVersion: clamp(contents.minResourceVersion), minVersionsByScope, claims: contents.claims };
}

const KIB = 1024;
/** A ConfigMap holds 1,024 KiB. */
const MAX_LEDGER_BYTES = 900 * KIB;
const MAX_NAMESPACE_BYTES = 192 * KIB;
/** Once the ledger is half full, the rest is kept for namespaces that have little in it. */
const MAX_NAMESPACE_BYTES_WHEN_CROWDED = 8 * KIB;
/** This covers the names and ids that a claim stores beside its routes. */
const CLAIM_OVERHEAD_BYTES = 640;
/** Routes that compress well still take time to judge against, so each counts for at least this much. */
const MIN_BYTES_PER_ROUTE = 32;

const bytesOfClaim = ({ packed, routes }: Claim): number =>
  CLAIM_OVERHEAD_BYTES + Math.max(packed.length, routes.length * MIN_BYTES_PER_ROUTE);
const totalBytes = (claims: Claim[]): number => claims.reduce((sum, claim) => sum + bytesOfClaim(claim), 0);

/** Why a ledger cannot take a claim. `retry` completes "Try again ...". */
export interface NoRoom {
  reason: string;
  retry: string;
}

const tooManyInFlight = (whose: string): NoRoom => ({
  reason: `${whose} has too many routes that were admitted but are not stored yet`,
  retry: `in ${CLAIM_SECONDS} seconds`,
});

/**
 * Returns the claims with one more, or the reason why there is no room for it. The claim replaces an earlier one of the
 * very same write. Claims of different updates of one version all stay, because any of them may be the one stored.
 */
export function withClaim(claims: Claim[], claim: Claim): Claim[] | NoRoom {
  if (bytesOfClaim(claim) > MAX_NAMESPACE_BYTES)
    return { reason: 'this change adds too many routes at once', retry: 'in smaller steps' };
  const isSameWrite = ({ uid, base, packed }: Claim) =>
    uid === claim.uid && base === claim.base && packed === claim.packed;
  const all = [...claims.filter((other) => !isSameWrite(other)), claim];
  const ledgerBytes = totalBytes(all);
  const namespaceBytes = totalBytes(all.filter(({ namespace }) => namespace === claim.namespace));
  const isCrowded = ledgerBytes > MAX_LEDGER_BYTES / 2;
  if (namespaceBytes > (isCrowded ? MAX_NAMESPACE_BYTES_WHEN_CROWDED : MAX_NAMESPACE_BYTES)) {
    return tooManyInFlight(`namespace "${claim.namespace}"`);
  }
  return ledgerBytes > MAX_LEDGER_BYTES ? tooManyInFlight('the group') : all;
}

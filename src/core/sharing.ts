// Whether two routes of different namespaces conflict, under a group's `spec.sharing` and the routes' `share-with`
// annotations.
import { globMatches } from '../routing/glob.ts';
import { hostsOverlap } from '../routing/host.ts';
import { portsOverlap } from '../routing/listeners.ts';
import { matchesOverlap } from '../routing/match.ts';
import type { Meter } from '../routing/meter.ts';
import { isBroad, isCatchAll } from '../routing/path.ts';
import { compareMatches } from '../routing/precedence.ts';
import { canComeAfter } from '../routing/rank.ts';
import type { RouteClaim } from '../routing/route.ts';
import type { CommonSpec } from '../group/group.ts';

/** The problem code of a conflict. `Overlap` only warns, and the others refuse. */
export type ConflictCode = 'HostTaken' | 'RouteTaken' | 'PathOverlap' | 'Overlap';

/** A route of another namespace that stands in a route's way. */
export interface Conflict {
  code: ConflictCode;
  holder: RouteClaim;
  /** Further namespaces whose routes lie inside the refused one, and that it would have to share with too. */
  others?: string[];
}

type ComparedRoute = Omit<RouteClaim, 'name' | 'resourceRequests'>;
type RankedRoute = Pick<RouteClaim, 'match' | 'rank'>;

export interface ClashOptions {
  meter?: Meter;
  /** Whether the namespace has a route on the host, apart from cert-manager's challenges. */
  serves?: (namespace: string, host: string) => boolean;
}

export const sharesWith = ({ shareWith }: Pick<RouteClaim, 'shareWith'>, namespace: string, meter?: Meter): boolean =>
  shareWith?.some((glob) => globMatches(glob, namespace, meter)) ?? false;

/**
 * Whether `route` could lose requests to `other`. If the two are equally specific each could, since tenants set
 * `group.order`.
 */
export const canLoseTo = (route: RankedRoute, other: RankedRoute): boolean =>
  route.rank && other.rank ? canComeAfter(route.rank, other.rank) : compareMatches(route.match, other.match) >= 0;

/**
 * Whether `other` needs the consent of `route` and does not have it. An HTTP-01 challenge needs none on a host that its
 * namespace serves.
 */
export function withholdsConsent(
  route: ComparedRoute,
  other: ComparedRoute,
  { meter, serves }: ClashOptions = {},
): boolean {
  if (!canLoseTo(route, other) || sharesWith(route, other.namespace, meter)) return false;
  return !(other.solver && serves?.(other.namespace, other.match.host));
}

/** Whether another controller may try `wide` before the more specific `narrow`, which has not agreed to that. */
export const overtakes = (wide: ComparedRoute, narrow: ComparedRoute, options?: ClashOptions): boolean =>
  wide.rank !== undefined && compareMatches(wide.match, narrow.match) > 0 && withholdsConsent(narrow, wide, options);

/** Whether an annotation of one route acts on the other's whole host. Only the consent of both allows that. */
export const clashOverWholeHost = (a: ComparedRoute, b: ComparedRoute, meter?: Meter): boolean =>
  (a.hostWideKeys ?? b.hostWideKeys) !== undefined &&
  a.match.host === b.match.host &&
  !(sharesWith(a, b.namespace, meter) && sharesWith(b, a.namespace, meter));

/** For two routes whose hosts overlap: whether the narrower host takes all its requests from the wider, whatever the paths. */
export const oneHidesTheOther = (a: ComparedRoute, b: ComparedRoute): boolean =>
  (a.hidesWiderHosts ?? b.hidesWiderHosts) === true && a.match.host !== b.match.host;

/** Whether two routes conflict even under different reservations, which rely on the more specific route winning. */
export const defeatReservations = (a: ComparedRoute, b: ComparedRoute, options: ClashOptions): boolean =>
  clashOverWholeHost(a, b, options.meter) || overtakes(a, b, options) || overtakes(b, a, options);

/** Whether two routes are on one host, and either both are its catch-all or both are tied to a subtree. */
function areNested({ match: a }: Pick<ComparedRoute, 'match'>, { match: b }: Pick<ComparedRoute, 'match'>): boolean {
  if (a.host !== b.host) return false;
  return (isCatchAll(a.path) && isCatchAll(b.path)) || (!isBroad(a.path) && !isBroad(b.path));
}

/**
 * How two routes conflict, in either order. Undefined if they share no request, or the one that loses them has agreed.
 */
export function conflictCodeOf(
  sharing: CommonSpec['sharing'],
  a: ComparedRoute,
  b: ComparedRoute,
  options: ClashOptions = {},
): ConflictCode | undefined {
  const x = a.match;
  const y = b.match;
  const shareListener = portsOverlap(a.ports, b.ports);
  // A default backend is meant to get what every other route leaves.
  if (x.fallback || y.fallback) return x.fallback && y.fallback && shareListener ? 'RouteTaken' : undefined;
  if (!hostsOverlap(x.host, y.host)) return undefined;
  if (a.isCanary || b.isCanary) return a.key === b.key && shareListener ? 'RouteTaken' : undefined;
  if (a.key !== b.key && clashOverWholeHost(a, b, options.meter)) return 'HostTaken';
  if (sharing === 'Host' && (x.host === '') === (y.host === '')) return 'HostTaken';
  if (!shareListener) return undefined;
  if (a.key === b.key) return 'RouteTaken';
  if (!withholdsConsent(a, b, options) && !withholdsConsent(b, a, options)) return undefined;
  const isHostless = x.host === '' || y.host === '';
  if (!matchesOverlap(x, y, options.meter) && (isHostless || !oneHidesTheOther(a, b))) return undefined;
  if (sharing === 'Route') return 'Overlap';
  // A rule with no host holds no host, so it is no obstacle to those that name one, as long as it comes after them.
  const isHarmless = isHostless && !areNested(a, b) && !overtakes(a, b, options) && !overtakes(b, a, options);
  return isHarmless ? 'Overlap' : 'PathOverlap';
}

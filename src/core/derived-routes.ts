// Recognises, in an admission-only group, a route that only derives from one which its namespace has already: a canary or
// a header rule that Argo Rollouts or Flagger adds, a copy under a new name, or cert-manager's solver. Such a route must
// pass even where the first is in conflict or against the policy, as long as it takes no further request from anybody.
import { isDeepStrictEqual } from 'node:util';
import { coveringPatterns } from '../routing/host.ts';
import { portsContain } from '../routing/listeners.ts';
import type { RouteIndex } from '../routing/route-index.ts';
import { keyOf, type RouteClaim } from '../routing/route.ts';
import { Multimap } from './multimap.ts';
import { canLoseTo } from './sharing.ts';
import type { Usage } from './usage.ts';

/** Tells whether a derived route leaves another namespace's route all the requests that it has now. */
export type IsHarmlessTo = (holder: RouteClaim) => boolean;

/** Whether `route` matches no request that `base` does not, and acts on its host no more than `base` does. */
export const liesWithin = (route: RouteClaim, base: RouteClaim): boolean =>
  route.match.host === base.match.host &&
  (route.isCanary ? route.key === base.key : isDeepStrictEqual(route.match.path, base.match.path)) &&
  route.match.fallback === base.match.fallback &&
  portsContain(base.ports, route.ports) &&
  base.match.conditions.every((each) => route.match.conditions.some((own) => isDeepStrictEqual(own, each))) &&
  (route.hostWideKeys ?? []).every((key) => base.hostWideKeys?.includes(key)) &&
  (!base.isCanary || route.isCanary === true);

/**
 * Gives a function that returns undefined for a route that is not derived. `replaced` are the routes of the stored version
 * of the object under review.
 */
export function derivedRoutesIn(
  { heldRoutes, usage }: { heldRoutes: RouteIndex<RouteClaim>; usage: Usage },
  replaced: readonly RouteClaim[] = [],
): (route: RouteClaim) => IsHarmlessTo | undefined {
  const replacedByAddress = new Multimap<RouteClaim>();
  for (const route of replaced) replacedByAddress.add(route.addressKey ?? '', route);
  return (route) => {
    const { namespace, match } = route;
    if (!route.rank) return undefined;
    const servesHost = () => coveringPatterns(match.host).some((host) => usage.serves(namespace, host));
    if (route.solver && !route.hostWideKeys && servesHost()) return (holder) => holder.key !== route.key;
    const isBase = (other: RouteClaim): boolean => other.namespace === namespace && liesWithin(route, other);
    const base =
      replacedByAddress.get(route.addressKey ?? '').find(isBase) ??
      heldRoutes
        .sameHost(match)
        ?.findAt(match.path, { test: (other) => keyOf(other) !== keyOf(route) && isBase(other) });
    if (!base) return undefined;
    return (holder) => holder.key !== route.key && (!canLoseTo(holder, route) || !canLoseTo(base, holder));
  };
}

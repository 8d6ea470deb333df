// Recognises, in an admission-only group, a route that only derives from one which its namespace has already: a canary or
// a header rule that Argo Rollouts or Flagger adds, a copy under a new name, or cert-manager's solver. Such a route must
// pass even where the first is in conflict or against the policy, as long as it takes no further request from anybody.
import { portsContain } from '../routing/listeners.ts';
import type { Condition } from '../routing/match.ts';
import type { RouteIndex } from '../routing/route-index.ts';
import { keyOf, type RouteClaim } from '../routing/route.ts';
import { canLoseTo } from './sharing.ts';
import type { Usage } from './usage.ts';

/** Tells whether a derived route leaves another namespace's route all the requests that it has now. */
export type IsHarmlessTo = (holder: RouteClaim) => boolean;

/** The most routes that are tried as the base of one. An HTTPRoute can have 128 matches on one path. */
const MAX_BASES_TRIED = 200;

/** The routes of one match on several hosts share their list of conditions. */
const conditionTexts = new WeakMap<Condition[], Set<string>>();

function textsOf(conditions: Condition[]): Set<string> {
  const texts = conditionTexts.get(conditions) ?? new Set(conditions.map((each) => JSON.stringify(each)));
  conditionTexts.set(conditions, texts);
  return texts;
}

const hasPathOf = ({ match: { path } }: RouteClaim, { match: { path: other } }: RouteClaim): boolean =>
  path.kind === other.kind && path.value === other.value && path.regex === other.regex;

const addsNoHostWideKey = (route: RouteClaim, base: RouteClaim): boolean =>
  (route.hostWideKeys ?? []).every((key) => base.hostWideKeys?.includes(key));

/** Whether `route` matches no request that `base` does not, and acts on its host no more than `base` does. */
export function liesWithin(route: RouteClaim, base: RouteClaim): boolean {
  const { host, fallback, conditions } = route.match;
  if (host !== base.match.host || fallback !== base.match.fallback) return false;
  if (route.isCanary ? route.key !== base.key : base.isCanary || !hasPathOf(route, base)) return false;
  if (!portsContain(base.ports, route.ports) || !addsNoHostWideKey(route, base)) return false;
  const own = textsOf(conditions);
  for (const text of textsOf(base.match.conditions)) if (!own.has(text)) return false;
  return true;
}

/**
 * Gives a function that returns undefined for a route that is not derived. `replaced` are the routes of the stored version
 * of the object under review.
 */
export function derivedRoutesIn(
  { heldRoutes, usage }: { heldRoutes: RouteIndex<RouteClaim>; usage: Usage },
  replaced: readonly RouteClaim[] = [],
): (route: RouteClaim) => IsHarmlessTo | undefined {
  const replacedByAddress = new Map<string | undefined, RouteClaim[]>();
  const replacedByHost = new Map<string, RouteClaim>();
  for (const route of replaced.filter(({ rank }) => rank)) {
    const alike = replacedByAddress.get(route.addressKey) ?? [];
    if (alike.length < MAX_BASES_TRIED) replacedByAddress.set(route.addressKey, [...alike, route]);
    if (route.hostWideKeys) replacedByHost.set(route.match.host, route);
  }

  function baseOf(route: RouteClaim): RouteClaim | undefined {
    const isBase = (other: RouteClaim): boolean => other.namespace === route.namespace && liesWithin(route, other);
    let tries = 0;
    const test = (other: RouteClaim) => ++tries > MAX_BASES_TRIED || (isBase(other) && keyOf(other) !== keyOf(route));
    // A canary's base may be a regex, which is filed under a shorter start than the canary's plain path.
    const found =
      replacedByAddress.get(route.addressKey)?.find(isBase) ??
      heldRoutes.sameHost(route.match)?.findAround(route.match.path, { test });
    return tries > MAX_BASES_TRIED ? undefined : found;
  }

  function isOwnSolver(route: RouteClaim): boolean {
    const { host } = route.match;
    // cert-manager can add its path to the team's own Ingress, whose annotations then apply to it.
    const sibling = replacedByHost.get(host);
    const changesHost = route.hostWideKeys !== undefined && !(sibling && addsNoHostWideKey(route, sibling));
    return route.solver === true && !changesHost && usage.serves(route.namespace, host);
  }

  return (route) => {
    if (!route.rank) return undefined;
    if (isOwnSolver(route)) return (holder) => holder.key !== route.key;
    const base = baseOf(route);
    if (!base) return undefined;
    return (holder) => {
      const cannotTake = !canLoseTo(holder, route);
      const hasTakenAlready = !canLoseTo(base, holder);
      return holder.key !== route.key && (cannotTake || hasTakenAlready);
    };
  };
}

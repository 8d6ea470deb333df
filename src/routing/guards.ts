// A guard is what limits who reaches a route: a login, an allow-list, a deny-list or a deny rule.
import { isDeepStrictEqual } from 'node:util';
import { admitsEveryone, rangesContain } from './cidr.ts';
import { requiresLogin } from './route-options.ts';
import { backendsOf, type Route, UNAVAILABLE } from './route.ts';

type DescribedRoute = Pick<Route, 'match' | 'action' | 'auth' | 'allowedCidrs' | 'deniedCidrs'>;

/** Whether the route was written to answer every request with an error. The 503 of a broken route does not count. */
export const isDenyRule = ({ action }: Pick<Route, 'action'>): boolean =>
  action.kind === 'respond' && action !== UNAVAILABLE && action.status >= 400;

type RouteGuards = Pick<Route, 'action' | 'auth' | 'allowedCidrs' | 'deniedCidrs' | 'hasBackendGuard'>;

/** Whether `other` admits some client that is on the deny-list of `guarded`. */
const lacksDenyListOf = ({ deniedCidrs }: RouteGuards, other: RouteGuards): boolean =>
  deniedCidrs !== undefined &&
  deniedCidrs !== other.deniedCidrs &&
  !rangesContain(other.deniedCidrs ?? [], deniedCidrs);

const backendKeysOf = (route: RouteGuards): string[] => backendsOf(route).map(({ key }) => key);

/** Whether `other` refuses every request that `guarded` would refuse. */
export function hasGuardsOf(guarded: RouteGuards, other: RouteGuards): boolean {
  const { action, auth, allowedCidrs, hasBackendGuard } = guarded;
  if (isDenyRule(other)) return true;
  // `guarded` is a deny rule, or is broken and has guards that are not known. Only a deny rule is sure to be as strict.
  if (action.kind === 'respond' && action.status >= 400) return false;
  if (hasBackendGuard && !isDeepStrictEqual(backendKeysOf(guarded), backendKeysOf(other))) return false;
  if (lacksDenyListOf(guarded, other)) return false;
  const hasNarrowerAllowList =
    !allowedCidrs || other.allowedCidrs?.every((cidr) => allowedCidrs.includes(cidr)) === true;
  return hasNarrowerAllowList && (!requiresLogin(auth) || isDeepStrictEqual(auth, other.auth));
}

/** The ranges that a client must be in to reach the route. There may be two such lists, or none. */
const allowListsOf = ({ match, allowedCidrs }: Pick<Route, 'match' | 'allowedCidrs'>): string[][] =>
  [allowedCidrs, match.conditions.find((condition) => condition.kind === 'source-ip')?.values]
    .filter((ranges) => ranges !== undefined)
    .filter((ranges) => !admitsEveryone(ranges));

/**
 * Whether `after` answers some client that the guards of `before` kept out. Unlike `hasGuardsOf`, this takes one login to
 * be as good as another, and compares allow-lists by their addresses.
 */
export function opensToMoreClients(
  before: DescribedRoute & Pick<Route, 'hasPendingLogin' | 'hasBackendGuard'>,
  after: DescribedRoute & Pick<Route, 'hasBackendGuard'>,
): boolean {
  if (after.action.kind === 'respond' && after.action.status >= 400) return false;
  if (isDenyRule(before) || lacksDenyListOf(before, after) || (before.hasBackendGuard && !after.hasBackendGuard))
    return true;
  if ((requiresLogin(before.auth) || before.hasPendingLogin) && !requiresLogin(after.auth)) return true;
  const allowLists = allowListsOf(after);
  return allowListsOf(before).some((was) => !allowLists.some((ranges) => rangesContain(was, ranges)));
}

/** The route's guards, in a few words each. */
export function describeGuards(route: DescribedRoute): string[] {
  const { match, allowedCidrs, deniedCidrs, auth } = route;
  const sources = match.conditions.find((condition) => condition.kind === 'source-ip')?.values;
  return [
    ...(allowedCidrs ? [`only from ${allowedCidrs.join(' ')}`] : []),
    ...(sources && route.action.kind === 'forward' ? [`only from ${sources.join(' ')}`] : []),
    ...(deniedCidrs ? [`not from ${deniedCidrs.join(' ')}`] : []),
    ...(requiresLogin(auth) ? [`${auth.kind} authentication`] : []),
    ...(isDenyRule(route) ? ['deny rule'] : []),
  ];
}

/** The route's guards, without an allow-list that admits everybody. */
export function effectiveGuards(route: DescribedRoute): string[] {
  const others = describeGuards({ ...route, allowedCidrs: undefined, match: { ...route.match, conditions: [] } });
  return [...allowListsOf(route).map((ranges) => `only from ${ranges.join(' ')}`), ...others];
}

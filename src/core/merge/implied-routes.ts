// The steps of a merge for routes of the dialect nginx that depend on the namespace's other fragments.
import { problem } from '../../group/problems.ts';
import { coveringWildcard } from '../../routing/host.ts';
import { matchKey } from '../../routing/match.ts';
import { CATCH_ALL, isCatchAll } from '../../routing/path.ts';
import { keyOf, type Route } from '../../routing/route.ts';
import { contactOf, describeGroup } from '../messages.ts';
import type { Policy } from '../policy.ts';
import type { DraftRoute } from '../profile.ts';
import { hasRoomFor } from '../quota.ts';
import type { Usage } from '../usage.ts';
import type { Candidate } from './candidates.ts';
import { compareText } from '../../routing/precedence.ts';

/** No fragment's order is higher, so a host's 404 comes after all its routes. */
const LAST = 2 ** 32;

/** A text that is equal for routes that name the same path, whether as a prefix or exactly. But an exact `/` is not the catch-all. */
const placeOf = ({ namespace, match: { host, path } }: Route): string =>
  `${namespace} ${host} ${isCatchAll(path) ? '' : path.value}`;

/** Negative if `a` has the better right to its host: a rule's own host, then a twin, then an alias of the first host by the alphabet. */
function compareRights(a: Route, b: Route): number {
  const rankOf = ({ aliasOf, impliedBy }: Route): number => (aliasOf ? 2 : Number(impliedBy === 'www'));
  return rankOf(a) - rankOf(b) || compareText(a.aliasOf ?? '', b.aliasOf ?? '');
}

/** Gives a test of whether a route is on an alias or a twin that nginx drops, since another host has that name. */
function droppedNameTest(routes: Route[]): (route: Route) => boolean {
  const nameOf = ({ namespace, match }: Route): string => `${namespace} ${match.host}`;
  const best = new Map<string, Route>();
  for (const route of routes.filter(({ solver, isCanary }) => !solver && !isCanary))
    if (compareRights(route, best.get(nameOf(route)) ?? route) <= 0) best.set(nameOf(route), route);
  return (route) => compareRights(route, best.get(nameOf(route)) ?? route) > 0;
}

/** Marks each canary that has a route to join, and each implied route that gives way to a written one. */
export function markRedundant(candidates: Candidate[]): void {
  const concerned = candidates.filter(({ route }) => route.isCanary ?? route.impliedBy ?? route.aliasOf);
  if (concerned.length === 0) return;
  const all = candidates.map(({ route }) => route);
  const isDropped = droppedNameTest(all);
  const serving = all.filter((route) => !route.isCanary && !isDropped(route));
  const keys = new Set(serving.map(({ namespace, key }) => `${namespace} ${key}`));
  const written = new Set(
    serving.filter(({ impliedBy, match }) => !impliedBy && match.conditions.length === 0).map(placeOf),
  );

  function isRedundant(route: Route): boolean {
    const { namespace, key, isCanary, impliedBy } = route;
    if (isCanary) return keys.has(`${namespace} ${key}`);
    return (
      isDropped(route) || ((impliedBy === 'slash' || impliedBy === 'default backend') && written.has(placeOf(route)))
    );
  }
  for (const candidate of concerned) if (isRedundant(candidate.route)) candidate.isRedundant = true;
}

function notFoundOn({ match: { host }, namespace, name, field }: Route): DraftRoute {
  const match = { host, path: CATCH_ALL, conditions: [] };
  const action = { kind: 'respond' as const, status: 404 };
  const common = { namespace, name, field, order: LAST, position: 0, mayLackCertificate: true as const };
  return { key: `end ${matchKey(match)}`, match, action, impliedBy: 'host', ...common };
}

/**
 * nginx never lets a request fall through from its host to a wider one. Gives a route that answers 404 for each host where
 * one could. `usage` gains their use.
 */
export function endsOfHosts(policy: Policy, routes: Route[], candidates: Candidate[], usage: Usage): Route[] {
  const { group, profile } = policy;
  if (profile.dialect !== 'nginx') return [];
  const hosts = new Set(routes.flatMap(({ match, isHealthProbe }) => (isHealthProbe ? [] : match.host)));
  const hasWiderHost = (host: string): boolean => hosts.has('') || hosts.has(coveringWildcard(host) ?? '');
  const open = new Map(routes.flatMap((route) => (route.hidesWiderHosts ? [[route.match.host, route]] : [])));
  for (const { match, ports } of routes)
    if (match.host === '' || (isCatchAll(match.path) && match.conditions.length === 0 && !ports))
      open.delete(match.host);

  return [...open].flatMap(([host, route]) => {
    if (!hasWiderHost(host)) return [];
    const draft = notFoundOn(route);
    const end = { ...draft, resourceRequests: profile.resourceRequestsOf(draft) };
    if (hasRoomFor(policy, usage, end)) {
      usage.take(end.resourceRequests);
      return end;
    }
    const message = `requests for ${host} that match none of its paths go on to a wider host, because ${describeGroup(group)} has no room for the rule that answers 404. Remove routes, or ask ${contactOf(group)} for room.`;
    candidates
      .find((each) => keyOf(each.route) === keyOf(route))
      ?.problems.push(problem('GroupFull', route.field, message));
    return [];
  });
}

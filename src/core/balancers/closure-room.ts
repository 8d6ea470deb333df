// A guard must also hold on the other load balancers that have a wider route of its namespace: one that its host is
// leaving, or one with a wildcard host. Without room there for a closure, that wider route would have to answer 503.
import { type Problem, problem } from '../../group/problems.ts';
import { matchesOverlap } from '../../routing/match.ts';
import { compareMatches } from '../../routing/precedence.ts';
import type { ResourceRequest, Route, RouteClaim } from '../../routing/route.ts';
import { closureOf } from '../closure-route.ts';
import { contactOf, describeGroup, describeRoute } from '../messages.ts';
import type { Policy } from '../policy.ts';
import { roomOf } from '../quota.ts';
import { Usage } from '../usage.ts';
import type { Loads } from './loads.ts';
import { listedHost } from './stored.ts';

export const closureRequestsOf = ({ profile }: Policy, routes: readonly Route[]): ResourceRequest[] =>
  routes.flatMap((route) => (route.isGuarded ? profile.resourceRequestsOf(closureOf(route, undefined)) : []));

/** What a guarded route's closure takes. The claim of a write that is not stored yet does not say whether it has a guard. */
export const closureRequestsIn =
  (policy: Policy) =>
  (route: RouteClaim | Route): ResourceRequest[] =>
    'action' in route ? closureRequestsOf(policy, [route]) : [];

/** The load balancers on which requests for the route could fall to a wider one of its namespace. */
function exposingBalancers({ group }: Policy, loads: Loads, route: Route): number[] {
  const isWider = (other: RouteClaim): boolean =>
    other.namespace === route.namespace &&
    compareMatches(other.match, route.match) >= 0 &&
    matchesOverlap(other.match, route.match);
  const hosts = loads
    .routesReachedFrom([route.match.host, ''])
    .flatMap((other) => (isWider(other) ? other.match.host : []));
  const listedOn = (host: string): number[] =>
    (group.status?.balancers ?? [])
      .filter((each) =>
        [...(each.hosts ?? []), ...(each.draining ?? []).map((drain) => drain.host)].includes(listedHost(host)),
      )
      .map(({ number }) => number);
  return [...new Set(hosts)].flatMap((host) => [...loads.balancersReaching(host), ...listedOn(host)]);
}

/** A closure that a new guarded route needs on a load balancer other than its home. */
export interface NeededClosure {
  route: Route;
  balancer: number;
  requests: ResourceRequest[];
}

/** Call it before `loads` has the routes, or their hosts' new home. */
export const neededClosures = (
  policy: Policy,
  loads: Loads,
  newRoutes: readonly Route[],
  home: number,
): NeededClosure[] =>
  newRoutes
    .filter(({ isGuarded, match }) => isGuarded && match.host !== '')
    .flatMap((route) =>
      [...new Set(exposingBalancers(policy, loads, route))]
        .filter((balancer) => balancer !== home)
        .map((balancer) => ({ route, balancer, requests: closureRequestsOf(policy, [route]) })),
    );

/** The problem of the first closure for which there is no room. */
export function closureWithoutRoom(policy: Policy, loads: Loads, closures: NeededClosure[]): Problem | undefined {
  const { group, profile } = policy;
  const needs = new Map<number, Usage>();
  for (const { route, balancer, requests } of closures) {
    const needed = (needs.get(balancer) ?? new Usage()).take(requests);
    needs.set(balancer, needed);
    const isShort = Object.entries(profile.limits).some(([resource, { spare = 0 }]) => {
      const { limit, foreign, closing, draining } = roomOf(policy, resource, balancer);
      const used = loads.usageOn(balancer).total.used(resource) + foreign + closing + draining;
      return needed.used(resource) > 0 && used + needed.used(resource) > limit + spare;
    });
    if (!isShort) continue;
    const message = `${describeRoute(route)} would be served on another ${profile.noun} of ${describeGroup(group)}, but its requests can also reach a route of yours on ${profile.noun} ${balancer}, which has no room for the rule that guards them. Remove another route first, or ask ${contactOf(group)} for room.`;
    return problem('GroupFull', route.field, message);
  }
  return undefined;
}

// The last step of a merge, for one load balancer: adds the closures and the kept routes to the routes that were selected.
import type { CapacityUse } from '../../group/status.ts';
import { servingOrder } from '../../routing/serving-order.ts';
import { type Route, UNAVAILABLE } from '../../routing/route.ts';
import type { Fragment } from '../fragment.ts';
import { closedOutOfTurn } from '../out-of-turn.ts';
import type { Policy } from '../policy.ts';
import { Usage } from '../usage.ts';
import type { Candidate } from './candidates.ts';
import { closeGuardedPaths } from './closures.ts';
import { keepRoutes, type KeptFragment, type KeptRoutes } from './kept-routes.ts';
import type { OwnersOf } from './route-owners.ts';
import { byRank } from './survey.ts';
import { endsOfHosts } from './implied-routes.ts';

export interface Selected {
  fragments: Fragment[];
  /** The stored routes, once it is decided which of them are served. */
  candidates: Candidate[];
  probes: Route[];
  /** What the candidates and the probes use. */
  usage: Usage;
  ownersOf: OwnersOf;
  kept: KeptFragment[];
  /** The routes of the previous definition. */
  lastServed: readonly Route[];
  /** Whether requests can reach the route on this load balancer. By default they can reach every route. */
  isReached?: (route: Route) => boolean;
}

export interface Completion {
  /** All that the load balancer is to serve, in order of precedence. */
  routes: Route[];
  kept: KeptRoutes;
  /** The closures for which no served route keeps room, and what they use. */
  unreservedClosures: Route[];
  closing: Usage;
  /** True if a closure only waits for a new route to be served. */
  isProvisional: boolean;
}

/** Puts the routes in order, makes those that would then bypass a guard answer 503, and tells their owners. */
function orderAndClose(routes: Route[], candidates: Candidate[]): Route[] {
  const { routes: ordered, outOfTurn } = servingOrder(routes);
  if (outOfTurn.length === 0) return ordered;
  const byChosen = new Map(candidates.map((candidate) => [candidate.chosen, candidate]));
  const closed = new Map<Route, Route>();
  for (const each of outOfTurn) {
    const unavailable = { ...each.route, action: UNAVAILABLE };
    closed.set(each.route, unavailable);
    const candidate = byChosen.get(each.route);
    if (!candidate) continue;
    candidate.chosen = unavailable;
    candidate.problems.push(closedOutOfTurn(each));
  }
  return ordered.map((route) => closed.get(route) ?? route);
}

export function complete(policy: Policy, selected: Selected): Completion {
  const { candidates, usage, ownersOf, probes } = selected;
  const closures = closeGuardedPaths(policy, selected, usage, ownersOf);
  const kept = keepRoutes(policy, selected.kept, {
    ...selected,
    closures: closures.routes,
    usage: new Usage(usage).take(closures.unreserved.flatMap(({ resourceRequests }) => resourceRequests)),
  });
  const chosen = candidates.flatMap((candidate) => candidate.chosen ?? []);
  const routes = [...chosen, ...closures.routes, ...probes, ...kept.routes];
  const used = new Usage(usage).take(
    [...closures.unreserved, ...kept.routes].flatMap(({ resourceRequests }) => resourceRequests),
  );
  const ends = endsOfHosts(policy, routes, candidates, used);
  for (const { resourceRequests, namespace } of ends) closures.usage.take(resourceRequests, namespace);
  return {
    routes: policy.profile.coverage ? routes.toSorted(byRank) : orderAndClose([...routes, ...ends], candidates),
    kept,
    unreservedClosures: [...closures.unreserved, ...ends],
    closing: closures.usage,
    isProvisional: closures.isProvisional,
  };
}

/** One load balancer's use of the target's limits, as the status shows it. */
export const capacityUse = ({ profile }: Policy, usage: Usage, closing: Usage): CapacityUse[] =>
  Object.entries(profile.limits).map(([resource, { limit }]) => ({
    resource,
    used: usage.used(resource) + closing.used(resource),
    limit,
    ...(closing.used(resource) > 0 && { closing: closing.used(resource) }),
  }));

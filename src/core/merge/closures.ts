// A guard lives in its own route's rules, so wherever that route is not served, its requests fall to a wider route. If
// the wider route is the same namespace's, it very likely leads to the same application. The merge therefore puts a
// closure, a route that answers 403, in the guarded route's place. Where it cannot, the wider route answers 503.
import { problem } from '../../group/problems.ts';
import { hasGuardsOf } from '../../routing/guards.ts';
import { isOnPort, type Listener } from '../../routing/listeners.ts';
import { addressContains, matchesOverlap } from '../../routing/match.ts';
import { compareMatches } from '../../routing/precedence.ts';
import { compareRegexTexts, inServingOrder } from '../../routing/serving-order.ts';
import { RouteIndex } from '../../routing/route-index.ts';
import { keyOf, type Route, UNAVAILABLE } from '../../routing/route.ts';
import { blockOver } from '../blocks.ts';
import type { Fragment } from '../fragment.ts';
import { describeRoute } from '../messages.ts';
import type { Policy } from '../policy.ts';
import type { DraftRoute } from '../profile.ts';
import { capacityOf, isCapacityResource, roomOf } from '../quota.ts';
import { Usage } from '../usage.ts';
import { type Candidate, isInNamespace } from './candidates.ts';
import type { OwnersOf } from './route-owners.ts';
import { closureOf } from '../closure-route.ts';

/** A guarded route that is missing from at least one listener. */
interface GuardedRoute {
  route: DraftRoute;
  /** True if the route is served on other listeners, and its own resource requests keep room for the closure. */
  hasRoom: boolean;
}

/** Lists the guarded routes that are not served on every listener, those that are not left out first. */
function guardedRoutesIn(candidates: Candidate[], fragments: Fragment[], ownersOf: OwnersOf): GuardedRoute[] {
  // A login can be on a Service. When that Service is deleted, only the closure still shows that there was a guard.
  const hadClosure = (route: DraftRoute): boolean =>
    route.action === UNAVAILABLE &&
    ownersOf(closureOf(route, undefined)).some(({ fragment }) => fragment === keyOf(route));
  const mayGuard = (route: DraftRoute): boolean => route.isGuarded ?? route.hasBackendGuard ?? hadClosure(route);
  const incomplete = candidates.filter(
    ({ route, chosen, isRedundant }) => !isRedundant && (!chosen || chosen.ports) && mayGuard(route),
  );
  const leftOut = [
    ...incomplete.filter((candidate) => candidate.leftOut ?? candidate.isElsewhere),
    ...fragments.flatMap(({ inexpressible }) => inexpressible).filter(({ route }) => mayGuard(route)),
  ];
  return [
    ...incomplete
      .filter((candidate) => !candidate.leftOut && !candidate.isElsewhere)
      .map(({ route, chosen }) => ({
        route,
        hasRoom: route.isGuarded === true && (!route.isKept || chosen !== undefined),
      })),
    ...leftOut.map(({ route }) => ({ route, hasRoom: false })),
  ];
}

/** Whether the route sends requests on this listener to a backend. A merged Ingress has no listeners. */
function forwardsOn({ action, auth, httpsRedirect, closedPorts }: Route, listener: Listener | undefined): boolean {
  if (action.kind !== 'forward' || (listener && closedPorts?.includes(listener.port))) return false;
  return listener?.protocol !== 'HTTP' || (httpsRedirect === undefined && auth === undefined);
}

/** The chosen routes that may come after the guarded one and share requests with it, in the order in which they are tried. */
export function widerRoutes(index: RouteIndex<Route>, guarded: Pick<Route, 'match' | 'regexText'>): Route[] {
  const { match } = guarded;
  const comesAfter = (other: Route): boolean =>
    compareMatches(other.match, match) >= 0 ||
    (other.match.host === match.host && compareRegexTexts(guarded, other) < 0);
  const fallbacks = index.sameHost({ ...match, fallback: true });
  const hosts = new Set([
    index.sameHost(match),
    ...index.acrossWildcards(match),
    index.acrossHostless(match),
    fallbacks,
  ]);
  const near = [...hosts].flatMap((routes) =>
    routes ? [...routes.around(match.path), ...routes.inside(match.path)] : [],
  );
  return inServingOrder(near.filter((other) => comesAfter(other) && matchesOverlap(other.match, match)));
}

/** One listener on which a guarded route's requests would reach its namespace's backends without the guard. */
interface Exposure {
  /** The listener's port. Undefined for a target that has no listeners. */
  port: number | undefined;
  /** The namespace's own routes that would forward those requests. */
  routes: Route[];
  /** True if a closure would take requests from another namespace's route, or from one with the very same match. */
  isContested: boolean;
  /** True if the exposure ends once the load balancer serves a route that is new in this definition. */
  isProvisional: boolean;
}

interface Situation {
  guarded: GuardedRoute;
  wider: Route[];
  ownersOf: OwnersOf;
}

/**
 * Finds the routes that would get a guarded route's requests on one listener, while it is not served there. For
 * example, if a quota leaves out the allow-listed `/admin`, its requests fall to the same namespace's open `/`. `wider`
 * has the served routes that overlap it, in precedence order. Returns undefined if none of them exposes it.
 */
function exposureOn(listener: Listener | undefined, { guarded, wider, ownersOf }: Situation): Exposure | undefined {
  const { route } = guarded;
  const isOnListener = (ports: readonly number[] | undefined): boolean => !listener || isOnPort(ports, listener.port);
  const isLive = (other: DraftRoute): boolean =>
    ownersOf(other).some((owner) => isInNamespace(owner, other.namespace) && isOnListener(owner.ports));
  const isOwn = ({ namespace }: Route): boolean => namespace === route.namespace;
  const exposes = (other: Route): boolean => isOwn(other) && forwardsOn(other, listener) && !hasGuardsOf(route, other);
  const present = wider.filter(({ ports }) => isOnListener(ports));

  const twin = present.find(({ key }) => key === route.key);
  if (twin) {
    // The same match on a listener that the guarded route does not ask for is a route in its own right. A route that
    // cannot be built has no guard to compare, so any guard on its twin will do.
    const isSafe = !isOnListener(route.ports) || (twin.isGuarded && route.action === UNAVAILABLE) || !exposes(twin);
    return isSafe ? undefined : { port: listener?.port, routes: [twin], isContested: true, isProvisional: false };
  }

  // The requests go no further than the first route that takes them all. But the target may fail to build a new route,
  // so a path that is protected now does not rely on one.
  const hasClosure = isLive(closureOf(route, undefined));
  const isProtected = hasClosure || isLive(route);
  const takesAll = ({ match }: Route): boolean => match.conditions.length === 0 && addressContains(match, route.match);
  const upToFirst = (stops: (other: Route) => boolean): Route[] =>
    present.slice(0, present.findIndex(stops) + 1 || undefined);
  const reached = upToFirst(takesAll);
  const reachedMeanwhile = isProtected ? upToFirst((other) => takesAll(other) && isLive(other)) : reached;
  const isProvisional = !reached.some(exposes);
  const routes = (isProvisional ? reachedMeanwhile : reached).filter(exposes);
  if (routes.length === 0) return undefined;

  // A route with no host needs no consent to lose requests. Nor can a newcomer displace a served route's closure.
  const contests = (other: Route): boolean =>
    !isOwn(other) && (other.match.host !== '' || route.match.host === '') && (!isProvisional || isLive(other));
  const isContested = !(hasClosure && guarded.hasRoom) && reachedMeanwhile.some(contests);
  return { port: listener?.port, routes, isContested, isProvisional };
}

/** Makes a wider route answer 503, on one listener or on all, and tells its owner why. */
function closeWiderRoute(candidate: Candidate, port: number | undefined, guarded: DraftRoute): void {
  const { chosen, problems } = candidate;
  if (!chosen) return;
  const closedPorts = [...new Set([...(chosen.closedPorts ?? []), port ?? 0])].toSorted((a, b) => a - b);
  candidate.chosen = port === undefined ? { ...chosen, action: UNAVAILABLE } : { ...chosen, closedPorts };
  if (problems.some(({ code }) => code === 'ClosedForGuard')) return;
  const message =
    chosen.key === guarded.key
      ? `${describeRoute(chosen)} answers 503, since Ingress ${keyOf(guarded)} has the same route with a guard that this one lacks. Remove one of the two, or give one of them all the guards.`
      : `${describeRoute(chosen)} answers 503 where ${describeRoute(guarded)} of Ingress ${keyOf(guarded)} is not served, since that route's requests would fall to this one without their guard, and Braid cannot close them alone. Mend or remove that route.`;
  problems.push(problem('ClosedForGuard', chosen.field, message));
}

export interface Closures {
  routes: Route[];
  /** What the closures use of the target, beyond the room that the routes keep for them. */
  usage: Usage;
  /** The closures that `usage` counts. */
  unreserved: Route[];
  /** True if a closure only waits for a new route to be served, so that the group should be merged again soon. */
  isProvisional: boolean;
}

/**
 * Gives a closure for each guarded route, on the listeners where its requests would fall to a wider route of its
 * namespace. Where there is no room for a closure, or it would take another namespace's requests, that wider candidate
 * is changed to answer 503. `usage` is what the served routes use.
 */
export function closeGuardedPaths(
  policy: Policy,
  { candidates, fragments }: { candidates: Candidate[]; fragments: Fragment[] },
  usage: Usage,
  ownersOf: OwnersOf,
): Closures {
  const { group, profile, blocks } = policy;
  const closures: Closures = { routes: [], usage: new Usage(), unreserved: [], isProvisional: false };
  const guardedRoutes = guardedRoutesIn(candidates, fragments, ownersOf);
  if (guardedRoutes.length === 0) return closures;
  const index = new RouteIndex<Route>();
  const candidateOf = new Map<Route, Candidate>();
  for (const candidate of candidates) {
    if (!candidate.chosen) continue;
    index.add(candidate.chosen);
    candidateOf.set(candidate.chosen, candidate);
  }
  const listeners = profile.listeners.length > 0 ? profile.listeners : [undefined];
  /** Holds `PORT KEY` for each closure so far, since duplicates need only one. */
  const closed = new Set<string>();

  /** A closure counts against its namespace's capacity, or left-out routes could fill the load balancer. */
  function fits({ namespace, resourceRequests }: Route): boolean {
    const after = new Usage(closures.usage).take(resourceRequests, namespace);
    return resourceRequests.every(({ resource }) => {
      const { limit, foreign } = roomOf(policy, resource);
      // A host leaves a load balancer because that is full, and would otherwise answer 503 there for a new guard's sake.
      const spare = policy.balancer === undefined ? 0 : (profile.limits[resource]?.spare ?? 0);
      const capacity = isCapacityResource(resource)
        ? capacityOf(group, profile.listeners, namespace, resource)
        : undefined;
      const mostForNamespace = capacity ?? profile.limits[resource]?.maxPerNamespace ?? Infinity;
      return (
        usage.used(resource) + after.used(resource) + foreign <= limit + spare &&
        usage.usedBy(namespace, resource) + after.usedBy(namespace, resource) <= mostForNamespace
      );
    });
  }

  /** Returns false if the target cannot express the closure, or has no room for it. */
  function addClosure({ route, hasRoom }: GuardedRoute, exposures: Exposure[]): boolean {
    const ports = exposures.flatMap(({ port }) => port ?? []).toSorted((a, b) => a - b);
    const draft = closureOf(route, ports.length > 0 ? ports : undefined);
    if (profile.inspect(draft).length > 0) return false;
    const closure = { ...draft, resourceRequests: profile.resourceRequestsOf(draft) };
    if (!hasRoom && !fits(closure)) return false;
    if (!hasRoom) {
      closures.usage.take(closure.resourceRequests, route.namespace);
      closures.unreserved.push(closure);
    }
    closures.routes.push(closure);
    for (const { port } of exposures) closed.add(`${port} ${route.key}`);
    return true;
  }

  for (const guarded of guardedRoutes) {
    const { route } = guarded;
    if (blockOver(blocks, route.match)) continue;
    const situation = { guarded, wider: widerRoutes(index, route), ownersOf };
    const exposures = listeners
      .filter((listener) => listener?.redirectTo === undefined && !closed.has(`${listener?.port} ${route.key}`))
      .flatMap((listener) => exposureOn(listener, situation) ?? []);
    closures.isProvisional ||= exposures.some(({ isProvisional }) => isProvisional);
    const uncontested = exposures.filter(({ isContested }) => !isContested);
    const hasClosure = uncontested.length > 0 && addClosure(guarded, uncontested);
    for (const { port, routes } of exposures.filter(({ isContested }) => isContested || !hasClosure)) {
      for (const candidate of routes.flatMap((wider) => candidateOf.get(wider) ?? []))
        closeWiderRoute(candidate, port, route);
    }
  }
  return closures;
}

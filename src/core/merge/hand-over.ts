// A served route that policy no longer allows passes to the namespace that it does allow, one route at a time. Each
// old route stays until a new one serves all its requests, from a healthy backend.
import { isDeepStrictEqual } from 'node:util';
import { problem } from '../../group/problems.ts';
import { ownedRouteId } from '../../routing/digest.ts';
import { isOnPort, listenersOn, portsContain, portsOverlap } from '../../routing/listeners.ts';
import { addressContains, matchesOverlap } from '../../routing/match.ts';
import { RouteIndex } from '../../routing/route-index.ts';
import { isSameRoute, keyOf, type Route, type RouteClaim } from '../../routing/route.ts';
import { ConflictFinder } from '../conflicts.ts';
import { describeRoute } from '../messages.ts';
import { onlyWarns, type Policy } from '../policy.ts';
import type { DraftRoute } from '../profile.ts';
import { hasRoomFor } from '../quota.ts';
import { canLoseTo } from '../sharing.ts';
import type { Usage } from '../usage.ts';
import type { Candidate } from './candidates.ts';
import type { OwnersOf } from './route-owners.ts';

/** Whether every request of the old route is one of the new route's. */
const replaces = (arriving: RouteClaim, old: RouteClaim): boolean =>
  isSameRoute(arriving, old) ||
  (portsContain(arriving.ports, old.ports) &&
    addressContains(arriving.match, old.match) &&
    arriving.match.conditions.every((each) => old.match.conditions.some((other) => isDeepStrictEqual(each, other))));

const takesFrom = (arriving: RouteClaim, old: RouteClaim): boolean =>
  portsOverlap(arriving.ports, old.ports) && matchesOverlap(arriving.match, old.match) && canLoseTo(old, arriving);

/** Takes the old route off the listeners that the new one is on, and leaves it out if none remains. */
function giveWay(old: Candidate, arriving: Route, { profile }: Policy): void {
  const remaining = listenersOn(profile.listeners, old.route.ports)
    .filter(({ port, redirectTo }) => redirectTo === undefined && !isOnPort(arriving.ports, port))
    .map(({ port }) => port);
  if (remaining.length > 0) old.route = { ...old.route, ports: remaining.toSorted((a, b) => a - b) };
  else {
    old.leftOut ??= old.problems[0];
    old.servedInstead = arriving;
  }
}

/** What only a running aggregator knows of backends. */
export interface BackendFacts {
  /** Whether each of the route's backends has a ready endpoint. */
  hasEndpoints: (route: Route) => boolean;
  /** The keys of the health probes whose backends the target has found healthy. */
  healthyProbes: ReadonlySet<string>;
}

export interface HandOver {
  /** The served routes that policy no longer allows. */
  old: Candidate[];
  /** The routes that policy allows, whether or not they are served yet. */
  allowed: Candidate[];
  /** What the routes use. The health probes are added to it. */
  usage: Usage;
  ownersOf: OwnersOf;
  /** If this is absent, a backend is taken to be healthy unless the group's `status.awaitingHandOver` has its route. */
  backends: BackendFacts | undefined;
}

/** The old routes that an arriving one replaces, or takes requests from. */
function affectedBy(route: Route, policy: Policy, old: RouteIndex<RouteClaim>): RouteClaim[] {
  const affected = new Set<RouteClaim>();
  // The callback always returns false, so that the search visits every route that conflicts.
  new ConflictFinder(policy, old).conflict(route, (holder) => {
    const yields = !onlyWarns(policy, 'PathOverlap') || isSameRoute(route, holder);
    if (yields && (replaces(route, holder) || takesFrom(route, holder))) affected.add(holder);
    return false;
  });
  return [...affected];
}

/**
 * Leaves out each old route that an arriving one replaces. An arriving route that would replace an old one, or take
 * some of its requests, stands by until its backends are healthy. Returns the health probes by which the target finds
 * that out. Where the target has no probes, or no room for one, a ready endpoint is enough.
 */
export function handOver(policy: Policy, { old, allowed, usage, ownersOf, backends }: HandOver): Route[] {
  if (old.length === 0) return [];
  const { profile } = policy;
  const index = new RouteIndex<RouteClaim>();
  const byRoute = new Map<RouteClaim, Candidate>();
  for (const candidate of old) {
    index.add(candidate.route);
    byRoute.set(candidate.route, candidate);
  }
  const probes = new Map<string, Route>();
  const awaiting = new Set(policy.group.status?.awaitingHandOver);

  function addProbe(draft: DraftRoute): boolean {
    if (probes.has(draft.key)) return true;
    const probe = { ...draft, resourceRequests: profile.resourceRequestsOf(draft) };
    if (!hasRoomFor(policy, usage, probe)) return false;
    usage.take(probe.resourceRequests);
    probes.set(probe.key, probe);
    return true;
  }

  function probeAndCheckHealth(route: Route, probe: DraftRoute | undefined): boolean {
    if (!backends) return !awaiting.has(ownedRouteId(route));
    if (!backends.hasEndpoints(route)) return false;
    return !probe || !addProbe(probe) || backends.healthyProbes.has(probe.key);
  }

  for (const candidate of allowed) {
    const { route, served } = candidate;
    const probe = backends && profile.healthProbeOf?.(route);
    // A probe stays until the old routes have gone. So it marks a hand-over that a crash or a failure has cut short.
    if (served && !(probe && ownersOf(probe).length > 0)) continue;
    const affected = affectedBy(route, policy, index);
    const [first] = affected;
    if (!first) continue;
    if (!served && !probeAndCheckHealth(route, probe)) {
      const message = `${describeRoute(route)} takes over from Ingress ${keyOf(first)}, which is served until this route's Service has a healthy endpoint. Check its pods and its health check.`;
      candidate.problems.push(problem('HandOverWaiting', route.field, message));
      candidate.awaitsBackends = true;
      continue;
    }
    for (const holder of affected) {
      const replaced = replaces(route, holder) ? byRoute.get(holder) : undefined;
      if (!replaced) continue;
      giveWay(replaced, route, policy);
      if (probe) addProbe(probe);
    }
  }
  return [...probes.values()];
}

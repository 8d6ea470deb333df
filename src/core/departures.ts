// Tracks what has left a group, and is still served for a while: routes that a fragment has removed, for `graceSeconds`,
// and fragments that have moved to another group, until that one serves them and `drainSeconds` have passed.
//
// Braid keeps the objects and not their routes, and reads them again for each merge. So a kept route follows every later
// edit of the group and of its Services. merge/kept-routes.ts decides which of the routes can be served.
import { DEFAULT_DRAIN_SECONDS, DEFAULT_GRACE_SECONDS, type Group } from '../group/group.ts';
import type { Service } from '../kube/objects.ts';
import { routeId } from '../routing/digest.ts';
import { RouteIndex } from '../routing/route-index.ts';
import { keyOf, type Route } from '../routing/route.ts';
import type { Cluster } from './cluster.ts';
import { type Restriction, restrictionsBeyond } from './exposure.ts';
import { type Fragment, showsAddressOf } from './fragment.ts';
import { widerRoutes } from './merge/closures.ts';
import type { RouteOwners } from './merge/definition.ts';
import type { KeptFragment, KeptRoutes } from './merge/kept-routes.ts';
import { Multimap } from './multimap.ts';
import type { Policy } from './policy.ts';
import { placesOverlap } from './requirements.ts';
import type { Lister, SourceObject } from './source.ts';

/** The most versions of fragments that a group keeps. Past it, the namespace with the most loses its oldest. */
const MAX_REMOVALS = 1000;

/** A fragment's object and its Services, as a merge saw them. */
export interface Version {
  object: SourceObject;
  services: Service[];
}

/** Routes that an update or a deletion has taken from a fragment. Times are in milliseconds since 1970. */
export interface Removal extends Version {
  /** The routes' keys. */
  routes: string[];
  since: number;
}

/** A fragment that this group served, and that now belongs to the group `to`. */
export interface Move {
  fragment: string;
  to: string;
  /** When the fragment was first seen with the address of that group. */
  servedSince?: number;
}

export interface Departures {
  /** The newest come first. */
  removals: Removal[];
  moves: Move[];
}

/** What the previous merge of the group served. `versions` has its own fragments and the moved ones, by key. */
export interface LastServed {
  routes: readonly Route[];
  versions: ReadonlyMap<string, Version>;
}

/** A kept fragment, with the removal that it was read from. A moved fragment has no `removal`. */
export type Kept = KeptFragment & { removal?: Removal };

const graceEnd = ({ spec }: Group, { since }: Removal): number =>
  since + (spec.graceSeconds ?? DEFAULT_GRACE_SECONDS) * 1000;

const drainEnd = ({ spec }: Group, { servedSince }: Move): number | undefined =>
  servedSince === undefined ? undefined : servedSince + (spec.drainSeconds ?? DEFAULT_DRAIN_SECONDS) * 1000;

/** The present version of each of these fragments that is stored, by its key. */
export function versionsOf(cluster: Cluster, fragments: Fragment[]): Map<string, Version> {
  const versions = new Map<string, Version>();
  for (const { key, services } of fragments) {
    const object = cluster.object(key);
    // slice() drops the spare capacity that flatMap leaves in the array.
    const found = services.flatMap((service) => cluster.service(service) ?? []).slice();
    if (object) versions.set(key, { object, services: found });
  }
  return versions;
}

/** The fragments of a group as they are now, for a leader that has yet to merge it. */
export function storedNow(cluster: Cluster, group: string): LastServed {
  const fragments = cluster.fragmentsOf(group);
  return { routes: fragments.flatMap(({ routes }) => routes), versions: versionsOf(cluster, fragments) };
}

/** The part of `storedNow` that the target turns out to serve for the routes' own namespaces. */
export function servedPartOf({ routes, versions }: LastServed, routeOwners: RouteOwners): LastServed {
  const isServed = (route: Route): boolean =>
    routeOwners.get(routeId(route))?.some(({ fragment }) => fragment.startsWith(`${route.namespace}/`)) ?? false;
  return { routes: routes.filter(isServed), versions };
}

/** Reads an object under this group's policy. A Service that has been deleted since is taken from `services`. */
function readUnder(cluster: Cluster, policy: Policy, { object, services }: Version): Fragment {
  const lister: Lister = {
    watches: (namespace) => cluster.watches(namespace),
    labelsOf: (namespace) => cluster.labelsOf(namespace),
    findService: (key) => cluster.findService(key) ?? services.find(({ metadata }) => keyOf(metadata) === key),
    findObject: (key) => cluster.findObject(key),
    group: (name) => cluster.group(name),
    groupIndexes: () => cluster.groupIndexes(),
    groupsOfClass: (name) => cluster.groupsOfClass(name),
  };
  return cluster.source.read(object, policy, lister);
}

/** Gives a function that finds the group to which a fragment has moved. It returns undefined if that group is less exposed. */
function destinationFinder(cluster: Cluster, policy: Policy): (key: string) => Group | undefined {
  const restrictionsByGroup = new Map<Policy, Restriction[]>();
  return (key) => {
    const other = cluster.groupIndexes().get(cluster.groupNameOf(key) ?? '')?.policy;
    const fragment = cluster.fragment(key);
    if (!other || other === policy || !fragment || fragment.isShadowed) return undefined;
    const restrictions = restrictionsByGroup.get(other) ?? restrictionsBeyond(policy, other);
    restrictionsByGroup.set(other, restrictions);
    const isLessExposed = restrictions.some((each) => fragment.routes.some(({ match }) => placesOverlap(each, match)));
    return isLessExposed ? undefined : other.group;
  };
}

/**
 * Finds the guarded routes that a namespace has in its new group, inside routes that have moved there. The old group serves
 * those too, or the moved routes would answer their requests with no guard.
 */
function guardsInsideMoves(cluster: Cluster, policy: Policy, moving: ReadonlyMap<string, Kept>): Kept[] {
  const destinations = new Map<string, { namespace: string; movedTo: string; routes: RouteIndex<Route> }>();
  for (const { fragment, movedTo = '' } of moving.values()) {
    const { namespace } = fragment.ref;
    const destination = destinations.get(`${namespace} ${movedTo}`) ?? {
      namespace,
      movedTo,
      routes: new RouteIndex<Route>(),
    };
    destinations.set(`${namespace} ${movedTo}`, destination);
    for (const route of fragment.routes) destination.routes.add(route);
  }
  return [...destinations.values()].flatMap(({ namespace, movedTo, routes }) =>
    (cluster.groupIndexes().get(movedTo)?.fragmentsIn(namespace) ?? []).flatMap(({ key, routes: stored }) => {
      const object = cluster.object(key);
      if (!object || moving.has(key) || !stored.some(({ isGuarded }) => isGuarded)) return [];
      const fragment = readUnder(cluster, policy, { object, services: [] });
      const guards = fragment.routes.filter((route) => route.isGuarded && widerRoutes(routes, route).length > 0);
      const [wider] = guards.flatMap((guard) => widerRoutes(routes, guard));
      return wider
        ? { movedTo, until: moving.get(keyOf(wider))?.until, fragment: { ...fragment, routes: guards } }
        : [];
    }),
  );
}

/** Past the limit, drops the oldest removals of the namespaces that have the most. */
function withinLimit(removals: Removal[]): Removal[] {
  if (removals.length <= MAX_REMOVALS) return removals;
  const counts = new Map<string, number>();
  const ranked = removals.map((removal) => {
    const { namespace } = removal.object.metadata;
    const rank = counts.get(namespace) ?? 0;
    counts.set(namespace, rank + 1);
    return { removal, rank };
  });
  const first = new Set(ranked.toSorted((a, b) => a.rank - b.rank).slice(0, MAX_REMOVALS));
  return ranked.filter((each) => first.has(each)).map(({ removal }) => removal);
}

interface Facts {
  earlier: Departures;
  last: LastServed | undefined;
  /** Whom the target serves now. This shows a move even if it was made while no controller ran. */
  routeOwners: RouteOwners;
  now: number;
}

/** Finds what has left the group since the last merge, and drops what has expired. `kept` is what the merge may still serve. */
export function findDepartures(cluster: Cluster, policy: Policy, { earlier, last, routeOwners, now }: Facts) {
  const { group } = policy;
  const isMember = (key: string): boolean => cluster.groupNameOf(key) === group.metadata.name;
  const destinationOf = destinationFinder(cluster, policy);

  const elsewhere = new Set<string>();
  for (const owners of routeOwners.values())
    for (const { fragment } of owners) if (!isMember(fragment)) elsewhere.add(fragment);
  const earlierMoves = new Map(earlier.moves.map((move) => [move.fragment, move]));
  const moves: Move[] = [];
  const moving = new Map<string, Kept>();
  for (const key of [...elsewhere].toSorted()) {
    const destination = destinationOf(key);
    const object = cluster.object(key);
    if (!destination || !object) continue;
    const to = destination.metadata.name;
    const known = earlierMoves.get(key);
    // Two groups can have one address, so the address counts only once the new group has reported on the fragment.
    const isServed =
      cluster.source.state(object) !== undefined &&
      showsAddressOf(destination, { addresses: cluster.source.addresses(object) });
    const servedSince = (known?.to === to ? known.servedSince : undefined) ?? (isServed ? now : undefined);
    const move = { fragment: key, to, servedSince };
    // A move that has ended stays on record until its routes are off the target, or it would begin again.
    moves.push(move);
    const until = drainEnd(group, move);
    if ((until ?? Infinity) > now)
      moving.set(key, { movedTo: to, until, fragment: readUnder(cluster, policy, { object, services: [] }) });
  }

  for (const guard of guardsInsideMoves(cluster, policy, moving)) moving.set(guard.fragment.key, guard);

  const lost = new Multimap<string>();
  const presentKeys = new Map<string, Set<string>>();
  for (const route of last?.routes ?? []) {
    const key = keyOf(route);
    if (route.isClosure || route.isHealthProbe || last?.versions.get(key)?.object === cluster.object(key)) continue;
    const present = isMember(key) ? cluster.fragment(key) : moving.get(key)?.fragment;
    const keys = presentKeys.get(key) ?? new Set(present?.routes.map((each) => each.key));
    presentKeys.set(key, keys);
    if (!keys.has(route.key)) lost.add(key, route.key);
  }
  const added = [...presentKeys.keys()].flatMap((key): Removal[] => {
    const version = last?.versions.get(key);
    return version && lost.get(key).length > 0 ? [{ ...version, routes: lost.get(key), since: now }] : [];
  });
  // An object that has gone to a less exposed group, or to another controller, must not stay reachable here.
  const mayStay = (key: string): boolean => !cluster.object(key) || isMember(key) || moving.has(key);
  const removals = withinLimit(
    [...added, ...earlier.removals].filter(
      (each) => graceEnd(group, each) > now && mayStay(keyOf(each.object.metadata)),
    ),
  );

  const kept: Kept[] = [
    ...moving.values(),
    ...removals.map((removal) => ({
      removal,
      removed: removal.routes,
      until: graceEnd(group, removal),
      fragment: readUnder(cluster, policy, removal),
    })),
  ];
  return { moves, kept };
}

/** The removals, without the routes that the merge found superseded. Those never come back. */
export function remainingRemovals(kept: Kept[], { candidates }: KeptRoutes): Removal[] {
  const keysOf = new Map<KeptFragment, string[]>(kept.map((each) => [each, []]));
  for (const { from, route } of candidates) keysOf.get(from)?.push(route.key);
  return kept.flatMap((each) => {
    const routes = keysOf.get(each) ?? [];
    if (!each.removal || routes.length === 0) return [];
    return routes.length === each.removal.routes.length ? each.removal : { ...each.removal, routes };
  });
}

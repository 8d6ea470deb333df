// Works out whom a group serves from its status, for code that cannot read the target itself: the webhook and the CLI.
import { ownedRouteId } from '../../routing/digest.ts';
import { compareText } from '../../routing/precedence.ts';
import { isSameRoute, type Route } from '../../routing/route.ts';
import type { Cluster } from '../cluster.ts';
import type { Fragment } from '../fragment.ts';
import { type RouteOwner, type RouteOwners, routeOwnersOf } from './definition.ts';

/**
 * Takes every route that the status does not list as left out, or as awaiting a hand-over, to be served. Of a namespace's duplicates, it takes the
 * oldest.
 */
export const routeOwnersByStatus = (cluster: Cluster, group: string): RouteOwners =>
  routeOwnersOf(routesByStatus(cluster, group));

/** The routes that `routeOwnersByStatus` takes to be served, of the fragments that pass the test. */
export function routesByStatus(
  cluster: Cluster,
  group: string,
  test: (fragment: Fragment) => boolean = () => true,
): Route[] {
  const groupIndex = cluster.groupIndexes().get(group);
  if (!groupIndex?.policy.group.status) return [];
  const oldestFirst = groupIndex
    .fragments()
    .filter(test)
    .toSorted((a, b) => compareText(a.createdAt, b.createdAt));
  const awaiting = new Set(groupIndex.policy.group.status.awaitingHandOver);
  const byMatch = new Map<string, Route[]>();
  for (const route of oldestFirst.flatMap((fragment) => groupIndex.countable(fragment))) {
    if (awaiting.size > 0 && awaiting.has(ownedRouteId(route))) continue;
    const older = byMatch.get(route.key) ?? [];
    if (!older.some((other) => isSameRoute(other, route))) byMatch.set(route.key, [...older, route]);
  }
  return [...byMatch.values()].flat();
}

/** Gives the fragments that the load balancer serves on a route's match. */
export type OwnersOf = (route: Pick<Route, 'key'>) => readonly RouteOwner[];

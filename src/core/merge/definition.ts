// A definition is the result of merging a group, and all that its target gets. Route owners go the other way: the
// target tells the merge whom it serves now.
import type { Group } from '../../group/group.ts';
import { routeId } from '../../routing/digest.ts';
import { keyOf, type Route } from '../../routing/route.ts';

/** All that a target is to serve for one group. The group's blocks (`blocksOf`) come before every route. */
export interface Definition {
  group: Group;
  /** The routes in order of precedence, one for each match on each listener. A request that matches none gets a 404. */
  routes: Route[];
  /** The fragments (`namespace/name`) that wait for nothing: they show the group's address already, or are shadowed. */
  published: ReadonlySet<string>;
  /** The fragments that show the address, and have changed since they were last reported as served. */
  changed?: ReadonlySet<string>;
  /** The fragments that show the address of another load balancer of the group, and are to get this one's. */
  arriving?: ReadonlySet<string>;
  /** Set if the group has several load balancers. The target must then serve these in place of `routes`. */
  balancers?: BalancerDefinition[];
}

/** What one of a group's several load balancers is to serve. */
export interface BalancerDefinition {
  number: number;
  routes: Route[];
  /** The fragments that should show this load balancer's address, and do not yet. */
  unpublished: ReadonlySet<string>;
  /** Those of them that show another address. */
  arriving: ReadonlySet<string>;
  /** True if the load balancer has been empty for long enough, and is to be deleted. */
  isObsolete: boolean;
}

/** A fragment (`namespace/name`) that serves a match. With no `ports`, it does so on every listener. */
export interface RouteOwner {
  fragment: string;
  ports?: readonly number[];
  /** The number of the load balancer, if the group has several and it is known which. */
  balancer?: number;
}

/** Whom a target serves, by `routeId`. Each target stores this itself, for example in the tags of ALB rules. */
export type RouteOwners = ReadonlyMap<string, readonly RouteOwner[]>;

/** Gathers route owners from pairs of a `routeId` and an owner. */
export function routeOwnersFrom(entries: Iterable<readonly [string, RouteOwner]>): RouteOwners {
  const owners = new Map<string, RouteOwner[]>();
  for (const [id, owner] of entries) owners.set(id, [...(owners.get(id) ?? []), owner]);
  return owners;
}

/** The route owners of a target that serves just these routes. */
export const routeOwnersOf = (routes: Route[]): RouteOwners =>
  routeOwnersFrom(routes.map((route) => [routeId(route), { fragment: keyOf(route), ports: route.ports }]));

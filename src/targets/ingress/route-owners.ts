// The record of which fragment is served on each route. It is in order of arrival, which decides between two
// certificates for one host.
import { routeId } from '../../routing/digest.ts';
import { keyOf, type Route } from '../../routing/route.ts';

/** Maps each route's id to the Ingress (`namespace/name`) that is served on it, with the oldest routes first. */
export type Owners = ReadonlyMap<string, string>;

/** Orders routes by how long their namespace has been served on them. New routes come last, in the order given. */
function ranked(served: Owners, routes: Route[]): Map<string, Route> {
  const all = new Map<string, Route>();
  const ordered = new Map<string, Route>();
  for (const route of routes) all.set(routeId(route), route);
  for (const [id, fragment] of served) {
    const route = all.get(id);
    if (route && fragment.startsWith(`${route.namespace}/`)) ordered.set(id, route);
  }
  for (const [id, route] of all) ordered.set(id, route);
  return ordered;
}

/** A route that is only being kept comes after all the others. */
export function bySeniority(served: Owners, routes: Route[]): Route[] {
  return [...ranked(served, routes).values()].toSorted((a, b) => Number(a.isKept ?? 0) - Number(b.isKept ?? 0));
}

/** Returns the record for when these routes are served. That is `before` itself if nothing changes. */
export function recordOf(before: Owners, routes: Route[]): Owners {
  const after = new Map<string, string>();
  let same = before.size === routes.length;
  for (const [id, route] of ranked(before, routes)) {
    after.set(id, keyOf(route));
    same &&= before.get(id) === after.get(id);
  }
  return same ? before : after;
}

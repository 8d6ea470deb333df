// Puts routes in the order in which a load balancer is to try them.
//
// That is by precedence, with one exception. On a host with regular expressions nginx tries the longer text first, and a
// guard may rely on that. So a route moves behind those of its own namespace that nginx would try before it. It never
// moves behind a route of another namespace with which it shares requests, so precedence alone decides between namespaces.
import { hasGuardsOf } from './guards.ts';
import type { Meter } from './meter.ts';
import { PathIndex } from './path-index.ts';
import { pathsOverlap } from './path.ts';
import { compareRoutes, compareText } from './precedence.ts';
import type { Route } from './route.ts';

const COST_OF_SORTING_A_ROUTE = 500;
const COST_OF_A_NEIGHBOUR = 5;

type WithText = Pick<Route, 'regexText'>;

/** Negative if nginx tries `a` first. Zero if either is not on a host with regular expressions. */
export const compareRegexTexts = ({ regexText: a }: WithText, { regexText: b }: WithText): number =>
  a === undefined || b === undefined ? 0 : b.length - a.length || compareText(b, a);

interface Placed {
  route: Route;
  namespace: string;
  /** Its index by precedence. */
  index: number;
  /** Where it is tried. That is its index, unless it has moved behind another route. */
  place: number;
  /** Its position in nginx's order, from 1. It is 0 until the route has been placed. */
  turn: number;
}

/** A route that would take requests from a guarded one of its namespace, which nginx tries first. It must not forward them. */
export interface OutOfTurn {
  route: Route;
  guarded: Route;
}

export const inServingOrder = (routes: Route[]): Route[] => servingOrder(routes).routes;

/** Once the meter is spent, the result is incomplete. */
export function servingOrder(routes: Route[], meter?: Meter): { routes: Route[]; outOfTurn: OutOfTurn[] } {
  const outOfTurn: OutOfTurn[] = [];
  meter?.spend(routes.length * COST_OF_SORTING_A_ROUTE);
  if (meter?.spent) return { routes, outOfTurn };
  const sorted = routes.toSorted(compareRoutes);
  const hosts = new Set(sorted.flatMap(({ regexText, match }) => (regexText === undefined ? [] : match.host)));
  if (hosts.size === 0) return { routes: sorted, outOfTurn };
  const all = sorted.map((route, index): Placed => ({
    route,
    namespace: route.namespace,
    index,
    place: index,
    turn: 0,
  }));
  const byHost = new Map([...hosts].map((host) => [host, new PathIndex<Placed>()]));
  for (const each of all) byHost.get(each.route.match.host)?.add(each.route.match.path, each);
  const inTurn = all
    .filter(({ route }) => route.regexText !== undefined)
    .toSorted((a, b) => compareRegexTexts(a.route, b.route));

  for (const [at, each] of inTurn.entries()) {
    if (meter?.spent) break;
    const { route, namespace, index } = each;
    const { host, path } = route.match;
    const onHost = byHost.get(host);
    const near = [...(onHost?.around(path) ?? []), ...(onHost?.inside(path) ?? [])];
    meter?.spend(near.length * COST_OF_A_NEIGHBOUR);
    const sharing = near.filter(
      (other) => other.place > index && !meter?.spent && pathsOverlap(other.route.match.path, path, meter),
    );
    const ahead = sharing.filter((other) => other.namespace === namespace && other.turn > 0);
    // The route may go no further back than just before the first route of another namespace that it outranks.
    const limit = sharing.reduce(
      (least, other) =>
        other.namespace === namespace || other.index < index ? least : Math.min(least, other.index - 0.5),
      Infinity,
    );
    each.place = Math.min(
      limit,
      ahead.reduce((most, { place }) => Math.max(most, place), index),
    );
    each.turn = at + 1;
    const bypassed = ahead.find(
      (other) =>
        other.place > each.place &&
        (other.route.isGuarded ?? other.route.isClosure) &&
        !hasGuardsOf(other.route, route),
    );
    if (bypassed && route.action.kind === 'forward') outOfTurn.push({ route, guarded: bypassed.route });
  }
  const placed = all.toSorted((a, b) => a.place - b.place || a.turn - b.turn);
  return { routes: placed.map(({ route }) => route), outOfTurn };
}

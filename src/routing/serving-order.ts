// Puts routes in the order in which a load balancer is to try them.
//
// That is by precedence, with one exception. On a host with regular expressions nginx tries the longer text first, and a
// guard may rely on that. So a route moves behind those of its own namespace that nginx would try before it. No route
// moves forward, so none can take requests from another namespace's more specific route.
import { PathIndex } from './path-index.ts';
import { pathsOverlap } from './path.ts';
import { compareRoutes, compareText } from './precedence.ts';
import type { Route } from './route.ts';

type WithText = Pick<Route, 'regexText'>;

/** Negative if nginx tries `a` first. Zero if either is not on a host with regular expressions. */
export const compareRegexTexts = ({ regexText: a }: WithText, { regexText: b }: WithText): number =>
  a === undefined || b === undefined ? 0 : b.length - a.length || compareText(b, a);

interface Placed {
  route: Route;
  namespace: string;
  /** Its index by precedence, or that of the route behind which it has moved. */
  place: number;
  /** Its index in nginx's order. */
  turn: number;
}

export function inServingOrder(routes: Route[]): Route[] {
  const sorted = routes.toSorted(compareRoutes);
  if (sorted.every(({ regexText }) => regexText === undefined)) return sorted;
  const all = sorted.map((route, place): Placed => ({ route, namespace: route.namespace, place, turn: 0 }));
  const withText = all.filter(({ route }) => route.regexText !== undefined);
  const earlierByHost = new Map<string, PathIndex<Placed>>();
  for (const [turn, each] of withText.toSorted((a, b) => compareRegexTexts(a.route, b.route)).entries()) {
    const { host, path } = each.route.match;
    const earlier = earlierByHost.get(`${each.namespace} ${host}`) ?? new PathIndex<Placed>();
    earlierByHost.set(`${each.namespace} ${host}`, earlier);
    for (const { place, route } of [...earlier.around(path), ...earlier.inside(path)])
      if (place > each.place && pathsOverlap(route.match.path, path)) each.place = place;
    each.turn = turn;
    earlier.add(path, each);
  }
  return all.toSorted((a, b) => a.place - b.place || a.turn - b.turn).map(({ route }) => route);
}

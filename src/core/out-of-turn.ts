// On a host with regular expressions, nginx tries the longer text first, and a tenant's guard may rely on that. Braid keeps
// that order, unless another namespace's route lies between the two by precedence. The route that would then bypass the
// guard has to answer 503. So a new route is refused if it would come between two routes of another namespace.
// Only admission does that. A merge no longer sees the route that an edit has replaced, which may have had the same effect.
import { type Problem, problem } from '../group/problems.ts';
import type { Meter } from '../routing/meter.ts';
import { collect } from '../routing/path-index.ts';
import { pathsOverlap } from '../routing/path.ts';
import { compareRoutes } from '../routing/precedence.ts';
import type { RouteIndex } from '../routing/route-index.ts';
import { describeObject, type Route, type RouteClaim } from '../routing/route.ts';
import { type OutOfTurn, servingOrder } from '../routing/serving-order.ts';
import { describeRoute } from './messages.ts';

/** A claim in a ledger has no action. */
const isRoute = (claim: RouteClaim): claim is Route => 'action' in claim;

/**
 * Finds a route of another namespace that would have to answer 503 because of the new route, and does not do so already.
 * It finds none once the meter is spent.
 */
export function putOutOfTurnBy(route: Route, held: RouteIndex<RouteClaim>, meter: Meter): OutOfTurn | undefined {
  const { match, namespace } = route;
  const onHost = held.sameHost(match);
  if (!onHost || meter.spent) return undefined;
  const isRegexAhead = (other: RouteClaim): boolean =>
    meter.spent ||
    (isRoute(other) &&
      other.regexText !== undefined &&
      compareRoutes(other, route) < 0 &&
      pathsOverlap(other.match.path, match.path, meter));
  const search = { test: isRegexAhead, except: namespace, meter };
  if (!(onHost.findAround(match.path, search) ?? onHost.findInside(match.path, search))) return undefined;

  const routes = collect<RouteClaim>((all) => onHost.find({ ...all, meter }))
    .filter(isRoute)
    .filter(({ isCanary }) => !isCanary);
  const regexRoutes = routes.filter((other) => other.regexText !== undefined && other.namespace !== namespace);
  const withGuards = new Set(regexRoutes.filter(({ isGuarded }) => isGuarded).map((other) => other.namespace));
  // Ordering the host is costly, and needless unless a namespace with a guard has a route behind the new one too.
  if (!regexRoutes.some((other) => withGuards.has(other.namespace) && compareRoutes(route, other) < 0))
    return undefined;

  const closed = servingOrder([...routes, route], meter).outOfTurn.filter((each) => each.route.namespace !== namespace);
  if (closed.length === 0) return undefined;
  const closedAlready = new Set(servingOrder(routes, meter).outOfTurn.map((each) => each.route));
  return meter.spent ? undefined : closed.find((each) => !closedAlready.has(each.route));
}

/** The problem of the new route that `putOutOfTurnBy` has found fault with. */
export function comesBetweenProblem(newRoute: Route, { route, guarded }: OutOfTurn): Problem {
  const message = `${describeRoute(newRoute)} would come between ${describeRoute(route)} of ${describeObject(route)} and the guarded ${describeRoute(guarded)}, which nginx tries first. The former would then have to answer 503. Choose a path that does not overlap it, or ask namespace "${route.namespace}" to give both the same guard.`;
  return problem('PathOverlap', newRoute.field, message);
}

/** The problem of a route that answers 503, because it is out of turn. */
export function closedOutOfTurn({ route, guarded }: OutOfTurn): Problem {
  const message = `${describeRoute(route)} answers 503, since it would get requests of ${describeRoute(guarded)} of ${describeObject(guarded)} without their guard. nginx tries that first, but Braid cannot, because another namespace's route lies between the two. Give this route the same guard, or begin that path as this one begins.`;
  return problem('ClosedForGuard', route.field, message);
}

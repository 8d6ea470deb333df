// Global Accelerator calls an ALB unhealthy if any target group on it has no healthy target. So behind an accelerator,
// no rule may name the target group of a backend that has no endpoint.
import { type Backend, type Route, UNAVAILABLE, backendsOf } from '../../../routing/route.ts';
import { alike } from '../rules/live.ts';

type IsEmpty = (backend: Backend) => boolean;

const exposureOf = ({ auth, allowedCidrs, deniedCidrs, ports, closedPorts, httpsRedirect }: Route) => ({
  auth,
  allowedCidrs,
  deniedCidrs,
  ports,
  closedPorts,
  httpsRedirect,
});

/**
 * Returns the route without its empty backends, whose share goes to the others. If no other has a share, the route
 * answers 503. Its match and its guards stay, so its requests never fall to a wider route.
 */
export function withoutEmptyBackends(route: Route, isEmpty: IsEmpty): Route {
  const { action } = route;
  if (action.kind !== 'forward' || !backendsOf(route).some(isEmpty)) return route;
  const to = action.to.filter(({ backend }) => !isEmpty(backend));
  const serves = [...to, ...(action.foreign ?? [])].some(({ weight }) => weight > 0);
  return { ...route, action: serves ? { ...action, to } : UNAVAILABLE };
}

/**
 * Gives a route whose new backend has no endpoint yet the backends that it had before. Returns undefined if those have
 * no endpoint either, if the route still names them, or if they were behind other guards or listeners.
 */
export function withFormerBackends(route: Route, former: Route, isEmpty: IsEmpty): Route | undefined {
  const named = new Set(backendsOf(route).map(({ key }) => key));
  const kept = withoutEmptyBackends({ ...route, action: former.action, transforms: former.transforms }, isEmpty);
  const backends = backendsOf(kept);
  const isUsable =
    backends.length > 0 && !backends.some(({ key }) => named.has(key)) && alike(exposureOf(route), exposureOf(former));
  return isUsable ? kept : undefined;
}

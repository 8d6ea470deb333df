// Enforces the group's `requirements` in a merged Ingress. The only guard that Braid can check here is a login on the
// backend (GKE's IAP), which is in a BackendConfig that admission and the merge do not read.
import type { Definition } from '../../core/merge/definition.ts';
import { contactOf, describeGroup, describeRoute } from '../../core/messages.ts';
import type { Report } from '../../core/target/report.ts';
import { routeId } from '../../routing/digest.ts';
import { backendsOf, type RequirementPart, type Route } from '../../routing/route.ts';
import type { ControllerNeeds } from './controller-needs.ts';

const hasBackendLogin = (route: Route, { withLogin }: ControllerNeeds): boolean =>
  backendsOf(route).some(({ key }) => withLogin?.has(key));

/** The parts of a route that need paths of their own. A route whose backend has the login needs none. */
export const partsToWrite = (route: Route, needs: ControllerNeeds): RequirementPart[] =>
  route.requirementParts && !hasBackendLogin(route, needs) ? route.requirementParts : [];

/** Reports each route whose backend lacks the required login, and returns the ids of those that must answer 503. */
export function closeForMissingLogins({ group, routes }: Definition, needs: ControllerNeeds, report: Report): string[] {
  const closed: string[] = [];
  for (const route of routes) {
    if (!route.withoutBackendLogin || hasBackendLogin(route, needs)) continue;
    const mustClose = route.withoutBackendLogin === 'close';
    if (mustClose) closed.push(routeId(route));
    else (report.outcome.unguarded ??= []).push(route);
    const message = `${describeGroup(group)} requires a login on ${describeRoute(route)}, and the BackendConfig of its Service does not turn IAP on. Set spec.iap.enabled there, or ask ${contactOf(group)} for an exception.${mustClose ? ' Until then the route is closed.' : ''}`;
    report.addProblem(route, 'GuardRequired', message);
  }
  return closed;
}

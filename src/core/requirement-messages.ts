// What a developer reads when a route lacks a guard that the group requires, or an update takes a guard away.
import type { Group } from '../group/group.ts';
import { listOf, type Problem, problem, quote } from '../group/problems.ts';
import { rangesContain } from '../routing/cidr.ts';
import { describeGuards } from '../routing/guards.ts';
import type { Host } from '../routing/host.ts';
import { isCatchAll, type Path } from '../routing/path.ts';
import { contactOf, describeGroup, describeRoute } from './messages.ts';
import type { Policy } from './policy.ts';
import type { DraftRoute } from './profile.ts';
import { placeContains, type Requirement } from './requirements.ts';

/** A host pattern and a path prefix, as a group's policy has them. */
export function describePolicyPlace({ host, path }: { host: Host; path: Path }): string {
  if (host === '') return isCatchAll(path) ? 'every host' : `${path.value} of every host`;
  return isCatchAll(path) ? host : host + path.value;
}

export const describeRequiredGuard = ({ login, sources }: Requirement): string =>
  [...(login ? ['a login'] : []), ...(sources ? [`an allow-list inside ${listOf(sources)}`] : [])].join(' or ');

/** How to give a route the guard on the group's target. */
function stepsFor({ profile }: Policy, { login, sources }: Requirement): string[] {
  const { enforces, listeners } = profile;
  const hasHttps = listeners.some(({ protocol }) => protocol === 'HTTPS');
  return [
    ...(login && enforces?.login === 'route' && hasHttps ? ['set alb.ingress.kubernetes.io/auth-type'] : []),
    ...(login && enforces?.login === 'backend' ? ["turn IAP on in the Service's BackendConfig"] : []),
    ...(sources && enforces?.sources ? ['set alb.ingress.kubernetes.io/inbound-cidrs to ranges inside those'] : []),
  ];
}

export function guardRequired(policy: Policy, route: DraftRoute, entry: Requirement): Problem {
  const { group } = policy;
  const isInside = placeContains(entry, route.match);
  const isLoginOptional = entry.login && route.auth !== undefined;
  const steps = [
    ...(isLoginOptional ? ['set auth-on-unauthenticated-request to authenticate'] : stepsFor(policy, entry)),
    ...(isInside ? [] : ['name one host']),
  ];
  const advice = `${steps.map((step) => `${step}, `).join('')}${steps.length > 0 ? 'or ' : ''}ask ${contactOf(group)} for an exception`;
  const outside = (route.allowedCidrs ?? []).find((range) => entry.sources && !rangesContain(entry.sources, [range]));
  const lack = outside ? `its allow-list has ${outside}` : 'this route has no such guard';
  const has = isLoginOptional ? 'its login lets strangers through' : lack;
  const place = describePolicyPlace(entry);
  const subject =
    describeRoute(route) === place
      ? `on ${place},`
      : `${describeRoute(route)} ${isInside ? 'lies in' : 'would get requests of'} ${place}, where`;
  return problem(
    'GuardRequired',
    route.field,
    `${subject} ${describeGroup(group)} requires ${describeRequiredGuard(entry)}, and ${has}. ${advice.charAt(0).toUpperCase()}${advice.slice(1)}.`,
  );
}

/** The places where a requirement closes the route. */
export const describeClosedParts = ({ requirementParts = [] }: DraftRoute): string[] =>
  requirementParts.filter(({ isClosed }) => isClosed).map(describePolicyPlace);

export function partlyClosed({ group, profile }: Policy, route: DraftRoute): Problem {
  return problem(
    'PartlyClosed',
    route.field,
    `${describeRoute(route)} answers ${profile.fixedResponseStatus ?? 403} on ${listOf(describeClosedParts(route))}, where ${describeGroup(group)} requires a guard that this route lacks. To serve those requests, add a route for them that has the guard.`,
  );
}

export function guardRemoved(group: Group, stored: DraftRoute, route: DraftRoute): Problem {
  const guardsOf = (each: DraftRoute) => {
    const unseen = each.hasBackendGuard ? ['BackendConfig'] : each.hasPendingLogin ? ['login'] : [];
    return listOf([...describeGuards(each), ...unseen].map(quote)) || 'none';
  };
  return problem(
    'GuardRemoved',
    route.field,
    `this update opens ${describeRoute(stored)} to more clients of ${describeGroup(group)}: its guard goes from ${guardsOf(stored)} to ${guardsOf(route)}. If that is not meant, put the guard back.`,
  );
}

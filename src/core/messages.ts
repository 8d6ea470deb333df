// What a developer reads when a route meets the group's policy or somebody else's route.
// kubectl prints each one alone, so each says what was asked, who holds it, and a way out.
import { type Group, NAMESPACE_PLACEHOLDER } from '../group/group.ts';
import { SHARE_WITH } from '../group/keys.ts';
import { listOf, type Problem, problem, quote, shorten } from '../group/problems.ts';
import { describeSelector } from '../group/selector.ts';
import { coveringWildcard } from '../routing/host.ts';
import { describeMatch } from '../routing/match.ts';
import { isCatchAll, literalPrefixOf, pathContains, pathsOverlap, prefixPath } from '../routing/path.ts';
import { compareMatches } from '../routing/precedence.ts';
import { describeObject, kindOf, type Route, type RouteClaim } from '../routing/route.ts';
import type { Reservation, ReservationEntry } from './reservations.ts';
import {
  canLoseTo,
  clashOverWholeHost,
  type Conflict,
  oneHidesTheOther,
  overtakes,
  withholdsConsent,
} from './sharing.ts';

/** A route, and where its Ingress asks for it. */
export type RequestedRoute = Omit<RouteClaim, 'resourceRequests'> & Pick<Route, 'field' | 'hostField'>;

/** How long a claim in a ledger holds its route if the object is never stored. */
export const CLAIM_SECONDS = 60;

export const contactOf = ({ spec }: Group): string => spec.contact || 'the platform team';
export const describeGroup = ({ metadata }: Group): string => `group "${metadata.name}"`;
export const describeRoute = ({ match }: Pick<RouteClaim, 'match'>): string => shorten(describeMatch(match), 200);
/** The field of the route's host. */
export const hostField = (route: RequestedRoute): string =>
  route.hostField ?? route.field.replace(/\.http\.paths\[\d+\]\.path$/, '.host');

/** The longest path prefix that contains the route, which is what a reservation for it would name. */
export function subtreeOf({ match: { path } }: Pick<RouteClaim, 'match'>): string {
  const start = literalPrefixOf(path);
  return prefixPath(path.kind === 'glob' ? start.slice(0, start.lastIndexOf('/')) : start).value;
}

/** A host and a path, as somebody who writes a reservation needs them. */
const place = (host: string, path: string): string => (host === '' ? `${path} with no host` : host + path);

/** Whether reserving the route's subtree would take the holder's route away. */
function displaces(route: RequestedRoute, { match }: RouteClaim): boolean {
  const subtree = prefixPath(subtreeOf(route));
  if (match.host === route.match.host) return pathContains(subtree, match.path);
  return coveringWildcard(match.host) === route.match.host && pathsOverlap(subtree, match.path);
}

/** Words for how the route lies against the holder's, and for what its author could choose instead. */
function relation(route: RequestedRoute, holder: RouteClaim): { how: string; choose: string } {
  const mine = route.match.path;
  const theirs = holder.match.path;
  if (oneHidesTheOther(route, holder) && !pathsOverlap(mine, theirs)) {
    const how = `cannot be served beside ${describeRoute(holder)} (a request for a host never falls through to a wildcard)`;
    return { how, choose: 'Choose another host' };
  }
  if (route.match.host !== holder.match.host)
    return { how: `overlaps ${describeRoute(holder)}`, choose: 'Choose another host' };
  const path = shorten(describeMatch({ ...holder.match, host: '.' }).slice(1), 200);
  if (isCatchAll(theirs)) {
    const choose = holder.match.host === '' ? 'Choose a longer path' : 'Choose another host';
    return { how: `${isCatchAll(mine) ? 'overlaps' : 'lies inside'} ${path}`, choose };
  }
  if (pathContains(theirs, mine))
    return { how: `lies inside ${path}`, choose: `Choose a path outside ${theirs.value}` };
  const how = `${pathContains(mine, theirs) ? 'contains' : 'overlaps'} ${path}`;
  return { how, choose: `Choose a path that leaves out ${theirs.value}` };
}

/**
 * The problem for a conflict. `inFlight` means that the holder has been admitted but is not stored, and may never be.
 */
export function conflictProblem(group: Group, route: RequestedRoute, conflict: Conflict, inFlight = false): Problem {
  const { code, holder } = conflict;
  const { host, fallback } = route.match;
  const holds = `${describeObject(holder)} ${inFlight ? 'is claiming' : 'serves'} in ${describeGroup(group)}`;
  const instead = displaces(route, holder) ? ` in place of "${holder.namespace}"` : '';
  const ask = (what: string): string =>
    `ask ${contactOf(group)} to reserve ${what} for namespace "${route.namespace}"${instead}`;
  const hostless = host === '' && !fallback ? ' A rule with no host matches every host: give yours one.' : '';
  const retry = inFlight
    ? ` That change has not been stored yet, and may fail: if it does, retry in ${CLAIM_SECONDS} seconds.`
    : '';
  const refusal = (field: string, text: string): Problem => problem(code, field, text + hostless + retry);

  if (code === 'Overlap' && route.rank) {
    const whose = canLoseTo(route, holder)
      ? canLoseTo(holder, route)
        ? 'Either may get'
        : 'Theirs gets'
      : 'Yours gets';
    const message = `${describeRoute(route)} overlaps ${describeRoute(holder)} of ${describeObject(holder)}. ${whose} the requests that match both. If that is not meant, choose another host or path.`;
    return problem(code, route.field, message);
  }
  if (code === 'Overlap') {
    const order = compareMatches(route.match, holder.match);
    const wins =
      order < 0
        ? 'Yours is more specific, and gets'
        : order > 0
          ? 'Theirs is more specific, and gets'
          : 'The lower group.order gets';
    return problem(
      code,
      route.field,
      `${describeRoute(route)} overlaps ${describeRoute(holder)} of ${describeObject(holder)}. ${wins} the requests that match both. If that is not meant, choose another host or path.`,
    );
  }
  if (fallback) {
    return refusal(
      route.field,
      `an Ingress that names no host asks for the group's one default backend, which ${holds}. Add a rule with your own host, or ${ask('rules with no host')}.`,
    );
  }
  if (code === 'HostTaken' && clashOverWholeHost(route, holder)) {
    const [key] = route.hostWideKeys ?? [];
    const whose = key ? 'this annotation' : `its annotation ${holder.hostWideKeys?.[0]}`;
    return refusal(
      key ? `metadata.annotations[${key}]` : hostField(route),
      `${describeRoute(holder)} is a route that ${holds}, and ${whose} acts on every route of ${host || 'the default server'}. Choose another host, ${key ? 'remove the annotation, ' : ''}or have each of the two name the other's namespace in the annotation ${SHARE_WITH}.`,
    );
  }
  if (code === 'HostTaken') {
    const asked = host === '' ? 'rules with no host' : host;
    return refusal(
      hostField(route),
      `${asked} cannot be shared with namespace "${holder.namespace}": the group gives each host to one namespace, and ${describeRoute(holder)} is a route that ${holds}. Choose another host, or ${ask(place(host, subtreeOf(route)))}.`,
    );
  }
  if (code === 'RouteTaken') {
    return refusal(
      route.field,
      `${describeRoute(route)} is a route that ${holds}. Choose another host${holder.ports ? ', path or listener' : ' or path'}, have namespace "${holder.namespace}" remove it, or ${ask(place(host, subtreeOf(route)))}.`,
    );
  }
  const consent = consentSteps(route, conflict).join(' and ');
  if (overtakes(route, holder) || overtakes(holder, route)) {
    const outcome = overtakes(route, holder)
      ? 'Yours is wider, but can get its'
      : 'That one is wider, but can get your';
    return refusal(
      route.field,
      `${describeRoute(route)} overlaps ${describeRoute(holder)}, which ${holds}. ${outcome} requests, because the controller ranks routes by ${route.rank?.by}. Choose another host or path, have the narrower route rank first, or ${consent}.`,
    );
  }
  const { how, choose } = relation(route, holder);
  // Reserving the outer route would take the inner one from its holder; reserving the inner one separates the two.
  const isOuter =
    holder.match.host === host ? subtreeOf(route).length < subtreeOf(holder).length : canLoseTo(route, holder);
  const placeOf = (each: Pick<RouteClaim, 'match'>): string =>
    holder.match.host === host ? subtreeOf(each) : place(each.match.host, subtreeOf(each));
  const reserve = isOuter
    ? `ask ${contactOf(group)} to reserve ${placeOf(holder)} for namespace "${holder.namespace}", which leaves you the rest`
    : ask(placeOf(route));
  return refusal(route.field, `${describeRoute(route)} ${how}, which ${holds}. ${choose}, ${consent}, or ${reserve}.`);
}

/** Says who must add which `share-with` line, so that both routes can be served. */
function consentSteps(route: RequestedRoute, { holder, others = [] }: Conflict): string[] {
  const line = ({ shareWith = [] }: RequestedRoute | RouteClaim, namespaces: string[]): string =>
    `the annotation "${SHARE_WITH}: ${[...shareWith, ...namespaces].join(', ')}"`;
  const mine = `add ${line(route, [holder.namespace, ...others])} to this ${kindOf(route)}`;
  const theirs = `have namespace "${holder.namespace}" add ${line(holder, [route.namespace])} to ${describeObject(holder)}`;
  return [...(withholdsConsent(route, holder) ? [mine] : []), ...(withholdsConsent(holder, route) ? [theirs] : [])];
}

export const tooCostly = (group: Group, route: RequestedRoute): Problem =>
  problem(
    'Invalid',
    route.field,
    `comparing the new routes of this ${kindOf(route)} with those of other namespaces in ${describeGroup(group)} is too much work for one review, and Braid stopped at ${describeRoute(route)}. Add fewer routes at a time, or give paths with wildcards a longer start that no other namespace uses.`,
  );

/** Who may use a reservation, in words that follow "reserves for". */
export function describeUsers({ namespaces, selectors }: ReservationEntry): string {
  const users = [
    ...(namespaces.length > 0 ? [`namespace ${listOf(namespaces.map(quote))}`] : []),
    ...selectors.map((selector) => `namespaces whose labels match ${quote(describeSelector(selector))}`),
  ];
  return users.join(' and ') || 'nobody';
}

/** The problem for a route under a reservation with `{namespace}`. `isListed` says that the route's namespace has its own. */
function reservedByName(group: Group, route: RequestedRoute, { entry }: Reservation, isListed: boolean): Problem {
  const template = place(entry.host, entry.path.value);
  const advice = isListed
    ? `Use ${template.replaceAll(NAMESPACE_PLACEHOLDER, route.namespace)}`
    : 'Choose another host or path';
  return problem(
    'Reserved',
    route.field,
    `${describeRoute(route)} falls under ${template}, where ${describeGroup(group)} lets ${describeUsers(entry)} use only its own name. ${advice}, or ask ${contactOf(group)} to reserve ${place(route.match.host, subtreeOf(route))} for namespace "${route.namespace}".`,
  );
}

export function reserved(group: Group, route: RequestedRoute, reservation: Reservation, isListed: boolean): Problem {
  if (reservation.filledIn.length > 0) return reservedByName(group, route, reservation, isListed);
  const { host, path, entry } = reservation;
  const what = place(host, path.value);
  const how = pathContains(path, route.match.path) ? 'lies in' : 'would take requests from';
  const where = describeRoute(route) === what ? 'is a route that' : `${how} ${what}, which`;
  return problem(
    'Reserved',
    route.field,
    `${describeRoute(route)} ${where} ${describeGroup(group)} reserves for ${describeUsers(entry)}. Choose another host or path, or ask ${contactOf(group)} to reserve ${place(route.match.host, subtreeOf(route))} for namespace "${route.namespace}".`,
  );
}

export function hostOutside(group: Group, route: RequestedRoute): Problem {
  const hosts = listOf(group.spec.hosts ?? []) || 'none';
  const reserve = route.match.host.startsWith('*') ? ` and to reserve it for namespace "${route.namespace}"` : '';
  return problem(
    'HostNotAllowed',
    hostField(route),
    `${route.match.host} is not among the hosts of ${describeGroup(group)} (${hosts}). Use one of those, or ask ${contactOf(group)} to add it to the group's spec.hosts${reserve}.`,
  );
}

export function hostNeedsReservation(group: Group, route: RequestedRoute): Problem {
  const { host, fallback } = route.match;
  const what =
    host === ''
      ? `${fallback ? 'a default backend' : 'a rule'} with no host matches every host`
      : `${host} is a wildcard host`;
  return problem(
    'HostNotAllowed',
    hostField(route),
    `${what}, which in ${describeGroup(group)} needs a reservation. Name one host, or ask ${contactOf(group)} to reserve ${host || 'rules with no host'} for namespace "${route.namespace}".`,
  );
}

export function namespaceNotAllowed(group: Group, namespace: string): Problem {
  const wanted = describeSelector(group.spec.namespaceSelector ?? {});
  // Kubernetes sets this label to the namespace's name, and nobody can change it.
  const step = wanted.includes('kubernetes.io/metadata.name')
    ? "add it to the group's namespaceSelector"
    : 'label the namespace';
  return problem(
    'NamespaceNotAllowed',
    'metadata.namespace',
    `${describeGroup(group)} takes only namespaces whose labels match ${quote(wanted)}, and "${namespace}" does not. Name another group, or ask ${contactOf(group)} to ${step}.`,
  );
}

export const namespaceEvicted = (group: Group, namespace: string): Problem =>
  problem(
    'NamespaceNotAllowed',
    'metadata.namespace',
    `${describeGroup(group)} has evicted namespace "${namespace}", and serves none of its routes. Name another group, or ask ${contactOf(group)} to take it out of the group's spec.evictedNamespaces.`,
  );

export const groupBeingDeleted = (group: Group): Problem =>
  problem(
    'GroupDeleted',
    'metadata.annotations[ingressbraid.io/group]',
    `${describeGroup(group)} has been deleted, and serves only until its last Ingress has gone. Name another group, or ask ${contactOf(group)} which.`,
  );

export function duplicate(route: RequestedRoute, other: Pick<RouteClaim, 'namespace' | 'name' | 'apiKind'>): Problem {
  if (route.rank) {
    const message = `${describeRoute(route)} is also in ${describeObject(other)}, and only one of the two can get its requests. Remove one, unless this is a rename.`;
    return problem('Duplicate', route.field, message);
  }
  const text =
    other.name === route.name
      ? 'is written twice in this Ingress. The first one serves. Remove the other.'
      : `is also in ${describeObject(other)}. The one being served stays, unless the other has a lower group.order, and the other takes over when it goes. Remove one, unless this is a rename or a standby.`;
  return problem('Duplicate', route.field, `${describeRoute(route)} ${text}`);
}

export const hostInOtherGroup = (route: RequestedRoute, other: Group): Problem =>
  problem(
    'HostInOtherGroup',
    hostField(route),
    `${route.match.host} is also served by ${describeGroup(other)}. Its DNS record decides which load balancer gets the requests. If that is not meant, have one group take both.`,
  );

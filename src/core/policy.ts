// A group's policy: the hosts and paths that each namespace may use, whatever other fragments there are.
import type { Group } from '../group/group.ts';
import type { Code, Problem } from '../group/problems.ts';
import { selects } from '../group/selector.ts';
import { globMatches } from '../routing/glob.ts';
import { coveringPatterns } from '../routing/host.ts';
import { RouteIndex } from '../routing/route-index.ts';
import type { RouteClaim } from '../routing/route.ts';
import { type Block, blocksOf } from './blocks.ts';
import {
  hostNeedsReservation,
  hostOutside,
  namespaceEvicted,
  namespaceNotAllowed,
  type RequestedRoute,
  reserved,
} from './messages.ts';
import type { Profile } from './profile.ts';
import { type Requirement, requirementsOf } from './requirements.ts';
import { type LabelsOf, Reservations } from './reservations.ts';

/** A group, with its target's profile, and its spec indexed for look-ups. */
export interface Policy {
  group: Group;
  profile: Profile;
  hosts?: ReadonlySet<string>;
  reservations: Reservations;
  requirements: Requirement[];
  blocks: Block[];
  /** Set while a merge works on just one of the group's several load balancers, to its number. */
  balancer?: number;
}

export const policyOf = (group: Group, profile: Profile, labelsOf: LabelsOf): Policy => ({
  group,
  profile,
  hosts: group.spec.hosts && new Set(group.spec.hosts),
  reservations: new Reservations(group.spec.reservations, labelsOf),
  requirements: requirementsOf(group.spec.requirements),
  blocks: blocksOf(group),
});

const CODES_THAT_CAN_WARN = new Set<Code>([
  'HostTaken',
  'RouteTaken',
  'PathOverlap',
  'Reserved',
  'HostNotAllowed',
  'GuardRequired',
  'QuotaExceeded',
]);

/** Whether the group, under `enforcement: Warn`, lets a problem of this code through with a warning. */
export const onlyWarns = ({ group, profile }: Policy, code: Code): boolean =>
  group.spec.enforcement === 'Warn' && (CODES_THAT_CAN_WARN.has(code) || profile.coverage !== undefined);

/** An empty index for the group's routes. */
export const newRouteIndex = ({ profile }: Policy): RouteIndex<RouteClaim> =>
  new RouteIndex({ takesDeepWildcards: profile.coverage !== undefined });

/**
 * Whether a route stands in the way of other namespaces' routes. One that the group's policy does not allow gives way,
 * unless another controller serves it whatever Braid thinks.
 */
export const canHold = (policy: Policy, route: RequestedRoute): boolean =>
  policy.profile.coverage !== undefined || violationsOf(policy, route).length === 0;

/** The reasons why the group's `hosts` and `reservations` do not allow a route. */
export function violationsOf({ group, hosts, reservations }: Policy, route: RequestedRoute): Problem[] {
  const { match, namespace } = route;
  const blocking = reservations.blocking(match, namespace);
  const violations = blocking ? [reserved(group, route, blocking, reservations.lists(blocking.entry, namespace))] : [];
  if (!hosts) return violations;
  if (match.host !== '' && !coveringPatterns(match.host).some((pattern) => hosts.has(pattern))) {
    violations.push(hostOutside(group, route));
  } else if (match.host === '' || match.host.startsWith('*')) {
    const reservation = reservations.governing(match);
    if (!reservation || !reservations.allows(reservation, namespace))
      violations.push(hostNeedsReservation(group, route));
  }
  return violations;
}

/** Whether the platform team has taken the namespace's routes off the group. */
export const isEvicted = ({ spec }: Group, namespace: string): boolean =>
  spec.evictedNamespaces?.some((glob) => globMatches(glob, namespace)) ?? false;

/** The reason why the group takes no route of the namespace, if it takes none. */
export function exclusionOf(group: Group, namespace: string, labels: Record<string, string>): Problem | undefined {
  if (isEvicted(group, namespace)) return namespaceEvicted(group, namespace);
  return selects(group.spec.namespaceSelector ?? {}, labels) ? undefined : namespaceNotAllowed(group, namespace);
}

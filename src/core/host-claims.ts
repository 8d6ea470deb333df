// DNS has one record for a host, whichever groups serve it. So a fragment that would have that record point at its own
// load balancer, or at any address that it likes, can take another namespace's requests with no conflict of routes.
import { SHARE_WITH } from '../group/keys.ts';
import { type Problem, problem } from '../group/problems.ts';
import { coveringWildcard, type Host } from '../routing/host.ts';
import { CATCH_ALL } from '../routing/path.ts';
import { describeObject, keyOf, kindOf, type RouteClaim } from '../routing/route.ts';
import type { Cluster } from './cluster.ts';
import type { Fragment, NamedHost } from './fragment.ts';
import type { GroupIndex } from './group-index.ts';
import { contactOf, describeGroup, hostField } from './messages.ts';
import { sharesWith } from './sharing.ts';

export interface HostConflict {
  host: Host;
  problem: Problem;
  holder: RouteClaim;
  /** Identifies the mistake, whoever holds the host. An update is not refused for one that the stored object had. */
  id: string;
  /** Set if the conflict is over external-dns's `target` annotation. */
  isTarget?: true;
}

export interface HostReview {
  cluster: Pick<Cluster, 'groupsOnHosts'>;
  /** The fragment's own group. */
  own: GroupIndex;
  /** Whether another fragment has brought this host into the group already. */
  hasHost: (host: Host) => boolean;
  /** Whether this route of another group came first. */
  precedes?: (holder: RouteClaim) => boolean;
}

interface Holder {
  route: RouteClaim;
  group: GroupIndex;
}

const catchAllOf = (host: Host) => ({ host, path: CATCH_ALL, conditions: [] });

/** Finds a held route on exactly this host that passes the test. HTTP-01 challenges hold no host. */
export const routeOnHost = (
  { heldRoutes: index }: GroupIndex,
  host: Host,
  test: (route: RouteClaim) => boolean,
  except?: string,
) => index.sameHost(catchAllOf(host))?.find({ except, test: (route) => !route.solver && test(route) });

/** The host whose DNS record answers for this one now: itself, or else the wildcard over it. */
function answeringRecord(
  groups: readonly GroupIndex[],
  host: Host,
  isOther: (route: RouteClaim) => boolean,
): Host | undefined {
  const candidates = [host, coveringWildcard(host)].filter((each) => each !== undefined);
  return candidates.find((each) => groups.some((group) => routeOnHost(group, each, isOther)));
}

function findHolder(
  groups: readonly GroupIndex[],
  host: Host,
  namespace: string,
  test: (route: RouteClaim) => boolean,
) {
  for (const group of groups) {
    const route = routeOnHost(group, host, test, namespace);
    if (route) return { route, group };
  }
  return undefined;
}

/** Whether another fragment of this one's namespace serves the host in the group. A fragment that is moving out is still there. */
function servesBesides(group: GroupIndex, host: Host, { key, ref: { namespace } }: Fragment): boolean {
  if (!group.usage.serves(namespace, host)) return false;
  const servesHost = (fragment: string): boolean =>
    group.counted(namespace, fragment).some(({ match, solver }) => !solver && match.host === host);
  return !servesHost(key) || group.fragmentsIn(namespace).some((other) => other.key !== key && servesHost(other.key));
}

/**
 * Finds who holds the host in these groups, unless the fragment's namespace serves it too, has consent, or has it
 * reserved.
 */
function refusingHolder(
  groups: readonly GroupIndex[],
  { own, precedes = () => true }: HostReview,
  fragment: Fragment,
  wanted: RouteClaim['match'],
): Holder | undefined {
  const { key } = fragment;
  const { namespace } = fragment.ref;
  const host = answeringRecord(groups, wanted.host, (route) => keyOf(route) !== key);
  if (host === undefined) return undefined;
  const isAllowedIn = (group: GroupIndex): boolean =>
    servesBesides(group, host, fragment) ||
    routeOnHost(group, host, (route) => sharesWith(route, namespace), namespace) !== undefined;
  const holder = findHolder(groups, host, namespace, precedes);
  if (!holder || groups.some(isAllowedIn)) return undefined;
  const isReservedIn = ({ policy }: GroupIndex): boolean => {
    const reservation = policy.reservations.governing(catchAllOf(wanted.host));
    return reservation !== undefined && policy.reservations.allows(reservation, namespace);
  };
  return isReservedIn(own) || isReservedIn(holder.group) ? undefined : holder;
}

function hostTaken(
  { host, field }: NamedHost,
  { route, group }: Holder,
  own: GroupIndex,
  { namespace, kind }: Fragment['ref'],
): HostConflict {
  const line = [...(route.shareWith ?? []), namespace].join(', ');
  const held = route.match.host === host ? 'it' : route.match.host;
  const asked =
    group === own
      ? `asks for the DNS record of ${host}`
      : `would have DNS send ${host} to ${describeGroup(own.policy.group)}`;
  const message = `this ${kind} ${asked}, but ${describeObject(route)} serves ${held} in ${describeGroup(group.policy.group)}. Choose another host, have namespace "${route.namespace}" add the annotation "${SHARE_WITH}: ${line}" to that ${kindOf(route)}, or ask ${contactOf(own.policy.group)} to reserve ${host} for namespace "${namespace}".`;
  return { host, holder: route, id: `host ${host}`, problem: problem('HostTaken', field, message) };
}

function targetConflicts(
  groups: readonly GroupIndex[],
  own: GroupIndex,
  fragment: Fragment,
  hosts: Host[],
): HostConflict[] {
  const field = fragment.dns?.target;
  if (field === undefined) return [];
  const { namespace } = fragment.ref;
  return hosts.flatMap((host) => {
    const record = answeringRecord(groups, host, (route) => keyOf(route) !== fragment.key);
    const holder = record === undefined ? undefined : findHolder(groups, record, namespace, () => true)?.route;
    if (!holder) return [];
    const message = `this annotation would have DNS send ${host} elsewhere, and ${describeObject(holder)} serves that host too. Remove it, or ask ${contactOf(own.policy.group)} to add DnsAnnotations to the group's spec.allow.`;
    return [{ host, holder, isTarget: true, id: `target ${host}`, problem: problem('HostTaken', field, message) }];
  });
}

/** Finds the fragment's hosts, DNS names and DNS target that would take the DNS record of another namespace's host. */
export function hostConflicts(review: HostReview, fragment: Fragment): HostConflict[] {
  const { cluster, own, hasHost } = review;
  const named = fragment.routes.filter(({ match }) => match.host !== '');
  const byHost = new Map(named.toReversed().map((route) => [route.match.host, route]));
  const names = fragment.dns?.names ?? [];
  const allHosts = [...byHost.keys(), ...names.map(({ host }) => host)];
  const groups = cluster.groupsOnHosts(allHosts);
  const others = groups.filter((group) => group !== own);

  const routeConflicts = [...byHost].flatMap(([host, route]) => {
    const holder = refusingHolder(others, review, fragment, route.match);
    return holder && !hasHost(host) ? hostTaken({ host, field: hostField(route) }, holder, own, fragment.ref) : [];
  });
  // A DNS name with no route holds nothing, so it gives way even to a holder that came later.
  const nameConflicts = names.flatMap((name) => {
    const holder = refusingHolder(
      name.isCertificateWildcard ? others : groups,
      { ...review, precedes: undefined },
      fragment,
      catchAllOf(name.host),
    );
    return holder ? hostTaken(name, holder, own, fragment.ref) : [];
  });
  return [...routeConflicts, ...nameConflicts, ...targetConflicts(groups, own, fragment, allHosts)];
}

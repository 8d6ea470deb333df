// Finds the strictest `sharing`, and the reservations, under which an imported group admits the routes that exist.
// Reservations stand in for consent, so that no Ingress needs a `share-with` annotation before it moves.
import { ConflictFinder } from '../../core/conflicts.ts';
import type { GroupIndex } from '../../core/group-index.ts';
import { subtreeOf } from '../../core/messages.ts';
import { Multimap } from '../../core/multimap.ts';
import { Reservations } from '../../core/reservations.ts';
import { canLoseTo } from '../../core/sharing.ts';
import type { CommonSpec, Group } from '../../group/group.ts';
import type { Code } from '../../group/problems.ts';
import { groupSpec } from '../../registry.ts';
import { coveringHosts } from '../../routing/host.ts';
import { compareText } from '../../routing/precedence.ts';
import { isSameRoute, type Route } from '../../routing/route.ts';
import type { Admission, ObjectResult } from '../admit.ts';
import type { Draft } from './draft.ts';
import type { Inventory } from './inventory.ts';
import { admitMoved } from './rehearsal.ts';
import { hostsUsedBy, policyAdmitting } from './seen.ts';

type SharingPolicy = Pick<CommonSpec, 'sharing' | 'reservations' | 'hosts' | 'namespaceSelector'>;
type Reservation = NonNullable<CommonSpec['reservations']>[number];
type RouteTest = (route: Route) => boolean;

const CONFLICT_CODES = new Set<Code>(['HostTaken', 'PathOverlap', 'RouteTaken']);

/** Counts the Ingresses that are refused for a conflict with another one. */
export const countConflicts = (results: ObjectResult[]): number =>
  results.filter(({ problems }) => problems.some(({ code }) => CONFLICT_CODES.has(code))).length;

/** Gives, for each draft, a test of whether another namespace serves a route's host in another draft. */
export function hostsHeldElsewhere(drafts: Draft[]): (own: Draft) => RouteTest {
  const holders = new Multimap<{ draft: Draft; namespace: string }>();
  for (const draft of drafts) {
    for (const { metadata, spec } of draft.members) {
      for (const { host } of spec.rules) if (host) holders.add(host, { draft, namespace: metadata.namespace });
    }
  }
  return (own) => (route) =>
    coveringHosts(route.match.host)
      .flatMap((host) => holders.get(host))
      .some(({ draft, namespace }) => draft !== own && namespace !== route.namespace);
}

/** Gives a test of whether a route takes requests from another namespace's route, for which `Subtree` needs consent. */
function needsConsentIn({ policy, heldRoutes }: GroupIndex): RouteTest {
  const group = { ...policy.group, spec: { ...policy.group.spec, sharing: 'Subtree' as const } };
  const finder = new ConflictFinder({ ...policy, group }, heldRoutes);
  return (route) =>
    finder.conflict(route, (other) => !isSameRoute(route, other) && canLoseTo(other, route)) !== undefined;
}

/** Adds to each reservation the namespaces whose routes it would otherwise bar, and joins those of one host and path. */
function widenedFor(routes: Route[], wanted: Reservation[]): Reservation[] {
  const reservations = new Reservations(wanted);
  for (const { match, namespace } of routes) {
    // Each round lists the namespace in one more reservation, so the loop ends.
    for (let bar = reservations.blocking(match, namespace); bar; bar = reservations.blocking(match, namespace)) {
      bar.entry.namespaces.push(namespace);
    }
  }
  return reservations.entries
    .toSorted((a, b) => compareText(a.host, b.host) || compareText(a.path.value, b.path.value))
    .map(({ host, path, namespaces }) => ({
      ...(host === '' ? { hostless: true } : { host }),
      path: path.value,
      namespaces: [...new Set(namespaces)].toSorted(),
    }));
}

/** Gives the strictest policy that admits as many of the draft's Ingresses as any does, with the verdicts under it. */
export function strictestSharing(
  inventory: Inventory,
  draft: Draft,
  group: Group,
  isHeldElsewhere: RouteTest,
): SharingPolicy & { admission: Admission } {
  const admitUnder = (policy: SharingPolicy) =>
    admitMoved(inventory, draft, { ...group, spec: { ...group.spec, ...policy } });
  const loosest = admitUnder({ sharing: 'Route' });
  const groupIndex = loosest.cluster.groupIndexes().get(group.metadata.name);
  const fragments = groupIndex?.fragments() ?? [];
  const routes = fragments.flatMap((fragment) => fragment.routes);

  const namespaces = draft.members.map(({ metadata }) => metadata.namespace);
  // The hosts of an Ingress that is refused count too, so that it is admitted once it is mended.
  const uses = [
    ...draft.members.flatMap(({ metadata: { namespace }, spec }) =>
      spec.rules.map(({ host }) => ({ host, namespace })),
    ),
    ...loosest.results.flatMap((result) => hostsUsedBy({ routes: result.fragments?.after.routes ?? [] })),
    ...fragments.flatMap(({ dns, ref: { namespace } }) =>
      (dns?.names ?? []).flatMap(({ host, isCertificateWildcard }) =>
        isCertificateWildcard ? [] : { host, namespace },
      ),
    ),
  ];
  const { reservations: ofWideHosts = [], ...seen } = policyAdmitting(namespaces, uses);
  const namespaceSelector = group.spec.namespaceSelector ?? seen.namespaceSelector;

  // DNS has one record for a host, so only a reservation of the whole host lets a namespace bring it to a second group.
  const wholeHosts = routes
    .filter(isHeldElsewhere)
    .map(({ match, namespace }) => ({ host: match.host, path: '/', namespaces: [namespace] }));
  const nestedSubtrees = () =>
    (groupIndex ? routes.filter(needsConsentIn(groupIndex)) : []).map((route) => ({
      host: route.match.host,
      path: subtreeOf(route),
      namespaces: [],
    }));

  function attempt(sharing: CommonSpec['sharing']) {
    const reservations = widenedFor(routes, [
      ...ofWideHosts,
      ...wholeHosts,
      ...(sharing === 'Subtree' ? nestedSubtrees() : []),
    ]);
    // A group cannot hold more than 1,000 reservations, nor one for a path with a space.
    const fits = reservations.length > 0 && groupSpec.safeParse({ ...group.spec, reservations }).success;
    const hosts = fits || reservations.length === 0 ? seen.hosts : undefined;
    const policy = { namespaceSelector, hosts, sharing, ...(fits && { reservations }) };
    return { ...policy, admission: admitUnder(policy) };
  }

  let best = attempt('Host');
  for (const sharing of ['Subtree', 'Route'] as const) {
    if (countConflicts(best.admission.results) === 0) break;
    const looser = attempt(sharing);
    if (countConflicts(looser.admission.results) < countConflicts(best.admission.results)) best = looser;
  }
  return best;
}

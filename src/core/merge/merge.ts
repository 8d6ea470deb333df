// Merges a group's fragments into one definition. The result also has each fragment's problems, and the figures for the
// group's status.
import type { Group } from '../../group/group.ts';
import {
  type Code,
  dedupeProblems,
  printable,
  type Problem,
  shorten,
  withNotServedNote,
} from '../../group/problems.ts';
import type { GroupStatus } from '../../group/status.ts';
import { ownedRouteId, routeId } from '../../routing/digest.ts';
import { describeMatch } from '../../routing/match.ts';
import { compareText } from '../../routing/precedence.ts';
import { keyOf, type Route, UNAVAILABLE } from '../../routing/route.ts';
import { type LivePlacement, placementFacts } from '../balancers/facts.ts';
import { Placer } from '../balancers/placer.ts';
import { type Placement, split } from '../balancers/split.ts';
import { hasSeveralBalancers, totalCapacity } from '../balancers/stored.ts';
import type { Cluster } from '../cluster.ts';
import { type Fragment, showsAddressOf } from '../fragment.ts';
import { leftOutId } from '../group-index.ts';
import { describeGroup } from '../messages.ts';
import { Multimap } from '../multimap.ts';
import type { Policy } from '../policy.ts';
import { capacityOf, isCapacityResource, quotaOf } from '../quota.ts';
import type { FragmentState } from '../source.ts';
import { describeReservation, unusedReservations } from '../unused-reservations.ts';
import type { Usage } from '../usage.ts';
import { byAge, type Candidate, candidatesOf } from './candidates.ts';
import { capacityUse, complete } from './completion.ts';
import type { Definition, RouteOwners } from './definition.ts';
import { chooseAmongDuplicates } from './duplicates.ts';
import type { BackendFacts } from './hand-over.ts';
import { judgeHosts } from './hosts.ts';
import type { KeptFragment, KeptRoutes } from './kept-routes.ts';
import type { OwnersOf } from './route-owners.ts';
import { select } from './selection.ts';
import { survey } from './survey.ts';

/**
 * The most routes that `status.leftOut` lists, which keeps the IngressGroup well inside the size limit of an object.
 */
const MAX_LEFT_OUT_LISTED = 500;
const MAX_UNUSED_LISTED = 100;

export interface MergedFragment {
  key: string;
  ref: Fragment['ref'];
  routes: Route[];
  /** The problems to show on the fragment's object. */
  problems: Problem[];
  /** True if one of its routes is served, or stands by. */
  serving: boolean;
  state: FragmentState;
  /** True if the object still belongs to another controller, and must not be written to. */
  shadowed: boolean;
}

export interface Merged {
  definition: Definition;
  fragments: MergedFragment[];
  /** Every route with its own problems, oldest first, including those that stand by or are left out. */
  candidates: Candidate[];
  kept: KeptRoutes;
  /** Set if the group has several load balancers. */
  placement?: Placement;
  /** True if the definition changes once the target has served it, so that the group should be merged again soon. */
  isProvisional: boolean;
  status: Required<Pick<GroupStatus, 'fragments' | 'routes' | 'namespaces' | 'capacity' | 'leftOut' | 'unguarded'>> &
    Pick<GroupStatus, 'enforcedRequirements' | 'unusedReservations' | 'awaitingHandOver' | 'balancers'>;
}

/** What only a running aggregator knows. */
export interface LiveFacts extends LivePlacement {
  /**
   * The routes of the last definition. They count as served if somebody has deleted the rule that recorded their owner.
   */
  lastServed?: readonly Route[];
  backends?: BackendFacts;
  /** The fragments and routes that have left the group, and may be served a while longer. */
  kept?: KeptFragment[];
}

function stateOf({ inexpressible }: Fragment, candidates: Candidate[]): FragmentState {
  const hasFailed = ({ leftOut, route, chosen = route }: Candidate): boolean =>
    leftOut !== undefined || chosen.action === UNAVAILABLE || chosen.closedPorts !== undefined;
  if (candidates.length === 0 || inexpressible.length > 0 || candidates.some(hasFailed)) return 'Failed';
  return candidates.every(({ route, chosen, isRedundant }) => chosen ?? route.isCopy ?? isRedundant)
    ? 'Served'
    : 'Standby';
}

/** The problems that leave a served route where it is, unless the group's `enforcement` is `Evict`. */
const EVICTING_CODES = new Set<Code>(['Reserved', 'HostNotAllowed', 'GuardRequired', 'QuotaExceeded', 'HostTaken']);

/** Says what keeps a route off the load balancer, where its problem does not. */
function evictionNote(group: Group, { code }: Problem, { servedInstead }: Candidate): string | undefined {
  if (servedInstead) return `Ingress ${keyOf(servedInstead)} has its requests`;
  const isEvicted = group.spec.enforcement === 'Evict' && EVICTING_CODES.has(code);
  return isEvicted ? `${describeGroup(group)} evicts such routes (spec.enforcement is Evict)` : undefined;
}

function mergedFragment(
  group: Group,
  fragment: Fragment,
  candidates: Candidate[],
  hostProblems: Problem[] = [],
): MergedFragment {
  const problems = [
    ...(fragment.excluded ? [fragment.excluded] : []),
    ...fragment.problems,
    ...hostProblems,
    ...candidates.flatMap((candidate) => candidate.problems),
    ...fragment.warnings.filter(({ code }) => code === 'MissingService'),
  ];
  const leftOutBy = new Map(candidates.map((candidate) => [candidate.leftOut, candidate]));
  const shown = problems.map((each) => {
    const candidate = leftOutBy.get(each);
    return candidate ? withNotServedNote(each, evictionNote(group, each, candidate)) : each;
  });
  const serving = candidates.some(({ leftOut }) => !leftOut);
  const { key, ref, routes, isShadowed } = fragment;
  return {
    key,
    ref,
    routes,
    problems: dedupeProblems(shown),
    serving,
    state: stateOf(fragment, candidates),
    shadowed: isShadowed,
  };
}

function ownersLookup(served: RouteOwners, lastServed: readonly Route[]): OwnersOf {
  const earlier = new Multimap<Route>();
  for (const route of lastServed) earlier.add(route.key, route);
  return (route) =>
    served.get(routeId(route)) ?? earlier.get(route.key).map((each) => ({ fragment: keyOf(each), ports: each.ports }));
}

function namespaceUse(policy: Policy, usage: Usage, closing: Usage, name: string) {
  const { group, profile } = policy;
  const quota = quotaOf(group, name);
  const capacity = Object.keys(profile.limits)
    .filter(isCapacityResource)
    .map((resource) => {
      const limit = capacityOf(group, profile.listeners, name, resource);
      return {
        resource,
        used: usage.usedBy(name, resource) + closing.usedBy(name, resource),
        ...(limit !== undefined && { limit }),
      };
    });
  return {
    name,
    routes: usage.routes(name),
    ...(quota !== undefined && { quota }),
    ...(capacity.length > 0 && { capacity }),
  };
}

function listLeftOut(candidates: Candidate[], fragments: Fragment[]): Merged['status']['leftOut'] {
  const inexpressible = fragments.flatMap((fragment) =>
    fragment.inexpressible.map(({ route, problem }) => ({ fragment, route, leftOut: problem })),
  );
  return [...candidates.filter(({ leftOut }) => leftOut), ...inexpressible]
    .slice(0, MAX_LEFT_OUT_LISTED)
    .map(({ fragment, route, leftOut }) => ({
      fragment: fragment.key,
      route: shorten(printable(describeMatch(route.match)), 200),
      id: leftOutId(fragment, route),
      code: leftOut?.code ?? '',
    }));
}

/**
 * Merges one group. `served` says whom its target serves now. The same objects and owners give the same result, in
 * whatever order the objects arrived.
 */
export function merge(cluster: Cluster, name: string, served: RouteOwners, facts: LiveFacts = {}): Merged {
  const { lastServed = [], backends } = facts;
  const groupIndex = cluster.groupIndexes().get(name);
  if (!groupIndex) throw new Error(`there is no group ${name} to merge`);
  const { policy } = groupIndex;
  const { group, profile } = policy;
  const fragments = groupIndex.fragments().toSorted((a, b) => compareText(a.key, b.key));
  const ownersOf = ownersLookup(served, lastServed);
  const byFragment = new Map<Fragment, Candidate[]>();
  for (const fragment of fragments) byFragment.set(fragment, candidatesOf(policy, fragment, ownersOf));
  const hostProblems = judgeHosts(cluster, groupIndex, byFragment, lastServed);
  const candidates = [...byFragment.values()].flat().toSorted(byAge);

  const placing = hasSeveralBalancers(policy) ? placementFacts(cluster, groupIndex, ownersOf, facts) : undefined;
  const placer = placing && new Placer(policy, placing);
  const { usage, probes } = profile.coverage
    ? { usage: survey(policy, candidates), probes: [] }
    : select(policy, candidates, { ownersOf, backends, placer });
  const eligible = candidates.filter(({ leftOut, awaitsBackends }) => !leftOut && !awaitsBackends);
  if (!profile.coverage) chooseAmongDuplicates(policy, eligible);
  const selected = { fragments, candidates, probes, usage, ownersOf, kept: facts.kept ?? [], lastServed };
  const several = placer && split(policy, selected, placer, placing);
  const { routes, kept, closing, isProvisional } = several ?? complete(policy, selected);
  // The status counts only what admission must leave room for.
  for (const probe of probes) usage.release(probe.resourceRequests);

  const published = new Set(kept.routes.map(keyOf));
  const awaiting = candidates.flatMap(({ route, awaitsBackends }) => (awaitsBackends ? ownedRouteId(route) : []));
  const unused = unusedReservations(cluster, policy);
  const namespaces = new Set<string>();
  for (const fragment of fragments) {
    namespaces.add(fragment.ref.namespace);
    if (fragment.isShadowed || showsAddressOf(group, fragment)) published.add(fragment.key);
    else published.delete(fragment.key);
  }
  return {
    definition: { group, routes, published, ...(several && { balancers: several.definitions }) },
    fragments: Array.from(byFragment, ([fragment, own]) =>
      mergedFragment(group, fragment, own, hostProblems.get(fragment)),
    ),
    candidates,
    kept,
    placement: several?.placement,
    isProvisional: isProvisional || probes.some(({ key }) => backends?.healthyProbes.has(key)),
    status: {
      fragments: fragments.length,
      routes: eligible.filter(({ chosen }) => chosen).length,
      namespaces: [...namespaces].toSorted().map((namespace) => namespaceUse(policy, usage, closing, namespace)),
      capacity: several
        ? totalCapacity(several.statuses, profile.maxBalancers ?? 1)
        : capacityUse(policy, usage, closing),
      ...(several && { balancers: several.statuses }),
      leftOut: listLeftOut(candidates, fragments),
      unusedReservations: unused.length > 0 ? unused.slice(0, MAX_UNUSED_LISTED).map(describeReservation) : undefined,
      awaitingHandOver: awaiting.length > 0 ? awaiting : undefined,
      enforcedRequirements: group.spec.requirements,
      unguarded: [...candidates, ...kept.candidates]
        .filter((each) => each.isUnguarded && each.chosen)
        .map(({ route }) => ownedRouteId(route)),
    },
  };
}

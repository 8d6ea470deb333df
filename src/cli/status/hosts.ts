// The tree of `braid status`, as data: a group's blocks and routes, by host.
import { type Block, blockOver } from '../../core/blocks.ts';
import type { GroupIndex } from '../../core/group-index.ts';
import type { Merged } from '../../core/merge/merge.ts';
import { byRank } from '../../core/merge/survey.ts';
import { Multimap } from '../../core/multimap.ts';
import type { DraftRoute } from '../../core/profile.ts';
import { describeClosedParts } from '../../core/requirement-messages.ts';
import type { Problem } from '../../group/problems.ts';
import { describeGuards } from '../../routing/guards.ts';
import { hostRank, hostsOverlap } from '../../routing/host.ts';
import type { Listener } from '../../routing/listeners.ts';
import { describePath, matchKey } from '../../routing/match.ts';
import { compareMatches, compareText } from '../../routing/precedence.ts';
import { type Action, backendsOf, keyOf, type Route } from '../../routing/route.ts';
import { lacksListeners, servedBlocks, servedRoutes } from '../fixed-responses.ts';

/** One leaf of the tree: a route, or one of the group's blocks. */
export interface Entry {
  /** The path, with whatever else the match asks for: `/api (exact)`. */
  path: string;
  /** `blocked` is a route whose requests a block takes, and `noListener` one whose listeners the group lacks. */
  state: 'served' | 'standby' | 'leftOut' | 'noListener' | 'blocked' | 'block';
  /** Null for a block, which belongs to the group. */
  namespace: string | null;
  ingress: string | null;
  /** The kind of the object, unless it is an Ingress. */
  kind?: string;
  /** The ports of the listeners that the route asks for. Absent if it asks for all. */
  ports?: number[];
  backends?: { service: string; port: number | string }[];
  targetGroups?: string[];
  /** The HTTP status of a fixed response, a redirect or a block. */
  status?: number;
  /** The code of the problem for which the route is left out. */
  code?: string;
  guards?: string[];
  /** The ports on which a served route answers 503 in place of its action. */
  unavailablePorts?: number[];
  /** The fixed error that stands in for a guarded route, on the ports where the route is not served. */
  closure?: { status: number; ports?: number[] };
}

export interface HostEntries {
  /** Empty for rules with no host. */
  host: string;
  routes: Entry[];
}

/** A route as its fragment has it, with what the merge made of it. */
interface MergeResult {
  route: DraftRoute;
  chosen?: Route;
  leftOut?: Problem;
  isRedundant?: true;
}

function destinationFields(action: Action): Partial<Entry> {
  if (action.kind !== 'forward') return { status: action.status };
  return {
    backends: backendsOf({ action }).map(({ service, port }) => ({ service, port })),
    ...(action.foreign && { targetGroups: action.foreign.map(({ arn }) => arn) }),
  };
}

function stateOf(
  { route, chosen, leftOut, isRedundant }: MergeResult,
  blocks: Block[],
  listeners: Listener[],
): Entry['state'] {
  if (leftOut) return 'leftOut';
  if (!chosen) return route.isCanary && isRedundant ? 'served' : 'standby';
  if (blockOver(blocks, route.match)) return 'blocked';
  return lacksListeners(chosen, listeners) ? 'noListener' : 'served';
}

function routeEntry({ route, chosen, leftOut }: MergeResult, state: Entry['state'], closure: Entry['closure']): Entry {
  const guards = [...describeGuards(route), ...describeClosedParts(route).map((place) => `closed on ${place}`)];
  return {
    path: describePath(route.match),
    state,
    namespace: route.namespace,
    ingress: route.name,
    ...(route.ports && { ports: route.ports }),
    ...destinationFields((chosen ?? route).action),
    ...(route.apiKind && { kind: route.apiKind }),
    ...(leftOut && { code: leftOut.code }),
    ...(guards.length > 0 && { guards }),
    ...(chosen?.closedPorts && { unavailablePorts: chosen.closedPorts }),
    ...(closure && { closure }),
  };
}

/** Is the same for a guarded route and for its closure. */
const closureKey = (route: DraftRoute): string => `${keyOf(route)} ${matchKey(route.match)}`;

function closuresByKey({ definition }: Merged): Map<string, Entry['closure']> {
  const closures = new Map<string, Entry['closure']>();
  for (const route of servedRoutes(definition)) {
    const { isClosure, action, ports } = route;
    if (!isClosure || action.kind !== 'respond') continue;
    closures.set(closureKey(route), { status: action.status, ...(ports && { ports }) });
  }
  return closures;
}

/** Precedence order, in which the served one of several duplicates comes first. */
const byPrecedence = (a: MergeResult, b: MergeResult): number =>
  compareMatches(a.route.match, b.route.match) ||
  compareText(a.route.key, b.route.key) ||
  Number(!a.chosen) - Number(!b.chosen);

/**
 * Lists each host's blocks, and then its routes in precedence order. With a namespace, lists only that namespace's
 * routes, and the blocks that touch their hosts.
 */
export function entriesByHost(groupIndex: GroupIndex, merged: Merged, namespace: string | undefined): HostEntries[] {
  const { group, profile } = groupIndex.policy;
  // A route that the target cannot express is no candidate of the merge, but can have a closure.
  const inexpressible = groupIndex
    .fragments()
    .flatMap((fragment) => fragment.inexpressible.map(({ route, problem }) => ({ route, leftOut: problem })));
  const results: MergeResult[] = [...merged.candidates, ...inexpressible].filter(
    ({ route }) => namespace === undefined || route.namespace === namespace,
  );
  const hosts = new Set(results.map(({ route }) => route.match.host));
  const blocks = servedBlocks(group);
  const shownBlocks = blocks.filter(
    ({ match }) => namespace === undefined || [...hosts].some((host) => hostsOverlap(host, match.host)),
  );

  const byHost = new Multimap<Entry>();
  for (const { match, status } of shownBlocks) {
    hosts.add(match.host);
    byHost.add(match.host, { path: describePath(match), state: 'block', namespace: null, ingress: null, status });
  }
  const closures = closuresByKey(merged);
  for (const result of results.toSorted(profile.coverage ? (a, b) => byRank(a.route, b.route) : byPrecedence)) {
    const state = stateOf(result, blocks, profile.listeners);
    byHost.add(result.route.match.host, routeEntry(result, state, closures.get(closureKey(result.route))));
  }
  return [...hosts]
    .toSorted((a, b) => hostRank(a) - hostRank(b) || compareText(a, b))
    .map((host) => ({ host, routes: byHost.get(host) }));
}

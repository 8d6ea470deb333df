// What an edit of an IngressGroup would do to the routes that it serves.
import { isDeepStrictEqual } from 'node:util';
import type { CommonSpec, Group } from '../../group/group.ts';
import { listOf, pluralize, type Problem, problem } from '../../group/problems.ts';
import { keyOf, type Route } from '../../routing/route.ts';
import { blockOver, blocksOf } from '../blocks.ts';
import type { Cluster } from '../cluster.ts';
import { clusterFrom, type Excerpt, type ExcerptOptions } from '../excerpt.ts';
import type { Candidate } from './candidates.ts';
import { type RouteOwners, routeOwnersOf } from './definition.ts';
import { merge, type Merged } from './merge.ts';
import { routeOwnersByStatus } from './route-owners.ts';

const PREVIEW = '"braid plan --cluster -f FILE" lists the routes.';

/** The warning to give if `editWarnings` had to be stopped before it finished. */
export const UNCOUNTED: Problem = problem(
  'RoutesAffected',
  'spec',
  `Braid had no time to count the served routes that this edit flags or evicts, if any. Before an edit, ${PREVIEW}`,
);

/** The spec without the fields that no route depends on. */
const routingOf = (spec: CommonSpec): object => ({
  ...spec,
  contact: undefined,
  deletionPolicy: undefined,
  graceSeconds: undefined,
  drainSeconds: undefined,
});

/** False if it is plain without a merge that `editWarnings` would give none. */
export function canAffectRoutes(cluster: Cluster, { metadata: { name }, spec }: Group): boolean {
  const stored = cluster.group(name);
  if (!stored?.status || isDeepStrictEqual(routingOf(stored.spec), routingOf(spec))) return false;
  return cluster.fragmentsOf(name).length > 0;
}

const idOf = (route: Route): string => `${keyOf(route)} ${route.key}`;

/** The routes that are served or stand by. */
function keptRoutes({ candidates }: Merged): Map<string, Candidate> {
  const kept = new Map<string, Candidate>();
  for (const each of candidates) if (!each.leftOut) kept.set(idOf(each.route), each);
  return kept;
}

const codesOf = (candidate: Candidate | undefined): string[] =>
  candidate ? [...candidate.problems, ...candidate.fragment.problems].map(({ code }) => code) : [];

const closedPartsOf = ({ requirementParts = [] }: Route): number =>
  requirementParts.filter(({ isClosed }) => isClosed).length;

function describe(verb: string, routes: ServedRoute[]): Problem[] {
  if (routes.length === 0) return [];
  const namespaces = [...new Set(routes.map(({ namespace }) => namespace))].toSorted();
  const where = `${namespaces.length === 1 ? 'namespace' : 'namespaces'} ${listOf(namespaces)}`;
  const message = `this edit ${verb} ${pluralize(routes.length, 'served route')}, in ${where}. Before an edit, ${PREVIEW}`;
  return [problem('RoutesAffected', 'spec', message)];
}

/** What is compared of a route that is served before the edit. */
interface ServedRoute extends Pick<Route, 'namespace' | 'match'> {
  id: string;
  codes: string[];
  closedParts: number;
}

/** The result refers to little of the cluster, so that a large group is in memory only once at a time. */
function servedIn(cluster: Cluster, name: string): { served: ServedRoute[]; owners: RouteOwners } {
  const merged = merge(cluster, name, routeOwnersByStatus(cluster, name));
  const routes = merged.definition.routes.filter(({ isClosure }) => !isClosure);
  const kept = keptRoutes(merged);
  const served = routes.map((route) => {
    const { namespace, match } = route;
    const id = idOf(route);
    return { id, namespace, match, codes: codesOf(kept.get(id)), closedParts: closedPartsOf(route) };
  });
  return { served, owners: routeOwnersOf(routes) };
}

/**
 * Warnings that count the served routes which the group's new spec would evict, block, close in part or flag. Who is
 * served is taken from the group's status. It reads and merges the group twice.
 */
export function editWarnings(
  excerpt: Excerpt,
  { metadata: { name }, spec }: Group,
  options: ExcerptOptions,
): Problem[] {
  const stored = excerpt.groups.find(({ metadata }) => metadata.name === name);
  if (!stored) return [];
  const edited = { ...stored, spec };
  const { served, owners } = servedIn(clusterFrom(excerpt, options), name);
  const groups = excerpt.groups.map((group) => (group === stored ? edited : group));
  const keptAfter = keptRoutes(merge(clusterFrom({ ...excerpt, groups }, options), name, owners));

  const blocksBefore = blocksOf(stored);
  const blocksAfter = blocksOf(edited);
  const evicted: ServedRoute[] = [];
  const blocked: ServedRoute[] = [];
  const partlyClosed: ServedRoute[] = [];
  const flagged: ServedRoute[] = [];
  for (const route of served) {
    const now = keptAfter.get(route.id);
    if (!now) evicted.push(route);
    else if (blockOver(blocksAfter, route.match) && !blockOver(blocksBefore, route.match)) blocked.push(route);
    else if (closedPartsOf(now.route) > route.closedParts) partlyClosed.push(route);
    else if (codesOf(now).some((code) => !route.codes.includes(code))) flagged.push(route);
  }
  return [
    ...describe('evicts', evicted),
    ...describe('blocks', blocked),
    ...describe('closes part of', partlyClosed),
    ...describe('flags', flagged),
  ];
}

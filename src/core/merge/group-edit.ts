// What an edit of an IngressGroup would do to the routes that it serves.
import { isDeepStrictEqual } from 'node:util';
import type { CommonSpec, Group } from '../../group/group.ts';
import { listOf, pluralize, type Problem, problem } from '../../group/problems.ts';
import { keyOf, nameInKey, type Route } from '../../routing/route.ts';
import { blockOver, blocksOf } from '../blocks.ts';
import { Cluster, type ClusterOptions } from '../cluster.ts';
import type { Fragment } from '../fragment.ts';
import type { SourceObject } from '../source.ts';
import type { Candidate } from './candidates.ts';
import { routeOwnersOf } from './definition.ts';
import { merge, type Merged } from './merge.ts';
import { routeOwnersByStatus } from './route-owners.ts';

type Options = Pick<ClusterOptions, 'profileOf' | 'assumeServices' | 'coveredKinds'>;

const PREVIEW = '"braid plan --cluster -f FILE" lists the routes.';

/** The warning to give if `editWarnings` had to be stopped before it finished. */
export const UNCOUNTED: Problem = problem(
  'RoutesAffected',
  'spec',
  `Braid had no time to count the served routes that this edit flags or evicts, if any. Before an edit, ${PREVIEW}`,
);

/** The spec without the fields that no route depends on. */
export const routingOf = (spec: CommonSpec): object => ({
  ...spec,
  contact: undefined,
  deletionPolicy: undefined,
  graceSeconds: undefined,
  drainSeconds: undefined,
});

/** The keys of the fragments' objects, after those of the Gateways and ListenerSets that they attach to. */
export function keysWithAncestors({ covered }: Cluster, fragments: Fragment[]): string[] {
  const objects = fragments.flatMap(({ key }) => covered.get(key) ?? []);
  return [
    ...new Set([...objects.flatMap((object) => covered.ancestorsOf(object)), ...fragments.map(({ key }) => key)]),
  ];
}

/** Puts an object of any kind in the cluster. */
export const setAnyObject = (cluster: Cluster, key: string, object: SourceObject | undefined): string[] =>
  nameInKey(key).apiKind ? cluster.setCoveredObject(key, object) : cluster.setObject(key, object);

/** A copy of the cluster with the edited group, and with only that group's fragments and what they refer to. */
function withEdit(cluster: Cluster, edited: Group, options: Options): Cluster {
  const { name } = edited.metadata;
  const groups = cluster.groups().map((group) => (group.metadata.name === name ? edited : group));
  const copy = new Cluster({
    ...options,
    source: cluster.source,
    classes: groups.map(({ spec }) => spec.ingressClassName),
  });
  for (const group of groups) copy.setGroup(group.metadata.name, group);
  const fragments = cluster.fragmentsOf(name);
  for (const key of new Set(fragments.flatMap(({ services }) => services))) copy.setService(key, cluster.service(key));
  for (const key of keysWithAncestors(cluster, fragments)) {
    const { namespace } = nameInKey(key);
    if (!copy.namespace(namespace)) copy.setNamespace(namespace, cluster.namespace(namespace));
    setAnyObject(copy, key, cluster.findObject(key));
  }
  return copy;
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

function describe(verb: string, routes: Route[]): Problem[] {
  if (routes.length === 0) return [];
  const namespaces = [...new Set(routes.map(({ namespace }) => namespace))].toSorted();
  const where = `${namespaces.length === 1 ? 'namespace' : 'namespaces'} ${listOf(namespaces)}`;
  const message = `this edit ${verb} ${pluralize(routes.length, 'served route')}, in ${where}. Before an edit, ${PREVIEW}`;
  return [problem('RoutesAffected', 'spec', message)];
}

/**
 * Warnings that count the served routes which the group's new spec would evict, block, close in part or flag. Who is served is taken
 * from the group's status. It costs two merges of the group, and nothing if no field that routes depend on has changed.
 */
export function editWarnings(cluster: Cluster, { metadata: { name }, spec }: Group, options: Options): Problem[] {
  const stored = cluster.group(name);
  if (!stored?.status || isDeepStrictEqual(routingOf(stored.spec), routingOf(spec))) return [];
  const edited = { ...stored, spec };
  const before = merge(cluster, name, routeOwnersByStatus(cluster, name));
  const served = before.definition.routes.filter(({ isClosure }) => !isClosure);
  const after = merge(withEdit(cluster, edited, options), name, routeOwnersOf(served));

  const keptBefore = keptRoutes(before);
  const keptAfter = keptRoutes(after);
  const blocksBefore = blocksOf(stored);
  const blocksAfter = blocksOf(edited);
  const evicted: Route[] = [];
  const blocked: Route[] = [];
  const partlyClosed: Route[] = [];
  const flagged: Route[] = [];
  for (const route of served) {
    const now = keptAfter.get(idOf(route));
    const known = codesOf(keptBefore.get(idOf(route)));
    if (!now) evicted.push(route);
    else if (blockOver(blocksAfter, route.match) && !blockOver(blocksBefore, route.match)) blocked.push(route);
    else if (closedPartsOf(now.route) > closedPartsOf(route)) partlyClosed.push(route);
    else if (codesOf(now).some((code) => !known.includes(code))) flagged.push(route);
  }
  return [
    ...describe('evicts', evicted),
    ...describe('blocks', blocked),
    ...describe('closes part of', partlyClosed),
    ...describe('flags', flagged),
  ];
}

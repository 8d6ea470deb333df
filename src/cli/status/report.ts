// Collects all that `braid status` says, as the data that `-o json` prints. These functions are pure.
import { nearest } from '../../annotations/nearest.ts';
import type { Cluster } from '../../core/cluster.ts';
import type { GroupIndex } from '../../core/group-index.ts';
import { merge, type Merged, type MergedFragment } from '../../core/merge/merge.ts';
import { routeOwnersByStatus } from '../../core/merge/route-owners.ts';
import { Multimap } from '../../core/multimap.ts';
import { unusedReservation, unusedReservations } from '../../core/unused-reservations.ts';
import { groupVerdict } from '../../core/verdict/group-verdict.ts';
import { verdict } from '../../core/verdict/verdict.ts';
import { readyOf } from '../../group/group.ts';
import { listOf, quote } from '../../group/problems.ts';
import type { GroupStatus } from '../../group/status.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { profileOf } from '../../registry.ts';
import { describeMatch } from '../../routing/match.ts';
import { compareText } from '../../routing/precedence.ts';
import { keyOf } from '../../routing/route.ts';
import { classOf } from '../../sources/ingress/membership.ts';
import { answers503 } from '../fixed-responses.ts';
import { InputError } from '../input/error.ts';
import { type ReportedProblem, reportedProblems } from '../reported.ts';
import { entriesByHost } from './hosts.ts';
import { upgradeChanges } from './upgrade.ts';

export interface Scope {
  group?: string;
  namespace?: string;
}

export type GroupReport = ReturnType<typeof groupReport>;

export interface Report {
  groups: GroupReport[];
  strays: Finding[];
}

function groupReport(cluster: Cluster<Ingress>, groupIndex: GroupIndex, only: string | undefined) {
  const { group } = groupIndex.policy;
  const { metadata, spec, status } = group;
  const isShown = (namespace: string): boolean => only === undefined || namespace === only;
  const record = routeOwnersByStatus(cluster, metadata.name);
  const merged = merge(cluster, metadata.name, record);
  const { coverage } = groupIndex.policy.profile;
  const shown = merged.fragments.filter(({ ref }) => isShown(ref.namespace));
  // Braid writes nothing on the objects of an admission-only group, and the merge has judged them as a review would.
  const fragments = coverage ? [] : cluster.withObjects(shown);
  const findings: Finding[] = coverage
    ? shown.map(({ ref: { kind, namespace, name }, problems }) => ({ kind, namespace, name, problems }))
    : fragments.map((fragment) => problemsOf(fragment, status));
  const ready = readyOf(group);
  // The status comes last, since it has the figures that only the target knows.
  const capacity = new Map([...merged.status.capacity, ...(status?.capacity ?? [])].map((use) => [use.resource, use]));
  return {
    name: metadata.name,
    target: groupIndex.policy.profile.specKey,
    class: spec.ingressClassName,
    sharing: spec.sharing,
    shadowed: spec.shadowClass ? { class: spec.shadowClass, fragments: status?.shadowed?.fragments ?? 0 } : undefined,
    address: status?.address ?? null,
    balancers: status?.balancers ?? [],
    existing: status?.existing ?? null,
    ready: ready ?? null,
    /** Whether the status is about an earlier spec. */
    stale: ready !== undefined && ready.observedGeneration !== metadata.generation,
    shared: status?.shared ?? null,
    covers: coverage && { ...coverage, enforcement: spec.enforcement },
    fragments: shown.length,
    routes: merged.definition.routes.filter(({ namespace, isClosure }) => isShown(namespace) && !isClosure).length,
    /** What the aggregator last counted, where the tree has another number. */
    reportedRoutes: status?.routes !== undefined && status.routes !== merged.status.routes ? status.routes : null,
    hosts: entriesByHost(groupIndex, merged, only).map((each) => ({
      ...each,
      balancer: merged.placement?.homeOf(each.host),
    })),
    /** The routes that have left the group, and are served only for a while longer. */
    kept: (status?.kept ?? []).filter(({ fragment }) => only === undefined || fragment.startsWith(`${only}/`)),
    namespaces: merged.status.namespaces.filter(({ name }) => isShown(name)),
    capacity: [...capacity.values()],
    /** What is wrong with the IngressGroup itself. It is served all the same. */
    groupProblems: [
      ...groupVerdict({ group, stored: group, groups: cluster.groups(), profileOf }).warnings,
      ...(only === undefined ? unusedReservations(cluster, groupIndex.policy).map(unusedReservation) : []),
    ],
    controllerWarnings: status?.controllerWarnings ?? [],
    problems: findings.filter(({ problems }) => problems.length > 0),
    ...judgeAgain(cluster, merged, fragments),
    /** What an upgrade will change. It is absent once this release serves the group. */
    upgrade: coverage ? undefined : upgradeChanges(group, merged, fragments),
  };
}

function unknown(kind: string, name: string, known: string[]): InputError {
  const meant = nearest(name, known);
  const advice = meant ? `Did you mean "${meant}"?` : `It has ${listOf(known.toSorted(), 10) || 'none'}.`;
  return new InputError(`the cluster has no ${kind} ${quote(name)}. ${advice}`);
}

/** `namespaces` names all of the cluster's. Throws an InputError for a scope that does not exist. */
export function reportOf(cluster: Cluster<Ingress>, { group, namespace }: Scope, namespaces: string[]): Report {
  const all = cluster.groupIndexes();
  if (group !== undefined && !all.has(group)) throw unknown('group', group, [...all.keys()]);
  if (namespace !== undefined && !namespaces.includes(namespace)) throw unknown('namespace', namespace, namespaces);
  const chosen = [...all].filter(([name, groupIndex]) =>
    group === undefined ? namespace === undefined || groupIndex.fragmentsIn(namespace).length > 0 : name === group,
  );
  const className = group === undefined ? undefined : cluster.group(group)?.spec.ingressClassName;
  return {
    groups: chosen
      .toSorted(([a], [b]) => compareText(a, b))
      .map(([, groupIndex]) => groupReport(cluster, groupIndex, namespace)),
    strays: cluster
      .unassigned()
      .filter(({ object }) => className === undefined || classOf(object) === className)
      .map(({ object: { metadata }, problem }) => ({
        namespace: metadata.namespace,
        name: metadata.name,
        problems: [problem],
      }))
      .filter((stray) => namespace === undefined || stray.namespace === namespace)
      .toSorted((a, b) => compareText(keyOf(a), keyOf(b))),
  };
}

/** A refusal over a limit goes through all of its namespace's fragments, so without a bound the cost is quadratic. */
export const MAX_REFUSED_IN_NAMESPACE = 100;

export type StoredFragment = MergedFragment & { object: Ingress };

export interface Finding {
  /** Set in an admission-only group, whose objects are of several kinds. */
  kind?: string;
  namespace: string;
  name: string;
  problems: ReportedProblem[];
  /** For a fragment that would be refused: those of its routes that answer 503. */
  closed?: string[];
}

/** The merge's problems, then those that only the target knows, which the aggregator has written on the fragment or, for a shadowed one, on the group. */
export function problemsOf(
  { key, object, shadowed, ref: { namespace, name }, problems }: StoredFragment,
  status: GroupStatus | undefined,
): Finding {
  const known = new Set(problems.map(({ field, code }) => `${field} ${code}`));
  const ofShadowed = (status?.shadowed?.problems ?? []).filter(({ fragment }) => fragment === key);
  const written = shadowed
    ? ofShadowed.map(({ code, field, message }) => ({ code, field, message }))
    : reportedProblems(object);
  const reported = written.filter(({ field, code }) => !known.has(`${field} ${code}`));
  return { namespace, name, problems: [...problems, ...reported] };
}

/**
 * Finds the fragments that would be refused if they were created today. The verdict discounts what each stored one
 * uses.
 */
function judgeAgain(
  cluster: Cluster<Ingress>,
  { definition }: Merged,
  fragments: StoredFragment[],
): { refused: Finding[]; unjudged: number } {
  const { listeners } = profileOf(definition.group);
  const unavailable = new Multimap<string>();
  for (const route of definition.routes) {
    if (answers503(route, listeners)) unavailable.add(keyOf(route), describeMatch(route.match));
  }
  const refused: Finding[] = [];
  const counts = new Map<string, number>();
  let unjudged = 0;
  for (const { key, object } of fragments) {
    const { namespace, name } = object.metadata;
    const count = counts.get(namespace) ?? 0;
    if (count === MAX_REFUSED_IN_NAMESPACE) {
      unjudged++;
      continue;
    }
    // The webhook compares the certificates in two Secrets, which a viewer may not read.
    const problems = verdict(cluster, { object }).problems.filter(({ code }) => code !== 'TlsConflict');
    if (problems.length === 0) continue;
    counts.set(namespace, count + 1);
    refused.push({ namespace, name, problems, closed: [...unavailable.get(key)] });
  }
  return { refused, unjudged };
}

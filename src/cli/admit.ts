// Judges objects from files as the API server and Braid's webhooks would. `check`, `plan`, `route` and `import` start
// here.
import type { Cluster } from '../core/cluster.ts';
import { excerptOf } from '../core/excerpt.ts';
import { canAffectRoutes, editWarnings } from '../core/merge/group-edit.ts';
import { allCoveredVerdicts, joinVerdicts } from '../core/verdict/covered.ts';
import { type GroupVerdict, groupVerdict } from '../core/verdict/group-verdict.ts';
import type { Certificates } from '../core/verdict/tls.ts';
import { NOT_JUDGED, type Verdict, verdict } from '../core/verdict/verdict.ts';
import type { Group } from '../group/group.ts';
import { GROUP_LABEL } from '../group/keys.ts';
import { type Problem, problemIdentity } from '../group/problems.ts';
import { type GatewayRoute, isGatewayRoute } from '../kube/gateway.ts';
import type { Ingress } from '../kube/ingress.ts';
import { coveredKinds, describeImmutableChange, profileOf, source } from '../registry.ts';
import { keyOf } from '../routing/route.ts';
import { classOf, groupLabelFor } from '../sources/ingress/membership.ts';
import { inferGroups, isBraidsOutput, NO_CLASS, withoutLimits } from './inferred-groups.ts';
import { InputError, type Place } from './input/error.ts';
import type { Manifests } from './input/manifests.ts';
import { type ClusterObjects, clusterOf } from './live.ts';
import { misspeltClass } from './misspelt-class.ts';
import { compareText } from '../routing/precedence.ts';

/** An Ingress or a Gateway route, and where a problem's field is written. */
interface Written {
  object: Ingress | GatewayRoute;
  placeOf(field?: string): Place;
}

export interface ObjectResult extends Written, Verdict {
  /** Set if the object is refused and still holds its routes, because another controller serves it today. */
  isServedAnyway?: true;
}

export interface Admission {
  /** The cluster, with the objects that were admitted. */
  cluster: Cluster<Ingress>;
  groups: Group[];
  /** Whether the files had no IngressGroup, so that `groups` were inferred from the Ingresses. */
  inferred: boolean;
  results: ObjectResult[];
  /** One for each IngressGroup in the files. Inferred groups are not judged. */
  groupResults: GroupResult[];
}

export const isAllAdmitted = ({ results, groupResults }: Admission): boolean =>
  [...groupResults, ...results].every(({ allowed }) => allowed);

/** Whether the object is not Braid's, and so was not judged. */
export const isSkipped = ({ allowed, group }: ObjectResult): boolean => allowed && group === undefined;

/** An Ingress from a file gets a creation time after this, so that it is newer than every live one. */
const AFTER_ALL_LIVE = Date.UTC(9000);

/** Each retry admits at least one more link of a chain of Ingresses that pass routes on. */
const MAX_RETRIES = 10;

export const withClass = (ingress: Ingress, ingressClassName: string | undefined): Ingress =>
  classOf(ingress) ? ingress : { ...ingress, spec: { ...ingress.spec, ingressClassName } };

/** The verdict of the group that would serve the object, and of the admission-only groups that cover it. */
function verdictOfAll(cluster: Cluster<Ingress>, object: Written['object'], certificates?: Certificates): Verdict {
  const key = keyOf(object.metadata);
  const served = isGatewayRoute(object)
    ? []
    : [verdict(cluster, { object, stored: cluster.object(key), certificates })];
  return joinVerdicts([
    ...served,
    ...allCoveredVerdicts(cluster, { object, stored: cluster.findObject(key), certificates }),
  ]);
}

/** With `isAudit`, another controller's object holds its routes even if it is refused, since nothing stops it today. */
function admitOne(
  cluster: Cluster<Ingress>,
  written: Written['object'],
  serial: number,
  { certificates, isAudit }: { certificates: Certificates; isAudit: boolean },
): Omit<ObjectResult, keyof Written> {
  if (isAudit && isBraidsOutput(written)) return NOT_JUDGED;
  const key = keyOf(written.metadata);
  const known = cluster.findObject(key);
  const stored = isGatewayRoute(known) ? known : cluster.object(key);
  const identity = {
    uid: stored?.metadata.uid ?? key,
    creationTimestamp: stored?.metadata.creationTimestamp ?? creationTimeAt(serial),
  };
  const object = { ...written };
  object.metadata = { ...written.metadata, ...identity };
  const group = isGatewayRoute(object) ? undefined : groupLabelFor(cluster, object, cluster.object(key));
  if (group) object.metadata.labels = { ...object.metadata.labels, [GROUP_LABEL]: group };
  const outcome = verdictOfAll(cluster, object, certificates);
  const isCovered = cluster.groupIndexes().get(outcome.group ?? '')?.policy.profile.coverage !== undefined;
  if (!outcome.allowed && !(isAudit && isCovered)) return outcome;
  const { fragments, group: groupName } = outcome;
  const judged = !stored && fragments && groupName ? { groupName, fragment: fragments.after } : undefined;
  if (isGatewayRoute(object)) cluster.setCoveredObject(key, object);
  else cluster.setObject(key, object, judged);
  return outcome.allowed ? outcome : { ...outcome, isServedAnyway: true };
}

/** The files' Ingresses and Gateway routes, in the order of the input. */
export function writtenObjects(
  { ingresses, gatewayObjects = [] }: Manifests,
  defaultClass: string | undefined,
): Written[] {
  const all = [
    ...gatewayObjects.flatMap((each) =>
      isGatewayRoute(each.object) ? { ...each, object: each.object, at: each.afterIngresses } : [],
    ),
    ...ingresses.map((each, at) => ({ ...each, object: withClass(each.ingress, defaultClass), at })),
  ];
  return all.toSorted((a, b) => a.at - b.at);
}

/** The creation time that an object from a file gets, so that the earlier in the input is the older. */
export const creationTimeAt = (serial: number): string => new Date(AFTER_ALL_LIVE + serial * 1000).toISOString();

/** Objects that were exported from a cluster come oldest first, as its controller ranks them. Others keep their order. */
function byAge({ object: { metadata: a } }: Written, { object: { metadata: b } }: Written): number {
  if (!a.creationTimestamp || !b.creationTimestamp) return Number(!a.creationTimestamp) - Number(!b.creationTimestamp);
  return compareText(a.creationTimestamp, b.creationTimestamp) || compareText(keyOf(a), keyOf(b));
}

export const gatewayObjectsOf = ({ gatewayObjects = [] }: Manifests) => gatewayObjects.map(({ object }) => object);
const gatewaysOf = (manifests: Manifests) => gatewayObjectsOf(manifests).filter((object) => !isGatewayRoute(object));

/** Lays the files' objects over the live ones, as `kubectl apply` would leave them. */
function overlay(manifests: Manifests, live: ClusterObjects, groups: Group[]): ClusterObjects {
  const labels = new Map(live.namespaces.map(({ metadata }) => [metadata.name, metadata.labels]));
  return {
    groups,
    namespaces: [
      ...live.namespaces,
      ...manifests.namespaces.map(({ metadata }) => ({
        metadata: { ...metadata, labels: { ...labels.get(metadata.name), ...metadata.labels } },
      })),
    ],
    services: live.services && [...live.services, ...manifests.services],
    ingresses: live.ingresses,
    gatewayObjects: [...(live.gatewayObjects ?? []), ...gatewaysOf(manifests)],
  };
}

/**
 * Puts the groups, Namespaces and Services in place, over what is `live`, and then admits the Ingresses in order. A
 * refused Ingress holds no route. A refused edit of a group leaves the live group as it is. With no cluster, a refused
 * group is still used, or all its Ingresses would be refused too. With `inAnyOrder`, a refused Ingress is tried again
 * after the others, as a GitOps controller would.
 */
export function admitAll(
  manifests: Manifests,
  live?: ClusterObjects,
  { inAnyOrder = false, servesAlbs = true } = {},
): Admission {
  const inferred = live ? live.areGroupsInferred === true : manifests.groups.length === 0;
  const written = writtenObjects(manifests, manifests.defaultClass ?? (inferred ? NO_CLASS : undefined));
  const ingresses = written.flatMap(({ object }) => (isGatewayRoute(object) ? [] : object));
  const inference = { ...manifests, ingresses, gatewayObjects: gatewayObjectsOf(manifests), servesAlbs };
  const { stored, results: groupResults } = admitGroups(manifests, live?.groups);
  const objects = live
    ? overlay(manifests, live, stored)
    : {
        groups: inferred ? inferGroups(inference) : manifests.groups,
        namespaces: manifests.namespaces,
        services: manifests.services.length > 0 ? manifests.services : undefined,
        ingresses: [],
        gatewayObjects: gatewaysOf(manifests),
      };
  const groups = [...new Map(objects.groups.map((group) => [group.metadata.name, group])).values()];
  const cluster = clusterOf(
    { ...objects, groups, areGroupsInferred: inferred },
    inferred ? { profileOf: (group) => withoutLimits(profileOf(group)) } : {},
  );
  const isAudit = inferred && !live;
  function resultOf(one: Written, serial: number): ObjectResult {
    const outcome = admitOne(cluster, one.object, serial, {
      certificates: manifests.certificates,
      isAudit,
    });
    // A group that was inferred from a misspelt class does not make that class right.
    const warnings = [...misspeltClass(one.object, inferred ? [] : groups), ...outcome.warnings];
    return { ...one, ...outcome, warnings };
  }

  const judged = new Map((isAudit ? written.toSorted(byAge) : written).map((one, at) => [one, resultOf(one, at)]));
  const results = written.flatMap((one) => judged.get(one) ?? []);
  const lastVersions = new Map(written.map((one, serial) => [keyOf(one.object.metadata), { one, serial }]));
  for (let retry = 0; retry < (inAnyOrder ? MAX_RETRIES : 0); retry++) {
    const refused = [...lastVersions.values()].filter(({ serial }) => !results[serial]?.allowed);
    for (const { one, serial } of refused) results[serial] = resultOf(one, serial);
    if (refused.every(({ serial }) => !results[serial]?.allowed)) break;
  }
  return { cluster, groups, inferred, results, groupResults };
}

export interface GroupResult extends GroupVerdict {
  /** The group as it is written in the file. */
  written: Group;
  /** Returns the file and line of a problem's field. */
  placeOf(field: string): Place;
}

export const hasFindings = ({ problems, warnings }: GroupResult): boolean => problems.length + warnings.length > 0;

function refuseImmutableChange(live: Group | undefined, edited: Group): void {
  const refusal = live && describeImmutableChange(live, edited);
  if (!refusal) return;
  throw new InputError(
    `IngressGroup "${edited.metadata.name}": ${refusal}, because that would replace the load balancer`,
  );
}

/** Judges the files' groups in order, over the live ones. `stored` is what `kubectl apply` would leave. */
function admitGroups(manifests: Manifests, live: Group[] = []): { stored: Group[]; results: GroupResult[] } {
  const liveByName = new Map(live.map((group) => [group.metadata.name, group]));
  const stored = new Map(liveByName);
  const results = manifests.groups.map((written): GroupResult => {
    const { name } = written.metadata;
    refuseImmutableChange(liveByName.get(name), written);
    const group = { ...written, ...liveByName.get(name), spec: written.spec };
    const result = groupVerdict({ group, stored: stored.get(name), groups: [...stored.values()], profileOf });
    if (result.allowed) stored.set(name, group);
    const placeOf = manifests.groupPlaces?.get(written) ?? (() => ({ file: `IngressGroup ${name}` }));
    return { ...result, written, placeOf };
  });
  return { stored: [...stored.values()], results };
}

/** Adds the webhook's warnings about the served routes that each admitted edit would flag or evict. */
export function withEditWarnings(results: GroupResult[], live: ClusterObjects): GroupResult[] {
  if (results.length === 0) return results;
  const cluster = clusterOf(live);
  return results.map((result) => {
    const { allowed, written } = result;
    if (!allowed || !canAffectRoutes(cluster, written)) return result;
    const options = { source, profileOf, coveredKinds, assumeServices: !live.services };
    const effects = editWarnings(excerptOf(cluster, written.metadata.name), written, options);
    return { ...result, warnings: [...effects, ...result.warnings] };
  });
}

/** Drops the warnings that the deployed objects have already, so that what remains is about the change. */
export function withoutKnownWarnings(admission: Admission, deployed: ClusterObjects): Admission {
  const cluster = clusterOf(deployed);
  const groups = cluster.groups();
  function without<Result extends { warnings: Problem[] }>(result: Result, known: Problem[]): Result {
    const identities = new Set(known.map(problemIdentity));
    return { ...result, warnings: result.warnings.filter((each) => !identities.has(problemIdentity(each))) };
  }
  const results = admission.results.map((result) => {
    const key = keyOf(result.object.metadata);
    const known = result.warnings.length > 0 ? cluster.findObject(key) : undefined;
    const stored = known && (isGatewayRoute(known) ? known : cluster.object(key));
    if (!stored) return result;
    return without(result, [...misspeltClass(stored, groups), ...verdictOfAll(cluster, stored).warnings]);
  });
  const groupResults = admission.groupResults.map((result) => {
    const stored = cluster.group(result.written.metadata.name);
    return stored ? without(result, groupVerdict({ group: stored, stored, groups, profileOf }).warnings) : result;
  });
  return { ...admission, results, groupResults };
}

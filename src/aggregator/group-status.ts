// Works out what an IngressGroup's status should say, and the patch that makes it say so.
import { isDeepStrictEqual } from 'node:util';
import { totalCapacity } from '../core/balancers/stored.ts';
import type { Outcome } from '../core/target/target.ts';
import type { Group } from '../group/group.ts';
import { listOf, printable, quote, shorten } from '../group/problems.ts';
import { type BalancerStatus, type CapacityUse, FORMAT_VERSION, type GroupStatus } from '../group/status.ts';
import { ownedRouteId } from '../routing/digest.ts';

/** The reason of the `Ready` condition after a reconcile has thrown. */
export const RECONCILE_FAILED = 'ReconcileFailed';
const WEIGHTS_RESOLVED = 'WeightsResolved';
const MAX_MESSAGE_LENGTH = 1000;

interface Finding {
  holds: boolean;
  reason: string;
  message: string;
}

function conditionOf(group: Group, type: string, { holds, reason, message }: Finding, now: Date) {
  const status = holds ? 'True' : 'False';
  const before = group.status?.conditions?.find((each) => each.type === type);
  const nowInSeconds = `${now.toISOString().slice(0, 19)}Z`;
  return {
    type,
    status,
    reason,
    message: shorten(printable(message), MAX_MESSAGE_LENGTH),
    lastTransitionTime: before?.status === status ? before.lastTransitionTime : nowInSeconds,
    observedGeneration: group.metadata.generation,
  } as const;
}

/** The group's status as it stands, with a new `Ready` condition. */
export function withReady(
  group: Group,
  { ready, reason, message }: { ready: boolean; reason: string; message: string },
  now: Date,
): GroupStatus {
  const condition = conditionOf(group, 'Ready', { holds: ready, reason, message }, now);
  const others = group.status?.conditions?.filter(({ type }) => type !== 'Ready') ?? [];
  return { ...group.status, observedGeneration: group.metadata.generation, conditions: [condition, ...others] };
}

/** A weight for a cluster that is not on a shared ALB sends it nothing, and a misspelt name leaves the real one at 0. */
function weightsFinding({ members, absent = [] }: NonNullable<GroupStatus['shared']>): Finding {
  if (absent.length === 0) {
    return { holds: true, reason: 'AllAreMembers', message: 'Each cluster that has a weight is on the load balancer.' };
  }
  const message = `spec.alb.shared.weights names ${listOf(absent.map(quote))}, and the clusters on the load balancer are ${listOf(members.map(({ cluster }) => quote(cluster)))}. Correct the name, or have that cluster join before it is given a share.`;
  return { holds: false, reason: 'UnknownMember', message };
}

function readiness({ metadata, spec }: Group, fragments: number, { address, notReady }: Outcome) {
  if (notReady) return { ready: false, ...notReady };
  if (!address) return { ready: false, reason: 'Provisioning', message: 'The load balancer has no address yet.' };
  if (metadata.deletionTimestamp) {
    const remaining = fragments === 1 ? 'its last fragment has' : `its ${fragments} fragments have`;
    const shadowed = spec.shadowClass ? ' Shadowed Ingresses count until spec.shadowClass is removed.' : '';
    const message = `The group is deleted, and serves until ${remaining} gone.${shadowed}`;
    return { ready: true, reason: 'Terminating', message };
  }
  return { ready: true, reason: 'Serving', message: 'The load balancer is active and has every served route.' };
}

const addressText = (address: Outcome['address']): string | undefined =>
  address && ('ip' in address ? address.ip : address.hostname).toLowerCase();

/** What the target has measured stands in for the merge's figure of the same resource. */
function withMeasured(counted: CapacityUse[] = [], measured: CapacityUse[] = []): CapacityUse[] {
  const byResource = new Map<string, CapacityUse>();
  for (const use of [...counted, ...measured])
    byResource.set(use.resource, { ...byResource.get(use.resource), ...use });
  return [...byResource.values()];
}

/** The merge's totals for several load balancers, with their use as it was measured. */
function summed(totals: CapacityUse[] = [], balancers: BalancerStatus[] = []): CapacityUse[] {
  const measured = new Map(totalCapacity(balancers, 1).map(({ resource, used }) => [resource, used]));
  return totals.map((total) => ({ ...total, used: measured.get(total.resource) ?? total.used }));
}

/** The group's status with this placement of hosts, or undefined if it has that already. */
export function withPlacement({ status }: Group, balancers: BalancerStatus[] | undefined): GroupStatus | undefined {
  const placementIn = (list: BalancerStatus[] = []): string =>
    JSON.stringify(list.map(({ number, hosts, draining }) => [number, hosts, draining?.map(({ host }) => host)]));
  if (!balancers || placementIn(balancers) === placementIn(status?.balancers)) return undefined;
  const knownOf = ({ number }: BalancerStatus) => status?.balancers?.find((each) => each.number === number);
  // The merge does not know what the target has measured, so those figures stay until the apply has ended.
  const withKnownUse = (each: BalancerStatus): BalancerStatus => ({
    ...each,
    capacity: each.capacity?.map((use) => {
      const known = knownOf(each)?.capacity?.find(({ resource }) => resource === use.resource);
      return { ...use, foreign: known?.foreign, accountLimit: known?.accountLimit };
    }),
  });
  return { ...(status ?? { formatVersion: FORMAT_VERSION }), balancers: balancers.map(withKnownUse) };
}

/** The group's status after a successful apply. `counts` comes from the merge. */
export function appliedStatus(group: Group, counts: GroupStatus, outcome: Outcome, now: Date): GroupStatus {
  const ready = readiness(group, counts.fragments ?? 0, outcome);
  const { observedGeneration, conditions = [], address: lastAddress } = withReady(group, ready, now);
  const weights = outcome.shared ? [conditionOf(group, WEIGHTS_RESOLVED, weightsFinding(outcome.shared), now)] : [];
  const unguarded = [...(counts.unguarded ?? []), ...(outcome.unguarded ?? []).map(ownedRouteId)];
  const balancers = outcome.balancers?.map(({ number, name, address, capacity }): BalancerStatus => {
    const placed = counts.balancers?.find((each) => each.number === number);
    const known = group.status?.balancers?.find((each) => each.number === number);
    const use = placed && withMeasured(placed.capacity, capacity);
    return { ...placed, number, name, address: addressText(address) ?? known?.address, capacity: use };
  });
  return {
    ...counts,
    formatVersion: FORMAT_VERSION,
    capacity: counts.balancers ? summed(counts.capacity, balancers) : withMeasured(counts.capacity, outcome.capacity),
    balancers,
    existing: outcome.existing === undefined ? group.status?.existing : (outcome.existing ?? undefined),
    addedCertificates: outcome.addedCertificates ?? group.status?.addedCertificates,
    importedCertificates: (outcome.importedCertificates ?? group.status?.importedCertificates) || undefined,
    shared: outcome.shared,
    controllerWarnings: outcome.controllerWarnings,
    observedGeneration,
    conditions: [...conditions.filter(({ type }) => type !== WEIGHTS_RESOLVED), ...weights],
    unguarded: unguarded.length > 0 ? [...new Set(unguarded)].toSorted() : undefined,
    address: addressText(outcome.address) ?? lastAddress,
  };
}

/** Whether the new status changes the group's room, through others' use of the load balancer or the account's quota. */
export function hasRoomChanged({ status: before }: Group, after: GroupStatus): boolean {
  const roomIn = (status: GroupStatus | undefined) =>
    [status, ...(status?.balancers ?? [])]
      .flatMap((each) => each?.capacity ?? [])
      .filter(({ foreign, accountLimit }) => foreign || accountLimit !== undefined)
      .map(({ resource, foreign = 0, accountLimit }) => [resource, foreign, accountLimit]);
  return !isDeepStrictEqual(roomIn(before), roomIn(after));
}

const withoutUse = (capacity: GroupStatus['capacity']) => capacity?.map((use) => ({ ...use, used: 0 }));

/** A status without the figures that only people and metrics read. Whether a group has any route matters to a new leader. */
const withoutCounts = ({ fragments, routes, capacity, balancers, ...rest }: GroupStatus): GroupStatus => ({
  ...rest,
  fragments: Math.sign(fragments ?? 0),
  routes: Math.sign(routes ?? 0),
  namespaces: undefined,
  capacity: withoutUse(capacity),
  balancers: balancers?.map((each) => ({ ...each, capacity: withoutUse(each.capacity) })),
});

/** Whether the two statuses are the same but for their counts. */
export const differOnlyInCounts = (stored: GroupStatus = {}, desired: GroupStatus): boolean =>
  isDeepStrictEqual(asStored(withoutCounts(stored)), asStored(withoutCounts(desired)));

/** Drops the undefined fields, which a stored status cannot have. */
const asStored = (status: GroupStatus): object => JSON.parse(JSON.stringify(status));

/** The merge patch from the group's status to this one. Undefined if they are the same. */
export function statusPatch({ metadata, status = {} }: Group, desired: GroupStatus): object | undefined {
  const stored = asStored(desired);
  if (isDeepStrictEqual(stored, status)) return undefined;
  return { metadata: { resourceVersion: metadata.resourceVersion }, status: replacing(status, stored) };
}

/** The JSON merge patch that replaces one value by another. A merge patch keeps each field that it does not set to null. */
function replacing(old: unknown, next: unknown): unknown {
  if (!isRecord(old) || !isRecord(next)) return next ?? null;
  return Object.fromEntries(Object.keys({ ...old, ...next }).map((key) => [key, replacing(old[key], next[key])]));
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

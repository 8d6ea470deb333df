// Reads a group's `status.balancers`, which records the load balancer that each host lives on.
import type { Group } from '../../group/group.ts';
import type { BalancerStatus, CapacityUse } from '../../group/status.ts';
import { digest } from '../../routing/digest.ts';
import type { Host } from '../../routing/host.ts';

const LONGEST_HOST_LISTED = 80;

/** A host as the status lists it. A long one is shortened, so that tenants cannot make the status too large to store. */
export const listedHost = (host: Host): string =>
  host.length > LONGEST_HOST_LISTED ? `${host.slice(0, 40)}~${digest(host)}` : host;

/** The number of each host's load balancer, by `listedHost`. */
export const storedHomes = (balancers: BalancerStatus[] = []): Map<string, number> =>
  new Map(balancers.flatMap(({ number, hosts = [] }) => hosts.map((host) => [host, number] as const)));

/** Whether hosts are placed. A group that has lowered `maxBalancers` to 1 places them until its further ones have gone. */
export const hasSeveralBalancers = ({
  group,
  profile,
}: {
  group: Group;
  profile: { maxBalancers?: number };
}): boolean => (profile.maxBalancers ?? 1) > 1 || (group.status?.balancers?.length ?? 1) > 1;

/** The use of all the load balancers together, against what as many as are allowed could hold. */
export function totalCapacity(balancers: BalancerStatus[], maxBalancers: number): CapacityUse[] {
  const totals = new Map<string, CapacityUse>();
  for (const { resource, used, limit } of balancers.flatMap(({ capacity = [] }) => capacity)) {
    const usedSoFar = totals.get(resource)?.used ?? 0;
    totals.set(resource, { resource, used: usedSoFar + used, limit: limit * maxBalancers });
  }
  return [...totals.values()];
}

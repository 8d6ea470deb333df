// Decides in which VPC and subnets a group's load balancer goes, or why it cannot go anywhere.
import { NAME_TAKEN } from '../../../core/target/target.ts';
import type { Group } from '../../../group/group.ts';
import { listOf } from '../../../group/problems.ts';
import { compareText } from '../../../routing/precedence.ts';
import {
  clusterTag,
  holderOf,
  holdersOf,
  otherClustersHint,
  type Scope,
  securityGroupName,
  type Tags,
} from '../ownership-tags.ts';
import { albSettingsOf } from '../settings.ts';
import type { Live, LiveLoadBalancer } from './live.ts';
import type { NotReadyReason } from './not-ready-reason.ts';

export interface Subnet {
  id: string;
  vpcId: string;
  zone: string;
  /** Where it is: in an availability zone, in a Local or Wavelength Zone, or on an Outpost. */
  kind: 'zone' | 'local' | 'outpost';
  freeAddresses: number;
  tags: Tags;
}

export interface Placement {
  vpcId: string;
  subnets: string[];
}

/** AWS requires this many free addresses in each subnet of an ALB. */
const MIN_FREE_ADDRESSES = 8;

const subnetRoleTag = (group: Group): string =>
  albSettingsOf(group).scheme === 'internal' ? 'kubernetes.io/role/internal-elb' : 'kubernetes.io/role/elb';

/** The filters of DescribeSubnets for the subnets that the group asks for. */
export function subnetFilters(group: Group): Record<string, string[]> {
  const { ids, tags = { [subnetRoleTag(group)]: ['1', ''] } } = albSettingsOf(group).subnets ?? {};
  if (ids) return { 'subnet-id': ids };
  return Object.fromEntries(Object.entries(tags).map(([key, values]) => [`tag:${key}`, values]));
}

function checkSubnetIds(ids: string[], found: Subnet[]): Placement | NotReadyReason {
  const vpcId = found[0]?.vpcId;
  const isOneVpc = found.every((subnet) => subnet.vpcId === vpcId);
  const isOnePerZone = new Set(found.map(({ zone }) => zone)).size === ids.length;
  if (vpcId !== undefined && isOneVpc && isOnePerZone) return { vpcId, subnets: ids.toSorted(compareText) };
  const missing = ids.filter((id) => !found.some((subnet) => subnet.id === id));
  const fault =
    missing.length > 0
      ? `${listOf(missing)} cannot be found in the VPC`
      : 'they must be in one VPC, each in another zone';
  return { reason: 'NoSubnets', message: `Correct spec.alb.subnets.ids: ${fault}.` };
}

/**
 * Chooses one subnet in each zone from those that `subnetFilters` found. A subnet that the load balancer is already
 * attached to comes first, even if it is full, and then one that is tagged for this cluster.
 */
export function chooseSubnets(
  eksCluster: string,
  group: Group,
  found: Subnet[],
  attachedIds: string[] = [],
): Placement | NotReadyReason {
  const { ids, tags } = albSettingsOf(group).subnets ?? {};
  if (ids) return checkSubnetIds(ids, found);
  const isAttached = ({ id }: Subnet) => attachedIds.includes(id);
  const isForThisCluster = (subnet: Subnet) => clusterTag(eksCluster) in subnet.tags;
  const hasClusterTag = (subnet: Subnet) => Object.keys(subnet.tags).some((key) => key.startsWith(clusterTag('')));
  const allowed = found.filter((subnet) => tags || isForThisCluster(subnet) || !hasClusterTag(subnet));
  // An ALB cannot mix kinds of subnet. It keeps its kind, and a new one goes in availability zones if it can.
  const { kind } = allowed.find(isAttached) ?? allowed.find((each) => each.kind === 'zone') ?? allowed[0] ?? {};
  const candidates = allowed
    .filter((subnet) => subnet.kind === kind)
    .toSorted(
      (a, b) =>
        Number(isAttached(b)) - Number(isAttached(a)) ||
        Number(isForThisCluster(b)) - Number(isForThisCluster(a)) ||
        compareText(a.id, b.id),
    );
  const vpcIds = [...new Set(candidates.map(({ vpcId }) => vpcId))].toSorted(compareText);
  if (vpcIds.length > 1) {
    return {
      reason: 'AmbiguousVpc',
      message: `Subnets tagged ${tags ? 'as in spec.alb.subnets' : subnetRoleTag(group)} are in several VPCs (${listOf(vpcIds)}). Give Braid the cluster's VPC with --vpc-id.`,
    };
  }
  const byZone = new Map<string, string>();
  for (const subnet of candidates) {
    const isUsable = subnet.freeAddresses >= MIN_FREE_ADDRESSES || isAttached(subnet);
    if (isUsable && !byZone.has(subnet.zone)) byZone.set(subnet.zone, subnet.id);
  }
  const [vpcId] = vpcIds;
  if (vpcId !== undefined && byZone.size >= 2) return { vpcId, subnets: [...byZone.values()].toSorted(compareText) };
  const hint = tags
    ? ''
    : otherClustersHint(
        eksCluster,
        found.map((subnet) => subnet.tags),
      );
  const remedy = tags
    ? `Check spec.alb.subnets.tags. Each subnet needs ${MIN_FREE_ADDRESSES} free addresses.`
    : `Tag subnets with ${subnetRoleTag(group)}=1. Each needs ${MIN_FREE_ADDRESSES} free addresses, and ${clusterTag(eksCluster)} if it is tagged for another cluster.`;
  return {
    reason: 'NoSubnets',
    message: `An ALB needs subnets in two availability zones, and usable ones were found in ${byZone.size}. ${remedy}${hint && ` ${hint}.`}`,
  };
}

/** `finding` completes "the load balancer exists and ...". `remedy` is a sentence that offers another way out. */
export const nameTaken = (scope: Scope, finding: string, remedy?: string): NotReadyReason => ({
  reason: NAME_TAKEN,
  message: `A load balancer named "${scope.loadBalancer}" exists and ${finding}, so it is left alone. ${remedy ? `${remedy} Otherwise delete` : 'Delete'} this group, and create it again with another spec.alb.name; its fragments wait meanwhile.`,
});

/** Where an existing load balancer is, or why no change in place can make it serve the group. */
export function existingPlacement(scope: Scope, group: Group, balancer: LiveLoadBalancer): Placement | NotReadyReason {
  const { scheme } = albSettingsOf(group);
  const remedy = holdersOf(balancer.tags).some((holder) => holder !== holderOf(scope))
    ? 'Other clusters are on it: create the group again as they have it, or with another spec.alb.name.'
    : 'Delete it in AWS, and Braid will create another, with a new address.';
  if (balancer.state === 'failed') {
    const cause = balancer.stateReason ?? 'no reason given';
    return {
      reason: 'LoadBalancerFailed',
      message: `AWS could not set up "${scope.loadBalancer}" (${cause}). ${remedy}`,
    };
  }
  if (balancer.scheme !== scheme) {
    return {
      reason: 'SchemeMismatch',
      message: `"${scope.loadBalancer}" is ${balancer.scheme}, and the group asks for ${scheme}. ${remedy}`,
    };
  }
  return { vpcId: balancer.vpcId, subnets: balancer.subnets };
}

/** Finds a security group or a listener that is not Braid's, and has the name or the port that Braid needs. */
export function findUnownedConflict(scope: Scope, group: Group, live: Live, vpcId: string): NotReadyReason | undefined {
  const securityGroup = live.securityGroups.find((each) => each.vpcId === vpcId && !each.ours);
  if (securityGroup) {
    return {
      reason: NAME_TAKEN,
      message: `Security group ${securityGroup.id} is named "${securityGroupName(scope)}" but lacks this install's tags. Restore them, or delete it.`,
    };
  }
  const ports = new Set(albSettingsOf(group).listeners.map(({ port }) => port));
  const listener = live.listeners.find(({ port, ours }) => ports.has(port) && !ours);
  return (
    listener && {
      reason: 'ListenerTaken',
      message: `The listener on port ${listener.port} of "${scope.loadBalancer}" lacks this install's tags. Restore them, or delete it.`,
    }
  );
}

// Decides which inbound rules the managed security group should have: the one that Braid creates for the load balancer.
import type { Group } from '../../../group/group.ts';
import { albSettingsOf } from '../settings.ts';
import type { IpPermission } from './live.ts';
import { canonicalCidr, cidrContains } from '../../../routing/cidr.ts';

/** The rules that the group asks for. There are none if it brings its own security groups. */
export function permissionsOf(group: Group): IpPermission[] {
  const { securityGroups = [], inboundCidrs, ipAddressType, listeners } = albSettingsOf(group);
  if (securityGroups.length > 0) return [];
  const everybody = ipAddressType === 'ipv4' ? ['0.0.0.0/0'] : ['0.0.0.0/0', '::/0'];
  const cidrs = [...new Set(inboundCidrs?.map(canonicalCidr) ?? everybody)];
  return listeners.flatMap(({ port }) => cidrs.map((cidr) => ({ port, cidr })));
}

const includes = (permissions: IpPermission[], { port, cidr }: IpPermission): boolean =>
  permissions.some((other) => other.port === port && other.cidr === cidr);

export const includesAll = (permissions: IpPermission[], subset: IpPermission[]): boolean =>
  subset.every((permission) => includes(permissions, permission));

export const without = <T extends IpPermission>(permissions: T[], excluded: IpPermission[]): T[] =>
  permissions.filter((permission) => !includes(excluded, permission));

/** Whether one of `others` admits all the addresses of the permission, on whichever port. */
export const isWithin = ({ cidr }: IpPermission, others: IpPermission[]): boolean =>
  others.some((other) => cidrContains(other.cidr, cidr));

/**
 * The rules to have while the listeners' rules change. They admit only the clients that both `live` and `desired`
 * admit. The port of an existing listener stays open until that listener is deleted.
 */
export function permissionsBeforeRules(
  live: IpPermission[],
  desired: IpPermission[],
  listenerPorts: number[],
): IpPermission[] {
  const inUse = live.filter(({ port }) => listenerPorts.includes(port));
  // Two ranges either nest or are disjoint, so what they have in common is the narrower one.
  const kept = live.filter(
    (permission) => (inUse.includes(permission) && isWithin(permission, desired)) || includes(desired, permission),
  );
  const narrowed = desired.filter((permission) => isWithin(permission, inUse));
  return [...kept, ...without(narrowed, kept)];
}

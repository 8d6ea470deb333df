// Matches a target to its network interface, and chooses which of the interface's security groups to open.
import ipaddr from 'ipaddr.js';
import { type Tags, clusterTag } from '../ownership-tags.ts';
import { familyOf } from '../../../routing/cidr.ts';

export interface NetworkInterface {
  id: string;
  addresses: string[];
  /** The CIDRs that are delegated to the interface. */
  prefixes: string[];
  /** The instance whose first interface this is, if any. An instance target's traffic arrives there. */
  primaryOf?: string;
  securityGroups: string[];
}

export const isInstance = (target: string): boolean => target.startsWith('i-');

/** Finds the interface of an address or an instance id. */
export function indexInterfaces(interfaces: NetworkInterface[]): (target: string) => NetworkInterface | undefined {
  const exact = new Map<string, NetworkInterface | undefined>();
  const byLength = new Map<number, Map<string, NetworkInterface>>();
  const networkOf = (cidr: string) => familyOf(cidr).networkAddressFromCIDR(cidr).toString();
  for (const each of interfaces) {
    for (const key of [...each.addresses, ...(each.primaryOf ? [each.primaryOf] : [])]) exact.set(key, each);
    for (const prefix of each.prefixes) {
      const [, length] = ipaddr.parseCIDR(prefix);
      byLength.set(length, (byLength.get(length) ?? new Map()).set(networkOf(prefix), each));
    }
  }
  return (target) => {
    if (exact.has(target) || !ipaddr.isValid(target)) return exact.get(target);
    const found = [...byLength]
      .filter(([length]) => length <= 32 || target.includes(':'))
      .map(([length, networks]) => networks.get(networkOf(`${target}/${length}`)))
      .find(Boolean);
    // Parsing is slow, and each target is asked for several times.
    exact.set(target, found);
    return found;
  };
}

/**
 * Returns an interface's only security group, or else one with the cluster's tag. Any would do, since their rules add
 * up.
 */
export function chooseGroup(
  { securityGroups }: NetworkInterface,
  cluster: string,
  tagsOf: (id: string) => Tags | undefined,
): string | undefined {
  if (securityGroups.length === 1) return securityGroups[0];
  return securityGroups.toSorted().find((id) => tagsOf(id)?.[clusterTag(cluster)] !== undefined);
}

// The policy by which an imported group admits only the namespaces and hosts that were seen.
import type { Fragment } from '../../core/fragment.ts';
import { Multimap } from '../../core/multimap.ts';
import type { CommonSpec } from '../../group/group.ts';
import { coveringPatterns, isValidHost } from '../../routing/host.ts';
import { asWritten } from '../../sources/foreign-routes.ts';

/** An IngressGroup's lists hold this many. */
const MAX_LISTED = 1000;
const MAX_RESERVED_FOR = 256;

export interface HostUse {
  host: string;
  namespace: string;
}

const sorted = (items: string[]): string[] => [...new Set(items)].toSorted();

export const hostsUsedBy = ({ routes }: Pick<Fragment, 'routes'>): HostUse[] =>
  routes.map(({ match: { host }, namespace }) => ({ host, namespace }));

/** A part that a group's lists cannot hold is left out. */
export function policyAdmitting(
  allNamespaces: string[],
  uses: HostUse[],
): Pick<CommonSpec, 'namespaceSelector' | 'hosts' | 'reservations'> {
  const namespaces = sorted(allNamespaces);
  const hosts = sorted(uses.map(({ host }) => host).filter((host) => isValidHost(asWritten(host))));
  // Once a group lists hosts, a wildcard or a rule with no host needs a reservation. That of a wildcard governs the hosts
  // under it too, so it lists their namespaces.
  const users = new Multimap<string>();
  const wide = new Set(['', ...hosts.filter((host) => host.startsWith('*'))]);
  for (const { host, namespace } of uses) {
    for (const pattern of host === '' ? [''] : coveringPatterns(host))
      if (wide.has(pattern)) users.add(pattern, namespace);
  }
  const reservations = [...wide]
    .filter((host) => users.get(host).length > 0)
    .map((host) => ({ ...(host ? { host } : { hostless: true }), path: '/', namespaces: sorted(users.get(host)) }));
  const selector = {
    matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In' as const, values: namespaces }],
  };
  const fits = hosts.length <= MAX_LISTED && reservations.every((each) => each.namespaces.length <= MAX_RESERVED_FOR);
  return {
    ...(namespaces.length > 0 && namespaces.length <= MAX_LISTED && { namespaceSelector: selector }),
    ...(hosts.length > 0 && fits && { hosts, ...(reservations.length > 0 && { reservations }) }),
  };
}

import { digest } from '../routing/digest.ts';

/** One install of Braid in a cluster. */
export interface Install {
  instance: string;
  namespace: string;
}

/** What the install's Service, webhook configurations and Lease are called, and how its other objects' names begin. */
export const installName = ({ instance }: Pick<Install, 'instance'>): string =>
  instance === 'braid' ? instance : `braid-${instance}`;

/** The ConfigMap in which an install keeps one thing about a group. Its name is stored, so its form is fixed. */
export function groupObjectOf(install: Install, thing: 'ledger' | 'served', group: string) {
  // Both names may hold dashes, so joining them is not enough to tell two installs' objects apart.
  const hash = digest(`${install.instance}/${group}`, 10);
  return { namespace: install.namespace, name: `${installName(install)}-${thing}-${group}-${hash}` };
}

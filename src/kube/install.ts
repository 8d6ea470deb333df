// The names of the objects that belong to one install of Braid.
import { hash } from 'node:crypto';

/** One install of Braid in a cluster. */
export interface Install {
  instance: string;
  namespace: string;
}

/** The name of the install's Service, webhook configurations and Lease, and the prefix of its other objects' names. */
export const installName = ({ instance }: Pick<Install, 'instance'>): string =>
  instance === 'braid' ? instance : `braid-${instance}`;

/** The ValidatingWebhookConfiguration that the controller fills. No instance has a dot in its name. */
export const admissionOnlyConfigurationName = (install: Pick<Install, 'instance'>): string =>
  `${installName(install)}.admission-only`;

/**
 * The ConfigMap that holds a group's ledger, or the record of the routes that it serves or keeps. Later releases must find it,
 * so the form of its name must not change.
 */
export function groupObjectOf(install: Install, purpose: 'ledger' | 'served' | 'kept', group: string) {
  // Both names may hold dashes, so joining them is not enough to tell two installs' objects apart.
  const suffix = hash('sha256', `${install.instance}/${group}`).slice(0, 10);
  return { namespace: install.namespace, name: `${installName(install)}-${purpose}-${group}-${suffix}` };
}

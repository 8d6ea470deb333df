// A fragment: one tenant's object, read into the routes that it asks of its group.
import type { Group } from '../group/group.ts';
import type { Findings, Problem } from '../group/problems.ts';
import type { Host } from '../routing/host.ts';
import { compareText } from '../routing/precedence.ts';
import type { Route } from '../routing/route.ts';
import type { DraftRoute } from './profile.ts';
import type { Condition } from '../routing/match.ts';

/** What a canary asks of the route that it joins. */
export interface Canary {
  service: string;
  port: number | string;
  /** Its share of the requests that no condition decides, as the weights of the main backend and of the canary. */
  weights: [main: number, canary: number];
  /** The conditions that decide before the weights do, in that order. */
  overrides: { condition: Condition; toCanary: boolean; field: string }[];
}

/** What one fragment sets for others (see host-settings.ts). It depends only on the fragment that gives it, and never on another setting. */
export interface HostSetting {
  /** Says what is set, and for which namespace and host. Of the fragments that set one topic, the oldest decides. */
  topic: string;
  aliases?: Host[];
  /** The TLS Secret. */
  secret?: string;
  canary?: Canary;
  /** An annotation that guards the whole host and cannot be honoured, and the name of its Ingress. */
  guard?: { ingress: string; key: string };
}

export interface HostSettingUse {
  gives: HostSetting[];
  /** The topics that were looked up while the fragment was read. */
  reads: string[];
}

/** A host, and the field of the Ingress that names it. */
export interface NamedHost {
  host: Host;
  field: string;
  /** Set for a wildcard in `spec.tls` that covers one of the fragment's own hosts, and so only describes a certificate. */
  isCertificateWildcard?: true;
}

export interface DnsClaims {
  /** The hosts that none of the fragment's routes has. */
  names: NamedHost[];
  /** The field of the `target` annotation, if the fragment has one that its group does not allow outright. */
  target?: string;
}

/**
 * What a source makes of an object for one group. A fragment is plain data and does not hold the object. Its problems
 * and warnings are those that do not depend on other fragments.
 */
export interface Fragment extends Findings {
  /** The object's `namespace/name`. */
  key: string;
  ref: { kind: string; namespace: string; name: string; uid: string };
  /** The object's `creationTimestamp`. Where two fragments have equal rights, the older one wins. */
  createdAt: string;
  /** True if the object still belongs to another controller, so that Braid neither writes to it nor refuses it. */
  isShadowed: boolean;
  /** The host names or IP addresses that the object's status shows. */
  addresses: readonly string[];
  /** The annotation that its author should set to join another group. */
  groupAnnotation: string;
  /** The fields in which a `SettingConflict` takes no served route away, even under `enforcement: Evict`. */
  neverEvictingFields: readonly string[];
  /** One route for each match that the target can express. */
  routes: Route[];
  /** The routes whose match the target cannot express, each with the reason. */
  inexpressible: readonly { route: DraftRoute; problem: Problem }[];
  /** Set if the object has more routes than Braid reads. No update of it can be judged, so `problems` always refuse. */
  isTruncated?: true;
  /** What the object asks of DNS, beyond the hosts of its routes. */
  dns?: DnsClaims;
  /** With the dialect nginx, what the object sets for its namespace's other fragments, and what it takes from them. */
  hostSettings?: HostSettingUse;
  /** Set if the group does not select the namespace, or no longer has the name by which the fragment joined it. */
  excluded?: Problem;
  /** The `namespace/name` of each Service that the object refers to, whether or not that Service exists. */
  services: string[];
}

type Aged = Pick<Fragment, 'createdAt' | 'key'>;

export const olderFirst = (a: Aged, b: Aged): number =>
  compareText(a.createdAt, b.createdAt) || compareText(a.key, b.key);

/** Whether an object's status shows the address of one of the group's load balancers. */
export function showsAddressOf(group: Group | undefined, { addresses }: Pick<Fragment, 'addresses'>): boolean {
  const { address, balancers = [] } = group?.status ?? {};
  return addresses.some((shown) => shown === address || balancers.some((each) => each.address === shown));
}

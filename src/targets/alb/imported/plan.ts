// Decides which TLS Secrets to import into ACM, which imports to renew in place, and which to delete.
import { contactOf } from '../../../core/messages.ts';
import { Multimap } from '../../../core/multimap.ts';
import { Reservations } from '../../../core/reservations.ts';
import type { Group } from '../../../group/group.ts';
import { listOf } from '../../../group/problems.ts';
import { CATCH_ALL } from '../../../routing/path.ts';
import type { Route } from '../../../routing/route.ts';
import { type Certificate, covers, hostsOf, type Origin } from '../balancer/certificate-needs.ts';
import type { Bundle } from './bundle.ts';
import type { ServedHosts } from './served-hosts.ts';
import { secretKeyOf, secretTagOf } from './tags.ts';

export type Imported = Certificate & { origin: Origin };

/** A Secret that some route names. */
export interface Wanted {
  /** Its `namespace/name`. */
  key: string;
  /** Absent if the Secret cannot be used. */
  bundle?: Bundle;
  /** Why not: `missing`, `forbidden`, or a text that completes "the Secret ...". */
  fault?: string;
  /** Why the contents may not be imported, unless they are already. It completes "the Secret ...". */
  conflict?: string;
}

interface Situation {
  group: Group;
  hosts: ServedHosts;
  /** Milliseconds since 1970. */
  now: number;
}

function faultOf(bundle: Bundle, ownHosts: string[], now: number): string | undefined {
  const { expires, validFrom, names } = bundle;
  if (expires <= now) return `has a certificate that expired at ${new Date(expires).toISOString()}`;
  if (validFrom > now) return `has a certificate that is not valid before ${new Date(validFrom).toISOString()}`;
  if (ownHosts.some((host) => covers(bundle, host))) return undefined;
  return `has a certificate for ${listOf(names) || 'no host'}, and not for ${listOf(ownHosts)}`;
}

/** Judges each Secret that the routes name. `bundleOf` gives its contents, or why there are none. */
export function wantedBy(
  routes: Route[],
  bundleOf: (key: string) => Bundle | string,
  { group, hosts, now }: Situation,
): Wanted[] {
  const bySecret = new Multimap<Route>();
  for (const route of routes) bySecret.add(secretKeyOf(route) ?? '', route);
  const reservations = new Reservations(group.spec.reservations);
  const fingerprintOf = (key: string | undefined): string | undefined => {
    const bundle = key === undefined ? '' : bundleOf(key);
    return typeof bundle === 'string' ? undefined : bundle.fingerprint;
  };

  function isReserved(name: string, namespace: string): boolean {
    const reservation = reservations.governing({ host: name, path: CATCH_ALL, conditions: [] });
    return reservation !== undefined && reservations.allows(reservation, namespace);
  }

  /** An ALB presents a certificate for every host that it covers, and anybody can write any names into a self-signed one. */
  function conflictOf({ names, commonNames, isTrusted, fingerprint }: Bundle, namespace: string): string | undefined {
    const other = (isTrusted ? [] : [...names, ...commonNames])
      .filter((name) => !isReserved(name, namespace))
      .flatMap((name) => hosts.reachedBy(name))
      .find(({ host, secret }) => !hosts.isServedBy(host, namespace) && fingerprintOf(secret) !== fingerprint);
    return (
      other &&
      `has a certificate that no public authority has issued, which the ALB could present for ${other.host} of namespace "${other.namespace}". Have one issued for your hosts alone, or ask ${contactOf(group)} to reserve its names for this namespace`
    );
  }

  return [...new Set(routes.flatMap((route) => secretKeyOf(route) ?? []))].map((key) => {
    const bundle = bundleOf(key);
    if (typeof bundle === 'string') return { key, fault: bundle };
    const fault = faultOf(bundle, [...new Set(bySecret.get(key).flatMap(hostsOf))], now);
    return fault ? { key, fault } : { key, bundle, conflict: conflictOf(bundle, key.slice(0, key.indexOf('/'))) };
  });
}

export interface ImportStep {
  key: string;
  bundle: Bundle;
  /** The certificate to renew in place, if one can be. */
  arn?: string;
}

export interface ImportPlan {
  /** By Secret, the certificate that has its present contents. Secrets with the same contents share one. */
  current: Map<string, Imported>;
  imports: ImportStep[];
  surplus: Imported[];
}

/** A renewal in place goes live at once, so it must leave every host that has the certificate with one as good. */
const canRenewInPlace = (old: Imported, bundle: Bundle, hosts: ServedHosts): boolean =>
  old.key === bundle.key &&
  (bundle.isTrusted || !old.origin.isTrusted) &&
  old.names.flatMap((name) => hosts.coveredBy(name)).every(({ host }) => covers(bundle, host));

/** `known` are the certificates that the group has imported, and `inUse` the ARNs that its listeners are to have. */
export function planImports(
  wanted: Wanted[],
  known: Imported[],
  inUse: ReadonlySet<string>,
  hosts: ServedHosts,
): ImportPlan {
  // Of twins, which a lost response leaves, the one in use comes last and so is the one that is kept.
  const inOrder = known.toSorted(
    (a, b) => Number(inUse.has(a.arn)) - Number(inUse.has(b.arn)) || a.expires - b.expires,
  );
  const byFingerprint = new Map(inOrder.map((each) => [each.origin.fingerprint, each]));
  const bySecret = new Map(inOrder.map((each) => [each.origin.secret, each]));
  const current = new Map<string, Imported>();
  for (const { key, bundle } of wanted) {
    const found = bundle && byFingerprint.get(bundle.fingerprint);
    if (found) current.set(key, found);
  }

  const taken = new Set(current.values());
  const kept = new Set(taken);
  const imports = new Map<string, ImportStep>();
  for (const { key, bundle, conflict } of wanted.filter((each) => !current.has(each.key))) {
    const last = bySecret.get(secretTagOf(key));
    if (last) kept.add(last);
    if (!bundle || conflict) continue;
    const isInPlace = last && !taken.has(last) && canRenewInPlace(last, bundle, hosts);
    if (isInPlace || !imports.has(bundle.fingerprint))
      imports.set(bundle.fingerprint, { key, bundle, arn: isInPlace ? last.arn : undefined });
  }
  return {
    current,
    imports: [...imports.values()],
    surplus: known.filter((each) => !kept.has(each) && !inUse.has(each.arn)),
  };
}

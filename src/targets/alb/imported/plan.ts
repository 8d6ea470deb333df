// Decides which TLS Secrets to import into ACM, which imports to renew in place, and which to delete.
import { isDeepStrictEqual } from 'node:util';
import { contactOf } from '../../../core/messages.ts';
import { Multimap } from '../../../core/multimap.ts';
import { Reservations } from '../../../core/reservations.ts';
import type { Group } from '../../../group/group.ts';
import { listOf } from '../../../group/problems.ts';
import { isWildcard } from '../../../routing/host.ts';
import { CATCH_ALL } from '../../../routing/path.ts';
import type { Route } from '../../../routing/route.ts';
import { type Certificate, covers, hostsOf, type Origin, wildcardFor } from '../balancer/certificate-needs.ts';
import type { Bundle } from './bundle.ts';
import { secretKeyOf, secretTagOf } from './tags.ts';

export type Imported = Certificate & { origin: Origin };

/** A Secret that some route names. */
export interface Wanted {
  /** Its `namespace/name`. */
  key: string;
  namespace: string;
  /** Absent if the Secret cannot be used. */
  bundle?: Bundle;
  /** Why not: `missing`, `forbidden`, or a text that completes "the Secret ...". */
  fault?: string;
}

/** The hosts of a group's routes, each with its namespace. */
export class ServedHosts {
  readonly #byName = new Multimap<{ host: string; namespace: string }>();

  constructor(routes: Route[]) {
    const all = routes.flatMap((route) =>
      route.solver ? [] : hostsOf(route).map((host) => ({ host, namespace: route.namespace })),
    );
    for (const each of new Map(all.map((one) => [`${one.namespace} ${one.host}`, one])).values()) {
      this.#byName.add(each.host, each);
      this.#byName.add(wildcardFor(each.host), each);
    }
  }

  coveredBy({ names }: Pick<Certificate, 'names'>): { host: string; namespace: string }[] {
    return names.flatMap((name) => this.#byName.get(name));
  }
}

interface Situation {
  group: Group;
  hosts: ServedHosts;
  /** Milliseconds since 1970. */
  now: number;
}

/**
 * An ALB presents a certificate for every host that it covers. So a wildcard that clients do not trust would spoil HTTPS
 * for the teams that come to have a host under it, and only a namespace that has the wildcard itself may bring one.
 */
function foreignWildcardIn(
  { names, isTrusted }: Bundle,
  namespace: string,
  hosts: ServedHosts,
  reservations: Reservations,
) {
  function isOwn(name: string): boolean {
    const reservation = reservations.governing({ host: name, path: CATCH_ALL, conditions: [] });
    if (reservation) return reservations.allows(reservation, namespace);
    return hosts.coveredBy({ names: [name] }).some((each) => each.host === name && each.namespace === namespace);
  }
  return isTrusted ? undefined : names.find((name) => isWildcard(name) && !isOwn(name));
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

  function faultOf(bundle: Bundle, namespace: string, ownHosts: string[]): string | undefined {
    if (bundle.expires <= now) return `has a certificate that expired at ${new Date(bundle.expires).toISOString()}`;
    if (bundle.validFrom > now)
      return `has a certificate that is not valid before ${new Date(bundle.validFrom).toISOString()}`;
    if (!ownHosts.some((host) => covers(bundle, host)))
      return `has a certificate for ${listOf(bundle.names) || 'no host'}, and not for ${listOf([...new Set(ownHosts)])}`;
    const wildcard = foreignWildcardIn(bundle, namespace, hosts, reservations);
    return (
      wildcard &&
      `has a certificate for ${wildcard} that no public authority has issued, which the ALB would present for other teams' hosts too. It can be used if ${contactOf(group)} reserves ${wildcard} for this namespace by name`
    );
  }

  return [...new Set(routes.flatMap((route) => secretKeyOf(route) ?? []))].map((key) => {
    const namespace = key.slice(0, key.indexOf('/'));
    const bundle = bundleOf(key);
    if (typeof bundle === 'string') return { key, namespace, fault: bundle };
    const fault = faultOf(bundle, namespace, bySecret.get(key).flatMap(hostsOf));
    return fault ? { key, namespace, fault } : { key, namespace, bundle };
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

/**
 * A renewal in place goes live at once, without the listener's plan being asked. So it must take no host's certificate
 * away, and must not put one that clients do not trust before another namespace's hosts.
 */
function canRenewInPlace(old: Imported, bundle: Bundle, namespace: string, hosts: ServedHosts): boolean {
  if (old.key !== bundle.key || !hosts.coveredBy(old).every(({ host }) => covers(bundle, host))) return false;
  if (bundle.isTrusted) return true;
  const hasSameNames = isDeepStrictEqual(old.names.toSorted(), bundle.names.toSorted());
  return hasSameNames && hosts.coveredBy(bundle).every((each) => each.namespace === namespace);
}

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
  for (const { key, namespace, bundle } of wanted.filter((each) => !current.has(each.key))) {
    const last = bySecret.get(secretTagOf(key));
    if (last) kept.add(last);
    if (!bundle) continue;
    const isInPlace = last && !taken.has(last) && canRenewInPlace(last, bundle, namespace, hosts);
    if (isInPlace || !imports.has(bundle.fingerprint))
      imports.set(bundle.fingerprint, { key, bundle, arn: isInPlace ? last.arn : undefined });
  }
  return {
    current,
    imports: [...imports.values()],
    surplus: known.filter((each) => !kept.has(each) && !inUse.has(each.arn)),
  };
}

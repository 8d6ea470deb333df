// Judges the TLS Secrets that a group's routes name: which can be imported into ACM, and why the others cannot.
import { contactOf } from '../../../core/messages.ts';
import { Multimap } from '../../../core/multimap.ts';
import { Reservations } from '../../../core/reservations.ts';
import type { Group } from '../../../group/group.ts';
import { listOf } from '../../../group/problems.ts';
import { CATCH_ALL } from '../../../routing/path.ts';
import type { Route } from '../../../routing/route.ts';
import { covers, hostsOf } from '../balancer/certificate-needs.ts';
import type { Bundle } from './bundle.ts';
import type { ServedHosts } from './served-hosts.ts';
import { secretKeyOf } from './tags.ts';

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
  const fingerprintOf = (key: string): string | undefined => {
    const bundle = bundleOf(key);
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
      .find(
        ({ host, secrets }) =>
          !hosts.isServedBy(host, namespace) && secrets.every((key) => fingerprintOf(key) !== fingerprint),
      );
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

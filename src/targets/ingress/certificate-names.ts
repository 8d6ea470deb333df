// Works out which hosts a certificate could be served for. Controllers such as Traefik choose a certificate by the
// names inside it, whatever hosts `spec.tls` lists it for, so one namespace's certificate could be served for another's
// host.
import { X509Certificate } from 'node:crypto';
import { Multimap } from '../../core/multimap.ts';
import { type Host, isWildcard, coveringWildcard } from '../../routing/host.ts';
import { compareText } from '../../routing/precedence.ts';
import type { Route } from '../../routing/route.ts';
import { namesIn } from '../../core/x509.ts';

export interface CertificateNames {
  /** The DNS names and the common name, sorted and in lower case. */
  names: string[];
  commonName: string | undefined;
}

/** `pem` is in base64, as in a Secret. */
export function namesOf(pem: string): CertificateNames {
  const { alternatives, commonNames } = namesIn(new X509Certificate(Buffer.from(pem, 'base64')));
  const names = new Set([...commonNames, ...alternatives]);
  return { names: [...names].toSorted(compareText), commonName: commonNames.at(-1) };
}

export const covers = ({ names }: CertificateNames, host: Host): boolean =>
  names.includes(host) || names.includes(coveringWildcard(host) ?? host);

/**
 * Whether `own` is sure to be chosen for the host before `other`. A precise name beats a wildcard, except that Traefik
 * joins each certificate's names, perhaps with the common name first, and takes the one that sorts last.
 */
export function isPreferred(own: CertificateNames, other: CertificateNames, host: Host, isTraefik: boolean): boolean {
  if (!own.names.includes(host) || other.names.includes(host)) return false;
  const [ownFirst = ''] = own.names;
  return !isTraefik || [other.names[0], other.commonName].every((name = '') => name < ownFirst);
}

/** The hosts that a group serves, and for which namespaces. */
export class ServedHosts {
  readonly #namespaces = new Multimap<string>();
  readonly #underWildcard = new Multimap<Host>();

  add({ match: { host }, namespace }: Route): void {
    this.#namespaces.add(host, namespace);
    const wildcard = coveringWildcard(host);
    if (wildcard) this.#underWildcard.add(wildcard, host);
  }

  namespacesOf(host: Host): string[] {
    return this.#namespaces.get(host);
  }

  /**
   * Lists each served host for which the certificate could be chosen, with the server name that a client would ask for.
   */
  reachedBy({ names }: CertificateNames): { host: Host; serverName: Host }[] {
    return names.flatMap((name) => {
      const isServed = this.namespacesOf(name).length > 0;
      const own = { host: isServed ? name : (coveringWildcard(name) ?? name), serverName: name };
      const under = isWildcard(name) ? this.#underWildcard.get(name) : [];
      return [own, ...under.map((host) => ({ host, serverName: host }))];
    });
  }
}

// Works out which hosts need a certificate on which listener, and which certificates would do for each.
import type { Definition } from '../../../core/merge/definition.ts';
import { isOnPort } from '../../../routing/listeners.ts';
import { compareText } from '../../../routing/precedence.ts';
import { keyOf, type Route } from '../../../routing/route.ts';
import { listenersOf } from '../listeners.ts';
import { albSettingsOf } from '../settings.ts';

/** Where a certificate comes from, if some install of Braid has imported it for a tenant. */
export interface Origin {
  /** The Secret's `namespace/name`, shortened if it is too long for a tag. */
  secret: string;
  fingerprint: string;
  /** Whether a public certificate authority has issued it. */
  isTrusted: boolean;
}

/** An issued certificate in ACM. */
export interface Certificate {
  arn: string;
  /** The subject alternative names, in lower case. */
  names: string[];
  /** In milliseconds since 1970. */
  expires: number;
  /** ACM's `KeyAlgorithm`, such as `RSA_2048` or `EC_prime256v1`. */
  key?: string;
  /** ACM's `Type`: `AMAZON_ISSUED`, `IMPORTED` or `PRIVATE`. */
  type?: string;
  origin?: Origin;
}

/** The one wildcard name that covers the host. A wildcard in a certificate stands for a single label. */
export const wildcardFor = (host: string): string => host.replace(/^[^.]+/, '*');

export const covers = ({ names }: Pick<Certificate, 'names'>, host: string): boolean =>
  names.includes(host) || names.includes(wildcardFor(host));

/** The ARNs of one listener's certificates. `all` includes the default. */
export interface ListenerCertificates {
  default?: string;
  all: Set<string>;
}

/** One host of one route needs a certificate on one listener. */
export interface CertificateNeed {
  route: Route;
  /** For a rule with no host, this is the first name in the certificate that its fragment names. */
  host: string;
  port: number;
  /** The ARNs that would do, best first. */
  candidates: string[];
  /** The ARN that the fragment asks for with `certificate-arn`, or that has its Secret. Without one, Braid discovers a certificate by host. */
  named?: string;
}

export const isMet = ({ port, candidates }: CertificateNeed, attached: Map<number, ListenerCertificates>): boolean =>
  candidates.some((arn) => attached.get(port)?.all.has(arn));

/** An ARN in `certificate-arn` that is not issued, or that covers none of its fragment's hosts. */
export interface UnusableArn {
  route: Route;
  arn: string;
}

/** The route's host, or for a rule with no host those in its fragment's `spec.tls`. */
export const hostsOf = ({ match, tlsHosts = [] }: Route): string[] => (match.host ? [match.host] : tlsHosts);

/** The ports of the HTTPS listeners on which the route needs a certificate. Given no route, returns them all. */
export function httpsPortsOf({ group }: Pick<Definition, 'group'>, route?: Route): number[] {
  if (route?.solver || route?.isClosure || route?.isHealthProbe) return [];
  return listenersOf(group)
    .filter(({ protocol, port }) => protocol === 'HTTPS' && isOnPort(route?.ports, port))
    .map(({ port }) => port);
}

/** Browsers trust what Amazon issues, may trust an imported certificate, and do not trust a private CA's. */
const DEFAULT_TYPES = ['AMAZON_ISSUED', 'IMPORTED', 'PRIVATE'];

/** The place of the certificate's type in the group's `certificateTypes`, or -1 if Braid may not discover that type. */
export function typeRankOf(
  { group }: Pick<Definition, 'group'>,
  { type = 'IMPORTED' }: Pick<Certificate, 'type'> = {},
): number {
  const types: string[] = albSettingsOf(group).certificateTypes ?? [...DEFAULT_TYPES, type];
  return types.indexOf(type);
}

/** The ARNs that cover a host: first the group's, then by type, then exact names before wildcards, then the later to expire. */
function candidatesFor(host: string, issued: Certificate[], definition: Pick<Definition, 'group'>): string[] {
  const groupArns = albSettingsOf(definition.group).certificates ?? [];
  const isListed = ({ arn }: Certificate): number => Number(groupArns.includes(arn));
  const isExact = ({ names }: Certificate): number => Number(names.includes(host));
  const rank = (certificate: Certificate): number =>
    isListed(certificate)
      ? -1
      : certificate.origin
        ? Number.MAX_SAFE_INTEGER
        : 2 * typeRankOf(definition, certificate) + 1 - isExact(certificate);
  const inAcm = issued
    .filter(
      (certificate) =>
        covers(certificate, host) &&
        (isListed(certificate) || certificate.origin || typeRankOf(definition, certificate) >= 0),
    )
    .toSorted((a, b) => rank(a) - rank(b) || b.expires - a.expires || compareText(a.arn, b.arn));
  // Braid cannot read the names in a certificate from IAM, so one that the group lists is taken to cover every host.
  const inIam = groupArns.filter((arn) => arn.includes(':iam:'));
  return [...inAcm.map(({ arn }) => arn), ...inIam];
}

/** What is known of the certificates that come from tenants' Secrets. */
export interface SecretFacts {
  /** The ARNs that some listener has. */
  attached: ReadonlySet<string>;
  /** For a route with a Secret: the certificate that has it, or whether one is on its way. */
  secretOf: (route: Route) => { arn?: string; isAwaited: boolean } | undefined;
}

const NO_SECRETS: SecretFacts = { attached: new Set(), secretOf: () => undefined };

/**
 * Anybody can write any names into a Secret, so what was imported from one is never attached for another's host. While it
 * is attached anyway, a host may rely on it if clients trust it, or if it may be the host's own last good one. A copy
 * of another namespace's Secret shares that import, so any host with a Secret may have had it.
 */
function mayDiscover({ arn, origin }: Certificate, route: Route, { attached }: SecretFacts): boolean {
  if (!origin) return true;
  return (
    attached.has(arn) &&
    (origin.isTrusted || route.certificateSecret !== undefined || origin.secret.startsWith(`${route.namespace}/`))
  );
}

export function findCertificateNeeds(
  definition: Pick<Definition, 'group' | 'routes'>,
  issued: Certificate[],
  secrets = NO_SECRETS,
): { needs: CertificateNeed[]; unusableArns: UnusableArn[] } {
  const routes = definition.routes.filter(({ isClosure }) => !isClosure);
  const groupArns = albSettingsOf(definition.group).certificates ?? [];
  const byArn = new Map(issued.map((certificate) => [certificate.arn, certificate]));
  const allHosts = [...new Set(routes.flatMap(hostsOf))];
  const candidatesByHost = new Map(allHosts.map((host) => [host, candidatesFor(host, issued, definition)]));
  const hostsByFragment = new Map<string, string[]>();
  for (const route of routes) {
    hostsByFragment.set(keyOf(route), [...(hostsByFragment.get(keyOf(route)) ?? []), ...hostsOf(route)]);
  }
  // A rule with no host serves whichever hosts its certificates name, so its fragment can use any certificate.
  const fragmentsWithHostlessRule = new Set(routes.filter((route) => hostsOf(route).length === 0).map(keyOf));
  const canUse = (fragment: string, certificate: Certificate) =>
    fragmentsWithHostlessRule.has(fragment) || hostsByFragment.get(fragment)?.some((host) => covers(certificate, host));

  const needs: CertificateNeed[] = [];
  const unusableArns: UnusableArn[] = [];
  for (const route of routes) {
    const ports = httpsPortsOf(definition, route);
    if (ports.length === 0) continue;
    const namedArns = route.certificateArns ?? [];
    for (const arn of namedArns) {
      const certificate = byArn.get(arn);
      const isUsable = groupArns.includes(arn) || (certificate && canUse(keyOf(route), certificate));
      if (!isUsable) unusableArns.push({ route, arn });
      if (certificate && hostsOf(route).length === 0) {
        const [host = arn] = certificate.names;
        needs.push(...ports.map((port) => ({ route, host, port, candidates: [arn], named: arn })));
      }
    }
    const secret = secrets.secretOf(route);
    const isCandidate = (arn: string): boolean => {
      const certificate = byArn.get(arn);
      if (groupArns.includes(arn) || !certificate) return true;
      return mayDiscover(certificate, route, secrets) && (!secret?.isAwaited || secrets.attached.has(arn));
    };
    for (const host of hostsOf(route)) {
      const candidates = (candidatesByHost.get(host) ?? []).filter(isCandidate);
      // A fragment may name several certificates for one host, such as an RSA and an ECDSA one. Each is a need.
      const namedForHost = (secret?.arn ? [secret.arn] : namedArns).filter((arn) => {
        const certificate = byArn.get(arn);
        return certificate ? covers(certificate, host) : candidates.includes(arn);
      });
      for (const port of ports) {
        if (namedForHost.length === 0) needs.push({ route, host, port, candidates });
        for (const named of namedForHost) needs.push({ route, host, port, candidates: [named, ...candidates], named });
      }
    }
  }
  return { needs, unusableArns };
}

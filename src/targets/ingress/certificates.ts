// Chooses the TLS certificate for each host of the merged Ingress, and plans the copies of tenants' Secrets.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { Multimap } from '../../core/multimap.ts';
import { reportMissingSecret } from '../../core/target/problems.ts';
import type { Report } from '../../core/target/report.ts';
import { quote } from '../../group/problems.ts';
import type { Secret } from '../../kube/objects.ts';
import type { Host } from '../../routing/host.ts';
import { keyOf, type Route } from '../../routing/route.ts';
import { type CertificateNames, covers, isPreferred, namesOf, ServedHosts } from './certificate-names.ts';
import type { ControllerNeeds } from './controller-needs.ts';
import { copyName, type Manifest, type Scope, SOURCE_ANNOTATION } from './manifests.ts';

const KEYS = ['tls.crt', 'tls.key'];
const EFFECT = "its hosts get the controller's default certificate, if it has one";

const secretKeyOf = ({ namespace, tls }: Route): string | undefined => tls && keyOf({ namespace, name: tls.secret });

/**
 * The Secrets to read, by `namespace/name`. One in the output namespace is used where it is, and is read only for GKE,
 * which stops syncing the whole Ingress if it is missing.
 */
export const secretsToRead = (scope: Scope, routes: Route[], { isGke }: { isGke: boolean }): string[] =>
  routes.flatMap((route) => (route.namespace === scope.namespace && !isGke ? [] : (secretKeyOf(route) ?? [])));

const keyTypes = new WeakMap<Secret, string | undefined>();
const GKE_KEY_TYPES = new Set(['rsa', 'ec']);

/**
 * The type of the Secret's key, such as `rsa`, or undefined unless it holds a certificate and its key. Some controllers stop
 * syncing a whole Ingress at one bad Secret.
 */
function keyTypeOf(secret: Secret): string | undefined {
  if (keyTypes.has(secret)) return keyTypes.get(secret);
  const pem = (key: string) => Buffer.from(secret.data[key] ?? '', 'base64');
  try {
    const key = createPrivateKey(pem('tls.key'));
    keyTypes.set(secret, new X509Certificate(pem('tls.crt')).checkPrivateKey(key) ? key.asymmetricKeyType : undefined);
  } catch {
    keyTypes.set(secret, undefined);
  }
  return keyTypes.get(secret);
}

/** Says why the controller cannot use a Secret that has both keys, and what to do. */
function whyUnusable(secret: Secret, controller: CertificateInputs['controller']): string | undefined {
  const type = keyTypeOf(secret);
  if (type === undefined) return 'does not hold a PEM certificate and its key. Replace them';
  // GKE syncs no certificate of the Ingress while Google refuses one.
  if (controller === 'gce' && !GKE_KEY_TYPES.has(type))
    return `has an ${type} key, which Google refuses. Use RSA or ECDSA`;
  return undefined;
}

/**
 * A certificate that a namespace offers. `secret` is absent for a Secret of the output namespace, which is used where
 * it is.
 */
interface OfferedCertificate extends CertificateNames {
  /** The first route that names it. */
  route: Route;
  /** The name of the Secret in the output namespace. */
  copy: string;
  secret?: Secret;
}

const namesCache = new WeakMap<Secret, CertificateNames>();

function offerOf(route: Route, copy: string, secret: Secret): OfferedCertificate {
  const names = namesCache.get(secret) ?? namesOf(secret.data['tls.crt'] ?? '');
  namesCache.set(secret, names);
  return { ...names, route, copy, secret };
}

const isSame = (a: OfferedCertificate, b: OfferedCertificate): boolean =>
  a.secret?.data['tls.crt'] === b.secret?.data['tls.crt'];
const hasSameNames = (a: OfferedCertificate, b: OfferedCertificate): boolean =>
  a.commonName === b.commonName && a.names.join() === b.names.join();

export interface CertificateInputs {
  /** Every route that is written. */
  routes: Route[];
  /** The routes that have a certificate, with those that have been served longest first. */
  tlsRoutes: Route[];
  /** The tenants' Secrets by `namespace/name`, or `missing` or `forbidden` in the place of one. */
  secrets: Map<string, Secret | string>;
  /** The copies that are being served, by name. */
  serving: ReadonlyMap<string, Secret>;
  controller: ControllerNeeds['controller'];
}

/**
 * Returns the usable certificates by their Secret's `namespace/name`, oldest route first. Reports each route whose
 * Secret is unusable.
 */
function offersOf(
  scope: Scope,
  { tlsRoutes, secrets, controller }: CertificateInputs,
  report: Report,
): Map<string, OfferedCertificate> {
  const offers = new Map<string, OfferedCertificate>();
  for (const route of tlsRoutes) {
    const source = secretKeyOf(route);
    const name = route.tls?.secret ?? '';
    if (!source || offers.has(source)) continue;
    const isInPlace = route.namespace === scope.namespace;
    const inPlace = { route, copy: name, names: [], commonName: undefined };
    const secret = secrets.get(source) ?? 'forbidden';
    // The controller reads a Secret of the output namespace with its own rights.
    if (isInPlace && secret === 'forbidden') {
      offers.set(source, inPlace);
      continue;
    }
    const fault = typeof secret === 'string' ? secret : KEYS.find((key) => !secret.data[key]);
    const tlsField = { ...route, field: 'spec.tls' };
    if (fault || typeof secret === 'string') {
      reportMissingSecret(report, tlsField, name, fault ?? '', EFFECT);
      continue;
    }
    const why = whyUnusable(secret, controller);
    if (why) report.addProblem(tlsField, 'Invalid', `Secret ${quote(name)} ${why}. Until then ${EFFECT}.`);
    else offers.set(source, isInPlace ? inPlace : offerOf(route, copyName(scope, source), secret));
  }
  return offers;
}

interface Choice {
  /**
   * The certificate to serve for each Secret. If its present certificate is refused, that is the one it held before.
   */
  accepted: Map<string, OfferedCertificate>;
  /** For each Secret whose present certificate is refused, the other namespace's host that it could be served for. */
  refused: Map<string, Host>;
}

/**
 * Leaves out each certificate that could be served for another namespace's host. Those that are being served are
 * judged first, and only against each other, so that no newcomer costs anybody a certificate.
 */
function chooseCertificates(offers: Map<string, OfferedCertificate>, inputs: CertificateInputs): Choice {
  const hosts = new ServedHosts();
  for (const route of inputs.routes) hosts.add(route);
  const sourcesByHost = new Multimap<string>();
  for (const route of inputs.tlsRoutes) sourcesByHost.add(route.match.host, secretKeyOf(route) ?? '');
  const accepted = new Map<string, OfferedCertificate>();
  const refused = new Map<string, Host>();
  const holderAmong = (among: Map<string, OfferedCertificate>, host: Host) =>
    sourcesByHost.get(host).flatMap((source) => among.get(source) ?? [])[0];

  /**
   * Returns another namespace's host for which the certificate could be served, if there is one. `before` is the same
   * Secret's certificate that is being served, and a renewal may go on covering what that covers.
   */
  function endangeredHost(offer: OfferedCertificate, isServed: boolean, before?: OfferedCertificate): Host | undefined {
    const { namespace } = offer.route;
    return hosts.reachedBy(offer).find(({ host, serverName }) => {
      const servers = hosts.namespacesOf(host);
      if (servers.every((each) => each === namespace)) return false;
      const holder = holderAmong(accepted, host) ?? (isServed ? undefined : holderAmong(offers, host));
      if (!holder) return !isServed && !servers.includes(namespace) && !(before && covers(before, serverName));
      if (holder.route.namespace === namespace || isSame(holder, offer)) return false;
      // Namespaces that have copies of one certificate get its renewal one after the other.
      if (isServed && hasSameNames(holder, offer)) return false;
      const theirs = holder.secret ? holder : { names: [host], commonName: undefined };
      return !isPreferred(theirs, offer, serverName, inputs.controller === 'traefik');
    })?.host;
  }

  const changed: [string, OfferedCertificate][] = [];
  for (const [source, offer] of offers) {
    const copy = offer.secret && inputs.serving.get(offer.copy);
    const before = copy && !whyUnusable(copy, inputs.controller) ? offerOf(offer.route, offer.copy, copy) : undefined;
    const isUnchanged = !offer.secret || (before !== undefined && hasSameNames(before, offer));
    const served = isUnchanged ? offer : before;
    const endangered = served && endangeredHost(served, true);
    if (endangered !== undefined) refused.set(source, endangered);
    else if (served) accepted.set(source, served);
    if (!isUnchanged) changed.push([source, offer]);
  }
  for (const [source, offer] of changed) {
    const endangered = endangeredHost(offer, false, accepted.get(source));
    if (endangered === undefined) {
      accepted.set(source, offer);
      refused.delete(source);
    } else refused.set(source, endangered);
  }
  return { accepted, refused };
}

export interface CertificatePlan {
  /** The name of each host's Secret in the output namespace. */
  tls: Map<Host, string>;
  /** The copies to write, by name, each with a route that needs it. */
  copies: Map<string, { manifest: Manifest; route: Route; secret: Secret }>;
}

/** Where two routes bring certificates for one host, the route that has been served longer wins. */
export function planCertificates(scope: Scope, inputs: CertificateInputs, report: Report): CertificatePlan {
  const { accepted, refused } = chooseCertificates(offersOf(scope, inputs, report), inputs);
  const result: CertificatePlan = { tls: new Map(), copies: new Map() };
  const holders = new Map<Host, OfferedCertificate>();
  for (const route of inputs.tlsRoutes) {
    const source = secretKeyOf(route) ?? '';
    const { host } = route.match;
    const offer = accepted.get(source);
    const holder = holders.get(host);
    const endangered = refused.get(source);
    const subject = `Secret ${quote(route.tls?.secret ?? '')}`;
    const conflict = (message: string) => report.addProblem({ ...route, field: 'spec.tls' }, 'TlsConflict', message);
    if (offer && !holder) {
      const { copy, secret } = offer;
      holders.set(host, { ...offer, route });
      result.tls.set(host, copy);
      const data = Object.fromEntries(KEYS.map((key) => [key, secret?.data[key]]));
      const metadata = { name: copy, annotations: { [SOURCE_ANNOTATION]: source } };
      if (secret) result.copies.set(copy, { route, secret, manifest: { metadata, type: 'kubernetes.io/tls', data } });
    }
    const isOthersHost = holder?.secret && holder.route.namespace !== route.namespace;
    if (isOthersHost && (endangered === host || (offer?.secret && !isSame(offer, holder)))) {
      conflict(
        `${host} is served with the certificate of Ingress ${keyOf(holder.route)}, and ${subject} holds another, which is not used. Remove the host from spec.tls.`,
      );
    } else if (endangered !== undefined) {
      conflict(
        `the certificate in ${subject} is also valid for ${endangered}, which another namespace serves, and could be served in place of that host's own. So ${offer ? 'the certificate that the Secret held before stays in use' : 'it is not used'}. Use one that names only your own hosts, or the same one as that namespace.`,
      );
    }
  }
  return result;
}

// Which certificate each host of the merged Ingress gets.
import { X509Certificate, createPrivateKey } from 'node:crypto';
import type { Secret } from '../../../policy/objects.ts';
import { quote } from '../../../policy/problems.ts';
import type { Host } from '../../../routing/host.ts';
import { type Route, keyOf } from '../../../routing/route.ts';
import type { Steps } from '../../../routing/steps.ts';
import { chargeSecret } from '../../charges.ts';
import type { Report } from '../../report.ts';
import type { Manifest } from './compile.ts';
import { SOURCE_ANNOTATION, type Scope, copyName } from './marks.ts';

const KEYS = ['tls.crt', 'tls.key'];
const EFFECT = "its hosts get the controller's default certificate, if it has one";

const sourceOf = ({ namespace, tls }: Route): string | undefined => tls && keyOf({ namespace, name: tls.secret });

/** The Secrets that must be read. One in the output namespace is used where it is. */
export const secretsToCopy = (scope: Scope, routes: Route[]): string[] =>
  routes.flatMap((route) => (route.namespace === scope.namespace ? [] : (sourceOf(route) ?? [])));

const pairs = new WeakMap<Secret, boolean>();

/** Some controllers stop syncing the whole Ingress at one bad certificate. */
function isPair(secret: Secret): boolean {
  const pem = (key: string) => Buffer.from(secret.data[key] ?? '', 'base64');
  try {
    if (!pairs.has(secret))
      pairs.set(secret, new X509Certificate(pem('tls.crt')).checkPrivateKey(createPrivateKey(pem('tls.key'))));
  } catch {
    pairs.set(secret, false);
  }
  return pairs.get(secret) === true;
}

export interface Certificates {
  /** The Secret of the output namespace for each host. */
  tls: Map<Host, string>;
  /** By name, with a route that needs it. */
  copies: Map<string, { manifest: Manifest; route: Route }>;
}

/** `routes` has those that have been served longest first: of two certificates for a host, the first stays. */
export function* certificatesOf(
  scope: Scope,
  routes: Route[],
  secrets: Map<string, Secret | string>,
  report: Report,
): Steps<Certificates> {
  const result: Certificates = { tls: new Map(), copies: new Map() };
  const holders = new Map<Host, { route: Route; certificate?: string }>();
  for (const route of routes) {
    yield;
    const [source, name = '', hosts = []] = [sourceOf(route), route.tls?.secret, route.tls?.hosts];
    if (!source) continue;
    const secret = route.namespace === scope.namespace ? undefined : (secrets.get(source) ?? 'missing');
    const fault = typeof secret === 'string' ? secret : secret && KEYS.find((key) => !secret.data[key]);
    if (fault || typeof secret === 'string') {
      chargeSecret(report, { ...route, field: 'spec.tls' }, name, fault ?? '', EFFECT);
      continue;
    }
    if (secret && !isPair(secret)) {
      report.charge(
        { ...route, field: 'spec.tls' },
        'Invalid',
        `Secret ${quote(name)} does not hold a PEM certificate and its key. Replace them. Until then ${EFFECT}.`,
      );
      continue;
    }
    const certificate = secret?.data['tls.crt'];
    for (const host of hosts) {
      const holder = holders.get(host);
      if (!holder) {
        holders.set(host, { route, certificate });
        const copy = secret ? copyName(scope, source) : name;
        result.tls.set(host, copy);
        const data = Object.fromEntries(KEYS.map((key) => [key, secret?.data[key]]));
        const metadata = { name: copy, annotations: { [SOURCE_ANNOTATION]: source } };
        if (secret) result.copies.set(copy, { route, manifest: { metadata, type: 'kubernetes.io/tls', data } });
      } else if (
        holder.route.namespace !== route.namespace &&
        certificate &&
        holder.certificate &&
        certificate !== holder.certificate
      ) {
        report.charge(
          { ...route, field: 'spec.tls' },
          'TlsConflict',
          `${host} is served with the certificate of Ingress ${keyOf(holder.route)}, and Secret ${quote(name)} holds another, which is not used. Remove the host from spec.tls.`,
        );
      }
    }
  }
  return result;
}

// A merged Ingress has one certificate for each host, and so has ingress-nginx. This file finds two namespaces that bring different ones.
import { collect } from '../../routing/path-index.ts';
import type { RouteIndex } from '../../routing/route-index.ts';
import { type Route, type RouteClaim, describeObject, keyOf } from '../../routing/route.ts';
import type { Group } from '../../group/group.ts';
import { CLAIM_SECONDS, describeGroup } from '../messages.ts';
import type { Secret } from '../../kube/objects.ts';
import { type Problem, problem, quote } from '../../group/problems.ts';
import { SHARE_WITH } from '../../group/keys.ts';
import type { Fragment } from '../fragment.ts';
import { sharesWith } from '../sharing.ts';

/** The certificates that are known, by `namespace/name` of their Secret. */
export type Certificates = ReadonlyMap<string, string>;

/** The certificate in a TLS Secret, in a form that can be compared. Undefined while the Secret holds none. */
export const certificateOf = ({ data }: Pick<Secret, 'data'>): string | undefined =>
  Buffer.from(data['tls.crt'] ?? '', 'base64').toString('base64') || undefined;

export interface TlsConflict {
  problem: Problem;
  holder: RouteClaim;
  /** The Secrets whose certificates, once read, could show that there is no conflict. */
  secrets: string[];
}

interface TlsReview {
  group: Group;
  fragment: Fragment;
  before: Fragment | undefined;
  stored: RouteIndex<RouteClaim>;
  inFlight: RouteIndex<RouteClaim>;
  certificates: Certificates;
}

const secretOf = ({ namespace, tls }: RouteClaim): string => keyOf({ namespace, name: tls?.secret ?? '' });

const otherTlsRoutes = (index: RouteIndex<RouteClaim>, { match, namespace }: RouteClaim): RouteClaim[] =>
  collect<RouteClaim>((search) => index.sameHost(match)?.find(search), namespace).filter(({ tls }) => tls);

/** Finds another namespace that brings another certificate for the route's host. */
export function differingCertificates(
  route: Route,
  { group, stored, inFlight, certificates }: Omit<TlsReview, 'fragment' | 'before'>,
): TlsConflict[] {
  const storedOthers = otherTlsRoutes(stored, route);
  const others = [...storedOthers, ...otherTlsRoutes(inFlight, route)];
  const mine = certificates.get(secretOf(route));
  const theirs = (other: RouteClaim) => (mine === undefined ? undefined : certificates.get(secretOf(other)));
  const knownToDiffer = others.find((other) => theirs(other) !== undefined && theirs(other) !== mine);
  // The holders were admitted as having the same certificate, so one that was read stands for the others.
  const isCompared = others.some((other) => theirs(other) !== undefined);
  const differentlyNamed = isCompared ? [] : others.filter(({ tls }) => tls?.secret !== route.tls?.secret);
  const holder = knownToDiffer ?? differentlyNamed[0];
  if (!holder) return [];

  const { host } = route.match;
  const isInFlight = !storedOthers.includes(holder);
  const message = [
    `${host} has one certificate in ${describeGroup(group)}, and ${describeObject(holder)} ${isInFlight ? 'is claiming' : 'serves'} it with Secret ${quote(holder.tls?.secret ?? '')}.`,
    `Secret ${quote(route.tls?.secret ?? '')} ${knownToDiffer ? 'holds another' : 'has another name, and Braid could not compare the two'}.`,
    `Remove the host from spec.tls, and theirs serves your paths too, or use a copy of their Secret${knownToDiffer ? '' : ' under the same name'}.`,
    ...(isInFlight ? [`That change has not been stored yet: if it fails, retry in ${CLAIM_SECONDS} seconds.`] : []),
  ].join(' ');
  const field = route.tlsField ?? route.field;
  const secrets = knownToDiffer ? [] : [route, ...differentlyNamed].map(secretOf);
  return [{ problem: problem(route.rank ? 'HostTaken' : 'TlsConflict', field, message), holder, secrets }];
}

/** With ingress-nginx, a host's first certificate also redirects all its routes to HTTPS, so their owners must agree. */
function firstCertificateOn(route: Route, { group, stored, inFlight }: TlsReview): TlsConflict[] {
  const { match, namespace } = route;
  const test = (other: RouteClaim): boolean => !other.isCanary && !other.solver && !sharesWith(other, namespace);
  const [holder] = [stored, inFlight].flatMap(
    (index) => index.sameHost(match)?.find({ test, except: namespace }) ?? [],
  );
  if (!holder || stored.sameHost(match)?.find({ test: ({ tls }) => tls !== undefined })) return [];
  const message = `this certificate would serve all of ${match.host}, and redirect it to HTTPS, but ${describeObject(holder)} serves that host in the clear in ${describeGroup(group)}. Remove the host from spec.tls, or have namespace "${holder.namespace}" add "${namespace}" to its annotation ${SHARE_WITH}.`;
  return [{ problem: problem('HostTaken', route.tlsField ?? route.field, message), holder, secrets: [] }];
}

/** Finds a conflict for each host on which the fragment's Secret is new, and differs from another namespace's. */
export function tlsConflicts(review: TlsReview): TlsConflict[] {
  const byHost = (routes: Route[]) => new Map(routes.filter(({ tls }) => tls).map((each) => [each.match.host, each]));
  const had = byHost(review.before?.routes ?? []);
  return [...byHost(review.fragment.routes)].flatMap(([host, route]) => {
    if (had.get(host)?.tls?.secret === route.tls?.secret) return [];
    const conflicts = differingCertificates(route, review);
    return conflicts.length === 0 && route.rank && !had.has(host) ? firstCertificateOn(route, review) : conflicts;
  });
}

// Gives each route of an Ingress what ingress-nginx's annotations ask for all of them: the redirect to HTTPS, the deny-list,
// the Host header, and the certificate. It also closes the routes on a host that has a guard which an ALB lacks, and leaves
// only cert-manager's solver open.
import { LBC } from '../../../annotations/keys.ts';
import { flagOf, readDenyList, valueOf } from '../../../annotations/nginx-dialect.ts';
import type { AnnotationReader } from '../../../annotations/reader.ts';
import { httpsPortsOf } from '../../../annotations/route-options.ts';
import { contactOf, describeGroup } from '../../../core/messages.ts';
import type { Policy } from '../../../core/policy.ts';
import type { DraftRoute } from '../../../core/profile.ts';
import { type Findings, problem, quote } from '../../../group/problems.ts';
import type { Ingress } from '../../../kube/ingress.ts';
import { isValidHost } from '../../../routing/host.ts';
import type { Match } from '../../../routing/match.ts';
import type { Transform } from '../../../routing/route-options.ts';
import { backendsOf, UNAVAILABLE } from '../../../routing/route.ts';
import { type BackendScope, isSolverService } from '../backends.ts';
import { withTlsRedirect } from '../tls-redirect.ts';
import type { HostView } from './host-settings.ts';

/** Reads `upstream-vhost`. The variables for the request's own host change nothing. */
function readHostRewrite(nginx: AnnotationReader): Transform[] {
  const host = valueOf(nginx, 'upstream-vhost');
  if (host === undefined || host === '$host' || host === '$http_host') return [];
  if (isValidHost(host.toLowerCase()) && !host.startsWith('*'))
    return [{ kind: 'host-header-rewrite', regex: '^.*$', replace: host }];
  return (
    nginx.refuse(
      'Unsupported',
      'upstream-vhost',
      `is ${quote(host)}. An ALB takes a DNS name, with no port and no variable.`,
    ) ?? []
  );
}

/** Gives a test of whether a route's plain HTTP requests are redirected to HTTPS. */
function httpsRedirectTest(
  nginx: AnnotationReader,
  view: HostView,
  { group, profile }: Policy,
): (match: Match) => boolean {
  const isForced = flagOf(nginx, 'force-ssl-redirect') === true;
  const isAllowed = flagOf(nginx, 'ssl-redirect') !== false;
  if (isForced && httpsPortsOf(profile).length === 0) {
    const fault = `asks for HTTPS, but ${describeGroup(group)} has no HTTPS listener. Name a group that has one, or ask ${contactOf(group)} to add one.`;
    nginx.refuse('SettingConflict', 'force-ssl-redirect', fault);
  }
  return ({ host, path }) =>
    !path.value.startsWith('/.well-known/acme-challenge') &&
    (isForced || (isAllowed && host !== '' && view.tlsOf(host) !== undefined));
}

const asksForHttps = ({ httpsRedirect, auth, certificateArns, ports, tlsHosts }: DraftRoute): boolean =>
  [httpsRedirect, auth, certificateArns, ports, tlsHosts].some((option) => option !== undefined);

/** `nginx` reads ingress-nginx's keys. If it has refused one, every route answers 503. */
export function readOptions(
  { metadata }: Ingress,
  policy: Policy,
  nginx: AnnotationReader,
  view: HostView,
  findings: Findings,
) {
  const { profile } = policy;
  const isRedirected = httpsRedirectTest(nginx, view, policy);
  const hostRewrite = readHostRewrite(nginx);
  const { deniedCidrs, isBroken: hasBrokenDenyList } = readDenyList(metadata.annotations, findings);

  function withDenyList(route: DraftRoute): DraftRoute {
    if (hasBrokenDenyList) return { ...route, action: UNAVAILABLE, isGuarded: true };
    return deniedCidrs ? { ...route, deniedCidrs, isGuarded: true } : route;
  }

  /** Only cert-manager's own solver is open to every client. */
  function asChallenge(route: DraftRoute, { routeOptions: { allowedCidrs } }: BackendScope): DraftRoute {
    if (backendsOf(route).every(({ service }) => isSolverService(service))) return route;
    return withHostGuard(withDenyList(allowedCidrs ? { ...route, allowedCidrs, isGuarded: true } : route));
  }

  /** nginx sends its own redirects before it looks at the client or the protocol. */
  function asOwnRedirect(route: DraftRoute): DraftRoute {
    const hasAlbGuard = `${LBC}inbound-cidrs` in metadata.annotations || route.auth !== undefined;
    return hasAlbGuard ? route : { ...route, allowedCidrs: undefined, isGuarded: undefined };
  }

  function asOrdinary(route: DraftRoute): DraftRoute {
    const { match, action, transforms: own = [] } = route;
    const transforms = [...own, ...hostRewrite.filter(({ kind }) => own.every((each) => each.kind !== kind))];
    const rewritten = action.kind === 'forward' && transforms.length > 0 ? { ...route, transforms } : route;
    const guarded = withDenyList(nginx.failed ? { ...route, action: UNAVAILABLE } : rewritten);
    return isRedirected(match) ? withTlsRedirect(guarded, profile.listeners) : guarded;
  }

  /** Closes a route whose host another Ingress guards as a whole. */
  function withHostGuard(route: DraftRoute): DraftRoute {
    const host = route.aliasOf ?? route.match.host;
    const guard = view.guardOf(host);
    if (!guard) return route;
    if (guard.ingress !== metadata.name) {
      const message = `Ingress ${metadata.namespace}/${guard.ingress} guards all of ${host || 'the rules with no host'} with ${guard.key}, which Braid cannot honour, so these routes answer 503. Mend that Ingress first.`;
      findings.problems.push(problem('Unsupported', 'spec.rules', message));
    }
    return { ...route, action: UNAVAILABLE, isGuarded: true };
  }

  /** `isOwnRedirect` says that the route's action is a redirect which an annotation of ingress-nginx asks for. */
  function apply(draft: DraftRoute, scope: BackendScope, isOwnRedirect: boolean): DraftRoute {
    if (draft.solver) return asChallenge(draft, scope);
    const route = withHostGuard(isOwnRedirect ? asOwnRedirect(draft) : asOrdinary(draft));
    const tls = route.match.host === '' ? undefined : view.tlsOf(route.match.host);
    return {
      ...route,
      hidesWiderHosts: true,
      ...(tls?.secret && profile.importsCertificates && { certificateSecret: tls.secret }),
      ...(!tls && !asksForHttps(route) && { mayLackCertificate: true }),
    };
  }
  return { isRedirected, apply };
}

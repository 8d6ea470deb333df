// Reads an Ingress for an ALB group with `dialect: nginx`, so that it means what it meant to ingress-nginx.
import { LBC } from '../../../annotations/keys.ts';
import { flagOf, nginxReader, readDenyList, translatedReader, valueOf } from '../../../annotations/nginx-dialect.ts';
import type { AnnotationReader } from '../../../annotations/reader.ts';
import { httpsPortsOf } from '../../../annotations/route-options.ts';
import type { Policy } from '../../../core/policy.ts';
import type { DraftRoute } from '../../../core/profile.ts';
import type { Lister } from '../../../core/source.ts';
import { contactOf, describeGroup } from '../../../core/messages.ts';
import { type Findings, quote } from '../../../group/problems.ts';
import type { Ingress } from '../../../kube/ingress.ts';
import { isValidHost } from '../../../routing/host.ts';
import type { Match } from '../../../routing/match.ts';
import type { Transform } from '../../../routing/route-options.ts';
import { UNAVAILABLE } from '../../../routing/route.ts';
import { type BackendScope, resolveBackend } from '../backends.ts';
import { withConditions } from '../conditions.ts';
import { writtenPaths } from '../dialects/paths.ts';
import { takeHttpsRedirect } from '../https-redirect.ts';
import type { Reading } from '../reading.ts';
import { withTlsRedirect } from '../tls-redirect.ts';
import { MAX_ROUTES } from '../written-routes.ts';
import { type CanaryRules, joinedByCanary, readCanaryRules, withOverride } from './canary.ts';
import { giveHostSettings, HostView } from './host-settings.ts';
import { readLocations } from './locations.ts';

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

/** A canary's own routes are never served. They hold the room for what it adds to the routes that it joins. */
function canaryRoutes(drafts: DraftRoute[], { overrides }: CanaryRules): DraftRoute[] {
  return drafts.flatMap(
    ({ key, addressKey, match, namespace, name, action, field, written, order, position, ports, httpsRedirect }) => {
      const route = {
        key,
        addressKey,
        match,
        namespace,
        name,
        action,
        field,
        written,
        order,
        position,
        ports,
        httpsRedirect,
        isCanary: true as const,
      };
      return [...overrides.map((each) => withOverride(route, each)), route];
    },
  );
}

function withCanary(route: DraftRoute, view: HostView, scope: BackendScope): DraftRoute[] {
  const { match, written, aliasOf, solver, field, action } = route;
  const canary =
    written && !solver && action.kind === 'forward' && view.canaryOf({ host: aliasOf ?? match.host, ...written });
  if (!canary) return [route];
  // What is wrong with the canary's Service is reported on the canary.
  const unreported = { ...scope, findings: { problems: [], warnings: [] } };
  const found = resolveBackend(unreported, canary.service, canary.port, field);
  const hasOwnGuard = found && (found.hasBrokenGuard || (found.auth !== undefined && route.auth === undefined));
  return found && !hasOwnGuard ? joinedByCanary(route, canary, found.backend) : [route];
}

export function nginxReading(ingress: Ingress, policy: Policy, lister: Lister, findings: Findings): Reading {
  const { group, profile } = policy;
  const { annotations } = ingress.metadata;
  // If this reader fails, no route may be served.
  const nginx = nginxReader(annotations, findings);
  const reader = translatedReader(annotations, nginx, profile, findings);
  const view = new HostView(ingress, lister.groupIndexes().get(group.metadata.name)?.hostSettings);
  const canaryRules = flagOf(nginx, 'canary') ? readCanaryRules(nginx) : undefined;
  if (!canaryRules) giveHostSettings(ingress, nginx, view);
  const locations = withConditions(readLocations(ingress, nginx, view, canaryRules !== undefined, findings), reader);
  const { routes: written, redirect } = takeHttpsRedirect(locations, reader, {
    listeners: profile.listeners,
    hasDefaultBackend: false,
  });
  const redirectsTls = httpsRedirectTest(nginx, view, policy);
  const ownActions = new Set(written.map(({ action }) => action));
  const hostRewrite = readHostRewrite(nginx);
  const { deniedCidrs, isBroken: hasBrokenDenyList } = readDenyList(annotations, findings);

  /** nginx sends its own redirects before it looks at the client or the protocol. */
  function asRedirect(route: DraftRoute): DraftRoute {
    const hasOwnGuard = `${LBC}inbound-cidrs` in annotations || route.auth !== undefined;
    return hasOwnGuard ? route : { ...route, allowedCidrs: undefined, isGuarded: undefined };
  }

  function withOptions(route: DraftRoute): DraftRoute {
    const { match, action, transforms = [] } = route;
    if (route.solver) return route;
    const tls = match.host === '' ? undefined : view.tlsOf(match.host);
    const onHost = {
      ...route,
      hidesWiderHosts: true as const,
      ...(tls?.secret && profile.importsCertificates && { certificateSecret: tls.secret }),
    };
    const allTransforms = [
      ...transforms,
      ...hostRewrite.filter(({ kind }) => transforms.every((each) => each.kind !== kind)),
    ];
    const guarded = {
      ...onHost,
      ...(deniedCidrs && { deniedCidrs }),
      ...((deniedCidrs ?? hasBrokenDenyList) && { isGuarded: true as const }),
      ...(action.kind === 'forward' && allTransforms.length > 0 && { transforms: allTransforms }),
      ...((nginx.failed || hasBrokenDenyList) && { action: UNAVAILABLE, transforms: undefined }),
    };
    const isNginxRedirect = action.kind === 'redirect' && ownActions.has(action);
    const served = isNginxRedirect
      ? asRedirect(onHost)
      : isRedirected(match)
        ? withTlsRedirect(guarded, profile.listeners)
        : guarded;
    const needsHttps =
      tls ?? served.httpsRedirect ?? served.auth ?? served.certificateArns ?? served.ports ?? served.tlsHosts;
    return needsHttps === undefined ? { ...served, mayLackCertificate: true } : served;
  }

  const isRedirected = (match: Match): boolean => reader.text('listen-ports') === undefined && redirectsTls(match);

  function finish(drafts: DraftRoute[], scope: BackendScope): DraftRoute[] {
    const routes = drafts.map(withOptions);
    if (!canaryRules) {
      const joined: DraftRoute[] = [];
      for (const route of routes) if (joined.length <= MAX_ROUTES) joined.push(...withCanary(route, view, scope));
      return joined.map((route, position) => ({ ...route, position }));
    }
    const isRefused = findings.problems.length > 0;
    for (const path of isRefused ? [] : writtenPaths(ingress)) {
      const { name: service, port: { number, name } = {} } = path.backend.service ?? {};
      const port = number || name;
      if (service && port) view.giveCanary(path, { ...canaryRules, service, port });
    }
    return canaryRoutes(routes, canaryRules);
  }

  return { reader, written, redirect, isRedirected, finish, hostSettings: () => view.use };
}

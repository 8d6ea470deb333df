// Turns a path's backend into the route's action, with the login, the transforms and the listeners that go with it.
import { isDeepStrictEqual } from 'node:util';
import { type HttpsRedirect, type WrittenForward, actionSchema, transformsSchema } from '../../annotations/actions.ts';
import { readAuth } from '../../annotations/auth.ts';
import { LBC } from '../../annotations/keys.ts';
import { httpsPortsOf, redirectOptionsOf } from '../../annotations/route-options.ts';
import { listenersOn } from '../../routing/listeners.ts';
import { type Action, type Backend, type Route, UNAVAILABLE, backendsOf } from '../../routing/route.ts';
import { type RouteOptions, requiresLogin } from '../../routing/route-options.ts';
import { type BackendScope, type ResolvedBackend, actionNameOf, resolveBackend } from './backends.ts';
import { contactOf, describeGroup } from '../../core/messages.ts';
import { problem, quote } from '../../group/problems.ts';
import type { IngressBackend } from '../../kube/ingress.ts';

/** The part of a route that its backend decides. */
export type Destination = RouteOptions & Pick<Route, 'action' | 'isGuarded' | 'hasBackendGuard'>;

const FAIL_CLOSED: Destination = { action: UNAVAILABLE };

type Login = Pick<ResolvedBackend, 'auth' | 'hasBrokenGuard'>;

/** The destination of a route that cannot be built. It counts as guarded if a backend has a login or a broken guard. */
const failClosed = (logins: Partial<Login>[]): Destination =>
  logins.some(({ auth, hasBrokenGuard }) => hasBrokenGuard || requiresLogin(auth))
    ? { ...FAIL_CLOSED, isGuarded: true }
    : FAIL_CLOSED;

/** Reads the login from the Ingress's annotations alone, for an action that has no Service. */
function ingressLogin({ reader }: BackendScope): Login {
  const own = reader.fork();
  return { auth: readAuth(own), hasBrokenGuard: own.failed };
}

/** Resolves the forward action in the annotation `name`. */
function weightedForward(
  scope: BackendScope,
  name: string,
  { targets, stickySeconds }: WrittenForward,
  field: string,
  isSolver: boolean,
): Destination {
  const { group } = scope;
  const reader = scope.reader.fork();
  const to = new Map<string, { backend: Backend; weight: number }>();
  const foreign = new Map<string, { arn: string; weight: number }>();
  const logins = [];
  let missing = false;
  for (const { serviceName, servicePort, targetGroupARN: arn, weight = 1 } of targets) {
    if (serviceName && servicePort) {
      const found = resolveBackend(scope, serviceName, servicePort, field);
      // A missing backend fails the whole route. The others may not be meant to take its share.
      missing ||= !found && weight > 0;
      if (!found) continue;
      logins.push(found);
      to.set(found.backend.key, { backend: found.backend, weight: weight + (to.get(found.backend.key)?.weight ?? 0) });
    } else if (!arn) {
      reader.refuse('Unsupported', name, 'has a targetGroupName, which Braid does not look up. Give targetGroupARN.');
    } else if (group.spec.allow?.includes('TargetGroupArns')) {
      logins.push(ingressLogin(scope));
      foreign.set(arn, { arn, weight: weight + (foreign.get(arn)?.weight ?? 0) });
    } else {
      reader.refuse(
        'Unsupported',
        name,
        `forwards to a target group that could be anybody's, and ${describeGroup(group)} does not allow that. Name a Service, or ask ${contactOf(group)} to add TargetGroupArns to the group's spec.allow.`,
      );
    }
  }
  const auth = logins[0]?.auth;
  if (logins.some((each) => !isDeepStrictEqual(each.auth, auth))) {
    reader.refuse(
      'Invalid',
      name,
      'forwards to backends whose auth annotations differ, and a route has one login. Make them agree.',
    );
  }
  if ([...to.values(), ...foreign.values()].some(({ weight }) => weight > 999)) {
    reader.refuse(
      'Invalid',
      name,
      'names one backend several times, with weights that add up to more than 999. Name it once.',
    );
  }
  if (new Set([...to.values()].map(({ backend }) => backend.settings.protocolVersion)).size > 1) {
    reader.refuse('Invalid', name, 'forwards to backends whose backend-protocol-version differs. Make them agree.');
  }
  if (missing || reader.failed || (!isSolver && logins.some(({ hasBrokenGuard }) => hasBrokenGuard))) {
    return failClosed(logins.length > 0 ? logins : [ingressLogin(scope)]);
  }
  return {
    action: {
      kind: 'forward',
      to: [...to.values()],
      ...(foreign.size > 0 && { foreign: [...foreign.values()] }),
      ...(stickySeconds && { stickySeconds }),
    },
    ...(auth && { auth }),
  };
}

function withLogin(found: Login, chosen: Action, isSolver: boolean): Destination {
  return found.hasBrokenGuard && !isSolver
    ? failClosed([found])
    : { action: chosen, ...(found.auth && { auth: found.auth }) };
}

/** The destination of a route that needs no backend. */
export const ownDestination = (scope: BackendScope, action: Action): Destination =>
  action === UNAVAILABLE ? failClosed([ingressLogin(scope)]) : withLogin(ingressLogin(scope), action, false);

function resolveAction(scope: BackendScope, backend: IngressBackend, field: string, isSolver: boolean): Destination {
  const name = actionNameOf(backend);
  if (name && !scope.profile.loadBalancer) {
    const message = `the port name use-annotation needs an ALB, and ${describeGroup(scope.group)} ${scope.profile.output ? 'is merged into an Ingress' : 'has none'}. Name a port of a Service, or a group that has an ALB.`;
    scope.findings.problems.push(problem('Unsupported', field, message));
    return FAIL_CLOSED;
  }
  if (name && scope.reader.text(name) === undefined) {
    // Argo Rollouts writes its action only once the Ingress exists.
    const message = `the port name use-annotation needs ${LBC}${name}, which is not set, so the route answers 503 until it is. Add it, unless a controller such as Argo Rollouts will.`;
    scope.findings.warnings.push(problem('MissingService', field, message));
    return failClosed([ingressLogin(scope)]);
  }
  if (name) {
    const written = scope.reader.fork().read(name, actionSchema);
    // An action that cannot be read may have been a fixed error, which is a guard.
    if (!written) return { ...FAIL_CLOSED, isGuarded: true };
    return written.kind === 'forward'
      ? weightedForward(scope, name, written, field, isSolver)
      : withLogin(ingressLogin(scope), written, isSolver);
  }
  const { service, resource } = backend;
  const port = service?.port?.number || service?.port?.name;
  if (!service?.name || !port) {
    scope.findings.problems.push(
      resource
        ? problem(
            'Unsupported',
            field,
            `the backend is the resource ${quote(resource.name)}, and Braid routes only to Services. Name a Service.`,
          )
        : problem(
            'Invalid',
            field,
            'the backend is incomplete. Give service.name, and service.port.number or service.port.name.',
          ),
    );
    return FAIL_CLOSED;
  }
  const found = resolveBackend(scope, service.name, port, field);
  if (found) {
    const destination = withLogin(found, { kind: 'forward', to: [{ backend: found.backend, weight: 1 }] }, isSolver);
    return found.hasBackendConfig ? { ...destination, hasBackendGuard: true } : destination;
  }
  // A Service may be created later, and a malformed guard should be refused now.
  return failClosed([ingressLogin(scope)]);
}

/**
 * `isSolver` marks the route of an ACME challenge. It gets no login and no transform, since the certificate authority
 * must reach it as it is.
 */
export function destinationOf(
  scope: BackendScope,
  backend: IngressBackend,
  field: string,
  isSolver: boolean,
): Destination {
  const found = { ...resolveAction(scope, backend, field, isSolver) };
  if (isSolver) return { action: found.action };
  const { group, routeOptions } = scope;
  const reader = scope.reader.fork();
  const transformsName = `transforms.${backend.service?.name}`;
  const rewrites = reader.read(transformsName, transformsSchema);
  if (reader.failed) return found.isGuarded ? found : failClosed([found]);
  if (rewrites?.length && found.action.kind === 'forward') found.transforms = rewrites;
  else if (rewrites?.length && found.action !== UNAVAILABLE) {
    reader.warn(transformsName, 'has no effect on a redirect or a fixed response. Remove it.');
  }

  const http2 = backendsOf(found).some(({ settings }) => settings.protocolVersion !== 'HTTP1');
  if (!found.auth && !http2) return found;
  const httpsPorts = httpsPortsOf(scope.profile);
  const ports = httpsPorts.filter((port) => routeOptions.ports?.includes(port) ?? true);
  // AWS refuses to forward from an HTTP listener to an HTTP/2 or gRPC target group.
  if (ports.length > 0 && http2 && !routeOptions.httpsRedirect) {
    const httpListener = listenersOn(scope.profile.listeners, routeOptions.ports ?? []).find(
      ({ protocol, redirectTo }) => protocol === 'HTTP' && redirectTo === undefined,
    );
    const fault = `has HTTP ${httpListener?.port}, where AWS cannot forward to an HTTP/2 or gRPC backend, so such routes are not on it. Remove that port, or set ssl-redirect.`;
    if (httpListener) reader.warn('listen-ports', fault);
    return { ...found, ports };
  }
  if (ports.length > 0) return found;
  const keyNeedingHttps =
    found.auth?.kind === 'jwt' ? 'jwt-validation' : found.auth ? 'auth-type' : 'backend-protocol-version';
  const noHttpsListener = `needs HTTPS, and ${describeGroup(group)} has no such listener. Name another group, or ask ${contactOf(group)} to add one.`;
  if (httpsPorts.length === 0) reader.refuse('Unsupported', keyNeedingHttps, noHttpsListener);
  else reader.refuse('Invalid', 'listen-ports', `has no HTTPS port, which ${keyNeedingHttps} needs. Add one.`);
  return failClosed([found]);
}

/**
 * The destination of a route that only redirects to HTTPS, and so is only on the fragment's HTTP listeners. Returns
 * undefined if there are none, and the caller then reads the redirect like any other action.
 */
export function httpsRedirectDestination(
  { profile, routeOptions }: BackendScope,
  redirect: HttpsRedirect,
): Destination | undefined {
  const httpListener = listenersOn(profile.listeners, routeOptions.ports).filter(({ protocol }) => protocol === 'HTTP');
  if (httpListener.length === 0) return undefined;
  const { port, status, query } = redirect;
  return {
    action: { kind: 'redirect', status, protocol: 'HTTPS', port: String(port), ...(query !== undefined && { query }) },
    ports: httpListener.map((listener) => listener.port).toSorted((a, b) => a - b),
    httpsRedirect: port,
    httpsRedirectOptions: redirectOptionsOf(redirect).httpsRedirectOptions,
  };
}

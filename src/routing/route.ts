// A route is one host and path of a fragment, with what happens to its requests. Sources make routes, and targets serve
// them.
import type { Host } from './host.ts';
import { portsOverlap } from './listeners.ts';
import type { Match } from './match.ts';
import type { Path } from './path.ts';
import type { Rank } from './rank.ts';
import type { BackendSettings, RouteOptions } from './route-options.ts';

/** One port of one Service, as the Service stands now. */
export interface Backend {
  /**
   * The key is equal for backends that can share a target group. Targets store its hash, so its form must never change.
   */
  key: string;
  namespace: string;
  service: string;
  /**
   * The number of the Service's port. It is a name only in offline commands, where there is no Service to look it up
   * in.
   */
  port: number | string;
  /** The name under which EndpointSlices list the port; empty if it has none. */
  portName: string;
  targetPort: number | string;
  nodePort?: number;
  settings: BackendSettings;
}

export type Action =
  | {
      kind: 'forward';
      to: { backend: Backend; weight: number }[];
      /** Target groups that Braid does not manage. The group must list `TargetGroupArns` in `spec.allow`. */
      foreign?: { arn: string; weight: number }[];
      /** Keeps a client with the backend that it first reached. */
      stickySeconds?: number;
    }
  /** In a redirect, a part that is absent stays as in the request. Values may hold ALB keywords such as `#{host}`. */
  | {
      kind: 'redirect';
      status: 301 | 302;
      protocol?: string;
      host?: string;
      port?: string;
      path?: string;
      query?: string;
    }
  /** A fixed answer. A route that cannot be built answers 503, so that it never falls through to a wider one. */
  | { kind: 'respond'; status: number; body?: string; contentType?: string };

/** The action of a route that cannot be built. */
export const UNAVAILABLE: Action = { kind: 'respond', status: 503 };

/**
 * An amount of something that the target has only so much of, such as rules. Requests that have the same key are met by
 * the same thing, and count once.
 */
export interface ResourceRequest {
  resource: string;
  key: string;
  amount: number;
}

/** How another controller treats a route. The routes of admission-only groups have these, and those of the dialect nginx some. */
export interface ForeignTraits {
  /** The kind of the object that has the route, unless that is an Ingress. */
  apiKind?: string;
  rank?: Rank;
  /** The key of the route's host and path without its conditions. Routes with the same one count once for the quota. */
  addressKey?: string;
  /** The annotations of the route's object that act on every route of its host, whoever has written those. */
  hostWideKeys?: string[];
  /** Set if no request for the route's host ever falls through to a wildcard host. */
  hidesWiderHosts?: true;
  /** Set if the route gets no requests of its own, but a share of those of any route with the very same match. */
  isCanary?: true;
}

/** The part of a route that admission needs to find conflicts and count quota. Ledgers store routes in this form. */
export interface RouteClaim extends ForeignTraits {
  /** The value of `matchKey(match)`. */
  key: string;
  match: Match;
  /** The sorted ports of the route's listeners, or absent for all. The key and the ports together identify a route. */
  ports?: number[];
  namespace: string;
  /** The fragment's name. */
  name: string;
  resourceRequests: ResourceRequest[];
  /** The namespaces, by name or glob, that may serve narrower routes inside this one. */
  shareWith?: string[];
  /** Set if the route answers a cert-manager HTTP-01 challenge. */
  solver?: true;
  /**
   * For a merged Ingress: the Secret in the route's namespace that has its certificate, and the hosts that it is for.
   */
  tls?: { secret: string; hosts: string[] };
}

/** The requests of a route that one of its group's `requirements` decides on, where the route is wider than that. */
export interface RequirementPart {
  /** The host may be a deep wildcard. */
  host: Host;
  path: Path;
  /** True if the route lacks the required guard, and so answers 403 here. False for an exception to a later part. */
  isClosed: boolean;
}

/** One host and one path of a fragment. */
export interface Route extends RouteClaim, RouteOptions {
  action: Action;
  /** Where the route is written: `spec.rules[0].http.paths[1].path`. */
  field: string;
  /** Where the host is written, if that is not beside the path, as in an Ingress's rule. */
  hostField?: string;
  /** The field that names the Secret in `tls`. */
  tlsField?: string;
  /** The path as the fragment writes it. A default backend has none, nor has a route that an annotation adds. */
  written?: { path: string; pathType: string };
  /** The fragment's annotations that are copied to a merged Ingress, by key. Each value is a list. */
  carried?: Record<string, string[]>;
  /** Set if the route was given a guard (a login, an allow-list or a fixed error), even one that cannot be built. */
  isGuarded?: true;
  /** Set if the backend may have a guard that only the target can read, such as IAP in a BackendConfig. */
  hasBackendGuard?: true;
  /**
   * Set for a closure, which no fragment wrote. A closure answers 403 or 503 in place of a guarded route that is not
   * served, so that its requests do not fall to a wider route. Its `key` is never that of a written route.
   */
  isClosure?: true;
  /** Set if the route answers 503 for now, and has asked for a login. */
  hasPendingLogin?: true;
  /** The first part that has a request decides on it. The route's own action takes the requests that are in none. */
  requirementParts?: RequirementPart[];
  /**
   * Set if a requirement asks for a login that only the target can see, such as IAP. It says what the target must do
   * with the route if the backend has none.
   */
  withoutBackendLogin?: 'close' | 'flag';
  /** Set if no fragment of the group asks for the route any more, and it is served only a while longer. */
  isKept?: true;
  /**
   * Set for a route that no request can match. It names the backends of a route that waits to take over from another
   * namespace's, because the target checks the health of a backend only while some route names it.
   */
  isHealthProbe?: true;
  /** Set if Braid made this route by repeating one that has conditions on a longer path of the same fragment. */
  isCopy?: true;
  /** On a host where nginx tries regular expressions in turn, the path as written, which decides the route's turn. */
  regexText?: string;
  /**
   * With the dialect nginx, what gives rise to a route that is no path of its Ingress: a path's `slash` at its end, the
   * `default backend`, `app-root`, the host's `www` twin, or the `host` itself, which answers 404.
   */
  impliedBy?: 'slash' | 'default backend' | 'app-root' | 'www' | 'host';
  /** For a route on an alias, the host whose route it repeats. */
  aliasOf?: Host;
  /** The fragment's `group.order`, which decides between routes that are equally specific. Lower comes first. */
  order: number;
  /** The route's position among the fragment's routes, as they are written. */
  position: number;
}

/** Names an object. `apiKind` is set for the kinds of the Gateway API, and never for an Ingress. */
export interface ObjectName {
  namespace: string;
  name: string;
  apiKind?: string;
}

/** The key of a fragment, or of any namespaced object: `namespace/name`, or `namespace/HTTPRoute/name`. */
export const keyOf = ({ namespace, name, apiKind }: ObjectName): string =>
  apiKind ? `${namespace}/${apiKind}/${name}` : `${namespace}/${name}`;

export function nameInKey(key: string): ObjectName {
  const [namespace = '', second = '', third] = key.split('/');
  return third === undefined ? { namespace, name: second } : { namespace, name: third, apiKind: second };
}

export const kindOf = ({ apiKind }: ObjectName): string => apiKind ?? 'Ingress';

/** A tenant's object as messages name it: `Ingress shop/web`. */
export const describeObject = (object: ObjectName): string => `${kindOf(object)} ${object.namespace}/${object.name}`;

export const backendsOf = ({ action }: Pick<Route, 'action'>): Backend[] =>
  action.kind === 'forward' ? action.to.map(({ backend }) => backend) : [];

/** Whether two routes have the very same match on some listener, where only one of them can serve. */
export const isSameRoute = (a: Pick<RouteClaim, 'key' | 'ports'>, b: Pick<RouteClaim, 'key' | 'ports'>): boolean =>
  a.key === b.key && portsOverlap(a.ports, b.ports);

/** The first of each fragment's routes, on which to report something that concerns the whole fragment. */
export const firstRoutePerFragment = (routes: Iterable<Route>): Route[] => [
  ...new Map([...routes].toReversed().map((route) => [keyOf(route), route])).values(),
];

/** The backends that get a share of the route's requests. */
export const weightedBackendsOf = ({ action }: Route): Backend[] =>
  action.kind === 'forward' ? action.to.flatMap(({ backend, weight }) => (weight > 0 ? backend : [])) : [];

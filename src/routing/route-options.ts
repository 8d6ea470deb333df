// How a route is served, beyond where its requests go. All of it comes from annotations.

/** What the load balancer needs to know of a backend. One Service port with two sets of settings is two backends. */
export interface BackendSettings {
  targetType: 'ip' | 'instance';
  /** With the target type `instance`, only nodes that have these labels are targets. */
  nodeLabels: Record<string, string>;
  protocol: 'HTTP' | 'HTTPS';
  protocolVersion: 'HTTP1' | 'HTTP2' | 'GRPC';
  healthCheck: {
    /**
     * If absent, checks go to the traffic port. A name is that of a Service port, and is looked up in its
     * EndpointSlices.
     */
    port?: number | string;
    protocol: 'HTTP' | 'HTTPS';
    path: string;
    intervalSeconds: number;
    timeoutSeconds: number;
    healthyThreshold: number;
    unhealthyThreshold: number;
    /** `200`, `200,201` or `200-299`; gRPC codes for a gRPC backend. */
    successCodes: string;
  };
  attributes: Record<string, string>;
  tags: Record<string, string>;
}

/**
 * The defaults of the AWS Load Balancer Controller, on which Ingresses written for it rely. Only the target type
 * differs.
 */
export const DEFAULT_BACKEND_SETTINGS: BackendSettings = {
  targetType: 'ip',
  nodeLabels: {},
  protocol: 'HTTP',
  protocolVersion: 'HTTP1',
  healthCheck: {
    protocol: 'HTTP',
    path: '/',
    intervalSeconds: 15,
    timeoutSeconds: 5,
    healthyThreshold: 2,
    unhealthyThreshold: 2,
    successCodes: '200',
  },
  attributes: {},
  tags: {},
};

interface Session {
  onUnauthenticated: 'authenticate' | 'allow' | 'deny';
  scope: string;
  cookie: string;
  timeoutSeconds: number;
  extraParams: Record<string, string>;
}

export type Auth =
  | (Session & {
      kind: 'oidc';
      issuer: string;
      authorizationEndpoint: string;
      tokenEndpoint: string;
      userInfoEndpoint: string;
      /** A Secret in the fragment's namespace, with the keys `clientID` (or `clientId`) and `clientSecret`. */
      secretName: string;
    })
  | (Session & { kind: 'cognito'; userPoolArn: string; clientId: string; domain: string })
  | { kind: 'jwt'; jwksEndpoint: string; issuer: string; claims: { format: string; name: string; values: string[] }[] };

/** False for a login that lets unauthenticated requests through, which guards nothing. */
export const requiresLogin = (auth: Auth | undefined): auth is Auth =>
  auth !== undefined && (auth.kind === 'jwt' || auth.onUnauthenticated !== 'allow');

export interface Transform {
  kind: 'url-rewrite' | 'host-header-rewrite';
  regex: string;
  replace: string;
}

/** The options of one route. An option that is absent was not asked for. */
export interface RouteOptions {
  /** The ports of the listeners that the route is served on. If absent, it is on all of the group's listeners. */
  ports?: number[];
  /** On HTTP listeners, the route only redirects to the HTTPS listener on this port. */
  httpsRedirect?: number;
  /** Set if `httpsRedirect` follows from `spec.tls`, and not from an annotation. */
  redirectsForTls?: true;
  /** Set if the HTTPS redirect is not a 301 that keeps the query. */
  httpsRedirectOptions?: { status: 301 | 302; query?: string };
  /** The ports of the listeners on which the route's action cannot be built. The route answers 503 there. */
  closedPorts?: number[];
  /** The allow-list. Any other client gets a 403, and never falls through to a wider route. */
  allowedCidrs?: string[];
  /** The deny-list. These clients get a 403, even if the allow-list has them. */
  deniedCidrs?: string[];
  /** The login. Only HTTPS listeners can check one, so on HTTP the route redirects, or else answers 403. */
  auth?: Auth;
  transforms?: Transform[];
  /** Tags for the route's listener rules. */
  tags?: Record<string, string>;
  /**
   * Each certificate must cover one of the fragment's hosts, unless the fragment has a rule with no host. If this is
   * absent, certificates are discovered by host.
   */
  certificateArns?: string[];
  /** The Secret in the route's namespace whose certificate is to be imported for its hosts. */
  certificateSecret?: string;
  /** Set if the route does not ask for HTTPS. It is on those listeners too, with whatever certificate there is. */
  mayLackCertificate?: true;
  /** For a route with no host, the hosts of `spec.tls`, for which certificates are discovered. */
  tlsHosts?: string[];
}

/** The most that an ALB takes as one weight. */
export const MAX_WEIGHT = 999;
/** An ALB's default and its limit for the life of a cookie that keeps a client with one target. */
export const DEFAULT_STICKY_SECONDS = 86_400;
export const MAX_STICKY_SECONDS = 604_800;
/** An ALB's idle timeout by default, which is also nginx's for reads and writes. */
export const DEFAULT_IDLE_SECONDS = 60;

// The keys of the two controllers that are built on nginx.
import { NGINX, SHARED_PREFIX } from '../keys.ts';
import { type Controller, EVERYBODY, FALSE, beside, guard, oneOf, refused, tuning } from '../table-row.ts';
import * as features from '../features.ts';

export const ingressNginx: Controller = {
  name: 'ingress-nginx',
  prefixes: [NGINX, SHARED_PREFIX],
  rows: [
    guard('auth-tls-secret auth-tls-verify-client auth-tls-*', features.CLIENT_CERTIFICATES),
    guard('auth-url auth-type auth-secret auth-signin auth-snippet auth-*', features.LOGIN),
    guard('enable-global-auth', features.LOGIN, { off: FALSE }),
    beside('auth-url auth-type enable-global-auth', 'satisfy', features.LOGIN),
    guard('whitelist-source-range allowlist-source-range', features.ALLOW_LIST, { off: EVERYBODY }),
    guard('denylist-source-range', features.DENY_LIST),
    guard('configuration-snippet server-snippet stream-snippet', features.RAW_CONFIG),
    guard('enable-modsecurity enable-owasp-core-rules', features.FIREWALL, { off: FALSE }),
    guard('modsecurity-snippet', features.FIREWALL),
    guard('ssl-passthrough', features.CLIENT_CERTIFICATES, { off: FALSE }),
    guard('proxy-ssl-secret', features.BACKEND_TLS),
    refused('proxy-ssl-verify', features.BACKEND_TLS, { off: oneOf('off', 'false') }),
    beside(
      'proxy-ssl-secret backend-protocol',
      'proxy-ssl-verify-depth proxy-ssl-name proxy-ssl-server-name proxy-ssl-ciphers proxy-ssl-protocols',
      features.BACKEND_TLS,
    ),
    refused('backend-protocol', features.BACKEND_PROTOCOL, { off: oneOf('HTTP', 'h1') }),
    refused('secure-backends grpc-backend', features.BACKEND_PROTOCOL, { off: FALSE }),
    beside('backend-protocol', 'fastcgi-index fastcgi-params-configmap', features.BACKEND_PROTOCOL),
    refused('use-regex', features.PATH_SYNTAX, { merged: 'closed', off: FALSE, changesMatching: true }),
    refused('rewrite-target', features.REWRITE, { changesMatching: true }),
    beside('rewrite-target', 'x-forwarded-prefix', features.HEADERS),
    refused('upstream-vhost', features.HOST_REWRITE),
    refused('server-alias', features.ALIAS, { changesMatching: true }),
    refused('ssl-redirect', features.HTTPS_ONLY, { off: FALSE, https: 'withTls' }),
    refused('force-ssl-redirect', features.HTTPS_ONLY, { off: FALSE, https: 'always' }),
    refused('permanent-redirect temporal-redirect app-root', features.REDIRECT),
    refused('from-to-www-redirect', features.REDIRECT, { off: FALSE, changesMatching: true }),
    beside('permanent-redirect temporal-redirect', 'permanent-redirect-code temporal-redirect-code', features.REDIRECT),
    refused('canary', features.SPLIT, { merged: 'closed', off: FALSE }),
    beside(
      'canary',
      'canary-weight canary-weight-total canary-by-header canary-by-header-value canary-by-header-pattern canary-by-cookie',
      features.SPLIT,
    ),
    refused('affinity', features.STICKINESS, { off: oneOf('false', 'none') }),
    refused('upstream-hash-by', features.STICKINESS),
    refused('enable-cors', features.CORS, { off: FALSE }),
    // HAProxy's controllers read these under the shared prefix, and call the switch cors-enable.
    beside(
      'enable-cors cors-enable',
      'cors-allow-origin cors-allow-methods cors-allow-headers cors-allow-credentials cors-expose-headers cors-max-age',
      features.CORS,
    ),
    refused('custom-headers', features.HEADERS),
    refused('proxy-redirect-from proxy-cookie-domain proxy-cookie-path', features.HEADERS, { off: oneOf('off') }),
    beside('proxy-redirect-from', 'proxy-redirect-to', features.HEADERS),
    refused('custom-http-errors default-backend', features.ERROR_PAGES),
    refused('limit-rps limit-rpm limit-connections global-rate-limit', features.RATE_LIMIT, { off: oneOf('0') }),
    beside(
      'limit-rps limit-rpm limit-connections global-rate-limit',
      'limit-burst-multiplier limit-allowlist limit-whitelist global-rate-limit-*',
      features.RATE_LIMIT,
    ),
    refused('mirror-target', features.MIRROR),
    beside('mirror-target', 'mirror-host mirror-request-body', features.MIRROR),
    tuning(
      `affinity-mode affinity-canary-behavior session-cookie-name session-cookie-* upstream-hash-by-subset
      upstream-hash-by-subset-size`,
      'Details of stickiness.',
    ),
    tuning(
      `client-body-buffer-size proxy-body-size proxy-buffer-size proxy-buffering proxy-buffers-number
      proxy-busy-buffers-size proxy-max-temp-file-size proxy-request-buffering proxy-connect-timeout proxy-read-timeout
      proxy-send-timeout proxy-http-version proxy-next-upstream proxy-next-upstream-timeout proxy-next-upstream-tries
      connection-proxy-header http2-push-preload service-upstream load-balance limit-rate limit-rate-after ssl-ciphers
      ssl-prefer-server-ciphers preserve-trailing-slash use-port-in-redirects relative-redirects
      disable-proxy-intercept-errors enable-access-log enable-rewrite-log enable-opentelemetry
      opentelemetry-operation-name opentelemetry-trust-incoming-span enable-opentracing opentracing-trust-incoming-span
      modsecurity-transaction-id`,
    ),
  ],
};

export const nginxInc: Controller = {
  name: 'F5 NGINX Ingress Controller',
  prefixes: ['nginx.org/', 'nginx.com/'],
  rows: [
    guard('basic-auth-secret jwt-key jwt-*', features.LOGIN),
    beside('basic-auth-secret', 'basic-auth-realm', features.LOGIN),
    guard('location-snippets server-snippets policies', features.RAW_CONFIG),
    refused('path-regex', features.PATH_SYNTAX, { merged: 'closed', changesMatching: true }),
    refused('rewrites rewrite-target', features.REWRITE, { changesMatching: true }),
    refused('app-root', features.REDIRECT),
    refused('ssl-redirect', features.HTTPS_ONLY, { off: FALSE, https: 'withTls' }),
    refused('redirect-to-https', features.HTTPS_ONLY, { off: FALSE, https: 'always' }),
    refused('listen-ports listen-ports-ssl', features.EXPOSURE),
    refused('ssl-services grpc-services', features.BACKEND_PROTOCOL),
    refused('sticky-cookie-services', features.STICKINESS),
    refused('proxy-hide-headers proxy-pass-headers proxy-set-headers add-header', features.HEADERS),
    refused('limit-req-rate', features.RATE_LIMIT),
    beside('limit-req-rate', 'limit-req-*', features.RATE_LIMIT),
    guard('mergeable-ingress-type', features.INHERITED, { off: oneOf('master') }),
    tuning(
      `proxy-connect-timeout proxy-read-timeout proxy-send-timeout client-max-body-size client-body-buffer-size
      proxy-buffering proxy-buffers proxy-buffer-size proxy-busy-buffers-size proxy-max-temp-file-size
      proxy-next-upstream* server-tokens hsts hsts-* http-redirect-code ssl-ciphers ssl-prefer-server-ciphers lb-method
      websocket-services keepalive max-fails max-conns fail-timeout upstream-zone-size use-cluster-ip health-checks
      health-checks-* slow-start`,
    ),
  ],
};

export const appProtect: Controller = {
  name: 'F5 App Protect and NGINX Service Mesh',
  prefixes: ['appprotect.f5.com/', 'appprotectdos.f5.com/', 'nsm.nginx.com/'],
  rows: [
    guard('app-protect-enable', features.FIREWALL, { off: FALSE }),
    guard('app-protect-dos-resource', features.FIREWALL),
    beside('app-protect-enable', 'app-protect-policy', features.FIREWALL),
    guard('internal-route', features.EXPOSURE, { off: FALSE }),
    tuning('app-protect-security-log*', "The firewall's log."),
  ],
};

// The keys that Braid itself reads: its own, ingress-merge's and the AWS Load Balancer Controller's.
import * as features from '../features.ts';
import { GROUP_SETTINGS, type GroupSetting } from '../group-settings.ts';
import { BRAID, LBC, MERGE } from '../keys.ts';
import { type Controller, FALSE, guard, type Row, row, tuning } from '../table-row.ts';

/** Honoured on an ALB. A merged Ingress cannot do without it. */
const routing = (names: string, note: string, details?: Partial<Row>): Row =>
  row('honoured', names, note, { merged: 'closed', feature: features.NEEDS_ALB, ...details });

/** Honoured on an ALB, also on a Service. A merged Ingress can do without it. */
const backendTuning = (names: string, note: string): Row =>
  row('honoured', names, note, { merged: 'warned', onService: true });

/** Compared with the group's `spec.alb`. */
export const setting = (names: string, key: GroupSetting, details?: Partial<Row>): Row =>
  row('setting', names, `\`${key.field}\`.`, { merged: 'warned', setting: key, ...details });

const NONE = { pattern: /^none$/, shown: '`none`' };
export const AS_SCHEME: Partial<Row> = { merged: 'closed', placement: true, feature: features.EXPOSURE };
export const AS_FIREWALL: Partial<Row> = { merged: 'closed', guard: true, off: NONE, feature: features.FIREWALL };
export const AS_SECURITY_GROUPS: Partial<Row> = { ...AS_FIREWALL, feature: features.ALLOW_LIST };

/** Unsupported on every target. */
const unbuilt = (names: string, feature: features.Feature, details?: Partial<Row>): Row =>
  row('closed', names, feature.name, { feature, ...details });

export const braid: Controller = {
  name: 'Braid',
  prefixes: [BRAID],
  rows: [
    row('honoured', 'group', 'Names the group.', { placement: true }),
    row(
      'honoured',
      'share-with',
      "The namespaces that may serve narrower routes inside this fragment's: names or globs.",
    ),
    row('honoured', 'problem', 'Written by Braid while the fragment has a problem.'),
    row('honoured', 'state', 'Written by Braid, for `braid wait`: whether the fragment as now stored is served.'),
  ],
};

export const ingressMerge: Controller = {
  name: 'ingress-merge',
  prefixes: [MERGE],
  rows: [
    row('honoured', 'config', 'Names the group.', { placement: true }),
    row('honoured', 'priority', 'Breaks ties, higher first.'),
    tuning('result', "It marks ingress-merge's output."),
  ],
};

export const aws: Controller = {
  name: 'AWS Load Balancer Controller',
  prefixes: [LBC],
  readsServices: true,
  rows: [
    row('honoured', 'group.name', 'Names the group.', { placement: true }),
    row('honoured', 'group.order', 'Breaks ties, lower first: -1000 to 1000.'),
    routing('actions.*', 'A weighted forward, a redirect or a fixed response, for the port name `use-annotation`.', {
      namesBackends: true,
    }),
    routing(
      'conditions.*',
      'Headers, methods, queries and sources narrow a route. Hosts and paths add routes. No `regexValues`.',
      { namesBackends: true, guard: true, changesMatching: true },
    ),
    routing('transforms.*', 'At most one rewrite of the URL and one of the Host header.', {
      namesBackends: true,
      changesMatching: true,
    }),
    routing('listen-ports', "Picks among the group's listeners. Absent: all of them."),
    routing('ssl-redirect', "This fragment's routes redirect from HTTP to the HTTPS listener of this port.", {
      feature: features.HTTPS_ONLY,
    }),
    routing(
      'certificate-arn',
      'In place of discovery by host. With no `listen-ports` and no redirect, it means HTTPS only.',
    ),
    routing('inbound-cidrs', "Other clients get a 403 on this fragment's routes.", {
      guard: true,
      feature: features.ALLOW_LIST,
    }),
    routing('jwt-validation', 'Needs HTTPS. Not together with `auth-type`.', { guard: true, feature: features.LOGIN }),
    routing('auth-type', '`none`, `oidc` or `cognito`. Needs HTTPS.', {
      guard: true,
      onService: true,
      off: NONE,
      feature: features.LOGIN,
    }),
    routing(
      'auth-idp-oidc auth-idp-cognito',
      "The provider. Needs `auth-type`. A Secret is one of the fragment's namespace.",
      { guard: true, onService: true, feature: features.LOGIN },
    ),
    {
      ...backendTuning('auth-on-unauthenticated-request', 'What becomes of a client that has not logged in.'),
      guard: true,
    },
    backendTuning('auth-scope auth-session-cookie auth-session-timeout', 'The login session.'),
    routing('backend-protocol', '`HTTP` (default) or `HTTPS`.', {
      onService: true,
      off: { pattern: /^HTTP$/, shown: '`HTTP`' },
      feature: features.BACKEND_PROTOCOL,
    }),
    routing(
      'backend-protocol-version',
      '`HTTP1` (default), `HTTP2` or `GRPC`. The last two are served on HTTPS only.',
      {
        onService: true,
        off: { pattern: /^HTTP1$/, shown: '`HTTP1`' },
        feature: features.BACKEND_PROTOCOL,
      },
    ),
    backendTuning('target-type', "`ip` or `instance`, which needs a node port. Default: the group's `targetType`."),
    backendTuning('target-node-labels', 'Picks the nodes of instance targets.'),
    backendTuning('target-group-attributes', "By AWS's keys."),
    backendTuning(
      'tags',
      "Up to 30, for the fragment's own rules and target groups. A Service's are merged in by key, and the group's win.",
    ),
    backendTuning(
      `healthcheck-port healthcheck-protocol healthcheck-path healthcheck-interval-seconds healthcheck-timeout-seconds
      healthy-threshold-count unhealthy-threshold-count success-codes`,
      "The health check, within AWS's ranges.",
    ),
    setting('scheme', GROUP_SETTINGS.scheme, AS_SCHEME),
    setting('wafv2-acl-arn', GROUP_SETTINGS['wafv2-acl-arn'], AS_FIREWALL),
    setting('wafv2-acl-name', GROUP_SETTINGS['wafv2-acl-name'], AS_FIREWALL),
    setting('security-groups', GROUP_SETTINGS['security-groups'], AS_SECURITY_GROUPS),
    ...(
      [
        'load-balancer-name',
        'ip-address-type',
        'ssl-policy',
        'subnets',
        'load-balancer-attributes',
        'listener-attributes.*',
      ] as const
    ).map((name) => setting(name, GROUP_SETTINGS[name])),
    guard('security-group-prefix-lists', features.PREFIX_LISTS),
    guard('mutual-authentication', features.CLIENT_CERTIFICATES, {
      off: { pattern: /^\s*\[(?![^]*"mode"\s*:\s*"(?!off"))[^\\]*\]\s*$/i, shown: 'mode `off` on every port' },
    }),
    guard('waf-acl-id web-acl-id', features.FIREWALL, { off: NONE, note: 'WAF Classic.' }),
    unbuilt('use-regex-path-match', features.PATH_SYNTAX, { off: FALSE, changesMatching: true }),
    unbuilt('enable-frontend-nlb', features.NOT_HTTP, { off: FALSE }),
    unbuilt('customer-owned-ipv4-pool target-control-port.*', features.NOT_BUILT),
    tuning('frontend-nlb-*', 'Braid builds no network load balancer.'),
    tuning('manage-backend-security-group-rules multi-cluster-target-group', 'Not up to a fragment.'),
    tuning('create-acm-cert acm-pca-arn', 'Braid finds certificates, and issues none.'),
    tuning('ipam-ipv4-pool-id minimum-load-balancer-capacity shield-advanced-protection', 'Braid does not set this.'),
    tuning('dry-run-plan', "That controller's output."),
  ],
};

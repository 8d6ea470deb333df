// The annotations of ingress-nginx that a group with `dialect: nginx` honours. Those that the AWS Load Balancer Controller
// has too are translated into its annotations here. The others shape routes, and sources/ingress/nginx/ reads them.
import * as z from 'zod';
import { type Findings, quote } from '../group/problems.ts';
import type { Profile } from '../core/profile.ts';
import { LBC, NGINX, SHARED_PREFIX } from './keys.ts';
import { AnnotationReader } from './reader.ts';
import { cidrs } from './route-options.ts';
import { FALSE, TRUE } from './table-row.ts';
import { DEFAULT_IDLE_SECONDS, DEFAULT_STICKY_SECONDS, MAX_STICKY_SECONDS } from '../routing/route-options.ts';

const ALLOW_LISTS = ['allowlist-source-range', 'whitelist-source-range'];
const DENY_LIST = 'denylist-source-range';

export const HONOURED_NGINX_NAMES = [
  ...ALLOW_LISTS,
  DENY_LIST,
  ...`use-regex rewrite-target upstream-vhost server-alias ssl-redirect force-ssl-redirect preserve-trailing-slash
  permanent-redirect permanent-redirect-code temporal-redirect temporal-redirect-code app-root from-to-www-redirect
  canary canary-weight canary-weight-total canary-by-header canary-by-header-value canary-by-header-pattern canary-by-cookie
  affinity session-cookie-max-age session-cookie-expires load-balance backend-protocol proxy-read-timeout proxy-send-timeout`.split(
    /\s+/,
  ),
];

/** ingress-nginx has long stopped reading its old prefix. A list of clients is honoured there all the same, as a guard. */
const HONOURED_KEYS = new Set([
  ...HONOURED_NGINX_NAMES.map((name) => NGINX + name),
  ...[...ALLOW_LISTS, DENY_LIST].map((name) => SHARED_PREFIX + name),
]);

export const isReadByNginxDialect = (key: string): boolean => HONOURED_KEYS.has(key);

/** Reads the keys under ingress-nginx's prefix. */
export const nginxReader = (annotations: Record<string, string>, findings: Findings): AnnotationReader =>
  new AnnotationReader(annotations, findings, undefined, { prefix: NGINX });

/** The value without the spaces around it. Undefined if that leaves nothing. */
export const valueOf = (reader: AnnotationReader, name: string): string | undefined =>
  reader.text(name)?.trim() || undefined;

/** Reads a switch. ingress-nginx takes a value that is neither true nor false to be absent. */
export function flagOf(reader: AnnotationReader, name: string): boolean | undefined {
  const value = valueOf(reader, name);
  if (value === undefined || TRUE.pattern.test(value) || FALSE.pattern.test(value))
    return value === undefined ? undefined : TRUE.pattern.test(value);
  reader.warn(name, `is ${quote(value)}, which is neither true nor false, and so changes nothing. Correct it.`);
  return undefined;
}

/** Reads a whole number. ingress-nginx takes any other value to be absent. */
export function numberOf(reader: AnnotationReader, name: string): number | undefined {
  const value = valueOf(reader, name);
  if (value === undefined || /^\d{1,15}$/.test(value)) return value === undefined ? undefined : Number(value);
  reader.warn(name, `is ${quote(value)}, which is no whole number, and so changes nothing. Correct it.`);
  return undefined;
}

/** nginx also takes a bare address, and a list over several lines. */
export const asCidrs = (text: string): string =>
  text
    .split(',')
    .map((item) => item.trim())
    .map((item) => (item === '' || item.includes('/') ? item : `${item}/${item.includes(':') ? 128 : 32}`))
    .join();

/** The key of the first of these annotations that is set, under the present prefix or else the old one. */
const firstKeyOf = (annotations: Record<string, string>, names: string[]): string | undefined =>
  [NGINX, SHARED_PREFIX].flatMap((prefix) => names.map((name) => prefix + name)).find((key) => key in annotations);

const denyList = z.string().transform(asCidrs).pipe(cidrs);

/** `isBroken` says that the Ingress has a deny-list which cannot be read. */
export function readDenyList(annotations: Record<string, string>, findings: Findings) {
  const key = firstKeyOf(annotations, [DENY_LIST]);
  const reader = new AnnotationReader(annotations, findings, undefined, { prefix: '' });
  return { deniedCidrs: key === undefined ? undefined : reader.read(key, denyList), isBroken: reader.failed };
}

/** An annotation of the AWS Load Balancer Controller, by its name, and the key that it was translated from. */
interface Translation {
  name: string;
  value: string;
  from?: string;
}

const PROTOCOLS = new Map([
  ['HTTP', ['HTTP', 'HTTP1']],
  ['HTTPS', ['HTTPS', 'HTTP1']],
  ['GRPC', ['HTTP', 'GRPC']],
  ['GRPCS', ['HTTPS', 'GRPC']],
]);

function protocolOf(reader: AnnotationReader): Translation[] {
  const written = valueOf(reader, 'backend-protocol');
  if (written === undefined) return [];
  const [protocol, version] = PROTOCOLS.get(written.toUpperCase()) ?? [];
  const from = `${NGINX}backend-protocol`;
  if (protocol && version)
    return [
      { name: 'backend-protocol', value: protocol, from },
      { name: 'backend-protocol-version', value: version, from },
    ];
  reader.refuse(
    'Unsupported',
    'backend-protocol',
    `is ${quote(written)}, and an ALB speaks only HTTP, HTTPS, GRPC or GRPCS to a backend. Choose one of those, or put a proxy before the backend.`,
  );
  return [];
}

function stickinessOf(reader: AnnotationReader): string[] {
  const affinity = valueOf(reader, 'affinity');
  if (affinity !== 'cookie') {
    if (affinity !== undefined)
      reader.warn('affinity', `is ${quote(affinity)}, and only "cookie" does anything. Remove it.`);
    return [];
  }
  const asked = numberOf(reader, 'session-cookie-max-age') || numberOf(reader, 'session-cookie-expires');
  const seconds = Math.min(asked || DEFAULT_STICKY_SECONDS, MAX_STICKY_SECONDS);
  const difference = `keeps a client on its pod for ${seconds} seconds, by the ALB's own cookie AWSALB. Clients get a new pod once, when DNS moves.`;
  reader.warn('affinity', difference, 'Approximated');
  return ['stickiness.enabled=true', 'stickiness.type=lb_cookie', `stickiness.lb_cookie.duration_seconds=${seconds}`];
}

function algorithmOf(reader: AnnotationReader): string[] {
  const algorithm = valueOf(reader, 'load-balance') ?? 'round_robin';
  if (algorithm === 'round_robin') return [];
  if (algorithm !== 'ewma') {
    reader.warn('load-balance', `is ${quote(algorithm)}, which ingress-nginx does not know either. Remove it.`);
    return [];
  }
  reader.warn(
    'load-balance',
    'is "ewma", for which an ALB picks the pod with the fewest open requests.',
    'Approximated',
  );
  return ['load_balancing.algorithm.type=least_outstanding_requests'];
}

function checkTimeouts(reader: AnnotationReader, { loadBalancer }: Profile): void {
  const idle = Number(loadBalancer?.attributes?.['idle_timeout.timeout_seconds'] ?? DEFAULT_IDLE_SECONDS);
  for (const name of ['proxy-read-timeout', 'proxy-send-timeout']) {
    const seconds = numberOf(reader, name) ?? idle;
    if (seconds === idle) continue;
    const remedy =
      seconds > idle
        ? " If that is too short, have idle_timeout.timeout_seconds raised in the group's spec.alb.attributes."
        : '';
    reader.warn(
      name,
      `is ${seconds}, but an ALB has one timeout for all routes, here ${idle} seconds.${remedy}`,
      'Approximated',
    );
  }
}

/**
 * nginx trusts a ready pod, so any answer short of a server error passes the health check. Of this range, success-codes.ts
 * keeps 200 to 499 for an HTTP backend, and 0 to 99 for a gRPC one.
 */
const ANY_ANSWER: Translation = { name: 'success-codes', value: '0-499' };

/** Gives a reader of the Ingress's `alb.*` annotations, with the translated ones where it has none of its own. */
export function translatedReader(
  annotations: Record<string, string>,
  nginx: AnnotationReader,
  profile: Profile,
  findings: Findings,
): AnnotationReader {
  checkTimeouts(nginx, profile);
  const allowList = firstKeyOf(annotations, ALLOW_LISTS);
  const all = [
    ANY_ANSWER,
    ...protocolOf(nginx),
    ...(allowList ? [{ name: 'inbound-cidrs', value: asCidrs(annotations[allowList] ?? ''), from: allowList }] : []),
  ].filter(({ name }) => !(LBC + name in annotations));
  // Of two values for one attribute the later counts.
  const attributes = [...stickinessOf(nginx), ...algorithmOf(nginx)];
  const own = annotations[`${LBC}target-group-attributes`] ?? '';
  if (attributes.length > 0) all.push({ name: 'target-group-attributes', value: [...attributes, own].join() });
  const translated = Object.fromEntries(all.map(({ name, value }) => [LBC + name, value]));
  const origins = Object.fromEntries(all.flatMap(({ name, from }) => (from ? [[name, from]] : [])));
  return new AnnotationReader({ ...annotations, ...translated }, findings, undefined, { origins });
}

/** Whether `rewrite-target` rewrites the path. ingress-nginx then reads every path of its host as a regular expression. */
export const rewritesPath = (target: string | undefined, path: string): target is string =>
  Boolean(target) && target !== (path || '/');

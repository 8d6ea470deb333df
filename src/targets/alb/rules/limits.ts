// Checks a route against AWS's limits on listener rules, so that admission refuses what AWS would. Each check returns
// its violations as clauses that complete the sentence "<route> cannot go on an ALB: ...".
import type { Condition, Match } from '../../../routing/match.ts';
import { MAX_STICKY_SECONDS, MAX_WEIGHT, type RouteOptions } from '../../../routing/route-options.ts';
import { type Action, type Route, backendsOf } from '../../../routing/route.ts';
import type { ListenerSpec } from '../listeners.ts';
import {
  MAX_RULES_PER_ROUTE,
  MAX_VALUES_PER_RULE,
  MAX_WILDCARDS_PER_RULE,
  type RuleCondition,
  type Split,
  extraCondition,
} from './conditions.ts';
import { areCidrs } from './layout.ts';
import { memoize } from '../../../routing/memoize.ts';
import { parseLocation } from '../../../routing/regex-location.ts';

export const MAX_TARGET_GROUPS_PER_ALB = 100;
export const MAX_TARGET_GROUPS_PER_RULE = 5;
const MAX_VALUE_LENGTH = 128;
const MAX_BODY_LENGTH = 1024;
const MAX_REWRITE_LENGTH = 1024;
/** AWS allows 50 tags on a rule. The rest are kept for Braid's own. */
const MAX_TENANT_TAGS = 40;
const CONTENT_TYPES = ['text/plain', 'text/css', 'text/html', 'application/javascript', 'application/json'];
const HEADER_NAME = /^[-\w!#$%&'+.^`|~]{1,40}$/;
const FIELD_NOUNS: Record<string, string> = { 'host-header': 'host', 'path-pattern': 'path' };

const check = (isValid: boolean, violation: string): string[] => (isValid ? [] : [violation]);

const isIntegerIn = (number: number, min: number, max: number): boolean =>
  Number.isInteger(number) && number >= min && number <= max;

function conditionViolations({ field, header, regex, values }: RuleCondition): string[] {
  const noun = FIELD_NOUNS[field] ?? `${field} value`;
  const texts = values.flatMap(({ key, value }) => (key ? [key, value] : [value]));
  const longest = Math.max(...texts.map((text) => text.length));
  const violations: string[] = [];
  if (longest > MAX_VALUE_LENGTH) {
    violations.push(
      `its ${noun} takes ${longest} characters as an ALB ${regex ? 'regex' : 'pattern'}, and the limit is ${MAX_VALUE_LENGTH}. Shorten it`,
    );
  }
  if (texts.some((text) => !/^[ -~]+$/.test(text))) {
    violations.push(
      `an ALB matches only printable ASCII, and no empty ${noun}. Write other characters percent-encoded`,
    );
  }
  if (header !== undefined && (!HEADER_NAME.test(header) || header.toLowerCase() === 'host')) {
    violations.push('a header condition needs a name of 1 to 40 characters, with no wildcard, and other than Host');
  }
  if (field === 'http-request-method' && texts.some((text) => !/^[-A-Z_]{1,40}$/.test(text))) {
    violations.push('a method is 1 to 40 capital letters, hyphens and underscores');
  }
  return violations;
}

const extraConditionViolations = memoize((condition: Condition) => conditionViolations(extraCondition(condition)));

/** `split` is the result of `splitOf(match)`. */
export function matchViolations(match: Match, split: Split | undefined): string[] {
  const fault = match.path.regex === undefined ? undefined : parseLocation(match.path.regex).fault;
  if (fault)
    return [
      `its regular expression ${fault}${fault.includes('lookaround') ? '. To leave some paths out, give those a route of their own, with a longer text' : ''}`,
    ];
  if (!split) {
    return [
      `an ALB rule holds ${MAX_VALUES_PER_RULE} conditions (host and path included) and ${MAX_WILDCARDS_PER_RULE} wildcards, each condition needs a value, and a route may take ${MAX_RULES_PER_ROUTE} rules. Use fewer conditions or values`,
    ];
  }
  const repeated = ['method', 'source-ip']
    .filter((kind) => match.conditions.filter((condition) => condition.kind === kind).length > 1)
    .map((kind) => `an ALB rule has one ${kind} condition. List all the values in one`);
  const hostAndPath = split.slice(0, split.length - match.conditions.length).flat();
  return [
    ...repeated,
    ...hostAndPath.flatMap(conditionViolations),
    ...match.conditions.flatMap(extraConditionViolations),
  ];
}

/** Returns a key for each target group that the action forwards to: a backend's key, or a foreign group's ARN. */
export const targetGroupKeys = (action: Action): string[] =>
  action.kind === 'forward'
    ? [...action.to.map(({ backend }) => backend.key), ...(action.foreign ?? []).map(({ arn }) => arn)]
    : [];

export function actionViolations(action: Action): string[] {
  if (action.kind === 'redirect') {
    const { host = '', path = '/', query = '' } = action;
    return check(
      path.startsWith('/') && [host, path, query].every(({ length }) => length <= MAX_VALUE_LENGTH),
      `a redirect's path starts with /, and its host, path and query have at most ${MAX_VALUE_LENGTH} characters each`,
    );
  }
  if (action.kind === 'respond') {
    return [
      ...check(
        /^[245]\d\d$/.test(String(action.status)) && (action.body ?? '').length <= MAX_BODY_LENGTH,
        `an ALB's fixed response has status 2xx, 4xx or 5xx, and at most ${MAX_BODY_LENGTH} characters`,
      ),
      ...check(
        CONTENT_TYPES.includes(action.contentType ?? 'text/plain'),
        `a fixed response's content type is one of ${CONTENT_TYPES.join(', ')}`,
      ),
    ];
  }
  const keys = targetGroupKeys(action);
  return [
    ...check(
      keys.length <= MAX_TARGET_GROUPS_PER_RULE && new Set(keys).size === keys.length,
      `an ALB rule forwards to at most ${MAX_TARGET_GROUPS_PER_RULE} backends, each named once`,
    ),
    ...check(
      [...action.to, ...(action.foreign ?? [])].every(({ weight }) => isIntegerIn(weight, 0, MAX_WEIGHT)),
      `an ALB's weights are whole numbers from 0 to ${MAX_WEIGHT}`,
    ),
    ...check(
      isIntegerIn(action.stickySeconds ?? 1, 1, MAX_STICKY_SECONDS),
      `stickiness lasts from 1 to ${MAX_STICKY_SECONDS} seconds`,
    ),
  ];
}

export const optionViolations = ({ allowedCidrs, transforms = [], tags = {} }: RouteOptions): string[] => [
  ...check(!allowedCidrs || areCidrs(allowedCidrs), 'each allowed range is a CIDR, such as 10.0.0.0/8'),
  ...check(
    new Set(transforms.map(({ kind }) => kind)).size === transforms.length &&
      transforms.every(({ regex, replace }) => Math.max(regex.length, replace.length) <= MAX_REWRITE_LENGTH),
    `a rule has one transform of each type, whose regex and replacement have at most ${MAX_REWRITE_LENGTH} characters`,
  ),
  ...check(
    Object.keys(tags).length <= MAX_TENANT_TAGS,
    `a rule has room for ${MAX_TENANT_TAGS} tags beside Braid's own`,
  ),
];

/** Whether a part of a redirect leaves that part of the URL as it was: it is unset, or is one of `sameValues`. */
const isUnchanged = (value: string | undefined, ...sameValues: string[]): boolean =>
  value === undefined || sameValues.includes(value);

/** Whether the redirect sends every request back to the same route on the same listener. */
function isRedirectLoop(match: Match, to: Action & { kind: 'redirect' }, { port, protocol }: ListenerSpec): boolean {
  if (!isUnchanged(to.protocol, '#{protocol}', protocol) || !isUnchanged(to.port, '#{port}', String(port))) {
    return false;
  }
  // AWS refuses such a redirect even if it changes the query.
  if (isUnchanged(to.host, '#{host}') && isUnchanged(to.path, '/#{path}')) return true;
  if (to.query !== undefined && match.conditions.some(({ kind }) => kind === 'query')) return false;
  const ownPath = match.path.kind === 'exact' ? [match.path.value] : [];
  return isUnchanged(to.host?.toLowerCase(), '#{host}', match.host) && isUnchanged(to.path, '/#{path}', ...ownPath);
}

/** Checks the route's action against a listener on which the route has the role `serve`. */
export function listenerViolations(route: Pick<Route, 'match' | 'action'>, listener: ListenerSpec): string[] {
  const { match, action } = route;
  const { port, protocol } = listener;
  if (action.kind !== 'redirect') {
    return check(
      protocol === 'HTTPS' || backendsOf({ action }).every(({ settings }) => settings.protocolVersion === 'HTTP1'),
      `only an HTTPS listener can forward to a gRPC or HTTP/2 backend, and port ${port} is HTTP. Use listen-ports or ssl-redirect`,
    );
  }
  return [
    ...check(
      !isRedirectLoop(match, action, listener),
      `on port ${port} its redirect would loop, since it leads to the same URL. Redirect to another protocol, host, port or path, or keep the Ingress off that port with listen-ports`,
    ),
    ...check(
      protocol === 'HTTP' || action.protocol !== 'HTTP',
      `port ${port} is HTTPS, and cannot redirect to HTTP. Redirect to HTTPS, or keep the Ingress off that port with listen-ports`,
    ),
  ];
}

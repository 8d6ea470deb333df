// Whether one HTTP request matches a route. `braid route` uses this to say where a request would go.
import ipaddr from 'ipaddr.js';
import { globMatches } from './glob.ts';
import { hostContains } from './host.ts';
import type { Condition, Match } from './match.ts';
import { pathMatches } from './path.ts';

/** What a load balancer looks at to choose a route. */
export interface Request {
  /** The host is in lower case, and has no port. */
  host: string;
  path: string;
  method: string;
  headers: [name: string, value: string][];
  query: [key: string, value: string][];
  /** A request from an unknown address meets no source-ip condition. */
  sourceIp?: string;
}

const matchesIgnoringCase = (glob: string, text: string): boolean =>
  globMatches(glob.toLowerCase(), text.toLowerCase());

export function inRange(ip: string, cidr: string): boolean {
  if (!ipaddr.isValid(ip) || !ipaddr.isValidCIDR(cidr)) return false;
  const address = ipaddr.process(ip);
  const [network, bits] = ipaddr.parseCIDR(cidr);
  return address.kind() === network.kind() && address.match(network, bits);
}

/** Whether a tenant's regular expression matches somewhere in the text. */
export type RegexTest = (regex: string, text: string) => boolean;

function meets({ method, headers, query, sourceIp }: Request, condition: Condition, test: RegexTest): boolean {
  switch (condition.kind) {
    case 'method':
      return condition.values.includes(method);
    case 'header':
      return headers.some(
        ([name, value]) =>
          name.toLowerCase() === condition.name.toLowerCase() &&
          condition.values.some((wanted) => (condition.isRegex ? test : matchesIgnoringCase)(wanted, value)),
      );
    case 'query':
      return query.some(([key, value]) =>
        condition.values.some(
          (wanted) => matchesIgnoringCase(wanted.key ?? '*', key) && matchesIgnoringCase(wanted.value, value),
        ),
      );
    case 'source-ip':
      return sourceIp !== undefined && condition.values.some((cidr) => inRange(sourceIp, cidr));
  }
}

/** `test` runs the regular expressions of a route that Braid serves. */
export function requestMatches({ host, path, conditions }: Match, request: Request, test: RegexTest): boolean {
  const regex = path.ignoresCase ? path.regex : undefined;
  return (
    hostContains(host, request.host) &&
    pathMatches(path, request.path) &&
    (regex === undefined || test(`(?i)^${regex}`, request.path)) &&
    conditions.every((condition) => meets(request, condition, test))
  );
}

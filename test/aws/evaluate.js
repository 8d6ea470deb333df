// What an ALB does with a request, by AWS's documented rules. It reads the data of read-back.js.
import { BlockList, isIPv6 } from 'node:net';

/** `*` is any run of characters, dots and slashes included; `?` is exactly one. */
function glob(pattern, text, flags = '') {
  const source = pattern.replace(/[^\w]/g, (each) => ({ '*': '.*', '?': '.' })[each] ?? `\\${each}`);
  return new RegExp(`^${source}$`, `s${flags}`).test(text);
}

const regex = (source, flags = '') =>
  source.startsWith('(?i)') ? RegExp(source.slice(4), 'i') : RegExp(source, flags);

const anyOf = ({ values, regexValues }, text, flags) =>
  values.some((value) => glob(value, text, flags)) || regexValues.some((each) => regex(each, flags).test(text));

function inCidr(cidr, address) {
  const family = (ip) => (isIPv6(ip) ? 'ipv6' : 'ipv4');
  const [network, bits] = cidr.split('/');
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family(network));
  return list.check(address, family(address));
}

const withoutPort = (host) => host.replace(/:\d+$/, '');

/** Where AWS does not say what an ALB does, `evaluate` takes other readings than these. */
const DEFAULT_READINGS = {
  /** The kinds of host condition that do not see the Host header's port. */
  stripsPortFor: ['values'],
  hostRegexIgnoresCase: true,
  /** The characters whose percent-escapes are decoded before a path is matched. */
  decodes: /[\w.~-]/,
};

export const ALL_READINGS = [[], ['values'], ['regex'], ['values', 'regex']].flatMap((stripsPortFor) =>
  [true, false].flatMap((hostRegexIgnoresCase) =>
    [DEFAULT_READINGS.decodes, /./s].map((decodes) => ({ stripsPortFor, hostRegexIgnoresCase, decodes })),
  ),
);

const MATCHERS = {
  'host-header'({ values, regexValues }, { host, readings }) {
    const seenBy = (kind) => (readings.stripsPortFor.includes(kind) ? withoutPort(host) : host);
    return (
      values.some((value) => glob(value, seenBy('values'), 'i')) ||
      regexValues.some((each) => regex(each, readings.hostRegexIgnoresCase ? 'i' : '').test(seenBy('regex')))
    );
  },
  'path-pattern': (condition, { path }) => anyOf(condition, path),
  'http-request-method': ({ values }, { method }) => values.includes(method),
  'source-ip': ({ values }, { sourceIp }) => values.some((cidr) => inCidr(cidr, sourceIp)),
  'http-header': (condition, { headers }) =>
    Object.entries(headers)
      .filter(([name]) => name.toLowerCase() === condition.name.toLowerCase())
      .flatMap(([, value]) => value)
      .some((value) => anyOf(condition, value, 'i')),
  'query-string': ({ values }, { query }) =>
    [...new URLSearchParams(query)].some(([name, text]) =>
      values.some(({ key = '*', value }) => glob(key, name, 'i') && glob(value, text, 'i')),
    ),
};

/** RFC 3986: unreserved characters are decoded, and dot segments resolved. */
function normalise(path, { decodes }) {
  const decoded = path.replace(/%([0-9a-f]{2})/gi, (escape, hex) => {
    const character = String.fromCharCode(Number.parseInt(hex, 16));
    return decodes.test(character) ? character : escape;
  });
  const segments = decoded.split('/').slice(1);
  const kept = [];
  for (const [at, segment] of segments.entries()) {
    if (segment === '..') kept.pop();
    if (segment !== '.' && segment !== '..') kept.push(segment);
    else if (at === segments.length - 1) kept.push('');
  }
  return `/${kept.join('/')}`;
}

function location(config, { protocol, port }, { host, path, query }) {
  const parts = { protocol, port, host: withoutPort(host), path: path.slice(1), query };
  const fill = (template) => template.replace(/#\{(protocol|port|host|path|query)\}/g, (_, name) => parts[name]);
  const search = fill(config.Query);
  const origin = `${fill(config.Protocol).toLowerCase()}://${fill(config.Host)}:${fill(config.Port)}`;
  return origin + fill(config.Path) + (search && `?${search}`);
}

function rewritten(transforms, { host, path, query }) {
  const apply = (key, text) => {
    const rewrite = transforms.find((transform) => transform[key])?.[key].Rewrites[0];
    return rewrite ? text.replace(regex(rewrite.Regex), rewrite.Replace.replace(/\$\{(\d+)\}/g, '$$$1')) : text;
  };
  return {
    host: apply('HostHeaderRewriteConfig', host),
    url: apply('UrlRewriteConfig', path + (query && `?${query}`)),
  };
}

function destination({ TargetGroupArn: arn, Weight: weight }, balancer) {
  const { name, tags, targets = [] } = balancer.targetGroups.find((group) => group.arn === arn) ?? {};
  const inState = (wanted) => targets.filter(({ state }) => state === wanted);
  // With no healthy target the ALB fails open. With none at all, this group's share gets a 503.
  const serving = inState('healthy').length > 0 ? inState('healthy') : inState('unhealthy');
  return { arn, name, weight, tags, targets, serving };
}

/**
 * The ARN of the certificate that a listener presents to a client that sends `host` by SNI. `certificates` has what ACM's
 * DescribeCertificate gives for each. The default serves only if none in the list matches. In the list ECDSA wins, then
 * the longer key, then the later to expire.
 */
export function certificateFor(listener, host, certificates) {
  const matches = (name) => name === host || (name.startsWith('*.') && name.slice(1) === host.slice(host.indexOf('.')));
  const isEcdsa = ({ KeyAlgorithm }) => Number(KeyAlgorithm.startsWith('EC'));
  const bits = ({ KeyAlgorithm }) => Number(/\d{3,}/.exec(KeyAlgorithm)[0]);
  const [best] = certificates
    .filter((each) => listener.certificates.includes(each.CertificateArn) && each.SubjectAlternativeNames.some(matches))
    .toSorted((a, b) => isEcdsa(b) - isEcdsa(a) || bits(b) - bits(a) || b.NotAfter - a.NotAfter);
  return best?.CertificateArn ?? listener.defaultCertificate;
}

/**
 * One load balancer's answer to a request. `path` may carry the query; `query` is a string or an object.
 *
 * - `{type: 'refused'}`: nothing listens on the port.
 * - `{type: 'forward', targetGroups: [{arn, name, weight, tags, targets, serving}], upstream: {host, url}}`
 * - `{type: 'fixed-response', status, body}` or `{type: 'redirect', status, location}`
 *
 * All but the first also have `rule` (undefined for the default), `auth` (the actions passed first) and `transforms`.
 */
export function evaluate(balancer, given, readings = DEFAULT_READINGS) {
  const { port = 80, host = balancer.dnsName, method = 'GET', headers = {}, sourceIp = '203.0.113.1' } = given;
  const [, path, inlineQuery] = /^([^?]*)\??(.*)$/s.exec(given.path ?? '/');
  const query =
    typeof given.query === 'object' ? String(new URLSearchParams(given.query)) : (given.query ?? inlineQuery);
  const request = { host, path: normalise(path, readings), method, headers, query, sourceIp, readings };

  const listener = balancer.listeners.find((each) => each.port === port);
  if (!listener) return { type: 'refused' };
  const rule = listener.rules
    .toSorted((a, b) => a.priority - b.priority)
    .find(({ conditions }) => conditions.every((condition) => MATCHERS[condition.field](condition, request)));
  const { actions = listener.defaultActions, transforms = [] } = rule ?? {};
  const { Type: type, ForwardConfig, RedirectConfig, FixedResponseConfig } = actions.at(-1);
  const outcome = { type, rule, auth: actions.slice(0, -1), transforms };

  if (type === 'forward') {
    const targetGroups = ForwardConfig.TargetGroups.map((group) => destination(group, balancer));
    return { ...outcome, targetGroups, upstream: rewritten(transforms, request) };
  }
  if (type === 'redirect') {
    const status = Number(RedirectConfig.StatusCode.slice('HTTP_'.length));
    return { ...outcome, status, location: location(RedirectConfig, listener, request) };
  }
  return { ...outcome, status: Number(FixedResponseConfig.StatusCode), body: FixedResponseConfig.MessageBody };
}

// Host names as Ingress rules write them, and which hosts cover which.

/** A precise host, a wildcard host (`*.` stands for exactly one label), or the empty string for a rule with no host. */
export type Host = string;

const LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;

export const isWildcard = (host: Host): boolean => host.startsWith('*.');

/** Whether Kubernetes accepts this as the host of an Ingress rule. */
export function isValidHost(host: string): boolean {
  if (host.length > 253 || /^\d+(\.\d+){3}$/.test(host)) return false;
  return (isWildcard(host) ? host.slice(2) : host).split('.').every((label) => LABEL.test(label));
}

/** The wildcard host that covers a precise host: `*.example.com` for `shop.example.com`. */
export function coveringWildcard(host: Host): Host | undefined {
  const dot = host.indexOf('.');
  return dot < 1 || host.startsWith('*') ? undefined : `*${host.slice(dot)}`;
}

/**
 * Whether the host begins with `**.`, which stands for one or more labels. A group's policy can have such a pattern. So
 * can a route that another controller serves, if that controller reads `*.` in this way.
 */
export const isDeepWildcard = (host: Host): boolean => host.startsWith('**.');

/** Whether every request for `inner` is also one for `outer`. Either may be a deep wildcard. */
export const hostContains = (outer: Host, inner: Host): boolean =>
  outer === '' ||
  outer === inner ||
  (isDeepWildcard(outer) ? inner.endsWith(outer.slice(2)) : outer === coveringWildcard(inner));

/** The hosts that contain this one: itself, its wildcard, and the empty host. The list may have repeats. */
export const coveringHosts = (host: Host): Host[] => [host, coveringWildcard(host) ?? host, ''];

export const hostsOverlap = (a: Host, b: Host): boolean => hostContains(a, b) || hostContains(b, a);

/** Orders hosts for precedence: a precise host comes first, then a wildcard of either kind, then no host. */
export const hostRank = (host: Host): number => (host === '' ? 2 : Number(host.startsWith('*')));

/** Every host pattern that covers all of a host, the most specific first: itself, its `*.` and each `**.` above it. */
export function coveringPatterns(host: Host): string[] {
  const wildcard = coveringWildcard(host);
  const patterns = wildcard ? [host, wildcard] : [host];
  for (let dot = host.indexOf('.'); dot > 0; dot = host.indexOf('.', dot + 1)) patterns.push(`**${host.slice(dot)}`);
  return patterns;
}

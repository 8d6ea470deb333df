// Matches `spec.tls` to an Ingress's routes, and reports what it asks for that the group will not do.
import { coveringHosts, type Host } from '../../routing/host.ts';
import { listenersOn } from '../../routing/listeners.ts';
import { contactOf, describeGroup } from '../../core/messages.ts';
import type { Policy } from '../../core/policy.ts';
import { type Findings, type Problem, listOf, problem, quote } from '../../group/problems.ts';
import type { DraftRoute } from '../../core/profile.ts';
import type { Ingress } from '../../kube/ingress.ts';
import type { Match } from '../../routing/match.ts';
import type { Route } from '../../routing/route.ts';

export const TLS_FIELD = 'spec.tls';

/** Finds the first entry of `spec.tls` that covers a host, or -1. An entry with no hosts covers them all. */
function entryFinder({ spec }: Ingress): (host: Host) => number {
  const first = new Map<Host, number>();
  for (const [at, { hosts, secretName }] of spec.tls.entries()) {
    if (secretName) for (const host of hosts.length > 0 ? hosts : ['']) if (!first.has(host)) first.set(host, at);
  }
  return (host) => {
    const entries = host === '' ? [] : coveringHosts(host).flatMap((each) => first.get(each) ?? []);
    return entries.length > 0 ? Math.min(...entries) : -1;
  };
}

/** Returns a function that gives a route's TLS Secret, if `spec.tls` has one for its host. */
export function tlsByHost(ingress: Ingress): (match: Match) => Pick<Route, 'tls' | 'tlsField'> {
  const entryFor = entryFinder(ingress);
  return ({ host }) => {
    const entry = entryFor(host);
    const secret = ingress.spec.tls[entry]?.secretName;
    return secret ? { tls: { secret, hosts: [host] }, tlsField: `spec.tls[${entry}].secretName` } : {};
  };
}

/** Returns a function that gives the name of a host's TLS Secret. A rule with no host gets the first. */
export function secretByHost(ingress: Ingress): (host: Host) => string | undefined {
  const entryFor = entryFinder(ingress);
  return (host) => ingress.spec.tls[host === '' ? 0 : entryFor(host)]?.secretName;
}

/**
 * Warns of entries of `spec.tls` that the merged Ingress will lack. It has a Secret only for the hosts of its routes.
 */
function unservedTls({ spec }: Ingress, routes: DraftRoute[]): Problem[] {
  if (spec.tls.length === 0) return [];
  const served = new Set(routes.flatMap(({ match: { host } }) => (host === '' ? [] : coveringHosts(host))));
  return spec.tls.flatMap(({ hosts, secretName }, at) => {
    const warn = (message: string) => [problem('IgnoredAnnotation', `spec.tls[${at}]`, message)];
    if (!secretName) return warn('an entry with no secretName is not carried. Name a Secret, or remove the entry.');
    const unrouted = hosts.filter((host) => !served.has(host));
    if (unrouted.length === 0 && served.size > 0) return [];
    return warn(
      `Secret ${quote(secretName)} is not served for ${listOf(unrouted.map(quote)) || 'any host'}, since no route of this Ingress names such a host. Add a rule for it, or remove it from spec.tls.`,
    );
  });
}

function checkAcmTls({ spec: { tls } }: Ingress, { group, profile }: Policy, findings: Findings): void {
  if (tls.length === 0) return;
  if (profile.listeners.every(({ protocol }) => protocol !== 'HTTPS')) {
    const message = `spec.tls asks for HTTPS, but ${describeGroup(group)} has no HTTPS listener, so these hosts would be served in the clear. Name a group that has one, ask ${contactOf(group)} to add one, or remove spec.tls if HTTP will do.`;
    findings.problems.push(problem('SettingConflict', TLS_FIELD, message));
  } else if (!profile.importsCertificates && tls.some(({ secretName }) => secretName)) {
    const message = `an ALB ignores secretName, and takes its certificates from ACM. Remove secretName, and see that ACM has a certificate for these hosts. Or ask ${contactOf(group)} to set spec.alb.importCertificates.`;
    findings.warnings.push(problem('IgnoredAnnotation', TLS_FIELD, message));
  }
}

/** Certificates are found in ACM by host, so a route with no host that is served only on HTTPS must say which to use. */
function unnamedCertificate({ group, profile }: Policy, routes: DraftRoute[]): Problem[] {
  if (profile.loadBalancer?.certificates?.length || routes.some(({ match }) => match.host !== '')) return [];
  const route = routes.find(({ ports, httpsRedirect, auth, certificateArns, tlsHosts }) => {
    const listeners = listenersOn(profile.listeners, ports);
    const servesHttp = listeners.some(({ protocol, redirectTo }) => protocol === 'HTTP' && !redirectTo);
    const needsHttps = httpsRedirect !== undefined || auth !== undefined || (listeners.length > 0 && !servesHttp);
    return needsHttps && !certificateArns && !tlsHosts;
  });
  if (!route) return [];
  const message = `a rule with no host is served on HTTPS only, and nothing says with which certificate: ${describeGroup(group)} has none of its own. Give the rule a host, list hosts in spec.tls, or set alb.ingress.kubernetes.io/certificate-arn.`;
  return [problem('NoCertificate', route.field, message)];
}

export function checkTls(ingress: Ingress, policy: Policy, routes: DraftRoute[], findings: Findings): void {
  if (policy.profile.tlsFrom === 'secrets') {
    findings.warnings.push(...unservedTls(ingress, routes));
    return;
  }
  checkAcmTls(ingress, policy, findings);
  findings.warnings.push(...unnamedCertificate(policy, routes));
}

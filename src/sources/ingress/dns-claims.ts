// Reads the DNS names that external-dns would publish for an Ingress, besides the hosts of its routes: those of
// `spec.tls` and of its `hostname` annotation. With its `target` annotation, external-dns points the names away from
// the group.
import { annotationField } from '../../annotations/keys.ts';
import { isValidHost, coveringWildcard } from '../../routing/host.ts';
import { matchKey } from '../../routing/match.ts';
import { CATCH_ALL } from '../../routing/path.ts';
import { type Policy, violationsOf } from '../../core/policy.ts';
import { type Findings, problem } from '../../group/problems.ts';
import type { DraftRoute } from '../../core/profile.ts';
import type { Ingress } from '../../kube/ingress.ts';
import type { NamedHost, DnsClaims } from '../../core/fragment.ts';

const PREFIXES = ['external-dns.alpha.kubernetes.io/', 'external-dns.kubernetes.io/'];
const MAX_NAMES = 1000;

function writtenNames({ metadata, spec }: Ingress): (NamedHost & { isTls: boolean })[] {
  const ofTls = spec.tls.flatMap(({ hosts }, at) =>
    hosts.map((host, index) => ({ host, field: `spec.tls[${at}].hosts[${index}]`, isTls: true })),
  );
  const annotated = PREFIXES.map((prefix) => `${prefix}hostname`).flatMap((key) =>
    (metadata.annotations[key]?.split(',') ?? []).map((host) => ({ host, field: annotationField(key), isTls: false })),
  );
  // A rule with no paths makes no route, but its host is published too.
  const ofRules = spec.rules.map(({ host }, at) => ({ host, field: `spec.rules[${at}].host`, isTls: false }));
  return [...ofRules, ...ofTls, ...annotated].map((name) => ({
    ...name,
    host: name.host.replaceAll(' ', '').trim().toLowerCase().replace(/\.$/, ''),
  }));
}

/** Also reports each name that the group's `hosts` and reservations forbid. Returns undefined if there is no claim. */
export function readDnsClaims(
  ingress: Ingress,
  policy: Policy,
  routes: DraftRoute[],
  findings: Findings,
): DnsClaims | undefined {
  const {
    metadata: { namespace, name, annotations },
    spec,
  } = ingress;
  const seen = new Set(routes.map(({ match }) => match.host));
  const isPlain = spec.tls.length === 0 && spec.rules.every(({ host }) => seen.has(host));
  if (isPlain && !Object.keys(annotations).some((key) => key.startsWith('external-dns.'))) return undefined;
  const ownWildcards = new Set([...seen].map(coveringWildcard));
  const names: NamedHost[] = [];
  for (const { host, field, isTls } of writtenNames(ingress)) {
    if (host === '' || seen.has(host) || !isValidHost(host.replaceAll('_', 'x'))) continue;
    if (names.length === MAX_NAMES) {
      const message = `this Ingress names more than ${MAX_NAMES} hosts that it has no route for. Remove them.`;
      findings.problems.push(problem('Invalid', field, message));
      break;
    }
    seen.add(host);
    const isCertificateWildcard = isTls && ownWildcards.has(host);
    names.push({ host, field, ...(isCertificateWildcard && { isCertificateWildcard }) });
    if (isCertificateWildcard) continue;
    const match = { host, path: CATCH_ALL, conditions: [] };
    findings.problems.push(...violationsOf(policy, { key: matchKey(match), match, namespace, name, field }));
  }
  const targetKey = policy.group.spec.allow?.includes('DnsAnnotations')
    ? undefined
    : PREFIXES.map((prefix) => `${prefix}target`).find((key) => annotations[key]?.trim());
  if (names.length === 0 && !targetKey) return undefined;
  return { names, target: targetKey && annotationField(targetKey) };
}

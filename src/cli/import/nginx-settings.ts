// Carries what an ingress-nginx controller's ConfigMap and Service say over to the settings of an ALB.
import { asCidrs } from '../../annotations/nginx-dialect.ts';
import { NGINX } from '../../annotations/keys.ts';
import { FALSE, TRUE } from '../../annotations/table-row.ts';
import { list, sortedSet } from '../../annotations/values.ts';
import { cidrs } from '../../annotations/route-options.ts';
import { listOf } from '../../group/problems.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { albSettings } from '../../targets/alb/settings.ts';
import { type Note, withSettings } from './draft.ts';
import type { NginxService } from './nginx-install.ts';
import { cidrContains } from '../../routing/cidr.ts';
import { DEFAULT_IDLE_SECONDS } from '../../routing/route-options.ts';

/** The `data` of the controller's ConfigMap. */
export type Config = Record<string, string>;

const SERVICE_KEY = 'service.beta.kubernetes.io/';
const HSTS = 'routing.http.response.strict_transport_security.header_value';
const MAX_IDLE_SECONDS = 4000;
const TIMEOUTS = ['proxy-read-timeout', 'proxy-send-timeout'];

/** A guard in the ConfigMap that an ALB lacks. An Ingress that sets `unless` to false does not have it. */
export interface LostGuard {
  key: string;
  instead: string;
  unless?: string;
}

const WEB_ACL = 'put the rules in a web ACL, and name that in spec.alb.wafAclArn';
const GUARDS: LostGuard[] = [
  {
    key: 'global-auth-url',
    unless: 'enable-global-auth',
    instead:
      'give the Ingress an auth-type of the AWS Load Balancer Controller, and the group a requirement for a login',
  },
  { key: 'enable-modsecurity', unless: 'enable-modsecurity', instead: WEB_ACL },
  ...['denylist-source-range', 'block-cidrs', 'block-user-agents', 'block-referers'].map((key) => ({
    key,
    instead: WEB_ACL,
  })),
  ...['main-snippet', 'http-snippet', 'server-snippet', 'location-snippet', 'plugins'].map((key) => ({
    key,
    instead: 'see whether it turns requests away, and say the same with spec.blocks or a web ACL',
  })),
];

const CARRIED = new Set([
  ...TIMEOUTS,
  'whitelist-source-range',
  'ssl-protocols',
  'ssl-ciphers',
  'ssl-redirect',
  'force-ssl-redirect',
  'use-forwarded-headers',
  'allow-snippet-annotations',
]);

export const isOn = (value = ''): boolean => value !== '' && !FALSE.pattern.test(value);

/** The ranges that the ConfigMap and the Service both let in. Undefined if neither has a list, and empty if one is unusable. */
export function allowedRanges(config: Config, service: NginxService | undefined): string[] | undefined {
  const ofService =
    service?.spec?.loadBalancerSourceRanges?.join() ||
    service?.metadata.annotations[`${SERVICE_KEY}load-balancer-source-ranges`];
  const [first, second = first] = [config['whitelist-source-range'], ofService].flatMap((text) =>
    text ? [cidrs.safeParse(asCidrs(text)).data ?? []] : [],
  );
  if (!first || !second) return undefined;
  const within = (inner: string[], outer: string[]) =>
    inner.filter((each) => outer.some((range) => cidrContains(range, each)));
  const inboundCidrs = sortedSet([...within(first, second), ...within(second, first)]);
  return albSettings.safeParse({ inboundCidrs }).success ? inboundCidrs : [];
}

export function lostGuardsOf(config: Config, service: NginxService | undefined): LostGuard[] {
  const unusable = {
    key: 'whitelist-source-range or loadBalancerSourceRanges',
    instead: 'put the ranges in security groups, and name those in spec.alb.securityGroups',
  };
  const ownGroups = {
    key: 'aws-load-balancer-security-groups',
    instead: 'name security groups for ports 80 and 443 in spec.alb.securityGroups',
  };
  return [
    ...GUARDS.filter(({ key }) => isOn(config[key])),
    ...(allowedRanges(config, service)?.length === 0 ? [unusable] : []),
    ...(service?.metadata.annotations[SERVICE_KEY + ownGroups.key] ? [ownGroups] : []),
  ];
}

/** The AWS Load Balancer Controller and EKS Auto Mode make a Service's load balancer internal by default. */
function isPublic({ metadata: { annotations }, spec }: NginxService): boolean {
  const valueOf = (name: string): string | undefined => annotations[`${SERVICE_KEY}aws-load-balancer-${name}`];
  if (valueOf('scheme')) return valueOf('scheme') === 'internet-facing';
  if (valueOf('internal')) return FALSE.pattern.test(valueOf('internal') ?? '');
  return !spec?.loadBalancerClass && !['external', 'nlb-ip'].includes(valueOf('type') ?? '');
}

function hstsOf(config: Config): string | undefined {
  if (!isOn(config.hsts ?? 'true')) return undefined;
  const parts = [
    `max-age=${Number(config['hsts-max-age'] ?? 31_536_000) || 0}`,
    isOn(config['hsts-include-subdomains'] ?? 'true') && 'includeSubDomains',
    isOn(config['hsts-preload']) && 'preload',
  ];
  return parts.filter(Boolean).join('; ');
}

function idleSecondsOf(config: Config, members: Ingress[]): number {
  const written = TIMEOUTS.flatMap((name) => [
    config[name],
    ...members.map(({ metadata }) => metadata.annotations[NGINX + name]),
  ]);
  return Math.min(
    MAX_IDLE_SECONDS,
    written.reduce(
      (most, text = '') => (/^\d+$/.test(text) ? Math.max(most, Number(text)) : most),
      DEFAULT_IDLE_SECONDS,
    ),
  );
}

export function albOf(
  config: Config,
  service: NginxService | undefined,
  members: Ingress[],
  notes: Note[],
): Record<string, unknown> {
  const hsts = hstsOf(config);
  const idleSeconds = idleSecondsOf(config, members);
  const inboundCidrs = allowedRanges(config, service);
  const settings = {
    scheme: service && isPublic(service) && 'internet-facing',
    listeners: [
      { port: 80, protocol: 'HTTP', ...(TRUE.pattern.test(config['force-ssl-redirect'] ?? '') && { redirectTo: 443 }) },
      { port: 443, protocol: 'HTTPS', ...(hsts && { attributes: { [HSTS]: hsts } }) },
    ],
    certificates: list.parse(service?.metadata.annotations[`${SERVICE_KEY}aws-load-balancer-ssl-cert`] ?? ''),
    importCertificates: members.some(({ spec }) => spec.tls.some(({ secretName }) => secretName)),
    sslPolicy: config['ssl-protocols'] === 'TLSv1.3' && 'ELBSecurityPolicy-TLS13-1-3-2021-06',
    inboundCidrs,
    attributes: idleSeconds !== DEFAULT_IDLE_SECONDS && { 'idle_timeout.timeout_seconds': String(idleSeconds) },
  };
  const note = (field: string, message: string) => notes.push({ kind: 'setting', field, message });
  if (!service)
    note(
      'spec.alb.scheme',
      "the controller's one Service of type LoadBalancer was not found, so the ALB is internal. Set internet-facing before you apply this if the hosts are public, and inboundCidrs if the Service had source ranges.",
    );
  if (service && !settings.scheme)
    note(
      'spec.alb.scheme',
      "the controller's Service asks for an internal load balancer, or leaves that to a default, so the ALB is internal.",
    );
  if (!settings.sslPolicy && (config['ssl-protocols'] ?? config['ssl-ciphers']))
    note(
      'spec.alb.sslPolicy',
      'the default takes TLS 1.2 and 1.3. Name the policy that is nearest to ssl-protocols and ssl-ciphers.',
    );
  if (settings.importCertificates)
    note(
      'spec.alb.importCertificates',
      "Braid needs the chart's secretAccess: read, and manifests/iam-policy-import.json.",
    );
  if (inboundCidrs?.length)
    note('spec.alb.inboundCidrs', "the controller's allow-list applies to every host, and to HTTP-01 challenges.");
  const rest = Object.keys(config).filter(
    (key) => !CARRIED.has(key) && !key.startsWith('hsts') && GUARDS.every((each) => each.key !== key),
  );
  if (rest.length > 0) note('ConfigMap', `an ALB has no counterpart to ${listOf(rest.toSorted(), 50)}.`);
  return withSettings({}, settings, notes);
}

// The schema of an IngressGroup's `spec.alb`. Each rule is given in CEL for the CRD, and as a function for the
// commands.
import * as z from 'zod';
import { immutable, withRules } from '../../group/cel.ts';
import { cidr } from '../../group/fields.ts';
import type { CommonSpec, Group } from '../../group/group.ts';
import { acceleratorSettings } from './accelerator/settings.ts';
import { existingSettings } from './existing/settings.ts';

const name = withRules(
  z
    .string()
    .max(32)
    .regex(/^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?$/),
  {
    rule: "!self.startsWith('internal-')",
    message: 'AWS refuses a name that starts with "internal-"',
    holds: (value) => !value.startsWith('internal-'),
  },
);

const port = z.int().min(1).max(65_535);

/**
 * The limit on a map's keys. One tag on the AWS resource lists the keys that Braid set, and has room for little more.
 */
const MAX_KEYS = 30;
const mapOf = <V extends z.ZodType>(value: V, minProperties?: number) =>
  z
    .record(z.string(), value)
    .refine((map) => Object.keys(map).length <= MAX_KEYS, `must have at most ${MAX_KEYS} keys`)
    .refine((map) => Object.keys(map).length >= (minProperties ?? 0), 'must not be empty')
    .meta({ maxProperties: MAX_KEYS, ...(minProperties && { minProperties }) });
const strings = mapOf(z.string().max(1024));

const RESERVED = ['aws:', 'ingressbraid.io/', 'kubernetes.io/cluster/', 'elbv2.k8s.aws/', 'ingress.k8s.aws/'];
const tags = withRules(mapOf(z.string().max(256)), {
  rule: `self.all(key, ${RESERVED.map((start) => `!key.startsWith('${start}')`).join(' && ')})`,
  message: `keys that start with ${RESERVED.join(', ')} are reserved`,
  holds: (map) => Object.keys(map).every((key) => !RESERVED.some((start) => key.startsWith(start))),
});

const listener = z.strictObject({
  port: port.describe('The port.'),
  protocol: z.enum(['HTTP', 'HTTPS']).describe('HTTP or HTTPS.'),
  redirectTo: port
    .optional()
    .describe('For HTTP: send every request to the HTTPS listener of this port. It costs no rules.'),
  attributes: strings.optional().describe("The listener's attributes, by AWS's keys."),
});

const listeners = withRules(
  z.array(listener).min(1).max(50),
  {
    rule: 'self.all(a, self.exists_one(b, b.port == a.port))',
    message: 'each listener needs a port of its own',
    holds: (all) => new Set(all.map((each) => each.port)).size === all.length,
  },
  {
    rule: "self.all(a, !has(a.redirectTo) || (a.protocol == 'HTTP' && self.exists(b, b.port == a.redirectTo && b.protocol == 'HTTPS')))",
    message: 'redirectTo belongs on an HTTP listener, and must be the port of an HTTPS listener',
    holds: (all) =>
      all.every(
        (a) =>
          a.redirectTo === undefined ||
          (a.protocol === 'HTTP' && all.some((b) => b.port === a.redirectTo && b.protocol === 'HTTPS')),
      ),
  },
);

const subnets = withRules(
  z.strictObject({
    ids: z.array(z.string().max(64)).min(2).max(32).optional().describe('One subnet in each of at least two zones.'),
    tags: mapOf(z.array(z.string().max(256)).min(1).max(32), 1)
      .optional()
      .describe('Subnets that have each tag, with one of its values.'),
  }),
  {
    rule: '!(has(self.ids) && has(self.tags))',
    message: 'give ids or tags, not both',
    holds: (value) => !(value.ids && value.tags),
  },
);

/** AWS's default quota of ALBs in a region. */
export const MAX_BALANCERS = 50;

/** The settings that Braid cannot put in force on an ALB that it does not own. */
const OWNERS_FIELDS = [
  'name',
  'subnets',
  'sslPolicy',
  'inboundCidrs',
  'securityGroups',
  'attributes',
  'wafAclArn',
  'shared',
  'globalAccelerator',
] as const;

/** The fields whose change would replace the ALB. The CRD refuses to change them. */
export const IMMUTABLE_FIELDS = ['name', 'scheme', 'roleArn'];

/** `spec.alb` of an IngressGroup. */
export const albSettings = withRules(
  z.strictObject({
    name: name
      .optional()
      .describe("The ALB's name. By default it is derived from the cluster, instance and group. Immutable."),
    scheme: z
      .enum(['internal', 'internet-facing'])
      .default('internal')
      .describe('Whether the ALB has private or public addresses. Immutable.'),
    subnets: subnets
      .optional()
      .describe('By default, those tagged kubernetes.io/role/elb or kubernetes.io/role/internal-elb.'),
    listeners: listeners
      .default([{ port: 80, protocol: 'HTTP' }])
      .describe('Fragments pick among them with listen-ports.'),
    certificates: z
      .array(
        z
          .string()
          .max(256)
          .regex(/^arn:[-a-z]+:(acm|iam):/),
      )
      .max(100)
      .optional()
      .describe('ARNs for the HTTPS listeners; the first is the default. Others are found in ACM by host.'),
    certificateTypes: z
      .array(z.enum(['AMAZON_ISSUED', 'IMPORTED', 'PRIVATE']))
      .max(3)
      .optional()
      .describe(
        'The types of ACM certificate that may be found by host, best first. By default all three, in this order.',
      ),
    importCertificates: z
      .boolean()
      .optional()
      .describe(
        "Import the Secrets of fragments' spec.tls into ACM, and renew and delete them there. Needs rights to both.",
      ),
    sslPolicy: z.string().max(128).optional().describe('The TLS policy of the HTTPS listeners.'),
    inboundCidrs: z
      .array(cidr)
      .min(1)
      .max(60)
      .optional()
      .describe('Who may connect, for the security group that Braid manages. By default everybody.'),
    securityGroups: z
      .array(z.string().max(255))
      .max(4)
      .optional()
      .describe('Your own security groups, by id or name, in place of the rules that Braid would manage.'),
    ipAddressType: z
      .enum(['ipv4', 'dualstack', 'dualstack-without-public-ipv4'])
      .default('ipv4')
      .describe('Which addresses the ALB has.'),
    attributes: strings.optional().describe("The load balancer's attributes, by AWS's keys."),
    tags: tags
      .optional()
      .describe('Tags for the load balancer, its listeners, its security group and its target groups.'),
    wafAclArn: z
      .string()
      .max(2048)
      .regex(/^arn:[-a-z]+:wafv2:[^:]+:[0-9]+:regional\/webacl\//)
      .optional()
      .describe('A WAFv2 web ACL to put before the ALB.'),
    targetType: z
      .enum(['ip', 'instance'])
      .default('ip')
      .describe('For fragments that do not say: pods, or the node ports of nodes.'),
    publishWhen: z
      .enum(['TargetsHealthy', 'Active'])
      .default('TargetsHealthy')
      .describe(
        'When a fragment gets the address: once each of its backends has a healthy target, or once the ALB is active.',
      ),
    maxBalancers: z
      .int()
      .min(1)
      .max(MAX_BALANCERS)
      .optional()
      .describe(
        'How many ALBs the group may grow to; by default 1. With more, each host needs a DNS record of its own.',
      ),
    existing: existingSettings
      .optional()
      .describe('An ALB that somebody else owns. Braid adds only rules, target groups and certificates.'),
    shared: z
      .strictObject({
        weights: z
          .record(z.string(), z.int().min(0).max(999))
          .meta({ maxProperties: 16 })
          .optional()
          .describe('By cluster name. Each cluster reads its own, which is 0 if it is not listed.'),
      })
      .optional()
      .describe('Lets the clusters that have this group, with the same ALB name, share one ALB.'),
    globalAccelerator: z
      .array(acceleratorSettings)
      .max(10)
      .optional()
      .describe('Global Accelerator endpoint groups to add the ALB to.'),
    roleArn: z
      .string()
      .max(2048)
      .regex(/^arn:[-a-z]+:iam::[0-9]{12}:role\/.+$/)
      .optional()
      .describe('A role to assume, for an ALB in another account. Immutable.'),
    limits: z
      .strictObject({
        rules: z.int().min(1).max(10_000).default(100).describe('Rules on all listeners together.'),
        certificates: z.int().min(1).max(10_000).default(25).describe('Certificates, not counting the default ones.'),
        targets: z.int().min(1).max(100_000).default(1000).describe('Targets in all target groups together.'),
      })
      .prefault({})
      .describe("The AWS account's quotas for one ALB, where they have been raised."),
  }),
  {
    rule: '!has(self.inboundCidrs) || !has(self.securityGroups) || size(self.securityGroups) == 0',
    message: 'inboundCidrs would have no effect beside securityGroups: give only one of them',
    holds: (value) => !value.inboundCidrs || !value.securityGroups?.length,
  },
  {
    rule: "self.ipAddressType != 'dualstack-without-public-ipv4' || self.scheme == 'internet-facing'",
    message: 'dualstack-without-public-ipv4 needs the scheme internet-facing',
    holds: (value) => value.ipAddressType !== 'dualstack-without-public-ipv4' || value.scheme === 'internet-facing',
  },
  {
    rule: '!has(self.maxBalancers) || self.maxBalancers == 1 || !(has(self.shared) || has(self.existing) || has(self.globalAccelerator) && size(self.globalAccelerator) > 0)',
    message: 'maxBalancers above 1 cannot be set with shared, existing or globalAccelerator, which need one address',
    holds: (value) =>
      (value.maxBalancers ?? 1) === 1 || !(value.shared ?? value.existing ?? value.globalAccelerator?.length),
  },
  {
    rule: `!has(self.existing) || !(${OWNERS_FIELDS.map((field) => `has(self.${field})`).join(' || ')})`,
    message: `the owner of an existing ALB decides on these, so they cannot be set with existing: ${OWNERS_FIELDS.join(', ')}`,
    holds: (value) => !value.existing || OWNERS_FIELDS.every((field) => value[field] === undefined),
  },
  {
    rule: 'has(self.existing) == has(oldSelf.existing)',
    message: 'existing cannot be added or removed, because that would replace the load balancer: create another group',
  },
  ...IMMUTABLE_FIELDS.map(immutable),
);

export type AlbSettings = z.output<typeof albSettings>;

interface AlbSpec extends CommonSpec {
  /** Absent if the group has another target. */
  alb?: AlbSettings;
}

/** A group as this target sees it. */
export interface AlbGroup extends Group {
  spec: AlbSpec;
}

export const hasAlb = ({ spec }: AlbGroup): boolean => spec.alb !== undefined;

/** What an existing ALB is taken to have until the controller has read it, unless the group lists other listeners. */
const USUAL_LISTENERS: AlbSettings['listeners'] = [
  { port: 80, protocol: 'HTTP' },
  { port: 443, protocol: 'HTTPS' },
];

export const hasDefaultListeners = ({ listeners: [first, ...more] }: AlbSettings): boolean =>
  more.length === 0 && first?.port === 80 && first.protocol === 'HTTP' && !first.attributes;

/** The group's settings. Those of an existing ALB's own are as the controller has read them. */
export function albSettingsOf({ metadata, spec: { alb }, status }: AlbGroup): AlbSettings {
  if (!alb) throw new Error(`group ${metadata.name} has no ALB`);
  if (!alb.existing) return alb;
  if (!status?.existing) return hasDefaultListeners(alb) ? { ...alb, listeners: USUAL_LISTENERS } : alb;
  const { arn: _arn, ...read } = status.existing;
  return { ...alb, ...read };
}

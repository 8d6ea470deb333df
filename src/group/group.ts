// The fields of an IngressGroup that every kind of target has. registry.ts adds each target's own settings, and the
// result gives the types, the validation of files, and the CRD.
import * as z from 'zod';
import { immutable, type Rule, withRules } from './cel.ts';
import { DOMAIN, hostPattern, pathPrefix, requirement } from './fields.ts';
import { labelSelector } from './selector.ts';
import type { GroupStatus } from './status.ts';

export const dnsName = z
  .string()
  .max(253)
  .regex(new RegExp(`^${DOMAIN}$`));
export const NAMESPACE_GLOB = /^[-a-z0-9*?]{1,63}$/;
const count = z.int().min(0).max(1_000_000);
const namespaceGlob = z.string().max(63).regex(NAMESPACE_GLOB);

/** In a reservation's host or path, this stands for the name of the namespace that may use it. */
export const NAMESPACE_PLACEHOLDER = '{namespace}';
const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const LABEL_WITH_PLACEHOLDER = String.raw`([a-z0-9][-a-z0-9]*)?\{namespace\}([-a-z0-9]*[a-z0-9])?`;
const reservedHost = z
  .string()
  .max(253)
  .regex(new RegExp(String.raw`^(\*\*?\.)?((${LABEL}\.)*${LABEL_WITH_PLACEHOLDER}\.)?${DOMAIN}$`));

// These two defaults are not in the CRD. The API server would add them to every group, and a replica of an earlier
// release cannot read a group with a field that it does not know.
export const DEFAULT_GRACE_SECONDS = 10;
/** Ten minutes for DNS, and then the hour for which an ALB keeps a client's connection by default. */
export const DEFAULT_DRAIN_SECONDS = 4200;

const reservation = withRules(
  z.strictObject({
    host: reservedHost
      .optional()
      .describe(
        'A host, or a pattern: *. stands for one label, **. for one or more, and {namespace} for the name of the namespace that may use it.',
      ),
    hostless: z.boolean().optional().describe("In place of host: rules with no host, and the group's default backend."),
    path: pathPrefix.describe('A path prefix. One segment may have {namespace}.'),
    namespaces: z
      .array(namespaceGlob)
      .max(256)
      .optional()
      .describe('Who may use it: names, or globs such as pr-*. An empty list keeps everybody out.'),
    namespaceSelector: labelSelector
      .optional()
      .describe('Who may use it, by their labels, besides those in namespaces.'),
  }),
  {
    rule: 'has(self.namespaces) || has(self.namespaceSelector)',
    message: 'a reservation needs namespaces or a namespaceSelector',
    holds: ({ namespaces, namespaceSelector }) => namespaces !== undefined || namespaceSelector !== undefined,
  },
  {
    rule: 'has(self.host) != (has(self.hostless) && self.hostless)',
    message: 'a reservation needs either host or hostless: true',
    holds: ({ host, hostless }) => (host !== undefined) !== (hostless === true),
  },
);

const block = z.strictObject({
  host: z
    .string()
    .max(100)
    .regex(new RegExp(String.raw`^(\*\.)?${DOMAIN}$`))
    .optional()
    .describe('A host, or *. and a domain. Absent: every host.'),
  path: z
    .string()
    .max(100)
    .regex(/^\/[-\w.~/$@:+&]*$/)
    .default('/')
    .describe('A path prefix.'),
  status: z.int().min(400).max(599).default(403).describe('The answer. A merged Ingress always gives 503.'),
});

const byNamespace = <T extends z.ZodType>(value: T) =>
  withRules(z.record(z.string(), value), {
    rule: `self.all(key, key.matches('${NAMESPACE_GLOB.source}'))`,
    message: 'each key must be a namespace name, or a glob such as pr-*',
    holds: (overrides) => Object.keys(overrides).every((key) => NAMESPACE_GLOB.test(key)),
  }).meta({ maxProperties: 1000 });

const capacityFields = {
  rules: count.optional().describe('Listener rules of an ALB.'),
  targetGroups: count.optional().describe('Target groups of an ALB.'),
  certificates: count.optional().describe('Certificates of an ALB, or of GKE.'),
};

const capacity = z.strictObject({
  ...capacityFields,
  overrides: byNamespace(z.strictObject(capacityFields))
    .optional()
    .describe('Other values, by namespace name or glob. A name wins over a glob, and a longer glob over a shorter.'),
});

const quota = z.strictObject({
  rulesPerNamespace: count
    .optional()
    .describe('How many routes (a host and a path) each namespace may have in the group.'),
  overrides: byNamespace(count)
    .optional()
    .describe('Other quotas, by namespace name or glob. A name wins over a glob, and a longer glob over a shorter.'),
  capacity: capacity
    .optional()
    .describe(
      "What one namespace may use of the load balancer's own limits. By default, for each route of its quota: two rules on each listener that has routes, two target groups and one certificate.",
    ),
});

const dialect = z.enum(['generic', 'nginx', 'alb', 'traefik']);
export type Dialect = z.output<typeof dialect>;

export const commonSpec = z.strictObject({
  ingressClassName: dnsName.default('braid').describe('The install that lists this class serves the group. Immutable.'),
  shadowClass: dnsName
    .optional()
    .describe(
      "Also serves this class's Ingresses that name the group in an annotation, and never writes to them. With the dialect nginx, a default group serves them all.",
    ),
  default: z
    .boolean()
    .optional()
    .describe('Takes the fragments that name no group, when several groups select their namespace.'),
  aliases: z
    .array(z.string().min(1).max(253))
    .max(256)
    .optional()
    .describe("Other names that fragments' annotations may use."),
  dialect: dialect
    .optional()
    .describe(
      "Whose rules say what a path and an annotation mean, and which route wins. alb is the AWS Load Balancer Controller's. With admissionOnly, absent is generic. An ALB group takes alb, which is the default, or nginx.",
    ),
  contact: z.string().max(120).optional().describe('Whom a refused developer should ask. Quoted in refusals.'),
  namespaceSelector: labelSelector.optional().describe('The namespaces that may join. Absent: all of them.'),
  hosts: z
    .array(hostPattern)
    .max(1000)
    .optional()
    .describe(
      'The hosts that fragments may use: *. stands for one label, and **. for one or more. When set, a wildcard host or a rule with no host needs a reservation.',
    ),
  sharing: z
    .enum(['Host', 'Subtree', 'Route'])
    .default('Subtree')
    .describe(
      'What a namespace holds against the others: a whole host, everything under its path, or only the very same match.',
    ),
  reservations: z
    .array(reservation)
    .max(1000)
    .optional()
    .describe(
      'Hosts and paths kept for some namespaces. The most specific one governs a route, so a longer path delegates part of a shorter.',
    ),
  requirements: z
    .array(requirement)
    .max(100)
    .optional()
    .describe(
      'Hosts and paths whose routes must have a guard. The most specific entry decides, and one with neither login nor sources is an exception.',
    ),
  evictedNamespaces: z
    .array(namespaceGlob)
    .max(256)
    .optional()
    .describe('Namespaces, by name or glob, whose routes are removed at once and refused, whatever the enforcement.'),
  graceSeconds: z
    .int()
    .min(0)
    .max(3600)
    .optional()
    .describe(`How long a removed route is still served, unless somebody claims it. Absent: ${DEFAULT_GRACE_SECONDS}.`),
  drainSeconds: z
    .int()
    .min(0)
    .max(604_800)
    .optional()
    .describe(
      `How long this group still serves a fragment that has moved to another, once that one serves it. With several ALBs, also how long one serves a host that has left it, and stays when empty. Absent: ${DEFAULT_DRAIN_SECONDS}.`,
    ),
  quota: quota.optional().describe('Limits on what each namespace may use. Absent: none.'),
  blocks: z.array(block).max(100).optional().describe('Requests that get a fixed answer, whatever any fragment says.'),
  allow: z
    .array(z.enum(['ForeignEndpoints', 'TargetGroupArns', 'DnsAnnotations']))
    .max(8)
    .optional()
    .describe(
      "What is off unless listed. ForeignEndpoints: Services with no selector and ExternalName Services, which can point at anybody's addresses. TargetGroupArns: actions that forward to a target group by its ARN. DnsAnnotations: external-dns's target annotation on a host that another namespace uses.",
    ),
  enforcement: z
    .enum(['Warn', 'Deny', 'Evict'])
    .default('Deny')
    .describe(
      'Warn: conflicts, reservations, requirements, hosts and the quota only warn. Deny: they refuse, but a route that is already served stays. Evict: such a route is removed too.',
    ),
  deletionPolicy: z
    .enum(['Delete', 'Retain'])
    .default('Delete')
    .describe('Whether the load balancer goes when the group does.'),
});

export type CommonSpec = z.output<typeof commonSpec>;

export const commonSpecRules: Rule<CommonSpec>[] = [
  {
    rule: '!has(self.shadowClass) || self.shadowClass != self.ingressClassName',
    message: "shadowClass must be the other controller's class, not the group's own",
    holds: ({ shadowClass, ingressClassName }) => shadowClass !== ingressClassName,
  },
  immutable('ingressClassName'),
];

export const groupMetadata = z.object({
  name: dnsName.max(63),
  uid: z.string().default(''),
  resourceVersion: z.string().default(''),
  generation: z.int().default(0),
  deletionTimestamp: z.string().optional(),
  finalizers: z.array(z.string()).default([]),
});

/** An IngressGroup. At run time its spec also has the settings of its target, which only that target's types show. */
export interface Group {
  metadata: z.output<typeof groupMetadata>;
  spec: CommonSpec;
  status?: GroupStatus;
}

/** The group's `Ready` condition. */
export const readyOf = ({ status }: Pick<Group, 'status'>) => status?.conditions?.find(({ type }) => type === 'Ready');

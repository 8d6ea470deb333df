// The schema of an IngressGroup's `spec.ingress`.
import * as z from 'zod';
import { immutable, withRules } from '../../group/cel.ts';
import type { CommonSpec, Group } from '../../group/group.ts';

const label = z
  .string()
  .max(63)
  .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/);
const name = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/);

const GCE_LIMITS = ['hosts', 'paths', 'certificates', 'urlMapBytes'] as const;
const limit = (what: string) => z.int().min(1).max(10_000_000).optional().describe(what);

/** The fields whose change would replace the merged Ingress. The CRD refuses to change them. */
export const IMMUTABLE_FIELDS = ['namespace', 'name', 'className', 'profile'];

/** `spec.ingress` of an IngressGroup. */
export const ingressSettings = withRules(
  z.strictObject({
    namespace: label.describe('Where the merged Ingress and its bridges go. Immutable.'),
    name: name.optional().describe("The merged Ingress's name. By default the group's. Immutable."),
    className: name.describe("The other controller's class, never one of Braid's own. Immutable."),
    profile: z.enum(['generic', 'gce']).default('generic').describe("gce for GKE's Ingress controller. Immutable."),
    labels: z.record(z.string(), z.string().max(63)).optional().describe("The merged Ingress's labels."),
    annotations: z.record(z.string(), z.string().max(16_384)).optional().describe("The merged Ingress's annotations."),
    bridgeRetentionSeconds: z
      .int()
      .min(0)
      .max(86_400)
      .optional()
      .describe(
        'For how long a bridge outlives its last route, while the other controller catches up. By default 600 for gce, and otherwise 0.',
      ),
    limits: z
      .strictObject({
        routes: limit('Routes in all. By default, as many as fit in one Ingress.'),
        hosts: limit('Only for gce: host rules. By default 1000.'),
        paths: limit('Only for gce: paths of the URL map, where a Prefix is two. By default 1000.'),
        certificates: limit('Only for gce: certificates of every kind. By default 15.'),
        urlMapBytes: limit("Only for gce: the URL map's estimated size. By default 64000."),
      })
      .optional()
      .describe('What the other controller can hold. A fragment that would pass a limit is refused.'),
  }),
  {
    rule: `self.profile == 'gce' || !has(self.limits) || !(${GCE_LIMITS.map((key) => `has(self.limits.${key})`).join(' || ')})`,
    message: 'of the limits, only routes has an effect without profile: gce',
    holds: ({ profile, limits }) => profile === 'gce' || GCE_LIMITS.every((key) => limits?.[key] === undefined),
  },
  ...IMMUTABLE_FIELDS.map(immutable),
);

export type IngressSettings = z.output<typeof ingressSettings>;

interface MergedSpec extends CommonSpec {
  /** Absent if the group has another target. */
  ingress?: IngressSettings;
}

/** A group as this target sees it. */
export interface MergedGroup extends Group {
  spec: MergedSpec;
}

export function settingsOf({ metadata, spec }: MergedGroup): IngressSettings {
  if (!spec.ingress) throw new Error(`group ${metadata.name} has no merged Ingress`);
  return spec.ingress;
}

export function retentionMsOf(group: MergedGroup): number {
  const { profile, bridgeRetentionSeconds = profile === 'gce' ? 600 : 0 } = settingsOf(group);
  return bridgeRetentionSeconds * 1000;
}

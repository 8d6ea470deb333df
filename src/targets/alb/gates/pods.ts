// Names the readiness gate and its label, which are stored in pods, and finds the backends that select a pod.
import * as z from 'zod';
import type { Cluster } from '../../../core/cluster.ts';
import { backendsOf } from '../../../routing/route.ts';
import { hasAlb } from '../settings.ts';

export const gateType = (instance: string): string => `target-health.ingressbraid.io/${instance}`;
/** The label of a gated pod, which lets the leader watch only those. */
export const gateLabel = (instance: string): string => `gate.ingressbraid.io/${instance}`;

const condition = z.object({
  type: z.string(),
  status: z.string(),
  message: z.string().optional(),
  lastTransitionTime: z.string().nullish(),
});

export const podSchema = z.object({
  metadata: z.object({
    name: z.string().default(''),
    namespace: z.string().default(''),
    uid: z.string().optional(),
    resourceVersion: z.string().optional(),
    deletionTimestamp: z.string().nullish(),
    labels: z.record(z.string(), z.string()).nullish(),
  }),
  spec: z.object({ readinessGates: z.array(z.object({ conditionType: z.string() })).nullish() }),
  status: z.object({ conditions: z.array(condition).nullish() }).nullish(),
});

export type Pod = z.output<typeof podSchema>;

export const conditionOf = ({ status }: Pod, type: string) => status?.conditions?.find((each) => each.type === type);
export const isTrue = (pod: Pod, type: string): boolean => conditionOf(pod, type)?.status === 'True';
export const hasGate = ({ spec }: Pod, type: string): boolean =>
  spec.readinessGates?.some(({ conditionType }) => conditionType === type) ?? false;

/** A backend with IP targets, in one ALB group. `backend` is its key. */
export interface GatedBackend {
  group: string;
  backend: string;
  service: string;
}

/** Returns a function that gives, for the labels of a pod in this namespace, the backends whose Service selects it. */
export function backendSelector(
  cluster: Cluster,
  namespace: string,
): (labels: Pod['metadata']['labels']) => GatedBackend[] {
  const candidates = cluster
    .groups()
    .filter((group) => hasAlb(group) && !group.metadata.deletionTimestamp)
    .flatMap(({ metadata: { name: group } }) =>
      cluster
        .fragmentsOf(group)
        .flatMap(({ routes }) => (routes[0]?.namespace === namespace ? routes.flatMap(backendsOf) : []))
        .filter(({ settings }) => settings.targetType === 'ip')
        .map(({ key, service }) => ({
          use: { group, backend: key, service },
          selector: Object.entries(cluster.service(`${namespace}/${service}`)?.spec.selector ?? {}),
        })),
    );
  return (labels) =>
    candidates
      .filter(({ selector }) => selector.length > 0 && selector.every(([key, value]) => labels?.[key] === value))
      .map(({ use }) => use);
}

// Decides whether a pod's readiness gate opens, from the health of its targets.
import type { GatedBackend } from './pods.ts';

/** A pod's target in one target group. */
export interface PodTarget {
  group: string;
  backend: string;
  targetGroup: string;
  /** The target's `id:port`. */
  target: string;
}

export interface GateState {
  open: boolean;
  reason: string;
  message: string;
}

export const NOT_A_TARGET: GateState = {
  open: true,
  reason: 'NotATarget',
  message: 'No load balancer sends requests to this pod.',
};

/**
 * `backends` are those that select the pod. A target has no `state` if it is not registered, or no rule names its target group. `isWaitingForRegistration`
 * says that the pod's containers became ready so recently that a target group may not have the pod yet.
 */
export function judgeGate(
  backends: GatedBackend[],
  targets: (PodTarget & { state?: string; zone?: string })[],
  isWaitingForRegistration: boolean,
): GateState {
  const checked = targets.filter(({ state }) => state !== undefined);
  const unused = checked.find(({ state }) => state === 'unused');
  if (unused) {
    const message = `The load balancer of group "${unused.group}" has no subnet in ${unused.zone ?? "this pod's zone"}, so it sends the pod no request. Add a subnet there, or run the pod in another zone.`;
    return { open: false, reason: 'ZoneNotEnabled', message };
  }
  const unhealthy = checked.find(({ state }) => state !== 'healthy');
  if (unhealthy) {
    const message = `Its target is ${unhealthy.state} in target group ${unhealthy.targetGroup} of group "${unhealthy.group}".`;
    return { open: false, reason: 'TargetNotHealthy', message };
  }
  const absent = backends.find(
    (gated) => !checked.some(({ group, backend }) => group === gated.group && backend === gated.backend),
  );
  if (absent && isWaitingForRegistration) {
    const message = `It is not yet a target of Service "${absent.service}" in group "${absent.group}".`;
    return { open: false, reason: 'TargetNotRegistered', message };
  }
  if (checked.length === 0) return NOT_A_TARGET;
  return { open: true, reason: 'TargetHealthy', message: 'Its target is healthy in every target group that has it.' };
}

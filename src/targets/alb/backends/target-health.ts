// What DescribeTargetHealth says of a target group.
import { createValueSharer } from '../../../routing/shared-values.ts';

/** The state of each target, with AWS's reason code and the target's availability zone, by `id:port`. */
export type TargetStates = Map<string, { state: string; reason?: string; zone?: string }>;

/** `starting` means that no target is healthy yet, and that the first health checks of some are under way. */
export type Health = 'healthy' | 'starting' | 'unhealthy';

/** The summary of one read of a target group. */
export interface HealthReading {
  /** When AWS answered. */
  at: number;
  health: Health;
  /** The distinct reason codes (or else states) of the targets that are not draining, sorted. */
  reasons: string[];
}

/** Covers both `draining` and `unhealthy.draining`. A draining target has been deregistered. */
export const isDraining = (state: string): boolean => state.endsWith('draining');

export function healthOf(states: string[]): Health {
  if (states.includes('healthy')) return 'healthy';
  return states.includes('initial') ? 'starting' : 'unhealthy';
}

const shareReasons = createValueSharer();

export function summarize(states: TargetStates, at: number): HealthReading {
  const registered = [...states.values()].filter(({ state }) => !isDraining(state));
  return {
    at,
    health: healthOf(registered.map(({ state }) => state)),
    reasons: shareReasons([...new Set(registered.map(({ state, reason }) => reason ?? state))].toSorted()),
  };
}

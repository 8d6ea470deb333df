// Joins the outcomes of a group's ALBs into one for the group.
import type { BalancerDefinition } from '../../../core/merge/definition.ts';
import type { Outcome } from '../../../core/target/target.ts';

export interface Applied {
  definition: BalancerDefinition;
  name: string;
  outcome: Outcome;
}

/** A problem with a route that several ALBs repeat is told once. */
function distinctProblems(applied: Applied[]): Outcome['problems'] {
  const all = applied.flatMap(({ outcome }) => outcome.problems);
  return [...new Map(all.map((each) => [JSON.stringify(each), each])).values()];
}

/** A probe is healthy once it is so on every ALB that has it. */
function healthyProbes(applied: Applied[]): Set<string> {
  const healthy = new Set(applied.flatMap(({ outcome }) => [...(outcome.healthyProbes ?? [])]));
  for (const { definition, outcome } of applied) {
    for (const { key, isHealthProbe } of definition.routes)
      if (isHealthProbe && !outcome.healthyProbes?.has(key)) healthy.delete(key);
  }
  return healthy;
}

/** Names the first ALB that is not ready. One that needs a person comes before one that AWS is still setting up. */
function notReadyOf(applied: Applied[]): Outcome['notReady'] {
  const all = applied.flatMap(({ definition, outcome: { notReady } }) =>
    notReady ? { ...notReady, message: `ALB ${definition.number}: ${notReady.message}` } : [],
  );
  return all.find(({ reason }) => reason !== 'Provisioning') ?? all[0];
}

/** `applied` has the first ALB first. */
export function joinOutcomes(applied: Applied[]): Outcome {
  const outcomes = applied.map(({ outcome }) => outcome);
  const recheckMs = Math.min(...outcomes.map((outcome) => outcome.recheckMs ?? Infinity));
  const unpublished = new Set(applied.flatMap(({ definition }) => [...definition.unpublished]));
  return {
    address: outcomes[0]?.address,
    notReady: notReadyOf(applied),
    // A fragment's new address waits only for the ALB that has that address.
    waiting: new Map(
      applied.flatMap(({ definition, outcome }) =>
        [...outcome.waiting].filter(([key]) => definition.unpublished.has(key) || !unpublished.has(key)),
      ),
    ),
    pending: new Set(outcomes.flatMap(({ pending = [] }) => [...pending])),
    healthyProbes: healthyProbes(applied),
    problems: distinctProblems(applied),
    drift: outcomes.flatMap(({ drift = [] }) => drift),
    balancers: applied.map(({ definition: { number }, name, outcome: { address, capacity } }) => ({
      number,
      name,
      address,
      capacity,
    })),
    ...(recheckMs < Infinity && { recheckMs }),
  };
}

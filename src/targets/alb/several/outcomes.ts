// Joins the outcomes of a group's ALBs into one for the group.
import type { BalancerDefinition } from '../../../core/merge/definition.ts';
import type { Outcome } from '../../../core/target/target.ts';
import type { Group } from '../../../group/group.ts';
import { keyOf } from '../../../routing/route.ts';

export interface Applied {
  definition: BalancerDefinition;
  name: string;
  outcome: Outcome;
}

/** The outcome of an ALB whose apply has thrown. It keeps the address that the status shows. */
export function failedOutcome(group: Group, definition: BalancerDefinition, error: unknown): Outcome {
  const { number, routes, unpublished } = definition;
  const hostname = group.status?.balancers?.find((each) => each.number === number)?.address;
  return {
    address: hostname ? { hostname } : undefined,
    waiting: new Map([...unpublished].map((key) => [key, `ALB ${number}`])),
    problems: [],
    failure: { error, fragments: new Set(routes.map(keyOf)) },
  };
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
  const failures = outcomes.flatMap(({ failure }) => failure ?? []);
  return {
    failure: failures[0] && { ...failures[0], fragments: new Set(failures.flatMap(({ fragments }) => [...fragments])) },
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

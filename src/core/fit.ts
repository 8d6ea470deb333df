// The last step of reading a fragment, which is the same for every source: each route is closed where the group's
// requirements ask for that, checked against what the target can express, and given its cost.
import { type Findings, type Problem, problem } from '../group/problems.ts';
import { type Route, UNAVAILABLE } from '../routing/route.ts';
import type { Fragment } from './fragment.ts';
import { describeGroup } from './messages.ts';
import type { Policy } from './policy.ts';
import type { DraftRoute } from './profile.ts';
import { requirementPartsOf } from './requirements.ts';

/** Shared by the many fragments that have no inexpressible route. */
const NONE: Fragment['inexpressible'] = [];

/** Each part is a rule, and one route with no host can have a part for every requirement. */
const MAX_REQUIREMENT_PARTS = 1000;

function withRequirementParts(drafts: DraftRoute[], policy: Policy, findings: Findings): DraftRoute[] {
  const { group, requirements, profile } = policy;
  if (requirements.length === 0) return drafts;
  const message = `the routes of this Ingress would have to be closed in more than ${MAX_REQUIREMENT_PARTS} places where ${describeGroup(group)} requires a guard. Give each rule a host.`;
  let count = 0;
  return drafts.map((draft) => {
    const requirementParts = count > MAX_REQUIREMENT_PARTS ? [] : requirementPartsOf(requirements, draft, profile);
    if (!requirementParts) return draft;
    count += requirementParts.length;
    if (count <= MAX_REQUIREMENT_PARTS) return { ...draft, requirementParts };
    findings.problems.push(problem('Invalid', 'spec.rules', message));
    return { ...draft, action: UNAVAILABLE };
  });
}

/** A route that the target cannot express is reported, and gives way to the profile's substitute, if there is one. */
export function fitToTarget(
  drafts: DraftRoute[],
  policy: Policy,
  findings: Findings,
): Pick<Fragment, 'routes' | 'inexpressible'> {
  const { profile } = policy;
  const routes: Route[] = [];
  const inexpressible: { route: DraftRoute; problem: Problem }[] = [];
  for (const draft of withRequirementParts(drafts, policy, findings)) {
    const faults = profile.inspect(draft);
    findings.problems.push(...faults);
    const built = faults[0] ? profile.substitute(draft) : draft;
    if (built) routes.push({ ...built, resourceRequests: profile.resourceRequestsOf(built).slice() });
    else if (faults[0]) inexpressible.push({ route: draft, problem: faults[0] });
  }
  // An array that has grown by `push` has room for sixteen more, and a copy has none.
  return { routes: routes.slice(), inexpressible: inexpressible.length > 0 ? inexpressible : NONE };
}

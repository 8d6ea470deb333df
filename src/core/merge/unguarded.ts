// Decides what becomes of a stored route that lacks a guard which the group requires.
//
// One that was served before the requirement came follows the group's `enforcement`. But a login can also be on a Service,
// whose edits no webhook sees, and losing it that way must not open the route. So the group's status records the
// requirements that are in force and the routes that are excused from them, and any other such route is left out.
import { ownedRouteId } from '../../routing/digest.ts';
import { UNAVAILABLE } from '../../routing/route.ts';
import { onlyWarns, type Policy } from '../policy.ts';
import { guardRequired } from '../requirement-messages.ts';
import { mayHaveBackendLogin, requirementsOf, unmetRequirement } from '../requirements.ts';
import type { Candidate } from './candidates.ts';

/** Gives a function that flags a candidate which lacks a required guard, and leaves it out unless it is excused. */
export function requirementJudge(policy: Policy): (candidate: Candidate) => void {
  const { group, requirements, profile } = policy;
  const enforced = requirementsOf(group.status?.enforcedRequirements);
  const excused = new Set(group.status?.unguarded);

  function isExcused({ route, served }: Candidate): boolean {
    if (onlyWarns(policy, 'GuardRequired')) return true;
    if (!served || group.spec.enforcement === 'Evict') return false;
    return excused.has(ownedRouteId(route)) || !unmetRequirement(enforced, route, profile);
  }

  return (candidate) => {
    const { route } = candidate;
    const entry = candidate.leftOut ? undefined : unmetRequirement(requirements, route, profile);
    if (!entry) return;
    if (route.action === UNAVAILABLE) {
      // A route that answers 503 exposes nothing. It earns no excuse that way, and loses none while its Service is away.
      if (excused.has(ownedRouteId(route))) candidate.isUnguarded = true;
    } else if (mayHaveBackendLogin(route, entry, profile)) {
      candidate.route = { ...route, withoutBackendLogin: isExcused(candidate) ? 'flag' : 'close' };
    } else {
      const found = guardRequired(policy, route, entry);
      candidate.problems.push(found);
      if (isExcused(candidate)) candidate.isUnguarded = true;
      else candidate.leftOut = found;
    }
  };
}

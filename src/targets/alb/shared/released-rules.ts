// Keeps released rules from taking guarded requests. A rule of a shared ALB is released when its last holder removes
// its tags, and it goes on forwarding for some seconds after that, until it may be deleted.
import { holdersOf, isOfGroup } from '../ownership-tags.ts';
import type { DesiredRule } from '../rules/desired.ts';
import { type RuleStep, UNAVAILABLE } from '../rules/live.ts';
import { mayOverlap } from '../rules/overlap.ts';
import { FreePriorities, MAX_PRIORITY } from '../rules/priority-numbers.ts';
import { namespaceOf, NO_FRAGMENT } from '../rules/tag-record.ts';
import { type ListenerView, routeIdOf, type RuleState, type SharedRule } from './rule-states.ts';

/** Returns the forwarding rules that have no holder and that this member will not adopt, from last to first. */
const releasedRules = ({ scope, live }: ListenerView, states: RuleState[]): SharedRule[] =>
  live
    .filter(({ tags, action }) => action?.kind === 'forward' && isOfGroup(scope, tags) && holdersOf(tags).length === 0)
    .filter((rule) => !states.some(({ existing, desired }) => desired && existing === rule))
    .toSorted((a, b) => b.priority - a.priority);

/** Moves each released rule behind the guards that it overlaps. */
export function moveReleasedBehindGuards(view: ListenerView, states: RuleState[]): RuleStep[] {
  const released = releasedRules(view, states);
  if (released.length === 0) return [];
  const guards = states.flatMap(({ desired, existing }) => (desired?.isGuard && existing ? [existing] : []));
  const free = new FreePriorities(view.live.map(({ priority }) => priority));
  return released.flatMap((rule): RuleStep[] => {
    const overlapping = guards.filter(({ conditions }) => mayOverlap(conditions, rule.conditions));
    const lastGuard = Math.max(...overlapping.map(({ priority }) => priority));
    const priority = lastGuard > rule.priority ? free.nearest(lastGuard + 1, lastGuard, MAX_PRIORITY + 1) : undefined;
    if (priority === undefined) return [];
    free.take(priority);
    return [{ kind: 'moveRule', arn: rule.arn, priority }];
  });
}

/**
 * Makes a released rule answer 503 if the requests of a guard that has no rule would fall to it. A guard protects its
 * own namespace and a block protects all. A rule whose namespace is unknown is assumed to be protected.
 */
export function closeExposedReleased(
  view: ListenerView,
  states: RuleState[],
  missingGuards: DesiredRule[],
): RuleStep[] {
  return releasedRules(view, states).flatMap((rule): RuleStep[] => {
    const namespace = view.lastNamespaceOf(rule.arn);
    const isExposed = missingGuards.some(
      ({ role, record, conditions }) =>
        (role === 'block' || namespace === undefined || namespace === namespaceOf(record)) &&
        mayOverlap(conditions, rule.conditions),
    );
    const record = { route: routeIdOf(view.scope, rule), fragment: NO_FRAGMENT };
    return isExposed ? [{ kind: 'modifyRule', arn: rule.arn, record, action: UNAVAILABLE }] : [];
  });
}

// Plans and reports one listener's rules on an existing ALB, where the group has only a range of priorities.
import type { Report } from '../../../core/target/report.ts';
import type { Group } from '../../../group/group.ts';
import type { DesiredListener } from '../rules/desired.ts';
import type { LiveRule, RulesByPort, RuleStep } from '../rules/live.ts';
import type { Pair } from '../rules/pairs.ts';
import { planPairs } from '../rules/plan.ts';
import type { PriorityRange } from '../rules/priority-numbers.ts';
import { fitIntoRange, foreignRulesIn, movesIntoRange, sizeOf, usableRange } from './priority-range.ts';
import { prioritiesOn, priorityLimitsOf } from './profile.ts';

const ownCount = (live: LiveRule[]): number => live.filter(({ record }) => record).length;

/** One priority is kept free, because a rule can move only to a free one. */
const roomIn = (range: PriorityRange, live: LiveRule[]): number => sizeOf(range, live) - 1 - ownCount(live);

/** If `isWhole` is false, the caller must plan again once it has made the steps. */
export function planInRange(
  pairs: Pair[],
  live: LiveRule[],
  room: number,
  given: PriorityRange,
): { steps: RuleStep[]; isWhole: boolean } {
  const range = usableRange(given, live);
  const moves = movesIntoRange(range, live);
  if (moves.length > 0) return { steps: moves, isWhole: false };
  return fitIntoRange(planPairs(pairs, live, Math.min(room, roomIn(range, live)), range), range, live);
}

/** How many of the desired rules find no priority. No rule that exists is given up for the sake of the free one. */
export function excessOver(range: PriorityRange, desired: DesiredListener[], listeners: RulesByPort): number {
  return desired.reduce((sum, { port, rules }) => {
    const live = listeners.get(port)?.rules ?? [];
    return sum + Math.max(0, rules.length - ownCount(live) - Math.max(0, roomIn(range, live)));
  }, 0);
}

export function reportRangeUse(group: Group, range: PriorityRange, listeners: RulesByPort, report: Report): void {
  for (const { port, limit } of priorityLimitsOf(group)) {
    const live = listeners.get(port)?.rules ?? [];
    const foreign = foreignRulesIn(range, live).length;
    if (foreign > 0) report.setUsage(prioritiesOn(port), ownCount(live) + foreign, limit.limit, { foreign });
    if (usableRange(range, live) === range) continue;
    report.notReady(
      'RangeTooShort',
      `spec.alb.existing.priorities has no room for the ${ownCount(live)} rules that the group has on port ${port}, so they stay outside it. Widen the range, or remove routes.`,
    );
  }
}

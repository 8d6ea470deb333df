// Keeps a listener's rules inside the range of priorities that the ALB's owner has given to Braid.
//
// The planner prefers numbers inside the range, but in a crowded one it pushes rules past the ends. Only the order of the
// rules matters, so such a plan is carried out in the same order on the numbers that the range has.
import type { LiveRule, RuleStep } from '../rules/live.ts';
import { type PriorityRange, renumberingMoves } from '../rules/priority-numbers.ts';

const isInside = ({ from, to }: PriorityRange, priority: number): boolean => from <= priority && priority <= to;
const ownRulesIn = (live: LiveRule[]): LiveRule[] =>
  live.filter(({ record }) => record).toSorted((a, b) => a.priority - b.priority);

/** The rules inside the range that are not the group's. */
export const foreignRulesIn = <T extends LiveRule>(range: PriorityRange, live: T[]): T[] =>
  live.filter(({ record, priority }) => !record && isInside(range, priority));

/** How many rules the group can have on the listener. */
export const sizeOf = (range: PriorityRange, live: LiveRule[]): number =>
  range.to - range.from + 1 - foreignRulesIn(range, live).length;

function numbersIn(range: PriorityRange, live: LiveRule[]): number[] {
  const taken = new Set(foreignRulesIn(range, live).map(({ priority }) => priority));
  return Array.from({ length: range.to - range.from + 1 }, (_, index) => range.from + index).filter(
    (each) => !taken.has(each),
  );
}

/** The range to work in. If it has been made too short for the rules that exist, they go on using the numbers around them. */
export function usableRange(range: PriorityRange, live: LiveRule[]): PriorityRange {
  const own = ownRulesIn(live).map(({ priority }) => priority);
  return own.length <= sizeOf(range, live)
    ? range
    : { from: Math.min(range.from, ...own), to: Math.max(range.to, ...own) };
}

/** If some of the group's rules lie outside the range, spreads them all over it, in the order that they have. */
export function movesIntoRange(range: PriorityRange, live: LiveRule[]): RuleStep[] {
  const own = ownRulesIn(live);
  if (own.every(({ priority }) => isInside(range, priority))) return [];
  const numbers = numbersIn(range, live);
  const numberAt = (index: number): number => numbers[Math.floor(((index + 0.5) * numbers.length) / own.length)] ?? 0;
  return renumberingMoves(own, new Map(own.map(({ priority }, index) => [priority, numberAt(index)])));
}

/** One of the group's rules, with the priority that it has in the plan, and its place among the range's numbers. */
interface Placed {
  arn: string;
  planned: number;
  slot: number;
}

/** Frees a slot that follows those of `ahead`, and precedes those of `behind`, by shifting as few rules as it can. */
function makeRoom(ahead: Placed[], behind: Placed[], isFree: (slot: number) => boolean, size: number) {
  const low = ahead.at(-1)?.slot ?? -1;
  const high = behind[0]?.slot ?? size;
  const free = Array.from({ length: size }, (_, slot) => slot).filter(isFree);
  const between = free.filter((slot) => low < slot && slot < high);
  if (between.length > 0) return { slot: between[Math.floor(between.length / 2)] ?? 0, shifted: [], by: 0 };
  const [nearest] = free.toSorted((a, b) => Math.abs(a - low) - Math.abs(b - low));
  if (nearest === undefined) throw new Error('no priority is free in spec.alb.existing.priorities; widen that range');
  return nearest < low
    ? { slot: low, shifted: ahead.filter(({ slot }) => slot > nearest), by: -1 }
    : { slot: high, shifted: behind.filter(({ slot }) => slot < nearest).toReversed(), by: 1 };
}

/**
 * Gives the steps with priorities inside the range. They end after the first new rule, unless `isWhole` is set, because a
 * later step may have to move that rule, and needs its ARN. The caller then plans again.
 */
export function fitIntoRange(
  steps: RuleStep[],
  range: PriorityRange,
  live: LiveRule[],
): { steps: RuleStep[]; isWhole: boolean } {
  if (steps.every((step) => !('priority' in step) || isInside(range, step.priority))) return { steps, isWhole: true };
  const numbers = numbersIn(range, live);
  let rules = ownRulesIn(live).map(({ arn, priority }): Placed => ({
    arn,
    planned: priority,
    slot: numbers.indexOf(priority),
  }));
  const fitted: RuleStep[] = [];
  for (const step of steps) {
    if (!('priority' in step)) {
      if (step.kind === 'deleteRule') rules = rules.filter(({ arn }) => arn !== step.arn);
      fitted.push(step);
      continue;
    }
    const moved = rules.find(({ arn }) => 'arn' in step && arn === step.arn);
    const ahead = rules.filter((rule) => rule !== moved && rule.planned < step.priority);
    const behind = rules.filter((rule) => rule !== moved && rule.planned > step.priority);
    if (moved) moved.planned = step.priority;
    if (moved && (ahead.at(-1)?.slot ?? -1) < moved.slot && moved.slot < (behind[0]?.slot ?? Infinity)) continue;

    // A rule that moves is shifted like any other while it still has its old place.
    const isAhead = (rule: Placed): boolean => rule.slot <= (ahead.at(-1)?.slot ?? -1);
    const taken = new Set(rules.map(({ slot }) => slot));
    const room = makeRoom(
      rules.filter(isAhead),
      rules.filter((rule) => !isAhead(rule)),
      (slot) => !taken.has(slot),
      numbers.length,
    );
    for (const rule of room.shifted) {
      rule.slot += room.by;
      fitted.push({ kind: 'moveRule', arn: rule.arn, priority: numbers[rule.slot] ?? 0 });
    }
    fitted.push({ ...step, priority: numbers[room.slot] ?? 0 });
    if (!moved) return { steps: fitted, isWhole: false };
    moved.slot = room.slot;
    rules = rules.toSorted((a, b) => a.slot - b.slot);
  }
  return { steps: fitted, isWhole: true };
}

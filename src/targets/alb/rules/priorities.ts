// Assigns rules their priorities. An ALB tries the lowest number first, so "ahead" means at a lower number.
//
// Numbering the rules 1, 2, 3 would move most of them whenever one is added. But only rules that overlap need an order,
// so a rule keeps its number for as long as it is ahead of the overlapping rules that it takes precedence over. A new
// or misplaced rule gets the free number nearest to its ideal priority, between the rules that must be ahead of it and
// those that must be behind. Ideal priorities follow precedence and are spread over the whole range, so adding a route
// nearly always costs one write. Only if no number is free in the gap are the neighbours renumbered.
import { digest } from '../../../routing/digest.ts';
import { hostRank } from '../../../routing/host.ts';
import { isCatchAll, literalPrefixOf, type Path } from '../../../routing/path.ts';
import { conditionsKey } from './conditions.ts';
import type { DesiredRule } from './desired.ts';
import { type Extent, indexByExtent } from './overlap.ts';
import { FreePriorities, MAX_PRIORITY, type PriorityRange, renumber } from './priority-numbers.ts';

// The ideal priorities:
//
//       1 to    499  left for the operator's own rules
//     500 to    999  blocks
//   1,000 to 48,999  routes: 16,000 numbers each for exact hosts, wildcard hosts and no host
//            49,900  the default backend
export const FIRST_BLOCK_PRIORITY = 500;
const FIRST_ROUTE_PRIORITY = 1000;
const PRIORITIES_PER_HOST_RANK = 16_000;
const DEFAULT_BACKEND_PRIORITY = 49_900;

/**
 * Returns a path's band among the numbers of its host rank. Exact paths come first, then the others from the longest to
 * the shortest, then the catch-all. Most paths are short, so the short ones get wider bands.
 */
function bandOf(path: Path): { start: number; width: number } {
  if (path.kind === 'exact') return { start: 0, width: 2000 };
  if (isCatchAll(path)) return { start: 14_800, width: 1200 };
  const length = Math.min(literalPrefixOf(path).length, 128);
  if (length > 32) return { start: 2000 + (128 - length) * 30, width: 30 };
  return { start: 4880 + (32 - length) * 300, width: 300 };
}

/** Returns the priority that a rule gets if nothing is in its way. It depends on no other rule. */
export function idealPriority(rule: DesiredRule): number {
  const { fallback, host, path, conditions } = rule.match;
  // A hash between 0 and 1 scatters the rules of one band, which leaves gaps between them.
  const scatter = Number.parseInt(digest(conditionsKey(rule.conditions), 4), 16) / 2 ** 16;
  if (rule.role === 'block') {
    return FIRST_BLOCK_PRIORITY + Math.floor(scatter * (FIRST_ROUTE_PRIORITY - FIRST_BLOCK_PRIORITY));
  }
  if (fallback) return DEFAULT_BACKEND_PRIORITY;
  const { start, width } = bandOf(path);
  // Within a band, globs come last, and a route with extra conditions comes ahead of one without.
  const quarter = (path.kind === 'glob' ? 2 : 0) + (conditions.length > 0 ? 0 : 1);
  const offsetInBand = Math.floor(((quarter + scatter) * width) / 4);
  return FIRST_ROUTE_PRIORITY + hostRank(host) * PRIORITIES_PER_HOST_RANK + start + offsetInBand;
}

interface RuleToPlace<T> {
  rule: T;
  /** The rule's priority now, or undefined if it does not exist yet. */
  current: number | undefined;
}

/** The priorities in use on the listener. */
interface TakenPriorities {
  /** Those of rules that a renumbering may move. */
  movable: number[];
  fixed: number[];
  /** The numbers to use, if not all. A renumbering may go past its ends. */
  range?: PriorityRange;
}

/** What the algorithm needs to know about a rule. The plain and the shared planner know their rules differently. */
interface Ordering<T> {
  idealOf(rule: T): number;
  extentOf(rule: T): Extent;
  /** Whether `earlier` must be ahead of `later`. It is asked only of rules whose extents may overlap. */
  mustPrecede(earlier: T, later: T): boolean;
  /** Returns the priority of somebody else's rule that this rule should be ahead of, or Infinity if there is none. */
  ceilingOf(rule: T): number;
}

interface Assignment {
  /** A priority for each rule, in the order given. */
  priorities: number[];
  /**
   * Maps present priorities to those that the rules must first move to, to make room. It keeps their order, and is
   * nearly always empty. After those moves, a rule only ever moves to a lower number.
   */
  renumbered: Map<number, number>;
}

function assignUnderCeilings<T>(rules: RuleToPlace<T>[], taken: TakenPriorities, ordering: Ordering<T>): Assignment {
  const { from, to } = taken.range ?? { from: 1, to: MAX_PRIORITY };
  const entries = rules.map(({ rule, current }, index) => ({
    rule,
    index,
    extent: ordering.extentOf(rule),
    /** The rule's priority must be less than this. */
    high: Math.min(to + 1, ordering.ceilingOf(rule)),
    position: current,
  }));
  const candidatesOverlapping = indexByExtent(entries);

  // From the last rule to the first, find each rule's upper bound, and the rules that are new or beyond theirs.
  const unplaced: typeof entries = [];
  for (const entry of entries.toReversed()) {
    for (const other of candidatesOverlapping(entry.extent)) {
      const bound = other.position ?? other.high;
      if (other.index > entry.index && bound < entry.high && ordering.mustPrecede(entry.rule, other.rule)) {
        entry.high = bound;
      }
    }
    if (entry.position === undefined || entry.position >= entry.high) {
      entry.position = undefined;
      unplaced.push(entry);
    }
  }

  // From the first of those to the last, find each one's lower bound, and a free number between the two. Each leaves
  // room for the bounded rules after it. Otherwise those could need a renumbering, and another after every crash.
  let boundedLeft = unplaced.filter(({ high }) => high <= to).length;
  let free: FreePriorities | undefined;
  for (const entry of unplaced.toReversed()) {
    const { rule, index, extent, high } = entry;
    let low = from - 1;
    for (const other of candidatesOverlapping(extent)) {
      const position = other.position ?? 0;
      if (other.index < index && position > low && ordering.mustPrecede(other.rule, rule)) low = Math.floor(position);
    }
    if (high <= to) boundedLeft--;
    // This takes 400 KB, and most plans place no rule, so it is built on first use.
    free ??= new FreePriorities([...taken.movable, ...taken.fixed]);
    const ideal = from + Math.floor(((ordering.idealOf(rule) - 1) * (to - from + 1)) / MAX_PRIORITY);
    const priority = free.nearest(ideal, low, high - 2 * boundedLeft) ?? free.nearest(ideal, low, high);
    if (priority !== undefined) free.take(priority);
    // With no number free, a fraction holds the rule's place in the order until the renumbering below.
    entry.position = priority ?? low + (index + 1) / (entries.length + 1);
  }

  const positions = entries.map(({ position = 0 }) => position);
  if (positions.every(Number.isInteger)) return { priorities: positions, renumbered: new Map() };
  const renumbered = renumber(new Set([...taken.movable, ...positions]), new Set(taken.fixed));
  return { priorities: positions.map((position) => renumbered.get(position) ?? position), renumbered };
}

/**
 * Assigns a priority to each of the rules, which must be in precedence order. If too few numbers are free ahead of the
 * ceilings, it ignores the lowest ceiling and tries again.
 */
export function assignPriorities<T>(
  rules: RuleToPlace<T>[],
  taken: TakenPriorities,
  ordering: Ordering<T>,
): Assignment {
  const ceilings = new Set(rules.map(({ rule }) => ordering.ceilingOf(rule)));
  for (const lowestKept of [...ceilings].filter(Number.isFinite).toSorted((a, b) => a - b)) {
    const ceilingOf = (rule: T) => (ordering.ceilingOf(rule) < lowestKept ? Infinity : ordering.ceilingOf(rule));
    const assignment = assignUnderCeilings(rules, taken, { ...ordering, ceilingOf });
    if (rules.every(({ rule }, index) => (assignment.priorities[index] ?? 0) < ceilingOf(rule))) return assignment;
  }
  return assignUnderCeilings(rules, taken, { ...ordering, ceilingOf: () => Infinity });
}

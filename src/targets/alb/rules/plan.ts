// Plans the writes that take one listener of a plain (not shared) ALB from its live rules to the desired ones.
//
// AWS changes one rule at a time while traffic flows, and Braid may crash between any two writes. So the order matters:
// after every step, each request must reach either its old or its new destination. Three things ensure that.
//
// 1. Desired rules are written in precedence order. So when a rule changes, each request that it matches either belongs
//    to it, or is already taken by a finished rule ahead of it.
// 2. A rule only ever moves ahead, and gets its new action before it moves. So it still hides every rule that it hid.
// 3. Obsolete rules are deleted last, from the back to the front. So deleting one never uncovers another.
//
// That needs room for old and new rules side by side. When the ALB is short of room, each set of overlapping changes is
// finished before the next begins, so that one free rule serves them all in turn. With no room at all, a new rule takes
// the place of an obsolete one: see obsolete-rules.ts.
import { matchesOverlap } from '../../../routing/match.ts';
import { sameConditions } from './conditions.ts';
import type { DesiredListener, DesiredRule } from './desired.ts';
import { alike, type LiveRule, type RuleStep, UNAVAILABLE } from './live.ts';
import {
  isSafeToRemove,
  obsoleteRulesFor,
  obsoleteRuleToRewrite,
  type Pending,
  rulesExposedBy,
} from './obsolete-rules.ts';
import { mayOverlap } from './overlap.ts';
import { type Pair, pairRules, sameRouteAndConditions } from './pairs.ts';
import { assignPriorities, idealPriority } from './priorities.ts';
import { type PriorityRange, renumberingMoves } from './priority-numbers.ts';
import { bypassesIn, ceilingOf } from './untagged-rules.ts';

/** A pair whose live rule is missing or differs, with the steps that mend it. */
interface Change extends Pair {
  /** The pair's index among all the pairs, which are in precedence order. */
  precedence: number;
  steps: RuleStep[];
}

const lastFirst = (rules: LiveRule[]): LiveRule[] => rules.toSorted((a, b) => b.priority - a.priority);

function updateSteps(rule: DesiredRule, live: LiveRule): RuleStep[] {
  const { action, record, conditions } = rule;
  const { arn } = live;
  const { secretFingerprint } = record;
  const hasNewSecret = secretFingerprint !== undefined && secretFingerprint !== live.record?.secretFingerprint;
  const steps: RuleStep[] = [];
  if (!sameConditions(live.conditions, conditions)) steps.push({ kind: 'modifyRule', arn, record, action, conditions });
  else if (hasNewSecret || !alike(live.action, action)) steps.push({ kind: 'modifyRule', arn, record, action });
  if (!alike(live.record, record)) steps.push({ kind: 'tagRule', arn, record });
  return steps;
}

function prioritiesFor(pairs: Pair[], live: LiveRule[], range?: PriorityRange) {
  const bypasses = bypassesIn(live);
  return assignPriorities(
    pairs.map(({ rule, existing }) => ({ rule, current: existing?.priority })),
    {
      movable: live.filter(({ record }) => record).map(({ priority }) => priority),
      fixed: live.filter(({ record }) => !record).map(({ priority }) => priority),
      range,
    },
    {
      idealOf: idealPriority,
      extentOf: ({ match }) => match,
      // The rules of one layer all do the same, so they need no order among themselves.
      mustPrecede: (a, b) =>
        (a.record.route !== b.record.route || a.role !== b.role || a.part !== b.part) &&
        matchesOverlap(a.match, b.match),
      ceilingOf: (rule) => ceilingOf(rule, bypasses),
    },
  );
}

/** Finds the changes, in precedence order, and the steps that must come before all of them. */
function findChanges(
  pairs: Pair[],
  live: LiveRule[],
  range?: PriorityRange,
): { firstSteps: RuleStep[]; changes: Change[] } {
  const { priorities, renumbered } = prioritiesFor(pairs, live, range);
  const changes: Change[] = [];
  const failClosedSteps: RuleStep[] = [];
  for (const [precedence, { rule, existing }] of pairs.entries()) {
    const { record, conditions, action } = rule;
    const priority = priorities[precedence] ?? 0;
    const steps: RuleStep[] = existing
      ? updateSteps(rule, existing)
      : [{ kind: 'createRule', priority, record, conditions, action }];
    // A rule that answers 503 in place of a guard must do so before any old guard is removed.
    if (rule.isFailedClosed && steps[0]?.kind === 'modifyRule' && !steps[0].conditions) {
      failClosedSteps.push(...steps.splice(0, 1));
    }
    if (existing && (renumbered.get(existing.priority) ?? existing.priority) !== priority) {
      steps.push({ kind: 'moveRule', arn: existing.arn, priority });
    }
    if (steps.length > 0) changes.push({ rule, existing, precedence, steps });
  }
  const ours = live.filter(({ record }) => record);
  return { firstSteps: [...failClosedSteps, ...renumberingMoves(ours, renumbered)], changes };
}

/**
 * Reorders the changes so that those which overlap, directly or through other changes or obsolete rules, are next to
 * each other. The sets that add the fewest rules come first.
 */
function orderByOverlap(changes: Change[], obsolete: LiveRule[]): Change[] {
  const ungrouped = new Set([
    ...changes.map((change) => ({
      change,
      // A rule that is rewritten in place affects the requests of both its old and its new conditions.
      affects: [change.rule.conditions, ...(change.existing ? [change.existing.conditions] : [])],
      growth: change.existing ? 0 : 1,
    })),
    ...obsolete.map((rule) => ({ change: undefined, affects: [rule.conditions], growth: -1 })),
  ]);
  const sets = [];
  for (const first of ungrouped) {
    ungrouped.delete(first);
    // A breadth-first search: the loop also visits what it adds to the set.
    const set = new Set([first]);
    for (const { affects } of set) {
      for (const other of ungrouped) {
        if (!affects.some((a) => other.affects.some((b) => mayOverlap(a, b)))) continue;
        ungrouped.delete(other);
        set.add(other);
      }
    }
    sets.push({
      changes: [...set].flatMap(({ change }) => change ?? []).toSorted((a, b) => a.precedence - b.precedence),
      growth: [...set].reduce((sum, { growth }) => sum + growth, 0),
    });
  }
  return sets.toSorted((a, b) => a.growth - b.growth).flatMap((set) => set.changes);
}

/**
 * Returns the steps, unless a new rule has to be written over an obsolete one. It then returns the pairs with those two
 * paired, to be planned again: the new rule now has the obsolete one's priority, which changes where others go.
 */
function tryPlan(
  pairs: Pair[],
  live: LiveRule[],
  room: number,
  range?: PriorityRange,
): { steps: RuleStep[] } | { pairs: Pair[] } {
  const ours = live.filter(({ record }) => record);
  const pairOf = new Map<LiveRule, { rule: DesiredRule; precedence: number }>();
  for (const [precedence, { rule, existing }] of pairs.entries()) {
    if (existing) pairOf.set(existing, { rule, precedence });
  }
  const isObsolete = (existing: LiveRule): boolean => {
    const pair = pairOf.get(existing);
    return !pair || !sameRouteAndConditions(pair.rule, existing);
  };
  // A rule leaves this set once a step has deleted or rewritten it.
  const obsolete = new Set(lastFirst(ours.filter(isObsolete)));
  const unpaired = () => [...obsolete].filter((rule) => !pairOf.has(rule));

  const { firstSteps, changes: inPrecedence } = findChanges(pairs, live, range);
  const isShortOfRoom = obsolete.size > 0 && inPrecedence.filter(({ existing }) => !existing).length > room;
  const changes = isShortOfRoom ? orderByOverlap(inPrecedence, unpaired()) : inPrecedence;
  const pendingFrom = (index: number): Pending => ({
    obsolete: [...obsolete],
    unwritten: changes.slice(index).map(({ rule }) => rule),
  });

  const steps = [...firstSteps];
  const temporarilyClosed = new Set<LiveRule>();

  /** Before `changes[index]` gives a rule other conditions, closes the rules that would take its guarded requests. */
  function closeExposedRules(rewritten: LiveRule, index: number, precedence: number): void {
    const pending = pendingFrom(index + 1);
    if (isSafeToRemove(rewritten, pending)) return;
    // A rule of higher precedence is finished, and gets only its own requests. Closing it would be undone after each crash.
    const isUnfinished = (rule: LiveRule): boolean => {
      const pair = pairOf.get(rule);
      return pair ? pair.precedence > precedence : obsolete.has(rule);
    };
    for (const rule of rulesExposedBy(rewritten, pending, lastFirst(ours.filter(isUnfinished)))) {
      if (!rule.record || temporarilyClosed.has(rule)) continue;
      steps.push({ kind: 'modifyRule', arn: rule.arn, record: rule.record, action: UNAVAILABLE });
      temporarilyClosed.add(rule);
    }
  }

  let roomLeft = room;
  for (const [index, change] of changes.entries()) {
    const { rule, existing, precedence } = change;
    if (existing) {
      const wasObsolete = obsolete.delete(existing);
      if (wasObsolete && !sameConditions(existing.conditions, rule.conditions)) {
        closeExposedRules(existing, index, precedence);
      }
    } else {
      if (roomLeft <= 0 && obsolete.size > 0) {
        const laterNewRules = changes.slice(index + 1).flatMap((later) => (later.existing ? [] : later.rule));
        const candidates = obsoleteRulesFor(rule, unpaired(), laterNewRules, pendingFrom(index + 1));
        const pending = pendingFrom(index);
        // An ALB that is over its limit gains no room from one deletion.
        const deletable = roomLeft === 0 ? candidates.find((each) => isSafeToRemove(each, pending)) : undefined;
        if (deletable) {
          steps.push({ kind: 'deleteRule', arn: deletable.arn });
          obsolete.delete(deletable);
          roomLeft++;
        } else {
          const reused = obsoleteRuleToRewrite(rule, candidates, pendingFrom(index + 1));
          if (reused) return { pairs: pairs.with(precedence, { rule, existing: reused }) };
        }
      }
      roomLeft--;
    }
    steps.push(...change.steps);
  }
  for (const { arn } of obsolete) steps.push({ kind: 'deleteRule', arn });
  for (const closed of temporarilyClosed) {
    const rule = pairOf.get(closed)?.rule;
    if (rule) steps.push({ kind: 'modifyRule', arn: closed.arn, record: rule.record, action: rule.action });
  }
  return { steps };
}

/** Plans for rules that are already paired. `room` is how many more rules the load balancer can hold. */
export function planPairs(pairs: Pair[], live: LiveRule[], room: number, range?: PriorityRange): RuleStep[] {
  let plan = tryPlan(pairs, live, room, range);
  // Each round pairs one more rule, so the loop ends.
  while ('pairs' in plan) plan = tryPlan(plan.pairs, live, room, range);
  return plan.steps;
}

export const planRules = ({ rules }: DesiredListener, live: LiveRule[], room: number): RuleStep[] =>
  planPairs(pairRules(rules, live), live, room);

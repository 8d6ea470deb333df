// The steps that take one listener's rules to what is wanted. After each, every request reaches its old or its new
// destination, because of three things:
//
// 1. Wanted rules are settled in precedence order. So when a rule changes, the new winner of each request that it
//    matches is already in place above it, or is that rule.
// 2. A rule only moves up, and gets its new action first. So a request's old winner hides what it hid before.
// 3. Surplus rules go last, from the bottom up. So none is uncovered by the removal of another.
import { type Steps, finish, mapped, sorted } from '../../../../routing/steps.ts';
import type { WantedListener, WantedRule } from './compile.ts';
import type { RuleCondition } from './conditions.ts';
import { type LiveRule, type RuleAction, UNAVAILABLE, alike } from './live.ts';
import type { RuleNote } from './notes.ts';
import { shiftsOf } from './numbers.ts';
import { type Pair, pairRules, sameContent } from './pairs.ts';
import { assignPriorities } from './priorities.ts';
import { exposedBy, fallsSafely, keepsRequests, safeToLose, spareFor } from './spares.ts';

export type RuleStep =
  | {
      kind: 'createRule';
      port: number;
      priority: number;
      record: RuleNote;
      conditions: RuleCondition[];
      action: RuleAction;
    }
  /** With `conditions`, one rule takes the place of another in a single write. */
  | { kind: 'modifyRule'; arn: string; record: RuleNote; action: RuleAction; conditions?: RuleCondition[] }
  | { kind: 'recordRule'; arn: string; record: RuleNote }
  | { kind: 'moveRule'; arn: string; priority: number }
  | { kind: 'deleteRule'; arn: string };

/** A pair that is not as wanted, and its place among all the pairs. */
interface Change extends Pair {
  at: number;
  steps: RuleStep[];
}

const move = (arn: string, priority: number): RuleStep => ({ kind: 'moveRule', arn, priority });

const rewrite = (arn: string, record: RuleNote, action: RuleAction): RuleStep => ({
  kind: 'modifyRule',
  arn,
  record,
  action,
});

const bottomFirst = (rules: LiveRule[]) => sorted(rules, (a, b) => b.priority - a.priority);

function update(rule: WantedRule, live: LiveRule): RuleStep[] {
  const { action, record, conditions } = rule;
  const { arn } = live;
  const steps: RuleStep[] = [];
  const rotated = record.secret !== undefined && record.secret !== live.record?.secret;
  if (!keepsRequests(live, rule)) steps.push({ kind: 'modifyRule', arn, record, action, conditions });
  else if (rotated || !alike(live.action, action)) steps.push({ kind: 'modifyRule', arn, record, action });
  if (!alike(live.record, record)) steps.push({ kind: 'recordRule', arn, record });
  return steps;
}

function* changesOf(port: number, pairs: Pair[], live: LiveRule[]) {
  const ours = live.filter(({ record }) => record);
  const { priorities, shifted } = yield* assignPriorities(
    yield* mapped(pairs, ({ rule, existing }) => ({ rule, current: existing?.priority })),
    {
      ours: ours.map(({ priority }) => priority),
      foreign: live.filter(({ record }) => !record).map(({ priority }) => priority),
    },
  );
  const changes: Change[] = [];
  for (const [at, { rule, existing }] of pairs.entries()) {
    const { record, conditions, action } = rule;
    const priority = priorities[at] ?? 0;
    const steps: RuleStep[] = existing
      ? update(rule, existing)
      : [{ kind: 'createRule', port, priority, record, conditions, action }];
    if (existing && (shifted.get(existing.priority) ?? existing.priority) !== priority)
      steps.push(move(existing.arn, priority));
    if (steps.length > 0) changes.push({ rule, existing, at, steps });
    yield;
  }
  const shifts = yield* shiftsOf(ours, shifted);
  return { ours, changes, first: shifts.map(({ rule, priority }) => move(rule.arn, priority)) };
}

/** The steps, or else the pairs to plan again: a new rule has taken a spare's number, which changes where others go. */
function* tryPlan(
  port: number,
  pairs: Pair[],
  live: LiveRule[],
  room: number,
): Steps<{ steps: RuleStep[] } | { pairs: Pair[] }> {
  const { ours, changes, first: steps } = yield* changesOf(port, pairs, live);
  const paired = new Map<LiveRule, { rule: WantedRule; at: number }>();
  for (const [at, { rule, existing }] of pairs.entries()) {
    if (existing) paired.set(existing, { rule, at });
    yield;
  }
  const stale: LiveRule[] = [];
  for (const each of ours) {
    const rule = paired.get(each)?.rule;
    if (!rule || !sameContent(rule, each)) stale.push(each);
    yield;
  }
  const old = new Set(yield* bottomFirst(stale));
  const pendingFrom = (index: number) => ({ old: [...old], unsettled: changes.slice(index).map(({ rule }) => rule) });
  const closed = new Set<LiveRule>();
  let left = room;
  for (const [index, { rule, existing, at, steps: own }] of changes.entries()) {
    if (!existing) {
      for (; left <= 0 && old.size > 0; left++) {
        const spares = [...old].filter((each) => !paired.has(each));
        const gone = yield* safeToLose(spares, pendingFrom(index));
        if (!gone) {
          const spare = yield* spareFor(rule, spares, pendingFrom(index + 1));
          if (spare) return { pairs: pairs.with(at, { rule, existing: spare }) };
          break;
        }
        steps.push({ kind: 'deleteRule', arn: gone.arn });
        old.delete(gone);
      }
      left--;
    } else if (old.delete(existing) && !keepsRequests(existing, rule)) {
      const pending = pendingFrom(index + 1);
      // What comes earlier is settled, and gets only its own requests. Closing it would be undone after each crash.
      const isUntouched = (each: LiveRule) => (paired.get(each)?.at ?? (old.has(each) ? Infinity : -1)) > at;
      const exposed = (yield* fallsSafely(existing, pending))
        ? []
        : yield* exposedBy(existing, pending, yield* bottomFirst(ours.filter(isUntouched)));
      for (const each of exposed) {
        if (each.record && !closed.has(each)) steps.push(rewrite(each.arn, each.record, UNAVAILABLE));
        closed.add(each);
      }
    }
    steps.push(...own);
    yield;
  }
  for (const { arn } of old) steps.push({ kind: 'deleteRule', arn });
  for (const each of closed) {
    const rule = paired.get(each)?.rule;
    if (rule) steps.push(rewrite(each.arn, rule.record, rule.action));
  }
  return { steps };
}

/** `room` is how many more rules the load balancer can hold. */
export function* planPairs(port: number, pairs: Pair[], live: LiveRule[], room: number): Steps<RuleStep[]> {
  let plan = yield* tryPlan(port, pairs, live, room);
  // Each round pairs one more rule, so it ends.
  while ('pairs' in plan) plan = yield* tryPlan(port, plan.pairs, live, room);
  return plan.steps;
}

/** With no pause. */
export const planRules = ({ port, rules }: WantedListener, live: LiveRule[], room: number): RuleStep[] =>
  finish(planPairs(port, finish(pairRules(rules, live)), live, room));

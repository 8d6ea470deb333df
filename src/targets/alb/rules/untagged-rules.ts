// Deals with rules that lack Braid's tags. Some are Braid's own and have lost them, and Braid takes those back. The rest
// are somebody else's, and Braid never changes them. One of those that forwards to the group's target groups is a
// bypass: it could take requests past a guard, so the guards that it overlaps must go ahead of it.
import { foreignRulesIn } from '../existing/priority-range.ts';
import { sameConditions } from './conditions.ts';
import type { DesiredListener, DesiredRule } from './desired.ts';
import { type AlbRule, alike, isForeign, type LiveRule, targetGroupsOf } from './live.ts';
import { mayOverlap } from './overlap.ts';
import { FIRST_BLOCK_PRIORITY, idealPriority } from './priorities.ts';
import type { PriorityRange } from './priority-numbers.ts';
import { NO_FRAGMENT, type TagRecord } from './tag-record.ts';

/** The record for a rule that is Braid's but belongs to no route. The planner then deletes the rule as obsolete. */
const OBSOLETE_RECORD: TagRecord = { route: 'unwanted', fragment: NO_FRAGMENT };

const forwardsToGroup = ({ action }: LiveRule): boolean => targetGroupsOf(action).some((id) => !isForeign(id));

/**
 * Recognises one of Braid's rules by its content: it is among the priorities that Braid uses, and either forwards to
 * one of the group's target groups or is the very rule that a route lacks.
 */
function inferRecord(
  rule: AlbRule,
  desired: DesiredRule[],
  allRules: AlbRule[],
  range?: PriorityRange,
): TagRecord | undefined {
  const counterpart = desired.find(({ conditions }) => sameConditions(conditions, rule.conditions));
  // On an existing ALB, a rule that merely looks like Braid's may be the owner's.
  if (range) return foreignRulesIn(range, [rule]).length > 0 && forwardsToGroup(rule) ? counterpart?.record : undefined;
  if (rule.priority < FIRST_BLOCK_PRIORITY) return undefined;
  if (forwardsToGroup(rule)) return counterpart?.record ?? OBSOLETE_RECORD;
  if (!counterpart) return undefined;
  if (!alike(counterpart.action, rule.action) && idealPriority(counterpart) !== rule.priority) return undefined;
  const existsWithTags = allRules.some(
    ({ port, record, conditions }) => record && port === rule.port && sameConditions(conditions, rule.conditions),
  );
  return existsWithTags ? undefined : counterpart.record;
}

/**
 * Finds Braid's rules that have lost their tags, with the record to give each. `lastRecordOf` remembers rules by ARN.
 * After a restart it knows none, and they are recognised by their content.
 */
export function findRulesThatLostTags(
  allRules: AlbRule[],
  desired: DesiredListener[],
  lastRecordOf: (arn: string) => TagRecord | undefined,
  range?: PriorityRange,
): { rule: AlbRule; record: TagRecord }[] {
  return allRules.flatMap((rule) => {
    if (rule.record) return [];
    const listener = desired.find(({ port }) => port === rule.port);
    const record = listener && (lastRecordOf(rule.arn) ?? inferRecord(rule, listener.rules, allRules, range));
    // The OIDC secret's fingerprint is left out, because nothing says which secret the rule has.
    return record ? [{ rule, record: { route: record.route, fragment: record.fragment } }] : [];
  });
}

/** Returns the rules that are not Braid's and yet forward to one of the group's target groups. */
export const bypassesIn = <T extends LiveRule>(rules: T[]): T[] =>
  rules.filter((rule) => !rule.record && forwardsToGroup(rule));

/** Returns the priority of the first bypass that a guard overlaps and so must be ahead of, or else Infinity. */
export const ceilingOf = ({ isGuard, conditions }: DesiredRule, bypasses: LiveRule[]): number =>
  isGuard
    ? Math.min(...bypasses.filter((each) => mayOverlap(each.conditions, conditions)).map(({ priority }) => priority))
    : Infinity;

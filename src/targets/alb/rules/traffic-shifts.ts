// Decides how a rule moves to a new backend without dropping requests.
//
// AWS checks a target group's health only once a rule names it. So the rule first keeps its old target groups, with the
// new ones beside them at weight 0, and changes over when those are healthy. traffic-shifts.io.ts does the waiting.
import type { DesiredListener, DesiredRule } from './desired.ts';
import { MAX_TARGET_GROUPS_PER_ALB, MAX_TARGET_GROUPS_PER_RULE } from './limits.ts';
import {
  alike,
  forward,
  isForeign,
  type LiveRule,
  type RuleAction,
  type RulesByPort,
  targetGroupsIn,
  targetGroupsOf,
} from './live.ts';
import { pairRules } from './pairs.ts';
import { namespaceOf } from './tag-record.ts';

/** AWS refuses a rule of several target groups without stickiness if one of them is sticky, and the old one may be. */
const INTERIM_STICKY_SECONDS = 1;

export interface TrafficShift {
  /** The target groups that get the rule's requests at present. */
  from: string[];
  /** The group's own target groups that are to get some of the requests for the first time. */
  to: string[];
  /** False if the rule already names the desired target groups, and only their weights differ. */
  changesBackend: boolean;
  /** The rule's action until the new target groups are healthy. */
  interimAction: RuleAction;
}

/** A live rule whose tags name no namespace is assumed to stay with its tenant. */
function changesTenant(desired: DesiredRule, live: LiveRule): boolean {
  const liveNamespace = live.record ? namespaceOf(live.record) : '';
  return liveNamespace !== '' && liveNamespace !== namespaceOf(desired.record);
}

/**
 * Returns the shift that takes a live rule to the desired one. Returns undefined if there is nothing to wait for, or if
 * the old backend must not be kept because the rule's authentication or its tenant changes.
 */
function trafficShiftOf(desired: DesiredRule, live: LiveRule): TrafficShift | undefined {
  if (changesTenant(desired, live)) return undefined;
  const before = live.action;
  const after = desired.action;
  if (after.kind !== 'forward' || before?.kind !== 'forward' || !alike(after.auth, before.auth)) return undefined;
  const serving = before.to.filter(({ weight }) => weight > 0);
  const from = serving.map(({ targetGroup }) => targetGroup);
  const to = after.to
    .filter(({ targetGroup, weight }) => weight > 0 && !isForeign(targetGroup) && !from.includes(targetGroup))
    .map(({ targetGroup }) => targetGroup);
  const sideBySide = [...serving, ...to.map((targetGroup) => ({ targetGroup, weight: 0 }))];
  if (to.length === 0 || sideBySide.length > MAX_TARGET_GROUPS_PER_RULE) return undefined;
  return {
    from,
    to,
    changesBackend: !alike(targetGroupsOf(after), targetGroupsOf(before)),
    interimAction: { ...before, ...forward(sideBySide, before.stickySeconds ?? INTERIM_STICKY_SECONDS) },
  };
}

/**
 * Finds the shift of each desired rule that has one. Returns none if the old and the new target groups do not all fit
 * on the ALB together, because waiting would then keep some other route from its backend.
 */
export function trafficShiftsIn(desired: DesiredListener[], live: RulesByPort): Map<DesiredRule, TrafficShift> {
  const shifts = new Map<DesiredRule, TrafficShift>();
  for (const { port, rules } of desired) {
    for (const { rule, existing } of pairRules(rules, live.get(port)?.rules ?? [])) {
      const shift = existing && existing.action !== rule.action && trafficShiftOf(rule, existing);
      if (shift) shifts.set(rule, shift);
    }
  }
  if (shifts.size === 0) return shifts;
  const oldAndNew = [...desired, ...live.values()].flatMap<Pick<LiveRule, 'action'>>(({ rules }) => rules);
  return targetGroupsIn(oldAndNew).size <= MAX_TARGET_GROUPS_PER_ALB ? shifts : new Map();
}

// Plans one member's next writes to one listener of a shared ALB. ELBv2 has no compare-and-swap, so the member reads
// and plans again after these writes, until nothing is left to do. Three things keep a rule that some member wants from
// being lost in a race:
//
// 1. A member adds and removes only its own holder tags, and a rule is deleted only when it has no holder.
// 2. Such a rule is first tagged as pending deletion, after which no member adopts it. It is deleted once that tag has
//    been seen for longer than reads lag.
// 3. Of two duplicates the one with the lower number survives, and a member holds it before releasing the other.
import { compareText } from '../../../routing/precedence.ts';
import type { TagChange } from '../aws/tags.ts';
import { holderOf, holdersOf, holds, isOfGroup, type Scope, TAG_PREFIX, type Tags } from '../ownership-tags.ts';
import { conditionsKey } from '../rules/conditions.ts';
import type { DesiredRule } from '../rules/desired.ts';
import { alike, type LiveRule, type RuleAction, type RuleStep, UNAVAILABLE, withTargetGroups } from '../rules/live.ts';
import { extentOf, mayOverlap } from '../rules/overlap.ts';
import { assignPriorities, idealPriority } from '../rules/priorities.ts';
import { renumberingMoves } from '../rules/priority-numbers.ts';
import { decodeTagRecord, encodeTagRecord, NO_FRAGMENT } from '../rules/tag-record.ts';
import { ceilingOf } from '../rules/untagged-rules.ts';
import { actionHashOf } from './action-hash.ts';
import { ABSTAINS, encodeMemberSpec, PENDING_DELETION_TAG } from './member-spec.ts';
import { closeExposedReleased, moveReleasedBehindGuards } from './released-rules.ts';
import {
  contentKey,
  type DesiredSharedRule,
  isPendingDeletion,
  type ListenerView,
  routeIdOf,
  type RuleState,
  ruleStatesOf,
  type SharedRule,
} from './rule-states.ts';

/**
 * Returns the action that the rule should have, or undefined if this member cannot tell. Each rule has a primary member
 * (see consensus.ts), which alone knows the whole action. Another member changes just the target groups, once the live
 * action has the primary's hash.
 */
function agreedAction(scope: Scope, state: RuleState): RuleAction | undefined {
  if (!state.consensus || state.hasHolderWithoutSpec) return undefined;
  const { primary, to, stickySeconds } = state.consensus;
  // The primary abstains only if every member does, which means that none can serve the route.
  if (primary.actionHash === ABSTAINS) return UNAVAILABLE;
  const base = primary.holder === holderOf(scope) ? state.desired?.action : state.existing?.action;
  if (!base || actionHashOf(base) !== primary.actionHash) return undefined;
  return base.kind === 'forward' ? withTargetGroups(base, to, stickySeconds) : base;
}

/** A rule has only one set of tenant tags and one OIDC secret, so only the primary member records those. */
function desiredTags(scope: Scope, { record, spec }: DesiredSharedRule, isPrimary: boolean): Tags {
  const recorded = isPrimary ? record : { route: record.route, fragment: record.fragment };
  return { ...encodeTagRecord(scope, recorded), ...encodeMemberSpec(scope, spec) };
}

/** Returns the change that removes all of this member's own tags from a rule. */
const release = (scope: Scope, { tags }: SharedRule): TagChange => ({
  add: {},
  remove: Object.keys(tags).filter((key) => key.startsWith(TAG_PREFIX) && key.endsWith(`/${holderOf(scope)}`)),
});

/** Returns the change that makes this member a holder of the rule, with its present spec. */
function hold(scope: Scope, { tags: live }: SharedRule, desired: DesiredSharedRule, isPrimary: boolean): TagChange {
  const tags = desiredTags(scope, desired, isPrimary);
  const recordedKeys = isPrimary ? Object.keys(encodeTagRecord(scope, decodeTagRecord(scope, live))) : [];
  return {
    add: Object.entries(tags).some(([key, value]) => live[key] !== value) ? tags : {},
    remove: recordedKeys.filter((key) => key in live && !(key in tags)),
  };
}

/** Plans one rule's action, tags and priority. `priority` is undefined for a rule that no member has a spec for. */
function ruleSteps(scope: Scope, state: RuleState, priority: number | undefined): RuleStep[] {
  const { route, conditions, desired, existing, consensus } = state;
  const action = agreedAction(scope, state);
  const isPrimary = consensus?.primary.holder === holderOf(scope) && !state.hasHolderWithoutSpec;
  const secretFingerprint = isPrimary ? desired?.record.secretFingerprint : undefined;
  const record = { route, fragment: NO_FRAGMENT, ...desired?.record, secretFingerprint };
  if (!existing) {
    if (!desired || !action || priority === undefined) return [];
    return [{ kind: 'createRule', record, priority, conditions, action, tags: desiredTags(scope, desired, true) }];
  }

  const { arn } = existing;
  const hasNewSecret =
    secretFingerprint !== undefined && secretFingerprint !== decodeTagRecord(scope, existing.tags).secretFingerprint;
  const needsAction = action && (hasNewSecret || !alike(action, existing.action));
  const modify: RuleStep[] = needsAction ? [{ kind: 'modifyRule', record, arn, action }] : [];

  const tags = desired ? hold(scope, existing, desired, isPrimary) : release(scope, existing);
  const needsTags = tags.remove.length > 0 || Object.keys(tags.add).length > 0;
  const retag: RuleStep[] = needsTags ? [{ kind: 'tagRule', record, arn, tags }] : [];

  // The tags must not promise an action or a secret that AWS then refuses, so the action normally comes first. But a
  // member that adopts or releases a rule says so in the tags before it changes the action.
  const modifiesFirst = hasNewSecret || (desired !== undefined && holds(scope, existing.tags));
  const steps = modifiesFirst ? [...modify, ...retag] : [...retag, ...modify];
  if (priority !== undefined && priority !== existing.priority) steps.push({ kind: 'moveRule', arn, priority });
  return steps;
}

/** Releases the duplicates that lost, marks the rules that have no holder, and deletes those marked long enough ago. */
function cleanUpSteps({ scope, live, isGracePeriodOver }: ListenerView, states: RuleState[]): RuleStep[] {
  const statesByContent = new Map(states.map((state) => [contentKey(state.route, state.conditions), state]));
  const lastFirst = live.filter(({ tags }) => isOfGroup(scope, tags)).toSorted((a, b) => b.priority - a.priority);
  return lastFirst.flatMap((rule): RuleStep[] => {
    const { arn } = rule;
    const route = routeIdOf(scope, rule);
    const record = { route, fragment: NO_FRAGMENT };
    const { desired, existing: survivor } = statesByContent.get(contentKey(route, rule.conditions)) ?? {};
    if (holdersOf(rule.tags).length > 0) {
      const isOwnDuplicate = rule !== survivor && holds(scope, rule.tags);
      const isSafeToRelease = !desired || (survivor && holds(scope, survivor.tags));
      return isOwnDuplicate && isSafeToRelease ? [{ kind: 'tagRule', record, arn, tags: release(scope, rule) }] : [];
    }
    if (isPendingDeletion(rule)) return isGracePeriodOver(arn) ? [{ kind: 'deleteRule', arn, unlessHeld: true }] : [];
    const isBeingAdopted = rule === survivor && desired;
    if (isBeingAdopted) return [];
    return [{ kind: 'tagRule', record, arn, tags: { add: { [PENDING_DELETION_TAG]: 'true' }, remove: [] } }];
  });
}

const agreedRank = ({ consensus }: RuleState): string => consensus?.primary.rank ?? '';

const byPrecedence = (a: RuleState, b: RuleState): number =>
  compareText(agreedRank(a), agreedRank(b)) || compareText(conditionsKey(a.conditions), conditionsKey(b.conditions));

/** Returns a priority for each of the `ranked` rules, and the moves, if any, that must first make room for them. */
function planPriorities(ranked: RuleState[], live: SharedRule[], bypasses: LiveRule[]) {
  const rankedRules = new Set(ranked.map(({ existing }) => existing));
  const movable = live.filter((rule) => rankedRules.has(rule));
  const fixed = live.filter((rule) => !rankedRules.has(rule));
  const { priorities, renumbered } = assignPriorities(
    ranked.map((state) => ({ rule: state, current: state.existing?.priority })),
    { movable: movable.map(({ priority }) => priority), fixed: fixed.map(({ priority }) => priority) },
    {
      idealOf: ({ desired, existing }) => existing?.priority ?? (desired ? idealPriority(desired) : 1),
      ceilingOf: ({ desired }) => (desired ? ceilingOf(desired, bypasses) : Infinity),
      extentOf: ({ conditions }) => extentOf(conditions),
      mustPrecede: (a, b) => agreedRank(a) !== agreedRank(b) && mayOverlap(a.conditions, b.conditions),
    },
  );
  return { priorities, moves: renumberingMoves(movable, renumbered) };
}

/** The ways in which a request could get past one of this member's guards on the listener. */
interface GuardGaps {
  /** The rules that are not Braid's, and forward to this cluster's target groups. */
  bypasses: LiveRule[];
  /** The guards for which AWS accepts no rule. */
  missingGuards: DesiredRule[];
}

/**
 * Returns this member's next writes to the listener, in a safe order. An empty list means that it has nothing left to
 * do.
 */
export function planSharedRules(view: ListenerView, desired: DesiredSharedRule[], gaps: GuardGaps): RuleStep[] {
  const { scope, live } = view;
  const states = ruleStatesOf(view, desired);
  const ranked = states.filter(({ consensus }) => consensus).toSorted(byPrecedence);
  const unranked = states.filter(({ consensus }) => !consensus);
  const { priorities, moves } = planPriorities(ranked, live, gaps.bypasses);
  if (moves.length > 0) return moves;
  const rankedSteps = ranked.flatMap((state, index) => ruleSteps(scope, state, priorities[index]));
  // A rule that answers 503 may do so for lack of a guard, which AWS may refuse again. So it opens after the other writes.
  const closed = new Set(live.filter(({ action }) => alike(action, UNAVAILABLE)).map(({ arn }) => arn));
  const reopened = new Set(
    rankedSteps.flatMap((step) => (step.kind === 'modifyRule' && closed.has(step.arn) ? step.arn : [])),
  );
  const isReopening = (step: RuleStep): boolean => 'arn' in step && reopened.has(step.arn);
  return [
    ...rankedSteps.filter((step) => !isReopening(step)),
    ...rankedSteps.filter(isReopening),
    ...closeExposedReleased(view, states, gaps.missingGuards),
    // These moves take free priorities, so they wait until the ranked rules have theirs.
    ...(rankedSteps.length === 0 ? moveReleasedBehindGuards(view, states) : []),
    ...unranked.flatMap((state) => ruleSteps(scope, state, undefined)),
    ...cleanUpSteps(view, states),
  ];
}

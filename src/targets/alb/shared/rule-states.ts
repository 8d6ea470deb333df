// Joins what one member wants with what is on one listener of a shared ALB. For each rule the result has the live rule,
// this member's desired rule, and the consensus of all the holders. Planning and reporting both start from it.
import { isOfGroup, ownHolderKey, recordOf, type Scope, type Tags } from '../ownership-tags.ts';
import { conditionsKey, type RuleCondition } from '../rules/conditions.ts';
import type { DesiredRule } from '../rules/desired.ts';
import type { LiveRule } from '../rules/live.ts';
import { type Consensus, consensusOf } from './consensus.ts';
import { ABSTAINS, decodeMemberSpecs, type MemberSpec, PENDING_DELETION_TAG } from './member-spec.ts';
import type { Member } from './members.ts';

/** A live rule of a shared ALB, with all its tags. Its action names every target group by ARN. */
export interface SharedRule extends Omit<LiveRule, 'record'> {
  tags: Tags;
}

/** A rule that this member wants on a shared ALB. Its action names every target group by ARN. */
export interface DesiredSharedRule extends DesiredRule {
  /** What this member tells the others about the rule. */
  spec: MemberSpec;
  /** Set for a 503 behind a login: the hash that the action would have if this member had a backend. */
  hashIfForwarding?: string;
}

/** One listener, as this member last read it. */
export interface ListenerView {
  scope: Scope;
  members: Member[];
  live: SharedRule[];
  /** Whether a rule has been seen to be pending deletion for longer than reads lag. */
  isGracePeriodOver: (arn: string) => boolean;
  /** Returns the namespace for which this member last held a rule, if it remembers. */
  lastNamespaceOf: (arn: string) => string | undefined;
}

/** One rule, as it will stand once this member has written its tags. It has `desired` or `existing`, or both. */
export interface RuleState {
  /** The route's id. */
  route: string;
  conditions: RuleCondition[];
  desired?: DesiredSharedRule;
  existing?: SharedRule;
  /** Undefined if no member has a spec for the rule. */
  consensus?: Consensus;
  /** True if another holder has not begun to share. What it wants is unknown, so the rule's action is left alone. */
  hasHolderWithoutSpec: boolean;
}

export const routeIdOf = (scope: Scope, { tags }: SharedRule): string => recordOf(scope, tags).route;

export const isPendingDeletion = ({ tags }: SharedRule): boolean => PENDING_DELETION_TAG in tags;

/** Identifies a rule on a listener. It is the same for every member that wants the rule. */
export const contentKey = (route: string, conditions: RuleCondition[]): string =>
  `${route} ${conditionsKey(conditions)}`;

/** Whether an earlier member asks for a different action, so that this member's is not used. */
export const isOverruled = ({ desired, consensus }: RuleState): boolean =>
  desired !== undefined &&
  desired.spec.actionHash !== ABSTAINS &&
  desired.spec.actionHash !== consensus?.primary.actionHash;

function specsOfOthers(scope: Scope, { arn, tags }: SharedRule): (MemberSpec | undefined)[] {
  const { [ownHolderKey(scope)]: _own, ...others } = tags;
  return decodeMemberSpecs({ arn, tags: others });
}

/** Leaves out other people's rules, the rules that are pending deletion, and all but the first of any duplicates. */
export function ruleStatesOf({ scope, members, live }: ListenerView, desiredRules: DesiredSharedRule[]): RuleState[] {
  const byContent = new Map<string, Pick<RuleState, 'route' | 'conditions' | 'desired' | 'existing'>>();
  // Of two duplicates, the one with the lower number is entered later, and so replaces the other.
  for (const existing of live.toSorted((a, b) => b.priority - a.priority)) {
    if (!isOfGroup(scope, existing.tags) || isPendingDeletion(existing)) continue;
    const route = routeIdOf(scope, existing);
    const { conditions } = existing;
    byContent.set(contentKey(route, conditions), { route, conditions, existing });
  }
  for (const desired of desiredRules) {
    const { record, conditions } = desired;
    const key = contentKey(record.route, conditions);
    byContent.set(key, { route: record.route, conditions, ...byContent.get(key), desired });
  }
  return Array.from(byContent.values(), (state) => {
    const others = state.existing ? specsOfOthers(scope, state.existing) : [];
    const specs = [...others, state.desired?.spec].filter((spec) => spec !== undefined);
    return { ...state, consensus: consensusOf(specs, members), hasHolderWithoutSpec: others.includes(undefined) };
  });
}

// Reads the members and the rules of a shared ALB, and presents the last read in the forms that its users need.
import { readTags, withTags } from '../aws/tags.io.ts';
import type { LiveListener } from '../balancer/live.ts';
import type { Context, RefreshMode } from '../context.io.ts';
import { GRACE_MS, SOON_MS } from '../delays.ts';
import { holderOf, holdersOf, holds, isOfGroup, recordOf, type Scope } from '../ownership-tags.ts';
import {
  type AlbRule,
  type LiveRule,
  type RuleAction,
  type RulesByPort,
  type WeightedTargetGroup,
  withTargetGroups,
} from '../rules/live.ts';
import { listRules } from '../rules/observe.io.ts';
import { namespaceOf } from '../rules/tag-record.ts';
import { targetGroupId } from '../rules/target-group-id.ts';
import { decodeMemberSpecs, PENDING_DELETION_TAG } from './member-spec.ts';
import { type Member, membersOf } from './members.ts';
import { isPendingDeletion, type ListenerView, type SharedRule } from './rule-states.ts';

/** Reads every rule's tags every time, because any member may have changed them. */
async function readSharedRules({ aws }: Context, listenerArn: string): Promise<SharedRule[]> {
  const rules = await listRules(aws, listenerArn, (arn) => arn);
  const tagged = await withTags(aws, rules, ({ arn }) => arn);
  return tagged.map(({ item, tags }) => Object.assign(item, { tags }));
}

const isHeld = (scope: Scope, { tags }: SharedRule): boolean => isOfGroup(scope, tags) && holds(scope, tags);

/** Replaces the ARNs of this cluster's own target groups with their names, as the rules of a plain ALB have them. */
const withNames = (scope: Scope, to: WeightedTargetGroup[]): WeightedTargetGroup[] =>
  to.map(({ targetGroup, weight }) => ({ targetGroup: targetGroupId(scope, targetGroup), weight }));

/** Returns the rule's action as if it forwarded to this cluster alone, or undefined if it forwards nothing here. */
function ownActionOf(scope: Scope, rule: SharedRule): RuleAction | undefined {
  if (rule.action?.kind !== 'forward' || !isHeld(scope, rule)) return undefined;
  const spec = decodeMemberSpecs(rule).find((each) => each?.holder === holderOf(scope));
  if (!spec || spec.to.length === 0) return undefined;
  return withTargetGroups(rule.action, withNames(scope, spec.to), spec.stickySeconds);
}

/** The members and the rules of one shared ALB, as they were last read. */
export class RuleCache {
  members: Member[] = [];
  /** The listeners by port. */
  listeners = new Map<number, { port: number; arn: string; rules: SharedRule[] }>();
  readonly #context: Context;
  #loadBalancerArn: string | undefined;
  /** When the last complete read began. */
  #readAt = -Infinity;
  /** When each rule was first seen to be pending deletion, by ARN. */
  #pendingDeletionSince = new Map<string, number>();
  /** The namespace for which this cluster holds each rule, or last held it, by ARN. */
  #namespaces = new Map<string, string | undefined>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Reads everything, unless the depth is `none` and the same listeners were read a moment ago. */
  async observe(loadBalancerArn: string | undefined, listeners: LiveListener[], depth: RefreshMode): Promise<void> {
    const isSameAlb =
      loadBalancerArn === this.#loadBalancerArn &&
      listeners.length === this.listeners.size &&
      listeners.every(({ port, arn }) => this.listeners.get(port)?.arn === arn);
    if (depth === 'none' && isSameAlb && this.#isFresh) return;
    this.#loadBalancerArn = loadBalancerArn;
    this.listeners = new Map(listeners.map(({ port, arn }) => [port, { port, arn, rules: [] }]));
    await this.read();
  }

  /**
   * Reads the rules unless they were read a moment ago. Always reads the members, because this cluster may just have
   * joined or changed its weight.
   */
  refresh(): Promise<void> {
    return this.#isFresh ? this.#readMembers() : this.read();
  }

  /** Reads the members and all the rules. */
  async read(): Promise<void> {
    const { scope, now } = this.#context;
    const startedAt = now();
    // A read that fails part of the way must not count as fresh.
    this.#readAt = -Infinity;
    await this.#readMembers();
    for (const listener of this.listeners.values()) listener.rules = await readSharedRules(this.#context, listener.arn);
    const rules = this.allRules();
    this.#pendingDeletionSince = new Map(
      rules.filter(isPendingDeletion).map(({ arn }) => [arn, this.#pendingDeletionSince.get(arn) ?? now()]),
    );
    this.#namespaces = new Map(
      rules.map(({ arn, tags }) => [arn, namespaceOf(recordOf(scope, tags)) || this.#namespaces.get(arn)]),
    );
    this.#readAt = startedAt;
  }

  /** Returns what the planner needs to know about the listener that has these rules. */
  viewOf(live: SharedRule[]): ListenerView {
    return {
      scope: this.#context.scope,
      members: this.members,
      live,
      isGracePeriodOver: (arn) => this.#readAt - (this.#pendingDeletionSince.get(arn) ?? Infinity) >= GRACE_MS,
      lastNamespaceOf: (arn) => this.#namespaces.get(arn),
    };
  }

  allRules(): SharedRule[] {
    return [...this.listeners.values()].flatMap(({ rules }) => rules);
  }

  /** Returns the rules that this cluster holds, each as if it forwarded to this cluster alone. */
  ownRulesByPort(): RulesByPort {
    const { scope } = this.#context;
    const asOwnRule = (rule: SharedRule): LiveRule => {
      const { arn, priority, conditions, tags } = rule;
      return { arn, priority, conditions, action: ownActionOf(scope, rule), record: recordOf(scope, tags) };
    };
    return new Map(
      Array.from(this.listeners, ([port, { rules }]) => [
        port,
        { rules: rules.filter((rule) => isHeld(scope, rule)).map(asOwnRule) },
      ]),
    );
  }

  /**
   * Returns every rule in the form that plain and shared ALBs have in common. Each of the group's rules has a record,
   * whoever holds it. With `recordOnlyHeld`, only those that this cluster holds have one.
   */
  albRules({ recordOnlyHeld = false } = {}): AlbRule[] {
    return [...this.listeners.values()].flatMap(({ port, rules }) =>
      rules.map((rule) => this.#toAlbRule(port, rule, recordOnlyHeld)),
    );
  }

  #toAlbRule(port: number, rule: SharedRule, recordOnlyHeld: boolean): AlbRule {
    const { scope } = this.#context;
    const { arn, priority, conditions, action, tags } = rule;
    const holders = holdersOf(tags);
    const earliestHolder = this.members.find(({ holder }) => holders.includes(holder))?.holder;
    const hasRecord = recordOnlyHeld ? isHeld(scope, rule) : isOfGroup(scope, tags);
    const record = hasRecord ? recordOf(scope, tags) : undefined;
    return {
      port,
      arn,
      priority,
      conditions,
      action:
        action?.kind === 'forward'
          ? withTargetGroups(action, withNames(scope, action.to), action.stickySeconds)
          : action,
      // A rule that is pending deletion stands for no route. It keeps a record because its room is about to be free.
      record: record && isPendingDeletion(rule) ? { ...record, route: PENDING_DELETION_TAG } : record,
      isHeldByOthers: holders.some((holder) => holder !== holderOf(scope)),
      ...(this.members.length > 1 && {
        sharing: earliestHolder === holderOf(scope) ? 'primary' : 'secondary',
        ownAction: ownActionOf(scope, rule),
      }),
    };
  }

  get #isFresh(): boolean {
    return this.#context.now() - this.#readAt < SOON_MS;
  }

  async #readMembers(): Promise<void> {
    this.members = this.#loadBalancerArn ? membersOf(await readTags(this.#context.aws, this.#loadBalancerArn)) : [];
  }
}

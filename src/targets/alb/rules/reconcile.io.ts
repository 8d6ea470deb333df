// One reconcile of a group's rules, apart from the planning: the part that is the same on a plain and on a shared ALB.
// The caller plans from `buildable()`, hands the steps to `execute`, and plans again whenever AWS has refused one.
import type { Definition } from '../../../core/merge/definition.ts';
import type { Report } from '../../../core/target/report.ts';
import type { Route } from '../../../routing/route.ts';
import { accountLimits } from '../account-limits.io.ts';
import { type AwsError, codeOf, formatError } from '../aws/errors.ts';
import { readTags } from '../aws/tags.io.ts';
import type { TargetGroups } from '../backends/backends.io.ts';
import type { Context } from '../context.io.ts';
import { holderOf, holdersOf, holds, isOfGroup } from '../ownership-tags.ts';
import { ruleLimitOf } from '../profile.ts';
import { TOO_MANY_RULES } from '../refusals.ts';
import { albSettingsOf } from '../settings.ts';
import { executeStep, type Listener, type WriteContext } from './calls.io.ts';
import type { DesiredRuleBuilder } from './desired-rules.io.ts';
import type { DesiredListener } from './desired.ts';
import { describeRule, type DriftDetector } from './drift.ts';
import { applyFallbacks, type Buildable, nextFallback, type Refusals } from './fallback.ts';
import { type AlbRule, type RefusableStep, ruleKey, type RuleStep } from './live.ts';
import type { PriorityRange } from './priority-numbers.ts';
import { reportBypasses, reportRefusals } from './report.ts';
import type { TagRecord } from './tag-record.ts';
import { findRulesThatLostTags } from './untagged-rules.ts';

/** A reconcile's access to the ALB's rules, and what is kept from one reconcile to the next. */
export interface RuleStore {
  builder: DesiredRuleBuilder;
  drift: DriftDetector;
  /** Returns a copy of every rule on the ALB, as far as is known. Makes no call. */
  snapshot: () => AlbRule[];
  listenerOn: (port: number) => Listener | undefined;
  /** What AWS refused in the last reconcile. */
  lastRefusals?: Refusals;
}

export class RuleReconcile {
  readonly refusals: Refusals = { fallbacks: new Map() };
  hasDeleted = false;
  readonly #context: Context;
  readonly #store: RuleStore;
  readonly #desired: DesiredListener[];
  readonly #writeContext: WriteContext;
  /** The steps that AWS refused and that have no fallback left, each as its kind and its rule's ARN. */
  readonly #abandoned = new Set<string>();
  /** The ALB's rules before this reconcile changed any. */
  #rulesBefore: AlbRule[];

  /** A member that leaves a shared ALB desires no rules, and gives neither `routes` nor `groups`. */
  constructor(
    context: Context,
    store: RuleStore,
    desired: DesiredListener[],
    routes: Route[] = [],
    groups?: TargetGroups,
  ) {
    this.#context = context;
    this.#store = store;
    this.#desired = desired;
    this.#rulesBefore = store.snapshot();
    const foreign = routes.flatMap(({ action }) => (action.kind === 'forward' ? (action.foreign ?? []) : []));
    this.#writeContext = {
      aws: context.aws,
      scope: context.scope,
      arnOf: (name) => groups?.arnOf(name),
      lacking: groups?.lacking ?? new Map<string, AwsError>(),
      secretOf: (fingerprint) => store.builder.oidcClients.secretOf(fingerprint),
      tenantTargetGroups: new Set(foreign.map(({ arn }) => arn)),
      trackWrite: (arn, write) => store.drift.trackWrite(arn, write),
    };
  }

  /** Puts the tags back on Braid's rules that have lost them. If there were any such rules, it then awaits `reread`. */
  async restoreLostTags(
    report: Report,
    { reread, range }: { reread?: () => Promise<void>; range?: PriorityRange } = {},
  ): Promise<void> {
    const { drift, snapshot } = this.#store;
    const untagged = findRulesThatLostTags(this.#rulesBefore, this.#desired, (arn) => drift.lastRecordOf(arn), range);
    if (untagged.length === 0) return;
    for (const { rule, record } of untagged) await this.#restoreTags(rule, record, report);
    await reread?.();
    this.#rulesBefore = snapshot();
  }

  /** Returns the desired rules, with the fallbacks for whatever AWS has refused so far. */
  buildable(): Buildable {
    return applyFallbacks(this.#desired, this.refusals);
  }

  /** Whether AWS has refused the step, and nothing is left to try in its place. */
  isAbandoned(step: RuleStep): boolean {
    return 'arn' in step && this.#abandoned.has(`${step.kind} ${step.arn}`);
  }

  /**
   * Makes the writes in order. Stops at the first that AWS refuses, because the later ones count on it, and returns
   * that refusal. Each refusal leaves less to try, so a caller that plans again after each one comes to an end.
   */
  async execute(listener: Listener, steps: RuleStep[]): Promise<AwsError | undefined> {
    for (const step of steps) {
      const refusal = await executeStep(this.#writeContext, listener, step);
      this.hasDeleted ||= step.kind === 'deleteRule';
      if (!refusal || !('record' in step)) continue;
      if (refusal.code === TOO_MANY_RULES && !this.refusals.shortage?.limitedTo) this.#recordShortage(refusal);
      else this.#recordRefusal(listener, step, refusal);
      return refusal;
    }
    return undefined;
  }

  /** Rations the rules to this many in all, as if AWS had refused one more with this message. */
  rationTo(capacity: number, message: string): void {
    this.refusals.shortage = { refusal: { code: TOO_MANY_RULES, message }, capacity, rulesBefore: this.#rulesBefore };
  }

  /** Rations the rules as the last reconcile did, without waiting for AWS to answer TooManyRules again. */
  resumeRationing(): void {
    const shortage = this.#store.lastRefusals?.shortage;
    if (shortage) this.refusals.shortage = { ...shortage, limitedTo: undefined };
  }

  /** After a deletion has made room, lets new rules be tried again. Returns false if they were not being held back. */
  allowNewRules(): boolean {
    const { shortage } = this.refusals;
    if (!shortage?.limitedTo) return false;
    shortage.limitedTo = undefined;
    return true;
  }

  /** Counts the rules whose room this cluster could free: those on the desired listeners that no other cluster holds. */
  ownRuleCount(): number {
    const ports = new Set(this.#desired.map(({ port }) => port));
    return this.#store.snapshot().filter((rule) => rule.record && !rule.isHeldByOthers && ports.has(rule.port)).length;
  }

  /**
   * Ends a reconcile that has not failed: reports on it, and keeps what the next one needs. `live` is every rule of the
   * ALB, with a record only on those that this cluster holds.
   */
  async finish(definition: Definition, report: Report, live: AlbRule[]): Promise<void> {
    const { builder, drift, snapshot } = this.#store;
    const buildable = this.buildable();
    for (const key of buildable.refused.keys()) builder.trafficShifts.giveUp(key);
    reportRefusals(definition, this.#desired, buildable, report);
    reportBypasses(buildable.listeners, snapshot(), report);
    for (const message of drift.finishReconcile(live)) report.addDrift(message);
    this.#store.lastRefusals = this.refusals;
    await this.#reportUsage(definition, report, live);
  }

  async #restoreTags(rule: AlbRule, record: TagRecord, report: Report): Promise<void> {
    const { aws, scope } = this.#context;
    const listener = this.#store.listenerOn(rule.port);
    const tags = await readTags(aws, rule.arn);
    const isHeldByOthers = isOfGroup(scope, tags) && holdersOf(tags).some((holder) => holder !== holderOf(scope));
    if (!listener || isHeldByOthers) return;
    try {
      const refusal = await executeStep(this.#writeContext, listener, { kind: 'tagRule', arn: rule.arn, record });
      // If the second read found the tags, nobody had removed them: the first read lagged.
      const hadTags = isOfGroup(scope, tags) && holds(scope, tags);
      if (refusal || hadTags) return;
      report.addDrift(`Braid's tags were missing from ${describeRule({ ...rule, record })}. Braid has taken it back.`);
    } catch (error) {
      // An IAM policy may let Braid tag only what has its tags. The rule is then treated as somebody else's.
      if (codeOf(error) !== 'AccessDenied') throw error;
      report.notReady(
        'RuleUntagged',
        `Braid's tags are missing from ${describeRule(rule)}, and Braid may not put them back. Delete it (${rule.arn}).`,
      );
    }
  }

  /** Reports the ALB's real usage of rules where it may differ from what the group's own routes add up to. */
  async #reportUsage({ group }: Definition, report: Report, live: AlbRule[]): Promise<void> {
    const specLimit = ruleLimitOf(group);
    const limit = Math.min(specLimit, (await accountLimits(this.#context)).rules ?? specLimit);
    const isAccountLimitLower = limit < specLimit;
    const foreign = live.filter(({ record }) => !record).length;
    if (foreign > 0 || isAccountLimitLower || albSettingsOf(group).shared) {
      report.setUsage('rules', live.length, limit, { foreign, ...(isAccountLimitLower && { accountLimit: limit }) });
    }
  }

  /** The first TooManyRules starts rationing. A second means that rationing is not enough, and stops all new rules. */
  #recordShortage(refusal: AwsError): void {
    const { refusals } = this;
    const existingKeys = new Set(this.#store.snapshot().map((rule) => ruleKey(rule.port, rule)));
    if (refusals.shortage) {
      refusals.shortage.limitedTo = existingKeys;
      return;
    }
    refusals.shortage = { refusal, capacity: this.ownRuleCount(), rulesBefore: this.#rulesBefore };
    // No room is made for a rule that AWS refused for another reason in the last reconcile.
    for (const [key, fallback] of this.#store.lastRefusals?.fallbacks ?? []) {
      if (fallback.kind === 'omit' && !existingKeys.has(key)) refusals.fallbacks.set(key, fallback);
    }
  }

  /** Moves the refused rule on to its next fallback, or abandons the step if it has none. */
  #recordRefusal({ port }: Listener, step: RefusableStep, refusal: AwsError): void {
    const { fallbacks } = this.refusals;
    const existing = 'arn' in step ? this.#store.snapshot().find(({ arn }) => arn === step.arn) : undefined;
    const newConditions = 'conditions' in step ? step.conditions : undefined;
    const key = ruleKey(port, { record: step.record, conditions: newConditions ?? existing?.conditions ?? [] });
    // On a shared ALB a member can fall back only to its own part of the live action.
    const ownRule = existing?.sharing ? { ...existing, action: existing.ownAction } : existing;
    const fallback = nextFallback(step, refusal, ownRule, fallbacks.get(key));
    if (fallback) fallbacks.set(key, fallback);
    else if ('arn' in step) this.#abandoned.add(`${step.kind} ${step.arn}`);
    else throw new Error(`AWS refused a rule that was not wanted (${formatError(refusal)})`);
  }
}

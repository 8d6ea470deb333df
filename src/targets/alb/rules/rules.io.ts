// Reconciles the listener rules of a plain ALB, which is one that no other cluster shares. It reads the rules, builds
// the desired ones (desired-rules.io.ts), plans the writes (plan.ts) and makes them (reconcile.io.ts).
import type { Definition, RouteOwners } from '../../../core/merge/definition.ts';
import type { Report } from '../../../core/target/report.ts';
import { accountLimits } from '../account-limits.io.ts';
import { ARNS_PER_CALL } from '../aws/tags.io.ts';
import type { TargetGroups } from '../backends/backends.io.ts';
import type { LiveListener } from '../balancer/live.ts';
import type { Context, RefreshMode } from '../context.io.ts';
import { UNFINISHED_MS } from '../delays.ts';
import { reportHiddenRoutes } from '../existing/owners-rules.ts';
import { excessOver, planInRange, reportRangeUse } from '../existing/rules.ts';
import { listenersOf } from '../listeners.ts';
import { ruleLimitOf } from '../profile.ts';
import { albSettingsOf } from '../settings.ts';
import type { Listener } from './calls.io.ts';
import { DesiredRuleBuilder } from './desired-rules.io.ts';
import type { DesiredListener } from './desired.ts';
import { DriftDetector } from './drift.ts';
import { type AlbRule, type LiveRule, routeOwnersOf, type RulesByPort, targetGroupsIn } from './live.ts';
import { type Holding, readRules } from './observe.io.ts';
import { pairRules, shareEqualObjects } from './pairs.ts';
import { planPairs } from './plan.ts';
import type { PriorityRange } from './priority-numbers.ts';
import { RuleReconcile, type RuleStore } from './reconcile.io.ts';
import { targetGroupId } from './target-group-id.ts';

function planListener({ rules }: DesiredListener, live: LiveRule[], room: number, range: PriorityRange | undefined) {
  const pairs = pairRules(rules, live);
  shareEqualObjects(pairs);
  return range ? planInRange(pairs, live, room, range) : { steps: planPairs(pairs, live, room), isWhole: true };
}

const rangeOf = ({ group }: Definition): PriorityRange | undefined => albSettingsOf(group).existing?.priorities;

/** Gives up rules until the rest fit in the range, as when the owner has put rules of its own there. */
function rationToRange(reconcile: RuleReconcile, range: PriorityRange, listeners: RulesByPort): void {
  const built = () => reconcile.buildable().listeners;
  for (let capacity = built().flatMap(({ rules }) => rules).length; capacity > 0;) {
    const excess = excessOver(range, built(), listeners);
    if (excess === 0) return;
    capacity = Math.max(0, capacity - excess);
    reconcile.rationTo(capacity, 'spec.alb.existing.priorities is full');
  }
}

/** The rules of one group's plain ALB. `SharedRules` is its counterpart for a shared ALB. */
export class Rules {
  readonly #context: Context;
  readonly #store: RuleStore;
  /** All the ALB's listeners by port, even those that are not Braid's, because their rules count toward the limit. */
  #listeners = new Map<number, Listener>();
  #resyncCount = 0;

  constructor(context: Context) {
    this.#context = context;
    this.#store = {
      builder: new DesiredRuleBuilder(context, (arn) => targetGroupId(context.scope, arn)),
      drift: new DriftDetector(context.now),
      snapshot: () =>
        [...this.#listeners.values()].flatMap(({ port, rules }) => rules.map((rule) => ({ ...rule, port }))),
      listenerOn: (port) => this.#listeners.get(port),
    };
  }

  /**
   * Reads the listeners' rules. With the depth `none` it reads only listeners that are new to it, and with `routine` it
   * reads the tags of only some of the rules that it knows.
   */
  async observe(listeners: LiveListener[], depth: RefreshMode): Promise<void> {
    if (depth === 'routine') this.#resyncCount++;
    const observed = new Map<number, Listener>();
    for (const { arn, port } of listeners) {
      const last = this.#listeners.get(port);
      const cached = depth !== 'all' && last?.arn === arn ? last : undefined;
      if (cached && depth === 'none') {
        observed.set(port, cached);
      } else {
        const rules = await readRules(this.#context, arn, this.#trustedRecords(cached?.rules ?? []));
        observed.set(port, { port, arn, rules });
      }
    }
    this.#listeners = observed;
    if (depth !== 'none') this.#store.drift.observe(this.#store.snapshot());
  }

  /** Says which fragment each route is being served for. */
  served(): RouteOwners {
    // A rule that has lost its tags still serves its fragment.
    const withRecord = (rule: LiveRule) =>
      rule.record ? rule : { ...rule, record: this.#store.drift.lastRecordOf(rule.arn) };
    return routeOwnersOf(
      new Map(Array.from(this.#listeners, ([port, { rules }]) => [port, { rules: rules.map(withRecord) }])),
    );
  }

  /**
   * Returns the target groups that some rule forwards to. They may include one that no route wants: after a refused
   * change, during a traffic shift, or in somebody else's rule.
   */
  targetGroupsInUse(): Set<string> {
    return targetGroupsIn(this.#allRules());
  }

  /**
   * Makes the rules serve the definition. If AWS refuses a rule, that is reported on its route and the rest go on. Any
   * other failure is thrown.
   */
  async apply(definition: Definition, groups: TargetGroups, report: Report): Promise<void> {
    const desired = await this.#store.builder.build(definition, this.#listeners, groups, report);
    const limit = (await accountLimits(this.#context)).rules ?? ruleLimitOf(definition.group);
    const reconcile = new RuleReconcile(this.#context, this.#store, desired, definition.routes, groups);
    const range = rangeOf(definition);
    await reconcile.restoreLostTags(report, { range });
    if (range) rationToRange(reconcile, range, this.#listeners);
    let isDone = false;
    while (!isDone) isDone = await this.#planAndWrite(definition, reconcile, limit);
    await reconcile.finish(definition, report, this.#store.snapshot());
    if (range) {
      reportRangeUse(definition.group, range, this.#listeners, report);
      reportHiddenRoutes(definition, this.#store.snapshot(), report);
    }

    // What AWS refused may soon fit: a deleted listener frees its rules, and a deleted rule frees its target groups.
    const dropsListener = [...this.#listeners.keys()].some((port) => !desired.some((each) => each.port === port));
    const wasRefused = reconcile.refusals.shortage !== undefined || reconcile.refusals.fallbacks.size > 0;
    if (wasRefused && (dropsListener || reconcile.hasDeleted)) report.recheckIn(UNFINISHED_MS);
  }

  /** Every rule of the ALB, as far as is known. Makes no call. */
  snapshot(): AlbRule[] {
    return this.#store.snapshot();
  }

  /** Deletes the group's rules, from the back to the front, so that none is uncovered. */
  async removeAll(): Promise<void> {
    const reconcile = new RuleReconcile(this.#context, this.#store, []);
    for (const listener of this.#listeners.values()) {
      await reconcile.execute(listener, planPairs([], listener.rules, Infinity));
    }
  }

  /** Plans and writes each listener's rules. Returns false if a new plan is needed, as after AWS has refused a write. */
  async #planAndWrite(definition: Definition, reconcile: RuleReconcile, limit: number): Promise<boolean> {
    const { shortage } = reconcile.refusals;
    const roomLeft = () => (shortage ? shortage.capacity - reconcile.ownRuleCount() : limit - this.#allRules().length);
    for (const desired of this.#inWriteOrder(definition, reconcile.buildable().listeners, roomLeft())) {
      const listener = this.#listeners.get(desired.port);
      if (!listener) continue;
      const { steps: planned, isWhole } = planListener(desired, listener.rules, roomLeft(), rangeOf(definition));
      // Only a change of tags can be skipped. Any other step is one that the steps after it count on.
      if (planned.some((step) => step.kind !== 'tagRule' && reconcile.isAbandoned(step))) {
        throw new Error(`AWS refuses to change a rule on port ${desired.port}, even to answer 503`);
      }
      const steps = planned.filter((step) => !reconcile.isAbandoned(step));
      const refusal = await reconcile.execute(listener, steps);
      if (refusal || !isWhole) return false;
    }
    return true;
  }

  /**
   * Puts HTTPS listeners ahead of HTTP ones, so that no redirect leads to a rule that is not there yet. If the ALB is
   * short of room, the listeners that lose rules come first of all.
   */
  #inWriteOrder({ group }: Definition, desired: DesiredListener[], room: number): DesiredListener[] {
    const growthOf = ({ port, rules }: DesiredListener) =>
      rules.length - (this.#listeners.get(port)?.rules.filter(({ record }) => record).length ?? 0);
    const isShortOfRoom = desired.reduce((sum, listener) => sum + Math.max(growthOf(listener), 0), 0) >= room;
    const httpPorts = new Set(listenersOf(group).flatMap(({ port, protocol }) => (protocol === 'HTTP' ? [port] : [])));
    const rankOf = (listener: DesiredListener): number => {
      if (isShortOfRoom && growthOf(listener) < 0) return 0;
      return httpPorts.has(listener.port) ? 2 : 1;
    };
    return desired.toSorted((a, b) => rankOf(a) - rankOf(b));
  }

  /**
   * Returns, by ARN, the records that a resync need not read again. To bound its reads, a resync checks the tags of one
   * DescribeTags batch of a listener's rules, and the batches take turns.
   */
  #trustedRecords(rules: LiveRule[]): Map<string, Holding> {
    const batchToCheck = this.#resyncCount % Math.ceil(rules.length / ARNS_PER_CALL);
    const trusted = rules.filter((_, index) => Math.floor(index / ARNS_PER_CALL) !== batchToCheck);
    return new Map(trusted.map(({ arn, record, otherHolder }) => [arn, { record, otherHolder }]));
  }

  #allRules(): LiveRule[] {
    return [...this.#listeners.values()].flatMap(({ rules }) => rules);
  }
}

// Reconciles one cluster's part in the rules of an ALB that several clusters share. The members never talk to each
// other. Each says in a rule's tags what it wants, and writes the action that follows from all the members' tags.
import type { Definition, RouteOwners } from '../../../core/merge/definition.ts';
import type { Report } from '../../../core/target/report.ts';
import { quote } from '../../../group/problems.ts';
import { describeMatch } from '../../../routing/match.ts';
import { backendsOf, type Route } from '../../../routing/route.ts';
import { codeOf } from '../aws/errors.ts';
import type { TargetGroups } from '../backends/backends.io.ts';
import type { LiveListener } from '../balancer/live.ts';
import type { Context, RefreshMode } from '../context.io.ts';
import { SOON_MS } from '../delays.ts';
import { holdersOf, ownerKeyOf } from '../ownership-tags.ts';
import { ruleLimitOf } from '../profile.ts';
import { reportRefusal } from '../refusals.ts';
import type { Listener } from '../rules/calls.io.ts';
import { compileRules } from '../rules/compile.ts';
import { DesiredRuleBuilder } from '../rules/desired-rules.io.ts';
import type { DesiredListener } from '../rules/desired.ts';
import { DriftDetector } from '../rules/drift.ts';
import type { Buildable } from '../rules/fallback.ts';
import { isForeign, routeOwnersOf, type RuleStep, targetGroupsIn } from '../rules/live.ts';
import { RuleReconcile, type RuleStore } from '../rules/reconcile.io.ts';
import { targetGroupId } from '../rules/target-group-id.ts';
import { bypassesIn } from '../rules/untagged-rules.ts';
import { type TargetGroupLookups, withMemberSpecs, withoutOverruled } from './desired-rules.ts';
import { planSharedRules } from './plan.ts';
import { lackOfRoom, reportSharing } from './report.ts';
import { RuleCache } from './rule-cache.io.ts';
import { type DesiredSharedRule, isPendingDeletion, type RuleState, ruleStatesOf } from './rule-states.ts';

/** How often a member looks at what the others have done. */
const POLL_MS = 10_000;
/** For this long after a target group was found healthy, its health is not read again. */
const HEALTHY_FOR_MS = 60_000;
/** The rules are read again after this many writes, because a plan grows stale while it waits for the rate limiter. */
const MAX_WRITES_PER_ROUND = 12;
const MAX_ROUNDS = 60;
const MAX_LOST_RACES = 4;
/** These errors mean that another member wrote first, or that a read lagged. */
const RACE_CODES = ['PriorityInUse', 'RuleNotFound', 'TargetGroupNotFound'];

type DesiredByPort = Map<number, DesiredSharedRule[]>;

/** Reports the routes whose target groups AWS refused. The member abstains from those, so no rule of theirs is refused. */
function reportMissingTargetGroups(
  routes: Route[],
  groups: TargetGroups,
  { refused }: Buildable,
  report: Report,
): void {
  for (const route of routes) {
    const refusal = backendsOf(route)
      .map((backend) => groups.lacking.get(groups.nameOf(backend)))
      .find(Boolean);
    if (refusal && !refused.has(ownerKeyOf(route))) {
      reportRefusal(report, route, `the route ${quote(describeMatch(route.match))}`, refusal);
    }
  }
}

/** One member's part in the rules of a shared ALB. `Rules` is its counterpart for a plain ALB. */
export class SharedRules {
  readonly #context: Context;
  readonly #cache: RuleCache;
  readonly #store: RuleStore;
  /** True if the last reconcile found the ALB full, and counted on the room of rules that could not be deleted yet. */
  #isWaitingForRoom = false;

  constructor(context: Context) {
    this.#context = context;
    this.#cache = new RuleCache(context);
    this.#store = {
      builder: new DesiredRuleBuilder(context),
      drift: new DriftDetector(context.now),
      snapshot: () => this.#cache.albRules(),
      listenerOn: (port) => this.#cache.listeners.get(port),
    };
  }

  observe(loadBalancerArn: string | undefined, listeners: LiveListener[], depth: RefreshMode): Promise<void> {
    return this.#cache.observe(loadBalancerArn, listeners, depth);
  }

  /** Says which of this cluster's fragments each route is being served for. */
  served(): RouteOwners {
    return routeOwnersOf(this.#cache.ownRulesByPort());
  }

  /** Returns the target groups that a rule forwards to, and those that this member's tags ask others to forward to. */
  targetGroupsInUse(): Set<string> {
    const inActions = [...targetGroupsIn(this.#cache.allRules())].map((arn) => targetGroupId(this.#context.scope, arn));
    const ownRules = [...this.#cache.ownRulesByPort().values()].flatMap(({ rules }) => rules);
    return new Set([...inActions, ...targetGroupsIn(ownRules)]);
  }

  /** Says why this cluster cannot join with these routes, or returns undefined if it can. Makes no call. */
  lackOfRoom(definition: Definition): string | undefined {
    // The target groups do not exist yet, and are only counted, so a backend's key stands in for a name and an ARN.
    const lookups = { arnOf: (name: string) => name, isHealthy: () => false };
    const states = compileRules(definition, ({ key }) => key).flatMap(({ port, rules }) => {
      const live = this.#cache.listeners.get(port)?.rules;
      const desired = withMemberSpecs(this.#context.scope, definition.routes, rules, lookups);
      return live ? ruleStatesOf(this.#cache.viewOf(live), desired) : [];
    });
    return lackOfRoom(states, this.#cache.allRules(), ruleLimitOf(definition.group));
  }

  /** Makes the rules serve the definition. If AWS refuses a rule, that is reported on its route and the rest go on. */
  async apply(definition: Definition, groups: TargetGroups, report: Report): Promise<void> {
    const { scope } = this.#context;
    const { routes } = definition;
    const desired = await this.#store.builder.build(definition, this.#cache.ownRulesByPort(), groups, report);
    const lookups = await this.#readHealth(desired, groups, report);
    await this.#cache.refresh();
    this.#store.drift.observe(this.#cache.albRules());

    const reconcile = new RuleReconcile(this.#context, this.#store, desired, routes, groups);
    await reconcile.restoreLostTags(report, { reread: () => this.#cache.read() });
    const wasWaitingForRoom = this.#isWaitingForRoom;
    // The room that is about to be free must go to the same rules for which it was freed.
    if (wasWaitingForRoom) reconcile.resumeRationing();
    const currentDesired = (): DesiredByPort =>
      new Map(
        reconcile
          .buildable()
          .listeners.map(({ port, rules }) => [port, withMemberSpecs(scope, routes, rules, lookups)]),
      );
    const isDone = await this.#converge(reconcile, currentDesired);
    this.#isWaitingForRoom = reconcile.refusals.shortage?.limitedTo !== undefined && (!isDone || reconcile.hasDeleted);
    if (!isDone || wasWaitingForRoom || this.#isWaitingForRoom) report.recheckIn(SOON_MS);

    await reconcile.finish(definition, report, this.#cache.albRules({ recordOnlyHeld: true }));
    reportMissingTargetGroups(routes, groups, reconcile.buildable(), report);
    reportSharing(scope, definition, this.#cache.members, this.#ruleStates(currentDesired()), report);
    report.recheckIn(POLL_MS);
  }

  /** Releases every rule. Returns true once no rule is held by this cluster, forwards to it, or awaits deletion. */
  async leave(): Promise<boolean> {
    await this.#cache.refresh();
    const isDone = await this.#converge(new RuleReconcile(this.#context, this.#store, []), () => new Map());
    return isDone && [...this.targetGroupsInUse()].every(isForeign);
  }

  /** Finds out which of this cluster's target groups can serve, for all the members to set the weights by. */
  async #readHealth(desired: DesiredListener[], groups: TargetGroups, report: Report): Promise<TargetGroupLookups> {
    const names = [...targetGroupsIn(desired.flatMap(({ rules }) => rules))].filter((id) => !isForeign(id));
    const inUse = this.targetGroupsInUse();
    const healthy = new Set<string>();
    for (const name of names) {
      if (groups.isEmpty(name)) continue;
      if (await groups.isHealthy(name, HEALTHY_FOR_MS)) healthy.add(name);
      // AWS checks a target group only once a rule names it, so a new one's health is read again after the writes.
      if (!healthy.has(name) && !inUse.has(name)) report.recheckIn(SOON_MS);
    }
    return { arnOf: groups.arnOf, isHealthy: (name) => healthy.has(name) };
  }

  #ruleStates(desired: DesiredByPort): RuleState[] {
    return [...this.#cache.listeners.values()].flatMap(({ port, rules }) => {
      const view = this.#cache.viewOf(rules);
      return ruleStatesOf(view, withoutOverruled(view, desired.get(port)));
    });
  }

  #plan(desired: DesiredByPort, { missingGuards }: Buildable): { listener: Listener; step: RuleStep }[] {
    const bypasses = bypassesIn(this.#cache.albRules());
    return [...this.#cache.listeners].flatMap(([port, listener]) => {
      const view = this.#cache.viewOf(listener.rules);
      const steps = planSharedRules(view, withoutOverruled(view, desired.get(port)), {
        bypasses: bypasses.filter((rule) => rule.port === port),
        missingGuards: missingGuards.get(port) ?? [],
      });
      return steps.map((step) => ({ listener, step }));
    });
  }

  /**
   * Plans, writes and reads again, until the plan is empty. Returns false if something is left for a later reconcile.
   * `currentDesired` gives the desired rules, with the fallbacks for whatever AWS has refused so far.
   */
  async #converge(reconcile: RuleReconcile, currentDesired: () => DesiredByPort): Promise<boolean> {
    let desired = currentDesired();
    let rounds = 0;
    let lostRaces = 0;
    while (rounds < MAX_ROUNDS && lostRaces < MAX_LOST_RACES) {
      const writes = this.#plan(desired, reconcile.buildable()).filter(({ step }) => !reconcile.isAbandoned(step));
      if (writes.length === 0) {
        return !this.#cache.allRules().some((rule) => isPendingDeletion(rule) && holdersOf(rule.tags).length === 0);
      }
      let hasWritten = false;
      try {
        for (const { listener, step } of writes.slice(0, MAX_WRITES_PER_ROUND)) {
          const refusal = await reconcile.execute(listener, [step]);
          if (refusal) {
            desired = currentDesired();
            break;
          }
          hasWritten = true;
          if (step.kind === 'deleteRule' && reconcile.allowNewRules()) desired = currentDesired();
        }
        // A refusal alone changes nothing on the ALB, so one tenant's many refusals cost no reads and no rounds.
        if (!hasWritten) continue;
      } catch (error) {
        if (!RACE_CODES.includes(codeOf(error))) throw error;
        lostRaces++;
      }
      rounds++;
      await this.#cache.read();
    }
    return false;
  }
}

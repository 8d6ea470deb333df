import type { Definition, Served } from '../../../merge/definition.ts';
import { quote } from '../../../policy/problems.ts';
import { routeId } from '../../../routing/digest.ts';
import { describeMatch } from '../../../routing/match.ts';
import { backendsOf } from '../../../routing/route.ts';
import type { Steps } from '../../../routing/steps.ts';
import type { Report } from '../../report.ts';
import { codeOf, refusalOf } from '../aws/errors.ts';
import type { TargetGroups } from '../backends/backends.ts';
import type { Context, Depth } from '../context.ts';
import type { LiveListener } from '../model/balancer/live.ts';
import { holderKey, holderOf, holdersOf, isOfGroup, recordOf } from '../model/marks.ts';
import { chargeRefusal } from '../model/outcome.ts';
import { ruleLimitOf } from '../model/profile.ts';
import { Compiler, type WantedListener } from '../model/rules/compile.ts';
import { type LiveRule, isForeign, forwardLike, servedBy, targetGroupsOf } from '../model/rules/live.ts';
import { lackOfRoom, reportSharing } from '../model/shared/findings.ts';
import { DOOMED, intentsOf } from '../model/shared/intents.ts';
import { type Member, membersOf } from '../model/shared/members.ts';
import {
  type SharedRule,
  type SharedStep,
  type Slot,
  type View,
  type Wish,
  planShared,
  slotsOf,
} from '../model/shared/plan.ts';
import { heard, wishesOf } from '../model/shared/wishes.ts';
import { targetGroupId } from '../rules/action-shapes.ts';
import { Handovers } from '../rules/handovers.ts';
import { OidcClients } from '../rules/oidc-clients.ts';
import { readSharedRules, readTags, writeShared } from './calls.ts';
import { Health } from './health.ts';

/** How often a member looks at what the others have done. */
const POLL_MS = 10_000;
const SOON_MS = 1000;
/** A doomed rule stays this long, so that a holder whose tag a lagging read hid is seen in time. */
const GRACE_MS = 5000;
/** A plan grows stale while it waits for the limiter. */
const WRITES_A_ROUND = 12;
const MOST_ROUNDS = 60;
const MOST_LOST_RACES = 4;
/** These mean that another member wrote first, or that a read lagged. */
const RACES = ['PriorityInUse', 'RuleNotFound', 'TargetGroupNotFound'];

/** One member's part in the rules of an ALB that several clusters share. */
export class SharedRules {
  readonly #context: Context;
  readonly #clients: OidcClients;
  readonly #handovers: Handovers;
  readonly #health: Health;
  readonly #compiler = new Compiler();
  #balancer: string | undefined;
  #members: Member[] = [];
  #listeners = new Map<number, { arn: string; rules: SharedRule[] }>();
  #readAt = -Infinity;
  /** When each doomed rule was first seen to be so. */
  #doomed = new Map<string, number>();

  constructor(context: Context) {
    this.#context = context;
    this.#clients = new OidcClients(context);
    this.#handovers = new Handovers(context);
    this.#health = new Health(context.now);
  }

  /** Reads everything, except that with the depth `none` it makes do with what it has only just read. `balancer` is its ARN. */
  async observe(balancer: string | undefined, listeners: LiveListener[], depth: Depth): Promise<void> {
    const same =
      listeners.length === this.#listeners.size &&
      listeners.every(({ port, arn }) => this.#listeners.get(port)?.arn === arn);
    if (depth === 'none' && same && balancer === this.#balancer && this.#context.now() - this.#readAt < SOON_MS) return;
    this.#balancer = balancer;
    this.#listeners = new Map(listeners.map(({ port, arn }) => [port, { arn, rules: [] }]));
    await this.#read();
  }

  /** This cluster's own record. */
  served(): Served {
    return servedBy(this.#mine(this.#all()));
  }

  targetGroupsInUse(): Set<string> {
    const { scope } = this.#context;
    const named = this.#all().flatMap(({ action }) => targetGroupsOf(action).map((arn) => targetGroupId(scope, arn)));
    return new Set([...named, ...this.#mine(this.#all()).flatMap(({ action }) => targetGroupsOf(action))]);
  }

  /** Why this cluster cannot join with these routes, if it cannot. It writes nothing. */
  *lackOfRoom(definition: Definition): Steps<string | undefined> {
    const { scope } = this.#context;
    const slots: Slot[] = [];
    for (const { port, rules } of yield* new Compiler().compile(definition, ({ key }) => key)) {
      const wishes = yield* wishesOf(scope, definition.routes, rules, { arnOf: String, isHealthy: () => false });
      const live = this.#listeners.get(port)?.rules;
      if (live) slots.push(...(yield* slotsOf(this.#viewOf(live), wishes)));
    }
    return lackOfRoom(slots, this.#all(), ruleLimitOf(definition.group));
  }

  /** What AWS refuses is charged to its route, and the rest goes on. */
  async apply(definition: Definition, groups: TargetGroups, report: Report): Promise<void> {
    const { scope, pace } = this.#context;
    const { routes } = definition;
    await this.#clients.read(routes, report);
    const compiled = await pace(
      this.#compiler.compile(definition, groups.nameOf, { clientOf: (route) => this.#clients.of(route) }),
    );
    const mine = new Map(Array.from(this.#listeners, ([port, { rules }]) => [port, { rules: this.#mine(rules) }]));
    const wanted = await this.#handovers.hold(compiled, mine, groups, report);
    const wishes = await this.#wishes(definition, wanted, groups, report);

    const refused = new Map<string, string>();
    if (!(await this.#converge(wishes, refused))) report.recheckIn(SOON_MS);
    for (const route of routes) {
      const lack = backendsOf(route)
        .map((backend) => groups.lacking.get(groups.nameOf(backend)))
        .find(Boolean);
      const words = refused.get(routeId(route)) ?? lack;
      if (words) chargeRefusal(report, route, `the route ${quote(describeMatch(route.match))}`, words);
    }
    const slots = await pace(this.#slots(wishes));
    reportSharing(scope, definition, this.#members, slots, report);
    const placed = new Set(slots.map(({ route }) => route));
    for (const route of routes)
      if (!placed.has(routeId(route)) && wishes.size > this.#listeners.size)
        report.hold(route, 'its listener to be created');
    report.use('rules', this.#all().length, ruleLimitOf(definition.group));
    report.recheckIn(POLL_MS);
  }

  /** Lets go of every rule. True once none is held by this cluster, leads to it, or is left to collect. */
  async leave(): Promise<boolean> {
    const done = await this.#converge(new Map(), new Map());
    return done && [...this.targetGroupsInUse()].every(isForeign);
  }

  async #wishes({ routes }: Definition, wanted: WantedListener[], groups: TargetGroups, report: Report) {
    const names = wanted
      .flatMap(({ rules }) => rules)
      .flatMap(({ action }) => targetGroupsOf(action))
      .filter((id) => !isForeign(id));
    const healthy = await this.#health.among(names, groups);
    // AWS begins to check a target group only once a rule names it.
    const inUse = this.targetGroupsInUse();
    if (names.some((name) => !healthy.has(name) && !groups.isEmpty(name) && !inUse.has(name)))
      report.recheckIn(SOON_MS);
    const facts = { arnOf: groups.arnOf, isHealthy: (name: string) => healthy.has(name) };
    const { scope, pace } = this.#context;
    const wishes = new Map<number, Wish[]>();
    for (const { port, rules } of wanted) wishes.set(port, await pace(wishesOf(scope, routes, rules, facts)));
    return wishes;
  }

  #viewOf(live: SharedRule[]): View {
    const isRipe = (arn: string) => this.#readAt - (this.#doomed.get(arn) ?? Infinity) >= GRACE_MS;
    return { scope: this.#context.scope, members: this.#members, live, isRipe };
  }

  *#slots(wishes: Map<number, Wish[]>): Steps<Slot[]> {
    const slots: Slot[] = [];
    for (const [port, { rules }] of this.#listeners) {
      const view = this.#viewOf(rules);
      slots.push(...(yield* slotsOf(view, yield* heard(view, wishes.get(port)))));
    }
    return slots;
  }

  /** Each step with its listener's ARN. */
  *#plan(wishes: Map<number, Wish[]>): Steps<{ arn: string; step: SharedStep }[]> {
    const work = [];
    for (const [port, { arn, rules }] of this.#listeners) {
      const view = this.#viewOf(rules);
      for (const step of yield* planShared(view, yield* heard(view, wishes.get(port)))) work.push({ arn, step });
    }
    return work;
  }

  /** False if something is left for later. */
  async #converge(wishes: Map<number, Wish[]>, refused: Map<string, string>): Promise<boolean> {
    const { now, pace } = this.#context;
    // This cluster may have joined, or changed its weight, a moment ago.
    await (now() - this.#readAt >= SOON_MS ? this.#read() : this.#readMembers());
    for (let [round, lost] = [0, 0]; round < MOST_ROUNDS && lost < MOST_LOST_RACES; round++) {
      const work = (await pace(this.#plan(wishes))).filter(({ step }) => !refused.has(step.route));
      if (work.length === 0) return !this.#all().some(({ tags }) => DOOMED in tags && holdersOf(tags).length === 0);
      try {
        for (const { arn, step } of work.slice(0, WRITES_A_ROUND)) {
          const secret = 'secret' in step ? this.#clients.secretOf(step.secret) : undefined;
          const words = refused.get(step.route) ?? (await refusalOf(writeShared(this.#context, arn, step, secret)));
          if (words) refused.set(step.route, words);
        }
      } catch (error) {
        if (!RACES.includes(codeOf(error))) throw error;
        lost++;
      }
      await this.#read();
    }
    return false;
  }

  async #readMembers(): Promise<void> {
    this.#members = this.#balancer ? membersOf(await readTags(this.#context, this.#balancer)) : [];
  }

  async #read(): Promise<void> {
    const began = this.#context.now();
    this.#readAt = -Infinity;
    await this.#readMembers();
    for (const listener of this.#listeners.values())
      listener.rules = await readSharedRules(this.#context, listener.arn);
    const doomed = this.#all().filter(({ tags }) => DOOMED in tags);
    this.#doomed = new Map(doomed.map(({ arn }) => [arn, this.#doomed.get(arn) ?? this.#context.now()]));
    this.#readAt = began;
  }

  /** The rules that this cluster holds, each as if it led to this cluster alone. */
  #mine(rules: SharedRule[]): LiveRule[] {
    const { scope } = this.#context;
    const me = holderOf(scope);
    return rules
      .filter(({ tags }) => isOfGroup(scope, tags) && holderKey(me) in tags)
      .map(({ tags, ...rule }) => {
        const intent = intentsOf({ arn: rule.arn, tags }).find((each) => each?.holder === me);
        const to = (intent?.to ?? []).map((share) => ({
          ...share,
          targetGroup: targetGroupId(scope, share.targetGroup),
        }));
        const action =
          rule.action?.kind === 'forward' && to.length > 0
            ? forwardLike(rule.action, to, intent?.stickySeconds)
            : undefined;
        return { ...rule, action, record: recordOf(scope, tags) };
      });
  }

  #all(): SharedRule[] {
    return [...this.#listeners.values()].flatMap(({ rules }) => rules);
  }
}

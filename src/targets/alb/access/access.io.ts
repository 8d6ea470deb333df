// Adds rules to the security groups of a group's targets (its nodes or pods), so that they admit the load balancer.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import PQueue from 'p-queue';
import type { Definition } from '../../../core/merge/definition.ts';
import { backendsOf } from '../../../routing/route.ts';
import { reportUnreachable } from '../../../core/target/problems.ts';
import type { Report } from '../../../core/target/report.ts';
import { codeOf, describeError, ignoreCodes } from '../aws/errors.ts';
import type { AwsClient } from '../aws/client.io.ts';
import type { Context, RefreshMode } from '../context.io.ts';
import { type InboundRule, admits, planAccess } from './plan.ts';
import { OpenPorts } from './open-ports.ts';
import { STUCK_MS, UNFINISHED_MS } from '../delays.ts';
import type { TargetPorts } from '../targets-in-use.ts';
import { authorize, readHeldRules, readRulesOf, release } from './inbound-rules.io.ts';
import { InterfaceCache } from './interfaces.io.ts';

/** How long a reconcile waits for a sync. A slower one finishes in the background. */
const SYNC_WAIT_MS = 10_000;
const NEEDS_A_PERSON = ['UnauthorizedOperation', 'RulesPerSecurityGroupLimitExceeded'];

interface Placement {
  /** The VPC of the targets. */
  vpcId: string;
  /** The load balancer's own security group. */
  source: string;
}

/** Syncs the security groups in the background, one sync at a time. Registering a target never waits for that. */
export class TargetAccess {
  readonly #context: Context;
  readonly #aws: AwsClient;
  readonly #targets: () => TargetPorts[];
  readonly #isReliedOn: () => boolean;
  readonly #interfaces: InterfaceCache;
  readonly #syncQueue = new PQueue({ concurrency: 1 });
  /** The inbound rules of each security group, or undefined where they must be read again. */
  readonly #rules = new Map<string, InboundRule[] | undefined>();
  readonly #ports: OpenPorts;
  /** The security groups for which AWS refused a write, and when to try again. */
  readonly #refusals = new Map<string, { why: string; retryAt: number }>();
  #placement: Placement | undefined;
  #hasListedOwnRules = false;
  #resync = false;
  #failure: { why: string; retryAt: number } | undefined;
  /** Why the load balancer may not reach a backend, by the backend's key. */
  #unreachable = new Map<string, string>();

  /** While `isReliedOn` is true, other groups on the same ALB may need the rules too, so none is revoked. */
  constructor(context: Context, targets: () => TargetPorts[], isReliedOn = (): boolean => false) {
    this.#isReliedOn = isReliedOn;
    this.#context = context;
    this.#aws = context.clusterAws;
    this.#targets = targets;
    this.#interfaces = new InterfaceCache(context);
    this.#ports = new OpenPorts(context.now());
  }

  /** Only notes a resync. The next sync makes the reads, where their failure stops nothing else. */
  observe(refresh: RefreshMode): void {
    if (refresh !== 'none') this.#resync = true;
  }

  /**
   * Starts a sync, and reports the backends that may be unreachable. Call it once the targets are known. It never
   * rejects.
   */
  async provide(vpcId: string, source: string | undefined, { routes }: Definition, report: Report): Promise<void> {
    this.#placement = source === undefined ? undefined : { vpcId: this.#context.role?.clusterVpcId ?? vpcId, source };
    if (!this.#placement) return;
    const idle = this.#syncQueue.pending === 0;
    let hasStoppedWaiting = !idle;
    const sync = this.#enqueue(() => hasStoppedWaiting);
    if (idle) await Promise.race([sync, sleep(SYNC_WAIT_MS, undefined, { ref: false })]);
    hasStoppedWaiting = true;
    for (const route of routes) {
      for (const { key, service } of backendsOf(route)) {
        const why = this.#unreachable.get(key);
        if (why) reportUnreachable(report, route, service, why);
      }
    }
    const retryAt =
      this.#failure?.retryAt ??
      Math.min(this.#interfaces.retryAt, ...Array.from(this.#refusals.values(), (each) => each.retryAt));
    if (retryAt < Infinity) report.recheckIn(Math.max(1000, Math.ceil(retryAt - this.#context.now())));
  }

  /** Starts a sync and returns at once. The group is reconciled again if there is something new to report. */
  syncEndpoints(): void {
    if (this.#syncQueue.size === 0) void this.#enqueue(() => true);
  }

  /** Resolves once no sync is under way, and none will begin. */
  async stop(): Promise<void> {
    this.#placement = undefined;
    await this.#syncQueue.onIdle();
  }

  /** Revokes Braid's rules. They refer to the load balancer's security group, and would prevent its deletion. */
  async remove(): Promise<void> {
    const { scope } = this.#context;
    await this.stop();
    if (this.#isReliedOn()) return;
    // An install that may not read rules has made none.
    const held = await ignoreCodes(['UnauthorizedOperation'], readHeldRules(this.#aws, scope));
    for (const rule of held ?? []) await release(this.#aws, scope, rule);
  }

  #enqueue(shouldWake: () => boolean): Promise<void> {
    const { now, log, signal, wake, scope } = this.#context;
    return this.#syncQueue.add(async () => {
      if (!this.#placement || signal.aborted || now() < (this.#failure?.retryAt ?? 0)) return;
      const before = this.#unreachable;
      const targets = this.#targets();
      try {
        this.#unreachable = await this.#sync(this.#placement, targets);
        this.#failure = undefined;
      } catch (error) {
        if (signal.aborted) return;
        const failure = (this.#failure = this.#failureOf(error));
        log.warn({ error: failure.why }, "cannot check the targets' security groups");
        // Only a lasting failure is reported to tenants, whose targets may well be reachable still.
        if (NEEDS_A_PERSON.includes(codeOf(error)))
          this.#unreachable = new Map(targets.map(({ backend }) => [backend, failure.why]));
      }
      const hasNews = this.#failure !== undefined || !isDeepStrictEqual(before, this.#unreachable);
      if (hasNews && shouldWake()) wake(scope.group);
    });
  }

  #failureOf(error: unknown) {
    const waitMs = NEEDS_A_PERSON.includes(codeOf(error)) ? STUCK_MS : UNFINISHED_MS;
    return { why: describeError(error), retryAt: this.#context.now() + waitMs };
  }

  /** Brings every security group in line with the targets. Returns the reasons for `#unreachable`. */
  async #sync({ vpcId, source }: Placement, targets: TargetPorts[]): Promise<Map<string, string>> {
    const resync = this.#resync;
    this.#resync = false;
    if (!this.#hasListedOwnRules) {
      for (const { securityGroup } of await readHeldRules(this.#aws, this.#context.scope))
        this.#rules.set(securityGroup, undefined);
      this.#hasListedOwnRules = true;
    }
    if (resync) {
      for (const id of this.#rules.keys()) this.#rules.set(id, undefined);
      await this.#interfaces.refresh(vpcId);
    }
    const findings = await this.#interfaces.find(vpcId, targets, { resync });
    const unreachable = new Map<string, string>();
    const located = targets.flatMap((target) => {
      const finding = findings.get(target.id);
      if (finding && 'why' in finding && !unreachable.has(target.backend)) unreachable.set(target.backend, finding.why);
      return finding && 'securityGroup' in finding ? [{ ...target, ...finding }] : [];
    });
    this.#ports.update(located, this.#context.now());
    for (const { securityGroup: id } of located) if (!this.#rules.has(id)) this.#rules.set(id, undefined);
    await this.#read([...this.#rules].flatMap(([id, rules]) => (rules ? [] : [id])));
    for (const id of this.#rules.keys()) {
      if (this.#context.now() < (this.#refusals.get(id)?.retryAt ?? 0)) continue;
      this.#refusals.delete(id);
      await this.#syncSecurityGroup(id, source).catch((error: unknown) =>
        this.#refusals.set(id, this.#failureOf(error)),
      );
    }
    for (const { backend, securityGroup, ports } of located) {
      const why = this.#refusals.get(securityGroup)?.why;
      const isOpen = (port: number) => this.#rules.get(securityGroup)?.some((rule) => admits(rule, source, port));
      if (why && !ports.every(isOpen)) unreachable.set(backend, `${securityGroup} could not be opened (${why})`);
    }
    return unreachable;
  }

  async #read(ids: string[]): Promise<void> {
    const rules = await readRulesOf(this.#aws, ids);
    const rulesOf = (id: string) => rules.filter(({ securityGroup }) => securityGroup === id);
    for (const id of ids) this.#rules.set(id, rulesOf(id));
  }

  /** Adds the rules that one security group lacks, and then releases those that are no longer needed. */
  async #syncSecurityGroup(securityGroup: string, source: string): Promise<void> {
    const { scope, now, role } = this.#context;
    const ports = this.#ports.of(securityGroup);
    const rules = () => this.#rules.get(securityGroup) ?? [];
    const complete = this.#ports.isComplete(now()) && !this.#isReliedOn();
    const plan = () => planAccess({ scope, source, ports, rules: rules(), complete });
    const { missing, surplus } = plan();
    if (missing.length + surplus.length === 0) return;
    // The cached rules may lack a write whose response was lost, or another holder's tag, so they are read again first.
    await this.#read([securityGroup]);
    for (const range of plan().missing) {
      const made = await authorize(this.#aws, scope, { securityGroup, source, account: role?.account, ports: range });
      this.#rules.set(securityGroup, [...rules(), made]);
    }
    for (const rule of plan().surplus) {
      await release(this.#aws, scope, rule);
      const rest = rules().filter(({ id }) => id !== rule.id);
      this.#rules.set(securityGroup, rest);
    }
  }
}

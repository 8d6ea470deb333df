// Reconciles one group's ALB, by running its parts in order: the load balancer, the target groups, the rules, and the
// rest.
import type { Definition, RouteOwners } from '../../core/merge/definition.ts';
import { Report } from '../../core/target/report.ts';
import type { Outcome } from '../../core/target/target.ts';
import type { Group } from '../../group/group.ts';
import type { GroupStatus } from '../../group/status.ts';
import { Accelerators } from './accelerator/accelerators.io.ts';
import { EmptyBackendFilter } from './accelerator/empty-backends.io.ts';
import { TargetAccess } from './access/access.io.ts';
import { NoAnswerError } from './aws/errors.ts';
import { Backends } from './backends/backends.io.ts';
import type { AwaitsGate } from './backends/targets.ts';
import { Balancer } from './balancer/balancer.io.ts';
import type { Context, RefreshMode } from './context.io.ts';
import { STUCK_MS } from './delays.ts';
import { ExistingBalancer } from './existing/balancer.io.ts';
import { nameInArn } from './existing/facts.ts';
import { reportMissingListeners } from './missing-listeners.ts';
import { holderOf, type Scope } from './ownership-tags.ts';
import { Rules } from './rules/rules.io.ts';
import { albSettingsOf } from './settings.ts';
import { SharedRules } from './shared/rules.io.ts';
import { targetPortsOf } from './targets-in-use.ts';

/** AWS states no bound on how long its reads lag behind its writes. Resyncs find what takes longer than this. */
const SETTLE_MS = 10_000;

export interface AlbOptions {
  /** The cluster's VPC. By default it is that of the nodes. */
  vpcId?: string;
  /** False leaves the security groups of nodes and pods to the operator. */
  manageTargetAccess?: boolean;
  awaitsGate?: AwaitsGate;
  /** Replaces the pause between the reads that confirm an outage. */
  outagePauseMs?: number;
}

/**
 * One group's ALB. Each part reads its own resources from AWS, plans its writes with pure functions, makes them, and
 * caches what it has read and written.
 */
export class Alb {
  readonly scope: Scope;
  readonly backends: Backends;
  readonly #context: Context;
  readonly #balancer: Balancer | ExistingBalancer;
  /** The same as `#balancer`, if somebody else owns the ALB. */
  readonly #existing: ExistingBalancer | undefined;
  readonly #rules: Rules;
  readonly #sharedRules: SharedRules;
  readonly #accelerators: Accelerators;
  readonly #emptyBackends: EmptyBackendFilter;
  #isShared = false;
  readonly #access: TargetAccess | undefined;
  /** Whether the parts' caches match AWS. They are `suspect` during a reconcile, and stay so if it fails. */
  #cacheState: 'empty' | 'trusted' | 'suspect' = 'empty';
  /** When to read AWS once more. A read just after a failure may not show the last writes yet. */
  #confirmAt = Infinity;

  constructor(
    context: Context,
    { vpcId, awaitsGate, outagePauseMs, manageTargetAccess = true }: AlbOptions,
    isExisting = false,
  ) {
    this.scope = context.scope;
    this.backends = new Backends(context, { awaitsGate, outagePauseMs });
    this.#context = context;
    this.#existing = isExisting ? new ExistingBalancer(context) : undefined;
    this.#balancer = this.#existing ?? new Balancer(context, vpcId);
    this.#rules = new Rules(context);
    this.#sharedRules = new SharedRules(context);
    this.#accelerators = new Accelerators(context, this.backends);
    this.#emptyBackends = new EmptyBackendFilter(context);
    const isRelied = (): boolean => this.#existing?.hasOtherGroups ?? false;
    if (manageTargetAccess)
      this.#access = new TargetAccess(context, () => targetPortsOf(this.backends.targets()), isRelied);
  }

  /**
   * Reads what needs reading, and returns the fragment that the rules serve on each match. `isAwaited` says whether a
   * change is waiting for this resync to end, which makes its reads urgent.
   */
  async observe(group: Group, resync: boolean, isAwaited: () => boolean): Promise<RouteOwners> {
    const { aws, now } = this.#context;
    const isConfirmationDue = now() >= this.#confirmAt;
    const refresh: RefreshMode =
      this.#cacheState === 'trusted' ? (resync || isConfirmationDue ? 'routine' : 'none') : 'all';
    const shareList = resync && !isConfirmationDue && this.#cacheState !== 'suspect';
    if (this.#cacheState === 'suspect') this.#confirmAt = now() + SETTLE_MS;
    else if (isConfirmationDue) this.#confirmAt = Infinity;
    this.#cacheState = 'suspect';
    const read = async () => {
      await this.#balancer.observe(group, refresh);
      const wasShared = this.#isShared;
      this.#isShared = albSettingsOf(group).shared !== undefined || this.#balancer.hasOtherMembers;
      await this.#readRules(wasShared ? 'all' : refresh);
      if (this.#balancer.hasDuplicateCluster) await this.#access?.stop();
      else await this.backends.observe(refresh, { shareList });
    };
    await (resync ? aws.resync(read, isAwaited) : read()).catch(async (error: unknown) => {
      // Targets go on following endpoints while the rest cannot be read. But that too begins with
      // DescribeLoadBalancers, so it is skipped if that call has just timed out.
      const isElbSilent = error instanceof NoAnswerError && error.action.endsWith(':DescribeLoadBalancers');
      if (!isElbSilent) await this.backends.followFromTags(group);
      throw error;
    });
    this.#access?.observe(refresh);
    this.#accelerators.observe(refresh);
    this.#cacheState = 'trusted';
    return this.#activeRules.served();
  }

  /** False while the ALB may belong to another cluster that has this cluster's name. */
  get mayWrite(): boolean {
    return this.#balancer.mayWrite;
  }

  /** The load balancer's name in AWS. */
  get name(): string {
    const arn = this.#existing?.loadBalancer?.arn;
    return arn ? nameInArn(arn) : this.scope.loadBalancer;
  }

  /** Whether the last read found the load balancer or its security group, which is made first and deleted last. */
  get exists(): boolean {
    return this.#balancer.exists;
  }

  get hasLoadBalancer(): boolean {
    return this.#balancer.loadBalancer !== undefined;
  }

  /** The ARNs of the certificates that the listeners had at the last apply. */
  get certificateArns(): string[] {
    return this.#balancer.certificateArns;
  }

  /** What the commands need to find this ALB, and to tell what Braid may do in AWS. Waits for no call. */
  awsStatus(): GroupStatus['aws'] {
    const { aws, clusterAws, account, scope, now, wake, signal } = this.#context;
    const found = account.identity.get(aws, now(), () => signal.aborted || wake(scope.group));
    const denied = [...new Set([...aws.deniedActions(), ...clusterAws.deniedActions()])];
    const { vpcId, subnets } = this.#balancer.loadBalancer ?? {};
    return (
      found && {
        ...found,
        holder: holderOf(scope),
        loadBalancer: this.name,
        vpcId,
        subnets: subnets?.toSorted(),
        denied,
      }
    );
  }

  get #activeRules(): Rules | SharedRules {
    return this.#isShared ? this.#sharedRules : this.#rules;
  }

  async #readRules(refresh: RefreshMode): Promise<void> {
    const { loadBalancer, listeners } = this.#balancer;
    if (this.#isShared) await this.#sharedRules.observe(loadBalancer?.arn, listeners, refresh);
    else await this.#rules.observe(listeners, refresh);
    this.#existing?.takeRules(this.#rules.snapshot());
  }

  #readNewListeners(): Promise<void> {
    return this.#readRules('none');
  }

  /** Makes the ALB serve the definition. Call `observe` first. */
  apply(definition: Definition): Promise<Outcome> {
    return this.#apply(definition).finally(() => this.#context.account.targetGroups.invalidate(this.scope));
  }

  async #apply(definition: Definition): Promise<Outcome> {
    const balancer = this.#balancer;
    const backends = this.backends;
    const rules = this.#activeRules;
    const report = new Report();
    if (this.#existing?.isLeaving && this.mayWrite) return this.#leave(this.#existing, definition.group);
    const lackOfRoom = balancer.isJoining ? this.#sharedRules.lackOfRoom(definition) : undefined;
    if (lackOfRoom) {
      report.notReady(
        'NoRoomToJoin',
        `This cluster has not joined the load balancer, because ${lackOfRoom}. Remove routes or backends.`,
      );
      report.recheckIn(STUCK_MS);
      return report.outcome;
    }
    this.#cacheState = 'suspect';
    const loadBalancer = await backends.followDuring(definition, balancer.loadBalancer, () =>
      balancer.syncBeforeRules(definition, report),
    );
    if (!loadBalancer) return report.outcome;
    // CreateListener also succeeds for a listener that a stale read had hidden. The definition was then merged without
    // knowing whom that listener's rules serve, so the reconcile must start again.
    const servedBefore = rules.served().size;
    await this.#readNewListeners();
    if (rules.served().size > servedBefore) throw new Error('a listener that seemed to be missing was already there');

    const targetGroups = await backends.provide(definition, loadBalancer, report);
    const targetAccess = this.#access?.provide(loadBalancer.vpcId, balancer.securityGroupId, definition, report);
    const served = this.#emptyBackends.rewrite(
      balancer.servablePart(definition, rules.served()),
      loadBalancer,
      targetGroups,
      report,
    );
    await rules.apply(served, targetGroups, report);
    await targetAccess;
    this.#existing?.takeRules(this.#rules.snapshot());
    await balancer.syncAfterRules(definition, report);
    await this.#readNewListeners();
    const ports = balancer.listeners.map(({ port }) => port);
    reportMissingListeners(definition, ports, this.#context.imports(), report);
    await backends.finish(definition, targetGroups, rules.targetGroupsInUse(), report);
    if (!this.#existing) await this.#accelerators.provide(definition, loadBalancer, balancer.isPrimary, report);
    this.#cacheState = 'trusted';
    if (this.#confirmAt < Infinity) report.recheckIn(Math.max(0, this.#confirmAt - this.#context.now()));
    return report.outcome;
  }

  /** Takes the group off an existing ALB that it no longer names. A target group can be on only one ALB at a time. */
  async #leave(existing: ExistingBalancer, group: Group): Promise<Outcome> {
    this.#cacheState = 'suspect';
    await this.#rules.removeAll();
    await existing.remove(group);
    const report = new Report();
    report.notReady('Provisioning', 'The group has left its old ALB, and is about to use the new one.');
    // Null clears `status.existing`.
    return { ...report.outcome, existing: null };
  }

  async syncEndpoints(): Promise<void> {
    if (!this.mayWrite) return;
    try {
      await this.backends.syncEndpoints();
    } catch (error) {
      this.#cacheState = 'suspect';
      throw error;
    } finally {
      this.#access?.syncEndpoints();
    }
  }

  /**
   * Deletes the ALB, or leaves it if it is shared or retained. Returns false if AWS needs more time and another call.
   */
  remove(group: Group): Promise<boolean> {
    return this.#remove(group).finally(() => this.#context.account.targetGroups.invalidate(this.scope));
  }

  async #remove(group: Group): Promise<boolean> {
    const retains = group.spec.deletionPolicy === 'Retain';
    const balancer = this.#balancer;
    const backends = this.backends;
    this.#cacheState = 'empty';
    await this.#access?.stop();
    await this.#context.secretsOf(this.scope.group, []);
    if (retains && !albSettingsOf(group).shared && !group.status?.shared) return true;
    await balancer.observe(group, 'all');
    if (this.#existing) await this.#readRules('all');
    if (balancer.hasDuplicateCluster || (retains && !balancer.hasOtherMembers)) return true;
    await backends.observe('all');
    if (this.#existing) await this.#rules.removeAll();
    if (balancer.hasOtherMembers) {
      await this.#sharedRules.observe(balancer.loadBalancer?.arn, balancer.listeners, 'all');
      if (!(await this.#sharedRules.leave())) return false;
    }
    if (!(await balancer.remove(group, (each) => this.#accelerators.remove(each))) || !(await backends.remove()))
      return false;
    await this.#access?.remove();
    return balancer.removeSecurityGroups();
  }
}

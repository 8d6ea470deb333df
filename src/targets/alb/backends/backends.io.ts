// Reconciles one group's target groups: it decides in which order they are read, created, filled and deleted around
// the ALB's rules. The other files of this folder do each of those steps.
import type { Definition } from '../../../core/merge/definition.ts';
import type { Group } from '../../../group/group.ts';

import { digest } from '../../../routing/digest.ts';
import { type Backend, type Route, backendsOf } from '../../../routing/route.ts';
import type { Report } from '../../../core/target/report.ts';
import { type AwsError, describeError } from '../aws/errors.ts';
import { readLoadBalancer } from '../balancer/observe.io.ts';
import type { Context, RefreshMode } from '../context.io.ts';
import {
  isNearLimit,
  reportBackendProblems,
  reportRefusedTags,
  reportShortfall,
  reportTargetUse,
  routesRefusedByAws,
} from './problems.ts';
import { backendFromTags, isMarkedOverdue, rolloutsIdsOf } from './target-group.ts';
import { type AwaitsGate, familyOf, isOnNodes } from './targets.ts';
import { type LiveLoadBalancer, isActive } from '../balancer/live.ts';
import { membershipOf } from '../balancer/membership.ts';
import { SOON_MS, UNFINISHED_MS } from '../delays.ts';

import type { TargetsByGroup } from '../targets-in-use.ts';
import { DriftChecker } from './drift-checker.io.ts';
import { TargetSync } from './target-sync.io.ts';
import { TargetGroupCache } from './target-group-cache.io.ts';
import { TargetHealthCache } from './target-health.io.ts';
import { type Identity, TargetGroupProvisioner } from './provisioner.io.ts';
import { AddressWait } from './address-wait.io.ts';
import { albSettingsOf } from '../settings.ts';
import { OutageDetector } from './outages.io.ts';
import type { TargetStates } from './target-health.ts';

/** The target groups that rules can forward to, by name. */
export interface TargetGroups {
  nameOf: (backend: Backend) => string;
  arnOf: (name: string) => string | undefined;
  /** The target groups that no rule may use, because they could not be created or configured, each with the error. */
  lacking: Map<string, AwsError>;
  /** False until the load balancer is active: AWS checks no target before that. */
  areHealthChecked: boolean;
  /**
   * Whether the target group has a healthy target. AWS checks only target groups that some rule names. A cached "yes"
   * that is younger than `maxAgeMs` (by default 0) is trusted. Otherwise AWS is asked, at most once in a reconcile.
   */
  isHealthy: (name: string, maxAgeMs?: number) => Promise<boolean>;
  /** Whether the target group should have no target at all. Makes no call. */
  isEmpty: (name: string) => boolean;
  /** As `isEmpty`, but false while the backend's endpoints are not known. */
  hasNoEndpoint: (name: string) => boolean;
}

/** One group's target groups, and the targets in them. */
export class Backends {
  readonly health: TargetHealthCache;
  readonly #context: Context;
  #reconcileStartedAt = -Infinity;
  #areHealthChecked = false;
  readonly #cache: TargetGroupCache;
  readonly #sync: TargetSync;
  readonly #provisioner: TargetGroupProvisioner;
  readonly #driftChecker: DriftChecker;
  readonly #addressWait: AddressWait;
  /** The backends of the last definition, by the name of their target group. */
  #desired = new Map<string, Backend>();
  /** The result of `#fingerprint()` when the group was last reconciled or woken. */
  #reportedFingerprint: string | undefined;

  constructor(
    context: Context,
    { awaitsGate, outagePauseMs }: { awaitsGate?: AwaitsGate; outagePauseMs?: number } = {},
  ) {
    this.#context = context;
    this.#cache = new TargetGroupCache(context);
    this.health = new TargetHealthCache(context, (name) => this.#cache.get(name)?.arn);
    const outages = new OutageDetector({
      ...context,
      health: this.health,
      pauseMs: outagePauseMs,
      shouldBeHealthy: (name) =>
        this.#areHealthChecked &&
        this.isAttached(name) &&
        !this.#sync.isEmpty(name) &&
        !this.#addressWait.overdue.has(name),
      onOutage: (name) => {
        this.#addressWait.overdue.add(name);
        context.wake(context.scope.group);
      },
    });
    this.#sync = new TargetSync(context, this.health, awaitsGate, (name) => outages.watch(name));
    this.#provisioner = new TargetGroupProvisioner(context, this.#cache, this.#sync);
    this.#driftChecker = new DriftChecker(context, this.#cache, this.#sync);
    this.#addressWait = new AddressWait(context.now, this.health);
  }

  /** Reads the target groups. With `shareList`, another group's recent list of them may be used. */
  async observe(depth: RefreshMode, { shareList = false } = {}): Promise<void> {
    if (depth === 'none') return;
    await this.#cache.read({ rememberTags: depth === 'routine', shareList });
    if (depth === 'routine') await this.#driftChecker.routine();
  }

  /**
   * Keeps targets up to date after the ALB could not be observed, for example because EC2 is down. This needs only ELB,
   * because each target group's tags name its Service. Never throws.
   */
  async followFromTags(group: Group): Promise<void> {
    const { aws, scope, clusterId, signal, log } = this.#context;
    try {
      if (this.#sync.tracked.size === 0) {
        const loadBalancer = await readLoadBalancer(aws, scope);
        // The target groups of another cluster with this one's name look like ours.
        if (!loadBalancer || membershipOf(scope, group, loadBalancer.tags, clusterId?.()) !== 'member') return;
        await this.observe('all');
        await this.#trackTargetGroups();
      }
      this.#driftChecker.catchUp();
    } catch (error) {
      if (!signal.aborted)
        log.warn({ error: describeError(error) }, 'could not read the target groups; targets may be stale');
    }
  }

  /**
   * Runs `work`, the part of a reconcile that comes before `provide`. The target groups follow their endpoints
   * meanwhile, and afterwards if the work fails. `known` is the load balancer, if it exists and this cluster may use it.
   */
  async followDuring<T>(
    definition: Definition,
    known: LiveLoadBalancer | undefined,
    work: () => Promise<T | undefined>,
  ): Promise<T | undefined> {
    if (!known) return work();
    this.#setDesired(definition, known);
    await this.#trackTargetGroups();
    let result: T | undefined;
    try {
      result = await work();
      return result;
    } finally {
      if (result === undefined) this.#driftChecker.catchUp();
    }
  }

  /** Creates the target groups that the definition needs, and registers their targets. Call it before the rules. */
  async provide(definition: Definition, loadBalancer: LiveLoadBalancer, report: Report): Promise<TargetGroups> {
    const { tags = {} } = albSettingsOf(definition.group);
    const identityOf = this.#setDesired(definition, loadBalancer);
    const lacking = new Map<string, AwsError>();
    const refusedSettings = new Map<string, AwsError>();
    this.#reconcileStartedAt = this.#context.now();
    this.#areHealthChecked = isActive(loadBalancer);

    await this.#trackTargetGroups();
    for (const [name, backend] of this.#desired) {
      const refusal = await this.#provisioner.provide(backend, identityOf(backend), loadBalancer.vpcId, tags);
      if (!refusal) continue;
      // A target group that already serves goes on serving. A new one does not start without its settings.
      if (this.#cache.get(name)?.attached) refusedSettings.set(name, refusal);
      else lacking.set(name, refusal);
    }
    await this.#sync.keepOnly((name) => this.#cache.get(name) !== undefined);
    await this.#sync.sync({ retry: true });
    this.#driftChecker.catchUp(report);
    // A reading from before a target group was emptied says nothing of its next targets.
    this.health.keepOnly((name) => !this.#sync.isEmpty(name));

    reportBackendProblems(report, definition.routes, (backend) => {
      const { name, family } = identityOf(backend);
      const { nodesFailure } = this.#sync;
      return { slices: this.#slicesOf(backend), family, refusedSettings: refusedSettings.get(name), nodesFailure };
    });
    this.#reportedFingerprint = this.#fingerprint();
    return {
      nameOf: (backend) => identityOf(backend).name,
      lacking,
      areHealthChecked: this.#areHealthChecked,
      arnOf: (name) => this.#cache.get(name)?.arn,
      isHealthy: (name, maxAgeMs = 0) => this.#isHealthy(name, maxAgeMs),
      isEmpty: (name) => this.#sync.isEmpty(name),
      hasNoEndpoint: (name) => this.#sync.isKnownToBeEmpty(name),
    };
  }

  /** The backends of the last definition, by target group. */
  desired(): ReadonlyMap<string, Backend> {
    return this.#desired;
  }

  /** The targets that each target group should have, including the groups that only a live rule names. Makes no call. */
  targets(): TargetsByGroup {
    this.#sync.refresh();
    return new Map(
      [...this.#sync.tracked].map(([name, { backend, targets }]) => {
        const livePort = this.#cache.get(name)?.healthCheck.HealthCheckPort;
        const port = this.#desired.has(name) ? this.#provisioner.healthCheckPort(name, backend) : livePort;
        return [name, { backend, targets, healthCheckPort: Number(port) || undefined }];
      }),
    );
  }

  /** Whether a rule names the target group. */
  isAttached(name: string): boolean {
    return this.#cache.get(name)?.attached ?? false;
  }

  /** Asks AWS for the health of each target, by `id:port`. AWS checks none in a target group that no rule names. */
  async checkedTargets(name: string): Promise<TargetStates> {
    const states = await this.health.read(name);
    return this.#areHealthChecked && this.isAttached(name) ? states : new Map();
  }

  /** Registers and deregisters targets, and asks for a reconcile if the change needs more than that. */
  async syncEndpoints(): Promise<void> {
    await this.#sync.sync();
    const before = this.#reportedFingerprint;
    this.#reportedFingerprint = this.#fingerprint();
    if (before !== undefined && before !== this.#reportedFingerprint) this.#context.wake(this.#context.scope.group);
  }

  /** Deletes unused target groups and reports on the others. Call it after the rules, which name those in `inUse`. */
  async finish(definition: Definition, groups: TargetGroups, inUse: Set<string>, report: Report): Promise<void> {
    const { nameOf, lacking, areHealthChecked } = groups;
    const { routes, group } = definition;
    const isPruned = await this.#prune((name) => this.#desired.has(name) || inUse.has(name));
    if (!isPruned) report.recheckIn(UNFINISHED_MS);
    await this.#fillAttached(routes, nameOf, inUse, report);
    reportShortfall(report, routes, (backend) => this.#sync.shortfallOf(nameOf(backend)));
    reportTargetUse(report, routes, this.#sync.desiredCount, this.#sync.limit);

    // Until the load balancer is active there is no address to hold back.
    if (areHealthChecked) {
      const whyNotHealthy = (name: string) => {
        if (lacking.has(name)) return 'AWS refused its target group';
        return this.#sync.whyEmpty(name) ?? (inUse.has(name) ? undefined : 'no rule leads to it yet');
      };
      const inputs = { nameOf, whyNotHealthy, reconcileStartedAt: this.#reconcileStartedAt };
      await this.#addressWait.report(definition, inputs, report);
    }
    const { tags: groupTags = {} } = albSettingsOf(group);
    const rolloutsIds = rolloutsIdsOf(routes);
    for (const [name, backend] of this.#desired) {
      const facts = {
        groupTags,
        isOverdue: this.#addressWait.overdue.has(name),
        rolloutsId: rolloutsIds.get(backend.key),
      };
      const refusal = await this.#provisioner.updateTags(name, backend, facts);
      if (!refusal) continue;
      const affected = routes.filter((route) => backendsOf(route).map(nameOf).includes(name));
      reportRefusedTags(report, affected, backend, refusal);
    }
  }

  /** Deletes every target group, once the load balancer has gone. Returns false if it must be called again soon. */
  async remove(): Promise<boolean> {
    this.#desired.clear();
    return this.#prune(() => false);
  }

  /** Records which target groups the definition needs. Returns the function that finds a backend's target group. */
  #setDesired({ group, routes }: Definition, { vpcId }: LiveLoadBalancer): (backend: Backend) => Identity {
    const { ipAddressType, limits } = albSettingsOf(group);
    const identityOf = this.#provisioner.identities(vpcId, ipAddressType !== 'ipv4');
    this.#desired = new Map(routes.flatMap(backendsOf).map((backend) => [identityOf(backend).name, backend]));
    this.#sync.limit = limits?.targets ?? Infinity;
    return identityOf;
  }

  /**
   * Fills the target groups that the rules have just attached. One whose rule AWS refused is emptied, because its
   * targets may be what did not fit: the next reconcile attaches it, and then it gets its share.
   */
  async #fillAttached(routes: Route[], nameOf: TargetGroups['nameOf'], inUse: Set<string>, report: Report) {
    let needsSync = false;
    for (const name of this.#desired.keys()) {
      const live = this.#cache.get(name);
      if (!live) continue;
      live.attached = inUse.has(name);
      if (this.#sync.setAttached(name, live.attached)) needsSync = true;
    }
    for (const backend of routesRefusedByAws(report, routes).flatMap(backendsOf)) {
      if (!this.#sync.fillLater(nameOf(backend))) continue;
      needsSync = true;
      report.recheckIn(SOON_MS);
    }
    if (needsSync) await this.syncEndpoints();
  }

  async #prune(keep: (name: string) => boolean): Promise<boolean> {
    await this.#sync.keepOnly(keep);
    return this.#cache.prune(keep);
  }

  #slicesOf({ namespace, service }: Backend) {
    return this.#context.slicesOf(namespace, service);
  }

  /** Follows the endpoints of each target group that exists and is desired, or that a rule may still name. */
  async #trackTargetGroups(): Promise<void> {
    const groups = this.#cache.names().flatMap((name) => {
      const live = this.#cache.get(name);
      const backend = this.#desired.get(name) ?? (live?.attached ? backendFromTags(live) : undefined);
      return live && backend ? [{ name, live, backend }] : [];
    });
    if (groups.some(({ backend }) => isOnNodes(backend))) await this.#sync.readNodes();
    for (const { name, live, backend } of groups) {
      if (!this.#sync.tracked.has(name) && isMarkedOverdue(live)) this.#addressWait.overdue.add(name);
      this.#sync.track(live, backend, { isFromTags: !this.#desired.has(name) });
    }
  }

  async #isHealthy(name: string, maxAgeMs: number): Promise<boolean> {
    if (this.#sync.tracked.has(name) && this.#sync.isEmpty(name)) return false;
    const wasHealthy = this.health.latest(name)?.health === 'healthy';
    const reconcileMs = this.#context.now() - this.#reconcileStartedAt;
    const { health } = await this.health.get(name, Math.max(reconcileMs, wasHealthy ? maxAgeMs : 0));
    return health === 'healthy';
  }

  /** A hash of all that an endpoint change can alter, and that only a reconcile can act on. */
  #fingerprint(): string {
    const desired = [...this.#desired].map(([name, backend]) => [
      familyOf(backend, this.#slicesOf(backend)) === 'IPv6',
      this.#provisioner.healthCheckPort(name, backend),
      this.#sync.shortfallOf(name),
      this.#sync.whyEmpty(name),
    ]);
    // A route may still be served by a backend that it has stopped naming.
    const formerEmpty = [...this.#sync.tracked.keys()].filter(
      (name) => !this.#desired.has(name) && this.#sync.isEmpty(name),
    );
    const { desiredCount, limit } = this.#sync;
    return digest(JSON.stringify([desired, formerEmpty, isNearLimit(desiredCount, limit)]));
  }
}

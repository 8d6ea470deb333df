import type { Definition, RouteOwners } from '../../../core/merge/definition.ts';
import { Report } from '../../../core/target/report.ts';
import type { Group } from '../../../group/group.ts';
import { tryDelete, required, ignoreCodes } from '../aws/errors.ts';
import type { Context, RefreshMode } from '../context.io.ts';
import { STUCK_MS } from '../delays.ts';
import { type Tags, holdersOf, holds } from '../ownership-tags.ts';
import { albSettingsOf } from '../settings.ts';
import { Certificates } from './certificates.io.ts';
import { ClusterIdentity } from './cluster-identity.io.ts';
import { hasHolderTag } from './cluster-identity.ts';
import { Drift } from './drift.ts';
import { type AllowedRoutes, filterRoutes, syncGuards } from './guards.io.ts';
import { checkListenerDrift, syncListenersAfterRules, syncListenersBeforeRules } from './listeners.io.ts';
import { type Live, type LiveListener, type LiveLoadBalancer, isActive } from './live.ts';
import { ensureLoadBalancer } from './load-balancer.io.ts';
import { conflictsWithLiveListener } from './member-settings.ts';
import { type BeforeDeleting, Joiner, Leaver } from './membership.io.ts';
import {
  type Membership,
  SHARED_TAG,
  findSettingsNotInForce,
  otherMembersOf,
  otherPrimaryOf,
  membershipOf,
  whyExcluded,
} from './membership.ts';
import { readLive, readLoadBalancer } from './observe.io.ts';
import { ReadCache, type ReconcileContext } from './reconcile-context.io.ts';
import { syncSecurityGroups } from './security-groups.io.ts';
import type { NotReadyReason } from './not-ready-reason.ts';

const PROVISIONING_POLL_MS = 3000;
/** What stops a cluster from sharing may be mended in another cluster, and no event here would tell of that. */
const SHARING_RETRY_MS = 10_000;

/**
 * One group's load balancer, with its listeners, certificates and security group, but not its rules or target groups.
 * A reconcile calls `observe`, then `syncBeforeRules`, and once the rules are written `syncAfterRules`.
 */
export class Balancer {
  readonly #context: Context;
  readonly #vpcId: string | undefined;
  readonly #cache = new ReadCache();
  readonly #certificates = new Certificates();
  readonly #joiner = new Joiner();
  readonly #leaver = new Leaver();
  readonly #identity: ClusterIdentity;
  readonly #drift: Drift;
  #live: Live = { listeners: [], securityGroups: [], memberSecurityGroups: new Map() };
  #group: Group | undefined;
  #clusterUid: string | undefined;
  #duplicateCluster: NotReadyReason | undefined;
  #allowedRoutes: AllowedRoutes = 'all';

  constructor(context: Context, vpcId?: string) {
    this.#context = context;
    this.#vpcId = vpcId;
    this.#identity = new ClusterIdentity(context);
    this.#drift = new Drift(context.now);
  }

  /** The load balancer, if it exists and this cluster is a member or may join. */
  get loadBalancer(): LiveLoadBalancer | undefined {
    return this.#membership === 'member' || this.#membership === 'may-join' ? this.#live.loadBalancer : undefined;
  }

  get exists(): boolean {
    return hasHolderTag(this.#context.scope, this.#live);
  }

  get certificateArns(): string[] {
    return this.#certificates.plannedArns();
  }

  get listeners(): LiveListener[] {
    return this.loadBalancer ? this.#live.listeners : [];
  }

  /** The managed security group. The security groups of the targets admit traffic from it. */
  get securityGroupId(): string | undefined {
    return this.#live.securityGroups.find(({ ours, vpcId }) => ours && vpcId === this.#live.loadBalancer?.vpcId)?.id;
  }

  get hasOtherMembers(): boolean {
    return otherMembersOf(this.#context.scope, this.loadBalancer?.tags ?? {}).length > 0;
  }

  /** Whether the next `syncBeforeRules` would add this cluster to a load balancer that has other members. */
  get isJoining(): boolean {
    return this.#membership === 'may-join' && this.hasOtherMembers;
  }

  /** Whether this cluster's settings are the ones in force, because it is alone or joined first. */
  get isPrimary(): boolean {
    return otherPrimaryOf(this.#context.scope, this.loadBalancer?.tags ?? {}) === undefined;
  }

  /** Whether the resources that carry this cluster's name belong to another cluster of the same name. */
  get hasDuplicateCluster(): boolean {
    return this.#duplicateCluster !== undefined;
  }

  /** Whether a read has shown that there is no such cluster. */
  get mayWrite(): boolean {
    return this.#identity.mayWrite;
  }

  /** The load balancer's tags, even if it is somebody else's. */
  get #tags(): Tags {
    return this.#live.loadBalancer?.tags ?? {};
  }

  get #membership(): Membership | undefined {
    if (this.#duplicateCluster) return 'duplicate-cluster';
    if (!this.#live.loadBalancer || !this.#group) return undefined;
    return membershipOf(this.#context.scope, this.#group, this.#tags, this.#clusterUid);
  }

  async observe(group: Group, refresh: RefreshMode): Promise<void> {
    const settings = albSettingsOf(group);
    this.#clusterUid = this.#identity.uid();
    const isShared = settings.shared !== undefined || SHARED_TAG in this.#tags;
    this.#expireCaches(refresh, isShared);
    // Other members can change a shared load balancer at any time, so it is read in every reconcile.
    await this.#read(refresh !== 'none' || isShared);
    this.#group = group;
    this.#duplicateCluster = await this.#identity.check(this.#live);
    const inputs = [settings, holdersOf(this.#tags).toSorted(), this.isPrimary, this.hasDuplicateCluster];
    this.#drift.beginReconcile(JSON.stringify(inputs), refresh !== 'none');
  }

  #expireCaches(refresh: RefreshMode, isShared: boolean): void {
    const { loadBalancer, listeners } = this.#live;
    if (isShared) for (const { arn } of listeners) this.#cache.certificateLists.forget(arn);
    // The primary changes these settings, so a secondary must read them afresh in case it takes over.
    if (!this.isPrimary && loadBalancer) {
      this.#cache.webAcls.forget(loadBalancer.arn);
      for (const { arn } of [loadBalancer, ...listeners]) this.#cache.attributes.forget(arn);
    }
    this.#cache.expire(refresh);
    if (refresh !== 'none') this.#certificates.expireAcmListing();
  }

  async #read(readsEverything: boolean): Promise<void> {
    const { aws, scope } = this.#context;
    const known = this.#live.loadBalancer;
    if (known && !readsEverything) {
      if (isActive(known)) return;
      // While AWS is provisioning the load balancer, only its state needs polling.
      const loadBalancer = await readLoadBalancer(aws, scope);
      if (loadBalancer?.arn === known.arn) {
        this.#live = { ...this.#live, loadBalancer };
        return;
      }
    }
    this.#live = await readLive(aws, scope, (found) => this.#identity.checkLoadBalancer(found));
  }

  /** Sets up what target groups and rules need. Returns undefined, and reports why, if no load balancer can be used. */
  async syncBeforeRules(definition: Definition, report: Report): Promise<LiveLoadBalancer | undefined> {
    const context = this.#reconcileContext(definition.group, report);
    const notReady = await this.#ensureLoadBalancer(context);
    if (notReady) {
      report.notReady(notReady.reason, notReady.message);
      report.recheckIn(albSettingsOf(definition.group).shared ? SHARING_RETRY_MS : STUCK_MS);
      return undefined;
    }
    const balancer = required(this.#live.loadBalancer, 'the load balancer');
    this.#allowedRoutes = await syncGuards(context, balancer, definition);
    await this.#certificates.plan(context, definition);
    if (this.isPrimary) {
      checkListenerDrift(context, this.#certificates);
      await syncListenersBeforeRules(context, this.#certificates);
    }
    await this.#certificates.addPlanned(context, definition);
    return balancer;
  }

  async #ensureLoadBalancer(context: ReconcileContext): Promise<NotReadyReason | undefined> {
    if (this.#duplicateCluster) return this.#duplicateCluster;
    if (this.#live.loadBalancer && !this.loadBalancer) return whyExcluded(context.scope, context.group, this.#tags);
    return ensureLoadBalancer(context, this.#joiner, this.#vpcId);
  }

  /**
   * The part of the definition that may have rules. Call it after `syncBeforeRules`. It leaves out the routes that wait
   * for a guard of the group, and the listeners that the primary has set up in a way that this member cannot use.
   */
  servablePart(definition: Definition, served: RouteOwners): Definition {
    const routes = filterRoutes(definition.routes, this.#allowedRoutes, served);
    if (this.isPrimary) return { ...definition, routes };
    const { group } = definition;
    const settings = albSettingsOf(group);
    const listeners = settings.listeners.filter((listener) => !conflictsWithLiveListener(listener, this.listeners));
    const spec = { ...group.spec, alb: { ...settings, listeners } };
    return { ...definition, routes, group: { ...group, spec } };
  }

  /** Makes the changes that had to wait for the rules, and reports the address once the load balancer is active. */
  async syncAfterRules(definition: Definition, report: Report): Promise<void> {
    const context = this.#reconcileContext(definition.group, report);
    const { scope, group } = context;
    const balancer = required(this.#live.loadBalancer, 'the load balancer');
    if (this.isPrimary) {
      await syncListenersAfterRules(context);
      checkListenerDrift(context, this.#certificates);
    }
    await this.#certificates.finish(context, definition);
    if (this.isPrimary) await syncSecurityGroups(context, balancer, 'after the rules');
    this.#drift.flushTo(report);
    if (!isActive(balancer)) {
      const message = `AWS is setting up the load balancer "${scope.loadBalancer}". That takes a few minutes.`;
      report.notReady('Provisioning', message);
      report.recheckIn(PROVISIONING_POLL_MS);
      return;
    }
    const notInForce = findSettingsNotInForce(scope, group, balancer.tags);
    if (notInForce) report.notReady(notInForce.reason, notInForce.message);
    report.outcome.address = { hostname: balancer.dnsName };
  }

  /**
   * Leaves the load balancer, and deletes it with its listeners and rules if no other member is left. Lifts deletion
   * protection only if sharing put it there. Returns false if it must be called again soon.
   */
  async remove(group: Group, beforeDeleting: BeforeDeleting): Promise<boolean> {
    if (this.hasDuplicateCluster) return true;
    if (!this.loadBalancer && holds(this.#context.scope, this.#tags)) return true;
    const leaving = this.#leaver.leave(this.#reconcileContext(group, new Report()), beforeDeleting);
    // Another member may delete the load balancer at any step.
    return (await ignoreCodes(['LoadBalancerNotFound', 'ListenerNotFound'], leaving)) ?? false;
  }

  /**
   * Deletes the managed security group. Call it last, since the load balancer and the rules of other security groups
   * refer to that. Returns false if it must be called again soon.
   */
  async removeSecurityGroups(): Promise<boolean> {
    let isDone = true;
    for (const { id } of this.#live.securityGroups.filter(({ ours }) => ours)) {
      const write = this.#context.aws.write('DeleteSecurityGroup', { securityGroup: id }, ({ ec2 }) =>
        ec2.deleteSecurityGroup({ GroupId: id }),
      );
      if (!(await tryDelete(write))) isDone = false;
    }
    return isDone;
  }

  #reconcileContext(group: Group, report: Report): ReconcileContext {
    const state = { live: this.#live, cache: this.#cache, drift: this.#drift, clusterUid: this.#clusterUid };
    return { ...this.#context, ...state, group, report };
  }
}

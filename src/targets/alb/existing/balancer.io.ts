// Stands in for `Balancer` where somebody else owns the ALB. It reads the load balancer and its listeners, and writes
// nothing to them but certificates.
import { isDeepStrictEqual } from 'node:util';
import type { Definition } from '../../../core/merge/definition.ts';
import { Report } from '../../../core/target/report.ts';
import type { Group } from '../../../group/group.ts';
import { required } from '../aws/errors.ts';
import { certificateListOf, removeFromList } from '../balancer/certificate-list.io.ts';
import { covers } from '../balancer/certificate-needs.ts';
import { Certificates, RESYNC_MAX_AGE_MS } from '../balancer/certificates.io.ts';
import { ClusterIdentity } from '../balancer/cluster-identity.io.ts';
import { Drift } from '../balancer/drift.ts';
import { isActive, type LiveListener, type LiveLoadBalancer } from '../balancer/live.ts';
import type { NotReadyReason } from '../balancer/not-ready-reason.ts';
import { ReadCache, type ReconcileContext } from '../balancer/reconcile-context.io.ts';
import type { Context, RefreshMode } from '../context.io.ts';
import { SOON_MS } from '../delays.ts';
import { MAX_TARGET_GROUPS_PER_ALB } from '../rules/limits.ts';
import { type AlbRule, isForeign, targetGroupsIn } from '../rules/live.ts';
import { extentOf } from '../rules/overlap.ts';
import { albSettingsOf } from '../settings.ts';
import { AddedCertificates } from './added-certificates.ts';
import { type ExistingAlb, existingStatus, isNamedBy, notFound, whyUnusable } from './facts.ts';
import { readListeners, readLoadBalancers } from './observe.io.ts';
import { duplicateCluster, rangeTaken } from './owners-rules.ts';
import { Rules } from '../rules/rules.io.ts';
import type { ExistingSettings } from './settings.ts';

/** A listener that its owner replaces loses Braid's rules, and nothing announces that. So the listeners are polled. */
const POLL_MS = 15_000;

const settingsOf = (group: Group) => required(albSettingsOf(group).existing, 'spec.alb.existing');

export class ExistingBalancer {
  readonly hasOtherMembers = false;
  readonly isJoining = false;
  readonly isPrimary = true;
  /** True if the group now names another ALB than the one that has its rules. `loadBalancer` is then the old one. */
  isLeaving = false;
  readonly #context: Context;
  readonly #cache = new ReadCache();
  readonly #certificates = new Certificates();
  #alb: ExistingAlb | undefined;
  /** Why the group is not on the ALB that its spec names. */
  #whyNotNamed: NotReadyReason | undefined;
  #readAt = -Infinity;
  #group: Group | undefined;
  #rules: AlbRule[] | undefined;
  #added: AddedCertificates | undefined;

  constructor(context: Context) {
    this.#context = context;
  }

  get loadBalancer(): LiveLoadBalancer | undefined {
    return this.#alb?.loadBalancer;
  }

  get exists(): boolean {
    return this.#alb !== undefined;
  }

  get listeners(): LiveListener[] {
    return this.#alb?.listeners ?? [];
  }

  get certificateArns(): string[] {
    return this.#certificates.plannedArns();
  }

  /** The security groups of the targets admit traffic from this one. Any of the ALB's would do. */
  get securityGroupId(): string | undefined {
    return this.loadBalancer?.securityGroups.toSorted()[0];
  }

  get hasDuplicateCluster(): boolean {
    return duplicateCluster(this.#context.scope, this.#rules ?? []) !== undefined;
  }

  get mayWrite(): boolean {
    return this.#rules !== undefined && !this.hasDuplicateCluster;
  }

  /** Whether other groups have rules on the ALB. They may rely on the ports and certificates that this one has added. */
  get hasOtherGroups(): boolean {
    return this.#rules?.some(({ otherHolder }) => otherHolder) ?? false;
  }

  async observe(group: Group, refresh: RefreshMode): Promise<void> {
    const { aws, now } = this.#context;
    new ClusterIdentity(this.#context).uid();
    const isSameSpec = group.metadata.generation === this.#group?.metadata.generation && !this.isLeaving;
    const isPollDue = now() - this.#readAt >= POLL_MS - SOON_MS;
    const known = refresh === 'none' && isSameSpec ? this.loadBalancer : undefined;
    this.#cache.expire(refresh === 'none' ? 'none' : 'all');
    if (refresh !== 'none') this.#certificates.expireAcmListing();
    if (!known || isPollDue || !isActive(known)) {
      const loadBalancer = known && isActive(known) ? known : await this.#find(group);
      this.#alb = loadBalancer && { loadBalancer, listeners: await readListeners(aws, loadBalancer.arn) };
      this.#readAt = now();
    }
    this.#group = group;
  }

  /** Call it once the listeners' rules have been read. */
  takeRules(rules: AlbRule[]): void {
    this.#rules = rules;
  }

  /** The ALB that has the group's rules stays the group's, even if a second comes to have the same tags. */
  async #find(group: Group): Promise<LiveLoadBalancer | undefined> {
    const { aws } = this.#context;
    const settings = settingsOf(group);
    const lastArn = group.status?.existing?.arn;
    const [last] = lastArn ? await readLoadBalancers(aws, lastArn) : [];
    this.isLeaving = false;
    this.#whyNotNamed = undefined;
    if (last && isNamedBy(settings, last)) return last;
    const found = (await readLoadBalancers(aws, settings.arn)).filter((each) => isNamedBy(settings, each));
    const [named, ...more] = found;
    if (!named || more.length > 0) this.#whyNotNamed = notFound(settings, found);
    // A mistake in the spec, or a tag that has gone, must not take the routes off an ALB that serves them.
    else if (last) this.#whyNotNamed = await this.#obstacleOn(named, settings);
    this.isLeaving = last !== undefined && !this.#whyNotNamed;
    return last ?? (this.#whyNotNamed ? undefined : named);
  }

  async #obstacleOn(
    loadBalancer: LiveLoadBalancer,
    { priorities }: ExistingSettings,
  ): Promise<NotReadyReason | undefined> {
    const listeners = await readListeners(this.#context.aws, loadBalancer.arn);
    const rules = new Rules(this.#context);
    await rules.observe(listeners, 'all');
    return whyUnusable({ loadBalancer, listeners }) ?? rangeTaken(priorities, rules.snapshot());
  }

  /** Returns undefined, and reports why, if no rule may be written. */
  async syncBeforeRules(definition: Definition, report: Report): Promise<LiveLoadBalancer | undefined> {
    const alb = this.#alb;
    const rules = this.#rules ?? [];
    report.recheckIn(POLL_MS);
    const obstacle = alb
      ? (duplicateCluster(this.#context.scope, rules) ??
        whyUnusable(alb) ??
        rangeTaken(settingsOf(definition.group).priorities, rules))
      : this.#whyNotNamed;
    if (obstacle) report.notReady(obstacle.reason, obstacle.message);
    if (obstacle || !alb) return undefined;
    report.outcome.existing = existingStatus(alb);
    // The fragments were read under what the status says of the ALB. Its change will have them read and merged again.
    if (!isDeepStrictEqual(report.outcome.existing, definition.group.status?.existing)) {
      report.notReady('Provisioning', "Braid has read the ALB's listeners, and is about to write its rules.");
      return undefined;
    }
    const context = await this.#reconcileContext(definition.group, report);
    await this.#certificates.plan(context, definition);
    if (await this.#certificates.wouldAdd(context)) {
      // The owner may have added that very certificate since the lists were read.
      this.#cache.expire('all');
      await this.#certificates.plan(context, definition);
    }
    await this.#certificates.addPlanned(context, definition);
    this.#added = context.addedCertificates;
    return alb.loadBalancer;
  }

  servablePart(definition: Definition): Definition {
    return definition;
  }

  async syncAfterRules(definition: Definition, report: Report): Promise<void> {
    const { loadBalancer, listeners } = required(this.#alb, 'the load balancer');
    const added = required(this.#added, 'the added certificates');
    await this.#certificates.finish(
      { ...(await this.#reconcileContext(definition.group, report)), addedCertificates: added },
      definition,
    );
    report.outcome.addedCertificates = added.entries;
    if (added.awaited.size > 0) report.recheckIn(0);

    const all = new Set([
      ...targetGroupsIn(this.#rules ?? []),
      ...listeners.flatMap((each) => each.defaultTargetGroups),
    ]);
    const own = targetGroupsIn((this.#rules ?? []).filter(({ record }) => record));
    const foreign = [...all].filter((id) => isForeign(id) && !own.has(id)).length;
    if (foreign > 0) report.setUsage('targetGroups', own.size + foreign, MAX_TARGET_GROUPS_PER_ALB, { foreign });

    if (this.#whyNotNamed) report.notReady(this.#whyNotNamed.reason, this.#whyNotNamed.message);
    if (isActive(loadBalancer)) report.outcome.address = { hostname: loadBalancer.dnsName };
    else report.notReady('Provisioning', `The ALB is ${loadBalancer.state}.`);
  }

  /** Takes away the certificates that the group has added. Call it once its rules have gone. */
  async remove(group: Group): Promise<boolean> {
    const context = await this.#reconcileContext(group, new Report());
    for (const listener of this.listeners.filter(({ protocol }) => protocol === 'HTTPS')) {
      for (const arn of await certificateListOf(context, listener))
        if (context.addedCertificates?.mayRemove(listener, arn)) await removeFromList(context, listener, arn);
    }
    return true;
  }

  removeSecurityGroups(): Promise<boolean> {
    return Promise.resolve(true);
  }

  async #reconcileContext(group: Group, report: Report): Promise<ReconcileContext> {
    const context = this.#context;
    const { listeners, loadBalancer } = this;
    const rules = this.#rules ?? [];
    const added = this.#group?.status?.addedCertificates ?? [];
    const { issued = [] } = added.length > 0 ? await context.account.certificates.list(context, RESYNC_MAX_AGE_MS) : {};
    const covering = (host: string, arn?: string): boolean =>
      issued.some((each) => each.arn === arn && covers(each, host));
    const isUsedByOthers = ({ port, certificate: byDefault }: LiveListener, arn: string): boolean =>
      rules.some((rule) => {
        const { host } = extentOf(rule.conditions);
        const mayRely = rule.otherHolder ?? (!rule.record && !covering(host, byDefault));
        return rule.port === port && mayRely && covering(host, arn);
      });
    return {
      ...context,
      group,
      report,
      live: { loadBalancer, listeners, securityGroups: [], memberSecurityGroups: new Map() },
      cache: this.#cache,
      // A change to the certificates may be the owner's, and is no drift.
      drift: new Drift(context.now),
      addedCertificates: new AddedCertificates(added, listeners, isUsedByOthers),
      ownersHosts: rules.flatMap(({ record, conditions }) => (record ? [] : extentOf(conditions).host || [])),
    };
  }
}

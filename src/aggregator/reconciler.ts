// One reconcile of a group: observe its load balancer, merge its fragments, apply the result and write the statuses.
import { UNASSIGNED } from '../core/cluster.ts';
import { NAME_TAKEN, type Target } from '../core/target/target.ts';
import { type Group, readyOf } from '../group/group.ts';
import { messageOf } from '../kube/errors.ts';
import { EmptyServices } from './empty-services.ts';
import {
  backendsDownStatus,
  fragmentStatuses,
  loadBalancerOf,
  waitingMessage,
  waitingTogether,
} from './fragment-status.ts';
import { appliedStatus, hasRoomChanged, RECONCILE_FAILED, withPlacement, withReady } from './group-status.ts';
import { keptRecheckMs, keptStatus } from './kept-status.ts';
import { Merger, type MergerOptions } from './merger.ts';
import type { Run } from './queue.ts';
import type { Reporter } from './reporter.ts';
import { shadowStatus } from './shadow-status.ts';
import { Surveyor } from './surveyor.ts';

const FINALIZER = 'ingressbraid.io/load-balancer';
const REMOVAL_RECHECK_MS = 1000;
const ROOM_CHANGED_RECHECK_MS = 1000;
const PROVISIONAL_RECHECK_MS = 5000;
const DELETING = { ready: false, reason: 'Deleting', message: 'The load balancer is being deleted.' };
const NO_COUNTS = {
  fragments: 0,
  routes: 0,
  namespaces: undefined,
  leftOut: undefined,
  capacity: undefined,
  shadowed: undefined,
  kept: undefined,
  backendsDown: undefined,
};

export interface ReconcilerOptions extends MergerOptions {
  target: Target;
  reporter: Pick<
    Reporter,
    'latest' | 'setFinalizers' | 'reportDrift' | 'writeFragmentStatuses' | 'writeGroupStatus' | 'reportProblem'
  >;
  /** Resolves once the cluster holds every Ingress that was stored before the call. */
  confirmIngresses(signal: AbortSignal): Promise<void>;
}

interface ReconcileRun extends Run {
  /** Whether a change to the group waits for this reconcile to end. */
  isAwaited: () => boolean;
}

/** Brings one group's load balancer, and the statuses of the group and its fragments, in line with the cluster. */
export class Reconciler {
  readonly #options: ReconcilerOptions;
  /** The uids of deleted groups that a fresh list has shown to be empty. */
  readonly #confirmedEmpty = new Set<string>();
  readonly #merger: Merger;
  readonly #emptyServices: EmptyServices;
  readonly #surveyor: Surveyor;

  constructor(options: ReconcilerOptions) {
    this.#options = options;
    this.#surveyor = new Surveyor(options);
    this.#merger = new Merger(options);
    this.#emptyServices = new EmptyServices(options.cluster, options.slicesOf);
  }

  /** Resolves to the delay after which to reconcile again, if something is under way. */
  async reconcile(name: string, run: ReconcileRun): Promise<number | undefined> {
    const { cluster, reporter } = this.#options;
    if (name === UNASSIGNED) {
      await this.#reportUnassigned(run.signal);
      return undefined;
    }
    const group = reporter.latest(name, cluster.group(name));
    if (!group) {
      this.#surveyor.forget(name);
      this.#merger.forget(name);
      this.#emptyServices.forget(name);
      return undefined;
    }
    if (cluster.groupIndexes().get(name)?.policy.profile.coverage) return this.#surveyor.reconcile(group, run.signal);
    await this.#merger.load(group, run.signal);
    const { deletionTimestamp, finalizers, uid } = group.metadata;
    if (!finalizers.includes(FINALIZER)) {
      // A deleted object takes no new finalizer, so nothing would clean up a load balancer that was created now.
      if (deletionTimestamp) return undefined;
      const withFinalizer = await reporter.setFinalizers(group, [...finalizers, FINALIZER], run.signal);
      return this.#serve(withFinalizer, run);
    }
    if (deletionTimestamp && !this.#isInUse(group)) return this.#remove(group, run);
    this.#confirmedEmpty.delete(uid);
    return this.#serve(group, run);
  }

  /** Whether a change to this Service's endpoints could let one of the group's routes take over, or start or end a problem. */
  awaitsEndpoints(group: string, service: string): boolean {
    return this.#merger.awaitsEndpoints(group, service) || this.#emptyServices.needsReconcile(group, service);
  }

  /** Writes the statuses of the objects that have no group, and of those that have gone to another class. */
  async #reportUnassigned(signal: AbortSignal): Promise<void> {
    const { cluster, reporter } = this.#options;
    // An unassigned object keeps its address: its group may have been deleted by force, with the load balancer serving.
    const unassigned = cluster
      .unassigned()
      .map(({ object, problem }) => ({ object, status: { problems: [problem], state: 'Failed' as const } }));
    const cleared = { group: null, address: null, problems: [] };
    const departed = cluster.departed().map((object) => ({ object, status: cleared }));
    await reporter.writeFragmentStatuses([...unassigned, ...departed], signal);
  }

  async #serve(group: Group, { resync, signal, isAwaited }: ReconcileRun): Promise<number | undefined> {
    const { cluster, target, reporter } = this.#options;
    const { name } = group.metadata;
    const applied = await this.#reportingFailure(group, signal, async () => {
      const observation = await target.observe(group, { resync, isAwaited });
      const { several } = observation;
      const estimates = await several?.estimate(cluster.fragmentsOf(name).flatMap(({ routes }) => routes));
      signal.throwIfAborted();
      // The spec has changed since the observation began, and that change has queued the group again.
      if (!this.#isCurrent(group)) return undefined;
      const merged = this.#merger.merge(group, observation.routeOwners, { foundBalancers: several?.found, estimates });
      // The objects are taken now, so that the status of one version is never written on a newer one.
      const fragments = cluster.withObjects(merged.fragments.filter(({ shadowed }) => !shadowed));
      await this.#merger.save(group, signal);
      // A placement is recorded before it is carried out, so that a crash cannot lead to another.
      const placed = withPlacement(group, merged.status.balancers);
      if (placed) await reporter.writeGroupStatus(group, placed, signal);
      signal.throwIfAborted();
      return { merged, fragments, outcome: await observation.apply(merged.definition) };
    });
    if (!applied) return undefined;
    const { merged } = applied;
    const { failure } = applied.outcome;
    const fragments = applied.fragments.filter(({ key }) => !failure?.fragments.has(key));
    const empty = this.#emptyServices.problemsOf(name, merged.definition.routes, this.#merger.now());
    const waiting = waitingTogether(applied.outcome.waiting, merged.placement?.moving);
    const outcome = { ...applied.outcome, waiting, problems: [...applied.outcome.problems, ...empty.problems] };
    if (failure) outcome.notReady = { reason: RECONCILE_FAILED, message: messageOf(failure.error) };
    const latest = reporter.latest(name, group) ?? group;
    await reporter.reportDrift(group, outcome.drift, signal);
    const canTakeOver = this.#merger.noteHealth(group, outcome);
    const counts = {
      ...merged.status,
      shadowed: shadowStatus(group, merged.fragments, outcome),
      kept: keptStatus(merged.kept),
      backendsDown: backendsDownStatus(outcome),
      // The last leader's account stands until this one has its own.
      aws: target.statusOf?.(group).aws ?? group.status?.aws,
    };
    const status = appliedStatus(latest, counts, outcome, new Date());
    try {
      await reporter.writeFragmentStatuses(fragmentStatuses(name, fragments, outcome, merged.placement), signal);
    } finally {
      await reporter.writeGroupStatus(latest, status, signal);
    }
    if (failure) throw failure.error;
    const delayMs = Math.min(
      outcome.recheckMs ?? Infinity,
      empty.recheckMs ?? Infinity,
      // The merge takes others' use of the load balancer from the status, so it is made again when that has changed.
      hasRoomChanged(group, status) ? ROOM_CHANGED_RECHECK_MS : Infinity,
      // No watch reports that the load balancer has begun to serve the route for which a closure waits.
      merged.isProvisional ? PROVISIONAL_RECHECK_MS : Infinity,
      keptRecheckMs(merged.kept, this.#merger.now()),
      merged.placement?.recheckMs ?? Infinity,
      canTakeOver ? 0 : Infinity,
      // A deleted group may have stayed only to find that it has no route to keep.
      group.metadata.deletionTimestamp && status.fragments === 0 && !status.kept ? REMOVAL_RECHECK_MS : Infinity,
    );
    return delayMs === Infinity ? undefined : delayMs;
  }

  async #remove(group: Group, { signal }: ReconcileRun): Promise<number | undefined> {
    const { target, reporter } = this.#options;
    const { uid, finalizers } = group.metadata;
    if (!this.#confirmedEmpty.has(uid)) {
      // The cache of Ingresses may lag behind that of groups, and a deleted load balancer does not come back.
      await this.#options.confirmIngresses(signal);
      if (this.#isInUse(group)) return 0;
      this.#confirmedEmpty.add(uid);
    }
    signal.throwIfAborted();
    const isRemoved = await this.#reportingFailure(group, signal, () => target.remove(group));
    if (!isRemoved) {
      await reporter.writeGroupStatus(group, { ...withReady(group, DELETING, new Date()), ...NO_COUNTS }, signal);
      return REMOVAL_RECHECK_MS;
    }
    const others = finalizers.filter((finalizer) => finalizer !== FINALIZER);
    await reporter.setFinalizers(group, others, signal);
    this.#confirmedEmpty.delete(uid);
    return undefined;
  }

  /**
   * Whether a deleted group must stay for its fragments, shadowed ones included, or for its kept routes. A group need not stay if it has never
   * served them because its load balancer's name was taken.
   */
  #isInUse(group: Group): boolean {
    const reason = readyOf(group)?.reason;
    const neverServed = group.status?.address === undefined && (reason === NAME_TAKEN || reason === DELETING.reason);
    const hasFragments = this.#options.cluster.fragmentsOf(group.metadata.name).length > 0;
    return !neverServed && (hasFragments || this.#merger.mayKeepRoutes(group));
  }

  #isCurrent({ metadata: { name, uid, generation } }: Group): boolean {
    const current = this.#options.cluster.group(name)?.metadata;
    return current?.uid === uid && current.generation === generation;
  }

  /**
   * Runs the work, and shows any error in the `Ready` condition before rethrowing it. The fragments' addresses and
   * problems stay as they are, since nothing newer is known.
   */
  async #reportingFailure<T>(before: Group, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const { cluster, target, reporter } = this.#options;
    try {
      return await work();
    } catch (error) {
      const { name } = before.metadata;
      const group = reporter.latest(name, before) ?? before;
      const failed = withReady(
        group,
        { ready: false, reason: RECONCILE_FAILED, message: messageOf(error) },
        new Date(),
      );
      const waiting = waitingMessage(loadBalancerOf(name, RECONCILE_FAILED));
      const updates = cluster.withObjects(cluster.ownFragmentsOf(name)).map(({ object, addresses }) => ({
        object,
        status: { group: name, waiting: addresses.length > 0 ? undefined : waiting },
      }));
      // If these writes fail too, the retry makes them. The first error is the one to report.
      await Promise.allSettled([
        reporter.writeGroupStatus(group, { ...failed, aws: target.statusOf?.(group).aws ?? failed.aws }, signal),
        reporter.writeFragmentStatuses(updates, signal),
      ]);
      throw error;
    }
  }
}

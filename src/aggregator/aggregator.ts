// Decides when each group is reconciled, and when its endpoints are synced. Only the leader runs the aggregator.
import { once } from 'node:events';
import type { Logger } from 'pino';
import { UNASSIGNED } from '../core/cluster.ts';
import type { Target } from '../core/target/target.ts';
import type { Client } from '../kube/client.ts';
import { hasStatus, messageOf } from '../kube/errors.ts';
import type { Install } from '../kube/install.ts';
import { DepartureStore } from './departure-store.ts';
import { type Run, WorkQueue } from './queue.ts';
import { Reconciler, type ReconcilerOptions } from './reconciler.ts';
import { Reporter } from './reporter.ts';

/** Long enough to gather the objects that one `kubectl apply` sends in a burst. */
const DEBOUNCE_MS = 20;
/** No request waits for the status of an admission-only group, so its tenants' changes are gathered for longer. */
const SURVEY_DEBOUNCE_MS = 500;
const MAX_RECONCILE_BACKOFF_MS = 60_000;
const MAX_ENDPOINTS_BACKOFF_MS = 10_000;

interface Options extends Omit<ReconcilerOptions, 'reporter' | 'target' | 'departureStore'> {
  client: Client;
  install: Install;
  log: Logger;
  resyncMs: number;
  metrics?: {
    converged(seconds: number): void;
    reconcileFailed(): void;
    drifted: (group: string, changes: number) => void;
  };
  /** Makes the target for one term as leader. The target must begin no call once the signal has aborted. */
  createTarget(signal: AbortSignal): Target;
}

/** The state of one unbroken period as the leader. */
interface Term {
  reconciler: Reconciler;
  reconciles: WorkQueue;
  endpointSyncs: WorkQueue;
  /** For each group, the time of the oldest change that no reconcile has taken up. */
  pendingSince: Map<string, number>;
}

/** Ignores changes while it is not running, and reconciles every group each time that it starts. */
export class Aggregator {
  readonly #options: Options;
  #term: Term | undefined;

  constructor(options: Options) {
    this.#options = options;
  }

  get isRunning(): boolean {
    return this.#term !== undefined;
  }

  /**
   * Runs until the signal aborts, and resolves when the last call has ended. The cluster must be up to date, because a
   * fragment that it lacks would lose its routes.
   */
  async run(signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const { cluster, resyncMs } = this.#options;
    // Another replica may have led since the last term, so nothing is carried over from that term.
    const term = this.#createTerm(signal);
    const resync = () => {
      for (const { metadata } of cluster.groups()) term.reconciles.resync(metadata.name);
      term.reconciles.resync(UNASSIGNED);
    };
    this.#term = term;
    const timer = setInterval(resync, resyncMs);
    resync();

    await once(signal, 'abort');
    this.#term = undefined;
    clearInterval(timer);
    await Promise.all([term.reconciles.stop(), term.endpointSyncs.stop()]);
  }

  /** Queues a reconcile of these groups, whose merge may have changed. */
  changed(groups: Iterable<string>): void {
    if (!this.#term) return;
    const { reconciles, pendingSince } = this.#term;
    for (const name of groups) {
      if (!pendingSince.has(name)) pendingSince.set(name, performance.now());
      reconciles.add(name, this.#needsOnlySurvey(name) ? SURVEY_DEBOUNCE_MS : DEBOUNCE_MS);
    }
  }

  /** Queues a sync of every group's endpoints. */
  nodesChanged(): void {
    for (const { metadata } of this.#options.cluster.groups()) this.#term?.endpointSyncs.add(metadata.name);
  }

  /** Queues a sync of the groups that use this Service (`namespace/name`), and a reconcile of those that wait for it. */
  endpointsChanged(service: string): void {
    for (const name of this.#options.cluster.groupsUsing(service)) {
      this.#term?.endpointSyncs.add(name);
      if (this.#term?.reconciler.awaitsEndpoints(name, service)) this.changed([name]);
    }
  }

  #needsOnlySurvey(name: string): boolean {
    const { group, profile } = this.#options.cluster.groupIndexes().get(name)?.policy ?? {};
    return profile?.coverage !== undefined && group?.status?.observedGeneration === group?.metadata.generation;
  }

  #createTerm(signal: AbortSignal): Term {
    const { cluster, client, log, metrics } = this.#options;
    const target = this.#options.createTarget(signal);
    const reporter = new Reporter({
      client,
      log,
      countDrift: metrics?.drifted,
      wake: (name) => term.reconciles.add(name),
    });
    const term: Term = {
      reconciler: new Reconciler({
        ...this.#options,
        target,
        reporter,
        departureStore: new DepartureStore(this.#options),
      }),
      pendingSince: new Map(),
      reconciles: new WorkQueue({
        debounceMs: DEBOUNCE_MS,
        maxBackoffMs: MAX_RECONCILE_BACKOFF_MS,
        onError: (name, error) => this.#reportFailure('reconcile', name, error),
        work: (name, run) => this.#reconcile(term, name, run),
      }),
      endpointSyncs: new WorkQueue({
        debounceMs: DEBOUNCE_MS,
        maxBackoffMs: MAX_ENDPOINTS_BACKOFF_MS,
        onError: (name, error) => this.#reportFailure('update endpoints', name, error),
        async work(name) {
          const group = cluster.group(name);
          if (group) await target.syncEndpoints(group);
          return undefined;
        },
      }),
    };
    return term;
  }

  /** Reconciles the group, and measures how long its oldest pending change took to apply. */
  async #reconcile({ reconciler, pendingSince }: Term, name: string, run: Run): Promise<number | undefined> {
    const { cluster, metrics } = this.#options;
    const changedAt = pendingSince.get(name);
    pendingSince.delete(name);
    const generation = cluster.group(name)?.metadata.generation;
    const isAwaited = () => changedAt !== undefined || pendingSince.has(name);
    let isApplied = false;
    try {
      const delayMs = await reconciler.reconcile(name, { ...run, isAwaited });
      // A reconcile may end early, with nothing applied, if the spec changes while it runs.
      isApplied = generation === cluster.group(name)?.metadata.generation;
      return delayMs;
    } finally {
      if (changedAt !== undefined && cluster.group(name)) {
        if (isApplied) metrics?.converged((performance.now() - changedAt) / 1000);
        else pendingSince.set(name, changedAt);
      }
    }
  }

  #reportFailure(action: string, group: string, error: unknown): void {
    const { log, metrics } = this.#options;
    // NotFound and Conflict mean only that somebody else wrote first.
    const isLostRace = hasStatus(error, 404, 409);
    if (!isLostRace) metrics?.reconcileFailed();
    log[isLostRace ? 'debug' : 'error']({ group, error: messageOf(error) }, `cannot ${action}; retrying`);
  }
}

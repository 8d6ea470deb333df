// One reconcile of an admission-only group: have the API server send Braid what the group covers, and report what is wrong
// among the stored objects. The group needs no finalizer, since nothing is built for it.
import type { Cluster } from '../core/cluster.ts';
import { merge, type MergedFragment } from '../core/merge/merge.ts';
import type { Outcome, Target } from '../core/target/target.ts';
import type { Group } from '../group/group.ts';
import { problemIdentity } from '../group/problems.ts';
import { messageOf } from '../kube/errors.ts';
import { RECONCILE_FAILED } from './group-status.ts';
import type { Reporter } from './reporter.ts';
import { MAX_PROBLEMS_PER_OBJECT, surveyStatus } from './survey-status.ts';

/** By default, the API server deletes an Event after an hour. */
const EVENT_LIFETIME_MS = 3_600_000;
/** A first survey can find thousands of problems, and their Events must not hold up the next change. */
const MAX_EVENTS_AT_ONCE = 50;
const MORE_EVENTS_MS = 1000;

interface Options {
  cluster: Cluster;
  target: Target;
  reporter: Pick<Reporter, 'writeGroupStatus' | 'reportProblem'>;
}

export class Surveyor {
  readonly #options: Options;
  /** For each group, when each of its present problems got its Event. */
  readonly #reportedAt = new Map<string, Map<string, number>>();

  constructor(options: Options) {
    this.#options = options;
  }

  /** Resolves to the delay after which to reconcile again, if Events are left to write. */
  async reconcile(group: Group, signal: AbortSignal): Promise<number | undefined> {
    const { cluster, target, reporter } = this.#options;
    const observation = await target.observe(group, { resync: false });
    // The spec may have changed meanwhile, and that change has queued the group again.
    if (cluster.group(group.metadata.name)?.metadata.generation !== group.metadata.generation) return undefined;
    const merged = merge(cluster, group.metadata.name, observation.routeOwners);
    const report = (outcome: Pick<Outcome, 'notReady'>) =>
      reporter.writeGroupStatus(group, surveyStatus(cluster, group, merged, outcome, new Date()), signal);
    const outcome = await observation.apply(merged.definition).catch(async (error: unknown) => {
      await Promise.allSettled([report({ notReady: { reason: RECONCILE_FAILED, message: messageOf(error) } })]);
      throw error;
    });
    await report(outcome);
    return (await this.#recordEvents(group.metadata.name, merged.fragments, signal)) ? undefined : MORE_EVENTS_MS;
  }

  forget(group: string): void {
    this.#reportedAt.delete(group);
  }

  /** Gives false if some are left. */
  async #recordEvents(group: string, fragments: MergedFragment[], signal: AbortSignal): Promise<boolean> {
    const now = performance.now();
    const earlier = this.#reportedAt.get(group);
    const reportedAt = new Map<string, number>();
    this.#reportedAt.set(group, reportedAt);
    const due = fragments.flatMap(({ ref, problems }) =>
      problems.slice(0, MAX_PROBLEMS_PER_OBJECT).flatMap((problem) => {
        const id = `${ref.uid} ${problemIdentity(problem)}`;
        const at = earlier?.get(id) ?? -Infinity;
        if (now - at >= EVENT_LIFETIME_MS) return { id, ref, problem };
        reportedAt.set(id, at);
        return [];
      }),
    );
    for (const { id, ref, problem } of due.slice(0, MAX_EVENTS_AT_ONCE)) {
      signal.throwIfAborted();
      await this.#options.reporter.reportProblem(ref, problem, signal);
      reportedAt.set(id, performance.now());
    }
    return due.length <= MAX_EVENTS_AT_ONCE;
  }
}

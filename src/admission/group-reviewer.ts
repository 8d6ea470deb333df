// Judges a write to an IngressGroup. The API server admits the write if no answer comes, so every wait here is short.
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import type { Cluster, ClusterOptions } from '../core/cluster.ts';
import { type GroupVerdict, groupVerdict } from '../core/verdict/group-verdict.ts';
import { messageOf } from '../kube/errors.ts';
import type { ClusterCaches } from '../watch/caches.ts';
import { createEditCounter } from './group-edit.ts';
import type { GroupChange } from './review.ts';
import { problem } from '../group/problems.ts';

const LIVE_READ_TIMEOUT_MS = 1500;
/** The API server waits 5 seconds for this webhook. */
const REVIEW_TIMEOUT_MS = 4000;

export type JudgeGroup = (change: GroupChange) => Promise<GroupVerdict>;

interface Options extends Pick<ClusterOptions, 'profileOf'> {
  cluster: Cluster;
  caches: Pick<ClusterCaches, 'groups'>;
  log: Pick<Logger, 'warn'>;
  /** After this long, a review stops counting the routes that an edit affects. */
  timeoutMs?: number;
}

export function createGroupReviewer(options: Options): JudgeGroup {
  const { cluster, caches, profileOf, log, timeoutMs = REVIEW_TIMEOUT_MS } = options;
  const countAffectedRoutes = createEditCounter(cluster, log);

  return async ({ group, stored }) => {
    const isOurs = cluster.groupsOfClass(group.spec.ingressClassName) !== undefined;
    if (!isOurs || isDeepStrictEqual(group.spec, stored?.spec)) return { allowed: true, problems: [], warnings: [] };
    if (!cluster.takesGroup(group)) {
      const message = `this install of Braid is admission-only, and builds no load balancer. Use spec.admissionOnly, or install Braid without the value admissionOnly.`;
      return { allowed: false, problems: [problem('Unsupported', 'spec', message)], warnings: [] };
    }
    const deadline = AbortSignal.timeout(timeoutMs);
    // The previous document of the same kubectl apply may be a group that the cache has not seen yet.
    await caches.groups
      .refreshAll(AbortSignal.timeout(LIVE_READ_TIMEOUT_MS))
      .catch((error: unknown) => log.warn({ error: messageOf(error) }, 'a live read failed during a review'));
    const result = groupVerdict({ group, stored, groups: caches.groups.values(), profileOf });
    if (!result.allowed || !stored) return result;
    return { ...result, warnings: [...(await countAffectedRoutes(group, deadline)), ...result.warnings] };
  };
}

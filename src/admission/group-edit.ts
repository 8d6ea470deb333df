// Counts the served routes that an edit of an IngressGroup affects. That takes two merges of the whole group, which for a
// large group would stall every other review for seconds, so a worker thread does it.
import { once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { Worker } from 'node:worker_threads';
import PQueue from 'p-queue';
import type { Logger } from 'pino';
import type { Cluster } from '../core/cluster.ts';
import { keysWithAncestors, routingOf, UNCOUNTED } from '../core/merge/group-edit.ts';
import type { Group } from '../group/group.ts';
import type { Problem } from '../group/problems.ts';
import { messageOf } from '../kube/errors.ts';
import { timeSlicer } from '../kube/time-slice.ts';
import type { WorkerMessage } from './group-edit-worker.ts';
import { nameInKey } from '../routing/route.ts';

/**
 * The path holds both from src/admission and from the bundle. The worker always runs from the bundle, because on Node 20
 * tsx does not load TypeScript in a worker thread.
 */
const WORKER_URL = new URL('../../dist/cli/group-edit-worker.js', import.meta.url);

function canAffectRoutes(cluster: Cluster, edited: Group): boolean {
  const { name } = edited.metadata;
  const stored = cluster.group(name);
  if (!stored?.status || isDeepStrictEqual(routingOf(stored.spec), routingOf(edited.spec))) return false;
  return cluster.fragmentsOf(name).length > 0;
}

/** Lists what the worker needs of the cluster. Cached objects are never changed in place, so the list is a snapshot. */
function messagesFor(cluster: Cluster, edited: Group): WorkerMessage[] {
  // Other groups' fragments matter only if one of them keeps a route of this group from being served.
  const hasHostConflict = cluster
    .group(edited.metadata.name)
    ?.status?.leftOut?.some(({ code }) => code === 'HostTaken');
  const groups = hasHostConflict ? cluster.groups() : [edited];
  const fragments = groups.flatMap(({ metadata }) => cluster.fragmentsOf(metadata.name));
  const keys = keysWithAncestors(cluster, fragments);
  const namespaces = new Set(keys.map((key) => nameInKey(key).namespace));
  const services = new Set(fragments.flatMap((fragment) => fragment.services));
  return [
    ...Array.from(namespaces, (key): WorkerMessage => ({ kind: 'namespace', key, value: cluster.namespace(key) })),
    ...Array.from(services, (key): WorkerMessage => ({ kind: 'service', key, value: cluster.service(key) })),
    ...keys.map((key): WorkerMessage => ({ kind: 'object', key, value: cluster.findObject(key) })),
    { kind: 'edit', group: edited },
  ];
}

async function sendAll(worker: Worker, messages: WorkerMessage[], signal: AbortSignal): Promise<void> {
  const yieldIfDue = timeSlicer();
  for (const message of messages) {
    signal.throwIfAborted();
    // oxlint-disable-next-line unicorn/require-post-message-target-origin -- A thread's port has no origin.
    worker.postMessage(message);
    await yieldIfDue();
  }
}

/** Settles only once the worker has ended. */
async function countInWorker(cluster: Cluster, edited: Group, signal: AbortSignal): Promise<Problem[]> {
  signal.throwIfAborted();
  const messages = messagesFor(cluster, edited);
  const worker = new Worker(WORKER_URL, { workerData: cluster.groups() });
  try {
    const [[warnings]] = await Promise.all([once(worker, 'message', { signal }), sendAll(worker, messages, signal)]);
    return warnings;
  } finally {
    await worker.terminate();
  }
}

/**
 * Returns a function that gives the warnings about an edit, or `UNCOUNTED` if `deadline` aborts first or the worker
 * fails. A worker holds a copy of its group, so only one runs at a time.
 */
export function createEditCounter(cluster: Cluster, log: Pick<Logger, 'warn'>) {
  const queue = new PQueue({ concurrency: 1 });
  return async (edited: Group, deadline: AbortSignal): Promise<Problem[]> => {
    if (!canAffectRoutes(cluster, edited)) return [];
    try {
      return await queue.add(() => countInWorker(cluster, edited, deadline));
    } catch (error) {
      log.warn(
        { group: edited.metadata.name, error: messageOf(error) },
        'cannot count the routes that an edit affects',
      );
      return [UNCOUNTED];
    }
  };
}

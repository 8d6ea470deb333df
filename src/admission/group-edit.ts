// Counts the served routes that an edit of an IngressGroup affects. That takes two merges of the whole group, which for a
// large group would stall every other review for seconds, so a worker thread does it.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import PQueue from 'p-queue';
import type { Logger } from 'pino';
import type { Cluster } from '../core/cluster.ts';
import { type ExcerptEntry, excerptOf } from '../core/excerpt.ts';
import { canAffectRoutes, UNCOUNTED } from '../core/merge/group-edit.ts';
import type { Group } from '../group/group.ts';
import type { Problem } from '../group/problems.ts';
import { messageOf } from '../kube/errors.ts';
import { timeSlicer } from '../kube/time-slice.ts';
import type { WorkerMessage } from './group-edit-worker.ts';

/**
 * The path holds both from src/admission and from the bundle. The worker always runs from the bundle, because on Node 20
 * tsx does not load TypeScript in a worker thread.
 */
const WORKER_URL = new URL('../../dist/cli/group-edit-worker.js', import.meta.url);

/** Each message has a cost of its own, but reviews wait while one is copied. */
const ENTRIES_PER_MESSAGE = 20;

function* messagesFor(entries: ExcerptEntry[], edited: Group): Generator<WorkerMessage> {
  for (let at = 0; at < entries.length; at += ENTRIES_PER_MESSAGE) yield entries.slice(at, at + ENTRIES_PER_MESSAGE);
  yield edited;
}

async function sendAll(worker: Worker, messages: Iterable<WorkerMessage>, signal: AbortSignal): Promise<void> {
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
  const { groups, entries } = excerptOf(cluster, edited.metadata.name);
  const messages = messagesFor(entries, edited);
  const worker = new Worker(WORKER_URL, { workerData: groups });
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

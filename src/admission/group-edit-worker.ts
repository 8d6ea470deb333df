// The entry point of the worker thread that group-edit.ts starts. It is sent an excerpt of the cluster in pieces, and
// then an edited IngressGroup, which it answers with the warnings about that edit.
import { parentPort, workerData } from 'node:worker_threads';
import type { Excerpt, ExcerptEntry } from '../core/excerpt.ts';
import { editWarnings } from '../core/merge/group-edit.ts';
import type { Group } from '../group/group.ts';
import { coveredKinds, profileOf, source } from '../registry.ts';

export type WorkerMessage = ExcerptEntry[] | Group;

const excerpt: Excerpt = { groups: workerData, entries: [] };

parentPort?.on('message', (message: WorkerMessage) => {
  if (Array.isArray(message)) excerpt.entries.push(...message);
  // oxlint-disable-next-line unicorn/require-post-message-target-origin -- A thread's port has no origin.
  else parentPort?.postMessage(editWarnings(excerpt, message, { source, profileOf, coveredKinds }));
});

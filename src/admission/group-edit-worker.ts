// The entry point of the worker thread that group-edit.ts starts. It builds a Cluster from the messages that it is sent,
// and answers the last one with the warnings about the edit.
import { parentPort, workerData } from 'node:worker_threads';
import { Cluster } from '../core/cluster.ts';
import { editWarnings, setAnyObject } from '../core/merge/group-edit.ts';
import type { SourceObject } from '../core/source.ts';
import type { Group } from '../group/group.ts';
import type { Namespace, Service } from '../kube/objects.ts';
import { coveredKinds, profileOf, source } from '../registry.ts';

export type WorkerMessage =
  | { kind: 'namespace'; key: string; value: Namespace | undefined }
  | { kind: 'service'; key: string; value: Service | undefined }
  | { kind: 'object'; key: string; value: SourceObject | undefined }
  | { kind: 'edit'; group: Group };

const groups: Group[] = workerData;
const cluster = new Cluster({
  source,
  coveredKinds,
  profileOf,
  classes: groups.map(({ spec }) => spec.ingressClassName),
});
for (const group of groups) cluster.setGroup(group.metadata.name, group);

parentPort?.on('message', (message: WorkerMessage) => {
  switch (message.kind) {
    case 'namespace':
      cluster.setNamespace(message.key, message.value);
      break;
    case 'service':
      cluster.setService(message.key, message.value);
      break;
    case 'object':
      setAnyObject(cluster, message.key, message.value);
      break;
    case 'edit':
      // oxlint-disable-next-line unicorn/require-post-message-target-origin -- A thread's port has no origin.
      parentPort?.postMessage(editWarnings(cluster, message.group, { profileOf, coveredKinds }));
  }
});

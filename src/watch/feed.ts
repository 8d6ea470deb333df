// Passes the changes in the watch caches on to the Cluster, and tells the aggregator which groups they concern.
import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../core/cluster.ts';
import type { SourceObject } from '../core/source.ts';
import type { Group } from '../group/group.ts';
import { GROUP_LABEL, OUTPUT_LABEL } from '../group/keys.ts';
import type { SliceIndex } from '../kube/slice-index.ts';
import type { Caches, ClusterCaches } from './caches.ts';

interface ChangeListener {
  /** Called with the groups whose merge may have changed. */
  changed(groups: string[]): void;
  /** Called with a Service (`namespace/name`) whose endpoints have changed. */
  endpointsChanged(service: string): void;
}

/**
 * Whether an update, such as the aggregator's own status write, gives a reconcile nothing new. A new spec shows in
 * `metadata.generation`.
 */
export const onlyStatusChanged = (current: Group | undefined, previous: Group | undefined): boolean =>
  current !== undefined &&
  previous !== undefined &&
  isDeepStrictEqual({ ...current.metadata, resourceVersion: '' }, { ...previous.metadata, resourceVersion: '' });

/** Keeps the cluster in step with the caches, which must be full. `onChange` gets the groups whose merge may have changed. */
export function feedCluster(
  caches: ClusterCaches,
  cluster: Cluster,
  onChange: ChangeListener['changed'] = () => {},
): void {
  // A group that cannot be parsed, because a newer release wrote it, has not been deleted. Its objects are withheld from
  // the cluster, or they would fall to the default group and be served by another load balancer.
  const withheld = new Set<string>();
  function setObject(key: string, object: SourceObject | undefined): void {
    const mustWithhold = caches.groups.isUnreadable(object?.metadata.labels[GROUP_LABEL] ?? '');
    if (mustWithhold) withheld.add(key);
    else withheld.delete(key);
    onChange(cluster.setObject(key, mustWithhold ? undefined : object));
  }

  // An edit of a group has all its fragments read again. Doing that beforehand, in chunks, lets reviews go on.
  caches.groups.prepareWith(async (groups) => {
    for (const group of groups) await cluster.prepareGroup(group);
  });
  caches.groups.follow((name, group, previous) => {
    const affected = cluster.setGroup(name, group);
    if (!onlyStatusChanged(group, previous)) onChange([name, ...affected]);
    for (const key of withheld) setObject(key, caches.ingresses.get(key));
  });
  caches.namespaces.follow((name, namespace) => onChange(cluster.setNamespace(name, namespace)));
  caches.services.follow((key, service) => onChange(cluster.setService(key, service)));
  // The objects come after everything that their fragments depend on, so that each is read only once at the start.
  caches.ingresses.follow(setObject);
  caches.gateways.follow((key, object) => onChange(cluster.setCoveredObject(key, object)));
}

/** Does what `feedCluster` does, keeps `slices` in step too, and tells the aggregator of every change that concerns it. */
export function feed(caches: Caches, cluster: Cluster, slices: SliceIndex, aggregator: ChangeListener): void {
  feedCluster(caches, cluster, (groups) => aggregator.changed(groups));
  // A group is reconciled when its merged Ingress is given an address, edited or deleted.
  caches.ingresses.follow((_, current, previous) => {
    const group = (current ?? previous)?.metadata.labels[OUTPUT_LABEL];
    if (group !== undefined) aggregator.changed([group]);
  });
  caches.slices.follow((_, current, previous) => {
    for (const service of slices.update(current, previous)) aggregator.endpointsChanged(service);
  });
}

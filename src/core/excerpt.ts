// The part of a cluster that a merge of one group needs, as plain data. Another `Cluster` can be built from it, with an
// edited group or in another thread.
import type { Group } from '../group/group.ts';
import type { Namespace, Service } from '../kube/objects.ts';
import { nameInKey } from '../routing/route.ts';
import { Cluster, type ClusterOptions } from './cluster.ts';
import type { SourceObject } from './source.ts';

export type ExcerptEntry =
  | { kind: 'namespace'; key: string; value: Namespace | undefined }
  | { kind: 'service'; key: string; value: Service | undefined }
  | { kind: 'object'; key: string; value: SourceObject | undefined };

export interface Excerpt {
  groups: Group[];
  /** Namespaces, Services and Gateways come first, so that their arrival has no fragment read again. */
  entries: ExcerptEntry[];
}

export type ExcerptOptions = Omit<ClusterOptions, 'classes'>;

/** A cluster never changes an object in place, so the excerpt stays as it was taken. */
export function excerptOf(cluster: Cluster, name: string): Excerpt {
  const { covered } = cluster;
  const groups = cluster.groups();
  // Other groups' fragments matter only if one of them keeps a route of this group from being served.
  const hasHostConflict = cluster.group(name)?.status?.leftOut?.some(({ code }) => code === 'HostTaken');
  const names = hasHostConflict ? groups.map(({ metadata }) => metadata.name) : [name];
  const fragments = names.flatMap((each) => cluster.fragmentsOf(each));
  const gateways = fragments.flatMap(({ key }) => covered.get(key) ?? []).flatMap((each) => covered.ancestorsOf(each));
  const keys = [...new Set([...gateways, ...fragments.map(({ key }) => key)])];
  const namespaces = new Set(keys.map((key) => nameInKey(key).namespace));
  const services = new Set(fragments.flatMap((fragment) => fragment.services));
  const entries = [
    ...Array.from(namespaces, (key): ExcerptEntry => ({ kind: 'namespace', key, value: cluster.namespace(key) })),
    ...Array.from(services, (key): ExcerptEntry => ({ kind: 'service', key, value: cluster.service(key) })),
    ...keys.map((key): ExcerptEntry => ({ kind: 'object', key, value: cluster.findObject(key) })),
  ];
  return { groups, entries };
}

/** Puts an Ingress, or an object of the Gateway API, in the cluster. */
export const setAnyObject = (cluster: Cluster, key: string, object: SourceObject | undefined): string[] =>
  nameInKey(key).apiKind ? cluster.setCoveredObject(key, object) : cluster.setObject(key, object);

export function clusterFrom({ groups, entries }: Excerpt, options: ExcerptOptions): Cluster {
  const cluster = new Cluster({ ...options, classes: groups.map(({ spec }) => spec.ingressClassName) });
  for (const group of groups) cluster.setGroup(group.metadata.name, group);
  for (const { kind, key, value } of entries) {
    if (kind === 'namespace') cluster.setNamespace(key, value);
    else if (kind === 'service') cluster.setService(key, value);
    else setAnyObject(cluster, key, value);
  }
  return cluster;
}

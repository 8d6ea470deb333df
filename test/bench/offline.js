// A layout's objects in a `Cluster`, with no API server.
import { Cluster } from '../../src/core/cluster.ts';
import { namespaceSchema } from '../../src/kube/objects.ts';
import { keyOf } from '../../src/routing/route.ts';
import { profileOf, groupSchema, source } from '../../src/registry.ts';
import { ingressSchema } from '../../src/kube/ingress.ts';
import { cachedServiceSchema } from '../../src/sources/ingress/cached.ts';

const SETTERS = {
  Namespace: (cluster, object) => cluster.setNamespace(object.metadata.name, namespaceSchema.parse(object)),
  IngressGroup: (cluster, object) => cluster.setGroup(object.metadata.name, groupSchema.parse(object)),
  Service: (cluster, object) => cluster.setService(keyOf(object.metadata), cachedServiceSchema.parse(object)),
  Ingress: (cluster, object) => cluster.setObject(keyOf(object.metadata), ingressSchema.parse(object)),
};

export function clusterOf(layout, count) {
  const cluster = new Cluster({ classes: ['braid'], source, profileOf });
  // Through JSON, so that no two objects share a string that a watch would deliver twice.
  const store = (object) => SETTERS[object.kind]?.(cluster, JSON.parse(JSON.stringify(object)));
  layout.base().forEach(store);
  for (let at = 0; at < count; at++) layout.stored(at).forEach(store);
  return cluster;
}

// The watch caches of a running Braid. Their keys are the values of the `cache` label in the metrics.
import type { Logger } from 'pino';
import type { ClusterOptions } from '../core/cluster.ts';
import type { Client } from '../kube/client.ts';
import { NamespacedCache } from '../kube/namespaced-cache.ts';
import { endpointSliceSchema, namespaceSchema, SERVICE_NAME_LABEL } from '../kube/objects.ts';
import { ENDPOINT_SLICES, GROUPS, NAMESPACES, SERVICES } from '../kube/resources.ts';
import { WatchCache } from '../kube/watch-cache.ts';
import { groupSchema, profileOf, source } from '../registry.ts';
import type { ObjectName } from '../routing/route.ts';
import { GatewayCaches } from './gateway-caches.ts';

type InstallScope = Pick<ClusterOptions, 'classes' | 'namespaces' | 'isAdmissionOnly'>;

interface Options extends InstallScope {
  client: Client;
  log: Logger;
  appliesListsGradually: boolean;
}

/** An admission-only install reads Services and EndpointSlices in no namespace. */
const namespacesOfBackends = ({ namespaces, isAdmissionOnly }: InstallScope) => (isAdmissionOnly ? [] : namespaces);

function clusterCaches(options: Options) {
  const { classes, ...common } = options;
  const { client, log, appliesListsGradually } = common;
  /** Every class that one of the install's groups has shadowed, or covered, since the start. */
  const others = { shadowed: new Set<string>(), covered: new Set<string>() };
  const gateways = new GatewayCaches(common);
  const objects = new NamespacedCache({
    ...common,
    resource: source.resource,
    schema: source.cachedSchema(classes, others),
  });

  const groups = new WatchCache({ client, log, appliesListsGradually, resource: GROUPS, schema: groupSchema });
  // Objects of other classes are cached as stubs. A group that shadows or covers a class must not show until that class's
  // objects are cached whole, or their routes would be taken to be gone. The same goes for a Gateway's routes.
  groups.prepareWith(async (changed, signal) => {
    const count = (): number => others.shadowed.size + others.covered.size;
    const countBefore = count();
    for (const group of changed.filter(({ spec }) => classes.includes(spec.ingressClassName))) {
      const { coverage } = profileOf(group);
      if (group.spec.shadowClass) others.shadowed.add(group.spec.shadowClass);
      for (const name of coverage?.ingressClassNames ?? []) others.covered.add(name);
      if (coverage?.gateways.length) await gateways.activate(signal);
    }
    if (count() > countBefore) await objects.reparse(signal);
  });

  return {
    groups,
    namespaces: new WatchCache({ client, log, resource: NAMESPACES, schema: namespaceSchema }),
    services: new NamespacedCache({
      ...common,
      namespaces: namespacesOfBackends(options),
      resource: SERVICES,
      schema: source.cachedServiceSchema,
    }),
    /** The source's objects, which tenants write. */
    ingresses: objects,
    gateways,
  };
}

/**
 * The caches of a process that only reviews. None is started yet. Reviews can go on while a list is taken in, because
 * the ledger needs a cache only to be no older than its version.
 */
export const createClusterCaches = (client: Client, log: Logger, scope: InstallScope) =>
  clusterCaches({ ...scope, client, log, appliesListsGradually: true });

/**
 * The caches of a process that aggregates, which include the EndpointSlices. None is started yet. Each list is taken in
 * at once, because a merge of half a list could drop a route that has moved from one fragment to another.
 */
export function createCaches(client: Client, log: Logger, scope: InstallScope) {
  return {
    ...clusterCaches({ ...scope, client, log, appliesListsGradually: false }),
    slices: new NamespacedCache({
      client,
      log,
      namespaces: namespacesOfBackends(scope),
      resource: ENDPOINT_SLICES,
      schema: endpointSliceSchema,
      scope: { labelSelector: SERVICE_NAME_LABEL },
    }),
  };
}

export type ClusterCaches = ReturnType<typeof createClusterCaches>;

/** The cache that holds a tenant's object of this kind. */
export const cacheOf = ({ ingresses, gateways }: ClusterCaches, { apiKind = '' }: Pick<ObjectName, 'apiKind'>) =>
  gateways.byKind.get(apiKind) ?? ingresses;

export type Caches = ReturnType<typeof createCaches>;

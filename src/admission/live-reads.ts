// Chooses the objects to read from the API server before a verdict is final, since the watch caches may be a moment
// behind.
import { cacheOf, type ClusterCaches } from '../watch/caches.ts';
import type { Client } from '../kube/client.ts';
import type { Cluster } from '../core/cluster.ts';
import { isDnsLabel, isObjectName } from '../group/names.ts';
import type { Verdict } from '../core/verdict/verdict.ts';
import { certificateOf } from '../core/verdict/tls.ts';
import { readSecretByName } from '../kube/secrets.ts';
import type { SourceObject } from '../core/source.ts';
import { nameInKey } from '../routing/route.ts';

const MAX_READS_PER_KIND = 20;

export type Read = (signal: AbortSignal) => Promise<void>;

/**
 * Returns the reads that could change this verdict. Each resolves once its cache, and so the Cluster, has caught up.
 */
export function liveReads(
  { cluster, caches }: { cluster: Cluster; caches: ClusterCaches },
  object: SourceObject,
  { group, allowed, shadowed, problems, warnings, holders }: Verdict,
): Read[] {
  const { namespace } = object.metadata;
  const reads: Read[] = [];
  if (shadowed || (allowed && group === undefined) || !isDnsLabel(namespace)) return reads;
  const isCovered = cluster.groupIndexes().get(group ?? '')?.policy.profile.coverage !== undefined;
  if (!allowed || !cluster.namespace(namespace)) {
    reads.push((signal) => caches.namespaces.refresh({ name: namespace }, signal));
  }
  if (!allowed) {
    // The Ingress found no group. Any new group could take it: by an alias, by its namespace selector, or as the
    // default.
    reads.push((signal) =>
      group === undefined ? caches.groups.refreshAll(signal) : caches.groups.refresh({ name: group }, signal),
    );
  }
  for (const key of allowed ? [] : holders.slice(0, MAX_READS_PER_KIND)) {
    const holder = cluster.findObject(key)?.metadata;
    if (holder) reads.push((signal) => cacheOf(caches, holder).refresh(holder, signal));
  }
  if (problems.some(({ code }) => code === 'QuotaExceeded' || code === 'GroupFull')) {
    const kinds = [caches.ingresses, ...(isCovered ? caches.gateways.byKind.values() : [])];
    reads.push(
      ...kinds.map(
        (cache): Read =>
          (signal) =>
            cache.refreshAll(signal, namespace),
      ),
    );
  }
  if (isCovered) return reads;
  if (!allowed || warnings.some(({ code }) => code === 'MissingService')) {
    const missing = cluster.source.serviceNames(object).filter((name) => !cluster.service(`${namespace}/${name}`));
    for (const name of missing.slice(0, MAX_READS_PER_KIND)) {
      reads.push((signal) => caches.services.refresh({ namespace, name }, signal));
    }
  }
  return reads;
}

/**
 * Returns the reads that could show which admission-only groups cover an object. The API server sends only objects that
 * some group may cover, so if none does, the group, the namespace's labels or the Gateway may be newer than the caches.
 */
export function coverageReads(
  { cluster, caches }: { cluster: Cluster; caches: ClusterCaches },
  object: SourceObject,
  isCovered: boolean,
): Read[] {
  const { namespace } = object.metadata;
  const ownCache = cacheOf(caches, object.metadata);
  const parents = cluster.covered
    .ancestorsOf(object)
    .filter((key) => !isCovered || !cluster.findObject(key))
    .map(nameInKey)
    .filter((parent) => isDnsLabel(parent.namespace) && isObjectName(parent.name))
    .slice(0, MAX_READS_PER_KIND);
  const reads = parents.map(
    (parent): Read =>
      (signal) =>
        cacheOf(caches, parent).refresh(parent, signal),
  );
  // The kind's CRD has only just arrived.
  if (ownCache.watchesOf(namespace).some(({ absence }) => absence)) reads.push((signal) => ownCache.relist(signal));
  if (isCovered || !isDnsLabel(namespace)) return reads;
  return [
    ...reads,
    (signal) => caches.groups.refreshAll(signal),
    (signal) => caches.namespaces.refresh({ name: namespace }, signal),
  ];
}

/** Returns reads of the TLS Secrets that the verdict asks for. Each adds its Secret's certificate to `certificates`. */
export const certificateReads = (
  client: Client,
  certificates: Map<string, string>,
  { secrets = [] }: Verdict,
): Read[] =>
  secrets
    .filter((key) => !certificates.has(key))
    .slice(0, MAX_READS_PER_KIND)
    .map((key) => async (signal) => {
      const secret = await readSecretByName(client, key, signal);
      const certificate = typeof secret === 'string' ? undefined : certificateOf(secret);
      if (certificate) certificates.set(key, certificate);
    });

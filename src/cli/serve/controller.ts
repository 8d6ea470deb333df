// The controller role. Its replicas elect a leader, which merges each group and writes the result to the group's target.
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { hostname } from 'node:os';
import type { CertificateSource } from '../../admission/certificates/source.ts';
import { Aggregator } from '../../aggregator/aggregator.ts';
import type { SlicesOf, Target } from '../../core/target/target.ts';
import type { Client } from '../../kube/client.ts';
import { Elector } from '../../kube/elector.ts';
import { installName } from '../../kube/install.ts';
import { watchNodes } from '../../kube/nodes.ts';
import { watchSecrets } from '../../kube/secrets.ts';
import { SliceIndex } from '../../kube/slice-index.ts';
import type { StartTarget } from '../../targets/kind.ts';
import { createCaches } from '../../watch/caches.ts';
import { feed } from '../../watch/feed.ts';
import type { RoleContext } from './role.ts';

export interface ControllerOptions {
  clusterName: string;
  /** The parsed flags of `braid serve`, from which each kind of target picks its own. */
  flags: unknown;
  resyncMs: number;
  startTarget: StartTarget;
  /** Gives what issues and rotates the certificate of webhooks that run in other processes. */
  createIssuer?: (client: Client) => CertificateSource;
}

export function createController(context: RoleContext, options: ControllerOptions) {
  const { client, cluster, install, classes, namespaces, isAdmissionOnly, log, metrics } = context;
  const { clusterName, flags, resyncMs } = options;
  const caches = createCaches(client, log, { classes, namespaces, isAdmissionOnly });
  const slices = new SliceIndex();
  const slicesOf: SlicesOf = (namespace, service) => slices.of(namespace, service);
  const issuer = options.createIssuer?.(client);
  const events = new EventEmitter();
  let isSynced = false;

  function createTarget(signal: AbortSignal): Target {
    const wake = (group: string) => aggregator.changed([group]);
    return options.startTarget({
      ...context,
      clusterName,
      flags,
      signal,
      slicesOf,
      serviceOf: (namespace, name) => cluster.service(`${namespace}/${name}`),
      secretsOf: watchSecrets({ client, log, signal, changed: wake }),
      nodes: watchNodes({ client, log, signal, changed: () => aggregator.nodesChanged() }),
      wake,
      forbiddenKinds: () => caches.gateways.absentKinds('Forbidden'),
      endpointsChanged: (service) => aggregator.endpointsChanged(service),
    });
  }

  const aggregator: Aggregator = new Aggregator({
    cluster,
    client,
    install,
    log,
    resyncMs,
    metrics,
    slicesOf,
    createTarget,
    confirmIngresses: (signal) => caches.ingresses.relist(signal),
  });

  const elector = new Elector({
    client,
    log,
    ref: { namespace: install.namespace, name: installName(install) },
    identity: `${hostname()}_${randomUUID()}`,
    async lead(signal) {
      // The last leader may have served fragments that these caches have not seen yet, so each lists again.
      const relists = Object.values(caches).map((cache) => cache.relist(signal));
      await Promise.all([...relists, isSynced || once(events, 'synced', { signal })]);
      await aggregator.run(signal);
    },
  });

  return {
    caches,
    isLeader: () => aggregator.isRunning,

    /** Resolves after the first try for the Lease. */
    joinElection: () => elector.start(),

    /**
     * Keeps the certificate's Secret and the caBundles up to date until `stop`. Every replica does so, by
     * compare-and-swap, so that a new install's webhooks never wait for a Lease.
     */
    issueCertificates: async () => issuer?.start(() => {}),

    /** Passes every cached object, and each later change, to the cluster and the aggregator. The caches must be full. */
    followCaches(): void {
      feed(caches, cluster, slices, aggregator);
      isSynced = true;
      events.emit('synced');
    },

    /** Stops writing, and frees the Lease. */
    async stop(): Promise<void> {
      await Promise.all([elector.stop(), issuer?.stop()]);
    },
  };
}

// Starts and stops one process of `braid serve`: its roles, and the caches, probes and metrics that they share.
import { createHealthServer } from '../../admission/health.ts';
import { Cluster } from '../../core/cluster.ts';
import { Client } from '../../kube/client.ts';
import type { Connection } from '../../kube/connection.ts';
import { coveredKinds, profileOf, source } from '../../registry.ts';
import { createClusterCaches } from '../../watch/caches.ts';
import { feedCluster } from '../../watch/feed.ts';
import { type ControllerOptions, createController } from './controller.ts';
import type { RoleContext } from './role.ts';
import { type WebhookOptions, createWebhook } from './webhook.ts';

interface Options extends Omit<RoleContext, 'client' | 'cluster'> {
  connection: Connection;
  bind: string;
  healthPort: number;
  /** The process has each role whose options are given. */
  webhook?: WebhookOptions;
  controller?: ControllerOptions;
}

/**
 * Resolves once the ports are open. The replica turns ready later, when its caches are full and its webhook, if it has
 * one, serves a certificate. A controller never waits for a webhook, so a first install cannot deadlock.
 */
export async function startReplica(options: Options): Promise<{ stop(): Promise<void> }> {
  const { connection, install, classes, namespaces, isAdmissionOnly, bind, log, metrics } = options;
  const scope = { classes, namespaces, isAdmissionOnly };
  const client = new Client(connection);
  const cluster = new Cluster({ ...scope, source, coveredKinds, profileOf });
  const context = { client, cluster, install, ...scope, log, metrics };
  let isReady = false;
  let isStopping = false;

  const controller = options.controller && createController(context, options.controller);
  const caches = controller?.caches ?? createClusterCaches(client, log, scope);
  const webhook = options.webhook && createWebhook({ ...context, caches, isReady: () => isReady }, options.webhook);
  const health = createHealthServer({ isReady: () => isReady && !isStopping, scrape: metrics?.scrape });
  metrics?.watch({
    caches,
    groups: () => cluster.groups(),
    // braid_ready counts the replicas that answer reviews. A ready controller must not hide that there are none.
    isReady: () => isReady && webhook !== undefined,
    isLeader: () => controller?.isLeader() ?? false,
  });

  async function syncCaches(): Promise<void> {
    // The election comes first, so that a replica that leads from the start lists each resource only once.
    await controller?.joinElection();
    if (isStopping) return;
    await Promise.all(Object.values(caches).map((cache) => cache.start()));
    if (isStopping) return;
    if (controller) controller.followCaches();
    else feedCluster(caches, cluster);
  }

  async function becomeReady(): Promise<void> {
    await Promise.all([syncCaches(), webhook?.serveCertificates()]);
    if (isStopping) return;
    isReady = true;
    log.info('ready');
  }

  async function stop(): Promise<void> {
    isStopping = true;
    // The roles stop first, because reviews in flight still need the caches.
    await Promise.all([webhook?.stop(), controller?.stop()]);
    await Promise.all([health.close(), ...Object.values(caches).map((cache) => cache.stop())]);
    connection.close();
  }

  try {
    await webhook?.listen(bind);
    await health.listen({ host: bind, port: options.healthPort });
  } catch (error) {
    await stop();
    throw error;
  }
  // Stopping rejects whatever is still starting. Any other rejection is a bug, and ends the process.
  Promise.all([becomeReady(), controller?.issueCertificates()]).catch((error: unknown) => {
    if (!isStopping) throw error;
  });
  return { stop };
}

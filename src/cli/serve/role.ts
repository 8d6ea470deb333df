// What the two roles of `braid serve`, webhook and controller, have in common.
import type { Logger } from 'pino';
import type { Cluster } from '../../core/cluster.ts';
import type { Client } from '../../kube/client.ts';
import type { Install } from '../../kube/install.ts';
import type { Metrics } from '../../metrics/metrics.ts';

/** A process that has both roles gives them the same context, so that it holds each watched object once. */
export interface RoleContext {
  client: Client;
  cluster: Cluster;
  install: Install;
  /** The ingress classes that the install serves. */
  classes: string[];
  /** The namespaces that the install is confined to, or undefined if it watches them all. */
  namespaces?: string[];
  /** Set if the install takes only admission-only groups. */
  isAdmissionOnly?: boolean;
  log: Logger;
  metrics?: Metrics;
}

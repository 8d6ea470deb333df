// The action of `braid serve`: turns the flags into a running replica, and stops it on SIGTERM.
import { readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import type { Command } from 'commander';
import pino from 'pino';
import { checkPair, mountedCertificates } from '../../admission/certificates/files.ts';
import { managedCertificates } from '../../admission/certificates/managed.ts';
import type { Client } from '../../kube/client.ts';
import { Connection } from '../../kube/connection.ts';
import { messageOf } from '../../kube/errors.ts';
import { createMetrics } from '../../metrics/metrics.ts';
import { loadTargets } from '../../registry.ts';
import { everyAddress } from './bind.ts';
import { startReplica } from './replica.ts';

/** How long stopping may take. Kubernetes gives a Pod 30 seconds by default. */
const STOP_TIMEOUT_MS = 20_000;

/** The flags that command.ts declares. Those of the targets are in the same object. */
export interface Flags {
  role: 'webhook' | 'controller' | 'all';
  clusterName: string;
  instance: string;
  namespace: string;
  class: string[];
  watchNamespace?: string[];
  admissionOnly?: boolean;
  kubeconfig?: string;
  bind?: string;
  port: number;
  healthPort: number;
  tlsCert?: string;
  tlsKey?: string;
  tlsName?: string[];
  tlsLifetime: number;
  resync: number;
  logLevel: string;
}

/** Turns a failure into a usage error, with exit status 2, since a file or a port that a flag names is at fault. */
async function orUsageError<T>(command: Command, what: string, attempt: () => T | Promise<T>): Promise<T> {
  try {
    return await attempt();
  } catch (error) {
    return command.error(`error: ${what}: ${messageOf(error)}`);
  }
}

/** Gives the paths of the certificate and key that the operator supplies, or undefined if Braid makes its own. */
async function certificateFiles({ role, tlsCert, tlsKey }: Flags, command: Command) {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (tlsCert === undefined || tlsKey === undefined) {
    return command.error('error: give both --tls-cert and --tls-key, or neither');
  }
  // The flags only tell a controller to issue no certificate, so the key need not be mounted in its Pod.
  if (role !== 'controller') {
    const cert = await orUsageError(command, 'cannot read --tls-cert', () => readFileSync(tlsCert));
    const key = await orUsageError(command, 'cannot read --tls-key', () => readFileSync(tlsKey));
    const mismatch = '--tls-cert and --tls-key are not a PEM certificate and its key';
    await orUsageError(command, mismatch, () => checkPair({ cert, key }));
  }
  return { cert: tlsCert, key: tlsKey };
}

/** Runs until `stopSignal` resolves, to the name of a signal. */
export async function serve(flags: Flags, command: Command, stopSignal: Promise<string>): Promise<void> {
  const { role, clusterName, instance, namespace, bind = everyAddress(networkInterfaces()), healthPort } = flags;
  const port = role === 'controller' ? undefined : flags.port;
  if (port === healthPort) command.error('error: --port and --health-port must differ');
  const files = await certificateFiles(flags, command);
  const connection = await orUsageError(command, 'cannot load --kubeconfig', () => new Connection(flags.kubeconfig));
  const log = pino({
    level: flags.logLevel,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  });
  const install = { instance, namespace };
  const classes = [...new Set(flags.class)];
  const namespaces = flags.watchNamespace && [...new Set(flags.watchNamespace)];

  // A webhook alone only reads Braid's own certificate. With both roles, the webhook's source also issues it.
  const ownCertificates = (client: Client) =>
    managedCertificates({
      client,
      install,
      extraNames: flags.tlsName ?? [],
      lifetimeMs: flags.tlsLifetime * 1000,
      readOnly: role === 'webhook',
      log,
    });
  const createCertificates = files ? () => mountedCertificates(files, log) : ownCertificates;
  const createIssuer = role === 'controller' && !files ? ownCertificates : undefined;

  const webhook = port === undefined ? undefined : { port, createCertificates };
  const controller =
    role === 'webhook'
      ? undefined
      : { clusterName, flags, resyncMs: flags.resync * 1000, startTarget: await loadTargets(), createIssuer };
  const metrics = createMetrics(instance);
  const replica = await orUsageError(command, 'cannot start', () =>
    startReplica({
      connection,
      install,
      classes,
      namespaces,
      isAdmissionOnly: flags.admissionOnly,
      bind,
      healthPort,
      log,
      metrics,
      webhook,
      controller,
    }),
  );
  const server = connection.server.origin;
  log.info(
    { role, cluster: clusterName, ...install, classes, namespaces, server, bind, port, healthPort },
    'listening',
  );

  log.info({ signal: await stopSignal }, 'stopping');
  setTimeout(() => {
    log.error('gave up waiting for work in flight');
    process.exit(1);
  }, STOP_TIMEOUT_MS).unref();
  await replica.stop();
  log.info('stopped');
}

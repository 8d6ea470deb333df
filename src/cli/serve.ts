// Every command loads this file, so all that is heavy is imported inside the action.
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { Command, InvalidArgumentError, Option } from 'commander';

/** Inside the 30 seconds that Kubernetes gives a Pod by default. */
const STOP_MS = 20_000;

interface Flags {
  clusterName: string;
  instance: string;
  namespace: string;
  class: string[];
  watchNamespace?: string[];
  kubeconfig?: string;
  bind: string;
  port: number;
  healthPort: number;
  tlsCert?: string;
  tlsKey?: string;
  tlsName?: string[];
  tlsLifetime: number;
  vpcId?: string;
  targetAccess: boolean;
  awsRate: number;
  resync: number;
  logLevel: string;
}

const matching = (pattern: RegExp, expected: string) => (value: string) => {
  if (!pattern.test(value)) throw new InvalidArgumentError(`Expected ${expected}.`);
  return value;
};

const between = (least: number, most: number) => (value: string) => {
  if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
  throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
};

const dnsLabel = (most: number) =>
  matching(
    new RegExp(`^[a-z0-9]([-a-z0-9]{0,${most - 2}}[a-z0-9])?$`),
    `up to ${most} lower-case letters, digits and inner hyphens`,
  );

// The cluster's and the instance's names share one AWS tag key, which holds 128 characters.
const clusterName = matching(/^[A-Za-z0-9][-\w.]{0,62}$/, 'up to 63 letters, digits, hyphens, underscores and dots');
const className = matching(/^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/, 'the name of an IngressClass');
const hostName = matching(/^(?=.{1,253}$)[a-z0-9][-a-z0-9]*(\.[a-z0-9][-a-z0-9]*)*$/, 'a DNS name or an IP address');
const DEFAULT_CLASSES = ['braid'];

async function serve(flags: Flags, command: Command): Promise<void> {
  /** What the flags point at is part of the call. */
  async function orRefuse<T>(what: string, attempt: () => T | Promise<T>): Promise<T> {
    try {
      return await attempt();
    } catch (error) {
      return command.error(`error: ${what}: ${error instanceof Error ? error.message : String(error)}`);
    }
  }

  // Before anything slow: as process 1 of a container, Node would ignore a signal that has no handler.
  const signalled = new Promise<string>((resolve) => process.once('SIGTERM', resolve).once('SIGINT', resolve));

  if (flags.port === flags.healthPort) command.error('error: --port and --health-port must differ');
  const { tlsCert: cert, tlsKey: key } = flags;
  if ((cert === undefined) !== (key === undefined))
    command.error('error: give both --tls-cert and --tls-key, or neither');
  const files = cert === undefined || key === undefined ? undefined : { cert, key };
  const { checkPair, mountedCertificates } = await import('../admission/certificates/files.ts');
  if (files) {
    const pair = {
      cert: await orRefuse('cannot read --tls-cert', () => readFileSync(files.cert)),
      key: await orRefuse('cannot read --tls-key', () => readFileSync(files.key)),
    };
    await orRefuse('--tls-cert and --tls-key are not a PEM certificate and its key', () => checkPair(pair));
  }
  const { managedCertificates } = await import('../admission/certificates/managed.ts');
  const { Connection } = await import('../kube/connection.ts');
  const connection = await orRefuse('cannot load --kubeconfig', () => new Connection(flags.kubeconfig));

  const [{ default: pino }, { startBraid }, { createAlbTarget }, { createMetrics }] = await Promise.all([
    import('pino'),
    import('./serve-wiring.ts'),
    import('../targets/alb/target.ts'),
    import('../metrics/metrics.ts'),
  ]);
  const log = pino({
    level: flags.logLevel,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  });
  const { bind, port, healthPort, namespace, vpcId } = flags;
  const owner = { cluster: flags.clusterName, instance: flags.instance };
  const install = { instance: flags.instance, namespace };
  const metrics = createMetrics(flags.instance);
  const clientConfig = { rate: flags.awsRate / 100, onCall: metrics.awsCalled };
  const classes = [...new Set(flags.class)];
  const namespaces = flags.watchNamespace && [...new Set(flags.watchNamespace)];
  const braid = await orRefuse('cannot start', () =>
    startBraid({
      connection,
      classes,
      namespaces,
      createTarget: (sources, signal) =>
        createAlbTarget({
          ...sources,
          owner,
          signal,
          log,
          manageTargetAccess: flags.targetAccess,
          vpcId,
          clientConfig,
        }),
      install,
      createCertificates: (client) =>
        files
          ? mountedCertificates(files, log)
          : managedCertificates({
              client,
              install,
              extraNames: flags.tlsName ?? [],
              lifetimeMs: flags.tlsLifetime * 1000,
              log,
            }),
      bind,
      port,
      healthPort,
      resyncMs: flags.resync * 1000,
      log,
      metrics,
    }),
  );
  log.info(
    { ...owner, namespace, classes, namespaces, server: connection.server.origin, bind, port, healthPort },
    'listening',
  );

  log.info({ signal: await signalled }, 'stopping');
  setTimeout(() => {
    log.error('gave up waiting for work in flight');
    process.exit(1);
  }, STOP_MS).unref();
  await braid.stop();
  log.info('stopped');
}

export function serveCommand(): Command {
  return new Command('serve')
    .description('Run the admission webhooks and the aggregator')
    .requiredOption('--cluster-name <name>', 'marks what this cluster creates; unique in the AWS account', clusterName)
    .option('--instance <name>', 'the name of this install, unique in the cluster', dnsLabel(40), 'braid')
    .option('--namespace <name>', 'the namespace of this install', dnsLabel(63), 'braid-system')
    .option(
      '--class <name>',
      'an ingress class to serve; may be repeated',
      (value, earlier) => [...(earlier === DEFAULT_CLASSES ? [] : earlier), className(value)],
      DEFAULT_CLASSES,
    )
    .option(
      '--watch-namespace <name>',
      'serve only the Ingresses of this namespace; may be repeated; default: every namespace',
      (value, earlier: string[] | undefined) => [...(earlier ?? []), dnsLabel(63)(value)],
    )
    .option('--kubeconfig <file>', "default: $KUBECONFIG, ~/.kube/config, then the Pod's service account")
    .option('--bind <address>', 'the address to listen on', matching(/^[-\w.:%]+$/, 'an address'), '0.0.0.0')
    .option('--port <port>', 'the TLS port of the webhooks', between(1, 65_535), 9443)
    .option('--health-port <port>', 'the plain port of /healthz, /readyz and /metrics', between(1, 65_535), 8080)
    .option('--tls-cert <file>', 'a serving certificate in PEM, reloaded when it changes; default: Braid makes its own')
    .option('--tls-key <file>', 'its private key, in PEM')
    .addOption(
      new Option('--tls-name <name>', "a further DNS name or IP address for Braid's own certificate; may be repeated")
        .argParser((value, earlier: string[] | undefined) => [
          ...(earlier ?? []),
          isIP(value) ? value : hostName(value),
        ])
        .conflicts('tlsCert'),
    )
    .addOption(
      new Option('--tls-lifetime <seconds>', "how long Braid's own CA and certificate last")
        .argParser(between(20, 315_360_000))
        .default(7_776_000, '90 days')
        .conflicts('tlsCert'),
    )
    .option('--vpc-id <id>', 'the VPC of the load balancers', matching(/^vpc-[0-9a-f]+$/, 'an id such as vpc-0a1b2c3d'))
    .option('--no-target-access', "leave the rules of nodes' and pods' security groups to the operator")
    .option(
      '--aws-rate <percent>',
      "the part of AWS's request rates that this install may use",
      between(5, 1_000_000),
      100,
    )
    .option('--resync <seconds>', 'how often to look for drift', between(1, 86_400), 300)
    .addOption(
      new Option('--log-level <level>', 'the least that is logged')
        .choices(['debug', 'info', 'warn', 'error', 'silent'])
        .default('info'),
    )
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
    .action(serve);
}

// Declares `braid serve` and its flags. Every command loads this file, so the server is imported only when it runs.
import { isIP } from 'node:net';
import { Command, InvalidArgumentError, Option } from 'commander';
import { targetFlags } from '../../registry.ts';
import type { TargetFlag } from '../../targets/kind.ts';
import type { Flags } from './run.ts';

const DEFAULT_CLASSES = ['braid'];

const matching = (pattern: RegExp, expected: string) => (value: string) => {
  if (!pattern.test(value)) throw new InvalidArgumentError(`Expected ${expected}.`);
  return value;
};

const integerBetween = (min: number, max: number) => (value: string) => {
  if (/^\d+$/.test(value) && Number(value) >= min && Number(value) <= max) return Number(value);
  throw new InvalidArgumentError(`Expected a whole number from ${min} to ${max}.`);
};

const dnsLabel = (maxLength: number) =>
  matching(
    new RegExp(`^[a-z0-9]([-a-z0-9]{0,${maxLength - 2}}[a-z0-9])?$`),
    `up to ${maxLength} lower-case letters, digits and inner hyphens`,
  );

/** Collects the values of a flag that may be repeated. */
const repeated = (parse: (value: string) => string) => (value: string, earlier: string[] | undefined) => [
  ...(earlier ?? []),
  parse(value),
];

// The cluster's and the instance's names share one AWS tag key, which holds 128 characters.
const clusterName = matching(/^[A-Za-z0-9][-\w.]{0,62}$/, 'up to 63 letters, digits, hyphens, underscores and dots');
const className = matching(/^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/, 'the name of an IngressClass');
const hostName = matching(/^(?=.{1,253}$)[a-z0-9][-a-z0-9]*(\.[a-z0-9][-a-z0-9]*)*$/, 'a DNS name or an IP address');
const hostNameOrIp = (value: string) => (isIP(value) ? value : hostName(value));
const portNumber = integerBetween(1, 65_535);

function targetOption({ syntax, description, argument, defaultValue }: TargetFlag): Option {
  const option = new Option(syntax, description).default(defaultValue);
  if (!argument) return option;
  return option.argParser((value) => {
    const { data, error } = argument.safeParse(value);
    if (error) throw new InvalidArgumentError(error.issues[0]?.message ?? error.message);
    return data;
  });
}

async function action(flags: Flags, command: Command): Promise<void> {
  // The handlers come before the slow import: as process 1 of a container, Node ignores a signal that has no handler.
  const stopSignal = new Promise<string>((resolve) => process.once('SIGTERM', resolve).once('SIGINT', resolve));
  const { serve } = await import('./run.ts');
  await serve(flags, command, stopSignal);
}

export function serveCommand(): Command {
  const command = new Command('serve')
    .description('Run the admission webhooks and the aggregator')
    .addOption(
      new Option('--role <role>', "webhook admits; controller aggregates, and issues the webhook's certificate")
        .choices(['webhook', 'controller', 'all'])
        .default('all'),
    )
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
      repeated(dnsLabel(63)),
    )
    .option('--admission-only', 'take only admission-only groups, and so need no right to write what tenants own')
    .option('--kubeconfig <file>', "default: $KUBECONFIG, ~/.kube/config, then the Pod's service account")
    .option(
      '--bind <address>',
      'the address to listen on; default: all, of IPv4 and IPv6',
      matching(/^[-\w.:%]+$/, 'an address'),
    )
    .option('--port <port>', 'the TLS port of the webhooks', portNumber, 9443)
    .option('--health-port <port>', 'the plain port of /healthz, /readyz and /metrics', portNumber, 8080)
    .option(
      '--tls-cert <file>',
      'a serving certificate in PEM, reloaded when it changes; a controller does not read it, and issues none; default: Braid makes its own',
    )
    .option('--tls-key <file>', 'its private key, in PEM')
    .addOption(
      new Option('--tls-name <name>', "a further DNS name or IP address for Braid's own certificate; may be repeated")
        .argParser(repeated(hostNameOrIp))
        .conflicts('tlsCert'),
    )
    .addOption(
      new Option('--tls-lifetime <seconds>', "how long Braid's own CA and certificate last")
        .argParser(integerBetween(20, 315_360_000))
        .default(7_776_000, '90 days')
        .conflicts('tlsCert'),
    );
  for (const flag of targetFlags) command.addOption(targetOption(flag));
  return command
    .option('--resync <seconds>', 'how often to look for drift', integerBetween(1, 86_400), 300)
    .addOption(
      new Option('--log-level <level>', 'the least that is logged')
        .choices(['debug', 'info', 'warn', 'error', 'silent'])
        .default('info'),
    )
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
    .action(action);
}

import { isIP } from 'node:net';
import { Command, InvalidArgumentError, Option } from 'commander';
import { serve } from './run.ts';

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

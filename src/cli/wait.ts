// `braid wait`: waits until an Ingress is served as it is now stored. It reads only that Ingress.
import { setTimeout as sleep } from 'node:timers/promises';
import { Command, InvalidArgumentError, Option } from 'commander';
import { isObjectName } from '../group/names.ts';
import { formatProblem, quote } from '../group/problems.ts';
import { hasStatus, messageOf } from '../kube/errors.ts';
import { ingressSchema } from '../kube/ingress.ts';
import { INGRESSES } from '../kube/resources.ts';
import { keyOf } from '../routing/route.ts';
import { InputError } from './input/error.ts';
import { type ClusterSession, inCluster, type KubeOptions, withKubeOptions } from './live.ts';
import { type CommonOptions, examples, namespaceOption, outputOption } from './options.ts';
import { describeState, type Reported, reportedOn } from './reported.ts';
import { EXIT_CODE, printJson, printLines } from './terminal.ts';

const POLL_MS = 500;
/** A problem must last this long, since the Service or the Secret that it misses may be next in the same apply. */
const PROBLEM_MS = 3000;
const READ_TIMEOUT_MS = 10_000;
const MS_PER_UNIT = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

interface Options extends KubeOptions, Partial<CommonOptions> {
  /** In milliseconds. */
  timeout: number;
}

/** Reads a duration as kubectl writes it, such as `1m30s`. A bare number is in seconds. */
function parseDuration(text: string): number {
  const withUnit = /^\d+$/.test(text) ? `${text}s` : text;
  if (!/^(\d+(\.\d+)?(ms|s|m|h))+$/.test(withUnit))
    throw new InvalidArgumentError('Give a duration, such as 90s or 5m.');
  const units = new Map(Object.entries(MS_PER_UNIT));
  return [...withUnit.matchAll(/([\d.]+)([a-z]+)/g)].reduce(
    (sum, [, count, unit = '']) => sum + Number(count) * (units.get(unit) ?? 0),
    0,
  );
}

function parseName(text: string): string {
  const name = text.replace(/^(ing|ingress|ingresses)(\.networking\.k8s\.io)?\//, '');
  if (isObjectName(name)) return name;
  throw new InvalidArgumentError('Give the name of an Ingress, and its namespace with -n.');
}

async function read({ client }: ClusterSession, ref: { namespace: string; name: string }): Promise<Reported> {
  const found = await client.get(INGRESSES, ref, { timeoutMs: READ_TIMEOUT_MS });
  if (found === undefined) throw new InputError(`namespace ${quote(ref.namespace)} has no Ingress ${quote(ref.name)}`);
  return reportedOn(ingressSchema.parse(found));
}

/** Returns the last state that it read. Once one read has succeeded, the API server may be away for a while. */
async function poll(
  session: ClusterSession,
  ref: { namespace: string; name: string },
  deadline: number,
): Promise<Reported> {
  const cannotRead = (error: unknown) =>
    error instanceof InputError ? error : new InputError(`cannot read Ingress ${keyOf(ref)}: ${messageOf(error)}`);
  let seen = await read(session, ref).catch((error: unknown) => Promise.reject(cannotRead(error)));
  let failedAt = Infinity;
  while (seen.state !== 'Served' && performance.now() < Math.min(deadline, failedAt + PROBLEM_MS)) {
    await sleep(Math.min(POLL_MS, deadline - performance.now()));
    try {
      seen = await read(session, ref);
    } catch (error) {
      if (error instanceof InputError || hasStatus(error, 401, 403)) throw cannotRead(error);
    }
    failedAt = seen.state === 'Failed' ? Math.min(failedAt, performance.now()) : Infinity;
  }
  return seen;
}

async function wait(name: string, options: Options): Promise<void> {
  const deadline = performance.now() + options.timeout;
  const seen = await inCluster(options, (session) =>
    poll(session, { namespace: options.namespace ?? session.namespace ?? 'default', name }, deadline),
  );
  const isServed = seen.state === 'Served';
  process.exitCode = isServed ? EXIT_CODE.ok : EXIT_CODE.refused;
  if (options.output === 'json') {
    printJson(seen);
    return;
  }
  const lead = isServed || seen.state === 'Failed' ? '' : 'Timed out. ';
  printLines([
    { text: `${lead}Ingress ${keyOf(seen)} ${describeState(seen)}.`, style: isServed ? 'green' : 'red' },
    ...seen.problems.map((problem) => ({ text: `  ${problem.code ? formatProblem(problem) : problem.message}` })),
  ]);
}

export function waitCommand(): Command {
  const namespace = namespaceOption().default(undefined);
  namespace.description = "the Ingress's namespace; default: the context's";
  const timeout = new Option('--timeout <duration>', 'how long to wait')
    .argParser(parseDuration)
    .default(300_000, '5m');
  return withKubeOptions(new Command('wait'))
    .summary('wait until an Ingress is served as it is now stored')
    .description(
      'Exit with 0 once the Ingress is served as it is now stored, and with 1 if it has failed or the time is up. Needs only the right to get it.',
    )
    .argument('<name>', 'the Ingress', parseName)
    .addOption(namespace)
    .addOption(timeout)
    .addOption(outputOption())
    .addHelpText('after', examples('helm upgrade shop ./chart -n shop && braid wait storefront -n shop --timeout 10m'))
    .action(wait);
}

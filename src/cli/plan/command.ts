// `braid plan`: shows each group's merged routes or, with `--cluster`, what the files would change.
import { Command, InvalidArgumentError } from 'commander';
import { pluralize } from '../../group/problems.ts';
import { targetKindOf } from '../../registry.ts';
import { kindOf } from '../../routing/route.ts';
import { type Admission, admitAll, isAllAdmitted, isSkipped, withoutKnownWarnings } from '../admit.ts';
import { type InputOptions, readInput } from '../deployed.ts';
import { InputError } from '../input/error.ts';
import { type ClusterObjects, clusterOf, withKubeOptions } from '../live.ts';
import {
  baseOption,
  type CommonOptions,
  examples,
  excludeOption,
  namespaceOption,
  noAwsOption,
  outputOption,
  PATHS,
  pruneOption,
} from '../options.ts';
import { EXIT_CODE, printJson, printLines, warn } from '../terminal.ts';
import type { GroupDiff } from './diff.ts';
import { type Row, type Table, tablesOf } from './table.ts';
import { awsNoteOf, diffLines, groupVerdictLines, LEFT_OUT, tableLines, verdictLines } from './text.ts';

interface Options extends CommonOptions, InputOptions {
  filename?: string[];
  aws: boolean;
  failOn?: Failure[];
}

const FAILURES = ['removed', 'exposed'] as const;
type Failure = (typeof FAILURES)[number];

function parseFailures(text: string, earlier: Failure[] = []): Failure[] {
  const named = text.split(',').map((name) => FAILURES.find((failure) => failure === name.trim()));
  if (named.includes(undefined)) throw new InvalidArgumentError('Give removed, exposed, or removed,exposed.');
  return FAILURES.filter((failure) => [...earlier, ...named].includes(failure));
}

function showTables(admission: Admission, { output }: Options): void {
  const { cluster, inferred, results, groupResults } = admission;
  const tables = tablesOf(cluster, () => new Map());
  if (output === 'json') {
    printJson({ groups: tables.map(tableJson), refused: refusedJson(admission) });
    return;
  }
  const routes = tables.flatMap((table) => table.routes).length;
  printLines([
    ...groupVerdictLines(groupResults, 'Refused, but planned as written'),
    ...verdictLines(results),
    ...tables.flatMap(tableLines),
    ...(inferred && tables.length > 0 ? [{ text: 'The input has no IngressGroup, so the groups are inferred.' }] : []),
    { text: `${pluralize(routes, 'route')} in ${pluralize(tables.length, 'group')}.`, style: 'bold' },
  ]);
}

async function showDiff(
  admission: Admission,
  live: ClusterObjects,
  { output, base, aws, failOn = [] }: Options,
): Promise<void> {
  const { cluster, results, groupResults } = admission;
  const { countFailures, diffClusters } = await import('./diff.ts');
  const { diffWithLiveAlbs } = await import('./live-alb.ts');
  const diffs = await (aws && !base ? diffWithLiveAlbs : diffClusters)(clusterOf(live), cluster);
  const counts = countFailures(diffs);
  const failed = failOn.filter((failure) => counts[failure] > 0);
  if (failed.length > 0) process.exitCode = EXIT_CODE.refused;
  if (!live.services && !base) warn('Services cannot be listed, so all are taken to exist');
  if (output === 'json')
    printJson({ groups: diffs.map(diffJson), refused: refusedJson(admission), failed, note: awsNoteOf(diffs) });
  else {
    const failures = failed.map((failure) => ({
      text: `Failed --fail-on ${failure}, with ${pluralize(counts[failure], 'such change')}.`,
      style: 'red' as const,
    }));
    printLines([
      ...groupVerdictLines(groupResults, LEFT_OUT),
      ...verdictLines(results),
      ...diffLines(diffs),
      ...failures,
    ]);
  }
}

async function plan(bare: string[], options: Options, command: Command): Promise<void> {
  const paths = [...bare, ...(options.filename ?? [])];
  if (paths.length === 0 && (!options.cluster || options.prune)) {
    throw new InputError('name the files to plan, with -f; --cluster alone shows the drift of ALBs');
  }
  if (!options.cluster && (options.kubeconfig ?? options.context)) {
    throw new InputError('--kubeconfig and --context need --cluster');
  }
  if (options.failOn && !options.cluster && !options.base) throw new InputError('--fail-on needs --cluster or --base');
  const { manifests, live, remaining } = await readInput(paths, options, command);
  const admitted = admitAll(manifests, remaining, { inAnyOrder: options.base !== undefined });
  const admission = live && options.base ? withoutKnownWarnings(admitted, live) : admitted;
  process.exitCode = isAllAdmitted(admission) ? EXIT_CODE.ok : EXIT_CODE.refused;
  const skipped = admission.results.filter(isSkipped).length;
  if (skipped > 0) warn(`${pluralize(skipped, 'Ingress is', 'Ingresses are')} in no group; braid check says why`);
  if (live) await showDiff(admission, live, options);
  else showTables(admission, options);
}

export const planCommand = (): Command =>
  withKubeOptions(
    new Command('plan')
      .summary('show the merged routes, or what files would change in a cluster')
      .description(
        "Show each group's merged routes. With --cluster or --base, show what the files would change. Writes nothing.",
      )
      .usage('-f <path...> [options]')
      .argument('[path...]', 'the same as -f')
      .option('-f, --filename <path...>', PATHS)
      .option('--cluster', 'lay the files over what is live, and show the difference'),
  )
    .addOption(noAwsOption())
    .addOption(baseOption())
    .addOption(pruneOption())
    .addOption(excludeOption())
    .option(
      '--fail-on <kinds>',
      'exit with 1 if a route goes (removed), or anything opens to more clients (exposed)',
      parseFailures,
    )
    .addOption(namespaceOption())
    .addOption(outputOption())
    .addHelpText(
      'after',
      examples(
        'braid plan -f platform/ teams/',
        'braid plan --cluster -f platform/group.yaml',
        'braid plan --base ../main --prune --fail-on removed,exposed -f .',
        'helm template shop ./chart | braid plan --cluster -f - -n shop -o json',
      ),
    )
    .action(plan);

const rowJson = ({ match, owner, action, guards, problems, balancer }: Row): object => ({
  match,
  balancer,
  owner,
  action,
  guards,
  problems,
});

const tableJson = ({ name, definition, blocks, routes, leftOut, capacity, balancers }: Table): object => ({
  name,
  target: targetKindOf(definition.group).key,
  blocks: blocks.map(({ match, action }) => ({ match, action })),
  routes: routes.map(rowJson),
  leftOut: leftOut.map(rowJson),
  capacity,
  balancers,
});

const diffJson = ({ table, before, edited, exposure, changes, awsSteps, drift, awsUnread }: GroupDiff): object => ({
  ...tableJson(table),
  new: !before,
  edited,
  exposure,
  changes: changes.map(({ kind, row, was, fields, exposed }) => ({
    kind,
    ...rowJson(row),
    was: was && { group: was.group, ...rowJson(was) },
    fields,
    exposed,
  })),
  awsSteps,
  drift,
  awsUnread,
});

const refusedJson = ({ results, groupResults }: Admission): object[] => [
  ...results
    .filter(({ allowed }) => !allowed)
    .map(({ object: { metadata }, problems }) => ({
      kind: kindOf(metadata),
      ingress: `${metadata.namespace}/${metadata.name}`,
      problems,
    })),
  ...groupResults
    .filter(({ allowed }) => !allowed)
    .map(({ written, problems, warnings }) => ({
      kind: 'IngressGroup',
      name: written.metadata.name,
      problems,
      warnings,
    })),
];

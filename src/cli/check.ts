// `braid check`: admits the objects in files, and prints each verdict as text, as JSON or for GitHub.
import { Command } from 'commander';
import { formatProblem, listOf, pluralize, type Problem, quote } from '../group/problems.ts';
import { isGatewayRoute } from '../kube/gateway.ts';
import { describeObject, keyOf, kindOf, nameInKey, type ObjectName } from '../routing/route.ts';
import { classOf } from '../sources/ingress/membership.ts';
import {
  type Admission,
  admitAll,
  type GroupResult,
  hasFindings,
  type ObjectResult,
  isAllAdmitted,
  isSkipped,
  withEditWarnings,
  withoutKnownWarnings,
} from './admit.ts';
import { type InputOptions, readInput } from './deployed.ts';
import { isBraidsOutput } from './inferred-groups.ts';
import { describePlace } from './input/error.ts';
import { withKubeOptions } from './live.ts';
import { baseOption, examples, excludeOption, namespaceOption, outputOption, PATHS, pruneOption } from './options.ts';
import { EXIT_CODE, type Line, printJson, printLines, warn } from './terminal.ts';

/** An Ingress goes by `namespace/name` alone. */
const titleOf = (object: ObjectName): string => (object.apiKind ? describeObject(object) : keyOf(object));

/** Summarises who conflicts with whom, and which routes can get no request. */
function auditLines(results: ObjectResult[]): Line[] {
  const section = (title: string, lines: string[]): Line[] =>
    lines.length === 0
      ? []
      : [{ text: title, style: 'bold' }, ...lines.map((text) => ({ text: `  ${text}` })), { text: '' }];
  const pairs = results.flatMap(({ object, holders }) =>
    holders.map((holder) => `${titleOf(object.metadata)} with ${titleOf(nameInKey(holder))}`),
  );
  const dead = results.flatMap(({ object, warnings }) =>
    warnings
      .filter(({ code }) => code === 'NeverMatches' || code === 'Duplicate')
      .map(
        ({ code, field }) => `${titleOf(object.metadata)} ${field}${code === 'Duplicate' ? ' (or its duplicate)' : ''}`,
      ),
  );
  return [...section('Conflicts:', pairs), ...section('Routes that can never match:', dead)];
}

function whySkipped({ object }: ObjectResult, inferred: boolean): string {
  if (isGatewayRoute(object))
    return inferred ? 'no listener of a Gateway admits it' : 'it attaches to no Gateway that a group covers';
  if (inferred && isBraidsOutput(object)) return 'Braid has merged it from other Ingresses';
  if (inferred) return 'it has a load balancer of its own, so nothing can conflict with it';
  const className = classOf(object);
  return className ? `no group has class ${quote(className)}, and it names none that shadows it` : 'it has no class';
}

function headline(result: ObjectResult, inferred: boolean): Line {
  const key = titleOf(result.object.metadata);
  if (isSkipped(result)) return { text: `skipped   ${key} (${whySkipped(result, inferred)})`, style: 'dim' };
  const text = result.group === undefined ? key : `${key} (group ${result.group})`;
  if (result.shadowed) return { text: `shadowed  ${text}`, style: 'green' };
  return result.allowed ? { text: `admitted  ${text}`, style: 'green' } : { text: `refused   ${text}`, style: 'red' };
}

const groupHeadline = ({ written: { metadata }, allowed }: GroupResult): Line =>
  allowed
    ? { text: `admitted  IngressGroup ${metadata.name}`, style: 'green' }
    : { text: `refused   IngressGroup ${metadata.name}`, style: 'red' };

function findingLines(result: ObjectResult | GroupResult): Line[] {
  const describe = (severity: string, problem: Problem): string =>
    `  ${describePlace(result.placeOf(problem.field))}: ${severity}: ${formatProblem(problem)}`;
  return [
    ...result.problems.map((problem) => ({ text: describe('error', problem) })),
    ...result.warnings.map((warning): Line => ({ text: describe('warning', warning), style: 'yellow' })),
  ];
}

function totalLine(results: (ObjectResult | GroupResult)[], skipped: number, one: string, many?: string): Line {
  const refused = results.filter(({ allowed }) => !allowed).length;
  const totals = [
    `${results.length - refused - skipped} admitted`,
    `${refused} refused`,
    ...(skipped > 0 ? [`${skipped} skipped`] : []),
    pluralize(results.flatMap(({ warnings }) => warnings).length, 'warning'),
  ];
  return { text: `${pluralize(results.length, one, many)}: ${totals.join(', ')}.`, style: 'bold' };
}

/** The groups are counted only if there is something to say about one. */
function totalLines({ results, groupResults }: Admission): Line[] {
  const routes = results.filter(({ object }) => isGatewayRoute(object));
  const ingresses = results.filter(({ object }) => !isGatewayRoute(object));
  return [
    ...(groupResults.some(hasFindings) ? [totalLine(groupResults, 0, 'IngressGroup')] : []),
    ...(routes.length > 0 ? [totalLine(routes, routes.filter(isSkipped).length, 'Gateway route')] : []),
    ...(routes.length > 0 && ingresses.length === 0
      ? []
      : [totalLine(ingresses, ingresses.filter(isSkipped).length, 'Ingress', 'Ingresses')]),
  ];
}

function reportLines(admission: Admission): Line[] {
  const { results, groupResults, groups, inferred } = admission;
  const verdicts = [
    ...groupResults.filter(hasFindings).flatMap((result) => [groupHeadline(result), ...findingLines(result)]),
    ...results.flatMap((result) => [headline(result, inferred), ...findingLines(result)]),
  ];
  const names = listOf(groups.map(({ metadata }) => metadata.name));
  return [
    ...verdicts,
    ...(verdicts.length > 0 ? [{ text: '' }] : []),
    ...(inferred ? auditLines(results) : []),
    ...(inferred && names ? [{ text: `The input has no IngressGroup. Groups inferred: ${names}.` }] : []),
    ...totalLines(admission),
  ];
}

const escaped = (text: string, special: RegExp): string => text.replaceAll(special, encodeURIComponent);

function commandsFor(subject: string, result: ObjectResult | GroupResult): Line[] {
  const command = (severity: string, { code, field, message }: Problem): Line => {
    const { file, line } = result.placeOf(field);
    const properties = Object.entries({ file, line, title: `${code} in ${subject}` })
      .flatMap(([key, value]) => (value === undefined ? [] : `${key}=${escaped(String(value), /[%:,]/g)}`))
      .join(',');
    return { text: `::${severity} ${properties}::${escaped(`${field}: ${message}`, /%/g)}` };
  };
  return [
    ...result.problems.map((each) => command('error', each)),
    ...result.warnings.map((each) => command('warning', each)),
  ];
}

/** GitHub's workflow commands, which show as annotations on a pull request. */
const githubLines = ({ groupResults, results }: Admission): Line[] => [
  ...groupResults.flatMap((result) => commandsFor(`IngressGroup ${result.written.metadata.name}`, result)),
  ...results.flatMap((result) => commandsFor(describeObject(result.object.metadata), result)),
];

const resultJson = ({ object: { metadata }, group, allowed, problems, warnings }: ObjectResult): object => ({
  kind: kindOf(metadata),
  namespace: metadata.namespace,
  name: metadata.name,
  group: group ?? null,
  allowed,
  problems,
  warnings,
});

const groupResultJson = ({ written: { metadata }, allowed, problems, warnings }: GroupResult): object => ({
  kind: 'IngressGroup',
  namespace: '',
  name: metadata.name,
  group: metadata.name,
  allowed,
  problems,
  warnings,
});

interface Options extends InputOptions {
  output: string;
  strict?: boolean;
}

async function check(paths: string[], options: Options, command: Command): Promise<void> {
  const { output } = options;
  const { manifests, live, remaining } = await readInput(paths, { ...options, servesAlbs: false }, command);
  let admission = admitAll(manifests, remaining, { inAnyOrder: options.base !== undefined, servesAlbs: false });
  if (remaining) admission.groupResults = withEditWarnings(admission.groupResults, remaining);
  if (live && options.base) admission = withoutKnownWarnings(admission, live);
  const { results, groupResults } = admission;
  const { passedOver } = manifests;
  const hasWarnings = passedOver ?? [...results, ...groupResults].some(({ warnings }) => warnings.length > 0);
  const failsForWarnings = options.strict && hasWarnings;
  process.exitCode = isAllAdmitted(admission) && !failsForWarnings ? EXIT_CODE.ok : EXIT_CODE.refused;
  // An empty input often means that the command before the pipe has failed.
  if (results.length === 0) warn('the input has no Ingress');
  // Groups come last, so that an Ingress's place in the list is its place in the input.
  const json = () => [...results.map(resultJson), ...groupResults.filter(hasFindings).map(groupResultJson)];
  if (output === 'json') printJson({ results: json(), passedOver });
  else if (output === 'github') printLines([...githubLines(admission), ...totalLines(admission)]);
  else printLines(reportLines(admission));
}

export const checkCommand = (): Command =>
  withKubeOptions(new Command('check'))
    .summary('say which Ingresses, Gateway routes and IngressGroups in files would be refused')
    .description('Admit the IngressGroups, then the Ingresses, in the order given, as the webhook would.')
    .argument('<path...>', PATHS)
    .addOption(namespaceOption())
    .option('--cluster', 'judge the files against what is live; writes nothing')
    .addOption(baseOption())
    .addOption(pruneOption())
    .addOption(excludeOption())
    .option('--strict', 'exit with 1 for a warning too')
    .addOption(outputOption(['text', 'json', 'github']))
    .addHelpText(
      'after',
      examples(
        'braid check platform/group.yaml teams/',
        'braid check --cluster -o github teams/shop/',
        'braid check --base ../main --prune --strict --exclude charts .',
        'helm template shop ./chart | braid check group.yaml - -n shop',
        'kubectl get ingress -A -o yaml | braid check -',
      ),
    )
    .action(check);

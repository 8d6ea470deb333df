import { Command } from 'commander';
import { classOf } from '../policy/membership.ts';
import { type Problem, lineOf, listOf, quote } from '../policy/problems.ts';
import { keyOf } from '../routing/route.ts';
import { type Admission, type Result, type SourceOptions, admitAll, readSourcesOf } from './admit.ts';
import { auditLines, githubLines } from './check-reports.ts';
import { describePlace } from './input/error.ts';
import { withKubeOptions } from './live.ts';
import { examples, namespaceOption, outputOption } from './options.ts';
import { EXIT, type Line, counted, printJson, printLines } from './terminal.ts';

const problemJson = ({ code, field, message }: Problem): Problem => ({ code, field, message });

const resultJson = ({ ingress, group, allowed, problems, warnings }: Result): object => ({
  namespace: ingress.metadata.namespace,
  name: ingress.metadata.name,
  group: group ?? null,
  allowed,
  problems: problems.map(problemJson),
  warnings: warnings.map(problemJson),
});

const isSkipped = ({ allowed, group }: Result): boolean => allowed && group === undefined;

function headline(result: Result): Line {
  const key = keyOf(result.ingress.metadata);
  if (isSkipped(result)) {
    const className = classOf(result.ingress);
    const why = className
      ? `no group has class ${quote(className)}, and it names none that shadows it`
      : 'it has no class';
    return { text: `skipped   ${key} (${why})`, style: 'dim' };
  }
  const text = result.group === undefined ? key : `${key} (group ${result.group})`;
  if (result.shadowed) return { text: `shadowed  ${text}`, style: 'green' };
  return result.allowed ? { text: `admitted  ${text}`, style: 'green' } : { text: `refused   ${text}`, style: 'red' };
}

function resultLines(result: Result): Line[] {
  const describe = (severity: string, problem: Problem): string =>
    `  ${describePlace(result.placeOf(problem.field))}: ${severity}: ${lineOf(problem)}`;
  return [
    headline(result),
    ...result.problems.map((problem) => ({ text: describe('error', problem) })),
    ...result.warnings.map((warning): Line => ({ text: describe('warning', warning), style: 'yellow' })),
  ];
}

function report({ results, groups, inferred }: Admission): Line[] {
  const refused = results.filter(({ allowed }) => !allowed).length;
  const skipped = results.filter(isSkipped).length;
  const totals = [
    `${results.length - refused - skipped} admitted`,
    `${refused} refused`,
    ...(skipped > 0 ? [`${skipped} skipped`] : []),
    counted(results.flatMap(({ warnings }) => warnings).length, 'warning'),
  ];
  const names = listOf(groups.map(({ metadata }) => metadata.name));
  return [
    ...results.flatMap(resultLines),
    ...(results.length > 0 ? [{ text: '' }] : []),
    ...(inferred ? auditLines(results) : []),
    ...(inferred && names ? [{ text: `The input has no IngressGroup. Groups inferred: ${names}.` }] : []),
    { text: `${counted(results.length, 'Ingress', 'Ingresses')}: ${totals.join(', ')}.`, style: 'bold' },
  ];
}

async function check(paths: string[], options: SourceOptions & { output: string }, command: Command): Promise<void> {
  const { output } = options;
  const { manifests, live } = await readSourcesOf(paths, options, command);
  const admission = admitAll(manifests, live);
  process.exitCode = admission.results.every(({ allowed }) => allowed) ? EXIT.fine : EXIT.refused;
  // Perhaps the command before the pipe failed.
  if (admission.results.length === 0)
    printLines([{ text: 'braid: warning: the input has no Ingress' }], process.stderr);
  if (output === 'json') printJson({ results: admission.results.map(resultJson) });
  else if (output === 'github') printLines([...admission.results.flatMap(githubLines), ...report(admission).slice(-1)]);
  else printLines(report(admission));
}

export const checkCommand = (): Command =>
  withKubeOptions(new Command('check'))
    .summary('say which Ingresses in files would be refused, and why')
    .description('Admit the Ingresses in the order given, as the webhook would.')
    .argument('<path...>', 'YAML or JSON files, folders, or - for standard input')
    .addOption(namespaceOption())
    .option('--cluster', 'judge the files against what is live; writes nothing')
    .addOption(outputOption().choices(['text', 'json', 'github']))
    .addHelpText(
      'after',
      examples(
        'braid check platform/group.yaml teams/',
        'braid check --cluster -o github teams/shop/',
        'helm template shop ./chart | braid check group.yaml - -n shop',
        'kubectl get ingress -A -o yaml | braid check -',
      ),
    )
    .action(check);

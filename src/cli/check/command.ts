import { Command } from 'commander';
import { type Result, admitAll } from '../admit.ts';
import { type InputOptions, readInput } from '../input/read.ts';
import { withKubeOptions } from '../live.ts';
import { PATHS, examples, namespaceOption, outputOption } from '../options.ts';
import { EXIT, printJson, printLines, warn } from '../terminal.ts';
import { githubLines } from './github.ts';
import { reportLines, totalLine } from './text.ts';

const resultJson = ({ ingress, group, allowed, problems, warnings }: Result): object => ({
  namespace: ingress.metadata.namespace,
  name: ingress.metadata.name,
  group: group ?? null,
  allowed,
  problems,
  warnings,
});

async function check(paths: string[], options: InputOptions & { output: string }, command: Command): Promise<void> {
  const { output } = options;
  const { manifests, live } = await readInput(paths, options, command);
  const admission = admitAll(manifests, live);
  process.exitCode = admission.results.every(({ allowed }) => allowed) ? EXIT.fine : EXIT.refused;
  // Perhaps the command before the pipe failed.
  if (admission.results.length === 0) warn('the input has no Ingress');
  if (output === 'json') printJson({ results: admission.results.map(resultJson) });
  else if (output === 'github') printLines([...admission.results.flatMap(githubLines), totalLine(admission.results)]);
  else printLines(reportLines(admission));
}

export const checkCommand = (): Command =>
  withKubeOptions(new Command('check'))
    .summary('say which Ingresses in files would be refused, and why')
    .description('Admit the Ingresses in the order given, as the webhook would.')
    .argument('<path...>', PATHS)
    .addOption(namespaceOption())
    .option('--cluster', 'judge the files against what is live; writes nothing')
    .addOption(outputOption(['text', 'json', 'github']))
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

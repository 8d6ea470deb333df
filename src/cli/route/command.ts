// `braid route`: says who serves a request, and why. It sends no request.
import { Command } from 'commander';
import { routeOwnersByStatus } from '../../core/merge/route-owners.ts';
import { admitAll } from '../admit.ts';
import { type InputOptions, readInput } from '../deployed.ts';
import { InputError } from '../input/error.ts';
import { clusterOf, withKubeOptions } from '../live.ts';
import { type CommonOptions, examples, namespaceOption, outputOption, PATHS } from '../options.ts';
import { EXIT_CODE, printJson, printLines } from '../terminal.ts';
import { answer, groupsToAsk } from './answer.ts';
import { answerJson, explain } from './output.ts';
import { parseRequest, type RequestOptions, withRequestOptions } from './request.ts';

interface Options extends CommonOptions, RequestOptions, InputOptions {
  filename?: string[];
  group?: string;
}

async function route(url: string, options: Options, command: Command): Promise<void> {
  if (!options.filename && !options.cluster) throw new InputError('give files with -f, after the URL, or --cluster');
  const request = parseRequest(url, options);
  const { manifests, live } = await readInput(options.filename ?? [], options, command);
  const admission = admitAll(manifests, live);
  const before = live && clusterOf(live);
  const found = answer(
    admission,
    (group) => (before ? routeOwnersByStatus(before, group) : new Map()),
    groupsToAsk(admission, options.group),
    request,
  );
  const isUnmatched = found.outcome.kind === 'respond' && !found.block && found.routes.length === 0;
  process.exitCode = isUnmatched ? EXIT_CODE.refused : EXIT_CODE.ok;
  if (options.output === 'json') printJson(answerJson(found));
  else printLines(explain(admission, request, found));
}

export const routeCommand = (): Command =>
  withRequestOptions(withKubeOptions(new Command('route')))
    .summary('say who serves a request, and why')
    .description('Merge the Ingresses that check admits, and say who serves a request and why. Sends nothing.')
    .usage('<url> [-f <path...>] [--cluster] [options]')
    .option('--cluster', 'ask what is live, with any files over it')
    .option('-f, --filename <path...>', PATHS)
    .addOption(namespaceOption())
    .addOption(outputOption())
    .addHelpText(
      'after',
      examples(
        'braid route https://shop.example.com/api/orders -f platform/ teams/',
        "braid route https://shop.example.com/cart --cluster -X POST -H 'X-Beta: 1'",
        'kubectl get ingress -A -o yaml | braid route shop.example.com/cart -f - -o json',
      ),
    )
    .action(route);

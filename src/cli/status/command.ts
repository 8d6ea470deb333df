// `braid status`: shows a cluster's groups, with their routes, quotas and problems.
import { Command } from 'commander';
import { quote } from '../../group/problems.ts';
import { ingressSchema } from '../../kube/ingress.ts';
import { GROUPS, INGRESSES } from '../../kube/resources.ts';
import { groupSchema } from '../../registry.ts';
import { InputError } from '../input/error.ts';
import {
  CannotList,
  type ClusterObjects,
  clusterOf,
  type ClusterSession,
  inCluster,
  type KubeOptions,
  readObjects,
  withKubeOptions,
} from '../live.ts';
import { type CommonOptions, examples, namespaceOption, outputOption } from '../options.ts';
import { printJson, printLines } from '../terminal.ts';
import { namespaceReport } from './namespace.ts';
import { reportOf } from './report.ts';

interface Options extends KubeOptions, Partial<CommonOptions> {
  all?: boolean;
}

/** Every command loads this file, `braid serve` too, and the library that wraps text loads Unicode tables. */
const loadText = () => import('./text.ts');

async function showNamespace(session: ClusterSession, namespace: string, group: string | undefined, options: Options) {
  const [ingresses, groups] = await Promise.all([
    session.list(INGRESSES, ingressSchema, namespace),
    session.list(GROUPS, groupSchema),
  ]);
  if (!ingresses)
    throw new InputError(
      `cannot list the Ingresses of namespace ${quote(namespace)}. Ask for the ClusterRole view there`,
    );
  const report = namespaceReport(namespace, ingresses, groups, group);
  if (options.output === 'json') printJson(report);
  else printLines((await loadText()).namespaceLines(report, namespace, options.all));
}

async function showCluster(objects: ClusterObjects, group: string | undefined, options: Options): Promise<void> {
  const namespaces = objects.namespaces.map(({ metadata }) => metadata.name);
  const report = reportOf(clusterOf(objects), { group, namespace: options.namespace }, namespaces);
  if (!objects.services) {
    printLines([{ text: 'braid: cannot list Services, so all are taken to exist', style: 'yellow' }], process.stderr);
  }
  if (options.output === 'json') printJson(report);
  else printLines((await loadText()).reportLines(report, options));
}

const status = (group: string | undefined, options: Options): Promise<void> =>
  inCluster(options, async (session) => {
    try {
      await showCluster(await readObjects(session), group, options);
    } catch (error) {
      if (!(error instanceof CannotList)) throw error;
      if (options.namespace === undefined) throw new InputError(`${error.message}, or give your own namespace with -n`);
      await showNamespace(session, options.namespace, group, options);
    }
  });

export function statusCommand(): Command {
  const namespace = namespaceOption().default(undefined);
  namespace.description = "show only this namespace's routes and problems";
  return withKubeOptions(new Command('status'))
    .summary("show a cluster's groups: routes, owners, quota and problems")
    .description(
      'Show who holds which host and path, how full each quota and load balancer is, what is wrong, and which fragments would not be admitted again today. Writes nothing; the ClusterRole braid:viewer is enough, and with -n the rights of that namespace.',
    )
    .argument('[group]', 'the IngressGroup; default: all')
    .addOption(namespace)
    .option('--all', 'cut no list short')
    .addOption(outputOption())
    .addHelpText(
      'after',
      examples('braid status', 'braid status public -n shop', 'kubectl braid status public -o json'),
    )
    .action(status);
}

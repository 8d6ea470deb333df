// `braid audit`: lists every served route with who can reach it.
import { Command } from 'commander';
import { routeOwnersByStatus } from '../../core/merge/route-owners.ts';
import { pluralize } from '../../group/problems.ts';
import { admitAll, isSkipped } from '../admit.ts';
import { aligned } from '../columns.ts';
import { type InputOptions, readInput } from '../deployed.ts';
import { InputError } from '../input/error.ts';
import { clusterOf, withKubeOptions } from '../live.ts';
import { type CommonOptions, examples, excludeOption, namespaceOption, outputOption, PATHS } from '../options.ts';
import { type Line, printJson, printLines, warn } from '../terminal.ts';
import { type AuditedRoute, auditRoutes } from './report.ts';

interface Options extends CommonOptions, InputOptions {
  filename?: string[];
  open?: boolean;
}

function describeReach({ scheme, accelerator, unchecked }: AuditedRoute): string {
  const notes = unchecked.length > 0 ? `; not checked: ${unchecked.join(', ')}` : '';
  return `${scheme ?? 'scheme unknown, so taken to be public'}${accelerator ? ', behind a public accelerator' : ''}${notes}`;
}

function notesOf({ guards, closedOn, kept }: AuditedRoute): string {
  const until = kept?.until ?? `group ${kept?.movedTo} serves it`;
  return [...guards, ...closedOn.map((place) => `closed on ${place}`), ...(kept ? [`kept until ${until}`] : [])].join(
    ', ',
  );
}

const cellsOf = (route: AuditedRoute): string[] => [
  route.open ? 'OPEN' : route.public ? 'guarded' : 'internal',
  `${route.host || '(any host)'}${route.match}`,
  `${route.namespace}/${route.ingress}`,
  `${route.listeners?.join(', ') ?? ''}${route.balancers ? ` on ALB ${route.balancers.join(', ')}` : ''}`,
  notesOf(route),
];

function reportLines(shown: AuditedRoute[], all: AuditedRoute[]): Line[] {
  const byHeading = new Map<string, AuditedRoute[]>();
  for (const route of shown) {
    const heading = `Group ${route.group} (${describeReach(route)})`;
    if (!byHeading.get(heading)?.push(route)) byHeading.set(heading, [route]);
  }
  const tables = [...byHeading].flatMap(([heading, routes]): Line[] => {
    const [header = '', ...rows] = aligned([
      ['REACH', 'ROUTE', 'OWNER', 'LISTENERS', 'GUARDS'],
      ...routes.map(cellsOf),
    ]);
    return [
      { text: heading, style: 'bold' },
      { text: header, style: 'dim' },
      ...rows.map((text, at): Line => ({ text, style: routes[at]?.open ? 'yellow' : undefined })),
      { text: '' },
    ];
  });
  const open = all.filter((route) => route.open).length;
  const internal = all.filter((route) => !route.public).length;
  const total = `${pluralize(all.length, 'route')}: ${open} open to the internet, ${all.length - open - internal} public and guarded, ${internal} internal.`;
  return [...tables, { text: total, style: 'bold' }];
}

async function audit(bare: string[], options: Options, command: Command): Promise<void> {
  const paths = [...bare, ...(options.filename ?? [])];
  if (paths.length === 0 && !options.cluster) throw new InputError('give files with -f, or --cluster');
  const { manifests, live } = await readInput(paths, options, command);
  const { cluster, results, inferred } = admitAll(manifests, live);
  const missing = results.filter((result) => !result.allowed || isSkipped(result)).length;
  if (missing > 0)
    warn(
      `${pluralize(missing, 'Ingress is', 'Ingresses are')} refused or in no group, and not listed; braid check says why`,
    );
  if (inferred) warn('the input has no IngressGroup, so the groups and their schemes are inferred from annotations');
  if (live && !live.services) warn('Services cannot be listed, so a login that is set on one is not shown');

  const before = live && clusterOf(live);
  const all = auditRoutes(cluster, (group) => (before ? routeOwnersByStatus(before, group) : new Map()));
  const routes = options.open ? all.filter(({ open }) => open) : all;
  if (options.output === 'json') printJson({ routes });
  else printLines(reportLines(routes, all));
}

export const auditCommand = (): Command =>
  withKubeOptions(new Command('audit'))
    .summary('say who can reach each route')
    .description('List every served route with its scheme, accelerator, listeners and guards. Writes nothing.')
    .usage('[-f <path...>] [--cluster] [options]')
    .argument('[path...]', 'the same as -f')
    .option('-f, --filename <path...>', PATHS)
    .option('--cluster', 'audit what is live, with any files over it')
    .option('--open', 'list only the routes that are public and have no guard')
    .addOption(excludeOption())
    .addOption(namespaceOption())
    .addOption(outputOption())
    .addHelpText('after', examples('braid audit --cluster --open', 'braid audit -f platform/ teams/ -o json'))
    .action(audit);

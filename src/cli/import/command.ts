// `braid import`: prints IngressGroups for the Ingresses of other controllers, with notes on what will change.
import { Command } from 'commander';
import { dump } from 'js-yaml';
import { type KubeOptions, inCluster, withKubeOptions } from '../live.ts';
import { PATHS, examples, namespaceOption, outputOption } from '../options.ts';
import { type Line, printJson, printLines, warn } from '../terminal.ts';
import type { Note } from './draft.ts';

interface Proposal {
  groups: { metadata: { name: string } }[];
  notes: Note[];
}

interface Options extends KubeOptions {
  admissionOnly?: boolean;
  filename?: string[];
  namespace: string;
  nginxConfig?: string;
  output: 'yaml' | 'json';
}

/** `printLines` escapes line breaks, so a tenant's text cannot leave its comment. */
const comment = ({ kind, ingress, field, code, message, outcome }: Note): Line => ({
  text: `# ${[kind, ingress, field, code, message].filter(Boolean).join(': ')}`,
  style:
    kind === 'refused' || outcome === 'cannot move'
      ? 'red'
      : ['source', 'sharing'].includes(kind) || outcome === 'same'
        ? 'dim'
        : 'yellow',
});

/** `printLines` also escapes invisible characters, which YAML reads back only between double quotes. */
function yamlOf(value: object): Line[] {
  const forceQuotes = /\p{Cf}/u.test(JSON.stringify(value));
  const yaml = dump(value, { lineWidth: -1, noRefs: true, quotingType: '"', forceQuotes });
  return yaml
    .trimEnd()
    .split('\n')
    .map((text) => ({ text }));
}

function render({ groups, notes }: Proposal): Line[] {
  const about = (name?: string): Line[] => notes.filter(({ group }) => group === name).map(comment);
  return [...about(), ...groups.flatMap((group) => [{ text: '---' }, ...about(group.metadata.name), ...yamlOf(group)])];
}

async function servedGroups(paths: string[], options: Options): Promise<Proposal> {
  const [{ inventoryOfCluster, inventoryOfFiles }, { propose }] = await Promise.all([
    import('./inventory.ts'),
    import('./proposal.ts'),
  ]);
  return propose(
    await (paths.length > 0
      ? inventoryOfFiles(paths, options.namespace, options.nginxConfig)
      : inCluster(options, (session) => inventoryOfCluster(session, options.nginxConfig))),
  );
}

async function admissionOnlyGroups(paths: string[], options: Options): Promise<Proposal> {
  const [{ coveredInCluster, coveredInFiles }, { proposeAdmissionOnly }] = await Promise.all([
    import('./covered-objects.ts'),
    import('./admission-only.ts'),
  ]);
  return proposeAdmissionOnly(
    await (paths.length > 0 ? coveredInFiles(paths, options.namespace) : inCluster(options, coveredInCluster)),
  );
}

async function importGroups(given: string[], options: Options): Promise<void> {
  const paths = [...given, ...(options.filename ?? [])];
  const proposal = await (options.admissionOnly ? admissionOnlyGroups : servedGroups)(paths, options);
  if (proposal.groups.length === 0) warn('found nothing to import');
  if (options.output === 'json') printJson(proposal);
  else printLines(render(proposal));
}

export const importCommand = (): Command =>
  withKubeOptions(new Command('import'))
    .summary("write IngressGroups for another controller's Ingresses")
    .description(
      "Write IngressGroups for the Ingresses of ingress-nginx, the AWS Load Balancer Controller, ingress-merge, zalando's controller and GKE, and say for each whether it is served the same, differs or cannot move. Changes nothing.",
    )
    .argument('[path...]', `${PATHS}; default: the cluster`)
    .option('-f, --filename <path...>', 'the same as path')
    .option('--admission-only', 'write groups that only judge, for every ingress class and Gateway')
    .option('--nginx-config <namespace/name>', "ingress-nginx's ConfigMap; default: found by its label")
    .addOption(namespaceOption())
    .addOption(outputOption(['yaml', 'json']))
    .addHelpText(
      'after',
      examples(
        'braid import --context prod > groups.yaml',
        'braid import platform/ teams/ -o json',
        'braid import --admission-only | kubectl apply -f -',
      ),
    )
    .action(importGroups);

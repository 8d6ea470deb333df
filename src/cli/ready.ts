// `braid ready`: says whether a cluster on a shared ALB is ready to take its share of the requests. It reads only the
// group, whose status has what every member has written in the rules' tags.
import { Command } from 'commander';
import { type Group, readyOf } from '../group/group.ts';
import { listOf, quote } from '../group/problems.ts';
import type { GroupStatus } from '../group/status.ts';
import { GROUPS } from '../kube/resources.ts';
import { groupSchema } from '../registry.ts';
import { albSettingsOf, hasAlb } from '../targets/alb/settings.ts';
import { InputError } from './input/error.ts';
import { inCluster, type KubeOptions, withKubeOptions } from './live.ts';
import { type CommonOptions, examples, outputOption } from './options.ts';
import { EXIT_CODE, type Line, printJson, printLines } from './terminal.ts';

interface Options extends KubeOptions, Pick<CommonOptions, 'output'> {
  member?: string;
}

type Member = NonNullable<GroupStatus['shared']>['members'][number];
type RouteList = NonNullable<Member['missing']>;

const NONE: RouteList = { count: 0, routes: [] };

/** The reasons why the status cannot show that the member is ready, whatever its routes. */
function doubtsAbout(group: Group, member: Member | undefined, wanted: string): string[] {
  const ready = readyOf(group);
  const members = listOf((group.status?.shared?.members ?? []).map(({ cluster }) => cluster));
  const doubts: string[] = [];
  if (ready?.observedGeneration !== group.metadata.generation)
    doubts.push("Braid has not reported on the group's present spec.");
  else if (ready.status !== 'True') doubts.push(`The group is not ready (${ready.reason}): ${ready.message}`);
  if (!member) doubts.push(`Cluster ${wanted} is not on the shared ALB${members && `, whose members are ${members}`}.`);
  else if (!member.missing) doubts.push('The controller is of a release that does not compare the members.');
  return doubts;
}

function readinessOf(group: Group, cluster: string | undefined) {
  const member = group.status?.shared?.members.find((each) => (cluster ? each.cluster === cluster : each.local));
  const problems = doubtsAbout(group, member, cluster ? quote(cluster) : 'of this context');
  const { missing = NONE, unhealthy = NONE } = member ?? {};
  return {
    group: group.metadata.name,
    cluster: member?.cluster ?? cluster ?? null,
    weight: member?.weight ?? null,
    ready: problems.length + missing.count + unhealthy.count === 0,
    problems,
    missing,
    unhealthy,
  };
}

function listLines(title: string, { count, routes }: RouteList): Line[] {
  const more = count > routes.length ? [`and ${count - routes.length} more`] : [];
  return count === 0
    ? []
    : [{ text: `  ${title}:` }, ...[...routes, ...more].map((route) => ({ text: `    ${route}` }))];
}

async function reportReadiness(name: string, options: Options): Promise<void> {
  const groups = await inCluster(options, (session) => session.list(GROUPS, groupSchema));
  if (!groups)
    throw new InputError(
      'cannot list IngressGroups. Check that Braid is installed, and ask for the ClusterRole braid:viewer',
    );
  const group = groups.find(({ metadata }) => metadata.name === name);
  if (!group) throw new InputError(`the cluster has no group ${quote(name)}`);
  if (!group.status?.shared && !(hasAlb(group) && albSettingsOf(group).shared))
    throw new InputError(`group ${quote(name)} has no shared ALB, so it has no members to compare; see braid status`);
  const readiness = readinessOf(group, options.member);
  const { cluster, weight, ready, problems, missing, unhealthy } = readiness;
  process.exitCode = ready ? EXIT_CODE.ok : EXIT_CODE.refused;
  if (options.output === 'json') {
    printJson(readiness);
    return;
  }
  const subject = `${cluster ? `Cluster ${cluster}` : 'This cluster'}${weight === null ? '' : ` (weight ${weight})`}`;
  printLines([
    {
      text: `${subject} is ${ready ? '' : 'not '}ready for the requests of group ${name}.`,
      style: ready ? 'green' : 'red',
    },
    ...problems.map((problem) => ({ text: `  ${problem}` })),
    ...listLines('It lacks these routes, or disagrees with the member that serves them', missing),
    ...listLines('It has no healthy target for these routes', unhealthy),
  ]);
}

export const readyCommand = (): Command =>
  withKubeOptions(new Command('ready'))
    .summary('say whether a cluster on a shared ALB is ready to take its share')
    .description(
      'Exit with 0 if the cluster serves every route of the shared ALB from a healthy backend, and with 1 if not.',
    )
    .argument('<group>', 'the IngressGroup')
    .option('--member <cluster>', 'the cluster to ask about; default: the one that the context leads to')
    .addOption(outputOption())
    .addHelpText('after', examples('braid ready public --context green', 'braid ready public --member green -o json'))
    .action(reportReadiness);

// Makes a plan whose AWS steps start from the real ALBs, where the user's credentials can read them.
import type { Cluster } from '../../core/cluster.ts';
import type { Group } from '../../group/group.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { type AwsStep, balancerNumbersOf, definitionOn, stepsFromSnapshot } from '../../targets/alb/preview.ts';
import { albSettingsOf, hasAlb } from '../../targets/alb/settings.ts';
import { type AlbSnapshot, withServingAlbs } from '../../targets/alb/snapshot.ts';
import { diffClusters, type GroupDiff } from './diff.ts';

/** A group's ALBs, by number. */
type Snapshots = Map<number, AlbSnapshot>;

/** Adds the ALBs that `snapshots` lacks, one at a time, to stay within AWS's request rates. Says why if one cannot be read. */
async function readInto(snapshots: Snapshots, group: Group, numbers: number[]): Promise<string | undefined> {
  const { openAlb } = await import('../../targets/alb/snapshot.io.ts');
  for (const number of numbers.filter((each) => !snapshots.has(each))) {
    const alb = await openAlb(group, number);
    if ('unread' in alb) return alb.unread;
    snapshots.set(number, alb.snapshot);
  }
  return undefined;
}

async function withLiveAlb(diff: GroupDiff, snapshots: Snapshots = new Map()): Promise<GroupDiff> {
  const deployed = diff.before?.definition;
  const after = diff.table.definition;
  if (!deployed || !hasAlb(deployed.group) || !hasAlb(after.group) || !deployed.group.status?.aws) return diff;
  if (albSettingsOf(deployed.group).shared)
    return { ...diff, awsUnread: 'its rules depend on the other clusters that share it' };
  const numbers = balancerNumbersOf(after);
  const awsUnread = await readInto(snapshots, deployed.group, numbers);
  if (awsUnread) return { ...diff, awsUnread };
  const awsSteps: AwsStep[] = [];
  const drift: AwsStep[] = [];
  for (const [number, snapshot] of [...snapshots].filter(([each]) => numbers.includes(each))) {
    awsSteps.push(...stepsFromSnapshot(snapshot, deployed, after, number));
    if (definitionOn(deployed, number)) drift.push(...stepsFromSnapshot(snapshot, deployed, deployed, number));
  }
  return { ...diff, awsSteps, drift };
}

/** Reads the ALBs of the groups in which a host has moved. Only the rules show which of its routes the old ALB has. */
async function readDrainingGroups(groups: Group[]): Promise<Map<string, Snapshots>> {
  const byGroup = new Map<string, Snapshots>();
  for (const group of groups) {
    const balancers = group.status?.balancers ?? [];
    if (!balancers.some(({ draining }) => draining)) continue;
    const snapshots: Snapshots = new Map();
    const numbers = balancers.map(({ number }) => number);
    const whyUnread = await readInto(snapshots, group, numbers);
    if (whyUnread === undefined) byGroup.set(group.metadata.name, snapshots);
  }
  return byGroup;
}

export async function diffWithLiveAlbs(live: Cluster<Ingress>, next: Cluster<Ingress>): Promise<GroupDiff[]> {
  const read = await readDrainingGroups(live.groups());
  const diffs = diffClusters(live, next, (name, owners) => {
    const snapshots = read.get(name);
    return snapshots ? withServingAlbs(owners, snapshots) : owners;
  });
  const result: GroupDiff[] = [];
  for (const diff of diffs) result.push(await withLiveAlb(diff, read.get(diff.table.name)));
  return result;
}

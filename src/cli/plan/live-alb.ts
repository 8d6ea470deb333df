// Replaces the AWS steps of a plan with those from the real ALB, where the user's credentials can read it.
import { type AwsStep, balancerNumbersOf, definitionOn, stepsFromSnapshot } from '../../targets/alb/preview.ts';
import { albSettingsOf, hasAlb } from '../../targets/alb/settings.ts';
import type { GroupDiff } from './diff.ts';

async function withLiveAlb(diff: GroupDiff): Promise<GroupDiff> {
  const deployed = diff.before?.definition;
  const after = diff.table.definition;
  if (!deployed || !hasAlb(deployed.group) || !hasAlb(after.group) || !deployed.group.status?.aws) return diff;
  if (albSettingsOf(deployed.group).shared)
    return { ...diff, awsUnread: 'its rules depend on the other clusters that share it' };
  const { openAlb } = await import('../../targets/alb/snapshot.io.ts');
  const awsSteps: AwsStep[] = [];
  const drift: AwsStep[] = [];
  for (const number of balancerNumbersOf(after)) {
    const alb = await openAlb(deployed.group, number);
    if ('unread' in alb) return { ...diff, awsUnread: alb.unread };
    awsSteps.push(...stepsFromSnapshot(alb.snapshot, deployed, after, number));
    if (definitionOn(deployed, number)) drift.push(...stepsFromSnapshot(alb.snapshot, deployed, deployed, number));
  }
  return { ...diff, awsSteps, drift };
}

/** Reads one ALB at a time, to stay within AWS's request rates. */
export async function withLiveAlbs(diffs: GroupDiff[]): Promise<GroupDiff[]> {
  const result: GroupDiff[] = [];
  for (const diff of diffs) result.push(await withLiveAlb(diff));
  return result;
}

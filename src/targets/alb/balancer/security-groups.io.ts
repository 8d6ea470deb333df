// Controls who can connect to the load balancer. It always has the managed security group, which Braid creates, and it
// may have custom ones, which the group names in `spec.alb.securityGroups`.
import { listOf } from '../../../group/problems.ts';
import { MaxResults, readAll } from '../aws/batches.ts';
import { required } from '../aws/errors.ts';
import { fromTags, toTags } from '../aws/tags.io.ts';
import { SOON_MS } from '../delays.ts';
import { holderTags, securityGroupName } from '../ownership-tags.ts';
import { albSettingsOf } from '../settings.ts';
import { identityTags } from './cluster-identity.ts';
import { authorizeMissing, desiredPermissions, revokeSurplus } from './ip-permissions.io.ts';
import { includesAll, permissionsBeforeRules } from './ip-permissions.ts';
import type { LiveLoadBalancer, LiveSecurityGroup } from './live.ts';
import type { NotReadyReason } from './not-ready-reason.ts';
import { readLoadBalancer } from './observe.io.ts';
import {
  isSharing,
  otherMembers,
  otherPrimary,
  type ReconcileContext,
  reportStuck,
  tryChange,
} from './reconcile-context.io.ts';
import { setByBraid, withRecord } from './records.ts';
import { writeRecord } from './tags-and-attributes.io.ts';

export async function ensureManagedSecurityGroup(context: ReconcileContext, vpcId: string): Promise<LiveSecurityGroup> {
  const { aws, scope, live, group, clusterUid } = context;
  const existing = live.securityGroups.find((securityGroup) => securityGroup.vpcId === vpcId);
  if (existing) return existing;
  const name = securityGroupName(scope);
  const tags = {
    ...withRecord(albSettingsOf(group).tags),
    ...holderTags(scope),
    ...identityTags(scope, {}, clusterUid),
  };
  const { GroupId } = await aws.write('CreateSecurityGroup', { securityGroup: name, vpcId }, ({ ec2 }) =>
    ec2.createSecurityGroup({
      GroupName: name,
      Description: `Braid: load balancer ${scope.loadBalancer}`,
      VpcId: vpcId,
      TagSpecifications: [{ ResourceType: 'security-group', Tags: toTags(tags) }],
    }),
  );
  const created = { id: required(GroupId, "the security group's id"), vpcId, ours: true, permissions: [], tags };
  live.securityGroups.push(created);
  return created;
}

/** Finds the IDs of the custom security groups. An entry is an ID or a group name, or failing those a `Name` tag. */
export async function resolveCustomSecurityGroups(
  { aws, group, cache }: ReconcileContext,
  vpcId: string,
): Promise<string[] | NotReadyReason> {
  const names = albSettingsOf(group).securityGroups ?? [];
  if (names.length === 0) return [];
  const cacheKey = JSON.stringify([vpcId, names]);
  const matches = await cache.securityGroupIds.get(cacheKey, async () => {
    const inVpc = await readAll(
      aws,
      ({ ec2 }) => ec2.paginateDescribeSecurityGroups({ Filters: [{ Name: 'vpc-id', Values: [vpcId] }], MaxResults }),
      (page) => page.SecurityGroups,
    );
    return names.map((name) => {
      const exact = inVpc.filter(({ GroupId, GroupName }) => GroupId === name || GroupName === name);
      const found = exact.length > 0 ? exact : inVpc.filter(({ Tags }) => fromTags(Tags).Name === name);
      return found.flatMap(({ GroupId }) => GroupId ?? []);
    });
  });
  const unresolved = names.filter((_, index) => matches[index]?.length !== 1);
  if (unresolved.length === 0) return [...new Set(matches.flat())];
  cache.securityGroupIds.forget(cacheKey);
  return {
    reason: 'NoSecurityGroup',
    message: `Correct spec.alb.securityGroups: ${vpcId} has no security group, or several, by the id or name ${listOf(unresolved)}.`,
  };
}

/**
 * Attaches these security groups and those of the other members. SetSecurityGroups replaces the whole list and the last
 * writer wins, so on a shared load balancer the result is read back.
 */
export async function setSecurityGroups(
  context: ReconcileContext,
  balancer: LiveLoadBalancer,
  ids: string[],
): Promise<void> {
  const { aws, scope, live, report } = context;
  const securityGroups = [...new Set([...ids, ...Array.from(live.memberSecurityGroups.values(), ({ id }) => id)])];
  await aws.write('SetSecurityGroups', { securityGroups }, ({ elb }) =>
    elb.setSecurityGroups({ LoadBalancerArn: balancer.arn, SecurityGroups: securityGroups }),
  );
  const fresh = isSharing(context) ? await readLoadBalancer(aws, scope) : undefined;
  balancer.securityGroups = fresh?.securityGroups ?? securityGroups;
  if (!areAttached(balancer, securityGroups)) report.recheckIn(SOON_MS);
}

const areAttached = (balancer: LiveLoadBalancer, ids: string[]): boolean =>
  ids.every((id) => balancer.securityGroups.includes(id));

/**
 * A secondary member copies the primary's rules to its managed security group, and then attaches that. It may have
 * rules to revoke even before it joins, if it opened ports while it was trying to create the load balancer itself.
 */
async function syncAsSecondary(
  context: ReconcileContext,
  balancer: LiveLoadBalancer,
  managed: LiveSecurityGroup,
): Promise<void> {
  const desired = desiredPermissions(context, managed);
  await tryChange(context, 'open ports', () => authorizeMissing(context, managed, desired));
  await revokeSurplus(context, managed, desired);
  if (areAttached(balancer, [managed.id])) return;
  if (managed.hasOtherRules || !includesAll(desired, managed.permissions)) {
    const message = `Security group ${managed.id} admits clients that ${otherPrimary(context)} does not, so it is not attached. Remove those rules.`;
    reportStuck(context, { reason: 'SettingsDiffer', message });
    return;
  }
  await tryChange(context, 'attach the security group', () =>
    setSecurityGroups(context, balancer, [...balancer.securityGroups, managed.id]),
  );
}

/** Attaches the managed and the custom security groups. Detaches only custom ones that Braid attached earlier. */
async function attach(
  context: ReconcileContext,
  balancer: LiveLoadBalancer,
  managedId: string,
  customIds: string[],
): Promise<void> {
  const attached = balancer.securityGroups;
  const previousIds = setByBraid(balancer.tags, 'security-groups', attached);
  const desired = [...new Set([...attached.filter((id) => !previousIds.includes(id)), managedId, ...customIds])];
  function checkDrift(): void {
    // Members that attach their security groups at the same moment undo each other's writes, and that is not drift.
    if (otherMembers(context).length > 0) return;
    const message = 'A security group had been detached from the load balancer, and was attached again.';
    context.drift.check(message, areAttached(balancer, [managedId, ...customIds]), customIds.join());
  }
  checkDrift();
  if (desired.length !== attached.length || !areAttached(balancer, desired)) {
    await writeRecord(context, balancer, 'security-groups', [...previousIds, ...customIds]);
    await setSecurityGroups(context, balancer, desired);
    checkDrift();
  }
  await writeRecord(context, balancer, 'security-groups', customIds);
}

/**
 * Makes the load balancer admit the clients that the group asks for. The ranges are a guard, so they narrow before the
 * listeners' rules are written, and widen only afterwards. Braid cannot compare ranges with custom security groups, so
 * a move from one to the other is made at once, unless it opens the load balancer to everybody.
 */
export async function syncSecurityGroups(
  context: ReconcileContext,
  balancer: LiveLoadBalancer,
  stage: 'before the rules' | 'after the rules',
): Promise<void> {
  const { group, live, drift } = context;
  const managed = await ensureManagedSecurityGroup(context, balancer.vpcId);
  if (otherPrimary(context)) return syncAsSecondary(context, balancer, managed);

  const attachedCustomIds = setByBraid(balancer.tags, 'security-groups', balancer.securityGroups);
  const movesToRanges = attachedCustomIds.length > 0 && albSettingsOf(group).inboundCidrs !== undefined;
  const desired = desiredPermissions(context, managed);
  const listenerPorts = live.listeners.filter(({ ours }) => ours).map(({ port }) => port);
  const desiredNow =
    stage === 'after the rules' || movesToRanges
      ? desired
      : permissionsBeforeRules(managed.permissions, desired, listenerPorts);
  const hasAllRanges = () => includesAll(managed.permissions, desired);
  const repairMessage = `Inbound rules had been removed from security group ${managed.id}, and were added again.`;
  drift.check(repairMessage, hasAllRanges());
  await tryChange(context, 'open ports', () => authorizeMissing(context, managed, desiredNow));
  drift.check(repairMessage, hasAllRanges());

  // So that no client is shut out, the old custom security groups stay until their replacement is in place.
  const custom = await resolveCustomSecurityGroups(context, balancer.vpcId);
  if ('reason' in custom) reportStuck(context, custom);
  const customIds = 'reason' in custom || !hasAllRanges() ? attachedCustomIds : custom;
  await tryChange(context, 'attach the security groups', () => attach(context, balancer, managed.id, customIds));
  // Likewise, the old ranges stay until the custom security groups are attached.
  if ('reason' in custom || !areAttached(balancer, custom)) return;
  await revokeSurplus(context, managed, desiredNow);
}

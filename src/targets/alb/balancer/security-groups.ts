// The security group that Braid manages, and the group's own.
import { listOf } from '../../../policy/problems.ts';
import { MaxResults, allPages } from '../aws/batches.ts';
import { required, unless } from '../aws/errors.ts';
import { fromTags, toTags } from '../aws/tags.ts';
import type { LiveLoadBalancer, LiveSecurityGroup, Opening } from '../model/balancer/live.ts';
import { openingsOf, without } from '../model/balancer/openings.ts';
import { recorded, withRecord } from '../model/balancer/records.ts';
import type { Obstacle } from '../model/balancer/site.ts';
import { SOON_MS, UNFINISHED_MS } from '../model/delays.ts';
import { holderTags, isOurs, resourceTags, securityGroupName } from '../model/marks.ts';
import { readLoadBalancer } from './observe.ts';
import { record } from './tagging.ts';
import { type Work, attempt, complain, isSharing, seniorIn } from './work.ts';

export async function managedGroup({ aws, scope, live, group }: Work, vpcId: string): Promise<LiveSecurityGroup> {
  const existing = live.securityGroups.find((each) => each.vpcId === vpcId);
  if (existing) return existing;
  const name = securityGroupName(scope);
  const tags = { ...withRecord(group.spec.alb?.tags), ...resourceTags(scope) };
  const { GroupId } = await aws.write('CreateSecurityGroup', { securityGroup: name, vpcId }, ({ ec2 }) =>
    ec2.createSecurityGroup({
      GroupName: name,
      Description: `Braid: load balancer ${scope.loadBalancer}`,
      VpcId: vpcId,
      TagSpecifications: [{ ResourceType: 'security-group', Tags: toTags(tags) }],
    }),
  );
  const made = { id: required(GroupId, "the security group's id"), vpcId, ours: true, openings: [], tags };
  live.securityGroups.push(made);
  return made;
}

/**
 * A later member admits just whom the earliest does. Security groups add up, so more would widen access, and less
 * would shut clients out when the earliest leaves.
 */
function wantedOpenings(work: Work, managed: LiveSecurityGroup): Opening[] {
  const senior = seniorIn(work);
  if (!senior) return openingsOf(work.group);
  const isAttached = work.live.loadBalancer?.securityGroups.includes(managed.id);
  return work.live.peers.get(senior)?.openings ?? (isAttached ? managed.openings : []);
}

export async function openPorts(work: Work, managed: LiveSecurityGroup): Promise<void> {
  const { aws, scope } = work;
  for (const { port, cidr } of without(wantedOpenings(work, managed), managed.openings)) {
    const range = cidr.includes(':') ? { Ipv6Ranges: [{ CidrIpv6: cidr }] } : { IpRanges: [{ CidrIp: cidr }] };
    await unless(
      ['InvalidPermission.Duplicate'],
      aws.write('AuthorizeSecurityGroupIngress', { securityGroup: managed.id, port, cidr }, ({ ec2 }) =>
        ec2.authorizeSecurityGroupIngress({
          GroupId: managed.id,
          IpPermissions: [{ IpProtocol: 'tcp', FromPort: port, ToPort: port, ...range }],
          TagSpecifications: [{ ResourceType: 'security-group-rule', Tags: toTags(holderTags(scope)) }],
        }),
      ),
    );
    managed.openings.push({ port, cidr });
  }
}

/** The ids of `spec.alb.securityGroups`. */
export async function ownGroups({ aws, group, details }: Work, vpcId: string): Promise<string[] | Obstacle> {
  const names = group.spec.alb?.securityGroups ?? [];
  if (names.length === 0) return [];
  const key = ['security groups', vpcId, names];
  const Filters = [{ Name: 'vpc-id', Values: [vpcId] }];
  const matches = await details.recall(key, async () => {
    const all = await allPages(
      (NextToken) => aws.read(({ ec2 }) => ec2.describeSecurityGroups({ Filters, NextToken, MaxResults })),
      (page) => page.SecurityGroups,
    );
    return names.map((name) => {
      const exact = all.filter(({ GroupId, GroupName }) => GroupId === name || GroupName === name);
      const found = exact.length > 0 ? exact : all.filter(({ Tags }) => fromTags(Tags).Name === name);
      return found.flatMap(({ GroupId }) => GroupId ?? []);
    });
  });
  const unclear = names.filter((_, index) => matches[index]?.length !== 1);
  if (unclear.length === 0) return [...new Set(matches.flat())];
  details.forget(key);
  return {
    reason: 'NoSecurityGroup',
    message: `Correct spec.alb.securityGroups: ${vpcId} has no security group, or several, by the id or name ${listOf(unclear)}.`,
  };
}

/** The last writer wins, so each write has every member's security group in it, and is read back. */
export async function setGroups(work: Work, balancer: LiveLoadBalancer, ids: string[]): Promise<void> {
  const { aws, scope, live, report } = work;
  const securityGroups = [...new Set([...ids, ...Array.from(live.peers.values(), ({ id }) => id)])];
  await aws.write('SetSecurityGroups', { securityGroups }, ({ elb }) =>
    elb.setSecurityGroups({ LoadBalancerArn: balancer.arn, SecurityGroups: securityGroups }),
  );
  const fresh = isSharing(work) ? await readLoadBalancer(aws, scope) : undefined;
  balancer.securityGroups = fresh?.securityGroups ?? securityGroups;
  if (securityGroups.some((id) => !balancer.securityGroups.includes(id))) report.recheckIn(SOON_MS);
}

/** All that a later member does to the security groups. It may have opened ports while trying to be the first. */
export async function followGroups(work: Work, balancer: LiveLoadBalancer, managed: LiveSecurityGroup): Promise<void> {
  await attempt(work, 'open ports', () => openPorts(work, managed));
  await closePorts(work, balancer);
  if (balancer.securityGroups.includes(managed.id)) return;
  if (without(managed.openings, wantedOpenings(work, managed)).length > 0) {
    const message = `Security group ${managed.id} admits clients that ${seniorIn(work)} does not, so it is not attached. Remove those rules.`;
    return complain(work, { reason: 'SettingsDiffer', message });
  }
  await attempt(work, 'attach the security group', () =>
    setGroups(work, balancer, [...balancer.securityGroups, managed.id]),
  );
}

/** Those that somebody else attached stay. */
export async function attachGroups(work: Work, balancer: LiveLoadBalancer, managed: string, own: string[]) {
  const attached = balancer.securityGroups;
  const ours = recorded(balancer.tags, 'security-groups', attached);
  const securityGroups = [...new Set([...attached.filter((id) => !ours.includes(id)), managed, ...own])];
  if (securityGroups.length !== attached.length || securityGroups.some((id) => !attached.includes(id))) {
    await record(work, balancer, 'security-groups', [...ours, ...own]);
    await setGroups(work, balancer, securityGroups);
  }
  await record(work, balancer, 'security-groups', own);
}

/** Revokes the rules that Braid made and no longer wants, but not before the group's own security groups take over. */
export async function closePorts(work: Work, balancer: LiveLoadBalancer): Promise<void> {
  const { aws, scope, live, details } = work;
  const managed = required(
    live.securityGroups.find(({ vpcId }) => vpcId === balancer.vpcId),
    'the security group',
  );
  const wanted = wantedOpenings(work, managed);
  const surplus = without(managed.openings, wanted);
  if (surplus.length === 0) return;
  const own = seniorIn(work) ? [] : await ownGroups(work, balancer.vpcId);
  if ('reason' in own || own.some((id) => !balancer.securityGroups.includes(id))) return;

  const key = ['inbound rules', managed.id, surplus];
  const Filters = [{ Name: 'group-id', Values: [managed.id] }];
  const rules = await details.recall(key, () =>
    allPages(
      (NextToken) => aws.read(({ ec2 }) => ec2.describeSecurityGroupRules({ Filters, NextToken, MaxResults })),
      (page) => page.SecurityGroupRules,
    ),
  );
  const ours = rules
    .filter(({ IsEgress, Tags }) => !IsEgress && isOurs(scope, fromTags(Tags)))
    .map((rule) => ({
      id: required(rule.SecurityGroupRuleId, "a rule's id"),
      port: rule.FromPort ?? 0,
      cidr: rule.CidrIpv4 ?? rule.CidrIpv6 ?? '',
    }));
  const closing = without(ours, wanted);
  if (closing.length === 0) return;
  details.forget(key);
  await attempt(work, 'close ports', async () => {
    await aws.write('RevokeSecurityGroupIngress', { securityGroup: managed.id, rules: closing }, ({ ec2 }) =>
      ec2.revokeSecurityGroupIngress({ GroupId: managed.id, SecurityGroupRuleIds: closing.map(({ id }) => id) }),
    );
    managed.openings = without(managed.openings, closing);
    // At the quota of rules, that made room.
    if (without(wanted, managed.openings).length > 0) work.report.recheckIn(UNFINISHED_MS);
  });
}

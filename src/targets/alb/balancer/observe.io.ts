// Reads a group's load balancer, listeners, security groups and subnets. Each read gives a whole answer or throws.
import type * as Ec2 from '@aws-sdk/client-ec2';
import type * as Elb from '@aws-sdk/client-elastic-load-balancing-v2';
import { MaxResults, PageSize, readAll } from '../aws/batches.ts';
import type { AwsClient } from '../aws/client.io.ts';
import { ignoreCodes, required } from '../aws/errors.ts';
import { fromTags, withTags } from '../aws/tags.io.ts';
import { holderOf, isOfGroup, isOurs, type Scope, securityGroupName, type Tags } from '../ownership-tags.ts';
import { fromListener } from './listener-settings.ts';
import type { Live, LiveLoadBalancer, LiveSecurityGroup } from './live.ts';
import { otherMembersOf } from './membership.ts';
import type { Subnet } from './placement.ts';

export const fromLoadBalancer = (balancer: Elb.LoadBalancer, tags: Tags): LiveLoadBalancer => ({
  arn: required(balancer.LoadBalancerArn, "the load balancer's ARN"),
  dnsName: balancer.DNSName ?? '',
  scheme: balancer.Scheme ?? 'internet-facing',
  vpcId: required(balancer.VpcId, "the load balancer's VPC"),
  state: balancer.State?.Code ?? 'provisioning',
  stateReason: balancer.State?.Reason,
  subnets: (balancer.AvailabilityZones ?? []).flatMap(({ SubnetId }) => SubnetId ?? []),
  ipAddressType: balancer.IpAddressType ?? 'ipv4',
  securityGroups: balancer.SecurityGroups ?? [],
  tags,
});

async function describeByName(aws: AwsClient, scope: Scope): Promise<Elb.LoadBalancer[]> {
  const answer = await ignoreCodes(
    ['LoadBalancerNotFound'],
    aws.read(({ elb }) => elb.describeLoadBalancers({ Names: [scope.loadBalancer] })),
  );
  return answer?.LoadBalancers ?? [];
}

export async function readLoadBalancer(aws: AwsClient, scope: Scope): Promise<LiveLoadBalancer | undefined> {
  const [found] = await withTags(aws, await describeByName(aws, scope), (balancer) => balancer.LoadBalancerArn);
  return found && fromLoadBalancer(found.item, found.tags);
}

/** Also reads the listeners that Braid did not make, because their rules count toward the ALB's quota. */
export async function readWithListeners(
  aws: AwsClient,
  scope: Scope,
): Promise<Pick<Live, 'loadBalancer' | 'listeners'>> {
  const [balancer] = await describeByName(aws, scope);
  if (!balancer) return { listeners: [] };
  const { LoadBalancerArn } = balancer;
  const described = await readAll(
    aws,
    ({ elb }) => elb.paginateDescribeListeners({ LoadBalancerArn, PageSize }),
    (page) => page.Listeners,
  );
  // One DescribeTags call serves both the load balancer and its listeners.
  const [taggedBalancer, ...taggedListeners] = await withTags<Elb.Listener>(
    aws,
    [{ LoadBalancerArn }, ...described],
    (resource) => resource.ListenerArn ?? LoadBalancerArn,
  );
  const loadBalancer = fromLoadBalancer(balancer, required(taggedBalancer, "the load balancer's tags").tags);
  const listeners = taggedListeners.map(({ item, arn, tags }) => ({
    ...fromListener(item),
    arn,
    tags,
    ours: isOfGroup(scope, tags),
  }));
  return { loadBalancer, listeners: isOfGroup(scope, loadBalancer.tags) ? listeners : [] };
}

const isOneTcpPort = ({ IpProtocol, FromPort, ToPort }: Ec2.IpPermission): boolean =>
  IpProtocol === 'tcp' && FromPort === ToPort;

function fromSecurityGroup(
  scope: Scope,
  { GroupId, VpcId, Tags, IpPermissions = [] }: Ec2.SecurityGroup,
): LiveSecurityGroup {
  const tags = fromTags(Tags);
  return {
    id: required(GroupId, "a security group's id"),
    vpcId: required(VpcId, "a security group's VPC"),
    ours: isOurs(scope, tags),
    tags,
    hasOtherRules: IpPermissions.some(
      (rule) => !isOneTcpPort(rule) || rule.UserIdGroupPairs?.length || rule.PrefixListIds?.length,
    ),
    permissions: IpPermissions.filter(isOneTcpPort).flatMap(
      ({ FromPort: port = 0, IpRanges = [], Ipv6Ranges = [] }) => [
        ...IpRanges.map(({ CidrIp: cidr = '' }) => ({ port, cidr })),
        ...Ipv6Ranges.map(({ CidrIpv6: cidr = '' }) => ({ port, cidr })),
      ],
    ),
  };
}

/** For each scope, the security groups that have the name of its managed one. */
async function readSecurityGroups(aws: AwsClient, scopes: Scope[]): Promise<LiveSecurityGroup[][]> {
  const Filters = [{ Name: 'group-name', Values: scopes.map(securityGroupName) }];
  const described = await readAll(
    aws,
    ({ ec2 }) => ec2.paginateDescribeSecurityGroups({ Filters, MaxResults }),
    (page) => page.SecurityGroups,
  );
  return scopes.map((scope) =>
    described
      .filter(({ GroupName }) => GroupName === securityGroupName(scope))
      .map((securityGroup) => fromSecurityGroup(scope, securityGroup)),
  );
}

/** For each scope, whether it has a managed security group. One call answers for all. */
export const findSecurityGroupOwners = async (aws: AwsClient, scopes: Scope[]): Promise<boolean[]> =>
  (await readSecurityGroups(aws, scopes)).map((found) => found.some(({ ours }) => ours));

/** Reads ELB and then EC2. `onLoadBalancer` is called between the two, so it runs even if EC2 fails. */
export async function readLive(
  aws: AwsClient,
  scope: Scope,
  onLoadBalancer?: (found: LiveLoadBalancer | undefined) => void,
): Promise<Live> {
  const { loadBalancer, listeners } = await readWithListeners(aws, scope);
  onLoadBalancer?.(loadBalancer);
  const memberScopes = otherMembersOf(scope, loadBalancer?.tags ?? {}).map(({ holder }) => {
    const [cluster = '', instance = ''] = holder.split('/');
    return { ...scope, cluster, instance };
  });
  const [securityGroups = [], ...ofMembers] = await readSecurityGroups(aws, [scope, ...memberScopes]);
  const memberSecurityGroups = new Map<string, LiveSecurityGroup>();
  for (const [index, member] of memberScopes.entries()) {
    const found = ofMembers[index]?.find(({ ours, vpcId }) => ours && vpcId === loadBalancer?.vpcId);
    if (found) memberSecurityGroups.set(holderOf(member), found);
  }
  return { loadBalancer, listeners, securityGroups, memberSecurityGroups };
}

/** An availability zone's name is its region's and one letter, as in `us-west-2a`. A Local Zone's has more: `us-west-2-lax-1a`. */
function kindOf({ OutpostArn, AvailabilityZone = '' }: Ec2.Subnet): Subnet['kind'] {
  if (OutpostArn) return 'outpost';
  return /^\D+\d+[a-z]$/.test(AvailabilityZone) ? 'zone' : 'local';
}

export async function readSubnets(aws: AwsClient, filters: Record<string, string[]>): Promise<Subnet[]> {
  const Filters = Object.entries(filters).map(([Name, Values]) => ({ Name, Values }));
  const subnets = await readAll(
    aws,
    ({ ec2 }) => ec2.paginateDescribeSubnets({ Filters, MaxResults }),
    (page) => page.Subnets,
  );
  return subnets.map((subnet) => ({
    id: required(subnet.SubnetId, "a subnet's id"),
    vpcId: required(subnet.VpcId, "a subnet's VPC"),
    zone: required(subnet.AvailabilityZone, "a subnet's zone"),
    kind: kindOf(subnet),
    freeAddresses: subnet.AvailableIpAddressCount ?? 0,
    tags: fromTags(subnet.Tags),
  }));
}

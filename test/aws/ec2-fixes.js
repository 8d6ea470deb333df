// Where moto's EC2 is more forgiving than AWS's. A fix is `(input, {pass, neighbours, state, settings}) => response`,
// and `pass(...omitted)` sends the call on to moto without the named parameters.
import { check, distinct } from './errors.js';
import { describeNetworkInterfaces } from './network-interfaces.js';

const ruleKey = (protocol, from, to, peer) => (protocol === '-1' ? `all ${peer}` : `${protocol} ${from} ${to} ${peer}`);

const askedKeys = (permission) =>
  [permission, ...['IpRanges', 'Ipv6Ranges', 'Groups', 'PrefixListIds'].flatMap((list) => permission[list] ?? [])]
    .map((peer) => peer.CidrIp ?? peer.CidrIpv6 ?? peer.PrefixListId ?? (peer !== permission && peer.GroupId))
    .filter(Boolean)
    .map((peer) => ruleKey(permission.IpProtocol, permission.FromPort, permission.ToPort, peer));

const authorize =
  (egress) =>
  async (input, { pass, neighbours, settings }) => {
    const present = (await neighbours.securityGroupRules(input.GroupId))
      .filter((rule) => rule.IsEgress === egress)
      .map((rule) => {
        const peer = rule.CidrIpv4 ?? rule.CidrIpv6 ?? rule.PrefixListId ?? rule.ReferencedGroupInfo?.GroupId;
        return ruleKey(rule.IpProtocol, rule.FromPort, rule.ToPort, peer);
      });
    const asked = (input.IpPermissions ?? [input]).flatMap(askedKeys);
    check(distinct(asked), 'The same permission must not appear multiple times', 'InvalidParameterValue');
    const duplicate = asked.find((key) => present.includes(key));
    check(!duplicate, `the specified rule "${duplicate}" already exists`, 'InvalidPermission.Duplicate');
    const fits = present.length + asked.length <= (settings.rulesPerSecurityGroup ?? Infinity);
    check(
      fits,
      'The maximum number of rules per security group has been reached.',
      'RulesPerSecurityGroupLimitExceeded',
    );
    for (const pair of (input.IpPermissions ?? []).flatMap(({ Groups = [] }) => Groups))
      await neighbours.standInFor(pair, input.GroupId);
    return pass();
  };

async function deleteSecurityGroup({ GroupId: id }, { pass, neighbours, state }) {
  const referenced = (await neighbours.securityGroups())
    .filter((group) => group.GroupId !== id)
    .flatMap((group) => [...(group.IpPermissions ?? []), ...(group.IpPermissionsEgress ?? [])])
    .some((permission) => permission.UserIdGroupPairs?.some((pair) => pair.GroupId === id));
  const attached = [...state.loadBalancers.values()].some(({ config }) => config.SecurityGroups.includes(id));
  check(!referenced && !attached, `resource ${id} has a dependent object`, 'DependencyViolation');
  return pass();
}

/** Where each outermost `<item>` starts and ends. */
function itemSpans(xml) {
  const spans = [];
  let depth = 0;
  for (const { 0: tag, index } of xml.matchAll(/<\/?item>/g)) {
    if (tag === '<item>' && depth === 0) spans.push({ start: index });
    depth += tag === '<item>' ? 1 : -1;
    if (depth === 0) spans.at(-1).end = index + tag.length;
  }
  return spans;
}

async function paged({ MaxResults, NextToken = 'from-0' }, { pass, settings }) {
  const valid = MaxResults === undefined || (MaxResults >= 5 && MaxResults <= 1000);
  check(valid, 'MaxResults must be between 5 and 1000', 'InvalidParameterValue');
  check(/^from-\d+$/.test(NextToken), `The token '${NextToken}' is not valid`, 'InvalidPaginationToken');
  const response = await pass('MaxResults', 'NextToken');
  const spans = itemSpans(response.body);
  if (spans.length === 0) return response;
  const first = Number(NextToken.slice('from-'.length));
  const next = first + Math.min(MaxResults ?? Infinity, settings.pageSize ?? Infinity);
  const items = spans.slice(first, next).map(({ start, end }) => response.body.slice(start, end));
  const token = next < spans.length ? `<nextToken>from-${next}</nextToken>` : '';
  const tail = response.body.slice(spans.at(-1).end).replace(/<\/\w+Response>/, `${token}$&`);
  return { ...response, body: response.body.slice(0, spans[0].start) + items.join('') + tail };
}

async function describeSubnets(input, context) {
  const response = await paged(input, context);
  let { body } = response;
  for (const { start, end } of itemSpans(body).toReversed()) {
    const item = body.slice(start, end);
    const { AvailabilityZone, OutpostArn } = context.settings.subnetPlaces[/<subnetId>([^<]+)/.exec(item)?.[1]] ?? {};
    const placed = item.replace(
      /<availabilityZone>([^<]*)<\/availabilityZone>/,
      (_, zone) =>
        `<availabilityZone>${AvailabilityZone ?? zone}</availabilityZone>${OutpostArn ? `<outpostArn>${OutpostArn}</outpostArn>` : ''}`,
    );
    body = body.slice(0, start) + placed + body.slice(end);
  }
  return { ...response, body };
}

export const ec2Fixes = {
  AuthorizeSecurityGroupIngress: authorize(false),
  AuthorizeSecurityGroupEgress: authorize(true),
  DeleteSecurityGroup: deleteSecurityGroup,
  DescribeInstances: paged,
  DescribeNetworkInterfaces: describeNetworkInterfaces,
  DescribeSecurityGroupRules: paged,
  DescribeSecurityGroups: paged,
  DescribeSubnets: describeSubnets,
};

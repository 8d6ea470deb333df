import { isDeepStrictEqual } from 'node:util';
import { check, checkOneOf, distinct } from '../errors.js';
import { defaultAttributes } from './attributes.js';
import { removeListener } from './listeners.js';
import {
  checkName,
  checkOneFilter,
  find,
  findAll,
  findNamed,
  kindOf,
  listenersOf,
  named,
  newArn,
  page,
} from './state.js';
import { withTags } from './tags.js';

const ADDRESS_TYPES = ['ipv4', 'dualstack', 'dualstack-without-public-ipv4'];
const MISCONFIGURED = 'InvalidConfigurationRequest';

function stateOf(balancer, { settings, scripts }) {
  const scripted = scripts.loadBalancers.get(balancer.name) ?? scripts.loadBalancers.get('*');
  if (scripted) return { Code: scripted, Reason: scripted === 'failed' ? 'Provisioning failed' : undefined };
  const ready =
    balancer.polls >= settings.provisioningPolls && settings.now() - balancer.createdAt >= settings.provisioningMs;
  return { Code: ready ? 'active' : 'provisioning' };
}

const view = (balancer, State) => ({
  LoadBalancerArn: balancer.arn,
  LoadBalancerName: balancer.name,
  DNSName: balancer.dnsName,
  CanonicalHostedZoneId: 'Z35SXDOTRQ7X7K',
  CreatedTime: new Date(balancer.createdAt).toISOString(),
  Type: 'application',
  State,
  ...balancer.config,
});

async function placement({ Subnets = [], SubnetMappings = [] }, { neighbours, settings, state }) {
  check(!Subnets.length || !SubnetMappings.length, 'Subnets and subnet mappings cannot both be specified');
  const ids = [...Subnets, ...SubnetMappings.map((mapping) => mapping.SubnetId)].toSorted();
  check(ids.length >= 2, 'At least two subnets in two different Availability Zones must be specified');
  const known = (await neighbours.subnets()).map((subnet) => ({
    ...subnet,
    ...settings.subnetPlaces[subnet.SubnetId],
  }));
  const subnets = ids.map((id) => known.find((subnet) => subnet.SubnetId === id));
  check(subnets.every(Boolean), `One or more of the subnets ${ids.join(', ')} is not valid`, 'SubnetNotFound');
  const { VpcId } = subnets[0];
  check(!subnets.some((subnet) => subnet.VpcId !== VpcId), 'The subnets must be in one VPC', MISCONFIGURED);
  const kinds = subnets.map(
    ({ OutpostArn, AvailabilityZone }) => OutpostArn ?? AvailabilityZone.slice(0, -1) === state.region,
  );
  check(new Set(kinds).size === 1, 'You cannot mix subnets of availability zones, Local Zones and Outposts');
  check(
    distinct(subnets.map((subnet) => subnet.AvailabilityZone)),
    'A load balancer cannot be attached to multiple subnets in the same Availability Zone',
    MISCONFIGURED,
  );
  return {
    VpcId,
    AvailabilityZones: subnets.map(({ SubnetId, AvailabilityZone: ZoneName }) => ({ ZoneName, SubnetId })),
  };
}

/** With none named, the VPC's default group. */
async function securityGroups(ids, vpcId, { neighbours }) {
  const known = (await neighbours.securityGroups()).filter((group) => group.VpcId === vpcId);
  if (!ids?.length) return known.filter((group) => group.GroupName === 'default').map((group) => group.GroupId);
  check(ids.length <= 5, 'A load balancer can have at most 5 security groups', MISCONFIGURED);
  for (const id of ids) {
    const exists = known.some((group) => group.GroupId === id);
    check(exists, `Security group '${id}' does not exist in VPC '${vpcId}'`, 'InvalidSecurityGroup');
  }
  return ids.toSorted();
}

export const loadBalancerOperations = {
  async CreateLoadBalancer(input, context) {
    const { state, settings } = context;
    const { Name: name, Scheme = 'internet-facing', IpAddressType = 'ipv4', Type = 'application' } = input;
    checkName(name);
    check(!name.startsWith('internal-'), "The load balancer name cannot begin with 'internal-'");
    checkOneOf('Type', Type, ['application']);
    checkOneOf('Scheme', Scheme, ['internet-facing', 'internal']);
    checkOneOf('IpAddressType', IpAddressType, ADDRESS_TYPES);
    const tags = withTags(input.Tags);
    const place = await placement(input, context);
    const SecurityGroups = await securityGroups(input.SecurityGroups, place.VpcId, context);
    const config = { Scheme, IpAddressType, SecurityGroups, ...place };

    const existing = named(state.loadBalancers, name);
    if (existing) {
      const message = `A load balancer with the same name '${name}' exists, but with different settings`;
      check(isDeepStrictEqual(existing.config, config), message, 'DuplicateLoadBalancerName');
      return { LoadBalancers: [view(existing, stateOf(existing, context))] };
    }
    const room = state.loadBalancers.size < settings.limits.loadBalancers;
    check(room, 'The quota for load balancers has been reached', 'TooManyLoadBalancers');
    const arn = newArn(state, `loadbalancer/app/${name}`);
    const label = `${Scheme === 'internal' ? 'internal-' : ''}${name}-${Number.parseInt(arn.slice(-7), 16)}`;
    const dnsName = `${label}.${state.region}.elb.amazonaws.com`;
    const attributes = defaultAttributes('loadbalancer');
    const balancer = {
      arn,
      name,
      dnsName,
      config,
      tags,
      attributes,
      groups: new Set(),
      createdAt: settings.now(),
      polls: 0,
    };
    state.loadBalancers.set(arn, balancer);
    return { LoadBalancers: [view(balancer, { Code: 'provisioning' })] };
  },

  DescribeLoadBalancers(input, context) {
    const { state } = context;
    checkOneFilter(input.LoadBalancerArns, input.Names);
    let found = [...state.loadBalancers.values()];
    if (input.LoadBalancerArns?.length) found = findAll(state, input.LoadBalancerArns, 'loadbalancer');
    if (input.Names?.length) found = findNamed(state, input.Names, 'loadbalancer');
    return page(context, input, 'LoadBalancers', found, (balancer) => {
      const current = stateOf(balancer, context);
      if (!context.unobserved) balancer.polls += 1;
      return view(balancer, current);
    });
  },

  DeleteLoadBalancer({ LoadBalancerArn: arn }, context) {
    const { state } = context;
    check(kindOf(arn) === 'loadbalancer', `'${arn}' is not a valid load balancer ARN`);
    const balancer = state.loadBalancers.get(arn);
    if (!balancer) return;
    check(
      balancer.attributes.get('deletion_protection.enabled') !== 'true',
      `Load balancer '${arn}' cannot be deleted because deletion protection is enabled`,
      'OperationNotPermitted',
    );
    for (const listener of listenersOf(state, balancer)) removeListener(listener, context);
    state.loadBalancers.delete(arn);
  },

  async SetSubnets(input, context) {
    const { config } = find(context.state, input.LoadBalancerArn, 'loadbalancer');
    const { IpAddressType = config.IpAddressType } = input;
    checkOneOf('IpAddressType', IpAddressType, ADDRESS_TYPES);
    const { VpcId, AvailabilityZones } = await placement(input, context);
    check(VpcId === config.VpcId, "The subnets must be in the load balancer's VPC", MISCONFIGURED);
    Object.assign(config, { AvailabilityZones, IpAddressType });
    return { AvailabilityZones, IpAddressType };
  },

  async SetSecurityGroups({ LoadBalancerArn, SecurityGroups }, context) {
    const { config } = find(context.state, LoadBalancerArn, 'loadbalancer');
    check(SecurityGroups?.length, 'At least one security group must be specified');
    config.SecurityGroups = await securityGroups(SecurityGroups, config.VpcId, context);
    return { SecurityGroupIds: config.SecurityGroups };
  },

  SetIpAddressType({ LoadBalancerArn, IpAddressType }, { state }) {
    checkOneOf('IpAddressType', IpAddressType, ADDRESS_TYPES);
    find(state, LoadBalancerArn, 'loadbalancer').config.IpAddressType = IpAddressType;
    return { IpAddressType };
  },
};

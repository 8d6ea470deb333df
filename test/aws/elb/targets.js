import { BlockList, isIPv4, isIPv6 } from 'node:net';
import { check, checkRange } from '../errors.js';
import { find } from './state.js';

const PRIVATE = new BlockList();
PRIVATE.addSubnet('10.0.0.0', 8);
PRIVATE.addSubnet('172.16.0.0', 12);
PRIVATE.addSubnet('192.168.0.0', 16);
PRIVATE.addSubnet('100.64.0.0', 10);

const REASONS = {
  initial: 'Elb.RegistrationInProgress',
  unhealthy: 'Target.FailedHealthChecks',
  unused: 'Target.NotInUse',
  draining: 'Target.DeregistrationInProgress',
  unavailable: 'Elb.InternalError',
};

function validId({ TargetType, IpAddressType }, id) {
  if (TargetType === 'instance') return /^i-[0-9a-f]{8,17}$/.test(id);
  return IpAddressType === 'ipv6' ? isIPv6(id) : isIPv4(id) && PRIVATE.check(id);
}

/** The zone of an address in the VPC that neighbours.js seeds: its subnets are blocks of /19, in the zones a, b and c by turns. */
function zoneOf(address, { region }) {
  const [, third] = /^10\.0\.(\d+)\./.exec(address) ?? [];
  return third && region + 'abc'[Math.floor(third / 32) % 3];
}

function withZone(target, state) {
  const AvailabilityZone = target.AvailabilityZone ?? zoneOf(target.Id, state);
  const message = `The Availability Zone is required for IP address '${target.Id}' because it is not in the VPC`;
  check(AvailabilityZone || !isIPv4(target.Id), message);
  return { ...target, AvailabilityZone };
}

const isInEnabledZone = ({ AvailabilityZone: zone = 'all' }, { config }) =>
  zone === 'all' || config.AvailabilityZones.some(({ ZoneName }) => ZoneName === zone);

/** Targets by their key: one id may be registered on several ports. */
function keyed(group, targets) {
  check(targets?.length, 'At least one target must be specified');
  return new Map(
    targets.map(({ Id, Port = group.config.Port, AvailabilityZone }) => {
      checkRange('Port', Port, 1, 65535);
      check(validId(group.config, Id), `'${Id}' is not a valid target for this target group`, 'InvalidTarget');
      return [`${Id} ${Port}`, { Id, Port, AvailabilityZone }];
    }),
  );
}

function healthOf(group, key, { settings, scripts }) {
  const registered = group.targets.get(key);
  if (!registered && !group.draining.has(key)) return { State: 'unused', Reason: 'Target.NotRegistered' };
  let State = registered ? 'unused' : 'draining';
  if (registered && group.balancer && isInEnabledZone(registered.target, group.balancer)) {
    const checked = settings.now() - Math.max(registered.since, group.attachedAt) >= settings.initialMs;
    const { Id: id, Port: port } = registered.target;
    const scripted = scripts.health?.({ id, port, group: group.name, tags: Object.fromEntries(group.tags) });
    State = scripted ?? (checked ? 'healthy' : 'initial');
  }
  return { State, Reason: REASONS[State] };
}

function endDraining(group, settings) {
  const delayMs = Number(group.attributes.get('deregistration_delay.timeout_seconds')) * 1000;
  for (const [key, { since }] of group.draining) {
    if (settings.now() - since >= Math.min(delayMs, settings.drainingMs)) group.draining.delete(key);
  }
}

/** How much of the load balancer's quota a target group takes. */
function roomTakenBy(group, settings) {
  endDraining(group, settings);
  return group.targets.size + (settings.drainingTakesRoom ? group.draining.size : 0);
}

export const targetOperations = {
  RegisterTargets({ TargetGroupArn, Targets }, { state, settings }) {
    const group = find(state, TargetGroupArn, 'targetgroup');
    const given = [...keyed(group, Targets)].map(([key, target]) => [key, withZone(target, state)]);
    const added = given.filter(([key]) => !group.targets.has(key));
    const onBalancer = [...(group.balancer?.groups ?? [])];
    const taken = onBalancer.reduce((sum, each) => sum + roomTakenBy(each, settings), 0);
    const total = taken + added.filter(([key]) => !(settings.drainingTakesRoom && group.draining.has(key))).length;
    const room =
      group.targets.size + added.length <= settings.limits.targetsPerGroup &&
      (!group.balancer || total <= settings.limits.targetsPerLoadBalancer);
    check(room, 'The quota for targets has been reached', 'TooManyTargets');
    for (const [key, target] of added) {
      group.draining.delete(key);
      group.targets.set(key, { target, since: settings.now() });
    }
  },

  DeregisterTargets({ TargetGroupArn, Targets }, { state, settings }) {
    const group = find(state, TargetGroupArn, 'targetgroup');
    for (const [key, target] of keyed(group, Targets)) {
      if (group.targets.delete(key) && group.balancer) group.draining.set(key, { target, since: settings.now() });
    }
  },

  DescribeTargetHealth({ TargetGroupArn, Targets }, context) {
    const { state, settings } = context;
    const group = find(state, TargetGroupArn, 'targetgroup');
    endDraining(group, settings);
    const targets = Targets?.length
      ? [...keyed(group, Targets)]
      : [...group.targets, ...group.draining].map(([key, { target }]) => [key, target]);
    const { HealthCheckPort: port } = group.healthCheck;
    return {
      TargetHealthDescriptions: targets.map(([key, Target]) => ({
        Target,
        HealthCheckPort: port === 'traffic-port' ? String(Target.Port) : port,
        TargetHealth: healthOf(group, key, context),
      })),
    };
  },
};

export const REGION = 'us-east-1';
export const ACCOUNT = '123456789012';

/** AWS's defaults, under the names that DescribeAccountLimits gives them. */
export const LIMITS = {
  loadBalancers: ['application-load-balancers', 50],
  targetGroups: ['target-groups', 3000],
  listeners: ['listeners-per-application-load-balancer', 50],
  rules: ['rules-per-application-load-balancer', 100],
  certificates: ['certificates-per-application-load-balancer', 25],
  targetGroupsPerLoadBalancer: ['target-groups-per-application-load-balancer', 100],
  targetGroupsPerAction: ['target-groups-per-action-on-application-load-balancer', 5],
  targetsPerLoadBalancer: ['targets-per-application-load-balancer', 1000],
  targetsPerGroup: ['targets-per-target-group', 1000],
  conditionValues: ['condition-values-per-alb-rule', 5],
  conditionWildcards: ['condition-wildcards-per-alb-rule', 5],
};

/** The emulator reads its settings on every call, so a test may change them as it goes. */
export function withDefaults({ limits, ...settings }) {
  return {
    /** The most items in one page of any list, whatever the caller asks for. */
    pageSize: undefined,
    /** A load balancer turns active once both have passed: this time, and this many describes. */
    provisioningMs: 1000,
    provisioningPolls: 0,
    /** How long a target in use stays `initial`, and a deregistered one `draining`. */
    initialMs: 300,
    drainingMs: 1000,
    /** Whether draining targets count toward a load balancer's quota. AWS does not say. */
    drainingTakesRoom: false,
    /** Whether the lists inside a rule come back in a different order on each read. */
    shuffle: true,
    /** Access key to account. Other keys share one account; an assumed role's key is added here. */
    accounts: {},
    /** Whether ELB's published request rates apply. */
    throttle: false,
    /** Given an ELBv2 read, says how many of the account's last writes (up to 8) it does not see yet. */
    lag: undefined,
    /** `{id, addresses, prefixes, instance, deviceIndex, groups, vpcId, managed}` each. Absent: one node holds all of the VPC's addresses. */
    networkInterfaces: undefined,
    /** By subnet id, `{AvailabilityZone, OutpostArn}` to report in place of moto's, which has no Local Zones or Outposts. */
    subnetPlaces: {},
    /** The quota of a security group's rules, each way. Absent: none. */
    rulesPerSecurityGroup: undefined,
    now: Date.now,
    /** The milliseconds by which the buckets of `throttle` fill. */
    throttleClock: () => performance.now(),
    /** Awaited with the call after each write that succeeds, before its response is sent. */
    afterWrite: undefined,
    ...settings,
    limits: { ...Object.fromEntries(Object.entries(LIMITS).map(([key, [, most]]) => [key, most])), ...limits },
  };
}

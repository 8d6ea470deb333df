// An ALB as the commands read it, with the user's own AWS credentials.
import type { Backend } from '../../routing/route.ts';
import { desiredName, type LiveTargetGroup } from './backends/target-group.ts';
import type { LiveListener, LiveLoadBalancer } from './balancer/live.ts';
import type { Scope } from './ownership-tags.ts';
import type { LiveRule } from './rules/live.ts';

export interface AlbSnapshot {
  scope: Scope;
  /** The load balancer's name in AWS. */
  name: string;
  /** Absent if AWS has no load balancer of the group's name. */
  loadBalancer?: LiveLoadBalancer;
  /** Each listener's rules are in the order of their priorities. */
  listeners: (LiveListener & { rules: LiveRule[] })[];
  /** This install's target groups for the group, by name. */
  targetGroups: Map<string, LiveTargetGroup>;
}

/** The name of the backend's target group: the one that exists, or else the one that Braid would create for IPv4. */
export function targetGroupNameIn({ scope, loadBalancer, targetGroups }: AlbSnapshot, backend: Backend): string {
  const ofIpv6 = desiredName(scope, loadBalancer?.vpcId ?? '', backend, 'IPv6');
  return targetGroups.has(ofIpv6) ? ofIpv6 : desiredName(scope, loadBalancer?.vpcId ?? '', backend, 'IPv4');
}

// An ALB as the commands read it, with the user's own AWS credentials.
import { type Definition, type RouteOwners, routeOwnersFrom } from '../../core/merge/definition.ts';
import type { Backend, Route } from '../../routing/route.ts';
import { desiredName, type LiveTargetGroup } from './backends/target-group.ts';
import { type Certificate, covers, hostsOf, httpsPortsOf } from './balancer/certificate-needs.ts';
import type { LiveListener, LiveLoadBalancer } from './balancer/live.ts';
import type { Scope } from './ownership-tags.ts';
import { type LiveRule, routeOwnersOf } from './rules/live.ts';
import { albSettingsOf } from './settings.ts';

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
  /** The issued certificates in ACM. They are read only if an HTTPS listener is missing, and the user may list them. */
  issued?: Certificate[];
}

/** The name of the backend's target group: the one that exists, or else the one that Braid would create for IPv4. */
export function targetGroupNameIn({ scope, loadBalancer, targetGroups }: AlbSnapshot, backend: Backend): string {
  const ofIpv6 = desiredName(scope, loadBalancer?.vpcId ?? '', backend, 'IPv6');
  return targetGroups.has(ofIpv6) ? ofIpv6 : desiredName(scope, loadBalancer?.vpcId ?? '', backend, 'IPv4');
}

/** Whether the ALB rightly lacks the HTTPS listener on this port, because Braid has no certificate to create it with. */
export function awaitsCertificate({ listeners, issued }: AlbSnapshot, definition: Definition, port: number): boolean {
  if (!issued || listeners.some((listener) => listener.port === port)) return false;
  if (!httpsPortsOf(definition).includes(port) || albSettingsOf(definition.group).certificates?.length) return false;
  const hasCertificate = (route: Route): boolean =>
    issued.some(
      (each) => route.certificateArns?.includes(each.arn) || hostsOf(route).some((host) => covers(each, host)),
    );
  return !definition.routes.some((route) => httpsPortsOf(definition, route).includes(port) && hasCertificate(route));
}

/** Says of each route owner which of the ALBs, by number, have rules for it. An owner with no rule stays as it is. */
export function withBalancers(owners: RouteOwners, snapshots: ReadonlyMap<number, AlbSnapshot>): RouteOwners {
  const inRules = Array.from(snapshots, ([balancer, { listeners }]) => ({
    balancer,
    served: routeOwnersOf(new Map(listeners.map((listener) => [listener.port, listener]))),
  }));
  return routeOwnersFrom(
    [...owners].flatMap(([id, ofRoute]) =>
      ofRoute.flatMap((owner) => {
        const having = inRules.filter(({ served }) =>
          served.get(id)?.some(({ fragment }) => fragment === owner.fragment),
        );
        const placed = having.length > 0 ? having.map(({ balancer }) => ({ ...owner, balancer })) : [owner];
        return placed.map((each) => [id, each] as const);
      }),
    ),
  );
}

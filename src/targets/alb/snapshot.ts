// An ALB as the commands read it, with the user's own AWS credentials.
import { type Definition, type RouteOwners, routeOwnersFrom } from '../../core/merge/definition.ts';
import type { Backend, Route } from '../../routing/route.ts';
import { desiredName, type LiveTargetGroup } from './backends/target-group.ts';
import { type Certificate, httpsPortsOf } from './balancer/certificate-needs.ts';
import { planCertificates } from './balancer/certificates.ts';
import type { LiveListener, LiveLoadBalancer } from './balancer/live.ts';
import { secretKeyOf } from './imported/tags.ts';
import type { Scope } from './ownership-tags.ts';
import { type LiveRule, routeOwnersOf } from './rules/live.ts';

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
  /** The issued certificates in ACM. Set only if an HTTPS listener is missing and ACM could be listed. */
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
  if (!httpsPortsOf(definition).includes(port)) return false;
  const importsOne = (route: Route): boolean =>
    secretKeyOf(route) !== undefined && httpsPortsOf(definition, route).includes(port);
  if (definition.routes.some(importsOne)) return false;
  return planCertificates(definition, issued, new Map()).byPort.get(port)?.default === undefined;
}

/** Says of each route owner which of the ALBs, by number, have rules for it. An owner with no rule stays as it is. */
export function withServingAlbs(owners: RouteOwners, snapshots: ReadonlyMap<number, AlbSnapshot>): RouteOwners {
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

// Says who can reach each served route, as the data that `braid audit -o json` prints. These functions are pure.
import { blockOver } from '../../core/blocks.ts';
import type { Cluster } from '../../core/cluster.ts';
import { exposureOf, isPublic } from '../../core/exposure.ts';
import type { RouteOwners } from '../../core/merge/definition.ts';
import { merge } from '../../core/merge/merge.ts';
import type { Policy } from '../../core/policy.ts';
import { describeClosedParts } from '../../core/requirement-messages.ts';
import type { GroupStatus } from '../../group/status.ts';
import { admitsEveryone } from '../../routing/cidr.ts';
import { effectiveGuards } from '../../routing/guards.ts';
import { listenersOn } from '../../routing/listeners.ts';
import { describePath } from '../../routing/match.ts';
import { compareText } from '../../routing/precedence.ts';
import { type Route, UNAVAILABLE } from '../../routing/route.ts';
import { Multimap } from '../../core/multimap.ts';
import { ownerKeyOf } from '../../targets/alb/ownership-tags.ts';

export interface AuditedRoute {
  group: string;
  namespace: string;
  ingress: string;
  /** Empty for a rule with no host. */
  host: string;
  path: string;
  /** The path with whatever else the route matches on: `/api (exact)`. */
  match: string;
  /** Whether the internet can reach the load balancer. It is true if Braid cannot tell, and `scheme` is then null. */
  public: boolean;
  /** Whether the route is public and has no guard. */
  open: boolean;
  guards: string[];
  scheme: string | null;
  accelerator: boolean;
  /** The listeners on which the route does more than redirect to HTTPS. Null if another controller has the listeners. */
  listeners: string[] | null;
  /** What may keep clients out too, by rules that Braid cannot read. */
  unchecked: string[];
  /** The places where one of the group's requirements closes the route. */
  closedOn: string[];
  /** The numbers of the ALBs that have the route, if the group has several. */
  balancers?: number[];
  /** Set for a route that has left the group, and is served only for a while longer. */
  kept?: { until: string | null; movedTo?: string };
}

type RouteFields = Pick<AuditedRoute, 'namespace' | 'ingress' | 'host' | 'path' | 'match' | 'guards'> &
  Partial<AuditedRoute>;

/** Adds what the group's load balancer does for every route. */
function inGroup({ group, profile }: Policy, route: RouteFields): AuditedRoute {
  const exposure = exposureOf(profile);
  const { scheme = null, hasAccelerator = false, sources, filters } = exposure;
  const guards = [
    ...(sources && !admitsEveryone(sources) ? [`group only from ${sources.join(' ')}`] : []),
    // The value of such an annotation can be long, or name a Secret.
    ...exposure.guards.map((annotation) => `group annotation ${annotation.slice(0, annotation.indexOf(': '))}`),
    ...route.guards,
  ];
  return {
    group: group.metadata.name,
    listeners: null,
    closedOn: [],
    ...route,
    public: isPublic(exposure),
    open: isPublic(exposure) && guards.length === 0,
    guards,
    scheme,
    accelerator: hasAccelerator,
    unchecked: [...filters, ...(route.unchecked ?? [])],
  };
}

function servedRoute({ blocks, profile }: Policy, route: Route): RouteFields {
  const { namespace, name, match, ports, httpsRedirect, auth, solver } = route;
  const needsHttps = !solver && (httpsRedirect !== undefined || auth !== undefined);
  const listeners = listenersOn(profile.listeners, ports)
    .filter(({ protocol, redirectTo }) => protocol === 'HTTPS' || (!needsHttps && (solver ?? redirectTo === undefined)))
    .map(({ protocol, port }) => `${protocol} ${port}`);
  return {
    namespace,
    ingress: name,
    host: match.host,
    path: match.path.value,
    match: describePath(match),
    guards: [
      ...(blockOver(blocks, match) ? ['block'] : []),
      ...(route.isGuarded && route.action === UNAVAILABLE ? ['closed with a 503'] : []),
      ...effectiveGuards(route),
    ],
    listeners: profile.listeners.length > 0 ? listeners : null,
    unchecked: route.hasBackendGuard ? ['BackendConfig, which may turn IAP on'] : [],
    closedOn: describeClosedParts(route),
  };
}

function keptRoute({
  fragment,
  host,
  path,
  guards,
  until,
  movedTo,
}: NonNullable<GroupStatus['kept']>[number]): RouteFields {
  const [namespace = '', ingress = ''] = fragment.split('/');
  const kept = { until: until ?? null, movedTo };
  return { namespace, ingress, host, path: path.replace(/ \(.*\)$/, ''), match: path, guards, kept };
}

/** The routes of every group, by group and then by host. Those of one host are in order of precedence. */
export const auditRoutes = (cluster: Cluster, servedIn: (group: string) => RouteOwners): AuditedRoute[] =>
  [...cluster.groupIndexes()]
    .flatMap(([name, { policy }]) => {
      const { routes, balancers } = merge(cluster, name, servedIn(name)).definition;
      const numbers = new Multimap<number>();
      for (const each of balancers ?? []) for (const route of each.routes) numbers.add(ownerKeyOf(route), each.number);
      const served = routes.map((route) => ({
        ...servedRoute(policy, route),
        balancers: balancers && numbers.get(ownerKeyOf(route)),
      }));
      const kept = (policy.group.status?.kept ?? []).map(keptRoute);
      return [...served, ...kept].map((route) => inGroup(policy, route));
    })
    .toSorted((a, b) => compareText(a.group, b.group) || compareText(a.host, b.host));

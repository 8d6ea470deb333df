// Turns a group's merged definition into rows, for `braid plan` to show and to compare.
import type { Cluster } from '../../core/cluster.ts';
import type { Definition, RouteOwners } from '../../core/merge/definition.ts';
import { merge, type Merged } from '../../core/merge/merge.ts';
import type { Policy } from '../../core/policy.ts';
import { describeClosedParts } from '../../core/requirement-messages.ts';
import type { Problem } from '../../group/problems.ts';
import type { BalancerStatus } from '../../group/status.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { describeGuards } from '../../routing/guards.ts';
import { describeMatch } from '../../routing/match.ts';
import { compareText } from '../../routing/precedence.ts';
import { type Action, keyOf, type Route } from '../../routing/route.ts';
import { servedBlocks, servedRoutes } from '../fixed-responses.ts';

export type Reason = Pick<Problem, 'code' | 'message'>;

export interface Row {
  group: string;
  /** The route's key, which is equal for rows that match the same requests. */
  key: string;
  match: string;
  /** The fragment's `namespace/name`, or null for a block. */
  owner: string | null;
  action: string;
  guards: string[];
  /** The route's violations of the group's policy. */
  problems: Reason[];
  route?: Route;
  /** The number of the ALB that the route's host lives on, if the group has several. */
  balancer?: number;
}

export interface Table {
  name: string;
  policy: Policy;
  definition: Definition;
  blocks: Row[];
  /** The served routes, in precedence order. */
  routes: Row[];
  leftOut: Row[];
  capacity: Merged['status']['capacity'];
  /** Set if the group has several ALBs. */
  balancers?: BalancerStatus[];
}

function describeAction(action: Action): string {
  if (action.kind === 'respond') return `status ${action.status}`;
  if (action.kind === 'redirect') {
    const { status, protocol = '#{protocol}', host = '#{host}', port, path = '/#{path}', query } = action;
    return `redirect ${status} to ${protocol.toLowerCase()}://${host}${port ? `:${port}` : ''}${path}${query ? `?${query}` : ''}`;
  }
  const shares = [
    ...action.to.map(({ backend, weight }) => ({
      to: `${backend.namespace}/${backend.service}:${backend.port}`,
      weight,
    })),
    ...(action.foreign ?? []).map(({ arn, weight }) => ({ to: arn, weight })),
  ];
  return shares.map(({ to, weight }) => (shares.length > 1 ? `${to} (weight ${weight})` : to)).join(', ');
}

const guardsOf = (route: Route): string[] => [
  ...(route.ports ? [`only port ${route.ports.join(' ')}`] : []),
  ...(route.httpsRedirect ? [`HTTP to HTTPS:${route.httpsRedirect}`] : []),
  ...describeGuards(route),
  ...describeClosedParts(route).map((place) => `closed on ${place}`),
];

const rowOf = (group: string, route: Route, problems: Problem[]): Row => ({
  group,
  key: route.key,
  match: describeMatch(route.match),
  owner: keyOf(route),
  action: describeAction(route.action),
  guards: guardsOf(route),
  problems: problems.map(({ code, message }) => ({ code, message })),
  route,
});

/** One table for each group, in name order. */
export const tablesOf = (cluster: Cluster<Ingress>, servedIn: (group: string) => RouteOwners): Table[] =>
  [...cluster.groupIndexes()]
    .toSorted(([a], [b]) => compareText(a, b))
    .map(([name, { policy }]) => {
      const { definition, candidates, status, placement } = merge(cluster, name, servedIn(name));
      const problems = new Map(candidates.map((candidate) => [candidate.chosen, candidate.problems]));
      return {
        name,
        policy,
        definition,
        blocks: servedBlocks(definition.group).map((block) => ({
          group: name,
          key: block.key,
          match: describeMatch(block.match),
          owner: null,
          action: `status ${block.status}`,
          guards: [],
          problems: [],
        })),
        routes: servedRoutes(definition).map((route) => ({
          ...rowOf(name, route, problems.get(route) ?? []),
          balancer: placement?.homeOf(route.match.host),
        })),
        leftOut: candidates.flatMap(({ route, leftOut }) => (leftOut ? [rowOf(name, route, [leftOut])] : [])),
        capacity: status.capacity,
        balancers: status.balancers,
      };
    });

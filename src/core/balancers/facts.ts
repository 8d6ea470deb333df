// Gathers what a placement starts from. A command knows only the group's status. The controller also knows the rules.
import type { BalancerStatus } from '../../group/status.ts';
import type { RouteClaim } from '../../routing/route.ts';
import type { Cluster } from '../cluster.ts';
import type { GroupIndex } from '../group-index.ts';
import { isInNamespace } from '../merge/candidates.ts';
import type { KeptFragment } from '../merge/kept-routes.ts';
import type { OwnersOf } from '../merge/route-owners.ts';
import type { Estimates } from '../target/target.ts';
import type { PlacementFacts } from './placer.ts';
import { listedHost } from './stored.ts';

/** What only a running aggregator knows of a group's load balancers. */
export interface LivePlacement {
  /** `status.balancers` as it was last written, which the cluster's copy of the group may not show yet. */
  storedBalancers?: BalancerStatus[];
  /** The numbers of the load balancers that the target has found. */
  foundBalancers?: number[];
  estimates?: Estimates;
  /** Milliseconds since 1970. Without it, no drain ends. */
  now?: number;
}

export function placementFacts(
  cluster: Cluster,
  groupIndex: GroupIndex,
  ownersOf: OwnersOf,
  live: LivePlacement & { kept?: KeptFragment[] },
): PlacementFacts {
  const { storedBalancers: stored = groupIndex.policy.group.status?.balancers ?? [], foundBalancers = [] } = live;
  const listed = new Map<string, number[]>();
  for (const { number, hosts = [], draining = [] } of stored) {
    for (const host of [...hosts, ...draining.map((each) => each.host)])
      listed.set(host, [...(listed.get(host) ?? []), number]);
  }
  // Before a group has placed any host, all that it serves is on its one load balancer.
  const unlisted = stored.some(({ hosts }) => hosts) ? [] : [1];
  const liveOn = (route: RouteClaim): number[] =>
    ownersOf(route)
      .filter((owner) => isInNamespace(owner, route.namespace))
      .flatMap(({ balancer }) => balancer ?? listed.get(listedHost(route.match.host)) ?? unlisted);
  return {
    stored,
    existing: new Set([...stored.map(({ number }) => number), ...foundBalancers]),
    liveOn,
    expectedHome: (host) => groupIndex.forecast?.expectedHome(host),
    isPending(key) {
      const object = cluster.object(key);
      return object !== undefined && cluster.source.state(object) === undefined;
    },
    kept: live.kept ?? [],
    estimates: live.estimates,
    now: live.now ?? 0,
  };
}

// The metrics that are computed at each scrape, so that a deleted group or namespace leaves no series behind.
import { Counter, Gauge, type Registry } from 'prom-client';
import { type Group, readyOf } from '../group/group.ts';
import { compareText } from '../routing/precedence.ts';

const MAX_NAMESPACES_PER_GROUP = 5;
/** The groups share this many namespaces in the capacity series. A scrape of every one could hold up reviews for long. */
const NAMESPACES_WITH_CAPACITY = 500;

export interface State {
  groups(): Group[];
  caches: Record<string, { readonly lagMs: number }>;
  isReady(): boolean;
  isLeader(): boolean;
}

type Sample = [labels: Record<string, string>, value: number];

/** The namespaces that are nearest to their quota. A namespace with no quota, or a quota of 0, is left out. */
const fullestNamespaces = ({ status }: Group) =>
  (status?.namespaces ?? [])
    .flatMap(({ name, routes, quota }) => (quota ? [{ name, share: routes / quota }] : []))
    .toSorted((a, b) => b.share - a.share || compareText(a.name, b.name))
    .slice(0, MAX_NAMESPACES_PER_GROUP);

/** The group's namespaces that are nearest to a limit on their capacity, and then those that use the most. */
function largestNamespaces({ status }: Group, count: number) {
  return (status?.namespaces ?? [])
    .map(({ name, capacity = [] }) => ({
      name,
      capacity,
      share: Math.max(0, ...capacity.map(({ used, limit }) => (limit ? used / limit : 0))),
      used: capacity.reduce((sum, { used }) => sum + used, 0),
    }))
    .toSorted((a, b) => b.share - a.share || b.used - a.used || compareText(a.name, b.name))
    .slice(0, count);
}

/** `drift` counts, by group, the changes by others that this replica has undone. A scrape removes deleted groups from it. */
export function registerStateMetrics(registry: Registry, state: State, drift: Map<string, number>): void {
  function gauge(name: string, help: string, labelNames: string[], read: () => Sample[]): void {
    const metric: Gauge = new Gauge({
      name,
      help,
      labelNames,
      registers: [],
      collect() {
        metric.reset();
        for (const [labels, value] of read()) metric.set(labels, value);
      },
    });
    registry.registerMetric(metric);
  }
  const groupGauge = (
    name: string,
    help: string,
    labelNames: string[],
    read: (group: Group, groupCount: number) => Sample[],
  ) =>
    gauge(name, help, ['group', ...labelNames], () =>
      state
        .groups()
        .flatMap((group, _, all) =>
          read(group, all.length).map(([labels, value]): Sample => [{ group: group.metadata.name, ...labels }, value]),
        ),
    );

  gauge('braid_ready', '1 once this replica answers reviews.', [], () => [[{}, Number(state.isReady())]]);
  gauge('braid_leader', '1 while this replica runs the aggregator.', [], () => [[{}, Number(state.isLeader())]]);
  gauge('braid_cache_lag_seconds', 'Time since the cache last heard from the API server.', ['cache'], () =>
    Object.entries(state.caches).map(([cache, { lagMs }]) => [{ cache }, lagMs / 1000]),
  );
  groupGauge('braid_group_ready', "1 if the group's Ready condition is True.", [], (group) => [
    [{}, Number(readyOf(group)?.status === 'True')],
  ]);
  groupGauge('braid_group_fragments', 'Ingresses in the group.', [], ({ status }) => [[{}, status?.fragments ?? 0]]);
  groupGauge('braid_group_routes', 'Routes that the group serves.', [], ({ status }) => [[{}, status?.routes ?? 0]]);
  for (const field of ['used', 'limit'] as const) {
    groupGauge(`braid_capacity_${field}`, `The load balancer's capacity: ${field}.`, ['resource'], ({ status }) =>
      (status?.capacity ?? []).map((use) => [{ resource: use.resource }, use[field]]),
    );
  }
  const balancersOf = ({ status }: Group) =>
    (status?.balancers ?? []).map((each) => ({ ...each, balancer: String(each.number) }));
  groupGauge('braid_group_balancers', 'ALBs that the group has.', [], (group) => [[{}, balancersOf(group).length]]);
  groupGauge(
    'braid_balancer_hosts',
    'Hosts that live on each ALB of a group with maxBalancers.',
    ['balancer'],
    (group) =>
      balancersOf(group).flatMap(({ balancer, hosts }): Sample[] => (hosts ? [[{ balancer }, hosts.length]] : [])),
  );
  for (const field of ['used', 'limit'] as const) {
    const help = `The capacity of each ALB of a group with maxBalancers: ${field}.`;
    groupGauge(`braid_balancer_capacity_${field}`, help, ['balancer', 'resource'], (group) =>
      balancersOf(group).flatMap(({ balancer, capacity = [] }) =>
        capacity.map((use): Sample => [{ balancer, resource: use.resource }, use[field]]),
      ),
    );
  }
  // The label is not `namespace`, which most scrape configurations set to Braid's own namespace.
  groupGauge(
    'braid_quota_used_ratio',
    'Routes over quota, for the fullest namespaces.',
    ['tenant_namespace'],
    (group) => fullestNamespaces(group).map(({ name, share }) => [{ tenant_namespace: name }, share]),
  );
  groupGauge(
    'braid_group_problems',
    'Stored objects with a problem, in an admission-only group.',
    ['code'],
    ({ status }) => (status?.problems?.byCode ?? []).map(({ code, objects }) => [{ code }, objects]),
  );
  groupGauge(
    'braid_fragments_backend_down',
    'Served Ingresses with a backend that has no ready endpoint, or no healthy target.',
    ['tenant_namespace', 'reason'],
    ({ status }) =>
      (status?.backendsDown ?? []).map(({ namespace, reason, fragments }) => [
        { tenant_namespace: namespace, reason },
        fragments,
      ]),
  );
  for (const field of ['used', 'limit'] as const) {
    const help = `A namespace's share of the load balancer's capacity: ${field}.`;
    groupGauge(`braid_namespace_capacity_${field}`, help, ['tenant_namespace', 'resource'], (group, groupCount) =>
      largestNamespaces(
        group,
        Math.max(MAX_NAMESPACES_PER_GROUP, Math.floor(NAMESPACES_WITH_CAPACITY / groupCount)),
      ).flatMap(({ name, capacity }) =>
        capacity.flatMap(({ resource, [field]: value }): Sample[] =>
          value === undefined ? [] : [[{ tenant_namespace: name, resource }, value]],
        ),
      ),
    );
  }

  const corrections: Counter = new Counter({
    name: 'braid_drift_corrections_total',
    help: 'Changes to a load balancer that somebody else made and Braid undid.',
    labelNames: ['group'],
    registers: [],
    collect() {
      const groups = new Set(state.groups().map(({ metadata }) => metadata.name));
      for (const group of drift.keys()) if (!groups.has(group)) drift.delete(group);
      corrections.reset();
      // Every group starts at 0, because Prometheus sees no increase in a series whose first sample is 1.
      for (const group of groups) corrections.inc({ group }, drift.get(group) ?? 0);
    },
  });
  registry.registerMetric(corrections);
}

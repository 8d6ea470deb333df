// A `world()` whose groups are merged as a running aggregator merges them, on a clock that the test moves.
import { keptStatus } from '../../../src/aggregator/kept-status.ts';
import { Merger } from '../../../src/aggregator/merger.ts';
import { routeOwnersOf } from '../../../src/core/merge/definition.ts';
import { STATE_ANNOTATION } from '../../../src/group/keys.ts';
import { describeMatch } from '../../../src/routing/match.ts';
import { keyOf } from '../../../src/routing/route.ts';
import { stateValue } from '../../../src/sources/ingress/state.ts';
import { world } from '../world.js';

const READY_SLICES = [{ ports: [{ name: '' }, { name: 'http' }], endpoints: [{}] }];

function describeRoute(route) {
  const { match, action, closedPorts, isKept, isHealthProbe } = route;
  if (isHealthProbe) return `probe ${keyOf(route)}`;
  return `${describeMatch(match)} ${keyOf(route)}${action.kind === 'respond' || closedPorts ? ` ${action.status ?? 503}` : ''}${isKept ? ' kept' : ''}`;
}

export function liveWorld(spec, options) {
  const w = world(spec, options);
  const { cluster } = w;
  const owners = new Map();
  const records = new Map();
  const departureStore = {
    read: async ({ metadata }) => JSON.parse(records.get(metadata.name)),
    write: async ({ metadata }, departures) => void records.set(metadata.name, JSON.stringify(departures)),
  };
  let now = 0;
  const newMerger = () => new Merger({ cluster, departureStore, slicesOf: () => READY_SLICES, now: () => now });
  let merger = newMerger();
  return {
    ...w,
    /** Edits a group, and leaves it its status. */
    edit: (name, groupSpec) => w.group(name, groupSpec, cluster.group(name)?.status),
    wait: (seconds) => void (now += seconds * 1000),
    restart: () => void (merger = newMerger()),
    forget: (name = 'public') => owners.delete(name),
    /** Gives the fragment the address of its group and its state, as the aggregator does once that serves it. */
    publish(key) {
      const status = { loadBalancer: { ingress: [{ hostname: `${cluster.groupNameOf(key)}.lb` }] } };
      const object = cluster.object(key);
      const annotations = { ...object.metadata.annotations, [STATE_ANNOTATION]: stateValue(object, 'Served') };
      return cluster.setObject(key, { ...object, metadata: { ...object.metadata, annotations }, status });
    },
    /** One reconcile. With `isHealthy`, the target finds the backends of every health probe healthy. */
    async serve(name = 'public', { isHealthy = false, written = (routes) => routes } = {}) {
      const group = cluster.group(name);
      await merger.load(group);
      const merged = merger.merge(group, owners.get(name) ?? new Map());
      await merger.save(group);
      const { routes } = merged.definition;
      owners.set(name, routeOwnersOf(written(routes)));
      const probes = routes.filter(({ isHealthProbe }) => isHealthProbe && isHealthy);
      merger.noteHealth(group, { healthyProbes: new Set(probes.map(({ key }) => key)) });
      const status = { ...merged.status, address: `${name}.lb`, kept: keptStatus(merged.kept) };
      cluster.setGroup(name, { ...group, status });
      return { ...merged, status, table: routes.map(describeRoute) };
    },
  };
}

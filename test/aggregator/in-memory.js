// The real reconciler on a `world()`, with the API server's part played in memory. The test supplies the target.
import { Reconciler } from '../../src/aggregator/reconciler.ts';
import { verdict } from '../../src/core/verdict/verdict.ts';
import { GROUP_LABEL } from '../../src/group/keys.ts';
import { groupSchema, source } from '../../src/registry.ts';
import { codes, ingress, world } from '../core/world.js';

const isMap = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

function mergePatch(value, patch) {
  if (!isMap(patch)) return patch;
  const entries = Object.entries({ ...value, ...patch }).filter(([key]) => patch[key] !== null);
  return Object.fromEntries(
    entries.map(([key, old]) => [key, key in patch ? mergePatch(value?.[key], patch[key]) : old]),
  );
}

/** `createTarget` is called at each start. `beforeWrite` is called before each write to Kubernetes, and may throw. */
export function inMemoryController(spec, { createTarget, slicesOf, beforeWrite = () => {}, afterWrite = () => {} }) {
  const w = world(spec);
  const { cluster } = w;
  let now = Date.UTC(2030, 0);
  let record;
  const setGroup = (group) => cluster.setGroup('public', groupSchema.parse(JSON.parse(JSON.stringify(group))));
  const reporter = {
    latest: (name) => cluster.group(name),
    async setFinalizers(group, finalizers) {
      setGroup({ ...group, metadata: { ...group.metadata, finalizers } });
      return cluster.group('public');
    },
    reportDrift: async () => {},
    async writeGroupStatus(group, status) {
      beforeWrite();
      setGroup({ ...group, status });
    },
    async writeFragmentStatuses(updates) {
      for (const { object, status } of updates) {
        const write = source.statusWrite(object, status);
        if (!write) continue;
        beforeWrite();
        const key = `${object.metadata.namespace}/${object.metadata.name}`;
        cluster.setObject(key, mergePatch(object, write.patch));
        afterWrite(key);
      }
    },
  };
  const departureStore = {
    read: async () => JSON.parse(record),
    write: async (_, departures) => void (record = JSON.stringify(departures)),
  };
  const start = () =>
    new Reconciler({
      cluster,
      target: createTarget(),
      reporter,
      departureStore,
      slicesOf,
      now: () => now,
      confirmIngresses() {},
    });
  let reconciler = start();

  return {
    ...w,
    now: () => now,
    wait: (seconds) => void (now += seconds * 1000),
    restart: () => void (reconciler = start()),
    reconcile: (resync = false) => reconciler.reconcile('public', { resync, signal: new AbortController().signal }),
    status: () => cluster.group('public').status,
    edit(edited) {
      const { metadata, status } = cluster.group('public');
      setGroup({ metadata: { ...metadata, generation: (metadata.generation ?? 0) + 1 }, spec: edited, status });
    },
    setStatus: (status) => setGroup({ ...cluster.group('public'), status }),
    deleteGroup() {
      const group = cluster.group('public');
      setGroup({ ...group, metadata: { ...group.metadata, deletionTimestamp: 'now' } });
    },
    /** Like `world().apply`, but keeps the status, as the API server does. */
    apply(key, ...rest) {
      const stored = cluster.object(key);
      const object = { ...ingress(key, ...rest), status: stored?.status };
      object.metadata.labels = { ...object.metadata.labels, [GROUP_LABEL]: 'public' };
      const result = verdict(cluster, { object, stored });
      if (result.allowed) w.store(object);
      return { ...result, codes: codes(result.problems) };
    },
    addressOf: (key) => source.addresses(cluster.object(key))[0],
    problemsOf: (key) => cluster.object(key).metadata.annotations['ingressbraid.io/problem'] ?? '',
  };
}

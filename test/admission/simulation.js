// Replicas with the real ledger and verdict, before a model of the API server. A seed decides what happens next.
import { setImmediate as turn } from 'node:timers/promises';
import { EMPTY } from '../../src/admission/ledger/claims.ts';
import { decode, encode } from '../../src/admission/ledger/format.ts';
import { Ledger } from '../../src/admission/ledger/ledger.ts';
import { verdict } from '../../src/core/verdict/verdict.ts';
import { keyOf } from '../../src/routing/route.ts';
import { ingress, world } from '../core/world.js';

const GROUPS = ['one', 'two'];
const PATHS = ['/a', '/a/x', '/b', '/c', '/d'];
const NAMESPACES = ['a', 'b', 'c', 'new'];
const QUOTA = 2;
const COMMIT_MS = 34_000;
const GROUP_KEY = 'ingressbraid.io/group';

const SPARE_RULES = 1;

/** What is wrong with these stored objects, worked out without the verdict. */
function faultIn(objects, capacity) {
  const routes = objects.flatMap(({ metadata: { namespace, annotations }, spec }) =>
    spec.rules.map(({ http }) => ({ namespace, group: annotations[GROUP_KEY], path: http.paths[0].path })),
  );
  for (const { namespace, group, path } of routes) {
    const near = routes.filter((other) => other.group === group);
    if (near.some((other) => other.namespace !== namespace && other.path.startsWith(path))) return `two hold ${path}`;
    const own = new Set(near.filter((other) => other.namespace === namespace).map((other) => other.path));
    if (own.size > QUOTA) return `${namespace} is over its quota`;
    if (new Set(near.map((other) => other.path)).size > capacity) return `${group} is over its capacity`;
  }
  return undefined;
}

/** Gives `{fault, stored}`: the first broken promise, if any, and how many writes were stored. */
export async function simulate(
  seed,
  { steps = 500, keepMinVersions = true, confined = () => false, capacity = 100 } = {},
) {
  let state = seed;
  const below = (bound) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * bound);
  const pick = (list) => list[below(list.length)];
  const objects = new Map();
  const ledgers = new Map();
  let events = [];
  let pending = [];
  let clock = 0;
  let serial = 0;
  let stored = 0;
  const later = () => new Promise((resolve) => pending.push(resolve));

  function commit(key, object) {
    const saved = object && { ...object, metadata: { ...object.metadata, resourceVersion: `${events.length + 1}` } };
    events.push([key, saved]);
    if (saved) objects.set(key, saved);
    else objects.delete(key);
  }

  function startReplica() {
    const { cluster, group } = world(null);
    for (const name of GROUPS)
      group(name, { quota: { rulesPerNamespace: QUOTA }, alb: { limits: { rules: capacity + SPARE_RULES } } });
    const deleted = new Set();
    // A confined replica has a watch for each namespace, whose version moves only with that namespace's events.
    const isConfined = confined(below);
    const watches = (isConfined ? NAMESPACES : ['']).map((name) => ({
      name,
      next: events.length,
      version: events.length,
    }));
    const watchesOf = (namespace) => watches.filter(({ name }) => !name || !namespace || name === namespace);
    for (const [key, object] of objects) cluster.setObject(key, object);
    const self = { alive: true, cluster };
    function advance(watch, to = watch.next + 1) {
      for (; watch.next < Math.min(to, events.length); watch.next++) {
        const [key, object] = events[watch.next];
        if (watch.name && !key.startsWith(`${watch.name}/`)) continue;
        watch.version = watch.next + 1;
        if (!object) deleted.add(cluster.object(key).metadata.uid);
        cluster.setObject(key, object);
      }
    }
    self.advance = (to) => advance(isConfined ? pick(watches) : watches[0], to);
    function reach(watch, minVersion) {
      advance(watch, minVersion);
      if (watch.version >= minVersion) return;
      advance(watch, Infinity);
      watch.version = events.length;
    }
    // A replica that has been killed is never woken.
    const hop = () => later().then(() => (self.alive ? undefined : new Promise(() => {})));
    const view = {
      isConfined,
      version: (namespace) => `${Math.min(...watchesOf(namespace).map(({ version }) => version))}`,
      find: (ref) => cluster.object(keyOf(ref))?.metadata,
      sawDeleted: (uid) => deleted.has(uid),
      reach: (minVersion, namespace) =>
        Promise.all(
          watchesOf(namespace)
            .filter(({ version }) => version < Number(minVersion))
            .map((watch) => hop().then(() => reach(watch, Number(minVersion)))),
        ),
      refresh: ({ namespace }) => hop().then(() => advance(watchesOf(namespace)[0], Infinity)),
    };
    const storeOf = (name) => ({
      async read(known) {
        await hop();
        const found = ledgers.get(name);
        await hop();
        return found ? { ...decode(found.data, known), version: found.version } : EMPTY;
      },
      async write(contents, expected) {
        await hop();
        const kept = keepMinVersions
          ? contents
          : { ...contents, minResourceVersion: '0', minVersionsByScope: undefined };
        const next = ledgers.get(name)?.version === expected ? `${++serial}` : undefined;
        if (next) ledgers.set(name, { data: encode(kept), version: next });
        await hop();
        if (self.flaky && below(20) === 0) throw new Error('the answer was lost');
        return next && { ...kept, version: next };
      },
    });
    const ledgerOf = (name) => new Ledger({ group: name, store: storeOf(name), view, now: () => clock, sleep: hop });
    return Object.assign(self, { flaky: true, ledgers: new Map(GROUPS.map((name) => [name, ledgerOf(name)])) });
  }
  let replicas = [startReplica(), startReplica(), startReplica()];

  async function apply(replica, key, paths, group, outcome) {
    const began = clock;
    const old = objects.get(key);
    const routes = [...new Set(paths)].map((path) => `shop.example.com${path}`);
    const object = ingress(key, routes, { annotations: { [GROUP_KEY]: group } });
    object.metadata.uid = old?.metadata.uid ?? `uid-${++serial}`;
    const base = old?.metadata.resourceVersion ?? '';
    const judge = (claims) => verdict(replica.cluster, { object, stored: old, claims });
    const request = { ...object.metadata, base, dryRun: outcome === 'dry run', deadline: clock + 7000, judge };
    const { allowed } = await replica.ledgers.get(group).admit(request);
    await later();
    if (!allowed || outcome !== 'stored' || clock - began > COMMIT_MS || objects.get(key) !== old) return;
    commit(key, object);
    stored++;
  }

  const anyKey = () => `${pick(['a', 'b', 'c'])}/${pick(['x', 'y'])}`;
  const deliver = () => pending.splice(below(pending.length), 1)[0]?.();
  const sweep = (ledger) => void ledger.sweep().catch(() => {});
  function kill() {
    const index = below(replicas.length);
    replicas[index].alive = false;
    replicas[index] = startReplica();
  }
  /** From a backup into a new cluster: versions start again, and the ledgers keep their old minimum versions. */
  function restore() {
    events = [];
    pending = [];
    for (const [key, object] of new Map(objects)) commit(key, object);
    replicas = replicas.map(startReplica);
  }
  function write() {
    const paths = Array.from({ length: 1 + below(2) }, () => pick(PATHS));
    const outcome = pick(['stored', 'stored', 'stored', 'stored', 'refused by another webhook', 'dry run']);
    apply(pick(replicas), anyKey(), paths, pick(GROUPS), outcome).catch(() => {});
  }
  const actions = [
    [130, deliver],
    [25, write],
    [15, () => pick(replicas.slice(1)).advance(Infinity)],
    [2, () => replicas[0].advance()],
    [10, () => sweep(pick(replicas).ledgers.get(pick(GROUPS)))],
    [5, (key = anyKey()) => objects.has(key) && commit(key, undefined)],
    [2, () => (clock += 31_000)],
    [1, () => (below(3) === 0 ? restore() : kill())],
  ].flatMap(([weight, action]) => Array.from({ length: weight }, () => action));

  for (let step = 0; step < steps; step++) {
    pick(actions)();
    await turn();
    const fault = faultIn([...objects.values()], capacity);
    if (fault) return { fault, stored };
  }

  // Once all is deleted and has had time to expire, nothing may stand in a newcomer's way.
  async function quiet() {
    await turn();
    for (let step = 0; step < 5000 && pending.length > 0; step++) await turn(deliver());
  }
  await quiet();
  for (const key of new Set(objects.keys())) commit(key, undefined);
  const last = Object.assign(startReplica(), { flaky: false });
  for (const group of GROUPS) {
    void apply(last, 'new/probe', ['/probe'], group, 'dry run');
    await quiet();
    clock += 61_000;
    sweep(last.ledgers.get(group));
    await quiet();
    void apply(last, `new/${group}`, ['/a', '/b'], group, 'stored');
    await quiet();
  }
  return { fault: objects.size === GROUPS.length ? undefined : 'a free route was refused', stored };
}

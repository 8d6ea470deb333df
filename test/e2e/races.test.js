import { randomUUID } from 'node:crypto';
import pino from 'pino';
import t from 'tap';
import { createReviewer } from '../../src/admission/reviewer.ts';
import { Cluster } from '../../src/core/cluster.ts';
import { Client } from '../../src/kube/client.ts';
import { Connection } from '../../src/kube/connection.ts';
import { ingressSchema } from '../../src/kube/ingress.ts';
import { profileOf, source } from '../../src/registry.ts';
import { createClusterCaches } from '../../src/watch/caches.ts';
import { feedCluster } from '../../src/watch/feed.ts';
import { eventually } from '../rig/eventually.js';
import { group, ingress, namespace, service } from '../rig/objects.js';
import { startRig } from '../rig/rig.js';

t.setTimeout(600_000);
const rig = await startRig({ replicas: 2, controllers: 1, aws: false });
t.teardown(() => rig.stop());
// The controller has made the certificates, and has no part in a race. The soak runs races beside one.
await rig.controllers[0].stop();

const TEAMS = ['a', 'b', 'c', 'd'];
const MAPS = '/api/v1/namespaces/braid-system/configmaps';
const roomy = { alb: { limits: { rules: 5000 } } };
await rig.apply([
  TEAMS.map((team) => [namespace(team), service(`${team}/web`, [])]),
  ['races', 'calm', 'stuck'].map((name) => group(name, roomy)),
  // A reservation lets each team have the same hosts in a group of its own.
  TEAMS.map((team) => group(team, { ...roomy, reservations: [{ host: '**.example.com', namespaces: [team] }] })),
  group('common', { ...roomy, reservations: [{ host: '**.example.com', namespaces: ['*'] }] }),
  group('seven', { quota: { rulesPerNamespace: 7 } }),
]);

const range = (length) => Array.from({ length }, (_, index) => index);
const all = (team) => `/apis/networking.k8s.io/v1/namespaces/${team}/ingresses`;
const pathOf = (id) => `${all(id.split('/')[0])}/${id.split('/')[1]}`;
/** `stored`, the code of the refusal, or the whole of any other error. */
const outcome = (call) =>
  call.then(
    () => 'stored',
    (error) => /^\w+(?=:)/.exec(error.body?.details?.causes?.[0]?.message)?.[0] ?? error.message,
  );
const create = (id, routes, name, query = '') =>
  outcome(rig.api('POST', all(id.split('/')[0]) + query, ingress(id, routes, { group: name })));
const update = (id, routes, name) => outcome(rig.api('PATCH', pathOf(id), ingress(id, routes, { group: name })));
const count = (outcomes, ...wanted) => outcomes.filter((each) => wanted.includes(each)).length;
const ledgerOf = async (name) => (await rig.api('GET', `${MAPS}?labelSelector=ingressbraid.io/group=${name}`)).items[0];
const swept = (name) => eventually(async () => (await ledgerOf(name)).data.claims === '[]');
const rivalRoute = (host, team) => [`${host}.example.com${{ a: '/x', b: '/x', c: '/x/y', d: '/x/y/z' }[team]}`];

/** The outcomes of each race among the four teams, with `width` races under way at once. */
async function race(races, enter, width = 16) {
  const [todo, results] = [range(races), []];
  const lane = async () => {
    for (let n = todo.shift(); n !== undefined; n = todo.shift()) {
      results.push(await Promise.all(TEAMS.map((team) => enter(team, n))));
    }
  };
  await Promise.all(range(width).map(lane));
  return results;
}
const unfair = (results) =>
  results.filter((each) => count(each, 'stored') !== 1 || count(each, 'RouteTaken', 'PathOverlap') !== 3);

/** One more replica, in this process, whose clock can be moved and whose Ingress watch can be made to stall. */
async function thirdReplica(t) {
  const self = { skipped: 0, stalled: false };
  class Stalling extends Client {
    async *watch(resource, ...rest) {
      for await (const event of super.watch(resource, ...rest)) {
        if (!self.stalled || resource.kind !== 'Ingress') yield event;
      }
    }
  }
  const connection = new Connection(await rig.kubeconfigFor('braid-system', 'braid'));
  const [client, log] = [new Stalling(connection), pino({ level: 'silent' })];
  const caches = createClusterCaches(client, log, { classes: ['braid'] });
  const cluster = new Cluster({ classes: ['braid'], source, profileOf });
  await Promise.all(Object.values(caches).map((cache) => cache.start()));
  feedCluster(caches, cluster);
  const install = { instance: 'braid', namespace: 'braid-system' };
  const now = () => performance.now() + self.skipped;
  const reviewer = createReviewer({ cluster, caches, client, install, log, now });
  t.teardown(async () => {
    reviewer.stop();
    await Promise.all(Object.values(caches).map((cache) => cache.stop()));
    connection.close();
  });
  self.dryRun = async (id, routes, name) => {
    const object = ingressSchema.parse(ingress(id, routes, { group: name }));
    object.metadata.uid = randomUUID();
    return (await reviewer.judge({ object, dryRun: true })).problems[0]?.code ?? 'allowed';
  };
  return self;
}

t.test('40 simultaneous creates against a quota of 7 admit 7, and a deletion makes room at once', async (t) => {
  const outcomes = await Promise.all(range(40).map((n) => create(`a/q${n}`, [`q${n}.example.com/`], 'seven')));
  t.strictSame([count(outcomes, 'stored'), count(outcomes, 'QuotaExceeded')], [7, 33]);
  const third = await thirdReplica(t);
  third.stalled = true;
  t.equal(await third.dryRun('a/more', ['more.example.com/'], 'seven'), 'QuotaExceeded');
  await rig.api('DELETE', pathOf(`a/q${outcomes.indexOf('stored')}`));
  t.equal(await third.dryRun('a/more', ['more.example.com/'], 'seven'), 'allowed');
});

t.test('racing updates, and racing moves into one group, have one winner', async (t) => {
  await race(20, (team, n) => create(`${team}/u${n}`, [`${team}${n}.example.com/`], 'calm'));
  t.strictSame(unfair(await race(20, (team, n) => update(`${team}/u${n}`, rivalRoute(`u${n}`, team), 'calm'))), []);
  await race(20, (team, n) => create(`${team}/m${n}`, rivalRoute(`m${n}`, team), team));
  t.strictSame(unfair(await race(20, (team, n) => update(`${team}/m${n}`, rivalRoute(`m${n}`, team), 'common'))), []);
});

t.test('a dry run claims nothing, and a deleted fragment frees its route at once', async (t) => {
  t.equal(await create('a/dry', ['dry.example.com/'], 'calm', '?dryRun=All'), 'stored');
  for (const team of [...TEAMS, ...TEAMS]) {
    rig.proxy.dropConnections();
    await eventually(async () => !/failed calling/.test(await create('a/dry', [], 'calm', '?dryRun=All')));
    t.equal(await create(`${team}/dry`, ['dry.example.com/'], 'calm'), 'stored');
    await rig.api('DELETE', pathOf(`${team}/dry`));
  }
});

t.test('a replica that lags refuses a route whose claim has already been dropped', async (t) => {
  const third = await thirdReplica(t);
  third.stalled = true;
  t.equal(await create('a/lag', ['lag.example.com/'], 'calm'), 'stored');
  await swept('calm');
  t.equal(await third.dryRun('b/lag', ['lag.example.com/'], 'calm'), 'RouteTaken');
});

t.test('a claim that was never stored holds its route until it expires, and refusals write nothing', async (t) => {
  t.match(await create('a/lag', ['never.example.com/'], 'calm'), /already exists/);
  const before = await ledgerOf('calm');
  const rival = ingress('b/never', ['never.example.com/'], { group: 'calm' });
  await t.rejects(rig.apply(rival), /RouteTaken.*retry in 60 seconds/s);
  t.strictSame(await ledgerOf('calm'), before);
  const third = await thirdReplica(t);
  t.equal(await third.dryRun('b/never', ['never.example.com/'], 'calm'), 'RouteTaken');
  third.skipped = 60_000;
  await swept('calm');
  await t.resolves(rig.apply(rival));
});

t.test('a ledger that cannot be written means "try again", and removals still pass', async (t) => {
  await create('a/stuck', ['stuck.example.com/a', 'stuck.example.com/b'], 'stuck');
  await swept('stuck');
  const { metadata } = await ledgerOf('stuck');
  t.match(metadata.ownerReferences, [{ kind: 'IngressGroup', name: 'stuck' }]);
  await rig.api('PATCH', `${MAPS}/${metadata.name}`, { immutable: true });
  const input = JSON.stringify(ingress('a/stuck', ['stuck.example.com/c'], { group: 'stuck' }));
  const { stderr } = await rig.kubectl(['apply', '-f', '-'], { input });
  t.match(stderr, /^The Ingress "stuck" is invalid: spec: TryAgain: .*"stuck".* Try again in a moment\.$/m);
  t.equal(await update('a/stuck', ['stuck.example.com/a'], 'stuck'), 'stored');
  await rig.api('DELETE', `${MAPS}/${metadata.name}`);
  t.equal(await update('a/stuck', ['stuck.example.com/c'], 'stuck'), 'stored');
});

t.test('500 four-way races have one winner each', async (t) => {
  const results = await race(500, (team, n) => create(`${team}/r${n}`, rivalRoute(`r${n}`, team), 'races'));
  t.equal(results.length, 500);
  t.strictSame(unfair(results), []);
  for (const replica of rig.replicas) t.match(replica.log(), /"group":"races".*"refused"/, 'both replicas took part');
});

t.test('a replica that is killed amid reviews lets no race have two winners', async (t) => {
  const results = await race(80, (team, n) => {
    if (n === 30 && team === 'a') void rig.replicas[0].kill();
    return create(`${team}/k${n}`, rivalRoute(`k${n}`, team), 'races');
  });
  t.equal(Math.max(...results.map((each) => count(each, 'stored'))), 1);
  t.equal(await create('a/after', ['after.example.com/'], 'races'), 'stored');
});

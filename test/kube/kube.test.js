import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import t from 'tap';
import { z } from 'zod';
import { Client } from '../../src/kube/client.ts';
import { Connection } from '../../src/kube/connection.ts';
import { isAtLeast } from '../../src/kube/resources.ts';
import { WatchCache } from '../../src/kube/watch-cache.ts';
import { startControlPlane } from '../rig/control-plane.js';
import { eventually } from '../rig/eventually.js';
import { startProxy } from './tcp-proxy.js';

const MAPS = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' };
const schema = z.object({ data: z.object({ n: z.string().regex(/^\d+$/) }) });

const plane = await startControlPlane();
t.teardown(() => plane.stop());

function clientOf(t, kubeconfig) {
  const connection = new Connection(kubeconfig);
  t.teardown(() => connection.close());
  return { connection, client: new Client(connection) };
}

let namespaces = 0;

/** A namespace of its own with these ConfigMaps, and a full cache of it behind a proxy. */
async function setUp(t, initial = {}, options = {}) {
  const namespace = `n${++namespaces}`;
  const path = `/api/v1/namespaces/${namespace}/configmaps`;
  await plane.api('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
  const create = (name, n) => plane.api('POST', path, { metadata: { name }, data: { n, other: 'x' } });
  const set = (name, n) => plane.api('PATCH', `${path}/${name}`, { data: { n } });
  const remove = (name) => plane.api('DELETE', `${path}/${name}`);
  for (const [name, n] of Object.entries(initial)) await create(name, n);

  const proxy = await startProxy(plane);
  const { client, connection } = clientOf(t, proxy.kubeconfig);
  const logged = [];
  const log = pino({ level: 'debug' }, { write: (line) => logged.push(JSON.parse(line)) });
  const cache = new WatchCache({ client, resource: MAPS, schema, log, scope: { namespace }, pageSize: 2, ...options });
  t.teardown(() => cache.stop().then(() => proxy.stop()));
  await cache.start();
  const seen = [];
  cache.follow((key, now) => seen.push(`${key.split('/')[1]}=${now?.data.n ?? 'gone'}`));
  const sees = (change) => eventually(() => seen.includes(change), { what: change, interval: 10 });
  /** Silences the watch, once it is known to be open. */
  async function silence() {
    await create('mark', '0');
    await sees('mark=0');
    proxy.silence();
    connection.dropIdleSockets();
    seen.length = 0;
  }
  return { namespace, cache, proxy, seen, sees, logged, create, set, remove, silence };
}

t.test('versions compare as numbers', async (t) => {
  t.ok(isAtLeast('10', '9'));
  t.notOk(isAtLeast('9007199254740992', '9007199254740993'));
  t.notOk(isAtLeast('', '1'));
});

t.test('the client reads and writes over one connection, and its errors are typed', async (t) => {
  const proxy = await startProxy(plane);
  t.teardown(() => proxy.stop());
  const { client, connection } = clientOf(t, proxy.kubeconfig);
  const ref = { namespace: 'default', name: 'one' };
  const object = { metadata: { name: 'one' }, data: { a: 'é', b: '2' } };

  t.equal(await client.get(MAPS, ref), undefined);
  const { metadata } = await client.create(MAPS, ref, object);
  await t.rejects(client.create(MAPS, ref, object), { name: 'ApiError', status: 409, reason: 'AlreadyExists' });
  t.strictSame((await client.patch(MAPS, ref, { data: { b: null } })).data, { a: 'é' });
  const stale = { metadata: { name: 'one', resourceVersion: metadata.resourceVersion } };
  await t.rejects(client.replace(MAPS, ref, stale), { status: 409, reason: 'Conflict' });
  await t.rejects(client.patch(MAPS, ref, stale), { status: 409 });
  await t.rejects(client.delete(MAPS, { ...ref, uid: 'another' }), { status: 409 });
  connection.forgetCredentials();
  t.strictSame((await client.apply(MAPS, ref, { ...object, data: { a: '3' } })).data, { a: '3' });
  t.strictSame((await client.replace(MAPS, ref, object)).data, object.data);
  await client.delete(MAPS, ref);
  await client.delete(MAPS, ref);
  t.equal(await client.get(MAPS, ref), undefined);
  await t.rejects(client.delete(MAPS, { ...ref, name: '' }), /is not a name/);
  t.equal(proxy.connections(), 1);

  proxy.silence();
  await t.rejects(client.get(MAPS, ref, { timeoutMs: 100 }), { name: 'ConnectionError', code: 'ETIMEDOUT' });
  t.equal(await client.get(MAPS, ref), undefined, 'the dead socket is not used again');
  await Promise.all([1, 2, 3].map(() => client.get(MAPS, ref)));
  proxy.silence();
  await t.rejects(client.get(MAPS, ref, { signal: AbortSignal.timeout(50) }), { name: 'TimeoutError' });
  t.equal(
    await client.get(MAPS, ref),
    undefined,
    "nor, after the caller's own timeout, are those that idled beside it",
  );
});

t.test('a token that the server no longer takes is fetched again', async (t) => {
  const config = JSON.parse(readFileSync(plane.kubeconfig, 'utf8'));
  const credential = join(plane.dir, 'credential.json');
  const kubeconfig = join(plane.dir, 'exec.kubeconfig');
  const issue = (token) =>
    writeFileSync(credential, JSON.stringify({ status: { token, expirationTimestamp: '2000-01-01T00:00:00Z' } }));
  const { token } = config.users[0].user;
  config.users[0].user = { exec: { command: 'cat', args: [credential] } };
  writeFileSync(kubeconfig, JSON.stringify(config));
  const { client } = clientOf(t, kubeconfig);
  const read = () => client.get(MAPS, { namespace: 'default', name: 'none' });
  issue('expired');
  await t.rejects(read(), { status: 401 });
  issue(token);
  t.equal(await read(), undefined);
});

t.test('the cache lists in pages, keeps only what the schema keeps, and follows changes', async (t) => {
  const { namespace, cache, seen, create, set, remove } = await setUp(t, { a: '1', b: '2', c: '3', d: '4', e: '5' });
  t.strictSame(seen.splice(0), ['a=1', 'b=2', 'c=3', 'd=4', 'e=5']);
  t.strictSame(cache.get(`${namespace}/a`), { data: { n: '1' } });
  await set('a', '6');
  await remove('b');
  const large = '7'.repeat(300_000);
  const { metadata } = await create('f', large);
  await cache.reach(metadata.resourceVersion);
  t.ok(seen.join() === `a=6,b=gone,f=${large}`, 'in order, and whole however it was cut into chunks');
  await t.rejects(cache.reach('99999999', AbortSignal.timeout(20)), { name: 'TimeoutError' });
});

t.test('an object that cannot be parsed stalls nothing and is not deleted', async (t) => {
  const { namespace, cache, seen, sees, logged, set } = await setUp(t, { a: '1', b: 'bad', c: '3' });
  await set('a', 'bad');
  await set('c', '4');
  await sees('c=4');
  await cache.relist();
  t.strictSame(cache.get(`${namespace}/a`), { data: { n: '1' } });
  await set('b', '2');
  await sees('b=2');
  t.strictSame(seen, ['a=1', 'c=3', 'c=4', 'b=2']);
  t.equal(logged.filter(({ msg }) => msg.startsWith('cannot read')).length, 2, 'each is logged once');
});

t.test('a listener that throws stops neither the cache nor other listeners', async (t) => {
  const { cache, sees, create } = await setUp(t);
  const later = [];
  cache.follow(() => JSON.parse('{'));
  cache.follow((key) => later.push(key));
  await create('a', '1');
  await create('b', '2');
  await sees('b=2');
  t.equal(later.length, 2);
});

t.test('a silent connection is noticed and replaced', async (t) => {
  const { seen, sees, set, silence, logged } = await setUp(t, { a: '1' }, { watchSeconds: 1 });
  await silence();
  await set('a', '2');
  await sees('a=2');
  t.strictSame(seen, ['a=2']);
  t.match(logged.map(({ error }) => error).join(), /no whole answer/);
});

t.test('bookmarks move the version on when nothing in scope changes', async (t) => {
  const { cache, seen } = await setUp(t, {}, { watchSeconds: 4 });
  const { metadata } = await plane.api('POST', '/api/v1/namespaces/default/configmaps', { metadata: { name: 'far' } });
  // The server promises no bookmark for any one write, so the writes go on until one has come.
  let n = 0;
  await eventually(async () => {
    await plane.api('PATCH', '/api/v1/namespaces/default/configmaps/far', { data: { n: String(n++) } });
    return isAtLeast(cache.version, metadata.resourceVersion);
  });
  t.strictSame(seen, []);
});

t.test('a forced relist tells exactly what was missed', async (t) => {
  const { cache, seen, create, set, remove, silence } = await setUp(t, { a: '1', b: '2', c: '3' });
  await silence();
  await Promise.all([remove('a'), set('b', '4'), create('d', '5')]);
  await Promise.all([cache.relist(), cache.relist()]);
  t.strictSame(seen, ['a=gone', 'b=4', 'd=5']);
});

t.test('a cache that applies lists gradually lets other work run, and shows the version only at the end', async (t) => {
  const options = { appliesListsGradually: true };
  const { cache, seen, create, set, remove, silence } = await setUp(t, { a: '1', b: '2', c: '3' }, options);
  await silence();
  await Promise.all([remove('a'), set('b', '4'), create('d', '5')]);
  const oldVersion = cache.version;
  const between = [];
  let isSlow = false;
  cache.follow(() => {
    if (!isSlow) return;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    setImmediate(() => between.push([seen.length, cache.version]));
  });
  isSlow = true;
  await cache.relist();
  t.strictSame(seen, ['a=gone', 'b=4', 'd=5']);
  t.strictSame(between[0], [1, oldVersion]);
  t.not(cache.version, oldVersion);
});

t.test('a refresh brings a lagging cache up to a live read', async (t) => {
  const created = await setUp(t);
  const deleted = await setUp(t, { a: '1' });
  const all = await setUp(t, { a: '1' });
  for (const { silence } of [created, deleted, all]) await silence();
  await Promise.all([created.create('a', '1'), deleted.remove('a'), all.set('a', '2')]);
  const refresh = ({ cache, namespace }) => cache.refresh({ namespace, name: 'a' });
  await Promise.all([refresh(created), refresh(deleted), all.cache.refreshAll()]);
  t.strictSame([created.seen, deleted.seen, all.seen], [['a=1'], ['a=gone'], ['a=2']]);
});

t.test('caches outlive an API server restart, and a 410', async (t) => {
  const connected = await setUp(t, { a: '1' });
  const cutOff = await setUp(t, { a: '1', b: '2', c: '3' });
  cutOff.seen.length = 0;
  cutOff.proxy.block();
  await cutOff.remove('a');
  await cutOff.set('b', '4');
  await plane.restartApiServer(() => plane.compact());
  cutOff.proxy.unblock();
  await connected.set('a', '2');
  await Promise.all([connected.sees('a=2'), cutOff.sees('b=4')]);
  t.strictSame(connected.seen, ['a=1', 'a=2']);
  t.strictSame(cutOff.seen, ['a=gone', 'b=4']);
  t.match(cutOff.logged.map(({ error }) => error).join(), /410/);
});

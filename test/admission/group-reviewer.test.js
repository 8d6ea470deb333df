import t from 'tap';
import { createGroupReviewer } from '../../src/admission/group-reviewer.ts';
import { profileOf } from '../../src/registry.ts';
import { groupOf, world } from '../core/world.js';

t.setTimeout(300_000);

/** How many worker threads have started, how many run now, and the most that have run at once. */
function watchWorkers(t) {
  const workers = { started: 0, running: 0, most: 0 };
  function onWorker(worker) {
    workers.started++;
    workers.most = Math.max(workers.most, ++workers.running);
    worker.prependOnceListener('exit', () => workers.running--);
  }
  process.on('worker', onWorker);
  t.teardown(() => process.off('worker', onWorker));
  return workers;
}

const SPEC = { aliases: ['old'] };

/** A group that serves four routes of three namespaces. */
function serving({ timeoutMs = 120_000, refreshAll = async () => {} } = {}) {
  const w = world(SPEC, { assumeServices: false });
  for (const name of ['a', 'b', 'c']) w.service(`${name}/web`);
  w.namespace('a', { tier: 'public' });
  w.apply('a/web', ['a.io/x', 'a.io/y']);
  w.apply('b/web', 'b.io/');
  w.apply('c/web', 'c.io/', { annotations: { 'ingressbraid.io/group': 'old' } });
  w.serve();
  const caches = { groups: { refreshAll, values: () => w.cluster.groups() } };
  const log = { warn: ({ error }) => t.comment(error) };
  const judge = createGroupReviewer({ cluster: w.cluster, caches, profileOf, log, timeoutMs });
  async function edit(spec) {
    const { warnings } = await judge({
      group: groupOf('public', { ...SPEC, ...spec }),
      stored: w.cluster.group('public'),
    });
    return warnings.map(({ message }) => message.split('. ')[0]);
  }
  return { w, group: w.group, serve: () => w.serve(), judge, edit };
}

t.test('an edit is told how many served routes it flags, evicts or blocks', async (t) => {
  const { edit, serve } = serving();
  t.strictSame(await edit({ hosts: ['c.io'] }), ['this edit flags 3 served routes, in namespaces a, b']);
  t.strictSame(await edit({ hosts: ['c.io', 'b.io'], enforcement: 'Evict' }), [
    'this edit evicts 2 served routes, in namespace a',
  ]);
  t.strictSame(await edit({ quota: { rulesPerNamespace: 1 } }), ['this edit flags 1 served route, in namespace a']);
  t.strictSame(await edit({ namespaceSelector: { matchExpressions: [{ key: 'tier', operator: 'DoesNotExist' }] } }), [
    'this edit flags 2 served routes, in namespace a',
  ]);
  t.strictSame(await edit({ aliases: [] }), ['this edit flags 1 served route, in namespace c']);
  t.strictSame(await edit({ blocks: [{ path: '/x' }] }), ['this edit blocks 1 served route, in namespace a']);
  t.strictSame(await edit({ hosts: ['*.io'] }), []);
  t.strictSame(serve().told, {}, 'and the cluster is as it was');
});

t.test('a route that is flagged already counts again only when it is evicted', async (t) => {
  const { edit, group, serve } = serving();
  const hosts = ['a.io', 'c.io'];
  group('public', { ...SPEC, hosts });
  serve();
  t.strictSame(await edit({ hosts: [...hosts, 'd.io'] }), []);
  t.strictSame(await edit({ hosts, enforcement: 'Evict' }), ['this edit evicts 1 served route, in namespace b']);
});

t.test('a route that is left out for a host of another group does not count as served', async (t) => {
  const { w, edit, serve } = serving();
  w.group('other', {});
  w.apply('a/other', 'taken.io/', { annotations: { 'ingressbraid.io/group': 'other' } });
  w.serve('other');
  w.store('b/late', 'taken.io/', { annotations: { 'ingressbraid.io/group': 'public' } });
  t.match(serve().status.leftOut, [{ code: 'HostTaken' }]);
  t.strictSame(await edit({ hosts: ['a.io', 'b.io', 'c.io'] }), []);
});

t.test('edits are counted one at a time, and no worker outlives its review', async (t) => {
  const workers = watchWorkers(t);
  const { edit } = serving();
  const warnings = await Promise.all([edit({ hosts: ['c.io'] }), edit({ aliases: [] })]);
  t.match(warnings, [[/flags 3/], [/flags 1/]]);
  t.strictSame(workers, { started: 2, running: 0, most: 1 });
});

t.test('counting stops at the deadline, for an edit that waits its turn too', async (t) => {
  const workers = watchWorkers(t);
  const { edit } = serving({ timeoutMs: 10 });
  t.match(await Promise.all([edit({ hosts: ['c.io'] }), edit({ aliases: [] })]), [[/no time/], [/no time/]]);
  t.equal(workers.running, 0);
});

t.test('no worker starts for a field that no route depends on', async (t) => {
  const workers = watchWorkers(t);
  t.strictSame(await serving().edit({ contact: '#platform' }), []);
  t.equal(workers.started, 0);
});

t.test('groups are read live first, and a failed read leaves the cache to decide', async (t) => {
  const behind = serving({ refreshAll: async () => behind.group('just-made', { default: true }) });
  t.match(await behind.judge({ group: groupOf('second', { default: true }) }), { allowed: false });
  const cutOff = serving({ refreshAll: () => Promise.reject(new Error('timed out')) });
  t.match(await cutOff.judge({ group: groupOf('old') }), { allowed: false });
  t.match(await cutOff.judge({ group: groupOf('second') }), { allowed: true });
});

t.test("another install's group is not judged", async (t) => {
  const spec = { ingressClassName: 'office', hosts: [], reservations: [{ host: 'a.io', namespaces: [] }] };
  t.match(await serving().judge({ group: groupOf('theirs', spec) }), { allowed: true });
});

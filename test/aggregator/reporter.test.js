import { mock } from 'node:test';
import pino from 'pino';
import t from 'tap';
import { differOnlyInCounts } from '../../src/aggregator/group-status.ts';
import { Reporter } from '../../src/aggregator/reporter.ts';
import { groupOf, ingress } from '../core/world.js';

const log = pino({ level: 'silent' });

function atVersion(resourceVersion) {
  const object = ingress('a/web', 'a.test/');
  return { ...object, metadata: { ...object.metadata, resourceVersion } };
}

/** Writes an address to each object in turn, and gives the versions on which patches were based. The server answers with `stored`. */
async function patchesFor(objects, stored) {
  const versions = [];
  const client = {
    async patch(_resource, _ref, { metadata }) {
      versions.push(metadata.resourceVersion);
      return { metadata: { resourceVersion: stored } };
    },
  };
  const reporter = new Reporter({ client, log });
  const status = { address: { hostname: 'lb.example.com' } };
  for (const object of objects)
    await reporter.writeFragmentStatuses([{ object, status }], new AbortController().signal);
  return versions;
}

t.test('while the cache lags behind a status write, that write is not repeated', async (t) => {
  const cached = atVersion('7');
  t.strictSame(await patchesFor([cached, cached, atVersion('8')], '8'), ['7', '8']);
});

t.test('a write that changed nothing is repeated, since no newer version will come', async (t) => {
  const cached = atVersion('7');
  t.strictSame(await patchesFor([cached, cached], '7'), ['7', '7']);
});

const statusOf = (routes, more) => ({
  fragments: routes,
  routes,
  namespaces: [{ name: 'a', routes }],
  capacity: [{ resource: 'rules', used: routes, limit: 100 }],
  ...more,
});

/** A reporter that has just written the counts of 20 groups. `write` tells whether a status went to the API server. */
async function afterBurst(t) {
  mock.timers.enable({ apis: ['setInterval'] });
  t.teardown(() => mock.timers.reset());
  const woken = [];
  const patch = t.captureFn(async (_, { name }) => groupOf(name, {}));
  const reporter = new Reporter({ client: { patch }, log, wake: (name) => woken.push(name) });
  async function write(name, status) {
    const before = patch.calls.length;
    await reporter.writeGroupStatus(groupOf(name, {}, statusOf(1)), status, new AbortController().signal);
    return patch.calls.length > before;
  }
  for (let at = 0; at < 20; at++) await write(`group-${at}`, statusOf(2));
  t.equal(patch.calls.length, 20);
  return { write, woken };
}

t.test('after a burst, groups take turns to have their counts written', async (t) => {
  const { write, woken } = await afterBurst(t);
  for (const name of ['busy', 'undone', 'quiet', 'busy']) t.notOk(await write(name, statusOf(2)));
  await write('undone', statusOf(1));
  mock.timers.tick(500);
  t.strictSame([await write('busy', statusOf(3)), await write('busy', statusOf(4))], [true, false]);
  mock.timers.tick(1000);
  t.strictSame(woken, ['busy', 'quiet', 'busy']);
  mock.timers.tick(500);
  t.ok(await write('other', statusOf(2)), 'with nobody in line, a token is saved');
});

t.test('what admission or a new leader goes by is never held back', async (t) => {
  const { write } = await afterBurst(t);
  const urgent = [
    statusOf(2, { leftOut: [{ fragment: 'a/web', route: 'a.test/', id: '1', code: 'RouteTaken' }] }),
    statusOf(2, { capacity: [{ resource: 'rules', used: 9, foreign: 7, limit: 100 }] }),
    statusOf(2, { address: 'lb.example.com' }),
    statusOf(0),
  ];
  for (const status of urgent) t.ok(await write('public', status), JSON.stringify(status));
});

t.test('the use of one of several load balancers is a count too, but its hosts are not', async (t) => {
  const withBalancer = (used, hosts) =>
    statusOf(1, { balancers: [{ number: 1, hosts, capacity: [{ resource: 'rules', used, limit: 100 }] }] });
  t.ok(differOnlyInCounts(withBalancer(1, ['a.test']), withBalancer(2, ['a.test'])));
  t.notOk(differOnlyInCounts(withBalancer(1, ['a.test']), withBalancer(1, ['b.test'])));
});

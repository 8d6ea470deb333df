// What becomes of a guarded path when its route is not served.
import t from 'tap';
import { world } from '../world.js';

const LBC = 'alb.ingress.kubernetes.io/';
const allowList = { [`${LBC}inbound-cidrs`]: '10.0.0.0/8' };
const guarded = { annotations: allowList };

function site(spec, admin = guarded) {
  const w = world(spec);
  w.apply('a/site', 'x.test/');
  w.apply('a/admin', 'x.test/admin', admin);
  w.serve();
  return w;
}

for (const [cause, edit] of Object.entries({
  'a lower quota': { quota: { rulesPerNamespace: 1 } },
  'a reservation': { reservations: [{ host: 'x.test', path: '/admin', namespaces: ['b'] }] },
})) {
  t.test(`a guarded route that is evicted by ${cause} answers 403`, async (t) => {
    const w = site();
    w.group('public', { ...edit, enforcement: 'Evict' });
    t.strictSame(w.serve().table, ['x.test/admin a/admin 403', 'x.test/ a/site']);
    t.equal(w.serve().status.routes, 1, 'the 403 is not counted as a served route');
    w.remove('a/admin');
    t.strictSame(w.serve().table, ['x.test/ a/site']);
  });
}

t.test('with no room for the 403, the wider route answers 503, and says why', async (t) => {
  const w = world({ alb: { limits: { rules: 2 } } });
  w.apply('a/site', 'x.test/');
  w.serve();
  w.store('a/admin', 'x.test/admin', guarded);
  t.match(w.serve(), { told: { 'a/site': ['ClosedForGuard'], 'a/admin': ['GroupFull'] } });
  w.remove('a/admin');
  t.strictSame(w.serve().told, {});
});

t.test("a refused guard closes nothing of another namespace's", async (t) => {
  const w = world();
  w.apply('b/site', 'x.test/');
  w.serve();
  w.store('a/admin', 'x.test/admin', guarded);
  t.strictSame(w.serve().table, ['x.test/ b/site']);
});

t.test('of two routes with one match, the guarded one serves', async (t) => {
  const w = world();
  w.apply('a/open', 'x.test/admin');
  w.serve();
  w.apply('a/admin', 'x.test/admin', guarded);
  t.strictSame(w.serve().table, ['x.test/admin a/admin']);
});

t.test('what Deny has kept stays when its rules are deleted by hand', async (t) => {
  const w = site();
  w.group('public', { quota: { rulesPerNamespace: 1 } });
  const { definition, table } = w.serve();
  w.forget();
  t.strictSame(w.serve('public', { lastServed: definition.routes }).table, table);
  t.strictSame(table, ['x.test/admin a/admin', 'x.test/ a/site']);
});

t.test('a fragment stays in its group when the alias that it joined by is removed', async (t) => {
  const byAlias = { annotations: { ...allowList, [`${LBC}group.name`]: 'old' } };
  const w = site({ aliases: ['old'] }, byAlias);
  w.group('public', {});
  t.match(w.serve(), { table: ['x.test/admin a/admin', 'x.test/ a/site'], told: { 'a/admin': ['UnknownGroup'] } });
  t.strictSame(w.apply('a/admin', ['x.test/admin', 'x.test/more'], byAlias).codes, ['UnknownGroup']);
  t.strictSame(w.apply('a/new', 'x.test/new', byAlias).codes, ['UnknownGroup']);
});

t.test('a host passes to another namespace route by route, each once the new backend is ready', async (t) => {
  const reservedFor = (namespace) => ({ sharing: 'Host', reservations: [{ host: 'x.test', namespaces: [namespace] }] });
  const w = site(reservedFor('a'));
  w.group('public', reservedFor('b'));
  t.ok(w.apply('b/api', 'x.test/api').allowed);
  const old = ['x.test/admin a/admin', 'x.test/ a/site'];
  const waiting = w.serve('public', { backends: { hasEndpoints: () => false, healthyProbes: new Set() } });
  t.strictSame([waiting.table, waiting.told['b/api']], [old, ['HandOverWaiting']]);
  const ready = { backends: { hasEndpoints: () => true, healthyProbes: { has: () => true } } };
  const served = () => w.serve('public', ready).table.filter((row) => !row.includes('braid-health-probe'));
  t.strictSame(served(), [old[0], 'x.test/api b/api', old[1]]);
  t.ok(w.apply('b/site', 'x.test/').allowed);
  t.strictSame(served(), ['x.test/api b/api', 'x.test/ b/site']);
});

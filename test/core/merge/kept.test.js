// Routes that have left a group and are served a while longer, and hand-overs between namespaces.
import t from 'tap';
import { merge } from '../../../src/core/merge/merge.ts';
import { routeOwnersByStatus } from '../../../src/core/merge/route-owners.ts';
import { GUARDS } from './histories.js';
import { liveWorld } from './live-world.js';

const LBC = 'alb.ingress.kubernetes.io/';
const OFFICE = { annotations: { [`${LBC}inbound-cidrs`]: '10.0.0.0/8' } };
const LISTENERS = [
  { port: 80, protocol: 'HTTP' },
  { port: 443, protocol: 'HTTPS' },
];
const LOGIN = GUARDS.login;
const inGroup = (name, annotations) => ({ annotations: { 'ingressbraid.io/group': name, ...annotations } });

/** A world that serves these fragments, each given as the arguments of `apply`. */
async function serving(spec, ...fragments) {
  const w = liveWorld(spec);
  for (const fragment of fragments) t.strictSame(w.apply(...fragment).codes, []);
  await w.serve();
  return w;
}
const tableOf = async (w, ...args) => (await w.serve(...args)).table;

t.test('a removed route is served with its guard for ten seconds, across a restart', async (t) => {
  const w = await serving({}, ['a/admin', 'x.io/admin', OFFICE], ['a/web', ['x.io/', 'x.io/old']]);
  w.remove('a/admin');
  w.apply('a/web', 'x.io/');
  const first = await w.serve();
  t.strictSame(first.table, ['x.io/admin a/admin kept', 'x.io/old a/web kept', 'x.io/ a/web']);
  t.match(first.status, { routes: 1, kept: [{ fragment: 'a/admin', guards: ['only from 10.0.0.0/8'] }, {}] });
  w.wait(9);
  w.restart();
  const later = await w.serve();
  t.strictSame(later.table, first.table);
  t.strictSame(later.definition.routes[0].allowedCidrs, ['10.0.0.0/8']);
  w.wait(1);
  t.strictSame(await tableOf(w), ['x.io/ a/web']);
});

t.test("a route that is removed before a new leader's first merge is kept, unless it was never served", async (t) => {
  const w = await serving({}, ['a/web', 'x.io/']);
  w.apply('a/new', 'y.io/');
  w.restart();
  for (const key of ['a/web', 'a/new']) w.remove(key);
  t.strictSame(await tableOf(w), ['x.io/ a/web kept']);
  w.wait(10);
  t.strictSame(await tableOf(w), []);
});

t.test("a removed route keeps its deleted Service's login, and follows one that is added", async (t) => {
  const w = liveWorld({ alb: { listeners: LISTENERS } }, { assumeServices: false });
  w.service('a/web', {}, LOGIN);
  w.service('a/open');
  w.apply('a/one', ['x.io/in', 'x.io/open open']);
  await w.serve();
  w.remove('a/one');
  w.cluster.setService('a/web', undefined);
  const logins = async () => (await w.serve()).definition.routes.map(({ auth }) => auth?.kind);
  t.strictSame(await logins(), [undefined, 'cognito']);
  t.strictSame(w.cluster.groupsUsing('a/open'), ['public'], 'its endpoints are still followed');
  t.strictSame(w.service('a/open', {}, LOGIN), ['public']);
  t.strictSame(await logins(), ['cognito', 'cognito']);
});

t.test('a kept route gives way to a claim, and does not come back', async (t) => {
  for (const claim of ['x.io/api', 'x.io/', 'x.io/api/v2']) {
    const w = await serving({}, ['a/api', 'x.io/api']);
    w.remove('a/api');
    await w.serve();
    t.ok(w.apply('b/new', claim).allowed);
    t.strictSame(await tableOf(w), [`${claim} b/new`]);
  }
  const w = await serving({ graceSeconds: 60 }, ['a/api', 'x.io/api']);
  w.remove('a/api');
  await w.serve();
  w.apply('a/renamed', 'x.io/api', OFFICE);
  await w.serve();
  w.remove('a/renamed');
  t.strictSame(await tableOf(w), ['x.io/api a/renamed kept']);
});

t.test('a route that has been made stricter is not kept in its open form', async (t) => {
  const onlyFromOffice = JSON.stringify([{ field: 'source-ip', sourceIpConfig: { values: ['10.0.0.0/8'] } }]);
  const withHeader = JSON.stringify([
    { field: 'http-header', httpHeaderConfig: { httpHeaderName: 'X', values: ['1'] } },
  ]);
  const stricter = {
    'a source-ip condition': ['x.io/admin', { annotations: { [`${LBC}conditions.web`]: onlyFromOffice } }],
    'a header condition': ['x.io/admin', { annotations: { [`${LBC}conditions.web`]: withHeader } }],
    'a narrower path with a guard': ['=x.io/admin', OFFICE],
    'another path with a guard': ['x.io/console', { annotations: LOGIN }],
    'another path, on HTTPS only': ['x.io/console', { annotations: { [`${LBC}ssl-redirect`]: '443' } }],
  };
  for (const [how, args] of Object.entries(stricter)) {
    const w = await serving({ alb: { listeners: LISTENERS } }, ['a/admin', 'x.io/admin']);
    t.ok(w.apply('a/admin', ...args).allowed);
    t.equal((await w.serve()).status.kept, undefined, how);
    t.equal((await w.serve()).status.kept, undefined, 'nor later');
  }
});

t.test("an open path under another Ingress's guard is kept, unless that guard is new", async (t) => {
  const w = await serving({}, ['a/app', 'x.io/', OFFICE], ['a/hooks', 'x.io/hooks']);
  w.remove('a/hooks');
  t.strictSame(await tableOf(w), ['x.io/hooks a/hooks kept', 'x.io/ a/app']);
  w.apply('a/app', 'x.io/', { annotations: { [`${LBC}inbound-cidrs`]: '10.1.0.0/16' } });
  t.strictSame(await tableOf(w), ['x.io/ a/app']);
});

t.test('a kept route takes only free room, and a wider one that is kept never opens a guard', async (t) => {
  const full = { alb: { limits: { rules: 4 } }, quota: { rulesPerNamespace: 2 } };
  const w = await serving(full, ['a/admin', 'x.io/admin', OFFICE], ['a/web', 'x.io/']);
  w.remove('a/admin');
  w.remove('a/web');
  t.strictSame(await tableOf(w), ['x.io/admin a/admin kept', 'x.io/ a/web kept']);
  t.strictSame(w.apply('b/one', 'y.io/1').codes, []);
  t.strictSame(await tableOf(w), ['x.io/admin a/admin kept', 'y.io/1 b/one'], 'the guard is the last to go');
  t.strictSame(w.apply('b/two', 'y.io/2').codes, []);
  t.strictSame(await tableOf(w), ['y.io/1 b/one', 'y.io/2 b/two', 'x.io/ a/web 503 kept']);
});

t.test('at a full quota a namespace can replace a route, and the old one is kept', async (t) => {
  const w = await serving({ quota: { rulesPerNamespace: 1 } }, ['a/web', 'x.io/old']);
  t.ok(w.apply('a/web', 'x.io/new').allowed);
  t.strictSame(await tableOf(w), ['x.io/new a/web', 'x.io/old a/web kept']);
});

t.test('an evicted namespace loses its routes at once, and no other does', async (t) => {
  const w = await serving({}, ['a/web', ['a.io/', 'a.io/old']], ['b/web', 'b.io/']);
  w.apply('a/web', 'a.io/');
  await w.serve();
  w.edit('public', { evictedNamespaces: ['a*'], hosts: ['a.io'] });
  const { table, status } = await w.serve();
  t.strictSame(table, ['b.io/ b/web']);
  t.match(status.leftOut, [{ fragment: 'a/web', code: 'NamespaceNotAllowed' }]);
  t.strictSame(w.apply('a/more', 'a.io/more').codes, ['NamespaceNotAllowed']);
});

const PUBLIC = { scheme: 'internet-facing', listeners: LISTENERS };

async function moved(target, ...rest) {
  const w = await serving({ alb: PUBLIC }, ['a/web', 'x.io/', inGroup('public')]);
  w.group('next', target);
  t.strictSame(w.apply('a/web', ...(rest[0] ? rest : ['x.io/', inGroup('next')])).codes, []);
  return w;
}

t.test(
  'a moved fragment is served by both, as now written, until the new group has served it for a while',
  async (t) => {
    const w = await moved({ alb: PUBLIC }, ['x.io/', 'x.io/new'], inGroup('next', OFFICE.annotations));
    const first = await w.serve();
    t.strictSame(first.table, ['x.io/new a/web kept', 'x.io/ a/web kept']);
    t.ok(first.definition.routes.every(({ allowedCidrs }) => allowedCidrs));
    await w.serve('next');
    w.wait(10_000);
    t.match((await w.serve()).status.kept, [{ movedTo: 'next', until: undefined }, {}], 'the clock has not started');
    t.strictSame(w.publish('a/web').toSorted(), ['next', 'public'], 'the old group hears of changes to it');
    await w.serve();
    w.wait(4199);
    w.restart();
    t.strictSame(await tableOf(w), first.table);
    w.wait(1);
    const failedWrite = { written: () => first.definition.routes };
    t.strictSame(await tableOf(w, 'public', failedWrite), []);
    t.strictSame(await tableOf(w), [], 'a failed write does not start it again');
  },
);

t.test('a move is found even if no controller ran when it was made, and gives way to a claim', async (t) => {
  const w = await moved({ alb: PUBLIC }, ['x.io/', 'y.io/'], inGroup('next', { 'ingressbraid.io/share-with': 'b' }));
  w.restart();
  t.strictSame(await tableOf(w), ['x.io/ a/web kept', 'y.io/ a/web kept']);
  t.ok(w.apply('b/web', 'x.io/', inGroup('public')).allowed);
  t.strictSame(await tableOf(w), ['x.io/ b/web', 'y.io/ a/web kept']);
});

t.test("a moved fragment cannot use the old group to get round that group's policy", async (t) => {
  const w = await moved({ alb: PUBLIC }, ['x.io/', 'x.io/2', 'x.io/3', 'other.io/', 'x.io/admin'], inGroup('next'));
  const requirements = [{ path: '/admin', login: true }];
  w.edit('public', { alb: PUBLIC, hosts: ['x.io'], quota: { rulesPerNamespace: 2 }, requirements });
  t.strictSame(await tableOf(w), ['x.io/2 a/web kept', 'x.io/ a/web kept']);
});

t.test('a fragment that moves to a less exposed group leaves at once', async (t) => {
  const lessExposed = {
    internal: { alb: { listeners: LISTENERS } },
    inboundCidrs: { alb: { ...PUBLIC, inboundCidrs: ['198.51.100.0/24'] } },
    securityGroups: { alb: { ...PUBLIC, securityGroups: ['sg-1'] } },
    waf: { alb: { ...PUBLIC, wafAclArn: 'arn:aws:wafv2:us-east-1:123456789012:regional/webacl/a/b' } },
    requirement: { alb: PUBLIC, requirements: [{ host: 'x.io', path: '/admin', login: true }] },
    block: { alb: PUBLIC, blocks: [{ path: '/metrics' }] },
    'an unknown controller': { ingress: { namespace: 'edge', className: 'nginx' } },
  };
  for (const [how, spec] of Object.entries(lessExposed)) t.strictSame(await tableOf(await moved(spec)), [], how);
  const elsewhere = await moved({ alb: PUBLIC, requirements: [{ host: 'y.io', login: true }] });
  t.strictSame(await tableOf(elsewhere), ['x.io/ a/web kept'], "another host's requirement is no reason");
  elsewhere.edit('next', { alb: { ...PUBLIC, inboundCidrs: ['10.0.0.0/8'] } });
  t.strictSame(await tableOf(elsewhere), [], 'until the new group is tightened');
});

t.test('a grace period ends when the Ingress comes back in a less exposed group, or in another class', async (t) => {
  for (const back of [inGroup('next'), { ingressClassName: 'other' }]) {
    const w = await serving({ alb: PUBLIC }, ['a/web', 'x.io/']);
    w.group('next', {});
    w.remove('a/web');
    t.strictSame(await tableOf(w), ['x.io/ a/web kept']);
    w.store('a/web', 'x.io/', back);
    t.strictSame(await tableOf(w), []);
  }
});

const reservedFor = (namespace, more) => ({ reservations: [{ host: 'x.io', namespaces: [namespace] }], ...more });

t.test('a hand-over waits for a healthy backend, and withdrawing the new route undoes it', async (t) => {
  const w = await serving({}, ['old/web', ['x.io/', 'x.io/api']]);
  w.edit('public', reservedFor('new'));
  w.apply('new/web', 'x.io/api');
  const waiting = ['probe new/web', 'x.io/api old/web', 'x.io/ old/web'];
  t.strictSame(await tableOf(w), waiting);
  t.strictSame(await tableOf(w), waiting);
  w.remove('new/web');
  t.strictSame(await tableOf(w), waiting.slice(1));
  w.apply('new/web', 'x.io/api');
  t.strictSame(await tableOf(w, 'public', { isHealthy: true }), waiting);
  t.strictSame(await tableOf(w), ['probe new/web', 'x.io/api new/web', 'x.io/ old/web']);
  t.strictSame(await tableOf(w), ['x.io/api new/web', 'x.io/ old/web']);
});

t.test('a hand-over that a crash cuts short is finished', async (t) => {
  const w = await serving({}, ['old/web', 'x.io/api']);
  const { definition } = await w.serve();
  w.edit('public', reservedFor('new'));
  w.apply('new/web', 'x.io/');
  await w.serve('public', { isHealthy: true });
  await w.serve('public', { written: (routes) => [...routes, ...definition.routes] });
  w.restart();
  t.strictSame(await tableOf(w), ['probe new/web', 'x.io/ new/web']);
});

t.test('on a full ALB a hand-over has no probe, and goes by the endpoints', async (t) => {
  const alb = { limits: { rules: 2 } };
  const w = await serving({ alb }, ['old/web', 'x.io/']);
  w.edit('public', reservedFor('new', { alb }));
  t.ok(w.apply('new/web', 'x.io/').allowed);
  t.strictSame(await tableOf(w), ['x.io/ new/web']);
});

t.test('a kept route that lacks a required guard is not served', async (t) => {
  const w = await serving({ enforcement: 'Evict' }, ['a/admin', 'x.io/admin'], ['a/web', 'x.io/web']);
  w.remove('a/admin');
  w.remove('a/web');
  w.edit('public', { enforcement: 'Evict', requirements: [{ host: 'x.io', path: '/admin', login: true }] });
  t.strictSame(await tableOf(w), ['x.io/web a/web kept']);
});

t.test('a group keeps a thousand removals, and a namespace that makes more loses its own', async (t) => {
  const many = Array.from({ length: 1001 }, (_, index) => `busy/i${index}`);
  const w = liveWorld({ ingress: { namespace: 'edge', className: 'other', limits: { routes: 2000 } } });
  for (const [index, key] of [...many, 'quiet/web'].entries()) w.store(key, `h${index}.io/`);
  await w.serve();
  w.remove('quiet/web');
  await w.serve();
  for (const key of many) w.remove(key);
  const table = await tableOf(w);
  t.strictSame([table.length, table.includes('h1001.io/ quiet/web kept')], [1000, true]);
});

t.test('a guard that the new group gains inside a moved route is served by the old group too', async (t) => {
  const w = await moved({ alb: PUBLIC });
  await w.serve();
  w.apply('a/admin', ['x.io/admin', 'y.io/'], inGroup('next', OFFICE.annotations));
  t.ok(w.publish('a/admin').includes('public'), 'the old group hears of it');
  const { table, definition } = await w.serve();
  t.strictSame(table, ['x.io/admin a/admin kept', 'x.io/ a/web kept']);
  t.strictSame(definition.routes[0].allowedCidrs, ['10.0.0.0/8']);
  await w.serve('next');
  await w.serve();
  w.wait(5000);
  t.strictSame(await tableOf(w), table, 'for as long as the moved route is');
  w.publish('a/web');
  await w.serve();
  w.wait(4200);
  await w.serve();
  w.wait(10);
  t.strictSame(await tableOf(w), []);
});

t.test('a move that would take a shared host from another namespace is refused', async (t) => {
  const w = await serving({}, ['a/web', 'x.io/a', inGroup('public')], ['b/web', 'x.io/b', inGroup('public')]);
  w.group('next', {});
  t.strictSame(w.apply('b/web', 'x.io/b', inGroup('next')).codes, ['HostTaken']);
  w.apply('a/web', 'x.io/a', inGroup('public', { 'ingressbraid.io/share-with': 'b' }));
  t.strictSame(w.apply('b/web', 'x.io/b', inGroup('next')).codes, []);
});

t.test('an address that two groups have in common does not start the drain', async (t) => {
  const w = await moved({ alb: PUBLIC });
  await w.serve('next');
  const status = { loadBalancer: { ingress: [{ hostname: 'next.lb' }] } };
  w.cluster.setObject('a/web', { ...w.cluster.object('a/web'), status });
  t.match((await w.serve()).status.kept, [{ until: undefined }]);
});

t.test('the commands see from the status which side of a hand-over is served', async (t) => {
  const w = await serving({}, ['old/web', 'x.io/']);
  w.edit('public', { reservations: [{ host: 'x.io', namespaces: ['new'] }] });
  w.apply('new/web', 'x.io/', OFFICE);
  await w.serve();
  const { routes } = merge(w.cluster, 'public', routeOwnersByStatus(w.cluster, 'public')).definition;
  t.match(routes, { length: 1, 0: { namespace: 'old' } });
});

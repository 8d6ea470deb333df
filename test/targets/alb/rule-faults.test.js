// Refusals, a full ALB and hand edits. Every test runs against a plain ALB and against a shared one.
import t from 'tap';
import { JWT } from './answers.js';
import { header } from './definitions.js';
import { KINDS, awsError, routeOf, startBench } from './rule-bench.js';

t.setTimeout(300_000);
const OFFICE = ['10.1.0.0/16'];
const COGNITO = {
  kind: 'cognito',
  userPoolArn: 'arn:aws:cognito-idp:us-east-1:123456789012:userpool/us-east-1_abc',
  clientId: 'c',
  domain: 'shop',
  onUnauthenticated: 'deny',
  scope: 'openid',
  cookie: 'id',
  timeoutSeconds: 60,
  extraParams: {},
};
const a = (path, to, more) => routeOf('a', 'a.x.com', path, to, { ports: [443], ...more });
const b = (path, to, more) => routeOf('b', 'b.x.com', path, to, { ports: [443], ...more });
const A = { host: 'a.x.com', path: '/' };
const ADMIN = { host: 'a.x.com', path: '/admin' };
const B = { host: 'b.x.com', path: '/' };
const SITES = [a('/', 'web'), b('/', 'web')];

const blamed = ({ problems }) => [...new Set(problems.map(({ fragment }) => fragment))].toSorted();

function refuse(bench, pattern, code) {
  bench.before = (operation, input) => {
    if (/^(Create|Modify)Rule/.test(operation) && pattern.test(JSON.stringify(input))) throw awsError(code);
  };
}

const stripTags = (bench, { arn, tags }) =>
  bench.account.call('RemoveTags', { ResourceArns: [arn], TagKeys: Object.keys(tags) });

const handMade = (bench, Priority, host, action) =>
  bench.account.call('CreateRule', {
    ListenerArn: bench.balancer.listeners[1].arn,
    Priority,
    Conditions: [{ Field: 'host-header', Values: [host] }],
    Actions: [
      action ?? { Type: 'fixed-response', FixedResponseConfig: { StatusCode: '418', ContentType: 'text/plain' } },
    ],
  });

/** The answers that the requests get after each write from now on. */
function watch(bench, requests) {
  const seen = new Set();
  bench.account.afterWrite = () => {
    for (const request of requests) seen.add(bench.answer(request));
  };
  return seen;
}

function test(name, body) {
  for (const kind of KINDS) t.test(`${kind}: ${name}`, async (t) => body(t, await startBench(kind), kind));
}

for (const [code, auth] of Object.entries({ ValidationError: JWT, AccessDenied: COGNITO })) {
  test(`a login that AWS refuses with ${code} answers 503, and others are served`, async (t, bench) => {
    await bench.settle([a('/', 'web'), a('/admin', 'web', { name: 'admin' })]);
    refuse(bench, /jwt-validation|authenticate-cognito/, code);
    const routes = [...SITES, a('/admin', 'web', { name: 'admin', auth }), a('/new', 'web', { name: 'new', auth })];
    await bench.pass(routes);
    const answers = () => [ADMIN, { ...A, path: '/new' }, A, B].map((request) => bench.answer(request));
    t.same(answers(), [503, 503, 'a/web', 'b/web']);
    t.same(blamed(await bench.settle(routes)), ['a/admin', 'a/new']);
    bench.before = () => {};
    t.same((await bench.settle(routes)).problems, []);
    t.same(answers(), ['login a/web', 'login a/web', 'a/web', 'b/web']);
  });
}

test('a target group that does not exist is charged to its fragment alone', async (t, bench) => {
  const arn = bench.arnOf('a/web').replace(/targetgroup\/[^/]+/, 'targetgroup/gone');
  const routes = [...SITES, a('/admin', { kind: 'forward', to: [], foreign: [{ arn, weight: 1 }] }, { name: 'lost' })];
  t.same(blamed(await bench.settle(routes)), ['a/lost']);
  t.same([bench.answer(ADMIN), bench.answer(A), bench.answer(B)], [503, 'a/web', 'b/web']);
});

test('a new backend that AWS refuses leaves the old one serving', async (t, bench) => {
  await bench.settle(SITES);
  refuse(bench, /a-api/, 'TooManyUniqueTargetGroupsPerLoadBalancer');
  t.same(blamed(await bench.settle([a('/', 'api'), SITES[1]])), ['a/web']);
  t.equal(bench.answer(A), 'a/web');
});

test('a block that AWS refuses is reported, and closes only what it overlaps', async (t, bench) => {
  const routes = [a('/', 'web'), b('/shop', 'web')];
  await bench.settle(routes);
  bench.group.spec.blocks = [{ path: '/admin', status: 403 }];
  refuse(bench, /admin/, 'ValidationError');
  t.match((await bench.settle(routes)).notReady, { reason: 'ProviderRefused', message: /the block of/ });
  t.same([bench.answer(ADMIN), bench.answer({ ...B, path: '/shop' })], [503, 'b/web']);
});

for (const { name, to, guard, served } of [
  { name: 'an allow-list', to: 'web', guard: { allowedCidrs: OFFICE }, served: 403 },
  { name: 'a login', to: 'web', guard: { auth: JWT }, served: 'login a/web' },
  { name: 'a fixed error', to: 404, guard: {}, served: 404 },
  { name: 'a closure', to: 503, guard: { isClosure: true }, served: 503 },
]) {
  test(`with no room for ${name}, only its own namespace's wider route closes, until there is room`, async (t, bench) => {
    const wide = routeOf('b', '*.x.com', '/', 'api', { ports: [443] });
    await bench.settle([...SITES, wide]);
    bench.limitTo(3);
    const routes = [...SITES, wide, a('/admin', to, { name: 'admin', ...guard })];
    const others = watch(bench, [B, { host: 'c.x.com' }]);
    await bench.pass(routes);
    t.equal(bench.answer(ADMIN), 503);
    t.same(blamed(await bench.settle(routes)), ['a/admin', 'a/web']);
    bench.restart();
    const { writes } = bench.account;
    await bench.settle(routes);
    t.equal(bench.account.writes, writes, 'a restart writes nothing');
    t.same(others, new Set(['b/web', 'b/api']));
    // On a shared ALB, a guard that a wildcard follows takes one more rule, for other spellings of its host.
    bench.limitTo(6);
    const admin = watch(bench, [ADMIN]);
    t.same((await bench.settle(routes)).problems, []);
    t.same([bench.answer(ADMIN), bench.answer(A), admin.has('a/web')], [served, 'a/web', false]);
  });
}

test("the last free rule goes to an allow-list's 403, and no wider route is made before it", async (t, bench) => {
  bench.limitTo(1);
  await bench.settle([a('/', 'web'), a('/admin', 'web', { allowedCidrs: OFFICE })]);
  t.same([bench.answer(ADMIN), bench.answer(A)], [403, 404]);
});

test('a block takes its room from the namespace with the most rules', async (t, bench) => {
  const routes = [a('/', 'web'), ...['/1', '/2', '/3', '/4'].map((path) => b(path, 'web'))];
  await bench.settle(routes);
  bench.limitTo(5);
  bench.group.spec.blocks = [{ path: '/admin', status: 403 }];
  t.same(blamed(await bench.settle(routes)), ['b/web']);
  t.same([bench.answer(ADMIN), bench.answer({ ...ADMIN, port: 80 }), bench.answer(A)], [403, 403, 'a/web']);
});

test('a namespace that waits for room does not get the rule that another is replacing', async (t, bench) => {
  await bench.settle([a('/', 'web'), b('/old', 'web')]);
  bench.limitTo(2);
  await bench.settle([a('/', 'web'), a('/much/longer', 'api'), b('/new', 'web')]);
  t.equal(bench.answer({ ...B, path: '/new' }), 'b/web');
});

test("guards that change together on a full ALB never open, and never close another's route", async (t, bench, kind) => {
  const routes = (name) => [
    a('/', 'web'),
    routeOf('b', '*.x.com', '/', 'web', { ports: [443] }),
    ...['1', '2', '3'].map((value) => a('/', 'api', { conditions: [header(name, value)], auth: JWT })),
  ];
  await bench.settle(routes('v'));
  // On a shared ALB, each guard takes one more rule, for other spellings of its host.
  bench.limitTo(kind === 'shared' ? 9 : 6);
  const crossed = ['1', '2', '3'].flatMap((v) => ['1', '2', '3'].map((w) => ({ ...A, headers: { v, w } })));
  const seen = watch(bench, [...crossed, B]);
  t.same((await bench.settle(routes('w'))).problems, []);
  t.same([...seen].filter((answer) => answer !== 503).toSorted(), ['b/web', 'login a/api']);
  t.same([bench.answer(A), bench.answer(B)], ['a/web', 'b/web']);
});

test('a route that is closed for a guard with no room stays closed, and is not written again', async (t, bench) => {
  const guards = ['1', '2', '3', '4', '5'].map((value) =>
    a('/', 'api', { conditions: [header('w', value)], auth: JWT }),
  );
  const routes = [a('/', 'web'), ...guards];
  bench.limitTo(3);
  await bench.settle(routes);
  const { writes } = bench.account;
  await bench.pass(routes);
  t.equal(bench.account.writes, writes);
});

t.test('one free rule takes several changes, each of overlapping routes, with no request astray', async (t) => {
  const bench = await startBench('plain');
  const routes = (name) =>
    [a, b].flatMap((on) => [
      on('/', 'web'),
      on('/x/y', 'api', { conditions: [header(name, '1')], auth: JWT }),
      on('/x', 'api', { conditions: [header(name, '2')], auth: JWT }),
    ]);
  await bench.settle(routes('v'));
  bench.limitTo(7);
  bench.restart();
  const crossed = ['1', '2'].flatMap((v) => ['1', '2'].map((w) => ({ path: '/x/y', headers: { v, w } })));
  const seen = watch(
    bench,
    [A, B].flatMap(({ host }) => crossed.map((request) => ({ ...request, host }))),
  );
  await bench.settle(routes('w'));
  t.same(seen, new Set(['login a/api', 'login b/api']));
});

test("the status has others' rules and the account's lower limit, if Braid may read it", async (t, bench, kind) => {
  bench.limitTo(40);
  await handMade(bench, 10, 'hand.x.com');
  await bench.other?.settle([b('/', 'web'), b('/green', 'web')]);
  const foreign = kind === 'shared' ? 2 : 1;
  const use = { resource: 'rules', used: 2 + foreign, foreign };
  t.strictSame((await bench.settle(SITES)).capacity, [{ ...use, limit: 40, accountLimit: 40 }]);
  bench.restart();
  bench.before = (operation) => {
    if (operation === 'DescribeAccountLimits') throw awsError('AccessDenied');
  };
  t.strictSame((await bench.settle(SITES)).capacity, [{ ...use, limit: 100 }]);
});

for (const restarts of [false, true]) {
  test(`rules that lose their tags yield to a guard and go with their fragments (restart: ${restarts})`, async (t, bench) => {
    await bench.settle([...SITES, b('/gone', 'api'), b('/fixed', 200)]);
    for (const rule of bench.rules()) await stripTags(bench, rule);
    if (restarts) bench.restart();
    const routes = [a('/', 'web', { allowedCidrs: OFFICE }), b('/fixed', 200)];
    t.equal((await bench.pass(routes)).drift.length, 4);
    t.equal(bench.answer(A), 403);
    await bench.settle([]);
    t.same(bench.rules(), []);
  });
}

test('a guard goes ahead of an untagged rule that Braid may not tag', async (t, bench) => {
  await bench.settle(SITES);
  await stripTags(bench, bench.ruleFor(A));
  bench.restart();
  const { arn } = bench.ruleFor(A);
  bench.before = (operation, input) => {
    if (operation === 'AddTags' && input.ResourceArns[0] === arn) throw awsError('AccessDenied');
  };
  t.match((await bench.settle([a('/', 'web', { allowedCidrs: OFFICE })])).notReady, { reason: 'RuleUntagged' });
  t.same([bench.answer(A), bench.answer({ ...A, sourceIp: '10.1.0.1' })], [403, 'a/web']);
});

test("a guard goes ahead of a hand-made rule that forwards to the group's backend, or says that it cannot", async (t, bench) => {
  const routes = [a('/', 'web'), a('/admin', 'web', { allowedCidrs: OFFICE })];
  const forward = { Type: 'forward', TargetGroupArn: bench.arnOf('a/web') };
  await bench.settle(routes);
  await handMade(bench, 100, 'a.x.com', forward);
  t.equal((await bench.settle(routes)).notReady, undefined);
  t.same([bench.answer(ADMIN), bench.ruleFor(A).priority], [403, 100]);
  await handMade(bench, 1, 'a.x.com', forward);
  t.match((await bench.settle(routes)).notReady, { reason: 'GuardBypassed', message: /priority 1 / });
});

test('each hand edit that is put back is reported once', async (t, bench, kind) => {
  const routes = [a('/', 'web'), a('/admin', 'web', { auth: JWT })];
  const open = [{ Type: 'forward', TargetGroupArn: bench.arnOf('a/web') }];
  const edits = [
    ['deleted', 'DeleteRule', (RuleArn) => ({ RuleArn })],
    ['changed', 'ModifyRule', (RuleArn) => ({ RuleArn, Actions: open })],
    ['changed', 'ModifyRule', (RuleArn) => ({ RuleArn, Conditions: [{ Field: 'path-pattern', Values: ['/z'] }] })],
    ['moved', 'SetRulePriorities', (RuleArn) => ({ RulePriorities: [{ RuleArn, Priority: 50_000 }] })],
  ];
  for (const [word, operation, input] of edits) {
    await bench.settle(routes);
    await bench.account.call(operation, input(bench.ruleFor(ADMIN).arn));
    const said = `Somebody had ${word} the rule for a.x.com/admin of a/web on port 443. Braid has put it back.`;
    // Other members move rules too.
    t.same((await bench.settle(routes)).drift, kind === 'shared' && word === 'moved' ? [] : [said]);
    t.equal(bench.answer(ADMIN), 'login a/web');
  }
});

test('a read that lags behind a write is no drift', async (t, bench) => {
  await bench.settle([a('/', 200)]);
  const ListenerArn = bench.balancer.listeners[1].arn;
  const old = await bench.account.call('DescribeRules', { ListenerArn });
  await bench.pass([a('/', 201)]);
  let stale = 1;
  bench.staleAnswer = (operation, input) =>
    operation === 'DescribeRules' && input.ListenerArn === ListenerArn && stale-- > 0 ? old : undefined;
  t.equal((await bench.pass([a('/', 201)], 2000)).drift, undefined);
  t.same([stale < 1, (await bench.settle([a('/', 201)])).drift], [true, []]);
});

t.test("another member's writes are no drift, and its missing target group stops nobody", async (t) => {
  const bench = await startBench('shared');
  await bench.settle(SITES);
  const arn = bench.arnOf('a/web').replace(/targetgroup\/[^/]+/, 'targetgroup/gone');
  for (const routes of [SITES, [a('/', { kind: 'forward', to: [], foreign: [{ arn, weight: 1 }] })], []]) {
    await bench.other.settle(routes);
    t.match(await bench.settle(SITES), { drift: { length: 0 }, problems: { length: 0 } });
    t.ok(bench.answer(A).split(',').includes('a/web'));
  }
});

t.test('a route whose guard cannot be built is not left to a member that has no guard on it', async (t) => {
  const bench = await startBench('shared');
  await bench.settle([a('/', 503, { isGuarded: true })]);
  await bench.other.settle([a('/', 'web')]);
  t.equal(bench.answer(A), 503);
});

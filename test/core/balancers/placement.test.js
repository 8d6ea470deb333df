// Which ALB each host lives on, what is admitted, and what each ALB serves.
import fc from 'fast-check';
import t from 'tap';
import { verdict } from '../../../src/core/verdict/verdict.ts';
import { fuzz } from '../../fuzz/check.js';
import { ingress } from '../world.js';
import { modelWorld } from './model.js';

const GUARD = { annotations: { 'alb.ingress.kubernetes.io/inbound-cidrs': '10.0.0.0/8' } };
/** Each ALB takes four rules, and keeps one spare. */
const specOf = (maxBalancers, more = {}, limits = {}) => ({
  ...more,
  alb: { maxBalancers, limits: { rules: 5, ...limits } },
});
const paths = (host, count) => Array.from({ length: count }, (_, n) => `${host}/p${n}`);
const hostsOf = (w) => w.status().balancers.map(({ hosts }) => hosts);

/** Applies `NAME/web` with that many paths on `NAME.test`, for each entry. */
async function filled(spec, sizes) {
  const w = modelWorld(spec);
  for (const [name, count] of Object.entries(sizes))
    t.same(w.apply(`${name}/web`, paths(`${name}.test`, count)).codes, []);
  await w.settle();
  return w;
}

t.test('a new host goes to the first ALB with room, and is refused only when none has any', async (t) => {
  const w = await filled(specOf(2), { a: 3, b: 2, c: 1 });
  t.same(hostsOf(w), [['a.test', 'c.test'], ['b.test']]);
  t.same(['a/web', 'b/web', 'c/web'].map(w.homeOf), [1, 2, 1]);
  t.equal(w.status().address, 'alb-1');
  t.match(w.status().capacity[0], { resource: 'rules', used: 6, limit: 10 });
  t.match(w.apply('d/web', paths('d.test', 3)).problems, [
    {
      code: 'GroupFull',
      message: /may have 2 ALBs.*ALB 2 has room for 2 more of its rules, and this needs 3.*maxBalancers/,
    },
  ]);
  t.ok(w.apply('d/web', paths('d.test', 2)).allowed);
  t.same(w.apply('e/web', 'e.test/').codes, ['GroupFull'], 'a host counts before the controller has placed it');
});

t.test('hosts stay where they are when room comes free, after a restart, and when the status is lost', async (t) => {
  const w = await filled(specOf(3, { graceSeconds: 0 }), { a: 4, b: 1 });
  w.remove('a/web');
  await w.settle();
  const writes = w.writes();
  w.restart();
  await w.settle();
  w.setStatus(undefined);
  w.restart();
  await w.settle();
  t.same([hostsOf(w), w.homeOf('b/web'), w.writes()], [[[], ['b.test']], 2, writes]);
});

t.test('a fragment that is deleted and created again within graceSeconds keeps its ALB', async (t) => {
  const w = await filled(specOf(2), { a: 3, b: 2 });
  for (const key of ['a/web', 'b/web']) w.remove(key);
  await w.settle();
  t.equal(w.ask(2, 'b.test/p0'), 'b/web');
  w.apply('b/web', paths('b.test', 2));
  await w.settle();
  t.equal(w.homeOf('b/web'), 2);
});

t.test('raising maxBalancers rewrites nothing', async (t) => {
  const w = await filled(specOf(undefined), { a: 2, b: 2 });
  t.match(w.apply('c/web', 'c.test/').problems, [{ message: /raise spec\.alb\.maxBalancers/ }]);
  const writes = w.writes();
  w.edit(specOf(2));
  await w.settle();
  t.same([w.writes(), hostsOf(w)], [writes, [['a.test', 'b.test']]]);
  t.ok(w.apply('c/web', 'c.test/').allowed);
});

t.test(
  'a host that outgrows its ALB moves, and both serve it until drainSeconds after the address changed',
  async (t) => {
    const w = await filled(specOf(2, { drainSeconds: 100 }), { a: 2, b: 2 });
    w.unhealthy.add('b/more');
    t.ok(w.apply('b/more', 'b.test/p0/x more').allowed);
    w.unhealthy.add('b/web');
    await w.settle();
    t.same([w.homeOf('b/web'), w.ask(1, 'b.test/p0'), w.ask(2, 'b.test/p0/x')], [1, 'b/web', 'b/more']);
    w.wait(1000);
    w.unhealthy.clear();
    await w.settle();
    t.same(['a/web', 'b/web', 'b/more'].map(w.homeOf), [1, 2, 2]);
    t.same(w.apply('c/web', paths('c.test', 2)).codes, ['GroupFull'], 'the room that it drains in is not free');
    w.wait(99);
    w.restart();
    t.equal(await w.reconcile(), 1000);
    t.equal(w.ask(1, 'b.test/p0'), 'b/web');
    w.wait(1);
    await w.settle();
    t.same([w.ask(1, 'b.test/p0'), w.status().balancers[0].draining], [404, undefined]);
    t.ok(w.apply('c/web', paths('c.test', 2)).allowed);
  },
);

t.test('the fragments of a moving host get the new address together', async (t) => {
  const w = await filled(specOf(2), { a: 2, b: 1 });
  w.apply('b/api', 'b.test/api api');
  await w.settle();
  w.unhealthy.add('b/api');
  w.apply('b/web', paths('b.test', 2));
  await w.settle();
  t.same(['b/web', 'b/api'].map(w.homeOf), [1, 1]);
  w.unhealthy.clear();
  await w.settle();
  t.same(['b/web', 'b/api'].map(w.homeOf), [2, 2]);
});

t.test('a new guard holds on the ALB that its host is leaving', async (t) => {
  const w = await filled(specOf(2, {}, { rules: 6 }), { a: 4 });
  w.apply('b/web', 'b.test/');
  await w.settle();
  t.ok(w.apply('b/admin', 'b.test/admin admin', GUARD).allowed);
  await w.settle();
  t.same(
    [w.ask(1, 'b.test/admin'), w.ask(1, 'b.test/'), w.ask(2, 'b.test/admin', '10.0.0.1')],
    [403, 'b/web', 'b/admin'],
  );
  t.match(w.apply('b/root', '=b.test/root admin', GUARD).problems, [{ message: /on ALB 1, which has no room/ }]);
});

t.test('a served route that comes to need more rules moves its own host, and no other', async (t) => {
  const w = await filled(specOf(2), { a: 1, b: 3 });
  t.ok(w.apply('a/web', paths('a.test', 1), GUARD).allowed);
  await w.settle();
  t.same(hostsOf(w), [['b.test'], ['a.test']]);
});

t.test('no fragment moves a host that only other namespaces serve', async (t) => {
  const w = await filled(specOf(3, { sharing: 'Route' }), { a: 4, b: 1 });
  t.match(w.apply('c/web', 'a.test/c').problems, [{ code: 'GroupFull', message: /beside a\.test, which cannot move/ }]);
  t.match(w.apply('c/web', ['a.test/c', 'b.test/c']).problems, [
    { message: /ties a\.test, on ALB 1.*b\.test, on ALB 2/ },
  ]);
  w.store('c/web', ['a.test/c', 'b.test/c']);
  await w.settle();
  t.same([hostsOf(w), w.addressOf('c/web')], [[['a.test'], ['b.test']], undefined]);
  t.match(w.problemsOf('c/web'), 'GroupFull');
});

t.test('the hosts of one fragment come together', async (t) => {
  const w = await filled(specOf(2), { a: 3 });
  w.apply('b/one', 'one.test/');
  w.apply('b/two', 'two.test/');
  await w.settle();
  t.ok(w.apply('b/both', ['one.test/x', 'two.test/x']).allowed);
  await w.settle();
  t.same(hostsOf(w), [['a.test'], ['one.test', 'two.test']]);
});

t.test('blocks, hostless routes and wildcards hold wherever their requests can arrive', async (t) => {
  const w = modelWorld(specOf(3, { sharing: 'Route', blocks: [{ path: '/metrics' }] }, { rules: 6 }));
  w.apply('p/all', '/ any');
  w.apply('p/wild', '*.x.test/w wild');
  for (const [name, host] of [
    ['a', 'a.x.test'],
    ['b', 'b.x.test'],
    ['c', 'c.test'],
  ])
    w.apply(`${name}/web`, paths(host, 2));
  await w.settle();
  t.same(hostsOf(w), [['*.x.test', 'a.x.test'], ['b.x.test'], ['c.test']]);
  t.same(
    ['b.x.test/w', 'b.x.test/other', 'b.x.test/metrics'].map((url) => w.ask(2, url)),
    ['p/wild', 'p/any', 403],
  );
  t.equal(w.ask(3, 'z.x.test/w'), 'p/any', 'a wildcard is not repeated where no host under it lives');
  t.match(w.apply('p/more', '/more').problems, [{ message: /repeated on each ALB/ }]);
});

t.test("a request sent to another ALB does not pass a guard by way of its namespace's wildcard", async (t) => {
  const w = await filled(specOf(2), { a: 3 });
  w.apply('b/wild', '*.b.test/');
  w.apply('b/admin', 'admin.b.test/', GUARD);
  await w.settle();
  t.same([w.homeOf('b/admin'), w.ask(1, 'admin.b.test/'), w.ask(1, 'other.b.test/')], [2, 403, 'b/web']);
});

t.test('an empty ALB goes after drainSeconds, unless a host comes first, and the first never does', async (t) => {
  const w = await filled(specOf(3, { graceSeconds: 0, drainSeconds: 60 }), { a: 4, b: 4, c: 4 });
  for (const name of 'abc') w.remove(`${name}/web`);
  await w.settle();
  w.wait(59);
  for (const name of 'de') w.apply(`${name}/web`, paths(`${name}.test`, 4));
  await w.settle();
  t.equal(w.albs.size, 3);
  w.wait(1);
  await w.settle();
  t.same(
    [[...w.albs.keys()], hostsOf(w)],
    [
      [1, 2],
      [['d.test'], ['e.test']],
    ],
  );
});

t.test('lowering maxBalancers moves hosts as room comes free, and evicts none', async (t) => {
  const more = { graceSeconds: 0, drainSeconds: 10 };
  const w = await filled(specOf(2, more), { a: 4, b: 1 });
  w.edit(specOf(1, more));
  await w.settle();
  t.same([w.homeOf('b/web'), w.apply('c/web', 'c.test/').codes], [2, ['GroupFull']]);
  w.remove('a/web');
  for (let round = 0; round < 3; round++) {
    await w.settle();
    w.wait(10);
  }
  t.same([w.homeOf('b/web'), [...w.albs.keys()], w.status().balancers.length], [1, [1], 1]);
});

t.test('targets steer new hosts, and move one that has scaled past the limit', async (t) => {
  const w = modelWorld(specOf(2, {}, { targets: 10 }));
  for (const [name, count] of Object.entries({ a: 6, b: 6, c: 2 })) {
    w.pods.set(`${name}/web`, count);
    w.apply(`${name}/web`, `${name}.test/`);
  }
  await w.settle();
  t.same(hostsOf(w), [['a.test', 'c.test'], ['b.test']]);
  w.pods.set('b/web', 1).set('c/web', 8);
  await w.settle();
  t.same(hostsOf(w), [['a.test'], ['b.test', 'c.test']]);
});

t.test('a long host is listed by a hash, and stays too', async (t) => {
  const host = `${'a'.repeat(60)}.${'b'.repeat(60)}.test`;
  const w = await filled(specOf(2, { graceSeconds: 0 }), { a: 4 });
  w.apply('b/web', `${host}/`);
  await w.settle();
  w.remove('a/web');
  await w.settle();
  t.same([w.homeOf('b/web'), hostsOf(w)[1][0].length], [2, 61]);
});

t.test('writes that are admitted side by side are all served, in whatever order they are stored', async (t) => {
  const write = fc.record({
    namespace: fc.constantFrom('a', 'b', 'c', 'd', 'e'),
    host: fc.constantFrom('own', 'own', 'own', 'new', 'new', 'shared', 'wildcard'),
    size: fc.integer({ min: 1, max: 4 }),
    turn: fc.nat(),
  });
  const hostOf = ({ namespace, host }, n) =>
    ({ own: `${namespace}.test`, new: `n${n}.x.test`, shared: 'shared.test', wildcard: '*.x.test' })[host];
  const objectOf = (each, n) =>
    ingress(
      `${each.namespace}/i${n}`,
      paths(hostOf(each, n), each.size).map((path) => `${path}-${n}`),
    );
  let admittedBeside = 0;
  const property = fc.asyncProperty(
    fc.array(write, { maxLength: 6 }),
    fc.array(write, { minLength: 2, maxLength: 6 }),
    async (first, racing) => {
      const w = modelWorld(specOf(3, { sharing: 'Route' }, { rules: 9 }));
      for (const object of first.map(objectOf)) if (verdict(w.cluster, { object }).allowed) w.store(object);
      await w.settle();
      const [claims, admitted] = [[], []];
      for (const [n, each] of racing.entries()) {
        const object = objectOf(each, n + 10);
        const result = verdict(w.cluster, { object, claims });
        if (!result.allowed) continue;
        admittedBeside += Number(claims.length > 0);
        claims.push(...result.claim);
        admitted.push({ object, turn: each.turn });
      }
      for (const { object } of admitted.toSorted((a, b) => a.turn - b.turn)) w.store(object);
      await w.settle();
      w.assertWithinLimits();
      return w.status().leftOut.length === 0;
    },
  );
  await fuzz(t, 400, property);
  t.ok(admittedBeside > 20);
});

t.test('an empty ALB that cannot be deleted still gets new guards', async (t) => {
  const w = modelWorld(specOf(2, { graceSeconds: 0, drainSeconds: 10 }));
  for (const [key, urls] of Object.entries({ 'h/web': '/admin', 'a/web': paths('a.test', 3), 'b/web': 'b.test/' }))
    w.apply(key, urls);
  await w.settle();
  w.albs.delete = () => {
    throw new Error('OperationNotPermitted');
  };
  w.remove('b/web');
  await w.settle();
  w.wait(20);
  await w.settle();
  w.store('h/web', '/admin', GUARD);
  await w.settle();
  t.same([w.ask(1, 'x.test/admin'), w.ask(2, 'x.test/admin')], [403, 403]);
});

t.test('a host drains even if none of its old routes is left', async (t) => {
  const w = await filled(specOf(2, { graceSeconds: 0 }), { a: 3, b: 1 });
  w.unhealthy.add('b/web');
  w.apply('b/web', ['b.test/', 'b.test/q']);
  await w.settle();
  t.same([w.homeOf('b/web'), w.status().balancers[0].draining?.length], [1, 1]);
  t.match(w.ask(1, 'b.test/q'), 'b/web');
});

t.test("a new Ingress on a moving host waits for the host's other Ingresses", async (t) => {
  const w = await filled(specOf(2), { a: 2, b: 2 });
  w.unhealthy.add('b/web');
  w.apply('b/more', 'b.test/more more');
  await w.settle();
  t.same([w.homeOf('b/web'), w.addressOf('b/more')], [1, undefined]);
  w.unhealthy.clear();
  await w.settle();
  t.same(['b/web', 'b/more'].map(w.homeOf), [2, 2]);
});

t.test("a wildcard's drain ends although a host under it stays behind", async (t) => {
  const w = modelWorld(specOf(2, { drainSeconds: 10 }, { rules: 7 }));
  const urls = { wild: '*.x.test/', one: 'one.x.test/', big: paths('c.test', 3), two: paths('two.test', 3) };
  for (const [name, each] of Object.entries(urls)) w.apply(`a/${name}`, each);
  await w.settle();
  w.apply('a/wild', ['*.x.test/', 'two.test/z', 'two.test/y']);
  await w.settle();
  t.ok(w.status().balancers.some(({ draining }) => draining));
  w.wait(100);
  await w.settle();
  t.same([w.status().balancers.flatMap(({ draining = [] }) => draining), await w.reconcile()], [[], undefined]);
});

t.test('a host that brings a wildcard to another ALB needs room there for the closures in front of that', async (t) => {
  const w = modelWorld(specOf(2, {}, { rules: 9 }));
  w.apply('a/wild', '*.x.test/');
  for (const name of ['g', 'h', 'i']) w.apply(`a/${name}`, `${name}.x.test/a`, GUARD);
  await w.settle();
  t.same(w.apply('a/big', paths('big.x.test', 7)).codes, ['GroupFull']);
  t.same(w.apply('a/big', paths('big.x.test', 4)).codes, []);
  await w.settle();
  t.same([w.homeOf('a/big'), w.ask(2, 'big.x.test/other'), w.problemsOf('a/wild')], [2, 'a/web', '']);
});

for (const step of ['apply', 'observe']) {
  t.test(`one ALB whose ${step} fails does not freeze the others`, async (t) => {
    const w = await filled(specOf(2), { a: 3, b: 2 });
    w.failing.set(2, step);
    w.apply('c/web', 'c.test/');
    w.apply('d/web', 'd.test/');
    await t.rejects(w.reconcile(), /AWS failed/);
    t.same([w.homeOf('c/web'), w.addressOf('d/web'), w.homeOf('b/web')], [1, undefined, 2]);
    t.match(w.status().conditions[0], { status: 'False', message: /AWS failed/ });
    w.failing.clear();
    await w.settle();
    t.same([w.homeOf('d/web'), w.status().conditions[0].status], [2, 'True']);
  });
}

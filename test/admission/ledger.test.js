import { randomUUID } from 'node:crypto';
import t from 'tap';
import { withClaim } from '../../src/admission/ledger/claims.ts';
import { decode, encode, pack } from '../../src/admission/ledger/format.ts';
import { verdict } from '../../src/core/verdict/verdict.ts';
import { ingress, world } from '../core/world.js';
import { simulate } from './simulation.js';
import { scaled } from '../fuzz/check.js';

t.setTimeout(300_000);
const SEEDS = Array.from({ length: scaled(60) }, (_, index) => 7919 * (index + 1));
const { cluster } = world();

function claimOf(namespace, count) {
  const rules = Array.from({ length: count }, (_, index) => `${index}.example.com/${randomUUID()} web-${index}`);
  const routes = verdict(cluster, { object: ingress(`${namespace}/x`, rules) }).claim;
  return { id: randomUUID(), namespace, name: 'x', uid: randomUUID(), base: '', routes, packed: pack(routes) };
}

/** Adds copies of a claim until there is no room. */
function fill(claims, claim) {
  const more = withClaim(claims, { ...claim, uid: randomUUID() });
  return Array.isArray(more) ? fill(more, claim) : claims;
}

t.test('no interleaving stores a conflict, passes a quota or holds a route for good', async (t) => {
  let total = 0;
  for (const seed of SEEDS) {
    const { fault, stored } = await simulate(seed);
    if (fault) t.fail(`seed ${seed}: ${fault}`);
    total += stored;
  }
  t.ok(total > 5 * SEEDS.length, `${total} writes were stored`);
});

t.test('nor does one put more into a group than it holds', async (t) => {
  let total = 0;
  for (const seed of SEEDS.slice(0, scaled(30))) {
    const { fault, stored } = await simulate(seed, { capacity: 2 });
    if (fault) t.fail(`seed ${seed}: ${fault}`);
    total += stored;
  }
  t.ok(total > 5 * scaled(30), `${total} writes were stored`);
});

t.test('without the minimum version, the simulation finds a double winner', async (t) => {
  let fault;
  for (const seed of SEEDS) fault ??= (await simulate(seed, { keepMinVersions: false })).fault;
  t.match(fault, /two hold|over its quota/);
});

t.test('nor with a watch for each namespace, on all replicas or on some', async (t) => {
  let total = 0;
  let unguarded;
  for (const [index, seed] of SEEDS.slice(0, scaled(50)).entries()) {
    const { fault, stored } = await simulate(seed, { confined: (below) => index % 2 === 0 || below(2) === 0 });
    if (fault) t.fail(`seed ${seed}: ${fault}`);
    total += stored;
    unguarded ??= (await simulate(seed, { confined: () => true, keepMinVersions: false })).fault;
  }
  t.ok(total > 3 * SEEDS.length, `${total} writes were stored`);
  t.match(unguarded, /two hold|over its quota/, 'without the minimum versions there is a double winner');
});

t.test('a replica that knows only the stored `floor` reads the highest', async (t) => {
  const contents = {
    minResourceVersion: '5',
    minVersionsByScope: new Map(Object.entries({ a: '100', b: '99' })),
    claims: [],
  };
  t.strictSame(decode(encode(contents), []), contents);
  t.strictSame(decode({ ...encode(contents), floors: undefined }, []), { minResourceVersion: '100', claims: [] });
});

t.test('a claim of 1,000 routes fits, and reads back as it was', async (t) => {
  const claim = claimOf('a', 1000);
  const contents = { minResourceVersion: '12', claims: withClaim([], claim) };
  t.equal(claim.routes.length, 1000);
  t.strictSame(decode(encode(contents), []), { minResourceVersion: '12', claims: [claim] });
  t.throws(() => decode({ ...encode(contents), version: '2' }, []));
});

t.test('namespaces that fill their share leave room for others, and the whole fits a ConfigMap', async (t) => {
  const large = claimOf('a', 200);
  const small = claimOf('a', 1);
  t.match(withClaim(fill([], small), small), { reason: /namespace "a" has too many/, retry: 'in 60 seconds' });
  t.match(
    withClaim([], { ...small, packed: 'x'.repeat(200_000) }),
    { retry: 'in smaller steps' },
    'waiting is no help',
  );
  let claims = [];
  for (let index = 0; index < 20; index++) claims = fill(claims, { ...large, namespace: `greedy-${index}` });
  t.type(withClaim(claims, claimOf('b', 10)), Array);
  for (let index = 0; index < 100; index++) claims = fill(claims, { ...small, namespace: `many-${index}` });
  t.match(withClaim(claims, claimOf('b', 10)), { reason: /the group has too many/ });
  t.ok(encode({ minResourceVersion: '1', claims }).claims.length < 2 ** 20);
});

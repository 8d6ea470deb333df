// Seeded histories of edits and faults, on a plain and on a shared ALB, with every listener probed after every write.
// Namespace a changes its guards and meets the faults. Namespace b only ever replaces one route with another.
import assert from 'node:assert/strict';
import t from 'tap';
import { prefixPath } from '../../../src/routing/path.ts';
import { scaled } from '../../fuzz/check.js';
import { JWT } from './answers.js';
import { definitionOf, header, winner } from './definitions.js';
import { awsError, KINDS, OUTSIDE, routeOf, startBench } from './rule-bench.js';
import { randomFrom } from './simulated-account.js';

t.setTimeout(600_000);
const USUAL_SEEDS = [1, 2, 3, 4, 5, 9, 20, 28, 31, 55];
const SEEDS = Array.from({ length: scaled(USUAL_SEEDS.length) }, (_, at) => USUAL_SEEDS[at] ?? 100 + at);
const INSIDE = '10.1.0.1';
const PLACES = [['/'], ['/admin'], ['/admin/keys'], ['~/adm*'], ['/', header('v', '1')], ['/admin', header('w', '1')]];
const WAYS = [
  { to: 'web' },
  { to: 'api' },
  { to: 'web', allowedCidrs: ['10.1.0.0/16'] },
  { to: 'web', allowedCidrs: ['10.2.0.0/16'] },
  { to: 'web', auth: JWT },
  { to: 'api', auth: JWT, httpsRedirect: 443 },
  { to: 'web', closes: '/admin/keys' },
  { to: 403 },
  { to: 503, isClosure: true },
];
const OF_A = ['/', '/admin', '/admin/keys', '/metrics'].flatMap((path) => [
  { host: 'a.x.com', path, sourceIp: OUTSIDE, headers: {} },
  { host: 'a.x.com', path, sourceIp: INSIDE, headers: { v: '1', w: '1' } },
]);
const OF_B = ['/one', '/two', '/metrics'].map((path) => ({ host: 'b.x.com', path, sourceIp: OUTSIDE }));
const PROBES = [...OF_A, ...OF_B].flatMap((probe) => [80, 443].map((port) => ({ ...probe, port })));
const WIDE = routeOf('b', '*.x.com', '/', 'web');

/** The namespaces whose backends the request must not reach without a login. */
function guardedFrom({ routes, isBlocked }, probe) {
  if (isBlocked && probe.path === '/metrics') return ['a', 'b'];
  const { namespace, auth, allowedCidrs, action, requirementParts } = winner(definitionOf({}, routes), probe) ?? {};
  const isKeptOut = allowedCidrs && !(probe.sourceIp === INSIDE && allowedCidrs[0] === '10.1.0.0/16');
  const isClosed = requirementParts?.[0].path.value === probe.path;
  return auth || isKeptOut || isClosed || action?.status ? [namespace] : [];
}

async function play(kind, seed) {
  const random = randomFrom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const bench = await startBench(kind);
  const ways = PLACES.map(() => undefined);

  function edited(last) {
    for (const at of PLACES.keys()) if (random() < 0.4) ways[at] = at > 0 && random() < 0.35 ? undefined : pick(WAYS);
    if (random() < 0.5) ways[0] = WAYS[0];
    const routes = PLACES.flatMap(([path, ...conditions], at) => {
      const { to, closes, ...guard } = ways[at] ?? {};
      if (!to) return [];
      if (closes && closes !== path)
        guard.requirementParts = [{ host: 'a.x.com', path: prefixPath(closes), isClosed: true }];
      const each = routeOf('a', 'a.x.com', path, to, { conditions, ...guard });
      return guard.isClosure ? { ...each, key: `closed ${each.key}` } : each;
    });
    const ofB = pick(['/one', '/two']);
    const isBlocked = random() < 0.15 ? !last.isBlocked : last.isBlocked;
    return { routes: [...routes, routeOf('b', 'b.x.com', ofB, 'api'), WIDE], ofB, isBlocked };
  }

  function check(states, isBSafe, when) {
    const snapshot = bench.account.snapshot();
    for (const probe of PROBES) {
      const got = String(bench.answer(probe, snapshot));
      const reached = /^(\w)\//.exec(got)?.[1];
      const isOpen = reached && states.every((state) => guardedFrom(state, probe).includes(reached));
      if (isOpen || (isBSafe && probe.host === 'b.x.com' && got === '503'))
        assert.fail(`seed ${seed}, ${when}: ${JSON.stringify(probe)} got ${got}`);
    }
  }

  async function editByHand() {
    const { arn: RuleArn, tags } =
      pick(bench.rules().filter((rule) => JSON.stringify(rule.conditions).includes('"a.x.com"'))) ?? {};
    if (!RuleArn) return;
    const Actions = [{ Type: 'forward', TargetGroupArn: bench.arnOf('a/web') }];
    await bench.account.call(
      ...pick([
        ['DeleteRule', { RuleArn }],
        ['ModifyRule', { RuleArn, Actions }],
        ['RemoveTags', { ResourceArns: [RuleArn], TagKeys: Object.keys(tags) }],
        ['SetRulePriorities', { RulePriorities: [{ RuleArn, Priority: 49_000 + bench.account.writes }] }],
      ]),
    );
  }

  let state = { routes: [routeOf('b', 'b.x.com', '/one', 'api'), WIDE], isBlocked: false };
  await bench.settle(state.routes);
  await bench.other?.settle([routeOf('b', 'green.x.com', '/', 'web')]);
  let isBWhole = true;
  for (let step = 0; step < 8; step++) {
    const next = edited(state);
    const isFull = random() < 0.5;
    const refused = pick([undefined, undefined, /jwt-validation/, /"\/admin"/, /source-ip/, /a-api/]);
    const interruption = pick([undefined, undefined, 'crash', 'lost answer', 'throttle']);
    // A block that has no room may take it from b.
    const isBSafe = isBWhole && !(isFull && next.isBlocked);
    const label = `step ${step} (${[isFull && 'full', refused, interruption].filter(Boolean).join(', ')})`;
    bench.limitTo(isFull ? bench.rules().length + pick([0, 1, 1, 2]) : 100);
    bench.group.spec.blocks = next.isBlocked ? [{ path: '/metrics', status: 403 }] : [];
    if (random() < 0.3) bench.restart();

    let interruptions = interruption ? 4 : 0;
    const interrupt = (operation) => {
      if (!operation.startsWith('Describe') && random() < 0.3 && interruptions-- > 0) throw awsError('Throttling');
    };
    bench.before = (operation, input) => {
      if (interruption === 'throttle') interrupt(operation);
      if (/^(Create|Modify)Rule/.test(operation) && refused?.test(JSON.stringify(input)))
        throw awsError('ValidationError');
    };
    bench.after = (operation) => interruption !== 'throttle' && interrupt(operation);
    const states = [state, next];
    bench.account.afterWrite = (operation) =>
      /Rule/.test(operation) && check(states, isBSafe, `${label}, after ${operation}`);
    let outcome;
    for (let tries = 0; !outcome && tries < 6; tries++) {
      outcome = await bench.pass(next.routes).catch((error) => {
        if (error.name !== 'Throttling') throw error;
        if (interruption === 'crash') bench.restart();
      });
    }
    interruptions = 0;
    states.shift();
    check(states, isBSafe, `${label}, after the pass`);
    const settled = await bench
      .settle(next.routes)
      .catch((error) => assert.fail(`seed ${seed}, ${label}: ${error.message}`));
    assert.deepEqual([...(outcome.drift ?? []), ...settled.drift], [], `seed ${seed}, ${label}: nobody edited a rule`);
    isBWhole = !settled.problems.some(({ fragment }) => fragment.startsWith('b/'));
    // Who is owed a rule that is being freed is not stored, so a crash on a full ALB may give it to another.
    if (isBSafe && !(isFull && interruption)) {
      const answers = [80, 443].map((port) => bench.answer({ host: 'b.x.com', path: next.ofB, port }));
      assert.deepEqual(answers, ['b/api', 'b/api'], `seed ${seed}, ${label}: b's change is served`);
    }
    if (!isFull && !refused) assert.deepEqual(settled.problems, [], `seed ${seed}, ${label}: it heals`);

    if (random() < 0.4) {
      bench.account.afterWrite = () => {};
      await editByHand();
      await bench.pass(next.routes);
      check(states, false, `${label}, after a hand edit and a resync`);
      isBWhole &&= (await bench.settle(next.routes)).problems.every(({ fragment }) => !fragment.startsWith('b/'));
    }
    state = next;
  }
}

for (const kind of KINDS) {
  t.test(`${kind}: no guard opens, and another namespace is still served`, async (t) => {
    for (const seed of SEEDS) await t.resolves(play(kind, seed), `seed ${seed}`);
  });
}

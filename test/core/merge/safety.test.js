// Braid's three promises to tenants, over random histories of admission and merge, judged by the compiled ALB rules.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { backendsOf } from '../../../src/routing/route.ts';
import { compiledBalancer } from '../../aws/compiled.js';
import { evaluate } from '../../aws/evaluate.js';
import { world } from '../world.js';
import {
  INSIDER,
  OUTSIDER,
  Player,
  REQUESTS,
  ROOMY,
  anyStep,
  fragmentIn,
  guardPassedBy,
  matches,
  reservations,
} from './histories.js';
import { scaled } from '../../fuzz/check.js';

const numRuns = scaled(100);
const check = (steps, test) =>
  fc.assert(fc.property(fc.array(steps, { minLength: 4, maxLength: 14, size: 'max' }), test), { seed: 14, numRuns });

/** Merges, and gives for a request the written route that forwards it, if one does. */
function served(player) {
  const { definition } = player.world.serve();
  const balancer = compiledBalancer(definition);
  const services = new Map(definition.routes.flatMap(backendsOf).map(({ key, service }) => [key, service]));
  const rules = balancer.listeners.flatMap((listener) => listener.rules).length;
  const ask = (request, sourceIp) => {
    const { targetGroups, auth = [] } = evaluate(balancer, { ...request, sourceIp });
    const reached = targetGroups && player.written.get(services.get(targetGroups[0].arn));
    return { reached, askedForLogin: auth.length > 0 };
  };
  return { ask, rules };
}

t.test("a request that a stored fragment guards never reaches that namespace's backends unguarded", async (t) => {
  let guarded = 0;
  check(anyStep, (steps) => {
    const player = new Player(world(ROOMY));
    for (const step of steps) {
      player.play(step);
      const { ask } = served(player);
      for (const request of REQUESTS) {
        const { reached, askedForLogin } = ask(request, OUTSIDER);
        if (player.routes.some((route) => route.guard !== 'none' && matches(route, request))) guarded++;
        const passed = reached && guardPassedBy(player.routes, request, reached, askedForLogin);
        assert.ok(!passed, `${JSON.stringify(request)} passes ${JSON.stringify(passed)}`);
      }
    }
  });
  t.ok(guarded > 10 * numRuns, `${guarded} guarded requests`);
});

t.test(
  "no admitted change takes a request from another namespace's route without consent or a reservation",
  async (t) => {
    const namespace = fc.constantFrom('a', 'b');
    const steps = fc.oneof(
      { weight: 8, arbitrary: fc.record({ apply: fragmentIn(namespace) }) },
      { weight: 1, arbitrary: fc.record({ remove: fragmentIn(namespace) }) },
      { weight: 1, arbitrary: reservations.map((each) => ({ group: { ...ROOMY, reservations: each } })) },
    );
    let given = 0;
    check(steps, (history) => {
      const player = new Player(world(ROOMY));
      let before = served(player);
      for (const step of history) {
        player.play(step);
        const after = served(player);
        const taker = step.apply?.namespace;
        const reserved = player.world.cluster.group('public').spec.reservations ?? [];
        for (const request of taker ? REQUESTS : []) {
          const { reached: loser } = before.ask(request, INSIDER);
          if (!loser || loser.namespace === taker || loser.host === '') continue;
          if (after.ask(request, INSIDER).reached === loser) continue;
          given++;
          const isReserved = reserved.some((each) => each.namespaces.includes(taker) && matches(each, request));
          // A route that would outrank another namespace's reservation is flagged, and holds nothing any more.
          const isBarred = reserved.some(
            (each) =>
              !each.namespaces.includes(loser.namespace) &&
              matches(each, { ...loser, path: each.path }) &&
              matches(loser, { ...loser, path: each.path }),
          );
          assert.ok(
            [taker, '*'].includes(loser.shareWith) || isReserved || isBarred,
            `${JSON.stringify(request)} is taken`,
          );
        }
        before = after;
      }
    });
    t.ok(given > numRuns / 10, `${given} requests changed hands by agreement`);
  },
);

t.test("whatever one namespace does within its quota, another's next change is served", async (t) => {
  // Each of the two may use 3 routes, so 12 rules. One more is Braid's spare.
  const spec = { quota: { rulesPerNamespace: 3 }, alb: { ...ROOMY.alb, limits: { rules: 25 } } };
  const header = {
    field: 'http-header',
    httpHeaderConfig: { httpHeaderName: 'X', values: 'a b c d e f g h'.split(' ') },
  };
  const costly = {
    annotations: {
      'alb.ingress.kubernetes.io/conditions.web': JSON.stringify([header]),
      'alb.ingress.kubernetes.io/inbound-cidrs': '10.0.0.0/8',
    },
  };
  const steps = fc.oneof(
    fc.record({ apply: fragmentIn(fc.constant('a')) }),
    fc.record({ remove: fragmentIn(fc.constant('a')) }),
    fc.record({ costly: fc.subarray(['a.x.test/1', 'a.x.test/2', 'b.x.test/'], { minLength: 1 }) }),
  );
  let most = 0;
  check(steps, (history) => {
    const player = new Player(world(spec));
    for (const [at, step] of history.entries()) {
      if (step.costly) player.world.apply('a/costly', step.costly, costly);
      else player.play(step);
      most = Math.max(most, served(player).rules);
      const routes = ['/', '/p', `/p/${at}`].map((path) => ({ host: 'quiet.test', path }));
      assert.ok(player.play({ apply: { namespace: 'b', name: 'quiet', routes, guard: 'allowList' } }), 'admitted');
      const { reached } = served(player).ask({ port: 80, host: 'quiet.test', path: `/p/${at}` }, INSIDER);
      assert.equal(reached?.path, `/p/${at}`);
      if (at % 2 === 0) player.play({ remove: { namespace: 'b', name: 'quiet' } });
    }
  });
  t.ok(most >= 22, `the two used up to ${most} rules`);
});

// The promises about kept routes and requirements, over random histories, judged by the compiled ALB rules.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { routeOwnersOf } from '../../../src/core/merge/definition.ts';
import { merge } from '../../../src/core/merge/merge.ts';
import { backendsOf } from '../../../src/routing/route.ts';
import { compiledBalancer } from '../../aws/compiled.js';
import { evaluate } from '../../aws/evaluate.js';
import { scaled } from '../../fuzz/check.js';
import {
  anyStep,
  fragmentIn,
  guardPassedBy,
  INSIDER,
  matches,
  OUTSIDER,
  Player,
  REQUESTS,
  ROOMY,
} from './histories.js';
import { liveWorld } from './live-world.js';

const numRuns = scaled(80);
const check = (steps, test) =>
  fc.assert(fc.asyncProperty(fc.array(steps, { minLength: 4, maxLength: 12, size: 'max' }), test), {
    seed: 16,
    numRuns,
  });
const removal = fc.record({ remove: fragmentIn(fc.constantFrom('a', 'b')) });

/** Merges, and gives for a request the written route that forwards it, if one does. */
async function served(player) {
  const { definition, status } = await player.world.serve();
  const balancer = compiledBalancer(definition);
  const services = new Map(definition.routes.flatMap(backendsOf).map(({ key, service }) => [key, service]));
  function ask(request, sourceIp) {
    const { targetGroups, auth = [], status: answered } = evaluate(balancer, { ...request, sourceIp });
    const reached = targetGroups && player.written.get(services.get(targetGroups[0].arn));
    return { reached, askedForLogin: auth.length > 0, status: answered };
  }
  return {
    ask,
    definition,
    hasLeftOut: status.leftOut.length > 0,
    rules: balancer.listeners.flatMap((listener) => listener.rules).length,
  };
}

t.test(
  'a kept route has its guard, gets past no stored guard that is new, and displaces no stored route',
  async (t) => {
    let kept = 0;
    await check(fc.oneof(anyStep, anyStep, removal), async (steps) => {
      const player = new Player(liveWorld(ROOMY));
      const { cluster } = player.world;
      let before = await served(player);
      for (const step of steps) {
        if (step.forget) continue;
        const storedBefore = player.routes;
        const { apply } = player.play(step) ? step : {};
        const lastServed = before.definition.routes;
        const gainsGuard = ({ namespace, name }) =>
          apply?.namespace === namespace &&
          apply.name === name &&
          apply.guard !== 'none' &&
          isServedAlone(apply, lastServed);
        const facts = { lastServed, backends: { hasEndpoints: () => true, healthyProbes: new Set() } };
        const withoutKept = merge(cluster, 'public', routeOwnersOf(lastServed), facts).definition.routes;
        const after = await served(player);
        const { routes, group } = after.definition;
        assert.deepEqual(
          routes.filter(({ isKept }) => !isKept),
          withoutKept,
        );
        if (routes.length > withoutKept.length) {
          kept++;
          const grewPastLimit =
            after.rules >= group.spec.alb.limits.rules && after.rules > compiledRuleCount(group, withoutKept);
          assert.ok(!grewPastLimit, 'kept routes leave the spare rule free');
        }
        for (const request of REQUESTS) {
          const { reached, askedForLogin } = after.ask(request, OUTSIDER);
          if (!reached) continue;
          assert.ok(
            reached.guard === 'none' || askedForLogin,
            `${JSON.stringify(request)} passes its own route's guard`,
          );
          const passed = guardPassedBy(player.routes, request, reached, askedForLogin);
          assert.ok(!passed, `${JSON.stringify(request)} passes ${JSON.stringify(passed)}`);
          const wasTightened = reached.guard === 'none' && storedBefore.includes(reached) && gainsGuard(reached);
          assert.ok(
            !wasTightened,
            `${JSON.stringify(request)} reaches the open form of a fragment that now has a guard`,
          );
        }
        before = after;
      }
    });
    t.ok(kept > numRuns, `${kept} merges kept a route`);
  },
);

const compiledRuleCount = (group, routes) =>
  compiledBalancer({ group, routes }).listeners.flatMap(({ rules }) => rules).length;

/** False if another of the namespace's fragments was serving one of these matches, so that its guard is nothing new. */
const isServedAlone = ({ namespace, name, routes }, lastServed) =>
  !lastServed.some(
    (other) =>
      other.namespace === namespace &&
      other.name !== name &&
      routes.some(({ host, path }) => other.match.host === host && other.match.path.value === path),
  );

t.test('deleting a fragment changes no answer during the grace period', async (t) => {
  let deleted = 0;
  const change = fc.record({ apply: fragmentIn(fc.constantFrom('a', 'b')) });
  await check(change, async (steps) => {
    const player = new Player(liveWorld(ROOMY));
    // A duplicate takes over when its twin goes, which is a claim.
    const isDuplicate = ({ namespace, name, routes }) =>
      player.routes.some(
        (old) =>
          old.namespace === namespace &&
          old.name !== name &&
          routes.some(({ host, path }) => old.host === host && old.path === path),
      );
    for (const step of steps) if (!isDuplicate(step.apply)) player.play(step);
    const first = await served(player);
    // So does a route that is left out, once the route in its way goes.
    if (first.hasLeftOut || first.definition.routes.some(({ closedPorts }) => closedPorts)) return;
    const answers = ({ ask }) =>
      REQUESTS.flatMap((request) => [INSIDER, OUTSIDER].map((client) => ask(request, client)));
    for (const { apply } of steps) {
      player.play({ remove: apply });
      assert.deepEqual(answers(await served(player)), answers(first));
      deleted++;
    }
  });
  t.ok(deleted > numRuns, `${deleted} deletions`);
});

const requirement = fc.record({
  host: fc.constantFrom('a.x.test', '*.x.test', '**.test', undefined),
  path: fc.constantFrom('/', '/admin', '/admin', '/admin/keys'),
  login: fc.boolean(),
  sources: fc.constantFrom(undefined, ['10.0.0.0/8'], ['10.1.0.0/16']),
});
const requirements = fc.uniqueArray(requirement, {
  minLength: 1,
  maxLength: 4,
  selector: ({ host, path }) => host + path,
});

/** The entry that decides on a request, worked out from the request alone. */
function deciding(entries, request) {
  const hosts = [request.host, ...(request.host.endsWith('.x.test') ? ['*.x.test'] : []), '**.test', undefined];
  return hosts
    .flatMap((host) => entries.filter((each) => each.host === host).toSorted((a, b) => b.path.length - a.path.length))
    .find(({ path }) => matches({ host: '', path }, request));
}

t.test('no request gets past a requirement, and a requirement closes nothing but what lacks its guard', async (t) => {
  let required = 0;
  let closed = 0;
  const change = fragmentIn(fc.constantFrom('a', 'b')).map((fragment) => ({ ...fragment, port: undefined }));
  const step = fc.oneof(fc.record({ apply: change }), fc.record({ store: change }), removal);
  const history = fc.array(step, { minLength: 3, maxLength: 8 });
  const property = fc.asyncProperty(requirements, history, async (entries, steps) => {
    const player = new Player(liveWorld({ ...ROOMY, requirements: entries }));
    await served(player);
    for (const each of steps) {
      player.play(each);
      const { ask, definition } = await served(player);
      const unclosed = compiledBalancer({
        ...definition,
        routes: definition.routes.map((route) => ({ ...route, requirementParts: undefined })),
      });
      for (const request of REQUESTS) {
        const { login, sources } = deciding(entries, request) ?? {};
        // The fragments' allow-list is 10.0.0.0/8, and this client is on it.
        const meets = ({ askedForLogin, reached }) =>
          (login && askedForLogin) || (sources?.[0] === '10.0.0.0/8' && reached.guard === 'allowList');
        const answer = ask(request, INSIDER);
        const wouldForward = evaluate(unclosed, { ...request, sourceIp: INSIDER }).targetGroups !== undefined;
        if (!login && !sources) assert.equal(answer.reached !== undefined, wouldForward, JSON.stringify(request));
        else if (answer.reached) {
          required++;
          assert.ok(meets(answer), `${JSON.stringify(request)} lacks its guard`);
        } else if (wouldForward) {
          closed++;
          assert.equal(answer.status, 403);
        }
      }
    }
  });
  await fc.assert(property, { seed: 16, numRuns });
  t.ok(required > numRuns && closed > numRuns, `${required} requests met a requirement, and ${closed} were closed`);
});

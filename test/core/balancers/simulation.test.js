// A group grows to 1,000 previews and shrinks again, while the controller crashes at any write and DNS lags.
import assert from 'node:assert/strict';
import t from 'tap';
import { scaled } from '../../fuzz/check.js';
import { Crash, randomFrom } from '../../targets/alb/simulated-account.js';
import { modelWorld } from './model.js';

const GUARD = { annotations: { 'alb.ingress.kubernetes.io/inbound-cidrs': '10.0.0.0/8' } };
const DRAIN_SECONDS = 300;
/** For how long a client may go on using an address that its Ingress no longer shows. */
const DNS_LAG_MS = 290_000;
const SECONDS_A_STEP = 60;

async function simulate(seed, { previews, perStep, rules, maxBalancers }) {
  const random = randomFrom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  /** By name: `{paths, hasGuard, isClosed, reached, addresses}`. `addresses` says until when clients may use each ALB. */
  const sites = new Map();
  const counts = { crashes: 0, moves: 0, mostAlbs: 0, mostSites: 0 };
  let [crashRate, serial] = [0, 0];
  const spec = { graceSeconds: 0, drainSeconds: DRAIN_SECONDS, alb: { maxBalancers, limits: { rules } } };
  const w = modelWorld(spec, {
    beforeWrite() {
      if (random() < crashRate) throw new Crash();
    },
    afterWrite: (key) => (key ? noteAddress(key) : probeAll()),
  });

  function noteAddress(key) {
    const [name] = key.split('/');
    const site = sites.get(name);
    const home = w.homeOf(`${name}/web`);
    if (!site || !home || site.addresses.get(home) === Infinity) return;
    for (const [old, until] of site.addresses) {
      if (until !== Infinity) continue;
      assert.ok(site.hasGrown, `${name} moved without need`);
      site.addresses.set(old, w.now() + DNS_LAG_MS);
      counts.moves++;
    }
    site.addresses.set(home, Infinity);
    probe(name, site, () => true);
  }

  function probe(name, site, isWanted) {
    for (const [number, until] of site.addresses) {
      if (until < w.now() || !isWanted(number)) continue;
      const answer = w.ask(number, `${name}.test/`);
      assert.equal(answer, `${name}/web`, `ALB ${number} answers ${answer} for ${name}`);
    }
    if (!site.isClosed) return;
    for (const number of [...w.albs.keys()].filter((each) => isWanted(each) && site.addresses.has(each)))
      assert.ok([403, 404, 503].includes(w.ask(number, `${name}.test/admin`)), `${name}'s guard is open on ${number}`);
  }

  const probed = new WeakSet();
  function probeAll() {
    const changed = [...w.albs].filter(([, alb]) => !probed.has(alb));
    for (const [, alb] of changed) probed.add(alb);
    const isWanted = (number) => !w.albs.has(number) || changed.some(([each]) => each === number);
    for (const [name, site] of sites) probe(name, site, isWanted);
    w.assertWithinLimits();
    counts.mostAlbs = Math.max(counts.mostAlbs, w.albs.size);
  }

  function add() {
    const name = `pr-${serial++}`;
    if (w.apply(`${name}/web`, `${name}.test/`).allowed) sites.set(name, { paths: 0, addresses: new Map() });
  }
  function grow() {
    const name = pick([...sites.keys()]);
    const site = sites.get(name);
    const isGuard = !site.hasGuard && random() < 0.5;
    const { allowed } = isGuard
      ? w.apply(`${name}/admin`, `${name}.test/admin admin`, GUARD)
      : w.apply(`${name}/p${site.paths}`, `${name}.test/p${site.paths} p${site.paths++}`);
    site.hasGrown ||= allowed;
    site.hasGuard ||= allowed && isGuard;
  }
  function remove() {
    const name = pick([...sites.keys()]);
    for (const { key } of w.cluster.groupIndexes().get('public').fragmentsIn(name)) w.remove(key);
    sites.delete(name);
  }

  /** Crashes about twice in each step, at any of its writes. */
  async function converge() {
    for (let tries = 0, clean = 0; clean < 2; tries++) {
      assert.ok(tries < 50, 'the controller never finished');
      crashRate = tries < 2 ? pick([0.5, 0.2, 1 / perStep]) : 0;
      try {
        await w.reconcile();
        clean++;
        for (const site of sites.values()) site.isClosed = site.hasGuard;
      } catch (error) {
        if (!(error instanceof Crash)) throw error;
        counts.crashes++;
        w.restart();
      }
    }
    crashRate = 0;
    assert.deepEqual(w.status().leftOut, [], 'all that was admitted is served');
    counts.mostSites = Math.max(counts.mostSites, sites.size);
    w.wait(SECONDS_A_STEP);
  }
  async function step(times) {
    for (const [action, share] of times)
      for (let n = 0; n < share * perStep; n++) if (action === add || sites.size > 0) action();
    await converge();
  }

  for (let n = 0; n < 200 && sites.size < previews; n++)
    await step([
      [remove, 0.1],
      [grow, 0.15],
      [add, 1],
    ]);
  for (const name of sites.keys()) assert.ok(w.homeOf(`${name}/web`) || (await converge(), w.homeOf(`${name}/web`)));
  for (let n = 0; n < 200 && sites.size > 0; n++)
    await step([
      [add, 0.1],
      [grow, 0.1],
      [remove, 1.5],
    ]);
  for (let n = 0; n < 3 + DRAIN_SECONDS / SECONDS_A_STEP; n++) await converge();
  assert.deepEqual(
    [...w.albs].map(([number, { definition }]) => [number, definition.routes]),
    [[1, []]],
  );
  assert.deepEqual(
    w.status().balancers.map(({ hosts, draining }) => [hosts, draining]),
    [[[], undefined]],
  );
  w.deleteGroup();
  await w.settle();
  assert.equal(w.albs.size, 0);
  return counts;
}

t.setTimeout(600_000);

t.test('to 1,000 previews and back', async (t) => {
  const previews = Math.min(1000, scaled(1000));
  const counts = await simulate(1, { previews, perStep: 100, rules: 100, maxBalancers: 20 });
  t.ok(counts.mostSites >= previews && counts.moves > 0 && counts.crashes > 0, JSON.stringify(counts));
});

t.test('many small groups, a change or two at a time', async (t) => {
  let moves = 0;
  for (let seed = 1; seed <= scaled(12); seed++)
    moves += (await simulate(seed, { previews: 12, perStep: 2, rules: 7, maxBalancers: 8 })).moves;
  t.ok(moves > 0, `${moves} moves`);
});

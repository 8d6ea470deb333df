// The dialect nginx on an ALB, against real nginx.
import fc from 'fast-check';
import t from 'tap';
import { inMemoryController } from '../aggregator/in-memory.js';
import { evaluate } from '../aws/evaluate.js';
import { scaled } from '../fuzz/check.js';
import { anyIngresses, anyRequest } from '../nginx/generated.js';
import { answerText, nginxWorld } from '../nginx/world.js';
import { askNginxProxy } from '../rig/nginx-proxy.js';
import { slice, startHarness } from '../targets/alb/harness.js';

t.setTimeout(1_800_000);
const dir = t.testdir();
const seed = Number(process.env.FUZZ_SEED ?? 20);

/** An ALB has no 308, and always writes a path in a Location. docs/nginx.md lists both. */
function asAnAlbSays(answer) {
  const [, status, location] = /^(\d+) (.*)/.exec(answer) ?? [];
  return location ? `${status === '308' ? 301 : status} ${new URL(location)}` : answer;
}

/** Applies the Ingresses, and gives those that are admitted. Of two with one match, Braid prefers the one with a guard. */
function admitted(w, ingresses) {
  const all = ingresses.filter((ingress) => w.applyObject(ingress).allowed);
  const routes = w.cluster.fragmentsOf('public').flatMap((fragment) => fragment.routes);
  const hasGuardedTwin = routes.some(
    ({ key, isGuarded }) => isGuarded && routes.filter((other) => other.key === key).length > 1,
  );
  return hasGuardedTwin ? [] : all;
}

async function differences(ingresses, requests, ask) {
  const expected = await askNginxProxy(dir, ingresses, requests);
  const all = requests.map((request, at) => ({ request, nginx: asAnAlbSays(expected[at]), alb: ask(request) }));
  const wrong = all.filter(({ nginx, alb }) => nginx !== alb).slice(0, 2);
  const written = ingresses.map(({ metadata, spec }) =>
    JSON.stringify([
      metadata.annotations,
      spec.defaultBackend,
      spec.rules.map(({ host, http }) => [host, http.paths[0].pathType[0], http.paths[0].path].join(' ')),
    ]),
  );
  return { all, wrong: wrong.length > 0 ? [{ written, wrong }] : [] };
}

t.test('every request gets the same backend, host, path, query, status and Location', async (t) => {
  const wrong = [];
  const kinds = {};
  for (const [at, ingresses] of fc.sample(anyIngresses, { seed, numRuns: scaled(120) }).entries()) {
    const w = nginxWorld();
    const served = admitted(w, ingresses);
    if (served.length === 0) continue;
    const ask = w.balancer();
    const requests = fc.sample(anyRequest, { seed: seed + at, numRuns: 120 });
    const found = await differences(served, requests, ({ host, path, sourceIp }) => ask(host + path, { sourceIp }));
    wrong.push(...found.wrong);
    for (const { nginx, request } of found.all) {
      const kind = /^\d+/.exec(nginx)?.[0] ?? (nginx.endsWith(` ${request.path}`) ? 'forwarded' : 'rewritten');
      kinds[kind] = (kinds[kind] ?? 0) + 1;
    }
  }
  t.same(wrong.slice(0, 6), [], `${wrong.length} differ, of ${JSON.stringify(kinds)}`);
  for (const kind of ['forwarded', 'rewritten', '301', '302', '403', '404']) t.ok(kinds[kind] > 100, kind);
});

t.test("so do the emulator's rules, as one ALB goes from each set of Ingresses to the next", async (t) => {
  const h = await startHarness(t);
  const slicesOf = () => [slice(['10.0.0.5'], { '': 8080 })];
  const spec = { dialect: 'nginx', graceSeconds: 0, alb: { publishWhen: 'Active' } };
  const live = inMemoryController(spec, { createTarget: () => h.start({ slicesOf }), slicesOf });
  const wrong = [];
  for (const [at, ingresses] of fc.sample(anyIngresses, { seed, numRuns: scaled(30) }).entries()) {
    const w = nginxWorld();
    const served = admitted(w, ingresses);
    if (served.length === 0) continue;
    for (const key of ['i0', 'i1', 'i2', 'i3'].map((name) => `team/${name}`))
      live.cluster.setObject(key, w.cluster.object(key));
    for (let round = 0; round < 3; round++) await live.reconcile();
    const [alb] = h.aws.snapshot();
    const serviceOf = (arn) =>
      alb.targetGroups.find((each) => each.arn === arn).tags['ingressbraid.io/service'].split(':')[0];
    const requests = fc.sample(anyRequest, { seed: seed + at, numRuns: 120 });
    wrong.push(
      ...(await differences(served, requests, (request) => answerText(evaluate(alb, request), serviceOf))).wrong,
    );
  }
  t.same(wrong.slice(0, 3), []);
});

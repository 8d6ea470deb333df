import { readFileSync } from 'node:fs';
import t from 'tap';
import { createMetrics } from '../../src/metrics/metrics.ts';
import { groupOf } from '../core/world.js';
import { eventually } from '../rig/eventually.js';
import { group, ingress, namespace, service } from '../rig/objects.js';
import { startRig } from '../rig/rig.js';

t.setTimeout(300_000);
const read = (file) => readFileSync(new URL(`../../${file}`, import.meta.url), 'utf8');
/** These have samples only while something is wrong. The tests of diagnosis and of admission-only groups read them. */
const ONLY_IN_TROUBLE = ['braid_fragments_backend_down', 'braid_group_problems'];
const ALERTS = 'manifests/monitoring/alerts.yaml';

t.test('a Braid that has served and refused has every metric that is named', async (t) => {
  const rig = await startRig();
  t.teardown(rig.stop);
  const teams = ['a', 'b', 'c', 'd', 'e', 'f', 'g'];
  const fragment = (team, host = team) =>
    ingress(`${team}/private-${host}`, [`private-${host}.example.com/`], { group: 'public' });
  await rig.apply([
    group('public', { alb: { maxBalancers: 2 }, quota: { rulesPerNamespace: 4, overrides: { g: 2 } } }),
    teams.map((team) => namespace(team)),
    service('a/web', ['10.0.1.1']),
  ]);
  await rig.apply(teams.map((team) => fragment(team)));
  await t.rejects(rig.api('POST', '/apis/networking.k8s.io/v1/namespaces/b/ingresses', fragment('b', 'a')), {
    status: 422,
  });

  let text = '';
  const samples = (name, ...labels) =>
    text
      .split('\n')
      .filter((line) => line.startsWith(`${name}{`) && labels.every((label) => line.includes(label)))
      .map((line) => Number(line.split(' ').at(-1)));
  await eventually(async () => {
    text = await (await fetch(`http://127.0.0.1:${rig.replicas[0].healthPort}/metrics`)).text();
    return (
      samples('braid_group_routes')[0] === teams.length &&
      samples('braid_group_ready')[0] === 1 &&
      samples('braid_converge_duration_seconds_count')[0] > 0
    );
  });

  for (const file of [ALERTS, 'manifests/monitoring/dashboard.json', 'docs/operations.md']) {
    const names = [...new Set(read(file).match(/\b(braid|process|nodejs)_\w+/g))];
    t.ok(names.length > 10, `${file} names metrics`);
    const missing = names.filter(
      (name) => !ONLY_IN_TROUBLE.includes(name) && samples(name).length + samples(`${name}_count`).length === 0,
    );
    t.same(missing, [], `all of those in ${file} have samples`);
  }
  const exposed = text.match(/(?<=# TYPE )braid_\w+/g);
  const page = read('docs/operations.md');
  const undocumented = [...exposed, ...read(ALERTS).match(/(?<=alert: )\w+/g)].filter((name) => !page.includes(name));
  t.same(undocumented, []);

  t.same(samples('braid_leader', 'install="braid"'), [1]);
  t.same(samples('braid_verdicts_total', '"refused"', '"RouteTaken"'), [1]);
  t.ok(samples('braid_review_duration_seconds_count', '"validate"', '"allowed"')[0] >= teams.length);
  t.ok(samples('braid_review_duration_seconds_count', '"validate"', '"refused"')[0] >= 1);
  t.same(samples('braid_aws_calls_total', '"CreateLoadBalancer"', '"ok"'), [1]);
  t.equal(Math.round((samples('braid_certificate_expiry_timestamp_seconds')[0] - Date.now() / 1000) / 86_400), 90);
  t.same(samples('braid_quota_used_ratio'), [0.5, 0.25, 0.25, 0.25, 0.25], 'only the five fullest namespaces');
  t.notMatch(text, /private|example\.com/, 'no host and no name of an Ingress');
});

t.test("each namespace's capacity is exported, with a limit only where it has one", async (t) => {
  const capacity = [
    { resource: 'rules', used: 6, limit: 30 },
    { resource: 'certificates', used: 1 },
  ];
  const namespaces = [
    { name: 'shop', routes: 3, capacity },
    { name: 'docs', routes: 1 },
  ];
  const metrics = createMetrics('braid');
  metrics.watch({
    groups: () => [groupOf('public', {}, { namespaces })],
    caches: {},
    isReady: () => true,
    isLeader: () => true,
  });
  t.strictSame((await metrics.scrape()).text.match(/^braid_namespace_capacity.*/gm), [
    'braid_namespace_capacity_used{group="public",tenant_namespace="shop",resource="rules",install="braid"} 6',
    'braid_namespace_capacity_used{group="public",tenant_namespace="shop",resource="certificates",install="braid"} 1',
    'braid_namespace_capacity_limit{group="public",tenant_namespace="shop",resource="rules",install="braid"} 30',
  ]);
});

t.test('with many groups, each shows the capacity of only its fullest namespaces', async (t) => {
  const namespaces = Array.from({ length: 100 }, (_, at) => ({
    name: `team-${at}`,
    routes: 1,
    capacity: [{ resource: 'rules', used: at + 1, ...(at === 3 && { limit: 4 }) }],
  }));
  const groups = Array.from({ length: 100 }, (_, at) => groupOf(`g${at}`, {}, { namespaces }));
  const metrics = createMetrics('braid');
  metrics.watch({ groups: () => groups, caches: {}, isReady: () => true, isLeader: () => true });
  const { text } = await metrics.scrape();
  t.equal(text.match(/^braid_namespace_capacity_used/gm).length, 500);
  t.strictSame(text.match(/(?<=^braid_namespace_capacity_used\{group="g7",tenant_namespace=")[^"]+/gm), [
    'team-3',
    'team-99',
    'team-98',
    'team-97',
    'team-96',
  ]);
});

// The steps of docs/migrate.md, with its own commands, probed after every write to AWS. The test plays the old controller's part.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { evaluate } from '../aws/evaluate.js';
import { inCheckout } from '../rig/checkout.js';
import { eventually } from '../rig/eventually.js';
import { group, ingress, namespace, service } from '../rig/objects.js';
import { isolatedEnv, run } from '../rig/processes.js';
import { startRig } from '../rig/rig.js';

t.setTimeout(300_000);
const rig = await startRig();
t.teardown(rig.stop);
const { aws, api } = rig;

const LBC = 'alb.ingress.kubernetes.io/';
const OLD = [{ hostname: 'old.elb.example' }];
const FINALIZER = 'group.ingress.k8s.aws/public';
const GROUP = '/apis/ingressbraid.io/v1alpha1/ingressgroups/public';
const [OLD_FILE, GROUPS_FILE] = ['old.yaml', 'groups.yaml'].map((name) => join(rig.dir, name));
const INGRESSES = '/apis/networking.k8s.io/v1/ingresses';
const pathOf = (team) => `/apis/networking.k8s.io/v1/namespaces/${team}/ingresses/web`;
const status = async () => (await api('GET', GROUP)).status;
const shown = async (team) => (await api('GET', pathOf(team))).status.loadBalancer.ingress;
const versionsOf = (...teams) =>
  Promise.all(teams.map(async (team) => (await api('GET', pathOf(team))).metadata.resourceVersion));
const braid = (...args) =>
  run(join(rig.bin, 'braid'), args, { env: isolatedEnv({ KUBECONFIG: rig.kubeconfig, PATH: process.env.PATH }) });

/** Runs the commands under each of these numbered headings. The emulator has no address for curl to call. */
async function steps(t, ...numbers) {
  const sections = readFileSync(inCheckout('docs/migrate.md'), 'utf8').split('\n### ');
  const blocks = numbers.map((number) => {
    const section = sections.find((each) => each.startsWith(`${number}. `));
    return Array.from(section.matchAll(/```sh\n(.*?)```/gs), ([, text]) => text).join('');
  });
  const script = `curl() { :; }\n${blocks.join('').replaceAll('shop.example.com', 'x.com')}`;
  const env = isolatedEnv({ KUBECONFIG: rig.kubeconfig, PATH: `${rig.bin}:${process.env.PATH}` });
  t.match(await run('sh', ['-ec', script], { env, cwd: rig.dir }), { code: 0 }, `step ${numbers.join(' and ')}`);
}

function reached(path) {
  const answer = evaluate(aws.snapshot()[0], { host: 'x.com', path });
  return answer.status ?? answer.targetGroups[0].serving[0]?.id;
}
const isServing = () => reached('/') === '10.0.1.1' && reached('/api') === '10.0.1.2';

async function oldIngress(team, routes) {
  const annotations = {
    [`${LBC}group.name`]: 'public',
    [`${LBC}load-balancer-name`]: 'old',
    [`${LBC}target-type`]: 'ip',
  };
  await rig.apply(ingress(`${team}/web`, routes, { className: 'alb', annotations }));
  await api('PATCH', pathOf(team), { metadata: { finalizers: [FINALIZER] } });
  await api('PATCH', `${pathOf(team)}/status`, { status: { loadBalancer: { ingress: OLD } } });
}

const TEAMS = ['shop', 'api', 'late'];
await rig.apply([
  TEAMS.map((team) => namespace(team)),
  service('shop/web', ['10.0.1.1']),
  service('api/web', ['10.0.1.2']),
]);
await oldIngress('shop', ['x.com/']);
await oldIngress('api', ['x.com/api']);
await oldIngress('late', ['y.com/']);
let versions;
const [astray, writes] = [[], []];

t.test('the API server refuses a group that shadows its own class', async (t) => {
  await t.rejects(rig.apply(group('self', { shadowClass: 'braid' })), /shadowClass must be the other/);
});

t.test('import and shadow: the new load balancer serves, and problems show in the group', async (t) => {
  writeFileSync(OLD_FILE, (await rig.kubectl(['get', 'ingressclass,ingress', '-A', '-o', 'yaml'])).stdout);
  await steps(t, 1);
  t.match(readFileSync(GROUPS_FILE, 'utf8'), /shadowClass: alb/);
  versions = await versionsOf(...TEAMS);
  await steps(t, 2);
  await eventually(async () => (await status()).conditions[0].reason === 'Serving' && isServing());
  aws.settings.afterWrite = ({ operation }) => {
    writes.push(operation);
    if (!isServing()) astray.push(operation);
  };
  t.match((await status()).shadowed, {
    fragments: 3,
    problems: [{ fragment: 'late/web', code: 'MissingService' }],
    moreProblems: 0,
  });
  await rig.apply(service('late/web', ['10.0.1.3']));
  await eventually(async () => (await status()).shadowed.problems.length === 0);
  t.ok(writes.length > 0, 'mending it was probed');
});

t.test('compare: the commands see the shadowed routes, and the routes hold', async (t) => {
  const [route, tree, plan, check] = await Promise.all([
    braid('route', 'http://x.com/api/1', '--cluster', '-o', 'json'),
    braid('status', 'public'),
    braid('plan', '--cluster', '-f', GROUPS_FILE, '-o', 'json'),
    braid('check', GROUPS_FILE, OLD_FILE),
  ]);
  t.match(tree, { code: 0, stdout: /api\/web/ });
  t.strictSame(JSON.parse(plan.stdout).groups[0].changes, []);
  t.match(check, { code: 0, stdout: /warning: .*load-balancer-name.*IgnoredAnnotation/ });
  t.match(JSON.parse(route.stdout), { group: 'public', namespace: 'api', service: 'web' });
  await t.rejects(rig.apply(ingress('late/rival', ['x.com/api'])), /RouteTaken/);
  t.strictSame(await versionsOf(...TEAMS), versions, 'nothing has been written to them');
  t.strictSame((await api('GET', '/api/v1/events?fieldSelector=involvedObject.kind=Ingress')).items, []);
});

t.test('change the class: the address follows, and nothing is written to AWS', async (t) => {
  const { address } = await status();
  const since = (await api('GET', INGRESSES)).metadata.resourceVersion;
  writes.length = 0;
  // Two namespaces share the host.
  await api('PATCH', GROUP, { spec: { allow: ['DnsAnnotations'] } });
  await steps(t, 3, 4, 5);
  await api('PATCH', pathOf('api'), { spec: { ingressClassName: 'braid' } });
  for (const team of ['shop', 'api']) {
    await eventually(async () => (await shown(team))[0].hostname === address);
    await api('PATCH', pathOf(team), { metadata: { finalizers: null } });
  }
  await eventually(async () => (await status()).shadowed.fragments === 1);
  const history = await rig.kubectl(['get', '--raw', `${INGRESSES}?watch=1&timeoutSeconds=1&resourceVersion=${since}`]);
  const addresses = history.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).object.status.loadBalancer.ingress?.[0].hostname);
  t.strictSame([...new Set(addresses)], [OLD[0].hostname, address], 'no version had a blank address');
  t.strictSame(writes, []);
});

t.test('going back is not refused, and leaves the Ingress served and alone', async (t) => {
  const { metadata } = await api('PATCH', pathOf('api'), { spec: { ingressClassName: 'alb' } });
  await eventually(async () => (await status()).shadowed.fragments === 2);
  t.strictSame([await versionsOf('api'), writes], [[metadata.resourceVersion], []]);
  await api('PATCH', pathOf('api'), { spec: { ingressClassName: 'braid' } });
});

t.test('finish: without the field, only what still has the old class goes', async (t) => {
  await api('PATCH', GROUP, { spec: { shadowClass: null } });
  await eventually(async () => (await status()).fragments === 2);
  t.strictSame([(await status()).shadowed, isServing(), astray, aws.failures], [undefined, true, [], []]);
});

t.test('shadowed Ingresses keep a deleted group until shadowClass is removed', async (t) => {
  aws.settings.afterWrite = undefined;
  await api('PATCH', GROUP, { spec: { shadowClass: 'alb' } });
  await eventually(async () => (await status()).fragments === 3);
  await api('DELETE', GROUP);
  await api('DELETE', pathOf('api'));
  await api('DELETE', pathOf('shop'));
  await eventually(async () => (await status()).fragments === 1);
  t.match((await status()).conditions[0].message, /shadowClass/);
  t.equal(evaluate(aws.snapshot()[0], { host: 'y.com' }).type, 'forward');
  await api('PATCH', GROUP, { spec: { shadowClass: null } });
  await eventually(() =>
    status().then(
      () => false,
      (error) => error.status === 404,
    ),
  );
  t.strictSame([aws.snapshot(), await versionsOf('late'), await shown('late')], [[], versions.slice(2), OLD]);
});

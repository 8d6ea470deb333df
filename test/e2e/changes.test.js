// Everyday changes with real helm and kubectl. Every URL is probed after each write to AWS, and must never be dropped.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { evaluate } from '../aws/evaluate.js';
import { braid } from '../cli/program.js';
import { eventually } from '../rig/eventually.js';
import { helm } from '../rig/helm.js';
import { group, ingress, namespace, service } from '../rig/objects.js';
import { startRig } from '../rig/rig.js';

t.setTimeout(300_000);
const rig = await startRig({ controllers: 1 });
t.teardown(rig.stop);
const { aws, kubeconfig } = rig;
const [webhook] = rig.replicas;
const [controller] = rig.controllers;

const ADDRESSES = { 'shop/web': '10.0.1.1', 'shop/api': '10.0.1.2', 'store/web': '10.0.2.1' };
const PUBLIC = { scheme: 'internet-facing' };
// The groups take Braid's defaults, which test/rig/objects.js would turn off.
const DEFAULTS = { graceSeconds: undefined, drainSeconds: undefined };
await rig.apply([
  group('public', {
    ...DEFAULTS,
    default: true,
    quota: { overrides: { shop: 2 } },
    alb: { ...PUBLIC, name: 'public' },
  }),
  group('edge', { ...DEFAULTS, alb: { ...PUBLIC, name: 'edge' } }),
  group('office', { ...DEFAULTS, alb: { name: 'office' } }),
  ['shop', 'store'].map((name) => namespace(name)),
  Object.entries(ADDRESSES).map(([id, address]) => service(id, [address])),
]);

const GROUPS = '/apis/ingressbraid.io/v1alpha1/ingressgroups';
const editGroup = (name, spec) => rig.api('PATCH', `${GROUPS}/${name}`, { spec });
const statusOf = async (name) => (await rig.api('GET', `${GROUPS}/${name}`)).status;
const stored = (id) => rig.api('GET', `/apis/networking.k8s.io/v1/namespaces/${id.replace('/', '/ingresses/')}`);
const problemOf = async (id) => (await stored(id)).metadata.annotations['ingressbraid.io/problem'];
async function isServed(id) {
  const [space, name] = id.split('/');
  const { code } = await braid(['wait', name, '-n', space, '--kubeconfig', kubeconfig, '--timeout=60s']);
  return code === 0;
}

/** The Services whose healthy targets get the request, or else what the client gets. */
function answerTo(url, name = 'public') {
  const balancer = aws.snapshot().find((each) => each.name === name);
  const [host, ...path] = url.split('/');
  const { status, targetGroups } = evaluate(balancer, { port: 80, host, path: `/${path.join('/')}` });
  const serving = targetGroups?.filter(({ weight }) => weight > 0);
  if (!serving) return status;
  const isHealthy = serving.every(({ targets }) => targets.some(({ state }) => state === 'healthy'));
  return isHealthy ? serving.map(({ tags }) => tags['ingressbraid.io/service'].split(':')[0]).join() : 'unhealthy';
}

/** Runs the change, and gives each URL's answers in the order in which they came, and the writes to AWS. */
async function probing(urls, change) {
  const seen = Object.fromEntries(urls.map((url) => [url, [answerTo(url)]]));
  const writes = [];
  aws.settings.afterWrite = ({ operation }) => {
    writes.push(operation);
    for (const url of urls) if (seen[url].at(-1) !== answerTo(url)) seen[url].push(answerTo(url));
  };
  try {
    await change();
  } finally {
    aws.settings.afterWrite = undefined;
  }
  return { seen, writes };
}

const chart = join(rig.dir, 'chart');
mkdirSync(join(chart, 'templates'), { recursive: true });
writeFileSync(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: shop\nversion: 1.0.0\n');
writeFileSync(
  join(chart, 'templates/ingresses.yaml'),
  '{{- range .Values.ingresses }}\n---\n{{ toYaml . }}\n{{- end }}\n',
);

const ROUTES = { web: { at: 'shop.test/', to: 'web' }, api: { at: 'shop.test/api', to: 'api' } };
const URLS = ['shop.test/', 'shop.test/api'];
const UNCHANGED = { 'shop.test/': ['shop/web'], 'shop.test/api': ['shop/api'] };

/** Upgrades the release to Ingresses with these names and routes, and waits until each is served. */
async function upgrade(routesByName) {
  const ingresses = Object.entries(routesByName).map(([name, routes]) =>
    ingress(
      `shop/${name}`,
      routes.map((route) => ROUTES[route]),
    ),
  );
  await helm(['upgrade', '--install', 'shop', chart, '--namespace=shop'], { values: { ingresses }, kubeconfig });
  for (const name of Object.keys(routesByName)) t.ok(await isServed(`shop/${name}`));
}

t.test('a chart renames its Ingress, moves a path each way and swaps two routes, at a full quota', async (t) => {
  await upgrade({ old: ['web', 'api'] });
  const steps = [
    { a: ['web', 'api'] },
    { a: ['web'], b: ['api'] },
    { a: ['api'], b: ['web'] },
    { b: ['web', 'api'] },
    { a: ['api'], b: ['web'] },
  ];
  const { seen, writes } = await probing(URLS, async () => {
    for (const step of steps) await upgrade(step);
  });
  t.strictSame(seen, UNCHANGED);
  t.strictSame(new Set(writes), new Set(['AddTags']), 'only the owners change');
});

t.test('kubectl replace --force keeps the rule and the target group, also across a restart', async (t) => {
  const replacement = ingress('shop/a', [ROUTES.api]);
  const file = join(rig.dir, 'a.json');
  writeFileSync(file, JSON.stringify(replacement));
  await editGroup('public', { graceSeconds: 600 });
  const { seen, writes } = await probing(URLS, async () => {
    await rig.kubectl(['replace', '--force', '-f', file]);
    t.ok(await isServed('shop/a'));
    await rig.kubectl(['delete', '-f', file]);
    await eventually(async () => (await statusOf('public')).kept);
    await controller.stop();
    await controller.start();
    await editGroup('public', { contact: 'so that the new leader reports' });
    const { generation } = (await rig.api('GET', `${GROUPS}/public`)).metadata;
    await eventually(async () => (await statusOf('public')).observedGeneration === generation, { timeout: 60_000 });
  });
  t.strictSame({ seen, writes }, { seen: UNCHANGED, writes: [] });
  const { stdout } = await braid(['audit', '--cluster', '--kubeconfig', kubeconfig]);
  t.match(stdout, /OPEN +shop\.test\/api +shop\/a +kept until 20/);
  await editGroup('public', { graceSeconds: 1 });
  await eventually(() => answerTo('shop.test/api') === 'shop/web');
  const records = async () => (await rig.api('GET', '/api/v1/namespaces/braid-system/configmaps')).items;
  t.notOk(
    (await records()).some(({ metadata }) => metadata.name.includes('-kept-')),
    'the record goes with the route',
  );
});

t.test('a namespace is renamed with no gap, and the rename can be undone before and after', async (t) => {
  const reserveFor = (name) => editGroup('public', { reservations: [{ host: 'shop.test', namespaces: [name] }] });
  const isWaiting = async (id) => /HandOverWaiting/.test(await problemOf(id));
  const { seen } = await probing(['shop.test/'], async () => {
    aws.setTargetHealth(({ id }) => (id === ADDRESSES['store/web'] ? 'unhealthy' : undefined));
    await reserveFor('store');
    await eventually(() => rig.apply(ingress('store/web', ['shop.test/'])).then(() => true));
    await eventually(() => isWaiting('store/web'));
    const waited = await braid(['wait', 'web', '-n', 'store', '--kubeconfig', kubeconfig, '--timeout=1s']);
    t.match(waited, { code: 1, stdout: /Timed out.*stands by.*\n.*HandOverWaiting/ });
    await rig.kubectl(['delete', 'ingress', 'web', '-n', 'store']);
    await eventually(() => !JSON.stringify(aws.snapshot()).includes('braid-health-probe'));

    await rig.apply(ingress('store/web', ['shop.test/']));
    await eventually(() => isWaiting('store/web'));
    aws.setTargetHealth(undefined);
    t.ok(await isServed('store/web'));

    await reserveFor('shop');
    await eventually(() => answerTo('shop.test/') === 'shop/web');
  });
  t.strictSame(seen, { 'shop.test/': ['shop/web', 'store/web', 'shop/web'] });
  await rig.kubectl(['delete', 'ingress', 'web', '-n', 'store']);
});

const moveTo = (name) =>
  rig.kubectl(['annotate', '--overwrite', 'ingress', 'b', '-n', 'shop', `ingressbraid.io/group=${name}`]);

t.test('a move to another public group is served by both until it has drained', async (t) => {
  const { seen } = await probing(['shop.test/'], async () => {
    await moveTo('edge');
    t.ok(await isServed('shop/b'));
    const [kept] = await eventually(
      async () => (await statusOf('public')).kept?.[0].until && (await statusOf('public')).kept,
    );
    t.equal(Math.round((Date.parse(kept.until) - Date.now()) / 600_000), 7, 'for 70 minutes');
    await rig.apply(service('shop/web', ['10.0.1.9']));
    const targetsOn = (name) => JSON.stringify(aws.snapshot().find((each) => each.name === name));
    await eventually(() => targetsOn('public').includes('10.0.1.9'), { what: 'the old group to follow the endpoints' });
    await eventually(() => answerTo('shop.test/') === 'shop/web' && answerTo('shop.test/', 'edge') === 'shop/web');
  });
  t.notOk(seen['shop.test/'].includes(404));
  await editGroup('public', { drainSeconds: 1 });
  await eventually(() => answerTo('shop.test/') === 404);
});

t.test('a move from a public to an internal group leaves the public one at once', async (t) => {
  aws.setTargetHealth(() => 'unhealthy');
  await moveTo('office');
  await eventually(() => answerTo('shop.test/', 'edge') === 404, { timeout: 8000 });
  aws.setTargetHealth(undefined);
  t.ok(await isServed('shop/b'));
  t.equal((await statusOf('edge')).kept, undefined);
});

t.test('a developer with one namespace can wait and see the status, and the log says who changed what', async (t) => {
  await rig.apply([{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: 'store', name: 'dev' } }]);
  await rig.kubectl(['create', 'role', 'dev', '-n', 'store', '--verb=get,list,create,patch', '--resource=ingresses']);
  await rig.kubectl(['create', 'rolebinding', 'dev', '-n', 'store', '--role=dev', '--serviceaccount=store:dev']);
  const own = await rig.kubeconfigFor('store', 'dev');
  const asDeveloper = (...args) => braid([...args, '-n', 'store', '--kubeconfig', own]);
  const office = { annotations: { 'alb.ingress.kubernetes.io/inbound-cidrs': '10.0.0.0/8' } };
  await rig.apply([
    ingress('store/admin', ['store.test/admin'], office),
    ingress('store/typo', [{ at: 'store.test/x', to: 'wbe' }]),
  ]);

  const [served, failed, absent] = await Promise.all(
    ['admin', 'typo', 'nothing'].map((name) => asDeveloper('wait', name)),
  );
  t.match(served, { code: 0, stdout: /Ingress store\/admin is served at public-/ });
  t.match(failed, { code: 1, stdout: /MissingService: Service "wbe" does not exist/ });
  t.match(absent, { code: 2, stderr: /has no Ingress "nothing"/ });
  t.match(await asDeveloper('status'), {
    code: 0,
    stdout: /Group public.*admin is served.*store\.test\/admin -> web:80.*MissingService/s,
  });
  t.match(JSON.parse((await asDeveloper('status', '-o', 'json')).stdout), {
    partial: true,
    groups: [{ name: 'public', ingresses: [{ state: 'Served' }, { state: 'Failed' }] }],
  });

  await controller.stop();
  const opened = await rig.kubectl(
    ['annotate', 'ingress', 'admin', '-n', 'store', 'alb.ingress.kubernetes.io/inbound-cidrs-'],
    { kubeconfig: own },
  );
  t.match(opened.stderr, /GuardRemoved/);
  t.match(
    await asDeveloper('wait', 'admin', '--timeout=1s'),
    { code: 1, stdout: /not served yet/ },
    'an edit of an annotation counts',
  );
  await controller.start();
  const lines = webhook.log().split('\n');
  t.match(JSON.parse(lines.findLast((line) => line.includes('"admitted"'))), {
    user: 'system:serviceaccount:store:dev',
    name: 'admin',
    operation: 'UPDATE',
    added: ['store.test/admin'],
    removed: ['store.test/admin [only from 10.0.0.0/8]'],
    codes: ['GuardRemoved'],
  });
});

t.test('a requirement closes a wider route, and an evicted namespace goes at once', async (t) => {
  await rig.apply(ingress('store/web', ['store.test/']));
  const requirements = [{ host: '**.test', path: '/internal', sources: ['10.0.0.0/8'] }];
  await editGroup('public', { requirements, graceSeconds: 600 });
  await eventually(() => answerTo('store.test/internal/x') === 403, { timeout: 60_000 });
  await t.rejects(rig.apply(ingress('store/in', ['store.test/internal'])), { message: /GuardRequired/ });
  t.equal(answerTo('store.test/'), 'store/web');
  await editGroup('public', { evictedNamespaces: ['store'] });
  await eventually(() => answerTo('store.test/') === 404);
  t.match(await eventually(() => problemOf('store/web')), /has evicted namespace "store"/);
});

t.test(
  'a weight that names no member is a condition, and `braid ready` says what keeps a cluster from its share',
  async (t) => {
    await editGroup('office', { alb: { shared: { weights: { rig: 1, gren: 99 } } } });
    const condition = async () => (await statusOf('office')).conditions.find(({ type }) => type === 'WeightsResolved');
    t.match(await eventually(condition), { status: 'False', reason: 'UnknownMember', message: /names "gren"/ });
    const ready = (...args) => braid(['ready', 'office', '--kubeconfig', kubeconfig, ...args]);
    await eventually(async () => (await ready()).code === 0, { timeout: 30_000 });
    t.match(await ready('--member', 'gren'), {
      code: 1,
      stdout: /"gren" is not on the shared ALB, whose members are rig/,
    });
    await rig.apply(service('shop/web', []));
    await eventually(async () => (await statusOf('office')).shared.members[0].unhealthy.count > 0, { timeout: 30_000 });
    t.match(await ready(), { code: 1, stdout: /not ready.*no healthy target for these routes:\s+shop\.test\//s });
  },
);

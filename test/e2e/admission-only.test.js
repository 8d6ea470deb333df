// The life of an admission-only group, on an admission-only install with two webhook replicas and a real API server.
import t from 'tap';
import { braid } from '../cli/program.js';
import { inCheckout } from '../rig/checkout.js';
import { eventually } from '../rig/eventually.js';
import {
  GATEWAY_API,
  gateway,
  grpcRoute,
  httpRoute,
  installGatewayApi,
  listenerSet,
  removeGatewayApi,
} from '../rig/gateway-api.js';
import { recordLoadedScripts } from '../rig/loaded-scripts.js';
import { admissionOnlyGroup, group, ingress, namespace } from '../rig/objects.js';
import { isolatedEnv, runOrThrow } from '../rig/processes.js';
import { startRig } from '../rig/rig.js';
import { findTools } from '../rig/tools.js';

t.setTimeout(600_000);
const { helm } = await findTools(['helm']);
const runHelm = ({ kubeconfig }, ...args) => runOrThrow(helm, args, { env: isolatedEnv({ KUBECONFIG: kubeconfig }) });

/** Puts the chart's admission-only install in the place of the plain one. */
async function installChart(plane) {
  await plane.kubectl(['delete', '--wait=false', '-f', '-'], { input: await renderedChart(plane, 'clusterName=x') });
  await runHelm(
    plane,
    'install',
    'braid',
    inCheckout('manifests/chart'),
    '--namespace=braid-system',
    '--skip-crds',
    '--set=admissionOnly=true',
  );
}
async function renderedChart(plane, value) {
  const rendered = await runHelm(
    plane,
    'template',
    'braid',
    inCheckout('manifests/chart'),
    '--namespace=braid-system',
    `--set=${value}`,
  );
  return rendered.stdout ?? rendered;
}

const { env, stopAndFindSdk } = recordLoadedScripts(t);
const rig = await startRig({
  env,
  replicas: 2,
  controllers: 1,
  aws: false,
  grantOutput: false,
  beforeBraid: installChart,
});
t.teardown(rig.stop);

const CONFIGURATION = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/braid.admission-only';
const COVERED = { ingressClassNames: ['nginx'], gateways: [{ namespace: 'edge', name: 'public' }] };
const nginx = (id, routes) => ingress(id, routes, { className: 'nginx' });
const collectionOf = ({ kind, metadata }) =>
  kind === 'Ingress'
    ? `/apis/networking.k8s.io/v1/namespaces/${metadata.namespace}/ingresses`
    : `${GATEWAY_API}/namespaces/${metadata.namespace}/${kind.toLowerCase()}s`;
/** `stored`, the code of the refusal, or the whole of any other error. */
const create = (object, query = '') =>
  rig.api('POST', collectionOf(object) + query, object).then(
    () => 'stored',
    (error) => /^\w+(?=:)/.exec(error.body?.details?.causes?.[0]?.message)?.[0] ?? error.message,
  );
const dryRun = (object) => create(object, '?dryRun=All');
const becomes = (object, outcome) =>
  eventually(async () => outcome.test(await dryRun(object)), { what: String(outcome) });
const status = async () => (await rig.api('GET', '/apis/ingressbraid.io/v1alpha1/ingressgroups/edge')).status;
const policies = async () =>
  ((await rig.api('GET', CONFIGURATION)).webhooks ?? []).map(({ failurePolicy }) => failurePolicy);
const setGroup = (spec) => rig.apply(admissionOnlyGroup('edge', COVERED, { dialect: 'nginx', ...spec }));
const cli = (...args) => braid([...args, `--kubeconfig=${rig.kubeconfig}`]);

await rig.apply([
  ['a', 'b', 'edge'].map((name) => namespace(name)),
  nginx('a/shop', ['shop.test/']),
  nginx('b/api', ['shop.test/api']),
]);

t.test('the install can write nothing of a tenant, and takes no other kind of group', async (t) => {
  for (const account of ['braid', 'braid-webhook']) {
    const { stdout } = await rig.kubectl([
      'auth',
      'can-i',
      '--list',
      '-n',
      'a',
      `--as=system:serviceaccount:braid-system:${account}`,
    ]);
    t.notMatch(stdout, /^(ingresses\.\S+|ingresses\S*\/status|pods\S*)\s.*(create|patch|update|delete)/m, account);
    t.notMatch(stdout, /^(services|endpointslices|secrets)/m, account);
  }
  await t.rejects(rig.apply(group('served')), /Unsupported: this install of Braid is admission-only/);
  t.strictSame(await policies(), [], 'with no group, nothing is sent to Braid');
});

t.test('import writes a group, and under Warn it shows what conflicts today', async (t) => {
  const imported = await cli('import', '--admission-only');
  t.match(imported.stdout, /# warning: b\/api: .*PathOverlap.*dialect: nginx\n {2}enforcement: Warn/s);
  t.equal((await rig.kubectl(['apply', '--dry-run=server', '-f', '-'], { input: imported.stdout })).code, 0);

  const before = await rig.api('GET', '/apis/networking.k8s.io/v1/ingresses');
  await setGroup({ enforcement: 'Warn' });
  t.match(await eventually(async () => (await status())?.problems), {
    byCode: [{ code: 'PathOverlap', objects: 1 }],
    items: [{ kind: 'Ingress', fragment: 'b/api', message: /Ingress a\/shop/ }],
  });
  t.match((await status()).conditions, [
    { status: 'True', reason: 'Warning', message: /sees no Gateway edge\/public/ },
  ]);
  t.strictSame(await policies(), ['Ignore', 'Ignore']);
  const events = () => rig.api('GET', '/api/v1/namespaces/b/events').then(({ items }) => items[0]);
  t.match(await eventually(events), { type: 'Warning', reason: 'PathOverlap', involvedObject: { name: 'api' } });
  const metrics = () =>
    fetch(`http://127.0.0.1:${rig.controllers[0].healthPort}/metrics`).then((response) => response.text());
  await eventually(async () => /^braid_group_problems\{.*PathOverlap.*\} 1$/m.test(await metrics()));
  t.strictSame(
    (await rig.api('GET', '/apis/networking.k8s.io/v1/ingresses')).items,
    before.items,
    'no Ingress is written',
  );

  const input = JSON.stringify(nginx('b/cart', ['shop.test/cart']));
  await eventually(async () =>
    /^Warning: .*PathOverlap/.test((await rig.kubectl(['apply', '--dry-run=server', '-f', '-'], { input })).stderr),
  );
  t.equal(await create(nginx('b/free', ['free.test/'])), 'stored');
  t.strictSame(
    (await rig.api('GET', '/api/v1/namespaces/braid-system/configmaps?labelSelector=ingressbraid.io/group')).items,
    [],
    'no ledger is written',
  );
  t.match(
    (await cli('status')).stdout,
    /admission only, dialect nginx.*class nginx, Gateway edge\/public.*Ingress b\/api\s+PathOverlap/s,
  );
  t.match(await cli('doctor'), { code: 0, stdout: /edge: ready +It is admission-only/ });
});

t.test('under Deny new conflicts are refused, and stored ones can still be edited', async (t) => {
  await setGroup({ enforcement: 'Deny' });
  await becomes(nginx('b/cart', ['shop.test/cart']), /PathOverlap/);
  t.strictSame(await policies(), ['Fail', 'Fail']);
  await t.resolves(rig.apply(nginx('b/api', ['shop.test/api', 'api.test/'])));
  await rig.api('PATCH', CONFIGURATION, { webhooks: [] });
  await eventually(async () => (await policies()).length === 2, { what: 'the controller to put its webhooks back' });
  await becomes(nginx('b/cart', ['shop.test/cart']), /PathOverlap/);
  const { stderr } = await rig.apply(admissionOnlyGroup('edge', COVERED, { dialect: 'nginx', hosts: ['shop.test'] }));
  t.match(stderr, /RoutesAffected: this edit flags 2 served routes/);
  await setGroup({});
});

t.test('the Gateway CRDs arrive later', async (t) => {
  await installGatewayApi(rig);
  t.equal(await create(httpRoute('b/early', ['shop.test'], ['/cart'])), 'PathOverlap');
  const setsAllowed = { allowedListeners: { namespaces: { from: 'All' } } };
  await rig.apply([gateway('edge/public', [{ hostname: '*.apps.test' }], setsAllowed), httpRoute('b/any', [], ['/'])]);
  await rig.apply([grpcRoute('b/grpc', ['grpc.apps.test'], [{ service: 'shop.Cart' }])]);
  t.equal(await create(nginx('a/app', ['one.apps.test/'])), 'PathOverlap');
  const viaSet = httpRoute('b/via-set', [], ['/cart'], { parentRefs: [{ kind: 'ListenerSet', name: 'own' }] });
  await t.rejects(
    rig.apply([listenerSet('b/own', [{ hostname: 'shop.test' }]), viaSet]),
    /HTTPRoute "via-set" is invalid.*PathOverlap/s,
  );
  t.match(JSON.parse((await cli('route', 'http://x.apps.test/', '--cluster', '-o', 'json')).stdout), {
    kind: 'HTTPRoute',
    ingress: 'any',
  });
});

t.test('a conflict that an edit of the Gateway makes is reported', async (t) => {
  await rig.apply(gateway('edge/public', [{ hostname: 'shop.test' }, {}]));
  const reported = async () => (await status()).problems.items.find(({ kind }) => kind === 'HTTPRoute');
  t.match(await eventually(reported), { fragment: 'b/any', code: 'RouteTaken' });
  await rig.api('DELETE', `${GATEWAY_API}/namespaces/b/httproutes/any`);
});

t.test('of an Ingress and an HTTPRoute that race on two replicas, one wins', async (t) => {
  const outcomes = [];
  for (let batch = 0; batch < 8; batch++) {
    rig.proxy.dropConnections();
    await becomes(nginx('a/probe', ['probe.test/']), /stored/);
    const races = Array.from({ length: 5 }, (_, at) => `race-${batch}-${at}`).map((name) =>
      Promise.all([
        create(nginx(`a/${name}`, [`${name}.test/`])),
        create(httpRoute(`b/${name}`, [`${name}.test`], ['/'])),
      ]),
    );
    outcomes.push(...(await Promise.all(races)).map((pair) => pair.toSorted().join()));
  }
  t.strictSame([...new Set(outcomes)], ['RouteTaken,stored']);
  const reviewsOf = async ({ healthPort }) => (await fetch(`http://127.0.0.1:${healthPort}/metrics`)).text();
  for (const replica of rig.replicas) t.match(await reviewsOf(replica), /webhook="validate-covered"/);
});

t.test('the Gateway CRDs are removed, and come back', async (t) => {
  await removeGatewayApi(rig);
  await eventually(async () => (await status()).conditions[0].message.includes('sees no Gateway'));
  t.equal(await create(nginx('a/after', ['grpc.apps.test/'])), 'stored');
  await installGatewayApi(rig);
  t.equal(await create(httpRoute('b/again', ['again.test'], ['/'])), 'stored');
  t.equal(await create(nginx('a/again', ['again.test/'])), 'RouteTaken');
});

t.test('no process has loaded the AWS SDK', async (t) => {
  for (const replica of [rig.replicas[0], ...rig.controllers]) {
    t.equal(await stopAndFindSdk(replica), false);
    await replica.start();
  }
});

t.test('while Braid is down, Deny stops only what it covers, and can be lifted', async (t) => {
  await Promise.all(rig.replicas.map((replica) => replica.kill()));
  await becomes(nginx('a/down', ['down.test/']), /failed calling webhook/);
  t.equal(await dryRun(ingress('a/down', ['down.test/'], { className: 'other' })), 'stored');
  t.equal(await dryRun(httpRoute('a/down', ['down.test'], ['/'], { parentRefs: [{ name: 'public' }] })), 'stored');
  t.match(
    await dryRun(httpRoute('edge/down', ['down.test'], ['/'], { parentRefs: [{ name: 'public' }] })),
    /failed calling webhook/,
  );

  await setGroup({ enforcement: 'Warn' });
  await becomes(nginx('a/down', ['down.test/']), /stored/);
  await setGroup({ enforcement: 'Deny' });
  await becomes(nginx('a/down', ['down.test/']), /failed calling webhook/);
  await rig.controllers[0].kill();
  await rig.kubectl([
    'patch',
    'validatingwebhookconfiguration',
    'braid.admission-only',
    '--type=merge',
    '-p',
    '{"webhooks":[]}',
  ]);
  await becomes(nginx('a/down', ['down.test/']), /stored/);
});

t.test('deleting the group empties the configuration, and uninstalling removes it', async (t) => {
  await Promise.all([...rig.replicas, ...rig.controllers].map((replica) => replica.start()));
  await eventually(async () => (await policies()).length === 2);
  await rig.api('DELETE', '/apis/ingressbraid.io/v1alpha1/ingressgroups/edge');
  await eventually(async () => (await policies()).length === 0);
  await runHelm(rig, 'uninstall', 'braid', '--namespace=braid-system');
  await t.rejects(rig.api('GET', CONFIGURATION), { status: 404 });
});

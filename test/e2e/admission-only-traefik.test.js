// Admission-only groups in front of a real Traefik that serves both Ingresses and a Gateway.
import fc from 'fast-check';
import t from 'tap';
import {
  anyHost,
  anyId,
  anyIngress,
  anyPath,
  assertNoTheft,
  consentOf,
  historiesOf,
  NAMESPACES,
  sometimes,
} from '../admission-only/no-theft.js';
import { startBackend } from '../rig/backend.js';
import { eventually } from '../rig/eventually.js';
import { GATEWAY_API, gateway, httpRoute, installGatewayApi } from '../rig/gateway-api.js';
import { admissionOnlyGroup, ingress, namespace, service } from '../rig/objects.js';
import { startRig } from '../rig/rig.js';
import { startTraefik } from '../rig/traefik.js';

t.setTimeout(600_000);
const rig = await startRig({ aws: false, controllers: 1 });
t.teardown(rig.stop);
await installGatewayApi(rig);
const traefik = await startTraefik(rig, { namespace: '', servesGateways: true });
t.teardown(traefik.stop);
const backends = await Promise.all(NAMESPACES.map((name) => startBackend(`${name}/web`, name)));
t.teardown(() => backends.forEach((backend) => backend.stop()));
const publicGateway = gateway('edge/public', [{ port: traefik.ports.http }]);
await rig.apply([
  ['edge', ...NAMESPACES].map((name) => namespace(name)),
  NAMESPACES.map((name) => service(`${name}/web`, [])[0]),
  backends.map(({ slice }) => slice),
  publicGateway,
]);

const collectionOf = ({ kind, metadata }) =>
  `${kind === 'Ingress' ? '/apis/networking.k8s.io/v1' : GATEWAY_API}/namespaces/${metadata.namespace}/${kind === 'Ingress' ? 'ingresses' : 'httproutes'}`;
const create = (object) => rig.api('POST', collectionOf(object), object);
const remove = (object) => rig.api('DELETE', `${collectionOf(object)}/${object.metadata.name}`);
const own = (id, routes, annotations) => ingress(id, routes, { className: 'traefik', annotations });

async function ownerOf(url, headers) {
  const { status, body } = await traefik.get(url, { headers });
  return status === 200 ? body.split(' ')[0] : undefined;
}

t.test('no change that the traefik dialect admits takes a request', async (t) => {
  const annotations = sometimes(
    ...['5', '60'].map((priority) => ({ 'traefik.ingress.kubernetes.io/router.priority': priority })),
  );
  const match = fc.record({
    path: fc.record({ type: fc.constantFrom('PathPrefix', 'Exact'), value: anyPath }),
    method: fc.constantFrom(undefined, 'GET'),
  });
  const anyRoute = fc
    .tuple(anyId, anyHost, fc.array(match, { minLength: 1, maxLength: 2 }))
    .map(([id, host, rules]) => httpRoute(id, [host], rules, { annotations: consentOf(id) }));
  const histories = historiesOf(fc.oneof(anyIngress({ annotations, hosts: anyHost }), anyRoute), 8);
  let live = [];
  let round = 0;

  async function ask(objects, requests) {
    // Each of Traefik's two providers has seen all the changes once it serves its marker.
    const host = `marker-${round++}.test`;
    const wanted = [...objects, own(`a/${host}`, [`i.${host}/`]), httpRoute(`a/${host}`, [`r.${host}`], ['/'])];
    for (const object of live.filter((each) => !wanted.includes(each))) await remove(object);
    for (const object of wanted.filter((each) => !live.includes(each))) {
      await create(
        object.kind === 'Ingress' ? { ...object, spec: { ...object.spec, ingressClassName: 'traefik' } } : object,
      );
    }
    live = wanted;
    await eventually(async () => (await ownerOf(`http://i.${host}/`)) && ownerOf(`http://r.${host}/`));
    const answers = [];
    for (const request of requests) answers.push(await ownerOf(`http://${request.host}${request.path}`));
    return answers.map((name) => name && { namespace: name });
  }

  await assertNoTheft(t, histories, ask, { spec: { dialect: 'traefik' }, stored: [publicGateway], together: true });
  for (const object of live) await remove(object);
});

const THEFTS = [
  ['a longer path', own('a/t1', ['t1.test/']), own('b/t1', ['t1.test/api']), 'http://t1.test/api'],
  ['a string prefix', own('a/t2', ['t2.test/api']), own('b/t2', ['t2.test/apiary']), 'http://t2.test/apiary'],
  [
    'a long wildcard rule',
    own('a/t3', ['a.t3.test/']),
    own('b/t3', ['*.t3.test/a-long-path']),
    'http://a.t3.test/a-long-path',
  ],
  [
    'a priority',
    own('a/t4', ['t4.test/api']),
    own('b/t4', ['t4.test/'], { 'traefik.ingress.kubernetes.io/router.priority': '999' }),
    'http://t4.test/api',
  ],
  [
    'an HTTPRoute inside an Ingress',
    own('a/t5', ['t5.test/']),
    httpRoute('b/t5', ['t5.test'], ['/api']),
    'http://t5.test/api',
  ],
  ['an Ingress over an HTTPRoute', httpRoute('a/t6', ['t6.test'], ['/']), own('b/t6', ['t6.test/']), 'http://t6.test/'],
  [
    'a method match',
    httpRoute('a/t7', ['t7.test'], ['/api']),
    httpRoute('b/t7', ['t7.test'], [{ path: { value: '/api' }, method: 'GET' }]),
    'http://t7.test/api',
  ],
  [
    'an HTTPRoute with no hostnames',
    httpRoute('a/t8', ['t8.test'], ['/']),
    httpRoute('b/t8', [], ['/t8']),
    'http://t8.test/t8',
  ],
];

t.test('with no group, each theft happens', async (t) => {
  for (const [name, holder, thief, url] of THEFTS) {
    await create(holder);
    await eventually(async () => (await ownerOf(url)) === 'a', { what: 'the holder to be served' });
    await create(thief);
    t.ok(await eventually(async () => (await ownerOf(url)) === 'b', { what: name }), name);
    await remove(thief);
  }
});

t.test('with a group, each is refused', async (t) => {
  const covered = { ingressClassNames: ['traefik'], gateways: [{ namespace: 'edge', name: 'public' }] };
  await rig.apply(admissionOnlyGroup('traefik', covered, { dialect: 'traefik' }));
  for (const [name, , thief, url] of THEFTS) {
    const dryRun = () =>
      rig.api('POST', `${collectionOf(thief)}?dryRun=All`, thief).then(
        () => false,
        ({ status }) => status === 422,
      );
    await eventually(dryRun, { what: 'the refusal' });
    await t.rejects(rig.apply(thief), new RegExp(`(PathOverlap|RouteTaken): .*(Ingress|HTTPRoute) a/t`), name);
    t.equal(await ownerOf(url), 'a');
  }
});

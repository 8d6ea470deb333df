// An install that is confined to some namespaces, on a real API server.
import pino from 'pino';
import t from 'tap';
import { Client } from '../../src/kube/client.ts';
import { Connection } from '../../src/kube/connection.ts';
import { Gates } from '../../src/targets/alb/gates/gates.io.ts';
import { gateLabel, gateType, backendSelector } from '../../src/targets/alb/gates/pods.ts';
import { ingress as fragment, world } from '../core/world.js';
import { eventually } from '../rig/eventually.js';
import { group, ingress, namespace, service } from '../rig/objects.js';
import { startRig } from '../rig/rig.js';
import { cachedServiceSchema } from '../../src/sources/ingress/cached.ts';

t.setTimeout(300_000);
// The rig's own probe is made in `default`.
const braidArgs = ['default', 'a', 'b'].map((name) => `--watch-namespace=${name}`);
const rig = await startRig({ replicas: 2, controllers: 1, aws: false, braidArgs });
t.teardown(rig.stop);
await rig.apply([...['a', 'b', 'c'].flatMap((name) => [namespace(name), service(`${name}/web`, [])]), group('one')]);

const create = (id, at) =>
  rig.api(
    'POST',
    `/apis/networking.k8s.io/v1/namespaces/${id.split('/')[0]}/ingresses`,
    ingress(id, [at], { group: 'one' }),
  );
const groupNamed = (name) => rig.api('GET', `/apis/ingressbraid.io/v1alpha1/ingressgroups/${name}`);

t.test('an Ingress elsewhere gets no key, is not refused and holds nothing', async (t) => {
  t.equal((await create('c/first', 'shop.example.com/')).metadata.labels, undefined);
  t.match((await create('a/shop', 'shop.example.com/')).metadata.labels, { 'ingressbraid.io/group': 'one' });
  await t.resolves(create('c/second', 'shop.example.com/'));
  await t.rejects(create('b/shop', 'shop.example.com/'), /RouteTaken/);
});

t.test('each race between two watched namespaces has one winner', async (t) => {
  const race = (n) => Promise.allSettled(['a', 'b'].map((team) => create(`${team}/race-${n}`, `${n}.example.com/`)));
  for (let n = 0; n < 12; n += 4) {
    for (const results of await Promise.all([n, n + 1, n + 2, n + 3].map(race)))
      t.same(results.map(({ status }) => status).toSorted(), ['fulfilled', 'rejected']);
  }
  const maps = '/api/v1/namespaces/braid-system/configmaps?labelSelector=ingressbraid.io/group=one';
  t.ok(await eventually(async () => (await rig.api('GET', maps)).items[0].data.floors?.includes('"a"')));
});

t.test('a merged Ingress outside the watched namespaces is not written, and the group says why', async (t) => {
  await rig.apply([group('far', { ingress: { namespace: 'c', className: 'traefik' } })]);
  const ready = await eventually(async () => (await groupNamed('far')).status?.conditions?.[0]);
  t.match(ready, { status: 'False', reason: 'NamespaceNotWatched', message: /"c".*--watch-namespace/ });
  await t.rejects(rig.api('GET', '/apis/networking.k8s.io/v1/namespaces/c/ingresses/far'), { status: 404 });
});

t.test('a pod whose health cannot be read holds up no other gate', async (t) => {
  const { cluster } = world();
  cluster.setService('a/web', cachedServiceSchema.parse(service('a/web', [])[0]));
  cluster.setObject('a/web', fragment('a/web', ['a.example.com/']));
  const [stop, asked] = [new AbortController(), []];
  const connection = new Connection(await rig.kubeconfigFor('braid-system', 'braid'));
  t.teardown(() => (stop.abort(), connection.close()));
  const log = pino({ level: 'silent' });
  const gates = new Gates({
    client: new Client(connection),
    cluster,
    instance: 'x',
    namespaces: ['a'],
    log,
    changed() {},
  });
  await rig.apply([{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: 'a', name: 'default' } }]);
  const PODS = '/api/v1/namespaces/a/pods';
  async function addPod(name) {
    const pod = await rig.api('POST', PODS, {
      metadata: { name, labels: { app: 'web', [gateLabel('x')]: 'true' } },
      spec: { containers: [{ name: 'web', image: 'web' }], readinessGates: [{ conditionType: gateType('x') }] },
    });
    await rig.api('PATCH', `${PODS}/${name}/status`, {
      metadata: { uid: pod.metadata.uid },
      status: { conditions: [{ type: 'ContainersReady', status: 'True' }] },
    });
  }
  const [use] = backendSelector(cluster, 'a')({ app: 'web' });
  const podTargets = () =>
    new Map(['slow', 'quick'].map((name) => [`a/${name}`, [{ ...use, targetGroup: name, target: name }]]));
  async function healthOf({ targetGroup }) {
    asked.push(targetGroup);
    return targetGroup === 'slow' ? new Promise(() => {}) : new Map([['quick', { state: 'healthy' }]]);
  }
  await addPod('slow');
  await gates.listPods(stop.signal);
  void gates.run({ podTargets, healthOf }, stop.signal);
  await eventually(() => asked.includes('slow'));
  await addPod('quick');
  const opened = async () =>
    (await rig.api('GET', `${PODS}/quick`)).status.conditions.find(({ reason }) => reason === 'TargetHealthy');
  t.match(await eventually(opened), { status: 'True' });
  t.same(asked, ['slow', 'quick']);
});

// What a developer reads, as kubectl and Helm print it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { keyOf } from '../../src/routing/route.ts';
import { ingress as written } from '../core/world.js';
import { EXAMPLES, NAMESPACES, printed, specOf } from '../generated/examples.js';
import { eventually } from '../rig/eventually.js';
import { group, ingress, namespace, service } from '../rig/objects.js';
import { isolatedEnv, run } from '../rig/processes.js';
import { startRig } from '../rig/rig.js';
import { findTools } from '../rig/tools.js';

t.setTimeout(300_000);
const rig = await startRig({ aws: false });
t.teardown(rig.stop);

const GROUPS = '/apis/ingressbraid.io/v1alpha1/ingressgroups';
const ingresses = (name) => `/apis/networking.k8s.io/v1/namespaces/${name}/ingresses`;
const send = (object, ...args) => rig.kubectl([...args, '-f', '-'], { input: JSON.stringify(object) });

function manifest(args) {
  const { metadata: parsed, spec } = written(...args);
  const metadata = { namespace: parsed.namespace, name: parsed.name, annotations: parsed.annotations };
  return { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata, spec };
}

await rig.apply([
  group('public', specOf({})),
  NAMESPACES.map((name) => [namespace(name), service(`${name}/web`, ['10.0.1.1'])]),
]);

t.test('every client shows all the problems and the warnings, on create and on update', async (t) => {
  await eventually(() => rig.apply(ingress('api/gateway', ['shop.example.com/api', '/svc'])));
  const annotations = { 'alb.ingress.kubernetes.io/group-name': 'public' };
  const good = (name) => ingress(`auth/${name}`, [`${name}.example.com/`]);
  const bad = (name) =>
    ingress(`auth/${name}`, [`${name}.example.com/`, 'shop.example.com/api/login', '/svc'], { annotations });
  const lines = [
    'spec.rules[1].http.paths[0].path: PathOverlap: shop.example.com/api/login lies inside /api, which Ingress api/gateway serves in group "public". Choose a path outside /api, have namespace "api" add the annotation "ingressbraid.io/share-with: auth" to Ingress api/gateway, or ask #platform to reserve /api/login for namespace "auth".',
    'spec.rules[2].http.paths[0].path: RouteTaken: /svc (no host) is a route that Ingress api/gateway serves',
    'A rule with no host matches every host: give yours one.',
    'Did you mean alb.ingress.kubernetes.io/group.name?',
  ];

  const { helm } = await findTools(['helm']);
  const chart = join(rig.dir, 'chart');
  mkdirSync(join(chart, 'templates'), { recursive: true });
  writeFileSync(join(chart, 'Chart.yaml'), JSON.stringify({ apiVersion: 'v2', name: 'login', version: '1.0.0' }));
  const homes = ['CACHE', 'CONFIG', 'DATA'].map((kind) => [`HELM_${kind}_HOME`, join(rig.dir, 'helm')]);
  const env = isolatedEnv({
    KUBECONFIG: rig.kubeconfig,
    KUBECACHEDIR: join(rig.dir, 'helm'),
    ...Object.fromEntries(homes),
  });
  const release = (flag) => (object) => {
    writeFileSync(join(chart, 'templates', 'ingress.yaml'), JSON.stringify(object));
    return run(helm, ['upgrade', '--install', object.metadata.name, chart, '--namespace=auth', flag], { env });
  };
  const clients = {
    'kubectl-client': (object) => send(object, 'apply'),
    'kubectl-server': (object) => send(object, 'apply', '--server-side'),
    'helm-client': release('--server-side=false'),
    'helm-server': release('--server-side=true'),
  };

  for (const [name, apply] of Object.entries(clients)) {
    const create = await apply(bad(name));
    t.match(await apply(good(name)), { code: 0 }, `${name} goes on once it is mended`);
    for (const [step, { code, stderr }] of Object.entries({ create, update: await apply(bad(name)) })) {
      t.strictSame([code, lines.filter((line) => !stderr.includes(line))], [1, []], `${name} ${step}`);
      t.notMatch(stderr, 'last-applied-configuration', 'and prints no patch');
    }
  }
  for (const name of NAMESPACES) await rig.api('DELETE', ingresses(name));
});

/** A group cannot change its kind of target, so then it is forced away and made again. */
async function setSpec(spec) {
  const path = `${GROUPS}/public`;
  const live = await rig.api('GET', path);
  if (!live.spec.alb === !spec.alb) return rig.api('PATCH', path, [{ op: 'replace', path: '/spec', value: spec }]);
  await rig.api('DELETE', path);
  await rig.api('PATCH', path, { metadata: { finalizers: null } }).catch(() => {});
  await rig.api('POST', GROUPS, { ...group('public'), spec });
  return eventually(async () => (await rig.api('GET', path)).metadata.finalizers);
}

const idOf = (fragment) => keyOf(manifest(fragment).metadata);

// GroupDeleted is the last, and takes the group with it.
t.test('kubectl prints each code as the manual shows it', async (t) => {
  for (const [code, example] of Object.entries(EXAMPLES)) {
    const { other, stored = [], applied, deleted } = example;
    await setSpec(specOf(example));
    if (other) await rig.api('POST', GROUPS, group(other));
    for (const object of stored.map(manifest)) {
      await eventually(() => rig.api('POST', ingresses(object.metadata.namespace), object));
    }
    if (deleted) await rig.api('DELETE', `${GROUPS}/public`);

    const verb = stored.map(idOf).includes(idOf(applied)) ? 'replace' : 'create';
    let said;
    const ask = async () => (said = (await send(manifest(applied), verb, '--dry-run=server')).stderr.trim());
    await eventually(async () => (await ask()) === printed(code), { timeout: 2_000 }).catch(() => {});
    t.equal(said, printed(code), code);
    for (const name of NAMESPACES) await rig.api('DELETE', ingresses(name));
  }
});

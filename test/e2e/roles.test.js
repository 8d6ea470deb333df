// The two Deployments, each run with the arguments and the service account that install.yaml gives it.
import t from 'tap';
import { inCheckout } from '../rig/checkout.js';
import { eventually } from '../rig/eventually.js';
import { recordLoadedScripts } from '../rig/loaded-scripts.js';
import { group, ingress, namespace, service } from '../rig/objects.js';
import { startRig } from '../rig/rig.js';

t.setTimeout(300_000);
const { env, stopAndFindSdk } = recordLoadedScripts(t);
const rig = await startRig({ replicas: 1, controllers: 1, env });
t.teardown(rig.stop);
const [webhook] = rig.replicas;
const [controller] = rig.controllers;

const HOME = 'braid-system';
const LEASE = `/apis/coordination.k8s.io/v1/namespaces/${HOME}/leases/braid`;
const ingressesOf = (team) => `/apis/networking.k8s.io/v1/namespaces/${team}/ingresses`;
const create = (object, query = '') => rig.api('POST', ingressesOf(object.metadata.namespace) + query, object);
const addressOf = async (team, name) =>
  (await rig.api('GET', `${ingressesOf(team)}/${name}`)).status.loadBalancer.ingress;
const metricsOf = async ({ healthPort }) => (await fetch(`http://127.0.0.1:${healthPort}/metrics`)).text();

await rig.apply([
  ['a', 'b'].map((team, index) => [namespace(team), service(`${team}/web`, [`10.0.1.${10 + index}`])]),
  group('public', { default: true }),
  group('front', { ingress: { namespace: 'default', className: 'traefik' } }),
]);

t.test('the webhook admits and the controller serves, and neither lacks a right', async (t) => {
  await eventually(() => create(ingress('a/web', ['a.example.com/'])));
  await t.rejects(create(ingress('b/web', ['a.example.com/'])), /RouteTaken/);
  t.ok(await eventually(() => addressOf('a', 'web')));
  t.match(controller.log(), (await rig.api('GET', LEASE)).spec.holderIdentity);
  for (const replica of [webhook, controller]) t.notMatch(replica.log(), /forbidden/i);
  await t.rejects(fetch(`http://127.0.0.1:${controller.port}`), { cause: { code: 'ECONNREFUSED' } });
});

t.test('only the webhook counts as ready, and only the controller leads and watches EndpointSlices', async (t) => {
  const ofWebhook = await metricsOf(webhook);
  t.match(ofWebhook, /^braid_ready\S* 1$/m);
  t.match(ofWebhook, /^braid_leader\S* 0$/m);
  t.notMatch(ofWebhook, 'cache="slices"');
  const ofController = await metricsOf(controller);
  t.match(ofController, /^braid_ready\S* 0$/m);
  t.match(ofController, /^braid_leader\S* 1$/m);
  t.match(ofController, 'cache="slices"');
});

t.test("the webhook's account can write ledgers and nothing else", async (t) => {
  const kubeconfig = await rig.kubeconfigFor(HOME, 'braid-webhook');
  const kubectl = (command, input) => rig.kubectl(command.split(' '), { kubeconfig, input });
  const review = { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectRulesReview' };
  for (const [where, expected] of [
    [HOME, ['create configmaps', 'update configmaps']],
    ['a', []],
  ]) {
    const input = JSON.stringify({ ...review, spec: { namespace: where } });
    const { stdout } = await kubectl('create --validate=false -o json -f -', input);
    const rights = JSON.parse(stdout).status.resourceRules.flatMap(({ verbs, resources }) =>
      verbs.flatMap((verb) => resources.map((resource) => `${verb} ${resource}`)),
    );
    // Every user may ask about their own rights.
    const writes = rights.filter((right) => !/^(get|list|watch) |^create selfsubject/.test(right));
    t.strictSame(writes.toSorted(), expected, where);
    t.notMatch(rights.join(), /endpointslices|leases|nodes|pods/);
  }

  const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: HOME, name: 'braid' } };
  const refusal = { code: 1, stderr: /Forbidden.*may write only its ledgers/ };
  t.match(await kubectl('create -f -', JSON.stringify(settings)), refusal);
  await rig.apply(settings);
  t.match(await kubectl('replace -f -', JSON.stringify({ ...settings, data: { A: 'b' } })), refusal);
});

t.test('the webhook compares TLS Secrets once secret-access.yaml lets it', async (t) => {
  const withTls = (team) => {
    const object = ingress(`${team}/tls`, [`tls.example.com/${team}`], { group: 'front' });
    return { ...object, spec: { ...object.spec, tls: [{ hosts: ['tls.example.com'], secretName: `${team}-tls` }] } };
  };
  for (const team of ['a', 'b']) {
    const secret = { metadata: { name: `${team}-tls` }, stringData: { 'tls.crt': 'the same' } };
    await rig.api('POST', `/api/v1/namespaces/${team}/secrets`, secret);
  }
  await create(withTls('a'));
  await t.rejects(create(withTls('b')), /TlsConflict.*could not compare/);
  await rig.kubectl(['apply', '-f', inCheckout('manifests/secret-access.yaml')]);
  await t.resolves(eventually(() => create(withTls('b'), '?dryRun=All')));
});

t.test('of the two processes, only the controller has loaded the AWS SDK', async (t) => {
  t.equal(await stopAndFindSdk(webhook), false);
  t.equal(await stopAndFindSdk(controller), true);
});

t.test('with no certificate yet, the webhook waits for the controller, which waits for nothing', async (t) => {
  const secret = `/api/v1/namespaces/${HOME}/secrets/braid-certificates`;
  await rig.api('DELETE', secret);
  await webhook.start({ wait: false });
  await eventually(async () => (await metricsOf(webhook)).includes('braid_group_ready{'), { what: 'full caches' });
  t.equal((await fetch(`http://127.0.0.1:${webhook.healthPort}/readyz`)).status, 503);
  await t.rejects(rig.api('GET', secret), { status: 404 });
  await controller.start();
  await t.resolves(eventually(webhook.isReady));
});

t.test('each role goes on while the other is down', async (t) => {
  await controller.stop();
  await eventually(() => create(ingress('b/late', ['late.example.com/'])));
  await webhook.stop();
  t.notOk(await addressOf('b', 'late'));
  await controller.start();
  t.ok(await eventually(() => addressOf('b', 'late')));
});

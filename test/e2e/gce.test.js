// The gce profile against a real API server. No GKE controller runs: these tests read what it would be given.
import { isDeepStrictEqual } from 'node:util';
import t from 'tap';
import { eventually } from '../rig/eventually.js';
import { endpointSlice, group, ingress, namespace, service } from '../rig/objects.js';
import { startRig } from '../rig/rig.js';
import { certificateSecret } from '../targets/ingress/certificate.js';

t.setTimeout(600_000);
const rig = await startRig({ aws: false });
t.teardown(rig.stop);

const CONFIG = 'cloud.google.com/backend-config';
const MANAGED = 'networking.gke.io/managed-certificates';
const PRE_SHARED = 'ingress.gcp.kubernetes.io/pre-shared-cert';
const GROUP = '/apis/ingressbraid.io/v1alpha1/ingressgroups/public';
const APIS = {
  ingresses: '/apis/networking.k8s.io/v1',
  backendconfigs: '/apis/cloud.google.com/v1',
  managedcertificates: '/apis/networking.gke.io/v1',
};
const at = (plural, id) => {
  const [space, ...name] = id.split('/');
  return [APIS[plural] ?? '/api/v1', 'namespaces', space, plural, ...name].join('/');
};
const get = (plural, id) => rig.api('GET', at(plural, id));
const namesOf = async (plural) => (await get(plural, 'edge')).items.map(({ metadata }) => metadata.name);
const admit = (objects) => eventually(() => rig.apply(objects).then(() => true));
const base64 = (data) => Object.fromEntries(Object.entries(data).map(([key, value]) => [key, btoa(value)]));

function object(apiVersion, kind, id, fields) {
  const [space, name] = id.split('/');
  return { apiVersion, kind, metadata: { namespace: space, name }, ...fields };
}
const secret = (id, data) => object('v1', 'Secret', id, { data: base64(data) });
const config = (id, spec) => object('cloud.google.com/v1', 'BackendConfig', id, { spec });
const certificate = (id, domains) => object('networking.gke.io/v1', 'ManagedCertificate', id, { spec: { domains } });
const annotate = (id, annotations) => rig.api('PATCH', at('services', id), { metadata: { annotations } });

function crd(apiGroup, kind, spec = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: { ...open, ...spec } } } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${apiGroup}` },
    spec: {
      group: apiGroup,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

/** The Service that the merged Ingress gives the host to. */
async function serviceFor(host) {
  const { spec } = await get('ingresses', 'edge/public');
  return get('services', `edge/${spec.rules.find((rule) => rule.host === host).http.paths[0].backend.service.name}`);
}
const configOf = ({ metadata }) => get('backendconfigs', `edge/${JSON.parse(metadata.annotations[CONFIG]).default}`);

/** Where the host of the fragment `TEAM/web` leads, and the code that the fragment is told. */
async function stateOf(team) {
  const { metadata } = await serviceFor(`${team}.example.com`);
  const problem = (await get('ingresses', `${team}/web`)).metadata.annotations?.['ingressbraid.io/problem'] ?? '';
  const leads = metadata.annotations['ingressbraid.io/source'] || metadata.name === 'web' ? 'open' : 'closed';
  return [leads, /(?:^|: )([A-Z]\w+): /.exec(problem)?.[1]].join(' ').trim();
}

async function settles(t, read, wanted, message) {
  let found;
  await eventually(async () => isDeepStrictEqual((found = await read()), wanted), { timeout: 60_000 }).catch((error) =>
    t.comment(error.message),
  );
  t.strictSame(found, wanted, message);
}
const becomes = (t, team, wanted, message) => settles(t, () => stateOf(team), wanted, message);
const fragment = (team, annotations) => ingress(`${team}/web`, [`${team}.example.com/`], { annotations });

const TEAMS = ['plain', 'iap', 'cdn', 'certs', 'edge'];
await rig.kubectl(['apply', '-f', 'manifests/secret-access.yaml']);
await rig.apply([
  ...TEAMS.map((team) => namespace(team)),
  ...TEAMS.flatMap((team) => service(`${team}/web`, ['10.0.0.1'])),
  group('public', {
    ingress: {
      namespace: 'edge',
      className: 'gce',
      profile: 'gce',
      annotations: { [MANAGED]: 'own', [PRE_SHARED]: 'mine' },
    },
  }),
]);
await admit(['plain', 'iap', 'cdn', 'edge'].map((team) => fragment(team)));

t.test('the class is in the annotation, and a bridge is a NodePort with no NEG and the same protocol', async (t) => {
  await annotate('plain/web', {
    'cloud.google.com/neg': '{"ingress":true}',
    'cloud.google.com/app-protocols': '{"http":"HTTP2","other":"HTTPS"}',
  });
  const annotations = async () => (await serviceFor('plain.example.com')).metadata.annotations;
  await settles(t, async () => (await annotations())['cloud.google.com/app-protocols'], '{"http":"HTTP2"}');
  t.equal((await annotations())['cloud.google.com/neg'], '{"ingress":false}');
  t.match((await serviceFor('plain.example.com')).spec, { type: 'NodePort', ports: [{ targetPort: 'braid-bridge' }] });
  const { metadata, spec } = await get('ingresses', 'edge/public');
  t.equal(metadata.annotations['kubernetes.io/ingress.class'], 'gce');
  t.equal(spec.ingressClassName, undefined);
});

t.test('a Service of the output namespace is named only once GKE can reach it', async (t) => {
  await becomes(t, 'edge', 'closed Unsupported');
  await annotate('edge/web', { 'cloud.google.com/neg': '{"ingress":true}' });
  await becomes(t, 'edge', 'open');
});

t.test('a backend is closed until its BackendConfig exists, even where the kind does not', async (t) => {
  await annotate('iap/web', { [`beta.${CONFIG}`]: '{"default":"absent","ports":{"80":"guard"}}' });
  await becomes(t, 'iap', 'closed Invalid');
  const domains = { type: 'array', items: { type: 'string' } };
  await rig.apply([
    crd('cloud.google.com', 'BackendConfig'),
    crd('networking.gke.io', 'ManagedCertificate', { properties: { domains } }),
  ]);
  await admit(config('iap/guard', { timeoutSec: 40, healthCheck: { requestPath: '/up', port: 8080 } }));
  await becomes(t, 'iap', 'open');
  const { spec } = await configOf(await serviceFor('iap.example.com'));
  t.strictSame(spec, { healthCheck: { requestPath: '/up' }, timeoutSec: 40 });
});

t.test('IAP gets a bridge and a copy that never existed without it, and the open ones go', async (t) => {
  const open = await serviceFor('iap.example.com');
  const openConfig = await configOf(open);
  await rig.apply([
    secret('iap/oauth', { client_id: 'id', client_secret: 'one', unrelated: 'stays' }),
    config('iap/guard', { iap: { enabled: true, oauthclientCredentials: { secretName: 'oauth' } } }),
  ]);
  await settles(t, async () => (await namesOf('services')).includes(open.metadata.name), false);
  const copy = await configOf(await serviceFor('iap.example.com'));
  t.equal(copy.spec.iap.enabled, true);
  t.not(copy.metadata.name, openConfig.metadata.name);
  const data = async () => (await get('secrets', `edge/${copy.spec.iap.oauthclientCredentials.secretName}`)).data;
  t.strictSame(await data(), base64({ client_id: 'id', client_secret: 'one' }));

  await rig.apply(secret('iap/oauth', { client_id: 'id', client_secret: 'two' }));
  await settles(t, data, base64({ client_id: 'id', client_secret: 'two' }), 'a rotation is followed');
});

t.test('a requirement is met by IAP, and closes a route whose BackendConfig turns it off', async (t) => {
  const require = (requirements) =>
    rig.api('PATCH', '/apis/ingressbraid.io/v1alpha1/ingressgroups/public', { spec: { requirements } });
  const setIap = (enabled) =>
    rig.apply(config('iap/guard', { iap: { enabled, oauthclientCredentials: { secretName: 'oauth' } } }));
  const enforced = async () =>
    (await rig.api('GET', '/apis/ingressbraid.io/v1alpha1/ingressgroups/public')).status.enforcedRequirements;
  await require([{ host: 'iap.example.com', login: true }]);
  await eventually(enforced);
  await becomes(t, 'iap', 'open');
  await setIap(false);
  await becomes(t, 'iap', 'closed GuardRequired');
  await require(null);
  await becomes(t, 'iap', 'open');
  await require([{ host: 'iap.example.com', login: true }]);
  await becomes(t, 'iap', 'open GuardRequired', 'a route that was served without IAP is only flagged');
  await setIap(true);
  await require(null);
  await becomes(t, 'iap', 'open');
});

t.test('IAP that drops its OAuth client gets a new bridge and copy, since GKE cannot switch in place', async (t) => {
  const namesNow = async () => {
    const bridge = await serviceFor('iap.example.com');
    return [bridge.metadata.name, (await configOf(bridge)).metadata.name];
  };
  const before = await eventually(namesNow);
  await rig.apply(config('iap/guard', { iap: { enabled: true } }));
  t.ok(await eventually(async () => (await namesNow()).every((name) => !before.includes(name))));
  await rig.apply(config('iap/guard', { iap: { enabled: true, oauthclientCredentials: { secretName: 'oauth' } } }));
  await settles(t, () => namesNow().catch(() => {}), before);
});

t.test('a certificate at which GKE would stop is left out, in the output namespace too', async (t) => {
  const withTls = (team) => {
    const plain = fragment(team);
    return { ...plain, spec: { ...plain.spec, tls: [{ hosts: [`${team}.example.com`], secretName: 'tls' }] } };
  };
  await rig.apply(certificateSecret('plain/tls', ['plain.example.com'], { keyType: 'ed25519' }));
  await admit(['plain', 'edge'].map(withTls));
  await becomes(t, 'plain', 'open Invalid');
  await becomes(t, 'edge', 'open MissingSecret');
  t.equal((await get('ingresses', 'edge/public')).spec.tls, undefined);
  await rig.apply(certificateSecret('edge/tls', ['edge.example.com']));
  await becomes(t, 'edge', 'open');
  t.match((await get('ingresses', 'edge/public')).spec.tls, [{ secretName: 'tls' }]);
  await admit(['plain', 'edge'].map((team) => fragment(team)));
  await rig.api('DELETE', at('secrets', 'edge/tls'));
});

t.test('an unused bridge stays and follows its endpoints, across a restart, until its time is up', async (t) => {
  await rig.apply(service('plain/next', ['10.0.0.2']));
  const { name } = (await serviceFor('plain.example.com')).metadata;
  const unusedSince = async () =>
    (await get('services', `edge/${name}`)).metadata.annotations['ingressbraid.io/unused-since'];
  const toNext = ingress('plain/web', [{ at: 'plain.example.com/', to: 'next' }]);
  await admit(toNext);
  await eventually(unusedSince);
  await admit(fragment('plain'));
  await settles(t, unusedSince, undefined, 'one that is used again is no longer timed');
  await admit(toNext);
  const since = await eventually(unusedSince);

  await rig.replicas[0].restart();
  await rig.apply(endpointSlice('plain/web', ['10.0.0.9']));
  const slices = `/apis/discovery.k8s.io/v1/namespaces/edge/endpointslices?labelSelector=kubernetes.io/service-name=${name}`;
  await settles(t, async () => (await rig.api('GET', slices)).items[0]?.endpoints[0].addresses, ['10.0.0.9']);
  t.equal(await unusedSince(), since);
  await rig.api('PATCH', GROUP, { spec: { ingress: { bridgeRetentionSeconds: 1 } } });
  await settles(t, async () => [(await namesOf('services')).includes(name), (await rig.api('GET', slices)).items], [
    false,
    [],
  ]);
});

t.test("what GKE adds to the pre-shared certificates stays, and a key of GKE's own is refused", async (t) => {
  const listed = async () => (await get('ingresses', 'edge/public')).metadata.annotations[PRE_SHARED];
  const setOwn = (annotations) => rig.api('PATCH', GROUP, { spec: { ingress: { annotations } } });
  await rig.api('PATCH', at('ingresses', 'edge/public'), {
    metadata: { annotations: { [PRE_SHARED]: 'mcrt-1,mine' } },
  });
  await setOwn({ [PRE_SHARED]: 'mine,more' });
  await settles(t, listed, 'mcrt-1,mine,more');
  await setOwn({ [PRE_SHARED]: null });
  await settles(t, listed, 'mcrt-1');
  await t.rejects(setOwn({ 'ingress.kubernetes.io/url-map': 'x' }), /GKE writes this annotation itself/);
});

t.test("GKE's Warning Events show in the group's status for ten minutes", async (t) => {
  const { uid } = (await get('ingresses', 'edge/public')).metadata;
  const event = (minutesAgo) =>
    object('v1', 'Event', 'edge/sync', {
      involvedObject: { kind: 'Ingress', namespace: 'edge', name: 'public', uid },
      type: 'Warning',
      reason: 'Sync',
      message: 'Error syncing to GCP: quota',
      lastTimestamp: new Date(Date.now() - minutesAgo * 60_000).toISOString(),
    });
  async function shown() {
    const { conditions, controllerWarnings } = (await rig.api('GET', GROUP)).status;
    return [conditions[0].reason, controllerWarnings];
  }
  await rig.apply(event(0));
  await settles(t, shown, ['ControllerFailed', [{ message: 'Error syncing to GCP: quota', reason: 'Sync' }]]);
  await rig.apply(event(9.97));
  await settles(t, shown, ['WaitingForController', undefined]);
});

t.test('IAP whose Secret is broken closes its own backend, and no other', async (t) => {
  await rig.apply(secret('iap/oauth', { client_id: 'id' }));
  await becomes(t, 'iap', 'closed MissingSecret');
  t.equal(await stateOf('plain'), 'open');
  await settles(t, () => namesOf('secrets'), []);
  await rig.apply(secret('iap/oauth', { client_id: 'id', client_secret: 'three' }));
  await becomes(t, 'iap', 'open');
});

t.test("a CDN's signing keys are copied, and a malformed annotation closes the backend", async (t) => {
  await rig.apply([
    secret('cdn/key', { key_value: 'signing' }),
    config('cdn/cache', { cdn: { enabled: true, signedUrlKeys: [{ keyName: 'k', secretName: 'key' }] } }),
  ]);
  await annotate('cdn/web', { [CONFIG]: '{"Default":"cache"}' });
  await becomes(t, 'cdn', 'closed Invalid');
  await annotate('cdn/web', { [CONFIG]: '{"ports":{"http":"cache","80":"absent"}}', [`beta.${CONFIG}`]: 'unread' });
  await becomes(t, 'cdn', 'open');
  const [key] = (await configOf(await serviceFor('cdn.example.com'))).spec.cdn.signedUrlKeys;
  t.strictSame((await get('secrets', `edge/${key.secretName}`)).data, base64({ key_value: 'signing' }));
});

t.test("a ManagedCertificate is copied for the fragment's own hosts, and joins the group's", async (t) => {
  await admit(fragment('certs', { [MANAGED]: 'site' }));
  await becomes(t, 'certs', 'closed NoCertificate');
  await rig.apply(certificate('certs/site', ['certs.example.com', 'plain.example.com']));
  await becomes(t, 'certs', 'open IgnoredAnnotation');
  const [copy] = (await get('managedcertificates', 'edge')).items;
  t.strictSame(copy.spec, { domains: ['certs.example.com'] });
  t.equal((await get('ingresses', 'edge/public')).metadata.annotations[MANAGED], `own,${copy.metadata.name}`);
});

t.test('what Braid may not read is closed, and no copy outlives its fragment', async (t) => {
  const role = '/apis/rbac.authorization.k8s.io/v1/clusterroles/braid';
  const { rules } = await rig.api('GET', role);
  await rig.api('PATCH', role, { rules: rules.filter(({ resources }) => !resources.includes('backendconfigs')) });
  await annotate('iap/web', { touched: 'yes' });
  await becomes(t, 'iap', 'closed Invalid');
  await rig.api('PATCH', role, { rules });
  await becomes(t, 'iap', 'open');

  for (const team of ['iap', 'cdn', 'certs']) await rig.api('DELETE', at('ingresses', `${team}/web`));
  for (const plural of ['backendconfigs', 'managedcertificates', 'secrets'])
    await settles(t, () => namesOf(plural), []);
  t.equal((await get('ingresses', 'edge/public')).metadata.annotations[MANAGED], 'own');
});

import { readFileSync } from 'node:fs';
import { load, loadAll } from 'js-yaml';
import t from 'tap';
import { everyAddress } from '../../src/cli/serve/bind.ts';
import { installName } from '../../src/kube/install.ts';
import { inCheckout } from '../rig/checkout.js';
import { render } from '../rig/helm.js';

t.setTimeout(300_000);
const base = { clusterName: 'prod' };
const CA = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';
const objectsOf = async (values, namespace) => loadAll(await render({ ...base, ...values }, namespace)).filter(Boolean);
const ofKind = (objects, pattern) => objects.filter(({ kind }) => pattern.test(kind));
const deploymentOf = (objects, role) =>
  ofKind(objects, /Deployment/).find(({ spec }) => spec.template.spec.containers[0].args.includes(`--role=${role}`));
const podOf = (objects, role) => deploymentOf(objects, role).spec.template;
const containerOf = (objects, role) => podOf(objects, role).spec.containers[0];
const webhooksOf = (objects) => ofKind(objects, /Webhook/).flatMap(({ webhooks }) => webhooks ?? []);
const verbsOn = (objects, resource) =>
  ofKind(objects, /Role$/)
    .flatMap(({ rules }) => rules)
    .flatMap(({ resources, verbs, resourceNames }) => (resources.includes(resource) && !resourceNames ? verbs : []));
const idsOf = (objects) => objects.map(({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name}`);

t.test("the chart has the package's version", async (t) => {
  const { version } = JSON.parse(readFileSync(inCheckout('package.json'), 'utf8'));
  t.has(load(readFileSync(inCheckout('manifests/chart/Chart.yaml'), 'utf8')), { version, appVersion: version });
});

t.test('the webhook can listen where the API server reaches it, and the image can be pinned', async (t) => {
  const digest = `sha256:${'0'.repeat(64)}`;
  const objects = await objectsOf({
    webhook: { port: 10_250, healthPort: 18_080, hostNetwork: true },
    image: { digest },
    aws: { eksClusterName: 'eks' },
  });
  const { args, ports, image } = containerOf(objects, 'webhook');
  t.same(
    args.filter((arg) => /port|eks/.test(arg)),
    ['--port=10250', '--health-port=18080'],
  );
  t.same(
    ports.map(({ containerPort }) => containerPort),
    [10_250, 18_080],
  );
  t.match(image, `@${digest}`);
  t.match(podOf(objects, 'webhook').spec, { hostNetwork: true, dnsPolicy: 'ClusterFirstWithHostNet' });
  t.equal(podOf(objects, 'controller').spec.hostNetwork, undefined);
  t.same(
    containerOf(objects, 'controller').args.filter((arg) => /port|eks/.test(arg)),
    ['--eks-cluster-name=eks'],
  );
});

t.test('by default a replica listens on IPv6 too, unless that is off', async (t) => {
  t.equal(everyAddress({ lo: [{ family: 'IPv4' }, { family: 'IPv6' }] }), '::');
  t.equal(everyAddress({ lo: [{ family: 'IPv4' }] }), '0.0.0.0');
});

t.test('two renders are the same bytes, with no key in them', async (t) => {
  for (const mode of ['own', 'cert-manager']) {
    const values = { ...base, certificate: { mode } };
    const text = await render(values);
    t.equal(await render(values), text);
    t.notMatch(text, /PRIVATE KEY|kind: Secret|^ *caBundle:/m);
  }
});

t.test('instances share no object and no selector, even when one is named after a part of another', async (t) => {
  const objects = [];
  const instances = ['braid', 'viewer', 'fragments', 'reviews', 'ca'];
  for (const instance of instances) {
    const more = { watchNamespaces: ['braid-system'], viewerGroups: ['dev'], certificate: { mode: 'cert-manager' } };
    objects.push(...(await objectsOf({ instance, ...more })));
  }
  t.equal(new Set(idsOf(objects)).size, objects.length);
  for (const { kind, metadata, spec } of ofKind(objects, /^(Service|Deployment|PodDisruptionBudget)$/)) {
    const selector = Object.entries(spec.selector.matchLabels ?? spec.selector);
    const selected = ofKind(objects, /Deployment/)
      .filter((deployment) => selector.every(([key, value]) => deployment.spec.template.metadata.labels[key] === value))
      .map((deployment) => deployment.metadata.name);
    t.strictSame(selected, [metadata.name], `${kind} ${metadata.name}`);
  }
  t.strictSame(
    ofKind(objects, /^Service$/).map(({ metadata }) => metadata.name),
    instances.map((instance) => installName({ instance })),
  );
});

t.test(
  "the webhook keeps the Deployment's name and selector, and the controller keeps the service account",
  async (t) => {
    const objects = await objectsOf({});
    const { metadata, spec } = deploymentOf(objects, 'webhook');
    t.equal(metadata.name, 'braid');
    t.strictSame(spec.selector, { matchLabels: { 'app.kubernetes.io/name': 'braid' } });
    t.equal(podOf(objects, 'webhook').spec.serviceAccountName, 'braid-webhook');
    t.equal(podOf(objects, 'controller').spec.serviceAccountName, 'braid');
  },
);

t.test('replicas and resources apply to both Deployments, unless the controller has its own', async (t) => {
  const sizesOf = (objects) =>
    ['webhook', 'controller'].map((role) => [
      deploymentOf(objects, role).spec.replicas,
      containerOf(objects, role).resources.limits.memory,
    ]);
  const shared = { replicas: 3, resources: { limits: { memory: '2Gi' } } };
  t.strictSame(sizesOf(await objectsOf(shared)).flat(), [3, '2Gi', 3, '2Gi']);
  const controller = { replicas: 0, resources: { limits: { memory: '4Gi' } } };
  t.strictSame(sizesOf(await objectsOf({ ...shared, controller })).flat(), [3, '2Gi', 0, '4Gi']);
});

t.test('the webhook gets only the variables of envConfigMap that its arguments name', async (t) => {
  const values = { clusterName: '$(CLUSTER_NAME)', envConfigMap: 'mine', extraArgs: ['--log-level=$(LEVEL)'] };
  const objects = await objectsOf(values);
  const { env, envFrom } = containerOf(objects, 'webhook');
  const fromMine = (key) => ({ name: key, valueFrom: { configMapKeyRef: { name: 'mine', key } } });
  t.strictSame(env, ['CLUSTER_NAME', 'LEVEL'].map(fromMine));
  t.notOk(envFrom);
  t.strictSame(containerOf(objects, 'controller').envFrom, [{ configMapRef: { name: 'mine' } }]);
});

t.test('every webhook follows the namespaces, and names that look like numbers stay text', async (t) => {
  const objects = await objectsOf({ classes: ['1', 'true'], watchNamespaces: ['2', 'shop'] }, '3');
  const watched = { key: 'kubernetes.io/metadata.name', operator: 'In', values: ['2', 'shop'] };
  t.equal(webhooksOf(objects).length, 5);
  for (const { name, namespaceSelector, matchConditions, failurePolicy, clientConfig } of webhooksOf(objects)) {
    // An IngressGroup has no namespace.
    if (name === 'groups.ingressbraid.io') t.match(matchConditions[0].expression, "in ['1','true']");
    else t.strictSame(namespaceSelector.matchExpressions.at(-1), watched);
    t.equal(clientConfig.service.namespace, '3');
    if (failurePolicy === 'Fail') t.match(matchConditions[0].expression, "in ['1','true']");
  }
  t.ok(objects.every(({ metadata: { name, namespace = '' } }) => [name, namespace].every((it) => it === String(it))));
});

t.test('a supplied certificate is mounted and trusted, and Braid loses the rights to make its own', async (t) => {
  const objects = await objectsOf({ certificate: { mode: 'secret', secretName: 'mine', caBundle: CA } });
  t.match(podOf(objects, 'webhook').spec.volumes, [{ secret: { secretName: 'mine' } }]);
  t.notOk(podOf(objects, 'controller').spec.volumes);
  for (const role of ['webhook', 'controller'])
    t.ok(containerOf(objects, role).args.includes('--tls-cert=/etc/braid/tls/tls.crt'));
  for (const { clientConfig } of webhooksOf(objects)) t.equal(clientConfig.caBundle, btoa(CA));
  t.notMatch(JSON.stringify(ofKind(objects, /Role$/)), /secrets/);
  const onWebhooks = ofKind(objects, /Role$/)
    .flatMap(({ rules }) => rules)
    .filter(({ resources }) => resources.includes('validatingwebhookconfigurations'))
    .filter(({ resourceNames }) => resourceNames.includes('braid'));
  t.strictSame(
    onWebhooks.flatMap(({ verbs }) => verbs),
    ['get', 'get'],
    'both accounts can still notice that they are gone',
  );
});

t.test('cert-manager is asked for the name that the webhooks dial', async (t) => {
  const objects = await objectsOf({ instance: 'a', certificate: { mode: 'cert-manager' } }, 'edge');
  const { metadata, spec } = objects.find((object) => object.spec?.dnsNames);
  t.strictSame(spec.dnsNames, ['braid-a.edge.svc']);
  t.equal(podOf(objects, 'webhook').spec.volumes[0].secret.secretName, spec.secretName);
  // The controller gives the empty configuration, that of admission-only groups, the caBundle of the others.
  for (const configuration of ofKind(objects, /Webhook/).filter(({ webhooks }) => webhooks))
    t.equal(configuration.metadata.annotations['cert-manager.io/inject-ca-from'], `edge/${metadata.name}`);
});

t.test('rights and AWS settings follow the values', async (t) => {
  const aws = { region: 'eu-west-1', irsaRoleArn: 'arn:aws:iam::111122223333:role/braid' };
  const albOnly = await objectsOf({ aws, secretAccess: 'read' });
  t.strictSame(verbsOn(albOnly, 'secrets').toSorted(), ['list', 'list', 'watch'], 'the webhook only lists');
  t.notOk(verbsOn(albOnly, 'services').includes('create'));
  const accounts = ofKind(albOnly, /ServiceAccount/).map(({ metadata }) => [metadata.name, metadata.annotations]);
  t.strictSame(Object.fromEntries(accounts), {
    braid: { 'eks.amazonaws.com/role-arn': aws.irsaRoleArn },
    'braid-webhook': undefined,
  });
  t.strictSame(containerOf(albOnly, 'controller').env, [{ name: 'AWS_REGION', value: aws.region }]);
  t.notOk(containerOf(albOnly, 'webhook').env);
  t.ok(verbsOn(await objectsOf({ secretAccess: 'copy', outputNamespaces: ['edge'] }), 'secrets').includes('create'));
});

t.test('for a confined install, every output namespace means every watched one', async (t) => {
  const objects = await objectsOf({ watchNamespaces: ['2', 'shop'], outputNamespaces: ['*'] });
  t.strictSame(
    idsOf(objects)
      .filter((id) => id.endsWith(':output'))
      .toSorted(),
    ['Role 2/braid:output', 'Role shop/braid:output', 'RoleBinding 2/braid:output', 'RoleBinding shop/braid:output'],
  );
});

t.test('bad values are refused by name', async (t) => {
  const refuses = (values, message) => t.rejects(render({ ...base, ...values }), message);
  await refuses({ clusterName: '' }, /clusterName/);
  await refuses({ clusterName: '$(CLUSTER_NAME)' }, /needs envConfigMap/);
  await refuses({ watchNamespace: ['shop'] }, /watchNamespace/);
  await refuses({ mergedIngresses: false }, /outputNamespaces has replaced mergedIngresses/);
  await refuses({ outputNamespaces: ['*', 'edge'] }, /either \* or names/);
  await refuses({ outputNamespaces: ['edge'], watchNamespaces: ['shop'] }, /watchNamespaces must hold it/);
  await refuses({ classes: ["it's"] }, /classes/);
  await refuses({ instance: 'a'.repeat(41) }, /instance/);
  await refuses({ extraArgs: ['--class=other'] }, /extraArgs cannot hold/);
  await refuses({ extraArgs: ['--role=all'] }, /extraArgs cannot hold/);
  await refuses({ certificate: { mode: 'secret' } }, /needs certificate.secretName/);
  await refuses({ certificate: { secretName: 'mine' } }, /need certificate.mode/);
  await refuses(
    { certificate: { mode: 'secret', secretName: 'a', caBundle: `${CA}-----BEGIN PRIVATE KEY-----` } },
    /no key/,
  );
});

// Breaks a working install in the ways that an operator meets. The first failing line of `braid why` or `braid doctor` must
// name the cause and the fix.
import { ACM } from '@aws-sdk/client-acm';
import { EC2 } from '@aws-sdk/client-ec2';
import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import t from 'tap';
import { issue } from '../../src/admission/certificates/issue.ts';
import { braid } from '../cli/program.js';
import { eventually } from '../rig/eventually.js';
import { endpointSlice, group, ingress, namespace, service } from '../rig/objects.js';
import { isolatedEnv } from '../rig/processes.js';
import { startRig } from '../rig/rig.js';
import { policy } from '../targets/alb/iam.js';

t.setTimeout(600_000);
const rig = await startRig({ controllers: 1 });
t.teardown(rig.stop);
const { aws, api } = rig;
const [controller] = rig.controllers;
const operator = { ...aws.clientConfig, credentials: { accessKeyId: 'operator', secretAccessKey: 'dummy' } };
const [acm, ec2, elb] = [ACM, EC2, ElasticLoadBalancingV2].map((Client) => new Client(operator));

const SHOP = 'https://shop.example.com/cart';
const GROUPS = '/apis/ingressbraid.io/v1alpha1/ingressgroups';
const INGRESSES = '/apis/networking.k8s.io/v1/namespaces/shop/ingresses';
const VALIDATING = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/braid';
const WITH_AWS = { ...aws.env, AWS_ACCESS_KEY_ID: 'operator' };

async function run(args, env = {}) {
  const { code, stdout, stderr } = await braid([...args, '-o', 'json'], {
    env: isolatedEnv({ KUBECONFIG: rig.kubeconfig, ...env }),
    node: process.execPath,
  });
  if (code > 1) throw new Error(stderr);
  const { steps, checks = steps } = JSON.parse(stdout);
  return { code, checks, failure: checks.find(({ ok }) => !ok) };
}
const why =
  (url = SHOP, ...more) =>
  () =>
    run(['why', url, ...more], WITH_AWS);
const whyWithoutAws =
  (url = SHOP) =>
  () =>
    run(['why', url]);
const doctor = () => run(['doctor']);

/** Waits until the command's first failing line is this one. */
async function names(t, command, name, message) {
  let found;
  const isIt = async () => (found = await command()).failure?.name === name && message.test(found.failure.message);
  await eventually(isIt, { timeout: 60_000, interval: 1000 }).catch(() => {});
  t.match(found, { code: 1, failure: { name, message } });
}
const isWell = (command) => eventually(async () => (await command()).code === 0, { interval: 1000 });
const problemOf = async (name) =>
  (await api('GET', `${INGRESSES}/${name}`)).metadata.annotations?.['ingressbraid.io/problem'];
const setAlb = (alb) => api('PATCH', `${GROUPS}/public`, { spec: { alb } });
const httpsListener = () => aws.snapshot()[0].listeners.find(({ port }) => port === 443);

/** Applies a further Ingress until the test ends. */
async function withIngress(t, ...args) {
  const object = ingress(...args);
  await rig.apply(object);
  t.teardown(() => api('DELETE', `${INGRESSES}/${object.metadata.name}`));
}

/** Replaces some top-level fields of an object until the test ends. */
async function withChanged(t, path, change) {
  const before = await api('GET', path);
  const patch = change(structuredClone(before));
  await api('PATCH', path, patch);
  t.teardown(() => api('PATCH', path, Object.fromEntries(Object.keys(patch).map((key) => [key, before[key]]))));
}

const { CertificateArn } = await acm.requestCertificate({ DomainName: '*.example.com' });
await acm.describeCertificate({ CertificateArn });
await rig.apply([
  namespace('shop'),
  service('shop/web', ['10.0.1.1']),
  service('shop/idle', []),
  group('public', {
    default: true,
    blocks: [{ path: '/metrics' }],
    alb: {
      scheme: 'internet-facing',
      listeners: [{ port: 443, protocol: 'HTTPS' }],
      subnets: { ids: aws.subnets.public.slice(0, 2) },
    },
  }),
]);
await eventually(() =>
  rig
    .apply([
      ingress('shop/web', ['shop.example.com/']),
      ingress('shop/idle', [{ at: 'idle.example.com/', to: 'idle' }]),
    ])
    .then(() => true),
);

t.test('a working install passes, with or without AWS credentials, and nothing is written', async (t) => {
  await isWell(why());
  await isWell(doctor);
  const steps = (await why()()).checks;
  t.same(
    steps.map(({ name, checked }) => checked && name),
    ['fragment', 'load balancer', 'rule', 'target group', 'endpoints', 'target health', 'certificate'],
  );
  const blind = await whyWithoutAws()();
  t.match(blind, {
    code: 0,
    checks: { 2: { name: 'rule', checked: false, message: /Not checked: you have no working AWS credentials/ } },
  });
  t.same(
    (await doctor()).checks.filter(({ checked }) => !checked),
    [],
  );
  t.same(
    aws.calls.filter(({ accessKey, write, service: of }) => accessKey === 'operator' && write && of !== 'acm'),
    [],
  );
});

t.test('with only the viewer role, both say what they could not check', async (t) => {
  const subjects = [{ kind: 'ServiceAccount', namespace: 'shop', name: 'viewer' }];
  const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'braid:viewer' };
  await rig.apply([
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: 'shop', name: 'viewer' } },
    {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRoleBinding',
      metadata: { name: 'viewer' },
      roleRef,
      subjects,
    },
  ]);
  const env = { KUBECONFIG: await rig.kubeconfigFor('shop', 'viewer') };
  const skipped = ({ code, checks }) => [code, ...checks.filter(({ checked }) => !checked).map(({ name }) => name)];
  await isWell(() => run(['why', SHOP], env));
  t.same(skipped(await run(['doctor'], env)), [
    0,
    'crd',
    'webhooks',
    'rbac',
    'controller',
    'certificate',
    'admission',
    'classes',
  ]);
  t.same(skipped(await run(['why', SHOP], env)), [
    0,
    'rule',
    'target group',
    'endpoints',
    'target health',
    'certificate',
  ]);
});

t.test('no endpoints', (t) =>
  names(t, why('https://idle.example.com/'), 'endpoints', /"idle" has no ready endpoint.*Check its selector/),
);

t.test('a port that the Service lacks', async (t) => {
  await withChanged(t, `${INGRESSES}/web`, ({ spec }) => {
    spec.rules[0].http.paths[0].backend.service.port.number = 81;
    return { spec };
  });
  await names(t, why(), 'fragment', /answers 503.*MissingService.*81/);
  const { stdout } = await braid(['route', SHOP, '--cluster', '--kubeconfig', rig.kubeconfig]);
  t.match(stdout, /MissingService/, 'route says so too');
});

t.test('a failing health check', async (t) => {
  await isWell(why());
  aws.setTargetHealth(() => 'unhealthy');
  t.teardown(() => aws.setTargetHealth(undefined));
  await names(t, why(), 'target health', /FailedHealthChecks.*wants 200 from HTTP \/ on port 8080.*healthcheck-path/);
});

t.test('pods in a zone that the ALB lacks', async (t) => {
  await rig.apply(endpointSlice('shop/web', ['10.0.65.1']));
  t.teardown(() => rig.apply(endpointSlice('shop/web', ['10.0.1.1'])));
  await names(t, why(), 'target health', /us-east-1c, where the ALB has no subnet.*Give it a subnet/);
});

t.test('a missing certificate', async (t) => {
  await withIngress(t, 'shop/other', ['shop.example.org/']);
  for (const command of [why, whyWithoutAws])
    await names(t, command('https://shop.example.org/'), 'certificate', /no certificate for shop.example.org.*ACM/);
  await names(t, doctor, 'public: certificates', /shop\/other: there is no certificate for shop.example.org/);
});

t.test('a request that a block, a guard or a missing listener turns away, or that no route takes', async (t) => {
  await withIngress(t, 'shop/admin', ['shop.example.com/admin'], {
    annotations: { 'alb.ingress.kubernetes.io/inbound-cidrs': '10.0.0.0/8' },
  });
  await withIngress(t, 'shop/stray', ['stray.example.com/'], { className: 'alb' });
  await isWell(why('https://shop.example.com/admin'));
  await names(
    t,
    why('https://shop.example.com/admin', '--source-ip=192.0.2.1'),
    'fragment',
    /403.*outside 10.0.0.0\/8.*inbound-cidrs/,
  );
  await names(t, why('https://shop.example.com/metrics'), 'fragment', /blocks \/metrics.*spec.blocks/);
  await names(t, why('http://shop.example.com/'), 'fragment', /no HTTP listener on port 80.*spec.alb.listeners/);
  await names(t, why('https://shpo.example.com/'), 'fragment', /404. No Ingress has that host. Add the route/);
  await names(
    t,
    why('https://stray.example.com/'),
    'fragment',
    /shop\/stray.*class is "alb".*Set its ingressClassName to braid/,
  );
});

t.test('an evicted route', async (t) => {
  const setSpec = (spec) => api('PATCH', `${GROUPS}/public`, { spec });
  await withIngress(t, 'shop/old', ['old.example.com/']);
  await isWell(why('https://old.example.com/'));
  await setSpec({ enforcement: 'Evict', reservations: [{ host: 'old.example.com', namespaces: ['pay'] }] });
  t.teardown(() => setSpec({ enforcement: 'Deny', reservations: null }));
  await names(t, why('https://old.example.com/'), 'fragment', /not served.*Reserved.*"pay".*spec.enforcement is Evict/);
  t.match(await eventually(() => problemOf('old')), /group "public" evicts such routes/);
});

t.test('a missing IAM right', async (t) => {
  const Statement = policy.Statement.map((each) => ({
    ...each,
    Action: each.Action.filter((action) => !action.endsWith(':CreateRule')),
  }));
  aws.settings.policies = { dummy: { Statement } };
  await withIngress(t, 'shop/new', ['new.example.com/']);
  const cause = /IAM has denied elasticloadbalancing:CreateRule to arn:.*iam-policy.json/;
  await names(t, doctor, 'public: aws rights', cause);
  await names(t, why('https://new.example.com/'), 'rule', cause);
  await names(t, whyWithoutAws('https://new.example.com/'), 'load balancer', cause);
  aws.settings.policies = undefined;
  await isWell(doctor);
});

t.test('a deleted rule, and one that somebody has put in front, which plan shows as drift too', async (t) => {
  await isWell(why());
  await controller.stop();
  t.teardown(() => controller.start());
  await names(t, doctor, 'controller', /No controller has been leading.*kubectl -n braid-system describe pods/);

  async function plan(...args) {
    const input = JSON.stringify(ingress('shop/idle', [{ at: 'idle.example.com/', to: 'idle' }]));
    const env = isolatedEnv({ KUBECONFIG: rig.kubeconfig, ...WITH_AWS });
    const { stdout } = await braid(['plan', '--cluster', '-f', '-', '-o', 'json', ...args], { env, input });
    const [{ drift, awsSteps }] = JSON.parse(stdout).groups;
    return [drift, awsSteps].map((steps) =>
      steps?.map(({ verb, resource, subject }) => `${verb} ${resource} ${subject}`),
    );
  }
  t.same(await plan(), [[], []]);
  const listener = httpsListener();
  await elb.deleteRule({
    RuleArn: listener.rules.find(({ conditions }) => conditions[0].values[0] === 'shop.example.com').arn,
  });
  await names(t, why(), 'rule', /no rule for this route of Ingress shop\/web.*next resync/);
  const creation = 'create rule shop.example.com/ of shop/web';
  t.same(await plan(), [[creation], [creation]]);
  t.same(await plan('--prune'), [[creation], ['delete target group Service shop/web port 80']]);
  t.same(await plan('--no-aws'), [undefined, []]);

  const { Rules } = await elb.createRule({
    ListenerArn: listener.arn,
    Priority: 1,
    Conditions: [{ Field: 'path-pattern', Values: ['/cart*'] }],
    Actions: [{ Type: 'fixed-response', FixedResponseConfig: { StatusCode: '503' } }],
  });
  await names(t, why(), 'rule', /priority 1 .*is not Braid's. Delete it/);
  await elb.deleteRule({ RuleArn: Rules[0].RuleArn });
});

t.test('an HTTPS listener that waits for its first certificate is not taken for a deleted one', async (t) => {
  const listeners = [
    { port: 80, protocol: 'HTTP' },
    { port: 443, protocol: 'HTTPS' },
  ];
  // In this dialect, an Ingress with no spec.tls is not told that it lacks a certificate.
  await rig.apply(group('waiting', { dialect: 'nginx', graceSeconds: 0, drainSeconds: 0, alb: { listeners } }));
  t.teardown(() => api('DELETE', `${GROUPS}/waiting`));
  await rig.apply(ingress('shop/plain', ['plain.test/'], { group: 'waiting' }));
  await isWell(why('http://plain.test/'));
  const whyHttps = why('https://plain.test/');
  await names(t, whyHttps, 'load balancer', /no listener on port 443.*ACM has none for plain\.test/);
  async function drift() {
    const env = isolatedEnv({ KUBECONFIG: rig.kubeconfig, ...WITH_AWS });
    const { groups } = JSON.parse((await braid(['plan', '--cluster', '-o', 'json'], { env })).stdout);
    return groups.find(({ name }) => name === 'waiting').drift.map(({ verb, resource }) => `${verb} ${resource}`);
  }
  t.same(await drift(), []);

  await controller.stop();
  await acm.describeCertificate(await acm.requestCertificate({ DomainName: 'plain.test' }));
  t.same(await drift(), ['create listener', 'create rule'], 'with a certificate, Braid owes the listener');
  await names(t, whyHttps, 'load balancer', /no listener on port 443.*next resync/);
  await api('DELETE', `${INGRESSES}/plain`);
  await controller.start();
});

t.test('untagged subnets', async (t) => {
  const tags = { Resources: aws.subnets.internal, Tags: [{ Key: 'kubernetes.io/role/internal-elb', Value: '1' }] };
  await ec2.deleteTags(tags);
  await rig.apply(group('inner'));
  await names(
    t,
    doctor,
    'inner: vpc and subnets',
    /usable ones were found in 0. Tag subnets with kubernetes.io\/role\/internal-elb=1/,
  );
  await api('DELETE', `${GROUPS}/inner`);
});

t.test('a full ALB', async (t) => {
  await isWell(why());
  await setAlb({ limits: { rules: httpsListener().rules.length } });
  t.teardown(() => setAlb({ limits: { rules: 100 } }));
  await names(t, doctor, 'public: quotas', /full: it has 3 of 3 rules.*Remove routes, or/);
});

t.test('a group of a class that the install does not serve', async (t) => {
  await rig.apply(group('lost', { ingressClassName: 'braid-internal' }));
  t.teardown(() => api('DELETE', `${GROUPS}/lost`));
  await names(t, doctor, 'classes', /"lost" has the class "braid-internal".*chart's classes/);
});

t.test('a CRD that an upgrade has left behind', async (t) => {
  await withChanged(
    t,
    '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/ingressgroups.ingressbraid.io',
    ({ spec }) => {
      const schema = spec.versions[0].schema.openAPIV3Schema.properties.spec;
      delete schema.properties.evictedNamespaces;
      // The API server refuses a validation rule that names an unknown field.
      delete schema['x-kubernetes-validations'];
      return { spec };
    },
  );
  await names(t, doctor, 'crd', /drops spec.evictedNamespaces.*braid manifests --crd/);
});

t.test('a missing right in Kubernetes', async (t) => {
  await withChanged(t, '/apis/rbac.authorization.k8s.io/v1/clusterroles/braid', ({ rules }) => ({
    rules: rules.filter(({ resources }) => !resources.includes('pods')),
  }));
  await names(t, doctor, 'rbac', /braid-system\/braid may not list pods, watch pods. Run helm upgrade/);
});

t.test('a webhook that is not configured', async (t) => {
  await withChanged(t, VALIDATING, ({ webhooks }) => ({ webhooks: webhooks.slice(1) }));
  await names(
    t,
    doctor,
    'webhooks',
    /no webhook validate.ingressbraid.io, so Ingresses are stored with no review. Run helm upgrade/,
  );
});

t.test('a webhook with no running Pod', async (t) => {
  await rig.replicas[0].stop();
  t.teardown(() => rig.replicas[0].start());
  await names(t, doctor, 'admission', /cannot call the webhook.*No webhook Pod answers.*describe pods/);
});

t.test('a served route with no endpoints is a problem on its Ingress, and a metric', async (t) => {
  t.match(await eventually(() => problemOf('idle')), /NoEndpoints/);
  const series = /braid_fragments_backend_down\{group="public",tenant_namespace="shop",reason="NoEndpoints".*\} 1/;
  t.ok(
    await eventually(async () =>
      series.test(await (await fetch(`http://127.0.0.1:${controller.healthPort}/metrics`)).text()),
    ),
  );
  await rig.apply(endpointSlice('shop/idle', ['10.0.1.2']));
  t.ok(await eventually(async () => (await problemOf('idle')) === undefined));
});

t.test('an expired webhook certificate', async (t) => {
  await controller.stop();
  const { cert } = await issue(['braid.braid-system.svc'], Date.now() - 7_200_000, 3_600_000);
  await api('PATCH', '/api/v1/namespaces/braid-system/secrets/braid-certificates', { data: { 'tls.crt': btoa(cert) } });
  const lease = { spec: { holderIdentity: 'stuck', renewTime: new Date().toISOString().replace('Z', '000Z') } };
  await api('PATCH', '/apis/coordination.k8s.io/v1/namespaces/braid-system/leases/braid', lease);
  await names(t, doctor, 'certificate', /certificate expired at .*The controller issues/);
});

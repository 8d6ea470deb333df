// Manifests written for the AWS Load Balancer Controller, with only their class changed.
import { ACM } from '@aws-sdk/client-acm';
import t from 'tap';
import { evaluate } from '../aws/evaluate.js';
import { eventually } from '../rig/eventually.js';
import { endpointSlice, group, ingress, namespace, service } from '../rig/objects.js';
import { startRig } from '../rig/rig.js';
import { actionOf, grantedActions } from '../targets/alb/iam.js';

t.setTimeout(300_000);
const rig = await startRig();
t.teardown(rig.stop);
const { aws } = rig;

const lbc = (annotations) => ({
  annotations: Object.fromEntries(
    Object.entries(annotations).map(([key, value]) => [
      `alb.ingress.kubernetes.io/${key}`,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]),
  ),
});
const stored = (id) => rig.api('GET', `/apis/networking.k8s.io/v1/namespaces/${id.replace('/', '/ingresses/')}`);
const addressOf = async (id) => (await stored(id)).status.loadBalancer.ingress?.[0].hostname;
const problemOf = async (id) => (await stored(id)).metadata.annotations?.['ingressbraid.io/problem'];

function ask(url, more) {
  const { protocol, host, pathname: path } = new URL(url);
  return evaluate(aws.snapshot()[0], { port: protocol === 'https:' ? 443 : 80, host, path, ...more });
}
const shares = ({ targetGroups = [] }) =>
  targetGroups
    .map(({ targets, weight }) => `${targets[0]?.id} ${weight}`)
    .toSorted()
    .join(', ');

function withAction(object) {
  for (const { backend } of object.spec.rules.flatMap(({ http }) => http.paths)) {
    if (backend.service.name !== 'web') backend.service.port = { name: 'use-annotation' };
  }
  return object;
}

const acm = new ACM({ ...aws.clientConfig, credentials: { accessKeyId: 'operator', secretAccessKey: 'dummy' } });
const { CertificateArn } = await acm.requestCertificate({ DomainName: '*.example.com' });
await acm.describeCertificate({ CertificateArn });
await rig.apply([
  group('public', {
    blocks: [{ path: '/metrics' }],
    alb: {
      scheme: 'internet-facing',
      listeners: [
        { port: 80, protocol: 'HTTP' },
        { port: 443, protocol: 'HTTPS' },
      ],
    },
  }),
  ['a', 'b'].map((name) => namespace(name)),
  service('a/web', ['10.0.1.1']),
  service('a/canary', ['10.0.1.2']),
  service('b/web', []),
]);

t.test('the old ssl-redirect idiom redirects all of its fragment, and does not loop', async (t) => {
  const glob = (at, to) => ({ at: `shop.example.com${at}`, pathType: 'ImplementationSpecific', to });
  const annotations = lbc({
    scheme: 'internet-facing',
    'target-type': 'ip',
    'listen-ports': [{ HTTP: 80 }, { HTTPS: 443 }],
    'healthcheck-path': '/healthz',
    'actions.ssl-redirect': {
      Type: 'redirect',
      RedirectConfig: { Protocol: 'HTTPS', Port: '443', StatusCode: 'HTTP_301' },
    },
  });
  await rig.apply(
    withAction(ingress('a/shop', [glob('/*', 'ssl-redirect'), glob('/users/*'), glob('/*')], annotations)),
  );
  await eventually(() => addressOf('a/shop'));
  for (const path of ['/', '/users/7']) {
    t.match(ask(`http://shop.example.com${path}`), { status: 301, location: `https://shop.example.com:443${path}` });
    t.equal(shares(ask(`https://shop.example.com${path}`)), '10.0.1.1 1');
  }
  t.equal(ask('https://shop.example.com/metrics').status, 403);
});

t.test('a weighted action follows its annotation, with no change to the spec', async (t) => {
  const rules = new Set();
  for (const [old, next] of [
    [100, 0],
    [20, 80],
    [0, 100],
  ]) {
    const targetGroups = [
      { serviceName: 'web', servicePort: 80, weight: old },
      { serviceName: 'canary', servicePort: '80', weight: next },
    ];
    const annotations = lbc({ 'actions.split': { type: 'forward', forwardConfig: { targetGroups } } });
    await rig.apply(withAction(ingress('a/split', [{ at: 'split.example.com/', to: 'split' }], annotations)));
    await eventually(() => shares(ask('https://split.example.com/')) === `10.0.1.1 ${old}, 10.0.1.2 ${next}`);
    rules.add(ask('https://split.example.com/').rule.arn);
  }
  t.equal(rules.size, 1, 'each was applied in place');
});

t.test("Argo Rollouts' ALB mode is served from the first apply to the end of a canary", async (t) => {
  const path = '/apis/networking.k8s.io/v1/namespaces/a/ingresses/rollout';
  const url = 'http://rollout.example.com/app';
  const tester = { headers: { 'X-Canary': 'yes' } };
  const forwardTo = (weights) => ({
    Type: 'forward',
    ForwardConfig: {
      TargetGroups: Object.entries(weights).map(([ServiceName, Weight]) => ({
        ServiceName,
        ServicePort: '80',
        Weight,
      })),
    },
  });
  const setWeight = (canary) =>
    rig.api('PATCH', path, { metadata: lbc({ 'actions.root': forwardTo({ canary, web: 100 - canary }) }) });
  const becomes = async (wanted, more) => t.ok(await eventually(() => shares(ask(url, more)) === wanted), wanted);
  /** What --aws-verify-target-group reads: the weight of the target group that has the canary's tag. */
  const verifiedWeight = () =>
    ask(url).targetGroups.find(({ tags }) => tags['ingress.k8s.aws/resource'] === 'a/rollout-canary:80')?.weight;

  const first = withAction(ingress('a/rollout', [{ at: 'rollout.example.com/app', to: 'root' }]));
  const [rule] = first.spec.rules;
  await rig.apply(first);
  await eventually(() => ask(url).status === 503);
  await setWeight(0);
  await becomes('10.0.1.1 100, 10.0.1.2 0');
  await eventually(() => addressOf('a/rollout'));

  const astray = [];
  aws.settings.afterWrite = () => astray.push(...[ask(url), ask(url, tester)].filter(({ type }) => type !== 'forward'));
  t.teardown(() => (aws.settings.afterWrite = undefined));
  const condition = { field: 'http-header', httpHeaderConfig: { httpHeaderName: 'X-Canary', values: ['yes'] } };
  const headerRoute = lbc({ 'actions.testers': forwardTo({ canary: 100 }), 'conditions.testers': [condition] });
  const backend = { service: { name: 'testers', port: { name: 'use-annotation' } } };
  const paths = [{ path: '/*', pathType: 'ImplementationSpecific', backend }, ...rule.http.paths];
  await rig.api('PATCH', path, { metadata: headerRoute, spec: { rules: [{ ...rule, http: { paths } }] } });
  await becomes('10.0.1.2 1', tester);
  await becomes('10.0.1.1 100, 10.0.1.2 0');
  for (const weight of [20, 100]) {
    await setWeight(weight);
    t.ok(await eventually(() => verifiedWeight() === weight), `Rollouts finds the weight ${weight}`);
  }

  const annotations = Object.fromEntries(Object.keys(headerRoute.annotations).map((key) => [key, null]));
  await rig.api('PATCH', path, { metadata: { annotations }, spec: first.spec });
  await rig.apply(endpointSlice('a/web', ['10.0.1.3']));
  await setWeight(0);
  await becomes('10.0.1.2 0, 10.0.1.3 100', tester);
  t.same([astray, await problemOf('a/rollout')], [[], undefined]);
  await rig.api('DELETE', path);
  await rig.apply(endpointSlice('a/web', ['10.0.1.1']));
});

t.test('bad JSON is refused, naming the key', async (t) => {
  const object = withAction(ingress('a/bad', [{ at: 'bad.example.com/', to: 'x' }], lbc({ 'actions.x': '{"type": ' })));
  await t.rejects(rig.apply(object), { message: /alb\.ingress\.kubernetes\.io\/actions\.x.*Invalid/ });
});

t.test('a fragment gets no address until it has a healthy target, and an Event says so', async (t) => {
  await rig.apply(ingress('b/blog', ['blog.example.com/']));
  const events = async () => (await rig.api('GET', '/api/v1/namespaces/b/events')).items;
  t.match(await eventually(async () => (await events()).find(({ reason }) => reason === 'Waiting')), {
    message: /"web"/,
  });
  t.equal(await addressOf('b/blog'), undefined);
  await rig.apply(endpointSlice('b/web', ['10.0.2.1']));
  t.equal(await eventually(() => addressOf('b/blog')), await addressOf('a/shop'));
});

t.test('a host with no certificate troubles its own fragment alone', async (t) => {
  await rig.apply([
    ingress('a/x', ['x.other.org/'], lbc({ 'listen-ports': [{ HTTPS: 443 }] })),
    ingress('b/y', ['y.example.com/']),
  ]);
  t.match(await eventually(() => problemOf('a/x')), /NoCertificate/);
  await eventually(() => addressOf('b/y'));
  t.equal(await problemOf('b/y'), undefined);
});

t.test('a route whose OIDC Secret cannot be had answers 503, and recovers', async (t) => {
  const idp = { issuer: 'https://idp.example.com', secretName: 'sso' };
  for (const key of ['authorizationEndpoint', 'tokenEndpoint', 'userInfoEndpoint']) idp[key] = `${idp.issuer}/${key}`;
  const object = ingress('a/admin', ['shop.example.com/admin'], lbc({ 'auth-type': 'oidc', 'auth-idp-oidc': idp }));
  await rig.apply(object);
  t.match(await eventually(() => problemOf('a/admin')), /MissingSecret: Braid may not read/);
  t.equal(ask('https://shop.example.com/admin').status, 503);

  await rig.kubectl([
    '-n',
    'a',
    'create',
    'role',
    'sso',
    '--verb=list,watch',
    '--resource=secrets',
    '--resource-name=sso',
  ]);
  await rig.kubectl(['-n', 'a', 'create', 'rolebinding', 'sso', '--role=sso', '--serviceaccount=braid-system:braid']);
  await eventually(async () => {
    await rig.kubectl(['-n', 'a', 'annotate', 'ingress', 'admin', `nudge=${Date.now()}`, '--overwrite']);
    return /does not exist/.test(await problemOf('a/admin'));
  });
  await rig.kubectl([
    '-n',
    'a',
    'create',
    'secret',
    'generic',
    'sso',
    '--from-literal=clientID=id',
    '--from-literal=clientSecret=hunter2',
  ]);
  t.match(await eventually(() => ask('https://shop.example.com/admin').auth[0]), { Type: 'authenticate-oidc' });
  t.not(ask('http://shop.example.com/admin').type, 'forward');
  t.notMatch(rig.replicas[0].log(), /hunter2|aHVudGVyMg/);
});

t.test('the shipped IAM policy covers every call that was made, clean-up included', async (t) => {
  await rig.kubectl(['delete', 'ingresses', '--all', '-A']);
  t.match(await rig.kubectl(['delete', 'ingressgroup', 'public']), { code: 0 });
  t.strictSame([aws.snapshot(), aws.snapshotTargetGroups()], [[], []]);
  const made = new Set(aws.calls.filter(({ accessKey }) => accessKey === 'dummy').map(actionOf));
  t.ok(made.size > 15);
  t.strictSame(
    [...made].filter((action) => !grantedActions.has(action)),
    [],
  );
});

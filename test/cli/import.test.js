import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { loadAll } from 'js-yaml';
import { admitAll } from '../../src/cli/admit.ts';
import { inventoryOfFiles } from '../../src/cli/import/inventory.ts';
import { propose } from '../../src/cli/import/proposal.ts';
import { readManifests } from '../../src/cli/input/manifests.ts';
import { startControlPlane } from '../rig/control-plane.js';
import { admissionOnlyGroup, group as existingGroup } from '../rig/objects.js';
import { braid } from './program.js';

t.setTimeout(300_000);
const folder = mkdtempSync(join(tmpdir(), 'braid-import-'));
t.teardown(() => rmSync(folder, { recursive: true }));

const prefixed = (prefix) => (keys) =>
  Object.fromEntries(Object.entries(keys).map(([key, value]) => [prefix + key, value]));
const lbc = prefixed('alb.ingress.kubernetes.io/');
const merge = prefixed('merge.ingress.kubernetes.io/');
const zalando = prefixed('zalando.org/aws-load-balancer-');

function ingress(key, url, annotations = {}, ingressClassName = 'alb') {
  const [namespace, name] = key.split('/');
  const [host, path] = [url.slice(0, url.indexOf('/')), url.slice(url.indexOf('/'))];
  const paths = [{ path, pathType: 'Prefix', backend: { service: { name, port: { number: 80 } } } }];
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { namespace, name, annotations },
    spec: { ingressClassName, rules: [{ host, http: { paths } }] },
  };
}
const member = (key, url, keys) => ingress(key, url, lbc({ 'group.name': 'shop', ...keys }));
const classWith = (spec) => [
  {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'IngressClass',
    metadata: { name: 'alb' },
    spec: { controller: 'ingress.k8s.aws/alb', parameters: { kind: 'IngressClassParams', name: 'p' } },
  },
  { apiVersion: 'elbv2.k8s.aws/v1beta1', kind: 'IngressClassParams', metadata: { name: 'p' }, spec },
];
const configMap = (namespace, data) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace, name: 'lb' },
  data,
});

function fileOf(items) {
  const file = join(folder, 'input.json');
  writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  return file;
}
async function imported(...items) {
  const { groups, notes } = propose(await inventoryOfFiles([fileOf(items)], 'default'));
  const specs = Object.fromEntries(groups.map(({ metadata, spec }) => [metadata.name, spec]));
  return { groups, specs, of: (kind) => notes.filter((note) => note.kind === kind) };
}
const moves = ({ of }) => of('request').map(({ url, before, after }) => [url, before?.ingress, after?.ingress]);

t.test("LBC's defaults are kept, and neither the ALB's name nor a made-up ARN is written", async (t) => {
  const { specs, of } = await imported(
    member('a/web', 'a.example.com/', { 'load-balancer-name': 'live', 'wafv2-acl-name': 'acl' }),
  );
  const namespaceSelector = {
    matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: ['a'] }],
  };
  t.strictSame(specs, {
    shop: {
      shadowClass: 'alb',
      namespaceSelector,
      hosts: ['a.example.com'],
      sharing: 'Host',
      alb: { targetType: 'instance' },
    },
  });
  t.match(
    of('setting')
      .map(({ field }) => field)
      .join(),
    /spec.alb.name,spec.alb.wafAclArn/,
  );
  t.match(of('refused'), [{ ingress: 'a/web', code: 'SettingConflict' }]);
});

t.test("one member's tags are not the group's", async (t) => {
  const { specs } = await imported(
    member('a/web', 'a.example.com/', { tags: 'team=a,env=prod' }),
    member('b/web', 'b.example.com/', { tags: 'env=prod' }),
  );
  t.strictSame(specs.shop.alb.tags, { env: 'prod' });
});

const nginxKeys = prefixed('nginx.ingress.kubernetes.io/');
const ofNginx = (key, url, keys = {}, spec = {}) => {
  const object = ingress(key, url, nginxKeys(keys), 'nginx');
  return { ...object, spec: { ...object.spec, ...spec } };
};
const ofController = (kind, rest, annotations) => ({
  apiVersion: 'v1',
  kind,
  metadata: {
    namespace: 'edge',
    name: 'controller',
    labels: { 'app.kubernetes.io/name': 'ingress-nginx' },
    annotations,
  },
  ...rest,
});
const outcomes = ({ of }) => Object.fromEntries(of('ingress').map((note) => [note.ingress, note.outcome]));

t.test('ingress-nginx: each Ingress is the same, differs or cannot move', async (t) => {
  const result = await imported(
    ofController('ConfigMap', {
      data: { 'proxy-read-timeout': 120, 'hsts-max-age': '600', 'whitelist-source-range': '10.0.0.0/8,192.0.2.1' },
    }),
    ofController('Service', { spec: { type: 'LoadBalancer', loadBalancerSourceRanges: ['10.1.0.0/16'] } }),
    ofNginx(
      'a/web',
      'a.example.com/',
      { 'server-alias': 'www.example.com' },
      { tls: [{ hosts: ['a.example.com', 'www.example.com'], secretName: 'tls' }] },
    ),
    ofNginx('b/guest', 'a.example.com/guest'),
    ofNginx('c/tuned', 'c.example.com/', { 'proxy-body-size': '8m' }),
    ofNginx('d/login', 'd.example.com/', { 'auth-url': 'https://sso.example.com' }),
    ofNginx('e/wider', 'e.example.com/', { 'whitelist-source-range': '198.51.100.0/24,10.1.0.0/16' }),
  );
  t.strictSame(outcomes(result), {
    'a/web': 'same',
    'b/guest': 'differs',
    'c/tuned': 'differs',
    'd/login': 'cannot move',
    'e/wider': 'differs',
  });
  t.match(result.of('warning'), [{ ingress: 'b/guest', message: /served on plain HTTP too/ }]);
  t.match(result.specs.nginx, {
    dialect: 'nginx',
    shadowClass: 'nginx',
    default: true,
    hosts: ['a.example.com', 'c.example.com', 'd.example.com', 'e.example.com', 'www.example.com'],
    alb: {
      scheme: 'internet-facing',
      importCertificates: true,
      maxBalancers: undefined,
      attributes: { 'idle_timeout.timeout_seconds': '120' },
      listeners: [
        { port: 80 },
        {
          attributes: {
            'routing.http.response.strict_transport_security.header_value': 'max-age=600; includeSubDomains',
          },
        },
      ],
    },
  });
  t.strictSame(result.specs.nginx.alb.inboundCidrs, ['10.1.0.0/16']);
});

t.test('ingress-nginx: an Ingress differs if it must answer 503 for the guard of one that cannot move', async (t) => {
  const lookahead = (keys) => {
    const object = ofNginx('a/private', 'a.example.com/', { 'use-regex': 'true', ...keys });
    Object.assign(object.spec.rules[0].http.paths[0], { path: '/private/(?!pub)', pathType: 'ImplementationSpecific' });
    return object;
  };
  const others = [ofNginx('a/web', 'a.example.com/'), ofNginx('b/web', 'b.example.com/')];
  const guarded = await imported(...others, lookahead({ 'whitelist-source-range': '10.0.0.0/8' }));
  t.strictSame(outcomes(guarded), { 'a/private': 'cannot move', 'a/web': 'differs', 'b/web': 'same' });
  t.match(guarded.of('warning'), [{ ingress: 'a/web', code: 'ClosedForGuard' }]);
  t.equal(outcomes(await imported(...others, lookahead()))['a/web'], 'same', 'a path with no guard closes nothing');
});

t.test("ingress-nginx: a guard in the controller's ConfigMap keeps the class from being shadowed", async (t) => {
  const members = [
    ofNginx('a/web', 'a.example.com/'),
    ofNginx('b/open', 'b.example.com/', { 'enable-global-auth': 'false' }),
  ];
  const guarded = await imported(
    ofController('ConfigMap', { data: { 'global-auth-url': 'https://sso.example.com' } }),
    ...members,
  );
  t.strictSame(
    [guarded.specs.nginx.default, outcomes(guarded)],
    [undefined, { 'a/web': 'cannot move', 'b/open': 'differs' }],
  );
  t.notMatch(
    guarded
      .of('action')
      .map(({ message }) => message)
      .join(),
    /Add the annotation/,
  );
  const open = ofController('ConfigMap', { data: { 'whitelist-source-range': '0.0.0.0/0' } });
  const other = {
    ...open,
    metadata: { ...open.metadata, name: 'other' },
    data: { 'whitelist-source-range': '10.0.0.0/8' },
  };
  t.equal((await imported(other, open, ...members)).specs.nginx.default, undefined, 'nor is it with two ConfigMaps');
  const snippet = ofNginx('c/web', 'a.example.com/c', { 'server-snippet': 'deny all;' });
  t.equal(outcomes(await imported(snippet, ...members))['a/web'], 'cannot move');
  const unknown = await imported(...members);
  t.match(unknown.of('action'), [{ message: /ConfigMap was not found/ }]);
  t.equal(unknown.specs.nginx.alb.scheme, undefined, 'the ALB is internal');
  const file = fileOf([configMap('edge', { 'block-cidrs': '192.0.2.0/24' }), ...members]);
  t.match(await braid(['import', file, '--nginx-config', 'edge/lb']), {
    stdout: /a\/web: cannot move, because of block-cidrs/,
  });
  t.match(await braid(['import', file, '--nginx-config', 'edge/other']), {
    stderr: /"edge\/other", which was not found/,
  });
});

t.test("one member's redirect and allow-list hold for the group", async (t) => {
  const keys = { 'listen-ports': '[{"HTTP":80},{"HTTPS":443}]', 'ssl-redirect': '443', 'inbound-cidrs': '10.0.0.0/8' };
  const { specs } = await imported(member('a/web', 'a.example.com/', keys), member('b/web', 'b.example.com/'));
  t.match(specs.shop.alb, {
    listeners: [{ port: 80, redirectTo: 443 }, { port: 443 }],
    inboundCidrs: ['10.0.0.0/8'],
    sslPolicy: 'ELBSecurityPolicy-2016-08',
  });
});

t.test('a field of the class overrides the annotation', async (t) => {
  const params = { group: { name: 'all' }, scheme: 'internet-facing', targetType: 'ip', prefixListsIDs: ['pl-1'] };
  const { specs, of } = await imported(...classWith(params), member('a/web', 'a.example.com/', { scheme: 'internal' }));
  t.strictSame(specs.all.alb, { scheme: 'internet-facing' });
  t.match(of('action'), [{ ingress: 'a/web', message: /ingressbraid.io\/group: all/ }]);
  t.match(of('setting'), [{ message: /prefixListsIDs.*who can connect/ }]);
});

t.test("an ungrouped Ingress gets a group of its own, by a name that is nobody else's", async (t) => {
  const { specs } = await imported(
    ingress('a/web', 'a.example.com/'),
    member('b/web', 'b.example.com/', { 'group.name': 'a-web' }),
  );
  t.strictSame(Object.keys(specs), ['a-web-2', 'a-web']);
});

t.test('the strictest sharing that admits the routes is chosen', async (t) => {
  const reserved = (path, namespace, host = 'x.example.com') => [{ host, path, namespaces: [namespace] }];
  for (const [url, sharing, reservations] of [
    ['y.example.com/api', 'Host'],
    ['x.example.com/cart', 'Subtree'],
    ['x.example.com/api/v2', 'Subtree', reserved('/api/v2', 'b')],
    ['x.example.com/', 'Subtree', reserved('/api', 'a')],
    [
      '*.example.com/api',
      'Subtree',
      [{ host: '*.example.com', path: '/', namespaces: ['a', 'b'] }, ...reserved('/api', 'a')],
    ],
  ]) {
    const { specs, of } = await imported(member('a/web', 'x.example.com/api'), member('b/web', url));
    t.strictSame([specs.shop.sharing ?? 'Subtree', specs.shop.reservations], [sharing, reservations], url);
    t.strictSame(of('refused'), []);
  }
});

t.test('an overlap that no reservation can separate takes sharing Route', async (t) => {
  const exact = member('b/web', 'x.example.com/api');
  exact.spec.rules[0].http.paths[0].pathType = 'Exact';
  const { specs } = await imported(member('a/web', 'x.example.com/api'), exact);
  t.strictSame([specs.shop.sharing, specs.shop.reservations], ['Route', undefined]);
});

t.test('a host that two namespaces serve on two ALBs is reserved whole in each group', async (t) => {
  const office = member('b/admin', 'x.example.com/admin', { 'group.name': 'office' });
  const { specs } = await imported(member('a/web', 'x.example.com/'), office);
  t.strictSame(specs.shop.reservations, [{ host: 'x.example.com', path: '/', namespaces: ['a'] }]);
  t.strictSame(specs.office.reservations, [{ host: 'x.example.com', path: '/', namespaces: ['b'] }]);
});

t.test('the imported groups admit every Ingress of a host that they share, in any order', async (t) => {
  const members = [
    member('a/api', 'x.example.com/api'),
    member('b/v2', 'x.example.com/api/v2'),
    member('c/admin', 'x.example.com/admin', { 'group.name': 'office' }),
  ];
  const { groups } = await imported(...members);
  const moved = members.map((each) => ({ ...each, spec: { ...each.spec, ingressClassName: 'braid' } }));
  for (const ingresses of [moved, moved.toReversed()]) {
    const { results } = admitAll(await readManifests([fileOf([...groups, ...ingresses])], 'default'));
    t.strictSame(
      results.flatMap(({ problems }) => problems.map(({ code }) => code)),
      [],
    );
  }
});

t.test('requests that change their destination are shown, up to a bound', async (t) => {
  const api = member('b/api', 'x.example.com/api');
  t.strictSame(moves(await imported(member('a/web', 'x.example.com/'), api)), [
    ['http://x.example.com/api', 'a/web', 'b/api'],
  ]);
  t.strictSame(moves(await imported(member('a/web', 'x.example.com/', { 'group.order': '1' }), api)), []);
  t.strictSame(moves(await imported(member('a/web', '*.example.com/'))), [
    ['http://a.b.example.com/', 'a/web', undefined],
  ]);
  const hidden = Array.from({ length: 15 }, (_, i) => member(`b/api${i}`, `x.example.com/${i}`));
  t.equal(moves(await imported(member('a/web', 'x.example.com/'), ...hidden)).length, 10);
});

t.test('each ConfigMap of ingress-merge is a group of its namespace', async (t) => {
  const data = {
    name: 'front',
    labels: 'team: x',
    annotations: 'kubernetes.io/ingress.class: gce',
    backend: '{serviceName: lost, servicePort: 80}',
  };
  const source = (key, priority = '0') => ingress(key, 'x.example.com/', merge({ config: 'lb', priority }), 'merge');
  const found = await imported(
    configMap('a', data),
    configMap('b', data),
    source('a/low'),
    source('a/high', '5'),
    source('b/web'),
    source('c/web'),
  );
  t.strictSame(Object.keys(found.specs), ['a-lb', 'b-lb']);
  t.match(found.specs['a-lb'], {
    aliases: ['lb'],
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'a' } },
    ingress: { namespace: 'a', name: 'front', className: 'gce', profile: 'gce', labels: { team: 'x' } },
  });
  t.strictSame(moves(found), [['http://x.example.com/', 'a/low', 'a/high']]);
  t.match(found.of('action')[1].message, '"defaultBackend":{"service":{"name":"lost"');
  t.match(found.of('skipped'), [{ message: /"c\/lb" was not found/ }]);
});

t.test("zalando's Ingresses share by their settings, and GKE's by their address", async (t) => {
  const address = { 'kubernetes.io/ingress.global-static-ip-name': 'front' };
  const { specs } = await imported(
    ingress('a/plain', 'a.example.com/', {}, 'skipper'),
    ingress('a/inner', 'b.example.com/', zalando({ scheme: 'internal', http2: 'false' }), 'skipper'),
    ingress('a/own', 'c.example.com/', zalando({ shared: 'false' }), 'skipper'),
    ingress('g/one', 'd.example.com/', address, 'gce'),
    ingress('h/two', 'e.example.com/', address, 'gce'),
  );
  t.strictSame(Object.keys(specs), ['front', 'shared-internal', 'a-own', 'shared-internet-facing']);
  t.match(specs.front.ingress, { profile: 'gce', annotations: address });
  t.strictSame(specs['shared-internal'].alb.attributes, { 'routing.http2.enabled': 'false' });
  t.equal(specs['a-own'].alb.scheme, 'internet-facing');
});

t.test("the YAML holds the groups alone: no Secret, and no tenant's text outside a comment or a value", async (t) => {
  const values = { a: 'one\n\ttwo', b: 'x\u200By', c: 'yes' };
  const file = fileOf([
    member('a/web', 'a.example.com/', { 'load-balancer-name': 'x\n---\nkind: Pod' }),
    ingress('b/web', 'b.example.com/', merge({ config: 'lb' }), 'merge'),
    configMap('b', { annotations: JSON.stringify(values), password: 'hunter2' }),
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, stringData: { key: 'hunter2' } },
  ]);
  const { code, stdout } = await braid(['import', '-f', file]);
  t.equal(code, 0);
  const documents = loadAll(stdout);
  t.strictSame(
    documents.map(({ kind }) => kind),
    ['IngressGroup', 'IngressGroup'],
  );
  t.strictSame(documents[0].spec.ingress.annotations, values);
  t.match(stdout, 'c: "yes"', 'kubectl reads a plain yes as a boolean');
  t.notMatch(stdout, 'hunter2');
});

t.test('a cluster without Braid gives the same as its files, and kubectl applies the result', async (t) => {
  const plane = await startControlPlane();
  t.teardown(() => plane.stop());
  const kubectl = (args, input) => plane.kubectl(args, { input });
  const params = { scheme: 'internet-facing', sslRedirectPort: '443', tags: [{ key: 'team', value: 'x' }] };
  const [ingressClass, classParams] = classWith(params);
  const versions = [
    {
      name: 'v1beta1',
      served: true,
      storage: true,
      schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
    },
  ];
  await plane.api('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
    metadata: { name: 'ingressclassparams.elbv2.k8s.aws' },
    spec: {
      group: 'elbv2.k8s.aws',
      scope: 'Cluster',
      names: { kind: classParams.kind, plural: 'ingressclassparams' },
      versions,
    },
  });
  await kubectl(['wait', '--for=condition=Established', '--timeout=120s', 'crd', '--all']);
  const file = fileOf([
    ingressClass,
    classParams,
    member('default/web', 'a.example.com/'),
    ingress('default/old', 'b.example.com/', merge({ config: 'lb' }), 'merge'),
    ingress('default/lost', 'b.example.com/', merge({ config: 'gone' }), 'merge'),
    configMap('default', { annotations: 'kubernetes.io/ingress.class: nginx' }),
    ingress('default/z', 'c.example.com/', zalando({ scheme: 'internal' }), 'skipper'),
    ingress('default/g', 'd.example.com/', { 'kubernetes.io/ingress.global-static-ip-name': 'front' }, 'gce'),
  ]);
  await kubectl(['apply', '-f', file]);
  const { stdout, stderr } = await braid(['import', '--kubeconfig', plane.kubeconfig]);
  t.equal(stderr, '');
  t.strictSame(loadAll(stdout), propose(await inventoryOfFiles([file], 'default')).groups);

  await kubectl(['apply', '--server-side', '-f', 'manifests/crd.yaml']);
  await kubectl(['wait', '--for=condition=Established', '--timeout=120s', 'crd', '--all']);
  await kubectl(['apply', '-f', '-'], stdout);
  const { items } = await plane.api('GET', '/apis/ingressbraid.io/v1alpha1/ingressgroups');
  t.strictSame(
    items.map(({ metadata }) => metadata.name),
    ['default-lb', 'front', 'shared-internal', 'shop'],
  );
  t.match(items[3].spec.alb, { scheme: 'internet-facing', targetType: 'instance', tags: { team: 'x' } });
});

const judging = (name, className) => admissionOnlyGroup(name, { ingressClassNames: [className] });

t.test('a group does not take the name of one with another target, which could not be applied over it', async (t) => {
  const web = ingress('a/web', 'a.test/', {}, 'nginx');
  const namesOf = async (...items) => Object.keys((await imported(...items)).specs);
  t.same(await namesOf(web, judging('nginx', 'nginx')), ['nginx-alb']);
  t.same(await namesOf(web, judging('nginx', 'nginx'), existingGroup('nginx-alb')), ['nginx-alb']);
  t.same(await namesOf(web, judging('nginx', 'nginx'), judging('nginx-alb', 'other')), ['nginx-alb-2']);
  t.same(await namesOf(web, existingGroup('nginx')), ['nginx']);

  const file = fileOf([web, existingGroup('nginx')]);
  const { groups } = JSON.parse((await braid(['import', '--admission-only', file, '-o', 'json'])).stdout);
  t.same(groups[0].metadata.name, 'nginx-2');
});

t.test('a renamed group keeps its Ingresses by an alias, and its name when it is imported again', async (t) => {
  const web = member('a/web', 'a.test/');
  const { groups, specs, of } = await imported(web, judging('shop', 'alb'));
  t.same(specs['shop-alb'].aliases, ['shop']);
  t.match(of('source')[1].message, /named shop-alb, because the IngressGroup shop exists/);
  const moved = { ...web, spec: { ...web.spec, ingressClassName: 'braid' } };
  const { stdout, code } = await braid(['check', fileOf([judging('shop', 'alb'), ...groups, moved])]);
  t.match({ stdout, code }, { stdout: /admitted.*a\/web.*shop-alb/, code: 0 });
  t.same(Object.keys((await imported(web, ...groups)).specs), ['shop-alb']);
});

t.test('a note says if the group of the same name cannot become the imported one', async (t) => {
  const { of } = await imported(member('a/web', 'a.test/'), existingGroup('shop', { ingressClassName: 'x' }));
  t.match(of('action')[0].message, /exists, and its spec\.ingressClassName cannot change\. Rename this one/);
});

// The steps of docs/nginx.md, with its own commands, for 150 Ingresses that each have a certificate.
import { readFileSync } from 'node:fs';
import { ACM, paginateListCertificates } from '@aws-sdk/client-acm';
import t from 'tap';
import { evaluate } from '../aws/evaluate.js';
import { nginxIngress } from '../nginx/world.js';
import { inCheckout } from '../rig/checkout.js';
import { eventually } from '../rig/eventually.js';
import { namespace, service } from '../rig/objects.js';
import { isolatedEnv, run } from '../rig/processes.js';
import { startRig } from '../rig/rig.js';
import { tlsSecret } from '../targets/alb/tls-secrets.js';

t.setTimeout(900_000);
const rig = await startRig();
t.teardown(rig.stop);
const { aws, api } = rig;

const blocks = Array.from(
  readFileSync(inCheckout('docs/nginx.md'), 'utf8').matchAll(/```sh\n(.*?)```/gs),
  ([, text]) => text,
);
async function step(index) {
  const env = isolatedEnv({ KUBECONFIG: rig.kubeconfig, PATH: `${rig.bin}:${process.env.PATH}` });
  const result = await run('sh', ['-ec', `cd "$0"\n${blocks[index]}`, rig.dir], { env, timeout: 400_000 });
  t.equal(result.code, 0, `${blocks[index].split('\n')[0]} ${result.stderr}`);
  return result.stdout;
}
const status = async () => (await api('GET', '/apis/ingressbraid.io/v1alpha1/ingressgroups/nginx')).status;

const TEAMS = ['shop', 'blog', 'docs'];
const apps = Array.from({ length: 150 }, (_, n) => ({
  id: n === 0 ? 'shop/web' : `${TEAMS[n % 3]}/app${n}`,
  host: n === 0 ? 'shop.example.com' : `app${n}.example.com`,
  pod: `10.0.1.${n + 10}`,
}));
const secretOf = async ({ id, host }, days) => {
  const [team, name] = id.split('/');
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace: team, name },
    ...(await tlsSecret([host], { days })),
  };
};
function ingressOf({ id, host }, path = '/api(/|$)(.*)', keys = { 'rewrite-target': '/$2' }) {
  const spec = { ingressClassName: 'nginx', tls: [{ hosts: [host], secretName: id.split('/')[1] }] };
  const { metadata, ...rest } = nginxIngress(id, host + path, keys, spec);
  return { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata: { ...metadata, uid: undefined }, ...rest };
}
const metadata = {
  namespace: 'edge',
  name: 'ingress-nginx-controller',
  labels: { 'app.kubernetes.io/name': 'ingress-nginx' },
};
await rig.apply([
  [...TEAMS, 'edge'].map((name) => namespace(name)),
  {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'IngressClass',
    metadata: { name: 'nginx' },
    spec: { controller: 'k8s.io/ingress-nginx' },
  },
  { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'allow-snippet-annotations': 'false' } },
  { apiVersion: 'v1', kind: 'Service', metadata, spec: { type: 'LoadBalancer', ports: [{ port: 80 }] } },
]);
const objects = await Promise.all(
  apps.map(async (app) => [...service(app.id, [app.pod]), await secretOf(app), ingressOf(app)]),
);
await rig.kubectl(['create', '-f', '-'], {
  input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects.flat() }),
});
await rig.apply(readFileSync(inCheckout('manifests/secret-access.yaml'), 'utf8'));

async function certificates() {
  const all = [];
  for await (const page of paginateListCertificates(
    { client: new ACM(aws.clientConfig) },
    { Includes: { keyTypes: ['EC_prime256v1'] } },
  ))
    all.push(...page.CertificateSummaryList);
  return new Map(all.map((each) => [each.DomainName, each]));
}
let addresses;
/** The apps for which a request to their address in DNS is not redirected, rewritten and forwarded as by nginx. */
function astray(byHost) {
  const albs = new Map(aws.snapshot().map((alb) => [alb.dnsName.toLowerCase(), alb]));
  return apps.filter(({ host, pod }) => {
    const alb = albs.get(addresses.get(host));
    const { defaultCertificate, certificates: listed = [] } = alb?.listeners.find(({ port }) => port === 443) ?? {};
    if (![defaultCertificate, ...listed].includes(byHost.get(host)?.CertificateArn ?? '')) return true;
    const { upstream, targetGroups } = evaluate(alb, { port: 443, host, path: '/api/orders?page=2' });
    const isForwarded = upstream?.url === '/orders?page=2' && targetGroups[0].targets[0]?.id === pod;
    return !isForwarded || evaluate(alb, { host, path: '/api' }).status !== 301;
  });
}

t.test('import, shadow and compare', async (t) => {
  await step(0);
  const written = readFileSync(`${rig.dir}/groups.yaml`, 'utf8');
  t.equal(written.match(/: the same\./g).length, apps.length);
  t.match(written, /scheme: internet-facing.*maxBalancers: 7/s);
  await step(1);
  await eventually(async () => (await status()).importedCertificates === apps.length, { timeout: 300_000 });
  const compared = await step(2);
  t.match(compared, /Service shop\/web.*\/orders/s);
  addresses = new Map(
    Array.from(compared.matchAll(/(\w+\.example\.com) (\S+\.elb\.\S+)/g), ([, host, address]) => [host, address]),
  );
  const byHost = await certificates();
  await eventually(() => astray(byHost).length === 0);
  await eventually(async () => !(await status()).shadowed.problems?.length);
  t.same([byHost.size, aws.snapshot().length, (await status()).shadowed.fragments], [apps.length, 6, apps.length]);
});

t.test('a change of class changes nothing in AWS, and a renewal only the certificate', async (t) => {
  const before = await certificates();
  const writes = [];
  aws.settings.afterWrite = ({ operation }) => void writes.push(operation);
  await step(3);
  const shown = async () =>
    (await api('GET', '/apis/networking.k8s.io/v1/namespaces/shop/ingresses/web')).status.loadBalancer.ingress;
  await eventually(async () => (await shown())?.[0].hostname === addresses.get('shop.example.com'));
  t.same(writes, []);
  await api('PATCH', '/api/v1/namespaces/shop/secrets/web', { data: (await secretOf(apps[0], 200)).data });
  await eventually(() => writes.length >= 2);
  t.same([writes, astray(before)], [['ImportCertificate', 'AddTagsToCertificate'], []]);
});

t.test('a canary and a challenge that keep the old class are served, and no log has a key', async (t) => {
  const [, app] = apps;
  const canary = ingressOf({ ...app, id: 'blog/new' }, undefined, { canary: 'true', 'canary-by-header': 'x-canary' });
  const solver = ingressOf({ ...app, id: 'blog/cm-acme-http-solver-x' }, '/.well-known/acme-challenge/token', {
    'whitelist-source-range': '0.0.0.0/0,::/0',
  });
  delete solver.spec.tls;
  await rig.apply([
    service('blog/new', ['10.0.2.1']),
    service('blog/cm-acme-http-solver-x', ['10.0.2.2']),
    canary,
    solver,
  ]);
  const podOf = (request) => {
    const alb = aws.snapshot().find(({ dnsName }) => dnsName.toLowerCase() === addresses.get(app.host));
    return evaluate(alb, { host: app.host, ...request }).targetGroups?.[0].targets[0]?.id;
  };
  await eventually(() => podOf({ port: 443, path: '/api', headers: { 'x-canary': 'always' } }) === '10.0.2.1');
  await eventually(() => podOf({ path: '/.well-known/acme-challenge/token' }) === '10.0.2.2');
  t.notMatch(readFileSync(`${rig.dir}/braid-0.log`, 'utf8'), /PRIVATE KEY|LS0tLS1CRUdJTi|"Buffer"/);
});

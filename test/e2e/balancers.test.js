// A group with several ALBs, and one on an ALB that exists, on a real API server with two webhooks, and in every command.
import t from 'tap';
import { evaluate } from '../aws/evaluate.js';
import { braid } from '../cli/program.js';
import { eventually } from '../rig/eventually.js';
import { group, ingress, namespace, service } from '../rig/objects.js';
import { isolatedEnv } from '../rig/processes.js';
import { startRig } from '../rig/rig.js';
import { ownedAlb } from '../targets/alb/owned-alb.js';

t.setTimeout(300_000);
const rig = await startRig({ replicas: 2, controllers: 1 });
t.teardown(rig.stop);
const { aws, api } = rig;

const GROUPS = '/apis/ingressbraid.io/v1alpha1/ingressgroups';
const ingressesIn = (name) => `/apis/networking.k8s.io/v1/namespaces/${name}/ingresses`;
const addressOf = async (name) =>
  (await api('GET', `${ingressesIn(name)}/web`)).status.loadBalancer.ingress?.[0].hostname;
const albAt = (address) => aws.snapshot().find(({ dnsName }) => dnsName.toLowerCase() === address);
const run = (args, input) => braid(args, { input, env: isolatedEnv({ KUBECONFIG: rig.kubeconfig, ...aws.env }) });
const json = async (...args) => JSON.parse((await run([...args, '-o', 'json'])).stdout);
const teams = Array.from({ length: 10 }, (_, n) => `pr-${n}`);
await rig.apply([...teams, 'shop'].map((name, n) => [namespace(name), service(`${name}/web`, [`10.0.0.${n + 10}`])]));

t.test('the CRD refuses what cannot be combined', async (t) => {
  const existing = { tags: { a: 'b' }, priorities: { from: 1, to: 9 } };
  for (const [alb, message] of [
    [{ maxBalancers: 2, shared: {} }, /maxBalancers above 1/],
    [{ maxBalancers: 2, existing }, /maxBalancers above 1/],
    [{ existing, inboundCidrs: ['10.0.0.0/8'] }, /owner of an existing ALB/],
    [{ existing: { ...existing, tags: undefined } }, /either arn or tags/],
    [{ existing: { ...existing, priorities: { from: 9, to: 1 } } }, /from must be less/],
  ]) {
    await t.rejects(api('POST', `${GROUPS}?dryRun=All`, group('bad', { alb })), message);
    t.match((await run(['check', '-'], JSON.stringify(group('bad', { alb })))).stderr, message);
  }
});

t.test('of ten previews that race for six places, six are admitted, and all of those are served', async (t) => {
  await rig.apply(group('previews', { alb: { maxBalancers: 3, limits: { rules: 3 } } }));
  const create = (name) =>
    api('POST', ingressesIn(name), ingress(`${name}/web`, [`${name}.test/`], { group: 'previews' })).then(
      () => name,
      ({ message }) => (t.match(message, /GroupFull/), []),
    );
  const admitted = (await Promise.all(teams.map(create))).flat();
  t.equal(admitted.length, 6);
  await eventually(async () => (await Promise.all(admitted.map(addressOf))).every(Boolean));
  for (const name of admitted)
    t.equal(evaluate(albAt(await addressOf(name)), { host: `${name}.test` }).type, 'forward', name);

  const { status } = await eventually(async () => {
    const stored = await api('GET', `${GROUPS}/previews`);
    return stored.status.conditions[0].status === 'True' && stored.status.balancers[2]?.address && stored;
  });
  const {
    address,
    hosts: [host],
  } = status.balancers[2];
  t.same([status.balancers.map(({ hosts }) => hosts.length), status.address], [[2, 2, 2], status.balancers[0].address]);
  t.match((await run(['status', 'previews'])).stdout, new RegExp(`ALB 3 +${address}[^]*${host} \\(ALB 3\\)`));
  t.same((await json('route', host, '--cluster')).balancer, { number: 3, address });
  t.same((await json('audit', '--cluster')).routes.find((each) => each.host === host).balancers, [3]);
  t.match(await run(['why', `http://${host}/`]), { code: 0, stdout: new RegExp(address, 'i') });
  t.match((await json('plan', '--cluster')).groups[0], { drift: { length: 0 }, balancers: { length: 3 } });

  const more = [
    group('previews', { alb: { maxBalancers: 4, limits: { rules: 3 } } }),
    ingress('shop/new', ['new.test/'], { group: 'previews' }),
  ];
  const { stdout } = await run(
    ['plan', '--cluster', '-f', '-'],
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items: more }),
  );
  t.match(stdout, /gained +new\.test\/ \(ALB 4\)[^]*create load balancer +ALB 4/);
  const metrics = await (await fetch(`http://127.0.0.1:${rig.controllers[0].healthPort}/metrics`)).text();
  t.match(metrics, /braid_balancer_capacity_used\{group="previews",balancer="3",resource="rules".*\} 2/);
});

t.test('a route that a moved host has only on its new ALB is no drift on the old one', async (t) => {
  const apply = (id, url) => rig.apply(ingress(id, [url], { group: 'moving' }));
  const balancers = async () => (await api('GET', `${GROUPS}/moving`)).status?.balancers;
  await rig.apply(group('moving', { alb: { maxBalancers: 2, limits: { rules: 3 } } }));
  await apply('pr-0/first', 'moves.test/');
  await apply('pr-1/first', 'stays.test/');
  // A host drains only if clients may know its old address.
  for (const name of ['pr-0', 'pr-1'])
    await eventually(async () => (await api('GET', `${ingressesIn(name)}/first`)).status.loadBalancer.ingress);
  await apply('pr-0/second', 'moves.test/api');
  await eventually(async () => (await balancers())[0].draining?.[0].until);
  const planned = (await json('plan', '--cluster')).groups.find(({ name }) => name === 'moving');
  t.same([planned.drift, planned.awsSteps], [[], []]);
  const rulesOf = (all) => all.map(({ capacity }) => capacity.find(({ resource }) => resource === 'rules').used);
  t.same(rulesOf(planned.balancers), rulesOf(await balancers()));
});

t.test('a group serves on an existing ALB, and leaves it as it was', async (t) => {
  const owner = await ownedAlb(aws, { redirects: false });
  const before = owner.ownersPart();
  await rig.apply(
    group('owned', {
      graceSeconds: 0,
      alb: { existing: { tags: { Name: 'owned' }, priorities: { from: 100, to: 199 } } },
    }),
  );
  await rig.apply(ingress('shop/web', ['www.owner.test/shop'], { group: 'owned' }));
  const address = await eventually(() => addressOf('shop'));
  t.equal(albAt(address).arn, owner.arn);
  t.match(await run(['why', 'https://www.owner.test/shop']), { code: 0, stdout: /ALB "owned" is internet-facing/ });
  t.match((await run(['status', 'owned'])).stdout, /existing +owned, with HTTP 80.*HTTPS 443/);
  t.match(
    (await json('audit', '--cluster')).routes.find((each) => each.group === 'owned'),
    { public: true },
  );
  t.match((await json('plan', '--cluster')).groups.find(({ name }) => name === 'owned').drift, { length: 0 });
  await t.rejects(api('PATCH', `${GROUPS}/owned`, { spec: { alb: { existing: null } } }), /cannot be added or removed/);

  await api('DELETE', `${ingressesIn('shop')}/web`);
  t.equal((await rig.kubectl(['delete', 'ingressgroup', 'owned', '--timeout=60s'])).code, 0);
  t.same([owner.ownersPart(), albAt(address).listeners.flatMap(({ rules }) => rules).length], [before, 2]);
});

import { GlobalAccelerator } from '@aws-sdk/client-global-accelerator';
import { pino } from 'pino';
import t from 'tap';
import { Report } from '../../../src/core/target/report.ts';
import { Accelerators } from '../../../src/targets/alb/accelerator/accelerators.io.ts';
import { createAccountClients } from '../../../src/targets/alb/aws/client.io.ts';
import { readLoadBalancer } from '../../../src/targets/alb/balancer/observe.io.ts';
import { answerOf, bothListeners, JWT } from './answers.js';
import { backend, definitionOf, groupOf, route } from './definitions.js';
import { operations, slice, startHarness } from './harness.js';
import { actionOf, grantedActions } from './iam.js';
import { cluster } from './members.js';
import { running } from './settle.js';

const h = await startHarness(t);
const ga = new GlobalAccelerator({ ...h.aws.clientConfig, region: 'us-west-2' });
t.teardown(() => ga.destroy());

const ROUTES = [route('a.x.com', '/', 200)];
const OTHER = { EndpointId: 'eipalloc-1', Weight: 7, ClientIPPreservationEnabled: false };
const ALWAYS = { times: Infinity };
const isGa = ({ service }) => service === 'globalaccelerator';
const on = (...globalAccelerator) => ({ globalAccelerator });

async function accelerator({ region = 'us-east-1', tags = {}, endpoints = [OTHER], IpAddressType } = {}) {
  const Tags = Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
  const { Accelerator } = await ga.createAccelerator({ Name: 'edge', Tags, IpAddressType });
  const listen = (Protocol) =>
    ga.createListener({
      AcceleratorArn: Accelerator.AcceleratorArn,
      Protocol,
      PortRanges: [{ FromPort: 80, ToPort: 90 }],
    });
  await listen('UDP');
  const { EndpointGroup } = await ga.createEndpointGroup({
    ListenerArn: (await listen('TCP')).Listener.ListenerArn,
    EndpointGroupRegion: region,
    EndpointConfigurations: endpoints,
  });
  const { EndpointGroupArn } = EndpointGroup;
  const read = async () => (await ga.describeEndpointGroup({ EndpointGroupArn })).EndpointGroup.EndpointDescriptions;
  return {
    ...Accelerator,
    arn: EndpointGroupArn,
    entry: (more) => ({ endpointGroupArn: EndpointGroupArn, ...more }),
    endpoints: read,
    weights: async () => (await read()).map(({ Weight }) => Weight),
    set: (EndpointConfigurations) => ga.updateEndpointGroup({ EndpointGroupArn, EndpointConfigurations }),
  };
}

const records = () =>
  Object.entries(h.aws.snapshot()[0].tags).flatMap(([key, value]) => (key.includes('/accelerator/') ? [value] : []));

t.test('a group without an accelerator never calls the API', async (t) => {
  const { settle } = running(t, h);
  await settle({}, ROUTES);
  await h.start().remove(h.group);
  t.same(h.aws.calls.filter(isGa), []);
});

t.test('an internal ALB is recorded, added, reweighted and removed, and other endpoints stay', async (t) => {
  const edge = await accelerator();
  const { serve, settle } = running(t, h);
  const from = h.aws.calls.length;
  h.aws.setLoadBalancerState('*', 'provisioning');
  await serve(on(edge.entry()), ROUTES);
  t.same(h.aws.calls.slice(from).filter(isGa), [], 'not before it is active');
  h.aws.setLoadBalancerState('*');

  const added = await settle(on(edge.entry()), ROUTES);
  t.same(added.writes, ['AddTags', 'AddEndpoints']);
  t.match(added, { notReady: undefined, address: { hostname: /^internal-.*elb/ } });
  t.match(await edge.endpoints(), [
    OTHER,
    { EndpointId: /loadbalancer/, Weight: 128, ClientIPPreservationEnabled: true },
  ]);
  t.same(records(), [edge.arn]);
  t.same(await h.callsOf(() => serve(on(edge.entry()), ROUTES)), [], 'only a resync looks again');

  t.same((await settle(on(edge.entry({ weight: 0 })), ROUTES)).writes, ['UpdateEndpointGroup']);
  t.match(await edge.endpoints(), [OTHER, { Weight: 0 }]);

  t.same((await settle({}, ROUTES)).writes, ['RemoveEndpoints', 'RemoveTags']);
  t.same([await edge.endpoints(), records()], [[OTHER], []]);
  t.same(
    h.aws.calls
      .slice(from)
      .map(actionOf)
      .filter((action) => !grantedActions.has(action)),
    [],
  );
});

t.test('drift is repaired on a resync, and a write that another undoes is made again soon', async (t) => {
  const edge = await accelerator();
  const { serve } = running(t, h);
  await serve(on(edge.entry()), ROUTES);
  await edge.set([OTHER]);
  await serve(on(edge.entry()), ROUTES, { resync: true });
  t.same(await edge.weights(), [7, 128]);

  const [before, lighter] = [await edge.endpoints(), on(edge.entry({ weight: 5 }))];
  const verifying = h.aws.hold('DescribeEndpointGroup', { skip: 1 });
  const pending = serve(lighter, ROUTES);
  await verifying.arrived;
  await edge.set(before);
  verifying.release();
  t.equal((await pending).notReady.reason, 'WaitingForAccelerator', 'undone before it was verified');
  h.clock += 8000;
  const { notReady, recheckMs } = await serve(lighter, ROUTES);
  t.same([notReady, await edge.weights()], [undefined, [7, 5]]);

  await edge.set(before);
  t.ok(recheckMs <= 10_000, 'it asks to look once more');
  h.clock += recheckMs;
  await serve(lighter, ROUTES);
  t.same(await edge.weights(), [7, 5], 'undone after it');
});

for (const [crash, strike] of Object.entries({
  'before the endpoint is added': () => h.aws.fail('AddEndpoints', 'InternalServiceErrorException'),
  'once it is added': () => h.aws.dropResponse('AddEndpoints'),
})) {
  t.test(`after a crash ${crash}, the tags alone say what to undo`, async (t) => {
    const edge = await accelerator();
    strike();
    t.equal((await running(t, h).serve(on(edge.entry()), ROUTES)).notReady.reason, 'AcceleratorFailed');
    t.same(records(), [edge.arn]);
    await h.serve(h.start(), ROUTES);
    t.same([await edge.endpoints(), records()], [[OTHER], []]);
  });
}

t.test('the ALB is not added unless it could be recorded', async (t) => {
  const edge = await accelerator();
  const { serve } = running(t, h);
  await serve({}, ROUTES);
  h.aws.fail('AddTags', 'TooManyTags');
  t.match((await serve(on(edge.entry()), ROUTES)).notReady.message, 'TooManyTags');
  t.same(await edge.endpoints(), [OTHER]);
});

t.test('the ALB is deleted only once it has left every endpoint group', async (t) => {
  const [edge, gone] = [await accelerator(), await accelerator()];
  await running(t, h).serve(on(edge.entry(), gone.entry()), ROUTES);
  await ga.deleteEndpointGroup({ EndpointGroupArn: gone.arn });
  h.aws.fail('RemoveEndpoints', 'TransactionInProgressException');
  t.equal(await h.start().remove(h.group), false);
  h.aws.fail('RemoveEndpoints', 'AccessDeniedException');
  await t.rejects(h.start().remove(h.group), /The ALB stays until.*AccessDenied/);
  t.ok(records().includes(edge.arn));
  t.equal(await h.start().remove(h.group), true);
  t.same([await edge.endpoints(), h.aws.snapshot()], [[OTHER], []]);
});

t.test('tags and a port find the endpoint group, and a second match removes nothing', async (t) => {
  h.aws.settings.pageSize = 1;
  await accelerator({ tags: { env: 'prod', app: 'blog' } });
  const edge = await accelerator({ tags: { env: 'prod', app: 'shop' } });
  const alb = on({ acceleratorTags: { env: 'prod', app: 'shop' }, listenerPort: 85 });
  const { serve, settle } = running(t, h);
  await settle(alb, ROUTES);
  t.same(records(), [edge.arn]);
  const resync = await h.callsOf(() => serve(alb, ROUTES, { resync: true }));
  t.same(operations(resync.filter(isGa)), ['DescribeEndpointGroup']);

  await accelerator({ tags: { env: 'prod', app: 'shop' } });
  h.clock += 300_000;
  const { notReady } = await serve(alb, ROUTES, { resync: true });
  t.match(notReady, { reason: 'AcceleratorAmbiguous', message: /2 accelerators.*Add a tag/ });
  t.same(await edge.weights(), [7, 128]);
});

t.test('an entry that cannot be met says what to do, and stops neither routes nor other entries', async (t) => {
  const far = await accelerator({ region: 'eu-west-1', tags: { app: 'far' } });
  const full = await accelerator({ endpoints: Array.from({ length: 10 }, (_, n) => ({ EndpointId: `i-${n}` })) });
  const good = await accelerator();
  const { serve } = running(t, h);
  const byTags = (app, listenerPort) => ({ acceleratorTags: { app }, listenerPort });
  for (const [weight, [entry, reason, message]] of [
    [far.entry(), 'AcceleratorWrongRegion', /^spec.alb.globalAccelerator\[0]: .*in eu-west-1 and the ALB in us-east-1/],
    [byTags('far', 80), 'AcceleratorWrongRegion', /only in eu-west-1. Create one for us-east-1/],
    [byTags('far', 443), 'AcceleratorNotFound', /no TCP listener on port 443/],
    [byTags('none', 80), 'AcceleratorNotFound', /app=none. Tag one/],
    [{ endpointGroupArn: `${good.arn}0` }, 'AcceleratorNotFound', /does not exist/],
    [full.entry(), 'AcceleratorFailed', /holds 10 ALBs/],
    [good.entry({ weight: 6 }), 'AcceleratorAmbiguous', /An earlier entry/],
  ].entries()) {
    const outcome = await serve(on(entry, good.entry({ weight })), [route('a.x.com', `/${weight}`, 200)]);
    t.match(outcome, { notReady: { reason, message }, address: { hostname: /elb/ } });
    t.match(JSON.stringify(h.aws.snapshot()), `"/${weight}/*"`);
    t.same(await good.weights(), [7, weight]);
  }
  t.notOk(records().includes(far.arn));
});

t.test('an API that never answers is given up on, and is not asked again for each change', async (t) => {
  const alb = on((await accelerator()).entry(), (await accelerator()).entry());
  const { serve } = running(t, h);
  const silence = h.aws.hold(isGa, ALWAYS);
  t.teardown(silence.release);
  const calls = await h.callsOf(async () => {
    t.match((await serve(alb, ROUTES)).notReady.message, 'did not answer');
    t.match((await serve(alb, [route('a.x.com', '/new', 200)])).notReady.message, 'did not answer');
  });
  t.equal(calls.filter(isGa).length, 1);
  t.match(JSON.stringify(h.aws.snapshot()), '"/new/*"');
});

t.test("the accelerator's name is published once the ALB is in it, and the ALB's never", async (t) => {
  const edge = await accelerator();
  const alb = on(edge.entry({ publishAddress: true }));
  const { serve } = running(t, h);
  h.aws.fail('AddEndpoints', 'TransactionInProgressException');
  const busy = await serve(alb, ROUTES);
  t.same([busy.address, busy.notReady.reason], [undefined, 'WaitingForAccelerator']);
  h.clock += busy.recheckMs;
  t.same((await serve(alb, ROUTES)).address, { hostname: edge.DnsName });

  h.aws.fail(isGa, 'AccessDeniedException', ALWAYS);
  const restarted = await h.serve(h.start(), ROUTES, { group: groupOf(h.group.metadata.name, alb) });
  t.same([restarted.address, restarted.notReady.reason], [undefined, 'AcceleratorFailed']);
  t.same(
    (await serve(alb, ROUTES, { resync: true })).address,
    { hostname: edge.DnsName },
    'a failed read unsays nothing',
  );

  h.aws.clearFaults();
  await ga.deleteEndpointGroup({ EndpointGroupArn: edge.arn });
  t.equal((await serve(alb, ROUTES, { resync: true })).address, undefined);
});

t.test('a member that does not decide writes nothing, and publishes what is there', async (t) => {
  const [edge, other] = [await accelerator(), await accelerator()];
  await running(t, h).serve(on(edge.entry()), ROUTES);
  const aws = createAccountClients(h.aws.clientConfig)(pino({ enabled: false }));
  const balancer = await readLoadBalancer(aws, { loadBalancer: h.aws.snapshot()[0].name });
  const context = { aws, now: () => 0, signal: new AbortController().signal };
  const member = new Accelerators(context, { desired: () => new Map(), targets: () => new Map() });
  async function outcomeOf(...entries) {
    const report = new Report();
    await member.provide(definitionOf(groupOf('g', on(...entries)), []), balancer, false, report);
    return report.outcome;
  }
  const writes = await h.writesOf(async () => {
    t.same((await outcomeOf(edge.entry({ weight: 1, publishAddress: true }))).address, { hostname: edge.DnsName });
    t.equal((await outcomeOf(other.entry({ publishAddress: true }))).notReady.reason, 'AcceleratorNotJoined');
    t.notOk((await outcomeOf()).notReady);
  });
  t.same(writes, []);
});

t.test('a dual-stack accelerator publishes its dual-stack name', async (t) => {
  const edge = await accelerator({ IpAddressType: 'DUAL_STACK' });
  const alb = { ...on(edge.entry({ publishAddress: true })), ipAddressType: 'dualstack' };
  t.same((await running(t, h).serve(alb, ROUTES)).address, { hostname: edge.DualStackDnsName });
});

t.test('a backend without a healthy target is warned of, at ten reads a minute', async (t) => {
  const names = Array.from({ length: 13 }, (_, n) => `s${n}`);
  for (const [n, name] of names.slice(1).entries()) h.slices[name] = [slice([`10.0.1.${n + 1}`])];
  const routes = names.map((name) => route('a.x.com', `/${name}`, name, { name }));
  h.aws.setTargetHealth(({ id }) => (id === '10.0.1.9' ? 'unhealthy' : 'healthy'));
  const { serve } = running(t, h);
  const alb = { ...on((await accelerator()).entry()), publishWhen: 'Active' };
  const warned = async (settings = alb) =>
    (await serve(settings, routes)).problems.flatMap(({ fragment, problem }) =>
      problem.code === 'AcceleratorUnhealthy' ? [fragment] : [],
    );
  const readsOf = async (work) =>
    (await h.callsOf(work)).filter(({ operation }) => operation === 'DescribeTargetHealth').length;

  t.same(await warned({ publishWhen: 'Active' }), [], 'not without an accelerator');
  t.equal(await readsOf(async () => [await warned(), await warned()]), 10);
  h.clock += 60_000;
  t.same(await warned(), ['shop/s0', 'shop/s9']);
  h.aws.setTargetHealth(() => 'healthy');
  h.clock += 60_000;
  t.same(await warned(), ['shop/s0']);
});

const answer = (path, more) => answerOf(h.aws.snapshot()[0], { host: 'a.x.com', path, ...more });
const attached = () =>
  h.aws
    .snapshotTargetGroups()
    .filter(({ name }) => JSON.stringify(h.aws.snapshot()[0].listeners).includes(name))
    .map(({ tags }) => tags['ingressbraid.io/service'])
    .toSorted((a, b) => a.localeCompare(b));
const split = (weights) => ({
  kind: 'forward',
  to: Object.entries(weights).map(([service, weight]) => ({ backend: backend(service), weight })),
});

t.test('a Service with no endpoints is off the ALB, and its routes answer 503 behind their guards', async (t) => {
  const alb = { ...on((await accelerator()).entry()), ...(await bothListeners(h.aws)) };
  h.slices.web = [slice(['10.0.1.1'])];
  const routes = [
    route('a.x.com', '/', 'web'),
    route('a.x.com', '/office', 'idle', { allowedCidrs: ['10.1.0.0/16'] }),
    route('a.x.com', '/login', 'idle', { auth: JWT }),
    route('a.x.com', '/split', split({ web: 1, idle: 9 })),
    route('a.x.com', '/standby', split({ web: 0, idle: 1 })),
  ];
  await running(t, h).settle(alb, routes);
  t.same(attached(), ['shop/web:80']);
  t.same([answer('/office'), answer('/office', { sourceIp: '10.1.0.1' })], [403, 503]);
  t.same([answer('/login'), answer('/login', { port: 443 })], [403, 'jwt-validation 503']);
  t.same([answer('/split'), answer('/standby')], ['shop/web:80', 503]);
});

t.test('a restarted pod brings its target group back while it still waits on its gate', async (t) => {
  h.group = groupOf(h.group.metadata.name, on((await accelerator()).entry()));
  const target = h.start({ awaitsGate: (_namespace, pod) => pod === 'new' });
  const routes = [route('a.x.com', '/', 200), route('a.x.com', '/a', 'web')];
  async function change(slices) {
    h.slices.web = slices;
    h.woken.length = 0;
    await target.syncEndpoints(h.group);
    t.same(h.woken, [h.group.metadata.name]);
    return h.writesOf(() => h.serve(target, routes));
  }
  h.slices.web = [slice(['10.0.1.1'])];
  await h.serve(target, routes);
  await h.serve(target, routes);

  t.same(await change([slice([])]), ['ModifyRule']);
  t.same([answer('/a'), attached()], [503, []]);
  const gated = slice(['10.0.1.2'], undefined, { ready: false });
  gated.endpoints[0].targetRef = { kind: 'Pod', name: 'new' };
  t.same(await change([gated]), ['ModifyRule']);
  const [place] = target.podTargets().get('shop/new');
  t.equal((await target.healthOf(place)).get(place.target).state, 'healthy');
});

t.test('a route that moves to an empty Service keeps its old one for a while, unless its guard changes', async (t) => {
  const alb = on((await accelerator()).entry());
  const { serve } = running(t, h);
  h.slices.old = [slice(['10.0.1.1'])];
  await serve(alb, [route('a.x.com', '/a', 'old'), route('a.x.com', '/b', 'old', { allowedCidrs: ['10.1.0.0/16'] })]);
  const moved = [route('a.x.com', '/a', 'new'), route('a.x.com', '/b', 'new')];
  await serve(alb, moved);
  await serve(alb, moved);
  t.same([answer('/a'), answer('/b'), attached()], ['shop/old:80', 503, ['shop/old:80']]);
  h.clock += 300_000;
  await serve(alb, moved);
  t.same([answer('/a'), attached()], [503, []]);
});

t.test('on a shared ALB, a member with no endpoints leaves its routes to the others', async (t) => {
  const alb = { ...on((await accelerator()).entry()), ...(await bothListeners(h.aws)) };
  const routesTo = (name) => [route('a.x.com', '/', name), route('a.x.com', '/login', `${name}-login`, { auth: JWT })];
  const [blue, green] = ['blue', 'green'].map((name) => cluster(h, name, alb, { routes: routesTo(name) }));
  h.slices.green = [slice(['10.0.1.1'])];
  h.slices['green-login'] = [slice(['10.0.1.2'])];
  for (const member of [blue, green, blue, green, blue, green]) await member.serve();
  t.same([answer('/'), answer('/login', { port: 443 })], ['shop/green:80', 'jwt-validation shop/green-login:80']);
  t.same(attached().toSorted(), ['shop/green-login:80', 'shop/green:80']);

  const login = async () => {
    for (const member of [blue, green, blue, green, blue, green]) await member.serve();
    t.same(await h.writesOf(async () => [await blue.serve(), await green.serve()]), [], 'the members agree');
    return answer('/login', { port: 443 });
  };
  h.slices['green-login'] = [];
  t.match(await login(), /503$/);
  t.same(attached(), ['shop/green:80']);
  h.slices['green-login'] = [slice(['10.0.1.2'])];
  t.equal(await login(), 'jwt-validation shop/green-login:80');
  green.routes = [route('a.x.com', '/login', 'green-login')];
  t.equal(await login(), 'jwt-validation 503', 'but not to a member that asks for no login');
});

t.test('the front refuses another region, and an ALB that is not active', async (t) => {
  const east = new GlobalAccelerator(h.aws.clientConfig);
  t.teardown(() => east.destroy());
  await t.rejects(east.listAccelerators({}), /us-west-2/);
  const edge = await accelerator();
  await running(t, h).serve(on(edge.entry()), ROUTES);
  h.aws.setLoadBalancerState('*', 'provisioning');
  await t.rejects(edge.set(await edge.endpoints()), /not active/);
});

// Joining and leaving a shared load balancer, through the real SDK against the strict front.
import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import t from 'tap';
import { membersOf } from '../../../src/targets/alb/shared/members.ts';
import { route } from './definitions.js';
import { slice, startHarness } from './harness.js';
import { cluster, NAME } from './members.js';

const h = await startHarness(t);
const elb = new ElasticLoadBalancingV2(h.aws.clientConfig);
const PROTECTION = 'deletion_protection.enabled';
const UNSHARED = { shared: undefined };

const alb = () => h.aws.snapshot()[0];
const members = () => membersOf(alb().tags).map(({ holder, weight }) => `${holder} ${weight}`);
const isProtected = () => alb().attributes[PROTECTION] === 'true';
const clusterTags = () =>
  Object.entries(alb().tags).flatMap(([key, value]) =>
    key.startsWith('kubernetes.io/') ? `${key.slice(22)}=${value}` : [],
  );

async function serving(...all) {
  for (const each of all) await each.serve();
  return all;
}
const pair = () => serving(cluster(h, 'blue'), cluster(h, 'green'));

/** Runs `attempt` once for each write that it makes, with the answer to that write lost. */
async function atEveryWrite(t, arrange, attempt, check) {
  for (let skip = 0; skip < 30; skip++) {
    h.reset();
    const given = await arrange();
    h.aws.dropResponse({ write: true }, { skip });
    const crashed = await attempt(given).then(
      () => false,
      () => true,
    );
    h.aws.clearFaults();
    if (!crashed) return t.ok(skip > 1, `crashed at ${skip} writes`);
    await check(given, `after write ${skip + 1}`);
  }
  return t.fail('it never ends');
}

t.test('a cluster joins, takes the weight, and is left with the same load balancer', async (t) => {
  const [blue, green] = await pair();
  const { arn, tags } = alb();
  t.same(members(), ['blue/braid 100', 'green/braid 0']);
  t.same([clusterTags(), isProtected(), alb().securityGroups.length], [['blue=shared', 'green=shared'], true, 2]);
  for (const each of [blue, green]) each.restart();
  t.same(await h.writesOf(() => serving(blue, green)), [], 'a restart writes nothing');

  for (const each of [blue, green]) each.alb = { shared: { weights: { green: 7 } } };
  await serving(blue, green);
  t.same(members(), ['blue/braid 0', 'green/braid 7']);
  t.same(
    membersOf(alb().tags).map(({ joined }) => joined),
    membersOf(tags).map(({ joined }) => joined),
  );

  t.ok(await blue.leave());
  t.same([alb().arn, members(), clusterTags(), isProtected()], [arn, ['green/braid 7'], ['green=shared'], true]);
  t.equal(alb().securityGroups.length, 1);
  t.notMatch(JSON.stringify(alb()), 'blue');
  t.equal((await green.serve()).notReady, undefined);
  t.ok(await green.leave());
  t.same(h.aws.snapshot(), []);
});

t.test('each member reports the routes that any member lacks, or has no healthy target for', async (t) => {
  const both = route('a.x.com', '/', 'web');
  h.slices.web = [slice(['10.0.1.1'])];
  const blue = cluster(h, 'blue', {}, { routes: [both, route('a.x.com', '/old', 'web')] });
  const green = cluster(h, 'green', {}, { routes: [both, route('a.x.com', '/new', 'empty')] });
  await serving(blue, green, blue, green);
  const gaps = async (member) =>
    (await member.serve()).shared.members.map(({ cluster: name, local, missing, unhealthy }) => [
      name,
      local,
      missing.routes,
      unhealthy.routes,
    ]);
  t.same(await gaps(green), [
    ['blue', false, ['a.x.com/new'], []],
    ['green', true, ['a.x.com/old'], ['a.x.com/new']],
  ]);
  t.same((await gaps(blue))[1], ['green', false, ['a.x.com/old'], ['a.x.com/new']]);
});

t.test('a joiner is later than a member whose clock is ahead', async (t) => {
  await cluster(h, 'green').serve();
  const Tags = [{ Key: 'ingressbraid.io/holder/green/braid', Value: `v=1 w=0 j=${Date.now() + 1e9}` }];
  await elb.addTags({ ResourceArns: [alb().arn], Tags });
  await cluster(h, 'blue').serve();
  t.same(members(), ['green/braid 0', 'blue/braid 100']);
});

t.test('a group becomes shared in place, only with consent, and can stop', async (t) => {
  const [blue] = await serving(cluster(h, 'blue', UNSHARED));
  const before = alb();
  const green = cluster(h, 'green');
  t.same(await h.writesOf(green.serve), []);
  t.match((await green.serve()).notReady, { reason: 'NameTaken', message: /set spec.alb.shared .* in blue\/braid/ });
  t.same(await h.writesOf(green.leave), []);

  blue.alb = {};
  await serving(blue, green);
  t.same([alb().arn, members()], [before.arn, ['blue/braid 100', 'green/braid 0']]);
  const red = cluster(h, 'red', UNSHARED);
  t.match((await red.serve()).notReady, { reason: 'NameTaken', message: /in this cluster/ });
  t.same(await h.writesOf(red.leave), []);

  blue.alb = UNSHARED;
  t.match(await blue.serve(), { notReady: { reason: 'StillShared' }, address: { hostname: before.dnsName } });
  t.same(members(), ['blue/braid 100', 'green/braid 0']);
  t.ok(await green.leave());
  t.equal((await blue.serve()).notReady, undefined);
  t.same([alb().tags, isProtected()], [before.tags, false]);
});

t.test('a cluster that joins as the sharing stops is kept, and stays the later', async (t) => {
  const [blue] = await serving(cluster(h, 'blue'));
  blue.alb = UNSHARED;
  const held = h.aws.hold({ operation: 'AddTags', accessKey: 'blue' });
  const stopping = blue.serve();
  await held.arrived;
  await cluster(h, 'green').serve();
  held.release();
  await stopping;
  t.equal((await blue.serve()).notReady.reason, 'StillShared');
  t.same([members(), isProtected()], [['blue/braid 100', 'green/braid 0'], true]);
});

t.test('two clusters that create at once end on one load balancer', async (t) => {
  const held = h.aws.hold({ operation: 'CreateLoadBalancer', accessKey: 'green' });
  const late = cluster(h, 'green').serve();
  await held.arrived;
  await cluster(h, 'blue').serve();
  held.release();
  t.equal((await late).notReady, undefined);
  t.same([h.aws.snapshot().length, members()], [1, ['blue/braid 100', 'green/braid 0']]);
});

t.test('a second cluster of the same name writes nothing, and joins once the first is evicted', async (t) => {
  const [, green] = await pair();
  const namesake = cluster(h, 'blue', { shared: {} }, { id: 'rebuilt' });
  t.match((await namesake.serve()).notReady, { reason: 'DuplicateClusterName', message: /braid evict/ });
  t.same(await h.writesOf(async () => (await namesake.serve(), t.ok(await namesake.leave()))), []);
  t.ok(await h.start({ manageTargetAccess: false, clusterId: undefined }).remove(green.group()));
  await namesake.serve();
  t.same(members(), ['green/braid 0', 'blue/braid 0']);
});

for (const operation of ['RemoveTags', 'SetSecurityGroups']) {
  t.test(`two that leave at once delete it, when one is held at ${operation}`, async (t) => {
    const [blue, green] = await pair();
    const held = h.aws.hold({ operation, accessKey: 'blue' });
    const leaving = blue.leave();
    await held.arrived;
    await green.leave();
    held.release();
    await leaving;
    t.same([await blue.leave(), await green.leave(), h.aws.snapshot()], [true, true, []]);
  });
}

for (const operation of ['ModifyLoadBalancerAttributes', 'DeleteLoadBalancer']) {
  t.test(`a cluster that joins just before the last member's ${operation} keeps the load balancer`, async (t) => {
    const [blue] = await serving(cluster(h, 'blue'));
    const { arn } = alb();
    const held = h.aws.hold({ operation, accessKey: 'blue' });
    const leaving = blue.leave();
    await held.arrived;
    await cluster(h, 'green').serve();
    held.release();
    t.ok(await leaving);
    t.same([alb().arn, members(), isProtected()], [arn, ['green/braid 0'], true]);
  });
}

t.test('protection that the group asks for, or that was there before, is never lifted', async (t) => {
  const [asking] = await serving(cluster(h, 'blue', { attributes: { [PROTECTION]: 'true' } }));
  await t.rejects(asking.leave(), /has deletion protection/);
  asking.alb = { attributes: { [PROTECTION]: 'false' } };
  await asking.serve();
  t.ok(isProtected(), 'no setting lifts it while shared');

  h.reset();
  const [blue] = await serving(cluster(h, 'blue', UNSHARED));
  await elb.modifyLoadBalancerAttributes({
    LoadBalancerArn: alb().arn,
    Attributes: [{ Key: PROTECTION, Value: 'true' }],
  });
  blue.alb = {};
  await blue.serve();
  await t.rejects(blue.leave(), /has deletion protection/);
});

t.test('under Retain a member leaves, but never deletes, even when it turns out to be the last', async (t) => {
  const [blue, green] = await pair();
  blue.deletionPolicy = 'Retain';
  const held = h.aws.hold({ operation: 'RemoveTags', accessKey: 'blue' });
  const leaving = blue.leave();
  await held.arrived;
  t.ok(await green.leave());
  held.release();
  t.same([await leaving, members(), isProtected()], [true, [], true]);
  await cluster(h, 'red').serve();
  t.same(members(), ['red/braid 0'], 'and it can be taken up again');
});

t.test('a join survives a crash at every write', (t) =>
  atEveryWrite(
    t,
    async () => (await serving(cluster(h, 'blue')), cluster(h, 'green')),
    (green) => green.serve(),
    async (green, when) => {
      green.restart();
      await green.serve();
      t.same(
        [members(), isProtected(), alb().securityGroups.length],
        [['blue/braid 100', 'green/braid 0'], true, 2],
        when,
      );
    },
  ),
);

t.test('leaving survives a crash at every write, by the first and by the last', (t) =>
  atEveryWrite(
    t,
    pair,
    async ([blue, green]) => {
      await blue.leave();
      blue.hasLeft = true;
      await green.leave();
    },
    async ([blue, green], when) => {
      for (const each of [blue, green]) each.restart();
      t.ok(await blue.leave());
      if (!blue.hasLeft)
        t.same([members(), isProtected(), alb().securityGroups.length], [['green/braid 0'], true, 1], when);
      t.same([await green.leave(), h.aws.snapshot()], [true, []], when);
    },
  ),
);

t.test('the end of sharing survives a crash at every write', (t) =>
  atEveryWrite(
    t,
    async () => Object.assign((await serving(cluster(h, 'blue')))[0], { alb: UNSHARED }),
    (blue) => blue.serve(),
    async (blue, when) => {
      blue.restart();
      await blue.serve();
      t.same([clusterTags(), isProtected(), alb().name], [['blue=owned'], false, NAME], when);
    },
  ),
);

t.test('the last member does not delete on a lagging read that hides a joiner', async (t) => {
  h.aws.settings.lag = () => 0;
  const [blue] = await serving(cluster(h, 'blue'));
  const held = h.aws.hold({ operation: 'ModifyLoadBalancerAttributes', accessKey: 'blue' });
  const leaving = blue.target.remove(blue.group());
  await held.arrived;
  const from = h.aws.calls.length;
  await cluster(h, 'green').serve();
  const behind = h.aws.calls.slice(from).filter(({ write, service }) => write && service === 'elbv2').length + 1;
  h.aws.settings.lag = () => behind;
  held.release();
  t.notOk(await leaving);
  h.aws.settings.lag = undefined;
  t.same([await blue.leave(), members(), isProtected()], [true, ['green/braid 0'], true]);
});

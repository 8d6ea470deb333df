// A served backend whose targets all become unhealthy, and what the controller says of its own rights.
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { eventually } from '../../rig/eventually.js';
import { groupOf, route } from './definitions.js';
import { operations, slice, startHarness } from './harness.js';
import { policy } from './iam.js';

const h = await startHarness(t);
const { aws } = h;
const PAUSE_MS = 40;
const WEB = [route('a.x.com', '/', 'web')];

const healthReads = () => operations(aws.calls).filter((each) => each === 'DescribeTargetHealth').length;

async function serving(options) {
  h.slices.web = [slice(['10.0.1.1'])];
  const target = h.start({ outagePauseMs: PAUSE_MS });
  const serve = (more) => h.serve(target, WEB, { published: ['shop/web'], ...options, ...more });
  for (let turn = 0; turn < 2; turn++) await serve();
  h.woken.length = 0;
  return { target, serve };
}

for (const publishWhen of ['TargetsHealthy', 'Active']) {
  t.test(
    `with ${publishWhen}, a resync's own read finds an outage, which lasts across a restart until it ends`,
    async (t) => {
      const group = groupOf('public', { publishWhen });
      const { serve } = await serving({ group });
      aws.setTargetHealth(() => 'unhealthy');
      await serve({ resync: true });
      await eventually(() => h.woken.length > 0);
      const outage = [
        { problem: { code: 'TargetsUnhealthy', message: /FailedHealthChecks.*200 from HTTP \/ on port 8080/ } },
      ];
      t.match((await serve()).problems, outage);
      h.stopTargets();
      const restarted = h.start();
      const serveAgain = () => h.serve(restarted, WEB, { group, published: ['shop/web'] });
      t.match((await serveAgain()).problems, outage);
      aws.setTargetHealth(() => undefined);
      h.clock += 120_000;
      t.same((await serveAgain()).problems, []);
    },
  );
}

t.test('a rollout whose pods never pass the health check is found with no resync', async (t) => {
  const { target, serve } = await serving();
  aws.setTargetHealth(() => 'unhealthy');
  h.slices.web = [slice(['10.0.1.2'])];
  await target.syncEndpoints(h.group);
  await eventually(() => h.woken.length > 0);
  t.match((await serve()).problems, [{ problem: { code: 'TargetsUnhealthy' } }]);
});

t.test('a rollout whose pods fail their first checks is no outage, and the reads then end', async (t) => {
  const { target, serve } = await serving();
  const states = ['initial', 'unhealthy', 'healthy'];
  h.slices.web = [slice(['10.0.1.2'])];
  await target.syncEndpoints(h.group);
  const before = healthReads();
  aws.setTargetHealth(() => states[Math.min(healthReads() - before, states.length) - 1]);
  await eventually(() => healthReads() === before + states.length);
  await sleep(PAUSE_MS * 5);
  t.same([(await serve()).problems, h.woken, healthReads()], [[], [], before + states.length]);
});

t.test("the status has the controller's identity, and each action for as long as IAM denies it", async (t) => {
  const without = (action) => ({
    Statement: policy.Statement.map((each) => ({ ...each, Action: each.Action.filter((name) => name !== action) })),
  });
  aws.settings.policies = { dummy: without('elasticloadbalancing:CreateRule') };
  const target = h.start();
  await t.rejects(h.serve(target, WEB), /CreateRule/);
  const status = await eventually(() => target.statusOf(h.group).aws);
  t.match(status, {
    identity: /^arn:aws:\w+::123456789012:/,
    region: 'us-east-1',
    holder: 'blue/braid',
    vpcId: aws.vpcId,
  });
  t.same(status.denied, ['elasticloadbalancing:CreateRule']);
  aws.settings.policies = { dummy: policy };
  await h.serve(target, WEB);
  t.same(target.statusOf(h.group).aws.denied, []);
});

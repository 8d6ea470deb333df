// A group with several ALBs, through the reconciler and the real SDK, with a crash at each write in turn.
import { ACM } from '@aws-sdk/client-acm';
import { EC2 } from '@aws-sdk/client-ec2';
import t from 'tap';
import { inMemoryController } from '../../aggregator/in-memory.js';
import { evaluate } from '../../aws/evaluate.js';
import { groupOf } from '../../core/world.js';
import { slice, startHarness } from './harness.js';
import { policy } from './iam.js';
import { issueIn } from './issue.js';
import { HTTPS } from './settle.js';

const h = await startHarness(t, { policies: { braid: policy } });
const { aws } = h;
const clientConfig = {
  ...aws.clientConfig,
  maxAttempts: 1,
  credentials: { accessKeyId: 'braid', secretAccessKey: 'x' },
};
const slicesOf = () => [slice(['10.0.0.5'], { '': 8080, http: 8080 })];
const specOf = (alb) => ({ graceSeconds: 0, drainSeconds: 60, alb: { limits: { rules: 3 }, ...alb } });

function groupWith(alb, cluster) {
  const owner = { cluster, instance: 'braid' };
  const w = inMemoryController(specOf(alb), {
    createTarget: () => h.start({ clientConfig, slicesOf, owner }),
    slicesOf,
  });
  async function settle() {
    for (let round = 0; round < 5; round++) {
      await w.reconcile();
      h.clock += 1000;
    }
  }
  return { ...w, settle };
}
function ask(address, host, path = '/') {
  const alb = aws.snapshot().find(({ dnsName }) => dnsName.toLowerCase() === address);
  const { status, targetGroups } = evaluate(alb, { host, path });
  return status ?? targetGroups[0].tags['ingressbraid.io/service'];
}
const leftInEc2 = async (cluster) => {
  const ec2 = new EC2(aws.clientConfig);
  const all = [
    ...(await ec2.describeSecurityGroups({})).SecurityGroups,
    ...(await ec2.describeSecurityGroupRules({})).SecurityGroupRules,
  ];
  return all.filter(({ Tags = [] }) => Tags.some(({ Key }) => Key.includes(`/${cluster}/`)));
};

t.test('a group grows, moves a host and shrinks, with a crash after every write, and leaks nothing', async (t) => {
  aws.settings.limits.rules = 3;
  const w = groupWith({}, 'crashing');
  const astray = [];
  const served = new Map();
  aws.settings.afterWrite = ({ operation }) => {
    for (const [address, name] of served) {
      const answer = ask(address, `${name}.test`);
      if (answer !== `${name}/web:80`) astray.push({ operation, name, answer });
    }
  };
  /** Each life of the controller gets two writes through, and then dies. */
  async function limp() {
    for (let life = 0; life < 40; life++) {
      aws.fail({ write: true }, 'ServiceUnavailable', { status: 503, skip: 2, times: Infinity });
      const hasEnded = await w.settle().then(
        () => true,
        () => false,
      );
      aws.clearFaults();
      h.stopTargets();
      w.restart();
      if (hasEnded) return w.settle();
    }
    throw new Error('the controller never finished');
  }

  for (const name of 'ab') w.apply(`${name}/web`, `${name}.test/`);
  await w.settle();
  const first = w.status().address;
  served.set(first, 'b');
  w.edit(groupOf('public', specOf({ maxBalancers: 3 })).spec);
  t.same(await h.writesOf(w.settle), [], 'raising maxBalancers writes nothing');

  t.ok(w.apply('b/web', ['b.test/', 'b.test/more']).allowed);
  t.ok(w.apply('c/web', 'c.test/').allowed);
  await limp();
  const addresses = w.status().balancers.map(({ address }) => address);
  t.same(['a/web', 'b/web', 'c/web'].map(w.addressOf), addresses);
  t.same(
    [addresses[0], ask(addresses[1], 'b.test', '/more'), ask(addresses[2], 'c.test')],
    [first, 'b/web:80', 'c/web:80'],
  );
  w.restart();
  t.same(await h.writesOf(w.settle), [], 'a restart writes nothing');

  served.clear();
  served.set(addresses[1], 'b');
  w.remove('c/web');
  for (let round = 0; round < 2; round++) {
    w.wait(60);
    await limp();
  }
  t.same([aws.snapshot().length, w.status().balancers.length, ask(first, 'b.test')], [2, 2, 404]);
  t.same(astray, []);

  served.clear();
  for (const name of 'ab') w.remove(`${name}/web`);
  w.deleteGroup();
  w.setStatus(undefined);
  w.restart();
  await w.settle();
  t.same([aws.snapshot(), aws.snapshotTargetGroups(), await leftInEc2('crashing'), aws.failures], [[], [], [], []]);
});

t.test('the certificates that are found in ACM count', async (t) => {
  const acm = new ACM(aws.clientConfig);
  for (const name of 'abcd') await issueIn(acm, [`${name}.certs.test`]);
  aws.settings.limits.certificates = 1;
  const w = groupWith({ maxBalancers: 3, listeners: [HTTPS], limits: { certificates: 1 } }, 'certs');
  for (const name of 'abcd') w.apply(`${name}/web`, `${name}.certs.test/`);
  await w.settle();
  t.same(
    w.status().balancers.map(({ hosts }) => hosts.length),
    [2, 2],
  );
  t.same(
    ['a', 'b', 'c', 'd'].map((name) => w.problemsOf(`${name}/web`)),
    ['', '', '', ''],
  );
});

t.test('a second cluster of the same name creates no further ALB', async (t) => {
  const first = groupWith({ maxBalancers: 2 }, 'twin');
  await first.settle();
  const owner = { cluster: 'twin', instance: 'braid' };
  const createTarget = () => h.start({ clientConfig, slicesOf, owner, clusterId: () => 'another' });
  const twin = inMemoryController(specOf({ maxBalancers: 2 }), { createTarget, slicesOf });
  for (const name of 'abc') twin.apply(`${name}/web`, `${name}.test/`);
  t.same(await h.writesOf(twin.reconcile), []);
  t.equal(twin.status().conditions[0].reason, 'DuplicateClusterName');
});

t.test('an empty further ALB is deleted under deletionPolicy Retain too', async (t) => {
  const w = groupWith({ maxBalancers: 2, publishWhen: 'Active' }, 'retaining');
  w.edit({ ...w.cluster.group('public').spec, deletionPolicy: 'Retain' });
  const before = aws.snapshot().length;
  w.apply('a/web', ['a.test/', 'a.test/x']);
  w.apply('b/web', 'b.test/');
  await w.settle();
  t.equal(aws.snapshot().length, before + 2);
  w.remove('b/web');
  await w.settle();
  w.wait(100);
  await w.settle();
  t.same([aws.snapshot().length, w.status().balancers.length], [before + 1, 1]);
});

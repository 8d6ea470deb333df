// A group on an ALB that somebody else owns, through admission, the reconciler and the real SDK, under the smaller IAM policy.
import { readFileSync } from 'node:fs';
import { EC2 } from '@aws-sdk/client-ec2';
import t from 'tap';
import { groupVerdict } from '../../../src/core/verdict/group-verdict.ts';
import { profileOf } from '../../../src/registry.ts';
import { inMemoryController } from '../../aggregator/in-memory.js';
import { evaluate } from '../../aws/evaluate.js';
import { groupOf } from '../../core/world.js';
import { inCheckout } from '../../rig/checkout.js';
import { slice, startHarness } from './harness.js';
import { issueIn } from './issue.js';
import { ownedAlb } from './owned-alb.js';

const policy = readFileSync(inCheckout('manifests/iam-policy-existing.json'), 'utf8').replaceAll('ALB_NAME', 'owned*');
const h = await startHarness(t, { policies: { braid: JSON.parse(policy) } });
const { aws } = h;
const clientConfig = {
  ...aws.clientConfig,
  maxAttempts: 1,
  credentials: { accessKeyId: 'braid', secretAccessKey: 'x' },
};
const LBC = 'alb.ingress.kubernetes.io/';
const GUARD = { annotations: { [`${LBC}inbound-cidrs`]: '10.0.0.0/8' } };
const RANGE = { from: 1000, to: 1999 };
const specOf = (existing) => ({
  graceSeconds: 0,
  alb: { publishWhen: 'Active', existing: { priorities: RANGE, ...existing } },
});

function groupOn(existing, options) {
  const slicesOf = () => [slice(['10.0.0.5'], { '': 8080, http: 8080 })];
  const createTarget = () => h.start({ clientConfig, slicesOf, ...options });
  const w = inMemoryController(specOf(existing), { createTarget, slicesOf });
  async function settle() {
    for (let round = 0; round < 4; round++) await w.reconcile();
  }
  return { ...w, settle, ready: () => w.status().conditions[0] };
}
const braidsRules = (alb = aws.snapshot()[0]) =>
  alb.listeners.flatMap(({ rules }) => rules.filter(({ tags }) => tags['ingressbraid.io/group']));
function ask(url, more) {
  const { protocol, host, pathname: path } = new URL(url);
  const { status, targetGroups } = evaluate(aws.snapshot()[0], {
    port: protocol === 'https:' ? 443 : 80,
    host,
    path,
    ...more,
  });
  return status ?? targetGroups[0].tags['ingressbraid.io/service'] ?? 'the owner';
}
const braidsWrites = () => aws.calls.filter(({ write, accessKey }) => write && accessKey === 'braid');
const admittedFrom = async (id) =>
  (await new EC2(aws.clientConfig).describeSecurityGroupRules({})).SecurityGroupRules.filter(
    ({ ReferencedGroupInfo }) => ReferencedGroupInfo?.GroupId === id,
  );

t.test("it serves routes, and leaves the owner's part as it was, during its life and after it", async (t) => {
  const owner = await ownedAlb(aws);
  const before = owner.ownersPart();
  const certificate = await issueIn(owner.acm, ['shop.one.test']);
  aws.settings.afterWrite = ({ operation }) => t.same(owner.ownersPart([certificate]), before, `after ${operation}`);
  const w = groupOn({ arn: owner.arn });
  t.ok(w.apply('shop/web', 'shop.one.test/', { tls: [{ hosts: ['shop.one.test'] }] }).allowed);
  t.ok(w.apply('shop/admin', 'shop.one.test/admin admin', GUARD).allowed);
  t.ok(w.apply('site/web', 'www.owner.test/site').allowed);
  await w.settle();

  t.match(w.status(), {
    address: aws.snapshot()[0].dnsName.toLowerCase(),
    existing: { name: 'owned', scheme: 'internet-facing', listeners: [{ port: 80, redirectTo: 443 }, { port: 443 }] },
    addedCertificates: [{ arn: certificate }],
  });
  t.same([w.ready().reason, w.problemsOf('shop/web'), w.status().addedCertificates.length], ['Serving', '', 1]);
  const urls = ['https://shop.one.test/', 'https://shop.one.test/admin', 'http://shop.one.test/', 'https://x.test/'];
  t.same(
    urls.map((url) => ask(url)),
    ['shop/web:80', 403, 302, 'the owner'],
  );
  t.ok(braidsRules().every(({ priority }) => priority >= RANGE.from && priority <= RANGE.to));
  t.equal((await admittedFrom(owner.securityGroup)).length, 1, "the targets' security group admits the ALB's");
  t.match(w.apply('x/web', 'x.test/', { annotations: { [`${LBC}scheme`]: 'internal' } }).codes, ['SettingConflict']);
  t.match(w.apply('x/web', 'x.test/', { annotations: { [`${LBC}listen-ports`]: '[{"HTTP":81}]' } }).codes, [
    'SettingConflict',
  ]);

  w.restart();
  t.same(await h.writesOf(w.settle), [], 'a restart writes nothing');
  for (const key of ['shop/web', 'shop/admin', 'site/web']) w.remove(key);
  await w.settle();
  t.same([owner.ownersPart(), w.status().addedCertificates], [before, []]);

  w.apply('shop/web', 'shop.one.test/');
  await w.settle();
  w.remove('shop/web');
  w.deleteGroup();
  w.restart();
  await w.settle();
  t.same([owner.ownersPart(), braidsRules(), await admittedFrom(owner.securityGroup)], [before, [], []]);
  t.same(
    aws.snapshotTargetGroups().map(({ name }) => name),
    ['owned-legacy'],
  );
  t.same([aws.failures, aws.calls.filter(({ error }) => /Denied|Unauthorized/.test(error))], [[], []]);
});

t.test('deleting a group that never had time to tidy up takes its rules and certificates away', async (t) => {
  const owner = await ownedAlb(aws);
  const before = owner.ownersPart();
  await issueIn(owner.acm, ['shop.two.test']);
  const w = groupOn({ tags: { Name: 'owned' } });
  w.apply('shop/web', 'shop.two.test/');
  await w.settle();
  t.not(JSON.stringify(owner.ownersPart()), JSON.stringify(before));
  await h.start({ clientConfig }).remove(w.cluster.group('public'));
  t.same([owner.ownersPart(), braidsRules()], [before, []]);
});

t.test('a certificate that the owner has added since the last read is never taken for its own', async (t) => {
  const owner = await ownedAlb(aws);
  const CertificateArn = await issueIn(owner.acm, ['shop.three.test']);
  const w = groupOn({ arn: owner.arn });
  await w.settle();
  await owner.elb.addListenerCertificates({ ListenerArn: owner.listenerOn(443), Certificates: [{ CertificateArn }] });
  const before = owner.ownersPart();
  w.apply('shop/web', 'shop.three.test/');
  await w.settle();
  w.remove('shop/web');
  await w.settle();
  t.same(owner.ownersPart(), before);
});

t.test("a fragment's certificate does not take the owner's hosts", async (t) => {
  const owner = await ownedAlb(aws);
  const before = owner.ownersPart();
  const wildcard = await issueIn(owner.acm, ['*.owner.test']);
  const w = groupOn({ arn: owner.arn });
  w.apply('shop/web', 'shop.owner.test/', { annotations: { [`${LBC}certificate-arn`]: wildcard } });
  await w.settle();
  t.match(w.problemsOf('shop/web'), /TlsConflict.*which the ALB's owner serves/);
  t.same(owner.ownersPart(), before);
});

t.test('a listener that is replaced gets its rules and certificates again, with no resync', async (t) => {
  const owner = await ownedAlb(aws);
  const certificate = await issueIn(owner.acm, ['shop.four.test']);
  const w = groupOn({ arn: owner.arn });
  w.apply('shop/web', 'shop.four.test/');
  await w.settle();
  await owner.elb.deleteListener({ ListenerArn: owner.listenerOn(443) });
  await owner.createHttps();
  h.clock += await w.reconcile();
  await w.settle();
  t.equal(ask('https://shop.four.test/'), 'shop/web:80');
  t.same(w.status().addedCertificates, [{ listener: owner.listenerOn(443), arn: certificate }]);
});

t.test("the owner's rules count against capacity, and one that hides a route is reported", async (t) => {
  const owner = await ownedAlb(aws);
  await owner.addRule(20, '*.hidden.test', '/api/*');
  await owner.addRule(21, '*.hidden.test', '/health');
  const w = groupOn({ arn: owner.arn });
  w.edit({ ...w.cluster.group('public').spec, alb: { ...w.cluster.group('public').spec.alb, limits: { rules: 7 } } });
  w.apply('a/web', 'a.hidden.test/api');
  w.apply('b/web', 'b.hidden.test/');
  await w.settle();
  t.match(w.problemsOf('a/web'), /NeverMatches.*hidden on port 443 by the rule at priority 20/);
  t.notMatch(w.problemsOf('b/web'), 'NeverMatches');
  t.match(w.apply('c/web', 'c.test/').problems, [{ code: 'GroupFull', message: /Others than this group use 4/ }]);
  t.match(
    w.status().capacity.find(({ resource }) => resource === 'targetGroups'),
    { used: 3, foreign: 1 },
  );
});

t.test('a full range refuses more, and what it has can still be changed', async (t) => {
  const owner = await ownedAlb(aws);
  await owner.addRule(102, 'inside.owner.test');
  const before = owner.ownersPart();
  const w = groupOn({ arn: owner.arn, priorities: { from: 100, to: 105 } });
  await w.settle();
  const nested = (name) =>
    ['/', `/${name}`, `/${name}/b`, `/${name}/b/c`].map((path, n) => `www.owner.test${path} s${n}`);
  t.ok(w.apply('a/web', nested('a')).allowed);
  t.match(w.apply('b/web', 'b.test/').problems, [
    { message: /5 of its 6 priorities on port 443.*widen spec\.alb\.existing/ },
  ]);
  await w.settle();
  t.ok(w.apply('a/web', nested('z')).allowed);
  await w.settle();
  t.same(
    ['/z/b/c', '/z/b', '/a'].map((path) => ask(`https://www.owner.test${path}`)),
    ['a/s3:80', 'a/s2:80', 'a/s0:80'],
  );
  const priorities = braidsWrites()
    .flatMap(({ input }) => input.RulePriorities ?? input)
    .flatMap(({ Priority }) => Priority ?? []);
  t.same(
    priorities.filter((each) => each < 100 || each > 105),
    [],
  );
  t.same([owner.ownersPart(), w.problemsOf('a/web')], [before, '']);

  const rules = braidsRules().map(({ arn }) => arn);
  w.edit(groupOf('public', specOf({ arn: owner.arn, priorities: { from: 200, to: 201 } })).spec);
  await w.settle();
  t.same([w.ready().reason, braidsRules().map(({ arn }) => arn)], ['RangeTooShort', rules]);
  w.edit(groupOf('public', specOf({ arn: owner.arn, priorities: { from: 200, to: 220 } })).spec);
  await w.settle();
  t.same(
    [
      w.ready().reason,
      braidsRules()
        .filter(({ priority }) => priority >= 200)
        .map(({ arn }) => arn),
    ],
    ['Serving', rules],
  );
});

t.test('a stored route for which the range has no priority is reported, and the others are served', async (t) => {
  const owner = await ownedAlb(aws);
  const w = groupOn({ arn: owner.arn, priorities: { from: 100, to: 102 } });
  for (const name of 'ab') w.apply(`${name}/web`, `www.owner.test/${name}`);
  await w.settle();
  w.store('b/web', 'www.owner.test/b', GUARD);
  await w.settle();
  t.same(
    ['a', 'b'].map((path) => ask(`https://www.owner.test/${path}`)),
    ['a/web:80', 403],
  );
  t.match(w.problemsOf('b/web'), /ProviderRefused.*priorities is full/);
});

t.test('two groups need ranges apart', async (t) => {
  const owner = await ownedAlb(aws);
  const [one, two, three] = [RANGE, { from: 1999, to: 2500 }, { from: 2000, to: 2500 }].map((priorities, n) =>
    groupOf(`g${n}`, specOf({ arn: owner.arn, priorities })),
  );
  t.match(groupVerdict({ group: two, groups: [one], profileOf }).problems, [
    { message: /"g0" has the priorities 1000 to 1999/ },
  ]);
  t.ok(groupVerdict({ group: three, groups: [one], profileOf }).allowed);

  const first = groupOn({ arn: owner.arn });
  first.apply('a/web', 'www.owner.test/a');
  await first.settle();
  const second = groupOn({ tags: { Name: 'owned' } }, { owner: { cluster: 'green', instance: 'braid' } });
  second.apply('b/web', 'www.owner.test/b');
  t.same(await h.writesOf(second.settle), []);
  t.match(second.ready(), { reason: 'RangeTaken', message: /group "public" of blue\/braid/ });
  second.edit(three.spec);
  await second.settle();
  await first.reconcile(true);
  first.remove('a/web');
  first.deleteGroup();
  await first.settle();
  t.same([ask('https://www.owner.test/a'), ask('https://www.owner.test/b')], ['the owner', 'b/web:80']);
  t.equal((await admittedFrom(owner.securityGroup)).length, 1, 'the port that both needed stays open');
});

t.test('a second cluster of the same name writes nothing', async (t) => {
  const owner = await ownedAlb(aws);
  const first = groupOn({ arn: owner.arn });
  first.apply('a/web', 'www.owner.test/a');
  await first.settle();
  const twin = groupOn({ arn: owner.arn }, { clusterId: () => 'id-twin' });
  t.same(await h.writesOf(twin.settle), []);
  t.equal(twin.ready().reason, 'DuplicateClusterName');
  const Tags = JSON.parse(/--tags '(.*)'/.exec(twin.ready().message)[1]);
  for (const { arn } of braidsRules()) await owner.elb.addTags({ ResourceArns: [arn], Tags });
  twin.apply('a/web', 'www.owner.test/a');
  await twin.reconcile(true);
  await twin.settle();
  t.same([twin.ready().reason, ask('https://www.owner.test/a')], ['Serving', 'a/web:80']);
});

t.test('an ALB that a controller manages, that is missing or that is one of two is refused', async (t) => {
  const managed = await ownedAlb(aws, { tags: { team: 'x', 'elbv2.k8s.aws/cluster': 'blue' } });
  await ownedAlb(aws, { name: 'owned-2', tags: { team: 'x' } });
  for (const [existing, reason] of [
    [{ arn: managed.arn }, 'ManagedByOthers'],
    [{ arn: managed.arn.replace(/.{4}$/, '0000') }, 'LoadBalancerNotFound'],
    [{ tags: { team: 'y' } }, 'LoadBalancerNotFound'],
    [{ tags: { team: 'x' } }, 'AmbiguousLoadBalancer'],
  ]) {
    const w = groupOn(existing);
    w.apply('a/web', 'a.test/');
    await w.settle();
    t.same([w.ready().reason, w.addressOf('a/web'), braidsWrites()], [reason, undefined, []]);
  }
});

t.test('a group that names another ALB moves there, but stays while the name is wrong', async (t) => {
  const [old, next] = [await ownedAlb(aws), await ownedAlb(aws, { name: 'owned-2' })];
  const w = groupOn({ arn: old.arn });
  w.apply('a/web', 'www.owner.test/a');
  await w.settle();
  const ruleCounts = async (existing) => {
    w.edit(groupOf('public', specOf(existing)).spec);
    await w.settle();
    return [w.ready().reason, ...aws.snapshot().map((alb) => braidsRules(alb).length)];
  };
  t.same(await ruleCounts({ tags: { Name: 'typo' } }), ['LoadBalancerNotFound', 1, 0]);
  t.same(await ruleCounts({ arn: next.arn }), ['Serving', 0, 1]);
  t.equal(w.addressOf('a/web'), aws.snapshot()[1].dnsName.toLowerCase());
});

const isAttached = (arn) => JSON.stringify(aws.snapshot()[0].listeners).includes(arn);
const naming = (arn) => ({ annotations: { [`${LBC}certificate-arn`]: arn } });

t.test('a certificate stays until the one that replaces it has been added', async (t) => {
  const owner = await ownedAlb(aws);
  const arns = [await issueIn(owner.acm, ['swap.one.test']), await issueIn(owner.acm, ['swap.one.test'])];
  const w = groupOn({ arn: owner.arn });
  w.apply('shop/web', 'swap.one.test/', naming(arns[0]));
  await w.settle();
  aws.settings.afterWrite = ({ operation }) => t.ok(arns.some(isAttached), `after ${operation}`);
  w.apply('shop/web', 'swap.one.test/', naming(arns[1]));
  await w.settle();
  t.same(arns.map(isAttached), [false, true]);
});

t.test('the group stays where it is if the spec names an ALB that it cannot use', async (t) => {
  const owner = await ownedAlb(aws);
  const managed = await ownedAlb(aws, { name: 'owned-2', tags: { 'elbv2.k8s.aws/cluster': 'x' } });
  const w = groupOn({ arn: owner.arn });
  w.apply('a/web', 'www.owner.test/a');
  await w.settle();
  w.edit(groupOf('public', specOf({ arn: managed.arn })).spec);
  await w.settle();
  t.same([w.ready().reason, ask('https://www.owner.test/a')], ['ManagedByOthers', 'a/web:80']);
});

t.test("the owner's hosts neither lose a certificate nor get a tenant's", async (t) => {
  const owner = await ownedAlb(aws);
  const wildcard = await issueIn(owner.acm, ['*.three.test']);
  const named = await issueIn(owner.acm, ['legacy.owner.test']);
  const w = groupOn({ arn: owner.arn });
  w.apply('a/web', 'a.three.test/');
  w.apply('b/web', 'legacy.owner.test/x', naming(named));
  await w.settle();
  await owner.addRule(30, 'own.three.test');
  await w.reconcile(true);
  w.remove('a/web');
  await w.settle();
  t.same([wildcard, named].map(isAttached), [true, false]);
});

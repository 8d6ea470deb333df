// What a first install on EKS meets: Auto Mode, Karpenter, other VPCs, Local Zones, and a cluster of two names.
import { ACM } from '@aws-sdk/client-acm';
import { EC2 } from '@aws-sdk/client-ec2';
import t from 'tap';
import { judgeGate } from '../../../src/targets/alb/gates/state.ts';
import { eventually } from '../../rig/eventually.js';
import { groupOf, route } from './definitions.js';
import { operations, slice, startHarness } from './harness.js';
import { issueIn } from './issue.js';

const h = await startHarness(t);
const { aws } = h;
const ec2 = new EC2(aws.clientConfig);
const WEB = [route('a.x.com', '/', 'web')];
const NODE = { metadata: { name: 'node' }, spec: { providerID: 'aws:///us-east-1a/i-0123456789abcdef0' } };

const tagged = (Key, Value) => [{ Key, Value }];
const securityGroupOf = async (id) => (await ec2.describeSecurityGroups({ GroupIds: [id] })).SecurityGroups[0];
const codesOf = ({ problems }) => problems.map(({ problem }) => problem.code);

async function newSecurityGroup(Tags) {
  const group = { GroupName: crypto.randomUUID(), Description: 'nodes', VpcId: aws.vpcId };
  const { GroupId } = await ec2.createSecurityGroup(group);
  if (Tags) await ec2.createTags({ Resources: [GroupId], Tags });
  return GroupId;
}

/** Tags the subnets until the test ends. */
async function tagSubnets(t, Resources, Tags) {
  await ec2.createTags({ Resources, Tags });
  t.teardown(() => ec2.deleteTags({ Resources, Tags }));
}

t.test("the ports of EKS Auto Mode's nodes are opened, although EC2 hides their interfaces", async (t) => {
  const nodes = await newSecurityGroup();
  aws.settings.networkInterfaces = [{ id: 'eni-auto', addresses: ['10.0.1.1'], groups: [nodes], managed: true }];
  h.slices.web = [slice(['10.0.1.1'])];
  t.same(codesOf(await h.serve(h.start(), WEB)), []);
  t.match((await securityGroupOf(nodes)).IpPermissions, [{ FromPort: 8080 }]);
});

t.test("an ALB goes only in the VPC of the cluster's nodes", async (t) => {
  const { Vpc } = await ec2.createVpc({ CidrBlock: '10.9.0.0/16' });
  h.nodes = [NODE];
  const node = { id: 'eni-node', instance: 'i-0123456789abcdef0', groups: [], managed: true };
  aws.settings.networkInterfaces = [{ ...node, vpcId: Vpc.VpcId }];
  t.match((await h.serve(h.start(), WEB)).notReady, { reason: 'NoSubnets', message: `Braid looked in ${Vpc.VpcId}.` });
  t.same(aws.snapshot(), [], "and not in a stranger's, whose subnets are the only tagged ones");
  aws.settings.networkInterfaces = [{ ...node, vpcId: aws.vpcId }];
  t.match((await h.serve(h.start(), WEB)).notReady, { reason: 'Provisioning' });
});

t.test("the ALB's security group lacks the tag by which Karpenter selects those of nodes", async (t) => {
  const key = 'kubernetes.io/cluster/blue';
  await h.serve(h.start(), WEB);
  const [id] = aws.snapshot()[0].securityGroups;
  const hasTag = async () => (await securityGroupOf(id)).Tags.some(({ Key }) => Key === key);
  t.notOk(await hasTag());
  await ec2.createTags({ Resources: [id], Tags: tagged(key, 'owned') });
  t.same(await h.writesOf(() => h.serve(h.start(), WEB)), ['DeleteTags'], 'one that has it loses it');
  t.notOk(await hasTag());
});

t.test('a pod in a zone that the ALB lacks keeps its gate closed, and the zone is named', async (t) => {
  const group = groupOf('two-zones', { subnets: { ids: aws.subnets.internal.slice(0, 2) } });
  const pods = slice(['10.0.1.1', '10.0.65.1']);
  for (const [at, endpoint] of pods.endpoints.entries()) endpoint.targetRef = { kind: 'Pod', name: `pod-${at}` };
  h.slices.web = [pods];
  const target = h.start();
  for (let turn = 0; turn < 2; turn++) await h.serve(target, WEB, { group });
  async function gateOf(pod) {
    const [place] = target.podTargets().get(`shop/${pod}`);
    return judgeGate([], [{ ...place, ...(await target.healthOf(place)).get(place.target) }], false);
  }
  t.match(await gateOf('pod-0'), { open: true });
  t.match(await gateOf('pod-1'), { open: false, reason: 'ZoneNotEnabled', message: 'no subnet in us-east-1c' });
});

t.test('pods outside the VPC are registered with the zone "all", beside those inside it', async (t) => {
  h.slices.web = [slice(['10.0.1.1'])];
  const target = h.start();
  t.notMatch(operations(await h.callsOf(() => h.serve(target, WEB))).join(), 'DescribeVpcs');
  h.slices.web = [slice(['10.0.1.1', '10.0.1.2', '192.168.7.1'])];
  t.notOk(codesOf(await h.serve(target, WEB)).includes('ProviderRefused'));
  const sent = (operation) => aws.calls.findLast((call) => call.operation === operation).input.Targets;
  t.same(
    sent('RegisterTargets').map(({ AvailabilityZone }) => AvailabilityZone),
    [undefined, 'all'],
  );
  t.equal(aws.snapshotTargetGroups()[0].targets.length, 3);

  h.stopTargets();
  h.slices.web = [slice(['10.0.1.1', '10.0.1.2'])];
  await h.serve(h.start(), WEB);
  await eventually(() => operations(aws.calls).includes('DeregisterTargets'));
  t.match(sent('DeregisterTargets'), [{ Id: '192.168.7.1', AvailabilityZone: 'all' }], 'also after a restart');
});

t.test('subnets of a Local Zone or an Outpost are not mixed with the others', async (t) => {
  const [first, second, third] = aws.subnets.internal;
  for (const place of [
    { AvailabilityZone: 'us-east-1-bos-1a' },
    { OutpostArn: 'arn:aws:outposts:us-east-1:1:outpost/op-1' },
  ]) {
    h.reset();
    aws.settings.subnetPlaces = { [third]: place };
    t.match((await h.serve(h.start(), WEB)).notReady, { reason: 'Provisioning' });
    t.same(
      aws.calls.find(({ operation }) => operation === 'CreateLoadBalancer').input.Subnets,
      [first, second].toSorted(),
    );
  }
});

t.test("EKS's tags are found by --eks-cluster-name, and without it the name that they have is given", async (t) => {
  const eksTag = tagged('kubernetes.io/cluster/prod-eks', 'owned');
  await tagSubnets(t, aws.subnets.internal, eksTag);
  const [other, nodes] = [await newSecurityGroup(), await newSecurityGroup(eksTag)];
  aws.settings.networkInterfaces = [{ id: 'eni-1', addresses: ['10.0.1.1'], groups: [other, nodes] }];
  h.slices.web = [slice(['10.0.1.1'])];
  const hint = /tagged for the cluster prod-eks: .*--eks-cluster-name/;
  t.match((await h.serve(h.start(), WEB)).notReady, { reason: 'NoSubnets', message: hint });
  t.same(codesOf(await h.serve(h.start({ eksClusterName: 'prod-eks' }), WEB)), []);
  t.ok('kubernetes.io/cluster/blue' in aws.snapshot()[0].tags, "Braid's own tags keep --cluster-name");
  h.stopTargets();
  t.match((await h.serve(h.start(), WEB)).problems, [{ problem: { code: 'TargetUnreachable', message: hint } }]);
});

t.test(
  'a certificate that Amazon issued is found before an imported one, unless the group says otherwise',
  async (t) => {
    const acm = new ACM(aws.clientConfig);
    const imported = await issueIn(acm, ['a.x.com'], 3000);
    const listeners = [{ port: 443, protocol: 'HTTPS' }];
    async function servedWith(alb) {
      await h.serve(h.start(), WEB, { group: groupOf('secure', { listeners, ...alb }) });
      const [{ defaultCertificate, certificates }] = aws.snapshot()[0].listeners;
      return [...new Set([defaultCertificate, ...certificates])];
    }
    t.same(await servedWith(), [imported]);
    const { CertificateArn: issued } = await acm.requestCertificate({ DomainName: '*.x.com' });
    await acm.describeCertificate({ CertificateArn: issued });
    t.same(await servedWith(), [issued]);
    t.same(await servedWith({ certificateTypes: ['IMPORTED'] }), [imported]);
  },
);

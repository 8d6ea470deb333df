import {
  CreateSecurityGroupCommand,
  CreateSubnetCommand,
  CreateVpcCommand,
  DescribeSecurityGroupRulesCommand,
  DescribeSecurityGroupsCommand,
  DescribeSubnetsCommand,
  EC2Client,
} from '@aws-sdk/client-ec2';

const tagged = (ResourceType, Key, Value) => [{ ResourceType, Tags: [{ Key, Value }] }];

/** What the front itself asks of moto, in one account and region. Nothing is cached, and nothing enters the call log. */
export function createNeighbours(endpoint, account, region) {
  const credentials = { accessKeyId: 'front', secretAccessKey: 'dummy' };
  const ec2 = new EC2Client({ endpoint, region, credentials, maxAttempts: 1 });
  const inAccount = (next) => (args) => {
    args.request.headers['x-moto-account-id'] = account;
    return next(args);
  };
  ec2.middlewareStack.add(inAccount, { step: 'build' });

  async function createSubnets(VpcId, role, firstBlock) {
    const ids = [];
    for (const [at, zone] of ['a', 'b', 'c'].entries()) {
      const place = { VpcId, AvailabilityZone: region + zone, CidrBlock: `10.0.${(firstBlock + at) * 32}.0/19` };
      const TagSpecifications = tagged('subnet', `kubernetes.io/role/${role}`, '1');
      ids.push((await ec2.send(new CreateSubnetCommand({ ...place, TagSpecifications }))).Subnet.SubnetId);
    }
    return ids;
  }

  async function askAcm(operation, input) {
    const headers = {
      authorization: `AWS4-HMAC-SHA256 Credential=front/20000101/${region}/acm/aws4_request, Signature=0`,
      'content-type': 'application/x-amz-json-1.1',
      'x-amz-target': `CertificateManager.${operation}`,
      'x-moto-account-id': account,
    };
    const response = await fetch(endpoint, { method: 'POST', headers, body: JSON.stringify(input) });
    return JSON.parse((await response.text()) || '{}');
  }

  return {
    subnets: async () => (await ec2.send(new DescribeSubnetsCommand({}))).Subnets,
    securityGroups: async () => (await ec2.send(new DescribeSecurityGroupsCommand({}))).SecurityGroups,

    async securityGroupRules(id) {
      const Filters = [{ Name: 'group-id', Values: [id] }];
      return (await ec2.send(new DescribeSecurityGroupRulesCommand({ Filters }))).SecurityGroupRules ?? [];
    },

    /** Of a security group, or of one of its rules. */
    async tagsOf(id) {
      if (id.startsWith('sg-')) return (await this.securityGroups()).find(({ GroupId }) => GroupId === id)?.Tags;
      const { SecurityGroupRules } = await ec2.send(new DescribeSecurityGroupRulesCommand({}));
      return SecurityGroupRules.find(({ SecurityGroupRuleId }) => SecurityGroupRuleId === id)?.Tags;
    },

    /** moto lets a rule name no group of another account, but does take a local group's name for an id. */
    async standInFor({ UserId = account, GroupId }, besideId) {
      if (UserId === account) return;
      const other = createNeighbours(endpoint, UserId, region);
      const theirs = await other.securityGroups().finally(other.close);
      const ours = await this.securityGroups();
      const { VpcId } = ours.find((each) => each.GroupId === besideId) ?? {};
      const stands = ours.some((each) => each.GroupName === GroupId && each.VpcId === VpcId);
      if (stands || !theirs.some((each) => each.GroupId === GroupId)) return;
      await ec2.send(new CreateSecurityGroupCommand({ GroupName: GroupId, Description: 'stand-in', VpcId }));
    },

    /** Undefined when ACM has no such certificate. */
    async certificateStatus(CertificateArn) {
      return (await this.certificate(CertificateArn))?.Status;
    },

    certificate: async (CertificateArn) => (await askAcm('DescribeCertificate', { CertificateArn })).Certificate,
    tagCertificate: (CertificateArn, Tags) => askAcm('AddTagsToCertificate', { CertificateArn, Tags }),
    certificateTags: async (CertificateArn) => (await askAcm('ListTagsForCertificate', { CertificateArn })).Tags,

    async seedVpc() {
      const TagSpecifications = tagged('vpc', 'Name', 'cluster');
      const { Vpc } = await ec2.send(new CreateVpcCommand({ CidrBlock: '10.0.0.0/16', TagSpecifications }));
      const internal = await createSubnets(Vpc.VpcId, 'internal-elb', 0);
      return { vpcId: Vpc.VpcId, subnets: { internal, public: await createSubnets(Vpc.VpcId, 'elb', 3) } };
    },

    close: () => ec2.destroy(),
  };
}

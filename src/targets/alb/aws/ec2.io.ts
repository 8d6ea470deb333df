// The EC2 calls that Braid makes. Each is named, so that the build leaves out the SDK's 700 others.
import * as sdk from '@aws-sdk/client-ec2';

export type Ec2 = ReturnType<typeof createEc2>;

export function createEc2(config: sdk.EC2ClientConfig) {
  const client = new sdk.EC2Client(config);
  return {
    middlewareStack: client.middlewareStack,
    authorizeSecurityGroupIngress: (input: sdk.AuthorizeSecurityGroupIngressCommandInput) =>
      client.send(new sdk.AuthorizeSecurityGroupIngressCommand(input)),
    createSecurityGroup: (input: sdk.CreateSecurityGroupCommandInput) =>
      client.send(new sdk.CreateSecurityGroupCommand(input)),
    createTags: (input: sdk.CreateTagsCommandInput) => client.send(new sdk.CreateTagsCommand(input)),
    deleteSecurityGroup: (input: sdk.DeleteSecurityGroupCommandInput) =>
      client.send(new sdk.DeleteSecurityGroupCommand(input)),
    deleteTags: (input: sdk.DeleteTagsCommandInput) => client.send(new sdk.DeleteTagsCommand(input)),
    describeVpcs: (input: sdk.DescribeVpcsCommandInput) => client.send(new sdk.DescribeVpcsCommand(input)),
    paginateDescribeNetworkInterfaces: (input: sdk.DescribeNetworkInterfacesCommandInput) =>
      sdk.paginateDescribeNetworkInterfaces({ client }, input),
    paginateDescribeSecurityGroupRules: (input: sdk.DescribeSecurityGroupRulesCommandInput) =>
      sdk.paginateDescribeSecurityGroupRules({ client }, input),
    paginateDescribeSecurityGroups: (input: sdk.DescribeSecurityGroupsCommandInput) =>
      sdk.paginateDescribeSecurityGroups({ client }, input),
    paginateDescribeSubnets: (input: sdk.DescribeSubnetsCommandInput) => sdk.paginateDescribeSubnets({ client }, input),
    revokeSecurityGroupIngress: (input: sdk.RevokeSecurityGroupIngressCommandInput) =>
      client.send(new sdk.RevokeSecurityGroupIngressCommand(input)),
  };
}

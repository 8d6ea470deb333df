// An ALB as its owner makes it with Terraform: listeners, default actions, rules and certificates, all through the SDK.
import { ACM } from '@aws-sdk/client-acm';
import { EC2 } from '@aws-sdk/client-ec2';
import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { issueIn } from './issue.js';

const fixed = (status) => [{ Type: 'fixed-response', FixedResponseConfig: { StatusCode: String(status) } }];
let serial = 0;

export async function ownedAlb(aws, { name = 'owned', tags = { Name: name }, redirects = true } = {}) {
  const config = { ...aws.clientConfig, credentials: { accessKeyId: 'owner', secretAccessKey: 'x' } };
  const [elb, acm] = [new ElasticLoadBalancingV2(config), new ACM(config)];
  const { GroupId } = await new EC2(config).createSecurityGroup({
    GroupName: `owner-${serial++}`,
    Description: 'x',
    VpcId: aws.vpcId,
  });
  const { LoadBalancers } = await elb.createLoadBalancer({
    Name: name,
    Subnets: aws.subnets.public,
    SecurityGroups: [GroupId],
    Tags: Object.entries(tags).map(([Key, Value]) => ({ Key, Value })),
  });
  const [{ LoadBalancerArn: arn }] = LoadBalancers;
  const { TargetGroups } = await elb.createTargetGroup({
    Name: `${name}-legacy`,
    VpcId: aws.vpcId,
    Protocol: 'HTTP',
    Port: 80,
    TargetType: 'ip',
  });
  const toLegacy = [{ Type: 'forward', TargetGroupArn: TargetGroups[0].TargetGroupArn }];
  const certificates = [await issueIn(acm, ['www.owner.test']), await issueIn(acm, ['legacy.owner.test'])];
  const listenerOn = (port) =>
    aws
      .snapshot()
      .find((each) => each.arn === arn)
      .listeners.find((each) => each.port === port).arn;
  const listen = (Port, DefaultActions, more) =>
    elb.createListener({ LoadBalancerArn: arn, Port, Protocol: 'HTTP', DefaultActions, ...more });

  const owner = {
    arn,
    elb,
    acm,
    certificates,
    securityGroup: GroupId,
    listenerOn,
    addRule: (Priority, host, path, Actions = fixed(418)) =>
      elb.createRule({
        ListenerArn: listenerOn(443),
        Priority,
        Conditions: [
          { Field: 'host-header', Values: [host] },
          ...(path ? [{ Field: 'path-pattern', Values: [path] }] : []),
        ],
        Actions,
      }),
    async createHttps() {
      await listen(443, toLegacy, { Protocol: 'HTTPS', Certificates: [{ CertificateArn: certificates[0] }] });
      for (const CertificateArn of certificates)
        await elb.addListenerCertificates({ ListenerArn: listenerOn(443), Certificates: [{ CertificateArn }] });
      await owner.addRule(10, 'legacy.owner.test', undefined, toLegacy);
      await owner.addRule(40_000, 'late.owner.test');
    },
    /** The ALB without what Braid has tagged, and without the certificates in `except`. */
    ownersPart(except = []) {
      const { state: _, ...alb } = aws.snapshot().find((each) => each.arn === arn);
      const isOwners = (each) => !each.tags?.['ingressbraid.io/group'];
      return JSON.parse(
        JSON.stringify(
          {
            ...alb,
            targetGroups: alb.targetGroups.filter(isOwners),
            listeners: alb.listeners.map((listener) => ({ ...listener, rules: listener.rules.filter(isOwners) })),
          },
          (_key, value) => (Array.isArray(value) ? value.filter((each) => !except.includes(each)) : value),
        ),
      );
    },
  };
  await owner.createHttps();
  const redirect = { Type: 'redirect', RedirectConfig: { Protocol: 'HTTPS', Port: '443', StatusCode: 'HTTP_302' } };
  await listen(80, redirects ? [redirect] : fixed(404));
  return owner;
}

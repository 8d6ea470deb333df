// Finds and reads an ALB that somebody else owns.
import type * as Elb from '@aws-sdk/client-elastic-load-balancing-v2';
import { PageSize, readAll } from '../aws/batches.ts';
import type { AwsClient } from '../aws/client.io.ts';
import { ignoreCodes, required } from '../aws/errors.ts';
import { withTags } from '../aws/tags.io.ts';
import { fromListener } from '../balancer/listener-settings.ts';
import type { LiveLoadBalancer } from '../balancer/live.ts';
import { fromLoadBalancer } from '../balancer/observe.io.ts';
import type { ExistingListener } from './facts.ts';

/** The ALB with this ARN, or with none every ALB of the region. */
export async function readLoadBalancers(aws: AwsClient, arn?: string): Promise<LiveLoadBalancer[]> {
  const listing = readAll(
    aws,
    ({ elb }) => elb.paginateDescribeLoadBalancers(arn ? { LoadBalancerArns: [arn] } : { PageSize }),
    (page) => page.LoadBalancers?.filter(({ Type }) => Type === 'application'),
  );
  const described = (await ignoreCodes(['LoadBalancerNotFound'], listing)) ?? [];
  const tagged = await withTags(aws, described, ({ LoadBalancerArn }) => LoadBalancerArn);
  return tagged.map(({ item, tags }) => fromLoadBalancer(item, tags));
}

function fromOwnersListener(listener: Elb.Listener): ExistingListener {
  const { DefaultActions: actions = [] } = listener;
  const redirect = actions.find(({ RedirectConfig }) => RedirectConfig?.Protocol === 'HTTPS')?.RedirectConfig;
  const keepsHost = redirect && (redirect.Host ?? '#{host}') === '#{host}';
  return {
    ...fromListener(listener),
    arn: required(listener.ListenerArn, "a listener's ARN"),
    // A number is the port that the listener redirects to.
    defaultAction: keepsHost ? Number(redirect.Port) : undefined,
    defaultTargetGroups: actions
      .flatMap(({ ForwardConfig, TargetGroupArn }) => ForwardConfig?.TargetGroups ?? [{ TargetGroupArn }])
      .flatMap(({ TargetGroupArn }) => TargetGroupArn ?? []),
    // The group may add rules and certificates to every listener.
    ours: true,
    tags: {},
  };
}

export async function readListeners(aws: AwsClient, LoadBalancerArn: string): Promise<ExistingListener[]> {
  const described = await readAll(
    aws,
    ({ elb }) => elb.paginateDescribeListeners({ LoadBalancerArn, PageSize }),
    (page) => page.Listeners,
  );
  return described.map(fromOwnersListener);
}

// Lists a group's target groups. A crash can leave one that is on no load balancer, and AWS shows such a target group
// only in the list of the whole region.
import type { TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import { createValueSharer } from '../../../routing/shared-values.ts';
import { PageSize, readAll } from '../aws/batches.ts';
import { required } from '../aws/errors.ts';
import type { AwsClient } from '../aws/client.io.ts';
import type { LiveTargetGroup } from './target-group.ts';
import { NAME_PREFIX, type Scope, type Tags, targetGroupPrefix } from '../ownership-tags.ts';

/** For how long after its first page was requested a list may serve a resync. */
const FRESH_MS = 60_000;

const shareValue = createValueSharer();

export const fromTargetGroup = (group: TargetGroup, tags: Tags = {}): LiveTargetGroup => ({
  name: required(group.TargetGroupName, "the target group's name"),
  arn: required(group.TargetGroupArn, "the target group's ARN"),
  vpcId: shareValue(group.VpcId),
  tags,
  attached: Boolean(group.LoadBalancerArns?.length),
  family: group.IpAddressType === 'ipv6' ? 'IPv6' : 'IPv4',
  targetType: group.TargetType === 'instance' ? 'instance' : 'ip',
  port: group.Port,
  healthCheck: shareValue({
    HealthCheckProtocol: group.HealthCheckProtocol,
    HealthCheckPort: group.HealthCheckPort,
    HealthCheckPath: group.HealthCheckPath,
    HealthCheckIntervalSeconds: group.HealthCheckIntervalSeconds,
    HealthCheckTimeoutSeconds: group.HealthCheckTimeoutSeconds,
    HealthyThresholdCount: group.HealthyThresholdCount,
    UnhealthyThresholdCount: group.UnhealthyThresholdCount,
    Matcher: group.Matcher,
  }),
});

const listByPrefix = (aws: AwsClient, prefix: string): Promise<LiveTargetGroup[]> =>
  readAll(
    aws,
    ({ elb }) => elb.paginateDescribeTargetGroups({ PageSize }),
    ({ TargetGroups = [] }) =>
      TargetGroups.filter((each) => each.TargetGroupName?.startsWith(prefix)).map((each) => fromTargetGroup(each)),
  );

interface SharedList {
  startedAt: number;
  all: Promise<LiveTargetGroup[]>;
  /** The name prefixes of the groups that have used this list, or that may have written since it was started. */
  staleFor: Set<string>;
}

/** One list serves a round of resyncs, whose calls would otherwise grow with the square of the number of groups. */
export class TargetGroupLister {
  #shared: SharedList | undefined;

  /**
   * Returns the target groups whose names have the group's prefix, without their tags. With `share`, they may come from
   * a list that another group started a moment ago.
   */
  async list(
    { aws, scope, now }: { aws: AwsClient; scope: Scope; now: () => number },
    { share }: { share: boolean },
  ): Promise<LiveTargetGroup[]> {
    const prefix = targetGroupPrefix(scope);
    if (!share) return listByPrefix(aws, prefix);
    const last = this.#shared;
    const isUsable = last && now() - last.startedAt < FRESH_MS && !last.staleFor.has(prefix);
    const { all, staleFor } = isUsable ? last : this.#startList(aws, now());
    staleFor.add(prefix);
    return (await (isUsable ? aws.join(all) : all)).filter(({ name }) => name.startsWith(prefix));
  }

  /** Call it after the group may have written: no list that has already started will be given to that group. */
  invalidate(scope: Scope): void {
    this.#shared?.staleFor.add(targetGroupPrefix(scope));
  }

  #startList(aws: AwsClient, startedAt: number): SharedList {
    this.#shared = { startedAt, all: listByPrefix(aws, NAME_PREFIX), staleFor: new Set() };
    const drop = () => {
      if (this.#shared?.startedAt === startedAt) this.#shared = undefined;
    };
    this.#shared.all.catch(drop);
    setTimeout(drop, FRESH_MS).unref();
    return this.#shared;
  }
}

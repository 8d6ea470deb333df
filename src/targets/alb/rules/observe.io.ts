// Reads a listener's rules from AWS.
import { PageSize, readAll } from '../aws/batches.ts';
import type { AwsClient } from '../aws/client.io.ts';
import { required } from '../aws/errors.ts';
import { withTags } from '../aws/tags.io.ts';
import { clusterUidIn } from '../balancer/cluster-identity.ts';
import type { Context } from '../context.io.ts';
import { GROUP_TAG, holdersOf, isOurs, type Scope, type Tags } from '../ownership-tags.ts';
import { actionOfRule } from './action-shapes.io.ts';
import { fromCondition } from './condition-shapes.io.ts';
import type { LiveRule } from './live.ts';
import { decodeTagRecord } from './tag-record.ts';
import { targetGroupId } from './target-group-id.ts';

/** Lists every rule but the default one, and reads no tags. `targetGroupIdOf` gives the id for a target group's ARN. */
export async function listRules(
  aws: AwsClient,
  listenerArn: string,
  targetGroupIdOf: (arn: string) => string,
): Promise<LiveRule[]> {
  const all = await readAll(
    aws,
    ({ elb }) => elb.paginateDescribeRules({ ListenerArn: listenerArn, PageSize }),
    (page) => page.Rules?.filter(({ IsDefault }) => !IsDefault),
  );
  return all.map((rule) => ({
    arn: required(rule.RuleArn, "a rule's ARN"),
    priority: Number(required(rule.Priority, "a rule's priority")),
    conditions: required(rule.Conditions, "a rule's conditions").map(fromCondition),
    action: actionOfRule(rule, targetGroupIdOf),
  }));
}

/** What a rule's tags say of who has it. */
export type Holding = Pick<LiveRule, 'record' | 'otherHolder'>;

function holdingOf(scope: Scope, tags: Tags): Holding {
  const uid = clusterUidIn(scope, tags);
  const hasSameNames = isOurs(scope, tags);
  const isOtherCluster = scope.clusterUid !== undefined && (uid ?? scope.clusterUid) !== scope.clusterUid;
  if (hasSameNames && !isOtherCluster) return { record: decodeTagRecord(scope, tags) };
  const [holder] = holdersOf(tags);
  return holder ? { otherHolder: { name: `group "${tags[GROUP_TAG]}" of ${holder}`, hasSameNames } } : {};
}

/** Lists the rules, with a record on each that is this group's. Reads the tags only of those not in `known`, by ARN. */
export async function readRules(
  { aws, scope }: Pick<Context, 'aws' | 'scope'>,
  listenerArn: string,
  known: Map<string, Holding>,
): Promise<LiveRule[]> {
  const rules = await listRules(aws, listenerArn, (arn) => targetGroupId(scope, arn));
  for (const rule of rules) Object.assign(rule, known.get(rule.arn));
  const unknown = rules.filter(({ arn }) => !known.has(arn));
  for (const { item, tags } of await withTags(aws, unknown, ({ arn }) => arn))
    Object.assign(item, holdingOf(scope, tags));
  return rules;
}

// The reads and writes of a shared listener's rules.
import { readTags, toTags, withTags } from '../aws/tags.ts';
import type { Context } from '../context.ts';
import { holdersOf } from '../model/marks.ts';
import type { SharedStep } from '../model/shared/plan.ts';
import type { SharedRule } from '../model/shared/slots.ts';
import { toActions, toTransforms } from '../rules/action-shapes.ts';
import { listRules } from '../rules/observe.ts';
import { toCondition } from '../rules/shapes.ts';
import { hiding } from '../rules/writes.ts';

/** With all their tags, every time: any member may have changed them. */
export async function readSharedRules({ aws }: Context, listener: string): Promise<SharedRule[]> {
  const tagged = await withTags(aws, await listRules(aws, listener, String), ({ arn }) => arn);
  return tagged.map(({ item, tags }) => Object.assign(item, { tags }));
}

/** `secret` is the OIDC client secret. With none, the rule keeps the one that it has. */
export async function writeShared(
  context: Context,
  ListenerArn: string,
  step: SharedStep,
  secret?: string,
): Promise<unknown> {
  const { aws } = context;
  const { route } = step;
  if (step.kind === 'create') {
    const { priority, conditions, action, tags } = step;
    const input = { ListenerArn, Priority: priority, Conditions: conditions.map(toCondition), Tags: toTags(tags) };
    return aws.write('CreateRule', { route, priority }, ({ elb }) =>
      elb
        .createRule({ ...input, Actions: toActions(action, String, secret), Transforms: toTransforms(action) })
        .catch(hiding(secret)),
    );
  }
  const RuleArn = step.arn;
  const details = { route, rule: RuleArn };
  switch (step.kind) {
    case 'tag':
      return aws.write('AddTags', details, ({ elb }) =>
        elb.addTags({ ResourceArns: [RuleArn], Tags: toTags(step.tags) }),
      );
    case 'untag':
      return aws.write('RemoveTags', details, ({ elb }) =>
        elb.removeTags({ ResourceArns: [RuleArn], TagKeys: step.keys }),
      );
    case 'move':
      return aws.write('SetRulePriorities', { ...details, priority: step.priority }, ({ elb }) =>
        elb.setRulePriorities({ RulePriorities: [{ RuleArn, Priority: step.priority }] }),
      );
    case 'act': {
      const Transforms = toTransforms(step.action);
      const ResetTransforms = !Transforms && step.before && toTransforms(step.before) ? true : undefined;
      return aws.write('ModifyRule', details, ({ elb }) =>
        elb
          .modifyRule({ RuleArn, Actions: toActions(step.action, String, secret), Transforms, ResetTransforms })
          .catch(hiding(secret)),
      );
    }
    case 'delete':
      // The plan may have waited behind other writes.
      if (holdersOf(await readTags(aws, RuleArn)).length > 0) return undefined;
      return aws.write('DeleteRule', details, ({ elb }) => elb.deleteRule({ RuleArn }));
  }
}

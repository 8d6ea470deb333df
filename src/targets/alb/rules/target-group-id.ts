import { type Scope, targetGroupPrefix } from '../ownership-tags.ts';

/**
 * Returns the id that a rule's action uses for a target group: the name if it is one of this group's own, and otherwise
 * the ARN. An ARN ends in `targetgroup/NAME/ID`.
 */
export function targetGroupId(scope: Scope, arn: string): string {
  const name = arn.split('/').at(-2);
  return name?.startsWith(targetGroupPrefix(scope)) ? name : arn;
}

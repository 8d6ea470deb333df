// What the rules that are not the group's mean for it, on an ALB that somebody else owns.
import type { Definition } from '../../../core/merge/definition.ts';
import type { Report } from '../../../core/target/report.ts';
import { quote } from '../../../group/problems.ts';
import { globMatches } from '../../../routing/glob.ts';
import { describeMatch } from '../../../routing/match.ts';
import type { NotReadyReason } from '../balancer/not-ready-reason.ts';
import { holderTags, ownerKey, ownerKeyOf, ownHolderKey, type Scope } from '../ownership-tags.ts';
import { hostAndPathText, type RuleCondition, sameConditions } from '../rules/conditions.ts';
import type { AlbRule } from '../rules/live.ts';
import { extentOf } from '../rules/overlap.ts';
import type { PriorityRange } from '../rules/priority-numbers.ts';
import { foreignRulesIn } from './priority-range.ts';

/** Whether the rule ahead takes all the requests for at least one of the later rule's hosts and paths. */
function hides(ahead: RuleCondition[], later: RuleCondition[]): boolean {
  return ahead.every((condition) => {
    const { field, regex, values } = condition;
    const own = later.filter((each) => each.field === field);
    if (own.some((each) => sameConditions([each], [condition]))) return true;
    if (regex || (field !== 'host-header' && field !== 'path-pattern')) return false;
    if (field === 'host-header')
      return values.some(({ value }) => globMatches(value.toLowerCase(), extentOf(later).host || '*'));
    const paths = own[0] && !own[0].regex ? own[0].values.map(({ value }) => value) : ['/*'];
    return values.some(({ value }) => paths.some((path) => globMatches(value, path)));
  });
}

/** A redirect to HTTPS hides nothing, since the client comes back on another listener. */
const redirectsToHttps = ({ action }: AlbRule): boolean =>
  action?.kind === 'redirect' && action.protocol === 'HTTPS' && action.host === '#{host}' && action.path === '/#{path}';

/** Tells each fragment of a route whose requests an earlier rule of somebody else's takes. */
export function reportHiddenRoutes({ routes }: Definition, live: AlbRule[], report: Report): void {
  const foreign = live.filter((rule) => !rule.record && !redirectsToHttps(rule));
  const hiders = new Map<string, AlbRule>();
  for (const { record, port, priority, conditions } of live) {
    const hider =
      record &&
      foreign.find((each) => each.port === port && each.priority < priority && hides(each.conditions, conditions));
    if (hider) hiders.set(ownerKey(record), hider);
  }
  for (const route of hiders.size > 0 ? routes : []) {
    const hider = hiders.get(ownerKeyOf(route));
    if (!hider || route.isClosure || route.isHealthProbe) continue;
    const message = `${quote(describeMatch(route.match))} is hidden on port ${hider.port} by the rule at priority ${hider.priority} (${hostAndPathText(hider.conditions)}), which is not this group's and takes its requests first. Choose another host or path, or ask the ALB's owner to remove that rule.`;
    report.addProblem(route, 'NeverMatches', message);
  }
}

/** A group with no rules yet does not start in a range in which another group has some. */
export function rangeTaken(range: PriorityRange, live: AlbRule[]): NotReadyReason | undefined {
  const other = foreignRulesIn(range, live).find(({ otherHolder }) => otherHolder);
  if (!other || live.some(({ record }) => record)) return undefined;
  return {
    reason: 'RangeTaken',
    message: `The rule at priority ${other.priority} on port ${other.port} belongs to ${other.otherHolder?.name}, so this group writes nothing. Give spec.alb.existing.priorities a range of its own.`,
  };
}

/** An existing ALB has no tags of Braid's, so the rules say which of two clusters with one name has the group. */
export function duplicateCluster(scope: Scope, live: AlbRule[]): NotReadyReason | undefined {
  const twin = live.find(({ otherHolder }) => otherHolder?.hasSameNames);
  return (
    twin && {
      reason: 'DuplicateClusterName',
      message: `Another cluster named "${scope.cluster}" holds this group's rules, such as ${twin.arn}, so this one writes nothing. Give each cluster a name and a range of its own. If this cluster replaces that one, stop Braid there, and then run "aws elbv2 add-tags" on each of those rules with: --tags '${JSON.stringify([{ Key: ownHolderKey(scope), Value: holderTags(scope)[ownHolderKey(scope)] }])}'`,
    }
  );
}

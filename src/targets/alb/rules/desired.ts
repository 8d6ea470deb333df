// The rules that a listener should have, before they are given priorities.
import type { Host } from '../../../routing/host.ts';
import type { Match } from '../../../routing/match.ts';
import type { RuleCondition } from './conditions.ts';
import type { Layer } from './layout.ts';
import type { RuleAction } from './live.ts';
import type { TagRecord } from './tag-record.ts';

export interface DesiredRule {
  record: TagRecord;
  /** The whole route's match. If the route takes several rules, `conditions` cover only a part of it. */
  match: Match;
  /** The rule's own host. It is narrower than the route's in a part that a requirement closes. */
  host: Host;
  role: Layer['role'] | 'block';
  /** Set if the rule has just one of the route's `requirementParts`. It then comes ahead of the route's other rules. */
  part?: number;
  conditions: RuleCondition[];
  action: RuleAction;
  /** True if, without this rule, requests that a guard restricts would fall through to later rules. */
  isGuard?: boolean;
  /** True if the rule answers 503 only because AWS has refused a write. */
  isFailedClosed?: true;
}

export interface DesiredListener {
  port: number;
  /** The rules in precedence order. */
  rules: DesiredRule[];
}

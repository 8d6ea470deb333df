// What each member of a shared ALB asks of one rule, and how that is kept in the rule's tags. Members of different
// releases read each other's tags, so the keys and values are a stored format.
import { hostRank } from '../../../routing/host.ts';
import { pathRanks } from '../../../routing/precedence.ts';
import type { Route } from '../../../routing/route.ts';
import { holderKey, holderOf, holdersOf, ownHolderKey, type Scope, type Tags } from '../ownership-tags.ts';
import type { DesiredRule } from '../rules/desired.ts';
import type { WeightedTargetGroup } from '../rules/live.ts';
import { readFields, writeFields } from './members.ts';

/** Marks a rule that has no holder and will be deleted. No member adopts such a rule. */
export const PENDING_DELETION_TAG = 'ingressbraid.io/doomed';

/** The `actionHash` of a member that cannot serve the route, and leaves it to the others. */
export const ABSTAINS = '-';

export interface MemberSpec {
  holder: string;
  /** The rule's place in the order of precedence: see `rankOf`. */
  rank: string;
  /** The `actionHashOf` the member's action, or `ABSTAINS`. */
  actionHash: string;
  /** The member's target groups, by ARN. */
  to: WeightedTargetGroup[];
  /** Whether any of those target groups can serve requests. */
  healthy: boolean;
  stickySeconds?: number;
}

type RouteOrder = Pick<Route, 'order' | 'position' | 'key'>;

// Adding these makes negative numbers positive, so that their digits sort as the numbers do.
const RANK_OFFSET = 5000;
const ORDER_OFFSET = 2 ** 31;
const KEY_HEX_DIGITS = 100;

const digits = (value: number, width: number): string => String(value).padStart(width, '0');

/** Blocks come first, then routes, then the default backend. */
function tierOf({ role, match }: DesiredRule): number {
  if (role === 'block') return 0;
  return match.fallback ? 2 : 1;
}

function tieBreakerOf({ order, position, key }: RouteOrder, host: string): string {
  const keyHex = Buffer.from(key.slice(host.length)).toString('hex');
  const fixedWidthKey = keyHex.slice(0, KEY_HEX_DIGITS).padEnd(KEY_HEX_DIGITS, '0');
  return digits(order + ORDER_OFFSET, 10) + digits(position, 4) + fixedWidthKey;
}

/**
 * Returns a text that sorts in the order of precedence. The other members know a rule only by its conditions and its
 * tags, so they need this to give it a priority. `route` is undefined for a block.
 */
export function rankOf(rule: DesiredRule, route?: RouteOrder): string {
  const { host, path, conditions } = rule.match;
  const ranks = [tierOf(rule), hostRank(host), ...pathRanks(path), -conditions.length];
  const specificity = ranks.map((rank) => digits(rank + RANK_OFFSET, 4)).join('');
  // Only globs and routes with conditions can overlap a route that is equally specific. The others get no tie-breaker,
  // because it would change their rank whenever a path before them in the Ingress comes or goes.
  const canTie = route && (path.kind === 'glob' || conditions.length > 0);
  const tieBreaker = canTie ? tieBreakerOf(route, host) : '';
  // The rules that admit an allow-list's clients come ahead of the same route's 403.
  const layer = rule.role === 'serve' ? 0 : 1;
  // A hyphen sorts before the digits, so the parts that a requirement decides on come ahead of both.
  const part = rule.part === undefined ? '' : `-${digits(rule.part, 3)}`;
  return `${specificity}${tieBreaker}.${rule.record.route.slice(0, 6)}${part}${layer}`;
}

const targetGroupsKey = (holder: string): string => `ingressbraid.io/to/${holder}`;

// Five ARNs do not fit in one tag. So only `NAME/ID` is stored, with this prefix of the name shortened to `-`.
const NAME_PREFIX = 'braid-';

function abbreviateArn(arn: string): string {
  const nameAndId = arn.split(':targetgroup/')[1] ?? arn;
  return nameAndId.startsWith(NAME_PREFIX) ? `-${nameAndId.slice(NAME_PREFIX.length)}` : nameAndId;
}

/** Undoes `abbreviateArn`. A target group is in the same region and account as the rule that names it. */
const expandArn = (abbreviation: string, ruleArn: string): string =>
  `${ruleArn.split(':listener-rule/')[0]}:targetgroup/${abbreviation.replace(/^-/, NAME_PREFIX)}`;

export function encodeMemberSpec(scope: Scope, { rank, actionHash, to, healthy, stickySeconds }: MemberSpec): Tags {
  const targetGroups = to.map(({ targetGroup, weight }) => `${abbreviateArn(targetGroup)}:${weight}`);
  return {
    [ownHolderKey(scope)]: writeFields({ r: rank, a: actionHash, h: Number(healthy), s: stickySeconds }),
    [targetGroupsKey(holderOf(scope))]: targetGroups.join(' '),
  };
}

/** Returns the spec of each of the rule's holders. That of a holder which has not begun to share is undefined. */
export function decodeMemberSpecs({ arn, tags }: { arn: string; tags: Tags }): (MemberSpec | undefined)[] {
  return holdersOf(tags).map((holder) => {
    const { r: rank, a: actionHash, h, s } = readFields(tags[holderKey(holder)]);
    if (!rank || !actionHash) return undefined;
    const entries = (tags[targetGroupsKey(holder)] ?? '').split(' ').filter(Boolean);
    const to = entries.map((entry) => {
      const [abbreviation = '', weight] = entry.split(':');
      return { targetGroup: expandArn(abbreviation, arn), weight: Number(weight) };
    });
    return { holder, rank, actionHash, to, healthy: h === '1', stickySeconds: Number(s) || undefined };
  });
}

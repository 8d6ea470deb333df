// Braid's model of a listener rule: its action, the rule as AWS has it, and the writes that change it. All of it is
// plain data with AWS's defaults filled in, so that a desired rule and a live one can be compared directly.
import { type RouteOwners, routeOwnersFrom } from '../../../core/merge/definition.ts';
import { compareText } from '../../../routing/precedence.ts';
import type { Auth, Transform } from '../../../routing/route-options.ts';
import type { TagChange } from '../aws/tags.ts';
import type { Tags } from '../ownership-tags.ts';
import { type RuleCondition, conditionsKey } from './conditions.ts';
import { NO_FRAGMENT, type TagRecord } from './tag-record.ts';

export interface WeightedTargetGroup {
  /**
   * The target group's id. For one of this group's own that is its name, which is known before it exists. For any other
   * it is the ARN.
   */
  targetGroup: string;
  weight: number;
}

/** A rule's authentication as DescribeRules returns it: with an OIDC client's id, but never its secret. */
export type RuleAuth =
  Exclude<Auth, { kind: 'oidc' }> | (Omit<Extract<Auth, { kind: 'oidc' }>, 'secretName'> & { clientId: string });

export interface Redirect {
  status: number;
  protocol: string;
  host: string;
  port: string;
  path: string;
  query: string;
}

/** A rule's actions and transforms. One ModifyRule call replaces them together. */
export type RuleAction = (
  | { kind: 'forward'; to: WeightedTargetGroup[]; stickySeconds?: number }
  | { kind: 'respond'; status: number; body: string; contentType: string }
  | ({ kind: 'redirect' } & Redirect)
) & { auth?: RuleAuth; transforms?: Transform[] };

/** A rule that exists in AWS. */
export interface LiveRule {
  arn: string;
  priority: number;
  conditions: RuleCondition[];
  /** Undefined if the rule has a type of action that Braid never writes. */
  action?: RuleAction;
  /** What Braid's tags on the rule say. Undefined if the rule does not belong to this group. */
  record?: TagRecord;
  /** Set if Braid made the rule for another group or cluster. `hasSameNames` is true for a cluster with this one's name. */
  otherHolder?: { name: string; hasSameNames: boolean };
}

/** A live rule in a list that covers all the listeners of an ALB. */
export interface AlbRule extends LiveRule {
  port: number;
  /** Set only while the ALB has other members: `primary` if this cluster is the earliest that holds the rule. */
  sharing?: 'primary' | 'secondary';
  /** Set with `sharing`: the rule's action as if it forwarded to this cluster alone. */
  ownAction?: RuleAction;
  /** True if another cluster holds the rule. Releasing it would then free no room, so it counts as taking none. */
  isHeldByOthers?: boolean;
}

export type RulesByPort = ReadonlyMap<number, { rules: LiveRule[] }>;

/**
 * One write to a listener's rules, as planned for a plain or for a shared ALB. A rule's tags normally follow from
 * `record`. The shared planner gives `tags` instead, because members store more.
 */
export type RuleStep =
  | {
      kind: 'createRule';
      priority: number;
      record: TagRecord;
      conditions: RuleCondition[];
      action: RuleAction;
      tags?: Tags;
    }
  /** With `conditions`, the rule becomes a different rule in a single write. */
  | { kind: 'modifyRule'; arn: string; record: TagRecord; action: RuleAction; conditions?: RuleCondition[] }
  | { kind: 'tagRule'; arn: string; record: TagRecord; tags?: TagChange }
  | { kind: 'moveRule'; arn: string; priority: number }
  /** With `unlessHeld`, the rule's tags are read once more, and the rule stays if any cluster holds it. */
  | { kind: 'deleteRule'; arn: string; unlessHeld?: true };

/** A step that carries something a tenant wrote, which AWS may refuse. */
export type RefusableStep = Extract<RuleStep, { record: TagRecord }>;

/** Identifies a rule on an ALB by its content. A desired rule and its live counterpart have the same key. */
export const ruleKey = (port: number, { record, conditions }: Pick<LiveRule, 'record' | 'conditions'>): string =>
  `${port} ${record?.route} ${conditionsKey(conditions)}`;

export const respond = (status: number, body = '', contentType = 'text/plain'): RuleAction => ({
  kind: 'respond',
  status,
  body,
  contentType,
});

export const FORBIDDEN = respond(403);
export const UNAVAILABLE = respond(503);

/** Builds a redirect, with the placeholders that AWS fills in for the parts that are left out. */
export const redirect = (to: Partial<Redirect> & { status: number }): RuleAction => ({
  kind: 'redirect',
  status: to.status,
  protocol: to.protocol ?? '#{protocol}',
  host: to.host ?? '#{host}',
  port: to.port ?? '#{port}',
  path: to.path ?? '/#{path}',
  query: to.query ?? '#{query}',
});

/** Builds a forward. A lone target group gets every request whatever its weight, so that weight is normalised to 1. */
export const forward = (to: WeightedTargetGroup[], stickySeconds?: number): RuleAction => ({
  kind: 'forward',
  to: to
    .map(({ targetGroup, weight }) => ({ targetGroup, weight: to.length === 1 && weight > 0 ? 1 : weight }))
    .toSorted((a, b) => compareText(a.targetGroup, b.targetGroup)),
  ...(stickySeconds !== undefined && { stickySeconds }),
});

/** Builds a forward to other target groups that keeps the action's authentication and transforms. */
export const withTargetGroups = (
  { auth, transforms }: RuleAction,
  to: WeightedTargetGroup[],
  stickySeconds?: number,
): RuleAction => ({ ...forward(to, stickySeconds), auth, transforms });

/**
 * Serialises a value so that the order of keys and lists, which AWS does not keep, makes no difference, and an empty
 * field equals a missing one. Shared ALBs store a hash of this text, so its form must not change.
 */
export function canonicalText(value: unknown): string {
  if (Array.isArray(value)) return value.map(canonicalText).toSorted(compareText).join();
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? '';
  const fields = Object.entries(value).flatMap(([key, field]) => {
    const text = canonicalText(field);
    return text === '' ? [] : [`${JSON.stringify(key)}:(${text})`];
  });
  return fields.length === 0 ? '' : `{${fields.toSorted(compareText).join()}}`;
}

/** Deep equality that ignores order and empty fields. */
export const alike = <T>(a: T, b: T): boolean => a === b || canonicalText(a) === canonicalText(b);

/** Whether a target group's id names one that this group did not create. */
export const isForeign = (targetGroup: string): boolean => targetGroup.startsWith('arn:');

export const targetGroupsOf = (action?: RuleAction): string[] =>
  action?.kind === 'forward' ? action.to.map(({ targetGroup }) => targetGroup) : [];

export const targetGroupsIn = (rules: { action?: RuleAction }[]): Set<string> =>
  new Set(rules.flatMap(({ action }) => targetGroupsOf(action)));

/** Says which fragment each route is being served for, and on which ports, according to the rules' tags. */
export function routeOwnersOf(listeners: RulesByPort): RouteOwners {
  return routeOwnersFrom(
    [...listeners].flatMap(([port, { rules }]) =>
      rules.flatMap(({ record }) =>
        record && record.fragment !== NO_FRAGMENT
          ? [[record.route, { fragment: record.fragment, ports: [port] }] as const]
          : [],
      ),
    ),
  );
}

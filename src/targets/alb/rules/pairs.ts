// Pairs each desired rule with the live rule that already stands for it. Rules are matched by route and conditions,
// never by priority, so adding or removing one rule leaves all the other pairs as they were.
import { conditionsKey, sameConditions } from './conditions.ts';
import type { DesiredRule } from './desired.ts';
import { alike, type LiveRule } from './live.ts';

export interface Pair {
  rule: DesiredRule;
  existing: LiveRule | undefined;
}

/**
 * Compares the routes as well as the conditions, because two routes can have the same conditions: the default backend
 * and a catch-all with no host, for example.
 */
export const sameRouteAndConditions = (rule: DesiredRule, live: LiveRule): boolean =>
  rule.record.route === live.record?.route && sameConditions(rule.conditions, live.conditions);

export function pairRules(rules: DesiredRule[], live: LiveRule[]): Pair[] {
  const liveByRoute = new Map<string, LiveRule[]>();
  for (const rule of live) {
    if (rule.record) liveByRoute.set(rule.record.route, liveByRoute.get(rule.record.route)?.concat(rule) ?? [rule]);
  }
  // In a route of several rules each is compared with every other, so their keys are cached.
  const keys = new Map<object, string>();
  const keyOf = ({ conditions }: DesiredRule | LiveRule): string => {
    const key = keys.get(conditions) ?? conditionsKey(conditions);
    keys.set(conditions, key);
    return key;
  };
  const paired = new Set<LiveRule>();
  return rules.map((rule) => {
    const ofRoute = liveByRoute.get(rule.record.route) ?? [];
    const candidates = ofRoute.filter((each) =>
      ofRoute.length > 1 ? keyOf(each) === keyOf(rule) : sameConditions(rule.conditions, each.conditions),
    );
    // Of two duplicates, the one with the lower number gets the requests, so that is the one to keep.
    const inOrder = candidates.length > 1 ? candidates.toSorted((a, b) => a.priority - b.priority) : candidates;
    const existing = inOrder.find((each) => !paired.has(each));
    if (existing) paired.add(existing);
    return { rule, existing };
  });
}

/**
 * Mutates the live rules to point at the desired rules' objects wherever the two are equal. That halves the memory, and
 * lets the next reconcile compare them by identity.
 */
export function shareEqualObjects(pairs: Pair[]): void {
  for (const { rule, existing } of pairs) {
    if (!existing) continue;
    existing.conditions = rule.conditions;
    if (alike(existing.action, rule.action)) existing.action = rule.action;
    if (alike(existing.record, rule.record)) existing.record = rule.record;
  }
}

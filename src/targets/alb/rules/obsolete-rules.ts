// Chooses which obsolete rule makes way for a new one on a full ALB.
//
// An obsolete rule is one of Braid's that is no longer desired. It is normally deleted last. Removing it early is safe
// only if its requests then fall straight through to their new destination. If no obsolete rule is that safe, one is
// rewritten in place as the new rule, and the rules that would let its requests past a guard answer 503 meanwhile.
import { sameConditions } from './conditions.ts';
import type { DesiredRule } from './desired.ts';
import type { LiveRule, RuleAction } from './live.ts';
import { mayOverlap } from './overlap.ts';
import { namespaceOf } from './tag-record.ts';

/** What remains to be done at some point in a plan. */
export interface Pending {
  /** The obsolete rules that still exist. */
  obsolete: LiveRule[];
  /** The desired rules that are still to be created or changed. */
  unwritten: DesiredRule[];
}

/** Whether, without this rule, its requests would fall straight through to their new destination. */
export function isSafeToRemove(rule: LiveRule, { obsolete, unwritten }: Pending): boolean {
  const obsoleteBehind = obsolete.filter(({ priority }) => priority > rule.priority);
  return ![...obsoleteBehind, ...unwritten].some(({ conditions }) => mayOverlap(rule.conditions, conditions));
}

const isErrorResponse = (action?: RuleAction): boolean => action?.kind === 'respond' && action.status >= 400;

/**
 * Guesses from its action whether an obsolete rule was a guard, since its route is gone. A redirect to HTTPS counts,
 * because it may lead to a login.
 */
const mayBeGuard = ({ action }: LiveRule): boolean =>
  action?.auth !== undefined || isErrorResponse(action) || (action?.kind === 'redirect' && action.protocol === 'HTTPS');

const namespaceOfRule = ({ record }: Pick<LiveRule, 'record'>): string => (record ? namespaceOf(record) : '');

/**
 * Returns the obsolete rules whose place a new rule may take. Those of its own namespace always qualify. Another
 * namespace's qualify only if that namespace has more than its own `laterNewRules` need, and then only the first that is
 * safe to remove, unless there is nothing else.
 */
export function obsoleteRulesFor(
  rule: DesiredRule,
  obsolete: LiveRule[],
  laterNewRules: DesiredRule[],
  pending: Pending,
): LiveRule[] {
  const surplusByNamespace = new Map<string, number>();
  const surplusOf = (namespace: string) => surplusByNamespace.get(namespace) ?? 0;
  for (const namespace of obsolete.map(namespaceOfRule)) surplusByNamespace.set(namespace, surplusOf(namespace) + 1);
  for (const namespace of laterNewRules.map(namespaceOfRule))
    surplusByNamespace.set(namespace, surplusOf(namespace) - 1);

  const isOwn = (each: LiveRule) => namespaceOfRule(each) === namespaceOfRule(rule);
  const surplus = obsolete.filter((each) => !isOwn(each) && surplusOf(namespaceOfRule(each)) > 0);
  const safeSurplus = surplus.find((each) => isSafeToRemove(each, pending));
  const preferred = obsolete.filter((each) => isOwn(each) || each === safeSurplus);
  return preferred.length > 0 ? preferred : surplus;
}

/**
 * Picks the candidate to rewrite as `rule`. The best has the same conditions, and so gives up no request. `candidates`
 * go from the highest priority number to the lowest, and `pending` leaves `rule` out.
 */
export const obsoleteRuleToRewrite = (
  rule: DesiredRule,
  candidates: LiveRule[],
  pending: Pending,
): LiveRule | undefined =>
  candidates.find((each) => sameConditions(each.conditions, rule.conditions)) ??
  candidates.find((each) => isSafeToRemove(each, pending)) ??
  candidates.find((each) => !mayBeGuard(each)) ??
  candidates[0];

/**
 * For an obsolete rule that is not safe to remove, finds those of `others` that would forward its requests past a guard
 * which they are behind before or after the change. A guard protects its own namespace's backends, and a new block
 * protects everybody's.
 */
export function rulesExposedBy(removed: LiveRule, { unwritten }: Pending, others: LiveRule[]): LiveRule[] {
  const overlaps = ({ conditions }: Pick<LiveRule, 'conditions'>) => mayOverlap(removed.conditions, conditions);
  const behind = others.filter((rule) => rule.priority > removed.priority && overlaps(rule));
  // The requests of an allow-list's rule fall to the 403 of the same route, which exposes nothing.
  const fallsToOwn403 =
    !mayBeGuard(removed) &&
    behind.some((rule) => rule.record?.route === removed.record?.route && isErrorResponse(rule.action));
  if (fallsToOwn403) return [];
  const comingGuards = unwritten.filter((rule) => rule.isGuard && overlaps(rule));
  const guardedNamespaces = new Set(comingGuards.map(namespaceOfRule));
  if (mayBeGuard(removed)) guardedNamespaces.add(namespaceOfRule(removed));
  const isBlockComing = comingGuards.some(({ role }) => role === 'block');
  return behind.filter(
    (rule) => rule.action?.kind === 'forward' && (isBlockComing || guardedNamespaces.has(namespaceOfRule(rule))),
  );
}

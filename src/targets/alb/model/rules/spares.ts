// At the rule limit a new rule needs the place of one that is no longer wanted: a spare.
import type { Steps } from '../../../../routing/steps.ts';
import type { WantedRule } from './compile.ts';
import { sameConditions } from './conditions.ts';
import type { LiveRule, RuleAction } from './live.ts';
import { NOBODY } from './notes.ts';
import { mayOverlap } from './reach.ts';

/** What is not yet as wanted: old rules that are still there, and wanted ones that are still to be written. */
export interface Pending {
  old: LiveRule[];
  unsettled: WantedRule[];
}

/** Whether the requests that the spare lets go of would fall straight to their new destination. */
export function* fallsSafely(spare: LiveRule, { old, unsettled }: Pending): Steps<boolean> {
  for (const other of [...old.filter(({ priority }) => priority > spare.priority), ...unsettled]) {
    if (mayOverlap(spare.conditions, other.conditions)) return false;
    yield;
  }
  return true;
}

/** The first that does. */
export function* safeToLose(spares: LiveRule[], pending: Pending): Steps<LiveRule | undefined> {
  for (const spare of spares) {
    if (yield* fallsSafely(spare, pending)) return spare;
    yield;
  }
  return undefined;
}

/** A rule that is rewritten to the same conditions lets go of nothing. */
export const keepsRequests = (spare: LiveRule, rule: WantedRule): boolean =>
  sameConditions(spare.conditions, rule.conditions);

const turnsAway = (action?: RuleAction): boolean => action?.kind === 'respond' && action.status >= 400;

const isGuard = ({ action, record }: Pick<LiveRule, 'action' | 'record'>): boolean =>
  action?.auth !== undefined || record?.fragment === NOBODY || (action?.kind === 'respond' && action.status === 403);

/** The spare to rewrite as `rule`. `spares` are bottom first, and `pending` leaves `rule` out. */
export function* spareFor(rule: WantedRule, spares: LiveRule[], pending: Pending): Steps<LiveRule | undefined> {
  for (const spare of spares) {
    if (keepsRequests(spare, rule)) return spare;
    yield;
  }
  return (yield* safeToLose(spares, pending)) ?? spares.find((spare) => !isGuard(spare)) ?? spares[0];
}

/**
 * For a spare whose requests cannot fall safely: the rules that would let them past a guard that they are behind both
 * before and after the change. `others` are the rules of ours that are there at that moment.
 */
export function* exposedBy(spare: LiveRule, { unsettled }: Pending, others: LiveRule[]): Steps<LiveRule[]> {
  const meets = ({ conditions }: Pick<LiveRule, 'conditions'>) => mayOverlap(spare.conditions, conditions);
  const below: LiveRule[] = [];
  for (const rule of others) {
    if (rule.priority > spare.priority && meets(rule)) below.push(rule);
    yield;
  }
  // An allow-list's rule lets go to the 403 of its own route.
  const caught =
    !isGuard(spare) && below.some((rule) => rule.record?.route === spare.record?.route && turnsAway(rule.action));
  const guarded = isGuard(spare) || unsettled.some((rule) => isGuard(rule) && meets(rule));
  return guarded && !caught ? below.filter(({ action }) => action?.kind === 'forward') : [];
}

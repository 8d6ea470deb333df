// Decides what to build in place of the desired rules once AWS has refused some of them.
//
// A refused rule falls back one stage at a time: it keeps its old action if that is safe, or else answers 503, or else
// is omitted. No refusal leaves a request less guarded than was asked. Where a guard can have no rule at all, the rules
// that its requests would fall through to answer 503 instead.
import { matchesOverlap } from '../../../routing/match.ts';
import type { AwsError } from '../aws/errors.ts';
import { ownerKey } from '../ownership-tags.ts';
import type { DesiredListener, DesiredRule } from './desired.ts';
import { alike, type LiveRule, type RefusableStep, type RuleAction, ruleKey, UNAVAILABLE } from './live.ts';
import { rulesWithoutRoom, type Shortage } from './rationing.ts';
import { namespaceOf } from './tag-record.ts';

/** What becomes of one rule that AWS refused. */
export type Fallback = { refusal: AwsError } & (
  { kind: 'dropTenantTags' } | { kind: 'keepAction'; action: RuleAction } | { kind: 'failClosed' } | { kind: 'omit' }
);

/** All that AWS has refused so far in one reconcile. */
export interface Refusals {
  /** The fallback of each refused rule, by `ruleKey`. */
  fallbacks: Map<string, Fallback>;
  /** Set once AWS has answered TooManyRules. */
  shortage?: Shortage & {
    refusal: AwsError;
    /** Set if AWS answers so again despite rationing: the keys of the rules that exist. No others are tried. */
    limitedTo?: Set<string>;
  };
}

/** The desired rules, with the fallbacks applied. */
export interface Buildable {
  listeners: DesiredListener[];
  /** The guards that get no rule, by port. */
  missingGuards: Map<number, DesiredRule[]>;
  /** The refusal for each route or block that is not built as desired, by `ownerKey`. */
  refused: Map<string, AwsError>;
  /** For each route that answers 503 in place of a missing guard, by `ownerKey`, a rule of that guard. */
  closedForGuard: Map<string, DesiredRule>;
}

/** Whether a rule may stay as it is: it serves the same route for the same fragment, and is no less guarded. */
function isSafeToKeep({ action, record }: LiveRule, step: RefusableStep): boolean {
  if (step.kind !== 'modifyRule' || step.conditions || record?.fragment !== step.record.fragment) return false;
  if (step.action.auth && !alike(step.action.auth, action?.auth)) return false;
  return step.action.kind === 'forward' || action?.kind !== 'forward';
}

/** Returns what to try after a refused step, or undefined if nothing is left. `previous` is what was tried last. */
export function nextFallback(
  step: RefusableStep,
  refusal: AwsError,
  existing: LiveRule | undefined,
  previous: Fallback | undefined,
): Fallback | undefined {
  if (step.kind === 'tagRule') return previous ? undefined : { kind: 'dropTenantTags', refusal };
  if (previous?.kind === 'omit') return undefined;
  // The tenant is told of the first refusal, which is about what they wrote.
  const firstRefusal = previous?.refusal ?? refusal;
  const wasBare503 = alike(step.action, UNAVAILABLE) && !step.record.tenantTags;
  if (previous?.kind === 'failClosed' || wasBare503) return { kind: 'omit', refusal: firstRefusal };
  if (!previous && existing?.action && !alike(existing.action, UNAVAILABLE) && isSafeToKeep(existing, step)) {
    return { kind: 'keepAction', action: existing.action, refusal };
  }
  return { kind: 'failClosed', refusal: firstRefusal };
}

const failClosed = (rule: DesiredRule): DesiredRule => ({
  ...rule,
  action: UNAVAILABLE,
  record: { route: rule.record.route, fragment: rule.record.fragment },
  isFailedClosed: true,
});

function withFallback(rule: DesiredRule, fallback: Fallback | undefined): DesiredRule {
  switch (fallback?.kind) {
    case 'dropTenantTags':
      return { ...rule, record: { ...rule.record, tenantTags: undefined } };
    case 'keepAction':
      return { ...rule, action: fallback.action, record: { ...rule.record, secretFingerprint: undefined } };
    case 'failClosed':
      return failClosed(rule);
    default:
      return rule;
  }
}

/** Whether, with the guard missing, a later rule would forward its requests to backends that the guard protects. */
const wouldBypass = (guard: DesiredRule, later: DesiredRule): boolean =>
  later.action.kind === 'forward' &&
  (ownerKey(guard.record) !== ownerKey(later.record) || guard.part !== later.part) &&
  (guard.role === 'block' || namespaceOf(guard.record) === namespaceOf(later.record)) &&
  matchesOverlap(guard.match, later.match);

export function applyFallbacks(desired: DesiredListener[], { fallbacks, shortage }: Refusals): Buildable {
  const result: Buildable = { listeners: [], missingGuards: new Map(), refused: new Map(), closedForGuard: new Map() };
  if (fallbacks.size === 0 && !shortage) return { ...result, listeners: desired };
  const notOmitted = desired.map(({ port, rules }) => ({
    port,
    rules: rules.filter((rule) => fallbacks.get(ruleKey(port, rule))?.kind !== 'omit'),
  }));
  const withoutRoom = shortage && rulesWithoutRoom(notOmitted, shortage);
  for (const { port, rules } of desired) {
    const missingGuards: DesiredRule[] = [];
    const built: DesiredRule[] = [];
    for (const rule of rules) {
      const key = ruleKey(port, rule);
      const fallback = fallbacks.get(key);
      const hasNoRoom = withoutRoom?.has(rule) === true || shortage?.limitedTo?.has(key) === false;
      const refusal = fallback?.refusal ?? (hasNoRoom ? shortage?.refusal : undefined);
      if (refusal) result.refused.set(ownerKey(rule.record), refusal);
      if (hasNoRoom || fallback?.kind === 'omit') {
        if (rule.isGuard) missingGuards.push(rule);
        continue;
      }
      const candidate = withFallback(rule, fallback);
      const bypassedGuard = missingGuards.find((guard) => wouldBypass(guard, candidate));
      if (bypassedGuard) result.closedForGuard.set(ownerKey(rule.record), bypassedGuard);
      built.push(bypassedGuard ? failClosed(rule) : candidate);
    }
    result.missingGuards.set(port, missingGuards);
    result.listeners.push({ port, rules: built });
  }
  return result;
}

// Turns this cluster's desired rules into what it asks for on a shared ALB: each rule gets a member spec, and the
// cluster stands back from the routes that it must leave to the other members.
import type { Route } from '../../../routing/route.ts';
import { holderOf, ownerKey, ownerKeyOf, type Scope } from '../ownership-tags.ts';
import { backendStickySeconds } from '../rules/compile.ts';
import type { DesiredRule } from '../rules/desired.ts';
import { alike, forward, isForeign, type RuleAction, UNAVAILABLE } from '../rules/live.ts';
import { actionHashOf } from './action-hash.ts';
import { ABSTAINS, type MemberSpec, rankOf } from './member-spec.ts';
import { contentKey, type DesiredSharedRule, isOverruled, type ListenerView, ruleStatesOf } from './rule-states.ts';

/** What is known of this cluster's own target groups, by name. */
export interface TargetGroupLookups {
  arnOf: (name: string) => string | undefined;
  isHealthy: (name: string) => boolean;
}

/** Names the action's target groups by ARN. If one of them does not exist, the action becomes a 503. */
function withArns(action: RuleAction, { arnOf }: TargetGroupLookups): RuleAction {
  if (action.kind !== 'forward') return action;
  const to = action.to.flatMap(({ targetGroup: id, weight }) => {
    const arn = isForeign(id) ? id : arnOf(id);
    return arn ? [{ targetGroup: arn, weight }] : [];
  });
  return to.length < action.to.length ? UNAVAILABLE : { ...action, ...forward(to, action.stickySeconds) };
}

/** Braid does not read the health of a target group that is not its own, and assumes that it is healthy. */
const hasHealthyTargetGroup = (action: RuleAction, { isHealthy }: TargetGroupLookups): boolean =>
  action.kind === 'forward' &&
  action.to.some(({ targetGroup: id, weight }) => weight > 0 && (isForeign(id) || isHealthy(id)));

function hashIfForwarding(action: RuleAction, route: Route | undefined): string | undefined {
  const { auth } = action;
  if (!auth || !alike(action, { ...UNAVAILABLE, auth })) return undefined;
  return actionHashOf({ ...forward([]), auth, transforms: route?.transforms });
}

/** Gives each of one listener's desired rules its member spec. */
export function withMemberSpecs(
  scope: Scope,
  routes: Route[],
  rules: DesiredRule[],
  lookups: TargetGroupLookups,
): DesiredSharedRule[] {
  const routesByOwnerKey = new Map(routes.map((route) => [ownerKeyOf(route), route]));
  return rules.map((rule) => {
    const route = routesByOwnerKey.get(ownerKey(rule.record));
    const action = withArns(rule.action, lookups);
    // A guard never abstains, because a cluster that asks for no guard could then serve the route.
    const abstains = alike(action, UNAVAILABLE) && route !== undefined && !rule.isGuard;
    const spec: MemberSpec = {
      holder: holderOf(scope),
      rank: rankOf(rule, route),
      actionHash: abstains ? ABSTAINS : actionHashOf(action),
      to: action.kind === 'forward' ? action.to : [],
      healthy: hasHealthyTargetGroup(rule.action, lookups),
      stickySeconds:
        action.kind === 'forward' ? (action.stickySeconds ?? (route && backendStickySeconds(route.action))) : undefined,
    };
    return { ...rule, action, spec, hashIfForwarding: hashIfForwarding(action, route) };
  });
}

/** Abstains from each rule that has a login and no backend here, if the others forward it behind the same login. */
function abstainWhereOthersForward(view: ListenerView, rules: DesiredSharedRule[]): DesiredSharedRule[] {
  if (!rules.some((rule) => rule.hashIfForwarding)) return rules;
  const hashesOfOthers = new Map(
    ruleStatesOf(view, []).map((state) => [
      contentKey(state.route, state.conditions),
      state.consensus?.primary.actionHash,
    ]),
  );
  return rules.map((rule) => {
    const hashOfOthers = hashesOfOthers.get(contentKey(rule.record.route, rule.conditions));
    if (!rule.hashIfForwarding || hashOfOthers !== rule.hashIfForwarding) return rule;
    return { ...rule, action: UNAVAILABLE, spec: { ...rule.spec, actionHash: ABSTAINS }, hashIfForwarding: undefined };
  });
}

/**
 * Where one of a route's rules is overruled, drops the route's other rules. Otherwise the rules that admit this
 * cluster's allow-list would be a way past the earlier member's guard. The overruled rule itself is kept, so that this
 * member still holds it and reports the conflict.
 */
export function withoutOverruled(view: ListenerView, desiredRules: DesiredSharedRule[] = []): DesiredSharedRule[] {
  const rules = abstainWhereOthersForward(view, desiredRules);
  const overruled = ruleStatesOf(view, rules).filter(isOverruled);
  const overruledRules = new Set(overruled.map(({ desired }) => desired));
  const overruledRoutes = new Set(overruled.map(({ route }) => route));
  return rules.filter((rule) => overruledRules.has(rule) || !overruledRoutes.has(rule.record.route));
}

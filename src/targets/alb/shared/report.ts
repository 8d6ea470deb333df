// What a member of a shared ALB tells its tenants and its operator: why it cannot join, which of its routes are left
// out, and which routes only one cluster serves.
import type { Definition } from '../../../core/merge/definition.ts';
import type { Report } from '../../../core/target/report.ts';
import { printable, quote, shorten } from '../../../group/problems.ts';
import { describeMatch } from '../../../routing/match.ts';
import type { Route } from '../../../routing/route.ts';
import { holderOf, holdersOf, holds, ownerKey, ownerKeyOf, type Scope } from '../ownership-tags.ts';
import { hostAndPathText } from '../rules/conditions.ts';
import { MAX_TARGET_GROUPS_PER_ALB, MAX_TARGET_GROUPS_PER_RULE } from '../rules/limits.ts';
import { targetGroupsIn } from '../rules/live.ts';
import { albSettingsOf } from '../settings.ts';
import { ABSTAINS } from './member-spec.ts';
import type { Member } from './members.ts';
import { isOverruled, type RuleState, type SharedRule } from './rule-states.ts';

/** The most routes that the group's status lists. */
const MAX_LONE_ROUTES = 200;
const MAX_ROUTES_FOR_A_MEMBER = 50;

const clusterOf = (holder: string): string => holder.split('/')[0] ?? '';

/** Whether this member agrees with the primary, but the rule has no room for its target groups. */
function isCrowdedOut(state: RuleState): boolean {
  const spec = state.desired?.spec;
  if (!spec || spec.actionHash === ABSTAINS || isOverruled(state)) return false;
  return !state.consensus?.serving.includes(spec);
}

/** Names a rule's route in a message. Another member's route is known only by the rule's conditions. */
const describeRoute = ({ desired, conditions }: RuleState): string =>
  shorten(printable(desired ? describeMatch(desired.match) : hostAndPathText(conditions)), 200);

/** Says why the ALB has no room for a joining cluster's desired rules, or returns undefined if it has room. */
export function lackOfRoom(states: RuleState[], live: SharedRule[], ruleLimit: number): string | undefined {
  const added = states.flatMap(({ desired }) => desired?.spec.to.map(({ targetGroup }) => targetGroup) ?? []);
  const targetGroupCount = new Set([...targetGroupsIn(live), ...added]).size;
  if (targetGroupCount > MAX_TARGET_GROUPS_PER_ALB) {
    return `it would have ${targetGroupCount} target groups, and an ALB holds ${MAX_TARGET_GROUPS_PER_ALB}`;
  }
  const crowded = states.find(isCrowdedOut);
  if (crowded) {
    return `the rule for ${describeRoute(crowded)} would have more than the ${MAX_TARGET_GROUPS_PER_RULE} target groups that a rule holds`;
  }
  const ruleCount = live.length + states.filter(({ existing }) => !existing).length;
  return ruleCount > ruleLimit ? `it would have ${ruleCount} rules, and holds ${ruleLimit}` : undefined;
}

function reportRule(scope: Scope, route: Route, state: RuleState, report: Report): void {
  const { consensus, existing } = state;
  if (consensus && isOverruled(state)) {
    report.addProblem(
      route,
      'SettingConflict',
      `cluster "${clusterOf(consensus.primary.holder)}" shares the load balancer and has other auth, limits on clients, transforms or another action on ${quote(describeRoute(state))}. It joined earlier, so this cluster's targets are left out of that route. Make the two agree.`,
    );
  } else if (isCrowdedOut(state)) {
    report.addProblem(
      route,
      'GroupFull',
      `the clusters that share ${quote(describeRoute(state))} have more than ${MAX_TARGET_GROUPS_PER_RULE} backends for it together, so this cluster's are left out. Use fewer.`,
    );
  }
  if (!existing || !holds(scope, existing.tags)) report.deferAddress(route, 'its rules');
}

const servingHolders = ({ hasHolderWithoutSpec, existing, consensus }: RuleState): string[] =>
  hasHolderWithoutSpec ? holdersOf(existing?.tags ?? {}) : (consensus?.serving.map(({ holder }) => holder) ?? []);

/** Lists the routes that only one member serves. */
function loneRoutesIn(states: RuleState[]): { route: string; cluster: string }[] {
  const holdersByRoute = new Map<string, Set<string>>();
  const entries = new Map<string, { route: string; cluster: string }>();
  for (const state of states) {
    const holders = servingHolders(state);
    holdersByRoute.set(state.route, new Set([...(holdersByRoute.get(state.route) ?? []), ...holders]));
    if (holders[0] && state.desired?.role !== 'block') {
      entries.set(state.route, { route: describeRoute(state), cluster: clusterOf(holders[0]) });
    }
  }
  const lone = [...entries].filter(([id]) => holdersByRoute.get(id)?.size === 1).map(([, entry]) => entry);
  return lone.toSorted((a, b) => (a.route < b.route ? -1 : 1)).slice(0, MAX_LONE_ROUTES);
}

function routeList(states: RuleState[]): { count: number; routes: string[] } {
  const routes = [...new Map(states.map((state) => [state.route, describeRoute(state)])).values()];
  return { count: routes.length, routes: routes.toSorted().slice(0, MAX_ROUTES_FOR_A_MEMBER) };
}

/** Lists what would keep a member from taking all the requests, as the rules' tags show it. */
function gapsOf(holder: string, states: RuleState[]) {
  const isMissing = (state: RuleState): boolean =>
    state.consensus !== undefined &&
    state.consensus.primary.actionHash !== ABSTAINS &&
    !servingHolders(state).includes(holder);
  const isUnhealthy = ({ consensus }: RuleState): boolean =>
    consensus?.serving.some(
      (spec) => spec.holder === holder && !spec.healthy && (spec.to.length > 0 || spec.actionHash === ABSTAINS),
    ) ?? false;
  return { missing: routeList(states.filter(isMissing)), unhealthy: routeList(states.filter(isUnhealthy)) };
}

/** Reports a problem on each route that this member is left out of, and fills in the group's `status.shared`. */
export function reportSharing(
  scope: Scope,
  { group, routes }: Definition,
  members: Member[],
  states: RuleState[],
  report: Report,
): void {
  const routesByOwnerKey = new Map(routes.map((route) => [ownerKeyOf(route), route]));
  for (const state of states) {
    const route = state.desired && routesByOwnerKey.get(ownerKey(state.desired.record));
    if (route) reportRule(scope, route, state, report);
  }
  const weightedClusters = Object.keys(albSettingsOf(group).shared?.weights ?? {});
  report.outcome.shared = {
    members: members.map(({ holder, weight }) => {
      const [cluster = '', instance = ''] = holder.split('/');
      return { cluster, instance, weight, local: holder === holderOf(scope), ...gapsOf(holder, states) };
    }),
    absent: weightedClusters.filter((name) => !members.some(({ holder }) => holder.startsWith(`${name}/`))).toSorted(),
    loneRoutes: members.length > 1 ? loneRoutesIn(states) : [],
  };
}

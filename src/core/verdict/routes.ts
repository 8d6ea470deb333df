// The part of a verdict that checks each route of a fragment against the group's policy and other namespaces' routes.
import { type Problem, withNotServedNote } from '../../group/problems.ts';
import { portsContain } from '../../routing/listeners.ts';
import { Meter } from '../../routing/meter.ts';
import { compareSortKeys } from '../../routing/rank.ts';
import type { RouteIndex } from '../../routing/route-index.ts';
import { type Route, type RouteClaim, isSameRoute, keyOf } from '../../routing/route.ts';
import type { Cluster } from '../cluster.ts';
import { ConflictFinder } from '../conflicts.ts';
import { derivedRoutesIn, liesWithin } from '../derived-routes.ts';
import type { GroupIndex } from '../group-index.ts';
import { conflictProblem, duplicate, hostInOtherGroup, tooCostly } from '../messages.ts';
import { comesBetweenProblem, putOutOfTurnBy } from '../out-of-turn.ts';
import { onlyWarns, violationsOf } from '../policy.ts';
import { type Conflict, canLoseTo } from '../sharing.ts';
import type { Write } from './quota.ts';

/** The most that a review spends on comparing new routes with other namespaces'. Past it, the fragment is refused. */
const MAX_COST = 10_000_000;
/** The most that a review spends on comparisons that can only warn. Past it, further warnings are left out. */
const MAX_COST_OF_WARNINGS = 3_000_000;
const MAX_NAMESPACES_LISTED = 10;

/** A problem that a review has found. It refuses the write only if it is new: the stored object did not have it. */
export interface ReviewFinding {
  problem: Problem;
  isNew: boolean;
  /** The route whose fragment the verdict lists among its `holders`. */
  holder?: RouteClaim;
  /** Routes of further namespaces that the problem names too. */
  furtherHolders?: RouteClaim[];
}

/** The warnings about a new route that nothing refuses. */
function warningsOn(
  route: Route,
  own: GroupIndex,
  groups: Pick<Cluster, 'groupsWithHost'>,
  finder: ConflictFinder,
): Problem[] {
  const { host } = route.match;
  const overlap = route.solver ? undefined : finder.overlap(route);
  const duplicated = route.isCanary ? undefined : finder.duplicate(route);
  const sameMatch = (duplicated?.isCanary ?? route.impliedBy) ? undefined : duplicated;
  // While a fragment moves between groups, the route that the other group has on the host is this very one.
  const isMovingFrom = (other: GroupIndex): boolean => other.counted(route.namespace, keyOf(route)).length > 0;
  const otherGroup = groups
    .groupsWithHost(host)
    .find((other) => other !== own && other.heldRoutes.hasHost(host) && !isMovingFrom(other));
  return [
    overlap && conflictProblem(own.policy.group, route, overlap),
    sameMatch && duplicate(route, sameMatch),
    otherGroup && host !== '' && !route.solver ? hostInOtherGroup(route, otherGroup.policy.group) : undefined,
  ].filter((warning) => warning !== undefined);
}

/** One route for each further namespace inside a wide route, so that one refusal gives the whole `share-with` line. */
function othersInside(finder: ConflictFinder, route: Route, conflict: Conflict): RouteClaim[] {
  if (conflict.code !== 'PathOverlap' || !canLoseTo(route, conflict.holder)) return [];
  const found = [conflict.holder];
  const isFurther = (holder: RouteClaim): boolean =>
    found.every(({ namespace }) => namespace !== holder.namespace) && canLoseTo(route, holder);
  while (found.length < MAX_NAMESPACES_LISTED) {
    const next = finder.conflict(route, isFurther);
    if (!next) break;
    found.push(next.holder);
  }
  return found.slice(1);
}

/** Whether the route can take requests that its stored version could not, as on a further listener or by ranking earlier. */
export function reachesFurther(route: Route, stored: Route): boolean {
  if (!route.rank || !stored.rank)
    return route.isCanary !== stored.isCanary || !portsContain(stored.ports, route.ports);
  const ranksEarlier = compareSortKeys(route.rank.first, stored.rank.first) < 0;
  return ranksEarlier || route.isCanary !== stored.isCanary || !liesWithin(route, stored);
}

/** `inFlight` has the routes that other reviews have admitted. */
export function reviewRoutes(
  { groupIndex, fragment, before }: Write,
  inFlight: RouteIndex<RouteClaim>,
  groups: Pick<Cluster, 'groupsWithHost'>,
): { findings: ReviewFinding[]; warnings: Problem[] } {
  const { policy, heldRoutes } = groupIndex;
  const storedRoutes = new Map(before?.routes.map((route) => [route.key, route]));
  const ownHosts = new Set(fragment.routes.flatMap(({ match, solver }) => (solver ? [] : match.host)));
  const serves = (namespace: string, host: string): boolean =>
    groupIndex.usage.serves(namespace, host) || (namespace === fragment.ref.namespace && ownHosts.has(host));
  const meter = new Meter(MAX_COST);
  const amongHeld = new ConflictFinder(policy, heldRoutes, { meter, serves });
  const amongInFlight = new ConflictFinder(policy, inFlight, { meter, serves });
  const forWarnings = new ConflictFinder(policy, heldRoutes, { meter: new Meter(MAX_COST_OF_WARNINGS), serves });

  const asDerived = derivedRoutesIn(groupIndex, before?.routes);

  const findings: ReviewFinding[] = [];
  const warnings: Problem[] = [];
  for (const route of fragment.routes) {
    const stored = storedRoutes.get(route.key);
    const violations = violationsOf(policy, route);
    const isNew = !stored || reachesFurther(route, stored);
    const isHarmlessTo = isNew ? asDerived(route) : undefined;
    findings.push(...violations.map((problem) => ({ problem, isNew: !stored && !isHarmlessTo })));

    const wasSpent = meter.spent;
    const isHarmed = (holder: RouteClaim): boolean => !isHarmlessTo?.(holder);
    const withHeld = (isNew ? amongHeld : forWarnings).conflict(route, isHarmed);
    const conflict = withHeld ?? (isNew ? amongInFlight.conflict(route, isHarmed) : undefined);
    const mayComeBetween = isNew && !conflict && policy.profile.dialect === 'nginx';
    const outOfTurn = mayComeBetween ? putOutOfTurnBy(route, heldRoutes, meter) : undefined;
    if (meter.spent && !wasSpent) findings.push({ problem: tooCostly(policy.group, route), isNew: true });
    if (conflict) {
      const furtherHolders = othersInside(forWarnings, route, conflict);
      const others = furtherHolders.map(({ namespace }) => namespace);
      const found = conflictProblem(policy.group, route, { ...conflict, others }, !withHeld);
      // Under `enforcement: Warn` a route with any other conflict is served, so this warning must say that it is not.
      const isUnserved = isNew && !route.rank && onlyWarns(policy, found.code) && isSameRoute(conflict.holder, route);
      const holder = isNew ? withHeld?.holder : undefined;
      findings.push({ problem: isUnserved ? withNotServedNote(found) : found, isNew, holder, furtherHolders });
    } else if (outOfTurn) {
      findings.push({ problem: comesBetweenProblem(route, outOfTurn), isNew, holder: outOfTurn.route });
    } else if (isNew && violations.length === 0) {
      warnings.push(...warningsOn(route, groupIndex, groups, forWarnings));
    }
  }
  return { findings, warnings };
}

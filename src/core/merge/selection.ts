// Decides which of a group's stored routes are served. Admission is not enough, since a route may be older than Braid
// or than the group's policy. Routes are taken in four tiers, each oldest first: served and allowed, served but no
// longer allowed, new and allowed, new and not allowed.
import type { Problem } from '../../group/problems.ts';
import { Meter } from '../../routing/meter.ts';
import { RouteIndex } from '../../routing/route-index.ts';
import { isSameRoute, type ResourceRequest, type Route, type RouteClaim } from '../../routing/route.ts';
import type { Placer } from '../balancers/placer.ts';
import { ConflictFinder } from '../conflicts.ts';
import { conflictProblem } from '../messages.ts';
import { onlyWarns, type Policy } from '../policy.ts';
import { noRoom } from '../quota-messages.ts';
import { isCapacityResource, type Overrun, overrunsOf, writtenCapacityOf } from '../quota.ts';
import { canLoseTo, type Conflict } from '../sharing.ts';
import { Usage } from '../usage.ts';
import type { Candidate } from './candidates.ts';
import { closureOf } from '../closure-route.ts';
import { type HandOver, handOver } from './hand-over.ts';
import { requirementJudge } from './unguarded.ts';

/**
 * The most that a merge spends on comparing one served route with others. Routes that are costly to compare can be
 * admitted a few at a time, and would otherwise slow every merge of their group. Past this cost, the route stays served
 * and gets no problem.
 */
const MAX_COST_OF_A_SERVED_ROUTE = 100_000;

export interface SelectionFacts extends Pick<HandOver, 'ownersOf' | 'backends'> {
  /** Set if the group has several load balancers. It then decides on room, in place of the target's limits. */
  placer?: Pick<Placer, 'addServed' | 'addNew' | 'relieve'>;
}

/** Whether the limit only follows from the quota of routes, and was not written in `quota.capacity`. */
const isImplied = ({ group }: Policy, namespace: string, { scope, resource = '' }: Overrun): boolean =>
  scope === 'namespace' && isCapacityResource(resource) && writtenCapacityOf(group, namespace, resource) === undefined;

/**
 * Sets `leftOut` on the candidates that cannot be served, and gives the health probes of those that wait for a hand-over.
 * `usage` has what the other candidates and the probes use. Candidates come oldest first.
 */
export function select(
  policy: Policy,
  candidates: Candidate[],
  facts: SelectionFacts,
): { usage: Usage; probes: Route[] } {
  const { group, profile } = policy;
  const usage = Usage.of(profile.baseline);
  const heldRoutes = new RouteIndex<RouteClaim>();
  const serves = (namespace: string, host: string): boolean => usage.serves(namespace, host);
  /** The problems for which even `Evict` leaves a served route where it is. */
  const neverEvicting = new Set<Problem>();
  /**
   * The resources that each left-out route's closure uses now. No new route may take them, except that route itself.
   */
  const closureRequests = new Map<Candidate, ResourceRequest[]>();
  const judgeRequirements = requirementJudge(policy);
  let hasLostConsent = false;

  const isTolerated = ({ served }: Candidate, found: Problem): boolean =>
    onlyWarns(policy, found.code) || (served && (group.spec.enforcement !== 'Evict' || neverEvicting.has(found)));

  function reportConflict(candidate: Candidate, conflict: Conflict): Problem {
    const found = conflictProblem(group, candidate.route, conflict);
    // A tenant must not be able to evict another's route by withdrawing its consent.
    if (conflict.code === 'PathOverlap') neverEvicting.add(found);
    // A route that policy does not allow is told only that, since it would not be served even if the holder went.
    if (candidate.problems.length === 0) candidate.problems.push(found);
    return found;
  }

  const finderFor = ({ served }: Candidate): ConflictFinder =>
    new ConflictFinder(policy, heldRoutes, {
      serves,
      meter: served ? new Meter(MAX_COST_OF_A_SERVED_ROUTE) : undefined,
    });

  function checkConflicts(candidate: Candidate): void {
    const conflict = finderFor(candidate).conflict(candidate.route);
    if (!conflict) return;
    if (candidate.problems.length > 0 && !candidate.served) candidate.servedInstead = conflict.holder;
    const found = reportConflict(candidate, conflict);
    hasLostConsent ||= candidate.served && conflict.code === 'PathOverlap';
    if (isSameRoute(conflict.holder, candidate.route) || !isTolerated(candidate, found)) {
      candidate.leftOut ??= candidate.problems[0];
    }
  }

  /** Checks the route's guards, and counts it against the quota and the limits. Gives false, and counts nothing, if it is left out. */
  function takeRoom(candidate: Candidate): boolean {
    judgeRequirements(candidate);
    const { route } = candidate;
    if (candidate.leftOut) return false;
    const before = new Usage(usage).release(closureRequests.get(candidate) ?? []);
    const after = new Usage(before).add([route]);
    for (const use of overrunsOf(policy, route.namespace, [before, after], { countsClosures: true })) {
      const found = noRoom(policy, route, use);
      if (use.scope === 'target' || isImplied(policy, route.namespace, use)) neverEvicting.add(found);
      candidate.problems.push(found);
    }
    candidate.leftOut = candidate.problems.find((each) => !isTolerated(candidate, each));
    if (candidate.leftOut) return false;
    usage.absorb(after);
    closureRequests.delete(candidate);
    return true;
  }

  function admit(candidate: Candidate): void {
    checkConflicts(candidate);
    if (takeRoom(candidate)) heldRoutes.add(candidate.route);
  }

  /**
   * Of two served routes that conflict, `admit` tells only the younger. This also tells the one that takes the
   * requests.
   */
  function tellTakingRoute(candidate: Candidate): void {
    const { route, problems, leftOut } = candidate;
    if (leftOut || problems.length > 0) return;
    const conflict = finderFor(candidate).conflict(route, (holder) => canLoseTo(holder, route));
    if (conflict) reportConflict(candidate, conflict);
  }

  function keepRoomForClosure(candidate: Candidate): void {
    if (!candidate.route.isGuarded || (candidate.served && !candidate.leftOut)) return;
    const closure = closureOf(candidate.route, undefined);
    if (facts.ownersOf(closure).length === 0) return;
    const requests = profile.resourceRequestsOf(closure);
    closureRequests.set(candidate, requests);
    usage.take(requests);
  }

  function admitNew(fresh: Candidate[]): void {
    for (const candidate of fresh) admit(candidate);
    const admitted = fresh.filter(({ leftOut }) => !leftOut);
    facts.placer?.addNew(admitted);
    for (const { route } of admitted.filter(({ leftOut }) => leftOut)) {
      usage.remove([route]);
      heldRoutes.delete(route);
    }
  }

  const tier = (served: boolean, isAllowed: boolean): Candidate[] =>
    candidates.filter((each) => each.served === served && (each.problems.length === 0) === isAllowed);
  const servedAllowed = tier(true, true);
  const servedDisallowed = tier(true, false);
  const newAllowed = tier(false, true);
  const newDisallowed = tier(false, false);

  for (const candidate of servedAllowed) admit(candidate);
  if (hasLostConsent) for (const candidate of servedAllowed) tellTakingRoute(candidate);
  // A served route that policy no longer allows keeps its room on the target, but yields to a rightful claim.
  for (const candidate of servedDisallowed) takeRoom(candidate);
  for (const candidate of candidates) keepRoomForClosure(candidate);
  facts.placer?.addServed(candidates.filter(({ served, leftOut }) => served && !leftOut));
  admitNew(newAllowed);
  const stillServed = servedDisallowed.filter(({ leftOut }) => !leftOut);
  const allowed = [...servedAllowed, ...newAllowed].filter(({ leftOut }) => !leftOut);
  const probes = handOver(policy, { old: stillServed, allowed, usage, ...facts });
  for (const { route, leftOut } of stillServed) {
    if (leftOut) usage.remove([route]);
    else heldRoutes.add(route);
  }
  admitNew(newDisallowed);
  facts.placer?.relieve();
  for (const requests of closureRequests.values()) usage.release(requests);
  return { usage, probes };
}

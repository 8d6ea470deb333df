// Adds to a merge the routes that are only being kept: removed ones during `graceSeconds`, and those of fragments that
// have moved to another group. They come after every stored route and closure, and take only what those leave.
// departures.ts decides which routes these are, and for how long.
import { hasGuardsOf, opensToMoreClients } from '../../routing/guards.ts';
import { portsContain } from '../../routing/listeners.ts';
import { addressContains, addressKeyOf, matchesOverlap } from '../../routing/match.ts';
import { RouteIndex } from '../../routing/route-index.ts';
import { isSameRoute, type Route, type RouteClaim } from '../../routing/route.ts';
import { ConflictFinder } from '../conflicts.ts';
import type { Fragment } from '../fragment.ts';
import { Multimap } from '../multimap.ts';
import { isEvicted, onlyWarns, type Policy, violationsOf } from '../policy.ts';
import { hasRoomFor, overrunsOf } from '../quota.ts';
import { Usage } from '../usage.ts';
import { type Candidate, servingState } from './candidates.ts';
import { closeGuardedPaths } from './closures.ts';
import { chooseAmongDuplicates } from './duplicates.ts';
import type { OwnersOf } from './route-owners.ts';
import { requirementJudge } from './unguarded.ts';

/** An earlier version of a fragment, or a fragment that has moved away, read under the group's present policy. */
export interface KeptFragment {
  fragment: Fragment;
  /** For an earlier version of a fragment, the keys of the routes that were removed. Absent for one that has moved. */
  removed?: string[];
  /** The group that the fragment has moved to. */
  movedTo?: string;
  /** When it goes, in milliseconds since 1970. Absent while the new group does not serve the fragment. */
  until?: number;
}

export interface KeptCandidate extends Candidate {
  from: KeptFragment;
}

interface Merge {
  /** The stored routes, once it is decided which of them are served. */
  candidates: Candidate[];
  closures: Route[];
  /** All that the target is to hold apart from kept routes. */
  usage: Usage;
  ownersOf: OwnersOf;
  /** The routes of the previous definition. */
  lastServed: readonly Route[];
  isReached?: (route: Route) => boolean;
}

/** Whether `stricter` turns away some request that `other` would answer. */
function hasMoreGuards(stricter: Route, other: Route): boolean {
  if ((stricter.isGuarded ?? stricter.hasBackendGuard) && !hasGuardsOf(stricter, other)) return true;
  const hasMoreConditions = stricter.match.conditions.length > other.match.conditions.length;
  return opensToMoreClients(stricter, other) || (hasMoreConditions && addressKeyOf(stricter) === addressKeyOf(other));
}

const isStricter = (a: Route, b: Route): boolean =>
  hasMoreGuards(a, b) ||
  !portsContain(a.ports, b.ports) ||
  (a.httpsRedirect !== undefined && b.httpsRedirect === undefined);

/**
 * Gives a test of whether a removed route must go at once, because its namespace has done one of these:
 * - written the route again;
 * - made another route of the same fragment stricter;
 * - added or tightened a guard on a route that is to get the removed route's requests.
 *
 * `written` are the routes as the namespaces have them now. After a restart `lastServed` is empty, and every guard counts as new.
 */
function supersededTest(written: Route[], lastServed: readonly Route[]): (kept: Route) => boolean {
  const last = new Multimap<Route>();
  for (const route of lastServed) last.add(`${route.namespace} ${route.key}`, route);
  const byKey = new Multimap<Route>();
  const newOrTightened = new Multimap<Route>();
  for (const route of written) {
    const key = `${route.namespace} ${route.key}`;
    byKey.add(key, route);
    if (last.get(key).every((was) => was !== route && isStricter(route, was)))
      newOrTightened.add(route.namespace, route);
  }
  const isNarrower = (a: Route, b: Route) => addressContains(b.match, a.match) && addressKeyOf(a) !== addressKeyOf(b);
  const tightens = (route: Route, kept: Route): boolean =>
    route.name === kept.name
      ? isStricter(route, kept)
      : matchesOverlap(route.match, kept.match) && !isNarrower(route, kept) && hasMoreGuards(route, kept);
  return (kept) =>
    byKey.get(`${kept.namespace} ${kept.key}`).some((route) => route.name === kept.name || isSameRoute(route, kept)) ||
    newOrTightened.get(kept.namespace).some((route) => tightens(route, kept));
}

/** The kept routes that their own namespaces have not superseded. Guards come first, so that they are first to get room. */
function candidatesFrom(kept: KeptFragment[], { candidates, ownersOf, lastServed }: Merge): KeptCandidate[] {
  const namespaces = new Set(kept.map(({ fragment }) => fragment.ref.namespace));
  const isConcerned = ({ namespace }: Route): boolean => namespaces.has(namespace);
  const stored = candidates.map(({ route }) => route).filter(isConcerned);
  const moved = kept.flatMap(({ fragment, removed }) => (removed ? [] : fragment.routes));
  const isSuperseded = supersededTest([...stored, ...moved], lastServed.filter(isConcerned));
  const storedKeys = new Set(stored.map(({ namespace, key }) => `${namespace} ${key}`));
  const all = kept.flatMap((from) => {
    const { fragment } = from;
    const removed = from.removed && new Set(from.removed);
    const isKept = (route: Route): boolean =>
      removed ? removed.has(route.key) && !isSuperseded(route) : !storedKeys.has(`${route.namespace} ${route.key}`);
    // A copy (`Route.isCopy`) that forwards could outrank a guard which another fragment has on its path.
    const routes = fragment.routes.filter(
      (route) => isKept(route) && !(route.isCopy && route.action.kind === 'forward'),
    );
    return routes.map((route): KeptCandidate => ({
      route: { ...route, isKept: true },
      fragment,
      from,
      ...servingState(route, ownersOf(route)),
      problems: [],
    }));
  });
  return all.toSorted((a, b) => Number(b.route.isGuarded ?? 0) - Number(a.route.isGuarded ?? 0));
}

/** Whether the group's policy would let the route be served, if it were stored. */
function isAllowed(policy: Policy, { route, fragment, served }: Candidate): boolean {
  const { group } = policy;
  if (isEvicted(group, route.namespace)) return false;
  if (served && group.spec.enforcement !== 'Evict') return true;
  return !fragment.excluded && violationsOf(policy, route).every(({ code }) => onlyWarns(policy, code));
}

/** The kept routes that policy allows, that nobody claims, and that the target has room for. `usage` gains their use. */
function selectKept(policy: Policy, kept: Candidate[], stored: Candidate[], usage: Usage): Candidate[] {
  const held = new RouteIndex<RouteClaim>();
  const servedRoutes = new Set<RouteClaim>();
  function hold({ route, served }: Candidate): void {
    held.add(route);
    if (served) servedRoutes.add(route);
  }
  for (const candidate of stored) if (!candidate.leftOut && !candidate.awaitsBackends) hold(candidate);
  const judgeRequirements = requirementJudge(policy);
  const selected: Candidate[] = [];

  function trySelect(candidate: Candidate): void {
    const { route, served } = candidate;
    // A route that has been served beside this one, as after consent is withdrawn, makes no claim on it.
    const claims = (other: RouteClaim): boolean => !served || !servedRoutes.has(other) || isSameRoute(route, other);
    if (new ConflictFinder(policy, held).conflict(route, claims) || !hasRoomFor(policy, usage, route)) return;
    usage.add([route]);
    hold(candidate);
    selected.push(candidate);
  }

  // Past its quota a namespace keeps only what it was serving, and only in room that no other namespace's kept route needs.
  const pastQuota: Candidate[] = [];
  for (const candidate of kept.filter((each) => isAllowed(policy, each))) {
    judgeRequirements(candidate);
    if (candidate.leftOut) continue;
    const { route, served } = candidate;
    const overruns = overrunsOf(policy, route.namespace, [usage, new Usage(usage).add([route])], {
      countsClosures: true,
    });
    if (overruns.length === 0) trySelect(candidate);
    else if (served) pastQuota.push(candidate);
  }
  for (const candidate of pastQuota) trySelect(candidate);
  return selected;
}

/**
 * Gives the further closures that are needed once the kept routes are served. A stored route is never closed for the sake of a kept
 * guard, so the search runs on copies of the stored candidates.
 */
function closuresFor(policy: Policy, kept: Candidate[], merge: Merge, usage: Usage): Route[] {
  const copies = merge.candidates.map((candidate) => ({ ...candidate, problems: [] }));
  const candidates = [...copies, ...kept];
  const fragments = [...new Set(candidates.map(({ fragment }) => fragment))];
  const existing = new Multimap<Route>();
  for (const closure of merge.closures) existing.add(closure.key, closure);
  return closeGuardedPaths(policy, { candidates, fragments }, usage, merge.ownersOf).routes.flatMap((closure) => {
    const others = existing.get(closure.key);
    const ports = closure.ports?.filter((port) => !others.some((other) => other.ports?.includes(port)));
    return (ports ? ports.length > 0 : others.length === 0) ? { ...closure, ports, isKept: true } : [];
  });
}

export interface KeptRoutes {
  /** The kept routes that are not superseded. Those that are served have `chosen`. */
  candidates: KeptCandidate[];
  /** The routes and closures to add to the definition. */
  routes: Route[];
}

export function keepRoutes(policy: Policy, kept: KeptFragment[], merge: Merge): KeptRoutes {
  const candidates = kept.length > 0 ? candidatesFrom(kept, merge) : [];
  if (candidates.length === 0) return { candidates, routes: [] };
  const usage = new Usage(merge.usage);
  const reached = candidates.filter(({ route }) => merge.isReached?.(route) ?? true);
  chooseAmongDuplicates(policy, selectKept(policy, reached, merge.candidates, usage));
  const closures = closuresFor(policy, candidates, merge, usage);
  return { candidates, routes: [...candidates.flatMap(({ chosen }) => chosen ?? []), ...closures] };
}

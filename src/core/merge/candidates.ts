// The first step of a merge: each stored route becomes a candidate, judged by the group's policy alone. The later steps
// compare the candidates with each other, and record the result in them.
import type { Code, Problem } from '../../group/problems.ts';
import { isOnPort, portsOverlap } from '../../routing/listeners.ts';
import { keyOf, type Route, type RouteClaim } from '../../routing/route.ts';
import { type Fragment, olderFirst } from '../fragment.ts';
import { isEvicted, onlyWarns, type Policy, violationsOf } from '../policy.ts';
import type { RouteOwner } from './definition.ts';
import type { OwnersOf } from './route-owners.ts';

/** A stored route on its way through a merge. */
export interface Candidate {
  route: Route;
  fragment: Fragment;
  /** True if the load balancer serves this match for the route's namespace now. */
  served: boolean;
  /** True if the load balancer serves this match for this very fragment now. */
  incumbent: boolean;
  problems: Problem[];
  /**
   * The route as the definition has it, which is on fewer listeners if a duplicate serves the others. It is absent if
   * the route is left out or stands by.
   */
  chosen?: Route;
  /** The problem that keeps the route from being served. */
  leftOut?: Problem;
  /** For a route that policy does not allow: the route of another namespace that has its requests now. */
  servedInstead?: RouteClaim;
  /** Set if the route is to take over from another namespace's, and stands by until its backends are healthy. */
  awaitsBackends?: true;
  /** Set if the route needs no rule of its own, because another of its namespace does its work. */
  isRedundant?: true;
  /** Set on one load balancer's copy of a candidate, if only others of the group's serve the route. */
  isElsewhere?: true;
  /** Set if the route is excused from a guard that the group requires. */
  isUnguarded?: true;
}

/** Orders candidates oldest first. HTTP-01 challenges come last, since their quota depends on the other routes. */
export const byAge = (a: Candidate, b: Candidate): number =>
  Number(a.route.solver ?? 0) - Number(b.route.solver ?? 0) ||
  olderFirst(a.fragment, b.fragment) ||
  a.route.position - b.route.position;

export const isInNamespace = ({ fragment }: RouteOwner, namespace: string): boolean =>
  fragment.startsWith(`${namespace}/`);

/** A route stays served when it changes listeners, unless it comes to one on which another namespace has its match. */
export function servingState(route: Route, owners: readonly RouteOwner[]): Pick<Candidate, 'served' | 'incumbent'> {
  const isOwn = (owner: RouteOwner): boolean => isInNamespace(owner, route.namespace);
  const onSameListeners = owners.filter(({ ports }) => portsOverlap(ports, route.ports));
  const served = owners.some(isOwn) && onSameListeners.every(isOwn);
  return { served, incumbent: served && owners.some(({ fragment }) => fragment === keyOf(route)) };
}

/** After a hand-over on some listeners only, the old route goes on with the listeners that it still serves. */
function onRemainingListeners(route: Route, owners: readonly RouteOwner[]): Route {
  const own = owners.filter((owner) => isInNamespace(owner, route.namespace));
  if (own.length === owners.length) return route;
  const remaining = new Set(own.flatMap(({ ports }) => ports ?? []).filter((port) => isOnPort(route.ports, port)));
  return remaining.size > 0 ? { ...route, ports: [...remaining].toSorted((a, b) => a - b) } : route;
}

/**
 * A new fragment with one of these problems is left out whole. Serving it would expose it in a way that it did not ask
 * for, or have DNS publish a name that it may not use.
 */
const LEAVES_FRAGMENT_OUT = new Set<Code>(['SettingConflict', 'HostNotAllowed', 'Reserved']);

export function candidatesOf(policy: Policy, fragment: Fragment, ownersOf: OwnersOf): Candidate[] {
  const candidates = fragment.routes.map((written): Candidate => {
    const problems = [...(fragment.excluded ? [fragment.excluded] : []), ...violationsOf(policy, written)];
    const owners = ownersOf(written);
    const route = problems.length > 0 ? onRemainingListeners(written, owners) : written;
    return { route, fragment, ...servingState(route, owners), problems };
  });
  const isServed = candidates.some(({ incumbent }) => incumbent);
  const evicts = ({ code, field }: Problem): boolean =>
    policy.group.spec.enforcement === 'Evict' &&
    code === 'SettingConflict' &&
    !fragment.neverEvictingFields.includes(field);
  const fatal = fragment.problems.find(
    (found) => LEAVES_FRAGMENT_OUT.has(found.code) && !onlyWarns(policy, found.code) && (!isServed || evicts(found)),
  );
  const reason = isEvicted(policy.group, fragment.ref.namespace) ? fragment.excluded : fatal;
  if (reason) for (const candidate of candidates) candidate.leftOut = reason;
  return candidates;
}

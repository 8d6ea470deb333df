// The part of a verdict that checks the namespace's quota and the target's limits.
import { type ResourceRequest, type RouteClaim, keyOf } from '../../routing/route.ts';
import { placementProblems } from '../balancers/review.ts';
import { capacityExceeded, groupFull, quotaExceeded } from '../quota-messages.ts';
import { type Overrun, overrunsOf } from '../quota.ts';
import type { GroupIndex } from '../group-index.ts';
import { CLAIM_SECONDS } from '../messages.ts';
import type { Problem } from '../../group/problems.ts';
import { quotaKeyOf, Usage } from '../usage.ts';
import type { Fragment } from '../fragment.ts';

/**
 * One create or update of a fragment. `before` is the stored fragment, if it is in the same group. `claims` are the
 * routes that other reviews have admitted, and that may not be stored yet.
 */
export interface Write {
  groupIndex: GroupIndex;
  fragment: Fragment;
  before: Fragment | undefined;
  claims: readonly RouteClaim[];
}

const idOf = ({ resource, amount, key }: ResourceRequest): string => `${resource} ${amount} ${key}`;

/**
 * Gives the wanted routes at their worst cost. Normally a match or a resource costs nothing if another fragment has the
 * same one. But while claims are in flight, that fragment may be about to give it up or may never be stored, and its
 * room may have been promised again. So for each resource that `isClaimed`, the routes get keys of their own, unless
 * the stored Ingress had the same. `isClaimed()` with no resource asks about the quota of routes.
 */
function atWorstCost(wants: RouteClaim[], had: RouteClaim[], isClaimed: (resource?: string) => boolean): RouteClaim[] {
  const keys = new Set(had.map(quotaKeyOf));
  const hadRequests = new Set(had.flatMap((route) => route.resourceRequests.map(idOf)));
  return wants.map((route) => ({
    ...route,
    ...(isClaimed() && !keys.has(quotaKeyOf(route)) && { addressKey: `new ${quotaKeyOf(route)}` }),
    resourceRequests: route.resourceRequests.map((request) =>
      isClaimed(request.resource) && !hadRequests.has(idOf(request))
        ? { ...request, key: `new ${request.key}` }
        : request,
    ),
  }));
}

/** How many of the namespace's routes each of its Ingresses has, or is claiming. */
function routesByFragment(namespace: string, { groupIndex, claims }: Write): [string, number][] {
  const users = new Map(
    groupIndex.fragmentsIn(namespace).map(({ key }) => [key, groupIndex.counted(namespace, key).length]),
  );
  for (const claim of claims) {
    const key = `${keyOf(claim)}, being admitted`;
    if (claim.namespace === namespace) users.set(key, (users.get(key) ?? 0) + 1);
  }
  return [...users].filter(([, routes]) => routes > 0);
}

/** How much of one of the target's resources each namespace uses. */
const useByNamespace = (resource: string, groupIndex: GroupIndex): [string, number][] =>
  groupIndex
    .namespaces()
    .map((namespace): [string, number] => [namespace, groupIndex.usage.usedBy(namespace, resource)])
    .filter(([, amount]) => amount > 0);

/** Gives a problem for each limit that this write could exceed, whichever of the claims in flight end up stored. */
export function quotaProblems(write: Write): Problem[] {
  const { groupIndex, fragment, before: replaced, claims } = write;
  const { policy } = groupIndex;
  const { namespace } = fragment.ref;
  // The cluster's copy of this Ingress may be older or newer than the one that the update replaces.
  const others = new Usage(groupIndex.usage).remove(groupIndex.counted(namespace, fragment.key));
  const had = replaced ? groupIndex.countable(replaced) : [];
  const wants = replaced ? groupIndex.countable(fragment) : fragment.routes;
  const all = new Usage(others).add(claims);
  const now = new Usage(all).add(had);
  const next = new Usage(all).add(wants);

  function worstCaseOverruns(): Overrun[] {
    const stored = new Usage(others).add(had);
    const hasClaims = claims.some((claim) => claim.namespace === namespace);
    const isClaimed = (resource?: string) => (resource ? now.used(resource) > stored.used(resource) : hasClaims);
    const atWorst = new Usage(all).add(atWorstCost(wants, had, isClaimed));
    return overrunsOf(policy, namespace, [now, atWorst]).map((use) => {
      const { scope, resource } = use;
      if (!resource) return { ...use, after: next.routes(namespace) };
      const usedIn = (usage: Usage) => (scope === 'target' ? usage.used(resource) : usage.usedBy(namespace, resource));
      // The message shows the real use after the write, and as its growth the most that the write could need.
      const excess = usedIn(atWorst) - usedIn(next);
      return { ...use, before: use.before - excess, after: use.after - excess };
    });
  }
  function addsRoute(): boolean {
    const kept = new Set(had.map(({ key }) => key));
    return wants.some(({ key }) => !kept.has(key));
  }
  function describe(use: Overrun): Problem {
    if (!use.resource) return quotaExceeded(policy, fragment.ref, use, routesByFragment(namespace, write));
    if (use.scope === 'namespace') return capacityExceeded(policy, namespace, use);
    return groupFull(policy, namespace, use, useByNamespace(use.resource, groupIndex));
  }

  const overruns = claims.length > 0 ? worstCaseOverruns() : overrunsOf(policy, namespace, [now, next]);
  // An update that adds no route never exceeds the quota of routes, even if removing a host makes its challenges count.
  const refusing = overruns.filter(({ resource, after, limit }) => after > limit && (resource || addsRoute()));
  const { forecast } = groupIndex;
  if (forecast && refusing.length === 0) return placementProblems(policy, forecast, { fragment, claims, wants, had });
  return refusing.map((use) => {
    const found = describe(use);
    const withoutClaims = overrunsOf(policy, namespace, [new Usage(others).add(had), new Usage(others).add(wants)]);
    if (withoutClaims.some(({ scope, resource }) => scope === use.scope && resource === use.resource)) return found;
    const retry = `Some of that is being claimed right now: if it is not stored, retry in ${CLAIM_SECONDS} seconds.`;
    return { ...found, message: `${found.message} ${retry}` };
  });
}

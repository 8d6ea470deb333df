// The part of a verdict that finds room for a fragment on one of the group's several load balancers.
import { type Problem, problem } from '../../group/problems.ts';
import { keyOf, type Route, type RouteClaim } from '../../routing/route.ts';
import type { Fragment } from '../fragment.ts';
import { CLAIM_SECONDS, describeGroup } from '../messages.ts';
import { Multimap } from '../multimap.ts';
import type { Policy } from '../policy.ts';
import { Usage } from '../usage.ts';
import { chooseHome, type RoomOn } from './choice.ts';
import { closureWithoutRoom, neededClosures } from './closure-room.ts';
import type { Forecast } from './forecast.ts';
import { type Change, hostsReachedFrom, isWide, type Member, memberOf, newOrCostlier } from './loads.ts';
import { noHome } from './messages.ts';

/** A write that is admitted or under review, and not stored yet. */
interface Pending {
  member: Member;
  change: Change;
  /** Where it would go if no other pending write were stored before it. */
  home: number | undefined;
  /** The most that it can add to one load balancer. */
  most: Usage;
  /** The most that it adds if its hosts stay where they are. */
  growth: Usage;
}

function pendingOf(forecast: Forecast, member: Member, newRoutes: readonly RouteClaim[]): Pending {
  const { loads } = forecast;
  const change = loads.changeFor(member);
  const home = chooseHome(loads, change, forecast.choiceFor(member.namespace));
  const withRoutesOf = (hosts: string[]) =>
    Usage.of(loads.requestsOf([...loads.routesReachedFrom(hosts), ...newRoutes]));
  const arriving = change.hosts.filter((host) => loads.homes().get(host) !== home);
  return { member, change, home, most: withRoutesOf(change.hosts), growth: withRoutesOf(arriving) };
}

/** A claim has only the routes that a write adds or changes, so each is joined to what is stored of its fragment. */
function claimedWrites(forecast: Forecast, claims: readonly RouteClaim[]): Pending[] {
  const byFragment = new Multimap<RouteClaim>();
  for (const claim of claims) byFragment.add(keyOf(claim), claim);
  return [...new Map(claims.map((claim) => [keyOf(claim), claim.namespace]))].map(([key, namespace]) => {
    const claimed = byFragment.get(key);
    const stored = forecast.loads.member(key);
    const hosts = new Set([...(stored?.hosts ?? []), ...claimed.flatMap(({ match }) => match.host || [])]);
    const member = { key, namespace, hosts: [...hosts], routes: [...(stored?.routes ?? []), ...claimed] };
    return pendingOf(forecast, member, claimed);
  });
}

const sumOf = (usages: Usage[], resource: string): number =>
  usages.reduce((sum, usage) => sum + usage.used(resource), 0);

/**
 * Whether every pending write finds room, in whatever order they are stored. A write is sure of its place if that has room
 * for all of them. The others must be free to go anywhere, and there must be a place for each, were it the largest.
 *
 * Say that ALB 1 has 3 rules free and ALB 2 has 4, and the writes need 2, 2 and 3. Neither ALB takes all three, so none is
 * sure. Counted in places of 3 rules, each ALB has one. That is two places for three writes, so the last is told to retry.
 */
function fitInAnyOrder(forecast: Forecast, writes: Pending[], roomOn: RoomOn, order: number[]): boolean {
  const { loads } = forecast;
  const freeOn = (balancer: number): [string, number][] =>
    roomOn(balancer).map(([resource, room]) => [resource, room - loads.usageOn(balancer).total.used(resource)]);
  const writesOn = new Multimap<Pending>();
  for (const write of writes) for (const host of write.change.hosts) writesOn.add(host, write);
  const sharersOf = ({ change }: Pending): Pending[] =>
    change.hosts.flatMap(hostsReachedFrom).flatMap((host) => writesOn.get(host));
  const mayComeTo = (balancer: number, write: Pending): boolean =>
    write.home === balancer || write.change.added.some(isWide) || isFreeToMove(write);
  const isFreeToMove = (write: Pending): boolean =>
    write.change.hosts.every(forecast.choiceFor(write.member.namespace).mayMove);
  const takesAll = new Set(
    [...new Set([...order, ...writes.flatMap(({ home }) => home ?? [])])].filter((balancer) => {
      const coming = writes.filter((write) => mayComeTo(balancer, write));
      const usages = coming.map((write) => (write.home === balancer ? write.growth : write.most));
      return freeOn(balancer).every(([resource, free]) => sumOf(usages, resource) <= Math.max(0, free));
    }),
  );

  function isSure(write: Pending): boolean {
    const { home, change } = write;
    const repeatedOn = change.added.filter(isWide).flatMap(({ match }) => loads.balancersReaching(match.host));
    const isAgreed = sharersOf(write).every((other) => other.home === home);
    return home !== undefined && isAgreed && [home, ...repeatedOn].every((balancer) => takesAll.has(balancer));
  }
  const unsure = writes.filter((write) => !isSure(write));
  if (unsure.length === 0) return true;
  const isIndependent = (write: Pending): boolean =>
    isFreeToMove(write) && !write.change.added.some(isWide) && sharersOf(write).every((other) => other === write);
  if (!unsure.every(isIndependent)) return false;

  const sure = writes.filter(isSure).map(({ growth }) => growth);
  const placesOn = (balancer: number): number =>
    Math.min(
      ...freeOn(balancer).map(([resource, free]) => {
        const largest = Math.max(...unsure.map(({ most }) => most.used(resource)));
        return largest === 0 ? Infinity : Math.max(0, Math.floor((free - sumOf(sure, resource)) / largest));
      }),
    );
  return order.reduce((places, balancer) => places + placesOn(balancer), 0) >= unsure.length;
}

interface Review {
  fragment: Fragment;
  /** The fragment's routes that count, and those of the version that it replaces. */
  wants: Route[];
  had: Route[];
  /** The routes that other reviews have admitted, and that may not be stored yet. */
  claims: readonly RouteClaim[];
}

export function placementProblems(
  policy: Policy,
  forecast: Forecast,
  { fragment, wants, had, claims }: Review,
): Problem[] {
  const newRoutes = newOrCostlier(wants, had);
  const member = memberOf(fragment, wants);
  const storedHosts = forecast.loads.member(member.key)?.hosts;
  if (newRoutes.length === 0 && member.hosts.every((host) => storedHosts?.includes(host) ?? true)) return [];

  const own = pendingOf(forecast, member, newRoutes);
  const choice = forecast.choiceFor(member.namespace);
  if (own.home === undefined) return [noHome(policy, forecast.loads, own.change, choice)];
  const unclosable = closureWithoutRoom(
    policy,
    forecast.loads,
    neededClosures(policy, forecast.loads, newRoutes, own.home),
  );
  if (unclosable) return [unclosable];
  // A claim that has lost its place already cannot be helped by refusing this write.
  const others = claimedWrites(forecast, claims).filter(({ home }) => home !== undefined);
  if (others.length === 0 || fitInAnyOrder(forecast, [own, ...others], choice.roomOn, choice.order)) return [];
  const message = `other Ingresses are claiming the room that this one needs in ${describeGroup(policy.group)}. Retry in ${CLAIM_SECONDS} seconds.`;
  return [problem('GroupFull', 'spec.rules', message)];
}

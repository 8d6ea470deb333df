// Chooses the load balancer for hosts that are new, or that have outgrown theirs. Admission and the merge both choose so.
import type { Host } from '../../routing/host.ts';
import type { Policy } from '../policy.ts';
import { roomOf } from '../quota.ts';
import type { Change, Loads } from './loads.ts';

/** How much of each resource the routes on a load balancer may use. */
export type RoomOn = (balancer: number) => [resource: string, amount: number][];

/** The room that the target's limits leave. With `countsDraining`, the status says what hosts that have moved away use. */
export const roomByLimits =
  (policy: Policy, { countsDraining }: { countsDraining: boolean }): RoomOn =>
  (balancer) =>
    Object.keys(policy.profile.limits).map((resource) => {
      const { limit, foreign, closing, draining } = roomOf(policy, resource, balancer);
      return [resource, limit - foreign - closing - (countsDraining ? draining : 0)];
    });

/** A resource of which a load balancer has less free than a change needs. */
export interface Shortage {
  balancer: number;
  resource: string;
  free: number;
  needed: number;
}

/** The first shortage that the change meets if its hosts live on `home`. A change that needs no more than now meets none. */
export function shortageOf(loads: Loads, change: Change, home: number, roomOn: RoomOn): Shortage | undefined {
  for (const [balancer, after] of loads.usageAfter(change, home)) {
    for (const [resource, room] of roomOn(balancer)) {
      const used = loads.usageOn(balancer).total.used(resource);
      const needed = after.used(resource) - used;
      if (needed > 0 && used + needed > room) return { balancer, resource, free: Math.max(0, room - used), needed };
    }
  }
  return undefined;
}

/** The numbers that the group may give new hosts to, with those of the load balancers that exist first. */
export function balancersInOrder({ profile }: Policy, exists: (balancer: number) => boolean): number[] {
  const allowed = Array.from({ length: profile.maxBalancers ?? 1 }, (_, index) => index + 1);
  return [...allowed.filter(exists), ...allowed.filter((balancer) => !exists(balancer))];
}

/** A namespace may cause a host to move unless only other namespaces serve it. */
export function isMovableBy(namespace: string, loads: Loads): (host: Host) => boolean {
  return (host) => {
    const members = loads.membersOn(host);
    return members.length === 0 || members.some((member) => member.namespace === namespace);
  };
}

export interface Choice {
  roomOn: RoomOn;
  /** The load balancers to try, after those on which the hosts live now. */
  order: number[];
  mayMove: (host: Host) => boolean;
}

/** The homes that the change's hosts may have, best first: one that most of them have, and then the others in order. */
export function possibleHomes(loads: Loads, { hosts }: Change, { order, mayMove }: Omit<Choice, 'roomOn'>): number[] {
  const homesOf = (these: Host[]): number[] => these.flatMap((host) => loads.homes().get(host) ?? []);
  const fixed = new Set(homesOf(hosts.filter((host) => !mayMove(host))));
  if (fixed.size > 0) return fixed.size === 1 ? [...fixed] : [];
  const counts = new Map<number, number>();
  for (const home of homesOf(hosts)) counts.set(home, (counts.get(home) ?? 0) + 1);
  const present = [...counts].toSorted((a, b) => b[1] - a[1] || a[0] - b[0]).map(([home]) => home);
  return hosts.length === 0 ? [1] : [...new Set([...present, ...order])];
}

export const chooseHome = (loads: Loads, change: Change, choice: Choice): number | undefined =>
  possibleHomes(loads, change, choice).find((home) => !shortageOf(loads, change, home, choice.roomOn));

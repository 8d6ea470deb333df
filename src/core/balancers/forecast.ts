// Predicts where the controller will place the hosts that the group's status does not list yet, so that a review can count
// the room on each load balancer without waiting for it. Every process sees the same writes in the same order, and so
// predicts the same. The controller follows its own prediction wherever that has room.
import type { Host } from '../../routing/host.ts';
import type { ResourceRequest, Route } from '../../routing/route.ts';
import type { Fragment } from '../fragment.ts';
import type { Policy } from '../policy.ts';
import { balancersInOrder, type Choice, chooseHome, isMovableBy, roomByLimits } from './choice.ts';
import { closureRequestsIn, type NeededClosure, neededClosures } from './closure-room.ts';
import { Loads, type Member, memberOf, newOrCostlier } from './loads.ts';
import { listedHost, storedHomes } from './stored.ts';

export class Forecast {
  readonly loads: Loads;
  readonly #policy: Policy;
  #stored = new Map<string, number>();
  /** The homes that the status does not show yet. */
  readonly #expected = new Map<Host, number>();
  /** The hosts that are expected to move, with the room that they will go on holding at their old home. */
  readonly #moves = new Map<Host, { from: number; requests: ResourceRequest[] }>();
  readonly #closures = new Map<string, NeededClosure[]>();
  /** An update arrives as a deletion and then an addition. This is the member that was deleted last. */
  #deleted: { member: Member; expected: [Host, number][] } | undefined;

  constructor(policy: Policy) {
    this.#policy = policy;
    this.loads = new Loads(policy.profile.baseline, closureRequestsIn(policy));
    this.refresh();
  }

  expectedHome(host: Host): number | undefined {
    return this.#expected.get(host);
  }

  /** How a write by this namespace chooses. */
  choiceFor(namespace: string): Choice {
    const existing = new Set([1, ...(this.#policy.group.status?.balancers ?? []).map(({ number }) => number)]);
    return {
      roomOn: roomByLimits(this.#policy, { countsDraining: true }),
      order: balancersInOrder(this.#policy, (balancer) => existing.has(balancer)),
      mayMove: isMovableBy(namespace, this.loads),
    };
  }

  /** Takes in the group's latest status. */
  refresh(): void {
    const { loads } = this;
    this.#stored = storedHomes(this.#policy.group.status?.balancers);
    for (const [host, home] of loads.homes()) {
      const stored = this.#stored.get(listedHost(host));
      if (stored === undefined || this.#moves.get(host)?.from === stored) continue;
      this.#forget(host);
      if (stored !== home) loads.setHome(host, stored);
    }
  }

  add(fragment: Fragment, routes: readonly Route[]): void {
    const { loads } = this;
    const member = memberOf(fragment, routes);
    const earlier = this.#deleted?.member.key === member.key ? this.#deleted : undefined;
    this.#deleted = undefined;
    if (earlier) loads.set(earlier.member);
    for (const [host, home] of earlier?.expected ?? []) this.#expected.set(host, home);
    // The controller records a move before it writes to the fragment. So if it has written and recorded none, it found room.
    const isReported = earlier !== undefined && newOrCostlier(routes, earlier.member.routes).length === 0;
    for (const host of isReported ? loads.hostsTiedTo(member.hosts) : [])
      if (this.#moves.has(host)) this.#callOffMove(host);
    for (const host of member.hosts)
      loads.setHome(host, this.#expected.get(host) ?? this.#stored.get(listedHost(host)));

    const change = loads.changeFor(member);
    const home = chooseHome(loads, change, this.choiceFor(member.namespace));
    if (home !== undefined) {
      const isFresh = earlier !== undefined || fragment.addresses.length === 0;
      const guarded = isFresh ? routes.filter(({ isGuarded }) => isGuarded) : [];
      this.#holdClosures(member.key, neededClosures(this.#policy, loads, newOrCostlier(guarded, change.removed), home));
      for (const host of change.hosts) this.#expect(host, home);
    }
    loads.set(member);
    this.#dropUnused(earlier?.member.hosts ?? []);
  }

  delete(key: string): void {
    const member = this.loads.member(key);
    if (!member) return;
    const expected = member.hosts.flatMap((host): [Host, number][] => {
      const home = this.#expected.get(host);
      return home === undefined ? [] : [[host, home]];
    });
    this.#deleted = { member, expected };
    this.loads.delete(key);
    this.#holdClosures(key, []);
    for (const host of this.#unused(member.hosts)) {
      this.#expected.delete(host);
      this.loads.setHome(host, undefined);
    }
  }

  #expect(host: Host, home: number): void {
    const { loads } = this;
    const from = loads.homes().get(host);
    if (from === home) return;
    if (from !== undefined && from === this.#stored.get(listedHost(host)) && !this.#moves.has(host)) {
      const requests = loads.requestsOf(loads.routesReachedFrom([host]));
      loads.usageOn(from).total.take(requests);
      this.#moves.set(host, { from, requests });
    }
    this.#expected.set(host, home);
    loads.setHome(host, home);
  }

  /** Holds room for a new guard's closures, until the controller has reported on its fragment. */
  #holdClosures(key: string, closures: NeededClosure[]): void {
    for (const { balancer, requests } of this.#closures.get(key) ?? [])
      this.loads.usageOn(balancer).total.release(requests);
    for (const { balancer, requests } of closures) this.loads.usageOn(balancer).total.take(requests);
    if (closures.length > 0) this.#closures.set(key, closures);
    else this.#closures.delete(key);
  }

  #callOffMove(host: Host): void {
    this.#forget(host);
    this.loads.setHome(host, this.#stored.get(listedHost(host)));
  }

  #unused(hosts: Iterable<Host>): Host[] {
    return [...hosts].filter((host) => this.loads.membersOn(host).length === 0);
  }

  #dropUnused(hosts: Host[]): void {
    for (const host of this.#unused([...hosts, ...this.#moves.keys()])) {
      this.#forget(host);
      this.loads.setHome(host, undefined);
    }
  }

  #forget(host: Host): void {
    const move = this.#moves.get(host);
    if (move) this.loads.usageOn(move.from).total.release(move.requests);
    this.#moves.delete(host);
    this.#expected.delete(host);
  }
}

// Places a group's hosts on its several load balancers, as a step of the merge.
//
// A host stays on the load balancer that the status names. A new one goes to the first with room, and a further load
// balancer is used only if none that exists has any. A host moves only if it has outgrown its own, or must join another
// host of one of its fragments.
import type { BalancerStatus } from '../../group/status.ts';
import { type Host, isWildcard } from '../../routing/host.ts';
import type { ResourceRequest, Route, RouteClaim } from '../../routing/route.ts';
import type { Fragment } from '../fragment.ts';
import type { Candidate } from '../merge/candidates.ts';
import type { KeptFragment } from '../merge/kept-routes.ts';
import { Multimap } from '../multimap.ts';
import type { Policy } from '../policy.ts';
import { roomOf } from '../quota.ts';
import type { Estimates } from '../target/target.ts';
import { Usage } from '../usage.ts';
import { balancersInOrder, chooseHome, isMovableBy, roomByLimits, type RoomOn, shortageOf } from './choice.ts';
import { closureRequestsIn, neededClosures } from './closure-room.ts';
import { type Change, Loads, type Member, memberOf } from './loads.ts';
import { noHome } from './messages.ts';
import { listedHost, storedHomes } from './stored.ts';

export interface PlacementFacts {
  /** The group's `status.balancers`. */
  stored: BalancerStatus[];
  /** The numbers of the load balancers that exist, or that the status lists. */
  existing: ReadonlySet<number>;
  /** The load balancers that have rules for the route now. */
  liveOn: (route: RouteClaim) => number[];
  /** The home on which admission has counted a host that the status does not show there. */
  expectedHome: (host: Host) => number | undefined;
  /** Whether the fragment has changed since it was last reported on. */
  isPending: (key: string) => boolean;
  kept: KeptFragment[];
  estimates?: Estimates;
  /** Milliseconds since 1970. */
  now: number;
}

/** A host that has moved, and is still served at an old home. `until` is absent while its fragments show the old address. */
export interface Drain {
  host: Host;
  balancer: number;
  until?: number;
}

function byFragment(candidates: Candidate[]): Map<Fragment, Candidate[]> {
  const grouped = new Map<Fragment, Candidate[]>();
  for (const each of candidates) grouped.set(each.fragment, [...(grouped.get(each.fragment) ?? []), each]);
  return grouped;
}

const mayHaveClients = ({ addresses, isShadowed }: Fragment): boolean => addresses.length > 0 || isShadowed;

/**
 * Makes one placement. Call `addServed`, then `addNew`, and then `relieve`.
 *
 * Three bounds apply, from the tightest: `#comfortableRoom` steers a host that is free to go anywhere, `#room` decides
 * whether a route is served, and only `#limitsOn` makes a served host move.
 */
export class Placer {
  readonly loads: Loads;
  /** The drains that have begun, with those that have ended while the old home still has rules for the host. */
  drains: Drain[] = [];
  readonly #policy: Policy;
  readonly #facts: PlacementFacts;
  readonly #stored: Map<string, number>;
  readonly #inUse: Set<number>;
  readonly #fragments = new Map<string, Fragment>();
  readonly #servedHosts = new Set<Host>();
  /** The room within the target's limits. A route that finds none is left out. */
  readonly #room: RoomOn;
  /** What the fragments that have moved to other groups still use of each load balancer. */
  readonly #keptUse = new Map<number, Usage>();

  constructor(policy: Policy, facts: PlacementFacts) {
    const { estimates } = facts;
    this.#policy = policy;
    this.#facts = facts;
    this.#stored = storedHomes(facts.stored);
    this.#inUse = new Set([1, ...facts.existing]);
    this.#room = roomByLimits(policy, { countsDraining: false });
    const requestsOf = (route: RouteClaim): ResourceRequest[] => [
      ...route.resourceRequests,
      ...(estimates?.requests.get(route.resourceRequests) ?? []),
    ];
    this.loads = new Loads(
      [...policy.profile.baseline, ...(estimates?.baseline ?? [])],
      closureRequestsIn(policy),
      requestsOf,
    );
  }

  /** Puts each served route on its host's present home. */
  addServed(candidates: Candidate[]): void {
    const { loads } = this;
    for (const [fragment, own] of byFragment(candidates)) this.#setMember(fragment, own);
    for (const { route } of candidates) this.#servedHosts.add(route.match.host);
    const routesOn = new Multimap<Route>();
    const keptRoutes = this.#facts.kept.flatMap(({ fragment }) => fragment.routes);
    const routes = [...candidates.map(({ route }) => route), ...keptRoutes];
    for (const route of routes) routesOn.add(route.match.host, route);
    for (const host of new Set(routes.map(({ match }) => match.host)))
      if (host) this.#restore(host, routesOn.get(host));

    // A name that only DNS has, as in spec.tls, follows its fragment's routes.
    for (const { hosts } of this.#members()) {
      const home = loads.homes().get(hosts[0] ?? '') ?? 1;
      for (const host of hosts) if (!loads.homes().has(host)) loads.setHome(host, this.#storedHome(host) ?? home);
    }
    for (const { match, resourceRequests } of this.#facts.kept.flatMap((each) =>
      each.movedTo ? each.fragment.routes : [],
    )) {
      const home = loads.homes().get(match.host) ?? 1;
      this.#keptUse.set(home, (this.#keptUse.get(home) ?? new Usage()).take(resourceRequests));
    }
  }

  /** Finds room for routes that are not served yet, a fragment at a time. Leaves out those for which there is none. */
  addNew(candidates: Candidate[]): void {
    const expectedOf = ([{ routes }]: [Fragment, unknown]): number =>
      this.#facts.expectedHome(routes[0]?.match.host ?? '') ?? 0;
    for (const { route } of candidates) this.#holdRoomForClosures(route);
    // Admission has counted on each going to its expected home, so none may take an earlier home's room out of turn.
    for (const [fragment, own] of [...byFragment(candidates)].toSorted((a, b) => expectedOf(a) - expectedOf(b))) {
      const routes = [...(this.loads.member(fragment.key)?.routes ?? []), ...own.map(({ route }) => route)];
      const member = memberOf(fragment, routes);
      const newHosts = member.hosts.filter((host) => !this.loads.homes().has(host));
      for (const host of newHosts) this.loads.setHome(host, this.#storedHome(host));
      const change = this.loads.changeFor(member);
      const isOwn = isMovableBy(member.namespace, this.loads);
      const choice = {
        order: this.#orderFor(change),
        mayMove: (host: Host) => !this.#servedHosts.has(host) || isOwn(host),
      };
      const home = this.#chooseFor(change, choice);
      if (home === undefined) {
        const found = noHome(this.#policy, this.loads, change, { ...choice, roomOn: this.#room });
        for (const candidate of own) candidate.problems.push((candidate.leftOut = found));
        for (const host of newHosts) this.loads.setHome(host, undefined);
        continue;
      }
      this.#moveTo(home, change.hosts, fragment);
      this.#fragments.set(fragment.key, fragment);
      this.loads.set(member);
    }
  }

  /**
   * Moves hosts off each load balancer that its served routes have outgrown, or that the group may no longer have, and
   * joins the hosts that a served fragment has tied together. A host for which there is no better place stays.
   */
  relieve(): void {
    const { loads } = this;
    for (const { key, hosts } of this.#members()) {
      if (new Set(hosts.map((host) => loads.homes().get(host))).size > 1) this.#tryToMove(loads.hostsTiedTo(hosts));
      else if (this.#isExpectedToMove(key, hosts))
        this.#tryToMove(loads.hostsTiedTo(hosts), loads.homes().get(hosts[0] ?? ''));
    }
    for (const balancer of [...this.#inUse].toSorted((a, b) => a - b)) {
      if (balancer > (this.#policy.profile.maxBalancers ?? 1)) {
        for (const hosts of this.#tiedHostsOn(balancer)) this.#tryToMove(hosts, balancer);
      } else {
        for (const [resource, limit] of this.#limitsOn(balancer)) this.#relieveOf(resource, limit, balancer);
      }
    }
  }

  #members(): Member[] {
    return [...this.#fragments.keys()].flatMap((key) => this.loads.member(key) ?? []);
  }

  /** Whether admission has let a served route grow on the understanding that its host moves, as it still must. */
  #isExpectedToMove(key: string, [host = '']: Host[]): boolean {
    const home = this.loads.homes().get(host);
    if (home === undefined || (this.#facts.expectedHome(host) ?? home) === home) return false;
    const { resident } = this.loads.usageOn(home);
    return this.#facts.isPending(key) && this.#room(home).some(([resource, room]) => resident.used(resource) > room);
  }

  #holdRoomForClosures(route: Route): void {
    const { host } = route.match;
    const home = this.#facts.expectedHome(host) ?? this.loads.homes().get(host);
    if (home === undefined) return;
    for (const { balancer, requests } of neededClosures(this.#policy, this.loads, [route], home))
      this.loads.usageOn(balancer).total.take(requests);
  }

  #setMember(fragment: Fragment, candidates: Candidate[]): void {
    const routes = candidates.map(({ route }) => route);
    this.#fragments.set(fragment.key, fragment);
    this.loads.set(memberOf(fragment, routes));
  }

  #storedHome(host: Host): number | undefined {
    return this.#stored.get(listedHost(host));
  }

  /** Finds a served host's home and drains. The rules decide where the status, as after a restore, does not match them. */
  #restore(host: Host, routes: Route[]): void {
    const { stored, liveOn, expectedHome, now } = this.#facts;
    const live = [...new Set(routes.flatMap(liveOn))].toSorted((a, b) => a - b);
    const recordOn = (balancer: number) =>
      stored.find(({ number }) => number === balancer)?.draining?.find((each) => each.host === listedHost(host));
    // A wildcard has rules wherever it is repeated, so those say nothing of its home.
    const unrecorded = isWildcard(host) ? [] : live.filter((balancer) => !recordOn(balancer));
    const storedHome = this.#storedHome(host);
    const isStoredRight = storedHome !== undefined && (live.includes(storedHome) || unrecorded.length === 0);
    const home = isStoredRight ? storedHome : (unrecorded[0] ?? live[0] ?? expectedHome(host) ?? 1);
    this.loads.setHome(host, home);
    this.#inUse.add(home);
    for (const balancer of live.filter((each) => each !== home && (recordOn(each) ?? unrecorded.includes(each)))) {
      const until = Date.parse(recordOn(balancer)?.until ?? '') || undefined;
      if ((until ?? Infinity) > now) this.#holdRoom(host, balancer);
      // A wildcard's rules may stay for a host under it, so its drain does not wait for them to go.
      else if (isWildcard(host)) continue;
      this.drains.push({ host, balancer, until });
    }
  }

  /** Counts the rules that a host keeps on a load balancer which it leaves. */
  #holdRoom(host: Host, balancer: number): void {
    const live = this.loads.routesReachedFrom([host]).filter((route) => this.#facts.liveOn(route).includes(balancer));
    this.loads.usageOn(balancer).total.take(this.loads.requestsOf(live));
  }

  /** `cause` is the fragment whose new routes make the hosts move. It may have none of its old ones left. */
  #moveTo(home: number, hosts: Host[], cause?: Fragment): void {
    for (const host of hosts) {
      const from = this.loads.homes().get(host);
      if (from === home) continue;
      this.drains = this.drains.filter((drain) => drain.host !== host || drain.balancer !== home);
      if (from !== undefined && (this.#hasClients(host) || (cause && mayHaveClients(cause)))) {
        this.#holdRoom(host, from);
        this.drains.push({ host, balancer: from });
      }
      this.loads.setHome(host, home);
    }
    this.#inUse.add(home);
  }

  /** Whether DNS may point at the host's present home. */
  #hasClients(host: Host): boolean {
    const fragments = this.loads.membersOn(host).flatMap(({ key }) => this.#fragments.get(key) ?? []);
    const isKept = this.#facts.kept.some(({ fragment }) => fragment.routes.some(({ match }) => match.host === host));
    return isKept || fragments.some(mayHaveClients);
  }

  #orderFor({ hosts: [host = ''] }: Change): number[] {
    const order = balancersInOrder(this.#policy, (balancer) => this.#inUse.has(balancer));
    const expected = order.filter((each) => each === this.#facts.expectedHome(host));
    return [...expected, ...order];
  }

  /** The room that also leaves enough for estimated use, and for fragments that drain from the group. */
  readonly #comfortableRoom: RoomOn = (balancer) => [
    ...this.#room(balancer).map(([resource, room]): [string, number] => [
      resource,
      room - (this.#keptUse.get(balancer)?.used(resource) ?? 0),
    ]),
    ...Object.entries(this.#facts.estimates?.limits ?? {}),
  ];

  #chooseFor(change: Change, choice: { order: number[]; mayMove: (host: Host) => boolean }): number | undefined {
    const withinLimits = chooseHome(this.loads, change, { ...choice, roomOn: this.#room });
    const stays = change.hosts.some((host) => this.loads.homes().get(host) === withinLimits);
    // An estimate may steer new hosts, but `relieve` decides whether it moves any.
    if (withinLimits === undefined || stays) return withinLimits;
    return chooseHome(this.loads, change, { ...choice, roomOn: this.#comfortableRoom }) ?? withinLimits;
  }

  /** What AWS itself would refuse to exceed, with nothing kept spare. */
  #limitsOn(balancer: number): [string, number][] {
    const { limits } = this.#policy.profile;
    const ofTarget = Object.entries(limits).map(([resource, { spare = 0 }]): [string, number] => {
      const { limit, foreign } = roomOf(this.#policy, resource, balancer);
      return [resource, limit + spare - foreign];
    });
    return [...ofTarget, ...Object.entries(this.#facts.estimates?.limits ?? {})];
  }

  /** The hosts on the load balancer, in the sets that can only move together. */
  #tiedHostsOn(balancer: number): Host[][] {
    const { loads } = this;
    const left = new Set([...loads.homes()].flatMap(([host, home]) => (home === balancer ? host : [])));
    const sets: Host[][] = [];
    for (const host of left) {
      const tied = loads.hostsTiedTo([host]);
      for (const each of tied) left.delete(each);
      if (loads.membersOn(host).length > 0) sets.push(tied);
    }
    return sets;
  }

  /** Moves first the hosts whose fragments have just changed, and then those that use the most. */
  #relieveOf(resource: string, limit: number, balancer: number): void {
    const { loads } = this;
    const isOver = (): boolean => loads.usageOn(balancer).resident.used(resource) > limit;
    if (!isOver()) return;
    const sets = this.#tiedHostsOn(balancer).map((hosts) => {
      const members = hosts.flatMap((host) => loads.membersOn(host));
      const use = Usage.of(loads.requestsOf(members.flatMap(({ routes }) => routes))).used(resource);
      return { hosts, use, isPending: Number(members.some(({ key }) => this.#facts.isPending(key))) };
    });
    // Moving all the others away would not help a host that is too large by itself.
    if (sets.some(({ use }) => use > limit)) return;
    for (const { hosts, use } of sets.toSorted((a, b) => b.isPending - a.isPending || b.use - a.use)) {
      if (use > 0 && isOver()) this.#tryToMove(hosts, balancer);
    }
  }

  #tryToMove(hosts: Host[], awayFrom?: number): void {
    const change = { hosts, added: [], removed: [] };
    const present = hosts.flatMap((host) => this.loads.homes().get(host) ?? []).toSorted((a, b) => a - b);
    const home = [...new Set([...present, ...this.#orderFor(change)])].find(
      (each) => each !== awayFrom && !shortageOf(this.loads, change, each, this.#comfortableRoom),
    );
    if (home !== undefined) this.#moveTo(home, hosts);
  }
}

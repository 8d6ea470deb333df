// Counts what each of a group's load balancers holds, given which hosts live on which.
//
// A host lives on one load balancer, its home, because DNS sends all its requests there. Those requests can fall through
// to a wildcard host or to a rule with no host, so such routes are repeated on each load balancer that they can reach.
import { coveringWildcard, type Host, isWildcard } from '../../routing/host.ts';
import type { ResourceRequest, RouteClaim } from '../../routing/route.ts';
import type { Fragment } from '../fragment.ts';
import { Multimap } from '../multimap.ts';
import { Usage } from '../usage.ts';
import { matchesOverlap } from '../../routing/match.ts';

/** A fragment, as placement sees it. It has one address, so all its `hosts` must have one home. */
export interface Member {
  key: string;
  namespace: string;
  /** The hosts for which DNS gives the fragment's address. */
  hosts: Host[];
  routes: readonly RouteClaim[];
}

export function memberOf({ key, ref, dns }: Fragment, routes: readonly RouteClaim[]): Member {
  const names = routes.length > 0 ? (dns?.names ?? []).filter((name) => !name.isCertificateWildcard) : [];
  const hosts = new Set([...routes.map(({ match }) => match.host), ...names.map(({ host }) => host)]);
  hosts.delete('');
  return { key, namespace: ref.namespace, hosts: [...hosts], routes };
}

/** A write of one member, or a move with no write. `hosts` are all those that must then have one home. */
export interface Change {
  hosts: Host[];
  added: readonly RouteClaim[];
  removed: readonly RouteClaim[];
}

const costOf = ({ key, resourceRequests }: RouteClaim): string => JSON.stringify([key, resourceRequests]);

/** The routes that an earlier version of their fragment did not have, or had at another cost. */
export function newOrCostlier<T extends RouteClaim>(routes: readonly T[], earlier: readonly RouteClaim[]): T[] {
  const known = new Set(earlier.map(costOf));
  return routes.filter((route) => !known.has(costOf(route)));
}

/** The named hosts whose routes a request for this host can reach. */
export function hostsReachedFrom(host: Host): Host[] {
  const wildcard = coveringWildcard(host);
  return wildcard ? [host, wildcard] : [host];
}

export const isWide = ({ match: { host } }: RouteClaim): boolean => host === '' || isWildcard(host);

interface Load {
  /** What the hosts that live here use. */
  resident: Usage;
  /** The same, with what hosts that have moved away still use. */
  total: Usage;
  /** For each host that requests can reach here, from how many resident hosts they can. */
  reach: Map<Host, number>;
}

/** Load balancers are numbered from 1. The counts are updated as members and homes change. */
export class Loads {
  readonly #baseline: ResourceRequest[];
  readonly #requestsOf: (route: RouteClaim) => ResourceRequest[];
  readonly #closureRequestsOf: (route: RouteClaim) => ResourceRequest[];
  /** The guarded routes, by namespace. */
  readonly #guardsOf = new Multimap<RouteClaim>();
  readonly #members = new Map<string, Member>();
  readonly #membersOn = new Multimap<Member>();
  readonly #routesOn = new Multimap<RouteClaim>();
  readonly #homes = new Map<Host, number>();
  readonly #loads = new Map<number, Load>();

  /** `closureRequestsOf` gives nothing for a route with no guard. */
  constructor(
    baseline: ResourceRequest[],
    closureRequestsOf: (route: RouteClaim) => ResourceRequest[],
    requestsOf = (route: RouteClaim) => route.resourceRequests,
  ) {
    this.#baseline = baseline;
    this.#closureRequestsOf = closureRequestsOf;
    this.#requestsOf = requestsOf;
  }

  member(key: string): Member | undefined {
    return this.#members.get(key);
  }

  membersOn(host: Host): Member[] {
    return this.#membersOn.get(host);
  }

  homes(): ReadonlyMap<Host, number> {
    return this.#homes;
  }

  usageOn(balancer: number): Pick<Load, 'resident' | 'total'> {
    return this.#loadOf(balancer);
  }

  /** The load balancers in use that have this host's routes. */
  balancersReaching(host: Host): number[] {
    return [...this.#loads].filter(([, { reach }]) => reach.has(host)).map(([balancer]) => balancer);
  }

  /** The routes that requests for these hosts can reach, apart from those with no host. */
  routesReachedFrom(hosts: Host[]): RouteClaim[] {
    return [...new Set(hosts.flatMap(hostsReachedFrom))].flatMap((host) => this.#routesOn.get(host));
  }

  requestsOf(routes: readonly RouteClaim[]): ResourceRequest[] {
    return routes.flatMap((route) => this.#requestsOf(route));
  }

  /** Adds the member, in place of any that has its key. */
  set(member: Member): void {
    this.delete(member.key);
    this.#members.set(member.key, member);
    for (const host of member.hosts) this.#membersOn.add(host, member);
    for (const route of member.routes) {
      this.#routesOn.add(route.match.host, route);
      if (this.#closureRequestsOf(route).length > 0) this.#guardsOf.add(route.namespace, route);
      for (const load of this.#loads.values()) if (load.reach.has(route.match.host)) this.#count(load, [route], 'take');
    }
  }

  delete(key: string): void {
    const member = this.#members.get(key);
    if (!member) return;
    this.#members.delete(key);
    for (const host of member.hosts) this.#membersOn.delete(host, member);
    for (const route of member.routes) {
      this.#routesOn.delete(route.match.host, route);
      this.#guardsOf.delete(route.namespace, route);
      for (const load of this.#loads.values())
        if (load.reach.has(route.match.host)) this.#count(load, [route], 'release');
    }
  }

  setHome(host: Host, balancer: number | undefined): void {
    const before = this.#homes.get(host);
    if (before === balancer) return;
    if (before !== undefined) this.#changeReach(this.#loadOf(before), host, -1);
    if (balancer === undefined) this.#homes.delete(host);
    else {
      this.#changeReach(this.#loadOf(balancer), host, 1);
      this.#homes.set(host, balancer);
    }
  }

  /** The hosts that must have one home with these, because members name them together. The member `except` is ignored. */
  hostsTiedTo(hosts: Host[], except?: string): Host[] {
    const tied = new Set(hosts);
    const visited = new Set([except]);
    for (const host of tied) {
      for (const member of this.#membersOn.get(host)) {
        if (!visited.has(member.key)) for (const other of member.hosts) tied.add(other);
        visited.add(member.key);
      }
    }
    return [...tied];
  }

  changeFor(member: Member): Change {
    const removed = this.#members.get(member.key)?.routes ?? [];
    return { hosts: this.hostsTiedTo(member.hosts, member.key), added: member.routes, removed };
  }

  /** What each load balancer that the change adds to would use, if the change's hosts lived on `home`. */
  usageAfter({ hosts, added, removed }: Change, home: number): Map<number, Usage> {
    const arriving = new Set(hosts.flatMap(hostsReachedFrom).filter((host) => !this.#loadOf(home).reach.has(host)));
    const after = new Map<number, Usage>();
    for (const balancer of new Set([home, ...(added.some(isWide) ? this.#loads.keys() : [])])) {
      const { total, reach } = this.#loadOf(balancer);
      const leaving = hosts.filter((host) => this.#homes.get(host) === balancer).flatMap(hostsReachedFrom);
      const isHere = ({ match: { host } }: RouteClaim): boolean =>
        balancer === home
          ? reach.has(host) || arriving.has(host)
          : (reach.get(host) ?? 0) > leaving.filter((each) => each === host).length;
      const gained = balancer === home ? [...arriving].flatMap((host) => this.#routesOn.get(host)) : [];
      const usage = new Usage(total).take(this.requestsOf([...gained, ...added.filter(isHere)]));
      const wasEmpty = balancer === home && reach.size === 1;
      const isNew = (route: RouteClaim): boolean => isHere(route) && !removed.some(({ key }) => key === route.key);
      const coming = [...gained, ...added.filter(isNew), ...(wasEmpty ? this.#routesOn.get('') : [])];
      usage.take(this.#closuresUnder(coming.filter(isWide), isHere));
      after.set(balancer, usage.release(this.requestsOf(removed.filter(isHere))));
    }
    return after;
  }

  /** What it takes to close, in front of these wide routes, the guarded routes that live on other load balancers. */
  #closuresUnder(wide: RouteClaim[], isHere: (route: RouteClaim) => boolean): ResourceRequest[] {
    const exposed = wide.flatMap(({ namespace, match }) =>
      this.#guardsOf.get(namespace).filter((guard) => !isHere(guard) && matchesOverlap(match, guard.match)),
    );
    return [...new Set(exposed)].flatMap((guard) => this.#closureRequestsOf(guard));
  }

  #loadOf(balancer: number): Load {
    const known = this.#loads.get(balancer);
    if (known) return known;
    const load = { resident: Usage.of(this.#baseline), total: Usage.of(this.#baseline), reach: new Map([['', 1]]) };
    this.#count(load, this.#routesOn.get(''), 'take');
    this.#loads.set(balancer, load);
    return load;
  }

  #changeReach(load: Load, from: Host, by: 1 | -1): void {
    for (const host of hostsReachedFrom(from)) {
      const count = (load.reach.get(host) ?? 0) + by;
      if (count > 0) load.reach.set(host, count);
      else load.reach.delete(host);
      if (count === (by > 0 ? 1 : 0)) this.#count(load, this.#routesOn.get(host), by > 0 ? 'take' : 'release');
    }
  }

  #count({ resident, total }: Load, routes: RouteClaim[], how: 'take' | 'release'): void {
    const requests = this.requestsOf(routes);
    resident[how](requests);
    total[how](requests);
  }
}

// Finds the routes of other namespaces that conflict with a route. sharing.ts decides for one pair, and this file
// searches an index for the pairs.
import type { Meter } from '../routing/meter.ts';
import type { Search } from '../routing/path-index.ts';
import type { RouteIndex } from '../routing/route-index.ts';
import { isSameRoute, type RouteClaim } from '../routing/route.ts';
import type { Policy } from './policy.ts';
import { type ClashOptions, type Conflict, type ConflictCode, conflictCodeOf } from './sharing.ts';

/** Searches one index, which must not change meanwhile. Once the meter in `options` is spent, it finds nothing more. */
export class ConflictFinder {
  readonly #policy: Policy;
  readonly #index: RouteIndex<RouteClaim>;
  readonly #meter: Meter | undefined;
  readonly #options: ClashOptions;
  readonly #reservationByRoute = new Map<RouteClaim, string>();
  /** Remembers, under `sharing: Host`, that a host is free for a namespace under these reservations. */
  readonly #freeHosts = new Map<string, Set<string>>();

  constructor(policy: Policy, index: RouteIndex<RouteClaim>, options: ClashOptions = {}) {
    this.#policy = policy;
    this.#index = index;
    this.#meter = options.meter;
    this.#options = options;
  }

  /** Finds a holder that refuses this route and that `accepts` takes: one with the same match, or else the nearest. */
  conflict(route: RouteClaim, accepts: (holder: RouteClaim) => boolean = () => true): Conflict | undefined {
    if (this.#meter?.spent) return undefined;
    const { match } = route;
    const sameHost = this.#index.sameHost(match);
    const acrossWildcard = this.#index.acrossWildcard(match);
    if (!sameHost && !acrossWildcard) return undefined;
    const { sharing } = this.#policy.group.spec;
    const search = this.#search(route, (code, other) => code !== 'Overlap' && accepts(other));
    const sameMatch = sameHost?.findAt(match.path, {
      ...search,
      test: (other) => isSameRoute(route, other) && search.test(other),
    });
    if (sameMatch || sharing === 'Route') return this.#conflictWith(route, sameMatch);
    if (sharing === 'Host') return this.#conflictWith(route, this.#holderOfHost(route, search));
    const findIn = (routes: typeof sameHost) =>
      routes?.findAround(match.path, search) ?? routes?.findInside(match.path, search);
    return this.#conflictWith(route, findIn(sameHost) ?? findIn(acrossWildcard));
  }

  /** Finds a route of another namespace that shares requests with this one in a way that the group permits. */
  overlap(route: RouteClaim): Conflict | undefined {
    if (this.#meter?.spent) return undefined;
    const { match } = route;
    const index = this.#index;
    for (const routes of [index.sameHost(match), index.acrossWildcard(match), index.acrossHostless(match)]) {
      if (!routes) continue;
      const search = this.#search(route, (code) => code === 'Overlap');
      const holder = routes.findAround(match.path, search) ?? routes.findInside(match.path, search);
      if (holder) return this.#conflictWith(route, holder);
    }
    return undefined;
  }

  /** Finds the same match in another fragment of the route's own namespace. */
  duplicate(route: RouteClaim): RouteClaim | undefined {
    const { match, namespace, name } = route;
    if (this.#meter?.spent) return undefined;
    return this.#index.sameHost(match)?.findAt(match.path, {
      test: (other) => isSameRoute(route, other) && other.namespace === namespace && other.name !== name,
      meter: this.#meter,
    });
  }

  #holderOfHost(route: RouteClaim, search: Search<RouteClaim>): RouteClaim | undefined {
    const { match, namespace } = route;
    if (match.fallback) return undefined;
    const key = `${match.host} ${namespace}`;
    const free = this.#freeHosts.get(key) ?? new Set();
    if (free.has(this.#reservationOf(route))) return undefined;
    const routes = this.#index.sameHost(match);
    const holder =
      routes?.findAround(match.path, search) ?? routes?.find(search) ?? this.#index.acrossWildcard(match)?.find(search);
    if (!holder) this.#freeHosts.set(key, free.add(this.#reservationOf(route)));
    return holder;
  }

  #search(route: RouteClaim, wanted: (code: ConflictCode, other: RouteClaim) => boolean): Search<RouteClaim> {
    const meter = this.#meter;
    const test = (other: RouteClaim): boolean => {
      if (meter?.spent) return true;
      const code = conflictCodeOf(this.#policy.group.spec.sharing, route, other, this.#options);
      // Routes under different reservations never conflict: that is how a path is delegated.
      return code !== undefined && wanted(code, other) && this.#reservationOf(other) === this.#reservationOf(route);
    };
    return { test, except: route.namespace, meter };
  }

  #conflictWith(route: RouteClaim, holder: RouteClaim | undefined): Conflict | undefined {
    if (!holder || this.#meter?.spent) return undefined;
    const code = conflictCodeOf(this.#policy.group.spec.sharing, route, holder, { serves: this.#options.serves });
    // The message will say which path contains the other. With a glob, finding that out can cost the product of their
    // lengths.
    const mine = route.match.path;
    const theirs = holder.match.path;
    if (code === 'PathOverlap' && (mine.kind === 'glob' || theirs.kind === 'glob')) {
      this.#meter?.spend(mine.value.length * theirs.value.length);
    }
    return code && { code, holder };
  }

  /** The id of the reservation that governs the route, or the empty string if none does. */
  #reservationOf(route: RouteClaim): string {
    const id = this.#reservationByRoute.get(route) ?? this.#policy.reservations.governing(route.match)?.id ?? '';
    this.#reservationByRoute.set(route, id);
    return id;
  }
}

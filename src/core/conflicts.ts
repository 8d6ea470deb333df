// Finds the routes of other namespaces that conflict with a route. sharing.ts decides for one pair, and this file
// searches an index for the pairs.
import type { Meter } from '../routing/meter.ts';
import type { PathIndex, Search } from '../routing/path-index.ts';
import type { RouteIndex } from '../routing/route-index.ts';
import { isSameRoute, keyOf, type RouteClaim } from '../routing/route.ts';
import type { Policy } from './policy.ts';
import { type ClashOptions, type Conflict, type ConflictCode, conflictCodeOf, defeatReservations } from './sharing.ts';

type Routes = PathIndex<RouteClaim> | undefined;

/** Gives what `find` finds in the first of these sets of routes that has anything. */
function firstIn(sets: Routes[], find: (routes: PathIndex<RouteClaim>) => RouteClaim | undefined) {
  for (const routes of sets) {
    const found = routes && find(routes);
    if (found) return found;
  }
  return undefined;
}

const nearestIn = (sets: Routes[], { match }: RouteClaim, search: Search<RouteClaim>): RouteClaim | undefined =>
  firstIn(sets, (routes) => routes.findAround(match.path, search) ?? routes.findInside(match.path, search));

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
    const across = this.#index.acrossWildcards(match);
    // Braid tries a rule with no host last, but another controller may not.
    const hostless = route.rank && this.#index.acrossHostless(match);
    if (!sameHost && across.length === 0 && !hostless) return undefined;
    const { sharing } = this.#policy.group.spec;
    const search = this.#search(route, (code, other) => code !== 'Overlap' && accepts(other));
    const test = (other: RouteClaim): boolean => isSameRoute(route, other) && search.test(other);
    // An Ingress and an HTTPRoute can write the same wildcard host, and be filed under two.
    const sameMatch = firstIn(route.rank ? [sameHost, ...across] : [sameHost], (routes) =>
      routes.findAt(match.path, { ...search, test }),
    );
    const holder = sameMatch ?? (route.hostWideKeys ? sameHost : this.#index.hostWide(match))?.find(search);
    if (holder || sharing === 'Route' || route.isCanary) return this.#conflictWith(route, holder);
    const onHost =
      sharing === 'Host'
        ? this.#holderOfHost(route, search)
        : (nearestIn([sameHost, ...across], route, search) ??
          firstIn(route.hidesWiderHosts ? across : [], (routes) => routes.find(search)));
    return this.#conflictWith(route, onHost ?? nearestIn([hostless], route, search));
  }

  /** Finds a route of another namespace that shares requests with this one in a way that the group permits. */
  overlap(route: RouteClaim): Conflict | undefined {
    if (this.#meter?.spent) return undefined;
    const { match } = route;
    const index = this.#index;
    const sets = [index.sameHost(match), ...index.acrossWildcards(match), index.acrossHostless(match)];
    const search = this.#search(route, (code) => code === 'Overlap');
    return this.#conflictWith(route, nearestIn(sets, route, search));
  }

  /** Finds the same match in another fragment of the route's own namespace. */
  duplicate(route: RouteClaim): RouteClaim | undefined {
    const { match, namespace } = route;
    if (this.#meter?.spent) return undefined;
    return this.#index.sameHost(match)?.findAt(match.path, {
      test: (other) => isSameRoute(route, other) && other.namespace === namespace && keyOf(other) !== keyOf(route),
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
      routes?.findAround(match.path, search) ??
      firstIn([routes, ...this.#index.acrossWildcards(match)], (each) => each.find(search));
    // Which holders stand in the way of a ranked route depends on more than its host.
    if (!holder && !route.rank) this.#freeHosts.set(key, free.add(this.#reservationOf(route)));
    return holder;
  }

  #search(route: RouteClaim, wanted: (code: ConflictCode, other: RouteClaim) => boolean): Search<RouteClaim> {
    const meter = this.#meter;
    const test = (other: RouteClaim): boolean => {
      if (meter?.spent) return true;
      const code = conflictCodeOf(this.#policy.group.spec.sharing, route, other, this.#options);
      if (code === undefined || !wanted(code, other)) return false;
      // Routes under different reservations do not conflict: that is how a path is delegated.
      if (this.#reservationOf(other) === this.#reservationOf(route)) return true;
      return route.rank !== undefined && (code === 'RouteTaken' || defeatReservations(route, other, this.#options));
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

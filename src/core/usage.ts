// Counts what a group's routes use of each namespace's quota and of the target's limits.
import type { ResourceRequest, RouteClaim } from '../routing/route.ts';
import { Counters } from './counters.ts';

/** A certificate for a name and its wildcard, or a renewal beside a retry, needs two challenges at once. */
const FREE_SOLVERS_PER_HOST = 2;

/** Stands for the group itself, as the user of resources that no namespace asked for. */
const NO_NAMESPACE = '';
/** Stands for the target, on which a thing that several namespaces need counts once. */
const ALL_NAMESPACES = '*';

/** A namespace's routes that have the same key count once against its quota. */
export const quotaKeyOf = ({ addressKey, key }: RouteClaim): string => addressKey ?? key;

type Table =
  /** In the rows `routes` and `challenges`, each namespace's total. */
  | 'totals'
  /** By namespace and `quotaKeyOf`, how many routes have that key. */
  | 'matches'
  /** By namespace and host, the routes of each sort. */
  | 'plain'
  | 'solvers'
  | 'canaries'
  | 'primaries'
  /** By resource and namespace, the amount that is used. The column `ALL_NAMESPACES` has the target's. */
  | 'used'
  /** By `USER RESOURCE AMOUNT` and a request's key, how many such requests there are. */
  | 'requests';

/**
 * The counts are updated as routes come and go. A `Usage` made over a `base` starts from its counts and never changes
 * them, so asking what a change would use costs only as much as that change.
 */
export class Usage {
  readonly #counters: Counters<Table>;

  constructor(base?: Usage) {
    this.#counters = new Counters(base && base.#counters);
  }

  /** The usage of a group that has no fragments. */
  static of(baseline: ResourceRequest[]): Usage {
    return new Usage().take(baseline);
  }

  /** Counts resources that no route requests: the group's own, or those of a namespace's closures. */
  take(requests: ResourceRequest[], namespace = NO_NAMESPACE): this {
    this.#countRequests(namespace, requests, 1);
    return this;
  }

  /** Undoes a `take` for the group itself. */
  release(requests: ResourceRequest[]): this {
    this.#countRequests(NO_NAMESPACE, requests, -1);
    return this;
  }

  /** How many of the namespace's routes count against its quota. */
  routes(namespace: string): number {
    return this.#counters.get('totals', 'routes', namespace);
  }

  /** How many of the namespace's routes are cert-manager's HTTP-01 challenges. */
  challenges(namespace: string): number {
    return this.#counters.get('totals', 'challenges', namespace);
  }

  used(resource: string): number {
    return this.usedBy(ALL_NAMESPACES, resource);
  }

  usedBy(namespace: string, resource: string): number {
    return this.#counters.get('used', resource, namespace);
  }

  /** The namespaces that have routes, here or in the base. */
  namespaces(): Set<string> {
    return this.#counters.columns('totals', 'routes');
  }

  /** Whether the namespace has a route on this host, apart from challenges, and from canaries, which serve nothing alone. */
  serves(namespace: string, host: string): boolean {
    const has = (table: Table): boolean => this.#counters.get(table, namespace, host) > 0;
    return has(has('canaries') ? 'primaries' : 'plain');
  }

  add(routes: Iterable<RouteClaim>): this {
    for (const route of routes) this.#countRoute(route, 1);
    return this;
  }

  /** Takes over what has been added to a `Usage` made over this one, and to those between the two. */
  absorb(change: Usage): void {
    this.#counters.absorb(change.#counters);
  }

  remove(routes: Iterable<RouteClaim>): this {
    for (const route of routes) this.#countRoute(route, -1);
    return this;
  }

  #countRoute(route: RouteClaim, by: 1 | -1): void {
    const { namespace, match, solver, resourceRequests } = route;
    const counters = this.#counters;
    if (this.#reference('matches', namespace, quotaKeyOf(route), by)) {
      const before = this.#quotaUseOn(namespace, match.host);
      counters.increase(solver ? 'solvers' : 'plain', namespace, match.host, by);
      if (solver) counters.increase('totals', 'challenges', namespace, by);
      counters.increase('totals', 'routes', namespace, this.#quotaUseOn(namespace, match.host) - before);
    }
    if ((route.rank ?? route.isCanary ?? route.hidesWiderHosts) && !solver)
      counters.increase(route.isCanary ? 'canaries' : 'primaries', namespace, match.host, by);
    this.#countRequests(namespace, resourceRequests, by);
  }

  /** A thing that several namespaces need counts once for the target, and once for each of them. */
  #countRequests(namespace: string, requests: ResourceRequest[], by: 1 | -1): void {
    for (const request of requests) {
      if (this.#countRequest(namespace, request, by)) this.#countRequest(ALL_NAMESPACES, request, by);
    }
  }

  /** Tells whether the request was the user's first for this thing, or the last. */
  #countRequest(user: string, { resource, amount, key }: ResourceRequest, by: 1 | -1): boolean {
    const changesUse = this.#reference('requests', [user, resource, amount].join(' '), key, by);
    if (changesUse) this.#counters.increase('used', resource, user, by * amount);
    return changesUse;
  }

  /**
   * How many of a namespace's routes on one host count against its quota. Beside a plain route, a few challenges are
   * free.
   */
  #quotaUseOn(namespace: string, host: string): number {
    const plain = this.#counters.get('plain', namespace, host);
    const solvers = this.#counters.get('solvers', namespace, host);
    return plain + Math.max(0, solvers - (plain > 0 ? FREE_SOLVERS_PER_HOST : 0));
  }

  /** Changes a reference count, and tells whether that was the first reference added or the last removed. */
  #reference(table: Table, row: string, column: string, by: 1 | -1): boolean {
    this.#counters.increase(table, row, column, by);
    return this.#counters.get(table, row, column) === (by > 0 ? 1 : 0);
  }
}

// Counts what a group's routes use of each namespace's quota and of the target's limits.
import type { ResourceRequest, RouteClaim } from '../routing/route.ts';

/** A certificate for a name and its wildcard, or a renewal beside a retry, needs two challenges at once. */
const FREE_SOLVERS_PER_HOST = 2;

/** Stands for the group itself, as the user of resources that no namespace asked for. */
const NO_NAMESPACE = '';

/** Builds a counter's name. V8 stores a joined string flat, but one from a template as a tree three times as large. */
const counterName = (...parts: (string | number)[]): string => parts.join(' ');

/** A namespace's routes that have the same key count once against its quota. */
export const quotaKeyOf = ({ addressKey, key }: RouteClaim): string => addressKey ?? key;

/**
 * The counts are updated as routes come and go. A `Usage` made over a `base` starts from its counts and never changes
 * them, so asking what a change would use costs only as much as that change.
 */
export class Usage {
  readonly #counts = new Map<string, number>();
  readonly #namespaces = new Set<string>();
  readonly #base: Usage | undefined;

  constructor(base?: Usage) {
    this.#base = base;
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
    return this.#get(`routes ${namespace}`);
  }

  /** How many of the namespace's routes are cert-manager's HTTP-01 challenges. */
  challenges(namespace: string): number {
    return this.#get(`challenges ${namespace}`);
  }

  used(resource: string): number {
    return this.#get(`used ${resource}`);
  }

  usedBy(namespace: string, resource: string): number {
    return this.#get(`used ${resource} ${namespace}`);
  }

  /** The namespaces that have routes, here or in the base. */
  namespaces(): Set<string> {
    return new Set([...(this.#base?.namespaces() ?? []), ...this.#namespaces]);
  }

  /** Whether the namespace has a route on this host, apart from challenges, and from canaries, which serve nothing alone. */
  serves(namespace: string, host: string): boolean {
    if (this.#get(`canaries ${namespace} ${host}`) > 0) return this.#get(`primaries ${namespace} ${host}`) > 0;
    return this.#get(`plain ${namespace} ${host}`) > 0;
  }

  add(routes: Iterable<RouteClaim>): this {
    for (const route of routes) this.#countRoute(route, 1);
    return this;
  }

  /** Takes over what has been added to a `Usage` made over this one, and to those between the two. */
  absorb(change: Usage): void {
    for (let layer: Usage | undefined = change; layer && layer !== this; layer = layer.#base) {
      for (const [name, count] of layer.#counts) this.#increase(name, count);
      for (const namespace of layer.#namespaces) this.#namespaces.add(namespace);
    }
  }

  remove(routes: Iterable<RouteClaim>): this {
    for (const route of routes) this.#countRoute(route, -1);
    return this;
  }

  #countRoute(route: RouteClaim, by: 1 | -1): void {
    const { namespace, match, solver, resourceRequests } = route;
    if (this.#reference(counterName('match', namespace, quotaKeyOf(route)), by)) {
      const namespaceAndHost = `${namespace} ${match.host}`;
      const before = this.#quotaUseOn(namespaceAndHost);
      this.#increase(counterName(solver ? 'solvers' : 'plain', namespaceAndHost), by);
      if (solver) this.#increase(`challenges ${namespace}`, by);
      this.#increase(`routes ${namespace}`, this.#quotaUseOn(namespaceAndHost) - before);
      this.#namespaces[this.routes(namespace) > 0 ? 'add' : 'delete'](namespace);
    }
    if ((route.rank ?? route.isCanary ?? route.hidesWiderHosts) && !solver)
      this.#increase(counterName(route.isCanary ? 'canaries' : 'primaries', namespace, match.host), by);
    this.#countRequests(namespace, resourceRequests, by);
  }

  /** A thing that several namespaces need counts once for the target, and once for each of them. */
  #countRequests(namespace: string, requests: ResourceRequest[], by: 1 | -1): void {
    for (const { resource, amount, key } of requests) {
      if (!this.#reference(counterName('request', namespace, resource, amount, key), by)) continue;
      this.#increase(counterName('used', resource, namespace), by * amount);
      if (this.#reference(counterName('shared', resource, amount, key), by))
        this.#increase(`used ${resource}`, by * amount);
    }
  }

  /**
   * How many of a namespace's routes on one host count against its quota. Beside a plain route, a few challenges are
   * free.
   */
  #quotaUseOn(namespaceAndHost: string): number {
    const plain = this.#get(`plain ${namespaceAndHost}`);
    const solvers = this.#get(`solvers ${namespaceAndHost}`);
    return plain + Math.max(0, solvers - (plain > 0 ? FREE_SOLVERS_PER_HOST : 0));
  }

  /** Changes a reference count, and tells whether that was the first reference added or the last removed. */
  #reference(name: string, by: 1 | -1): boolean {
    this.#increase(name, by);
    return this.#get(name) === (by > 0 ? 1 : 0);
  }

  #get(name: string): number {
    const own = this.#counts.size === 0 ? 0 : (this.#counts.get(name) ?? 0);
    return this.#base ? own + this.#base.#get(name) : own;
  }

  #increase(name: string, by: number): void {
    const count = (this.#counts.get(name) ?? 0) + by;
    if (count === 0) this.#counts.delete(name);
    else this.#counts.set(name, count);
  }
}

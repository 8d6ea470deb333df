// An index of routes by host and then by path, so that the cost of finding a route's neighbours does not grow with the
// group.
import { coveringPatterns, coveringWildcard, type Host } from './host.ts';
import type { Match } from './match.ts';
import { type Owned, PathIndex } from './path-index.ts';

// A route is filed in the bucket of its own host, and in these buckets that gather several hosts. Their names begin
// with a space, which no host has.
const ALL_NAMED_HOSTS = ' named';
const DEFAULT_BACKENDS = ' fallback';
const hostsUnder = (wildcard: Host): string => ` under ${wildcard}`;

const hostWideOn = (host: Host): string => ` whole ${host}`;

type Indexed = Owned & { match: Match; hostWideKeys?: string[] };

export class RouteIndex<T extends Indexed> {
  readonly #buckets = new Map<string, PathIndex<T>>();
  readonly #takesDeepWildcards: boolean;

  /** With `takesDeepWildcards`, each route is filed under every domain above it too, which takes more memory. */
  constructor({ takesDeepWildcards = false } = {}) {
    this.#takesDeepWildcards = takesDeepWildcards;
  }

  add(item: T): void {
    for (const name of this.#bucketsOf(item)) {
      const bucket = this.#buckets.get(name) ?? new PathIndex<T>();
      this.#buckets.set(name, bucket);
      bucket.add(item.match.path, item);
    }
  }

  delete(item: T): void {
    for (const name of this.#bucketsOf(item)) {
      const bucket = this.#buckets.get(name);
      bucket?.delete(item.match.path, item);
      if (bucket?.empty) this.#buckets.delete(name);
    }
  }

  hasHost(host: Host): boolean {
    return this.#buckets.has(host);
  }

  /** The routes on exactly this host. Default backends count as a host of their own. */
  sameHost({ host, fallback }: Match): PathIndex<T> | undefined {
    return this.#buckets.get(fallback ? DEFAULT_BACKENDS : host);
  }

  /** The routes on exactly this host that have `hostWideKeys`. */
  hostWide({ host }: Match): PathIndex<T> | undefined {
    return this.#buckets.get(hostWideOn(host));
  }

  /** The routes of each wildcard over the host and, for a wildcard, those of the hosts under it. */
  acrossWildcards({ host }: Match): PathIndex<T>[] {
    const names = [...this.#wildcardsOver(host), ...(host.startsWith('*') ? [hostsUnder(host)] : [])];
    return names.flatMap((name) => this.#buckets.get(name) ?? []);
  }

  /** For a named host, the routes with none; for a route with none, all that have one. */
  acrossHostless({ host, fallback }: Match): PathIndex<T> | undefined {
    return fallback ? undefined : this.#buckets.get(host === '' ? ALL_NAMED_HOSTS : '');
  }

  #wildcardsOver(host: Host): Host[] {
    if (this.#takesDeepWildcards) return coveringPatterns(host).filter((pattern) => pattern !== host);
    const wildcard = coveringWildcard(host);
    return wildcard ? [wildcard] : [];
  }

  #bucketsOf({ match: { host, fallback }, hostWideKeys }: T): string[] {
    if (fallback) return [DEFAULT_BACKENDS];
    const gathering = host === '' ? [] : [ALL_NAMED_HOSTS, ...this.#wildcardsOver(host).map(hostsUnder)];
    return [host, ...gathering, ...(hostWideKeys ? [hostWideOn(host)] : [])];
  }
}

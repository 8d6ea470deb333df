import { type Host, isWildcard, wildcardOver } from './host.ts';
import type { Match } from './match.ts';
import { type Owned, PathIndex } from './path-index.ts';

// Shelves that gather several hosts. No host has a space in it.
const NAMED = ' named';
const FALLBACK = ' fallback';
const under = (wildcard: Host): string => ` under ${wildcard}`;

function shelvesOf({ host, fallback }: Match): string[] {
  if (fallback) return [FALLBACK];
  const wildcard = wildcardOver(host);
  return host === '' ? [host] : wildcard ? [host, NAMED, under(wildcard)] : [host, NAMED];
}

/** Routes by host and then by path, so that finding a route's neighbours does not depend on the size of the group. */
export class RouteIndex<T extends Owned & { match: Match }> {
  readonly #shelves = new Map<string, PathIndex<T>>();

  add(item: T): void {
    for (const name of shelvesOf(item.match)) {
      const shelf = this.#shelves.get(name) ?? new PathIndex<T>();
      this.#shelves.set(name, shelf);
      shelf.add(item.match.path, item);
    }
  }

  delete(item: T): void {
    for (const name of shelvesOf(item.match)) {
      const shelf = this.#shelves.get(name);
      shelf?.delete(item.match.path, item);
      if (shelf?.empty) this.#shelves.delete(name);
    }
  }

  hasHost(host: Host): boolean {
    return this.#shelves.has(host);
  }

  /** The routes of the very same host. Default backends are a host of their own. */
  sameHost({ host, fallback }: Match): PathIndex<T> | undefined {
    return this.#shelves.get(fallback ? FALLBACK : host);
  }

  /** For a precise host, the routes of the wildcard over it; for a wildcard, those of the hosts under it. */
  acrossWildcard({ host }: Match): PathIndex<T> | undefined {
    const name = isWildcard(host) ? under(host) : wildcardOver(host);
    return name === undefined ? undefined : this.#shelves.get(name);
  }

  /** For a named host, the routes with none; for a route with none, all that have one. */
  acrossHostless({ host, fallback }: Match): PathIndex<T> | undefined {
    return fallback ? undefined : this.#shelves.get(host === '' ? NAMED : '');
  }
}

// Finds the groups that still serve routes which have left them (see departures.ts), by the routes' namespace. Any Ingress or
// Service of that namespace can change those routes, or bring a guard that they must not bypass.
import type { Fragment } from './fragment.ts';
import { Multimap } from './multimap.ts';

export class Keepers {
  readonly #namespacesByGroup = new Map<string, Set<string>>();
  readonly #groupsByNamespace = new Multimap<string>();

  set(group: string, fragments: Fragment[]): void {
    for (const namespace of this.#namespacesByGroup.get(group) ?? []) this.#groupsByNamespace.delete(namespace, group);
    const namespaces = new Set(fragments.map(({ ref }) => ref.namespace));
    for (const namespace of namespaces) this.#groupsByNamespace.add(namespace, group);
    if (namespaces.size > 0) this.#namespacesByGroup.set(group, namespaces);
    else this.#namespacesByGroup.delete(group);
  }

  all(): string[] {
    return [...this.#namespacesByGroup.keys()];
  }

  /** The groups that a change to this object (`namespace/name`) concerns. */
  concernedWith(key: string): string[] {
    return this.#groupsByNamespace.get(key.slice(0, key.indexOf('/')));
  }
}

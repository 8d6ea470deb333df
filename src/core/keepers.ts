// Finds the groups that still serve a fragment which has left them (see departures.ts), by its object or its Services.
import type { Fragment } from './fragment.ts';
import { Multimap } from './multimap.ts';

export class Keepers {
  readonly #keptByGroup = new Map<string, Fragment[]>();
  readonly #byObject = new Multimap<string>();
  readonly #byService = new Multimap<string>();

  set(group: string, fragments: Fragment[]): void {
    for (const { key, services } of this.#keptByGroup.get(group) ?? []) {
      this.#byObject.delete(key, group);
      for (const service of services) this.#byService.delete(service, group);
    }
    for (const { key, services } of fragments) {
      this.#byObject.add(key, group);
      for (const service of services) this.#byService.add(service, group);
    }
    if (fragments.length > 0) this.#keptByGroup.set(group, fragments);
    else this.#keptByGroup.delete(group);
  }

  all(): string[] {
    return [...this.#keptByGroup.keys()];
  }

  ofObject(key: string): string[] {
    return this.#byObject.get(key);
  }

  ofService(key: string): string[] {
    return this.#byService.get(key);
  }
}

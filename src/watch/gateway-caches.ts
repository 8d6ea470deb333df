// The caches of the Gateway API's kinds. They make no call until some group covers a Gateway, and stay empty while the
// cluster lacks a kind's CRD.
import type { SourceObject } from '../core/source.ts';
import { NamespacedCache } from '../kube/namespaced-cache.ts';
import type { Absence, Listener, Options } from '../kube/watch-cache.ts';
import { coveredKinds, source } from '../registry.ts';
import { keyOf, nameInKey } from '../routing/route.ts';

type SharedOptions = Omit<Options<SourceObject>, 'resource' | 'schema'> & { namespaces?: readonly string[] };

/** The methods without a comment do what those of NamespacedCache do, for every kind. */
export class GatewayCaches {
  readonly byKind: ReadonlyMap<string, NamespacedCache<SourceObject>>;
  #isNeeded = false;

  constructor(options: SharedOptions) {
    const isNeeded = (): boolean => this.#isNeeded;
    this.byKind = new Map(
      coveredKinds
        .filter(({ resource }) => resource !== source.resource)
        .map(({ resource, schema }) => [
          resource.kind,
          new NamespacedCache({ ...options, resource, schema, isNeeded }),
        ]),
    );
  }

  get lagMs(): number {
    return Math.max(...Array.from(this.byKind.values(), ({ lagMs }) => lagMs));
  }

  /** The kinds whose caches are empty for this reason. */
  absentKinds(why: Absence): string[] {
    return [...this.byKind]
      .filter(([, cache]) => cache.watchesOf().some(({ absence }) => absence === why))
      .map(([kind]) => kind);
  }

  /** Has the caches follow the cluster from now on, and resolves once they are full. */
  async activate(signal: AbortSignal): Promise<void> {
    if (this.#isNeeded) return;
    this.#isNeeded = true;
    await this.relist(signal);
  }

  /** The listener's keys have the kind in them, as `keyOf` makes them. */
  follow(listener: Listener<SourceObject>): void {
    for (const [apiKind, cache] of this.byKind) {
      cache.follow((key, current, previous) => listener(keyOf({ ...nameInKey(key), apiKind }), current, previous));
    }
  }

  start(): Promise<void> {
    return this.#forEach((cache) => cache.start());
  }

  stop(): Promise<void> {
    return this.#forEach((cache) => cache.stop());
  }

  relist(signal?: AbortSignal): Promise<void> {
    return this.#forEach((cache) => cache.relist(signal));
  }

  async #forEach(action: (cache: NamespacedCache<SourceObject>) => Promise<void>): Promise<void> {
    await Promise.all(Array.from(this.byKind.values(), action));
  }
}

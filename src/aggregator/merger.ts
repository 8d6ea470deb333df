// Merges each group with what only a running aggregator knows: what the last merge served, which routes have left the
// group since, and which backends are healthy.
import { isDeepStrictEqual } from 'node:util';
import type { LivePlacement } from '../core/balancers/facts.ts';
import type { Cluster } from '../core/cluster.ts';
import {
  type Departures,
  findDepartures,
  type LastServed,
  remainingRemovals,
  servedPartOf,
  storedNow,
  versionsOf,
} from '../core/departures.ts';
import { hasEndpoints } from '../core/endpoints.ts';
import { showsAddressOf } from '../core/fragment.ts';
import type { RouteOwners } from '../core/merge/definition.ts';
import { merge, type Merged } from '../core/merge/merge.ts';
import { routesByStatus } from '../core/merge/route-owners.ts';
import type { Outcome, SlicesOf } from '../core/target/target.ts';
import { type Group, readyOf } from '../group/group.ts';
import { backendsOf, keyOf } from '../routing/route.ts';
import { type DepartureStore, NO_DEPARTURES } from './departure-store.ts';

export interface MergerOptions {
  cluster: Cluster;
  slicesOf: SlicesOf;
  departureStore: Pick<DepartureStore, 'read' | 'write'>;
  /** Milliseconds since 1970. The deadlines of kept routes pass from one leader to the next. */
  now?: () => number;
}

/** What is remembered of one group between its reconciles. */
interface Memory {
  uid: string;
  /** Absent until the group's first merge in this term as leader. */
  last?: LastServed;
  departures: Departures;
  /** The departures as they were last read or written. */
  stored: Departures;
  /** The Services (`namespace/name`) that need a ready endpoint before a route can take over from another. */
  awaitedServices: Set<string>;
  healthyProbes: ReadonlySet<string>;
}

export class Merger {
  readonly #options: MergerOptions;
  readonly #memories = new Map<string, Memory>();
  /**
   * What each group held when this term began, until its first merge. That merge can be minutes away while AWS fails, and a
   * route that is removed meanwhile must still get its grace period.
   */
  readonly #atStart = new Map<string, LastServed>();

  constructor(options: MergerOptions) {
    this.#options = options;
    for (const [name, { policy }] of options.cluster.groupIndexes())
      if (!policy.profile.coverage) this.#atStart.set(name, storedNow(options.cluster, name));
  }

  now(): number {
    return this.#options.now?.() ?? Date.now();
  }

  /** Reads what an earlier leader was keeping for the group. Call it before the group's other methods. */
  async load(group: Group, signal: AbortSignal): Promise<void> {
    const { name, uid } = group.metadata;
    if (this.#memories.get(name)?.uid === uid) return;
    const stored = group.status?.kept ? await this.#options.departureStore.read(group, signal) : NO_DEPARTURES;
    this.#memories.set(name, { uid, departures: stored, stored, awaitedServices: new Set(), healthyProbes: new Set() });
  }

  /** Records the kept routes for the next leader, if they have changed. */
  async save(group: Group, signal: AbortSignal): Promise<void> {
    const memory = this.#memoryOf(group);
    const { departures, stored } = memory;
    if (isDeepStrictEqual(departures, stored)) return;
    await this.#options.departureStore.write(group, departures, signal);
    memory.stored = departures;
  }

  forget(name: string): void {
    this.#memories.delete(name);
    this.#atStart.delete(name);
    this.#options.cluster.setKept(name, []);
  }

  merge(group: Group, routeOwners: RouteOwners, placement: LivePlacement = {}): Merged {
    const { cluster, slicesOf } = this.#options;
    const { name } = group.metadata;
    const memory = this.#memoryOf(group);
    // The routes' owners are recorded on the rules, so that record is lost if somebody deletes them or their listener.
    // The last merge then tells which routes were served or, after a restart, the fragments' addresses do.
    const fromStatus = () =>
      routeOwners.size === 0 ? routesByStatus(cluster, name, (fragment) => showsAddressOf(group, fragment)) : [];
    const { moves, kept } = this.#findDepartures(group, routeOwners);
    const merged = merge(cluster, name, routeOwners, {
      lastServed: memory.last?.routes ?? fromStatus(),
      backends: {
        hasEndpoints: (route) => hasEndpoints(route, cluster, slicesOf),
        healthyProbes: memory.healthyProbes,
      },
      kept,
      ...placement,
      storedBalancers: group.status?.balancers,
      now: this.now(),
    });

    const changed = new Set<string>();
    const moved = kept.flatMap(({ movedTo, fragment }) => (movedTo ? fragment : []));
    const fragments = [...cluster.fragmentsOf(name), ...moved];
    const versions = versionsOf(cluster, fragments);
    for (const fragment of fragments) {
      const version = versions.get(fragment.key);
      if (!version) continue;
      if (
        showsAddressOf(group, fragment) &&
        !fragment.isShadowed &&
        cluster.source.state(version.object) !== 'Served'
      ) {
        changed.add(fragment.key);
      }
    }
    const waiting = merged.candidates
      .filter(({ awaitsBackends }) => awaitsBackends)
      .flatMap(({ route }) => backendsOf(route));
    this.#atStart.delete(name);
    memory.last = { routes: merged.definition.routes, versions };
    memory.departures = { moves, removals: remainingRemovals(kept, merged.kept) };
    memory.awaitedServices = new Set(waiting.map(({ namespace, service }) => `${namespace}/${service}`));
    cluster.setKept(
      name,
      kept.map(({ fragment }) => fragment),
    );
    return { ...merged, definition: { ...merged.definition, changed } };
  }

  /** Remembers which health probes the target found healthy. Returns true if a route that stood by can now take over. */
  noteHealth(group: Group, { healthyProbes = new Set() }: Outcome): boolean {
    const memory = this.#memoryOf(group);
    const hasNew = [...healthyProbes].some((key) => !memory.healthyProbes.has(key));
    memory.healthyProbes = healthyProbes;
    return hasNew;
  }

  /** Whether a change to this Service's endpoints could let one of the group's routes take over. */
  awaitsEndpoints(name: string, service: string): boolean {
    return this.#memories.get(name)?.awaitedServices.has(service) ?? false;
  }

  /** Whether the next merge of a group that has no fragments may still serve routes. It needs no call to the target. */
  mayKeepRoutes(group: Group): boolean {
    const { last, departures } = this.#memoryOf(group);
    const served = [...(last?.routes ?? []).map(keyOf), ...departures.moves.map(({ fragment }) => fragment)];
    // A fragment may have moved while no controller ran. Only the target would show that.
    if (!last && group.status?.routes && readyOf(group)?.status === 'True') return true;
    const routeOwners = new Map(served.map((fragment) => [fragment, [{ fragment }]]));
    return this.#findDepartures(group, routeOwners).kept.length > 0;
  }

  #findDepartures(group: Group, routeOwners: RouteOwners): ReturnType<typeof findDepartures> {
    const { cluster } = this.#options;
    const atStart = this.#atStart.get(group.metadata.name);
    const { departures: earlier, last = atStart && servedPartOf(atStart, routeOwners) } = this.#memoryOf(group);
    const policy = cluster.groupIndexes().get(group.metadata.name)?.policy;
    return policy
      ? findDepartures(cluster, policy, { earlier, last, routeOwners, now: this.now() })
      : { moves: [], kept: [] };
  }

  #memoryOf({ metadata: { name } }: Group): Memory {
    const memory = this.#memories.get(name);
    if (!memory) throw new Error(`group ${name} has not been loaded`);
    return memory;
  }
}

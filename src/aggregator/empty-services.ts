// Reports the served routes whose Services have had no ready endpoint for a while.
import type { Cluster } from '../core/cluster.ts';
import { hasReadyEndpoint, noEndpointsMessage } from '../core/endpoints.ts';
import type { Outcome, SlicesOf } from '../core/target/target.ts';
import { problem } from '../group/problems.ts';
import { keyOf, type Route, weightedBackendsOf } from '../routing/route.ts';

/** A restart of a Deployment's only pod leaves its Service empty for a few seconds, and that is not worth a problem. */
const REPORT_AFTER_MS = 30_000;

/** Remembers, for each group, since when its Services have had no ready endpoint. */
export class EmptyServices {
  readonly #cluster: Cluster;
  readonly #slicesOf: SlicesOf;
  /** By group and then by Service (`namespace/name`): when a port that a route uses was first seen with no ready endpoint. */
  readonly #since = new Map<string, Map<string, number>>();

  constructor(cluster: Cluster, slicesOf: SlicesOf) {
    this.#cluster = cluster;
    this.#slicesOf = slicesOf;
  }

  /** Whether the Service's present endpoints may start or end a problem in the group. */
  needsReconcile(group: string, key: string): boolean {
    const [namespace = '', service = ''] = key.split('/');
    const ports = this.#cluster.service(key)?.spec.ports ?? [];
    const ready = ports.map(({ name: portName }) =>
      hasReadyEndpoint({ namespace, service, portName }, this.#cluster, this.#slicesOf),
    );
    const wasEmpty = this.#since.get(group)?.has(key) ?? false;
    return wasEmpty ? ready.some(Boolean) : !ready.every(Boolean);
  }

  /** Gives the problems of the served routes, and the time until another may be due. */
  problemsOf(group: string, routes: Route[], now: number): Pick<Outcome, 'problems' | 'recheckMs'> {
    const cluster = this.#cluster;
    const earlier = this.#since.get(group);
    const since = new Map<string, number>();
    const result: Pick<Outcome, 'problems' | 'recheckMs'> = { problems: [] };
    for (const route of routes.filter(({ isKept, isHealthProbe, solver }) => !isKept && !isHealthProbe && !solver)) {
      for (const backend of weightedBackendsOf(route).filter(
        (each) => !hasReadyEndpoint(each, cluster, this.#slicesOf),
      )) {
        const key = `${backend.namespace}/${backend.service}`;
        const object = cluster.object(keyOf(route));
        // An earlier leader may have reported it already.
        const wasReported = !earlier && object !== undefined && cluster.source.showsProblem(object, 'NoEndpoints');
        const start = wasReported ? -Infinity : (since.get(key) ?? earlier?.get(key) ?? now);
        since.set(key, start);
        const leftMs = start + REPORT_AFTER_MS - now;
        if (leftMs > 0) result.recheckMs = Math.min(result.recheckMs ?? leftMs, leftMs);
        else
          result.problems.push({
            fragment: keyOf(route),
            problem: problem('NoEndpoints', route.field, noEndpointsMessage(backend, this.#slicesOf)),
          });
      }
    }
    this.#since.set(group, since);
    return result;
  }

  forget(group: string): void {
    this.#since.delete(group);
  }
}

// Keeps a group's bridge Services, and copies each tenant Service's EndpointSlices to its bridge. bridges.ts says what
// a bridge is.
import PQueue from 'p-queue';
import type { ServicePort } from '../../core/endpoints.ts';
import type { TargetDeps } from '../../core/target/target.ts';
import { type EndpointSlice, SERVICE_NAME_LABEL } from '../../kube/objects.ts';
import { ENDPOINT_SLICES, SERVICES } from '../../kube/resources.ts';
import type { Backend } from '../../routing/route.ts';
import { bridgeSlices } from './bridges.ts';
import { type Manifest, SOURCE_ANNOTATION } from './manifests.ts';
import { ObjectCache, type OutputContext } from './object-cache.io.ts';
import { catchRefusal } from './refusals.io.ts';
import { NO_RETENTION, retainedBridges } from './unused-bridges.ts';

interface FollowedBackend {
  backend: ServicePort;
  /** The source slices as they were last copied. Absent while a copy is under way, and after one has failed. */
  copied?: EndpointSlice[];
}

export class Bridges {
  readonly #context: OutputContext & Pick<TargetDeps, 'slicesOf'>;
  readonly #services: ObjectCache;
  readonly #slices: ObjectCache;
  /** The backend whose endpoints each bridge follows, by the bridge's name. */
  readonly #followed = new Map<string, FollowedBackend>();
  /** The names of the placeholder slices, which are not copies. */
  readonly #placeholders = new Set<string>();
  /** A reconcile and an endpoint change may come at once, so their writes take turns, one bridge at a time. */
  readonly #writeQueue = new PQueue({ concurrency: 1 });

  constructor(context: OutputContext & Pick<TargetDeps, 'slicesOf'>) {
    this.#context = context;
    this.#services = new ObjectCache(context, SERVICES);
    this.#slices = new ObjectCache(context, ENDPOINT_SLICES);
  }

  /** Drops the caches, so that the next use reads the API server again. */
  async forget(): Promise<void> {
    await this.#writeQueue.add(() => {
      this.#services.forget();
      this.#slices.forget();
      for (const followed of this.#followed.values()) followed.copied = undefined;
    });
  }

  /** Writes a Service and copies its backend's endpoints, so that it can serve by the time the Ingress names it. */
  async put(service: Manifest, backend?: Backend): Promise<void> {
    const { name } = service.metadata;
    await this.#services.put(service);
    if (backend) await this.#follow(name, backend);
  }

  async #follow(name: string, backend: ServicePort): Promise<void> {
    if (this.#followed.get(name)?.backend.portName !== backend.portName) this.#followed.set(name, { backend });
    if (this.#isBehind(name)) await this.#copy(name);
  }

  async putPlaceholder(slice: Manifest): Promise<void> {
    this.#placeholders.add(slice.metadata.name);
    await this.#writeQueue.add(() => this.#slices.put(slice));
  }

  /** The namespace that each bridge leads to, by the bridge's name. */
  async namespaces(): Promise<Map<string, string | undefined>> {
    const services = await this.#services.all();
    return new Map(
      Array.from(services, ([name, { metadata }]) => [name, metadata.annotations[SOURCE_ANNOTATION]?.split('/')[0]]),
    );
  }

  /** Copies the endpoints that have changed. One bridge's failure is thrown only after the rest have been tried. */
  async sync(): Promise<void> {
    const behind = [...this.#followed.keys()].filter((name) => this.#isBehind(name));
    const failures: unknown[] = [];
    for (const name of behind) await this.#copy(name).catch((error: unknown) => failures.push(error));
    if (failures.length > 0) throw failures[0];
  }

  /**
   * Deletes the Services and placeholder slices that are not `needed`, apart from the bridges that are retained. Call it once
   * the Ingress no longer names them. Returns the time until the next retained bridge is due, if there is one.
   */
  async keepOnly(needed: ReadonlySet<string>, retention = NO_RETENTION): Promise<number | undefined> {
    const unused = [...(await this.#services.all())].flatMap(([name, service]) => (needed.has(name) ? [] : [service]));
    const retained = retainedBridges(unused, retention, Date.now());
    const names = new Set(needed);
    for (const { name, source, stamped } of retained) {
      // A bridge whose annotation the cluster refuses could not be timed, so it goes.
      if (stamped && (await catchRefusal(this.#services.put(stamped)))) continue;
      await catchRefusal(this.#follow(name, source));
      names.add(name);
    }
    await this.#writeQueue.add(async () => {
      for (const name of this.#followed.keys()) if (!names.has(name)) this.#followed.delete(name);
      for (const name of this.#placeholders) if (!names.has(name)) this.#placeholders.delete(name);
      await this.#services.prune(({ name }) => names.has(name));
      await this.#slices.prune(({ name, labels }) => names.has(name) || this.#isCopy(name, labels));
    });
    return retained.at(-1)?.leftMs;
  }

  /** The name of a copied slice begins with that of its bridge. */
  #isCopy(slice: string, labels: Record<string, string>): boolean {
    const bridge = labels[SERVICE_NAME_LABEL] ?? '';
    return this.#followed.has(bridge) && slice.startsWith(`${bridge}-`);
  }

  #isBehind(bridge: string): boolean {
    const { backend, copied } = this.#followed.get(bridge) ?? {};
    if (!backend) return false;
    const sources = this.#context.slicesOf(backend.namespace, backend.service);
    return copied?.length !== sources.length || sources.some((slice) => !copied.includes(slice));
  }

  async #copy(bridge: string): Promise<void> {
    await this.#writeQueue.add(async () => {
      const followed = this.#followed.get(bridge);
      if (!followed || !this.#isBehind(bridge)) return;
      const { backend } = followed;
      const sources = this.#context.slicesOf(backend.namespace, backend.service);
      followed.copied = undefined;
      const desired = bridgeSlices(bridge, backend, sources);
      for (const slice of desired) await this.#slices.put(slice);
      const names = new Set(desired.map(({ metadata }) => metadata.name));
      await this.#slices.prune(({ name }) => names.has(name) || this.#placeholders.has(name), bridge);
      followed.copied = sources;
    });
  }
}

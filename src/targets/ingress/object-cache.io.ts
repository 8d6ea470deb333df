// Applies and deletes one group's objects of one kind in the output namespace. It caches them, so that an unchanged
// object costs no call, and watches them, so that a change by somebody else is undone.
import * as z from 'zod';
import type { Client } from '../../kube/client.ts';
import { hasStatus } from '../../kube/errors.ts';
import { type Resource, isAtLeast } from '../../kube/resources.ts';
import { Multimap } from '../../core/multimap.ts';
import { SERVICE_NAME_LABEL } from '../../kube/objects.ts';
import {
  APPLIED_ANNOTATION,
  type Manifest,
  type Scope,
  isOurs,
  isSubset,
  labelsOf,
  withOwnership,
} from './manifests.ts';
import { NameTaken, isRefusedOrForbidden } from './refusals.io.ts';
import type { Watcher } from './output-watches.io.ts';

const strings = z.record(z.string(), z.string()).default({});
export const storedSchema = z.looseObject({
  metadata: z.object({
    name: z.string(),
    uid: z.string(),
    resourceVersion: z.string(),
    labels: strings,
    annotations: strings,
  }),
});

type StoredObject = z.output<typeof storedSchema>;

/** What is needed to write one group's objects in the output namespace. */
export interface OutputContext {
  client: Client;
  signal: AbortSignal;
  scope: Scope;
  /** Called with a description of each change by somebody else that Braid has undone. */
  drifted(sentence: string): void;
  /** Starts to tell `watcher` of changes to the group's objects of this kind. */
  watch(resource: Resource, watcher: Watcher): void;
  /** Called when somebody else has written one of the group's objects, so that the caches are out of date. */
  changedByOthers(): void;
}

export const describeDrift = (kind: string, key: string, exists: boolean): string =>
  `${kind} ${key} had been ${exists ? 'edited, and was put back' : 'deleted, and was made again'}.`;

/** With a selector, a Service of Braid's would get pods of the output namespace as its endpoints. */
const hasSelector = (object: StoredObject): boolean =>
  typeof object.spec === 'object' && object.spec !== null && 'selector' in object.spec;

const isAsApplied = (desired: Manifest, live: StoredObject | undefined): boolean =>
  live !== undefined && isSubset(desired, live) && !hasSelector(live);

export class ObjectCache {
  readonly #context: OutputContext;
  readonly #resource: Resource;
  #live: Map<string, StoredObject> | undefined;
  /** The names of EndpointSlices, by their Service. It is empty for other kinds. */
  #byService = new Multimap<string>();
  /**
   * The hash of each object that was last seen as Braid had applied it, by name. `forget` keeps these, to recognise
   * drift.
   */
  readonly #intactHashes = new Map<string, string | undefined>();
  #isWatched = false;
  /** The watch may report Braid's own write before the response comes, so its events wait while a call is under way. */
  #callsInFlight = 0;
  readonly #pendingEvents: (() => boolean)[] = [];

  constructor(context: OutputContext, resource: Resource) {
    this.#context = context;
    this.#resource = resource;
  }

  /** Drops the cache, so that the next use lists the objects again. */
  forget(): void {
    this.#live = undefined;
  }

  /** The group's objects, by name. */
  async all(): Promise<ReadonlyMap<string, StoredObject>> {
    return this.#read();
  }

  /** Applies the manifest, unless the cached object already matches it. */
  async put(manifest: Manifest): Promise<void> {
    const { scope } = this.#context;
    const desired = withOwnership(scope, manifest);
    const { name } = desired.metadata;
    const hash = desired.metadata.annotations?.[APPLIED_ANNOTATION];
    const live = await this.#read();
    if (!isAsApplied(desired, live.get(name))) await this.#trackCall(() => this.#write(desired, live));
    if (isAsApplied(desired, live.get(name))) this.#intactHashes.set(name, hash);
    this.#watch();
  }

  async #write(desired: Manifest, live: Map<string, StoredObject>): Promise<void> {
    const { client, signal, scope } = this.#context;
    const { kind } = this.#resource;
    const ref = { namespace: scope.namespace, name: desired.metadata.name };
    const before =
      live.get(ref.name) ?? storedSchema.optional().parse(await client.get(this.#resource, ref, { signal }));
    // An apply would take over somebody else's object. One that has only lost its labels is still Braid's.
    if (before && !isOurs(scope, before.metadata.labels) && !(APPLIED_ANNOTATION in before.metadata.annotations)) {
      throw new NameTaken(`${kind} ${ref.namespace}/${ref.name} exists, and is not Braid's`);
    }
    const hash = desired.metadata.annotations?.[APPLIED_ANNOTATION];
    const wasIntact = this.#intactHashes.get(ref.name) === hash;
    const isDrift = wasIntact || before?.metadata.annotations[APPLIED_ANNOTATION] === hash;
    this.#intactHashes.delete(ref.name);

    const apply = async () =>
      this.#cache(live, await this.#forgetOnFailure(client.apply(this.#resource, ref, desired, { signal })));
    const applied = await apply().catch((error: unknown) => {
      if (!before || !isDrift || !hasStatus(error, 422)) throw error;
    });
    // An apply cannot change an immutable field, nor remove what somebody else has added.
    if (before && (!applied || hasSelector(applied) || (wasIntact && !isAsApplied(desired, applied)))) {
      await this.#forgetOnFailure(client.delete(this.#resource, { ...ref, uid: before.metadata.uid }, { signal }));
      live.delete(ref.name);
      await apply();
    }
    if (isDrift && isAsApplied(desired, live.get(ref.name))) {
      this.#context.drifted(describeDrift(kind, `${ref.namespace}/${ref.name}`, before !== undefined));
    }
  }

  /** Deletes the objects that `keep` rejects. With `service`, it looks only at the EndpointSlices of that Service. */
  async prune(keep: (metadata: StoredObject['metadata']) => boolean, service?: string): Promise<void> {
    const { client, signal, scope } = this.#context;
    const live = await this.#read();
    if (service === undefined)
      for (const name of this.#intactHashes.keys()) if (!live.has(name)) this.#intactHashes.delete(name);
    for (const name of service === undefined ? live.keys() : this.#byService.get(service)) {
      const metadata = live.get(name)?.metadata;
      if (!metadata || keep(metadata)) continue;
      const ref = { namespace: scope.namespace, name, uid: metadata.uid };
      this.#intactHashes.delete(name);
      await this.#trackCall(async () => {
        await this.#forgetOnFailure(client.delete(this.#resource, ref, { signal }));
        live.delete(name);
      });
      this.#byService.delete(metadata.labels[SERVICE_NAME_LABEL] ?? '', name);
    }
  }

  #watch(): void {
    if (this.#isWatched) return;
    this.#isWatched = true;
    this.#context.watch(this.#resource, {
      changed: ({ name, uid, resourceVersion }, isDeleted) =>
        this.#handleEvents(() => {
          const known = this.#live?.get(name)?.metadata;
          if (!known) return false;
          return isDeleted ? known.uid === uid : !isAtLeast(known.resourceVersion, resourceVersion);
        }),
      began: (exists) => this.#handleEvents(() => [...(this.#live?.keys() ?? [])].some((name) => !exists(name))),
    });
  }

  /**
   * Queues watch events, and examines the queue if no call is under way. Each tests whether its write was somebody
   * else's.
   */
  #handleEvents(...isForeign: (() => boolean)[]): void {
    this.#pendingEvents.push(...isForeign);
    if (this.#callsInFlight === 0 && this.#pendingEvents.splice(0).some((each) => each()))
      this.#context.changedByOthers();
  }

  async #trackCall<T>(work: () => Promise<T>): Promise<T> {
    this.#callsInFlight++;
    try {
      return await work();
    } finally {
      this.#callsInFlight--;
      this.#handleEvents();
    }
  }

  /** Drops the cache if a write fails without being refused, because it may have happened all the same. */
  async #forgetOnFailure<T>(write: Promise<T>): Promise<T> {
    try {
      return await write;
    } catch (error) {
      if (!isRefusedOrForbidden(error)) this.forget();
      throw error;
    }
  }

  #cache(live: Map<string, StoredObject>, object: unknown): StoredObject {
    const stored = storedSchema.parse(object);
    const { name, labels } = stored.metadata;
    live.set(name, stored);
    if (labels[SERVICE_NAME_LABEL]) this.#byService.add(labels[SERVICE_NAME_LABEL], name);
    return stored;
  }

  async #read(): Promise<Map<string, StoredObject>> {
    return this.#live ?? this.#trackCall(() => this.#list());
  }

  async #list(): Promise<Map<string, StoredObject>> {
    const { client, signal, scope } = this.#context;
    const labelSelector = Object.entries(labelsOf(scope))
      .map(([key, value]) => `${key}=${value}`)
      .join(',');
    const live = new Map<string, StoredObject>();
    this.#byService = new Multimap();
    for await (const { items } of client.list(
      this.#resource,
      { namespace: scope.namespace, labelSelector },
      { signal },
    )) {
      for (const item of items) this.#cache(live, item);
    }
    return (this.#live = live);
  }
}

import { z } from 'zod';
import type { Client } from '../../kube/client.ts';
import type { Resource } from '../../kube/resources.ts';
import { Multimap } from '../../policy/multimap.ts';
import { SERVICE_NAME_LABEL } from '../../policy/objects.ts';
import { digest } from '../../routing/digest.ts';
import { type Pace, oneStep } from '../../routing/steps.ts';
import type { Manifest } from './model/compile.ts';
import { type Scope, isOurs, labelsOf } from './model/marks.ts';
import { isSubset } from './model/subset.ts';
import { NameTaken, isBarred } from './refusals.ts';

/** A hash of what was last applied. Comparing fields would not show that one is no longer wanted. */
const APPLIED = 'ingressbraid.io/applied';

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

type Stored = z.output<typeof storedSchema>;

export interface Place {
  client: Client;
  signal: AbortSignal;
  scope: Scope;
  pace: Pace;
}

/** The manifest as it is applied. */
export function marked(scope: Scope, manifest: Manifest): Manifest {
  const { metadata } = manifest;
  const annotations = { ...metadata.annotations, [APPLIED]: digest(JSON.stringify(manifest)) };
  return { ...manifest, metadata: { ...metadata, labels: { ...metadata.labels, ...labelsOf(scope) }, annotations } };
}

/** One group's objects of one kind in the output namespace, as last read or written. */
export class Shelf {
  readonly #place: Place;
  readonly #resource: Resource;
  #live: Map<string, Stored> | undefined;
  /** For EndpointSlices: their names, by their Service. */
  #byService = new Multimap<string>();

  constructor(place: Place, resource: Resource) {
    this.#place = place;
    this.#resource = resource;
  }

  forget(): void {
    this.#live = undefined;
  }

  /** Writes only if it differs. */
  async put(manifest: Manifest): Promise<void> {
    const { client, signal, scope, pace } = this.#place;
    const wanted = await pace(oneStep(() => marked(scope, manifest)));
    const ref = { namespace: scope.namespace, name: wanted.metadata.name };
    const live = await this.#read();
    if (isSubset(wanted, live.get(ref.name))) return;
    // An apply would take it over.
    const other = live.has(ref.name) ? undefined : await client.get(this.#resource, ref, { signal });
    if (other && !isOurs(scope, storedSchema.parse(other).metadata.labels)) {
      throw new NameTaken(`${this.#resource.kind} ${ref.namespace}/${ref.name} exists, and is not Braid's`);
    }
    this.#note(live, await this.#sure(client.apply(this.#resource, ref, wanted, { signal })));
  }

  /** With `service`, it looks only at the slices of that Service. */
  async prune(keep: (metadata: Stored['metadata']) => boolean, service?: string): Promise<void> {
    const { client, signal, scope } = this.#place;
    const live = await this.#read();
    for (const name of service === undefined ? live.keys() : this.#byService.get(service)) {
      const metadata = live.get(name)?.metadata;
      if (!metadata || keep(metadata)) continue;
      const ref = { namespace: scope.namespace, name, uid: metadata.uid };
      await this.#sure(client.delete(this.#resource, ref, { signal }));
      live.delete(name);
      this.#byService.delete(metadata.labels[SERVICE_NAME_LABEL] ?? '', name);
    }
  }

  /** A write that failed, and was not refused, may have happened all the same. */
  async #sure<T>(write: Promise<T>): Promise<T> {
    try {
      return await write;
    } catch (error) {
      if (!isBarred(error)) this.forget();
      throw error;
    }
  }

  #note(live: Map<string, Stored>, object: unknown): void {
    const stored = storedSchema.parse(object);
    const { name, labels } = stored.metadata;
    live.set(name, stored);
    if (labels[SERVICE_NAME_LABEL]) this.#byService.add(labels[SERVICE_NAME_LABEL], name);
  }

  async #read(): Promise<Map<string, Stored>> {
    if (this.#live) return this.#live;
    const { client, signal, scope } = this.#place;
    const labelSelector = Object.entries(labelsOf(scope))
      .map(([key, value]) => `${key}=${value}`)
      .join(',');
    const live = new Map<string, Stored>();
    this.#byService = new Multimap();
    for await (const { items } of client.list(
      this.#resource,
      { namespace: scope.namespace, labelSelector },
      { signal },
    )) {
      for (const item of items) this.#note(live, item);
    }
    return (this.#live = live);
  }
}

// Reads, writes and deletes the merged Ingress object itself.
import * as z from 'zod';
import { MERGE } from '../../annotations/keys.ts';
import type { Outcome } from '../../core/target/target.ts';
import { OUTPUT_LABEL } from '../../group/keys.ts';
import { type Ingress, ingressSchema } from '../../kube/ingress.ts';
import { INGRESSES } from '../../kube/resources.ts';
import { keyOf } from '../../routing/route.ts';
import { besideGke } from './gce/shared-annotations.ts';
import { APPLIED_ANNOTATION, isOurs, isSubset, labelsOf, type Manifest, withOwnership } from './manifests.ts';
import { describeDrift, type OutputContext, storedSchema } from './object-cache.io.ts';
import { catchRefusal } from './refusals.io.ts';

/** The annotation that ingress-merge puts on the Ingress that it makes. */
const MERGE_RESULT_ANNOTATION = `${MERGE}result`;

const liveSchema = storedSchema.extend({
  spec: z.record(z.string(), z.unknown()).default({}),
  status: z
    .object({
      loadBalancer: z
        .object({
          ingress: z.array(z.object({ hostname: z.string().optional(), ip: z.string().optional() })).default([]),
        })
        .prefault({}),
    })
    .prefault({}),
});

export class LiveIngress {
  readonly #context: OutputContext;
  readonly #ref: { namespace: string; name: string };
  readonly #isForGke: boolean;
  #live: z.output<typeof liveSchema> | undefined;
  /** The hash of what was last written and stored as it was sent. */
  #intactHash: string | undefined;

  constructor(context: OutputContext, { isForGke }: { isForGke: boolean }) {
    this.#isForGke = isForGke;
    this.#context = context;
    this.#ref = { namespace: context.scope.namespace, name: context.scope.name };
  }

  async read(): Promise<void> {
    const { client, signal } = this.#context;
    this.#live = liveSchema.optional().parse(await client.get(INGRESSES, this.#ref, { signal }));
  }

  /** Whose the stored Ingress is. One that ingress-merge has left is `adoptable`. */
  get ownership(): 'absent' | 'ours' | 'adoptable' | 'foreign' {
    if (!this.#live) return 'absent';
    const { labels, annotations } = this.#live.metadata;
    if (isOurs(this.#context.scope, labels)) return 'ours';
    return MERGE_RESULT_ANNOTATION in annotations && !(OUTPUT_LABEL in labels) ? 'adoptable' : 'foreign';
  }

  /** The group, of any install, whose merged Ingress it is. */
  get group(): string | undefined {
    return this.#live?.metadata.labels[OUTPUT_LABEL];
  }

  get uid(): string | undefined {
    return this.#live?.metadata.uid;
  }

  /** The stored spec, if the Ingress is this group's. */
  get spec(): Ingress['spec'] | undefined {
    return this.ownership === 'ours' ? ingressSchema.shape.spec.parse(this.#live?.spec) : undefined;
  }

  get address(): Outcome['address'] {
    const [{ hostname, ip } = {}] = this.#live?.status.loadBalancer.ingress ?? [];
    return hostname ? { hostname } : ip ? { ip } : undefined;
  }

  /** Makes a dry run, and returns the API server's message if it would refuse the manifest. */
  dryRun(manifest: Manifest): Promise<string | undefined> {
    const { client, signal, scope } = this.#context;
    return catchRefusal(client.apply(INGRESSES, this.#ref, withOwnership(scope, manifest), { signal, dryRun: true }));
  }

  /**
   * Writes by server-side apply, so that what the other controller adds stays. A failure leaves the Ingress as it was.
   */
  async write(manifest: Manifest): Promise<void> {
    const { client, signal, scope } = this.#context;
    // Adoption removes the owners, or the Ingress would be collected with its old sources. It also removes the
    // annotation, or ingress-merge would delete the Ingress.
    const adoption = {
      labels: labelsOf(scope),
      annotations: { [MERGE_RESULT_ANNOTATION]: null },
      ownerReferences: null,
    };
    if (this.ownership === 'adoptable') await this.#patch(adoption);
    const { metadata } = manifest;
    const annotations = this.#isForGke
      ? besideGke(metadata.annotations, this.#live?.metadata.annotations)
      : metadata.annotations;
    const desired = withOwnership(scope, { ...manifest, metadata: { ...metadata, annotations } });
    const hash = desired.metadata.annotations?.[APPLIED_ANNOTATION];
    const isIntact = () => isSubset(desired, this.#live);
    if (isIntact()) this.#intactHash = hash;
    else {
      const existed = this.#live !== undefined;
      const isDrift = this.#intactHash !== undefined && (!existed || this.#intactHash === hash);
      this.#intactHash = undefined;
      // The uid keeps this from taking over another Ingress that has come in its place.
      const object = { ...desired, metadata: { ...desired.metadata, uid: this.#live?.metadata.uid } };
      this.#live = liveSchema.parse(await client.apply(INGRESSES, this.#ref, object, { signal }));
      if (isIntact()) this.#intactHash = hash;
      if (isDrift) this.#context.drifted(describeDrift(INGRESSES.kind, keyOf(scope), existed));
    }
    // An apply removes only what an earlier apply set, not what ingress-merge or a person did.
    const surplus = ['defaultBackend', 'tls', 'rules'].filter(
      (field) => this.#live?.spec[field] && !liveSchema.shape.spec.parse(manifest.spec)[field],
    );
    if (surplus.length > 0) await this.#patch({}, Object.fromEntries(surplus.map((field) => [field, null])));
  }

  /**
   * Returns false until the Ingress has gone. The other controller's finalizer holds it while the load balancer is
   * deleted.
   */
  async remove(): Promise<boolean> {
    const { client, signal } = this.#context;
    await this.read();
    if (this.ownership !== 'ours') return true;
    await client.delete(INGRESSES, { ...this.#ref, uid: this.#live?.metadata.uid }, { signal });
    await this.read();
    return this.#live === undefined;
  }

  async #patch(metadata: object, spec?: object): Promise<void> {
    const { client, signal } = this.#context;
    const patch = { metadata: { ...metadata, resourceVersion: this.#live?.metadata.resourceVersion }, spec };
    this.#live = liveSchema.parse(await client.patch(INGRESSES, this.#ref, patch, { signal }));
  }
}

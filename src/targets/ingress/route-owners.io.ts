// Stores which fragment is served on each route of a merged Ingress. The record is a ConfigMap in the install's
// namespace, since an annotation would hold too few routes.
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import * as z from 'zod';
import { type Install, groupObjectOf } from '../../kube/install.ts';
import { CONFIG_MAPS, type Ref, cacheKeyOf } from '../../kube/resources.ts';
import type { Route } from '../../routing/route.ts';
import { type Owners, bySeniority, recordOf } from './route-owners.ts';
import type { OutputContext } from './object-cache.io.ts';

const stored = z.object({ data: z.object({ version: z.literal('1') }), binaryData: z.object({ served: z.string() }) });
const entries = z.array(z.tuple([z.string(), z.string()]));

/** A bound on unpacking, which is far above the size of a full group's record. */
const MAX_UNPACKED_BYTES = 32 << 20;

/** Returns undefined if the ConfigMap is damaged. */
async function unpack(configMap: unknown): Promise<Owners | undefined> {
  try {
    const packed = Buffer.from(stored.parse(configMap).binaryData.served, 'base64');
    const text = await promisify(gunzip)(packed, { maxOutputLength: MAX_UNPACKED_BYTES });
    return new Map(entries.parse(JSON.parse(text.toString())));
  } catch {
    return undefined;
  }
}

export class RouteOwnersStore {
  readonly #context: OutputContext;
  readonly #ref: Ref;
  readonly #rebuild: () => Promise<Owners>;
  /** The cached record. `loss` says what had happened to the stored one, until it has been written again. */
  #cached: { served: Owners; exists: boolean; loss?: 'damaged' | 'missing' } | undefined;

  /** `rebuild` finds out who is served without the record. */
  constructor(context: OutputContext, install: Install, rebuild: () => Promise<Owners>) {
    this.#context = context;
    this.#ref = groupObjectOf(install, 'served', context.scope.group);
    this.#rebuild = rebuild;
  }

  forget(): void {
    this.#cached = undefined;
  }

  async read(): Promise<Owners> {
    const { client, signal } = this.#context;
    if (!this.#cached) {
      const found = await client.get(CONFIG_MAPS, this.#ref, { signal });
      const exists = found !== undefined;
      const intact = exists ? await unpack(found) : undefined;
      const served = intact ?? (await this.#rebuild());
      this.#cached = { served, exists };
      if (exists && !intact) this.#cached.loss = 'damaged';
      // A group that has served nobody has no record.
      if (!exists && served.size > 0) this.#cached.loss = 'missing';
    }
    return this.#cached.served;
  }

  async bySeniority(routes: Route[]): Promise<Route[]> {
    return bySeniority(await this.read(), routes);
  }

  async write(routes: Route[]): Promise<void> {
    const { client, signal } = this.#context;
    const before = await this.read();
    const served = recordOf(before, routes);
    const loss = this.#cached?.loss;
    if (served === before && !loss) return;
    const packed = await promisify(gzip)(JSON.stringify([...served]));
    const object = { metadata: this.#ref, data: { version: '1' }, binaryData: { served: packed.toString('base64') } };
    await client[this.#cached?.exists ? 'replace' : 'create'](CONFIG_MAPS, this.#ref, object, { signal });
    this.#cached = { served, exists: true };
    if (loss)
      this.#context.drifted(
        `ConfigMap ${cacheKeyOf(this.#ref)}, the record of who is served, was ${loss}, and was rebuilt from the merged Ingress.`,
      );
  }

  remove(): Promise<void> {
    const { client, signal } = this.#context;
    return client.delete(CONFIG_MAPS, this.#ref, { signal });
  }
}

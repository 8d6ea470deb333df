// Stores what each group still serves of the fragments and routes that have left it, so that the next leader goes on
// with the same deadlines. The record is a ConfigMap in the install's namespace, and exists only while it has entries.
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { Logger } from 'pino';
import * as z from 'zod';
import type { Departures } from '../core/departures.ts';
import type { Group } from '../group/group.ts';
import type { Client } from '../kube/client.ts';
import { hasStatus, messageOf } from '../kube/errors.ts';
import { groupObjectOf, type Install } from '../kube/install.ts';
import { CONFIG_MAPS, GROUPS } from '../kube/resources.ts';
import { source } from '../registry.ts';

const FORMAT_VERSION = '1';
/** A bound on unpacking, which is far above what fits in a ConfigMap for real objects. */
const MAX_UNPACKED_BYTES = 64 << 20;

export const NO_DEPARTURES: Departures = { removals: [], moves: [] };

const configMapSchema = z.object({
  data: z.object({ version: z.literal(FORMAT_VERSION) }),
  binaryData: z.object({ kept: z.string() }),
});

/** The objects and Services are stored as the Kubernetes API has them. */
const departuresSchema = z.object({
  removals: z.array(
    z.object({
      object: source.schema,
      services: z.array(source.cachedServiceSchema),
      routes: z.array(z.string()),
      since: z.number(),
    }),
  ),
  moves: z.array(z.object({ fragment: z.string(), to: z.string(), servedSince: z.number().optional() })),
});

type ConfigMapClient = Pick<Client, 'get' | 'create' | 'replace' | 'delete'>;

/** Neither method throws for a record that is damaged or cannot be written: a grace period is no reason to stop a group. */
export class DepartureStore {
  readonly #client: ConfigMapClient;
  readonly #install: Install;
  readonly #log: Logger;

  constructor({ client, install, log }: { client: ConfigMapClient; install: Install; log: Logger }) {
    this.#client = client;
    this.#install = install;
    this.#log = log;
  }

  async read({ metadata: { name } }: Group, signal: AbortSignal): Promise<Departures> {
    const found = await this.#client.get(CONFIG_MAPS, groupObjectOf(this.#install, 'kept', name), { signal });
    if (found === undefined) return NO_DEPARTURES;
    try {
      const packed = Buffer.from(configMapSchema.parse(found).binaryData.kept, 'base64');
      const text = await promisify(gunzip)(packed, { maxOutputLength: MAX_UNPACKED_BYTES });
      return departuresSchema.parse(JSON.parse(text.toString()));
    } catch (error) {
      this.#log.warn({ group: name, error: messageOf(error) }, 'cannot read the record of kept routes');
      return NO_DEPARTURES;
    }
  }

  async write({ metadata: { name, uid } }: Group, departures: Departures, signal: AbortSignal): Promise<void> {
    const client = this.#client;
    const ref = groupObjectOf(this.#install, 'kept', name);
    try {
      if (departures.removals.length + departures.moves.length === 0) {
        await client.delete(CONFIG_MAPS, ref, { signal });
        return;
      }
      const ownerReferences = [{ apiVersion: GROUPS.apiVersion, kind: GROUPS.kind, name, uid }];
      const kept = (await promisify(gzip)(JSON.stringify(departures))).toString('base64');
      const object = { metadata: { ...ref, ownerReferences }, data: { version: FORMAT_VERSION }, binaryData: { kept } };
      await client.replace(CONFIG_MAPS, ref, object, { signal }).catch((error: unknown) => {
        if (!hasStatus(error, 404)) throw error;
        return client.create(CONFIG_MAPS, ref, object, { signal });
      });
    } catch (error) {
      signal.throwIfAborted();
      this.#log.warn(
        { group: name, error: messageOf(error) },
        'cannot record the kept routes; a restart would end them',
      );
    }
  }
}

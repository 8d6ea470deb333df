// Reads and writes one group's ledger in the API server.
import * as z from 'zod';
import type { Client } from '../../kube/client.ts';
import { hasStatus, messageOf } from '../../kube/errors.ts';
import { type Install, groupObjectOf } from '../../kube/install.ts';
import { CONFIG_MAPS, GROUPS } from '../../kube/resources.ts';
import { type Claim, type Contents, EMPTY } from './claims.ts';
import { decode, encode } from './format.ts';
import { GROUP_LABEL } from '../../group/keys.ts';

const CALL_OPTIONS = { timeoutMs: 2500 };

/** The ledger as it was last read or written. */
export interface Snapshot extends Contents {
  /** The ConfigMap's resource version. It is absent if the ConfigMap did not exist. */
  version?: string;
}

export interface Store {
  /** `known` has claims from an earlier read, which need not be unpacked again. */
  read(known: Claim[]): Promise<Snapshot>;
  /** Writes by compare-and-swap, and resolves to undefined if the ledger has moved on from `version`. */
  write(contents: Contents, version: string | undefined): Promise<Snapshot | undefined>;
}

const configMapSchema = z.object({ metadata: z.object({ resourceVersion: z.string() }), data: z.unknown().optional() });

interface Options {
  client: Client;
  install: Install;
  group: string;
  groupUid: () => string | undefined;
}

/** The ledger is a ConfigMap that the group owns, so that it is deleted with the group. */
export function createStore({ client, install, group, groupUid }: Options): Store {
  const ref = groupObjectOf(install, 'ledger', group);
  return {
    async read(known) {
      const found = await client.get(CONFIG_MAPS, ref, CALL_OPTIONS);
      if (found === undefined) return EMPTY;
      const { metadata, data } = configMapSchema.parse(found);
      try {
        return { ...decode(data, known), version: metadata.resourceVersion };
      } catch (error) {
        const advice = 'is not a ledger that this version can read; unless an upgrade is under way, delete it';
        throw new Error(`ConfigMap ${ref.namespace}/${ref.name} ${advice}: ${messageOf(error)}`, { cause: error });
      }
    },

    async write(contents, version) {
      const uid = groupUid();
      if (!uid) throw new Error(`group "${group}" is gone`);
      const ownerReferences = [{ apiVersion: GROUPS.apiVersion, kind: GROUPS.kind, name: group, uid }];
      const metadata = { ...ref, resourceVersion: version, labels: { [GROUP_LABEL]: group }, ownerReferences };
      // `[{}]` clears managedFields, whose upkeep takes a quarter of the API server's time for a write.
      const object = { metadata: { ...metadata, ...(version && { managedFields: [{}] }) }, data: encode(contents) };
      try {
        const written = version
          ? await client.replace(CONFIG_MAPS, ref, object, CALL_OPTIONS)
          : await client.create(CONFIG_MAPS, ref, object, CALL_OPTIONS);
        return { ...contents, version: configMapSchema.parse(written).metadata.resourceVersion };
      } catch (error) {
        if (hasStatus(error, 409) || (version && hasStatus(error, 404))) return undefined;
        throw error;
      }
    },
  };
}

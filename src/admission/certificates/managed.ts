// Keeps Braid's own certificates: reads its Secret and its webhook configurations, and writes what rotation.ts decides.
import type { Logger } from 'pino';
import * as z from 'zod';
import type { Client } from '../../kube/client.ts';
import { hasStatus } from '../../kube/errors.ts';
import { installName, type Install } from '../../kube/install.ts';
import { MUTATING_WEBHOOKS, SECRETS, VALIDATING_WEBHOOKS } from '../../kube/resources.ts';
import { decodeBundle, decodeSecret, encodeBundle, encodeSecret } from './generation.ts';
import type { Authority, Generation, StoredGenerations } from './generation.ts';
import { polled } from './polled.ts';
import { bundleOf, chooseGeneration, observeTrust, renewal, type Trust } from './rotation.ts';
import type { CertificateSource } from './source.ts';

const TIMEOUT_MS = 10_000;
const CONFIGURATIONS = [MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS];

const secretSchema = z.object({
  metadata: z.object({ resourceVersion: z.string() }),
  data: z.record(z.string(), z.string()).optional(),
});
const configurationSchema = z.looseObject({
  webhooks: z.array(z.looseObject({ clientConfig: z.looseObject({ caBundle: z.string().optional() }) })).default([]),
});

interface Options {
  client: Client;
  install: Install;
  extraNames: string[];
  lifetimeMs: number;
  log: Logger;
  /** Only reads the Secret and the configurations, and leaves it to another process to write them. */
  readOnly?: boolean;
}

export function managedCertificates(options: Options): CertificateSource {
  const { client, install, extraNames, lifetimeMs, log, readOnly = false } = options;
  const name = installName(install);
  const secretRef = { namespace: install.namespace, name: `${name}-certificates` };
  const desired = { names: [`${name}.${install.namespace}.svc`, ...extraNames], lifetimeMs };
  let stored: StoredGenerations = {};
  let serving: Generation | undefined;
  let trust: Trust = new Map();

  /** Reads the Secret, and writes a new generation into it if one is due. */
  async function syncSecret(signal: AbortSignal): Promise<void> {
    const call = { signal, timeoutMs: TIMEOUT_MS };
    if (readOnly) {
      stored = decodeSecret(secretSchema.optional().parse(await client.get(SECRETS, secretRef, call))?.data);
      return;
    }
    // Unlike a POST, an apply names the object, so RBAC can confine the right to create to this one Secret.
    const { metadata, data } = secretSchema.parse(
      (await client.get(SECRETS, secretRef, call)) ??
        (await client.apply(SECRETS, secretRef, { metadata: secretRef }, call)),
    );
    stored = decodeSecret(data);
    const due = renewal(stored, desired, Date.now());
    if (!due) return;
    // The library that makes certificates is large, and a webhook never needs it.
    const { issue } = await import('./issue.ts');
    const issued = await issue(due.names, Date.now(), lifetimeMs);
    const patch = { metadata, data: encodeSecret(issued, stored.newest ?? serving) };
    stored = decodeSecret(secretSchema.parse(await client.patch(SECRETS, secretRef, patch, call)).data);
    log.info({ secret: secretRef.name, ...due }, 'made a CA and a certificate');
  }

  /** Adds our CAs to every webhook's caBundle. Returns the bundles as they were before that. */
  async function syncBundles(ours: Authority[], signal: AbortSignal): Promise<Authority[][]> {
    const call = { signal, timeoutMs: TIMEOUT_MS };
    const found = await Promise.all(
      CONFIGURATIONS.map(async (resource) => {
        const configuration = configurationSchema.parse((await client.get(resource, { name }, call)) ?? {});
        return { resource, configuration, clients: configuration.webhooks.map(({ clientConfig }) => clientConfig) };
      }),
    );
    const bundles = found.flatMap(({ clients }) => clients.map(({ caBundle }) => decodeBundle(caBundle)));
    if (readOnly) return bundles;
    const bundle = bundleOf([...bundles.flat(), ...ours], Date.now());
    const caBundle = encodeBundle(bundle);
    for (const { resource, configuration, clients } of found) {
      if (clients.every((it) => (it.caBundle ?? '') === caBundle)) continue;
      for (const it of clients) it.caBundle = caBundle;
      await client.replace(resource, { name }, configuration, call);
      log.info({ kind: resource.kind, name, authorities: bundle.length }, 'set the caBundle');
    }
    return bundles;
  }

  /** Does one round of reads and writes, and returns the generation to serve. */
  async function sync(signal: AbortSignal): Promise<Generation | undefined> {
    // A Secret that cannot be read or written must not keep the bundles from being repaired.
    const [secret] = await Promise.allSettled([syncSecret(signal)]);
    const ours = [stored.newest, stored.previous, serving].flatMap((it) => it?.ca ?? []);
    if (ours.length > 0) trust = observeTrust(trust, ours, await syncBundles(ours, signal), Date.now());
    const chosen = chooseGeneration({ ...stored, serving, trust }, desired, Date.now());
    if (secret.status === 'rejected' && chosen?.cert === serving?.cert) throw secret.reason;
    serving = chosen;
    return serving;
  }

  // A conflict means that another replica wrote first. The next round reads what it wrote.
  return polled(
    (signal) => sync(signal).catch((error: unknown) => (hasStatus(error, 409) ? serving : Promise.reject(error))),
    log,
  );
}

// All that Braid writes for admission-only groups: the webhooks of one ValidatingWebhookConfiguration, which the chart ships
// empty. They reach Braid as the install's other webhooks do, so they follow that configuration's caBundle.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import PQueue from 'p-queue';
import * as z from 'zod';
import type { Outcome, Target } from '../../core/target/target.ts';
import { listOf } from '../../group/problems.ts';
import { hasStatus, messageOf } from '../../kube/errors.ts';
import { admissionOnlyConfigurationName, installName } from '../../kube/install.ts';
import { VALIDATING_WEBHOOKS } from '../../kube/resources.ts';
import type { TargetContext } from '../kind.ts';
import { webhooksFor } from './webhooks.ts';

/** A new CA is in the install's caBundle for a minute before the webhook uses it. */
const POLL_MS = 2000;
const REINSTALL = "Apply this release's manifests, or upgrade its chart.";

const clientConfig = z.object({
  service: z.object({ namespace: z.string(), name: z.string(), port: z.int().optional() }).optional(),
  url: z.string().optional(),
  caBundle: z.string().optional(),
});
const ownSchema = z.object({ webhooks: z.array(z.object({ clientConfig })).default([]) }).optional();
const filledSchema = z.looseObject({ webhooks: z.array(z.unknown()).default([]) }).optional();

export function createAdmissionOnlyTarget(context: TargetContext): Target {
  const { client, cluster, install, namespaces, signal, log } = context;
  const name = admissionOnlyConfigurationName(install);
  const queue = new PQueue({ concurrency: 1 });
  /** False once the configuration is known to be empty, as it should be, so that an install with no such group makes no call. */
  let needsWatching = true;

  /** Makes the configuration match the groups. Gives why it cannot, if it cannot. */
  async function writeWebhooks(): Promise<Outcome['notReady']> {
    const hasGroups = cluster.covered.groups().length > 0;
    needsWatching ||= hasGroups;
    const read = (which: string) => client.get(VALIDATING_WEBHOOKS, { name: which }, { signal });
    try {
      const stored = filledSchema.parse(await read(name));
      const [model] = hasGroups ? (ownSchema.parse(await read(installName(install)))?.webhooks ?? []) : [];
      const webhooks = model ? webhooksFor(cluster, model.clientConfig, namespaces) : [];
      if (hasGroups && !(stored && model)) {
        const missing = stored ? installName(install) : name;
        return {
          reason: 'WebhookMissing',
          message: `There is no ValidatingWebhookConfiguration ${missing}. ${REINSTALL}`,
        };
      }
      if (stored && !isDeepStrictEqual(stored.webhooks, webhooks)) {
        await client.replace(VALIDATING_WEBHOOKS, { name }, { ...stored, webhooks }, { signal });
        log.info({ name, webhooks: webhooks.length }, 'set the webhooks of admission-only groups');
      }
      needsWatching = webhooks.length > 0;
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      needsWatching = hasGroups;
      return { reason: 'MissingRights', message: `${messageOf(error)}. ${REINSTALL}` };
    }
    const forbidden = context.forbiddenKinds();
    if (forbidden.length === 0) return undefined;
    return { reason: 'MissingRights', message: `Braid may not list the kinds ${listOf(forbidden)}. ${REINSTALL}` };
  }

  /** Follows the caBundle, undoes edits, and empties the configuration after the last group has gone. */
  async function keepWebhooks(): Promise<void> {
    let known: Outcome['notReady'];
    while (!signal.aborted) {
      try {
        const fault = needsWatching ? await queue.add(writeWebhooks) : undefined;
        if (!isDeepStrictEqual(fault, known)) {
          for (const { policy } of cluster.covered.groups()) context.wake(policy.group.metadata.name);
        }
        known = fault;
      } catch (error) {
        if (!signal.aborted)
          log.warn({ name, error: messageOf(error) }, 'cannot keep the webhooks of admission-only groups');
      }
      await sleep(POLL_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  void keepWebhooks();
  const apply = async (): Promise<Outcome> => ({
    waiting: new Map(),
    problems: [],
    notReady: await queue.add(writeWebhooks),
  });
  return {
    observe: async () => ({ routeOwners: new Map(), apply }),
    syncEndpoints: async () => {},
    remove: async () => true,
  };
}

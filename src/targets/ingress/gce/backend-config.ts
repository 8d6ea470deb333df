// Parses a tenant's BackendConfig, and builds its copy for a bridge in the output namespace.
import * as z from 'zod';
import { quote } from '../../../group/problems.ts';
import type { Secret } from '../../../kube/objects.ts';
import { keyOf } from '../../../routing/route.ts';
import { copyName, type Manifest, type Scope, SOURCE_ANNOTATION } from '../manifests.ts';
import { absenceOf, type Fault, type Found } from './services.ts';

const IAP_KEYS = ['client_id', 'client_secret'];
const CDN_KEYS = ['key_value'];
const MANAGED_IAP = 'iap with a managed client';

const reference = z.looseObject({ secretName: z.string().optional() });

/** What GKE checks before it syncs. The other fields pass through. */
const specSchema = z
  .looseObject({
    iap: z.looseObject({ enabled: z.boolean(), oauthclientCredentials: reference.nullish() }).nullish(),
    cdn: z.looseObject({ enabled: z.boolean().optional(), signedUrlKeys: z.array(reference).nullish() }).nullish(),
    healthCheck: z
      .looseObject({ port: z.int().nullish(), type: z.enum(['HTTP', 'HTTPS', 'HTTP2']).nullish() })
      .nullish(),
    logging: z.looseObject({ sampleRate: z.number().min(0).max(1).nullish() }).nullish(),
    sessionAffinity: z
      .looseObject({
        affinityType: z.enum(['', 'NONE', 'CLIENT_IP', 'GENERATED_COOKIE']).optional(),
        affinityCookieTtlSec: z.int().min(0).max(86_400).nullish(),
      })
      .nullish(),
  })
  .refine(({ iap, cdn }) => !(iap?.enabled && cdn?.enabled), { path: ['cdn'], error: 'cannot be enabled beside iap' });

export interface BackendConfig {
  namespace: string;
  name: string;
  spec: z.output<typeof specSchema>;
}

export function parseBackendConfig(namespace: string, name: string, found: Found): BackendConfig | Fault {
  if (typeof found === 'string') return absenceOf('BackendConfig', name, found);
  const { data, error } = specSchema.safeParse(found.spec ?? {});
  if (data) return { namespace, name, spec: data };
  const [issue] = error.issues;
  const where = ['spec', ...(issue?.path ?? [])].join('.');
  return {
    code: 'Invalid',
    text: `BackendConfig ${quote(name)} is malformed (${where}: ${issue?.message}). Correct it.`,
  };
}

/**
 * Tells apart the kinds of IAP that GKE cannot switch between in one backend service. It stops syncing the whole Ingress
 * if `oauthclientCredentials` go while IAP stays on.
 */
export function iapVariantOf({ spec: { iap } }: BackendConfig): string | undefined {
  if (!iap?.enabled) return undefined;
  return iap.oauthclientCredentials ? 'iap' : MANAGED_IAP;
}

/** A Secret that GKE will read, and the keys that it must have. */
export interface SecretRef {
  namespace: string;
  name: string;
  keys: string[];
}

export function secretRefsOf({ namespace, spec: { iap, cdn } }: BackendConfig): SecretRef[] {
  const ref = (name: string | undefined, keys: string[]) => (name ? [{ namespace, name, keys }] : []);
  return [
    ...(iap?.enabled ? ref(iap.oauthclientCredentials?.secretName, IAP_KEYS) : []),
    ...(cdn?.enabled ? (cdn.signedUrlKeys ?? []).flatMap(({ secretName }) => ref(secretName, CDN_KEYS)) : []),
  ];
}

const secretCopyName = (scope: Scope, ref: SecretRef): string => copyName(scope, `${ref.keys.join()} ${keyOf(ref)}`);

/** Copies only the keys that GKE reads. */
export const secretCopyOf = (scope: Scope, ref: SecretRef, { data }: Secret): Manifest => ({
  metadata: { name: secretCopyName(scope, ref), annotations: { [SOURCE_ANNOTATION]: keyOf(ref) } },
  type: 'Opaque',
  data: Object.fromEntries(ref.keys.map((key) => [key, data[key]])),
});

/**
 * Every reference to a Secret is rewritten, in use or not, so that none can name another's Secret in the output
 * namespace.
 */
export function configCopyOf(scope: Scope, config: BackendConfig, keepsHealthPort: boolean): Manifest {
  const { namespace } = config;
  const spec = structuredClone(config.spec);
  function rewrite(holder: z.output<typeof reference> | null | undefined, keys: string[]): void {
    if (holder?.secretName) holder.secretName = secretCopyName(scope, { namespace, name: holder.secretName, keys });
  }
  rewrite(spec.iap?.oauthclientCredentials, IAP_KEYS);
  for (const key of spec.cdn?.signedUrlKeys ?? []) rewrite(key, CDN_KEYS);
  if (!keepsHealthPort) delete spec.healthCheck?.port;
  // GKE may see a bridge before it sees a change to the copy, so each kind of IAP has a copy of another name.
  const iap = iapVariantOf(config) === MANAGED_IAP ? MANAGED_IAP : spec.iap?.enabled === true;
  const name = copyName(scope, JSON.stringify([keyOf(config), iap, keepsHealthPort]));
  return { metadata: { name, annotations: { [SOURCE_ANNOTATION]: keyOf(config) } }, spec };
}

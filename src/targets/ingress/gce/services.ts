// Reads the annotations that GKE reads from a backend's Service.
import * as z from 'zod';
import { type Code, quote } from '../../../group/problems.ts';
import type { Service } from '../../../kube/objects.ts';
import type { Backend } from '../../../routing/route.ts';

export const NEG = 'cloud.google.com/neg';
export const BACKEND_CONFIG = 'cloud.google.com/backend-config';
export const APP_PROTOCOLS = 'cloud.google.com/app-protocols';
/** These two lists are in the order in which GKE looks for the keys. */
const CONFIG_KEYS = [BACKEND_CONFIG, `beta.${BACKEND_CONFIG}`];
const PROTOCOL_KEYS = ['service.alpha.kubernetes.io/app-protocols', APP_PROTOCOLS];

/** Why something cannot be served. `text` ends with what the tenant can do about it. */
export interface Fault {
  code: Code;
  text: string;
}

export const isInternal = (className: string): boolean => className === 'gce-internal';

/** The regional classes take only network endpoint groups, which are made of pods, and a bridge has none. */
export const isRegional = (className: string): boolean =>
  isInternal(className) || className === 'gce-regional-external';

// The schema is strict because GKE reads keys in any case, and a key that Braid skipped could be the one that turns IAP
// on.
const configsSchema = z
  .strictObject({ default: z.string().default(''), ports: z.record(z.string(), z.string()).default({}) })
  .refine((configs) => configs.default !== '' || Object.keys(configs.ports).length > 0);
const protocolsSchema = z.record(z.string(), z.enum(['HTTP', 'HTTPS', 'HTTP2']));
const negSchema = z.object({ ingress: z.boolean() });

function annotationOf<T>({ metadata }: Service, keys: string[], schema: z.ZodType<T>): { bad?: string; value?: T } {
  const key = keys.find((each) => Object.hasOwn(metadata.annotations, each));
  if (!key) return {};
  try {
    return { value: schema.parse(JSON.parse(metadata.annotations[key] ?? '')) };
  } catch {
    return { bad: key };
  }
}

export interface PortSettings {
  /** The BackendConfig's name. */
  config?: string;
  protocol?: string;
  /** All the node ports of the Service. */
  nodePorts: number[];
}

/** Returns a fault for any backend that GKE cannot use, because one would stop GKE from syncing the whole Ingress. */
export function portSettingsOf(backend: Backend, service: Service | undefined, bridged: boolean): PortSettings | Fault {
  const subject = `Service ${quote(backend.service)}`;
  if (!service) return { code: 'MissingService', text: `${subject} does not exist. Create it.` };
  const { type = 'ClusterIP', ports } = service.spec;
  if (type === 'ExternalName')
    return { code: 'Unsupported', text: `${subject} is an ExternalName, which GKE cannot reach. Use another type.` };
  if (!bridged && type === 'ClusterIP' && !annotationOf(service, [NEG], negSchema).value?.ingress) {
    const text = `GKE cannot reach ${subject}, a ClusterIP. Make it a NodePort, or annotate it with ${NEG}: {"ingress": true}.`;
    return { code: 'Unsupported', text };
  }
  const malformed = (key: string, example: string): Fault => ({
    code: 'Invalid',
    text: `the annotation ${key} of ${subject} is malformed. Write it as ${example}.`,
  });
  const configs = annotationOf(service, CONFIG_KEYS, configsSchema);
  if (configs.bad) return malformed(configs.bad, '{"default": "NAME"} or {"ports": {"PORT": "NAME"}}');
  const protocols = annotationOf(service, PROTOCOL_KEYS, protocolsSchema);
  if (protocols.bad) return malformed(protocols.bad, '{"PORT NAME": "HTTPS"}, with HTTP, HTTPS or HTTP2');

  const byPort = new Map(Object.entries(configs.value?.ports ?? {}));
  return {
    config: (byPort.get(backend.portName) ?? byPort.get(String(backend.port)) ?? configs.value?.default) || undefined,
    protocol: new Map(Object.entries(protocols.value ?? {})).get(backend.portName),
    nodePorts: ports.flatMap(({ nodePort }) => nodePort ?? []),
  };
}

/** A BackendConfig or a ManagedCertificate as it was read, or why it could not be. */
export type Found = { spec?: unknown } | 'missing' | 'forbidden';

export function absenceOf(kind: string, name: string, why: 'missing' | 'forbidden'): Fault {
  const text =
    why === 'missing'
      ? `${kind} ${quote(name)} does not exist. Create it, or correct the name.`
      : `Braid may not read ${kind} ${quote(name)}. Ask the platform team to let its service account list that kind.`;
  return { code: 'Invalid', text };
}

// The Kubernetes objects that Braid reads. Parsing with these schemas drops every field that it does not read.
import * as z from 'zod';
import { createValueSharer } from '../routing/shared-values.ts';

// Go clients and templates write an unset field as null, so these four helpers treat null as absent.
export const optional = <T extends z.ZodType>(schema: T) => schema.nullish().transform((value) => value ?? undefined);
export const list = <T extends z.ZodType>(item: T) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');
export const strings = (keep: (key: string) => boolean = () => true) =>
  z
    .record(z.string(), text)
    .nullish()
    .transform((map): Record<string, string> =>
      Object.fromEntries(Object.entries(map ?? {}).filter(([key]) => keep(key))),
    );

/** For a field that has the same value in many objects. They then hold one frozen copy of it. */
export const shared = <T extends z.ZodType>(schema: T) => schema.overwrite(createValueSharer());

export const annotations = strings((key) => key !== 'kubectl.kubernetes.io/last-applied-configuration');

export const namespaceSchema = z.object({
  metadata: z.object({ name: z.string(), uid: text, resourceVersion: text, labels: strings() }),
});

/** The metadata of an object of any kind. */
export const metadataSchema = z.object({ name: z.string(), namespace: text, resourceVersion: text, annotations });

/** Kubernetes limits neither a Service's ports nor its selector. Braid caches every Service, so it limits both. */
export const MAX_SERVICE_PORTS = 250;
/** The selector only picks pods for readiness gates. The gate of a pod that is picked wrongly opens by itself. */
const MAX_SELECTOR_LABELS = 32;

function limitPorts<Port extends { protocol?: string }>(ports: Port[]): Port[] {
  if (ports.length <= MAX_SERVICE_PORTS) return ports;
  return ports.filter(({ protocol = 'TCP' }) => protocol === 'TCP').slice(0, MAX_SERVICE_PORTS);
}

export const fullServiceSchema = z.object({
  metadata: z.object({
    name: z.string(),
    namespace: text,
    resourceVersion: text,
    annotations,
  }),
  spec: z.object({
    type: optional(z.string()),
    externalName: optional(z.string()),
    selector: strings().transform((all) => Object.fromEntries(Object.entries(all).slice(0, MAX_SELECTOR_LABELS))),
    ports: shared(
      list(
        z.object({
          name: text,
          port: z.int(),
          nodePort: optional(z.int()),
          appProtocol: optional(z.string()),
          protocol: optional(z.string()),
          targetPort: optional(z.union([z.int(), z.string()])),
        }),
      ).transform(limitPorts),
    ),
  }),
});

export const SERVICE_NAME_LABEL = 'kubernetes.io/service-name';

export const endpointSliceSchema = z.object({
  metadata: z.object({
    name: z.string(),
    namespace: text,
    resourceVersion: text,
    labels: strings((key) => key === SERVICE_NAME_LABEL),
  }),
  addressType: z.string(),
  ports: shared(list(z.object({ name: text, port: optional(z.int()), appProtocol: optional(z.string()) }))),
  endpoints: list(
    z.object({
      addresses: list(z.string()),
      nodeName: optional(z.string()),
      // The API server does not check a targetRef, but no real object has a longer kind or name.
      targetRef: optional(z.object({ kind: text, name: text })).transform((ref) =>
        ref && ref.kind.length <= 63 && ref.name.length <= 253 ? ref : undefined,
      ),
      conditions: shared(
        optional(
          z.object({
            ready: optional(z.boolean()),
            serving: optional(z.boolean()),
            terminating: optional(z.boolean()),
          }),
        ),
      ),
    }),
  ),
});

export const nodeSchema = z.object({
  metadata: z.object({ name: z.string(), labels: strings(), deletionTimestamp: optional(z.string()) }),
  spec: z.object({ providerID: text, taints: list(z.object({ key: text })) }).prefault({}),
  status: z.object({ conditions: list(z.object({ type: text, status: text })) }).prefault({}),
});

/** The values of `data` are in base64. */
export const secretSchema = z.object({ type: text, data: strings() });

export type Node = z.output<typeof nodeSchema>;
export type Secret = z.output<typeof secretSchema>;
export type Namespace = z.output<typeof namespaceSchema>;
export type Service = z.output<typeof fullServiceSchema>;
export type EndpointSlice = z.output<typeof endpointSliceSchema>;

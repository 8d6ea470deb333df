// The fields of an Ingress that Braid reads. Parsing with this schema drops the rest.
import * as z from 'zod';
import { GROUP_LABEL, OUTPUT_LABEL } from '../group/keys.ts';
import { annotations, list, optional, shared, strings, text } from './objects.ts';

const port = shared(optional(z.object({ name: optional(z.string()), number: optional(z.int()) })));

const backend = z.object({
  service: optional(z.object({ name: text, port })),
  resource: optional(z.object({ kind: text, name: text })),
});

const address = z.object({ hostname: optional(z.string()), ip: optional(z.string()) });

export const ingressSchema = z.object({
  metadata: z.object({
    // In a create with generateName, the name is empty until the mutating webhooks have run.
    name: text,
    namespace: text,
    uid: text,
    resourceVersion: text,
    creationTimestamp: text,
    deletionTimestamp: optional(z.string()),
    labels: shared(strings((key) => key === GROUP_LABEL || key === OUTPUT_LABEL)),
    annotations,
  }),
  spec: z.object({
    ingressClassName: optional(z.string()),
    defaultBackend: optional(backend),
    tls: list(z.object({ hosts: list(z.string()), secretName: optional(z.string()) })),
    rules: list(
      z.object({
        host: text,
        http: optional(z.object({ paths: list(z.object({ path: text, pathType: optional(z.string()), backend })) })),
      }),
    ),
  }),
  status: shared(optional(z.object({ loadBalancer: optional(z.object({ ingress: list(address) })) }))),
});

export type Ingress = z.output<typeof ingressSchema>;
export type IngressBackend = z.output<typeof backend>;

// Generates the IngressGroup CustomResourceDefinition from the zod schemas of a group's spec and status.
import * as z from 'zod';
import { groupStatus } from './group/status.ts';
import { API_GROUP, API_VERSION } from './group/keys.ts';
import { groupSpec } from './registry.ts';

/** Converts to a structural schema, the subset of OpenAPI 3.0 that the API server accepts in a CRD. */
const structuralSchema = (schema: z.ZodType): object =>
  z.toJSONSchema(schema, {
    target: 'openapi-3.0',
    io: 'input',
    override({ jsonSchema }) {
      // The API server prunes unknown fields, and kubectl refuses them, without being told to.
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      delete jsonSchema.propertyNames;
    },
  });

const column = (name: string, type: string, jsonPath: string, priority?: number): object => ({
  name,
  type,
  jsonPath,
  ...(priority && { priority }),
});

/** The IngressGroup CustomResourceDefinition. */
export const groupCrd = (): object => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `ingressgroups.${API_GROUP}` },
  spec: {
    group: API_GROUP,
    scope: 'Cluster',
    names: {
      kind: 'IngressGroup',
      listKind: 'IngressGroupList',
      plural: 'ingressgroups',
      singular: 'ingressgroup',
      shortNames: ['ig'],
    },
    versions: [
      {
        name: API_VERSION,
        served: true,
        storage: true,
        subresources: { status: {} },
        additionalPrinterColumns: [
          column('Class', 'string', '.spec.ingressClassName'),
          column('Sharing', 'string', '.spec.sharing'),
          column('Fragments', 'integer', '.status.fragments'),
          column('Routes', 'integer', '.status.routes'),
          column('Ready', 'string', '.status.conditions[?(@.type=="Ready")].status'),
          column('Address', 'string', '.status.address'),
          column('Age', 'date', '.metadata.creationTimestamp'),
          column('Enforcement', 'string', '.spec.enforcement', 1),
          column('Message', 'string', '.status.conditions[?(@.type=="Ready")].message', 1),
        ],
        schema: {
          openAPIV3Schema: {
            description: 'One load balancer, and the policy under which Ingresses of many namespaces share it.',
            type: 'object',
            required: ['spec'],
            properties: {
              apiVersion: { type: 'string' },
              kind: { type: 'string' },
              metadata: { type: 'object' },
              spec: {
                ...structuralSchema(groupSpec),
                description: 'Who may use the load balancer, and how it is set up.',
              },
              status: { ...structuralSchema(groupStatus), description: 'What Braid has built, and what is in use.' },
            },
            'x-kubernetes-validations': [
              {
                rule: 'size(self.metadata.name) <= 63',
                message: 'the name must be at most 63 characters, because it becomes a label on each fragment',
              },
            ],
          },
        },
      },
    ],
  },
});

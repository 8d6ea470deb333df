// Reads one object of the Gateway API from a file, with the defaults that the API server would fill in.
import * as z from 'zod';
import {
  type GatewayObject,
  gatewaySchema,
  grpcRouteSchema,
  httpRouteSchema,
  listenerSetSchema,
} from '../../kube/gateway.ts';
import type { Place } from './error.ts';
import { invalidFieldsError, parseField, parseWith } from './fields.ts';
import { type Manifest, metadataOf, nameErrors, titleOf } from './objects.ts';

export interface WrittenGatewayObject {
  object: GatewayObject;
  /** How many Ingresses come before it in the input. */
  afterIngresses: number;
  placeOf(field?: string): Place;
}

export const GATEWAY_SCHEMAS = new Map<string, z.ZodType<GatewayObject>>([
  ['Gateway', gatewaySchema],
  ['ListenerSet', listenerSetSchema],
  ['HTTPRoute', httpRouteSchema],
  ['GRPCRoute', grpcRouteSchema],
]);

const only = (names: string, lists: Record<string, z.ZodType> = {}) =>
  z.strictObject({
    ...Object.fromEntries(names.split(' ').map((name) => [name, z.unknown().optional()])),
    ...Object.fromEntries(Object.entries(lists).map(([name, item]) => [name, z.array(item).nullish()])),
  });

/** kubectl refuses a misspelt field. Passing over one of these here would approve other routes than were meant. */
const routeFields = z.object({
  spec: only('hostnames useDefaultGateways', {
    parentRefs: only('group kind name namespace sectionName port'),
    rules: only('name filters backendRefs timeouts retry sessionPersistence', {
      matches: only('method headers queryParams').extend({ path: only('type value').nullish() }),
    }),
  }),
});

export function readGatewayObject(manifest: Manifest, namespace: string, afterIngresses: number): WrittenGatewayObject {
  const { kind } = manifest.value;
  const schema = GATEWAY_SCHEMAS.get(kind) ?? z.never();
  const title = titleOf(manifest);
  const object = parseWith(schema, manifest, title);
  if (kind.endsWith('Route')) parseWith(routeFields, manifest, title);
  const { generateName } = metadataOf(manifest.value);
  if (typeof generateName === 'string') object.metadata.name ||= `${generateName}${manifest.placeOf([]).line}`;
  const faults = object.metadata.name ? nameErrors(manifest) : [{ path: ['metadata', 'name'], message: 'required' }];
  if (faults.length > 0) throw invalidFieldsError(manifest, title, faults);
  object.metadata.namespace ||= namespace;
  return { object, afterIngresses, placeOf: (field = '') => manifest.placeOf(parseField(field)) };
}

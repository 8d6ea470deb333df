// The fields of the Gateway API's objects that Braid reads. Parsing with these schemas drops the rest, and fills in the
// defaults that the API server would, which files lack.
import * as z from 'zod';
import { SHARE_WITH } from '../group/keys.ts';
import { list, optional, strings, text } from './objects.ts';
import type { Resource } from './resources.ts';

export const GATEWAY_API_GROUP = 'gateway.networking.k8s.io';

export const gatewayResource = (kind: string): Resource => ({
  apiVersion: `${GATEWAY_API_GROUP}/v1`,
  kind,
  plural: `${kind.toLowerCase()}s`,
});
export const GATEWAYS = gatewayResource('Gateway');
export const LISTENER_SETS = gatewayResource('ListenerSet');
export const HTTP_ROUTES = gatewayResource('HTTPRoute');
export const GRPC_ROUTES = gatewayResource('GRPCRoute');

const orElse = <T extends z.ZodType>(schema: T, fallback: NonNullable<z.output<T>>) =>
  schema.nullish().transform((value) => value ?? fallback);
/** An object that may be absent, and then has the defaults of its fields. */
const orEmpty = <T extends z.ZodType>(schema: T) => z.preprocess((value) => value ?? {}, schema);

const metadataOf = <Kind extends string>(apiKind: Kind) =>
  z
    .object({
      name: text,
      namespace: text,
      uid: text,
      resourceVersion: text,
      creationTimestamp: text,
      labels: strings(() => false),
      annotations: strings((key) => key === SHARE_WITH),
    })
    .transform((metadata) => ({ ...metadata, apiKind }));

const labelSelector = z.object({
  matchLabels: optional(z.record(z.string(), z.string())),
  matchExpressions: list(
    z.object({
      key: z.string(),
      operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']),
      values: list(z.string()),
    }),
  ),
});

const namespacesFrom = (from: 'Same' | 'None') =>
  orEmpty(
    z.object({ from: orElse(z.enum(['Same', 'All', 'Selector', 'None']), from), selector: optional(labelSelector) }),
  );

const listener = z.object({
  name: z.string(),
  port: z.int(),
  protocol: z.string(),
  hostname: text,
  allowedRoutes: orEmpty(z.object({ namespaces: namespacesFrom('Same'), kinds: list(z.object({ kind: z.string() })) })),
});

const parentRef = z.object({
  group: orElse(z.string(), GATEWAY_API_GROUP),
  kind: orElse(z.string(), 'Gateway'),
  name: z.string(),
  namespace: text,
  sectionName: optional(z.string()),
  port: optional(z.int()),
});

export const gatewaySchema = z.object({
  metadata: metadataOf('Gateway'),
  spec: z.object({
    gatewayClassName: text,
    listeners: list(listener),
    allowedListeners: orEmpty(z.object({ namespaces: namespacesFrom('None') })),
  }),
});

export const listenerSetSchema = z.object({
  metadata: metadataOf('ListenerSet'),
  spec: z.object({ parentRef, listeners: list(listener) }),
});

const exactOrRegex = orElse(z.enum(['Exact', 'RegularExpression']), 'Exact');
const valueMatch = z.object({ type: exactOrRegex, name: z.string(), value: z.string() });

const httpMatch = z.object({
  path: orEmpty(
    z.object({
      type: orElse(z.enum(['PathPrefix', 'Exact', 'RegularExpression']), 'PathPrefix'),
      value: orElse(z.string(), '/'),
    }),
  ),
  method: optional(z.string()),
  headers: list(valueMatch),
  queryParams: list(valueMatch),
});

const grpcMatch = z.object({
  method: orEmpty(z.object({ type: exactOrRegex, service: text, method: text })),
  headers: list(valueMatch),
});

const backendRef = z.object({
  kind: orElse(z.string(), 'Service'),
  name: z.string(),
  namespace: text,
  port: optional(z.int()),
  weight: orElse(z.int(), 1),
});

/** A rule with no matches matches every request. */
const ruleOf = <Match extends z.ZodType>(match: Match) =>
  z.object({
    matches: z.preprocess(
      (matches) => (Array.isArray(matches) && matches.length === 0 ? [{}] : (matches ?? [{}])),
      z.array(match),
    ),
    backendRefs: list(backendRef),
    filters: list(z.object({ requestRedirect: optional(z.object({ statusCode: orElse(z.int(), 302) })) })),
  });

const attachment = { parentRefs: list(parentRef), hostnames: list(z.string()) };

export const httpRouteSchema = z.object({
  metadata: metadataOf('HTTPRoute'),
  spec: z.object({ ...attachment, rules: z.preprocess((rules) => rules ?? [{}], z.array(ruleOf(httpMatch))) }),
});

export const grpcRouteSchema = z.object({
  metadata: metadataOf('GRPCRoute'),
  spec: z.object({ ...attachment, rules: list(ruleOf(grpcMatch)) }),
});

export type Gateway = z.output<typeof gatewaySchema>;
export type ListenerSet = z.output<typeof listenerSetSchema>;
export type GatewayListener = z.output<typeof listener>;
export type ParentRef = z.output<typeof parentRef>;
export type HttpRoute = z.output<typeof httpRouteSchema>;
export type GrpcRoute = z.output<typeof grpcRouteSchema>;
export type GatewayRoute = HttpRoute | GrpcRoute;
export type ValueMatch = z.output<typeof valueMatch>;
export type GatewayObject = Gateway | ListenerSet | GatewayRoute;

type AnyObject = { metadata: { name: string; apiKind?: string } } | undefined;
export const isGateway = (object: AnyObject): object is Gateway => object?.metadata.apiKind === GATEWAYS.kind;
export const isListenerSet = (object: AnyObject): object is ListenerSet =>
  object?.metadata.apiKind === LISTENER_SETS.kind;
export const isGatewayRoute = (object: AnyObject): object is GatewayRoute =>
  object?.metadata.apiKind === HTTP_ROUTES.kind || object?.metadata.apiKind === GRPC_ROUTES.kind;

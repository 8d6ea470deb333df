// Reads objects from a cluster for the commands, which never write to it. The API client is loaded only when it is
// needed.
import type { Command } from 'commander';
import type * as z from 'zod';
import { Cluster, type ClusterOptions } from '../core/cluster.ts';
import type { Group } from '../group/group.ts';
import type { Client } from '../kube/client.ts';
import { hasStatus, messageOf } from '../kube/errors.ts';
import { type GatewayObject, gatewayResource, HTTP_ROUTES } from '../kube/gateway.ts';
import { type Ingress, ingressSchema } from '../kube/ingress.ts';
import { type Namespace, namespaceSchema, type Service } from '../kube/objects.ts';
import { GROUPS, INGRESSES, NAMESPACES, type Ref, type Resource, SERVICES } from '../kube/resources.ts';
import { coveredKinds, groupSchema, profileOf } from '../registry.ts';
import { keyOf } from '../routing/route.ts';
import { cachedServiceSchema } from '../sources/ingress/cached.ts';
import { ingressSource } from '../sources/ingress/source.ts';
import { InputError } from './input/error.ts';
import { GATEWAY_SCHEMAS } from './input/gateway.ts';
import { warn } from './terminal.ts';

export interface KubeOptions {
  kubeconfig?: string;
  context?: string;
}

/** Adds the flags with which kubectl chooses a cluster. */
export const withKubeOptions = (command: Command): Command =>
  command
    .option('--kubeconfig <file>', 'default: $KUBECONFIG, then ~/.kube/config')
    .option('--context <name>', "default: the kubeconfig's current context");

export interface ClusterSession {
  client: Client;
  /** The namespace of the kubeconfig's context, if it has one. */
  namespace: string | undefined;
  /** Gives one object, undefined if there is none, or `forbidden` if the user may not read it. */
  get(resource: Resource, ref: Ref): Promise<unknown>;
  /** Lists a kind in one namespace, or else in all. Returns undefined if the user may not list it, or the cluster has no such kind. */
  list<T>(
    resource: Resource,
    schema: z.ZodType<T>,
    namespace?: string,
    labelSelector?: string,
  ): Promise<T[] | undefined>;
}

/** Connects to the cluster, runs `work`, and closes the connection. */
export async function inCluster<T>(
  { kubeconfig, context }: KubeOptions,
  work: (session: ClusterSession) => Promise<T>,
): Promise<T> {
  const [{ Connection }, { Client }] = await Promise.all([
    import('../kube/connection.ts'),
    import('../kube/client.ts'),
  ]);
  let connection;
  try {
    connection = new Connection(kubeconfig, context);
  } catch (error) {
    throw new InputError(`cannot use the kubeconfig: ${messageOf(error).split('\n')[0]}`);
  }
  const client = new Client(connection);
  async function list<Item>(
    resource: Resource,
    schema: z.ZodType<Item>,
    namespace?: string,
    labelSelector?: string,
  ): Promise<Item[] | undefined> {
    const all: Item[] = [];
    try {
      for await (const { items } of client.list(resource, { namespace, labelSelector }))
        all.push(...items.map((item) => schema.parse(item)));
    } catch (error) {
      if (hasStatus(error, 403, 404)) return undefined;
      throw new InputError(`cannot list ${resource.plural}: ${messageOf(error)}`);
    }
    return all;
  }
  const get = (resource: Resource, ref: Ref): Promise<unknown> =>
    client.get(resource, ref).catch((error: unknown) => {
      if (hasStatus(error, 403)) return 'forbidden';
      throw new InputError(`cannot read ${resource.plural}: ${messageOf(error)}`);
    });
  try {
    return await work({ client, get, list, namespace: connection.namespace });
  } finally {
    connection.close();
  }
}

export interface ClusterObjects {
  groups: Group[];
  namespaces: Namespace[];
  /** The Services, or undefined if they could not be read. Every Service is then taken to exist. */
  services: Service[] | undefined;
  ingresses: Ingress[];
  gatewayObjects?: GatewayObject[];
  /** Set if these come from files with no IngressGroup, so that `groups` were inferred from the Ingresses. */
  areGroupsInferred?: boolean;
}

/** The user may not list some kind that a picture of the whole cluster needs. */
export class CannotList extends InputError {}

/** Lists the Gateways, ListenerSets and routes. Gives undefined if the cluster has no HTTPRoute CRD, or the user may not list those. */
export async function readGatewayObjects(session: ClusterSession): Promise<GatewayObject[] | undefined> {
  const lists = await Promise.all(
    Array.from(GATEWAY_SCHEMAS, async ([kind, schema]) => ({
      kind,
      items: await session.list(gatewayResource(kind), schema),
    })),
  );
  if (lists.some(({ kind, items }) => kind === HTTP_ROUTES.kind && !items)) return undefined;
  return lists.flatMap(({ items = [] }) => items);
}

export async function readObjects(session: ClusterSession): Promise<ClusterObjects> {
  const [groups, namespaces, services, ingresses, gatewayObjects] = await Promise.all([
    session.list(GROUPS, groupSchema),
    session.list(NAMESPACES, namespaceSchema),
    session.list(SERVICES, cachedServiceSchema),
    session.list(INGRESSES, ingressSchema),
    readGatewayObjects(session),
  ]);
  if (!groups || !namespaces || !ingresses) {
    const kind = groups ? (namespaces ? 'Ingresses in all namespaces' : 'Namespaces') : 'IngressGroups';
    throw new CannotList(
      `cannot list ${kind}. Check the install with braid doctor, and ask for the ClusterRole braid:viewer`,
    );
  }
  if (!gatewayObjects && groups.some((group) => profileOf(group).coverage?.gateways.length)) {
    warn('a group covers a Gateway, but HTTPRoutes cannot be listed, so there are taken to be none');
  }
  return { groups, namespaces, services, ingresses, gatewayObjects };
}

/** Fills a `Cluster` with the objects, as an install that serves every group's class would. */
export function clusterOf(
  { groups, namespaces, services, ingresses, gatewayObjects = [], areGroupsInferred }: ClusterObjects,
  options?: Partial<ClusterOptions<Ingress>>,
): Cluster<Ingress> {
  const classes = [...new Set(['braid', ...groups.map(({ spec }) => spec.ingressClassName)])];
  // Files do not show which of several controllers DNS points at, so each is audited by itself.
  const keepsGroupsApart = areGroupsInferred && groups.some((group) => profileOf(group).coverage);
  const cluster = new Cluster({
    classes,
    source: ingressSource,
    coveredKinds,
    keepsGroupsApart,
    profileOf,
    assumeServices: !services,
    ...options,
  });
  for (const group of groups) cluster.setGroup(group.metadata.name, group);
  for (const namespace of namespaces) cluster.setNamespace(namespace.metadata.name, namespace);
  for (const service of services ?? []) cluster.setService(keyOf(service.metadata), service);
  for (const ingress of ingresses) cluster.setObject(keyOf(ingress.metadata), ingress);
  for (const object of gatewayObjects) cluster.setCoveredObject(keyOf(object.metadata), object);
  return cluster;
}

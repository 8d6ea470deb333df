import type { Logger } from 'pino';
import { z } from 'zod';
import type { ClusterOptions } from '../policy/cluster.ts';
import { groupSchema } from '../policy/group.ts';
import { classOf } from '../policy/membership.ts';
import {
  endpointSliceSchema,
  ingressSchema,
  namespaceSchema,
  OUTPUT_LABEL,
  SERVICE_NAME_LABEL,
  serviceSchema,
} from '../policy/objects.ts';
import type { Client } from './client.ts';
import { NamespacedCache } from './namespaced-cache.ts';
import { ENDPOINT_SLICES, GROUPS, INGRESSES, NAMESPACES, SERVICES } from './resources.ts';
import { WatchCache } from './watch-cache.ts';

const headSchema = ingressSchema.extend({ spec: ingressSchema.shape.spec.pick({ ingressClassName: true }) });

/** A merged Ingress of another class is no fragment. Reading its rules, a whole group's, would hold up reviews. */
const keptOf = (classes: readonly string[]) =>
  z.preprocess((object) => {
    const head = headSchema.safeParse(object).data;
    return head && OUTPUT_LABEL in head.metadata.labels && !classes.includes(classOf(head) ?? '') ? head : object;
  }, ingressSchema);

/** All that Braid watches. None is started yet. `namespaces` confines what is namespaced. */
export const createCaches = (
  client: Client,
  log: Logger,
  { classes, namespaces }: Pick<ClusterOptions, 'classes' | 'namespaces'>,
) => ({
  groups: new WatchCache({ client, log, resource: GROUPS, schema: groupSchema }),
  namespaces: new WatchCache({ client, log, resource: NAMESPACES, schema: namespaceSchema }),
  services: new NamespacedCache({ client, log, namespaces, resource: SERVICES, schema: serviceSchema }),
  ingresses: new NamespacedCache({ client, log, namespaces, resource: INGRESSES, schema: keptOf(classes) }),
  slices: new NamespacedCache({
    client,
    namespaces,
    log,
    resource: ENDPOINT_SLICES,
    schema: endpointSliceSchema,
    scope: { labelSelector: SERVICE_NAME_LABEL },
  }),
});

export type Caches = ReturnType<typeof createCaches>;

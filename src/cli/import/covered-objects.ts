// Reads what `braid import --admission-only` needs, from files or from the cluster.
import * as z from 'zod';
import { isGatewayRoute } from '../../kube/gateway.ts';
import { ingressSchema } from '../../kube/ingress.ts';
import { namespaceSchema } from '../../kube/objects.ts';
import { GROUPS, INGRESS_CLASSES, INGRESSES, NAMESPACES } from '../../kube/resources.ts';
import { groupSchema } from '../../registry.ts';
import { creationTimeAt, gatewayObjectsOf, writtenObjects } from '../admit.ts';
import { InputError } from '../input/error.ts';
import { readManifests } from '../input/manifests.ts';
import { type ClusterSession, readGatewayObjects } from '../live.ts';

const classSchema = z.object({ metadata: z.object({ name: z.string() }), spec: z.object({ controller: z.string() }) });

export async function coveredInFiles(paths: string[], namespace: string) {
  const manifests = await readManifests(paths, namespace);
  const { groups, namespaces, controllers, defaultClass } = manifests;
  const written = writtenObjects(manifests, defaultClass).map(({ object }, serial) => {
    const creationTimestamp = object.metadata.creationTimestamp || creationTimeAt(serial);
    return Object.assign({ ...object }, { metadata: { ...object.metadata, creationTimestamp } });
  });
  const gateways = gatewayObjectsOf(manifests).filter((object) => !isGatewayRoute(object));
  const ingresses = written.flatMap((object) => (isGatewayRoute(object) ? [] : object));
  return {
    groups,
    namespaces,
    controllers,
    ingresses,
    gatewayObjects: [...gateways, ...written.filter(isGatewayRoute)],
  };
}

export async function coveredInCluster(session: ClusterSession) {
  const [groups = [], namespaces = [], classes = [], ingresses, gatewayObjects] = await Promise.all([
    session.list(GROUPS, groupSchema),
    session.list(NAMESPACES, namespaceSchema),
    session.list(INGRESS_CLASSES, classSchema),
    session.list(INGRESSES, ingressSchema),
    readGatewayObjects(session),
  ]);
  if (!ingresses) throw new InputError('cannot list Ingresses in all namespaces');
  const controllers = new Map(classes.map(({ metadata, spec }) => [metadata.name, spec.controller]));
  return { groups, namespaces, controllers, ingresses, gatewayObjects };
}

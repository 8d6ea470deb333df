// Tells whether a route's backends have pods to answer its requests.
import { quote } from '../group/problems.ts';
import { type Backend, type Route, UNAVAILABLE, weightedBackendsOf } from '../routing/route.ts';
import type { Cluster } from './cluster.ts';
import type { SlicesOf } from './target/target.ts';

export type ServicePort = Pick<Backend, 'namespace' | 'service' | 'portName'>;

export function hasReadyEndpoint(
  { namespace, service, portName }: ServicePort,
  cluster: Cluster,
  slicesOf: SlicesOf,
): boolean {
  return (
    cluster.service(`${namespace}/${service}`)?.spec.type === 'ExternalName' ||
    slicesOf(namespace, service)
      .filter(({ ports }) => ports.some(({ name }) => name === portName))
      .some(({ endpoints }) => endpoints.some(({ conditions }) => conditions?.ready !== false))
  );
}

/** True if each Service that gets a share of the route's requests has a ready endpoint. */
export const hasEndpoints = (route: Route, cluster: Cluster, slicesOf: SlicesOf): boolean =>
  route.action !== UNAVAILABLE &&
  weightedBackendsOf(route).every((backend) => hasReadyEndpoint(backend, cluster, slicesOf));

/** Says why a Service's port has no ready endpoint, and what to do. The text changes only when the cause does. */
export function noEndpointsMessage({ namespace, service, portName, targetPort }: Backend, slicesOf: SlicesOf): string {
  const slices = slicesOf(namespace, service).filter(({ endpoints }) => endpoints.length > 0);
  const lacksPort = slices.length > 0 && !slices.some(({ ports }) => ports.some(({ name }) => name === portName));
  const advice = lacksPort
    ? `its pods have no port ${quote(String(targetPort))}. Correct the Service's targetPort`
    : `no pod that it selects is ready. Check its selector and its pods: kubectl -n ${namespace} describe service ${service}`;
  return `Service ${quote(service)} has no ready endpoint, so requests get 503: ${advice}.`;
}

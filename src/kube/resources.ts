// The Kubernetes resources that Braid uses, and how their objects are addressed.
import { API_GROUP, API_VERSION } from '../group/keys.ts';

export interface Resource {
  apiVersion: string;
  kind: string;
  plural: string;
}

export const GROUPS: Resource = {
  apiVersion: `${API_GROUP}/${API_VERSION}`,
  kind: 'IngressGroup',
  plural: 'ingressgroups',
};
export const INGRESSES: Resource = { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', plural: 'ingresses' };
export const INGRESS_CLASSES: Resource = {
  apiVersion: 'networking.k8s.io/v1',
  kind: 'IngressClass',
  plural: 'ingressclasses',
};
export const NAMESPACES: Resource = { apiVersion: 'v1', kind: 'Namespace', plural: 'namespaces' };
export const SERVICES: Resource = { apiVersion: 'v1', kind: 'Service', plural: 'services' };
export const NODES: Resource = { apiVersion: 'v1', kind: 'Node', plural: 'nodes' };
export const PODS: Resource = { apiVersion: 'v1', kind: 'Pod', plural: 'pods' };
export const CONFIG_MAPS: Resource = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' };
export const SECRETS: Resource = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets' };
export const LEASES: Resource = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', plural: 'leases' };
export const EVENTS: Resource = { apiVersion: 'v1', kind: 'Event', plural: 'events' };
export const ENDPOINT_SLICES: Resource = {
  apiVersion: 'discovery.k8s.io/v1',
  kind: 'EndpointSlice',
  plural: 'endpointslices',
};
export const MUTATING_WEBHOOKS: Resource = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'MutatingWebhookConfiguration',
  plural: 'mutatingwebhookconfigurations',
};
export const VALIDATING_WEBHOOKS: Resource = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  plural: 'validatingwebhookconfigurations',
};

/** The resource's API group, which is empty for the core one. */
export const apiGroupOf = ({ apiVersion }: Resource): string => apiVersion.split('/').at(-2) ?? '';

/** Identifies one object. A cluster-scoped object has no namespace. */
export interface Ref {
  namespace?: string;
  name: string;
  subresource?: 'status';
}

/** `namespace/name`, or the name alone for a cluster-scoped object. */
export const cacheKeyOf = ({ namespace, name }: Ref): string => (namespace ? `${namespace}/${name}` : name);

function pathSegment(name: string): string {
  // Such a name would address something other than the object, such as its whole collection.
  if (['', '.', '..'].includes(name) || name.includes('/')) throw new Error(`${JSON.stringify(name)} is not a name`);
  return encodeURIComponent(name);
}

export function pathOf({ apiVersion, plural }: Resource, { namespace, name, subresource }: Partial<Ref>): string {
  return [
    apiVersion.includes('/') ? '/apis' : '/api',
    apiVersion,
    ...(namespace ? ['namespaces', pathSegment(namespace)] : []),
    plural,
    ...(name === undefined ? [] : [pathSegment(name)]),
    ...(subresource ? [subresource] : []),
  ].join('/');
}

/** Compares two resource versions of one resource. They are decimal numbers, which may not fit a double. */
export const isAtLeast = (version: string, minimum: string): boolean =>
  version.length === minimum.length ? version >= minimum : version.length > minimum.length;

// Builds the manifests of bridges. An Ingress can name only Services of its own namespace. So for each tenant Service,
// Braid makes a bridge: a Service with no selector in the output namespace, with copies of the tenant's EndpointSlices.
import { carriedToBridge } from '../../annotations/controllers/traefik.ts';
import { type EndpointSlice, type Service, SERVICE_NAME_LABEL } from '../../kube/objects.ts';
import { digest } from '../../routing/digest.ts';
import type { Backend } from '../../routing/route.ts';
import type { ControllerNeeds, ServiceTemplate } from './controller-needs.ts';
import { copyName, type Manifest, type Scope, SOURCE_ANNOTATION } from './manifests.ts';
import type { IngressBackend } from './path-entry.ts';

const UNAVAILABLE_PORT = 80;
export const UNAVAILABLE_PORT_NAME = 'http';

export const needsBridge = (scope: Scope, backend: Backend): boolean => backend.namespace !== scope.namespace;
export const bridgeName = (scope: Scope, { namespace, service, port }: Backend, variant?: string): string =>
  copyName(scope, `${namespace}/${service}:${port}${variant ? ` ${variant}` : ''}`);
export const unavailableName = (scope: Scope): string => copyName(scope, 'unavailable');

/** A bridge keeps the port's name and number, from which controllers guess the protocol. */
export function bridgeService(
  scope: Scope,
  backend: Backend,
  source: Service | undefined,
  { type, annotations, variant, targetPort }: ServiceTemplate,
): Manifest {
  const { namespace, service, port, portName } = backend;
  const appProtocol = source?.spec.ports.find(({ name }) => name === portName)?.appProtocol;
  const externalName = source?.spec.type === 'ExternalName' ? source.spec.externalName : undefined;
  return {
    metadata: {
      name: bridgeName(scope, backend, variant),
      annotations: {
        ...carriedToBridge(source?.metadata.annotations ?? {}),
        ...annotations,
        [SOURCE_ANNOTATION]: `${namespace}/${service}:${port}`,
      },
    },
    spec: {
      ...(externalName ? { type: 'ExternalName', externalName } : { type }),
      ports: [
        {
          name: portName || undefined,
          port,
          protocol: 'TCP',
          appProtocol,
          targetPort: targetPort ?? backend.targetPort,
        },
      ],
    },
  };
}

/**
 * The Service that closed routes lead to. It has no ready endpoint, so their requests get a 503 and never a wider
 * route.
 */
export const unavailableService = (scope: Scope, { type, annotations, targetPort }: ServiceTemplate): Manifest => ({
  metadata: { name: unavailableName(scope), annotations },
  spec: { type, ports: [{ name: UNAVAILABLE_PORT_NAME, port: UNAVAILABLE_PORT, protocol: 'TCP', targetPort }] },
});

/**
 * Names the Service of the output namespace that leads to the backend: its bridge, or its own Service if that is there.
 */
export const serviceNameOf = (scope: Scope, backend: Backend, needs: ControllerNeeds): string =>
  needsBridge(scope, backend) ? bridgeName(scope, backend, needs.serviceTemplate(backend).variant) : backend.service;

export const closedBackend = (scope: Scope): IngressBackend => ({
  service: { name: unavailableName(scope), port: { number: UNAVAILABLE_PORT } },
});

const labelsFor = (service: string) => ({
  [SERVICE_NAME_LABEL]: service,
  'endpointslice.kubernetes.io/managed-by': 'ingressbraid.io',
});

/**
 * A slice with one endpoint that is terminating for ever. Traefik drops a path whose Service has no endpoint, and a
 * wider path then gets its requests. But it keeps a path whose endpoint is terminating, sends that endpoint nothing,
 * and answers 503.
 *
 * The address is the proxy's own loopback, at a port where nothing listens, so it can never be somebody's pod. Only a
 * slice of the type FQDN may have such an address, and kube-proxy ignores those.
 */
export const placeholderSlice = (scope: Scope, service: string, portName: string): Manifest => ({
  metadata: { name: copyName(scope, `placeholder ${service}:${portName}`), labels: labelsFor(service) },
  addressType: 'FQDN',
  ports: [{ name: portName, port: 1, protocol: 'TCP' }],
  endpoints: [{ addresses: ['127.0.0.254'], conditions: { ready: false, serving: true, terminating: true } }],
});

/**
 * Copies each of the source's slices that has the port. They are not joined, since a named port may have another number
 * in each.
 */
export const bridgeSlices = (
  bridge: string,
  { portName }: Pick<Backend, 'portName'>,
  sources: EndpointSlice[],
): Manifest[] =>
  sources.flatMap(({ metadata, addressType, ports, endpoints }) => {
    const port = ports.find(({ name }) => name === portName);
    if (!port?.port) return [];
    return {
      metadata: {
        // The address type cannot change, so it is part of the name.
        name: `${bridge}-${digest(`${addressType} ${metadata.name}`, 8)}`,
        labels: labelsFor(bridge),
      },
      addressType,
      ports: [{ ...port, protocol: 'TCP' }],
      // The copy has no targetRef, because the pod is in another namespace.
      endpoints: endpoints.map(({ addresses, conditions, nodeName }) => ({ addresses, conditions, nodeName })),
    };
  });

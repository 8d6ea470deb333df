// Small builders for what tests apply. An id is `namespace/name`.

function metadataOf(id) {
  const [namespaceName, name] = id.split('/');
  return { namespace: namespaceName, name };
}

export const namespace = (name, labels = {}) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });

/** The group keeps no removed route unless the test asks for that, so that tests need not wait out a grace period. */
export const group = (name, spec = {}) => ({
  apiVersion: 'ingressbraid.io/v1alpha1',
  kind: 'IngressGroup',
  metadata: { name },
  spec: { graceSeconds: 0, drainSeconds: 0, ...(!spec.ingress && { alb: {} }), ...spec },
});

export const admissionOnlyGroup = (name, admissionOnly, spec = {}) => ({
  ...group(name),
  spec: { admissionOnly, ...spec },
});

function ruleOf(route) {
  const { at, pathType = 'Prefix', to = 'web' } = typeof route === 'string' ? { at: route } : route;
  const [, host, path] = /^([^/]*)(.*)$/s.exec(at);
  const backend = { service: { name: to, port: { number: 80 } } };
  return { ...(host && { host }), http: { paths: [{ path: path || '/', pathType, backend }] } };
}

/** A route is `'host/path'`, a Prefix to port 80 of Service `web`, or `{at: 'host/path', pathType, to: service}`. */
export const ingress = (id, routes, { group: groupName, className = 'braid', annotations, labels } = {}) => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'Ingress',
  metadata: {
    ...metadataOf(id),
    labels,
    annotations: { ...(groupName && { 'ingressbraid.io/group': groupName }), ...annotations },
  },
  spec: { ingressClassName: className, rules: routes.map(ruleOf) },
});

/** The ready endpoints of the Service `id`, on port 8080. */
export const endpointSlice = (id, addresses) => ({
  apiVersion: 'discovery.k8s.io/v1',
  kind: 'EndpointSlice',
  metadata: { ...metadataOf(id), labels: { 'kubernetes.io/service-name': metadataOf(id).name } },
  addressType: 'IPv4',
  ports: [{ name: 'http', port: 8080 }],
  endpoints: addresses.map((address) => ({ addresses: [address], conditions: { ready: true } })),
});

/** A Service on port 80, and its EndpointSlice. */
export const service = (id, addresses) => [
  {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: metadataOf(id),
    spec: { selector: { app: metadataOf(id).name }, ports: [{ name: 'http', port: 80, targetPort: 8080 }] },
  },
  endpointSlice(id, addresses),
];

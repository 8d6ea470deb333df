// Small stand-ins for the Gateway API's CRDs, and builders for their objects. The stand-ins validate nothing, and fill in the
// defaults that Traefik relies on. GATEWAY_CRDS=FILE makes the tests use the real ones, from a JSON list of them.
import { readFileSync } from 'node:fs';
import { eventually } from './eventually.js';

const API_GROUP = 'gateway.networking.k8s.io';
export const GATEWAY_API = `/apis/${API_GROUP}/v1`;

const object = (properties = {}, more = {}) => ({
  type: 'object',
  'x-kubernetes-preserve-unknown-fields': true,
  properties,
  ...more,
});
const array = (items, more = {}) => ({ type: 'array', items, ...more });
const text = (value) => ({ type: 'string', default: value });

const parentRef = object({ group: text(API_GROUP), kind: text('Gateway') });
const listeners = array(
  object({ allowedRoutes: object({ namespaces: object({ from: text('Same') }, { default: {} }) }, { default: {} }) }),
);
const backendRefs = array(object({ group: text(''), kind: text('Service'), weight: { type: 'integer', default: 1 } }));
const typed = array(object({ type: text('Exact') }));
const path = object({ type: text('PathPrefix'), value: text('/') }, { default: {} });
const httpMatches = array(object({ path, headers: typed, queryParams: typed }), { default: [{}] });

const SPECS = {
  GatewayClass: object(),
  Gateway: object({ listeners }),
  ListenerSet: object({ parentRef, listeners }),
  HTTPRoute: object({
    parentRefs: array(parentRef),
    rules: array(object({ matches: httpMatches, backendRefs }), { default: [{}] }),
  }),
  GRPCRoute: object({ parentRefs: array(parentRef), rules: array(object({ backendRefs })) }),
  // Traefik waits until it can list these too.
  TLSRoute: object(),
  BackendTLSPolicy: object(),
  ReferenceGrant: object(),
};

function standIn([kind, spec]) {
  const plural = `${kind.toLowerCase().replace(/cy$/, 'cie').replace(/ss$/, 'sse')}s`;
  const version = (name) => ({
    name,
    served: true,
    storage: name === 'v1',
    subresources: { status: {} },
    schema: { openAPIV3Schema: { type: 'object', properties: { spec, status: object() } } },
  });
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: {
      name: `${plural}.${API_GROUP}`,
      annotations: { 'api-approved.kubernetes.io': 'unapproved, a stand-in for tests' },
    },
    spec: {
      group: API_GROUP,
      scope: kind === 'GatewayClass' ? 'Cluster' : 'Namespaced',
      names: { kind, plural },
      versions: ['v1', 'v1beta1'].map(version),
    },
  };
}

const CRDS_PATH = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

function crds() {
  if (!process.env.GATEWAY_CRDS) return Object.entries(SPECS).map(standIn);
  const real = JSON.parse(readFileSync(process.env.GATEWAY_CRDS, 'utf8'));
  return (real.items ?? real).filter(({ kind }) => kind === 'CustomResourceDefinition');
}

export async function installGatewayApi({ api }) {
  for (const crd of crds()) await api('POST', CRDS_PATH, crd);
  for (const { spec } of crds()) {
    const { name } = spec.versions.find(({ served }) => served);
    await eventually(() => api('GET', `/apis/${API_GROUP}/${name}/${spec.names.plural}`), {
      what: `the CRD of ${spec.names.kind}`,
    });
  }
}

export async function removeGatewayApi({ api }) {
  for (const { metadata } of crds()) await api('DELETE', `${CRDS_PATH}/${metadata.name}`);
  await eventually(async () => (await api('GET', CRDS_PATH)).items.every(({ spec }) => spec.group !== API_GROUP));
}

function resource(kind, id, spec, metadata) {
  const [namespace, name] = id.split('/');
  return { apiVersion: `${API_GROUP}/v1`, kind, metadata: { namespace, name, ...metadata }, spec };
}

const EVERYBODY = { namespaces: { from: 'All' } };
const listenerOf = (listener, at) => ({
  name: `l${at}`,
  port: 80,
  protocol: 'HTTP',
  allowedRoutes: EVERYBODY,
  ...listener,
});

export const gateway = (id, written = [{}], spec = {}) =>
  resource('Gateway', id, { gatewayClassName: 'traefik', listeners: written.map(listenerOf), ...spec });

export const listenerSet = (id, written, parent = { namespace: 'edge', name: 'public' }) =>
  resource('ListenerSet', id, { parentRef: parent, listeners: written.map(listenerOf) });

const WEB = [{ name: 'web', port: 80 }];
const PUBLIC = [{ namespace: 'edge', name: 'public' }];

/** A rule is a path, which is a PathPrefix to Service `web`, or a match, or a whole rule if it has `matches`. */
export function httpRoute(id, hostnames, rules, { parentRefs = PUBLIC, ...metadata } = {}) {
  function ruleOf(rule) {
    if (rule.matches) return { backendRefs: WEB, ...rule };
    return { matches: [typeof rule === 'string' ? { path: { value: rule } } : rule], backendRefs: WEB };
  }
  return resource(
    'HTTPRoute',
    id,
    { parentRefs, ...(hostnames.length > 0 && { hostnames }), rules: rules.map(ruleOf) },
    metadata,
  );
}

export const grpcRoute = (id, hostnames, methods) =>
  resource('GRPCRoute', id, {
    parentRefs: PUBLIC,
    hostnames,
    rules: methods.map((method) => ({ matches: [{ method }], backendRefs: WEB })),
  });

// Who is in the soak, and what they can ask for. It is small on purpose: most routes are wanted by several tenants.
import { group, ingress, namespace, service } from '../rig/objects.js';

export const TENANTS = Array.from({ length: 12 }, (_, index) => `team-${index}`);
export const FRAGMENTS = ['one', 'two', 'three', 'four'];
/** Tenants delete this Service and make it again, so a route to it may answer 503. */
export const FICKLE = 'fickle';
export const SERVICES = ['web', 'api', FICKLE];
export const OUTPUT_NAMESPACE = 'edge';

/** `capacity` is in routes: each takes one rule. */
export const GROUPS = {
  roomy: { target: 'alb', sharing: 'Subtree', quota: 4, capacity: 100 },
  tight: { target: 'alb', sharing: 'Route', quota: 3, capacity: 10 },
  merged: { target: 'ingress', sharing: 'Subtree', quota: 3, capacity: 14 },
  hosts: { target: 'ingress', sharing: 'Host', quota: 3, capacity: 100 },
};

const PRECISE_HOSTS = ['a', 'b', 'c', 'd', 'e'].map((label) => `${label}.soak.test`);
export const HOSTS = [...PRECISE_HOSTS, '*.soak.test'];
export const PATHS = [
  ...['/', '/x', '/x/y', '/xy', '/z', '/kept/inner'].map((path) => ({ path, pathType: 'Prefix' })),
  ...['/x', '/w'].map((path) => ({ path, pathType: 'Exact' })),
];

/** Between them, these requests tell every route from every other. */
export const REQUESTS = [...PRECISE_HOSTS, 'other.soak.test', 'own.soak.test'].flatMap((host) =>
  ['/', '/x', '/x/1', '/x/y/1', '/xy', '/z/1', '/w', '/kept/1', '/kept/inner'].map((path) => ({ host, path })),
);

/** In every group, among the tenants' routes, and never edited. Its Service always has `address`, beside others. */
export const BYSTANDER = {
  namespace: 'bystander',
  backend: 'bystander/web',
  address: '10.0.200.1',
  routes: ['a.soak.test/kept', 'own.soak.test/'],
};

function specOf({ target, sharing, quota, capacity }) {
  const settings =
    target === 'alb'
      ? { limits: { rules: capacity } }
      : { namespace: OUTPUT_NAMESPACE, className: 'other', limits: { routes: capacity } };
  // The groups have the same hosts, so everybody is given them. Routes under one reservation still conflict.
  const reservations = [{ host: '**.soak.test', namespaces: ['*'] }];
  return { sharing, reservations, quota: { rulesPerNamespace: quota }, [target]: settings };
}

/** No two Services share an address, so a target in the wrong place shows. */
export const addressOf = (tenant, name, pod) =>
  `10.0.${TENANTS.indexOf(tenant) + 1}.${SERVICES.indexOf(name) * 10 + pod}`;

export const objectsAtStart = () =>
  [
    [OUTPUT_NAMESPACE, BYSTANDER.namespace, ...TENANTS].map((name) => namespace(name)),
    service(BYSTANDER.backend, [BYSTANDER.address]),
    TENANTS.map((tenant) => SERVICES.map((name) => service(`${tenant}/${name}`, [addressOf(tenant, name, 1)]))),
    Object.entries(GROUPS).map(([name, settings]) => group(name, specOf(settings))),
    Object.keys(GROUPS).map((name) => ingress(`${BYSTANDER.namespace}/${name}`, BYSTANDER.routes, { group: name })),
  ].flat(Infinity);

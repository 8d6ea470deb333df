// The generic and alb dialects against small models of the Ingress API, the Gateway API and the AWS Load Balancer Controller.
import fc from 'fast-check';
import t from 'tap';
import { httpRoute } from '../rig/gateway-api.js';
import { anyHost, anyId, anyIngress, anyPath, assertNoTheft, consentOf, historiesOf, sometimes } from './no-theft.js';

const LBC = 'alb.ingress.kubernetes.io/';

const underPrefix = (prefix, path) => `${path}/`.startsWith(`${prefix.replace(/\/$/, '')}/`);
const oneLabel = (pattern, host) => pattern === '' || pattern === host || pattern === host.replace(/^[^.]+/, '*');
const anyLabels = (pattern, host) =>
  pattern === '' || pattern === host || (pattern[0] === '*' && host.endsWith(pattern.slice(1)));

/** Each route is `{namespace, host, matches(request), key}`. The lowest key wins, and then the oldest. */
const oracle = (routesOf) => (objects, requests) => {
  const order = (a, b) =>
    a.key.map((item, at) => (item < b.key[at] ? -1 : Number(item > b.key[at]))).find(Boolean) ?? 0;
  const routes = objects.flatMap(routesOf).toSorted(order);
  return requests.map((request) => {
    const winner = routes.find(({ matches }) => matches(request));
    return winner && { namespace: winner.namespace, isHostless: winner.host === '' };
  });
};

const pathsOf = ({ spec }) =>
  spec.rules.map(
    ({
      host = '',
      http: {
        paths: [path],
      },
    }) => ({ host, ...path }),
  );

function standardRoutes(object) {
  const isIngress = object.kind === 'Ingress';
  const written = isIngress
    ? pathsOf(object)
    : object.spec.hostnames.flatMap((host) =>
        object.spec.rules.map(({ matches: [{ path, method }] }) => ({
          host,
          path: path.value,
          pathType: path.type,
          method,
        })),
      );
  return written.map(({ host, path, pathType, method }) => ({
    namespace: object.metadata.namespace,
    host,
    key: [
      host === '' ? 2 : Number(host[0] === '*'),
      -host.length,
      Number(pathType !== 'Exact'),
      -path.replace(/\/$/, '').length,
      method ? 0 : 1,
    ],
    matches: (request) =>
      (isIngress ? oneLabel : anyLabels)(host, request.host) &&
      (pathType === 'Exact' ? path === request.path : underPrefix(path, request.path)),
  }));
}

t.test('generic, with Ingresses and HTTPRoutes', async (t) => {
  const match = fc.record({
    path: fc.record({ type: fc.constantFrom('PathPrefix', 'Exact'), value: anyPath }),
    method: fc.constantFrom(undefined, undefined, 'GET'),
  });
  const anyRoute = fc
    .tuple(anyId, anyHost, fc.array(match, { minLength: 1, maxLength: 2 }))
    .map(([id, host, rules]) => httpRoute(id, [host], rules, { annotations: consentOf(id) }));
  await assertNoTheft(t, historiesOf(fc.oneof(anyIngress(), anyRoute), 300), oracle(standardRoutes), { spec: {} });
});

function albRoutes(object) {
  const { namespace, name, annotations } = object.metadata;
  const [extra] = JSON.parse(annotations[`${LBC}conditions.web`] ?? '[]');
  return pathsOf(object).map(({ host, path, pathType }) => {
    const hosts = [...(host ? [host] : []), ...(extra?.hostHeaderConfig?.values ?? [])];
    const matchesPath = (asked) =>
      (pathType === 'Prefix' ? underPrefix(path, asked) : path === asked) ||
      (extra?.pathPatternConfig?.values ?? []).some((glob) => asked.startsWith(glob.replace('*', '')));
    return {
      namespace,
      host: hosts[0] ?? '',
      key: [Number(annotations[`${LBC}group.order`] ?? 0), `${namespace}/${name}`],
      matches: (request) =>
        (hosts.length === 0 || hosts.some((each) => anyLabels(each, request.host))) && matchesPath(request.path),
    };
  });
}

t.test('alb', async (t) => {
  const conditions = (field, config, value) => ({
    [`${LBC}conditions.web`]: JSON.stringify([{ field, [config]: { values: [value] } }]),
  });
  const annotations = fc
    .tuple(
      fc.constantFrom('-1', '0', '0', '1'),
      sometimes(
        conditions('host-header', 'hostHeaderConfig', 'z.DOMAIN'),
        conditions('path-pattern', 'pathPatternConfig', '/b*'),
      ),
    )
    .map(([order, more]) => ({ [`${LBC}group.name`]: 'g', [`${LBC}group.order`]: order, ...more }));
  await assertNoTheft(t, historiesOf(anyIngress({ annotations }), 300), oracle(albRoutes), {
    spec: { dialect: 'alb' },
  });
});

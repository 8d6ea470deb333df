// What Ingresses mean, written from the manual and sharing no code with Braid.

/** `{host, path, exact, namespace, backend}` for each path. */
export const routesOf = ({ metadata: { namespace }, spec }) =>
  spec.rules.flatMap(({ host, http }) =>
    http.paths.map(({ path, pathType, backend }) => ({
      host,
      path,
      exact: pathType === 'Exact',
      namespace,
      backend: `${namespace}/${backend.service.name}`,
    })),
  );

/** The same for an HTTPRoute whose matches are all PathPrefix. */
export const routesOfHttpRoute = ({ metadata: { namespace }, spec }) =>
  spec.hostnames.flatMap((host) =>
    spec.rules.flatMap(({ matches }) =>
      matches.map(({ path }) => ({ host, path: path.value, exact: false, namespace })),
    ),
  );

export const matchOf = ({ host, path, exact }) => `${exact ? 'Exact' : 'Prefix'} ${host}${path}`;

const isWildcard = (host) => host.startsWith('*.');
const takesHost = (pattern, host) => pattern === host || pattern === host.replace(/^[^.]+/, '*');
const isCatchAll = ({ path, exact }) => path === '/' && !exact;
const takesPath = (route, path) =>
  route.path === path || isCatchAll(route) || (!route.exact && path.startsWith(`${route.path}/`));

export function conflict(sharing, a, b) {
  if (a.namespace === b.namespace) return false;
  const shareHost = takesHost(a.host, b.host) || takesHost(b.host, a.host);
  if (sharing === 'Host') return shareHost;
  if (matchOf(a) === matchOf(b)) return true;
  if (sharing === 'Route' || !shareHost) return false;
  return takesPath(a, b.path) || takesPath(b, a.path);
}

const rankOf = ({ host, path, exact }) => (isWildcard(host) ? 0 : 2000) + (exact ? 1000 : 0) + path.length;

/** The routes that may get a request: several if a namespace has the same match twice, and none for a 404. */
export function winnersOf(routes, { host, path }) {
  const fitting = routes.filter((route) => takesHost(route.host, host) && takesPath(route, path));
  const best = Math.max(...fitting.map(rankOf));
  return fitting.filter((route) => rankOf(route) === best);
}

// What ingress-nginx does with a request, found by asking real nginx. This file writes servers and locations as that
// controller's template does, with their rewrites, redirects and lists of clients. It shares no code with Braid. What the
// controller does in Lua is left out: the redirect to HTTPS, canaries and affinity.
import { annotation, askConfiguration, quoted } from './nginx.js';

const listOf = (text) => text?.split(',').map((each) => each.trim()) ?? [];

function serversOf(ingresses) {
  const servers = new Map([['', { locations: [] }]]);
  for (const ingress of ingresses) {
    for (const { host = '', http } of ingress.spec.rules) {
      const server = servers.get(host) ?? { locations: [], oldest: ingress };
      servers.set(host, server);
      if (host && annotation(ingress, 'server-alias')) server.aliases ??= listOf(annotation(ingress, 'server-alias'));
      server.appRoot ??= annotation(ingress, 'app-root');
      server.hasTwin ||= annotation(ingress, 'from-to-www-redirect') === 'true';
      for (const { path, pathType, backend } of http.paths) {
        const isExact = pathType === 'Exact';
        if (!server.locations.some((each) => each.path === path && each.isExact === isExact))
          server.locations.push({ path, isExact, backend, ingress });
      }
    }
  }
  for (const { locations, oldest } of servers.values()) {
    const backend = oldest?.spec.defaultBackend;
    if (backend && !locations.some(({ path, isExact }) => path === '/' && !isExact))
      locations.push({ path: '/', isExact: false, backend, ingress: oldest });
  }
  return servers;
}

const targetOf = ({ path, ingress }) => [annotation(ingress, 'rewrite-target')].find((target) => target !== path);

function bodyOf(location, port) {
  const { path, backend, ingress } = location;
  const allowed = listOf(annotation(ingress, 'whitelist-source-range'));
  const temporal = annotation(ingress, 'temporal-redirect');
  const url = temporal ?? annotation(ingress, 'permanent-redirect');
  return [
    ...listOf(annotation(ingress, 'denylist-source-range')).map((range) => `deny ${range};`),
    ...allowed.map((range) => `allow ${range};`),
    allowed.length > 0 && 'deny all;',
    url && `return ${temporal ? 302 : 301} ${url};`,
    targetOf(location) && `rewrite ${quoted(`(?i)${path}`)} ${targetOf(location)} break;`,
    `proxy_set_header Host echo.invalid; proxy_set_header x-service ${ingress.metadata.namespace}/${backend.service.name};`,
    `proxy_set_header x-host ${annotation(ingress, 'upstream-vhost') ?? '$http_host'}; proxy_pass http://127.0.0.1:${port};`,
  ]
    .filter(Boolean)
    .join(' ');
}

function locationsOf({ locations }, port) {
  const bodies = new Map();
  const add = (spelling, location) => bodies.set(spelling, bodies.get(spelling) ?? bodyOf(location, port));
  if (locations.some((each) => annotation(each.ingress, 'use-regex') === 'true' || targetOf(each))) {
    const longestFirst = locations.toSorted(
      (a, b) => b.path.length - a.path.length || Number(a.path < b.path) - Number(a.path > b.path),
    );
    for (const each of longestFirst) add(`~* ${quoted(`^${each.path}`)}`, each);
  } else {
    for (const each of locations.filter(({ isExact }) => isExact)) add(`= ${quoted(each.path)}`, each);
    // nginx refuses the two locations that `/a` and `/a/` give. The controller puts the longer path first.
    for (const each of locations.filter(({ isExact }) => !isExact).toSorted((a, b) => b.path.length - a.path.length)) {
      add(quoted(each.path.replace(/\/?$/, '/')), each);
      if (each.path !== '/') add(`= ${quoted(each.path)}`, each);
    }
  }
  return Array.from(bodies, ([spelling, body]) => `location ${spelling} { ${body} }`).join('\n');
}

function httpBlockOf(ingresses, port) {
  const servers = serversOf(ingresses);
  const listen = `listen 127.0.0.1:${port}`;
  const byName = [...servers].toSorted(([a], [b]) => (a < b ? -1 : 1));
  const blocks = byName.flatMap(([host, server]) => {
    const name = host[0] === '*' ? quoted(`~^[\\w-]+${host.slice(1).replaceAll('.', '\\.')}$`) : host || '_';
    const names = [name, ...(server.aliases ?? []).filter((alias) => !servers.has(alias))].join(' ');
    const root = server.appRoot ? `if ($uri = /) { return 302 $scheme://$http_host${server.appRoot}; }` : '';
    const own = `server { ${listen}${host ? '' : ' default_server'}; server_name ${names}; ${root} ${locationsOf(server, port)} }`;
    const twin = host.startsWith('www.') ? host.slice(4) : `www.${host}`;
    const hasTwin = server.hasTwin && /^\w/.test(host) && !servers.has(twin);
    return hasTwin
      ? [own, `server { ${listen}; server_name ${twin}; return 308 $scheme://${host}$request_uri; }`]
      : [own];
  });
  const echo = 'add_header x-got "$http_x_service $http_x_host $request_uri"; return 204;';
  return `port_in_redirect off; server { ${listen}; server_name echo.invalid; ${echo} }\n${blocks.join('\n')}`;
}

/** For each request: `SERVICE HOST URL` as the backend gets them, or else the status with any Location. */
export async function askNginxProxy(dir, ingresses, requests) {
  const answers = await askConfiguration(dir, (port) => httpBlockOf(ingresses, port), requests);
  return answers.map(({ status, headers }) => headers['x-got'] ?? `${status} ${headers.location ?? ''}`.trim());
}

// Real nginx as an oracle for ingress-nginx. This file turns Ingresses into servers and locations as that controller's
// template does, and shares no code with Braid.
import { writeFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { freePort } from './ports.js';
import { isolatedEnv, startProcess } from './processes.js';
import { findTools } from './tools.js';

export const annotation = ({ metadata }, name) => metadata.annotations?.[`nginx.ingress.kubernetes.io/${name}`];
export const quoted = (text) => `"${text.replaceAll(/["\\]/g, '\\$&')}"`;
const answerOf = (ingress, host) =>
  `add_header x-route "${ingress.metadata.namespace} ${host || '-'}" always; return 204;`;

/** The servers by host. Of two locations with one path and type, the older Ingress's stays. */
function serversOf(ingresses) {
  const servers = new Map([['', { locations: [] }]]);
  for (const ingress of ingresses.filter((each) => annotation(each, 'canary') !== 'true')) {
    for (const { host = '', http } of ingress.spec.rules) {
      const server = servers.get(host) ?? { locations: [] };
      servers.set(host, server);
      server.aliases ??= annotation(ingress, 'server-alias')?.split(',');
      if (annotation(ingress, 'from-to-www-redirect')) server.redirects ??= ingress;
      for (const { path, pathType } of http.paths) {
        const isExact = pathType === 'Exact';
        if (server.locations.some((each) => each.path === path && each.isExact === isExact)) continue;
        server.locations.push({ path, isExact, ingress });
        server.isRegex ||=
          annotation(ingress, 'use-regex') === 'true' ||
          ![undefined, path].includes(annotation(ingress, 'rewrite-target'));
      }
    }
  }
  return servers;
}

function locationsOf({ locations, isRegex }, host) {
  const bodies = new Map();
  const add = (spelling, { ingress }) => bodies.set(spelling, bodies.get(spelling) ?? answerOf(ingress, host));
  if (isRegex) {
    const longestFirst = locations.toSorted(
      (a, b) => b.path.length - a.path.length || Number(a.path < b.path) - Number(a.path > b.path),
    );
    for (const each of longestFirst) add(`~* ${quoted(`^${each.path}`)}`, each);
  } else {
    for (const each of locations.filter(({ isExact }) => isExact)) add(`= ${quoted(each.path)}`, each);
    for (const each of locations.filter(({ isExact }) => !isExact)) {
      add(quoted(each.path.replace(/\/?$/, '/')), each);
      if (each.path !== '/') add(`= ${quoted(each.path)}`, each);
    }
  }
  return Array.from(bodies, ([spelling, body]) => `location ${spelling} { ${body} }`).join('\n');
}

function serverBlocksOf(ingresses, port) {
  const servers = serversOf(ingresses);
  const listen = `listen 127.0.0.1:${port}`;
  const blocks = [...servers].flatMap(([host, server]) => {
    const name = host[0] === '*' ? quoted(`~^[\\w-]+${host.slice(1).replaceAll('.', '\\.')}$`) : host || '_';
    const aliases = (server.aliases ?? []).filter((alias) => !servers.has(alias));
    const own = `server { ${listen}${host ? '' : ' default_server'}; server_name ${[name, ...aliases].join(' ')}; ${locationsOf(server, host)} }`;
    const twin = `www.${host}`;
    const hasTwin = server.redirects && /^\w/.test(host) && !servers.has(twin);
    return hasTwin ? [own, `server { ${listen}; server_name ${twin}; ${answerOf(server.redirects, twin)} }`] : [own];
  });
  return blocks.join('\n');
}

/** Starts nginx with this `http` block, which is given the port, and gives the status and headers of each answer. */
export async function askConfiguration(dir, httpBlockOf, requests) {
  const { nginx } = await findTools(['nginx']);
  const port = await freePort();
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  writeFileSync(
    join(dir, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; ${process.getuid() === 0 ? 'user root;' : ''} events {}
http { access_log off; log_not_found off; root nowhere; ${temporary.join(' ')}\n${httpBlockOf(port)}\n}`,
  );
  const program = startProcess(nginx, ['-p', dir, '-c', 'nginx.conf', '-e', 'stderr'], {
    env: isolatedEnv(),
    logFile: join(dir, 'nginx.log'),
  });
  const agent = new Agent({ keepAlive: true });
  const ask = ({ host, path, sourceIp: localAddress }) =>
    new Promise((resolve, reject) => {
      request({ host: '127.0.0.1', port, path, headers: { host }, agent, localAddress }, (response) => {
        response.resume().on('end', () => resolve({ status: response.statusCode, headers: response.headers }));
      })
        .on('error', reject)
        .end();
    });
  try {
    await program.until(() => ask(requests[0]), 'nginx');
    const answers = [];
    for (const each of requests) answers.push(await ask(each));
    return answers;
  } finally {
    agent.destroy();
    await program.kill();
  }
}

/** Starts nginx on these Ingresses, oldest first, and gives the `{namespace, isHostless}` that gets each request, if any does. */
export async function askNginx(dir, ingresses, requests) {
  const answers = await askConfiguration(dir, (port) => serverBlocksOf(ingresses, port), requests);
  return answers.map(({ headers }) => {
    const [namespace, routeHost] = headers['x-route']?.split(' ') ?? [];
    return namespace && { namespace, isHostless: routeHost === '-' };
  });
}

import { writeFileSync } from 'node:fs';
import { request as http } from 'node:http';
import { request as https } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { freePort } from './ports.js';
import { isolatedEnv, startProcess } from './processes.js';
import { findTools } from './tools.js';

const CLASS = {
  apiVersion: 'networking.k8s.io/v1',
  kind: 'IngressClass',
  metadata: { name: 'traefik' },
  spec: { controller: 'traefik.io/ingress-controller' },
};

const GATEWAY_CLASS = {
  apiVersion: 'gateway.networking.k8s.io/v1',
  kind: 'GatewayClass',
  metadata: { name: 'traefik' },
  spec: { controllerName: 'traefik.io/gateway-controller' },
};

const settings = (ports, { namespace, provider, servesGateways }) => ({
  global: { checkNewVersion: false, sendAnonymousUsage: false },
  log: { level: 'INFO', noColor: true },
  entryPoints: {
    web: { address: `127.0.0.1:${ports.http}` },
    websecure: { address: `127.0.0.1:${ports.https}`, http: { tls: {} } },
  },
  providers: {
    providersThrottleDuration: '50ms',
    kubernetesIngress: {
      ingressClass: CLASS.metadata.name,
      ...(namespace && { namespaces: [namespace] }),
      ingressEndpoint: { ip: '127.0.0.1' },
      ...provider,
    },
    ...(servesGateways && { kubernetesGateway: {} }),
  },
});

/**
 * Traefik on loopback, for the Ingresses of class `traefik` in one namespace, or in all if that is empty. It has its default
 * flags, unless `provider` sets others. With `servesGateways`, it also serves listeners on `ports.http`.
 */
export async function startTraefik(plane, { namespace = 'edge', provider = {}, servesGateways = false } = {}) {
  const { traefik } = await findTools(['traefik']);
  const ports = { http: await freePort(), https: await freePort() };
  await plane.apply([CLASS, ...(servesGateways ? [GATEWAY_CLASS] : [])]);
  const name = `traefik-${ports.http}`;
  // Given only flags, Traefik would prefer any file that it finds in /etc or the home folder.
  writeFileSync(
    join(plane.dir, `${name}.yaml`),
    JSON.stringify(settings(ports, { namespace, provider, servesGateways }), null, 2),
  );
  const args = [
    // Relative, because Traefik expands a $ in this path.
    `--configFile=${name}.yaml`,
    // A file that is not found is no error to Traefik, and its default is port 80 of every interface.
    `--entryPoints.web.address=127.0.0.1:${ports.http}`,
    '--global.checkNewVersion=false',
  ];
  // Go sends all but loopback through the proxy. Nothing listens there, so any other endpoint gives a 502.
  const nowhere = `http://127.0.0.1:${await freePort()}`;
  const program = startProcess(traefik, args, {
    cwd: plane.dir,
    env: isolatedEnv({ KUBECONFIG: plane.kubeconfig, HTTP_PROXY: nowhere, HTTPS_PROXY: nowhere }),
    logFile: join(plane.dir, `${name}.log`),
  });

  /** Asks Traefik for a URL, whatever its host resolves to. HTTPS trusts only `ca`. Gives `{status, body}`. */
  async function get(url, { ca, headers } = {}) {
    const { protocol, hostname, pathname } = new URL(url);
    const [send, port] = protocol === 'https:' ? [https, ports.https] : [http, ports.http];
    const to = {
      host: '127.0.0.1',
      port,
      path: pathname,
      headers: { host: hostname, ...headers },
      servername: hostname,
    };
    const response = await new Promise((answered, failed) => {
      const options = { ...to, ca, agent: false, signal: AbortSignal.timeout(30_000) };
      send(options, answered).on('error', failed).end();
    });
    return { status: response.statusCode, body: await text(response) };
  }

  try {
    await program.until(() => get('http://probe.invalid/'), 'Traefik');
  } catch (error) {
    await program.kill();
    throw error;
  }
  return { ports, get, stop: program.kill };
}

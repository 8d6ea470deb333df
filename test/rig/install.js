import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { loadAll } from 'js-yaml';
import { BRAID, inCheckout } from './checkout.js';
import { QUICK_APPLY } from './control-plane.js';
import { eventually } from './eventually.js';
import { freePort } from './ports.js';
import { isolatedEnv, runOrThrow } from './processes.js';
import { startServiceProxy } from './service-proxy.js';
import { findTools } from './tools.js';

/** Safe between double quotes in a shell. */
export const shellEscape = (text) => text.replaceAll(/["$`\\]/g, String.raw`\$&`);

/** Links one of the rig's programs into the folder `bin`. */
export async function linkTool(bin, name) {
  const { [name]: path } = await findTools([name]);
  // After `source DIR/env`, the program on PATH is the link itself.
  if (dirname(path) === bin) return;
  rmSync(join(bin, name), { force: true });
  symlinkSync(path, join(bin, name));
}

/** Fills `dir`/bin with kubectl, braid and kubectl-braid, and gives its path. */
export async function writeCommands(dir) {
  const bin = join(dir, 'bin');
  mkdirSync(bin, { recursive: true });
  await linkTool(bin, 'kubectl');
  const script = `#!/bin/sh\nexec "${shellEscape(process.execPath)}" "${shellEscape(BRAID)}" "$@"\n`;
  for (const name of ['braid', 'kubectl-braid']) writeFileSync(join(bin, name), script, { mode: 0o755 });
  return bin;
}

/** The rights of manifests/output-namespace.yaml, for every namespace. */
function outputRightsEverywhere() {
  const text = readFileSync(inCheckout('manifests/output-namespace.yaml'), 'utf8');
  const [role, binding] = loadAll(text);
  const metadata = { name: 'sandbox-output' };
  const roleRef = { ...binding.roleRef, kind: 'ClusterRole', ...metadata };
  return [
    { ...role, kind: 'ClusterRole', metadata },
    { ...binding, kind: 'ClusterRoleBinding', metadata, roleRef },
  ];
}

/**
 * Installs Braid as an operator would: the shipped manifests and, given a folder `certs`, the own-CA scripts.
 * Braid may write merged Ingresses in every namespace, or in none if `grantOutput` is false.
 */
export async function installManifests(plane, { bin, certs, grantOutput = true }) {
  const { openssl } = await findTools(['openssl']);
  const env = isolatedEnv({
    KUBECONFIG: plane.kubeconfig,
    KUBECACHEDIR: join(plane.dir, 'kubectl-cache'),
    PATH: [bin, dirname(openssl), process.env.PATH].join(delimiter),
  });
  const files = ['crd.yaml', 'install.yaml'].flatMap((file) => ['-f', inCheckout('manifests', file)]);
  await runOrThrow('kubectl', [...QUICK_APPLY, ...files], { env });
  if (grantOutput) await plane.apply(outputRightsEverywhere());
  if (certs) {
    await runOrThrow(inCheckout('webhook-certs/generate.sh'), [certs, 'IP:127.0.0.1'], { env });
    await runOrThrow(inCheckout('webhook-certs/install.sh'), [certs], { env });
  }
  await eventually(() => plane.api('GET', '/apis/ingressbraid.io/v1alpha1/ingressgroups'), { what: 'the CRD' });
}

/** Listens where the API server dials Braid's Service. */
export async function exposeService({ api }, readyPorts, { namespace, name }) {
  const { spec } = await api('GET', `/api/v1/namespaces/${namespace}/services/${name}`);
  try {
    return await startServiceProxy({ host: spec.clusterIP, port: spec.ports[0].port, readyPorts });
  } catch (error) {
    if (error.code !== 'EADDRNOTAVAIL' && error.code !== 'EADDRINUSE') throw error;
  }

  // Only Linux answers on all of 127/8, and only a URL can name another port.
  const port = await freePort();
  for (const kind of ['mutating', 'validating']) {
    const path = `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations/${name}`;
    const configuration = await api('GET', path);
    for (const webhook of configuration.webhooks) {
      const { service, caBundle } = webhook.clientConfig;
      webhook.clientConfig = { url: `https://127.0.0.1:${port}${service.path}`, caBundle };
    }
    await api('PUT', path, configuration);
  }
  return startServiceProxy({ host: '127.0.0.1', port, readyPorts });
}

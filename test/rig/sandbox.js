import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installGatewayApi } from './gateway-api.js';
import { linkTool, shellEscape } from './install.js';
import { startRig } from './rig.js';
import { showAdmissionOnly, showExamples, showPreviews } from './tour.js';

function writeEnv(rig, path) {
  const values = { KUBECONFIG: rig.kubeconfig, KUBECACHEDIR: join(rig.dir, 'kubectl-cache'), ...rig.aws.env };
  const lines = Object.entries(values).map(([name, value]) => `export ${name}="${shellEscape(value)}"\n`);
  // Scripts wait for this file, so it appears whole.
  writeFileSync(`${path}.new`, `${lines.join('')}export PATH="${shellEscape(rig.bin)}:$PATH"\n`);
  renameSync(`${path}.new`, path);
}

const metricsUrl = ({ healthPort }) => `http://127.0.0.1:${healthPort}/metrics`;

const nextSteps = (envFile, empty, requests, { replicas, controllers }) => `
The sandbox is up. To go on by hand, in another terminal in this folder:

  source "${shellEscape(envFile)}"${empty ? '\n  kubectl apply -f manifests/examples/accepted' : ''}
  kubectl get ingressgroups,ingresses -A
  kubectl explain ingressgroup.spec
  kubectl create ingress docs -n shop --class=braid --rule='docs.example.com/*=web:80'
  kubectl create ingress grab -n shop --class=braid --rule='login.example.com/*=web:80'    # refused
  braid route http://shop.example.com/api/orders -f manifests/examples/accepted
${requests.map((command) => `  ${command}\n`).join('')}
The logs are beside that file. The webhook's metrics are at ${metricsUrl(replicas[0])},
and the controller's at ${metricsUrl(controllers[0])}.
No Pods or controllers run here, so a deleted namespace stays Terminating, and the emulated ALB carries no traffic.${empty ? '' : '\nTraefik does, to small servers that stand in for Pods.'} Ctrl-C stops everything.`;

/** Starts the rig, shows the examples unless `empty`, and stays up until a signal. */
export async function runSandbox({ empty, gatewayApi, ...options }) {
  let rig;
  let stopping;
  let requests = [];
  const started = [];
  const envFile = () => join(rig.dir, 'env');
  async function stop() {
    // A rig that is still starting is left to the reaper.
    if (!rig) return;
    rmSync(envFile(), { force: true });
    for (const each of started) await each.stop();
    await rig.stop();
  }
  // Ctrl-C arrives twice: from the terminal, and through npm.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => (stopping ??= stop().then(() => process.exit(0))));
  }

  try {
    rig = await startRig({ ...options, controllers: 1, progress: console.error });
    await linkTool(rig.bin, 'traefik');
    if (gatewayApi) await installGatewayApi(rig);
    if (!empty) {
      await showExamples(rig);
      requests = await showPreviews(rig, started);
      await showAdmissionOnly(rig);
    }
  } catch (error) {
    await (stopping ?? stop());
    throw error;
  }
  if (stopping) return;
  writeEnv(rig, envFile());
  console.log(nextSteps(envFile(), empty, requests, rig));
}

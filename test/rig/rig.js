import { mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { REGION } from '../aws/settings.js';
import { startProxy } from '../kube/tcp-proxy.js';
import { startControlPlane } from './control-plane.js';
import { eventually } from './eventually.js';
import { exposeService, installManifests, writeCommands } from './install.js';
import { ingress } from './objects.js';
import { freePort } from './ports.js';
import { isolatedEnv, temporaryFolder } from './processes.js';
import { createReplica } from './replica.js';

function emulatorAt(endpoint) {
  const keys = { AWS_ACCESS_KEY_ID: 'dummy', AWS_SECRET_ACCESS_KEY: 'dummy' };
  const env = {
    AWS_ENDPOINT_URL: endpoint,
    AWS_REGION: REGION,
    AWS_DEFAULT_REGION: REGION,
    AWS_EC2_METADATA_DISABLED: 'true',
    ...keys,
  };
  return { endpoint, env, stop() {} };
}

async function provideAws({ aws, awsEndpoint }) {
  if (awsEndpoint) return emulatorAt(awsEndpoint);
  // Nothing listens there, so every call to AWS fails on loopback.
  if (!aws) return emulatorAt(`http://127.0.0.1:${await freePort()}`);
  const { startAws } = await import('../aws/emulator.js');
  return startAws();
}

/** Gives a shipped Deployment's arguments, with what a kubelet would supply, and a kubeconfig of its service account. */
async function readDeployment(plane, { cluster, namespace, name }) {
  const { spec } = await plane.api('GET', `/apis/apps/v1/namespaces/${namespace}/deployments/${name}`);
  const { containers, serviceAccountName } = spec.template.spec;
  const args = [
    ...containers[0].args.map((arg) => arg.replace('$(CLUSTER_NAME)', () => cluster)),
    // Where the Service's address cannot be bound, the webhooks are called by URL.
    '--tls-name=127.0.0.1',
    // The emulator has no rates unless a test asks for them.
    '--aws-rate=1000000',
  ];
  return { args, kubeconfig: await plane.kubeconfigFor(namespace, serviceAccountName) };
}

/** The API server takes up a webhook configuration a moment after storing it. */
function webhooksAnswer({ api }) {
  const probe = ingress('default/probe', ['probe.invalid/'], { group: 'no-such-group' });
  return api('POST', '/apis/networking.k8s.io/v1/namespaces/default/ingresses?dryRun=All', probe).then(
    () => false,
    (error) => error.status === 422 || Promise.reject(error),
  );
}

/**
 * Starts a control plane and an AWS emulator, applies the shipped manifests, and runs Braid from dist/. Gives all that
 * `startControlPlane` does, and `aws`, `replicas`, `controllers`, `proxy`, `bin` and `runInstall`.
 *
 * - `replicas` is the number of processes that answer reviews. By default each has both roles, and runs under the
 *   controller's service account.
 * - `controllers`, if given, splits the roles as the manifests do: `replicas` are then webhooks alone, beside this many
 *   controllers, and each runs under its own service account.
 * - `awsEndpoint` shares another rig's emulator, and `aws: false` starts none.
 * - `links` has each process reach the API server through a proxy of its own, its `link`.
 * - `braid` is the path of another build's main.js. `braidArgs` are further arguments, and `nodeArgs` are Node's.
 * - `asInImage` runs the image's major version of Node, with its flags and allocator settings, which save memory and cost time.
 * - `env` holds further environment variables for every process of Braid.
 * - `beforeBraid(plane)` is awaited before the first process starts.
 * - `grantOutput: false` leaves Braid with the rights of install.yaml, so that it can write no merged Ingress.
 *
 * `runInstall({namespace, name, replicas, controllers, args, env})` runs a further install, and gives its `replicas`,
 * `controllers` and `proxy`. Its `env` replaces the AWS settings.
 */
export async function startRig(options = {}) {
  const { replicas: count = 1, cluster = 'rig', aws: wantsAws = true, braidArgs = [], progress = () => {} } = options;
  const { braid, nodeArgs, asInImage } = options;
  const undo = [];
  async function stop() {
    for (const step of undo.splice(0).toReversed()) await step();
  }

  try {
    const temporary = temporaryFolder();
    undo.push(() => temporary.remove());
    const dir = resolve(options.dir ?? temporary.path);
    mkdirSync(dir, { recursive: true });

    progress(`Starting etcd and kube-apiserver${wantsAws && !options.awsEndpoint ? ', and the AWS emulator' : ''}`);
    const starting = [
      startControlPlane({
        dir,
        controllerManager: options.controllerManager,
        history: options.history,
        etcdFlags: options.etcdFlags,
        apiServerFlags: options.apiServerFlags,
      }),
      provideAws({ aws: wantsAws, awsEndpoint: options.awsEndpoint }),
    ];
    for (const { value } of await Promise.allSettled(starting)) undo.push(() => value?.stop());
    const [plane, aws] = await Promise.all(starting);

    progress('Installing manifests/crd.yaml and manifests/install.yaml');
    const bin = await writeCommands(dir);
    await installManifests(plane, { bin, grantOutput: options.grantOutput });

    /** Gives `total` processes that are not started yet. Their logs are called `logName`-N.log. */
    async function createReplicas(total, { args, kubeconfig, env, logName }) {
      const replicas = [];
      undo.push(() => Promise.all(replicas.map((replica) => replica.kill())));
      for (let index = 0; index < total; index++) {
        const logFile = join(dir, `${logName}-${index}.log`);
        rmSync(logFile, { force: true });
        const link = options.links ? await startProxy(plane, kubeconfig) : undefined;
        undo.push(() => link?.stop());
        const allArgs = [...args, `--kubeconfig=${link?.kubeconfig ?? kubeconfig}`];
        const replica = await createReplica({
          braid,
          args: allArgs,
          nodeArgs,
          asInImage,
          env: isolatedEnv({ ...env, ...options.env }),
          logFile,
        });
        replicas.push(Object.assign(replica, { link }));
      }
      return replicas;
    }

    async function runInstall({ namespace, name, args: extraArgs = [], env = aws.env, ...counts }) {
      async function podOf(deployment) {
        const { args, kubeconfig } = await readDeployment(plane, { cluster, namespace, name: deployment });
        return { args: [...args, ...extraArgs], kubeconfig, logName: deployment };
      }
      const controller = { ...(await podOf(`${name}-controller`)), env };
      const bothRoles = { ...controller, args: controller.args.filter((arg) => !arg.startsWith('--role=')) };
      const reviewing = counts.controllers === undefined ? { ...bothRoles, logName: name } : await podOf(name);
      const replicas = await createReplicas(counts.replicas ?? 1, reviewing);
      const controllers = await createReplicas(counts.controllers ?? 0, controller);
      const readyPorts = () => replicas.filter((it) => it.isReady()).map(({ port }) => port);
      const proxy = await exposeService(plane, readyPorts, { namespace, name });
      undo.push(() => proxy.stop());
      await Promise.all([...replicas, ...controllers].map((replica) => replica.start()));
      return { replicas, controllers, proxy };
    }

    await options.beforeBraid?.(plane);
    progress('Starting Braid with the rights of the manifests');
    const shipped = await runInstall({
      namespace: 'braid-system',
      name: 'braid',
      replicas: count,
      controllers: options.controllers,
      args: braidArgs,
    });
    if (count > 0) await eventually(() => webhooksAnswer(plane), { what: 'the webhooks to answer' });

    return { ...plane, aws, ...shipped, bin, runInstall, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

import { generateKeyPairSync, randomBytes, randomInt } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { prepareEtcd } from './etcd.js';
import { freePort } from './ports.js';
import { flags, isolatedEnv, run, startProcess, temporaryFolder } from './processes.js';
import { findTools } from './tools.js';

/**
 * Without the server's OpenAPI, `kubectl apply` makes the same patch in a quarter of the time. An unknown field is then
 * dropped and not refused, so a test of a manifest that users get must apply it in the usual way.
 */
export const QUICK_APPLY = ['apply', '--openapi-patch=false', '--validate=false'];

function apiServerArgs({ state, etcdUrl, port, token, history, apiServerFlags }) {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const [keyFile, tokenFile] = [join(state, 'service-account.key'), join(state, 'tokens.csv')];
  writeFileSync(keyFile, privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(tokenFile, `${token},admin,1,"system:masters"\n`);
  return flags({
    'etcd-servers': etcdUrl,
    'cert-dir': state,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': port,
    'endpoint-reconciler-type': 'none',
    'authorization-mode': 'RBAC',
    'token-auth-file': tokenFile,
    'service-account-key-file': keyFile,
    'service-account-signing-key-file': keyFile,
    'service-account-issuer': 'https://local',
    // ClusterIPs on loopback let the API server reach a webhook through its Service.
    'service-cluster-ip-range': `127.${randomInt(16, 250)}.0.0/16`,
    ...(history && { 'storage-media-type': 'application/json' }),
    ...apiServerFlags,
  });
}

function jsonClient({ server, token, caFile }) {
  let agent;
  async function api(method, path, body, headers = {}) {
    // An idle socket goes before the server closes it, which could be just as it is used again.
    agent ??= new Agent({ keepAlive: true, timeout: 30_000, ca: readFileSync(caFile) });
    const patchType = Array.isArray(body) ? 'application/json-patch+json' : 'application/merge-patch+json';
    const payload = body === undefined ? '' : JSON.stringify(body);
    const all = {
      authorization: `Bearer ${token}`,
      'content-type': method === 'PATCH' ? patchType : 'application/json',
      'content-length': Buffer.byteLength(payload),
      ...headers,
    };
    const response = await new Promise((answered, failed) => {
      const options = { method, agent, headers: all, signal: AbortSignal.timeout(90_000) };
      request(`${server}${path}`, options, answered).on('error', failed).end(payload);
    });
    const raw = await text(response);
    const parsed = response.headers['content-type']?.includes('json') ? JSON.parse(raw) : raw;
    if (response.statusCode < 300) return parsed;
    const error = new Error(`${method} ${path}: ${response.statusCode} ${parsed.message ?? raw}`);
    throw Object.assign(error, { status: response.statusCode, body: parsed });
  }
  function disconnect() {
    agent?.destroy();
    agent = undefined;
  }
  return { api, disconnect };
}

/**
 * Starts an empty etcd and kube-apiserver on loopback. Logs and the kubeconfig go to `dir`, by default a temporary
 * folder. `controllerManager` adds namespace deletion and garbage collection. `history` makes `changesSince` work.
 */
export async function startControlPlane({
  dir: given,
  controllerManager = false,
  history = false,
  etcdFlags,
  apiServerFlags,
} = {}) {
  const extra = controllerManager ? ['kube-controller-manager'] : [];
  const tools = await findTools(['etcd', 'kube-apiserver', 'kubectl', ...extra]);
  const temporary = temporaryFolder();
  const state = temporary.path;
  const dir = resolve(given ?? state);
  mkdirSync(dir, { recursive: true });
  const logFile = (name) => join(dir, `${name}.log`);

  const port = await freePort();
  const server = `https://127.0.0.1:${port}`;
  const token = randomBytes(24).toString('hex');
  const caFile = join(state, 'apiserver.crt');
  const { api, disconnect } = jsonClient({ server, token, caFile });
  const etcd = await prepareEtcd(tools.etcd, state, logFile('etcd'), etcdFlags);
  const args = apiServerArgs({ state, etcdUrl: etcd.url, port, token, history, apiServerFlags });
  const running = {};

  async function startEtcd() {
    running.etcd = etcd.launch();
    await running.etcd.until(etcd.answers, 'etcd');
  }

  async function apiServerReady() {
    // The API server writes its certificate as it starts, so each try reads it afresh.
    disconnect();
    return (await api('GET', '/readyz')) && api('GET', '/api/v1/namespaces/default');
  }

  async function startApiServer() {
    running.apiServer = startProcess(tools['kube-apiserver'], args, { logFile: logFile('kube-apiserver') });
    await running.apiServer.until(apiServerReady, 'kube-apiserver');
  }

  function writeKubeconfig(name, userToken) {
    const path = join(dir, name);
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'rig', cluster: { server, 'certificate-authority-data': readFileSync(caFile, 'base64') } }],
      users: [{ name: 'rig', user: { token: userToken } }],
      contexts: [{ name: 'rig', context: { cluster: 'rig', user: 'rig' } }],
      'current-context': 'rig',
    };
    rmSync(path, { force: true });
    writeFileSync(path, JSON.stringify(config, null, 2), { mode: 0o600 });
    return path;
  }

  async function stop() {
    disconnect();
    await Promise.all(Object.values(running).map((program) => program.kill()));
    temporary.remove();
  }

  let kubeconfig;
  try {
    await startEtcd();
    await startApiServer();
    kubeconfig = writeKubeconfig('kubeconfig', token);
    if (controllerManager) {
      const controllers = 'namespace,garbagecollector,serviceaccount';
      const managerArgs = flags({ kubeconfig, controllers, 'leader-elect': false, 'secure-port': 0 });
      const options = { logFile: logFile('kube-controller-manager') };
      running.manager = startProcess(tools['kube-controller-manager'], managerArgs, options);
      const working = () => api('GET', '/api/v1/namespaces/default/serviceaccounts/default');
      await running.manager.until(working, 'kube-controller-manager');
    }
  } catch (error) {
    await stop();
    throw error;
  }

  function kubectl(kubectlArgs, { input, kubeconfig: as = kubeconfig } = {}) {
    const env = isolatedEnv({ KUBECONFIG: as, KUBECACHEDIR: join(state, 'kubectl'), KUBERC: 'off' });
    return run(tools.kubectl, kubectlArgs, { input, env });
  }

  return {
    dir,
    server,
    kubeconfig,
    /** `kubectl(args, {input, kubeconfig})` gives `{code, stdout, stderr}`. */
    kubectl,
    /**
     * `api(method, path, body)` calls as the admin and gives the parsed answer, or throws an error with `status` and
     * `body`. A PATCH is a merge patch, or a JSON patch if its body is an array.
     */
    api,
    /** Applies objects with `QUICK_APPLY`, or YAML text in the usual way. Throws if any is refused. */
    async apply(objects) {
      const list = { apiVersion: 'v1', kind: 'List', items: [objects].flat(Infinity) };
      const [command, input] = typeof objects === 'string' ? [['apply'], objects] : [QUICK_APPLY, JSON.stringify(list)];
      const result = await kubectl([...command, '-f', '-'], { input });
      if (result.code !== 0) throw new Error(`kubectl apply failed:\n${result.stderr}`);
      return result;
    },
    /** The path of a kubeconfig that acts as an existing service account. */
    async kubeconfigFor(namespace, name) {
      const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
      const { status } = await api('POST', path, { spec: { expirationSeconds: 30 * 86_400 } });
      return writeKubeconfig(`${namespace}.${name}.kubeconfig`, status.token);
    },
    /** Kills the API server, awaits `whileDown`, and starts it again on the same port. */
    async restartApiServer(whileDown) {
      await running.apiServer.kill();
      await whileDown?.();
      await startApiServer();
    },
    async restartEtcd(whileDown) {
      await running.etcd.kill();
      await whileDown?.();
      await startEtcd();
      await running.apiServer.until(() => api('GET', '/readyz'), 'kube-apiserver to find etcd again');
    },
    /** Drops etcd's history. The API server's own cache may still serve old versions until it restarts. */
    compact: () => etcd.compact(),
    /** Every write after a revision, in order and straight from etcd: `{revision, changes: [{key, revision, object}]}`. */
    changesSince: (revision) => etcd.changesSince(revision),
    /** Stores an object straight in etcd, as a restore from a backup does, so it keeps its uid, age and status. */
    restore: (key, object) => etcd.put(key, object),
    stop,
  };
}

// The rig as the benchmarks of admission use it: with a second pair of webhooks, for the class `yes`, that only say yes.
// The class `yes-once` gets only the validating one.
import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inCheckout } from '../rig/checkout.js';
import { eventually } from '../rig/eventually.js';
import { freePort } from '../rig/ports.js';
import { runOrThrow, startProcess, temporaryFolder } from '../rig/processes.js';
import { startRig } from '../rig/rig.js';
import { startServiceProxy } from '../rig/service-proxy.js';
import { inParallel } from './figures.js';
import { installGatewayApi } from '../rig/gateway-api.js';

const COLLECTIONS = {
  Namespace: () => '/api/v1/namespaces',
  IngressGroup: () => '/apis/ingressbraid.io/v1alpha1/ingressgroups',
  Service: (namespace) => `/api/v1/namespaces/${namespace}/services`,
  EndpointSlice: (namespace) => `/apis/discovery.k8s.io/v1/namespaces/${namespace}/endpointslices`,
  Ingress: (namespace) => `/apis/networking.k8s.io/v1/namespaces/${namespace}/ingresses`,
  Gateway: (namespace) => `/apis/gateway.networking.k8s.io/v1/namespaces/${namespace}/gateways`,
  HTTPRoute: (namespace) => `/apis/gateway.networking.k8s.io/v1/namespaces/${namespace}/httproutes`,
};
const collectionOf = ({ kind, metadata }) => COLLECTIONS[kind](metadata.namespace);
const ETCD_PREFIXES = { Service: 'services/specs', EndpointSlice: 'endpointslices', Ingress: 'ingress' };
const GROUP_KEY = 'ingressbraid.io/group';
const groupOf = ({ metadata }) => metadata.annotations?.[GROUP_KEY] ?? '';
const CONFIGURATIONS = ['mutating', 'validating'].map(
  (kind) => `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations`,
);
/** Of a core. Below this, the aggregator is taken to have finished. */
const QUIET = 0.1;
/** In percent of AWS's rates. At AWS's own, building 100 full ALBs takes two hours; with none, the emulator falls behind. */
const AWS_RATE = 3000;
const PATIENCE_MS = 20 * 60_000;

/** Resolves to the program and the first line that it prints. */
async function launch(dir, name, command) {
  const program = startProcess(command[0], command.slice(1), { logFile: join(dir, `${name}.log`) });
  const line = await program.until(() => /^(.+)\n/.exec(program.log())?.[1], name);
  return { ...program, line };
}

/** AWS does not share a cluster's cores, so the emulator runs apart, and only on what the others leave. */
function startEmulator(dir) {
  return launch(dir, 'aws', ['nice', '-n', '19', process.execPath, inCheckout('test/bench/aws-process.js')]);
}

const calledAt = (port, webhooks, caBundle) =>
  webhooks.map((webhook) => ({
    ...webhook,
    clientConfig: {
      url: `https://127.0.0.1:${port}${webhook.clientConfig.service.path}`,
      caBundle: caBundle ?? webhook.clientConfig.caBundle,
    },
  }));

/** One replica is called directly: a proxy would add the same time to both sides, and so flatter their ratio. */
async function addSayYes(rig, undo) {
  const certs = join(rig.dir, 'say-yes');
  await runOrThrow(inCheckout('webhook-certs/generate.sh'), [certs, 'IP:127.0.0.1']);
  const ports = await Promise.all(rig.replicas.map(freePort));
  const programs = [];
  for (const port of ports) {
    const script = inCheckout('test/bench/say-yes-process.js');
    const command = [process.execPath, script, certs, String(port), rig.kubeconfig];
    programs.push(await launch(rig.dir, `say-yes-${port}`, command));
    undo.push(programs.at(-1).kill);
  }
  const isAlone = ports.length === 1;
  const port = isAlone ? ports[0] : await freePort();
  const proxy = isAlone ? undefined : await startServiceProxy({ host: '127.0.0.1', port, readyPorts: () => ports });
  undo.push(() => proxy?.stop());

  for (const path of CONFIGURATIONS) {
    const { apiVersion, kind, webhooks } = await rig.api('GET', `${path}/braid`);
    const ofIngresses = webhooks.filter(({ rules }) => rules[0].resources.includes('ingresses'));
    const classes = kind.startsWith('Validating') ? "['yes', 'yes-once']" : "['yes']";
    assert.match(JSON.stringify(ofIngresses), /\['braid'\]/);
    const copies = JSON.parse(JSON.stringify(ofIngresses).replaceAll("['braid']", classes));
    const caBundle = readFileSync(join(certs, 'ca.crt'), 'base64');
    const copy = { apiVersion, kind, metadata: { name: 'say-yes' }, webhooks: calledAt(port, copies, caBundle) };
    await rig.api('POST', path, copy);
    if (isAlone) await rig.api('PATCH', `${path}/braid`, { webhooks: calledAt(rig.replicas[0].port, webhooks) });
  }
  return programs;
}

export function cpuSecondsOf(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}

function stageOn(rig, layout) {
  const create = (object) => rig.api('POST', collectionOf(object), object);
  const processes = [...rig.replicas, ...rig.controllers];
  let stored = 0;

  /** Puts the object straight into etcd, with what the API server and the mutating webhook would have added. */
  function restore(object) {
    const { kind, metadata } = object;
    const labels = { ...metadata.labels, ...(groupOf(object) && { [GROUP_KEY]: groupOf(object) }) };
    const added = { uid: randomUUID(), creationTimestamp: '2026-01-01T00:00:00Z', labels };
    const key = `${ETCD_PREFIXES[kind]}/${metadata.namespace}/${metadata.name}`;
    return rig.restore(key, { ...object, metadata: { ...metadata, ...added } });
  }

  /** The sum of a metric's series that match, over all of Braid's processes or over those given. */
  async function metric(pattern, over = processes) {
    const scrape = async ({ healthPort }) => (await fetch(`http://127.0.0.1:${healthPort}/metrics`)).text();
    const lines = (await Promise.all(over.map(scrape))).join('\n').split('\n');
    return lines.filter((line) => pattern.test(line)).reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  /** A scrape would itself keep a process busy, so this reads /proc. */
  async function comeToRest(over = processes) {
    let last = { cpu: -Infinity, at: 0 };
    function isQuiet() {
      const before = last;
      last = { cpu: over.reduce((sum, each) => sum + cpuSecondsOf(each.pid()), 0), at: performance.now() / 1000 };
      return (last.cpu - before.cpu) / (last.at - before.at) < QUIET * rig.replicas.length;
    }
    await eventually(isQuiet, { what: 'Braid to come to rest', timeout: PATIENCE_MS, interval: 750 });
  }

  /** Every stored fragment is served, and `more`, and Braid has come to rest. */
  async function settle(more = 0) {
    const routes = stored + more + (layout.routesInBase ?? 0);
    async function isSettled() {
      await comeToRest();
      return (await metric(/^braid_group_routes/)) === routes * processes.length;
    }
    await eventually(isSettled, { what: `${routes} routes to be served`, timeout: PATIENCE_MS });
  }

  return {
    comeToRest,
    rig,
    create,
    metric,
    restore,
    settle,
    remove: (object) => rig.api('DELETE', `${collectionOf(object)}/${object.metadata.name}`),

    /** Through the webhooks, like any others. */
    async fillTo(count) {
      await inParallel({ from: stored, to: count, clients: 8 }, async (at) => {
        for (const object of layout.stored(at)) await create(object);
      });
      stored = count;
      await settle();
    },

    /** Much faster than `fillTo`. The Services come first and then one group after another, so that few reconciles are needed. */
    async restoreTo(count) {
      const objects = Array.from({ length: count - stored }, (_, at) => layout.stored(stored + at)).flat();
      const inOrder = objects.toSorted((a, b) => groupOf(a).localeCompare(groupOf(b)));
      await inParallel({ to: inOrder.length, clients: 8 }, (at) => restore(inOrder[at]));
      stored = count;
      await settle();
    },

    /** Braid watches every Ingress, and would otherwise take time from those that only get a yes. */
    async suspending(suspended, work) {
      const signal = (name) => suspended.forEach((each) => process.kill(each.pid(), name));
      signal('SIGSTOP');
      return work().finally(() => signal('SIGCONT'));
    },
  };
}

/** Runs `work(stage)` with `replicas` webhooks, one controller, the layout's groups and no fragment, and then stops all. */
export async function onStage({ layout, replicas = 1 }, work) {
  const folder = temporaryFolder();
  const undo = [() => folder.remove()];
  try {
    const emulator = layout.usesAws ? await startEmulator(folder.path) : undefined;
    if (emulator) undo.push(emulator.kill);
    // The targets' one security group has no room for a rule from each of 100 ALBs.
    const braidArgs = [`--aws-rate=${AWS_RATE}`, '--no-target-access'];
    const rig = await startRig({
      replicas,
      controllers: 1,
      braidArgs,
      asInImage: true,
      aws: false,
      awsEndpoint: emulator?.line,
    });
    undo.push(rig.stop);
    const [sayYes] = await addSayYes(rig, undo);
    if (layout.usesGateways) await installGatewayApi(rig);
    const stage = { ...stageOn(rig, layout), sayYes: { pid: () => sayYes.pid } };
    for (const object of layout.base()) await stage.create(object);
    return await work(stage);
  } finally {
    for (const step of undo.toReversed()) await step();
  }
}

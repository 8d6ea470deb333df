// The rig as the benchmarks of admission use it: with a second pair of webhooks that only say yes.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { inCheckout } from '../rig/checkout.js';
import { eventually } from '../rig/eventually.js';
import { installGatewayApi } from '../rig/gateway-api.js';
import { temporaryFolder } from '../rig/processes.js';
import { startRig } from '../rig/rig.js';
import { inParallel } from './figures.js';
import { launch } from './programs.js';
import { startSayYes } from './say-yes.js';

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
/** Of a core. Below this, the aggregator is taken to have finished. */
const QUIET = 0.1;
/** In percent of AWS's rates. At AWS's own, building 100 full ALBs takes two hours; with none, the emulator falls behind. */
const AWS_RATE = 3000;
const PATIENCE_MS = 20 * 60_000;

/** AWS does not share a cluster's cores, so the emulator runs apart, and only on what the others leave. */
function startEmulator(dir) {
  return launch(dir, 'aws', ['nice', '-n', '19', process.execPath, inCheckout('test/bench/aws-process.js')]);
}

export function cpuSecondsOf(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}

function stageOn(rig, layout, sayYes) {
  const create = (object, query = '') => rig.api('POST', collectionOf(object) + query, object);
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
    sayYes,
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

    /** Braid watches, merges and writes statuses as usual, but the program that says yes gets its reviews of objects like this. */
    unjudged: (like, work) => sayYes.standingIn(() => create(like, '?dryRun=All'), work),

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
    const sayYes = await startSayYes(rig, undo);
    if (layout.usesGateways) await installGatewayApi(rig);
    const stage = stageOn(rig, layout, sayYes);
    for (const object of layout.base()) await stage.create(object);
    return await work(stage);
  } finally {
    for (const step of undo.toReversed()) await step();
  }
}

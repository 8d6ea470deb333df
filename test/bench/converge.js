// How long one change takes to reach the load balancer, from the moment that its request is sent.
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { endpointSlice } from '../rig/objects.js';
import { counted, median, percentile, rounded } from './figures.js';
import { ONE_GROUP, fullAlbs } from './layouts.js';
import { onStage } from './stage.js';
import { mention, onWatchedStage } from './watched-aws.js';

const [WARM_UP, SAMPLES] = [3, 15];
/** With the new ones, the ALB stays within its 100 target groups. */
const ON_ALB = 60;
/** The whole Ingress is written for each change, so the time grows with it. */
const MERGED = [100, 1000];
const TARGET_MS = 250;
/** Lets the rest of a pass end, so that each change finds Braid at rest. */
const PAUSE_MS = 700;

/** `change(at)` prepares a change, and gives `{make, arrived}`. */
async function measure(figure, change, emulatorMs) {
  const samples = [];
  for (let at = 0; at < WARM_UP + SAMPLES; at++) {
    const { make, arrived } = await change(at);
    await sleep(PAUSE_MS);
    const clocks = () => [performance.now(), emulatorMs?.() ?? 0];
    const before = clocks();
    const [after] = await Promise.all([arrived.then(clocks), make()]);
    if (at >= WARM_UP) samples.push({ all: after[0] - before[0], emulator: after[1] - before[1] });
  }
  const own = samples.map(({ all, emulator }) => all - emulator);
  const beside = emulatorMs
    ? `, plus ${rounded(median(samples.map(({ emulator }) => emulator)))} ms of the emulator's`
    : '';
  return {
    figure,
    result: `p50 ${rounded(median(own))} ms (p90 ${rounded(percentile(own, 0.9))})${beside}`,
    target: `p50 under ${TARGET_MS} ms`,
    holds: median(own) < TARGET_MS,
  };
}

async function onAlb(stage, layout) {
  const { create, rig, writes, emulatorMs } = stage;
  await stage.fillTo(ON_ALB);

  async function newFragment(at) {
    const [service, slice, fragment] = layout.stored(ON_ALB + at);
    for (const object of [service, slice]) await create(object);
    return { make: () => create(fragment), arrived: mention(writes, 'CreateRule', fragment.spec.rules[0].host) };
  }

  function newEndpoint(at) {
    const { namespace, name } = layout.stored(at)[1].metadata;
    const address = `10.0.200.${at + 1}`;
    const { endpoints } = endpointSlice(`${namespace}/${name}`, [address]);
    const path = `/apis/discovery.k8s.io/v1/namespaces/${namespace}/endpointslices/${name}`;
    return { make: () => rig.api('PATCH', path, { endpoints }), arrived: mention(writes, 'RegisterTargets', address) };
  }

  return [
    await measure('From apply to the ALB rule, with a new target group', newFragment, emulatorMs),
    await measure('From an endpoint change to its target', newEndpoint, emulatorMs),
  ];
}

/** Emits `change` with the text of each event about an Ingress of the namespace. */
async function watchIngresses({ server, kubeconfig }, namespace) {
  const { clusters, users } = JSON.parse(readFileSync(kubeconfig, 'utf8'));
  const request = get(
    `${server}/apis/networking.k8s.io/v1/namespaces/${namespace}/ingresses?watch=true&resourceVersion=0`,
    {
      ca: Buffer.from(clusters[0].cluster['certificate-authority-data'], 'base64'),
      headers: { authorization: `Bearer ${users[0].user.token}` },
    },
  );
  const [response] = await once(request, 'response');
  if (response.statusCode !== 200) throw new Error(`The watch was answered with ${response.statusCode}`);
  const events = new EventEmitter();
  const lines = createInterface({ input: response }).on('line', (line) => events.emit('change', line));
  return { events, stop: () => (lines.close(), request.destroy()) };
}

async function onMergedIngress(stage) {
  const { events, stop } = await watchIngresses(stage.rig, 'edge');
  const added = [];
  function newFragment() {
    const fragment = ONE_GROUP.added(added.length, 'braid');
    added.push(fragment);
    return { make: () => stage.create(fragment), arrived: mention(events, 'change', fragment.spec.rules[0].host) };
  }
  const rows = [];
  try {
    for (const size of MERGED) {
      for (const fragment of added.splice(0)) await stage.remove(fragment);
      await stage.fillTo(size);
      rows.push(await measure(`From apply to the merged Ingress of ${counted(size)} fragments`, newFragment));
    }
  } finally {
    stop();
  }
  return rows;
}

export async function converge({ progress }) {
  const layout = fullAlbs(1);
  progress('An ALB');
  const rows = await onWatchedStage(layout, (stage) => onAlb(stage, layout));
  progress('A merged Ingress');
  return [...rows, ...(await onStage({ layout: ONE_GROUP }, onMergedIngress))];
}

// A controller that starts with everything already served, while the emulator enforces AWS's request rates.
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../rig/eventually.js';
import { counted, rounded } from './figures.js';
import { fullAlbs } from './layouts.js';
import { mention, onWatchedStage } from './watched-aws.js';

const [FRAGMENTS, ALBS] = [1000, 20];
const LAYOUT = fullAlbs(ALBS);
const [READY_S, LIVE_S] = [5, 10];
/** ELB's bucket of reads fills in this time. The last process must not have spent the next one's burst. */
const REFILL_MS = 4000;
/** A start looks at the groups in turn: one is being read when the fragment comes, and the others still wait. */
const PROBED = ['alb-0', 'alb-19', 'alb-9'];
const WRITTEN_BY_BRAID = ['/apis/networking.k8s.io/v1/ingresses', '/apis/ingressbraid.io/v1alpha1/ingressgroups'];

/** Resolves once the controller is ready. `seconds()` gives the time since its process began. */
async function startAgain({ rig, aws, metric }) {
  const [controller] = rig.controllers;
  await controller.stop();
  await sleep(REFILL_MS);
  aws.settings.throttle = true;
  aws.calls.length = 0;
  const began = performance.now();
  const seconds = () => (performance.now() - began) / 1000;
  await controller.start({ args: ['--aws-rate=100'] });
  return { ready: seconds(), cpu: await metric(/^process_cpu_seconds_total/, [controller]), seconds };
}

/** The fragment has a new Service, and is applied as soon as the controller is ready. */
async function withNewFragment(stage, at, group) {
  const [service, slice, fragment] = LAYOUT.stored(at);
  fragment.metadata.annotations['ingressbraid.io/group'] = group;
  const { ready, cpu, seconds } = await startAgain(stage);
  const live = mention(stage.writes, 'CreateRule', fragment.spec.rules[0].host).then(seconds);
  for (const object of [service, slice, fragment]) await stage.create(object);
  const result = { ready, cpu, live: await live };
  const { namespace, name } = fragment.metadata;
  const path = `/apis/networking.k8s.io/v1/namespaces/${namespace}/ingresses/${name}`;
  const hasAddress = async () => (await stage.rig.api('GET', path)).status.loadBalancer.ingress;
  await eventually(hasAddress, { what: 'the new fragment to get its address', interval: 500 });
  // The group's status is written after the fragments'.
  await sleep(1000);
  return result;
}

async function versionsOf({ api }) {
  const lists = await Promise.all(WRITTEN_BY_BRAID.map((path) => api('GET', path)));
  return lists.flatMap(({ items }) => items.map(({ metadata }) => `${metadata.uid} ${metadata.resourceVersion}`));
}

/** Waits until the targets of every target group have been read, which is the last thing that a start does. */
async function leftAlone(stage, targetGroups) {
  const { calls } = stage.aws;
  const before = new Set(await versionsOf(stage.rig));
  const { ready, cpu, seconds } = await startAgain(stage);
  const checked = () => calls.filter(({ operation, error }) => operation === 'DescribeTargetHealth' && !error);
  const isDone = () => new Set(checked().map(({ input }) => input.TargetGroupArn)).size === targetGroups;
  await eventually(isDone, { what: 'every target group to be read', timeout: 600_000, interval: 1000 });
  const done = seconds();
  await sleep(1000);
  const rewritten = (await versionsOf(stage.rig)).filter((version) => !before.has(version));
  return {
    ready,
    cpu,
    done,
    writes: calls.filter(({ write }) => write).length + rewritten.length,
    reads: calls.filter(({ write }) => !write).length,
    throttled: calls.filter(({ error }) => error === 'Throttling').length,
  };
}

export const restart = ({ progress }) =>
  onWatchedStage(LAYOUT, async (stage) => {
    progress(`Serving ${counted(FRAGMENTS)} fragments`);
    await stage.restoreTo(FRAGMENTS);
    const allHaveAddresses = async () =>
      (await stage.rig.api('GET', WRITTEN_BY_BRAID[0])).items.every(({ status }) => status.loadBalancer.ingress);
    await eventually(allHaveAddresses, { what: 'every address', timeout: 300_000, interval: 2000 });

    const runs = [];
    for (const [at, group] of PROBED.entries()) {
      runs.push(await withNewFragment(stage, FRAGMENTS + at, group));
      progress(`A new fragment of ${group} was live ${rounded(runs[at].live)} s after the start`);
    }
    progress('A restart that is left alone');
    const alone = await leftAlone(stage, FRAGMENTS + runs.length);

    const [{ ready, cpu }] = [alone, ...runs].toSorted((a, b) => b.ready - a.ready);
    const live = Math.max(...runs.map((run) => run.live));
    return [
      {
        figure: `A restart with ${counted(FRAGMENTS)} fragments in ${ALBS} ALBs, under AWS's rates: ready`,
        result: `${rounded(ready)} s (${rounded(cpu)} s of CPU), the slowest of ${runs.length + 1}`,
        target: `in ${READY_S} s`,
        holds: ready <= READY_S,
      },
      {
        figure: 'That restart: writes to AWS, Ingresses and groups',
        result: `${alone.writes}, with ${counted(alone.reads)} reads in ${rounded(alone.done)} s (${alone.throttled} throttled)`,
        target: '0',
        holds: alone.writes === 0,
      },
      {
        figure: "That restart: a new fragment's rule, from the start of the process",
        result: `${rounded(live)} s, the slowest of ${runs.length}`,
        target: `within ${LIVE_S} s`,
        holds: live <= LIVE_S,
      },
    ];
  });

// One client creates fragments back to back: through Braid in a large cluster, through Braid in a small one, and through
// webhooks that only say yes. Blocks of each take turns, because the speed of a shared machine drifts within minutes.
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../rig/eventually.js';
import { counted, median, percentile, ratioRow, timed } from './figures.js';
import { MANY_GROUPS, ONE_GROUP, SIZES } from './layouts.js';
import { memoryRow, peakRow } from './memory.js';
import { editGroup, stalls } from './stalls.js';
import { onStage } from './stage.js';

const [SMALL, MIDDLE, LARGE] = SIZES;
const ROUNDS = 3;
/** Long enough for several reconciles, which share the cores with the reviews. */
const BRAID_MS = 7000;
/** For a block in which the large cluster's controller is suspended. It must not lose its Lease. */
const SUSPENDED_MS = 3000;
/** Each fragment is deleted this many creates later, so that the number stored stays level. */
const WINDOW = 20;
/** V8 takes this long to give unused memory back to the system. */
const RELEASE_MS = 12_000;

export const FLOOR = 'The floor: everything running, but no judging';

export async function stream(stage, added, ms) {
  const [times, live] = [[], []];
  for (const until = performance.now() + ms; performance.now() < until;) {
    live.push(added(times.length));
    times.push(await timed(() => stage.create(live.at(-1))));
    if (live.length > WINDOW) await stage.remove(live.shift());
  }
  for (const object of live) await stage.remove(object);
  return times;
}

const spread = (times) => ({ p50: median(times), p99: percentile(times, 0.99) });

/** Stores fragments up to `size`, and plots the mean time that a create then spends in Braid. */
async function growTo(size, stage, layout, { progress, plot }) {
  const reviewSeconds = () => stage.metric(/^braid_review_duration_seconds_sum/);
  const creates = () => stream(stage, (at) => layout.added(at, 'braid'), BRAID_MS);
  progress(`Storing ${counted(size)} fragments in ${layout.name}`);
  await stage.restoreTo(size);
  // A cluster's processes are slow until the compiler has seen this work. The large cluster's have seen it at the middle size.
  if (size !== LARGE) await creates();
  const before = await reviewSeconds();
  const { length } = await creates();
  plot(`Both reviews, ${layout.name}`, size, (((await reviewSeconds()) - before) * 1000) / length);
  await stage.settle();
}

/** Gives the spread of the times of each kind of block. */
async function timeCreates(large, small, layout) {
  const { replicas, controllers } = large.rig;
  const everyProcess = [...replicas, ...controllers];
  const times = { braid: [], inSmall: [], noController: [], yes: [], writes: [], floor: [] };
  async function block(name, { on = large, suspended = [], className = 'braid', withWrites }) {
    const added = (at) => layout.added(at, className, withWrites);
    const ms = suspended.length > 0 ? SUSPENDED_MS : BRAID_MS;
    times[name].push(...(await large.suspending(suspended, () => stream(on, added, ms))));
    await Promise.all([large.settle(), small.settle()]);
  }
  for (let round = 0; round < ROUNDS; round++) {
    await block('inSmall', { on: small, suspended: everyProcess });
    await block('braid', {});
    await block('writes', { suspended: everyProcess, className: 'yes', withWrites: true });
    await block('yes', { suspended: everyProcess, className: 'yes' });
    await block('noController', { suspended: controllers });
    await large.unjudged(layout.added(0, 'braid'), () => block('floor', { withWrites: true }));
  }
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [name, spread(all)]));
}

/** Gives the memory of a cluster with few fragments, which is mostly that of Node and of Braid's code. */
async function memoryWhenSmall(stage, layout) {
  const [[webhook], [controller]] = [stage.rig.replicas, stage.rig.controllers];
  const atRest = [
    memoryRow(`The controller's memory at ${SMALL}`, controller),
    memoryRow(`The webhook's memory at ${SMALL}`, webhook),
  ];
  await editGroup(stage, layout, { quota: { rulesPerNamespace: 4000 } });
  return [...atRest, peakRow(`The webhook's memory at ${SMALL}, in an edit of the quota`, webhook)];
}

/** Restarts both processes, and gives their memory when they hold the cluster but have yet to see a change or a resync. */
async function memoryAfterRestart(stage) {
  const [[webhook], [controller]] = [stage.rig.replicas, stage.rig.controllers];
  await Promise.all([webhook.restart(), controller.restart()]);
  await eventually(async () => (await stage.metric(/^braid_leader/)) === 1, { what: 'the controller to lead' });
  await stage.settle();
  return [
    memoryRow("The webhook's memory right after a start", webhook),
    memoryRow("The controller's memory right after a start", controller),
  ];
}

async function measure(large, small, layout, context) {
  const [[webhook], [controller]] = [large.rig.replicas, large.rig.controllers];
  await growTo(MIDDLE, large, layout, context);
  await growTo(LARGE, large, layout, context);
  await growTo(SMALL, small, layout, context);
  context.progress('Timing creates');
  const { braid, inSmall, noController, yes, writes, floor } = await timeCreates(large, small, layout);
  const where = `${counted(LARGE)} in ${layout.name}`;
  const rows = [
    ratioRow(`A create at ${where}, against the two writes: p50`, braid.p50, writes.p50, 1.15),
    ratioRow('The same with the controller suspended', noController.p50, writes.p50),
    ratioRow(FLOOR, floor.p50, writes.p50),
    ratioRow(`A create at ${where}, against saying yes: p99`, braid.p99, yes.p99, 2.5),
    ratioRow('The same with the controller suspended', noController.p99, yes.p99),
    ratioRow(FLOOR, floor.p99, yes.p99),
    ratioRow(`A create at ${where}, against ${SMALL}: p50`, braid.p50, inSmall.p50, 1.15),
  ];
  if (layout === ONE_GROUP)
    rows.push(
      memoryRow('The memory of the program that says yes', large.sayYes),
      ...(await memoryWhenSmall(small, layout)),
      memoryRow(`The webhook's memory at ${where}, before any edit of the group`, webhook),
      ...(await stalls(large, layout, LARGE)),
    );
  await sleep(RELEASE_MS);
  rows.push(
    memoryRow(`The webhook's memory at ${where}`, webhook, 150),
    memoryRow(`The controller's memory at ${where}`, controller, 250),
  );
  if (layout === MANY_GROUPS) rows.push(...(await memoryAfterRestart(large)));
  return rows;
}

const run = (layout, context) =>
  onStage({ layout }, (large) => onStage({ layout }, (small) => measure(large, small, layout, context)));

export const oneGroup = (context) => run(ONE_GROUP, context);
export const manyGroups = (context) => run(MANY_GROUPS, context);

// One client creates fragments back to back, through Braid and through two webhooks that only say yes, in alternating
// blocks. The controller works on them meanwhile, in a process of its own.
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../rig/eventually.js';
import { counted, median, percentile, ratioRow, timed } from './figures.js';
import { MANY_GROUPS, ONE_GROUP, SIZES } from './layouts.js';
import { memoryRow, peakRow } from './memory.js';
import { editGroup, stalls } from './stalls.js';
import { onStage } from './stage.js';

const ROUNDS = 2;
/** Long enough for several reconciles, which share the cores with the reviews. */
const BRAID_MS = 10_000;
/** The controller is suspended meanwhile, and must not lose its Lease. */
const SUSPENDED_MS = 3000;
/** Each fragment is deleted this many creates later, so that the number stored stays level. */
const WINDOW = 20;
/** V8 takes this long to give unused memory back to the system. */
const RELEASE_MS = 12_000;

export const FLOOR = 'The floor: the same with no judging';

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

/** With `withFloors`, it also times the baselines, and Braid while its controller is suspended. */
async function measure(stage, layout, { rounds = ROUNDS, withFloors = false } = {}) {
  const reviewSeconds = () => stage.metric(/^braid_review_duration_seconds_sum/);
  const { replicas, controllers } = stage.rig;
  const times = { braid: [], alone: [], yes: [], writes: [], floor: [] };
  async function block(name, suspended, ms, ...how) {
    const added = (at) => layout.added(at, ...how);
    times[name].push(...(await stage.suspending(suspended, () => stream(stage, added, ms))));
    await stage.settle();
  }
  let reviewMs = 0;
  for (let round = 0; round < rounds; round++) {
    const before = await reviewSeconds();
    await block('braid', [], BRAID_MS, 'braid');
    reviewMs += ((await reviewSeconds()) - before) * 1000;
    if (!withFloors) continue;
    await block('alone', controllers, SUSPENDED_MS, 'braid');
    await block('yes', [...replicas, ...controllers], SUSPENDED_MS, 'yes');
    await block('writes', [...replicas, ...controllers], SUSPENDED_MS, 'yes', true);
    await stage.unjudged(layout.added(0, 'braid'), () => block('floor', [], BRAID_MS, 'braid', true));
  }
  const spreads = Object.entries(times).map(([name, all]) => [name, spread(all)]);
  return { ...Object.fromEntries(spreads), reviewMs: reviewMs / times.braid.length };
}

/** Restarts both processes, and gives their memory when they hold the cluster but have yet to see a change or a resync. */
async function memoryAfterRestart(stage) {
  const [[webhook], [controller]] = [stage.rig.replicas, stage.rig.controllers];
  await Promise.all([webhook.restart(), controller.restart()]);
  await eventually(async () => (await stage.metric(/^braid_leader/)) === 1, { what: 'the controller to lead' });
  await stage.settle();
  return [
    memoryRow("The floor: the webhook's memory right after a start", webhook),
    memoryRow("The floor: the controller's memory right after a start", controller),
  ];
}

async function run(layout, { progress, plot }) {
  return onStage({ layout }, async (stage) => {
    const [[webhook], [controller]] = [stage.rig.replicas, stage.rig.controllers];
    const results = [];
    const floors = [];
    for (const size of SIZES) {
      progress(`Storing ${counted(size)} fragments in ${layout.name}`);
      await stage.restoreTo(size);
      // Until the compiler has seen this work, the smallest size would look slow, and so the largest fast.
      if (size === SIZES[0]) await measure(stage, layout, { rounds: 1 });
      progress('Timing creates');
      const isLargest = size === SIZES.at(-1);
      results.push(await measure(stage, layout, { withFloors: isLargest, rounds: size === SIZES[1] ? 1 : ROUNDS }));
      plot(`Both reviews, ${layout.name}`, size, results.at(-1).reviewMs);
      if (size === SIZES[0] && layout === ONE_GROUP) {
        floors.push(
          memoryRow(`The controller's memory at ${size}`, controller),
          memoryRow(`The webhook's memory at ${size}`, webhook),
        );
        await editGroup(stage, layout, { quota: { rulesPerNamespace: 4000 } });
        floors.push(peakRow(`The webhook's memory at ${size}, in an edit of the quota`, webhook));
        await editGroup(stage, layout, { quota: null });
      }
    }
    const [least, { yes, writes, floor, braid, alone }] = [results[0], results.at(-1)];
    const most = `${counted(SIZES.at(-1))} in ${layout.name}`;
    if (layout === ONE_GROUP)
      floors.push(
        memoryRow('The memory of the program that says yes', stage.sayYes),
        memoryRow(`The webhook's memory at ${most}, with no edit of the group at that size`, webhook),
      );
    const waits = layout === ONE_GROUP ? await stalls(stage, layout, SIZES.at(-1)) : [];
    await sleep(RELEASE_MS);
    return [
      ratioRow(`A create at ${most}, against the two writes: p50`, braid.p50, writes.p50, 1.15),
      ratioRow('The same with the controller suspended', alone.p50, writes.p50),
      ratioRow(FLOOR, floor.p50, writes.p50),
      ratioRow(`A create at ${most}, against saying yes: p99`, braid.p99, yes.p99, 2.5),
      ratioRow('The same with the controller suspended', alone.p99, yes.p99),
      ratioRow(FLOOR, floor.p99, yes.p99),
      ratioRow(`A create at ${most}, against ${SIZES[0]}: p50`, braid.p50, least.braid.p50, 1.15),
      ...floors,
      ...waits,
      memoryRow(`The webhook's memory at ${most}`, webhook, 150),
      memoryRow(`The controller's memory at ${most}`, controller, 250),
      ...(layout === MANY_GROUPS ? await memoryAfterRestart(stage) : []),
    ];
  });
}

export const oneGroup = (context) => run(ONE_GROUP, context);
export const manyGroups = (context) => run(MANY_GROUPS, context);

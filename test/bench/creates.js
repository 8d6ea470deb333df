// One client creates fragments back to back, through Braid and through two webhooks that only say yes, in alternating
// blocks. The controller works on them meanwhile, in a process of its own.
import { readFileSync } from 'node:fs';
import { MIB, counted, median, percentile, rounded, timed } from './figures.js';
import { MANY_GROUPS, ONE_GROUP, SIZES } from './layouts.js';
import { stalls } from './stalls.js';
import { onStage } from './stage.js';

const ROUNDS = 2;
/** Long enough for several reconciles, which share the cores with the reviews. */
const BRAID_MS = 10_000;
/** Braid is stopped meanwhile, and must not lose its Lease. */
const YES_MS = 3000;
/** Each fragment is deleted this many creates later, so that the number stored stays level. */
const WINDOW = 20;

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

async function measure(stage, layout, rounds = ROUNDS) {
  const reviewSeconds = () => stage.metric(/^braid_review_duration_seconds_sum/);
  const [yes, writes, braid] = [[], [], []];
  const ofClass = (className, labels) => (at) => {
    const object = layout.added(at, className);
    return { ...object, metadata: { ...object.metadata, labels } };
  };
  async function sayYes() {
    yes.push(...(await stage.withoutBraid(() => stream(stage, ofClass('yes'), YES_MS))));
    await stage.settle();
    writes.push(...(await stage.withoutBraid(() => stream(stage, ofClass('yes', { writes: 'yes' }), YES_MS))));
    await stage.settle();
  }
  const before = await reviewSeconds();
  await sayYes();
  for (let round = 0; round < rounds; round++) {
    braid.push(...(await stream(stage, ofClass('braid'), BRAID_MS)));
    await stage.settle();
    await sayYes();
  }
  const spread = (times) => ({ p50: median(times), p99: percentile(times, 0.99), count: times.length });
  const reviewMs = (((await reviewSeconds()) - before) * 1000) / braid.length;
  return { yes: spread(yes), writes: spread(writes), braid: spread(braid), reviewMs };
}

function memoryOf(pid) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const mib = (field) => (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)[1]) * 1024) / MIB;
  return { now: mib('VmRSS'), peak: mib('VmHWM') };
}

function memoryRow(figure, replica) {
  const { now, peak } = memoryOf(replica.pid());
  const result = `${Math.round(now)} MiB at rest, ${Math.round(peak)} at the peak`;
  return { figure, result, target: 'under 250 MiB', holds: peak < 250 };
}

/** With no `most`, the row only explains another. */
export function ratioRow(figure, ours, theirs, most) {
  const result = `${(ours / theirs).toFixed(2)} times (${rounded(ours)} against ${rounded(theirs)} ms)`;
  if (most === undefined) return { figure, result, target: 'none' };
  return { figure, result, target: `at most ${most} times`, holds: ours / theirs <= most };
}

async function run(layout, { progress, plot }) {
  return onStage({ layout }, async (stage) => {
    const results = [];
    for (const size of SIZES) {
      progress(`Storing ${counted(size)} fragments in ${layout.name}`);
      await stage.fillTo(size);
      // Until the compiler has seen this work, the smallest size would look slow, and so the largest fast.
      if (results.length === 0) await measure(stage, layout, 1);
      progress('Timing creates');
      results.push(await measure(stage, layout));
      plot(`Both reviews, ${layout.name}`, size, results.at(-1).reviewMs);
    }
    const [least, { yes, writes, braid }] = [results[0], results.at(-1)];
    const waits = layout === ONE_GROUP ? await stalls(stage, layout, SIZES.at(-1)) : [];
    const most = `${counted(SIZES.at(-1))} in ${layout.name}`;
    return [
      ratioRow(`A create at ${most}, against saying yes: p50`, braid.p50, yes.p50, 1.5),
      ratioRow(`A create at ${most}, against saying yes: p99`, braid.p99, yes.p99, 2),
      ratioRow(`Saying yes after Braid's two writes, against saying yes: p50`, writes.p50, yes.p50),
      ratioRow(`A create at ${most}, against ${SIZES[0]}: p50`, braid.p50, least.braid.p50, 1.2),
      ...waits,
      memoryRow(`The webhook's memory at ${most}`, stage.rig.replicas[0]),
      memoryRow(`The controller's memory at ${most}`, stage.rig.controllers[0]),
    ];
  });
}

export const oneGroup = (context) => run(ONE_GROUP, context);
export const manyGroups = (context) => run(MANY_GROUPS, context);

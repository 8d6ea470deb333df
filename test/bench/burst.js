// Many clients at once, on two replicas that contend for one group's ledger.
import { cpus } from 'node:os';
import { FLOOR } from './creates.js';
import { counted, inParallel, median, rounded, timed } from './figures.js';
import { ONE_GROUP } from './layouts.js';
import { cpuSecondsOf, onStage } from './stage.js';

const [CREATES, CLIENTS, ROUNDS] = [1000, 32, 3];
const WARM_UP_CREATES = 400;

/** The CPU time so far, in milliseconds, of Braid's processes and of the whole machine. */
const cpuTimes = ({ replicas, controllers }) => ({
  braid: [...replicas, ...controllers].reduce((sum, each) => sum + cpuSecondsOf(each.pid()) * 1000, 0),
  all: cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys, 0),
});

async function burstOn(stage, count, { className, withWrites, suspended = [] }) {
  const objects = Array.from({ length: count }, (_, at) => ONE_GROUP.added(at, className, withWrites));
  const [stored, failures] = [[], []];
  const create = (at) =>
    stage.create(objects[at]).then(
      () => stored.push(objects[at]),
      (error) => failures.push(error.message),
    );
  const createAll = () => timed(() => inParallel({ to: count, clients: CLIENTS }, create));
  const before = cpuTimes(stage.rig);
  const ms = await stage.suspending(suspended, createAll);
  const after = cpuTimes(stage.rig);
  const [braidMs, allMs] = [after.braid - before.braid, after.all - before.all].map((each) => each / count);
  await inParallel({ to: stored.length, clients: 8 }, (at) => stage.remove(stored[at]));
  await stage.settle();
  return { rate: (stored.length * 1000) / ms, failures, braidMs, othersMs: allMs - braidMs };
}

export const burst = ({ progress }) =>
  onStage({ layout: ONE_GROUP, replicas: 2 }, async (stage) => {
    const { replicas, controllers } = stage.rig;
    const kinds = {
      yes: { className: 'yes', suspended: [...replicas, ...controllers] },
      braid: { className: 'braid' },
    };
    const results = { yes: [], braid: [], floor: [] };
    for (let round = 0; round <= ROUNDS; round++) {
      progress(round === 0 ? 'Warming up' : `Round ${round} of ${ROUNDS}`);
      const count = round === 0 ? WARM_UP_CREATES : CREATES;
      for (const [name, how] of Object.entries(kinds)) results[name].push(await burstOn(stage, count, how));
      const unjudged = () => burstOn(stage, count, { className: 'braid', withWrites: true });
      results.floor.push(await stage.unjudged(ONE_GROUP.added(0, 'braid'), unjudged));
    }
    const medianOf = (kind, field) => median(results[kind].slice(1).map((result) => result[field]));
    const [yes, braid, floor] = Object.keys(results).map((kind) => medianOf(kind, 'rate'));
    const cpu = (kind, field) => rounded(medianOf(kind, field));
    const failures = Object.values(results)
      .flat()
      .flatMap((result) => result.failures);
    for (const failure of failures.slice(0, 3)) progress(failure);
    const share = (rate) =>
      `${(rate / yes).toFixed(2)} of the rate (${rounded(rate)} against ${rounded(yes)} a second)`;
    return [
      {
        figure: `A burst of ${counted(CREATES)} creates from ${CLIENTS} clients, against saying yes`,
        result: `${failures.length} failed; ${share(braid)}`,
        target: 'no failure; at least 0.5',
        holds: failures.length === 0 && braid / yes >= 0.5,
      },
      { figure: FLOOR, result: share(floor), target: 'none' },
      {
        figure: 'CPU time for each create of a burst',
        result: `${cpu('braid', 'braidMs')} ms in Braid, ${cpu('braid', 'othersMs')} elsewhere; ${cpu('yes', 'othersMs')} in all to say yes`,
        target: 'none',
      },
    ];
  });

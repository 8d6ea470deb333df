// Many clients at once, on two replicas that contend for one group's ledger.
import { counted, inParallel, median, rounded, timed } from './figures.js';
import { ONE_GROUP } from './layouts.js';
import { onStage } from './stage.js';

const [CREATES, CLIENTS, ROUNDS] = [1000, 32, 3];

async function burstOn(stage, className) {
  const objects = Array.from({ length: CREATES }, (_, at) => ONE_GROUP.added(at, className));
  const [stored, failures] = [[], []];
  const create = (at) =>
    stage.create(objects[at]).then(
      () => stored.push(objects[at]),
      (error) => failures.push(error.message),
    );
  const createAll = () => timed(() => inParallel({ to: CREATES, clients: CLIENTS }, create));
  const ms = await (className === 'yes' ? stage.withoutBraid(createAll) : createAll());
  await inParallel({ to: stored.length, clients: 8 }, (at) => stage.remove(stored[at]));
  await stage.settle();
  return { rate: (CREATES * 1000) / ms, failures };
}

export const burst = ({ progress }) =>
  onStage({ layout: ONE_GROUP, replicas: 2 }, async (stage) => {
    const results = { yes: [], braid: [] };
    for (let round = 0; round <= ROUNDS; round++) {
      progress(round === 0 ? 'Warming up' : `Round ${round} of ${ROUNDS}`);
      for (const className of ['yes', 'braid']) results[className].push(await burstOn(stage, className));
    }
    const [yes, braid] = [results.yes, results.braid].map((all) => median(all.slice(1).map(({ rate }) => rate)));
    const failures = results.braid.flatMap((result) => result.failures);
    for (const failure of failures.slice(0, 3)) progress(failure);
    return [
      {
        figure: `A burst of ${counted(CREATES)} creates from ${CLIENTS} clients, against saying yes`,
        result: `${failures.length} failed; ${(braid / yes).toFixed(2)} of the rate (${rounded(braid)} against ${rounded(yes)} a second)`,
        target: 'no failure; at least 0.6',
        holds: failures.length === 0 && braid / yes >= 0.6,
      },
    ];
  });

// Ten times the fragments, Services and ALBs, with no API server.
import assert from 'node:assert';
import { MIB, counted, median, rounded } from './figures.js';
import { runOnSource } from './programs.js';

const [FEW, MANY] = [10_000, 100_000];
const RUNS = 3;

export async function growth({ progress }) {
  const runs = { [FEW]: [], [MANY]: [] };
  for (let round = 0; round < RUNS; round++) {
    for (const size of [FEW, MANY]) {
      progress(`Reading and merging ${counted(size)} fragments`);
      runs[size].push(await runOnSource('growth-process.js', size));
      assert.equal(runs[size].at(-1).routes, size);
    }
  }
  function row(what, read, unit) {
    const [few, many] = [FEW, MANY].map((size) => median(runs[size].map(read)));
    return {
      figure: `${what}, ${counted(MANY)} against ${counted(FEW)}`,
      result: `${(many / few).toFixed(1)} times (${rounded(many)} against ${rounded(few)} ${unit})`,
      target: `at most ${MANY / FEW} times`,
      holds: Number((many / few).toFixed(1)) <= MANY / FEW,
    };
  }
  return [row('Time to read and merge', ({ ms }) => ms, 'ms'), row('Heap kept', ({ bytes }) => bytes / MIB, 'MiB')];
}

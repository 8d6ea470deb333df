// How long one tenant's object can keep a webhook busy.
import { counted, rounded } from './figures.js';
import { runOnSource } from './programs.js';

const INPUTS = 5000;
/** The API server waits ten seconds. */
const MOST_MS = 1000;

export async function hostile() {
  const { fuzzed, crafted } = await runOnSource('hostile-process.js', INPUTS);
  const row = (what, ms) => ({
    figure: `The longest verdict on ${what}`,
    result: `${rounded(ms)} ms`,
    target: `under ${counted(MOST_MS)} ms`,
    holds: ms < MOST_MS,
  });
  return [
    row(`${counted(2 * INPUTS)} fuzzed regexes, rewrites and Gateway objects`, fuzzed),
    row('objects crafted to be costly', crafted),
  ];
}

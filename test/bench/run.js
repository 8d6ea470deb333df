// `npm run bench [-- PART... --plot FILE]`, from a fresh clone. It exits with 1 if a target is missed.
import { appendFileSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { prepareCheckout } from '../rig/checkout.js';
import { runOrThrow } from '../rig/processes.js';
import { findTools } from '../rig/tools.js';
import { table } from './figures.js';
import { plotOf } from './plot.js';

/** Each gives rows of the table. They are loaded once the packages are installed. */
const PARTS = {
  'one-group': async () => (await import('./creates.js')).oneGroup,
  'many-groups': async () => (await import('./creates.js')).manyGroups,
  'admission-only': async () => (await import('./admission-only.js')).admissionOnly,
  largest: async () => (await import('./largest.js')).largest,
  check: async () => (await import('./check.js')).check,
  verdict: async () => (await import('./verdict.js')).againstOpa,
  hostile: async () => (await import('./hostile.js')).hostile,
  burst: async () => (await import('./burst.js')).burst,
  converge: async () => (await import('./converge.js')).converge,
  restart: async () => (await import('./restart.js')).restart,
  balancers: async () => (await import('./balancers.js')).balancers,
  growth: async () => (await import('./growth.js')).growth,
};

const PLOTTED = ['one-group', 'many-groups', 'verdict'];
const USAGE = `Usage: npm run bench -- [PART]... [--plot FILE.svg]

Measures Braid on loopback, and prints one table. See docs/performance.md.

  PART         ${Object.keys(PARTS).join(', ')} (default: all)
  --plot FILE  draws review time against fragments stored, from ${PLOTTED.join(', ')}

Exits with 0 if every target holds, 1 if one is missed or a part fails, and 2 if the call is wrong.`;

/** Tried before the parts, which take minutes. */
function writable(file) {
  // npm runs scripts at the package's root, wherever it was called from.
  const path = resolve(process.env.INIT_CWD ?? '.', file);
  const existed = existsSync(path);
  try {
    appendFileSync(path, '');
  } catch (error) {
    throw new Error(`--plot cannot write ${JSON.stringify(file)}: ${error.code}.`, { cause: error });
  }
  if (!existed) rmSync(path);
  return path;
}

function readArguments() {
  const options = { plot: { type: 'string' }, help: { type: 'boolean', short: 'h' } };
  try {
    const { values, positionals } = parseArgs({ allowPositionals: true, options });
    if (values.help) {
      console.log(USAGE);
      process.exit(0);
    }
    const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
    if (unknown !== undefined) throw new Error(`There is no part ${JSON.stringify(unknown)}.`);
    const parts = Object.keys(PARTS).filter((name) => positionals.length === 0 || positionals.includes(name));
    if (values.plot === undefined) return { parts };
    if (!parts.some((name) => PLOTTED.includes(name))) throw new Error('None of those parts is in the plot.');
    return { parts, plotFile: writable(values.plot) };
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    return process.exit(2);
  }
}

const { parts, plotFile } = readArguments();
await prepareCheckout();
const [rows, points] = [[], []];
for (const name of parts) {
  const progress = (text) => console.error(`${Math.round(process.uptime())} s, ${name}: ${text}`);
  try {
    const part = await PARTS[name]();
    const found = await part({ progress, plot: (series, size, ms) => points.push({ series, size, ms }) });
    for (const { figure, result } of found) progress(`${figure}: ${result}`);
    rows.push(...found);
  } catch (error) {
    // The other parts' figures took minutes, and are still good.
    console.error(error);
    rows.push({ figure: name, result: 'it failed, as shown above', target: '', holds: false });
  }
}
const version = await runOrThrow((await findTools(['node'])).node, ['--version']);
console.log(`\nNode ${version.trim()} on ${cpus().length} cores of ${cpus()[0].model}\n\n${table(rows)}`);
if (plotFile !== undefined && points.length > 0) writeFileSync(plotFile, plotOf(points));
process.exitCode = rows.some(({ holds }) => holds === false) ? 1 : 0;

// `npm run bench [-- PART... --plot FILE]`, from a fresh clone. It exits with 1 if a target is missed.
import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { prepareCheckout } from '../rig/checkout.js';
import { table } from './figures.js';
import { plotOf } from './plot.js';

/** Each gives rows of the table. They are loaded once the packages are installed. */
const PARTS = {
  'one-group': async () => (await import('./creates.js')).oneGroup,
  'many-groups': async () => (await import('./creates.js')).manyGroups,
  verdict: async () => (await import('./verdict.js')).againstOpa,
  burst: async () => (await import('./burst.js')).burst,
  converge: async () => (await import('./converge.js')).converge,
  restart: async () => (await import('./restart.js')).restart,
  growth: async () => (await import('./growth.js')).growth,
};

function readArguments() {
  try {
    const { values, positionals } = parseArgs({ allowPositionals: true, options: { plot: { type: 'string' } } });
    const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
    if (unknown !== undefined) throw new Error(`There is no part ${JSON.stringify(unknown)}.`);
    const parts = Object.keys(PARTS).filter((name) => positionals.length === 0 || positionals.includes(name));
    if (values.plot !== undefined && !parts.some((name) => name.includes('group'))) {
      throw new Error('The plot comes from one-group and many-groups. Name one of them.');
    }
    return { parts, plotFile: values.plot };
  } catch (error) {
    console.error(`${error.message}\nUsage: npm run bench -- [${Object.keys(PARTS).join('|')}]... [--plot FILE.svg]`);
    return process.exit(2);
  }
}

const { parts, plotFile } = readArguments();
await prepareCheckout();
const [rows, points] = [[], []];
for (const name of parts) {
  const progress = (text) => console.error(`${name}: ${text}`);
  try {
    const part = await PARTS[name]();
    rows.push(...(await part({ progress, plot: (series, size, ms) => points.push({ series, size, ms }) })));
  } catch (error) {
    // The other parts' figures took minutes, and are still good.
    console.error(error);
    rows.push({ figure: name, result: 'it failed, as shown above', target: '', holds: false });
  }
}
console.log(`\nNode ${process.versions.node} on ${cpus().length} cores of ${cpus()[0].model}\n\n${table(rows)}`);
if (plotFile !== undefined && points.length > 0) writeFileSync(plotFile, plotOf(points));
process.exitCode = rows.some(({ holds }) => holds === false) ? 1 : 0;

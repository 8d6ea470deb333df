// `npm run soak`, from a fresh clone: whatever needs an npm package is imported after the install.
import { randomInt } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { prepareCheckout } from '../rig/checkout.js';
import { buildRelease } from './release.js';

const MAX_SHOWN = 30;
/** The release that stored format version 1. */
const FIRST_RELEASE = '7ce3ef8';
const USAGE = `Usage: npm run soak -- [options]

Runs tenants and faults against Braid on loopback, and checks what came of it. See docs/performance.md.

  --seed N     chooses what the tenants and the faults do (default: at random)
  --seconds N  how long new rounds begin, up to 86400. 0 gives one round (default: 600)
  --from REV   the commit from which the second cluster is upgraded midway (default: ${FIRST_RELEASE})
  --dir DIR    where the logs go (default: a temporary folder, which stays after a failure)

Exits with 0 if every check held, 1 if one broke, and 2 if the soak could not be run.`;

function wholeNumber(flag, text, most) {
  if (!/^\d+$/.test(text) || Number(text) > most) throw new Error(`${flag} takes a whole number from 0 to ${most}`);
  return Number(text);
}

/** With no `text`, a temporary one. */
function makeFolder(text) {
  try {
    if (text === undefined) return mkdtempSync(join(tmpdir(), 'braid-soak-'));
    // npm runs scripts at the package's root, wherever it was called from.
    const path = text && resolve(process.env.INIT_CWD ?? '.', text);
    mkdirSync(path, { recursive: true });
    return path;
  } catch (error) {
    const what = text === undefined ? 'Cannot make a temporary folder' : '--dir takes the path of a folder';
    throw new Error(`${what} (${error.message})`, { cause: error });
  }
}

function readOptions() {
  const { values } = parseArgs({
    options: {
      seed: { type: 'string', default: String(randomInt(1_000_000)) },
      seconds: { type: 'string', default: '600' },
      from: { type: 'string', default: FIRST_RELEASE },
      dir: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  return {
    help: values.help,
    from: values.from,
    seed: wholeNumber('--seed', values.seed, Number.MAX_SAFE_INTEGER),
    seconds: wholeNumber('--seconds', values.seconds, 86_400),
    isTemporary: values.dir === undefined,
    dir: values.help ? undefined : makeFolder(values.dir),
  };
}

function print({ broken, counts, memory }) {
  console.log('\nWhat happened. Refusals, and writes that fail during a fault, are expected.');
  for (const [name, count] of Object.entries(counts).toSorted()) console.log(`${String(count).padStart(8)}  ${name}`);
  console.log(`\n${memory.map((summary) => `Memory of ${summary}`).join('\n')}\n`);
  for (const text of broken.slice(0, MAX_SHOWN)) console.log(`BROKEN ${text}`);
  if (broken.length > MAX_SHOWN) console.log(`and ${broken.length - MAX_SHOWN} more`);
  if (broken.length === 0) console.log('Every check that was made held.');
}

// The SDK is pinned, so its notice about future versions is only noise here.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`${error.message}\n\n${USAGE}`);
  process.exit(2);
}
if (options.help) {
  console.log(USAGE);
  process.exit(0);
}

const { seed, seconds, from, dir } = options;
const repeat = `To repeat: npm run soak -- --seed ${seed} --seconds ${seconds} --from ${from}`;

/** The rig's reaper ends whatever is still running. */
function exit(code) {
  if (code === 1 || code === 2) console.log(`The logs are in ${dir}. ${repeat}`);
  else if (options.isTemporary) rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  process.exit(code);
}
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => exit(128 + constants.signals[signal]));

console.log(`Seed ${seed}. ${repeat}`);
try {
  await prepareCheckout();
  const { soak } = await import('./soak.js');
  const progress = (text) => console.log(`${process.uptime().toFixed(0).padStart(6)} s  ${text}`);
  progress(`Building ${from}`);
  const result = await soak({ seed, seconds, dir, release: await buildRelease(from), progress });
  print(result);
  exit(result.broken.length > 0 ? 1 : 0);
} catch (error) {
  console.error(`The soak could not go on: ${error.message}`);
  exit(2);
}

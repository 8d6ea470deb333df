// `npm test [-- FILE... TAP_OPTION...]`, from a fresh clone.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { inCheckout, prepareCheckout } from './checkout.js';
import { runOrThrow } from './processes.js';
import { findTools, TOOL_NAMES } from './tools.js';

const TAP = inCheckout('node_modules/.bin/tap');

/** tap would build itself in its first run, but that run would still load the plugin that .taprc turns off. */
async function buildTap() {
  const mark = inCheckout('node_modules/.tap-built');
  if (existsSync(mark)) return;
  await runOrThrow(process.execPath, [TAP, 'build'], { cwd: inCheckout(), env: process.env, timeout: 300_000 });
  writeFileSync(mark, '');
}

const args = process.argv.slice(2);
try {
  await prepareCheckout();
  await buildTap();
  // Chosen files install only what they use.
  if (!args.some((arg) => existsSync(arg))) await findTools(TOOL_NAMES);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}

// An API server lives for one file, so it may trade memory for time.
const env = { GOGC: '300', ...process.env };
const tap = spawn(process.execPath, [TAP, ...args], { stdio: 'inherit', env });
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => tap.kill(signal));
const [code] = await once(tap, 'exit');
process.exitCode = code ?? 1;

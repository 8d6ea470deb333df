// `npm test [-- FILE... TAP_OPTION...]`, from a fresh clone.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { startMotoForks } from '../aws/moto.js';
import { inCheckout, prepareCheckout } from './checkout.js';
import { runOrThrow } from './processes.js';
import { findTools, TOOL_NAMES } from './tools.js';

const TAP = inCheckout('node_modules/.bin/tap');

/** tap would build itself in its first run, but that run would still load the plugins that .taprc turns off. */
async function buildTap() {
  const mark = inCheckout('node_modules/.tap-built');
  const settings = readFileSync(inCheckout('.taprc'), 'utf8');
  if (existsSync(mark) && readFileSync(mark, 'utf8') === settings) return;
  await runOrThrow(process.execPath, [TAP, 'build'], { cwd: inCheckout(), env: process.env, timeout: 300_000 });
  writeFileSync(mark, settings);
}

async function prepare(args) {
  await prepareCheckout();
  await buildTap();
  // Chosen files install only what they use.
  const tools = await findTools(args.some((arg) => existsSync(arg)) ? ['node'] : TOOL_NAMES);
  return { tools, motoForks: tools.moto_server && (await startMotoForks()) };
}

const args = process.argv.slice(2);
const { tools, motoForks } = await prepare(args).catch((error) => {
  console.error(error.message);
  process.exit(1);
});

// An API server lives for one file, so it may trade memory for time.
const env = { GOGC: '300', NODE_COMPILE_CACHE: inCheckout('node_modules/.cache/node'), ...process.env };
Object.assign(env, { RIG_TOOLS: JSON.stringify(tools), RIG_MOTO_FORKS: motoForks?.port });
// The tests run on the image's version of Node, which needs no loader for TypeScript.
const tap = spawn(tools.node, [TAP, ...args], { stdio: 'inherit', env });
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => tap.kill(signal));
const [code] = await once(tap, 'exit');
await motoForks?.stop();
process.exitCode = code ?? 1;

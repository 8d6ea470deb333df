import { inCheckout } from '../rig/checkout.js';
import { runOrThrow } from '../rig/processes.js';

/** Runs a script of this folder that imports src/, in a process of its own, and gives the JSON that it prints. */
export async function runOnSource(script, size) {
  const args = ['--expose-gc', '--import=tsx', inCheckout('test/bench', script), String(size)];
  return JSON.parse(await runOrThrow(process.execPath, args, { cwd: inCheckout(), timeout: 600_000 }));
}

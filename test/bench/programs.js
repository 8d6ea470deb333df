import { inCheckout } from '../rig/checkout.js';
import { runOrThrow } from '../rig/processes.js';
import { findTools } from '../rig/tools.js';

/** Runs a script of this folder that imports src/, on the image's version of Node, and gives the JSON that it prints. */
export async function runOnSource(script, size) {
  const { node } = await findTools(['node']);
  const args = ['--expose-gc', inCheckout('test/bench', script), String(size)];
  return JSON.parse(await runOrThrow(node, args, { cwd: inCheckout(), timeout: 600_000 }));
}

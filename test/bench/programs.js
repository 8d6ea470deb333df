import { join } from 'node:path';
import { inCheckout } from '../rig/checkout.js';
import { runOrThrow, startProcess } from '../rig/processes.js';
import { findTools } from '../rig/tools.js';

/** Runs a script of this folder that imports src/, on the image's version of Node, and gives the JSON that it prints. */
export async function runOnSource(script, size) {
  const { node } = await findTools(['node']);
  const args = ['--expose-gc', inCheckout('test/bench', script), String(size)];
  return JSON.parse(await runOrThrow(node, args, { cwd: inCheckout(), timeout: 600_000 }));
}

/** Resolves to the program and the first line that it prints. */
export async function launch(dir, name, command) {
  const program = startProcess(command[0], command.slice(1), { logFile: join(dir, `${name}.log`) });
  const line = await program.until(() => /^(.+)\n/.exec(program.log())?.[1], name);
  return { ...program, line };
}

// Runs the command line as a process, as a user does.
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { BRAID, USER_NODE, inCheckout } from '../rig/checkout.js';
import { isolatedEnv, spawnPlain } from '../rig/processes.js';

/**
 * Runs the bundle or, with `nodeArgs`, the source, in which a loader hook can see each package that is imported.
 * A test that polls passes its own `node`, which starts faster than an older one.
 */
export function start(args, { nodeArgs, node = nodeArgs ? process.execPath : USER_NODE, ...options } = {}) {
  const program = nodeArgs ? [...nodeArgs, inCheckout('src/cli/main.ts')] : [BRAID];
  return spawnPlain(node, [...program, ...args], { env: isolatedEnv(), ...options });
}

export async function braid(args, { input = '', ...options } = {}) {
  const child = start(args, options);
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr };
}

// Builds an earlier commit of this repository, for the soak to upgrade from.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { inCheckout } from '../rig/checkout.js';
import { runOrThrow } from '../rig/processes.js';

/** Gives the path of that build's main.js. The build is kept for the next run. */
export async function buildRelease(revision) {
  const options = { cwd: inCheckout(), env: process.env, timeout: 20 * 60_000 };
  const args = ['rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`];
  const commit = (await runOrThrow('git', args, options)).trim();
  const folder = inCheckout('node_modules/.cache/releases', commit);
  const program = join(folder, 'dist/cli/main.js');
  if (existsSync(program)) return program;
  mkdirSync(folder, { recursive: true });
  await runOrThrow('git', ['archive', `--output=${join(folder, 'source.tar')}`, commit], options);
  await runOrThrow('tar', ['-xf', 'source.tar'], { ...options, cwd: folder });
  // Installing also builds.
  await runOrThrow('npm', ['ci', '--include=dev', '--no-audit', '--no-fund'], { ...options, cwd: folder });
  return program;
}

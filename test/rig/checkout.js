// Runs before any npm package is installed, so it imports none.
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runOrThrow } from './processes.js';

const root = fileURLToPath(new URL('../..', import.meta.url));

/** The absolute path of a file of this repository. */
export const inCheckout = (...parts) => join(root, ...parts);

export const BRAID = inCheckout('dist/cli/main.js');

/** The Node that ran `npm test`. The command line is tested on it, since users run it on older versions than the image's. */
export const USER_NODE = process.env.npm_node_execpath ?? process.execPath;

/** What the image gives Node, between the program and the script. */
export const NODE_FLAGS = JSON.parse(/^ENTRYPOINT (.*)/m.exec(readFileSync(inCheckout('Dockerfile'), 'utf8'))[1]).slice(
  1,
  -1,
);

/** What the image tells glibc's allocator. */
export const MALLOC_ENV = Object.fromEntries(
  Array.from(readFileSync(inCheckout('Dockerfile'), 'utf8').matchAll(/^ENV (MALLOC_\w+)=(.*)/gm), (match) =>
    match.slice(1),
  ),
);

const readJson = (path) => JSON.parse(readFileSync(inCheckout(path), 'utf8'));

function packagesAreInstalled() {
  const wanted = Object.entries(readJson('package-lock.json').packages).filter(([path, it]) => path && !it.optional);
  return wanted.every(([path, { version }]) => {
    const manifest = join(path, 'package.json');
    return existsSync(inCheckout(manifest)) && readJson(manifest).version === version;
  });
}

/** Installs the npm packages unless they match the lock file, and compiles src/ to dist/. */
export async function prepareCheckout() {
  const options = { cwd: root, env: process.env, timeout: 20 * 60_000 };
  if (!packagesAreInstalled()) {
    // npm ci would empty the folder behind the link, which is not this checkout's to empty.
    if (lstatSync(inCheckout('node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) {
      throw new Error('node_modules is a link to packages that differ from package-lock.json. Update or remove it.');
    }
    console.error('Installing the npm packages');
    await runOrThrow('npm', ['ci', '--include=dev', '--no-audit', '--no-fund'], options);
  }
  console.error('Compiling');
  await runOrThrow('npm', ['run', '-s', 'build'], options);
}

import { accessSync, constants, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { withLock } from './lock.js';
import { run } from './processes.js';

const askWith =
  (...args) =>
  (path) =>
    run(path, args);

/** The Python that has the packages of this installed script. */
export const pythonBeside = (path) => [join(dirname(path), 'python3')].find(existsSync) ?? 'python3';

/** moto_server has no version flag, so its Python is asked. */
const askMoto = (path) => run(pythonBeside(path), ['-c', 'import flask, moto; print(moto.__version__)']);

/** For each program: its pinned conda-forge package, the oldest version to take from PATH, and how to ask for that. */
const TOOLS = {
  etcd: { pin: 'etcd=3.4.16', oldest: '3.4', ask: askWith('--version') },
  'kube-apiserver': { pin: 'kubernetes-server=1.34.3', oldest: '1.30', ask: askWith('--version') },
  'kube-controller-manager': { pin: 'kubernetes-server=1.34.3', oldest: '1.30', ask: askWith('--version') },
  // kubectl supports servers within one minor version of its own.
  kubectl: { pin: 'kubernetes-client=1.34.3', oldest: '1.33', ask: askWith('version', '--client') },
  helm: { pin: 'kubernetes-helm=4.2.0', oldest: '4.0', ask: askWith('version', '--short') },
  moto_server: { pin: 'moto=5.1.22', oldest: '5.1.22', ask: askMoto },
  traefik: { pin: 'traefik=3.7.1', oldest: '3.7', ask: askWith('version') },
  // nginx prints its version on standard error.
  nginx: { pin: 'nginx=1.31.1', oldest: '1.22', ask: (path) => run('sh', ['-c', '"$0" -v 2>&1', path]) },
  actionlint: { pin: 'actionlint=1.7.12', oldest: '1.7', ask: askWith('-version') },
  // The newest build on conda-forge of the image's major version of Node.
  node: { pin: 'nodejs=24.16.0', oldest: '24.0', ask: askWith('--version') },
  curl: { pin: 'curl=8', oldest: '7.0', ask: askWith('--version') },
  openssl: { pin: 'openssl=3', oldest: '1.1.1', ask: askWith('version') },
  opa: { pin: 'opa=1.17.0', oldest: '1.0', ask: askWith('version') },
};

/** What the tests need. Only the benchmark runs OPA. */
export const TOOL_NAMES = Object.keys(TOOLS).filter((name) => name !== 'opa');

/** Programs are missing and could not be installed. The first line of the message says what to do. */
export class MissingTools extends Error {}

function onPath(name) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders
    .map((folder) => resolve(folder, name))
    .filter((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

async function usableOnPath(name) {
  const { ask, oldest } = TOOLS[name];
  for (const path of onPath(name)) {
    const { code, stdout } = await ask(path);
    const version = code === 0 && /\d+\.\d+(\.\d+)?/.exec(stdout)?.[0];
    if (version && version.localeCompare(oldest, 'en', { numeric: true }) >= 0) return path;
  }
  return undefined;
}

function cacheFolder() {
  return resolve(process.env.BRAID_TOOLS_DIR || join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'braid'));
}

// Each package has a prefix of its own, so a new tool or pin never disturbs a program that is running.
const prefixOf = (name) => join(cacheFolder(), TOOLS[name].pin.replace('=', '-'));
const markerOf = (name) => join(prefixOf(name), '.complete');
const cached = (name) => (existsSync(markerOf(name)) ? join(prefixOf(name), 'bin', name) : undefined);

async function install(name, installer) {
  mkdirSync(cacheFolder(), { recursive: true });
  await withLock(join(cacheFolder(), 'install.lock'), async () => {
    if (cached(name)) return;
    const { pin } = TOOLS[name];
    console.error(`Installing ${pin} from conda-forge into ${cacheFolder()}`);
    rmSync(prefixOf(name), { recursive: true, force: true });
    const args = ['create', '-y', '-q', '-p', prefixOf(name), '--override-channels', '-c', 'conda-forge', pin];
    const { code, stdout, stderr } = await run(installer, args, { env: process.env, timeout: 15 * 60_000 });
    if (code !== 0) {
      throw new MissingTools(`Could not install ${pin}: put ${name} on PATH, or try again.\n${stderr || stdout}`);
    }
    writeFileSync(markerOf(name), '');
  });
  return cached(name);
}

/** `npm test` looks once for all files, and passes on what it found. */
const probed = new Map(Object.entries(JSON.parse(process.env.RIG_TOOLS ?? '{}')));

/** Gives `{name: path}`: a program on PATH if it runs and is new enough, else the pinned one, installed if need be. */
export async function findTools(names) {
  for (const name of names) if (!probed.has(name)) probed.set(name, usableOnPath(name));
  const paths = {};
  for (const name of names) paths[name] = (await probed.get(name)) ?? cached(name);

  const missing = names.filter((name) => !paths[name]);
  const [installer] = ['micromamba', 'mamba', 'conda'].flatMap(onPath);
  if (missing.length > 0 && !installer) {
    const wanted = missing.map((name) => `${name} ${TOOLS[name].oldest}+`).join(', ');
    throw new MissingTools(`Install micromamba (or mamba or conda), or put these on PATH: ${wanted}.`);
  }
  for (const name of missing) paths[name] = await install(name, installer);
  return paths;
}

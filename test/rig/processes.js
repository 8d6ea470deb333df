import { spawn } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { eventually } from './eventually.js';

const groups = new Set();
const folders = new Set();
let reaper;

/** Spawns without the loaders that tap puts into every child's NODE_OPTIONS, whatever `env` says. They cost seconds. */
export const spawnPlain = (command, args, options) =>
  spawn('/usr/bin/env', ['-u', 'NODE_OPTIONS', command, ...args], options);

function tellReaper() {
  if (!reaper) {
    const script = fileURLToPath(new URL('reaper.js', import.meta.url));
    reaper = spawnPlain(process.execPath, [script], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
    reaper.unref();
    reaper.stdin.unref();
  }
  reaper.stdin.write(`${JSON.stringify({ groups: [...groups], folders: [...folders] })}\n`);
}

function signalGroup(pid, signal) {
  try {
    process.kill(-pid, signal);
  } catch (error) {
    if (error.code !== 'ESRCH' && error.code !== 'EPERM') throw error;
  }
}

/** Spawns a process group that ends with its leader, and at the latest with this process. */
function spawnOwned(command, args, options) {
  const child = spawnPlain(command, args, { ...options, detached: true });
  if (child.pid === undefined) return child;
  groups.add(child.pid);
  tellReaper();
  return child.once('exit', () => {
    signalGroup(child.pid, 'SIGKILL');
    groups.delete(child.pid);
    tellReaper();
  });
}

export const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);

/** The caller's environment without what could lead to a real cluster, an AWS account or a proxy. */
export function isolatedEnv(extra = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(AWS_|KUBE|ETCD|BRAID_)|_PROXY$/i.test(name));
  return {
    ...Object.fromEntries(inherited),
    KUBECONFIG: '/dev/null',
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
    AWS_EC2_METADATA_DISABLED: 'true',
    ...extra,
  };
}

/** A new folder that goes with `remove()`, or when this process ends. */
export function temporaryFolder() {
  const path = mkdtempSync(join(tmpdir(), 'braid-'));
  folders.add(path);
  tellReaper();
  return {
    path,
    remove() {
      rmSync(path, { recursive: true, force: true, maxRetries: 5 });
      folders.delete(path);
      tellReaper();
    },
  };
}

/** Runs a program to its end. A failure is a result; `code` is null if a signal or the timeout ended it. */
export function run(command, args, { input, env = isolatedEnv(), cwd, timeout = 120_000 } = {}) {
  return new Promise((resolve, reject) => {
    const child = spawnOwned(command, args, { env, cwd, timeout, killSignal: 'SIGKILL' });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    // A program may exit without reading its input.
    child.stdin.on('error', () => {}).end(input);
    child.once('error', reject).once('close', (code) => resolve({ code, ...output }));
  });
}

/** Like `run`, but gives standard output and throws on failure. */
export async function runOrThrow(command, args, options) {
  const { code, stdout, stderr } = await run(command, args, options);
  if (code !== 0) throw new Error(`${basename(command)} ${args.join(' ')} failed:\n${stderr || stdout}`);
  return stdout;
}

/** Starts a long-running program, with its output appended to `logFile`. */
export function startProcess(command, args, { logFile, env = isolatedEnv(), cwd }) {
  const output = openSync(logFile, 'a');
  const child = spawnOwned(command, args, { env, cwd, stdio: ['ignore', output, output] });
  closeSync(output);
  const log = () => readFileSync(logFile, 'utf8');
  const exited = new Promise((resolve) => {
    child.once('exit', (code, signal) => resolve({ code, signal }));
    child.once('error', (error) => resolve({ code: null, signal: null, error }));
  });
  const gone = new AbortController();
  exited.then(() => gone.abort());

  async function end(signal) {
    child.kill(signal);
    const impatience = setTimeout(() => child.kill('SIGKILL'), 30_000);
    return exited.finally(() => clearTimeout(impatience));
  }

  return {
    pid: child.pid,
    exited,
    log,
    /** Both resolve to `{code, signal}` once the program has ended. */
    stop: () => end('SIGTERM'),
    kill: () => end('SIGKILL'),
    /** Like `eventually`, but fails at once if the program ends, and quotes its log. */
    async until(probe, what, timeout = 180_000) {
      try {
        return await eventually(probe, { what, timeout, signal: gone.signal });
      } catch (cause) {
        const reason = gone.signal.aborted ? `The program ended while waiting for ${what}` : cause.message;
        throw new Error(`${reason}. Its log ends:\n${log().slice(-3000)}`, { cause });
      }
    },
  };
}

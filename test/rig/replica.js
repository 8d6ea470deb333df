import { setTimeout as sleep } from 'node:timers/promises';
import { BRAID, MALLOC_ENV, NODE_FLAGS } from './checkout.js';
import { freePort } from './ports.js';
import { startProcess } from './processes.js';
import { findTools } from './tools.js';

/** One Braid process, not yet started, with a readiness probe. Its ports and its log outlast restarts. */
export async function createReplica({ braid = BRAID, args, nodeArgs = [], env, logFile, asInImage }) {
  const [imageFlags, imageEnv] = asInImage ? [NODE_FLAGS, MALLOC_ENV] : [[], {}];
  // Older versions of Node lack some of the image's flags.
  const { node } = asInImage ? await findTools(['node']) : { node: process.execPath };
  const [port, healthPort] = [await freePort(), await freePort()];
  const allArgs = [...args, '--bind=127.0.0.1', `--port=${port}`, `--health-port=${healthPort}`];
  let script = braid;
  let current;

  async function probe(life) {
    while (life.running) {
      try {
        const response = await fetch(`http://127.0.0.1:${healthPort}/readyz`, { signal: AbortSignal.timeout(15_000) });
        await response.arrayBuffer();
        life.ready = response.ok;
      } catch {
        life.ready = false;
      }
      await sleep(life.ready ? 1000 : 100, undefined, { ref: false });
    }
  }

  function end(how) {
    if (current) current.running = false;
    return current?.program[how]();
  }

  const replica = {
    port,
    healthPort,
    pid: () => current?.program.pid,
    isRunning: () => Boolean(current?.running),
    isReady: () => Boolean(current?.running && current.ready),
    log: () => current?.program.log() ?? '',
    /**
     * Resolves once it is ready, or at once with `{wait: false}`. `args` are further arguments, for this start only.
     * `braid` is another build to run from now on.
     */
    async start({ wait = true, args: more = [], braid: build = script } = {}) {
      if (current?.running) throw new Error('The replica is already running');
      script = build;
      const command = [...imageFlags, ...nodeArgs, script, ...allArgs, ...more];
      const program = startProcess(node, command, { env: { ...env, ...imageEnv }, logFile });
      const life = { running: true, ready: false, program };
      current = life;
      life.program.exited.then(() => (life.running = false));
      probe(life);
      if (wait) await life.program.until(replica.isReady, 'Braid to be ready');
    },
    /** SIGTERM and SIGKILL. Both take it out of the Service first, and give `{code, signal}`. */
    stop: () => end('stop'),
    kill: () => end('kill'),
    async restart(options) {
      await replica.stop();
      await replica.start(options);
    },
  };
  return replica;
}

import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { inCheckout } from '../rig/checkout.js';
import { isolatedEnv, startProcess, temporaryFolder } from '../rig/processes.js';
import { findTools, pythonBeside } from '../rig/tools.js';

/** Starts moto-forks.py, and gives its `port` and `stop`. */
export async function startMotoForks() {
  const { moto_server: motoServer } = await findTools(['moto_server']);
  const folder = temporaryFolder();
  const forks = startProcess(pythonBeside(motoServer), [inCheckout('test/aws/moto-forks.py')], {
    logFile: join(folder.path, 'moto.log'),
    env: isolatedEnv({ MOTO_EC2_LOAD_DEFAULT_AMIS: 'false', MOTO_ACM_VALIDATION_WAIT: '0' }),
  });
  const stop = () => forks.kill().then(() => folder.remove());
  try {
    return { port: await forks.until(() => /Forking on port (\d+)\n/.exec(forks.log())?.[1], 'moto to load'), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Plain moto on loopback. `npm test` loads moto once for all files, and names that process's port in RIG_MOTO_FORKS. */
export async function startMoto() {
  const own = process.env.RIG_MOTO_FORKS ? undefined : await startMotoForks();
  const socket = connect(Number(own?.port ?? process.env.RIG_MOTO_FORKS), '127.0.0.1');
  async function stop() {
    socket.destroy();
    await own?.stop();
  }
  try {
    const [port] = await once(socket, 'data', { signal: AbortSignal.timeout(60_000) });
    return { endpoint: `http://127.0.0.1:${Number(port)}`, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

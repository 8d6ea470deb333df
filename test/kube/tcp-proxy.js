import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';

/** A loopback proxy before the rig's API server, with a copy of `kubeconfig` that goes through it. */
export async function startProxy(plane, kubeconfig = plane.kubeconfig) {
  const pairs = new Set();
  let connections = 0;
  let withheld = 0;
  let blocked = false;
  const server = createServer((near) => {
    if (blocked) return near.destroy();
    connections++;
    const far = connect(Number(new URL(plane.server).port), '127.0.0.1');
    const pair = { near, far, silent: false };
    pairs.add(pair);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.setNoDelay().on('data', (bytes) => {
        if (!pair.silent) to.write(bytes);
        else if (from === far) withheld += bytes.length;
      });
      from.on('error', () => {}).on('close', () => pair.silent || to.destroy());
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const path = join(plane.dir, `proxy-${port}.kubeconfig`);
  writeFileSync(path, readFileSync(kubeconfig, 'utf8').replace(plane.server, `https://127.0.0.1:${port}`));

  function cut() {
    for (const { near, far } of pairs) for (const socket of [near, far]) socket.destroy();
    pairs.clear();
  }
  return {
    kubeconfig: path,
    connections: () => connections,
    /** How many of the API server's bytes silence has swallowed. */
    withheld: () => withheld,
    /** The open connections stay open and carry nothing more. New ones work. */
    silence() {
      for (const pair of pairs) pair.silent = true;
    },
    /** Resets every connection, new ones too, until `unblock`. */
    block() {
      blocked = true;
      cut();
    },
    unblock: () => (blocked = false),
    stop() {
      cut();
      server.close();
    },
  };
}

import type { Server } from 'node:https';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

const QUIET_MS = 1000;
const MOST_MS = 10_000;

/**
 * Goes on answering until requests stop coming, and ends each connection with its next answer. Closing an idle
 * connection instead would fail a review that the API server is just writing to it.
 */
export async function drain(server: Server): Promise<void> {
  const began = performance.now();
  let last = began;
  server.prependListener('request', (_, response) => {
    last = performance.now();
    response.setHeader('connection', 'close');
  });
  const left = (): number => Math.min(last + QUIET_MS, began + MOST_MS) - performance.now();
  while (server.listening && left() > 0) await sleep(left());
}

/**
 * Gives a function after which every connection is cut as soon as no request is in flight. Node's `close()` waits for a
 * connection that has yet to send its first request, and the API server keeps such spare ones for 90 s.
 */
export function connectionCutter(server: Server): () => void {
  const sockets = new Set<Duplex>();
  let [inFlight, isClosing] = [0, false];
  function cut(): void {
    if (isClosing && inFlight === 0) for (const socket of sockets) socket.destroy();
  }
  server.on('connection', (socket) => {
    sockets.add(socket.once('close', () => sockets.delete(socket)));
    cut();
  });
  server.on('request', (_, response) => {
    inFlight++;
    response.once('close', () => {
      inFlight--;
      cut();
    });
  });
  return () => {
    isClosing = true;
    cut();
  };
}

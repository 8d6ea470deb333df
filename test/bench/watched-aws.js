// A stage whose emulator runs in this process, so that a benchmark sees each call as it happens.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { EventEmitter } from 'node:events';
import { startAws } from '../aws/emulator.js';
import { onStage } from './stage.js';

/** Counts the time in which the server on this port has a request to answer. */
function clockOf(port) {
  let [open, since, total] = [0, 0, 0];
  const elapsed = () => total + (open > 0 ? performance.now() - since : 0);
  function change(by) {
    [total, since] = [elapsed(), performance.now()];
    open += by;
  }
  function onRequest({ socket, response }) {
    if (socket.localPort !== port) return;
    change(1);
    response.once('close', () => change(-1));
  }
  subscribe('http.server.request.start', onRequest);
  return { elapsed, stop: () => unsubscribe('http.server.request.start', onRequest) };
}

/**
 * Runs `work(stage)`, where the stage also has `aws`, `emulatorMs()`, which is its time so far, and `writes`, which
 * emits each write under the name of its operation.
 */
export const onWatchedStage = (layout, work) =>
  onStage({ layout: { ...layout, usesAws: false, base: () => [] } }, async (stage) => {
    // A rig without an emulator sends its calls to a free port.
    const port = Number(new URL(stage.rig.aws.endpoint).port);
    const writes = new EventEmitter();
    const afterWrite = ({ operation, input }) => void writes.emit(operation, input);
    const aws = await startAws({ port, shuffle: false, afterWrite });
    const clock = clockOf(port);
    try {
      for (const object of layout.base()) await stage.create(object);
      return await work({ ...stage, aws, writes, emulatorMs: clock.elapsed });
    } finally {
      clock.stop();
      await aws.stop();
    }
  });

/** Resolves at the next event of this name that quotes the text. Call it before doing what causes the event. */
export function mention(emitter, name, text, patienceMs = 120_000) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`No ${name} with ${text} came`)), patienceMs).unref();
    emitter.on(name, function listener(value) {
      if (!JSON.stringify(value).includes(text)) return;
      emitter.off(name, listener);
      clearTimeout(timer);
      resolve();
    });
  });
}

import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Pace } from '../routing/steps.ts';

const SLICE_MS = 1;

/** Runs long computations in slices, one slice for each turn of the event loop however many there are. */
export class Pacer {
  /** The end of the line of those that wait for a slice. */
  #line: Promise<unknown> = Promise.resolve();

  readonly run: Pace = async (steps) => {
    for (;;) {
      await (this.#line = this.#line.then(() => nextTurn()));
      const until = performance.now() + SLICE_MS;
      do {
        const step = steps.next();
        if (step.done) return step.value;
      } while (performance.now() < until);
    }
  };
}

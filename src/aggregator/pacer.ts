import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Pace } from '../routing/steps.ts';

const SLICE_MS = 1;

/** Runs long computations in slices, one slice for each turn of the event loop however many there are. */
export class Pacer {
  /** The end of the line of those that wait for a slice. */
  #line: Promise<unknown> = Promise.resolve();
  #sliceEnds = 0;

  readonly run: Pace = async (steps) => {
    for (;;) {
      // What is left of a slice goes to whoever comes next, so a loop may ask for one step at a time.
      if (performance.now() >= this.#sliceEnds) {
        await (this.#line = this.#line.then(() => nextTurn()));
        this.#sliceEnds = performance.now() + SLICE_MS;
      }
      const step = steps.next();
      if (step.done) return step.value;
    }
  };
}

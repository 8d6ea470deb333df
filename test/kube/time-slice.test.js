import t from 'tap';
import { timeSlicer } from '../../src/kube/time-slice.ts';

/** How many steps of 1 ms a loop makes in each of its slices, on a made-up clock, while other work takes `othersMs` in each turn. */
async function stepsPerSlice(t, othersMs) {
  let now = 0;
  t.capture(performance, 'now', () => now);
  const slices = [0];
  let others;
  function doOtherWork() {
    now += othersMs;
    slices.push(0);
    others = setImmediate(doOtherWork);
  }
  others = setImmediate(doOtherWork);
  const yieldIfDue = timeSlicer();
  for (let step = 0; step < 100; step++) {
    now++;
    slices[slices.length - 1]++;
    await yieldIfDue();
  }
  clearImmediate(others);
  return [...new Set(slices.slice(1, -1))];
}

t.test('in an idle process a slice is short', async (t) => t.strictSame(await stepsPerSlice(t, 0), [4]));
t.test('in a busy one the loop gets half the time', async (t) => t.strictSame(await stepsPerSlice(t, 10), [10]));
t.test('but no slice holds a review up for long', async (t) => t.strictSame(await stepsPerSlice(t, 500), [25]));

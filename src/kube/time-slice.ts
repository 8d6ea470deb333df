import { setImmediate as nextTurn } from 'node:timers/promises';

/** How long a loop runs before it yields. Each asynchronous step of a review may have to wait this long. */
const SLICE_MS = 4;
const LONGEST_SLICE_MS = 25;

/**
 * Keeps a long loop from holding up reviews. The loop awaits the returned function in each iteration, and that lets the
 * event loop turn whenever a slice of time is used up. In a busy process a slice is as long as the wait for it was, or a
 * watch would fall ever further behind.
 */
export function timeSlicer(): () => Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  return async () => {
    const yieldedAt = performance.now();
    if (yieldedAt < sliceEnd) return;
    await nextTurn();
    const now = performance.now();
    sliceEnd = now + Math.min(Math.max(SLICE_MS, now - yieldedAt), LONGEST_SLICE_MS);
  };
}

import { setTimeout as sleep } from 'node:timers/promises';

/** So many reviews in so short a time are a rush: 24 Ingresses a second, since each has two. */
const [REVIEWS, WITHIN_MS] = [12, 250];
const PATIENCE_MS = 5000;

/**
 * Tells when reviews are streaming in. A pass that begins then takes time from them, and is out of date before it ends,
 * so one later pass does better. Nobody can hold a pass back for longer than its patience.
 */
export class Rush {
  readonly #now: () => number;
  readonly #sleep: (ms: number, signal: AbortSignal) => Promise<unknown>;
  readonly #latest: number[] = [];

  constructor(
    now = () => performance.now(),
    wait = (ms: number, signal: AbortSignal): Promise<unknown> => sleep(ms, undefined, { signal }),
  ) {
    this.#now = now;
    this.#sleep = wait;
  }

  reviewed(): void {
    if (this.#latest.push(this.#now()) > REVIEWS) this.#latest.shift();
  }

  /** Resolves when there is no rush, or when it has lasted too long to wait for. */
  async giveWay(signal: AbortSignal): Promise<void> {
    const deadline = this.#now() + PATIENCE_MS;
    for (;;) {
      const ends = (this.#latest.at(-REVIEWS) ?? -Infinity) + WITHIN_MS;
      const ms = Math.min(ends, deadline) - this.#now();
      if (ms <= 0) return;
      await this.#sleep(Math.ceil(ms), signal);
    }
  }
}

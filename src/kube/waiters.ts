/** Callers that wait for a condition, which is tested again at each `wake`. */
export class Waiters {
  readonly #checks = new Set<() => void>();
  readonly #stopping: AbortSignal;

  /** After `stopping`, the next `wake` fails all that still wait. */
  constructor(stopping: AbortSignal) {
    this.#stopping = stopping;
  }

  wake(): void {
    for (const check of this.#checks) check();
  }

  until(holds: () => boolean, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = () => {
        const aborted = [signal, this.#stopping].find((each) => each?.aborted);
        if (holds()) resolve();
        else if (aborted) reject(aborted.reason);
        else return;
        this.#checks.delete(check);
        signal?.removeEventListener('abort', check);
      };
      this.#checks.add(check);
      signal?.addEventListener('abort', check);
      check();
    });
  }
}

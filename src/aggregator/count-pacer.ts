// Limits how often groups' statuses are written only to update their counts. A status lists every namespace, and costs the
// API server several times as much as an Ingress does. Without a limit, each create and each delete would pay for one.

/** So many writes may be made at once, over all groups, and then one in each interval. */
const BURST = 20;
const INTERVAL_MS = 500;

/** A token bucket. A group that finds it empty waits in line, and is woken when it has been given a token. */
export class CountPacer {
  readonly #wake: (group: string) => void;
  #tokens = BURST;
  readonly #waiting = new Set<string>();
  readonly #woken = new Set<string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(wake: (group: string) => void) {
    this.#wake = wake;
  }

  /** Takes a token, or else puts the group in line. */
  mayWrite(group: string): boolean {
    if (this.#woken.delete(group)) return true;
    this.#timer ??= setInterval(() => this.#addToken(), INTERVAL_MS).unref();
    if (this.#tokens === 0) {
      this.#waiting.add(group);
      return false;
    }
    this.#tokens--;
    return true;
  }

  /** Takes the group out of line. Its next reconcile asks again if its counts still differ. */
  forget(group: string): void {
    this.#waiting.delete(group);
    this.#woken.delete(group);
  }

  #addToken(): void {
    const [first] = this.#waiting;
    if (first !== undefined) {
      this.#waiting.delete(first);
      this.#woken.add(first);
      this.#wake(first);
    } else if (++this.#tokens === BURST) {
      clearInterval(this.#timer);
      this.#timer = undefined;
    }
  }
}

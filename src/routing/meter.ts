/**
 * Counts work whose amount tenants choose, so that it can be given up. A cost of 1 is about one comparison of two
 * characters. Unlike a clock, it gives the same answer on every machine.
 */
export class Meter {
  #left: number;

  constructor(most: number) {
    this.#left = most;
  }

  get spent(): boolean {
    return this.#left < 0;
  }

  spend(cost: number): void {
    this.#left -= cost;
  }
}

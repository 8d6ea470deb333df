/**
 * Counts work whose amount tenants choose, so that it can be given up. A step is about one comparison of two
 * characters. Unlike a clock, it gives the same answer on every machine.
 */
export class Meter {
  #left: number;

  constructor(steps: number) {
    this.#left = steps;
  }

  get spent(): boolean {
    return this.#left < 0;
  }

  charge(steps: number): void {
    this.#left -= steps;
  }
}

/** A map from a key to a set of values. A key goes with its last value. A value must not be a Set itself. */
export class Multimap<V> {
  /** A single value is stored bare, since most keys have one and a Set of one takes 200 bytes. */
  readonly #values = new Map<string, V | Set<V>>();

  get(key: string): V[] {
    const known = this.#values.get(key);
    if (known === undefined) return [];
    return known instanceof Set ? [...known] : [known];
  }

  has(key: string, value: V): boolean {
    const known = this.#values.get(key);
    return known instanceof Set ? known.has(value) : known === value;
  }

  values(): V[] {
    return [...this.#values.keys()].flatMap((key) => this.get(key));
  }

  add(key: string, value: V): void {
    const known = this.#values.get(key) ?? value;
    if (known instanceof Set) known.add(value);
    else this.#values.set(key, known === value ? value : new Set([known, value]));
  }

  delete(key: string, value: V): void {
    const known = this.#values.get(key);
    const wasLast = known instanceof Set ? known.delete(value) && known.size === 0 : known === value;
    if (wasLast) this.#values.delete(key);
  }
}

/**
 * Caches a function's result for each argument object, which must be immutable. All the routes of a fragment share the
 * objects parsed from its annotations, so a review costs the routes plus the annotations, not their product.
 */
export function memoize<K extends object, T>(compute: (key: K) => T): (key: K) => T {
  const cache = new WeakMap<K, { value: T }>();
  return (key) => {
    const entry = cache.get(key) ?? { value: compute(key) };
    cache.set(key, entry);
    return entry.value;
  };
}

/** Does the same for a function of a name, for as long as the returned function lives. */
export function memoizeByName<T>(compute: (name: string) => T): (name: string) => T {
  const cache = new Map<string, { value: T }>();
  return (name) => {
    const entry = cache.get(name) ?? { value: compute(name) };
    cache.set(name, entry);
    return entry.value;
  };
}

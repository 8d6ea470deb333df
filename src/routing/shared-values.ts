// Thousands of objects have the same labels, ports or status. Keeping one copy of such a value saves memory.

/** These two bound what one table holds, whatever tenants store. */
const MAX_VALUES = 1000;
const MAX_JSON_LENGTH = 400;

function freezeDeeply(value: unknown): unknown {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(freezeDeeply);
  return Object.freeze(value);
}

/**
 * Returns a function that takes plain data, and gives an earlier value with the same JSON, if it remembers one. A change
 * to such a value, or to anything in it, would show in every object that has it, so all of it is frozen.
 */
export function createValueSharer(): <T>(value: T) => T {
  const known = new Map<string, unknown>();
  return <T>(value: T): T => {
    if (value === undefined) return value;
    const json = JSON.stringify(value);
    if (json.length > MAX_JSON_LENGTH) return value;
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- The value has the same JSON, so only undefined fields can differ.
    if (known.has(json)) return known.get(json) as T;
    if (known.size === MAX_VALUES) known.clear();
    known.set(json, freezeDeeply(value));
    return value;
  };
}

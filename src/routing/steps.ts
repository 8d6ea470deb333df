/** A computation that grows with a group, and may be paused wherever it yields. It must read nothing that can change. */
export type Steps<T> = Generator<void, T, void>;

/** Runs the steps so that other work goes on meanwhile. */
export type Pace = <T>(steps: Steps<T>) => Promise<T>;

/** Runs the steps with no pause. */
export function finish<T>(steps: Steps<T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** A step is cheap, but not free beside one comparison. */
const SORTED_AT_ONCE = 256;

/** For a loop that awaits other things too. Those may all resolve at once, and then it would never pause. */
export function* oneStep<T>(work: () => T): Steps<T> {
  yield;
  return work();
}

/** `Array.forEach`, a step for each item. */
export function* visit<T>(items: Iterable<T>, work: (item: T) => unknown): Steps<void> {
  for (const item of items) {
    work(item);
    yield;
  }
}

/** `Array.map`, a step for each item. */
export function* mapped<T, U>(items: Iterable<T>, change: (item: T) => U): Steps<U[]> {
  const results: U[] = [];
  for (const item of items) {
    results.push(change(item));
    yield;
  }
  return results;
}

/** `Array.toSorted`, and as stable. */
export function* sorted<T extends object | string>(items: readonly T[], compare: (a: T, b: T) => number): Steps<T[]> {
  if (items.length <= SORTED_AT_ONCE) {
    yield;
    return items.toSorted(compare);
  }
  const half = items.length >>> 1;
  const [left, right] = [yield* sorted(items.slice(0, half), compare), yield* sorted(items.slice(half), compare)];
  const all: T[] = [];
  let [l, r] = [0, 0];
  for (;;) {
    const [a, b]: (T | undefined)[] = [left[l], right[r]];
    if (a === undefined || b === undefined) return all.concat(left.slice(l), right.slice(r));
    const first = compare(a, b) <= 0;
    all.push(first ? a : b);
    if (first) l++;
    else r++;
    if (all.length % SORTED_AT_ONCE === 0) yield;
  }
}

// Arithmetic on the priority numbers of one listener: finding a free number, and making room where none is free.

export const MAX_PRIORITY = 50_000;
export interface PriorityRange {
  from: number;
  to: number;
}

/** How many numbers to leave free beside a neighbour, where there is room, for rules that must later go between. */
const MARGIN = 16;

/** The unused priorities of a listener. A search does not walk twice over the same run of taken numbers. */
export class FreePriorities {
  /** For each number, an offset in that direction which skips only taken numbers. Zero means that it is free. */
  readonly #skips = { higher: new Int32Array(MAX_PRIORITY + 2), lower: new Int32Array(MAX_PRIORITY + 2) };

  constructor(taken: number[]) {
    for (const priority of taken) this.take(priority);
  }

  take(priority: number): void {
    this.#skips.higher[priority] = 1;
    this.#skips.lower[priority] = -1;
  }

  /** Returns the free number nearest to `ideal` that is strictly between `low` and `high`, if there is one. */
  nearest(ideal: number, low: number, high: number): number | undefined {
    const margin = Math.min(MARGIN, Math.floor((high - low) / 2));
    let start = ideal;
    if (ideal <= low) start = low + margin;
    else if (ideal >= high) start = high - margin;
    return [this.#firstFree('higher', Math.max(start, low + 1)), this.#firstFree('lower', Math.min(start, high - 1))]
      .filter((priority) => priority > low && priority < high)
      .toSorted((a, b) => Math.abs(a - start) - Math.abs(b - start))[0];
  }

  /** Follows the skips, and lengthens each one that it uses, as union-find compresses its paths. */
  #firstFree(direction: 'higher' | 'lower', from: number): number {
    const skips = this.#skips[direction];
    let priority = from;
    for (let skip = skips[priority]; skip; skip = skips[priority]) {
      skips[priority] = skip + (skips[priority + skip] ?? 0);
      priority += skip;
    }
    return priority;
  }
}

/**
 * Maps positions, some of them fractions, to whole priorities in the same order. Neighbours are pushed aside where a
 * fraction needs room. The `fixed` priorities are never used.
 */
export function renumber(positions: Set<number>, fixed: Set<number>): Map<number, number> {
  const inOrder = Array.from(positions, (position) => ({ position, priority: 0 })).toSorted(
    (a, b) => a.position - b.position,
  );
  // The first sweep pushes towards higher numbers.
  let previous = 0;
  for (const entry of inOrder) {
    previous = Math.max(Math.ceil(entry.position), previous + 1);
    while (fixed.has(previous)) previous++;
    entry.priority = previous;
  }
  // The second pushes back whatever the first pushed past the last priority.
  const priorities = new Map<number, number>();
  let next = MAX_PRIORITY + 1;
  for (const { position, priority } of inOrder.toReversed()) {
    next = Math.min(priority, next - 1);
    while (fixed.has(next)) next--;
    priorities.set(position, next);
  }
  return priorities;
}

/**
 * Orders the moves of a renumbering so that each takes a rule to a free number, past none of the other rules. Every
 * move is a call of its own, because AWS does not say that SetRulePriorities is atomic for several rules.
 */
export function renumberingMoves(
  rules: { arn: string; priority: number }[],
  renumbered: Map<number, number>,
): { kind: 'moveRule'; arn: string; priority: number }[] {
  if (renumbered.size === 0) return [];
  const moves = rules
    .toSorted((a, b) => a.priority - b.priority)
    .map(({ arn, priority }) => ({ arn, from: priority, to: renumbered.get(priority) ?? priority }));
  const toLower = moves.filter(({ from, to }) => to < from);
  const toHigher = moves.filter(({ from, to }) => to > from);
  return [...toLower, ...toHigher.toReversed()].map(({ arn, to }) => ({ kind: 'moveRule', arn, priority: to }));
}

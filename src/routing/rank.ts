// Where another controller puts a route in the order in which it tries them. Braid's own order is in precedence.ts.

/** A sort key, compared item by item. Lower is tried first, and a missing item counts as 0. */
export type SortKey = (number | string)[];

export interface Rank {
  /** Completes "the controller ranks routes by ...". Two ranks can be compared only if this is equal. */
  by: string;
  first: SortKey;
  /** Set if the place is not known exactly: it lies between `first` and this. */
  last?: SortKey;
}

export function compareSortKeys(a: SortKey, b: SortKey): number {
  for (let at = 0; at < Math.max(a.length, b.length); at++) {
    const [x = 0, y = 0] = [a[at], b[at]];
    if (x !== y) return x < y ? -1 : 1;
  }
  return 0;
}

/** False only if `rank` is certain to be tried before `other`. */
export const canComeAfter = (rank: Rank, other: Rank): boolean =>
  rank.by !== other.by || compareSortKeys(rank.last ?? rank.first, other.first) >= 0;

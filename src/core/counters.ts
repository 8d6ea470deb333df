/**
 * The numbers of one row, by column. Most rows have one column, whose number is 1. Such a row is kept as the name of that
 * column, since a Map takes 200 bytes.
 */
type Row = string | Map<string, number>;

const countIn = (row: Row | undefined, column: string): number =>
  row instanceof Map ? (row.get(column) ?? 0) : Number(row === column);

const entriesOf = (row: Row | undefined): Iterable<[string, number]> =>
  typeof row === 'string' ? [[row, 1]] : (row ?? []);

/** Gives the row with this number in the column, or undefined if it then has only zeros. It may change `row`. */
function withCount(row: Row | undefined, column: string, count: number): Row | undefined {
  if (row === undefined && count === 1) return column;
  if (row === column && count === 0) return undefined;
  const columns = row instanceof Map ? row : new Map(entriesOf(row));
  if (count === 0) columns.delete(column);
  else columns.set(column, count);
  return columns.size > 0 ? columns : undefined;
}

/**
 * Numbers that are found by a table, a row and a column, and are 0 until they are increased. The three names are kept
 * apart, because joining them would make and hash a new string for each look-up, and keep one for each number.
 *
 * Counters that are made over a `base` start from its numbers, and never change them.
 */
export class Counters<Table extends string> {
  readonly #tables = new Map<Table, Map<string, Row>>();
  readonly #base: Counters<Table> | undefined;

  constructor(base?: Counters<Table>) {
    this.#base = base;
  }

  get(table: Table, row: string, column: string): number {
    const own = countIn(this.#tables.get(table)?.get(row), column);
    return this.#base ? own + this.#base.get(table, row, column) : own;
  }

  increase(table: Table, row: string, column: string, by: number): void {
    if (by === 0) return;
    let rows = this.#tables.get(table);
    if (!rows) this.#tables.set(table, (rows = new Map()));
    const before = rows.get(row);
    const after = withCount(before, column, countIn(before, column) + by);
    if (after === undefined) rows.delete(row);
    else if (after !== before) rows.set(row, after);
  }

  /** The columns of a row that are not 0 in the base, or that these counters have changed. */
  columns(table: Table, row: string): Set<string> {
    const own = Array.from(entriesOf(this.#tables.get(table)?.get(row)), ([column]) => column);
    return new Set([...(this.#base?.columns(table, row) ?? []), ...own]);
  }

  /** Takes over the changes of counters that were made over these, and of those between the two. */
  absorb(change: Counters<Table>): void {
    for (let layer: Counters<Table> | undefined = change; layer && layer !== this; layer = layer.#base) {
      for (const [table, rows] of layer.#tables) {
        for (const [row, columns] of rows)
          for (const [column, by] of entriesOf(columns)) this.increase(table, row, column, by);
      }
    }
  }
}

// Lays rows of cells out in columns.
import { printable } from '../group/problems.ts';

/** The widest that a column gets, so that one long cell does not widen every row. */
const MAX_COLUMN_WIDTH = 60;

export function aligned(rows: string[][]): string[] {
  const widths: number[] = [];
  const widthOf = (cell: string): number => printable(cell).length;
  for (const cells of rows) {
    for (const [at, cell] of cells.entries())
      widths[at] = Math.min(MAX_COLUMN_WIDTH, Math.max(widths[at] ?? 0, widthOf(cell)));
  }
  const pad = (cell: string, at: number): string => cell + ' '.repeat(Math.max(0, (widths[at] ?? 0) - widthOf(cell)));
  return rows.map((cells) => `  ${cells.map(pad).join('  ')}`.trimEnd());
}

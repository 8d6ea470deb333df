/** The smallest sample that `share` of them do not exceed. */
export const percentile = (samples, share) =>
  samples.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(samples.length * share) - 1)];

export const median = (samples) => percentile(samples, 0.5);

/** Three significant digits, with commas. */
export const rounded = (value) => Number(value.toPrecision(3)).toLocaleString('en-US', { maximumFractionDigits: 6 });

export const counted = (value) => value.toLocaleString('en-US');

export const MIB = 2 ** 20;

export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** `work(at)` for each number of the range, from several clients at once. */
export async function inParallel({ from = 0, to, clients }, work) {
  let next = from;
  async function client() {
    while (next < to) await work(next++);
  }
  await Promise.all(Array.from({ length: clients }, client));
}

/** With no `most`, the row only explains another. */
export function ratioRow(figure, ours, theirs, most) {
  const result = `${(ours / theirs).toFixed(2)} times (${rounded(ours)} against ${rounded(theirs)} ms)`;
  if (most === undefined) return { figure, result, target: 'none' };
  return { figure, result, target: `at most ${most} times`, holds: ours / theirs <= most };
}

/** In Markdown, which is readable in a terminal too. */
export function table(rows) {
  const lines = [
    ['Figure', 'Result', 'Target', 'Holds'],
    ...rows.map(({ figure, result, target, holds }) => [
      figure,
      result,
      target,
      { true: 'yes', false: 'NO' }[holds] ?? '',
    ]),
  ];
  const widths = lines[0].map((_, at) => Math.max(...lines.map((cells) => cells[at].length)));
  const ruled = lines.toSpliced(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  return ruled.map((cells) => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |`).join('\n');
}

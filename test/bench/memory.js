import { readFileSync } from 'node:fs';

function mibOf(replica, field) {
  const status = readFileSync(`/proc/${replica.pid()}/status`, 'utf8');
  return Math.round(Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)[1]) / 1024);
}

/** A row for one process of Braid. With no `most`, in MiB, the row only explains another. */
export function memoryRow(figure, replica, most) {
  const peak = mibOf(replica, 'VmHWM');
  const result = `${mibOf(replica, 'VmRSS')} MiB at rest, ${peak} at the peak`;
  if (most === undefined) return { figure, result, target: 'none' };
  return { figure, result, target: `at most ${most} MiB`, holds: peak <= most };
}

/** A row for a process that has not yet had time to give memory back. */
export const peakRow = (figure, replica) => ({
  figure,
  result: `${mibOf(replica, 'VmHWM')} MiB at the peak`,
  target: 'none',
});

import { readFileSync } from 'node:fs';

/** A row for one process of Braid. With no `most`, in MiB, the row only explains another. */
export function memoryRow(figure, replica, most) {
  const status = readFileSync(`/proc/${replica.pid()}/status`, 'utf8');
  const mib = (field) => Math.round(Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)[1]) / 1024);
  const result = `${mib('VmRSS')} MiB at rest, ${mib('VmHWM')} at the peak`;
  if (most === undefined) return { figure, result, target: 'none' };
  return { figure, result, target: `at most ${most} MiB`, holds: mib('VmHWM') <= most };
}

// Globs as ALB and GCE read them: `*` is any run of characters, `?` is any one, and there is no escape.
import type { Meter } from './meter.ts';

export const hasWildcard = (text: string): boolean => /[*?]/.test(text);

/** What every match of the glob begins with. */
export const literalStart = (glob: string): string => glob.slice(0, `${glob}*`.search(/[*?]/));

/** How many of its characters stand for themselves. */
export const literalCount = (glob: string): number => glob.replaceAll(/[*?]/g, '').length;

type Agree = (inGlob: string | undefined, other: string | undefined) => boolean;
const fits: Agree = (x, y) => x === y || x === '?';
const meet: Agree = (x, y) => x !== undefined && (x === y || x === '?' || y === '?');

/** Only the last star is ever retried, so the worst case is the product of the two lengths. */
function scan(glob: string, text: string, agree: Agree, meter?: Meter): boolean {
  let g = 0;
  let star = -1;
  let resume = 0;
  for (let t = 0; t < text.length;) {
    meter?.spend(1);
    if (glob[g] === '*') {
      star = g++;
      resume = t;
    } else if (agree(glob[g], text[t])) {
      g++;
      t++;
    } else if (star < 0) {
      return false;
    } else {
      g = star + 1;
      t = ++resume;
    }
  }
  while (glob[g] === '*') g++;
  return g === glob.length;
}

export const globMatches = (glob: string, text: string, meter?: Meter): boolean => scan(glob, text, fits, meter);

/** Whether some text matches both. */
export function globsOverlap(a: string, b: string, meter?: Meter): boolean {
  if (!b.includes('*')) return scan(a, b, meet, meter);
  if (!a.includes('*')) return scan(b, a, meet, meter);
  // Each one's stars can swallow the other's middle, so only the two ends have to agree.
  meter?.spend(Math.min(a.length, b.length));
  for (let i = 0; a[i] !== '*' && b[i] !== '*'; i++) if (!meet(a[i], b[i])) return false;
  for (let i = a.length - 1, j = b.length - 1; a[i] !== '*' && b[j] !== '*'; i--, j--)
    if (!meet(a[i], b[j])) return false;
  return true;
}

// Globs as ALB and GCE read them: `*` is any run of characters, `?` is any one, and there is no escape.
import type { Meter } from './meter.ts';

export const hasWildcard = (text: string): boolean => /[*?]/.test(text);

/** The text before the first wildcard. Every match of the glob begins with it. */
export const literalStart = (glob: string): string => glob.slice(0, `${glob}*`.search(/[*?]/));

/** How many of the glob's characters are not wildcards. */
export const literalCount = (glob: string): number => glob.replaceAll(/[*?]/g, '').length;

type CharTest = (inGlob: string | undefined, other: string | undefined) => boolean;
/** Compares a character of a glob with one of plain text. */
const charMatches: CharTest = (x, y) => x === y || x === '?';
/** Compares the characters of two globs, where either may be `?`. */
const charsOverlap: CharTest = (x, y) => x !== undefined && (x === y || x === '?' || y === '?');

/**
 * Matches a text against a glob. Only the last `*` is ever retried, so the worst cost is the product of the two
 * lengths.
 */
function scan(glob: string, text: string, charTest: CharTest, meter?: Meter): boolean {
  let globAt = 0;
  let lastStarAt = -1;
  let retryAt = 0;
  for (let textAt = 0; textAt < text.length;) {
    meter?.spend(1);
    if (glob[globAt] === '*') {
      lastStarAt = globAt++;
      retryAt = textAt;
    } else if (charTest(glob[globAt], text[textAt])) {
      globAt++;
      textAt++;
    } else if (lastStarAt < 0) {
      return false;
    } else {
      globAt = lastStarAt + 1;
      textAt = ++retryAt;
    }
  }
  while (glob[globAt] === '*') globAt++;
  return globAt === glob.length;
}

export const globMatches = (glob: string, text: string, meter?: Meter): boolean => scan(glob, text, charMatches, meter);

/** Whether some text matches both globs. */
export function globsOverlap(a: string, b: string, meter?: Meter): boolean {
  if (!b.includes('*')) return scan(a, b, charsOverlap, meter);
  if (!a.includes('*')) return scan(b, a, charsOverlap, meter);
  // Both globs have a `*`, which can stand for the middle of the other. So only their starts and their ends must agree.
  meter?.spend(Math.min(a.length, b.length));
  for (let i = 0; a[i] !== '*' && b[i] !== '*'; i++) if (!charsOverlap(a[i], b[i])) return false;
  for (let i = a.length - 1, j = b.length - 1; a[i] !== '*' && b[j] !== '*'; i--, j--)
    if (!charsOverlap(a[i], b[j])) return false;
  return true;
}

/** Globs that together match just what may follow `start` in a text that matches the glob. */
export function globsAfter(glob: string, start: string): string[] {
  const rests = Array.from({ length: glob.length + 1 }, (_, at) => at).filter((at) =>
    // A `*` that has begun to match goes on matching, so it belongs to both sides.
    globMatches(glob.slice(0, glob[at] === '*' ? at + 1 : at), start),
  );
  // A rest that begins with `*` matches all that the longer rests do.
  const lastStar = rests.findLastIndex((at) => glob[at] === '*');
  return rests.slice(Math.max(lastStar, 0)).map((at) => glob.slice(at));
}

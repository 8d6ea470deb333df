// Writes a parsed regular expression out, in syntax that every engine reads alike.
import type { CharacterSet, RegexGroup, RegexItem } from './pcre.ts';

export interface Spelling {
  /** Writes each letter as a class such as `[aA]`, since AWS does not document the flag `(?i)`. */
  inBothCases?: boolean;
  /** A character that nothing may match. */
  excluded?: string;
  /** The text for `$`. */
  end?: () => string;
  /** The text that opens a group. It is asked for in the order of the text. */
  opening?: (group: RegexGroup) => string;
}

export const escapeRegex = (text: string): string => text.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const escapeInClass = (character: string): string => character.replace(/[\\\]^[&~-]/, '\\$&');

/** Lists the characters for a class, with each run of three or more as a range. */
function classText(characters: string[]): string {
  const runs: string[][] = [];
  for (const character of characters.toSorted()) {
    const run = runs.at(-1);
    const isNext = run?.at(-1)?.charCodeAt(0) === character.charCodeAt(0) - 1;
    if (run && isNext) run.push(character);
    else runs.push([character]);
  }
  return runs
    .map((run) => run.map(escapeInClass))
    .map((run) => (run.length > 2 ? `${run[0]}-${run.at(-1)}` : run.join('')))
    .join('');
}

function setText({ characters, isNegated }: CharacterSet, { inBothCases, excluded }: Spelling): string {
  const all = new Set(
    inBothCases ? characters.flatMap((each) => [each.toLowerCase(), each.toUpperCase()]) : characters,
  );
  if (excluded && isNegated) all.add(excluded);
  else if (excluded) all.delete(excluded);
  if (isNegated) return all.size === 0 ? '.' : `[^${classText([...all])}]`;
  if (all.size === 0) return String.raw`[^\s\S]`;
  return all.size === 1 ? escapeRegex([...all].join('')) : `[${classText([...all])}]`;
}

function atomText(item: RegexItem, spelling: Spelling): string {
  if (item.kind === 'start') return '^';
  if (item.kind === 'end') return spelling.end?.() ?? '$';
  if (item.kind === 'set') return setText(item, spelling);
  const opening = spelling.opening?.(item) ?? '(';
  return `${opening}${item.alternatives.map((items) => regexText(items, spelling)).join('|')})`;
}

export const regexText = (items: RegexItem[], spelling: Spelling = {}): string =>
  items.map((item) => atomText(item, spelling) + item.quantifier).join('');

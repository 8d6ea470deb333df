// Reads a path as nginx does on a host with regular expressions: `location ~* "^PATH"`, which ignores case and is open at
// the end. Most such paths are a prefix or a glob in any case, and are read as that, so that they compare exactly.
import { hasWildcard } from './glob.ts';
import { CATCH_ALL, inAnyCase, type Path } from './path.ts';
import { isAnyText, isOptional, literalOf, type ParsedRegex, parseRegex, type RegexItem } from './pcre.ts';
import { regexText } from './pcre-text.ts';
import { regexPath } from './regex.ts';

export type Location = { items: RegexItem[]; fault?: undefined } | Extract<ParsedRegex, { fault: string }>;

export function parseLocation(text: string): Location {
  const parsed = parseRegex(text);
  if (parsed.fault !== undefined) return parsed;
  const [items = [], ...others] = parsed.alternatives;
  if (others.length === 0) return { items };
  return {
    fault: 'has a | outside all groups, after which nginx looks anywhere in the path. Put the alternatives in a group',
  };
}

/** Drops from the end what changes no match, since any text may follow. */
export function withoutOpenEnd(items: RegexItem[]): RegexItem[] {
  const open = items.at(-1)?.kind === 'end' && isAnyText(items.at(-2)) ? items.slice(0, -1) : items;
  return open.slice(0, open.findLastIndex((item) => !isOptional(item)) + 1);
}

/** The ways to write "a slash, or the end of the path". */
const SEGMENT_ENDS = new Set(['(/|$)', '($|/)', '(/.*|$)', '($|/.*)', '(/.*)?$', '(/(.*))?$']);

export function regexLocation(text: string): Path {
  const parsed = parseLocation(text);
  if (parsed.fault !== undefined) return inAnyCase(regexPath(text, { isAnchored: true }));
  const items = withoutOpenEnd(parsed.items);
  const length = [...items, undefined].findIndex((item) => hasWildcard(literalOf(item) ?? '*'));
  const start = items.slice(0, length).map(literalOf).join('').toLowerCase();
  const rest = regexText(items.slice(length));
  const anyCase = /[a-z]/.test(start) && { ignoresCase: true as const };
  if (rest === '') return start.length <= 1 ? CATCH_ALL : { kind: 'glob', value: `${start}*`, ...anyCase };
  if (rest === '$') return { kind: 'exact', value: start, ...anyCase };
  if (SEGMENT_ENDS.has(rest) && /[^/]$/.test(start)) return { kind: 'prefix', value: start, ...anyCase };
  return { kind: 'glob', value: `${start || '/'}*`, regex: text, ignoresCase: true };
}

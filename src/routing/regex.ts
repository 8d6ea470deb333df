// Finds the request paths that a tenant's regular expression could match, without ever running it.
import type { Path } from './path.ts';

/** An escaped character, a whole character class, or one other character. */
const TOKEN = /\\.|\[\^?\]?(?:\\.|[^\]\\])*\]?|./gs;

/** Whether a `|` stands outside all groups, so that a match need not begin as the expression does. */
function hasAlternatives(tokens: string[]): boolean {
  let depth = 0;
  for (const token of tokens) {
    depth += Number(token === '(') - Number(token === ')');
    if (depth < 0 || (token === '|' && depth === 0)) return true;
  }
  return false;
}

/** The text with which every match begins. */
function literalStartOf(regex: string): string {
  const tokens: string[] = regex.match(TOKEN) ?? [];
  // Quoted text and comments can hide a parenthesis from the count.
  if (hasAlternatives(tokens) || /\\Q|\(\?[#x]/.test(regex)) return '';
  const end = tokens.findIndex((token) => !/^([\w/~%,:;=@&!-]|\\[./-])$/.test(token));
  const isLastOptional = /^[*?{]$/.test(tokens[end] ?? '');
  return tokens
    .slice(0, end < 0 ? undefined : Math.max(0, end - Number(isLastOptional)))
    .join('')
    .replaceAll('\\', '');
}

/**
 * A glob that has every path which the expression matches. `isAnchored` says that the controller matches from the start of
 * the path even with no `^`.
 */
export function regexPath(regex: string, { isAnchored }: { isAnchored: boolean }): Path {
  const start = isAnchored || regex.startsWith('^') ? literalStartOf(regex.replace(/^\^/, '')) : '';
  return { kind: 'glob', value: `${start.startsWith('/') ? start : '/'}*`, regex };
}

// Checks a regular expression against what an ALB can run. The expression is parsed, and never matched against anything.

/** An escape, a character class, the start of a group with a `?`, or a quantifier with a `+` after it. */
const TOKEN = /\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\(\?(?:<?[=!]|.)|(?:[*+?]|\{\d+,?\d*\})\+/gs;

function unsupportedFeatureOf(token: string): string | undefined {
  if (token.match(/\\./gs)?.some((escape) => /p/i.test(escape))) return 'a Unicode class';
  if (/^\\[1-9kg]/.test(token)) return 'a backreference';
  if (/^\(\?<?[=!]/.test(token)) return 'lookaround';
  if (token === '(?>') return 'an atomic group';
  return /^[*+?{]/.test(token) ? 'a possessive quantifier' : undefined;
}

/** Says what an ALB would object to, as the end of "expected a regular expression ...". Returns undefined if nothing. */
export function regexFault(regex: string): string | undefined {
  const [feature] = (regex.match(TOKEN) ?? []).flatMap((token) => unsupportedFeatureOf(token) ?? []);
  if (feature) return `without ${feature}, which an ALB lacks`;
  // JavaScript spells named groups differently, and has no inline flags.
  const inJavaScript = regex.replaceAll('(?P<', '(?<').replaceAll(/\(\?[-imsU]+(:|\))/g, '(?:$1');
  try {
    RegExp(inJavaScript);
    return undefined;
  } catch (error) {
    return `that is well formed (${String(error).split(': ').at(-1)})`;
  }
}

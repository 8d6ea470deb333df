// Parses the regular expressions that tenants write for nginx (PCRE). It takes only the syntax that means the same to an
// ALB, and never runs an expression. pcre-text.ts writes the result out again.

/** One character: any of `characters`, or with `isNegated` any other. A dot is the negation of none. */
export interface CharacterSet {
  kind: 'set';
  characters: string[];
  isNegated: boolean;
}

export interface RegexGroup {
  kind: 'group';
  /** The number by which `$1` names the group. Absent for `(?:...)`. */
  number?: number;
  alternatives: RegexItem[][];
}

type Atom = CharacterSet | RegexGroup | { kind: 'start' } | { kind: 'end' };

/** `quantifier` is as written, such as `*`, `+?` or `{2,3}`, and empty if there is none. */
export type RegexItem = Atom & { quantifier: string };

/** `fault` completes the sentence "the regular expression ...". */
export type ParsedRegex = { alternatives: RegexItem[][]; fault?: undefined } | { fault: string };

class RegexFault extends Error {}

/** An ALB's engine is not documented. This is the limit of RE2, whose syntax it has. */
const MAX_REPEATS = 1000;
const MAX_DEPTH = 10;
/** An ALB takes 128 characters, and writing an expression out shortens it by little. */
const MAX_LENGTH = 256;

const range = (from: string, to: string): string[] =>
  Array.from({ length: to.charCodeAt(0) - from.charCodeAt(0) + 1 }, (_, at) =>
    String.fromCharCode(from.charCodeAt(0) + at),
  );
const setOf = (characters: string[], isNegated = false): CharacterSet => ({ kind: 'set', characters, isNegated });

const CLASSES: Record<string, string[]> = {
  d: range('0', '9'),
  w: [...range('0', '9'), ...range('A', 'Z'), '_', ...range('a', 'z')],
  s: [' '],
};

class Parser {
  #rest: string;
  #groupCount = 0;

  constructor(text: string) {
    this.#rest = text;
  }

  parse(): RegexItem[][] {
    const alternatives = this.#alternatives(0);
    if (this.#rest !== '') throw new RegexFault('has a ) that closes nothing');
    return alternatives;
  }

  /** Consumes the pattern, which must begin with `^`, if the text goes on with it. */
  #take(pattern: RegExp): string | undefined {
    const [found] = pattern.exec(this.#rest) ?? [];
    this.#rest = this.#rest.slice(found?.length);
    return found;
  }

  #alternatives(depth: number): RegexItem[][] {
    const alternatives: RegexItem[][] = [];
    do {
      const items: RegexItem[] = [];
      while (/^[^|)]/.test(this.#rest)) items.push(this.#item(depth));
      alternatives.push(items);
    } while (this.#take(/^\|/));
    return alternatives;
  }

  #item(depth: number): RegexItem {
    const atom = this.#atom(depth);
    const quantifier = this.#take(/^([*+?]|\{\d+(,\d*)?\})\??/) ?? '';
    if (quantifier && this.#rest.startsWith('+'))
      throw new RegexFault('has a possessive quantifier, which an ALB lacks');
    if (quantifier && (atom.kind === 'start' || atom.kind === 'end')) throw new RegexFault('repeats a ^ or a $');
    const [least = 0, most = least] = quantifier.match(/\d+/g)?.map(Number) ?? [];
    if (least > most || most > MAX_REPEATS)
      throw new RegexFault(`has ${quantifier}, and an ALB repeats from 0 to ${MAX_REPEATS} times`);
    return { ...atom, quantifier };
  }

  #atom(depth: number): Atom {
    if (this.#take(/^\^/)) return { kind: 'start' };
    if (this.#take(/^\$/)) return { kind: 'end' };
    if (this.#take(/^\./)) return setOf([], true);
    if (this.#take(/^\[/)) return this.#characterClass();
    if (this.#take(/^\(/)) return this.#group(depth + 1);
    if (this.#take(/^([*+?]|\{\d+(,\d*)?\})/)) throw new RegexFault('has a quantifier with nothing to repeat');
    // Versions of PCRE disagree on whether this is a quantifier.
    if (this.#take(/^\{,\d+\}/)) throw new RegexFault('has a quantifier with no lower bound');
    return this.#character();
  }

  #group(depth: number): RegexGroup {
    if (depth > MAX_DEPTH) throw new RegexFault(`nests more than ${MAX_DEPTH} groups`);
    if (this.#take(/^\?<?[=!]/)) throw new RegexFault('has lookaround, which an ALB lacks');
    if (this.#take(/^\?>/)) throw new RegexFault('has an atomic group, which an ALB lacks');
    const opening = this.#take(/^\?(:|P?<\w+>)/);
    if (!opening && /^[?*]/.test(this.#rest))
      throw new RegexFault('has a flag or a special group, which an ALB may lack');
    const number = opening === '?:' ? undefined : ++this.#groupCount;
    const alternatives = this.#alternatives(depth);
    if (!this.#take(/^\)/)) throw new RegexFault('has a ( that is never closed');
    return { kind: 'group', number, alternatives };
  }

  /** One character, or an escape. */
  #character(): CharacterSet {
    const text = this.#take(/^(\\.|[^\\])/s);
    if (!text) throw new RegexFault('ends in a backslash');
    const character = text.slice(-1);
    if (text.length === 1 || /[^a-z\d]/i.test(character)) return setOf([character]);
    const members = CLASSES[character.toLowerCase()];
    if (members) return setOf(members, /[A-Z]/.test(character));
    throw new RegexFault(
      /[1-9gk]/.test(character) ? 'has a backreference, which an ALB lacks' : `has ${text}, which an ALB may lack`,
    );
  }

  #characterClass(): CharacterSet {
    const isNegated = this.#take(/^\^/) !== undefined;
    const characters = new Set<string>();
    do {
      if (this.#rest === '') throw new RegexFault('has a [ that is never closed');
      if (this.#take(/^\[[:.=]/)) throw new RegexFault('has a POSIX class, which an ALB may lack');
      for (const character of this.#classMember()) characters.add(character);
    } while (!this.#take(/^\]/));
    return setOf([...characters], isNegated);
  }

  #classMember(): string[] {
    const first = this.#character();
    if (first.isNegated) throw new RegexFault('has a negated class inside brackets, which an ALB may lack');
    if (!this.#take(/^-(?=[^\]])/)) return first.characters;
    const last = this.#character();
    const [from, to] = [first.characters.join(''), last.characters.join('')];
    if (from.length > 1 || to.length > 1 || last.isNegated || from > to) throw new RegexFault('has a malformed range');
    return range(from, to);
  }
}

export function parseRegex(text: string): ParsedRegex {
  if (text.length > MAX_LENGTH) return { fault: `is longer than ${MAX_LENGTH} characters` };
  if (/[^ -~]/.test(text)) return { fault: 'has a character that is not printable ASCII' };
  try {
    return { alternatives: new Parser(text).parse() };
  } catch (error) {
    if (error instanceof RegexFault) return { fault: error.message };
    throw error;
  }
}

/** The one character that the item matches, if it is a plain one with no quantifier. */
export const literalOf = (item: RegexItem | undefined): string | undefined =>
  item?.kind === 'set' && !item.isNegated && item.characters.length === 1 && item.quantifier === ''
    ? item.characters[0]
    : undefined;

/** Whether the item is `.*`, alone or in a group. */
export function isAnyText(item: RegexItem | undefined): boolean {
  if (item?.kind === 'set') return item.isNegated && item.characters.length === 0 && item.quantifier === '*';
  if (item?.kind !== 'group' || !['', '?'].includes(item.quantifier)) return false;
  const [only = [], ...others] = item.alternatives;
  return others.length === 0 && only.length === 1 && isAnyText(only[0]);
}

/** Whether the item can match no text, wherever it stands. */
export const isOptional = (item: RegexItem): boolean =>
  /^([*?]|\{0+[,}])/.test(item.quantifier) ||
  (item.kind === 'group' && item.alternatives.some((items) => items.every(isOptional)));

/** The items, and all those in their groups. */
export const everyItemIn = (items: RegexItem[]): RegexItem[] =>
  items.flatMap((item) => [item, ...(item.kind === 'group' ? everyItemIn(item.alternatives.flat()) : [])]);

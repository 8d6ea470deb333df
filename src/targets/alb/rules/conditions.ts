// Translates a route's match into the conditions of ALB rules.
//
// AWS limits the values and the wildcards in one rule, so a match may need several. Each condition's values are then
// split into parts, and every combination of parts becomes a rule. Admission counts rules with the same functions that
// the compiler builds them with, so the two always agree.
import { hasWildcard } from '../../../routing/glob.ts';
import { type Host, isDeepWildcard, isWildcard } from '../../../routing/host.ts';
import type { Condition, Match } from '../../../routing/match.ts';
import { globsOf, isCatchAll, type Path } from '../../../routing/path.ts';
import { compareText } from '../../../routing/precedence.ts';
import { memoize } from '../../../routing/memoize.ts';
import { escapeRegex, regexText } from '../../../routing/pcre-text.ts';
import { parseLocation, withoutOpenEnd } from '../../../routing/regex-location.ts';

/** A request meets the condition if it matches any one of the values. */
export interface RuleCondition {
  /** `host-header`, `path-pattern`, `http-header`, `http-request-method`, `query-string` or `source-ip`. */
  field: string;
  /** The header's name, in an `http-header` condition. */
  header?: string;
  regex?: true;
  /** Only the values of a `query-string` condition have keys. */
  values: { key?: string; value: string }[];
}

/** For each condition, the parts that its values are split into. Each way to pick one part of each is a rule. */
export type Split = RuleCondition[][];

export const MAX_VALUES_PER_RULE = 5;
// AWS's pages disagree on the next two limits. These values are legal under every reading.
export const MAX_WILDCARDS_PER_RULE = 5;
const MAX_VALUES_PER_CONDITION = 3;
/** Braid's own limit. Splitting multiplies, so a short annotation could otherwise ask for millions of rules. */
export const MAX_RULES_PER_ROUTE = 100;

// AWS accepts these as plain values. Any other host or path needs a regex.
const PLAIN_HOST = /^[-a-z0-9.]+\.[a-z]+$/;
const PLAIN_PATH = /^[-\w.$/~"'@:+&*?]+$/;
const ONE_LABEL = '[^.]+';
// AWS does not say that it strips the port from the Host header before it tries a regex.
const ANY_PORT = '(:[0-9]+)?';

const valuesOf = (texts: string[]): RuleCondition['values'] => texts.map((value) => ({ value }));

const regexCondition = (field: string, body: string): RuleCondition => ({
  field,
  regex: true,
  values: valuesOf([`^${body}$`]),
});

function hostRegex(host: Host): string {
  if (isDeepWildcard(host)) return `.+${escapeRegex(host.slice(2))}${ANY_PORT}`;
  return (isWildcard(host) ? ONE_LABEL + escapeRegex(host.slice(1)) : escapeRegex(host)) + ANY_PORT;
}

/** An ALB's `*` crosses dots, so a wildcard host needs a regex. */
const hostCondition = (host: Host): RuleCondition =>
  PLAIN_HOST.test(host)
    ? { field: 'host-header', values: valuesOf([host]) }
    : regexCondition('host-header', hostRegex(host));

const MAX_REGEX_LENGTH = 128;
/** `[aA]` is this much longer than `a`. */
const CLASS_OVERHEAD = 3;

/**
 * A condition that takes the host with any port and in any case, whether or not AWS strips the port or ignores case. Only
 * the first letters of a long host fit in both cases, and then `isComplete` is false. Undefined if no regex is short enough.
 */
export function hostInAnySpelling(host: Host): { condition: RuleCondition; isComplete: boolean } | undefined {
  const lowerCase = `^${hostRegex(host)}$`;
  let room = MAX_REGEX_LENGTH - lowerCase.length;
  if (room < 0) return undefined;
  const value = lowerCase.replaceAll(/[a-z]/g, (letter) =>
    (room -= CLASS_OVERHEAD) >= 0 ? `[${letter}${letter.toUpperCase()}]` : letter,
  );
  return { condition: { field: 'host-header', regex: true, values: [{ value }] }, isComplete: room >= 0 };
}

/** Recovers the host from a regex that this file made. Returns undefined for a deep wildcard's, and any other. */
export function hostOfRegex(pattern: string): Host | undefined {
  const lowerCase = pattern.replaceAll(/\[([a-z])([A-Z])\]/g, (both, lower: string, upper: string) =>
    lower === upper.toLowerCase() ? lower : both,
  );
  const host = lowerCase
    .slice(1, -ANY_PORT.length - 1)
    .replace(ONE_LABEL, '*')
    .replaceAll('\\.', '.');
  return `^${hostRegex(host)}$` === lowerCase ? host : undefined;
}

/** A regex for all of a request's path, without its anchors. */
function pathRegex({ kind, value }: Path): string {
  if (kind !== 'glob') return escapeRegex(value) + (kind === 'prefix' ? '(/.*)?' : '');
  return value
    .split('*')
    .map((part) => part.split('?').map(escapeRegex).join('.'))
    .join('.*');
}

/** AWS does not document the flag `(?i)`, so it is used only if the letters do not fit in both cases. */
const anyCaseCondition = memoize((path: Path): RuleCondition => {
  const parsed = parseLocation(path.regex ?? pathRegex(path));
  // limits.ts refuses a regex that has a fault.
  const all = parsed.fault === undefined ? parsed.items : [];
  const items = path.regex === undefined ? all : withoutOpenEnd(all);
  const end = items.at(-1)?.kind === 'end' ? '' : path.regex === undefined ? '$' : '.*$';
  const inBothCases = `^${regexText(items, { inBothCases: true })}${end}`;
  const value = inBothCases.length <= MAX_REGEX_LENGTH ? inBothCases : `(?i)^${regexText(items)}${end}`;
  return { field: 'path-pattern', regex: true, values: [{ value }] };
});

function pathCondition(path: Path, forceRegex: boolean): RuleCondition {
  if (path.ignoresCase) return anyCaseCondition(path);
  // Plain values have no escape for a literal * or ?.
  const isPlain = PLAIN_PATH.test(path.value) && (path.kind === 'glob' || !hasWildcard(path.value));
  if (isPlain && !forceRegex) return { field: 'path-pattern', values: valuesOf(globsOf(path)) };
  return regexCondition('path-pattern', pathRegex(path));
}

function hostAndPathConditions({ host, path, conditions }: Match, pathAsRegex: boolean): RuleCondition[] {
  const hostAndPath = [
    ...(host === '' ? [] : [hostCondition(host)]),
    ...(isCatchAll(path) ? [] : [pathCondition(path, pathAsRegex)]),
  ];
  // AWS refuses a rule with no condition, so a match for every request gets the path `/*`.
  return hostAndPath.length + conditions.length > 0 ? hostAndPath : [pathCondition(path, false)];
}

/** Translates one of the conditions that a match has besides its host and path. */
export function extraCondition(condition: Condition): RuleCondition {
  if (condition.kind === 'query') return { field: 'query-string', values: condition.values };
  const values = valuesOf(condition.values);
  if (condition.kind === 'header')
    return { field: 'http-header', header: condition.name, ...(condition.isRegex && { regex: true }), values };
  return { field: condition.kind === 'method' ? 'http-request-method' : 'source-ip', values };
}

/** Returns a key that is equal for the same conditions, in whatever order AWS lists them. */
export const conditionsKey = (conditions: RuleCondition[]): string =>
  conditions
    .map(({ field, header = '', regex = false, values }) => {
      const texts = values.map(({ key, value }) => JSON.stringify([key ?? '', value])).toSorted(compareText);
      return JSON.stringify([field, header.toLowerCase(), regex, texts]);
    })
    .toSorted(compareText)
    .join();

export const sameConditions = (a: RuleCondition[], b: RuleCondition[]): boolean =>
  a === b || conditionsKey(a) === conditionsKey(b);

/** Gives a rule's host and path for a message, such as `shop.example.com/admin`. */
export function hostAndPathText(conditions: RuleCondition[]): string {
  const firstValue = (field: string) =>
    conditions
      .find((condition) => condition.field === field)
      ?.values.map(({ value }) => value)
      .toSorted()[0];
  return `${firstValue('host-header') ?? ''}${firstValue('path-pattern') ?? '/'}`;
}

/** One way to split a single condition. */
interface Partition {
  parts: RuleCondition[];
  /** The most values in any one part. */
  size: number;
  /** The most wildcards in any one part. */
  wildcards: number;
}

const wildcardsIn = ({ regex, values }: RuleCondition): number =>
  regex ? 0 : values.reduce((sum, { key = '', value }) => sum + ((key + value).match(/[*?]/g)?.length ?? 0), 0);

/** Lists the ways to split a condition, from the largest parts to the smallest. */
function partitionsOf(condition: RuleCondition): Partition[] {
  const { values } = condition;
  const partitions: Partition[] = [];
  for (let size = Math.min(values.length, MAX_VALUES_PER_CONDITION); size >= 1; size--) {
    const length = Math.ceil(values.length / size);
    if (length > MAX_RULES_PER_ROUTE) break;
    const parts = Array.from({ length }, (_, index) => ({
      ...condition,
      values: values.slice(index * size, (index + 1) * size),
    }));
    partitions.push({ parts, size, wildcards: Math.max(...parts.map(wildcardsIn)) });
  }
  return partitions;
}

const extraPartitionsOf = memoize((condition: Condition) => partitionsOf(extraCondition(condition)));

/** Lists every way to choose one partition for each condition that keeps all the rules within both limits. */
function legalSplits([first, ...rest]: Partition[][], valuesLeft: number, wildcardsLeft: number): Split[] {
  if (!first) return [[]];
  return first
    .filter(({ size, wildcards }) => size + rest.length <= valuesLeft && wildcards <= wildcardsLeft)
    .flatMap(({ parts, size, wildcards }) =>
      legalSplits(rest, valuesLeft - size, wildcardsLeft - wildcards).map((split) => [parts].concat(split)),
    );
}

export const ruleCountOf = (split: Split): number => split.reduce((count, parts) => count * parts.length, 1);

/**
 * Finds the split with the fewest rules, or undefined if no set of rules can express the match. The host and the path
 * come first in it, and then the match's other conditions.
 */
export function splitOf(match: Match): Split | undefined {
  if (match.conditions.length > MAX_VALUES_PER_RULE) return undefined;
  const extras = match.conditions.map(extraPartitionsOf);
  const smallest = (hostAndPath: RuleCondition[]) =>
    legalSplits([...hostAndPath.map(partitionsOf), ...extras], MAX_VALUES_PER_RULE, MAX_WILDCARDS_PER_RULE)
      .filter((split) => ruleCountOf(split) <= MAX_RULES_PER_ROUTE)
      .toSorted((a, b) => ruleCountOf(a) - ruleCountOf(b))[0];
  // A regex counts as no wildcards, so it may fit where a plain path does not.
  return smallest(hostAndPathConditions(match, false)) ?? smallest(hostAndPathConditions(match, true));
}

/** Returns the conditions of each rule of the split. */
export const expandSplit = (split: Split): RuleCondition[][] =>
  split.reduce<RuleCondition[][]>(
    (rules, parts) => rules.flatMap((rule) => parts.map((part) => rule.concat(part))),
    [[]],
  );

/** Returns the conditions of each rule that the match needs, and no rules if an ALB cannot express it. */
export function splitMatch(match: Match): RuleCondition[][] {
  const split = splitOf(match);
  return split ? expandSplit(split) : [];
}

// Paths as routes ask for them, and which paths overlap or contain which.
import { globMatches, globsAfter, globsOverlap, hasWildcard, literalStart } from './glob.ts';
import type { Meter } from './meter.ts';

/** A path in normal form: a prefix has no trailing slash unless it is `/`, and a glob has a wildcard. */
export interface Path {
  kind: 'exact' | 'prefix' | 'glob';
  value: string;
  /** Set if the path is written as this regular expression. `value` is then a glob that has all its matches, and more. */
  regex?: string;
  /** Set if the path matches in upper and lower case alike. `value` is then in lower case. */
  ignoresCase?: true;
}

export const CATCH_ALL: Path = { kind: 'prefix', value: '/' };

export const isCatchAll = (path: Path): boolean => path.kind === 'prefix' && path.value === '/';

export const inAnyCase = (path: Path): Path =>
  path.ignoresCase || isCatchAll(path) ? path : { ...path, value: path.value.toLowerCase(), ignoresCase: true };

/** Reads a path of type `Prefix`, in which trailing slashes mean nothing. */
export function prefixPath(value: string): Path {
  let end = value.length;
  while (value[end - 1] === '/') end--;
  return end === 0 ? CATCH_ALL : { kind: 'prefix', value: value.slice(0, end) };
}

/** Reads a path of type `ImplementationSpecific`. `plain` is how the target reads one that has no wildcard. */
export function globPath(written: string, plain: 'exact' | 'prefix' = 'exact'): Path {
  const value = written.replaceAll(/\*+/g, '*');
  if (value === '' || value === '*' || value === '/*') return CATCH_ALL;
  if (hasWildcard(value)) return { kind: 'glob', value };
  return plain === 'prefix' ? prefixPath(value) : { kind: 'exact', value };
}

/** The literal prefix of a path. Every request path that matches begins with it. */
export const literalPrefixOf = (path: Path): string => (path.kind === 'glob' ? literalStart(path.value) : path.value);

/** Whether the path is the catch-all, or a glob that is tied to no subtree, such as `/*.jpg`. */
export const isBroad = (path: Path): boolean => path.kind !== 'exact' && literalPrefixOf(path).length <= 1;

const isUnderPrefix = (prefix: string, text: string): boolean =>
  prefix === '/' || (text.startsWith(prefix) && (text.length === prefix.length || text[prefix.length] === '/'));

/** For a path with a `regex`, true means only that it may match. */
export function pathMatches(path: Path, text: string, meter?: Meter): boolean {
  const requested = path.ignoresCase ? text.toLowerCase() : text;
  if (path.kind === 'exact') return path.value === requested;
  return path.kind === 'prefix' ? isUnderPrefix(path.value, requested) : globMatches(path.value, requested, meter);
}

/** Globs that together match just what the path matches. */
export function globsOf(path: Path): string[] {
  if (isCatchAll(path)) return ['/*'];
  return path.kind === 'prefix' ? [path.value, `${path.value}/*`] : [path.value];
}

/** What a `Meter` is charged for comparing even the shortest two paths. */
const COST_OF_A_PAIR = 10;

export function pathsOverlap(one: Path, other: Path, meter?: Meter): boolean {
  const [a, b] = (one.ignoresCase ?? other.ignoresCase) ? [inAnyCase(one), inAnyCase(other)] : [one, other];
  meter?.spend(COST_OF_A_PAIR + Math.min(a.value.length, b.value.length) / 2);
  if (a.kind === 'exact') return pathMatches(b, a.value, meter);
  if (b.kind === 'exact') return pathMatches(a, b.value, meter);
  if (a.kind === 'prefix' && b.kind === 'prefix')
    return isUnderPrefix(a.value, b.value) || isUnderPrefix(b.value, a.value);
  if (a.kind === b.kind) return globsOverlap(a.value, b.value, meter);
  return globsOf(a).some((x) => globsOf(b).some((y) => globsOverlap(x, y, meter)));
}

/**
 * Whether `outer` matches every request path that `inner` does. True is always right. False may be wrong if `outer` is
 * a glob.
 */
export function pathContains(outer: Path, inner: Path, meter?: Meter): boolean {
  meter?.spend(COST_OF_A_PAIR + Math.min(outer.value.length, inner.value.length) / 2);
  if (isCatchAll(outer)) return true;
  if (inner.ignoresCase && !outer.ignoresCase) return false;
  if (outer.ignoresCase && outer.regex !== undefined) return outer.regex === inner.regex;
  if (outer.ignoresCase && !inner.ignoresCase && !isCatchAll(inner))
    return pathContains(outer, inAnyCase(inner), meter);
  if (inner.kind === 'exact') return pathMatches(outer, inner.value, meter);
  if (outer.kind === 'exact') return false;
  const start = literalPrefixOf(inner);
  if (outer.kind === 'prefix') {
    return inner.kind === 'prefix' ? isUnderPrefix(outer.value, start) : start.startsWith(`${outer.value}/`);
  }
  return outer.value === inner.value || (outer.value.endsWith('*') && globMatches(outer.value, start, meter));
}

/** Whether a path of the group's policy has all of a route's. For a route that ignores case, the policy does so too. */
export const policyPathContains = (ofPolicy: Path, ofRoute: Path): boolean =>
  pathContains(ofRoute.ignoresCase ? inAnyCase(ofPolicy) : ofPolicy, ofRoute);

/**
 * Paths that together match just the requests that match both a path and a prefix. For a path with a `regex` they may match
 * more.
 */
export function pathsUnder(prefix: Path, path: Path): Path[] {
  if (path.ignoresCase) {
    const lowerCase = { ...prefix, value: prefix.value.toLowerCase() };
    return pathsUnder(lowerCase, { kind: path.kind, value: path.value }).map(inAnyCase);
  }
  if (pathContains(prefix, path)) return [path];
  if (pathContains(path, prefix)) return [prefix];
  if (path.kind !== 'glob') return [];
  const below = globsAfter(path.value, `${prefix.value}/`).map((rest) => `${prefix.value}/${rest}`);
  const all = [...(globMatches(path.value, prefix.value) ? [prefix.value] : []), ...below].map((each) =>
    globPath(each),
  );
  return all.filter((each) => !all.some((other) => other !== each && pathContains(other, each)));
}

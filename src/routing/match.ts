// A match says which requests a route asks for: a host, a path, and perhaps conditions on the rest of the request.
import { type Host, hostContains, hostsOverlap } from './host.ts';
import type { Meter } from './meter.ts';
import { isCatchAll, type Path, pathContains, pathsOverlap } from './path.ts';

/** A condition on a request, met by any one of its values. Header and query values are globs that ignore case. */
export type Condition =
  /** With `isRegex`, the values are regular expressions. */
  | { kind: 'header'; name: string; values: string[]; isRegex?: true }
  | { kind: 'method'; values: string[] }
  | { kind: 'query'; values: { key?: string; value: string }[] }
  | { kind: 'source-ip'; values: string[] };

/** The requests that a route asks for. */
export interface Match {
  host: Host;
  path: Path;
  /** A request must meet all of them. They and their values are sorted, so that equal matches have equal keys. */
  conditions: Condition[];
  /** Set for the group's default backend: a catch-all with no host, which ranks below every other route. */
  fallback?: true;
}

/** A condition as it stands in a key or a ledger. The names and their order are part of the stored format. */
export function encodeCondition(condition: Condition): object {
  switch (condition.kind) {
    case 'header':
      return { kind: 'header', name: condition.name, values: condition.values, isRegex: condition.isRegex };
    case 'query':
      return { kind: 'query', values: condition.values.map(({ key, value }) => ({ key, value })) };
    default:
      return { kind: condition.kind, values: condition.values };
  }
}

/**
 * A text that is equal for equal matches, however they were written. Targets store its hash, so its form must never
 * change. The key leaves out the listeners, so two routes on different listeners may have the same key.
 */
export function matchKey({ host, path, conditions, fallback }: Match): string {
  if (fallback) return 'default';
  const kind = `${path.regex === undefined ? path.kind : 'regex'}${path.ignoresCase ? '-in-any-case' : ''}`;
  // V8 stores a joined string flat, but one from a template as a tree three times as large.
  const key = [host, kind, JSON.stringify(path.regex ?? path.value)].join(' ');
  return conditions.length === 0 ? key : `${key} ${JSON.stringify(conditions.map(encodeCondition))}`;
}

/** Whether some request could match both. Conditions are not compared, since one request can meet those of both. */
export const matchesOverlap = (a: Match, b: Match, meter?: Meter): boolean =>
  hostsOverlap(a.host, b.host) && pathsOverlap(a.path, b.path, meter);

/** The match as messages show it: `shop.example.com/api`. */
export function describeMatch({ host, path, conditions, fallback }: Match): string {
  if (fallback) return 'the default backend';
  const notes = [
    ...(path.kind === 'exact' ? ['exact'] : []),
    ...(path.regex === undefined ? [] : ['regex']),
    ...(path.ignoresCase && path.regex === undefined ? ['any case'] : []),
    ...(host === '' ? ['no host'] : []),
    ...conditions.map((condition) => (condition.kind === 'header' ? `header ${condition.name}` : condition.kind)),
  ];
  return `${host}${isCatchAll(path) ? '/' : (path.regex ?? path.value)}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
}

/** Whether `outer` has all the hosts and paths of `inner`. Conditions are not compared. It may miss one glob in another. */
export const addressContains = (outer: Match, inner: Match, meter?: Meter): boolean =>
  hostContains(outer.host, inner.host) && pathContains(outer.path, inner.path, meter);

/** The key of the route's host and path, without its conditions. */
export const addressKeyOf = ({ match }: { match: Match }): string => matchKey({ ...match, conditions: [] });

/** Describes a match without its host: `/api (exact)`. A stand-in takes the host's place and is cut off. */
export const describePath = (match: Match): string =>
  match.fallback ? '(default backend)' : describeMatch({ ...match, host: '-' }).slice(1);

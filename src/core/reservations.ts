// A group's `spec.reservations`: hosts and paths that are kept for some namespaces. They are indexed by host and then by
// path, so that a review costs the same however many there are.
import { type CommonSpec, NAMESPACE_PLACEHOLDER } from '../group/group.ts';
import { type LabelSelector, selects } from '../group/selector.ts';
import { globMatches } from '../routing/glob.ts';
import { coveringPatterns, type Host } from '../routing/host.ts';
import type { Match } from '../routing/match.ts';
import { PathIndex } from '../routing/path-index.ts';
import { type Path, policyPathContains, pathsOverlap, prefixPath } from '../routing/path.ts';
import { Multimap } from './multimap.ts';

/** The entries of `spec.reservations` for one host and path. Either of those may have `{namespace}`. */
export interface ReservationEntry {
  /** A host pattern; empty for a hostless reservation. */
  host: string;
  path: Path;
  namespaces: string[];
  selectors: LabelSelector[];
}

/** An entry as it applies to one match, with `{namespace}` filled in from that match. */
export interface Reservation {
  /** Routes are under the same reservation if their ids are equal. */
  id: string;
  entry: ReservationEntry;
  host: string;
  path: Path;
  /** What the match has in the places of `{namespace}`. Only a namespace of that name may use the reservation. */
  filledIn: string[];
}

export type LabelsOf = (namespace: string) => Record<string, string>;

/** The entries of one host pattern. An entry whose path has `{namespace}` is filed under the text before it. */
interface HostEntries {
  host: string;
  byPath: PathIndex<ReservationEntry>;
}

const hasPlaceholder = (text: string): boolean => text.includes(NAMESPACE_PLACEHOLDER);

/** Splits a host or a path around the label or the segment that has `{namespace}`, which is `before{namespace}after`. */
function splitTemplate(text: string, separator: '.' | '/') {
  const at = text.indexOf(NAMESPACE_PLACEHOLDER);
  const rest = text.slice(at + NAMESPACE_PLACEHOLDER.length);
  const headLength = text.lastIndexOf(separator, at) + 1;
  const afterLength = `${rest}${separator}`.indexOf(separator);
  return {
    head: text.slice(0, headLength),
    before: text.slice(headLength, at),
    after: rest.slice(0, afterLength),
    tail: rest.slice(afterLength),
  };
}

/** What `text` has in the place of the template's `{namespace}`. */
function nameIn(template: string, text: string, separator: '.' | '/'): string | undefined {
  const { head, before, after } = splitTemplate(template, separator);
  const [part = ''] = text.slice(head.length).split(separator, 1);
  const fits = part.length > before.length + after.length && text.startsWith(head + before) && part.endsWith(after);
  return fits ? part.slice(before.length, part.length - after.length) : undefined;
}

const fillIn = (template: string, name: string): string => template.replaceAll(NAMESPACE_PLACEHOLDER, () => name);

/**
 * Fills in an entry for a path, and for the name that its host has been matched with. Where the path is wider than
 * the entry's, it has every name in the place of `{namespace}`, and the placeholder stays.
 */
function instanceOf(entry: ReservationEntry, hostName: string | undefined, path: Path): Reservation {
  const template = entry.path.value;
  const pathName = hasPlaceholder(template) ? (nameIn(template, path.value, '/') ?? NAMESPACE_PLACEHOLDER) : undefined;
  const host = fillIn(entry.host, hostName ?? '');
  const value = fillIn(template, pathName ?? '');
  const filledIn = [hostName, pathName].filter((name) => name !== undefined);
  return { id: `${entry.host} ${template} ${filledIn.join()}`, entry, host, path: prefixPath(value), filledIn };
}

/** The longer path is the more specific. Of two that are as long, that is the one with more literal characters. */
const longerPathFirst = (a: Reservation, b: Reservation): number =>
  b.path.value.length - a.path.value.length ||
  fillIn(b.entry.path.value, '').length - fillIn(a.entry.path.value, '').length;

/** The place of an entry in a `PathIndex`. */
const indexedPath = ({ path }: ReservationEntry): Path =>
  hasPlaceholder(path.value) ? { kind: 'glob', value: fillIn(path.value, '*') } : path;

export class Reservations {
  /** Entries for the same host and path have become one, which admits the namespaces of all. */
  readonly entries: ReservationEntry[];
  readonly #labelsOf: LabelsOf;
  readonly #byHost = new Map<string, HostEntries>();
  /** The hosts that have `{namespace}`, by the labels that come before and after the label that has it. */
  readonly #templates = new Multimap<HostEntries>();
  readonly #templateTails = new Set<string>();

  constructor(written: CommonSpec['reservations'] = [], labelsOf: LabelsOf = () => ({})) {
    this.#labelsOf = labelsOf;
    const entries = new Map<string, ReservationEntry>();
    for (const { host = '', path: text, namespaces = [], namespaceSelector } of written) {
      const path = prefixPath(text);
      const entry = entries.get(`${host} ${path.value}`) ?? { host, path, namespaces: [], selectors: [] };
      entries.set(`${host} ${path.value}`, entry);
      entry.namespaces.push(...namespaces);
      if (namespaceSelector) entry.selectors.push(namespaceSelector);
    }
    this.entries = [...entries.values()];
    for (const entry of this.entries) this.#entriesOf(entry.host).byPath.add(indexedPath(entry), entry);
  }

  /** Whether the entry names the namespace, or selects it by its labels. */
  lists({ namespaces, selectors }: ReservationEntry, namespace: string): boolean {
    if (namespaces.some((glob) => globMatches(glob, namespace))) return true;
    return selectors.some((selector) => selects(selector, this.#labelsOf(namespace)));
  }

  allows({ entry, filledIn }: Reservation, namespace: string): boolean {
    return filledIn.every((name) => name === namespace) && this.lists(entry, namespace);
  }

  /** The most specific reservation that contains all of the match's requests. */
  governing({ host, path }: Match): Reservation | undefined {
    for (const { entries, name } of this.#onHost(host)) {
      const found = containing(entries, name, path);
      if (found) return found;
    }
    return undefined;
  }

  /**
   * Finds the reservation that keeps this namespace from this match. That is the one that contains the match, or one on a
   * wildcard from which the match would take requests.
   */
  blocking({ host, path }: Match, namespace: string): Reservation | undefined {
    for (const { entries, name } of this.#onHost(host)) {
      // A wider path takes requests from a reservation only if its host is more specific. On the same host, the longer
      // reserved path is tried first.
      if (entries.host.startsWith('*') && !host.startsWith('*')) {
        const outranked = [...entries.byPath.around(path), ...entries.byPath.inside(path)]
          .filter((entry) => pathsOverlap(indexedPath(entry), path))
          .map((entry) => instanceOf(entry, name, path))
          .filter((each) => !policyPathContains(each.path, path) && pathsOverlap(each.path, path))
          .toSorted(longerPathFirst)
          .find((each) => !this.allows(each, namespace));
        if (outranked) return outranked;
      }
      const found = containing(entries, name, path);
      if (found) return this.allows(found, namespace) ? undefined : found;
    }
    return undefined;
  }

  #entriesOf(host: string): HostEntries {
    const entries = this.#byHost.get(host) ?? { host, byPath: new PathIndex<ReservationEntry>() };
    this.#byHost.set(host, entries);
    if (hasPlaceholder(host)) {
      const { head, tail } = splitTemplate(host, '.');
      this.#templates.add(`${head} ${tail}`, entries);
      this.#templateTails.add(tail);
    }
    return entries;
  }

  /**
   * The host patterns with reservations that cover this host, the most specific first. A pattern with `{namespace}`
   * comes just after the same pattern spelt out, and has the `name` that the host has in that place.
   */
  #onHost(host: Host): { entries: HostEntries; name?: string }[] {
    if (this.#byHost.size === 0) return [];
    const patterns = coveringPatterns(host);
    const tails = patterns
      .map((pattern) => pattern.replace(/^\*\*/, ''))
      .filter((tail) => this.#templateTails.has(tail));
    return patterns.flatMap((pattern) => {
      const spelledOut = this.#byHost.get(pattern);
      // For the host `a.x.io`, `{namespace}.x.io` is filled from the pattern `a.x.io`, and not again from `*.x.io`. Only a
      // host that is itself a wildcard has its `*` in the place of a name.
      const canFill = (tail: string) => pattern === host || pattern.length - tail.length > '**'.length;
      const templates = tails
        .filter((tail) => pattern.endsWith(tail) && canFill(tail))
        .flatMap((tail) => {
          const head = pattern.slice(0, pattern.lastIndexOf('.', pattern.length - tail.length - 1) + 1);
          return this.#templates.get(`${head} ${tail}`).toSorted((a, b) => b.host.length - a.host.length);
        })
        .map((entries) => ({ entries, name: nameIn(entries.host, pattern, '.') }))
        .filter(({ name }) => name !== undefined);
      return spelledOut ? [{ entries: spelledOut }, ...templates] : templates;
    });
  }
}

/** The most specific of one host pattern's reservations that contains the path. */
function containing({ byPath }: HostEntries, hostName: string | undefined, path: Path): Reservation | undefined {
  return byPath
    .around(path)
    .map((entry) => instanceOf(entry, hostName, path))
    .filter((each) => policyPathContains(each.path, path))
    .toSorted(longerPathFirst)[0];
}

// When a group's spec changes, every object must be read again, which for 10,000 takes most of a second. That is done
// into a new index beside the live one, in chunks, so that admission reviews go on meanwhile.
import { isDeepStrictEqual } from 'node:util';
import type { Group } from '../group/group.ts';
import type { Fragment } from './fragment.ts';
import type { GroupIndex } from './group-index.ts';
import { Multimap } from './multimap.ts';
import type { Lister, Source, SourceObject } from './source.ts';

/** How many objects and routes are read in one turn of the event loop. That takes a millisecond, but ten times as long while V8 marks the heap. */
const CHUNK_SIZE = 20;

/** Whether two versions of a group have the same policy. What was read of an existing ALB counts as part of the spec. */
export const hasSameSpec = (a: Group, b: Group): boolean =>
  a.metadata.uid === b.metadata.uid &&
  a.metadata.deletionTimestamp === b.metadata.deletionTimestamp &&
  isDeepStrictEqual(a.spec, b.spec) &&
  isDeepStrictEqual(a.status?.existing, b.status?.existing);

/** The cluster as it is now, under the group's old spec. */
interface LiveCluster<T extends SourceObject> {
  source: Source<T>;
  lister: Lister;
  objects: ReadonlyMap<string, T>;
  groupNameOf: (key: string) => string | undefined;
}

/** What becomes of an object under the group's new spec. `hasMoved` says that its place outside this group may change. */
type Place = (key: string) => { fragment?: Fragment; hasMoved?: boolean };

/** The lister as it will be once this index has replaced that of the same group. */
function listerWith(lister: Lister, groupIndex: GroupIndex): Lister {
  const { metadata, spec } = groupIndex.policy.group;
  const groups = new Map(lister.groupIndexes()).set(metadata.name, groupIndex);
  const ofSameClass = new Map(lister.groupsOfClass(spec.ingressClassName)).set(metadata.name, groupIndex);
  return {
    watches: (namespace) => lister.watches(namespace),
    labelsOf: (namespace) => lister.labelsOf(namespace),
    findService: (key) => lister.findService(key),
    findObject: (key) => lister.findObject(key),
    group: (name) => groups.get(name)?.policy.group,
    groupIndexes: () => groups,
    groupsOfClass: (name) => (name === spec.ingressClassName ? ofSameClass : lister.groupsOfClass(name)),
  };
}

/** Places objects for a group that Braid serves. */
export function placeByMembership<T extends SourceObject>(
  { source, lister, objects, groupNameOf }: LiveCluster<T>,
  groupIndex: GroupIndex,
): Place {
  const afterwards = listerWith(lister, groupIndex);
  return (key) => {
    const object = objects.get(key);
    if (!object) return {};
    const membership = source.membership(afterwards, object, object);
    if (membership?.groupIndex === groupIndex) {
      return { fragment: source.read(object, groupIndex.policy, afterwards, membership.lostName) };
    }
    const groupName = membership?.groupIndex?.policy.group.metadata.name;
    return { hasMoved: membership?.problem !== undefined || groupName !== groupNameOf(key) };
  };
}

/** One group's index under a new spec. The cluster tells it of every change until it is finished. */
export class PreparedGroup {
  readonly #groupIndex: GroupIndex;
  readonly #place: Place;
  readonly #unread: Set<string>;
  readonly #fragments = new Map<string, Fragment>();
  readonly #keysByService = new Multimap<string>();
  /** The objects outside the new index whose group, or whose reason for having none, may change with the new spec. */
  readonly #moved = new Set<string>();

  constructor(keys: Iterable<string>, groupIndex: GroupIndex, place: Place) {
    this.#groupIndex = groupIndex;
    this.#place = place;
    this.#unread = new Set(keys);
  }

  isFor(group: Group): boolean {
    return hasSameSpec(this.#groupIndex.policy.group, group);
  }

  objectChanged(key: string): void {
    this.#unread.add(key);
  }

  serviceChanged(service: string): void {
    for (const key of this.#keysByService.get(service)) this.#unread.add(key);
  }

  /** Reads the objects that are unread now. Those that change after their turn are left to `finish`. */
  async readInChunks(): Promise<void> {
    let size = 0;
    for (const key of Array.from(this.#unread)) {
      size += 1 + (this.#read(key)?.routes.length ?? 0);
      if (size < CHUNK_SIZE) continue;
      size = 0;
      await new Promise((resolve) => setImmediate(resolve));
    }
  }

  /** Reads what is left at once. `moved` has the keys of the objects that the cluster must place again. */
  finish(): { groupIndex: GroupIndex; fragments: Iterable<Fragment>; moved: string[] } {
    for (const key of this.#unread) this.#read(key);
    return { groupIndex: this.#groupIndex, fragments: this.#fragments.values(), moved: [...this.#moved] };
  }

  #read(key: string): Fragment | undefined {
    if (!this.#unread.delete(key)) return undefined;
    const earlier = this.#fragments.get(key);
    if (earlier) this.#groupIndex.delete(earlier);
    this.#fragments.delete(key);
    this.#moved.delete(key);

    const { fragment, hasMoved } = this.#place(key);
    if (hasMoved) this.#moved.add(key);
    if (fragment) this.#groupIndex.add(fragment);
    for (const stale of this.#groupIndex.hostSettings.takeStale()) if (stale !== key) this.#unread.add(stale);
    if (!fragment) return undefined;
    this.#fragments.set(key, fragment);
    for (const service of fragment.services) this.#keysByService.add(service, key);
    return fragment;
  }
}

// The part of a `Cluster` that places objects in admission-only groups. One object can be in several of those, as a route
// that attaches to two Gateways is, and in a group that Braid serves besides.
import { isDeepStrictEqual } from 'node:util';
import { kindOf } from '../routing/route.ts';
import type { Fragment } from './fragment.ts';
import type { GroupIndex } from './group-index.ts';
import type { GroupsByHost } from './groups-by-host.ts';
import { Multimap } from './multimap.ts';
import type { Policy } from './policy.ts';
import { PreparedGroup } from './prepared-group.ts';
import type { CoveredKind, Lister, SourceObject } from './source.ts';

/** A route's parent can be a ListenerSet, whose own parent is a Gateway. */
const MAX_ANCESTORS = 2;

const withoutVersion = (object: SourceObject | undefined): object | undefined =>
  object && { ...object, metadata: { ...object.metadata, resourceVersion: '' } };

/** The methods that change something return the names of the groups that this changes. */
export class CoveredObjects {
  readonly #kinds: Map<string, CoveredKind>;
  readonly #lister: Lister;
  readonly #groupsByHost: GroupsByHost;
  readonly #objects = new Map<string, SourceObject>();
  readonly #groups = new Map<string, GroupIndex>();
  readonly #childrenByParent = new Multimap<string>();
  #prepared: PreparedGroup | undefined;

  constructor(kinds: readonly CoveredKind[], lister: Lister, groupsByHost: GroupsByHost) {
    this.#kinds = new Map(kinds.map((kind) => [kind.resource.kind, kind]));
    this.#lister = lister;
    this.#groupsByHost = groupsByHost;
  }

  get(key: string): SourceObject | undefined {
    return this.#objects.get(key);
  }

  /** The admission-only groups, in the order of their names. */
  groups(): GroupIndex[] {
    return [...this.#groups.keys()].toSorted().flatMap((name) => this.#groups.get(name) ?? []);
  }

  /** Gives undefined if the group does not cover the object. */
  read(object: SourceObject, policy: Policy): Fragment | undefined {
    if (!this.#lister.watches(object.metadata.namespace)) return undefined;
    return this.#kinds.get(kindOf(object.metadata))?.read?.(object, policy, this.#lister);
  }

  /** The keys of the object's parents, and of theirs as far as those are known. */
  ancestorsOf(object: SourceObject): string[] {
    const parents = this.#parentsOf(object);
    return [...new Set([...parents, ...parents.flatMap((key) => this.#parentsOf(this.get(key)))])];
  }

  set(key: string, object: SourceObject | undefined): string[] {
    const before = this.#objects.get(key);
    if (object) this.#objects.set(key, object);
    else this.#objects.delete(key);
    const isIrrelevant = this.#groups.size === 0 && !this.#prepared && !(object ?? before)?.metadata.apiKind;
    // The other controller writes these objects' status often.
    if (isIrrelevant || isDeepStrictEqual(withoutVersion(before), withoutVersion(object))) return [];
    for (const parent of this.#parentsOf(before)) this.#childrenByParent.delete(parent, key);
    for (const parent of this.#parentsOf(object)) this.#childrenByParent.add(parent, key);
    // A group's status says which of its Gateways exist.
    const { apiKind, namespace, name } = (object ?? before)?.metadata ?? {};
    const naming = [...this.#groups]
      .filter(
        ([, { policy }]) => apiKind === 'Gateway' && policy.profile.coverage?.gateways.includes(`${namespace}/${name}`),
      )
      .map(([groupName]) => groupName);
    return [...naming, ...this.place([key])];
  }

  /** Reads these objects again, and those that attach to them. */
  place(keys: readonly string[]): string[] {
    const all = new Set(keys);
    for (let depth = 0; depth < MAX_ANCESTORS; depth++) {
      for (const child of [...all].flatMap((key) => this.#childrenByParent.get(key))) all.add(child);
    }
    const changed = new Set<string>();
    for (const key of all) {
      this.#prepared?.objectChanged(key);
      const object = this.#objects.get(key);
      for (const [name, groupIndex] of this.#groups) {
        const before = groupIndex.fragment(key);
        const fragment = object && this.read(object, groupIndex.policy);
        if (before) {
          groupIndex.delete(before);
          this.#groupsByHost.delete(name, before);
        }
        if (fragment) {
          groupIndex.add(fragment);
          this.#groupsByHost.add(name, fragment);
        }
        if (before ?? fragment) changed.add(name);
      }
    }
    return [...changed];
  }

  /** Begins to fill the empty index of a new or edited group. */
  prepare(groupIndex: GroupIndex): PreparedGroup {
    const place = (key: string) => {
      const object = this.#objects.get(key);
      return { fragment: object && this.read(object, groupIndex.policy) };
    };
    return (this.#prepared = new PreparedGroup(this.#objects.keys(), groupIndex, place));
  }

  /** Puts the group's new index in the old one's place, or with none removes the group. */
  replaceGroup(name: string, prepared: PreparedGroup | undefined): GroupIndex | undefined {
    for (const fragment of this.#groups.get(name)?.fragments() ?? []) this.#groupsByHost.delete(name, fragment);
    this.#groups.delete(name);
    if (!prepared) return undefined;
    if (this.#prepared === prepared) this.#prepared = undefined;
    const { groupIndex, fragments } = prepared.finish();
    for (const fragment of fragments) this.#groupsByHost.add(name, fragment);
    this.#groups.set(name, groupIndex);
    return groupIndex;
  }

  /** The index that `prepare` has begun, unless that is in place already. */
  get prepared(): PreparedGroup | undefined {
    return this.#prepared;
  }

  #parentsOf(object: SourceObject | undefined): string[] {
    return (object && this.#kinds.get(kindOf(object.metadata))?.parentsOf?.(object)) ?? [];
  }
}

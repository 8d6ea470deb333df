// Braid's picture of a cluster: every tenant's object, read into a fragment and placed in its group. The watches feed it
// in a running Braid, and the commands feed it from files.
import { isDeepStrictEqual } from 'node:util';
import type { Group } from '../group/group.ts';
import type { Problem } from '../group/problems.ts';
import type { Namespace, Service } from '../kube/objects.ts';
import { coveringHosts, type Host } from '../routing/host.ts';
import { nameInKey } from '../routing/route.ts';
import { CoveredObjects } from './covered-objects.ts';
import type { Fragment } from './fragment.ts';
import { GroupIndex } from './group-index.ts';
import { GroupsByHost } from './groups-by-host.ts';
import { Keepers } from './keepers.ts';
import { Multimap } from './multimap.ts';
import { policyOf } from './policy.ts';
import { hasSameSpec, placeByMembership, PreparedGroup } from './prepared-group.ts';
import type { Profile } from './profile.ts';
import type { CoveredKind, Lister, Source, SourceObject } from './source.ts';

/** Stands, among the group names that a change returns, for the objects that have no group. */
export const UNASSIGNED = '';

export interface ClusterOptions<T extends SourceObject = SourceObject> {
  source: Source<T>;
  /** The kinds that admission-only groups can cover. */
  coveredKinds?: readonly CoveredKind[];
  /** The ingress classes that the install serves. */
  classes: readonly string[];
  /** The namespaces that the install is confined to. If this is absent, it serves them all. */
  namespaces?: readonly string[];
  profileOf: (group: Group) => Profile;
  /** Takes every Service to exist, for input that has none. */
  assumeServices?: boolean;
  /** Ignores every group but the admission-only ones. */
  isAdmissionOnly?: boolean;
  /** Judges each group by itself, with no check of hosts across groups. */
  keepsGroupsApart?: boolean;
}

interface Member {
  groupName: string;
  fragment: Fragment;
}

/** Sets the entry, or deletes it if the value is undefined, and returns the earlier value. */
function replace<V>(map: Map<string, V>, key: string, value: V | undefined): V | undefined {
  const before = map.get(key);
  if (value === undefined) map.delete(key);
  else map.set(key, value);
  return before;
}

/**
 * Each `set` method takes undefined for a deletion, and returns the names of the groups that must be merged again. An
 * object's key is the `keyOf` its metadata.
 */
export class Cluster<T extends SourceObject = SourceObject> implements Lister {
  readonly source: Source<T>;
  /** The objects of every kind, and their places in admission-only groups. */
  readonly covered: CoveredObjects;
  readonly #options: ClusterOptions<T>;
  readonly #groups = new Map<string, GroupIndex>();
  readonly #groupsByClass: Map<string, Map<string, GroupIndex>>;
  readonly #namespaces = new Map<string, Namespace>();
  readonly #services = new Map<string, Service>();
  readonly #objects = new Map<string, T>();

  // An object is in at most one of these three maps, and in none if it is not for this install.
  readonly #members = new Map<string, Member>();
  readonly #unassigned = new Map<string, { object: T; problem: Problem }>();
  readonly #departed = new Map<string, T>();

  // These tell which objects must be read again when something else changes.
  readonly #keysByNamespace = new Multimap<string>();
  readonly #keysByService = new Multimap<string>();
  /** The objects whose group follows their namespace's other fragments, such as HTTP-01 solvers. */
  readonly #followersByNamespace = new Multimap<string>();

  readonly #groupsByHost = new GroupsByHost();
  /** The groups with a route that is left out as `HostTaken`. A change in any other group could free that route. */
  readonly #waitingForHosts = new Set<string>();

  readonly #keepers = new Keepers();
  #prepared: PreparedGroup | undefined;
  /** The result of `namespaceNames`, until a namespace comes, goes or is labelled. */
  #namespaceNames: ReadonlySet<string> | undefined;

  constructor(options: ClusterOptions<T>) {
    this.source = options.source;
    this.#options = options;
    this.covered = new CoveredObjects(options.coveredKinds ?? [], this, this.#groupsByHost);
    this.#groupsByClass = new Map(options.classes.map((name) => [name, new Map<string, GroupIndex>()]));
  }

  /**
   * Reads every object under the group's new spec, a chunk in each turn of the event loop, so that the `setGroup` that
   * follows takes little time. Until that call the cluster answers by the old spec.
   */
  async prepareGroup(group: Group): Promise<void> {
    const current = this.group(group.metadata.name);
    if ((current && hasSameSpec(current, group)) || !this.takesGroup(group)) return;
    const groupIndex = this.#newIndex(group);
    if (groupIndex.policy.profile.coverage) await this.covered.prepare(groupIndex).readInChunks();
    else await (this.#prepared = this.#newPreparation(groupIndex)).readInChunks();
  }

  /** Whether the group is this install's to serve or to judge for. */
  takesGroup(group: Group): boolean {
    if (!this.#groupsByClass.has(group.spec.ingressClassName)) return false;
    return !this.#options.isAdmissionOnly || this.#options.profileOf(group).coverage !== undefined;
  }

  setGroup(name: string, group: Group | undefined): string[] {
    const oldIndex = this.#groups.get(name);
    const before = oldIndex?.policy.group;
    if (oldIndex && before && group && hasSameSpec(before, group)) {
      oldIndex.refresh(group);
      this.#noteWhetherWaiting(name);
      return isDeepStrictEqual(before.metadata.finalizers, group.metadata.finalizers) ? [] : [name];
    }
    const isOurs = group !== undefined && this.takesGroup(group);
    if (!before && !isOurs) return [];
    const isAdmissionOnly = isOurs && this.#options.profileOf(group).coverage !== undefined;
    if (before && isOurs && isAdmissionOnly !== Boolean(oldIndex.policy.profile.coverage)) {
      // The group was deleted and created again as another kind, and a list has missed the deletion.
      return [...this.setGroup(name, undefined), ...this.setGroup(name, group)];
    }
    if (isAdmissionOnly || oldIndex?.policy.profile.coverage)
      return this.#setAdmissionOnly(name, isOurs ? group : undefined);

    const earlier = this.#prepared;
    this.#prepared = undefined;
    if (before) this.#groupsByClass.get(before.spec.ingressClassName)?.delete(name);
    const changed = isOurs ? this.#swapIn(group, earlier) : this.#deleteGroup(name);
    // Followers go where the fragments of their host are, so they are placed again once those have been.
    return [
      ...new Set([name, ...changed, ...this.#place(this.#followersByNamespace.values()), ...this.#keepers.all()]),
    ];
  }

  setNamespace(name: string, namespace: Namespace | undefined): string[] {
    const labelsBefore = this.labelsOf(name);
    const existed = replace(this.#namespaces, name, namespace) !== undefined;
    const hasSameLabels = isDeepStrictEqual(labelsBefore, this.labelsOf(name));
    if (hasSameLabels && existed === (namespace !== undefined)) return [];
    this.#namespaceNames = undefined;
    // A group's status lists the reservations that name no namespace.
    const reserving = [...this.#groups]
      .filter(([, { policy }]) => policy.reservations.entries.length > 0)
      .map(([groupName]) => groupName);
    const keys = hasSameLabels ? [] : [...this.#keysByNamespace.get(name), ...this.#followersByNamespace.get(name)];
    const served = this.#place(keys.filter((key) => !nameInKey(key).apiKind));
    return [...new Set([...served, ...this.covered.place(keys), ...reserving])];
  }

  setService(key: string, service: Service | undefined): string[] {
    const before = replace(this.#services, key, service);
    const users = this.#keysByService.get(key);
    const routingOf = (version: Service | undefined): unknown => [version?.metadata.annotations, version?.spec];
    const keepers = this.#keepers.concernedWith(key);
    if (users.length + keepers.length === 0 && !this.#prepared) return [];
    if (isDeepStrictEqual(routingOf(before), routingOf(service))) return [];
    this.#prepared?.serviceChanged(key);
    return [...new Set([...this.#place(users), ...keepers])];
  }

  /**
   * `judged` is the group and the fragment that a verdict has just found for this new object, on the cluster as it is now.
   * With it, the object is not read a second time.
   */
  setObject(key: string, object: T | undefined, judged?: Member): string[] {
    const namespace = key.slice(0, key.indexOf('/'));
    replace(this.#objects, key, object);
    if (object && this.source.followsNamespace(object)) this.#followersByNamespace.add(namespace, key);
    else this.#followersByNamespace.delete(namespace, key);
    const covering = this.setCoveredObject(key, object);
    return [...new Set([...this.#place([key, ...this.#followersByNamespace.get(namespace)], judged), ...covering])];
  }

  /** Takes an object that only admission-only groups read, such as an HTTPRoute or a Gateway. */
  setCoveredObject(key: string, object: SourceObject | undefined): string[] {
    const namespace = key.slice(0, key.indexOf('/'));
    if (object) this.#keysByNamespace.add(namespace, key);
    else this.#keysByNamespace.delete(namespace, key);
    const changed = this.covered.set(key, object);
    return changed.length > 0 ? [...changed, ...this.#waitingForHosts] : [];
  }

  /** Records the fragments that a group still serves although they have left it, so that a change to one reaches it. */
  setKept(group: string, fragments: Fragment[]): void {
    this.#keepers.set(group, fragments);
  }

  group(name: string): Group | undefined {
    return this.#groups.get(name)?.policy.group;
  }

  /** The groups of the install's classes. */
  groups(): Group[] {
    return Array.from(this.#groups.values(), ({ policy }) => policy.group);
  }

  groupsOfClass(name: string): ReadonlyMap<string, GroupIndex> | undefined {
    return this.#groupsByClass.get(name);
  }

  groupIndexes(): ReadonlyMap<string, GroupIndex> {
    return this.#groups;
  }

  /** The groups that have a route on exactly this host, in the order of their names. */
  groupsWithHost(host: Host): GroupIndex[] {
    return this.#groupsByHost
      .get(host)
      .toSorted()
      .flatMap((name) => this.#groups.get(name) ?? []);
  }

  /** The groups that have a route on one of these hosts or on the wildcard over it, in the order of their names. */
  groupsOnHosts(hosts: Host[]): GroupIndex[] {
    if (this.#options.keepsGroupsApart) return [];
    const withWildcards = new Set(hosts.flatMap(coveringHosts).filter((host) => host !== ''));
    const names = new Set([...withWildcards].flatMap((host) => this.#groupsByHost.get(host)));
    return [...names].toSorted().flatMap((name) => this.#groups.get(name) ?? []);
  }

  /** The names of the groups that have a route to this Service. */
  groupsUsing(service: string): string[] {
    const members = this.#keysByService.get(service).flatMap((key) => this.groupNameOf(key) ?? []);
    return [...new Set([...members, ...this.#keepers.concernedWith(service)])];
  }

  watches(namespace: string): boolean {
    return this.#options.namespaces?.includes(namespace) ?? true;
  }

  namespace(name: string): Namespace | undefined {
    return this.#namespaces.get(name);
  }

  /** The result is the same object for as long as no namespace comes, goes or gets other labels. */
  namespaceNames(): ReadonlySet<string> {
    return (this.#namespaceNames ??= new Set(this.#namespaces.keys()));
  }

  labelsOf(namespace: string): Record<string, string> {
    return { ...this.#namespaces.get(namespace)?.metadata.labels, 'kubernetes.io/metadata.name': namespace };
  }

  service(key: string): Service | undefined {
    return this.#services.get(key);
  }

  findService(key: string): Service | 'assumed' | undefined {
    return this.#services.get(key) ?? (this.#options.assumeServices ? 'assumed' : undefined);
  }

  object(key: string): T | undefined {
    return this.#objects.get(key);
  }

  findObject(key: string): SourceObject | undefined {
    return this.covered.get(key);
  }

  /** Joins each of these fragments to its stored object. */
  withObjects<F extends { key: string }>(fragments: F[]): (F & { object: T })[] {
    return fragments.flatMap((fragment) => {
      const object = this.#objects.get(fragment.key);
      return object ? [{ ...fragment, object }] : [];
    });
  }

  fragment(key: string): Fragment | undefined {
    return this.#members.get(key)?.fragment;
  }

  groupNameOf(key: string): string | undefined {
    return this.#members.get(key)?.groupName;
  }

  fragmentsOf(group: string): Fragment[] {
    return this.#groups.get(group)?.fragments() ?? [];
  }

  /** The group's fragments that Braid writes to, which are all but the shadowed ones. */
  ownFragmentsOf(group: string): Fragment[] {
    return this.fragmentsOf(group).filter(({ isShadowed }) => !isShadowed);
  }

  /** The objects of the install's classes that have no group, each with the reason. */
  unassigned(): { object: T; problem: Problem }[] {
    return [...this.#unassigned.values()];
  }

  /** The objects that have moved to another class, and still show the label and the address of the group they left. */
  departed(): T[] {
    return [...this.#departed.values()];
  }

  #newIndex(group: Group): GroupIndex {
    return new GroupIndex(policyOf(group, this.#options.profileOf(group), (namespace) => this.labelsOf(namespace)));
  }

  #newPreparation(groupIndex: GroupIndex): PreparedGroup {
    const live = {
      source: this.source,
      lister: this,
      objects: this.#objects,
      groupNameOf: (key: string) => this.groupNameOf(key),
    };
    return new PreparedGroup(this.#objects.keys(), groupIndex, placeByMembership(live, groupIndex));
  }

  #setAdmissionOnly(name: string, group: Group | undefined): string[] {
    const { covered } = this;
    const prepared =
      group && (covered.prepared?.isFor(group) ? covered.prepared : covered.prepare(this.#newIndex(group)));
    const groupIndex = covered.replaceGroup(name, prepared);
    if (group) groupIndex?.refresh(group);
    replace(this.#groups, name, groupIndex);
    return [name, ...this.#waitingForHosts];
  }

  /** Puts the group's new index in the old one's place, and returns the other groups that this changes. */
  #swapIn(group: Group, earlier: PreparedGroup | undefined): string[] {
    const { name } = group.metadata;
    const prepared = earlier?.isFor(group) ? earlier : this.#newPreparation(this.#newIndex(group));
    const { groupIndex, fragments, moved } = prepared.finish();
    groupIndex.refresh(group);
    const changed = new Set<string | undefined>();
    for (const fragment of fragments) {
      const member = this.#members.get(fragment.key);
      if (member?.groupName === name && member.fragment.services.join() === fragment.services.join()) {
        this.#groupsByHost.replace(name, member.fragment, fragment);
        member.fragment = fragment;
        continue;
      }
      changed.add(this.#remove(fragment.key));
      this.#addMember(name, fragment);
    }
    // The objects that leave the group are taken out while the old index, which holds them, is still in place.
    for (const key of moved) changed.add(this.#remove(key));
    this.#groups.set(name, groupIndex);
    this.#noteWhetherWaiting(name);
    this.#groupsByClass.get(group.spec.ingressClassName)?.set(name, groupIndex);
    const others = [...changed].filter((each) => each !== undefined);
    const stale = others.flatMap((other) => this.#staleIn(other));
    return [...others, ...this.#place([...moved, ...stale]), ...this.#waitingForHosts];
  }

  #deleteGroup(name: string): string[] {
    this.#groups.delete(name);
    this.#noteWhetherWaiting(name);
    const moved = [...this.#objects].filter(([key, object]) => {
      const membership = this.source.membership(this, object, object);
      const groupName = membership?.groupIndex?.policy.group.metadata.name;
      return membership?.problem !== undefined || groupName !== this.#members.get(key)?.groupName;
    });
    return this.#place(moved.map(([key]) => key));
  }

  /** Reads these objects again, and returns the groups that this changes. `firstAsJudged` is the fragment of `keys[0]`. */
  #place(keys: string[], firstAsJudged?: Member): string[] {
    const changed = new Set<string | undefined>();
    // The loop also visits the keys that it adds. It ends, because reading a fragment again changes no setting that it gives.
    const unread = new Set(keys);
    let judged = firstAsJudged;
    for (const key of unread) {
      this.#prepared?.objectChanged(key);
      for (const name of [this.#remove(key), this.#add(key, judged)]) {
        changed.add(name);
        for (const stale of this.#staleIn(name)) if (stale !== key) unread.add(stale);
      }
      for (const keeper of this.#keepers.concernedWith(key)) changed.add(keeper);
      unread.delete(key);
      judged = undefined;
    }
    const names = [...changed].filter((name) => name !== undefined);
    return names.length > 0 ? [...new Set([...names, ...this.#waitingForHosts])] : [];
  }

  /** The group's fragments that took a setting from another, which has changed since. */
  #staleIn(name = UNASSIGNED): string[] {
    return this.#groups.get(name)?.hostSettings.takeStale() ?? [];
  }

  #noteWhetherWaiting(name: string): void {
    const isWaiting = this.group(name)?.status?.leftOut?.some(({ code }) => code === 'HostTaken');
    if (isWaiting) this.#waitingForHosts.add(name);
    else this.#waitingForHosts.delete(name);
  }

  /** Takes the object out of its group, and returns that group's name. */
  #remove(key: string): string | undefined {
    this.#departed.delete(key);
    if (this.#unassigned.delete(key)) return UNASSIGNED;
    const member = replace(this.#members, key, undefined);
    if (!member) return undefined;
    this.#groups.get(member.groupName)?.delete(member.fragment);
    this.#groupsByHost.delete(member.groupName, member.fragment);
    for (const service of member.fragment.services) this.#keysByService.delete(service, key);
    return member.groupName;
  }

  /** Puts the object in its group, and returns that group's name. */
  #add(key: string, judged?: Member): string | undefined {
    const object = this.#objects.get(key);
    if (!object || this.#options.isAdmissionOnly) return undefined;
    const membership = this.source.membership(this, object, object);
    if (!membership) {
      if (!this.source.hasDeparted(this, object)) return undefined;
      this.#departed.set(key, object);
      return UNASSIGNED;
    }
    const { groupIndex, lostName, problem } = membership;
    if (!groupIndex) {
      this.#unassigned.set(key, { object, problem });
      return UNASSIGNED;
    }
    const { name } = groupIndex.policy.group.metadata;
    const fragment =
      judged?.groupName === name ? judged.fragment : this.source.read(object, groupIndex.policy, this, lostName);
    groupIndex.add(fragment);
    this.#addMember(name, fragment);
    return name;
  }

  #addMember(groupName: string, fragment: Fragment): void {
    this.#members.set(fragment.key, { groupName, fragment });
    this.#groupsByHost.add(groupName, fragment);
    for (const service of fragment.services) this.#keysByService.add(service, fragment.key);
  }
}

// The seam between the core and the kinds of object that tenants write. A source turns such an object into a fragment.
import type * as z from 'zod';
import type { Group } from '../group/group.ts';
import type { Code, Problem } from '../group/problems.ts';
import type { Service } from '../kube/objects.ts';
import type { ObjectName } from '../routing/route.ts';
import type { Fragment } from './fragment.ts';
import type { GroupIndex } from './group-index.ts';
import type { Policy } from './policy.ts';

/** What the core, admission and the aggregator know of a tenant's object. Only its source reads the rest. */
export interface SourceObject {
  metadata: ObjectName & { uid: string; resourceVersion: string; labels: Record<string, string> };
}

/** The cached objects that a source may look up. */
export interface Lister {
  /** False for a namespace outside those that the install is confined to. */
  watches(namespace: string): boolean;
  labelsOf(namespace: string): Record<string, string>;
  /** Gives `assumed` if nothing is known of Services, as when `braid check` reads files that have none. */
  findService(key: string): Service | 'assumed' | undefined;
  /** Gives a stored object of any covered kind, such as a Gateway, by its `keyOf`. */
  findObject(key: string): SourceObject | undefined;
  group(name: string): Group | undefined;
  /** The install's groups, by name. */
  groupIndexes(): ReadonlyMap<string, GroupIndex>;
  /** The groups that serve one ingress class, by name. Undefined if the install does not serve that class. */
  groupsOfClass(name: string): ReadonlyMap<string, GroupIndex> | undefined;
}

/**
 * The group that an object belongs to, or the problem that says why it has none. `lostName` is set if the group no
 * longer has the alias by which the object joined, so that only the group label keeps it there.
 */
export type Membership =
  | { groupIndex: GroupIndex; lostName?: Problem; problem?: undefined }
  | { groupIndex?: undefined; lostName?: undefined; problem: Problem };

/** Whether each route of a fragment is served as written, or else whether one stands by, or is left out or closed. */
export type FragmentState = 'Served' | 'Standby' | 'Failed';

/** What a fragment's object should show. A field that is undefined is left as it is, and one that is null is removed. */
export interface FragmentStatus {
  group?: string | null;
  address?: { hostname: string } | { ip: string } | null;
  problems?: Problem[];
  /** Null while the fragment is on its way to being served. */
  state?: FragmentState | null;
  /** A sentence that says why the fragment has no address yet. */
  waiting?: string;
}

/** The classes of other controllers that some group shadows, or covers as an admission-only group. */
export type OtherClasses = Record<'shadowed' | 'covered', ReadonlySet<string>>;

export interface StatusWrite {
  /** A JSON merge patch for the object's `status` subresource. */
  patch: { metadata: { resourceVersion: string; labels?: object; annotations?: object }; status?: object };
  /** The problems that the object did not show before. Each becomes an Event. */
  news: { reason: string; message: string }[];
}

/**
 * One kind of object as admission-only groups see it. Any number of groups can cover one object, and Braid never writes to
 * it. All its functions are pure.
 */
export interface CoveredKind<T extends SourceObject = SourceObject> {
  resource: { apiVersion: string; kind: string; plural: string };
  schema: z.ZodType<T>;
  /** Reads the object for one admission-only group. Gives undefined if the group does not cover it. */
  read?(object: T, policy: Policy, lister: Lister): Fragment | undefined;
  /** The keys of the objects that decide where this one attaches. It is read again when one of them changes. */
  parentsOf?(object: T): string[];
}

/** The kind of object whose routes Braid serves. All its functions are pure. */
export interface Source<T extends SourceObject = SourceObject> {
  resource: { apiVersion: string; kind: string; plural: string };
  /** Parses an object from the API server, and drops the fields that Braid does not read. */
  schema: z.ZodType<T>;
  /**
   * The schema for the watch cache. It keeps only a stub of an object that is of none of these classes. The caller may
   * add to `others` later.
   */
  cachedSchema(classes: readonly string[], others: OtherClasses): z.ZodType<T>;
  /** Parses a Service for the watch cache, and keeps only the annotations that this source reads. */
  cachedServiceSchema: z.ZodType<Service>;
  /**
   * Finds the object's group, or gives undefined if the object is not for this install. `stored` is the object that an
   * update replaces, or the object itself if it is stored already.
   */
  membership(lister: Lister, object: T, stored?: T): Membership | undefined;
  /** The value that the mutating webhook writes to the object's group label, if any. */
  groupLabel(lister: Lister, object: T, stored?: T): string | undefined;
  read(object: T, policy: Policy, lister: Lister, lostName?: Problem): Fragment;
  /** Whether the object's group depends on its namespace's other fragments, as that of an HTTP-01 solver does. */
  followsNamespace(object: T): boolean;
  /** Whether an object that is no longer for this install still shows the address of the group that it left. */
  hasDeparted(lister: Lister, object: T): boolean;
  /** Whether an update names the same group as the stored object, and adds no route. */
  asksNothingNew(object: T, stored: T): boolean;
  /** The names of the Services that the object refers to directly. */
  serviceNames(object: T): string[];
  /** The host names or IP addresses that the object's status shows. */
  addresses(object: T): string[];
  /** The state that the object shows, unless that is about an earlier version of it. */
  state(object: T): FragmentState | undefined;
  /** Whether the object shows a problem with this code. */
  showsProblem(object: T, code: Code): boolean;
  /** A text that changes whenever anything in the object that Braid reads does, apart from what Braid writes. */
  fingerprint(object: T): string;
  /** The write that makes the object show this status, or undefined if it does already. */
  statusWrite(object: T, status: FragmentStatus): StatusWrite | undefined;
}

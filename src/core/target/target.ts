// The seam between the aggregator and the things that serve a group. The aggregator observes a target, merges the
// fragments, and has the target apply the resulting definition.
import type { Group } from '../../group/group.ts';
import type { Problem } from '../../group/problems.ts';
import type { GroupStatus } from '../../group/status.ts';
import type { EndpointSlice, Node, Secret, Service } from '../../kube/objects.ts';
import type { ResourceRequest, Route } from '../../routing/route.ts';
import type { Definition, RouteOwners } from '../merge/definition.ts';

/** The names of the cluster and of this install. A target tags or labels everything that it creates with both. */
export interface Owner {
  cluster: string;
  instance: string;
}

/** The EndpointSlices of a Service as they are now. */
export type SlicesOf = (namespace: string, service: string) => EndpointSlice[];

/**
 * Gives these Secrets (`namespace/name`) as they are now. The group is reconciled whenever one changes, until a later
 * call with the same `part` leaves it out. `forbidden` means that the install has not granted Braid the right to read it.
 */
export type SecretsOf = (
  group: string,
  keys: string[],
  part?: string,
) => Promise<Map<string, Secret | 'missing' | 'forbidden'>>;

/** What a target may know of the cluster, beyond its definitions. */
export interface TargetDeps {
  slicesOf: SlicesOf;
  serviceOf: (namespace: string, name: string) => Service | undefined;
  secretsOf: SecretsOf;
  /** Nodes are watched from the first call on, and each change to them syncs every group's endpoints. */
  nodes: () => Promise<Node[]>;
  /** Asks for a reconcile of the group soon, for example because work in the background has finished. */
  wake: (group: string) => void;
}

/** The reason of a group whose load balancer's name is somebody else's. Such a group can be deleted before its fragments. */
export const NAME_TAKEN = 'NameTaken';

/** How things stand after an apply. */
export interface Outcome {
  /** Set once the load balancer is active. */
  address?: { hostname: string } | { ip: string };
  /** Why the group is not ready, if it is not: the reason and message of its `Ready` condition. */
  notReady?: { reason: string; message: string };
  /** Fragments (`namespace/name`) that must not get the address yet, and what each waits for. */
  waiting: Map<string, string>;
  /** Fragments whose latest change does not serve requests yet, because a new backend is not healthy. */
  pending?: Set<string>;
  /** The keys of the definition's health probes whose backends are healthy. */
  healthyProbes?: Set<string>;
  /** The routes with `withoutBackendLogin: flag` whose backend has no login. */
  unguarded?: Route[];
  /** The problems that the target found, each with the fragment that caused it. Everything else was applied. */
  problems: { fragment: string; problem: Problem }[];
  /** Use of the limits that only the target can know. It stands in for the merge's figure of the same resource. */
  capacity?: NonNullable<GroupStatus['capacity']>;
  /** What somebody else had changed on the load balancer, and this apply put back. One sentence for each thing. */
  drift?: string[];
  /** The load balancers that Braid builds or uses itself, the first one first. `address` and `capacity` are the first one's. */
  balancers?: BalancerOutcome[];
  /** For an ALB that somebody else owns. Where one is absent the status keeps its value, and null clears it. */
  existing?: GroupStatus['existing'] | null;
  addedCertificates?: GroupStatus['addedCertificates'];
  /** How many certificates the group has imported. If it is absent, the status keeps its value. */
  importedCertificates?: number;
  shared?: GroupStatus['shared'];
  controllerWarnings?: GroupStatus['controllerWarnings'];
  /** Set if one of several load balancers could not be updated. Nothing new is known of the fragments that it has. */
  failure?: { error: unknown; fragments: ReadonlySet<string> };
  /** If set, something is under way, and the group should be reconciled again after this many milliseconds. */
  recheckMs?: number;
}

export interface BalancerOutcome extends Pick<Outcome, 'address' | 'capacity'> {
  number: number;
  name: string;
}

/** What routes are likely to use of the limits that admission cannot count, such as that of targets. */
export interface Estimates {
  /** The limits of one load balancer, by resource. */
  limits: Record<string, number>;
  baseline: ResourceRequest[];
  /** A route's further requests, by its own `resourceRequests`, which every copy of the route shares. */
  requests: ReadonlyMap<ResourceRequest[], ResourceRequest[]>;
}

/** What a target has read of a group's load balancer, at the start of a reconcile. */
export interface Observation {
  /** Whom the load balancer serves now. The merge needs this, since a served route wins over a newcomer. */
  routeOwners: RouteOwners;
  /** Set if the group has several load balancers: the numbers of those that exist, and a way to estimate routes' use. */
  several?: { found: number[]; estimate(routes: Route[]): Promise<Estimates> };
  /** Makes the load balancer serve the definition. It writes nothing if nothing differs. */
  apply(definition: Definition): Promise<Outcome>;
}

/**
 * Serves the groups of one kind. A method that throws is tried again with backoff, and must not have deleted anything
 * on a guess.
 */
export interface Target {
  /**
   * Reads the load balancer, and writes nothing. With `resync` the target trusts no cache, so that it finds drift.
   * `isAwaited` tells whether a change to the group is waiting for this reconcile to end.
   */
  observe(group: Group, options: { resync: boolean; isAwaited?: () => boolean }): Promise<Observation>;
  /** Brings the endpoints behind the last applied definition up to date. It may run while an apply does. */
  syncEndpoints(group: Group): Promise<void>;
  /** The fields of the group's status that the target knows even after a failed reconcile. */
  statusOf?(group: Group): Pick<GroupStatus, 'aws'>;
  /**
   * Deletes all that this install made for the group. Gives false if that is not finished, and is then called again
   * soon.
   */
  remove(group: Group): Promise<boolean>;
}

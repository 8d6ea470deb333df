// The names and tags that Braid gives its AWS resources. They are a stored format: installs find their resources by
// them.
//
// A resource has one holder tag for each install that uses it, with the key `ingressbraid.io/holder/CLUSTER/INSTANCE`.
// Only a shared ALB's resources have several holders.
import type { Owner } from '../../core/target/target.ts';
import { listOf } from '../../group/problems.ts';
import { digest, routeId } from '../../routing/digest.ts';
import { type Backend, keyOf, type Route } from '../../routing/route.ts';
import type { AlbGroup } from './settings.ts';

export type Tags = Record<string, string>;

/** The entries of `desired` that `live` lacks, or has with another value. */
export const changedTags = (desired: Tags, live: Tags): Tags =>
  Object.fromEntries(Object.entries(desired).filter(([key, value]) => live[key] !== value));

/** Every name that Braid derives starts with this. */
export const NAME_PREFIX = 'braid-';

export const TAG_PREFIX = 'ingressbraid.io/';
const HOLDER_PREFIX = `${TAG_PREFIX}holder/`;
export const GROUP_TAG = `${TAG_PREFIX}group`;
export const SERVICE_TAG = `${TAG_PREFIX}service`;
const ROUTE_TAG = `${TAG_PREFIX}route`;
/** A holder tag's value is `key=value` fields with spaces between them. */
const HOLDER_VALUE = 'v=1';

/** One group of one install, with the name of its load balancer. */
export interface Scope extends Owner {
  group: string;
  loadBalancer: string;
  /** Set for each of a group's load balancers but the first. */
  isFurther?: true;
  /** Set for an existing ALB, whose own tags cannot say which cluster of this name has the group. */
  clusterUid?: string;
}

/** Only the first of a group's load balancers takes its name from the spec. */
export function scopeOf({ cluster, instance }: Owner, { metadata, spec }: AlbGroup, number = 1): Scope {
  const readable = metadata.name.slice(0, 13).replaceAll('.', '-').replace(/-+$/, '');
  const nameFrom = (...parts: (string | number)[]) => `${NAME_PREFIX}${readable}-${digest(JSON.stringify(parts), 12)}`;
  const scope = { cluster, instance, group: metadata.name };
  return number === 1
    ? { ...scope, loadBalancer: spec.alb?.name ?? nameFrom(cluster, instance, metadata.name) }
    : { ...scope, loadBalancer: nameFrom(cluster, instance, metadata.name, number), isFurther: true };
}

const scopeDigest = ({ cluster, instance, group, loadBalancer }: Scope, length: number): string =>
  digest(JSON.stringify([cluster, instance, group, loadBalancer]), length);
/** An install's name among a resource's holders. */
export const holderOf = ({ cluster, instance }: Owner): string => `${cluster}/${instance}`;

/** Whether the install's names can go into a tag key. EC2 allows 127 characters, and a slash would be ambiguous. */
export const fitsInTags = (owner: Owner): boolean =>
  /^[-\w.]+\/[-\w.]+$/.test(holderOf(owner)) && ownHolderKey(owner).length <= 127;

export const securityGroupName = (scope: Scope): string => `${NAME_PREFIX}${scopeDigest(scope, 20)}`;

/** AWS cannot list target groups by tag, so one that no rule uses is found by how its name starts. */
export const targetGroupPrefix = (scope: Scope): string => `${NAME_PREFIX}${scopeDigest(scope, 8)}-`;

export const targetGroupName = (scope: Scope, vpcId: string, backend: Backend): string =>
  targetGroupPrefix(scope) + digest(JSON.stringify([vpcId, backend.key]), 17);

export const clusterTag = (cluster: string): string => `kubernetes.io/cluster/${cluster}`;

/** Advice for resources that are tagged only for other clusters, or '' if none is. The text ends with no full stop. */
export function otherClustersHint(eksCluster: string, tagSets: Tags[]): string {
  const keys = tagSets.flatMap((tags) => (clusterTag(eksCluster) in tags ? [] : Object.keys(tags)));
  const names = keys.filter((key) => key.startsWith(clusterTag(''))).map((key) => key.slice(clusterTag('').length));
  if (names.length === 0) return '';
  return `Some are tagged for the cluster ${listOf([...new Set(names)].toSorted())}: if that is this one's name in EKS, give it with --eks-cluster-name`;
}

/** The tags of a resource that several installs may hold: a listener, a rule or a security-group rule. A security group has them too. */
export const holderTags = (scope: Scope): Tags => ({
  [GROUP_TAG]: scope.group,
  [ownHolderKey(scope)]: scope.clusterUid ? `${HOLDER_VALUE} id=${scope.clusterUid}` : HOLDER_VALUE,
});

/**
 * The tags of a load balancer or a target group. The cluster tag shows whose they are if they outlive the cluster.
 * The load balancer's security group must not have it: Karpenter selects the security groups of new nodes by that tag.
 */
export const resourceTags = (scope: Scope): Tags => ({ ...holderTags(scope), [clusterTag(scope.cluster)]: 'owned' });

export const targetGroupTags = (scope: Scope, { namespace, service, port }: Backend): Tags => ({
  ...resourceTags(scope),
  [SERVICE_TAG]: `${namespace}/${service}:${port}`,
});

/** What a rule's tags record: the id of its route, and the fragment that has that route. */
export interface RuleRecord {
  route: string;
  /** The fragment's `namespace/name`. */
  fragment: string;
}

/**
 * Identifies one fragment's route. The route id alone does not: two fragments can have one match on different
 * listeners.
 */
export const ownerKey = ({ route, fragment }: RuleRecord): string => `${route} ${fragment}`;

export const ownerKeyOf = (route: Route): string => ownerKey({ route: routeId(route), fragment: keyOf(route) });

// Each holder records its own fragment. That takes two tags, because a namespace and a name may not fit in one value.
const namespaceTag = (scope: Scope): string => `${TAG_PREFIX}ns/${holderOf(scope)}`;
const nameTag = (scope: Scope): string => `${TAG_PREFIX}name/${holderOf(scope)}`;

export function ruleTags(scope: Scope, { route, fragment }: RuleRecord): Tags {
  const [namespace = '', name = ''] = fragment.split('/');
  return { ...holderTags(scope), [ROUTE_TAG]: route, [namespaceTag(scope)]: namespace, [nameTag(scope)]: name };
}

export const recordOf = (scope: Scope, tags: Tags): RuleRecord => ({
  route: tags[ROUTE_TAG] ?? '',
  fragment: `${tags[namespaceTag(scope)] ?? ''}/${tags[nameTag(scope)] ?? ''}`,
});

export const holderKey = (holder: string): string => HOLDER_PREFIX + holder;
export const ownHolderKey = (owner: Owner): string => holderKey(holderOf(owner));

/** Whether this install holds the resource that has these tags, alone or with others. */
export const holds = (owner: Owner, tags: Tags): boolean => ownHolderKey(owner) in tags;

/** Whether some install of Braid made the resource for a group of this name. */
export const isOfGroup = (scope: Scope, tags: Tags): boolean => tags[GROUP_TAG] === scope.group;

export const holdersOf = (tags: Tags): string[] =>
  Object.keys(tags).flatMap((key) => (key.startsWith(HOLDER_PREFIX) ? [key.slice(HOLDER_PREFIX.length)] : []));

/** Whether the resource is this group's, and this install is its only holder. Braid deletes no other resource. */
export const isOurs = (scope: Scope, tags: Tags): boolean =>
  isOfGroup(scope, tags) && holdersOf(tags).join() === holderOf(scope);

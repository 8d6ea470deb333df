// The verdict on one create or update of a tenant's object: whether it may be stored, and what its author is told.
// The validating webhook and `braid check` both ask for it.
import type { Problem } from '../../group/problems.ts';
import { keyOf, type RouteClaim } from '../../routing/route.ts';
import type { Cluster } from '../cluster.ts';
import type { GroupIndex } from '../group-index.ts';
import type { SourceObject } from '../source.ts';
import { type FragmentReview, reviewFragment, type Verdict } from './fragment-review.ts';
import { otherGroupsFor, pointingTo, suggestsOtherGroup } from './other-group.ts';
import type { Certificates } from './tls.ts';

export type { Verdict };

export interface Review<T extends SourceObject = SourceObject> {
  object: T;
  /** The object that an update replaces. */
  stored?: T;
  /** The routes in the object's group that have been admitted, but that the cluster may not show yet. */
  claims?: readonly RouteClaim[];
  /** The certificates that are known. Two Secrets whose certificates are not known are compared by name. */
  certificates?: Certificates;
}

/** The verdict on an object that is not this install's. */
export const NOT_JUDGED: Verdict = { allowed: true, problems: [], warnings: [], claim: [], holders: [] };

/** An object with no group is refused, unless it is an update of one that had none either, and asks for nothing new. */
function verdictWithoutGroup(cluster: Cluster, { object, stored }: Review, problem: Problem): Verdict {
  const { source } = cluster;
  const hadNoGroup = stored !== undefined && source.membership(cluster, stored, stored)?.problem !== undefined;
  const allowed = hadNoGroup && source.asksNothingNew(object, stored);
  return { allowed, problems: allowed ? [] : [problem], warnings: allowed ? [problem] : [], claim: [], holders: [] };
}

/** Makes a refusal name another group, if one would admit the object. The first group's warnings are then dropped. */
function withOtherGroup(cluster: Cluster, object: SourceObject, own: FragmentReview, refusal: Verdict): Verdict {
  const { groupIndex, fragment, certificates } = own;
  const admits = (other: GroupIndex): boolean => {
    const there = cluster.source.read(object, other.policy, cluster);
    const review = { groupIndex: other, fragment: there, before: undefined, claims: [], certificates };
    return reviewFragment(cluster, review).allowed;
  };
  const other = otherGroupsFor(cluster, groupIndex.policy.group, fragment).find(admits)?.policy;
  if (!other) return refusal;
  return { ...refusal, problems: refusal.problems.map((each) => pointingTo(other, fragment, each)), warnings: [] };
}

/**
 * Decides whether an object may be stored, and changes nothing. The cost does not grow with the group, except that a
 * new certificate is compared with all the others on its host.
 */
export function verdict<T extends SourceObject>(cluster: Cluster<T>, review: Review<T>): Verdict {
  const { source } = cluster;
  const { object, stored, claims = [], certificates = new Map<string, string>() } = review;
  const membership = source.membership(cluster, object, stored);
  if (!membership) return NOT_JUDGED;
  const { groupIndex } = membership;
  if (!groupIndex) return verdictWithoutGroup(cluster, review, membership.problem);

  const staysInGroup = stored && source.membership(cluster, stored, stored)?.groupIndex === groupIndex;
  const fragment = source.read(object, groupIndex.policy, cluster, membership.lostName);
  const fragmentReview = {
    groupIndex,
    fragment,
    certificates,
    before: staysInGroup ? source.read(stored, groupIndex.policy, cluster) : undefined,
    // An earlier claim by this object is either in the stored object already, or is replaced by this one.
    claims: claims.filter((claim) => keyOf(claim) !== fragment.key),
  };
  const result = reviewFragment(cluster, fragmentReview);
  if (fragment.isShadowed) {
    const warnings = [...result.problems, ...result.warnings];
    return {
      ...result,
      allowed: true,
      shadowed: true,
      problems: [],
      warnings,
      claim: [],
      holders: [],
      secrets: undefined,
    };
  }
  return suggestsOtherGroup(result.problems) ? withOtherGroup(cluster, object, fragmentReview, result) : result;
}

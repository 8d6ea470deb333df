// The verdict of admission-only groups on a write to an object that another controller serves.
import { dedupeProblems } from '../../group/problems.ts';
import { keyOf } from '../../routing/route.ts';
import type { Cluster } from '../cluster.ts';
import type { SourceObject } from '../source.ts';
import { reviewFragment } from './fragment-review.ts';
import { NOT_JUDGED, type Review, type Verdict } from './verdict.ts';

/** The names of the admission-only groups that cover the object, in order. */
export const groupsCovering = ({ covered }: Cluster, object: SourceObject): string[] =>
  covered
    .groups()
    .filter(({ policy }) => covered.read(object, policy))
    .map(({ policy }) => policy.group.metadata.name);

/** One group's verdict. It has no `group` if that group does not cover the object. */
export function coveredVerdict(cluster: Cluster, group: string, review: Review): Verdict {
  const { object, stored, claims = [], certificates = new Map<string, string>() } = review;
  const groupIndex = cluster.groupIndexes().get(group);
  const fragment = groupIndex && cluster.covered.read(object, groupIndex.policy);
  if (!fragment) return NOT_JUDGED;
  return reviewFragment(cluster, {
    groupIndex,
    fragment,
    certificates,
    before: stored && cluster.covered.read(stored, groupIndex.policy),
    claims: claims.filter((claim) => keyOf(claim) !== fragment.key),
  });
}

/** Joins several groups' verdicts on one write. The result has the name of the first that refuses, or else of the first. */
export function joinVerdicts(verdicts: Verdict[]): Verdict {
  const judged = verdicts.filter(({ allowed, group }) => !allowed || group !== undefined);
  const first = judged.find(({ allowed }) => !allowed) ?? judged[0] ?? NOT_JUDGED;
  if (judged.length < 2) return first;
  return {
    ...first,
    problems: dedupeProblems(judged.flatMap(({ problems }) => problems)),
    warnings: dedupeProblems(judged.flatMap(({ warnings }) => warnings)),
    holders: [...new Set(judged.flatMap(({ holders }) => holders))],
  };
}

/** The verdict of every admission-only group, with no claims in flight. */
export const allCoveredVerdicts = (cluster: Cluster, review: Review): Verdict[] =>
  cluster.covered.groups().map(({ policy }) => coveredVerdict(cluster, policy.group.metadata.name, review));

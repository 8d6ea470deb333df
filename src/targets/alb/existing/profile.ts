// What differs in the profile of a group whose ALB somebody else owns.
import { isDeepStrictEqual } from 'node:util';
import { describeGroup } from '../../../core/messages.ts';
import type { Exposure, GroupFinding, Limit } from '../../../core/profile.ts';
import { clash, groupWarning } from '../../../core/verdict/group-clashes.ts';
import { problem } from '../../../group/problems.ts';
import type { ListenerSpec } from '../listeners.ts';
import { type AlbGroup, albSettingsOf, hasDefaultListeners } from '../settings.ts';

const RANGE_FIELD = 'spec.alb.existing.priorities';

/** The resource that stands for the group's range of priorities on one listener. */
export const prioritiesOn = (port: number): string => `priorities:${port}`;

/** The listeners, each with the limit that the range sets. Empty unless the range is shorter than the ALB's quota of rules. */
export function priorityLimitsOf(group: AlbGroup): (ListenerSpec & { limit: Limit })[] {
  const { existing, limits, listeners } = albSettingsOf(group);
  const size = existing ? existing.priorities.to - existing.priorities.from + 1 : Infinity;
  if (size >= limits.rules) return [];
  return listeners.map((listener) => ({
    ...listener,
    limit: { limit: size, spare: 1, noun: `priorities on port ${listener.port}`, remedy: `widen ${RANGE_FIELD}` },
  }));
}

/** Until the ALB has been read its scheme is unknown, and so it counts as public. */
export const exposureOfExisting = ({ status }: AlbGroup): Exposure => ({
  scheme: status?.existing?.scheme,
  filters: ["the existing ALB's security groups, web ACL and own rules"],
  guards: [],
});

export function checkExisting({ spec: { alb } }: AlbGroup): GroupFinding[] {
  if (!alb || hasDefaultListeners(alb)) return [];
  const message =
    "an existing ALB's listeners are read from AWS, and never changed. This list stands in for them only until then, and for commands that have no cluster.";
  return [groupWarning(problem('IgnoredAnnotation', 'spec.alb.listeners', message))];
}

/** Reports two groups that would write rules to the same priorities of one ALB. */
export function overlappingRanges(group: AlbGroup, other: AlbGroup): GroupFinding[] {
  const [own, theirs] = [group, other].map(({ spec }) => spec.alb?.existing);
  if (!own || !theirs) return [];
  const arn = own.arn ?? group.status?.existing?.arn;
  const hasSameArn = arn !== undefined && arn === (theirs.arn ?? other.status?.existing?.arn);
  const hasSameTags =
    own.tags !== undefined &&
    isDeepStrictEqual(own.tags, theirs.tags) &&
    group.spec.alb?.roleArn === other.spec.alb?.roleArn;
  const { from, to } = theirs.priorities;
  if (!(hasSameArn || hasSameTags) || own.priorities.from > to || own.priorities.to < from) return [];
  const message = `${describeGroup(other)} has the priorities ${from} to ${to} of the same ALB. Choose a range that does not overlap those.`;
  return [clash(other, 'priorities', RANGE_FIELD, message)];
}

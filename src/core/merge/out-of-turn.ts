import { problem } from '../../group/problems.ts';
import { keyOf, UNAVAILABLE } from '../../routing/route.ts';
import type { CloseRoute } from '../../routing/serving-order.ts';
import { describeRoute } from '../messages.ts';
import type { Candidate } from './candidates.ts';

/** Makes a route answer 503 where it cannot be put behind a guarded regular expression of its namespace, and tells its owner. */
export const closeOutOfTurn =
  (candidates: Candidate[]): CloseRoute =>
  (route, guarded) => {
    const closed = { ...route, action: UNAVAILABLE };
    const candidate = candidates.find(({ chosen }) => chosen === route);
    if (!candidate) return closed;
    const message = `${describeRoute(route)} answers 503, since it would get requests of ${describeRoute(guarded)} of Ingress ${keyOf(guarded)} without their guard. nginx tries that first, but Braid cannot, because another namespace's route lies between the two. Give this route the same guard, or begin that path as this one begins.`;
    candidate.problems.push(problem('ClosedForGuard', route.field, message));
    return (candidate.chosen = closed);
  };

// Lists the problems of shadowed Ingresses in their group's status, because Braid writes nothing to those Ingresses.
import type { MergedFragment } from '../core/merge/merge.ts';
import type { Outcome } from '../core/target/target.ts';
import type { Group } from '../group/group.ts';
import { dedupeProblems, shorten } from '../group/problems.ts';
import type { GroupStatus } from '../group/status.ts';
import { compareText } from '../routing/precedence.ts';

const MAX_PROBLEMS = 100;
/** This keeps one Ingress's problems from crowding out those of the others. */
const MAX_PROBLEMS_PER_INGRESS = 5;
const MAX_MESSAGE_LENGTH = 600;

/** The value of `status.shadowed`. */
export function shadowStatus(group: Group, fragments: MergedFragment[], outcome: Outcome): GroupStatus['shadowed'] {
  if (group.spec.shadowClass === undefined) return undefined;
  const shadowed = fragments.filter((fragment) => fragment.shadowed);
  const problemsByKey = new Map(shadowed.map(({ key, problems }) => [key, [...problems]]));
  for (const { fragment, problem } of outcome.problems) problemsByKey.get(fragment)?.push(problem);
  const byIngress = Array.from(problemsByKey, ([fragment, problems]) =>
    dedupeProblems(problems)
      .map(({ code, field, message }) => ({ fragment, code, field, message: shorten(message, MAX_MESSAGE_LENGTH) }))
      .toSorted((a, b) => compareText(a.field, b.field) || compareText(a.message, b.message)),
  );
  const problems = byIngress.flatMap((own) => own.slice(0, MAX_PROBLEMS_PER_INGRESS)).slice(0, MAX_PROBLEMS);
  return { fragments: problemsByKey.size, problems, moreProblems: byIngress.flat().length - problems.length };
}

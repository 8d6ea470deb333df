// Says for each Ingress of an imported group whether it is served the same, differs, or cannot move.
import { Multimap } from '../../core/multimap.ts';
import { listOf } from '../../group/problems.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { keyOf } from '../../routing/route.ts';
import type { Note } from './draft.ts';

/** A note in a word or two: the name of its annotation, or else its field or its URL. */
const subjectOf = ({ field, url, code }: Note): string =>
  /([^/[]+)\]$/.exec(field?.startsWith('metadata.') ? field : '')?.[1] ?? field ?? url ?? code ?? '';

function outcomeOf(ingress: string, reasons: Note[]): Note {
  const refusals = reasons.filter(({ kind }) => kind === 'refused');
  const subjects = listOf([...new Set((refusals.length > 0 ? refusals : reasons).map(subjectOf))]);
  if (refusals.length > 0)
    return { kind: 'ingress', ingress, outcome: 'cannot move', message: `cannot move, because of ${subjects}.` };
  if (reasons.length > 0) return { kind: 'ingress', ingress, outcome: 'differs', message: `differs in ${subjects}.` };
  return { kind: 'ingress', ingress, outcome: 'same', message: 'the same.' };
}

/** Adds each member's outcome to the notes, and puts those that give its reasons after it. */
export function withOutcomes(members: Ingress[], notes: Note[]): Note[] {
  const isReason = ({ kind, ingress }: Note): boolean =>
    ingress !== undefined && (kind === 'refused' || kind === 'warning');
  const reasons = new Multimap<Note>();
  for (const note of notes) {
    const concerned = isReason(note) ? [note.ingress] : [note.before?.ingress, note.after?.ingress];
    for (const ingress of concerned) if (ingress) reasons.add(ingress, note);
  }
  const ofMembers = members.flatMap(({ metadata }) => {
    const own = reasons.get(keyOf(metadata));
    return [outcomeOf(keyOf(metadata), own), ...own.filter(isReason)];
  });
  return [...notes.filter((note) => !isReason(note)), ...ofMembers];
}

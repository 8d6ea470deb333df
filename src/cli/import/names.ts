// Names the groups that `braid import` proposes, so that each can be applied beside the IngressGroups that exist.
import type { Group } from '../../group/group.ts';
import { describeImmutableChange, groupSchema, targetKindOf } from '../../registry.ts';
import { freeName } from '../inferred-groups.ts';
import type { Draft, Note } from './draft.ts';

/** Returns a function that gives each of the drafts a valid name of its own. `existing` is by name. */
export function createNamer(drafts: Draft[], existing: ReadonlyMap<string, Group>): (draft: Draft) => string {
  // A group's name wins over an alias, so no group may take a name by which another's members know theirs.
  const taken = new Set(drafts.flatMap(({ alias }) => alias ?? []));
  const isOwnAlias = (draft: Draft): boolean =>
    draft.name === draft.alias &&
    !drafts.some((other) => other !== draft && other.alias === draft.alias) &&
    groupSchema.shape.metadata.shape.name.safeParse(draft.name).success;
  return (draft) => {
    const target = draft.spec.alb ? 'alb' : 'ingress';
    // A group cannot change its kind of target, so the draft could not be applied over a group of another kind.
    function hasOtherTarget(name: string): boolean {
      const group = existing.get(name);
      return group !== undefined && targetKindOf(group).key !== target;
    }
    const longName = `${draft.name}-${target}`;
    const wasRenamedBefore =
      !existing.has(draft.name) &&
      existing.has(longName) &&
      existing.get(longName)?.spec.shadowClass === draft.spec.shadowClass;
    const wanted = hasOtherTarget(draft.name) || wasRenamedBefore ? longName : draft.name;
    if (wanted === draft.name && isOwnAlias(draft)) return wanted;
    let name = freeName(wanted, taken);
    while (hasOtherTarget(name)) name = freeName(wanted, taken);
    return name;
  };
}

/** Says why the group lacks the draft's name, and what applying it would do to an IngressGroup of its own name. */
export function notesOnName(draft: Draft, group: Group, existing: ReadonlyMap<string, Group>): Note[] {
  const notes: Note[] = [];
  const { name } = group.metadata;
  if (name !== draft.name && existing.has(draft.name))
    notes.push({
      kind: 'source',
      message: `it is named ${name}, because the IngressGroup ${draft.name} exists, and stays.`,
    });
  const namesake = existing.get(name);
  if (!namesake) return notes;
  const refusal = describeImmutableChange(namesake, group);
  const effect = refusal
    ? `its ${refusal}. Rename this one, or give it that group's value`
    : 'applying this changes it';
  return [...notes, { kind: 'action', message: `an IngressGroup of this name exists, and ${effect}.` }];
}

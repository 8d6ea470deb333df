// Names the groups that `braid import` proposes, so that each can be applied beside the IngressGroups that exist.
import type { Group } from '../../group/group.ts';
import { groupSchema, targetKindOf } from '../../registry.ts';
import { freeName } from '../inferred-groups.ts';
import type { Draft, Note } from './draft.ts';

const targetKeyOf = ({ spec }: Draft): string => (spec.alb ? 'alb' : 'ingress');

/** Returns a function that gives each of the drafts a valid name of its own. */
export function createNamer(drafts: Draft[], existing: Group[]): (draft: Draft) => string {
  // A group's name wins over an alias, so no group may take a name by which another's members know theirs.
  const taken = new Set(drafts.flatMap(({ alias }) => alias ?? []));
  const targetKeys = new Map(existing.map((group) => [group.metadata.name, targetKindOf(group).key]));
  return (draft) => {
    const isKnownByName =
      draft.name === draft.alias && !drafts.some((other) => other !== draft && other.alias === draft.alias);
    if (isKnownByName && groupSchema.shape.metadata.shape.name.safeParse(draft.name).success) return draft.name;
    // A group cannot change its kind of target, so the draft could not be applied over a group of another kind.
    const key = targetKeyOf(draft);
    const hasOtherTarget = (name: string): boolean => (targetKeys.get(name) ?? key) !== key;
    const wanted = hasOtherTarget(draft.name) ? `${draft.name}-${key}` : draft.name;
    let name = freeName(wanted, taken);
    while (hasOtherTarget(name)) name = freeName(wanted, taken);
    return name;
  };
}

/** Says what applying the group would do to an IngressGroup of its name, if there is one. */
export function notesOnName(group: Group, existing: Group[]): Note[] {
  const namesake = existing.find(({ metadata }) => metadata.name === group.metadata.name);
  if (!namesake) return [];
  const [from, to] = [namesake, group].map((each) => targetKindOf(each).key);
  const message =
    from === to
      ? 'an IngressGroup of this name exists, and applying this changes it.'
      : `an IngressGroup of this name exists with spec.${from}, and cannot change to spec.${to}. The Ingresses know their group by this name, so that one must go before you apply this.`;
  return [{ kind: 'action', message }];
}

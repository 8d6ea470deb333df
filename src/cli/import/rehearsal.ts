// Tries out an imported group on the Ingresses that it was drafted from.
import { CLASS_ANNOTATION } from '../../annotations/keys.ts';
import { merge } from '../../core/merge/merge.ts';
import type { Group } from '../../group/group.ts';
import { GROUP_LABEL } from '../../group/keys.ts';
import { keyOf } from '../../routing/route.ts';
import { type Admission, admitAll, type ObjectResult } from '../admit.ts';
import type { Draft, Note } from './draft.ts';
import type { Inventory } from './inventory.ts';

/** Judges the draft's Ingresses as they will be once they name the group and have the class, which is Braid's unless given. */
export function admitMoved(
  { namespaces, services }: Inventory,
  draft: Draft,
  group: Group,
  ingressClassName = group.spec.ingressClassName,
): Admission {
  const ingresses = draft.members.map(({ metadata, spec }) => {
    const { [CLASS_ANNOTATION]: _oldClass, ...kept } = metadata.annotations;
    const annotations = { ...kept, [GROUP_LABEL]: group.metadata.name };
    const ingress = {
      status: undefined,
      metadata: { ...metadata, annotations },
      spec: { ...spec, ingressClassName },
    };
    return { ingress, placeOf: () => ({ file: keyOf(metadata) }) };
  });
  const usedNamespaces = new Set(draft.members.map(({ metadata }) => metadata.namespace));
  // Without the Namespaces their labels are not known, so the selector would refuse every Ingress.
  const spec = namespaces.length > 0 ? group.spec : { ...group.spec, namespaceSelector: undefined };
  return admitAll({
    groups: [{ ...group, spec }],
    namespaces: namespaces.filter(({ metadata }) => usedNamespaces.has(metadata.name)),
    services: services.filter(({ metadata }) => usedNamespaces.has(metadata.namespace)),
    ingresses,
    certificates: new Map(),
  });
}

/**
 * Nothing is refused in the shadowed class, so a guarded route that cannot move is merged too. Another Ingress may then have to
 * answer 503 for that guard's sake, and gets a warning here. `moved` holds the verdicts under Braid's class.
 */
export function closedInShadow(inventory: Inventory, draft: Draft, group: Group, moved: ObjectResult[]): Note[] {
  const { shadowClass } = group.spec;
  const refused = new Set(moved.filter(({ allowed }) => !allowed).map(({ object }) => keyOf(object.metadata)));
  if (!shadowClass || refused.size === 0) return [];
  const { cluster } = admitMoved(inventory, draft, group, shadowClass);
  return merge(cluster, group.metadata.name, new Map())
    .fragments.filter(({ key }) => !refused.has(key))
    .flatMap(({ key, problems }) =>
      problems
        .filter(({ code }) => code === 'ClosedForGuard')
        .map((each): Note => ({ kind: 'warning', ingress: key, ...each })),
    );
}

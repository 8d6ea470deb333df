// Turns the importers' drafts into valid IngressGroups, with notes on what would change under them.
import { isDeepStrictEqual } from 'node:util';
import { MERGE } from '../../annotations/keys.ts';
import { groupVerdict } from '../../core/verdict/group-verdict.ts';
import type { Group } from '../../group/group.ts';
import { API_GROUP, API_VERSION, GROUP_LABEL, OUTPUT_LABEL } from '../../group/keys.ts';
import { pluralize, formatProblem, listOf } from '../../group/problems.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { groupSchema, groupSpec, profileOf } from '../../registry.ts';
import { compareText } from '../../routing/precedence.ts';
import { keyOf } from '../../routing/route.ts';
import { classOf, namedGroup } from '../../sources/ingress/membership.ts';
import type { Admission, ObjectResult } from '../admit.ts';
import { isMapping } from '../input/documents.ts';
import { changedRequests } from './changed-requests.ts';
import type { Draft, Note } from './draft.ts';
import { gkeDrafts, hasStaticAddress } from './gke.ts';
import { mergeDrafts } from './ingress-merge.ts';
import { type Inventory, configKeyOf } from './inventory.ts';
import { isLbc, lbcDrafts } from './lbc.ts';
import { createNamer, notesOnName } from './names.ts';
import { countConflicts, hostsHeldElsewhere, strictestSharing } from './sharing.ts';
import { hasZalandoKeys, zalandoDrafts } from './zalando.ts';
import { merge } from '../../core/merge/merge.ts';
import { nginxDrafts, nginxTest } from './nginx.ts';
import { withOutcomes } from './outcomes.ts';
import { closedInShadow } from './rehearsal.ts';
import { MAX_BALANCERS } from '../../targets/alb/settings.ts';

export interface Proposal {
  groups: { apiVersion: string; kind: string; metadata: { name: string }; spec: Record<string, unknown> }[];
  notes: Note[];
}

const keysOf = (ingresses: Ingress[]): string =>
  listOf(
    ingresses.map(({ metadata }) => keyOf(metadata)),
    20,
  );

function draftsOf(inventory: Inventory, notes: Note[]): Draft[] {
  let rest = inventory.ingresses
    .filter(({ metadata }) => !(`${MERGE}result` in metadata.annotations || OUTPUT_LABEL in metadata.labels))
    .filter((ingress) => classOf(ingress) !== 'braid')
    .toSorted((a, b) => compareText(keyOf(a.metadata), keyOf(b.metadata)));
  function take(test: (ingress: Ingress) => unknown): Ingress[] {
    const taken = new Set(rest.filter(test));
    rest = rest.filter((ingress) => !taken.has(ingress));
    return [...taken];
  }
  const drafts = [
    ...mergeDrafts(inventory, take(configKeyOf), notes),
    ...lbcDrafts(
      inventory,
      take((ingress) => isLbc(inventory, ingress)),
    ),
    ...nginxDrafts(inventory, take(nginxTest(inventory))),
    ...gkeDrafts(take(hasStaticAddress)),
  ];
  // zalando's controller needs no annotation, so one Ingress that has some shows that its whole class is that
  // controller's.
  const classes = new Set(rest.filter(hasZalandoKeys).map(classOf));
  drafts.push(...zalandoDrafts(take((ingress) => classes.has(classOf(ingress)))));
  if (rest.length > 0)
    notes.push({ kind: 'skipped', message: `not of a controller that can be imported: ${keysOf(rest)}.` });
  return drafts;
}

/** Drops each field of the spec, and of its target, without which the group is the same. */
function withoutDefaults(written: Record<string, unknown>): Record<string, unknown> {
  const meant = JSON.stringify(groupSpec.parse(written));
  const needed = (object: Record<string, unknown>, specWith: (part: object) => object) =>
    Object.fromEntries(
      Object.entries(object).filter(([key, value]) => {
        const without = JSON.stringify(groupSpec.safeParse(specWith({ ...object, [key]: undefined })).data ?? null);
        return value !== undefined && !isDeepStrictEqual(JSON.parse(without), JSON.parse(meant));
      }),
    );
  const { alb, ingress, ...policy } = needed(written, (spec) => spec);
  const [key, target] = alb ? ['alb', alb] : ['ingress', ingress];
  return { ...policy, [key]: isMapping(target) ? needed(target, (part) => ({ ...written, [key]: part })) : target };
}

function notesOn(inventory: Inventory, draft: Draft, group: Group, results: ObjectResult[]): Note[] {
  const { name } = group.metadata;
  const { sharing, shadowClass, reservations } = group.spec;
  const namesGroup = (member: Ingress): boolean => [name, draft.alias].includes(namedGroup(member)?.name ?? '');
  const unnamed = draft.members.filter((member) => draft.needsNaming !== false && !namesGroup(member));
  const clashes = countConflicts(results);
  const notes: (Note | false)[] = [
    { kind: 'source', message: `${draft.source}, with ${pluralize(draft.members.length, 'Ingress', 'Ingresses')}.` },
    ...notesOnName(draft, group, inventory.groups),
    {
      kind: 'sharing',
      sharing,
      message: `${sharing} is the strictest that admits ${clashes > 0 ? `the most; no setting admits the ${clashes} left` : 'the routes that are there'}.`,
    },
    reservations !== undefined && {
      kind: 'sharing',
      message:
        'each reservation is for a wildcard host or a rule with none, for a route that overlaps a route of another namespace, or for a host that another namespace serves in another group.',
    },
    {
      kind: 'sharing',
      message:
        'it admits only the namespaces and hosts that were seen. Widen namespaceSelector and hosts for new ones.',
    },
    ...draft.notes,
    ...unnamed.map(({ metadata }): Note => ({
      kind: 'action',
      ingress: keyOf(metadata),
      message: `it does not name the group. Add the annotation ${GROUP_LABEL}: ${name}, ${shadowClass ? 'or shadowClass passes it over' : 'when you give it the class braid'}.`,
    })),
    ...results.flatMap(({ object: ingress, problems, warnings }) => [
      ...problems.map((each): Note => ({ kind: 'refused', ingress: keyOf(ingress.metadata), ...each })),
      ...warnings.map((each): Note => ({ kind: 'warning', ingress: keyOf(ingress.metadata), ...each })),
    ]),
    ...closedInShadow(inventory, draft, group, results),
    ...changedRequests(draft, group),
  ];
  return withOutcomes(
    draft.members,
    notes.filter((note) => note !== false),
  ).map((note) => ({ group: name, ...note }));
}

/** Replaces a draft's `maxBalancers` with the number that its routes fill, and one more to grow into once they need two. */
function withEnoughBalancers(spec: Draft['spec'], name: string, { cluster }: Admission): Draft['spec'] {
  if (!isMapping(spec.alb) || spec.alb.maxBalancers === undefined) return spec;
  const used = merge(cluster, name, new Map()).status.balancers?.length ?? 1;
  return { ...spec, alb: { ...spec.alb, maxBalancers: used > 1 ? Math.min(used + 1, MAX_BALANCERS) : undefined } };
}

export function propose(inventory: Inventory): Proposal {
  const proposal: Proposal = { groups: [], notes: [] };
  const drafts = draftsOf(inventory, proposal.notes);
  const nameFor = createNamer(drafts, inventory.groups);
  const groups: Group[] = [];
  const heldElsewhere = hostsHeldElsewhere(drafts);
  for (const draft of drafts) {
    const name = nameFor(draft);
    const spec = { aliases: draft.alias && draft.alias !== name ? [draft.alias] : undefined, ...draft.spec };
    const { data: group, error } = groupSchema.safeParse({ metadata: { name }, spec });
    const reasons = group
      ? groupVerdict({ group, groups, profileOf }).problems.map(formatProblem)
      : error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
    if (!group || reasons.length > 0) {
      const faults = listOf(reasons);
      proposal.notes.push({
        kind: 'skipped',
        message: `${draft.source} gives no valid group (${faults}). Left out: ${keysOf(draft.members)}.`,
      });
      continue;
    }
    groups.push(group);
    const { admission, ...policy } = strictestSharing(inventory, draft, group, heldElsewhere(draft));
    proposal.groups.push({
      apiVersion: `${API_GROUP}/${API_VERSION}`,
      kind: 'IngressGroup',
      metadata: { name },
      spec: withoutDefaults({ ...withEnoughBalancers(spec, name, admission), ...policy }),
    });
    for (const note of notesOn(inventory, draft, { ...group, spec: { ...group.spec, ...policy } }, admission.results))
      proposal.notes.push(note);
  }
  return proposal;
}

// Decides which group an Ingress belongs to: by an annotation that names it, by its group label, or as the only choice.
import { CLASS_ANNOTATION, NAMING_ANNOTATIONS, annotationField } from '../../annotations/keys.ts';
import { nearest } from '../../annotations/nearest.ts';
import type { Group } from '../../group/group.ts';
import type { GroupIndex } from '../../core/group-index.ts';
import { type Problem, listOf, problem, quote } from '../../group/problems.ts';
import { describeSelector, selects } from '../../group/selector.ts';
import { writtenRoutes, isChallenge } from './written-routes.ts';
import { GROUP_LABEL, OUTPUT_LABEL } from '../../group/keys.ts';
import type { Ingress } from '../../kube/ingress.ts';
import type { Lister, Membership } from '../../core/source.ts';

export const classOf = ({
  metadata,
  spec,
}: Pick<Ingress, 'metadata'> & { spec: { ingressClassName?: string } }): string | undefined =>
  metadata.annotations[CLASS_ANNOTATION] || spec.ingressClassName;

/**
 * Whether the group only shadows this member: it still belongs to another controller, so Braid neither writes to it nor
 * refuses it.
 */
export const isShadowed = (group: Group, ingress: Ingress): boolean => classOf(ingress) !== group.spec.ingressClassName;

/** Returns the group that the Ingress's annotations name, if any. */
export function namedGroup({ metadata: { annotations } }: Ingress): { name: string; field: string } | undefined {
  const key = NAMING_ANNOTATIONS.find((each) => annotations[each]);
  return key === undefined ? undefined : { name: annotations[key] ?? '', field: annotationField(key) };
}

/** Returns the group in the Ingress's label. An update that drops the label keeps the stored one. */
function labelledGroup(ingress: Ingress, stored: Ingress | undefined): string | undefined {
  const now = ingress.metadata.labels[GROUP_LABEL];
  const before = stored?.metadata.labels[GROUP_LABEL];
  // The label that a removed annotation leaves behind is not a choice.
  const wasAnnotationRemoved = stored && namedGroup(stored) && !namedGroup(ingress);
  return wasAnnotationRemoved && (now ?? before) === before ? undefined : (now ?? before);
}

/** If the Ingress has nothing but ACME HTTP-01 challenges, as cert-manager's solver has, returns their host. */
export function solverHost(ingress: Ingress): string | undefined {
  if (!ingress.spec.rules[0]?.http?.paths[0]?.path.startsWith('/.well-known/')) return undefined;
  if (ingress.spec.defaultBackend) return undefined;
  const routes = writtenRoutes(ingress, 'exact', { problems: [], warnings: [] });
  return routes.every(({ match }) => isChallenge(match)) ? routes[0]?.match.host : undefined;
}

const groupNameOf = ({ policy }: GroupIndex): string => policy.group.metadata.name;

/** Picks the only group, else the only one that is not being deleted, else the only default. */
function pickGroup(groups: GroupIndex[]): GroupIndex | undefined {
  const staying = groups.filter(({ policy }) => !policy.group.metadata.deletionTimestamp);
  const defaults = staying.filter(({ policy }) => policy.group.spec.default);
  return [groups, staying, defaults].find((some) => some.length === 1)?.[0];
}

/** The problem of an Ingress that fits no group. `selecting` are the groups that select its namespace. */
function unknownGroup(ingress: Ingress, all: GroupIndex[], selecting: GroupIndex[], aliased: GroupIndex[]): Problem {
  const named = namedGroup(ingress);
  const { namespace } = ingress.metadata;
  const choices = selecting
    .filter(({ policy }) => !policy.group.metadata.deletionTimestamp)
    .map(groupNameOf)
    .toSorted();
  const wants = (each: GroupIndex): string =>
    `"${groupNameOf(each)}" wants ${describeSelector(each.policy.group.spec.namespaceSelector ?? {})}`;
  const whyNone =
    all.length > selecting.length
      ? ` by its labels (${listOf(
          all
            .filter((each) => !selecting.includes(each))
            .map(wants)
            .toSorted(),
        )}). Ask the platform team to label it`
      : '. Ask the platform team for one';
  const advice =
    choices.length > 0
      ? `Set the annotation ${GROUP_LABEL} to one of: ${listOf(choices, 10)}.`
      : `No IngressGroup of class ${quote(classOf(ingress) ?? '')} takes namespace "${namespace}"${whyNone}.`;
  const withAdvice = (text: string): Problem =>
    problem('UnknownGroup', named?.field ?? annotationField(GROUP_LABEL), `${text} ${advice}`);
  if (!named)
    return withAdvice(
      `this Ingress names no group${choices.length > 0 ? ', and several could take it, with no single default among them' : ''}.`,
    );
  if (aliased.length > 1) return withAdvice(`${quote(named.name)} is an alias of several groups.`);
  const meant = nearest(named.name, choices);
  return withAdvice(`there is no group ${quote(named.name)}.${meant ? ` Did you mean "${meant}"?` : ''}`);
}

/** False if this update changes the class, so that the label is that of the group that the Ingress is leaving. */
const keepsClass = (ingress: Ingress, stored: Ingress | undefined): boolean =>
  !stored || classOf(stored) === classOf(ingress);

const keepsGroup = (ingress: Ingress, stored: Ingress): boolean =>
  namedGroup(stored)?.name === namedGroup(ingress)?.name &&
  stored.metadata.labels[GROUP_LABEL] === (ingress.metadata.labels[GROUP_LABEL] ?? stored.metadata.labels[GROUP_LABEL]);

const lostAlias = (named: { name: string; field: string }, group: GroupIndex): Problem =>
  problem(
    'UnknownGroup',
    named.field,
    `this Ingress is in group "${groupNameOf(group)}", which does not have the alias ${quote(named.name)}. Set the annotation to "${groupNameOf(group)}", or to the name of another group.`,
  );

function lostGroup(label: string, selecting: GroupIndex[]): Problem {
  const choices = listOf(selecting.map(groupNameOf).toSorted(), 10);
  const move = choices ? `, or set the annotation ${GROUP_LABEL} to one of: ${choices}` : '';
  return problem(
    'UnknownGroup',
    `metadata.labels[${GROUP_LABEL}]`,
    `this Ingress belongs to group ${quote(label)}, which does not exist, and Braid does not move it to another by itself. Ask the platform team to create that group${move}.`,
  );
}

/**
 * Finds the group that shadows an Ingress of another controller. An annotation can name it, but not a label. Only with
 * the dialect nginx is a default group enough.
 */
function shadowingGroup(lister: Lister, ingress: Ingress): GroupIndex | undefined {
  const className = classOf(ingress);
  const named = namedGroup(ingress);
  // A merged Ingress may have the shadowed class and name a group, and must not be merged into itself.
  if (!className || OUTPUT_LABEL in ingress.metadata.labels) return undefined;
  if (lister.groupsOfClass(className)?.size) return undefined;
  const groups = [...lister.groupIndexes().values()].filter(
    ({ policy }) => policy.group.spec.shadowClass === className,
  );
  const direct = groups.find((each) => groupNameOf(each) === named?.name);
  if (direct) return direct;
  const aliased = groups.filter(({ policy: { group, profile } }) =>
    named ? group.spec.aliases?.includes(named.name) : group.spec.default && profile.dialect === 'nginx',
  );
  const labels = lister.labelsOf(ingress.metadata.namespace);
  const selecting = aliased.filter(({ policy }) => selects(policy.group.spec.namespaceSelector ?? {}, labels));
  // A shadowed Ingress has no label to keep it in its group. It joins even if no group selects its namespace, so that
  // it is reported and not dropped.
  return pickGroup(selecting.length > 0 ? selecting : aliased);
}

/**
 * Finds the Ingress's group, or the problem that it has none. Returns undefined if the Ingress is not Braid's. `stored`
 * is the object that an update replaces. For an Ingress that is already stored, it is that Ingress itself.
 */
export function membership(lister: Lister, ingress: Ingress, stored?: Ingress): Membership | undefined {
  if (!lister.watches(ingress.metadata.namespace)) return undefined;
  const shadowing = shadowingGroup(lister, ingress);
  if (shadowing) return { groupIndex: shadowing };
  const groups = lister.groupsOfClass(classOf(ingress) ?? '');
  if (!groups) return undefined;
  const named = namedGroup(ingress);
  // When the class changes, the group that shadowed it stands for the label that it never got.
  const shadowed = stored && shadowingGroup(lister, stored);
  const label = shadowed ? groupNameOf(shadowed) : labelledGroup(ingress, stored);
  const labelled = groups.get(label ?? '');
  const answersTo = ({ policy }: GroupIndex): boolean =>
    !named || policy.group.spec.aliases?.includes(named.name) === true;
  const direct = groups.get(named?.name ?? '') ?? (named ? undefined : labelled);
  if (direct) return { groupIndex: direct };

  const { namespace } = ingress.metadata;
  const labels = lister.labelsOf(namespace);
  const selecting = [...groups.values()].filter(({ policy }) =>
    selects(policy.group.spec.namespaceSelector ?? {}, labels),
  );
  // A fragment whose group has gone waits for it: another group may expose it to other clients.
  if (!named && label && !lister.groupIndexes().has(label) && keepsClass(ingress, stored)) {
    return { problem: lostGroup(label, selecting) };
  }
  const candidates = selecting.filter(answersTo);
  // An edit of aliases moves no stored fragment: its guards would go, and another group may be more exposed.
  if (named && labelled && !answersTo(labelled) && stored && keepsGroup(ingress, stored)) {
    return { groupIndex: labelled, lostName: lostAlias(named, labelled) };
  }
  // A stored fragment stays with the group whose alias it joined by, whatever selects its namespace now.
  const stays = labelled && answersTo(labelled) && (candidates.length === 0 || candidates.includes(labelled));
  const host = named ? undefined : solverHost(ingress);
  const serving = host === undefined ? [] : [...groups.values()].filter(({ usage }) => usage.serves(namespace, host));
  const groupIndex = (stays ? labelled : undefined) ?? pickForSolver(serving) ?? pickGroup(candidates);
  return groupIndex
    ? { groupIndex }
    : { problem: unknownGroup(ingress, [...groups.values()], selecting, named ? candidates : []) };
}

/**
 * Picks the group for an ACME solver. If several serve its host, the certificate authority can reach only a public one.
 */
function pickForSolver(serving: GroupIndex[]): GroupIndex | undefined {
  const reachable = serving.filter(({ policy }) => policy.profile.loadBalancer?.scheme !== 'internal');
  const best = reachable.length > 0 ? reachable : serving;
  return pickGroup(best) ?? best.toSorted((a, b) => (groupNameOf(a) < groupNameOf(b) ? -1 : 1))[0];
}

/** What the mutating webhook writes to the group label. */
export function groupLabelFor(lister: Lister, ingress: Ingress, stored?: Ingress): string | undefined {
  const groupIndex = membership(lister, ingress, stored)?.groupIndex;
  return groupIndex && !isShadowed(groupIndex.policy.group, ingress) ? groupNameOf(groupIndex) : undefined;
}

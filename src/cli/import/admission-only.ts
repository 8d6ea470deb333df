// `braid import --admission-only`: writes a group under `enforcement: Warn` for each load balancer that several objects can
// share, with a note on each conflict that it has today.
import type { Cluster } from '../../core/cluster.ts';
import { merge } from '../../core/merge/merge.ts';
import type { Group } from '../../group/group.ts';
import { API_GROUP, API_VERSION } from '../../group/keys.ts';
import { pluralize } from '../../group/problems.ts';
import { classOf } from '../../sources/ingress/membership.ts';
import { profileOf } from '../../registry.ts';
import { inferGroups, type InferenceInput, isBraidsOutput } from '../inferred-groups.ts';
import { type ClusterObjects, clusterOf } from '../live.ts';
import type { Note } from './draft.ts';
import { hostsUsedBy, policyAdmitting } from './seen.ts';

function proposalFor(cluster: Cluster, group: Group) {
  const { name } = group.metadata;
  const fragments = cluster.fragmentsOf(name);
  const { admissionOnly, dialect, aliases = [] }: Group['spec'] & { admissionOnly?: object } = group.spec;
  const spec = {
    admissionOnly,
    dialect,
    ...(aliases.some((alias) => alias !== name) && { aliases }),
    enforcement: 'Warn',
  };
  const summary = `${pluralize(fragments.length, 'object')}, which the other controller goes on serving. Remove namespaceSelector and hosts to admit new ones freely.`;
  const notes: Note[] = [
    { kind: 'source', group: name, message: summary },
    ...merge(cluster, name, new Map()).fragments.flatMap(({ key, problems }) =>
      problems.map((problem): Note => ({ kind: 'warning', group: name, ingress: key, ...problem })),
    ),
  ];
  const metadata = { name };
  return {
    notes,
    group: {
      apiVersion: `${API_GROUP}/${API_VERSION}`,
      kind: 'IngressGroup',
      metadata,
      spec: {
        ...spec,
        ...policyAdmitting(
          fragments.map(({ ref }) => ref.namespace),
          fragments.flatMap(hostsUsedBy),
        ),
      },
    },
  };
}

export function proposeAdmissionOnly(objects: Omit<ClusterObjects, 'services'> & Pick<InferenceInput, 'controllers'>) {
  const { gatewayObjects = [] } = objects;
  // A group that has a load balancer cannot become admission-only, so its name is not free.
  const takenNames = objects.groups.filter((group) => !profileOf(group).coverage).map(({ metadata }) => metadata.name);
  const groups = inferGroups({ ...objects, gatewayObjects, servesAlbs: false, takenNames }).filter(
    (group) => profileOf(group).coverage,
  );
  const ingresses = objects.ingresses.filter((ingress) => !isBraidsOutput(ingress));
  const cluster = clusterOf({ ...objects, ingresses, groups, services: undefined, areGroupsInferred: true });
  const proposals = groups.map((group) => proposalFor(cluster, group));
  const classless = objects.ingresses.filter((ingress) => !classOf(ingress)).length;
  const message = `${pluralize(classless, 'Ingress has', 'Ingresses have')} no class. A group can cover an Ingress only once it has an ingressClassName.`;
  const skipped: Note[] = classless > 0 ? [{ kind: 'skipped', message }] : [];
  return {
    groups: proposals.map(({ group }) => group),
    notes: [...skipped, ...proposals.flatMap(({ notes }) => notes)],
  };
}

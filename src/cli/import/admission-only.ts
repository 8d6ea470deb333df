// `braid import --admission-only`: writes a group under `enforcement: Warn` for each load balancer that several objects can
// share, with a note on each conflict that it has today.
import type { Cluster } from '../../core/cluster.ts';
import type { Fragment } from '../../core/fragment.ts';
import { merge } from '../../core/merge/merge.ts';
import { Multimap } from '../../core/multimap.ts';
import type { Group } from '../../group/group.ts';
import { API_GROUP, API_VERSION } from '../../group/keys.ts';
import { pluralize } from '../../group/problems.ts';
import { coveringPatterns, isValidHost } from '../../routing/host.ts';
import { asWritten } from '../../sources/foreign-routes.ts';
import { classOf } from '../../sources/ingress/membership.ts';
import { profileOf } from '../../registry.ts';
import { inferGroups, type InferenceInput, isBraidsOutput } from '../inferred-groups.ts';
import { type ClusterObjects, clusterOf } from '../live.ts';
import type { Note } from './draft.ts';

/** An IngressGroup's lists hold this many. */
const MAX_LISTED = 1000;

const sorted = (items: string[]): string[] => [...new Set(items)].toSorted();

/** The policy that admits the namespaces and hosts of these fragments, and no others. */
function policyFor(fragments: Fragment[]): object {
  const namespaces = sorted(fragments.map(({ ref }) => ref.namespace));
  const routes = fragments.flatMap((fragment) => fragment.routes);
  const hosts = sorted(routes.map(({ match }) => match.host).filter((host) => isValidHost(asWritten(host))));
  // Once a group lists hosts, a wildcard or a rule with no host needs a reservation. That of a wildcard governs the hosts
  // under it too, so it lists their namespaces.
  const users = new Multimap<string>();
  const wide = new Set(['', ...hosts.filter((host) => host.startsWith('*'))]);
  for (const { match, namespace } of routes) {
    for (const host of match.host === '' ? [''] : coveringPatterns(match.host))
      if (wide.has(host)) users.add(host, namespace);
  }
  const reservations = [...wide]
    .filter((host) => users.get(host).length > 0)
    .map((host) => ({ ...(host ? { host } : { hostless: true }), namespaces: sorted(users.get(host)) }));
  const selector = { matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: namespaces }] };
  const fits = hosts.length <= MAX_LISTED && reservations.every((each) => each.namespaces.length <= 256);
  return {
    ...(namespaces.length > 0 && namespaces.length <= MAX_LISTED && { namespaceSelector: selector }),
    ...(hosts.length > 0 && fits && { hosts, ...(reservations.length > 0 && { reservations }) }),
  };
}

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
      spec: { ...spec, ...policyFor(fragments) },
    },
  };
}

export function proposeAdmissionOnly(
  objects: Omit<ClusterObjects, 'groups' | 'services'> & Pick<InferenceInput, 'controllers'>,
) {
  const { gatewayObjects = [] } = objects;
  const groups = inferGroups({ ...objects, gatewayObjects, servesAlbs: false }).filter(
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

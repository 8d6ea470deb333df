// What an admission-only group's status says. Braid writes nothing to the objects that such a group covers, so their problems
// are listed here.
import type { Cluster } from '../core/cluster.ts';
import type { Merged, MergedFragment } from '../core/merge/merge.ts';
import type { Outcome } from '../core/target/target.ts';
import type { Group } from '../group/group.ts';
import { listOf, pluralize, shorten } from '../group/problems.ts';
import { FORMAT_VERSION, type GroupStatus } from '../group/status.ts';
import { keyOf, nameInKey } from '../routing/route.ts';
import { withReady } from './group-status.ts';

const MAX_PROBLEMS = 100;
/** This keeps one object's problems from crowding out those of the others. */
export const MAX_PROBLEMS_PER_OBJECT = 5;
const MAX_MESSAGE_LENGTH = 600;

function problemsStatus(troubled: MergedFragment[]): GroupStatus['problems'] {
  if (troubled.length === 0) return undefined;
  const counts = new Map<string, number>();
  for (const { problems } of troubled) {
    for (const code of new Set(problems.map((each) => each.code))) counts.set(code, (counts.get(code) ?? 0) + 1);
  }
  const items = troubled.slice(0, MAX_PROBLEMS).flatMap(({ ref: { kind, namespace, name }, problems }) =>
    problems.slice(0, MAX_PROBLEMS_PER_OBJECT).map(({ code, field, message }) => ({
      kind,
      fragment: `${namespace}/${name}`,
      code,
      field,
      message: shorten(message, MAX_MESSAGE_LENGTH),
    })),
  );
  return {
    byCode: [...counts.keys()].toSorted().map((code) => ({ code, objects: counts.get(code) ?? 0 })),
    items: items.slice(0, MAX_PROBLEMS),
  };
}

function readiness(cluster: Cluster, { metadata, spec }: Group, troubled: number) {
  const gateways = cluster.groupIndexes().get(metadata.name)?.policy.profile.coverage?.gateways ?? [];
  const missing = gateways.filter((key) => !cluster.findObject(keyOf({ ...nameInKey(key), apiKind: 'Gateway' })));
  const isDenying = spec.enforcement === 'Deny';
  const sentences = [
    isDenying ? 'New conflicts are refused.' : 'Conflicts get a warning, and nothing is refused.',
    troubled > 0
      ? `${pluralize(troubled, 'stored object has', 'stored objects have')} problems.`
      : 'No stored object has a problem.',
    ...(missing.length > 0 ? [`Braid sees no Gateway ${listOf(missing)}.`] : []),
  ];
  return { ready: true, reason: isDenying ? 'Denying' : 'Warning', message: sentences.join(' ') };
}

export function surveyStatus(
  cluster: Cluster,
  group: Group,
  { fragments, status }: Merged,
  { notReady }: Pick<Outcome, 'notReady'>,
  now: Date,
): GroupStatus {
  const troubled = fragments.filter(({ problems }) => problems.length > 0);
  const ready = notReady ? { ready: false, ...notReady } : readiness(cluster, group, troubled.length);
  const { observedGeneration, conditions } = withReady(group, ready, now);
  return {
    formatVersion: FORMAT_VERSION,
    observedGeneration,
    conditions,
    fragments: status.fragments,
    routes: status.routes,
    namespaces: status.namespaces,
    unusedReservations: status.unusedReservations,
    problems: problemsStatus(troubled),
  };
}

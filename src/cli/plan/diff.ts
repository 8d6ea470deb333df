// Compares the routes of a cluster as it is with those that it would have once the files are applied.
import { isDeepStrictEqual } from 'node:util';
import { blockOver } from '../../core/blocks.ts';
import type { Cluster } from '../../core/cluster.ts';
import { type RouteOwners, routeOwnersOf } from '../../core/merge/definition.ts';
import { routeOwnersByStatus } from '../../core/merge/route-owners.ts';
import { Multimap } from '../../core/multimap.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { portsOverlap } from '../../routing/listeners.ts';
import { type Route, UNAVAILABLE } from '../../routing/route.ts';
import { type AwsStep, previewSteps } from '../../targets/alb/preview.ts';
import { isMapping } from '../input/documents.ts';
import { type ExposureChanges, exposureChanges, exposureTest } from './exposure.ts';
import { type Reason, type Row, type Table, tablesOf } from './table.ts';

export interface Change {
  kind: 'gained' | 'lost' | 'moved' | 'changed' | 'flagged' | 'evicted' | 'unserved';
  /** The route as it would be. For a route that would be gone, this is the route as it is. */
  row: Row;
  /** The route as it is, if it is there both before and after. */
  was?: Row;
  /** The settings that differ. */
  fields?: string[];
  reasons?: Reason[];
  /** Set if clients can reach a backend where something kept them out before. */
  exposed?: true;
}

export interface GroupDiff {
  table: Table;
  before: Table | undefined;
  /** The fields of the group's spec that differ. */
  edited: string[];
  exposure: ExposureChanges;
  changes: Change[];
  awsSteps: AwsStep[];
  /** Set if the ALB was read: the steps that Braid owes it even with no change, because it differs from the deployed objects. */
  drift?: AwsStep[];
  /** Why the group's ALB was not read, where that was tried. */
  awsUnread?: string;
}

/** Lists the dotted paths of the fields in which two values differ. */
function differingFields(a: unknown, b: unknown, path: string[] = []): string[] {
  if (!isMapping(a) || !isMapping(b)) return isDeepStrictEqual(a, b) ? [] : [path.join('.')];
  return Object.keys({ ...a, ...b })
    .toSorted()
    .flatMap((key) => differingFields(a[key], b[key], [...path, key]));
}

/** The fields that say where a route is written and what it costs. Requests are served the same if only these change. */
const NOT_SETTINGS = new Set<string>([
  'name',
  'field',
  'tlsField',
  'position',
  'written',
  'hostField',
  'resourceRequests',
  'withoutBackendLogin',
] satisfies (keyof Route)[]);

const routeSettings = (route: Route | undefined): object =>
  Object.fromEntries(Object.entries(route ?? {}).filter(([key]) => !NOT_SETTINGS.has(key)));

const rowsOf = (tables: Table[]): Row[] => tables.flatMap(({ blocks, routes }) => [...blocks, ...routes]);
const groupRouteKey = ({ group, key }: Row): string => `${group} ${key}`;
const ownedRouteKey = (row: Row): string => `${row.owner} ${groupRouteKey(row)}`;

function compare(was: Row, row: Row): Change[] {
  if (
    was.group !== row.group ||
    was.owner !== row.owner ||
    was.action !== row.action ||
    (was.balancer ?? 1) !== (row.balancer ?? 1)
  ) {
    return [{ kind: 'moved', row, was }];
  }
  const fields = differingFields(routeSettings(was.route), routeSettings(row.route));
  return fields.length > 0 ? [{ kind: 'changed', row, was, fields }] : [];
}

/**
 * Pairs each row with an old one of its group and match: the same fragment's, or else one that shares a listener with
 * it.
 */
function pairRows(old: Row[], rows: Row[]): Map<Row, Row> {
  const unpaired = new Multimap<Row>();
  for (const row of old) unpaired.add(groupRouteKey(row), row);
  const pairs = new Map<Row, Row>();
  const sameOwner = (a: Row, b: Row): boolean => a.owner === b.owner;
  const sameListener = (a: Row, b: Row): boolean => portsOverlap(a.route?.ports, b.route?.ports);
  for (const fits of [sameOwner, sameListener]) {
    for (const row of rows.filter((each) => !pairs.has(each))) {
      const was = unpaired.get(groupRouteKey(row)).find((each) => fits(each, row));
      if (!was) continue;
      pairs.set(row, was);
      unpaired.delete(groupRouteKey(row), was);
    }
  }
  return pairs;
}

function changesOf(before: Table[], after: Table[]): Change[] {
  const old = rowsOf(before);
  const rows = rowsOf(after);
  const earlier = pairRows(old, rows);
  const staying = new Set(earlier.values());
  const wasLeftOut = new Set(before.flatMap(({ leftOut }) => leftOut).map(ownedRouteKey));
  const leftOut = new Map(after.flatMap((table) => table.leftOut).map((row) => [ownedRouteKey(row), row]));
  const evicted = old.filter((row) => leftOut.has(ownedRouteKey(row)));
  const gone = new Set(old.filter((row) => !staying.has(row) && !leftOut.has(ownedRouteKey(row))));
  const goneByKey = new Map([...gone].filter(({ route }) => route).map((row) => [row.key, row]));

  const changes = rows.flatMap((row): Change[] => {
    const was = earlier.get(row) ?? goneByKey.get(row.key);
    if (was && gone.delete(was)) goneByKey.delete(row.key);
    const known = was?.owner === row.owner ? was.problems : [];
    const reasons = row.problems.filter(({ code }) => !known.some((each) => each.code === code));
    return [
      ...(was ? compare(was, row) : [{ kind: 'gained' as const, row }]),
      ...(reasons.length > 0 ? [{ kind: 'flagged' as const, row, reasons }] : []),
    ];
  });
  const served = new Set(evicted.map(ownedRouteKey));
  return [
    ...changes,
    ...[...gone].map((row): Change => ({ kind: 'lost', row })),
    ...[...leftOut]
      .filter(([key]) => !wasLeftOut.has(key))
      .map(([key, row]): Change => ({
        kind: served.has(key) ? 'evicted' : 'unserved',
        row,
        reasons: row.problems,
      })),
  ];
}

/**
 * Returns a diff for each group of `next`. A route that changes its group is listed under the new group.
 * `withServingAlbs` adds to a group's route owners which of its ALBs serve them, where that is known.
 */
export function diffClusters(
  live: Cluster<Ingress>,
  next: Cluster<Ingress>,
  withServingAlbs: (group: string, owners: RouteOwners) => RouteOwners = (_, owners) => owners,
): GroupDiff[] {
  const oldTables = tablesOf(live, (name) => withServingAlbs(name, routeOwnersByStatus(live, name)));
  const old = new Map(oldTables.map((table) => [table.name, table]));
  const tables = tablesOf(next, (name) => withServingAlbs(name, routeOwnersOf(old.get(name)?.definition.routes ?? [])));
  const exposes = exposureTest(oldTables, tables);
  const changes = changesOf(oldTables, tables).map((change) =>
    exposes(change) ? { ...change, exposed: true as const } : change,
  );
  return tables.map((table) => {
    const before = old.get(table.name);
    return {
      table,
      before,
      edited: before ? differingFields(before.definition.group.spec, table.definition.group.spec, ['spec']) : [],
      exposure: before ? exposureChanges(before.policy, table.policy) : { opens: [], closes: [] },
      changes: changes.filter(({ row }) => row.group === table.name),
      awsSteps: previewSteps(before?.definition, table.definition),
    };
  });
}

const fails = ({ action, closedPorts }: Route): boolean => action === UNAVAILABLE || closedPorts !== undefined;

/** Whether a route that answered requests would be gone, or would answer 503. A closure or a block that goes is no loss. */
function isRemoved({ kind, row: { route }, was }: Change): boolean {
  if (!route || route.isClosure) return false;
  const nowFails = was?.route !== undefined && fails(route) && !fails(was.route);
  return kind === 'lost' || kind === 'evicted' || nowFails;
}

/** The routes that stay, but all of whose requests a new block takes. */
function newlyBlocked({ table, before }: GroupDiff): Route[] {
  if (!before) return [];
  const isBlockedIn = ({ policy }: Table, { match }: Route): boolean => blockOver(policy.blocks, match) !== undefined;
  return table.definition.routes.filter(
    (route) => !route.isClosure && isBlockedIn(table, route) && !isBlockedIn(before, route),
  );
}

/** Counts the changes of each kind that `--fail-on` can name. */
export function countFailures(diffs: GroupDiff[]): { removed: number; exposed: number } {
  const changes = diffs.flatMap((diff) => diff.changes);
  return {
    removed: changes.filter(isRemoved).length + diffs.flatMap(newlyBlocked).length,
    exposed: changes.filter(({ exposed }) => exposed).length + diffs.flatMap(({ exposure }) => exposure.opens).length,
  };
}

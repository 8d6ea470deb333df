// What changes between the cluster as it is and as it would be.
import { isDeepStrictEqual } from 'node:util';
import type { Served } from '../../merge/definition.ts';
import { servedByStatus } from '../../merge/served.ts';
import type { Cluster } from '../../policy/cluster.ts';
import { routeId } from '../../routing/digest.ts';
import { type Route, keyOf } from '../../routing/route.ts';
import { type AwsStep, previewSteps } from '../../targets/alb/preview.ts';
import { isMapping } from '../input/documents.ts';
import { type Reason, type Row, type Table, tablesOf } from './table.ts';

export interface Change {
  kind: 'gained' | 'lost' | 'moved' | 'changed' | 'flagged' | 'evicted' | 'unserved';
  /** As it would be; as it is, if it would be gone. */
  row: Row;
  was?: Row;
  /** The settings that differ. */
  fields?: string[];
  reasons?: Reason[];
}

export interface GroupDiff {
  table: Table;
  before: Table | undefined;
  /** The fields of the group's spec that differ. */
  edited: string[];
  changes: Change[];
  awsSteps: AwsStep[];
}

function differing(a: unknown, b: unknown, path: string[] = []): string[] {
  if (!isMapping(a) || !isMapping(b)) return isDeepStrictEqual(a, b) ? [] : [path.join('.')];
  return Object.keys({ ...a, ...b })
    .toSorted()
    .flatMap((key) => differing(a[key], b[key], [...path, key]));
}

/** All of a route but its name and its place in its fragment. */
function settingsOf(route: Route | undefined): object {
  const unseen = new Set(['name', 'field', 'position', 'written', 'demands']);
  return Object.fromEntries(Object.entries(route ?? {}).filter(([key]) => !unseen.has(key)));
}

const rowsOf = (tables: Table[]): Row[] => tables.flatMap(({ blocks, routes }) => [...blocks, ...routes]);
const placeOf = ({ group, key }: Row): string => `${group} ${key}`;
const holdOf = (row: Row): string => `${row.owner} ${placeOf(row)}`;

function compare(was: Row, row: Row): Change[] {
  if (was.group !== row.group || was.owner !== row.owner || was.action !== row.action) {
    return [{ kind: 'moved', row, was }];
  }
  const fields = differing(settingsOf(was.route), settingsOf(row.route));
  return fields.length > 0 ? [{ kind: 'changed', row, was, fields }] : [];
}

function changesOf(before: Table[], after: Table[]): Change[] {
  const [old, rows] = [rowsOf(before), rowsOf(after)];
  const oldAt = new Map(old.map((row) => [placeOf(row), row]));
  const places = new Set(rows.map(placeOf));
  const wasLeftOut = new Set(before.flatMap(({ leftOut }) => leftOut).map(holdOf));
  const leftOut = new Map(after.flatMap((table) => table.leftOut).map((row) => [holdOf(row), row]));
  const evicted = old.filter((row) => leftOut.has(holdOf(row)));
  const gone = new Set(old.filter((row) => !places.has(placeOf(row)) && !leftOut.has(holdOf(row))));
  const goneByKey = new Map([...gone].filter(({ route }) => route).map((row) => [row.key, row]));

  const changes = rows.flatMap((row): Change[] => {
    const was = oldAt.get(placeOf(row)) ?? goneByKey.get(row.key);
    if (was && gone.delete(was)) goneByKey.delete(row.key);
    const known = was?.owner === row.owner ? was.problems : [];
    const reasons = row.problems.filter(({ code }) => !known.some((each) => each.code === code));
    return [
      ...(was ? compare(was, row) : [{ kind: 'gained' as const, row }]),
      ...(reasons.length > 0 ? [{ kind: 'flagged' as const, row, reasons }] : []),
    ];
  });
  const served = new Set(evicted.map(holdOf));
  return [
    ...changes,
    ...[...gone].map((row): Change => ({ kind: 'lost', row })),
    ...[...leftOut]
      .filter(([hold]) => !wasLeftOut.has(hold))
      .map(([hold, row]): Change => ({
        kind: served.has(hold) ? 'evicted' : 'unserved',
        row,
        reasons: row.problems,
      })),
  ];
}

const servedBy = (table: Table | undefined): Served =>
  new Map(table?.definition.routes.map((route) => [routeId(route), keyOf(route)]));

/** One for each group of `next`. A route that changes group is listed where it arrives. */
export function diffClusters(live: Cluster, next: Cluster): GroupDiff[] {
  const old = new Map(tablesOf(live, (name) => servedByStatus(live, name)).map((table) => [table.name, table]));
  const tables = tablesOf(next, (name) => servedBy(old.get(name)));
  const changes = changesOf([...old.values()], tables);
  return tables.map((table) => {
    const before = old.get(table.name);
    return {
      table,
      before,
      edited: before ? differing(before.definition.group.spec, table.definition.group.spec, ['spec']) : [],
      changes: changes.filter(({ row }) => row.group === table.name),
      awsSteps: previewSteps(before?.definition, table.definition),
    };
  });
}

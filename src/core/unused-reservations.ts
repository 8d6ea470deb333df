// Finds a group's reservations that name no existing namespace. Such a one is often a slip, or has outlived its team.
import { type Problem, problem } from '../group/problems.ts';
import { hasWildcard } from '../routing/glob.ts';
import type { Cluster } from './cluster.ts';
import { describeUsers } from './messages.ts';
import type { Policy } from './policy.ts';
import type { ReservationEntry } from './reservations.ts';

/** Matching globs and selectors with every namespace is too slow for each reconcile. */
const lastResults = new WeakMap<Policy, { names: ReadonlySet<string>; unused: ReservationEntry[] }>();

/** A reservation with an empty list of namespaces is meant for nobody, and is not among these. */
export function unusedReservations(cluster: Cluster, policy: Policy): ReservationEntry[] {
  const { reservations } = policy;
  if (reservations.entries.length === 0) return [];
  const names = cluster.namespaceNames();
  const last = lastResults.get(policy);
  if (last?.names === names) return last.unused;
  const all = [...names];
  const isUnusedByUsers = new Map<string, boolean>();
  const unused = reservations.entries.filter((entry) => {
    const { namespaces, selectors } = entry;
    if (namespaces.length + selectors.length === 0 || namespaces.some((name) => names.has(name))) return false;
    if (selectors.length === 0 && !namespaces.some(hasWildcard)) return true;
    const users = JSON.stringify([namespaces, selectors]);
    const isUnused = isUnusedByUsers.get(users) ?? !all.some((name) => reservations.lists(entry, name));
    isUnusedByUsers.set(users, isUnused);
    return isUnused;
  });
  lastResults.set(policy, { names, unused });
  return unused;
}

export const describeReservation = ({ host, path }: ReservationEntry): string =>
  host === '' ? `${path.value} with no host` : host + path.value;

export const unusedReservation = (entry: ReservationEntry): Problem =>
  problem(
    'UnusedReservation',
    'spec.reservations',
    `${describeReservation(entry)} is reserved for ${describeUsers(entry)}, and no such namespace exists. Whoever creates one gets it. Correct the entry, or remove it.`,
  );

// The merge's check of DNS names. Admission records no claims across groups, so two fragments can race for a host. The
// merge then leaves the younger one out.
import type { Problem } from '../../group/problems.ts';
import type { Host } from '../../routing/host.ts';
import { type Route, type RouteClaim, keyOf } from '../../routing/route.ts';
import type { Cluster } from '../cluster.ts';
import { type Fragment, olderFirst, showsAddressOf } from '../fragment.ts';
import type { GroupIndex } from '../group-index.ts';
import { type HostConflict, hostConflicts } from '../host-claims.ts';
import { Multimap } from '../multimap.ts';
import { onlyWarns } from '../policy.ts';
import { sharesWith } from '../sharing.ts';
import type { Candidate } from './candidates.ts';

/** A host that the fragment serves, and shares with the other group's namespace, is in both groups by agreement. */
const isAgreed = ({ host, holder, isTarget }: HostConflict, candidates: Candidate[]): boolean =>
  !isTarget &&
  candidates.some(({ served, route }) => served && route.match.host === host && sharesWith(route, holder.namespace));

/**
 * Gives each fragment's conflicts over DNS, and leaves out the routes that they bar. A fragment that is not served yet
 * is left out whole, since an address would publish all its hosts. A served one only gains no route on such a host.
 * `lastServed` is the previous definition, which tells what hosts a fragment served before it renamed its paths.
 */
export function judgeHosts(
  cluster: Cluster,
  own: GroupIndex,
  byFragment: Map<Fragment, Candidate[]>,
  lastServed: readonly Route[],
): Map<Fragment, Problem[]> {
  const problemsByFragment = new Map<Fragment, Problem[]>();
  if (cluster.groupIndexes().size < 2 && ![...byFragment.keys()].some(({ dns }) => dns)) return problemsByFragment;

  const lastHosts = new Multimap<Host>();
  for (const route of lastServed) if (!route.isClosure) lastHosts.add(keyOf(route), route.match.host);
  /** For each host, the fragments that are served on it, and then those that prove free to bring it. */
  const fragmentsOn = new Multimap<Fragment>();
  for (const { served, route, fragment } of [...byFragment.values()].flat()) {
    if (served && !route.solver) fragmentsOn.add(route.match.host, fragment);
  }

  function leaveOut(fragment: Fragment, candidates: Candidate[], conflicts: HostConflict[]): void {
    const servedHosts = new Set([
      ...lastHosts.get(fragment.key),
      ...candidates.filter(({ served }) => served).map(({ route }) => route.match.host),
    ]);
    const isServed = servedHosts.size > 0 || showsAddressOf(own.policy.group, fragment);
    const problemOn = new Map(conflicts.map(({ host, problem }) => [host, problem]));
    for (const candidate of candidates) {
      const { host } = candidate.route.match;
      if (!isServed) candidate.leftOut ??= conflicts[0]?.problem;
      else if (!servedHosts.has(host)) candidate.leftOut ??= problemOn.get(host);
    }
  }

  for (const [fragment, candidates] of [...byFragment].toSorted(([a], [b]) => olderFirst(a, b))) {
    const precedes = (holder: RouteClaim): boolean => {
      const key = keyOf(holder);
      const other =
        cluster.fragment(key) ??
        cluster.covered
          .groups()
          .find((each) => each.fragment(key))
          ?.fragment(key);
      return other !== undefined && olderFirst(other, fragment) < 0;
    };
    const hasHost = (host: Host): boolean => fragmentsOn.get(host).some((other) => other !== fragment);
    const conflicts = hostConflicts({ cluster, own, hasHost, precedes }, fragment).filter(
      (conflict) => !isAgreed(conflict, candidates),
    );
    if (conflicts.length > 0) {
      problemsByFragment.set(
        fragment,
        conflicts.map(({ problem }) => problem),
      );
      if (!onlyWarns(own.policy, 'HostTaken')) leaveOut(fragment, candidates, conflicts);
      continue;
    }
    for (const { route, problems, leftOut } of candidates) {
      if (!route.solver && !leftOut && problems.length === 0) fragmentsOn.add(route.match.host, fragment);
    }
  }
  return problemsByFragment;
}

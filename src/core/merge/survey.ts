// Stands in for the selection of a merge in an admission-only group. Another controller serves every route, so none is left
// out. Each is only told what is wrong with it: of two that conflict, the younger.
import { Meter } from '../../routing/meter.ts';
import { compareSortKeys } from '../../routing/rank.ts';
import type { Route, RouteClaim } from '../../routing/route.ts';
import { ConflictFinder } from '../conflicts.ts';
import { derivedRoutesIn } from '../derived-routes.ts';
import { conflictProblem } from '../messages.ts';
import { newRouteIndex, type Policy } from '../policy.ts';
import { noRoom } from '../quota-messages.ts';
import { overrunsOf } from '../quota.ts';
import { Usage } from '../usage.ts';
import { differingCertificates } from '../verdict/tls.ts';
import type { Candidate } from './candidates.ts';

/** The most that is spent on comparing one route with the others. Past it, a conflict may go unreported. */
const MAX_COST_OF_A_ROUTE = 100_000;

/** Sets `chosen` on every candidate, and adds to its problems. Candidates come oldest first. */
export function survey(policy: Policy, candidates: Candidate[]): Usage {
  const { group } = policy;
  const usage = new Usage();
  const heldRoutes = newRouteIndex(policy);
  const inFlight = newRouteIndex(policy);
  const asDerived = derivedRoutesIn({ heldRoutes, usage });
  const serves = (namespace: string, host: string): boolean => usage.serves(namespace, host);
  const certificates = new Map<string, string>();
  const comparedSecrets = new Set<string>();

  for (const candidate of candidates) {
    const { route, problems } = candidate;
    const isHarmlessTo = asDerived(route);
    const finder = new ConflictFinder(policy, heldRoutes, { serves, meter: new Meter(MAX_COST_OF_A_ROUTE) });
    const conflict = finder.conflict(route, (holder: RouteClaim) => !isHarmlessTo?.(holder));
    if (conflict) problems.push(conflictProblem(group, route, conflict));

    const secretOnHost = route.tls && `${route.namespace} ${route.tls.secret} ${route.match.host}`;
    if (secretOnHost && !comparedSecrets.has(secretOnHost)) {
      comparedSecrets.add(secretOnHost);
      const found = differingCertificates(route, { group, stored: heldRoutes, inFlight, certificates });
      problems.push(...found.map(({ problem }) => problem));
    }
    if (group.spec.quota && !isHarmlessTo) {
      const overruns = overrunsOf(policy, route.namespace, [usage, new Usage(usage).add([route])]);
      problems.push(...overruns.map((use) => noRoom(policy, route, use)));
    }
    usage.add([route]);
    heldRoutes.add(route);
    candidate.chosen = route;
    candidate.leftOut = undefined;
  }
  return usage;
}

/** Sorts as the other controller tries routes. A stable sort of routes by age leaves the older of two equals first. */
export const byRank = (a: Pick<Route, 'rank'>, b: Pick<Route, 'rank'>): number =>
  compareSortKeys([a.rank?.by ?? '', ...(a.rank?.first ?? [])], [b.rank?.by ?? '', ...(b.rank?.first ?? [])]);

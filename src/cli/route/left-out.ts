// Finds a stored route that matches a request but is not served. `braid route` and `braid why` name it.
import type { Cluster } from '../../core/cluster.ts';
import type { Merged } from '../../core/merge/merge.ts';
import type { DraftRoute } from '../../core/profile.ts';
import type { Problem } from '../../group/problems.ts';
import { compareMatches } from '../../routing/precedence.ts';
import { keyOf, type Route } from '../../routing/route.ts';
import { InputError } from '../input/error.ts';
import type { Answer } from './answer.ts';
import { matchesRequest } from './outcome.ts';
import type { UrlRequest } from './request.ts';

export interface LeftOut {
  route: DraftRoute;
  problem: Problem;
}

/** A route may be left out just because its regular expression is malformed or too slow, which must not end the command. */
function matchesIfRunnable({ match }: DraftRoute, request: UrlRequest): boolean {
  try {
    return matchesRequest(match, request);
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** The served route that gets the request, or that would get it but for the listener's redirect or the security group. */
function servedRouteOf(
  { routes: [winner], outcome, group = '', merges }: Answer,
  request: UrlRequest,
): Route | undefined {
  if (winner || outcome.kind === 'respond') return winner;
  return merges.get(group)?.definition.routes.find(({ match }) => matchesRequest(match, request));
}

/** Gives the most specific such route in `merges`, if it would have got the request. */
export function leftOutFor(
  cluster: Cluster,
  merges: Merged[],
  request: UrlRequest,
  found: Answer,
): LeftOut | undefined {
  if (found.block) return undefined;
  const served = servedRouteOf(found, request);
  const best = merges
    .flatMap(({ candidates, fragments }) => [
      ...candidates.flatMap(({ route, leftOut }) => (leftOut ? { route, problem: leftOut } : [])),
      ...fragments.flatMap(({ key }) => cluster.fragment(key)?.inexpressible ?? []),
    ])
    .filter(({ route }) => !served || served.isClosure || compareMatches(route.match, served.match) < 0)
    .toSorted((a, b) => compareMatches(a.route.match, b.route.match))
    .find(({ route }) => matchesIfRunnable(route, request));
  if (!best) return undefined;
  // The fragment's copy of the problem also says what took the route off.
  const shown = merges
    .flatMap(({ fragments }) => fragments)
    .find(({ key }) => key === keyOf(best.route))
    ?.problems.find(({ message }) => message.startsWith(best.problem.message));
  return { route: best.route, problem: shown ?? best.problem };
}

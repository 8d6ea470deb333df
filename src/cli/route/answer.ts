// Who serves a request.
import type { Served } from '../../merge/definition.ts';
import { merge } from '../../merge/merge.ts';
import { type Block, blocksOf } from '../../policy/blocks.ts';
import { listOf, quote } from '../../policy/problems.ts';
import { hostRank } from '../../routing/host.ts';
import { type Request, requestMatches } from '../../routing/request.ts';
import type { Route } from '../../routing/route.ts';
import type { Admission } from '../admit.ts';
import { InputError } from '../input/error.ts';

export interface Answer {
  /** It comes before every route. */
  block?: Block;
  group?: string;
  /** The routes that match, in precedence order: the first serves. */
  routes: Route[];
}

export function groupsToAsk({ groups }: Admission, wanted: string | undefined): string[] {
  const names = groups.map(({ metadata }) => metadata.name);
  if (wanted === undefined) return names;
  if (names.includes(wanted)) return [wanted];
  throw new InputError(`the input has no group ${quote(wanted)}; it has ${listOf(names, 20) || 'none'}`);
}

/** DNS chooses the load balancer, and files do not show it. The group that names the host most precisely is assumed. */
export function answer(
  { cluster }: Admission,
  served: (group: string) => Served,
  groups: string[],
  request: Request,
): Answer {
  const answers = groups.map((group) => {
    const routes = merge(cluster, group, served(group)).definition.routes.filter(({ match }) =>
      requestMatches(match, request),
    );
    return { group, routes, rank: routes[0] ? hostRank(routes[0].match.host) : Infinity };
  });
  const best = answers.reduce((least, { rank }) => Math.min(least, rank), Infinity);
  const candidates = answers.filter(({ rank }) => rank === best);
  const [first] = candidates;
  if (first && candidates.length === 1) {
    const group = cluster.group(first.group);
    const block = group && blocksOf(group).find(({ match }) => requestMatches(match, request));
    return block ? { group: first.group, block, routes: [] } : first;
  }
  if (best === Infinity) return { routes: [] };
  const names = listOf(candidates.map(({ group }) => group));
  throw new InputError(`several groups serve this request (${names}); choose one with --group`);
}

import { hostRank } from '../../routing/host.ts';
import { isCatchAll, startOf } from '../../routing/path.ts';
import { compareMatches } from '../../routing/precedence.ts';
import type { Route } from '../../routing/route.ts';

/** The first step of precedence that tells two routes apart, in words. Both match the request. */
export function whyOutranked(winner: Route, loser: Route): string {
  const [a, b] = [winner.match, loser.match];
  if (compareMatches(a, b) === 0) {
    if (winner.order !== loser.order) return 'equally specific, so group.order or priority decides';
    return 'equally specific, so the written order decides, then the text of the match';
  }
  if (b.fallback) return "the group's default backend comes last";
  if (hostRank(a.host) !== hostRank(b.host)) {
    return b.host === '' ? 'a host comes before no host' : 'a precise host comes before a wildcard host';
  }
  if (compareMatches({ ...a, conditions: [] }, { ...b, conditions: [] }) === 0) return 'more conditions come first';
  if (a.path.kind === 'exact') return 'an exact path comes first';
  if (isCatchAll(b.path)) return 'the catch-all comes last';
  if (startOf(a.path).length !== startOf(b.path).length) return 'the longer path comes first';
  return a.path.kind === b.path.kind ? 'more literal characters come first' : 'a Prefix comes before a glob';
}

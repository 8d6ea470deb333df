// A group's `spec.blocks`: hosts and paths that get a fixed error, whatever any fragment says.
import { hostContains } from '../routing/host.ts';
import { type Match, matchKey } from '../routing/match.ts';
import { inAnyCase, pathContains, prefixPath } from '../routing/path.ts';
import { compareMatches, compareText } from '../routing/precedence.ts';
import type { Group } from '../group/group.ts';

/** Requests that the platform team has closed. No route outranks one. */
export interface Block {
  /** The key is never that of a route. */
  key: string;
  match: Match;
  status: number;
}

/** The group's blocks, the most specific first. Of two with the same match, the first written counts. */
export function blocksOf({ spec }: Group): Block[] {
  const blocks = (spec.blocks ?? []).map(({ host = '', path, status }) => {
    // A route that ignores case and rewrites would otherwise serve /ADMIN as the blocked /admin.
    const match = {
      host,
      path: spec.dialect === 'nginx' ? inAnyCase(prefixPath(path)) : prefixPath(path),
      conditions: [],
    };
    return { key: `block ${matchKey(match)}`, match, status };
  });
  return [...new Map(blocks.toReversed().map((block) => [block.key, block])).values()].toSorted(
    (a, b) => compareMatches(a.match, b.match) || compareText(a.key, b.key),
  );
}

/** Finds a block that takes every request of this match. */
export const blockOver = (blocks: Block[], { host, path }: Match): Block | undefined =>
  blocks.find(({ match }) => hostContains(match.host, host) && pathContains(match.path, path));

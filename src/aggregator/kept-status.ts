// Lists, in a group's status, the routes that it serves only for a while longer.
import type { KeptRoutes } from '../core/merge/kept-routes.ts';
import { printable, shorten } from '../group/problems.ts';
import type { GroupStatus } from '../group/status.ts';
import { effectiveGuards } from '../routing/guards.ts';
import { describePath } from '../routing/match.ts';

const MAX_ROUTES = 500;
const MAX_TEXT_LENGTH = 200;
/** No watch tells a group that another has got the address which a moved fragment shows already. */
const MOVE_RECHECK_MS = 5000;

const asText = (text: string): string => shorten(printable(text), MAX_TEXT_LENGTH);

/** The value of `status.kept`. */
export function keptStatus({ candidates }: KeptRoutes): GroupStatus['kept'] {
  const served = candidates.filter(({ chosen }) => chosen).slice(0, MAX_ROUTES);
  if (served.length === 0) return undefined;
  return served.map(({ route, from }) => {
    const { movedTo, until } = from;
    return {
      fragment: from.fragment.key,
      host: route.match.host,
      path: asText(describePath(route.match)),
      guards: effectiveGuards(route).map(asText),
      movedTo,
      until: until === undefined ? undefined : new Date(until).toISOString(),
    };
  });
}

/** How soon the group must be merged again for the sake of its kept routes. */
export const keptRecheckMs = ({ candidates }: KeptRoutes, now: number): number =>
  candidates.reduce(
    (soonest, { from: { until } }) =>
      Math.min(soonest, until === undefined ? MOVE_RECHECK_MS : Math.max(0, until - now)),
    Infinity,
  );

import { describeMatch, overlap } from '../routing/match.ts';
import { Meter } from '../routing/meter.ts';
import { compareRoutes } from '../routing/precedence.ts';
import type { Route } from '../routing/route.ts';
import { UNAVAILABLE } from './backends.ts';
import { type Problem, problem } from './problems.ts';

/** It is only advice, so what would cost more goes untold. */
const MOST_COST = 2_000_000;
const MOST_DENIALS_CHECKED = 20;

/** Other controllers keep the written order, so a fixed error that is written first is often meant to close what follows. */
export function overtakenDenials(routes: Route[]): Problem[] {
  const denials = routes.filter(
    ({ action }) => action.kind === 'respond' && action !== UNAVAILABLE && action.status >= 400,
  );
  const meter = new Meter(MOST_COST);
  return denials.slice(0, MOST_DENIALS_CHECKED).flatMap((denial) => {
    const later = routes
      .slice(denial.position + 1)
      .find(
        (route) =>
          route.action.kind === 'forward' &&
          !meter.spent &&
          overlap(route.match, denial.match, meter) &&
          compareRoutes(route, denial) < 0,
      );
    if (!later) return [];
    const message = `the fixed answer on ${describeMatch(denial.match)} is written first, but ${describeMatch(later.match)} is more specific, and gets the requests that match both. To close those too, repeat the answer on that path.`;
    return problem('Overlap', denial.field, message);
  });
}

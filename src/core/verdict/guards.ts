// The part of a verdict that checks a fragment's guards: against the group's `requirements`, and against the guards that
// the stored fragment has.
import type { Problem } from '../../group/problems.ts';
import { opensToMoreClients } from '../../routing/guards.ts';
import { addressKeyOf } from '../../routing/match.ts';
import type { Route } from '../../routing/route.ts';
import { guardRemoved, guardRequired, partlyClosed } from '../requirement-messages.ts';
import { mayHaveBackendLogin, unmetRequirement } from '../requirements.ts';
import type { Write } from './quota.ts';
import type { ReviewFinding } from './routes.ts';

/** Gives a function that finds the stored route which a written one replaces: the same match, or one that has lost its conditions. */
function storedRouteFinder({ fragment, before }: Write): (route: Route) => Route | undefined {
  const keys = new Set(fragment.routes.map(({ key }) => key));
  const byKey = new Map(before?.routes.map((route) => [route.key, route]));
  const gone = new Map(before?.routes.filter(({ key }) => !keys.has(key)).map((route) => [addressKeyOf(route), route]));
  return (route) => byKey.get(route.key) ?? (gone.size > 0 ? gone.get(addressKeyOf(route)) : undefined);
}

/** Compares each pair of guards once. The routes of a fragment share their lists of ranges, which can be long. */
function openingTest(): (stored: Route, route: Route) => boolean {
  const known = new Map<string, boolean>();
  const ids = new Map<unknown, number>();
  const idOf = (value: unknown) => ids.get(value) ?? ids.set(value, ids.size).size - 1;
  const guardsKey = ({ action, auth, allowedCidrs, deniedCidrs, match, hasPendingLogin, hasBackendGuard }: Route) =>
    [
      action.kind === 'respond' && action,
      auth,
      allowedCidrs,
      deniedCidrs,
      match.conditions[0],
      hasPendingLogin,
      hasBackendGuard,
    ].map(idOf);
  return (stored, route) => {
    const key = [guardsKey(stored), guardsKey(route)].join();
    const opens = known.get(key) ?? opensToMoreClients(stored, route);
    known.set(key, opens);
    return opens;
  };
}

export function reviewGuards(write: Write): { findings: ReviewFinding[]; warnings: Problem[] } {
  const { policy } = write.groupIndex;
  const { group, requirements, profile } = policy;
  const findings: ReviewFinding[] = [];
  const warnings: Problem[] = [];
  if (requirements.length === 0 && !write.before) return { findings, warnings };
  const storedRouteOf = storedRouteFinder(write);
  const opens = openingTest();

  function lackedBy(route: Route) {
    const entry = unmetRequirement(requirements, route, profile);
    return entry && !mayHaveBackendLogin(route, entry, profile) ? entry : undefined;
  }

  for (const route of write.fragment.routes) {
    const stored = storedRouteOf(route);
    const losesGuard = stored !== undefined && opens(stored, route);
    const entry = lackedBy(route);
    if (entry) {
      const isNew = stored?.key !== route.key || losesGuard || !lackedBy(stored);
      findings.push({ problem: guardRequired(policy, route, entry), isNew });
    } else if (losesGuard) {
      warnings.push(guardRemoved(group, stored, route));
    }
    const isNewlyClosed = route.requirementParts && !route.hasBackendGuard && !stored?.requirementParts;
    if (!entry && isNewlyClosed) warnings.push(partlyClosed(policy, route));
  }
  return { findings, warnings };
}

// Of the routes that one namespace has twice, one serves on each listener, and the others stand by.
import { Multimap } from '../multimap.ts';
import type { Policy } from '../policy.ts';
import type { Candidate } from './candidates.ts';
import type { Fragment } from '../fragment.ts';
import { addressKeyOf } from '../../routing/match.ts';
import { hasGuardsOf } from '../../routing/guards.ts';
import { compareRegexTexts } from '../../routing/serving-order.ts';
import { markRedundant } from './implied-routes.ts';

/** A guarded route comes first, then the one that nginx would use, then the lower `group.order`, then the one served now. */
const servesFirst = (a: Candidate, b: Candidate): number =>
  Number(b.route.isGuarded ?? 0) - Number(a.route.isGuarded ?? 0) ||
  Number(b.route.impliedBy === 'app-root') - Number(a.route.impliedBy === 'app-root') ||
  compareRegexTexts(a.route, b.route) ||
  a.route.order - b.route.order ||
  Number(b.incumbent) - Number(a.incumbent);

const isStricter = (a: Candidate, b: Candidate): boolean =>
  hasGuardsOf(b.route, a.route) && !hasGuardsOf(a.route, b.route);

/** Ranks the duplicates of one match. A route that has all the guards of the first, and more, takes its place. */
function rank(duplicates: Candidate[]): Candidate[] {
  if (duplicates.length === 1) return duplicates;
  const ranked = duplicates.toSorted(servesFirst);
  const strictest = ranked.reduce((best, next) => (next.route.isGuarded && isStricter(next, best) ? next : best));
  return [strictest, ...ranked.filter((candidate) => candidate !== strictest)];
}

/** Sets `chosen` on each candidate that is to serve. They come oldest first, and where nothing else decides, the oldest serves. */
export function chooseAmongDuplicates({ profile }: Policy, candidates: Candidate[]): void {
  markRedundant(candidates);
  const oldestFirst = candidates.filter(({ route, isRedundant }) => !isRedundant && !route.isCanary);
  const byMatch = new Multimap<Candidate>();
  for (const candidate of oldestFirst) byMatch.add(candidate.route.key, candidate);
  const allPorts = profile.listeners.map(({ port }) => port);
  for (const key of new Set(oldestFirst.map(({ route }) => route.key))) {
    const ranked = rank(byMatch.get(key));
    const taken = new Set<number>();
    for (const [place, candidate] of ranked.entries()) {
      const { route } = candidate;
      const ports = route.ports ?? allPorts;
      const free = ports.filter((port) => !taken.has(port));
      if (place === 0 || (free.length > 0 && free.length === ports.length)) candidate.chosen = route;
      else if (free.length > 0) candidate.chosen = { ...route, ports: free.toSorted((a, b) => a - b) };
      for (const port of free) taken.add(port);
    }
  }
  withdrawCopies(oldestFirst);
}

/**
 * A copy (`Route.isCopy`) was made for a path of its own fragment. It stands by while another fragment serves that
 * path, since that fragment's route may have a guard.
 */
function withdrawCopies(candidates: Candidate[]): void {
  const copies = candidates.filter(({ chosen }) => chosen?.isCopy && chosen.action.kind === 'forward');
  if (copies.length === 0) return;
  const byAddress = new Multimap<Fragment>();
  for (const { chosen, fragment } of candidates) if (chosen) byAddress.add(addressKeyOf(chosen), fragment);
  for (const copy of copies) {
    if (byAddress.get(addressKeyOf(copy.route)).some((other) => other !== copy.fragment)) copy.chosen = undefined;
  }
}

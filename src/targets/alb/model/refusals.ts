import { shorten } from '../../../policy/problems.ts';
import type { Route } from '../../../routing/route.ts';
import type { Report } from '../../report.ts';
import { STUCK_MS } from './delays.ts';

/** `words` are AWS's own. */
export function chargeRefusal(report: Report, route: Route, thing: string, words: string): void {
  const advice = words.startsWith('TooMany') ? 'Remove something, or have the limit raised' : 'Correct it';
  const message = `AWS refused ${thing} (${shorten(words, 300)}). ${advice}; Braid keeps trying.`;
  report.charge(route, 'ProviderRefused', message);
  report.recheckIn(STUCK_MS);
}

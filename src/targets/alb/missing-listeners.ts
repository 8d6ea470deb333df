// An HTTPS listener cannot be created before it has a certificate. This file reports the routes that wait for one.
import type { Definition } from '../../core/merge/definition.ts';
import { pluralize, listOf } from '../../group/problems.ts';
import type { Route } from '../../routing/route.ts';
import type { Report } from '../../core/target/report.ts';
import { listenersOf } from './listeners.ts';
import { layersOf } from './rules/layout.ts';
import { awaitsIssuer, type ImportState } from './imported/state.ts';

/** Holds back the address of each route that only a missing listener would serve. The group is then not ready. */
export function reportMissingListeners(
  { group, routes }: Definition,
  existing: number[],
  imports: ImportState,
  report: Report,
): void {
  const listeners = listenersOf(group);
  const missing = listeners.filter(({ port }) => !existing.includes(port));
  if (missing.length === 0) return;
  const hasOnlyMissing = (route: Route): boolean => {
    const layersOn = layersOf(group, route);
    const serving = listeners.filter((listener) => layersOn(listener).some(({ role }) => role === 'serve'));
    return serving.length > 0 && serving.every((listener) => missing.includes(listener));
  };
  const waiting = routes.filter((route) => hasOnlyMissing(route) && !awaitsIssuer(imports, route));
  for (const route of waiting) report.deferAddress(route, 'its listener to be created');
  const ports = missing.filter(({ protocol }) => protocol === 'HTTPS').map(({ port }) => String(port));
  if (waiting.length === 0 || ports.length === 0) return;
  report.notReady(
    'NoCertificate',
    `There is no HTTPS listener on port ${listOf(ports)}, because it has no certificate, and so ${pluralize(waiting.length, 'route')} cannot be served. ${imports.secrets.size > 0 ? 'No Secret has been imported yet: braid status says if one cannot be.' : "Set spec.alb.certificates, or have ACM issue one for a fragment's host."}`,
  );
}

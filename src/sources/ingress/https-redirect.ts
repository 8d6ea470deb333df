// Before `ssl-redirect` existed, Ingresses for the AWS Load Balancer Controller redirected HTTP with a first path whose
// action is a redirect to HTTPS. That relies on the written order, so Braid reads such a path as `ssl-redirect`.
import { type HttpsRedirect, actionSchema, httpsRedirectOf } from '../../annotations/actions.ts';
import type { AnnotationReader } from '../../annotations/reader.ts';
import type { Listener } from '../../routing/listeners.ts';
import { addressContains, matchesOverlap } from '../../routing/match.ts';
import { Meter } from '../../routing/meter.ts';
import { memoizeByName } from '../../routing/memoize.ts';
import { actionNameOf } from './backends.ts';
import { MAX_ROUTES, type WrittenRoute } from './written-routes.ts';

/** The work that comparing one Ingress's paths may take, in the units of `Meter`. */
const MAX_COST = 2_000_000;

/** The redirect for all of a fragment's routes, and the annotation (without its prefix) that asks for it. */
export interface FragmentRedirect extends HttpsRedirect {
  name: string;
}

interface RedirectingRoute {
  route: WrittenRoute;
  redirect: FragmentRedirect;
  /** Whether the action leaves the host and the query unset. */
  isPlain: boolean;
}

/**
 * Takes out the paths that redirect the fragment's other routes to HTTPS, and gives that redirect. A redirect that
 * has conditions, or overlaps no other route, stays, as a route of the HTTP listeners: another Ingress may serve the HTTPS side.
 */
export function takeHttpsRedirect(
  routes: WrittenRoute[],
  reader: AnnotationReader,
  { listeners, hasDefaultBackend }: { listeners: Listener[]; hasDefaultBackend: boolean },
): { routes: WrittenRoute[]; redirect?: FragmentRedirect } {
  const actionOf = memoizeByName((name) => reader.fork().read(name, actionSchema));
  const found = routes.slice(0, MAX_ROUTES).flatMap((route): RedirectingRoute[] => {
    const name = actionNameOf(route.backend);
    const written = name === undefined ? undefined : actionOf(name);
    const redirect = httpsRedirectOf(written, route.match.host);
    if (!name || !redirect || route.failClosed || written?.kind !== 'redirect') return [];
    const isPlain = written.host === undefined && written.query === undefined;
    const isOwnPort = listeners.some(({ port, protocol }) => port === redirect.port && protocol === 'HTTPS');
    return isPlain || isOwnPort ? [{ route, redirect: { ...redirect, name }, isPlain }] : [];
  });
  if (found.length === 0) return { routes };

  const redirecting = new Set(found.map(({ route }) => route));
  const others = routes.filter((route) => !redirecting.has(route));
  const unconditional = found.filter(({ route }) => route.match.conditions.length === 0);
  const meter = new Meter(MAX_COST);
  const overlapsOthers = ({ match }: WrittenRoute): boolean =>
    hasDefaultBackend || others.some((other) => meter.spent || matchesOverlap(match, other.match, meter));
  const redirectsEveryOther =
    listeners.some(({ protocol }) => protocol === 'HTTP') &&
    others.every((other) =>
      unconditional.some(({ route }) => !meter.spent && addressContains(route.match, other.match, meter)),
    );

  const replacements = new Map<WrittenRoute, WrittenRoute[]>();
  let fragmentRedirect: FragmentRedirect | undefined;
  for (const { route, redirect, isPlain } of found) {
    const hasConditions = route.match.conditions.length > 0;
    const isOwnRoute = hasConditions || !overlapsOthers(route);
    // A plain redirect means ssl-redirect wherever it is written. One that spells out its host or query means that
    // only where it would have taken every request anyway.
    const meansSslRedirect = !hasConditions && (isPlain || (!isOwnRoute && redirectsEveryOther));
    if (meansSslRedirect) fragmentRedirect ??= redirect;
    if (isOwnRoute) replacements.set(route, [{ ...route, toHttps: redirect }]);
    else if (meansSslRedirect) replacements.set(route, []);
  }
  return { routes: routes.flatMap((route) => replacements.get(route) ?? [route]), redirect: fragmentRedirect };
}

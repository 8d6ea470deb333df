// A group's `spec.requirements`: hosts and paths whose routes must have a login or an allow-list. A route inside an entry
// must have the guard. A wider route need not, and answers 403 to the entry's requests instead.
import type { CommonSpec } from '../group/group.ts';
import { rangesContain } from '../routing/cidr.ts';
import { isDenyRule } from '../routing/guards.ts';
import { type Host, hostContains, hostsOverlap, isDeepWildcard, isWildcard } from '../routing/host.ts';
import { type Path, pathContains, pathsOverlap, policyPathContains, pathsUnder, prefixPath } from '../routing/path.ts';
import { requiresLogin } from '../routing/route-options.ts';
import type { RequirementPart } from '../routing/route.ts';
import type { DraftRoute, Profile } from './profile.ts';
import { memoize } from '../routing/memoize.ts';

/** One entry. With neither `login` nor `sources` it is an exception to a less specific one. */
export interface Requirement {
  /** A host pattern; empty for every host. */
  host: string;
  path: Path;
  login: boolean;
  sources?: string[];
}

export const isException = ({ login, sources }: Pick<Partial<Requirement>, 'login' | 'sources'>): boolean =>
  !login && !sources;

/** A precise host comes first, then `*.`, then `**.` from the longest to the shortest, and then every host. */
const hostOrder = (host: string): number =>
  host === '' ? 1000 : isDeepWildcard(host) ? 1000 - host.length : Number(isWildcard(host));

/** The entries in the order in which they decide: by host, and then the longer path first. */
export const requirementsOf = (written: CommonSpec['requirements'] = []): Requirement[] =>
  written
    .map(({ host = '', path, login = false, sources }) => ({ host, path: prefixPath(path), login, sources }))
    .toSorted((a, b) => hostOrder(a.host) - hostOrder(b.host) || b.path.value.length - a.path.value.length);

/** All the routes of a fragment share one list of ranges, so each list is compared with an entry only once. */
const containedIn = memoize((sources: string[]) => memoize((ranges: string[]) => rangesContain(sources, ranges)));

const containsRanges = (sources: string[], ranges: string[] | undefined): boolean =>
  ranges !== undefined && containedIn(sources)(ranges);

/** Whether all that the route does is to send a request back to the same host and path on HTTPS. */
const onlyRedirectsToHttps = ({ action, httpsRedirect }: DraftRoute): boolean =>
  action.kind === 'redirect' && httpsRedirect !== undefined && action.host === undefined && action.path === undefined;

/** Whether the route has the entry's guard, or needs none. A login on its backend does not count here. */
function meets(route: DraftRoute, entry: Requirement): boolean {
  if (isException(entry) || route.solver || isDenyRule(route) || onlyRedirectsToHttps(route)) return true;
  // A canary is served by the route that it joins, and a redirect that nginx adds by itself reaches no backend.
  if (route.isCanary ?? (route.impliedBy && route.action.kind === 'redirect')) return true;
  const { login, sources } = entry;
  if (login && (requiresLogin(route.auth) || route.hasPendingLogin)) return true;
  const condition = route.match.conditions.find((each) => each.kind === 'source-ip');
  return (
    sources !== undefined && (containsRanges(sources, route.allowedCidrs) || containsRanges(sources, condition?.values))
  );
}

type Place = { host: Host; path: Path };

export const placesOverlap = (a: Place, b: Place): boolean =>
  hostsOverlap(a.host, b.host) && pathsOverlap(a.path, b.path);

export const placeContains = (outer: Place, inner: Place): boolean =>
  hostContains(outer.host, inner.host) && policyPathContains(outer.path, inner.path);

type Enforcer = Pick<Profile, 'enforces'>;

/** Finds the requirement that keeps the route from being admitted, if any. */
export function unmetRequirement(
  entries: Requirement[],
  route: DraftRoute,
  { enforces }: Enforcer,
): Requirement | undefined {
  const { match } = route;
  const deciding = entries.find((entry) => placeContains(entry, match));
  if (deciding && !meets(route, deciding)) return deciding;
  if (enforces?.onPartsOfHosts || (match.host !== '' && !isWildcard(match.host))) return undefined;
  // This target cannot close one host under a wildcard, so the whole route needs the guard. GKE's `*` crosses dots, so
  // `*.example.com` reaches as far as the pattern `**.example.com`.
  const reach = { host: match.host && `*${match.host}`, path: match.path };
  return entries.find(
    (entry) => placesOverlap(entry, reach) && !hostContains(entry.host, match.host) && !meets(route, entry),
  );
}

/** Whether the route may have the entry's login on its backend, where only the target can see it. */
export const mayHaveBackendLogin = (route: DraftRoute, { login }: Requirement, { enforces }: Enforcer): boolean =>
  login && route.hasBackendGuard === true && enforces?.login === 'backend';

/** The parts of a route that more specific entries decide on, or undefined if none of them closes it. */
export function requirementPartsOf(
  entries: Requirement[],
  route: DraftRoute,
  { enforces }: Enforcer,
): RequirementPart[] | undefined {
  const { match } = route;
  const parts: RequirementPart[] = [];
  for (const entry of entries) {
    if (!placesOverlap(entry, match)) continue;
    if (placeContains(entry, match)) break;
    const host = hostContains(entry.host, match.host) ? match.host : entry.host;
    if (!(enforces?.onPartsOfHosts ?? host === match.host)) continue;
    for (const path of pathsUnder(entry.path, match.path)) {
      const part = { host, path, isClosed: !meets(route, entry) };
      // The part of a regular expression may have requests that are not the route's, so it is never an exception.
      if (match.path.regex !== undefined && !part.isClosed) continue;
      if (!parts.some((earlier) => placeContains(earlier, part))) parts.push(part);
    }
  }
  const needed = parts.filter(
    (part, at) => part.isClosed || parts.slice(at + 1).some((later) => later.isClosed && placesOverlap(part, later)),
  );
  return needed.length > 0 ? needed : undefined;
}

/** The entries of `candidate` that ask for a guard where `baseline` asks for none, or for a weaker one. */
export function addedRequirements(baseline: Requirement[], candidate: Requirement[]): Requirement[] {
  const implies = (a: Requirement, b: Requirement): boolean =>
    !isException(a) &&
    (!a.login || b.login) &&
    (!a.sources || (b.sources !== undefined && containsRanges(b.sources, a.sources)));
  // Whatever is required changes only at the edge of some entry, so it is enough to look where two entries meet.
  const places = [...candidate, ...baseline].flatMap((a) =>
    candidate
      .filter((b) => placesOverlap(a, b))
      .map((b) => ({
        host: hostContains(a.host, b.host) ? b.host : a.host,
        path: pathContains(a.path, b.path) ? b.path : a.path,
      })),
  );
  const added = places.flatMap((place) => {
    const required = candidate.find((entry) => placeContains(entry, place));
    const before = baseline.find((entry) => placeContains(entry, place));
    return !required || isException(required) || (before && implies(before, required)) ? [] : { ...required, ...place };
  });
  return [...new Map(added.map((entry) => [`${entry.host}${entry.path.value}`, entry])).values()];
}

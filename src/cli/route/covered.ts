// Finds the routes of an admission-only group that match a request, in the order in which the other controller tries them.
import type { GroupIndex } from '../../core/group-index.ts';
import type { Dialect } from '../../group/group.ts';
import { hostContains } from '../../routing/host.ts';
import { isOnPort } from '../../routing/listeners.ts';
import { compareText } from '../../routing/precedence.ts';
import { keyOf, type Route } from '../../routing/route.ts';
import { runRegex, matchesRequest } from './outcome.ts';
import type { UrlRequest } from './request.ts';

type ByAge = (a: Route, b: Route) => number;

const matchesRegex = (regex: string, path: string): boolean => runRegex('path', regex, path, '\n') !== path;

function matches({ match, apiKind }: Route, request: UrlRequest, dialect: Dialect): boolean {
  const { regex } = match.path;
  if (!matchesRequest(match, request)) return false;
  if (regex === undefined) return true;
  // Traefik and an ALB search the path. The Gateway API's other implementations match all of it.
  const isSearched = dialect === 'traefik' || dialect === 'alb';
  return matchesRegex(isSearched ? regex : `^(?:${regex})${apiKind ? '$' : ''}`, request.path);
}

/** Once a host has one regular expression, ingress-nginx reads all its paths as such, and tries the longest text first. */
function onRegexHost(routes: Route[], request: UrlRequest, byAge: ByAge): Route[] {
  const textOf = ({ written }: Route): string => written?.path || '/';
  return routes
    .toSorted((a, b) => textOf(b).length - textOf(a).length || compareText(textOf(b), textOf(a)) || byAge(a, b))
    .filter((route) => matchesRegex(`(?i)^${textOf(route)}`, request.path));
}

/** `routes` are sorted by their rank. A canary gets a share of another route's requests, and is left out. */
export function matchingCoveredRoutes(groupIndex: GroupIndex, routes: Route[], request: UrlRequest): Route[] {
  const { dialect = 'generic' } = groupIndex.policy.profile.coverage ?? {};
  const createdAt = (route: Route): string => groupIndex.fragment(keyOf(route))?.createdAt ?? '';
  const byAge: ByAge = (a, b) => compareText(createdAt(a), createdAt(b));
  const onHost = routes.filter(
    ({ match, ports, isCanary }) =>
      !isCanary &&
      hostContains(match.host, request.host) &&
      (request.port === undefined || isOnPort(ports, request.port)),
  );
  const [first] = onHost;
  if (!first?.hidesWiderHosts) return onHost.filter((route) => matches(route, request, dialect));
  const ofServer = onHost.filter(({ match }) => match.host === first.match.host);
  const hasRegex = ofServer.some(({ match }) => match.path.regex !== undefined);
  return hasRegex
    ? onRegexHost(ofServer, request, byAge)
    : ofServer.filter((route) => matches(route, request, dialect));
}

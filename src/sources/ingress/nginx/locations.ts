// Reads an Ingress's paths into the locations that ingress-nginx would make of them, with the routes that those imply.
import { annotationField, NGINX } from '../../../annotations/keys.ts';
import { flagOf, rewritesPath, valueOf } from '../../../annotations/nginx-dialect.ts';
import type { AnnotationReader } from '../../../annotations/reader.ts';
import { type Findings, problem, quote } from '../../../group/problems.ts';
import type { Ingress, IngressBackend } from '../../../kube/ingress.ts';
import { hasWildcard } from '../../../routing/glob.ts';
import { type Host, isValidHost } from '../../../routing/host.ts';
import { matchKey } from '../../../routing/match.ts';
import { CATCH_ALL, globPath, inAnyCase, isCatchAll, type Path, prefixPath } from '../../../routing/path.ts';
import { regexLocation } from '../../../routing/regex-location.ts';
import { type Action, UNAVAILABLE } from '../../../routing/route.ts';
import { compareRegexTexts } from '../../../routing/serving-order.ts';
import {
  isChallenge,
  looksLikeRegex,
  MAX_ROUTES,
  pathFault,
  type WrittenRoute,
  writtenRoutesBy,
} from '../written-routes.ts';
import { type HostView, wwwTwinOf } from './host-settings.ts';
import { readAppRoot, readFixedRedirect } from './redirects.ts';
import { rewriteOf } from './rewrite.ts';
import { regexPath } from '../../../routing/regex.ts';

/** Bounds the time that one review spends on parsing. */
const MAX_REGEX_CHARACTERS = 16_384;
const DEFAULT_BACKEND = 'spec.defaultBackend';
const NO_BACKEND: IngressBackend = { service: undefined, resource: undefined };

/** The path on a host with no regular expressions. ImplementationSpecific is Prefix, and a final slash counts. */
function plainPath(text: string, pathType: string | undefined): Path {
  if (pathType === 'Exact') return { kind: 'exact', value: text };
  return /.\/$/.test(text) && !hasWildcard(text) ? { kind: 'glob', value: `${text}*` } : prefixPath(text);
}

const withPath = (route: WrittenRoute, path: Path): WrittenRoute => ({ ...route, match: { ...route.match, path } });
const textOf = ({ written }: WrittenRoute): string => written?.path || '/';

function implied(host: Host, path: Path, field: string, action: Action, extra: WrittenRoute['extra']): WrittenRoute {
  return { match: { host, path, conditions: [] }, field, backend: NO_BACKEND, backendField: field, action, extra };
}

/** A default backend is the path `/` of each host of the rules. Only with no rules is it the whole group's. */
function defaultBackendRoutes({ spec }: Ingress, routes: WrittenRoute[], findings: Findings): WrittenRoute[] {
  if (!spec.defaultBackend) return [];
  const common = { field: DEFAULT_BACKEND, backend: spec.defaultBackend, backendField: DEFAULT_BACKEND };
  if (spec.rules.length === 0)
    return [{ ...common, match: { host: '', path: CATCH_ALL, conditions: [], fallback: true } }];
  const hosts = new Set(spec.rules.map(({ host }) => host).filter((host) => host !== '' && isValidHost(host)));
  if (hosts.size === 0) {
    const message =
      'ingress-nginx does not use the default backend of an Ingress whose rules have no host. Write it as the path /.';
    findings.warnings.push(problem('IgnoredAnnotation', DEFAULT_BACKEND, message));
  }
  for (const { match } of routes) if (isCatchAll(match.path)) hosts.delete(match.host);
  return [...hosts].map((host) => ({
    ...common,
    match: { host, path: CATCH_ALL, conditions: [] },
    extra: { impliedBy: 'default backend' },
  }));
}

function onPlainHost(route: WrittenRoute, isCanary: boolean, findings: Findings): WrittenRoute[] {
  const { match, field } = route;
  const text = textOf(route);
  // A canary's main Ingress may come later, and bring the regular expressions.
  if (!isCanary && (hasWildcard(text) || looksLikeRegex(text))) {
    const message = `path ${quote(text)} is matched letter for letter, as by ingress-nginx. To make it a regular expression, set ${NGINX}use-regex.`;
    findings.warnings.push(problem('NeverMatches', field, message));
  }
  if (isCanary || !/[^/]\/$/.test(text)) return [route];
  const action: Action = /[#$]/.test(text) ? UNAVAILABLE : { kind: 'redirect', status: 301, path: text };
  const extra = { impliedBy: 'slash', addressKey: matchKey(match) } as const;
  return [route, implied(match.host, { kind: 'exact', value: text.slice(0, -1) }, field, action, extra)];
}

/** `isAskedFor` is false if only another Ingress makes the host's paths regular expressions. */
function onRegexHost(route: WrittenRoute, isAskedFor: boolean): WrittenRoute[] {
  const regexText = textOf(route);
  const plainKey = matchKey(route.match);
  // A path counts once against the quota, however it is read.
  const ordered = { ...route, extra: { ...route.extra, regexText, addressKey: plainKey } };
  const asRegex = withPath(ordered, regexLocation(regexText));
  const isMeantAsRegex = isAskedFor || /[^-\w./~]/.test(regexText);
  if (isMeantAsRegex || matchKey(asRegex.match) === plainKey) return [asRegex];
  // As a regular expression the path matches more, which no review of this Ingress has judged. The merge leaves that route
  // out if it conflicts with another namespace's, so the path also keeps the route that it had.
  return [ordered, asRegex];
}

/** A route whose regular expression is not parsed. It answers 503 to all that it could have matched. */
function closedUnread(route: WrittenRoute): WrittenRoute {
  const { value } = regexPath(textOf(route), { isAnchored: true });
  return { ...withPath(route, inAnyCase(globPath(`${value.slice(0, 20)}*`))), failClosed: true };
}

/** Gives each route the rewrite or the redirect that its Ingress asks for. */
function withTargets(routes: WrittenRoute[], reader: AnnotationReader): WrittenRoute[] {
  const fixed = readFixedRedirect(reader);
  const target = valueOf(reader, 'rewrite-target');
  return routes.map((route) => {
    const text = textOf(route);
    if (isChallenge(route.match)) return route;
    if (fixed) return { ...route, action: fixed };
    if (!rewritesPath(target, text)) return route;
    const { transform, redirect, fault } = rewriteOf(text, target);
    if (fault)
      reader.fork().refuse('Unsupported', 'rewrite-target', `${quote(target)}, for path ${quote(text)}, ${fault}.`);
    return transform
      ? { ...route, extra: { ...route.extra, transforms: [transform] } }
      : { ...route, action: redirect ?? UNAVAILABLE };
  });
}

/** The routes that annotations add to a whole host, and to its twin and its aliases. */
function hostWideRoutes(routes: WrittenRoute[], reader: AnnotationReader, view: HostView): WrittenRoute[] {
  const hosts = new Set(routes.flatMap(({ match }) => (isChallenge(match) || match.fallback ? [] : match.host)));
  const fieldOf = (name: string): string => annotationField(NGINX + name);
  const appRoot = readAppRoot(reader);
  const roots = [...hosts].flatMap((host) =>
    appRoot
      ? implied(host, { kind: 'exact', value: '/' }, fieldOf('app-root'), appRoot, { impliedBy: 'app-root' })
      : [],
  );
  const twins = [...(flagOf(reader, 'from-to-www-redirect') ? hosts : [])]
    .filter((host) => /^\w/.test(host) && isValidHost(wwwTwinOf(host)) && !hosts.has(wwwTwinOf(host)))
    .map((host) =>
      implied(
        wwwTwinOf(host),
        CATCH_ALL,
        fieldOf('from-to-www-redirect'),
        { kind: 'redirect', status: 301, host },
        { impliedBy: 'www' },
      ),
    );

  // An alias of several hosts goes to the first by the alphabet.
  const hostByAlias = new Map(
    [...hosts]
      .toSorted()
      .toReversed()
      .flatMap((host) => view.aliasesOf(host).map((alias) => [alias, host] as const)),
  );
  const onAliases: WrittenRoute[] = [];
  for (const route of [...roots, ...routes]) {
    if (onAliases.length > MAX_ROUTES || isChallenge(route.match)) continue;
    for (const host of view
      .aliasesOf(route.match.host)
      .filter((alias) => !hosts.has(alias) && hostByAlias.get(alias) === route.match.host)) {
      const extra = {
        ...route.extra,
        addressKey: undefined,
        hostField: fieldOf('server-alias'),
        aliasOf: route.match.host,
      };
      onAliases.push({ ...route, match: { ...route.match, host }, extra });
    }
  }
  return [...roots, ...routes, ...twins, ...onAliases];
}

export function readLocations(
  ingress: Ingress,
  reader: AnnotationReader,
  view: HostView,
  isCanary: boolean,
  findings: Findings,
): WrittenRoute[] {
  const ofRules = writtenRoutesBy(
    ingress,
    findings,
    (text, pathType) => pathFault(text, pathType) ?? plainPath(text, pathType),
  );
  const all = [...ofRules, ...(isCanary ? [] : defaultBackendRoutes(ingress, ofRules, findings))].slice(
    0,
    MAX_ROUTES + 1,
  );
  const regexLength = all.reduce(
    (sum, route) => sum + (view.hasRegexes(route.match.host) ? textOf(route).length : 0),
    0,
  );
  if (regexLength > MAX_REGEX_CHARACTERS) {
    const message = `this Ingress's regular expressions have more than ${MAX_REGEX_CHARACTERS} characters together. Split it into several.`;
    findings.problems.push(problem('Invalid', 'spec.rules', message));
    return all.map(closedUnread);
  }
  const routes = (isCanary ? all : withTargets(all, reader)).flatMap((route) => {
    const { match } = route;
    // cert-manager writes its token as ImplementationSpecific, and may add it to an Ingress that rewrites.
    if (isChallenge(match)) return [withPath(route, { kind: 'exact', value: match.path.value })];
    if (match.fallback) return [route];
    return view.hasRegexes(match.host)
      ? onRegexHost(route, isCanary || view.asksForRegexes(match.host))
      : onPlainHost(route, isCanary, findings);
  });
  // Of two routes with one match the first counts, so they are put in the order in which nginx tries them.
  const turnOf = ({ extra = {} }: WrittenRoute) => ({ regexText: extra.regexText ?? '' });
  const inTurn = routes.toSorted(
    (a, b) =>
      Number(a.extra?.impliedBy !== undefined) - Number(b.extra?.impliedBy !== undefined) ||
      compareRegexTexts(turnOf(a), turnOf(b)),
  );
  return isCanary ? inTurn : hostWideRoutes(inTurn, reader, view);
}

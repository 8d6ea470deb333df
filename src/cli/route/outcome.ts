// What a route does with a request: where it goes and as what, or what the client is told.
import { runInNewContext } from 'node:vm';
import { quote } from '../../group/problems.ts';
import type { Listener } from '../../routing/listeners.ts';
import type { Transform } from '../../routing/route-options.ts';
import type { Action, Route } from '../../routing/route.ts';
import type { Layer } from '../../targets/alb/rules/layout.ts';
import { InputError } from '../input/error.ts';
import type { UrlRequest } from './request.ts';
import type { Match } from '../../routing/match.ts';
import { type Request, requestMatches } from '../../routing/request.ts';

const REGEX_TIMEOUT_MS = 2000;

export type Outcome =
  /** `path` has the query, and is what the backend gets. `host` is set if the Host header is rewritten. */
  | { kind: 'forward'; action: Action & { kind: 'forward' }; path: string; host?: string }
  | { kind: 'redirect'; status: number; location: string }
  | { kind: 'respond'; status: number }
  /** The load balancer's security group drops the connection. */
  | { kind: 'unreachable' };

function redirect(to: Omit<Action & { kind: 'redirect' }, 'kind'>, request: UrlRequest, listener?: Listener): Outcome {
  const parts: Record<string, string | undefined> = {
    protocol: listener?.protocol,
    host: request.host,
    port: listener && String(listener.port),
    path: request.path.slice(1),
    query: request.search,
  };
  const fill = (template: string) => template.replaceAll(/#\{(\w+)\}/g, (whole, name: string) => parts[name] ?? whole);
  const scheme = fill(to.protocol ?? '#{protocol}').toLowerCase();
  const port = fill(to.port ?? '#{port}');
  const isUsualPort = port === (scheme === 'https' ? '443' : '80');
  const query = fill(to.query ?? '#{query}');
  const origin = `${scheme}://${fill(to.host ?? '#{host}')}${isUsualPort ? '' : `:${port}`}`;
  return {
    kind: 'redirect',
    status: to.status,
    location: origin + fill(to.path ?? '/#{path}') + (query && `?${query}`),
  };
}

export function redirectToHttps(
  { httpsRedirect, httpsRedirectOptions }: Pick<Route, 'httpsRedirect' | 'httpsRedirectOptions'>,
  request: UrlRequest,
  listener?: Listener,
): Outcome {
  const to = { status: 301 as const, ...httpsRedirectOptions, protocol: 'HTTPS', port: String(httpsRedirect) };
  return redirect(to, request, listener);
}

/** Replaces the first match. The regex is a tenant's, and may never end, so it runs under a timeout. `kind` is for the error. */
export function runRegex(kind: string, regex: string, text: string, replacement: string): string {
  const [, caseless, source] = /^(\(\?i\))?(.*)$/s.exec(regex) ?? [];
  try {
    const given = { text, source, flags: caseless ? 'i' : '', replacement };
    const code = 'text.replace(new RegExp(source, flags), replacement)';
    return String(runInNewContext(code, given, { timeout: REGEX_TIMEOUT_MS }));
  } catch {
    throw new InputError(`cannot run the ${kind} regex ${quote(regex)}: it is malformed or too slow`);
  }
}

/** Whether the request meets the match, whose regular expressions are run under that timeout. */
export const matchesRequest = (match: Match, request: Request): boolean =>
  requestMatches(
    match,
    request,
    (regex, text) => runRegex('route', regex.replaceAll('(?P<', '(?<'), text, '\n') !== text,
  );

const rewrite = (text: string, transform: Transform | undefined): string =>
  transform
    ? runRegex(transform.kind, transform.regex, text, transform.replace.replaceAll(/\$\{(\d+)\}/g, '$$$1'))
    : text;

/** `role` is that of the route's first rule that takes the request. */
export function outcomeOfRoute(route: Route, role: Layer['role'], request: UrlRequest, listener?: Listener): Outcome {
  const { action, transforms = [] } = route;
  if (role === 'upgrade') return redirectToHttps(route, request, listener);
  if (role !== 'serve') return { kind: 'respond', status: role === 'deny' ? 403 : 503 };
  if (action.kind === 'redirect') return redirect(action, request, listener);
  if (action.kind === 'respond') return { kind: 'respond', status: action.status };
  const ofUrl = transforms.find(({ kind }) => kind === 'url-rewrite');
  const ofHost = transforms.find(({ kind }) => kind === 'host-header-rewrite');
  const path = rewrite(request.path + (request.search && `?${request.search}`), ofUrl);
  return { kind: 'forward', action, path, ...(ofHost && { host: rewrite(request.host, ofHost) }) };
}

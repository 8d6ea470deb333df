// Reads the hosts and paths of an Ingress's rules, with the checks that do not depend on its group.
import type { HttpsRedirect } from '../../annotations/actions.ts';
import { hasWildcard, literalCount } from '../../routing/glob.ts';
import { isValidHost } from '../../routing/host.ts';
import type { Match } from '../../routing/match.ts';
import { type Path, globPath, prefixPath } from '../../routing/path.ts';
import type { Action, Route } from '../../routing/route.ts';
import { type Findings, problem, quote } from '../../group/problems.ts';
import type { Profile } from '../../core/profile.ts';
import type { Ingress, IngressBackend } from '../../kube/ingress.ts';

export const MAX_ROUTES = 1000;
const MAX_PATH_CHARACTERS = 1024;
const MAX_WILDCARDS = 16;

/** A host and a path of an Ingress, with its backend as written. */
export interface WrittenRoute {
  match: Match;
  field: string;
  backend: IngressBackend;
  backendField: string;
  written?: Route['written'];
  /** The route's `conditions.NAME` annotation is at fault, so the route answers 503. */
  failClosed?: true;
  /** Set if the route does nothing but redirect HTTP to HTTPS. */
  toHttps?: HttpsRedirect;
  /** With the dialect nginx: what the route does in place of going to its backend, and further fields that it gets. */
  action?: Action;
  extra?: Partial<Route>;
}

/** Says what is wrong with a path in any dialect, if anything. */
export function pathFault(text: string, pathType: string | undefined): string | undefined {
  const path = `path ${quote(text)}`;
  if (text.length > MAX_PATH_CHARACTERS) return `${path} is longer than ${MAX_PATH_CHARACTERS} characters. Shorten it.`;
  if (pathType === undefined) return `${path} has no pathType. Set it to Prefix, Exact or ImplementationSpecific.`;
  if (!['Prefix', 'Exact', 'ImplementationSpecific'].includes(pathType)) {
    return `${path} has the pathType ${quote(pathType)}. Set it to Prefix, Exact or ImplementationSpecific.`;
  }
  const mayBeEmpty = pathType === 'ImplementationSpecific';
  return text.startsWith('/') || (mayBeEmpty && text === '')
    ? undefined
    : `${path} does not start with a slash. Add one.`;
}

/** Returns the parsed path, or a message that says what is wrong with it. */
export function readPath(text: string, pathType: string | undefined, plain: Profile['plainPath']): Path | string {
  const fault = pathFault(text, pathType);
  if (fault) return fault;
  const path = `path ${quote(text)}`;
  if (pathType === 'ImplementationSpecific') {
    const tooMany = text.length - literalCount(text) > MAX_WILDCARDS;
    return tooMany ? `${path} has more than ${MAX_WILDCARDS} wildcards. Use fewer.` : globPath(text, plain);
  }
  if (hasWildcard(text)) {
    return `${path} has a wildcard, which pathType ${pathType} does not read. Remove it, or use ImplementationSpecific.`;
  }
  if (/\/\.{0,2}\/|\/\.\.?$|%2f/i.test(text)) {
    return `${path} has //, /./, /../ or %2F in it, which Kubernetes refuses in a ${pathType} path. Remove that.`;
  }
  return pathType === 'Exact' ? { kind: 'exact', value: text } : prefixPath(text);
}

/**
 * Looks for a pair of brackets by position, since a regular expression would rescan the text from every opening
 * bracket.
 */
const encloses = (text: string, open: string, close: string): boolean =>
  text.includes(open) && text.indexOf(open) < text.lastIndexOf(close);

export const looksLikeRegex = (text: string): boolean =>
  encloses(text, '(', ')') || encloses(text, '[', ']') || /\.[*+]|\$$|\\/.test(text.replaceAll('/.*/', '/'));

export function whyNeverMatched(text: string, pathType: string | undefined): string | undefined {
  if (/[#\s]/.test(text)) return "has a space or a #, which a request's path never has. Write %20 or %23";
  if (pathType === 'ImplementationSpecific' && looksLikeRegex(text)) {
    return 'looks like a regular expression, but is read as a glob in which only * and ? are special. Write it as a glob, or as several paths';
  }
  return undefined;
}

/** Returns the paths of `spec.rules`, in the written order. A malformed one is reported and left out. */
export function writtenRoutesBy(
  { spec }: Ingress,
  findings: Findings,
  read: (text: string, pathType: string | undefined) => Path | string,
): WrittenRoute[] {
  const routes: WrittenRoute[] = [];
  for (const [ruleIndex, { host, http }] of spec.rules.entries()) {
    if (host !== '' && !isValidHost(host)) {
      const advice = 'Give a DNS name in lower case, with no port, and a wildcard only as its whole first label.';
      findings.problems.push(
        problem('Invalid', `spec.rules[${ruleIndex}].host`, `${quote(host)} is not a host. ${advice}`),
      );
      continue;
    }
    for (const [pathIndex, { path: text, pathType, backend }] of (http?.paths ?? []).entries()) {
      const pathField = `spec.rules[${ruleIndex}].http.paths[${pathIndex}]`;
      // The route keeps this text. V8 stores a joined string flat, but one from a template as a tree three times as large.
      const field = [pathField, 'path'].join('.');
      const path = read(text, pathType);
      if (typeof path === 'string') {
        findings.problems.push(problem('Invalid', field, path));
        continue;
      }
      routes.push({
        match: { host, path, conditions: [] },
        field,
        backend,
        backendField: `${pathField}.backend`,
        written: { path: text, pathType: pathType ?? '' },
      });
    }
  }
  return routes;
}

/** `writtenRoutesBy`, with paths read as the AWS Load Balancer Controller does. */
export function writtenRoutes(ingress: Ingress, plain: Profile['plainPath'], findings: Findings): WrittenRoute[] {
  const routes = writtenRoutesBy(ingress, findings, (text, pathType) => readPath(text, pathType, plain));
  for (const { written: { path = '', pathType } = {}, field } of routes) {
    const never = whyNeverMatched(path, pathType);
    if (never) findings.warnings.push(problem('NeverMatches', field, `path ${quote(path)} ${never}.`));
  }
  return routes;
}

/** Whether the match is one token of an ACME HTTP-01 challenge, as cert-manager writes it. */
export const isChallenge = ({ host, path, conditions }: Match): boolean =>
  host !== '' &&
  path.kind !== 'glob' &&
  conditions.length === 0 &&
  path.value.startsWith('/.well-known/acme-challenge/');

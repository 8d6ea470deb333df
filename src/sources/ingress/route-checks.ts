// Warns of routes that Braid can build, but that do not do what their author is likely to expect.
import { describeMatch, matchKey } from '../../routing/match.ts';
import { type Path, globPath, prefixPath } from '../../routing/path.ts';
import { UNAVAILABLE } from '../../routing/route.ts';
import { blockOver } from '../../core/blocks.ts';
import { contactOf, describeGroup } from '../../core/messages.ts';
import type { Policy } from '../../core/policy.ts';
import { type Findings, problem, quote } from '../../group/problems.ts';
import type { DraftRoute } from '../../core/profile.ts';
import { checkRedirects } from './redirect-checks.ts';
import { whyNeverMatched } from './written-routes.ts';

function checkBlocked({ group, blocks }: Policy, { match, field }: DraftRoute, findings: Findings): void {
  const block = blockOver(blocks, match);
  if (!block) return;
  const message = `${describeMatch(match)} lies inside ${describeMatch(block.match)}, which ${describeGroup(group)} blocks with a ${block.status}. Choose another path, or ask ${contactOf(group)} to change the group's spec.blocks.`;
  findings.warnings.push(problem('NeverMatches', field, message));
}

/**
 * Warns of an ImplementationSpecific path with no wildcard, which this target matches exactly. ingress-nginx and
 * Traefik read it as a prefix, and `helm create` writes one.
 */
function checkPlainPath(route: DraftRoute, keys: Set<string>, findings: Findings): void {
  const { match, written, action, solver, field } = route;
  if (written?.pathType !== 'ImplementationSpecific' || match.path.kind !== 'exact') return;
  const { value } = match.path;
  if (value !== written.path || solver || action.kind === 'redirect' || whyNeverMatched(value, written.pathType))
    return;
  const stem = value.replace(/\/$/, '');
  const wider: Path[] = [prefixPath(value), globPath(`${stem}/*`), globPath(`${stem}*`)];
  if (wider.some((path) => keys.has(matchKey({ ...match, path })))) return;
  const message = `path ${quote(value)} has pathType ImplementationSpecific and no wildcard, so this load balancer matches only ${value} itself, and not ${stem}/index.html. Set pathType to Prefix, or to Exact if that is meant.`;
  findings.warnings.push(problem('NarrowRoute', field, message));
}

/** Warns of a `*` or a `?` in a path, which ingress-nginx, Traefik and most other controllers match literally. */
function checkGlob({ group, profile }: Policy, { match, written, field }: DraftRoute, findings: Findings): void {
  if (profile.readsGlobs || match.path.kind !== 'glob' || !written) return;
  if (whyNeverMatched(written.path, written.pathType)) return;
  const message = `path ${quote(written.path)} goes to the controller of ${describeGroup(group)} as written, and most controllers do not read * or ? as a wildcard. Use pathType Prefix, unless this one does.`;
  findings.warnings.push(problem('NarrowRoute', field, message));
}

/** Refuses a guarded route that can never match. A route with no guard only gets a warning for that. */
function checkGuardMatches({ isGuarded, action, written, field }: DraftRoute, findings: Findings): void {
  // A route that is closed has been refused for its guard already.
  if (!isGuarded || action === UNAVAILABLE || !written || !whyNeverMatched(written.path, written.pathType)) return;
  const message = `the guard on path ${quote(written.path)} would match none of the requests that it is meant for. Write the path as a Prefix or a glob.`;
  findings.problems.push(problem('Invalid', field, message));
}

export function checkRoutes(policy: Policy, routes: DraftRoute[], findings: Findings): void {
  const keys = new Set(routes.map(({ key }) => key));
  for (const route of routes) {
    checkBlocked(policy, route, findings);
    if (route.regexText !== undefined) continue;
    checkGuardMatches(route, findings);
    checkGlob(policy, route, findings);
    checkPlainPath(route, keys, findings);
  }
  checkRedirects(routes, findings);
}

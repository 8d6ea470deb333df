// Formats what `braid route` prints, as text or as JSON.
import { describePolicyPlace } from '../../core/requirement-messages.ts';
import { canLoseTo } from '../../core/sharing.ts';
import { listOf, pluralize, type Problem } from '../../group/problems.ts';
import { isGatewayRoute } from '../../kube/gateway.ts';
import { describeGuards } from '../../routing/guards.ts';
import { hostRank } from '../../routing/host.ts';
import { describeMatch } from '../../routing/match.ts';
import { isCatchAll, literalPrefixOf } from '../../routing/path.ts';
import { compareMatches } from '../../routing/precedence.ts';
import { type Auth, requiresLogin } from '../../routing/route-options.ts';
import { keyOf, kindOf, type Route, UNAVAILABLE } from '../../routing/route.ts';
import type { Admission } from '../admit.ts';
import { describePlace } from '../input/error.ts';
import type { Line } from '../terminal.ts';
import type { Answer } from './answer.ts';
import { type LeftOut, leftOutFor } from './left-out.ts';
import type { Outcome } from './outcome.ts';
import type { UrlRequest } from './request.ts';

const row = (label: string, text: string): Line => ({ text: `  ${label.padEnd(10)}${text}` });

export function describeOutcome(outcome: Outcome): string {
  if (outcome.kind === 'unreachable') return 'no connection';
  if (outcome.kind === 'respond') return `status ${outcome.status}`;
  if (outcome.kind === 'redirect') return `status ${outcome.status} to ${outcome.location}`;
  const { to, foreign = [] } = outcome.action;
  const services = to.map(({ backend, weight }) => {
    const share = to.length + foreign.length > 1 ? ` (weight ${weight})` : '';
    return `Service ${backend.namespace}/${backend.service} port ${backend.port}${share}`;
  });
  return [...services, ...foreign.map(({ arn, weight }) => `${arn} (weight ${weight})`)].join(', ');
}

/** Why a request that reaches no route gets its answer. */
function whyNoRoute({ group, listener, block, inboundCidrs, outcome }: Answer, { port }: UrlRequest): string {
  if (block) return `group ${group} blocks ${describeMatch(block.match)}`;
  if (outcome.kind === 'unreachable') return `group ${group} admits only clients in ${listOf(inboundCidrs ?? [])}`;
  if (outcome.kind === 'redirect') return `group ${group} redirects all of port ${listener?.port} to HTTPS`;
  const onPort = port && !listener ? ` on port ${port}` : '';
  return `no route matches${onPort}${group === undefined ? '' : ` in group ${group}`}`;
}

function describeLogin(auth: Auth, { listener }: Answer): string {
  if (listener?.protocol === 'HTTP') return `${auth.kind} authentication needs HTTPS`;
  return requiresLogin(auth)
    ? `the client must pass ${auth.kind} authentication`
    : 'its login is optional, so clients that have not logged in get through too';
}

/** What stands between a request that matches and the route's action. */
function guardLines(route: Route, found: Answer, request: UrlRequest): Line[] {
  const { ports, httpsRedirect, allowedCidrs, deniedCidrs, auth, isClosure } = route;
  const onPorts = ports ? ` on port ${ports.join(', ')}` : '';
  const assumed = request.sourceIp === undefined ? '; ask about one with --source-ip' : '';
  return [
    isClosure && `it has a guard and is not served${onPorts}, so its path is closed`,
    found.closedPart && `it lacks the guard that the group requires on ${describePolicyPlace(found.closedPart)}`,
    !isClosure && ports && !(route.rank && request.port) && `it is served only${onPorts}`,
    httpsRedirect && request.protocol !== 'HTTPS' && `HTTP is redirected to HTTPS on port ${httpsRedirect}`,
    found.inboundCidrs && `clients outside ${listOf(found.inboundCidrs)} cannot connect`,
    ...(found.guardingKeys ?? []).map((key) => `the other controller first applies the group's ${key}`),
    allowedCidrs && `clients outside ${listOf(allowedCidrs)} get a 403${assumed}`,
    deniedCidrs && `clients in ${listOf(deniedCidrs)} get a 403${assumed}`,
    route.impliedBy === 'host' && 'no path of the host matches, and with the dialect nginx no wider host is tried',
    auth && describeLogin(auth, found),
  ].flatMap((guard) => (typeof guard === 'string' ? row('but', guard) : []));
}

function rewriteLines(outcome: Outcome, { path, search }: UrlRequest): Line[] {
  if (outcome.kind !== 'forward') return [];
  const isRewritten = outcome.path !== path + (search && `?${search}`);
  return [
    ...(isRewritten ? [row('as', outcome.path)] : []),
    ...(outcome.host === undefined ? [] : [row('as', `Host: ${outcome.host}`)]),
  ];
}

function describeLeftOut({ route, problem: { code, message } }: LeftOut): string {
  return `${describeMatch(route.match)} of ${keyOf(route)} would get the request, but is not served. ${code}: ${message}`;
}

function noteLines(
  { cluster, results, groupResults, inferred }: Admission,
  request: UrlRequest,
  found: Answer,
): Line[] {
  const { group, lacksListener, listener, merges } = found;
  // In an admission-only group, the other controller serves a route whatever Braid's merge makes of it.
  const isRelevant = (name: string): boolean =>
    (group === undefined || name === group) && !cluster.groupIndexes().get(name)?.policy.profile.coverage;
  const relevant = [...merges].flatMap(([name, merged]) => (isRelevant(name) ? merged : []));
  const leftOut = leftOutFor(cluster, relevant, request, found);
  const isGroupRefused = groupResults.some((each) => !each.allowed && each.written.metadata.name === group);
  const refused = results
    .filter(({ allowed, isServedAnyway }) => !allowed && !isServedAnyway)
    .map(({ object }) => keyOf(object.metadata));
  const count = results.some(({ object }) => isGatewayRoute(object))
    ? pluralize(refused.length, 'refused object')
    : pluralize(refused.length, 'refused Ingress', 'refused Ingresses');
  const wanted = `${request.protocol ? `${request.protocol} ` : ''}listener on port ${request.port}`;
  const lack = `the group has no ${wanted}, so this URL gets no connection. The answer is that of port ${listener?.port}`;
  return [
    ...(leftOut ? [row('warning', describeLeftOut(leftOut))] : []),
    ...(refused.length > 0 ? [row('note', `${count} left out (${listOf(refused)}); braid check says why`)] : []),
    ...(found.isExistingAlb
      ? [row('note', "the ALB's owner may have rules and a default action that answer otherwise")]
      : []),
    ...(isGroupRefused ? [row('note', `group ${group} is refused as the files have it; braid check says why`)] : []),
    ...(found.routes[0]?.rank
      ? [row('note', 'another controller serves this, and its guards, redirects and rewrites are not shown')]
      : []),
    ...(lacksListener && !inferred ? [{ ...row('warning', lack), style: 'yellow' as const }] : []),
  ];
}

export function explain(admission: Admission, request: UrlRequest, found: Answer): Line[] {
  const { group, block, routes, outcome } = found;
  const [winner, ...losers] = routes;
  const headline = `${request.method} ${request.host}${request.path} -> ${describeOutcome(outcome)}`;
  const notes = noteLines(admission, request, found);
  if (!winner) {
    const style = outcome.kind === 'respond' && !block ? 'red' : 'bold';
    return [{ text: `${headline}: ${whyNoRoute(found, request)}`, style }, ...notes];
  }
  const source = admission.results.findLast(
    ({ allowed, object }) => allowed && keyOf(object.metadata) === keyOf(winner),
  );
  // A warning about the backend has a field beside the route's own.
  const entry = winner.field.replace(/\.path$/, '');
  // A route that cannot be built may owe that to an annotation.
  const explains = ({ field }: Problem): boolean =>
    field.startsWith(entry) || (winner.action === UNAVAILABLE && field.startsWith('metadata.annotations'));
  const ofVerdict = (source?.warnings ?? []).filter(explains);
  // Some problems arise only in the merge, and so are missing from the verdict on a file.
  const isNew = ({ code, field }: Problem): boolean =>
    !ofVerdict.some((each) => each.code === code && each.field === field);
  const warnings = [...ofVerdict, ...(found.problems ?? []).filter(explains).filter(isNew)];
  return [
    { text: headline, style: 'bold' },
    ...rewriteLines(outcome, request),
    row('group', group ?? ''),
    ...(found.balancer
      ? [row('alb', [found.balancer.number, found.balancer.address].filter(Boolean).join(', at '))]
      : []),
    row(
      kindOf(winner).toLowerCase(),
      `${winner.namespace}/${winner.name}${source ? ` (${describePlace(source.placeOf(winner.field))})` : ''}`,
    ),
    row('route', `${describeMatch(winner.match)}${losers.length === 0 ? ', the only one that matches' : ''}`),
    ...guardLines(winner, found, request),
    ...losers.map((loser) =>
      row('outranks', `${describeMatch(loser.match)} of ${keyOf(loser)}: ${whyOutranked(winner, loser)}`),
    ),
    ...warnings.map(({ code, message }) => row('warning', `${code}: ${message}`)),
    ...notes,
  ];
}

/** The first step of precedence that tells two routes apart, in words. Both match the request. */
function whyOutranked(winner: Route, loser: Route): string {
  if (winner.rank) {
    const doubt = canLoseTo(winner, loser) ? '. That may not decide between these two' : '';
    return `the controller ranks routes by ${winner.rank.by}${doubt}`;
  }
  const a = winner.match;
  const b = loser.match;
  if (compareMatches(a, b) === 0) {
    if (winner.order !== loser.order) return 'equally specific, so group.order or priority decides';
    return 'equally specific, so the written order decides, then the text of the match';
  }
  if (b.fallback) return "the group's default backend comes last";
  if (hostRank(a.host) !== hostRank(b.host)) {
    return b.host === '' ? 'a host comes before no host' : 'a precise host comes before a wildcard host';
  }
  if (compareMatches({ ...a, conditions: [] }, { ...b, conditions: [] }) === 0) return 'more conditions come first';
  if (a.path.kind === 'exact') return 'an exact path comes first';
  if (isCatchAll(b.path)) return 'the catch-all comes last';
  if (literalPrefixOf(a.path).length !== literalPrefixOf(b.path).length) return 'the longer path comes first';
  return a.path.kind === b.path.kind ? 'more literal characters come first' : 'a Prefix comes before a glob';
}

function outcomeJson(outcome: Outcome): object {
  if (outcome.kind === 'unreachable') return { status: null };
  if (outcome.kind === 'respond') return { status: outcome.status };
  if (outcome.kind === 'redirect') return { status: outcome.status, location: outcome.location };
  const { action, path, host } = outcome;
  const services = action.to.map(({ backend, weight }) => ({ service: backend.service, port: backend.port, weight }));
  const targetGroups = (action.foreign ?? []).map(({ arn, weight }) => ({ targetGroup: arn, weight }));
  const backends = [...services, ...targetGroups];
  const [largest] = services.filter(({ weight }) => weight > 0).toSorted((a, b) => b.weight - a.weight);
  const isSplit = backends.length > 1 || !largest;
  return { service: largest?.service, port: largest?.port, path, host, backends: isSplit ? backends : undefined };
}

export function answerJson(found: Answer): object {
  const { group, listener, lacksListener, block, inboundCidrs, routes, outcome } = found;
  const [winner] = routes;
  return {
    group: group ?? null,
    namespace: winner?.namespace ?? null,
    ingress: winner?.name ?? null,
    ...(winner?.apiKind && { kind: winner.apiKind }),
    ...outcomeJson(outcome),
    balancer: found.balancer,
    guards: [
      ...(inboundCidrs ? [`group only from ${inboundCidrs.join(' ')}`] : []),
      ...(found.guardingKeys ?? []).map((key) => `group annotation ${key}`),
      ...(block ? ['block'] : []),
      ...(found.closedPart ? ['requirement'] : []),
      ...(winner ? describeGuards(winner) : []),
    ],
    listener: lacksListener ? null : listener && `${listener.protocol} ${listener.port}`,
  };
}

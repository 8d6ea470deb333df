// The first step of `braid why`: finds the Ingress that is to serve a request, or says why none does.
import type { Cluster } from '../../core/cluster.ts';
import type { Merged } from '../../core/merge/merge.ts';
import { routeOwnersByStatus } from '../../core/merge/route-owners.ts';
import { describePolicyPlace } from '../../core/requirement-messages.ts';
import type { Group } from '../../group/group.ts';
import { OUTPUT_LABEL } from '../../group/keys.ts';
import { listOf, type Problem, quote } from '../../group/problems.ts';
import type { Ingress } from '../../kube/ingress.ts';
import { hostContains } from '../../routing/host.ts';
import { describeMatch } from '../../routing/match.ts';
import { compareMatches } from '../../routing/precedence.ts';
import { describeObject, keyOf, type Route, UNAVAILABLE } from '../../routing/route.ts';
import { classOf } from '../../sources/ingress/membership.ts';
import type { Admission } from '../admit.ts';
import { type Check, failed, passed } from '../diagnosis.ts';
import type { ClusterObjects } from '../live.ts';
import type { ReportedProblem } from '../reported.ts';
import { type Answer, answer, groupsToAsk } from '../route/answer.ts';
import { type LeftOut, leftOutFor } from '../route/left-out.ts';
import { describeOutcome } from '../route/output.ts';
import type { UrlRequest } from '../route/request.ts';
import { problemsOf } from '../status/report.ts';
import { writtenRoutes } from '../../sources/ingress/written-routes.ts';
import { misspeltClass } from '../misspelt-class.ts';
import { matchesRequest } from '../route/outcome.ts';

const STEP = 'fragment';

/** A request that the stored objects mean to serve. */
export interface Trace {
  cluster: Cluster<Ingress>;
  request: UrlRequest;
  answer: Answer;
  group: Group;
  merged: Merged;
  /** Absent if the listener redirects every request. */
  route?: Route;
  /** What the controller has found wrong with the route on the load balancer, or with its whole Ingress. */
  reported: ReportedProblem[];
}

export const describeProblem = ({ code, message }: Pick<ReportedProblem, 'code' | 'message'>): string =>
  `${code}: ${message}`;

/** Whether a problem is about this route's own entry in `spec.rules` or `spec.tls`, or about no entry at all. */
function concerns({ field }: Pick<Problem, 'field'>, route: Pick<Route, 'field' | 'tlsField'>): boolean {
  const tlsEntry = /^spec\.tls\[\d+\]/.exec(field)?.[0];
  if (tlsEntry && route.tlsField) return route.tlsField.startsWith(tlsEntry);
  return (
    !field.startsWith('spec.rules') ||
    field.startsWith(route.field.replace(/\.path$/, '')) ||
    route.field.startsWith(field.replace(/\.host$/, '.'))
  );
}

/** Says which route is not served, and what becomes of the request instead. */
function leftOutFault({ route, problem }: LeftOut, { routes: [winner], outcome }: Answer): string {
  const result = outcome.kind === 'respond' ? ` and answers ${outcome.status}` : '';
  const instead = winner && !winner.isClosure ? `, so Ingress ${keyOf(winner)} gets the request${result}` : '';
  return `Ingress ${keyOf(route)} has ${describeMatch(route.match)}, which is not served${instead}. ${describeProblem(problem)}`;
}

/** Names an Ingress with a misspelt class that has a more specific route for the request than the one that gets it. */
function strayFault(
  cluster: Cluster,
  { ingresses, groups }: ClusterObjects,
  request: UrlRequest,
  winner: Route | undefined,
): string | undefined {
  for (const ingress of winner ? ingresses.filter(({ metadata }) => !cluster.fragment(keyOf(metadata))) : []) {
    const [problem] = misspeltClass(ingress, groups);
    const better = (problem ? writtenRoutes(ingress, 'exact', { problems: [], warnings: [] }) : []).find(
      ({ match }) => winner && matchesRequest(match, request) && compareMatches(match, winner.match) < 0,
    );
    if (problem && better)
      return `Ingress ${keyOf(ingress.metadata)} has ${describeMatch(better.match)}, which is not served. ${describeProblem(problem)}`;
  }
  return undefined;
}

/** Says why no route matches, from the Ingresses that name the host. */
function noRouteFault(
  cluster: Cluster<Ingress>,
  merges: Merged[],
  { ingresses, groups }: ClusterObjects,
  { host, path }: UrlRequest,
): string {
  const routes = merges
    .flatMap(({ definition }) => definition.routes)
    .filter(({ match }) => match.host && hostContains(match.host, host));
  const namesHost = ({ spec }: Ingress) => spec.rules.some((rule) => rule.host && hostContains(rule.host, host));
  for (const ingress of ingresses.filter(namesHost)) {
    const key = keyOf(ingress.metadata);
    const fragment = cluster.fragment(key);
    const problem =
      cluster.unassigned().find(({ object }) => keyOf(object.metadata) === key)?.problem ??
      fragment?.excluded ??
      fragment?.problems[0];
    if (problem) return `Ingress ${key} has ${host}, and is not served as written. ${describeProblem(problem)}`;
    if (fragment || OUTPUT_LABEL in ingress.metadata.labels || routes.length > 0) continue;
    const className = classOf(ingress);
    const classes = listOf([...new Set(groups.map(({ spec }) => spec.ingressClassName))]) || 'braid';
    return `Ingress ${key} has ${host}, but ${className ? `its class is ${quote(className)}, which no group serves` : 'it has no class'}. Set its ingressClassName to ${classes}.`;
  }
  const known =
    routes.length > 0
      ? `The host has only ${listOf(
          routes.map(({ match }) => describeMatch(match)),
          8,
        )}.`
      : 'No Ingress has that host.';
  const owned = groups.flatMap(({ status }) => status?.existing?.name ?? []);
  if (owned.length > 0) {
    return `No route of Braid's matches ${host}${path}. ${known} On the ALB ${listOf(owned)}, the owner's rules or default action answer: a new route could take that traffic. On any other, the answer is 404.`;
  }
  return `No route matches ${host}${path}, so the answer is 404. ${known} Add the route. If it was applied, the apply may have been refused: braid check --cluster FILE says why.`;
}

/** Says why the request gets an error from Braid's own rules, if it does. */
function refusalFault({ request, answer: found, group, merged, route }: Trace): string | undefined {
  const { block, outcome, closedPart, inboundCidrs = [], lacksListener, listener } = found;
  const name = `Group "${group.metadata.name}"`;
  if (lacksListener) {
    return `${name} has no ${request.protocol ?? ''} listener on port ${request.port}, so the connection fails. Use port ${listener?.port}, or add the listener to spec.alb.listeners.`;
  }
  if (outcome.kind === 'unreachable')
    return `${name} admits only clients in ${listOf(inboundCidrs)}. Connect from there, or widen spec.alb.inboundCidrs.`;
  if (block)
    return `${name} blocks ${describeMatch(block.match)}, so the answer is ${block.status}. To serve it, change the group's spec.blocks.`;
  if (!route || outcome.kind !== 'respond') return undefined;
  const subject = `Ingress ${keyOf(route)} answers ${outcome.status} on ${describeMatch(route.match)}`;
  if (closedPart)
    return `${subject}, because the group requires a guard on ${describePolicyPlace(closedPart)}. Add a route there that has the guard.`;
  const isAsWritten =
    route.action.kind === 'respond' &&
    route.action.status === outcome.status &&
    route.action !== UNAVAILABLE &&
    !route.isClosure;
  if (isAsWritten) return undefined;
  if (outcome.status === 403 && !route.isClosure) {
    if (route.auth && listener?.protocol === 'HTTP')
      return `${subject}, because its login needs HTTPS. Use an https URL.`;
    return `${subject} to clients outside ${listOf(route.allowedCidrs ?? [])}. Connect from there, or widen its inbound-cidrs.`;
  }
  const problems = merged.fragments.find(({ key }) => key === keyOf(route))?.problems ?? [];
  const problem = problems.find((each) => concerns(each, route)) ?? problems[0];
  return `${subject}. ${problem ? describeProblem(problem) : 'Its action has no backend with a weight. Give one a weight.'}`;
}

/** `trace` is absent if the step has failed. */
export function traceRequest(
  admission: Admission,
  live: ClusterObjects,
  request: UrlRequest,
  onlyGroup: string | undefined,
): { step: Check; trace?: Trace } {
  const { cluster } = admission;
  if (live.groups.length === 0)
    return { step: failed(STEP, 'The cluster has no IngressGroup, so Braid serves nothing. Create one.') };
  const names = groupsToAsk(admission, onlyGroup);
  const served = (name: string) => routeOwnersByStatus(cluster, name);
  const found = answer(admission, served, names, request);
  const merges = [...found.merges.values()];
  const merged = found.merges.get(found.group ?? '');
  const [route] = found.routes;
  const leftOut = leftOutFor(cluster, merges, request, found);
  if (leftOut) return { step: failed(STEP, leftOutFault(leftOut, found)) };
  const stray = strayFault(cluster, live, request, route);
  if (stray) return { step: failed(STEP, stray) };
  const isMatched =
    found.block !== undefined ||
    found.outcome.kind !== 'respond' ||
    merged?.definition.routes.some(({ match }) => matchesRequest(match, request));
  if (!merged || !isMatched) return { step: failed(STEP, noRouteFault(cluster, merges, live, request)) };

  const { group } = merged.definition;
  const [fragment] = cluster.withObjects(merged.fragments.filter(({ key }) => route && key === keyOf(route)));
  const ofMerge = new Set<ReportedProblem>(fragment?.problems);
  const ofTarget = fragment ? problemsOf(fragment, group.status).problems.filter((each) => !ofMerge.has(each)) : [];
  const reported = ofTarget.filter((each) => route && concerns(each, route));
  const trace = { cluster, request, answer: found, group, merged, route, reported };
  const fault = refusalFault(trace);
  if (fault) return { step: failed(STEP, fault) };
  if (!route && found.outcome.kind === 'respond') {
    const message = `No route on port ${found.listener?.port} matches, so the answer is 404. The Ingress is served only on other listeners: check its listen-ports.`;
    return { step: failed(STEP, message) };
  }
  const subject = route
    ? `${describeObject(route)} has ${describeMatch(route.match)}`
    : 'The listener redirects everything';
  const flagged = found.problems?.find((each) => route && concerns(each, route));
  const notes = [
    ...(flagged ? [` It is served, but has a problem: ${describeProblem(flagged)}`] : []),
    ...(group.metadata.deletionTimestamp
      ? [' The group has been deleted, and serves until its last Ingress has gone.']
      : []),
  ];
  return {
    step: passed(
      STEP,
      `${subject} in group "${group.metadata.name}": ${describeOutcome(found.outcome)}.${notes.join('')}`,
    ),
    trace,
  };
}

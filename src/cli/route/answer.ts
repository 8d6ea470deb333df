// Works out which group, listener and route get a request, and what they do with it.
import { guardingKeys } from '../../annotations/merged-group.ts';
import type { Block } from '../../core/blocks.ts';
import type { RouteOwners } from '../../core/merge/definition.ts';
import { merge, type Merged } from '../../core/merge/merge.ts';
import type { Policy } from '../../core/policy.ts';
import { listOf, type Problem, quote } from '../../group/problems.ts';
import { hostRank } from '../../routing/host.ts';
import { isOnPort, type Listener } from '../../routing/listeners.ts';
import { inRange } from '../../routing/request.ts';
import { keyOf, type RequirementPart, type Route } from '../../routing/route.ts';
import { type Layer, layersOf } from '../../targets/alb/rules/layout.ts';
import type { Admission } from '../admit.ts';
import { servedBlocks, servedRoutes } from '../fixed-responses.ts';
import { InputError } from '../input/error.ts';
import { matchingCoveredRoutes } from './covered.ts';
import { type Outcome, outcomeOfRoute, redirectToHttps, matchesRequest } from './outcome.ts';
import type { UrlRequest } from './request.ts';
import { hostsReachedFrom } from '../../core/balancers/loads.ts';
import { albSettingsOf, hasAlb } from '../../targets/alb/settings.ts';

export interface Answer {
  group?: string;
  /** The listener that takes the request. A merged Ingress has none of Braid's. */
  listener?: Listener;
  /** The URL names a listener that the group lacks, so this is the answer of another. */
  lacksListener?: boolean;
  /** The group's block that takes the request, if any. A block comes before every route. */
  block?: Block;
  /** The group's `inboundCidrs`, if they leave some clients out. */
  inboundCidrs?: string[];
  /** A merged group's annotations that guard. The other controller applies them, so `outcome` leaves them out. */
  guardingKeys?: string[];
  /** Set if the serving route lacks the guard that the group requires for this request. */
  closedPart?: RequirementPart;
  /** The routes that match, in precedence order: the first serves. */
  routes: Route[];
  outcome: Outcome;
  /** The stored problems of the serving route's Ingress. */
  problems?: Problem[];
  /** The merge of each group that was asked, by the group's name. */
  merges: Map<string, Merged>;
  /** The ALB to which DNS should send the request, if the group has several. */
  balancer?: { number: number; address?: string };
  /** Set if somebody else owns the ALB, whose own rules and default action are not known. */
  isExistingAlb?: true;
}

const NOT_FOUND: Outcome = { kind: 'respond', status: 404 };

export function groupsToAsk({ groups }: Admission, wanted: string | undefined): string[] {
  const names = groups.map(({ metadata }) => metadata.name);
  if (wanted === undefined) return names;
  if (names.includes(wanted)) return [wanted];
  throw new InputError(`the input has no group ${quote(wanted)}; it has ${listOf(names, 20) || 'none'}`);
}

/** What a route does on one listener. Only an ALB has rules for a route's redirect to HTTPS and for its allow-list. */
function layersOn(
  { group, profile }: Policy,
  route: Route,
  listener: Listener,
): Pick<Layer, 'role' | 'match' | 'isDenyList'>[] {
  if (profile.loadBalancer) return layersOf(group, route)(listener);
  return isOnPort(route.ports, listener.port) ? [{ role: 'serve', match: route.match }] : [];
}

/** The listener that the URL names. If it names none of the group's, one on which the best route is served. */
function chooseListener(policy: Policy, [best]: Route[], { protocol, port }: UrlRequest) {
  const { listeners } = policy.profile;
  const named = listeners.find((each) => each.port === port && (protocol ?? each.protocol) === each.protocol);
  if (named || listeners.length === 0) return { listener: named };
  const serves = (listener: Listener) => best && layersOn(policy, best, listener).some(({ role }) => role === 'serve');
  const listener = listeners.find(serves) ?? listeners.find(({ redirectTo }) => redirectTo === undefined);
  return { listener, lacksListener: port !== undefined };
}

/** The part of the route that a requirement of the group closes, if the request is in it. */
function closedPartOf({ requirementParts }: Route, request: UrlRequest): RequirementPart | undefined {
  const part = requirementParts?.find((each) => matchesRequest({ ...each, conditions: [] }, request));
  return part?.isClosed ? part : undefined;
}

/** Says what the route's rules on this listener do with the request. Returns undefined if it has none there. */
function roleOf(policy: Policy, route: Route, listener: Listener | undefined, request: UrlRequest) {
  // Files do not show whether a BackendConfig turns IAP on, so it is taken to.
  if (!listener) return closedPartOf(route, request) && !route.hasBackendGuard ? 'closed' : 'serve';
  // A client whose address is not given is taken to be on the allow-list, and not on the deny-list.
  const takes = ({ match, isDenyList }: Pick<Layer, 'match' | 'isDenyList'>): boolean =>
    request.sourceIp === undefined
      ? !isDenyList && matchesRequest({ ...match, conditions: [] }, request)
      : matchesRequest(match, request);
  return layersOn(policy, route, listener).find(takes)?.role;
}

function answerOf(policy: Policy, matching: Route[], request: UrlRequest): Omit<Answer, 'merges'> {
  const { metadata } = policy.group;
  const { loadBalancer, output } = policy.profile;
  const chosen = chooseListener(policy, matching, request);
  const { listener } = chosen;
  const ranges = loadBalancer?.inboundCidrs;
  const inboundCidrs = ranges?.includes('0.0.0.0/0') ? undefined : ranges;
  const common = {
    group: metadata.name,
    ...chosen,
    inboundCidrs,
    ...(hasAlb(policy.group) && albSettingsOf(policy.group).existing && { isExistingAlb: true as const }),
    guardingKeys: guardingKeys(output?.annotations),
    routes: [],
  };
  const { sourceIp } = request;
  if (sourceIp !== undefined && ranges && !ranges.some((cidr) => inRange(sourceIp, cidr))) {
    return { ...common, inboundCidrs: ranges, outcome: { kind: 'unreachable' } };
  }
  const routes = matching.filter((route) => roleOf(policy, route, listener, request) !== undefined);
  const [winner] = routes;
  if (listener?.redirectTo !== undefined && !winner) {
    return { ...common, outcome: redirectToHttps({ httpsRedirect: listener.redirectTo }, request, listener) };
  }
  const block = servedBlocks(policy.group).find(({ match }) => matchesRequest(match, request));
  if (block) return { ...common, block, outcome: { kind: 'respond', status: block.status } };
  const role = winner && roleOf(policy, winner, listener, request);
  if (!role) return { ...common, routes, outcome: NOT_FOUND };
  const closedPart = role === 'deny' || role === 'closed' ? closedPartOf(winner, request) : undefined;
  return { ...common, routes, closedPart, outcome: outcomeOfRoute(winner, role, request, listener) };
}

/**
 * Answers for one of `groups`. DNS chooses the load balancer, and manifests do not show that, so this assumes the group
 * that names the host most precisely.
 */
export function answer(
  { cluster }: Pick<Admission, 'cluster'>,
  served: (group: string) => RouteOwners,
  groups: string[],
  request: UrlRequest,
): Answer {
  const answers = groups.flatMap((group) => {
    const groupIndex = cluster.groupIndexes().get(group);
    if (!groupIndex) return [];
    const { policy } = groupIndex;
    const merged = merge(cluster, group, served(group));
    const { definition, placement } = merged;
    const matching = policy.profile.coverage
      ? matchingCoveredRoutes(groupIndex, definition.routes, request)
      : servedRoutes(definition).filter(({ match }) => matchesRequest(match, request));
    const number =
      placement && (hostsReachedFrom(request.host).flatMap((host) => placement.homeOf(host) ?? [])[0] ?? 1);
    const address = policy.group.status?.balancers?.find((each) => each.number === number)?.address;
    const balancer = number === undefined ? undefined : { number, address };
    return [
      { group, policy, matching, merged, balancer, rank: matching[0] ? hostRank(matching[0].match.host) : Infinity },
    ];
  });
  const best = answers.reduce((least, { rank }) => Math.min(least, rank), Infinity);
  const candidates = answers.filter(({ rank }) => rank === best);
  const merges = new Map(answers.map(({ group, merged }) => [group, merged]));
  const [first] = candidates;
  if (first && candidates.length === 1) {
    const found = answerOf(first.policy, first.matching, request);
    const [winner] = found.routes;
    return {
      ...found,
      balancer: first.balancer,
      problems: first.merged.fragments.find(({ key }) => winner && key === keyOf(winner))?.problems,
      merges,
    };
  }
  if (best === Infinity) return { routes: [], outcome: NOT_FOUND, merges };
  const names = listOf(candidates.map(({ group }) => group));
  throw new InputError(`several groups serve this request (${names}); choose one with --group`);
}

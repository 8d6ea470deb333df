// Decides which rules a route takes on each listener.
//
// A route is one or two layers of rules. Most routes have a single layer, which serves them. A route with an allow-list
// has a layer that serves the allowed clients, and behind it one that answers 403 to the rest. A deny-list is a layer ahead of
// them. A route that is wider than
// one of the group's requirements has further layers ahead of those, for the parts that it closes. Admission counts rules
// from the same layers that the compiler builds, so the two always agree.
import ipaddr from 'ipaddr.js';
import { type Block, blocksOf } from '../../../core/blocks.ts';
import type { DraftRoute } from '../../../core/profile.ts';
import type { Group } from '../../../group/group.ts';
import { type Condition, type Match, matchesOverlap } from '../../../routing/match.ts';
import type { ListenerSpec } from '../listeners.ts';
import { albSettingsOf } from '../settings.ts';
import { conditionsKey, expandSplit, type RuleCondition, ruleCountOf, type Split, splitOf } from './conditions.ts';
import { memoize } from '../../../routing/memoize.ts';
import { familyOf } from '../../../routing/cidr.ts';

/** Those rules of one route that have the same action. */
export interface Layer {
  /** `serve` has the route's own action, `upgrade` redirects to HTTPS, `deny` answers 403, and `closed` answers 503. */
  role: 'serve' | 'upgrade' | 'deny' | 'closed';
  match: Match;
  /** Undefined if an ALB cannot express the match. */
  split: Split | undefined;
  /** The parts of `split` that the layer ahead has too. A rule made only of these is a duplicate, and is left out. */
  duplicated?: Split;
  /** For a layer that has just one of the route's `requirementParts`, the index of that part. */
  part?: number;
  /** Set for the layer that answers 403 to the clients on the route's deny-list. */
  isDenyList?: true;
}

const layerOf = (role: Layer['role'], match: Match): Layer => ({ role, match, split: splitOf(match) });

export const ruleCountIn = ({ split, duplicated }: Layer): number =>
  split ? ruleCountOf(split) - (duplicated ? ruleCountOf(duplicated) : 0) : 0;

/** Returns the conditions of each of the layer's rules. */
export const conditionsIn = ({ split, duplicated }: Layer): RuleCondition[][] =>
  split ? expandSplit(split).filter((rule) => !rule.every((part, index) => duplicated?.[index]?.includes(part))) : [];

/** Returns the group's blocks, or none for a listener that redirects everything and so serves nothing to block. */
export const blocksOn = (group: Group, { redirectTo }: ListenerSpec): Block[] =>
  redirectTo === undefined ? blocksOf(group) : [];

const EVERY_CLIENT = { ipv4: ['0.0.0.0/0'], dualstack: ['0.0.0.0/0', '::/0'] };

const isCidr = (text: string): boolean => ipaddr.IPv4.isValidCIDRFourPartDecimal(text) || ipaddr.IPv6.isValidCIDR(text);

export const areCidrs = memoize((texts: string[]) => texts.every(isCidr));

const parseCidrs = memoize((texts: string[]) =>
  texts.filter(isCidr).map((text) => {
    const [address, bits] = familyOf(text).parseCIDR(text);
    return { text, address, bits };
  }),
);

/** Returns the ranges of `inner` that lie within some range of `outer`. */
const cidrsWithin = (inner: string[], outer: string[]): string[] =>
  parseCidrs(inner)
    .filter(({ address, bits }) =>
      parseCidrs(outer).some(
        (range) =>
          range.bits <= bits && range.address.kind() === address.kind() && address.match(range.address, range.bits),
      ),
    )
    .map(({ text }) => text);

/** Says which of the clients that a route matches are also allowed: all, none, or those that meet a condition. */
function intersectCidrs(matched: string[], allowed: string[]): Condition | 'all' | 'none' {
  const inside = cidrsWithin(matched, allowed);
  if (inside.length === matched.length) return 'all';
  // Two CIDRs are either nested or disjoint, so two lists intersect in the ranges of each that lie within the other.
  const matchesEveryClient = Object.values(EVERY_CLIENT).includes(matched);
  const common = matchesEveryClient ? allowed : [...inside, ...cidrsWithin(allowed, matched)];
  return common.length === 0 ? 'none' : { kind: 'source-ip', values: [...new Set(common)].toSorted() };
}

/** `intersectCidrs`, memoized on both lists. */
const intersectionWith = memoize((allowed: string[]) =>
  memoize((matched: string[]) => intersectCidrs(matched, allowed)),
);

const keysOfParts = memoize((parts: RuleCondition[]) => parts.map((part) => conditionsKey([part])));

function commonParts(parts: RuleCondition[], others: RuleCondition[] = []): RuleCondition[] {
  if (parts === others) return parts;
  const keys = keysOfParts(parts);
  const otherKeys = new Set<string | undefined>(keysOfParts(others));
  return parts.filter((_, index) => otherKeys.has(keys[index]));
}

function allowListLayers(group: Group, match: Match, allowedCidrs: string[]): Layer[] {
  const sourceIp = match.conditions.find((condition) => condition.kind === 'source-ip');
  const everyClient = albSettingsOf(group).ipAddressType === 'ipv4' ? EVERY_CLIENT.ipv4 : EVERY_CLIENT.dualstack;
  const admitted = intersectionWith(allowedCidrs)(sourceIp?.values ?? everyClient);
  if (admitted === 'all') return [layerOf('serve', match)];
  const deny = layerOf('deny', match);
  if (admitted === 'none') return [deny];
  if (!sourceIp) return [layerOf('serve', { ...match, conditions: [...match.conditions, admitted] }), deny];

  // A rule can have only one source-ip condition, so the admitted ranges replace the route's own.
  const conditions = match.conditions.map((condition) => (condition === sourceIp ? admitted : condition));
  const serve = layerOf('serve', { ...match, conditions });
  const duplicated = deny.split?.map((parts, index) => commonParts(parts, serve.split?.[index]));
  return [serve, { ...deny, duplicated }];
}

const fromClients = memoize((values: string[]): Condition => ({ kind: 'source-ip', values }));

function servingLayers(group: Group, { match, allowedCidrs, deniedCidrs, requirementParts = [] }: DraftRoute): Layer[] {
  const denied = deniedCidrs && { ...match, conditions: [...match.conditions, fromClients(deniedCidrs)] };
  const denyList = denied ? [{ ...layerOf('deny', denied), isDenyList: true as const }] : [];
  const open = (each: Match) => (allowedCidrs ? allowListLayers(group, each, allowedCidrs) : [layerOf('serve', each)]);
  const ofParts = requirementParts.flatMap(({ host, path, isClosed }, part) => {
    const ofPart = { host, path, conditions: match.conditions };
    return (isClosed ? [layerOf('deny', ofPart)] : open(ofPart)).map((layer) => ({ ...layer, part }));
  });
  return [...denyList, ...ofParts, ...open(match)];
}

/** Returns the role that the route has on a listener, or undefined if it takes no rule there. */
function roleOn(group: Group, route: DraftRoute, listener: ListenerSpec): Layer['role'] | undefined {
  const { port, protocol, redirectTo } = listener;
  if (route.ports && !route.ports.includes(port)) return undefined;
  if (redirectTo !== undefined) {
    // Such a listener serves only ACME challenges. It has no rules for blocks, so a blocked challenge is left out.
    if (!route.solver || blocksOf(group).some((block) => matchesOverlap(block.match, route.match))) return undefined;
  }
  if (protocol === 'HTTP' && route.httpsRedirect !== undefined && !route.solver) return 'upgrade';
  // Only an HTTPS listener can authenticate.
  if (protocol === 'HTTP' && route.auth) return 'deny';
  return route.closedPorts?.includes(port) ? 'closed' : 'serve';
}

/**
 * Returns a function that gives the route's layers on a listener, in the order in which the ALB must try them.
 * Listeners on which the route has the same role share the same layer objects.
 */
export function layersOf(group: Group, route: DraftRoute): (listener: ListenerSpec) => Layer[] {
  const byRole: Partial<Record<Layer['role'], Layer[]>> = {};
  return (listener) => {
    const role = roleOn(group, route, listener);
    if (!role) return [];
    byRole[role] ??= role === 'serve' ? servingLayers(group, route) : [layerOf(role, route.match)];
    return byRole[role];
  };
}

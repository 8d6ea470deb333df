// Which rules a route takes on a listener. Both the profile and compile use it, so what is counted is what is built.
import ipaddr from 'ipaddr.js';
import { type Block, blocksOf } from '../../../../policy/blocks.ts';
import type { Group } from '../../../../policy/group.ts';
import type { DraftRoute } from '../../../../policy/profile.ts';
import { type Match, overlap } from '../../../../routing/match.ts';
import type { ListenerSpec } from '../listeners.ts';
import { type RuleCondition, conditionsKey } from './conditions.ts';
import { splitMatch } from './split.ts';

/** Rules of one route that do the same. `upgrade` redirects to HTTPS. No rules: AWS cannot hold the match. */
export interface Layer {
  role: 'serve' | 'upgrade' | 'deny';
  match: Match;
  rules: RuleCondition[][];
}

/** A listener that redirects everything serves nothing that needs blocking. */
export const blocksOn = (group: Group, { redirectTo }: ListenerSpec): Block[] =>
  redirectTo === undefined ? blocksOf(group) : [];

export const isCidr = (text: string): boolean =>
  ipaddr.IPv4.isValidCIDRFourPartDecimal(text) || ipaddr.IPv6.isValidCIDR(text);

function contains(outer: string, inner: string): boolean {
  if (!isCidr(outer) || !isCidr(inner)) return false;
  const [[network, bits], [address, innerBits]] = [ipaddr.parseCIDR(outer), ipaddr.parseCIDR(inner)];
  return network.kind() === address.kind() && bits <= innerBits && address.match(network, bits);
}

const within = (cidrs: string[]) => (inner: string) => cidrs.some((outer) => contains(outer, inner));
const layer = (role: Layer['role'], match: Match): Layer => ({ role, match, rules: splitMatch(match) });

function limited(group: Group, match: Match, allowed: string[]): Layer[] {
  const own = match.conditions.find((condition) => condition.kind === 'source-ip');
  const asked = own?.values ?? (group.spec.alb?.ipAddressType === 'ipv4' ? ['0.0.0.0/0'] : ['0.0.0.0/0', '::/0']);
  if (asked.every(within(allowed))) return [layer('serve', match)];
  // Two ranges are nested or apart, so what two lists share is the members of each that lie in the other.
  const shared = own ? [...asked.filter(within(allowed)), ...allowed.filter(within(asked))] : allowed;
  const deny = layer('deny', match);
  if (shared.length === 0) return [deny];
  const others = match.conditions.filter((condition) => condition !== own);
  const values = [...new Set(shared)].toSorted();
  const serve = layer('serve', { ...match, conditions: [...others, { kind: 'source-ip', values }] });
  const served = new Set(serve.rules.map(conditionsKey));
  return [serve, { ...deny, rules: deny.rules.filter((rule) => !served.has(conditionsKey(rule))) }];
}

/** In the order in which they must be tried. */
export function layersOf(group: Group, route: DraftRoute, { port, protocol, redirectTo }: ListenerSpec): Layer[] {
  const { match, solver, ports, httpsRedirect, auth, allowedCidrs } = route;
  if (ports && !ports.includes(port)) return [];
  if (redirectTo !== undefined && (!solver || blocksOf(group).some((block) => overlap(block.match, match)))) return [];
  if (protocol === 'HTTP' && httpsRedirect !== undefined && !solver) return [layer('upgrade', match)];
  if (protocol === 'HTTP' && auth) return [layer('deny', match)];
  return allowedCidrs ? limited(group, match, allowedCidrs) : [layer('serve', match)];
}

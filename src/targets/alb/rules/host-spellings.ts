// AWS does not say whether a host condition sees the Host header's port, or whether a regex ignores case. So a request for
// `ADMIN.example.com:443` might miss the rule that guards that host, and be forwarded by the rule of a wildcard or of no
// host. Where such a rule follows a guard, the guard gets a condition that takes every spelling.
import { hostsOverlap, isWildcard } from '../../../routing/host.ts';
import { pathsOverlap } from '../../../routing/path.ts';
import { hostInAnySpelling, sameConditions } from './conditions.ts';
import type { DesiredRule } from './desired.ts';
import { FORBIDDEN } from './live.ts';

const isWide = ({ host }: DesiredRule): boolean => host === '' || isWildcard(host);

function inEverySpelling(guard: DesiredRule, isShared: boolean): DesiredRule[] {
  const anySpelling = hostInAnySpelling(guard.host);
  if (!anySpelling) return [guard];
  const conditions = guard.conditions.map((each) => (each.field === 'host-header' ? anySpelling.condition : each));
  const isPlain = guard.conditions.some(({ field, regex }) => field === 'host-header' && !regex);
  // Members of a shared ALB find a rule by its conditions, so those must not depend on a member's other routes. And a plain
  // value ignores the case of all of a long host. In those two cases the rule stays, and a second one refuses the rest.
  if (!isShared && (anySpelling.isComplete || !isPlain)) return [{ ...guard, conditions }];
  if (sameConditions(conditions, guard.conditions)) return [guard];
  const record = { route: guard.record.route, fragment: guard.record.fragment };
  return [
    guard,
    guard.role === 'block'
      ? { ...guard, conditions }
      : { ...guard, record, conditions, role: 'deny', action: FORBIDDEN },
  ];
}

/** Takes one listener's rules in precedence order. */
export function withGuardsInEverySpelling(rules: DesiredRule[], { isShared }: { isShared: boolean }): DesiredRule[] {
  const later: DesiredRule[] = [];
  const laterWide: DesiredRule[] = [];
  /** The later guards that forward, and now take every spelling. An earlier guard of their host must then do so too. */
  const respelt: DesiredRule[] = [];
  const reversed: DesiredRule[] = [];
  for (const rule of rules.toReversed()) {
    const { isGuard, host, match } = rule;
    const bypasses = (other: DesiredRule): boolean =>
      other.host !== host && hostsOverlap(other.host, host) && pathsOverlap(other.match.path, match.path);
    const isOutspelt = () => respelt.some((other) => other.host === host && pathsOverlap(other.match.path, match.path));
    const isAtRisk = isGuard && host !== '' && ((isWildcard(host) ? later : laterWide).some(bypasses) || isOutspelt());
    reversed.push(...(isAtRisk ? inEverySpelling(rule, isShared).toReversed() : [rule]));
    if (rule.action.kind !== 'forward') continue;
    later.push(rule);
    if (isAtRisk && !isShared) respelt.push(rule);
    if (isWide(rule)) laterWide.push(rule);
  }
  return reversed.toReversed();
}

// What a developer reads when a fragment needs more than its namespace's quota, or than the load balancer holds.
import { compareText } from '../routing/precedence.ts';
import type { Overrun } from './quota.ts';
import { type RequestedRoute, contactOf, describeGroup, describeRoute } from './messages.ts';
import type { Policy } from './policy.ts';
import type { Limit } from './profile.ts';
import { type Problem, pluralize, listOf, problem } from '../group/problems.ts';

const byUse = (users: [string, number][]) => users.toSorted((a, b) => b[1] - a[1] || compareText(a[0], b[0]));

export const remediesOf = (limit: Limit | undefined): string =>
  [limit?.growth, limit?.remedy].filter(Boolean).join(', or ');

/** The problem for a fragment that the load balancer has no room for. `users` says how much each namespace uses. */
export function groupFull(policy: Policy, namespace: string, use: Overrun, users: [string, number][]): Problem {
  const { group, profile } = policy;
  const { noun, cause, spare = 0 } = profile.limits[use.resource ?? ''] ?? {};
  const remedy = remediesOf(profile.limits[use.resource ?? '']);
  const known = group.status?.capacity?.find(({ resource }) => resource === use.resource);
  const more = use.after - use.before;
  const excess = use.after - use.limit;
  const own = users.find(([name]) => name === namespace)?.[1] ?? 0;
  const largest = byUse(users).map(([name, amount]) => `"${name}" (${amount})`);
  const isTooLarge = more > use.limit;
  const steps = [
    // In a group that is past its limit already, taking out less than all that this adds would not be enough.
    `Make this Ingress need ${Math.min(more, excess)} fewer`,
    ...(own >= excess && !isTooLarge ? [`free ${excess} in namespace "${namespace}"`] : []),
    'name another group',
  ];
  const sentences = [
    `${describeGroup(group)} uses ${use.before} of its ${use.limit + spare} ${noun}, and this needs ${more} more.`,
    ...(spare > 0 ? [`Braid keeps ${spare} spare, to make changes in a safe order.`] : []),
    ...(known?.accountLimit === undefined ? [] : [`The AWS account's quota is ${known.accountLimit}.`]),
    ...(known?.foreign ? [`Others than this group use ${known.foreign}.`] : []),
    ...(largest.length > 0 && !isTooLarge ? [`In use by namespace: ${listOf(largest, 3)}.`] : []),
    ...(cause ? [cause] : []),
    `${steps.join(', ')}, or ask ${contactOf(group)} for room${remedy ? ` (${remedy})` : ''}.`,
  ];
  return problem('GroupFull', 'spec.rules', sentences.join(' '));
}

/** The problem for a fragment that takes its namespace past its share of one of the target's resources. */
export function capacityExceeded({ group, profile }: Policy, namespace: string, use: Overrun): Problem {
  const { noun, cause } = profile.limits[use.resource ?? ''] ?? {};
  const sentences = [
    `namespace "${namespace}" would use ${use.after} ${noun} of ${describeGroup(group)}, and its quota is ${use.limit}.`,
    ...(cause ? [cause] : []),
    `Use ${use.after - use.limit} fewer, or ask ${contactOf(group)} to raise spec.quota.capacity.${use.resource}.`,
  ];
  return problem('QuotaExceeded', 'spec.rules', sentences.join(' '));
}

/** The problem for too many routes in a namespace. `users` says how many each of its fragments has. */
export function quotaExceeded(
  { group }: Policy,
  { namespace, kind }: { namespace: string; kind: string },
  use: Overrun,
  users: [string, number][],
): Problem {
  const more = use.after - use.before;
  const sorted = byUse(users);
  const uses = sorted.length > 0 ? ` In use: ${listOf(sorted.map(([name, routes]) => `${name} (${routes})`))}.` : '';
  const excess = use.after - use.limit;
  // In a namespace that is over its quota already, removing as many elsewhere as this adds would not be enough.
  const remove = `Remove ${pluralize(Math.min(more, excess), 'route')}${more < excess ? ` from this ${kind} or ${excess} from others` : ''}`;
  return problem(
    'QuotaExceeded',
    'spec.rules',
    `namespace "${namespace}" would have ${pluralize(use.after, 'route')} in ${describeGroup(group)}, and its quota is ${use.limit}.${uses} ${remove}, or ask ${contactOf(group)} to raise the quota.`,
  );
}

/** The problem for one stored route that the aggregator finds no room for. */
export function noRoom({ group, profile }: Policy, route: RequestedRoute, use: Overrun): Problem {
  const limit = use.resource === undefined ? undefined : profile.limits[use.resource];
  const share = limit ? `${use.limit} ${limit.noun}` : pluralize(use.limit, 'route');
  if (use.scope === 'namespace') {
    const message = `${describeRoute(route)} is beyond the quota of ${share} for namespace "${route.namespace}" in ${describeGroup(group)}. Remove other routes, or ask ${contactOf(group)} for more.`;
    return problem('QuotaExceeded', route.field, message);
  }
  const message = `${describeRoute(route)} is beyond the ${share} that ${describeGroup(group)} can hold. Remove other routes, or ask ${contactOf(group)} for more${remediesOf(limit) ? ` (${remediesOf(limit)})` : ''}.`;
  return problem('GroupFull', route.field, message);
}

// The limits on a namespace (the group's `spec.quota`) and on the whole target, and which of them a change would
// exceed.
import type { Group } from '../group/group.ts';
import { globMatches, literalCount } from '../routing/glob.ts';
import type { Listener } from '../routing/listeners.ts';
import { compareText } from '../routing/precedence.ts';
import type { RouteClaim } from '../routing/route.ts';
import { hasSeveralBalancers } from './balancers/stored.ts';
import type { Policy } from './policy.ts';
import type { Limit, Profile } from './profile.ts';
import { Usage } from './usage.ts';

/**
 * Finds a namespace's override. A name wins over a glob, and a glob with more literal characters over one with fewer.
 */
function overrideFor<T>(overrides: Record<string, T> = {}, namespace: string): T | undefined {
  if (Object.hasOwn(overrides, namespace)) return overrides[namespace];
  const [best] = Object.keys(overrides)
    .filter((glob) => globMatches(glob, namespace))
    .toSorted((a, b) => literalCount(b) - literalCount(a) || compareText(a, b));
  return best === undefined ? undefined : overrides[best];
}

/** How many routes the namespace may have. */
export const quotaOf = ({ spec: { quota } }: Group, namespace: string): number | undefined =>
  overrideFor(quota?.overrides, namespace) ?? quota?.rulesPerNamespace;

const CAPACITY_RESOURCES = ['rules', 'targetGroups', 'certificates'] as const;
type CapacityResource = (typeof CAPACITY_RESOURCES)[number];

/** What `quota.capacity` sets for the namespace. */
export function writtenCapacityOf({ spec: { quota } }: Group, namespace: string, resource: CapacityResource) {
  return overrideFor(quota?.capacity?.overrides, namespace)?.[resource] ?? quota?.capacity?.[resource];
}

/**
 * How much of one of the target's resources the namespace may use, or undefined for no limit. Unless `quota.capacity`
 * says otherwise, this follows from its quota of routes.
 */
export function capacityOf(
  group: Group,
  allListeners: Listener[],
  namespace: string,
  resource: CapacityResource,
): number | undefined {
  const written = writtenCapacityOf(group, namespace, resource);
  const routes = quotaOf(group, namespace);
  if (written !== undefined || routes === undefined) return written;
  const listeners = allListeners.filter(({ redirectTo }) => redirectTo === undefined);
  // AWS counts a certificate once on each listener.
  const httpsListeners = listeners.filter(({ protocol }) => protocol === 'HTTPS').length;
  return (
    routes *
    { rules: 2 * Math.max(1, listeners.length), targetGroups: 2, certificates: Math.max(1, httpsListeners) }[resource]
  );
}

const FREE_CHALLENGES = 2;

/** Room beyond a namespace's capacity for its HTTP-01 challenges, so that it can renew a certificate even when full. */
function roomForChallenges({ listeners }: Profile, challenges: number, resource: CapacityResource): number {
  const each = { rules: listeners.length, targetGroups: 1, certificates: 0 }[resource];
  return Math.min(challenges, FREE_CHALLENGES) * each;
}

/** A limit, with how much is used before and after a change. */
export interface Overrun {
  /** Whose limit it is: the namespace's quota, or the target's own. */
  scope: 'namespace' | 'target';
  /** One of the target's resources; absent for the quota of routes. */
  resource?: string;
  before: number;
  after: number;
  limit: number;
}

/**
 * How much of a resource the group's routes can have, and how much of that is used by what `Usage` does not count. Only
 * the aggregator knows the account's quota and the rules that others have made, so they come from the group's status.
 * With several load balancers only each one has limits, and the group as a whole has none.
 */
export function roomOf(policy: Policy, resource: string, balancer = policy.balancer) {
  const { group, profile } = policy;
  const isUnlimited = balancer === undefined && hasSeveralBalancers(policy);
  const { limit = Infinity, spare = 0 } = (isUnlimited ? undefined : profile.limits[resource]) ?? {};
  const useOn = (number = 1) => {
    const listed = group.status?.balancers?.find((each) => each.number === number)?.capacity;
    const capacity = listed ?? (number === 1 ? group.status?.capacity : undefined);
    return isUnlimited ? undefined : capacity?.find((each) => each.resource === resource);
  };
  const { accountLimit = limit } = useOn(1) ?? {};
  const { foreign = 0, closing = 0, draining = 0 } = useOn(balancer) ?? {};
  return { limit: Math.min(limit, accountLimit) - spare, foreign, closing, draining };
}

/** Whether the target has room for the route beside all that `usage` counts, whatever the namespace's quota. */
export function hasRoomFor(policy: Policy, usage: Usage, { resourceRequests }: RouteClaim): boolean {
  const after = new Usage(usage).take(resourceRequests);
  return resourceRequests.every(({ resource }) => {
    const { limit, foreign } = roomOf(policy, resource);
    return after.used(resource) === usage.used(resource) || after.used(resource) + foreign <= limit;
  });
}

export const isCapacityResource = (resource: string): resource is CapacityResource =>
  CAPACITY_RESOURCES.some((each) => each === resource);

/**
 * The target's limit as it applies to one namespace. For a namespace past `maxPerNamespace` the target is full. What other
 * namespaces use past `maxPerNamespace` does not count against this one.
 */
function limitFor(
  namespace: string,
  resource: string,
  { limit, maxPerNamespace }: Pick<Limit, 'limit' | 'maxPerNamespace'>,
  usage: Usage,
): number {
  if (maxPerNamespace === undefined) return limit;
  const excessOf = (name: string) => Math.max(0, usage.usedBy(name, resource) - maxPerNamespace);
  if (excessOf(namespace) > 0) return Math.min(limit, usage.used(resource) - excessOf(namespace));
  if (usage.used(resource) <= limit) return limit;
  return [...usage.namespaces()].reduce((sum, name) => sum + excessOf(name), limit);
}

/**
 * The limits that a change exceeds. A limit that is exceeded already counts only if the change uses more of it.
 * `countsClosures` says that both usages include the rules of closures, which otherwise come from the status.
 */
export function overrunsOf(
  policy: Policy,
  namespace: string,
  [before, after]: [Usage, Usage],
  { countsClosures = false } = {},
): Overrun[] {
  const { group, profile } = policy;
  const resources = Object.keys(profile.limits);
  const routes: Overrun = {
    scope: 'namespace',
    before: before.routes(namespace),
    after: after.routes(namespace),
    limit: quotaOf(group, namespace) ?? Infinity,
  };
  const namespaceShares = (group.spec.quota ? resources.filter(isCapacityResource) : []).map((resource): Overrun => ({
    scope: 'namespace',
    resource,
    before: before.usedBy(namespace, resource),
    after: after.usedBy(namespace, resource),
    limit:
      (capacityOf(group, profile.listeners, namespace, resource) ?? Infinity) +
      roomForChallenges(profile, after.challenges(namespace), resource),
  }));
  const targetTotals = resources.map((resource): Overrun => {
    const { limit, foreign, closing } = roomOf(policy, resource);
    const others = foreign + (countsClosures ? 0 : closing);
    return {
      scope: 'target',
      resource,
      before: before.used(resource) + others,
      after: after.used(resource) + others,
      limit: limitFor(namespace, resource, { ...profile.limits[resource], limit }, after),
    };
  });
  const isExceeded = (use: Overrun): boolean => use.after > use.limit && use.after > use.before;
  // Too many routes also take too many rules, which needs no second message.
  return [...(isExceeded(routes) ? [routes] : namespaceShares), ...targetTotals].filter(isExceeded);
}

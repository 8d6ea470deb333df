import { globMatches, literalCount } from '../routing/glob.ts';
import { compareText } from '../routing/precedence.ts';
import type { Group } from './group.ts';
import type { Policy } from './policy.ts';
import type { Usage } from './usage.ts';

/** A name wins over a glob, and a glob with more literal characters over one with fewer. */
export function quotaOf({ spec: { quota } }: Group, namespace: string): number | undefined {
  const overrides = quota?.overrides ?? {};
  if (Object.hasOwn(overrides, namespace)) return overrides[namespace];
  const [best] = Object.keys(overrides)
    .filter((glob) => globMatches(glob, namespace))
    .toSorted((a, b) => literalCount(b) - literalCount(a) || compareText(a, b));
  return best === undefined ? quota?.rulesPerNamespace : overrides[best];
}

export interface Overrun {
  /** One of the target's limits; absent for the namespace's quota. */
  resource?: string;
  before: number;
  after: number;
  limit: number;
}

/** The limits that a change passes. One that is already passed counts only if the change uses more of it. */
export function overrunsOf({ group, profile }: Policy, namespace: string, before: Usage, after: Usage): Overrun[] {
  const all: Overrun[] = Object.entries(profile.limits).map(([resource, { limit }]) => ({
    resource,
    before: before.used(resource),
    after: after.used(resource),
    limit,
  }));
  const limit = quotaOf(group, namespace) ?? Infinity;
  all.unshift({ before: before.routes(namespace), after: after.routes(namespace), limit });
  return all.filter((use) => use.after > use.limit && use.after > use.before);
}

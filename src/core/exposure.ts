// Compares who can reach two groups, or one group before and after an edit, whatever guards their routes have.
import { listOf } from '../group/problems.ts';
import { rangesContain } from '../routing/cidr.ts';
import type { Host } from '../routing/host.ts';
import { CATCH_ALL, type Path } from '../routing/path.ts';
import { blockOver } from './blocks.ts';
import type { Policy } from './policy.ts';
import type { Exposure, Profile } from './profile.ts';
import { describePolicyPlace, describeRequiredGuard } from './requirement-messages.ts';
import { addedRequirements } from './requirements.ts';

/** One way in which a group keeps clients out, and the hosts and paths where it does. */
export interface Restriction {
  /** A noun phrase: `the block of example.com/metrics`. */
  what: string;
  host: Host;
  path: Path;
}

export const exposureOf = ({ exposure }: Profile): Exposure => exposure ?? { filters: [], guards: [] };

/** Whether the internet can connect. A load balancer whose scheme is not known is taken to be public. */
export const isPublic = ({ scheme, hasAccelerator }: Exposure): boolean =>
  scheme !== 'internal' || hasAccelerator === true;

function loadBalancerRestrictions(other: Exposure, own: Exposure): string[] {
  const found = [
    ...own.filters.filter((filter) => !other.filters.includes(filter)),
    ...own.guards.filter((guard) => !other.guards.includes(guard)).map((guard) => `the annotation ${guard}`),
  ];
  if (isPublic(other) && !isPublic(own)) found.push('being closed to the internet');
  // The other controller may well be an internal one.
  if (isPublic(other) && own.scheme === undefined && own.className !== other.className) {
    found.push(`the controller of class "${own.className}", which may be internal`);
  }
  if (own.sources && !rangesContain(own.sources, other.sources ?? ['0.0.0.0/0'])) {
    found.push(`the limit to clients in ${listOf(own.sources)}`);
  }
  return found;
}

/** Lists what keeps clients out of the group `own` that could reach the group `other`. */
export function restrictionsBeyond(other: Policy, own: Policy): Restriction[] {
  const ofLoadBalancer = loadBalancerRestrictions(exposureOf(other.profile), exposureOf(own.profile));
  return [
    ...ofLoadBalancer.map((what) => ({ what, host: '', path: CATCH_ALL })),
    ...own.blocks
      .filter(({ match }) => !blockOver(other.blocks, match))
      .map(({ match: { host, path } }) => ({
        what: `the block of ${describePolicyPlace({ host, path })}`,
        host,
        path,
      })),
    ...addedRequirements(other.requirements, own.requirements).map((entry) => ({
      what: `the requirement of ${describeRequiredGuard(entry)} on ${describePolicyPlace(entry)}`,
      host: entry.host,
      path: entry.path,
    })),
  ];
}

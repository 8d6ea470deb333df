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

function loadBalancerRestrictions(baseline: Exposure, candidate: Exposure): string[] {
  const found = [
    ...candidate.filters.filter((filter) => !baseline.filters.includes(filter)),
    ...candidate.guards.filter((guard) => !baseline.guards.includes(guard)).map((guard) => `the annotation ${guard}`),
  ];
  if (isPublic(baseline) && !isPublic(candidate)) found.push('being closed to the internet');
  // The other controller may well be an internal one.
  if (isPublic(baseline) && candidate.scheme === undefined && candidate.className !== baseline.className) {
    found.push(`the controller of class "${candidate.className}", which may be internal`);
  }
  if (candidate.sources && !rangesContain(candidate.sources, baseline.sources ?? ['0.0.0.0/0'])) {
    found.push(`the limit to clients in ${listOf(candidate.sources)}`);
  }
  return found;
}

/** Lists what keeps clients out of the group `candidate` that could reach the group `baseline`. */
export function restrictionsBeyond(baseline: Policy, candidate: Policy): Restriction[] {
  const ofLoadBalancer = loadBalancerRestrictions(exposureOf(baseline.profile), exposureOf(candidate.profile));
  return [
    ...ofLoadBalancer.map((what) => ({ what, host: '', path: CATCH_ALL })),
    ...candidate.blocks
      .filter(({ match }) => !blockOver(baseline.blocks, match))
      .map(({ match: { host, path } }) => ({
        what: `the block of ${describePolicyPlace({ host, path })}`,
        host,
        path,
      })),
    ...addedRequirements(baseline.requirements, candidate.requirements).map((entry) => ({
      what: `the requirement of ${describeRequiredGuard(entry)} on ${describePolicyPlace(entry)}`,
      host: entry.host,
      path: entry.path,
    })),
  ];
}

// What a developer reads when none of a group's load balancers can take a fragment.
import { pluralize, type Problem, problem } from '../../group/problems.ts';
import { contactOf, describeGroup } from '../messages.ts';
import type { Policy } from '../policy.ts';
import { type Choice, possibleHomes, type Shortage, shortageOf } from './choice.ts';
import type { Change, Loads } from './loads.ts';

function describeShortage({ profile }: Policy, { balancer, resource, free, needed }: Shortage): string {
  const { noun = resource, cause = '' } = profile.limits[resource] ?? {};
  return `${profile.noun} ${balancer} has room for ${free} more of its ${noun}, and this needs ${needed}. ${cause}`.trim();
}

function whyNoHome(policy: Policy, loads: Loads, change: Change, choice: Choice): string {
  const { group, profile } = policy;
  const { noun, specKey, maxBalancers = 1 } = profile;
  const homeOf = (host = '') => loads.homes().get(host);
  const [fixed, ...moreFixed] = change.hosts.filter((host) => homeOf(host) !== undefined && !choice.mayMove(host));
  const [closest] = possibleHomes(loads, change, choice)
    .flatMap((home) => {
      const shortage = shortageOf(loads, change, home, choice.roomOn);
      return shortage ? { home, shortage, lacking: shortage.needed - shortage.free } : [];
    })
    .toSorted((a, b) => a.lacking - b.lacking);
  if (!closest) {
    const other = moreFixed.find((host) => homeOf(host) !== homeOf(fixed));
    return `an Ingress has one address, but this one ties ${fixed}, on ${noun} ${homeOf(fixed)} of ${describeGroup(group)}, to ${other}, on ${noun} ${homeOf(other)}. Neither can move, since only other namespaces serve them. Write one Ingress for each host.`;
  }
  const shortage = describeShortage(policy, closest.shortage);
  const remedy = profile.limits[closest.shortage.resource]?.remedy;
  const askForRoom = `ask ${contactOf(group)} for room${remedy ? ` (${remedy})` : ''}`;
  // A further load balancer does not help if one that repeats the rule lacks the room.
  const isRepeatedOnFull = possibleHomes(loads, change, choice).some(
    (home) => (shortageOf(loads, change, home, choice.roomOn)?.balancer ?? home) !== home,
  );
  if (change.hosts.length === 0 || isRepeatedOnFull) {
    return `a rule with a wildcard host or with none is repeated on each ${noun} of ${describeGroup(group)} that its requests can reach, but ${shortage} Give the rule a precise host, or ${askForRoom}.`;
  }
  if (fixed !== undefined) {
    return `this must be served beside ${fixed}, which cannot move to another ${noun} of ${describeGroup(group)}, since only other namespaces serve it. ${shortage} Use a host of your own, or ${askForRoom}.`;
  }
  return `${describeGroup(group)} may have ${pluralize(maxBalancers, noun)}, and none can take this Ingress with all the routes of its hosts. At best, ${shortage} Use fewer on these hosts, remove Ingresses that are no longer needed, name another group, or ask ${contactOf(group)} to raise spec.${specKey}.maxBalancers.`;
}

export const noHome = (policy: Policy, loads: Loads, change: Change, choice: Choice): Problem =>
  problem('GroupFull', 'spec.rules', whyNoHome(policy, loads, change, choice));

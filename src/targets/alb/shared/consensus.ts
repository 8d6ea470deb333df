// Combines the members' specs for one rule of a shared ALB into what the rule should do. The result depends only on
// tags. So every member writes the same action, and it does no harm if one member's write overwrites another's.
import { compareText } from '../../../routing/precedence.ts';
import { MAX_TARGET_GROUPS_PER_RULE } from '../rules/limits.ts';
import type { WeightedTargetGroup } from '../rules/live.ts';
import { ABSTAINS, type MemberSpec } from './member-spec.ts';
import type { Member } from './members.ts';
import { MAX_WEIGHT } from '../../../routing/route-options.ts';

export interface Consensus {
  /**
   * The spec of the earliest member that does not abstain, or of the earliest if all do. It decides the rule's rank,
   * its kind of action, its authentication and its transforms.
   */
  primary: MemberSpec;
  /** The specs that agree with the primary, and whose target groups fit in the rule. */
  serving: MemberSpec[];
  to: WeightedTargetGroup[];
  stickySeconds?: number;
}

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

/**
 * Returns each member's weight. A member with no healthy target gets 0 while another has one. If that leaves every
 * weight at 0, the eligible members share equally.
 */
function memberWeights(serving: MemberSpec[], members: Member[]): number[] {
  const isAnyHealthy = serving.some(({ healthy }) => healthy);
  const isEligible = (spec: MemberSpec) => spec.healthy || !isAnyHealthy;
  const statedWeight = (spec: MemberSpec) => members.find(({ holder }) => holder === spec.holder)?.weight ?? 0;
  const weights = serving.map((spec) => (isEligible(spec) ? statedWeight(spec) : 0));
  return weights.some(Boolean) ? weights : serving.map((spec) => Number(isEligible(spec)));
}

/** Divides each member's weight among its target groups, in the proportions that the member asks for. */
function weightedTargetGroups(serving: MemberSpec[], members: Member[]): WeightedTargetGroup[] {
  const [first] = serving;
  if (first && serving.length === 1) return first.to;
  const weights = memberWeights(serving, members);
  // AWS takes only whole weights, so weights that must be divided are first scaled up to lose less in rounding.
  const scale = serving.every(({ to }) => to.length === 1) ? 1 : MAX_WEIGHT / sum(weights);
  const weightByArn = new Map<string, number>();
  for (const [index, { to }] of serving.entries()) {
    const memberWeight = (weights[index] ?? 0) * scale;
    const total = sum(to.map(({ weight }) => weight)) || 1;
    for (const { targetGroup, weight } of to) {
      const exact = (memberWeight * weight) / total;
      const rounded = exact > 0 ? Math.max(1, Math.round(exact)) : 0;
      // Several members may name the same target group, if it is not one of Braid's.
      weightByArn.set(targetGroup, Math.min(MAX_WEIGHT, rounded + (weightByArn.get(targetGroup) ?? 0)));
    }
  }
  return Array.from(weightByArn, ([targetGroup, weight]) => ({ targetGroup, weight }));
}

/** Keeps each spec whose target groups fit in one rule beside those of the specs kept before it. */
function fittingInRule(specs: MemberSpec[]): MemberSpec[] {
  const fitting: MemberSpec[] = [];
  let room = MAX_TARGET_GROUPS_PER_RULE;
  for (const spec of specs) {
    if (spec.to.length > room) continue;
    room -= spec.to.length;
    fitting.push(spec);
  }
  return fitting;
}

/**
 * Returns undefined if there are no specs. `members` must be in the order in which they joined. A holder of the rule
 * that is not a member of the ALB comes last, and has no weight.
 */
export function consensusOf(specs: MemberSpec[], members: Member[]): Consensus | undefined {
  const joinOrder = (spec: MemberSpec): number => {
    const index = members.findIndex(({ holder }) => holder === spec.holder);
    return index === -1 ? members.length : index;
  };
  const inOrder = specs.toSorted((a, b) => joinOrder(a) - joinOrder(b) || compareText(a.holder, b.holder));
  const primary = inOrder.find(({ actionHash }) => actionHash !== ABSTAINS) ?? inOrder[0];
  if (!primary) return undefined;
  const serving = fittingInRule(inOrder.filter(({ actionHash }) => actionHash === primary.actionHash));
  const to = primary.to.length > 0 ? weightedTargetGroups(serving, members) : [];
  const stickySeconds = to.length > 1 ? serving.find((spec) => spec.stickySeconds)?.stickySeconds : undefined;
  return { primary, serving, to, stickySeconds };
}

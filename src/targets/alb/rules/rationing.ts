// Decides which rules to leave out when AWS has answered TooManyRules. If a guard's rule is left out, fallback.ts
// closes the wider rules that would get its requests.
//
// Each namespace keeps the room that it had, so the one that asks for more is the one that goes without. Only a block
// takes room from a namespace. Whatever room is free goes to guards first.
import type { DesiredListener, DesiredRule } from './desired.ts';
import { type AlbRule, ruleKey } from './live.ts';
import { namespaceOf } from './tag-record.ts';

export interface Shortage {
  /** How many rules this cluster had when AWS refused another, not counting those that another cluster also holds. */
  capacity: number;
  /** The ALB's rules before the reconcile changed any. */
  rulesBefore: AlbRule[];
}

/** Blocks have no namespace, so they are counted under the empty one. */
const BLOCKS = '';

/** One namespace's desired rules, and how many of them it may have. */
interface Ration {
  existing: DesiredRule[];
  added: DesiredRule[];
  allowance: number;
}

const needForAll = ({ existing, added }: Ration): number => existing.length + added.length;

const needForGuards = ({ existing, added }: Ration): number =>
  existing.length + added.filter(({ isGuard }) => isGuard).length;

const guardsFirst = (rules: DesiredRule[]) => rules.toSorted((a, b) => Number(!a.isGuard) - Number(!b.isGuard));

/** Groups the desired rules by namespace. Each allowance is the room that the namespace had, as far as it needs it. */
function initialRations(desired: DesiredListener[], rulesBefore: AlbRule[]): Map<string, Ration> {
  const unpaired = new Map<string, AlbRule[]>();
  for (const rule of rulesBefore.filter(({ record }) => record)) {
    const key = ruleKey(rule.port, rule);
    unpaired.set(key, [...(unpaired.get(key) ?? []), rule]);
  }
  const rations = new Map<string, Ration>();
  for (const { port, rules } of desired) {
    for (const rule of rules) {
      const existing = unpaired.get(ruleKey(port, rule))?.pop();
      if (existing?.isHeldByOthers) continue;
      const namespace = namespaceOf(rule.record);
      const ration = rations.get(namespace) ?? { existing: [], added: [], allowance: 0 };
      rations.set(namespace, ration);
      if (existing) {
        ration.existing.push(rule);
        ration.allowance++;
      } else {
        ration.added.push(rule);
      }
    }
  }
  // The rules left unpaired are obsolete, and their namespaces may reuse their room.
  for (const { record, isHeldByOthers } of [...unpaired.values()].flat()) {
    const ration = record && !isHeldByOthers ? rations.get(namespaceOf(record)) : undefined;
    if (ration && ration.allowance < needForAll(ration)) ration.allowance++;
  }
  return rations;
}

/** Returns the desired rules for which there is no room. No rule object may be on more than one listener. */
export function rulesWithoutRoom(desired: DesiredListener[], { capacity, rulesBefore }: Shortage): Set<DesiredRule> {
  const rations = initialRations(desired, rulesBefore);
  const blocks = rations.get(BLOCKS);
  if (blocks) blocks.allowance = needForAll(blocks);
  const namespaces = [...rations.values()].filter((ration) => ration !== blocks);
  let free = [...rations.values()].reduce((left, { allowance }) => left - allowance, capacity);

  // A deficit is taken from the namespace with the most rules, and from the blocks only when no namespace has any.
  for (; free < 0; free++) {
    const [largest] = namespaces.toSorted((a, b) => b.allowance - a.allowance);
    const donor = largest?.allowance ? largest : blocks;
    if (donor) donor.allowance--;
  }
  // Free room goes to guards, and then to other rules. Each time the namespace that lacks the fewest comes first.
  for (const needOf of [needForGuards, needForAll]) {
    const shortfallOf = (ration: Ration) => Math.max(0, needOf(ration) - ration.allowance);
    for (const ration of namespaces.toSorted((a, b) => shortfallOf(a) - shortfallOf(b))) {
      const granted = Math.min(free, shortfallOf(ration));
      ration.allowance += granted;
      free -= granted;
    }
  }
  return new Set(
    [...rations.values()].flatMap(({ existing, added, allowance }) =>
      [...guardsFirst(existing), ...guardsFirst(added)].slice(allowance),
    ),
  );
}

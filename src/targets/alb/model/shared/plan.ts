// One member's next writes to one listener of a shared ALB. ELBv2 has no compare-and-swap, so the member reads again
// after them, until nothing is left to do. Three things keep a route that somebody wants from being lost:
//
// 1. A member writes only its own tags, and a rule goes only when it has no holder.
// 2. It is first tagged as doomed, and deleted once that has been seen for longer than reads lag. Nobody adopts it.
// 3. Of two rules with one match the lower number survives, and is held before the other is released.
import { compareText } from '../../../../routing/precedence.ts';
import { type Steps, mapped } from '../../../../routing/steps.ts';
import { PREFIX, type Scope, type Tags, holderOf, holdersOf, holds, isOfGroup } from '../marks.ts';
import { type RuleCondition, conditionsKey } from '../rules/conditions.ts';
import { type RuleAction, UNAVAILABLE, alike, forwardLike } from '../rules/live.ts';
import { noteOf, noteTags } from '../rules/notes.ts';
import { shiftsOf } from '../rules/numbers.ts';
import { idealPriority, place } from '../rules/priorities.ts';
import { mayOverlap, reachOf } from '../rules/reach.ts';
import { ABSTAINS, DOOMED, intentTags, shapeOf } from './intents.ts';
import { type SharedRule, type Slot, type View, type Wish, contentOf, routeOf, slotsOf } from './slots.ts';

export type SharedStep = { route: string } & (
  | { kind: 'create'; priority: number; conditions: RuleCondition[]; action: RuleAction; tags: Tags; secret?: string }
  | { kind: 'tag'; arn: string; tags: Tags }
  | { kind: 'untag'; arn: string; keys: string[] }
  | { kind: 'act'; arn: string; action: RuleAction; before?: RuleAction; secret?: string }
  | { kind: 'move'; arn: string; priority: number }
  | { kind: 'delete'; arn: string }
);

/** Only the senior brings the rest of the action. Any other member changes just where a rule of that shape forwards. */
function actionFor(scope: Scope, { consensus, wish, existing, unknown }: Slot): RuleAction | undefined {
  if (!consensus || unknown) return undefined;
  const { senior, to, stickySeconds } = consensus;
  if (senior.shape === ABSTAINS) return UNAVAILABLE;
  const base = senior.holder === holderOf(scope) ? wish?.rule.action : existing?.action;
  if (!base || shapeOf(base) !== senior.shape) return undefined;
  return base.kind === 'forward' ? forwardLike(base, to, stickySeconds) : base;
}

/** The tenant's tags and the OIDC secret are one for the whole rule, so only the senior sets them. */
function tagsFor(scope: Scope, { rule, intent }: Wish, isSenior: boolean): Tags {
  const { route, fragment } = rule.record;
  return { ...noteTags(scope, isSenior ? rule.record : { route, fragment }), ...intentTags(scope, intent) };
}

const ownKeys = (scope: Scope, { tags }: SharedRule): string[] =>
  Object.keys(tags).filter((key) => key.startsWith(PREFIX) && key.endsWith(`/${holderOf(scope)}`));

function stepsFor(scope: Scope, slot: Slot, priority: number | undefined): SharedStep[] {
  const { route, conditions, wish, existing, consensus } = slot;
  const action = actionFor(scope, slot);
  const isSenior = consensus?.senior.holder === holderOf(scope) && !slot.unknown;
  const secret = isSenior ? wish?.rule.record.secret : undefined;
  if (!existing) {
    if (!wish || !action || priority === undefined) return [];
    return [{ kind: 'create', route, priority, conditions, action, tags: tagsFor(scope, wish, true), secret }];
  }
  const { arn } = existing;
  const had = noteOf(scope, existing.tags);
  const steps: SharedStep[] = [];
  const tags = wish ? tagsFor(scope, wish, isSenior) : {};
  const rotated = secret !== undefined && secret !== had.secret;
  const act: SharedStep[] =
    action && (rotated || !alike(action, existing.action))
      ? [{ kind: 'act', route, arn, action, before: existing.action, secret }]
      : [];
  // The fingerprint of a secret must not be on record before the rule has that secret.
  if (rotated) steps.push(...act);
  const stale = isSenior
    ? Object.keys(noteTags(scope, had)).filter((key) => key in existing.tags && !(key in tags))
    : [];
  const keys = wish ? stale : ownKeys(scope, existing);
  if (keys.length > 0) steps.push({ kind: 'untag', route, arn, keys });
  if (Object.entries(tags).some(([key, value]) => existing.tags[key] !== value))
    steps.push({ kind: 'tag', route, arn, tags });
  if (!rotated) steps.push(...act);
  if (priority !== undefined && priority !== existing.priority) steps.push({ kind: 'move', route, arn, priority });
  return steps;
}

/** For the twins that lost, and the doomed. */
function leftovers({ scope, live, isRipe }: View, slots: Slot[]): SharedStep[] {
  const survivors = new Map(slots.map((slot) => [contentOf(slot.route, slot.conditions), slot]));
  return live
    .filter(({ tags }) => isOfGroup(scope, tags))
    .toSorted((a, b) => b.priority - a.priority)
    .flatMap((rule): SharedStep[] => {
      const [route, { arn, tags }] = [routeOf(scope, rule), rule];
      const slot = survivors.get(contentOf(route, rule.conditions));
      if (holdersOf(tags).length === 0) {
        if (DOOMED in tags) return isRipe(arn) ? [{ kind: 'delete', route, arn }] : [];
        return slot?.existing === rule && slot.wish ? [] : [{ kind: 'tag', route, arn, tags: { [DOOMED]: 'true' } }];
      }
      const covered = !slot?.wish || (slot.existing && holds(scope, slot.existing.tags));
      return slot?.existing !== rule && holds(scope, rule.tags) && covered
        ? [{ kind: 'untag', route, arn, keys: ownKeys(scope, rule) }]
        : [];
    });
}

export function* planShared(view: View, wishes: Wish[]): Steps<SharedStep[]> {
  const { scope, live } = view;
  const slots = yield* slotsOf(view, wishes);
  const rankOf = ({ consensus }: Slot) => consensus?.senior.rank ?? '';
  const ranked = slots
    .filter(({ consensus }) => consensus)
    .toSorted(
      (a, b) =>
        compareText(rankOf(a), rankOf(b)) || compareText(conditionsKey(a.conditions), conditionsKey(b.conditions)),
    );
  const placed = new Set(ranked.map(({ existing }) => existing));
  const numbers = (inOrder: boolean) =>
    live.filter((rule) => placed.has(rule) === inOrder).map(({ priority }) => priority);
  const { priorities, shifted } = yield* place(
    ranked.map((slot) => ({ rule: slot, current: slot.existing?.priority })),
    { ours: numbers(true), foreign: numbers(false) },
    {
      ideal: ({ wish, existing }) => existing?.priority ?? (wish ? idealPriority(wish.rule) : 1),
      reach: ({ conditions }) => reachOf(conditions),
      ordered: (a, b) => rankOf(a) !== rankOf(b) && mayOverlap(a.conditions, b.conditions),
    },
  );

  const shifts = yield* shiftsOf(
    live.filter((rule) => placed.has(rule)),
    shifted,
  );
  if (shifts.length > 0) {
    return shifts.map(({ rule, priority }) => ({
      kind: 'move',
      route: routeOf(scope, rule),
      arn: rule.arn,
      priority,
    }));
  }
  return [
    ...(yield* mapped(ranked.entries(), ([at, slot]) => stepsFor(scope, slot, priorities[at]))).flat(),
    ...slots.filter(({ consensus }) => !consensus).flatMap((slot) => stepsFor(scope, slot, undefined)),
    ...leftovers(view, slots),
  ];
}

// Composes a list of target kinds into one IngressGroup schema, and into functions that dispatch on a group's kind.
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Profile } from '../core/profile.ts';
import type { Target } from '../core/target/target.ts';
import { type Rule, withRules } from '../group/cel.ts';
import { type CommonSpec, commonSpec, commonSpecRules, type Group } from '../group/group.ts';
import type { PodReview, StartTarget, TargetKind } from './kind.ts';

/** A spec in which a target's settings can be looked up by the target's key. */
type OpenSpec = CommonSpec & Record<string, unknown>;

const openSpecOf = ({ spec }: Group): OpenSpec => ({ ...spec });
const settingsSchema = z.record(z.string(), z.unknown());

/** Gives the schema of an IngressGroup's spec: the common fields, and exactly one kind's settings. */
function specSchemaOf(kinds: TargetKind[]): z.ZodType<CommonSpec> {
  const keys = kinds.map(({ key }) => key);
  // Intl.ListFormat would load locale data in every process, which takes 20 ms.
  const listed = keys.join(', ').replace(/, (?!.*,)/, ' and ');
  const rules: Rule<OpenSpec>[] = [
    {
      rule: `[${keys.map((key) => `has(self.${key})`).join(', ')}].exists_one(isSet, isSet)`,
      message: `set exactly one of ${listed} (${keys[0]}: {} takes the defaults)`,
      holds: (spec) => keys.filter((key) => spec[key] !== undefined).length === 1,
    },
    {
      rule: keys.map((key) => `has(self.${key}) == has(oldSelf.${key})`).join(' && '),
      message: `${listed} cannot change places, because that would replace the load balancer: create another group`,
    },
    ...kinds.flatMap(({ specRules }) => specRules),
  ];
  const fields: object = Object.fromEntries(kinds.map(({ key, settings }) => [key, settings.optional()]));
  return withRules(z.strictObject({ ...commonSpec.shape, ...fields }), ...rules, ...commonSpecRules);
}

/** Gives the first entry whose key the group's spec sets. The schema ensures that there is exactly one. */
function chosenBy<Entry extends { key: string }>(group: Group, entries: Entry[]): Entry {
  const spec = openSpecOf(group);
  const entry = entries.find(({ key }) => spec[key] !== undefined);
  if (!entry) throw new Error(`group ${group.metadata.name} has no target`);
  return entry;
}

/** The first kind is suggested to a user whose group names none, so its empty settings must be valid. */
export function composeKinds(kinds: TargetKind[]) {
  /** Says what the edit changes although the CRD forbids it, or gives undefined. */
  function describeImmutableChange(before: Group, after: Group): string | undefined {
    if (before.spec.ingressClassName !== after.spec.ingressClassName) return 'spec.ingressClassName cannot change';
    const { key, immutableFields } = chosenBy(before, kinds);
    const newKey = chosenBy(after, kinds).key;
    if (newKey !== key) return `spec.${key} cannot change to spec.${newKey}`;
    const oldSettings = settingsSchema.parse(openSpecOf(before)[key]);
    const newSettings = settingsSchema.parse(openSpecOf(after)[key]);
    const field = immutableFields.find((name) => !isDeepStrictEqual(oldSettings[name], newSettings[name]));
    return field && `spec.${key}.${field} cannot change`;
  }

  /** Loads every kind. The target that the result starts hands each group to the target of the group's kind. */
  async function loadTargets(): Promise<StartTarget> {
    const loaded = await Promise.all(kinds.map(async (kind) => ({ key: kind.key, start: await kind.load() })));
    return (context): Target => {
      const running = loaded.map(({ key, start }) => ({ key, target: start(context) }));
      const targetOf = (group: Group) => chosenBy(group, running).target;
      return {
        observe: (group, options) => targetOf(group).observe(group, options),
        syncEndpoints: (group) => targetOf(group).syncEndpoints(group),
        statusOf: (group) => targetOf(group).statusOf?.(group) ?? {},
        remove: (group) => targetOf(group).remove(group),
      };
    };
  }

  return {
    groupSpec: specSchemaOf(kinds),
    targetFlags: kinds.flatMap(({ flags = [] }) => flags),
    targetKindOf: (group: Group): TargetKind => chosenBy(group, kinds),
    profileOf: (group: Group): Profile => chosenBy(group, kinds).profile(group),
    /** Joins the kinds' patches. Each kind sees the Pod as it was sent, so no two may add the same field. */
    patchPod: (review: PodReview): object[] => kinds.flatMap((kind) => kind.patchPod?.(review) ?? []),
    describeImmutableChange,
    loadTargets,
  };
}

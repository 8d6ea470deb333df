// Kubernetes label selectors, as a group's `namespaceSelector` uses them.
import * as z from 'zod';
import { withRules } from './cel.ts';

const requirement = withRules(
  z.strictObject({
    key: z.string().min(1).max(317).describe('The label.'),
    operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']).describe('How the label relates to the values.'),
    values: z.array(z.string().max(63)).max(1000).optional().describe('For In and NotIn.'),
  }),
  {
    rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
    message: 'In and NotIn need values; Exists and DoesNotExist take none',
    holds: ({ operator, values }) => operator.endsWith('In') === Boolean(values?.length),
  },
);

export const labelSelector = z.strictObject({
  matchLabels: z.record(z.string(), z.string().max(63)).optional().describe('Labels that must all have these values.'),
  matchExpressions: z.array(requirement).max(64).optional().describe('Requirements that must all hold.'),
});

export type LabelSelector = z.output<typeof labelSelector>;

const requirementsOf = (selector: LabelSelector): z.output<typeof requirement>[] => [
  ...Object.entries(selector.matchLabels ?? {}).map(([key, value]) => ({
    key,
    operator: 'In' as const,
    values: [value],
  })),
  ...(selector.matchExpressions ?? []),
];

export function selects(selector: LabelSelector, labels: Record<string, string>): boolean {
  return requirementsOf(selector).every(({ key, operator, values }) => {
    const found = Object.hasOwn(labels, key) && (!values?.length || values.includes(labels[key] ?? ''));
    return found === (operator === 'In' || operator === 'Exists');
  });
}

/** Writes a selector as `kubectl get -l` takes it. */
export function describeSelector(selector: LabelSelector): string {
  return requirementsOf(selector)
    .map(({ key, operator, values = [] }) => {
      if (values.length === 0) return operator === 'Exists' ? key : `!${key}`;
      if (values.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${values[0]}`;
      return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
    })
    .join(',');
}

/** Every namespace has this label. */
const NAME_LABEL = 'kubernetes.io/metadata.name';
/** No label can have this value, so it stands for any value that the selectors do not mention. */
const OTHER_VALUE = '?';

/** Whether some namespace, existing or not, could have labels that both selectors accept. */
export function canSelectSameNamespace(a: LabelSelector = {}, b: LabelSelector = {}): boolean {
  const byKey = new Map<string, z.output<typeof requirement>[]>();
  for (const each of [a, b].flatMap(requirementsOf)) byKey.set(each.key, [...(byKey.get(each.key) ?? []), each]);
  // Labels are independent of each other, so each key is tried alone.
  return [...byKey].every(([key, matchExpressions]) => {
    const values = matchExpressions.find(({ operator }) => operator === 'In')?.values ?? [OTHER_VALUE];
    const canBeAbsent = key !== NAME_LABEL && selects({ matchExpressions }, {});
    return canBeAbsent || values.some((value) => selects({ matchExpressions }, { [key]: value }));
  });
}

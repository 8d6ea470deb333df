// Formats the text that `braid plan` prints.
import { listOf, pluralize, type Problem } from '../../group/problems.ts';
import { profileOf } from '../../registry.ts';
import { keyOf } from '../../routing/route.ts';
import type { AwsStep } from '../../targets/alb/preview.ts';
import { type GroupResult, hasFindings, type ObjectResult, isSkipped } from '../admit.ts';
import { aligned } from '../columns.ts';
import { describePlace } from '../input/error.ts';
import type { Line } from '../terminal.ts';
import type { Change, GroupDiff } from './diff.ts';
import type { Reason, Row, Table } from './table.ts';
import type { CapacityUse } from '../../group/status.ts';

/** Says where the AWS steps start from. */
export function awsNoteOf(diffs: GroupDiff[]): string {
  const assumed = 'start from the ALB as Braid would build it from the deployed objects, so the real moves may differ.';
  if (diffs.every(({ drift }) => !drift)) return `AWS was not read. The steps ${assumed}`;
  const others = diffs.filter(({ drift, awsSteps }) => !drift && awsSteps.length > 0).map(({ table }) => table.name);
  return `The steps start from the ALB as AWS has it now.${others.length > 0 ? ` Those of ${listOf(others)} ${assumed}` : ''}`;
}

const BLANK: Line = { text: '' };

const MARKS: Record<Change['kind'], [string, Line['style']]> = {
  gained: ['+', 'green'],
  lost: ['-', 'red'],
  moved: ['~', 'yellow'],
  changed: ['~', 'yellow'],
  flagged: ['!', 'yellow'],
  evicted: ['-', 'red'],
  unserved: ['!', 'red'],
};

const cellsOf = ({ match, owner, action, guards, balancer }: Row): string[] => [
  balancer ? `${match} (ALB ${balancer})` : match,
  owner ?? '(block)',
  action,
  guards.join(', '),
];
const reasonLines = (reasons: Reason[] = []): Line[] =>
  reasons.map(({ code, message }) => ({ text: `      ${code}: ${message}` }));

const heading = ({ name, definition }: Table, more: string): Line => ({
  text: `Group ${name} (${profileOf(definition.group).noun}): ${more}`,
  style: 'bold',
});

function capacityLine(label: string, capacity: CapacityUse[] = [], before: CapacityUse[] = []): Line[] {
  const uses = capacity.map(({ resource, used, limit }) => {
    const was = before.find((each) => each.resource === resource)?.used ?? used;
    return `${resource} ${was === used ? '' : `${was} -> `}${used}${Number.isFinite(limit) ? ` of ${limit}` : ''}`;
  });
  return uses.length > 0 ? [{ text: `  ${label}: ${uses.join(', ')}` }] : [];
}

const capacityLines = ({ capacity, balancers = [] }: Table, before?: Table): Line[] => [
  ...capacityLine('Capacity', capacity, before?.capacity),
  ...balancers.flatMap((each) =>
    capacityLine(
      `ALB ${each.number}`,
      each.capacity,
      before?.balancers?.find(({ number }) => number === each.number)?.capacity,
    ),
  ),
];

export function tableLines(table: Table): Line[] {
  const rows = [...table.blocks, ...table.routes];
  const [header = '', ...texts] = aligned([['MATCH', 'OWNER', 'ACTION', 'GUARDS'], ...rows.map(cellsOf)]);
  return [
    heading(table, pluralize(table.routes.length, 'route')),
    ...(rows.length > 0 ? [{ text: header, style: 'dim' as const }] : []),
    ...texts.flatMap((text, at) => [{ text }, ...reasonLines(rows[at]?.problems)]),
    ...table.leftOut.flatMap(({ match, owner, problems }): Line[] => [
      { text: `  Left out: ${match} of ${owner}`, style: 'red' },
      ...reasonLines(problems),
    ]),
    ...capacityLines(table),
    BLANK,
  ];
}

function changeCells({ kind, row, was = row }: Change): string[] {
  const old = cellsOf(was);
  const now = cellsOf(row);
  return [
    `${MARKS[kind][0]} ${kind}`,
    ...now.map((cell, at) => (cell === old[at] ? cell : `${old[at] || 'none'} -> ${cell || 'none'}`)),
    was.group === row.group ? '' : `from group ${was.group}`,
  ];
}

const stepCells = ({ verb, resource, port, subject, balancer }: AwsStep): string[] => [
  `  ${verb} ${resource}`,
  [balancer ? `ALB ${balancer}` : '', port === undefined ? '' : `port ${port}`, subject].filter(Boolean).join(': '),
];

function groupLines(
  { table, before, edited, exposure, changes, awsSteps, drift = [] }: GroupDiff,
  all: Change[],
): Line[] {
  const leaving = all.filter(({ was, row }) => was?.group === table.name && row.group !== table.name);
  if (before && edited.length + changes.length + leaving.length + awsSteps.length + drift.length === 0) return [];
  return [
    heading(table, `${before ? `${before.routes.length} -> ` : 'new, '}${pluralize(table.routes.length, 'route')}`),
    ...(edited.length > 0 ? [{ text: `  Edited: ${edited.join(', ')}` }] : []),
    ...exposure.opens.map((text): Line => ({ text: `  Opens: ${text}`, style: 'red' })),
    ...exposure.closes.map((text) => ({ text: `  Closes: ${text}` })),
    ...aligned(changes.map(changeCells)).flatMap((text, at): Line[] => {
      const { kind = 'changed', fields, reasons, exposed } = changes[at] ?? {};
      const settings = fields ? [{ text: `      differs in ${fields.join(', ')}` }] : [];
      const opens: Line[] = exposed ? [{ text: '      opens to more clients', style: 'red' }] : [];
      return [{ text, style: MARKS[kind][1] }, ...settings, ...opens, ...reasonLines(reasons)];
    }),
    ...leaving.map(({ row }): Line => ({ text: `  ${row.match} moves to group ${row.group}`, style: 'yellow' })),
    ...capacityLines(table, before),
    ...(drift.length > 0
      ? [{ text: '  Drift: the ALB differs from what is deployed. With no change, Braid would:' }]
      : []),
    ...aligned(drift.map(stepCells)).map((text): Line => ({ text, style: 'yellow' })),
    ...(awsSteps.length > 0 ? [{ text: '  AWS steps:' }] : []),
    ...aligned(awsSteps.map(stepCells)).map((text) => ({ text })),
    BLANK,
  ];
}

export function diffLines(diffs: GroupDiff[]): Line[] {
  const all = diffs.flatMap(({ changes }) => changes);
  const totals = Object.keys(MARKS).flatMap((kind) => {
    const { length } = all.filter((change) => change.kind === kind);
    return length > 0 ? [`${length} ${kind}`] : [];
  });
  return [
    ...diffs.flatMap((diff) => groupLines(diff, all)),
    ...diffs.flatMap(({ table, awsUnread }): Line[] =>
      awsUnread ? [{ text: `The ALB of group ${table.name} was not read: ${awsUnread}.`, style: 'dim' }] : [],
    ),
    ...(diffs.some(({ awsSteps }) => awsSteps.length > 0) ? [{ text: awsNoteOf(diffs), style: 'dim' as const }] : []),
    {
      text: `${totals.length > 0 ? `Routes: ${totals.join(', ')}` : 'No route changes'}${diffs.some(({ drift }) => drift?.length) ? ', and drift to correct' : ''}. Nothing was written.`,
      style: 'bold',
    },
  ];
}

export const LEFT_OUT = 'Refused, and so left out of the plan';

const findingLines = (result: ObjectResult | GroupResult, findings: Problem[]): Line[] =>
  findings.map(({ field, code, message }) => ({
    text: `  ${describePlace(result.placeOf(field))}: ${code}: ${message}`,
  }));

/** `refusal` is the heading that says what the plan does with a refused group. */
export const groupVerdictLines = (results: GroupResult[], refusal: string): Line[] =>
  results.filter(hasFindings).flatMap((result): Line[] => {
    const subject = `IngressGroup ${result.written.metadata.name}`;
    return [
      result.allowed
        ? { text: `Admitted with warnings: ${subject}`, style: 'yellow' }
        : { text: `${refusal}: ${subject}`, style: 'red' },
      ...findingLines(result, result.problems),
      ...findingLines(result, result.warnings).map((line): Line => ({ ...line, style: 'yellow' })),
      BLANK,
    ];
  });

/** Lists the refusals, and the warnings, which explain such things as a 503 in the table. */
export const verdictLines = (results: ObjectResult[]): Line[] =>
  results
    .filter(({ allowed, warnings }) => !allowed || warnings.length > 0)
    .flatMap((result): Line[] => {
      const key = keyOf(result.object.metadata);
      return [
        result.allowed
          ? { text: `${isSkipped(result) ? 'Skipped' : 'Admitted'} with warnings: ${key}`, style: 'yellow' }
          : {
              text: `${result.isServedAnyway ? 'Would be refused, but its controller serves it' : LEFT_OUT}: ${key}`,
              style: 'red',
            },
        ...findingLines(result, result.allowed ? result.warnings : result.problems),
        BLANK,
      ];
    });

import { classOf } from '../../policy/membership.ts';
import { type Problem, counted, lineOf, listOf, quote } from '../../policy/problems.ts';
import { keyOf } from '../../routing/route.ts';
import { type Admission, type Result, isSkipped } from '../admit.ts';
import { describePlace } from '../input/error.ts';
import type { Line } from '../terminal.ts';

/** Who conflicts with whom, and whose routes get no request. */
function auditLines(results: Result[]): Line[] {
  const section = (title: string, lines: string[]): Line[] =>
    lines.length === 0
      ? []
      : [{ text: title, style: 'bold' }, ...lines.map((text) => ({ text: `  ${text}` })), { text: '' }];
  const pairs = results.flatMap(({ ingress, holders }) =>
    holders.map((holder) => `${keyOf(ingress.metadata)} with ${holder}`),
  );
  const dead = results.flatMap(({ ingress, warnings }) =>
    warnings
      .filter(({ code }) => code === 'NeverMatches' || code === 'Duplicate')
      .map(
        ({ code, field }) => `${keyOf(ingress.metadata)} ${field}${code === 'Duplicate' ? ' (or its duplicate)' : ''}`,
      ),
  );
  return [...section('Conflicts:', pairs), ...section('Routes that can never match:', dead)];
}

function headline(result: Result): Line {
  const key = keyOf(result.ingress.metadata);
  if (isSkipped(result)) {
    const className = classOf(result.ingress);
    const why = className
      ? `no group has class ${quote(className)}, and it names none that shadows it`
      : 'it has no class';
    return { text: `skipped   ${key} (${why})`, style: 'dim' };
  }
  const text = result.group === undefined ? key : `${key} (group ${result.group})`;
  if (result.shadowed) return { text: `shadowed  ${text}`, style: 'green' };
  return result.allowed ? { text: `admitted  ${text}`, style: 'green' } : { text: `refused   ${text}`, style: 'red' };
}

function resultLines(result: Result): Line[] {
  const describe = (severity: string, problem: Problem): string =>
    `  ${describePlace(result.placeOf(problem.field))}: ${severity}: ${lineOf(problem)}`;
  return [
    headline(result),
    ...result.problems.map((problem) => ({ text: describe('error', problem) })),
    ...result.warnings.map((warning): Line => ({ text: describe('warning', warning), style: 'yellow' })),
  ];
}

export function totalLine(results: Result[]): Line {
  const refused = results.filter(({ allowed }) => !allowed).length;
  const skipped = results.filter(isSkipped).length;
  const totals = [
    `${results.length - refused - skipped} admitted`,
    `${refused} refused`,
    ...(skipped > 0 ? [`${skipped} skipped`] : []),
    counted(results.flatMap(({ warnings }) => warnings).length, 'warning'),
  ];
  return { text: `${counted(results.length, 'Ingress', 'Ingresses')}: ${totals.join(', ')}.`, style: 'bold' };
}

export function reportLines({ results, groups, inferred }: Admission): Line[] {
  const names = listOf(groups.map(({ metadata }) => metadata.name));
  return [
    ...results.flatMap(resultLines),
    ...(results.length > 0 ? [{ text: '' }] : []),
    ...(inferred ? auditLines(results) : []),
    ...(inferred && names ? [{ text: `The input has no IngressGroup. Groups inferred: ${names}.` }] : []),
    totalLine(results),
  ];
}

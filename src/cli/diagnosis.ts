// The results that `braid doctor` and `braid why` print: one line for each thing that they look at.
import { pluralize } from '../group/problems.ts';
import { EXIT_CODE, type Line, printJson, printLines } from './terminal.ts';

export interface Check {
  name: string;
  /** False only if something is wrong. The message then has the cause and the fix. */
  ok: boolean;
  /** False if it could not be checked, as for lack of rights. */
  checked: boolean;
  message: string;
}

export const passed = (name: string, message: string): Check => ({ name, ok: true, checked: true, message });
export const failed = (name: string, message: string): Check => ({ name, ok: false, checked: true, message });
/** `why` is a clause. `known` is a sentence with what can be said all the same. */
export const unchecked = (name: string, why: string, known?: string): Check => ({
  name,
  ok: true,
  checked: false,
  message: `Not checked: ${why}.${known ? ` ${known}` : ''}`,
});

/** Prints the checks, under `key` in JSON, and sets the exit code. */
export function reportChecks(key: 'checks' | 'steps', checks: Check[], output: string): void {
  const failures = checks.filter(({ ok }) => !ok).length;
  process.exitCode = failures > 0 ? EXIT_CODE.refused : EXIT_CODE.ok;
  if (output === 'json') return printJson({ [key]: checks });
  const width = Math.max(...checks.map(({ name }) => name.length));
  const lines = checks.map(({ name, ok, checked, message }): Line => {
    const text = `${name.padEnd(width)}  ${message}`;
    if (!ok) return { text: `FAIL  ${text}`, style: 'red' };
    return checked ? { text: `ok    ${text}` } : { text: `?     ${text}`, style: 'yellow' };
  });
  const skipped = checks.filter(({ checked }) => !checked).length;
  const found =
    failures > 0
      ? `${pluralize(failures, 'check')} failed. Mend the first one first`
      : `Nothing is wrong${key === 'checks' ? ' with the install' : ''}`;
  const total =
    skipped > 0
      ? `${found}${failures > 0 ? '.' : ', as far as could be checked.'} ${skipped} not checked.`
      : `${found}.`;
  return printLines([...lines, { text: total, style: 'bold' }]);
}

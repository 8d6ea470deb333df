// Validates a document against a zod schema, and words each wrong field with its file and line.
import type * as z from 'zod';
import { shorten } from '../../group/problems.ts';
import { type Document, isMapping } from './documents.ts';
import { InputError, describePlace, errorAt } from './error.ts';

export interface FieldError {
  path: PropertyKey[];
  message: string;
  /** The path whose line is shown, if that is not `path`. */
  at?: PropertyKey[];
}

const MAX_FAULTS = 20;
/** The API server takes no larger request. */
const MAX_OBJECT_MIB = 3;
const MAX_OBJECT_VALUES = 300_000;

/** Splits a problem's field, such as `spec.rules[0].host` or `metadata.annotations[a.b/c]`, into its steps. */
export const parseField = (field: string): string[] =>
  Array.from(field.matchAll(/\[([^\]]*)\]|([^.[]+)/g), ([, bracketed, plain]) => bracketed ?? plain ?? '');

const formatField = (path: PropertyKey[]): string =>
  path
    .map((key) => shorten(String(key), 320))
    .map((key, i) => (/^[a-z]\w*$/i.test(key) ? `${i === 0 ? '' : '.'}${key}` : `[${key}]`))
    .join('');

export const describeFieldError = (
  document: Document,
  what: string,
  { path, message, at = path }: FieldError,
): string =>
  `${describePlace(document.placeOf(at))}: ${what}: ${shorten(formatField(path), 500)}: ${shorten(message, 1000)}`;

export function invalidFieldsError(document: Document, what: string, faults: FieldError[]): InputError {
  const reasons = faults.slice(0, MAX_FAULTS).map((fault) => describeFieldError(document, what, fault));
  const more = faults.length - reasons.length;
  return new InputError(...reasons, ...(more > 0 ? [`and ${more} more`] : []));
}

function fieldErrorsOf(issue: z.core.$ZodIssue): FieldError[] {
  const { path, input } = issue;
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({ path: [...path, key], message: 'unknown field' }));
  }
  if (issue.code === 'invalid_type' && input === undefined) return [{ path, message: 'required' }];
  if (issue.code === 'invalid_type' && issue.expected === 'string' && typeof input !== 'object') {
    return [{ path, message: `must be a string, but reads as ${JSON.stringify(input)}; put it in quotes` }];
  }
  return [{ path, message: issue.message.replace(/^Invalid (input|option|string): /, '') }];
}

/** Refuses an object that no cluster could store, before anything spends time on its fields. */
export function refuseOversized(document: Document, what: string): void {
  let size = 0;
  let values = 0;
  const refuse = (reason: string): never => {
    throw errorAt(document.placeOf([]), `${what}: ${reason}`);
  };
  function visit(value: unknown): void {
    if (typeof value === 'string') size += value.length;
    if (size > MAX_OBJECT_MIB * 2 ** 20) refuse(`larger than ${MAX_OBJECT_MIB} MiB, the most that Kubernetes takes`);
    if (++values > MAX_OBJECT_VALUES) refuse(`more than ${MAX_OBJECT_VALUES.toLocaleString('en')} values; split it`);
    if (Array.isArray(value)) value.forEach(visit);
    else if (isMapping(value)) {
      for (const key of Object.keys(value)) {
        size += key.length;
        visit(value[key]);
      }
    }
  }
  visit(document.value);
}

/** A copy with only the start of each long list or mapping. */
function abridged(value: unknown): unknown {
  if (Array.isArray(value)) return value.slice(0, MAX_FAULTS).map(abridged);
  if (!isMapping(value)) return value;
  const keys = Object.keys(value).slice(0, 1000);
  return Object.fromEntries(keys.map((key) => [key, abridged(value[key])]));
}

export function parseWith<S extends z.ZodType>(schema: S, document: Document, what: string): z.output<S> {
  let result: z.ZodSafeParseResult<z.output<S>>;
  try {
    result = schema.safeParse(document.value, { reportInput: true });
  } catch (error) {
    // zod passes a field's issues as the arguments of one call, and some 100,000 of them overflow the stack.
    if (!(error instanceof RangeError)) throw error;
    const first = schema.safeParse(abridged(document.value), { reportInput: true }).error?.issues ?? [];
    const { reasons } = invalidFieldsError(document, what, first.flatMap(fieldErrorsOf).slice(0, MAX_FAULTS));
    throw new InputError(...reasons, `${describePlace(document.placeOf([]))}: ${what}: too many wrong fields to list`);
  }
  if (result.success) return result.data;
  throw invalidFieldsError(document, what, result.error.issues.flatMap(fieldErrorsOf));
}

/** The fields that were written but that parsing dropped. */
export function droppedFields(written: unknown, parsed: unknown, path: PropertyKey[]): PropertyKey[][] {
  if (Array.isArray(written) && Array.isArray(parsed)) {
    return written.flatMap((item, i) => droppedFields(item, parsed[i], [...path, i]));
  }
  if (!isMapping(written) || !isMapping(parsed)) return [];
  return Object.entries(written).flatMap(([key, value]) => {
    if (value === undefined || value === null) return [];
    return Object.hasOwn(parsed, key) ? droppedFields(value, parsed[key], [...path, key]) : [[...path, key]];
  });
}

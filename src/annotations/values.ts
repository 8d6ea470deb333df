// The syntax of the AWS Load Balancer Controller's annotation values, as zod schemas that parse text.
import ipaddr from 'ipaddr.js';
import * as z from 'zod';
import { compareText } from '../routing/precedence.ts';
import { canonicalCidr } from '../routing/cidr.ts';

export const sortedSet = (items: string[]): string[] => [...new Set(items)].toSorted(compareText);

export const sortedMap = (entries: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(entries).toSorted(([a], [b]) => compareText(a, b)));

const split = (text: string): string[] =>
  text
    .split(/(?<!\\),/)
    .map((item) => item.replaceAll('\\,', ',').trim())
    .filter(Boolean);

/** A list with commas between its items. A backslash escapes a comma. */
export const list = z.string().transform(split);

/** A list of `key=value` pairs. */
export const map = list
  .refine((items) => items.every((item) => item.indexOf('=') > 0), 'expected key=value pairs, separated by commas')
  .transform((items) =>
    sortedMap(
      Object.fromEntries(
        items.map((item) => [item.slice(0, item.indexOf('=')).trim(), item.slice(item.indexOf('=') + 1).trim()]),
      ),
    ),
  );

/** A whole number, written as text or as a JSON number. */
export function wholeNumber(min: number, max: number) {
  const error = `expected a whole number from ${min} to ${max}`;
  return z.preprocess(
    (value) => (typeof value === 'string' && /^[-+]?\d+$/.test(value) ? Number(value) : value),
    z.int({ error }).min(min, error).max(max, error),
  );
}

export const port = wholeNumber(1, 65_535);

/** Text that manifests also write as a number. */
export const numeral = (pattern: RegExp, error: string) =>
  z.preprocess((value) => (typeof value === 'number' ? String(value) : value), z.string().regex(pattern, error));

export const json = <T extends z.ZodType>(schema: T) =>
  z.preprocess((text, context): unknown => {
    try {
      return JSON.parse(String(text));
    } catch {
      context.addIssue({ code: 'custom', message: 'it is not valid JSON' });
      return z.NEVER;
    }
  }, schema);

/** A JSON object as Go decodes it: a field's name may be in any case, and null means absent. */
export function object<T extends z.ZodRawShape>(shape: T) {
  const names = new Map(Object.keys(shape).map((name) => [name.toLowerCase(), name]));
  return z.preprocess((value) => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    const set = Object.entries(value).filter(([, each]) => each !== null);
    return Object.fromEntries(set.map(([key, each]) => [names.get(key.toLowerCase()) ?? key, each]));
  }, z.strictObject(shape));
}

export interface LenientResult<T> {
  data?: T;
  /** The first thing that is wrong with the value, apart from unknown fields. */
  issue?: z.core.$ZodIssue;
  unknownFields: string[];
}

/** Parses an annotation's value. The fields of its JSON that the schema does not know are named, and left out. */
export function parseLeniently<T>(text: string, schema: z.ZodType<T>): LenientResult<T> {
  const first = schema.safeParse(text);
  const unknown = (first.error?.issues ?? []).flatMap((issue) => (issue.code === 'unrecognized_keys' ? issue : []));
  if (unknown.length === 0) return { data: first.data, issue: first.error?.issues[0], unknownFields: [] };
  const value: unknown = JSON.parse(text);
  for (const { path, keys } of unknown) {
    const parent = path.reduce(fieldOf, value);
    if (typeof parent === 'object' && parent) for (const key of keys) Reflect.deleteProperty(parent, key);
  }
  const { data, error } = schema.safeParse(JSON.stringify(value));
  return { data, issue: error?.issues[0], unknownFields: sortedSet(unknown.flatMap(({ keys }) => keys)) };
}

/** Returns the field of this name, in any case, or the item at this index. */
const fieldOf = (parent: unknown, name: PropertyKey): unknown =>
  Object.entries(parent ?? {}).findLast(([key]) => key.toLowerCase() === String(name).toLowerCase())?.[1];

/** A CIDR. Parsing clears the bits beyond the prefix, so that equal ranges are equal text. */
export const cidr = z
  .string()
  .refine(
    (text) => ipaddr.IPv4.isValidCIDRFourPartDecimal(text) || (ipaddr.IPv6.isValidCIDR(text) && !text.includes('%')),
    'expected a CIDR such as 10.0.0.0/8',
  )
  .refine((text) => text !== '255.255.255.255/32', 'AWS refuses 255.255.255.255/32')
  .transform(canonicalCidr);

const TAG_TEXT = /^[\p{L}\p{Z}\p{N}_.:/=+\-@]*$/u;

/** The limit for one annotation. It bounds a review's cost, since each certificate is counted for each route. */
export const MAX_CERTIFICATES = 100;

export const MAX_TAGS = 30;

export const tags = map
  .refine((all) => Object.keys(all).length <= MAX_TAGS, `expected at most ${MAX_TAGS} tags`)
  .refine(
    (all) =>
      Object.entries(all).every(
        ([key, value]) => key.length <= 128 && value.length <= 256 && TAG_TEXT.test(key + value),
      ),
    'AWS takes keys of up to 128 and values of up to 256 letters, digits, spaces and _.:/=+-@',
  )
  .refine(
    (all) => !Object.keys(all).some((key) => /^(aws:|ingressbraid\.io\/|kubernetes\.io\/cluster\/)/i.test(key)),
    'keys that start with aws:, ingressbraid.io/ or kubernetes.io/cluster/ are reserved',
  );

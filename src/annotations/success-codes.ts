// Reads the `success-codes` annotation. An Ingress has one value for all its backends, although health checks over gRPC
// and over HTTP have different codes.
import * as z from 'zod';
import { listOf, quote } from '../group/problems.ts';
import type { AnnotationReader } from './reader.ts';

const NAME = 'success-codes';
const HTTP_CODES = { min: 200, max: 499 };
const GRPC_CODES = { min: 0, max: 99 };
type CodeRange = typeof HTTP_CODES;

const isIn = ({ min, max }: CodeRange, code: number): boolean => code >= min && code <= max;

const successCodes = z
  .string()
  .transform((text) => text.replaceAll(' ', ''))
  .refine((text) => {
    const codes = text.split(/[-,]/).map(Number);
    const ordered = !text.includes('-') || Number(codes[0]) <= Number(codes[1]);
    const known = codes.every((code) => isIn(HTTP_CODES, code) || isIn(GRPC_CODES, code));
    return /^\d+(-\d+|(,\d+)*)$/.test(text) && ordered && known;
  }, 'expected a code, a list or a range, from 200 to 499, or for gRPC from 0 to 99');

/** Returns the part of a list or a range of codes that lies in `range`, or undefined if none does. */
function codesWithin(text: string, range: CodeRange): string | undefined {
  if (!text.includes('-')) {
    const codes = text.split(',').filter((code) => isIn(range, Number(code)));
    return codes.join() || undefined;
  }
  const [from = 0, to = 0] = text.split('-').map(Number);
  if (isIn(range, from) && isIn(range, to)) return text;
  const overlaps = from <= range.max && to >= range.min;
  return overlaps ? `${Math.max(from, range.min)}-${Math.min(to, range.max)}` : undefined;
}

/** Returns the codes that a gRPC or an HTTP backend can give. If there are none, the caller uses the default. */
export function readSuccessCodes(reader: AnnotationReader, grpc: boolean): string | undefined {
  const text = reader.read(NAME, successCodes);
  return text && codesWithin(text, grpc ? GRPC_CODES : HTTP_CODES);
}

/**
 * Whether one backend uses the Ingress's value. It is `unknown` if the value has no HTTP code and the Service, which
 * may ask for gRPC, was not found. It is `none` if the Ingress has no valid value, or the Service has its own.
 */
export type SuccessCodesUse = 'used' | 'unused' | 'unknown' | 'none';

/**
 * `reader` reads one backend's annotations. A value on the Service itself is refused if it does not suit the backend.
 */
export function useOfSuccessCodes(
  reader: AnnotationReader,
  { grpc, isFound }: { grpc: boolean; isFound: boolean },
): SuccessCodesUse {
  const text = reader.peek(NAME, successCodes);
  if (text === undefined) return 'none';
  const range = grpc ? GRPC_CODES : HTTP_CODES;
  const suits = codesWithin(text, range) !== undefined;
  if (!reader.isOnService(NAME)) return suits ? 'used' : isFound ? 'unused' : 'unknown';
  if (!suits) reader.refuse('Invalid', NAME, `has no code from ${range.min} to ${range.max}. Correct it.`);
  return 'none';
}

/** Refuses an Ingress's value that suits none of its backends, and warns if it suits only some. */
export function checkSuccessCodes(
  reader: AnnotationReader,
  backends: ReadonlyMap<string, { successCodes: SuccessCodesUse }>,
): void {
  const having = (use: SuccessCodesUse): string[] =>
    [...backends].filter(([, backend]) => backend.successCodes === use).map(([name]) => name);
  const without = [...having('unused'), ...having('unknown')];
  if (without.length === 0) return;
  const fault = `has no code that Service ${listOf(without.map(quote))} can give: HTTP has 200 to 499, and gRPC 0 to 99`;
  const mayHaveTwoKinds = having('used').length > 0 || (having('unknown').length > 0 && backends.size > 1);
  if (mayHaveTwoKinds) reader.warn(NAME, `${fault}. Its health check expects the default code.`);
  else reader.fork().refuse('Invalid', NAME, `${fault}. Correct it, or set backend-protocol-version.`);
}

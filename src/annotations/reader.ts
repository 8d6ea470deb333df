import type { z } from 'zod';
import { type Code, type Findings, problem, quote } from '../policy/problems.ts';
import { LBC, annotationField } from './keys.ts';

export const MOST_CHARACTERS = 16_384;

/** A backend's Service, and the field of the Ingress that names it. */
export interface Annotated {
  name: string;
  field: string;
  annotations: Record<string, string>;
}

type Parsed = Map<z.ZodType, Map<string, z.ZodSafeParseResult<unknown>>>;

/** Reads the AWS Load Balancer Controller's keys, by their names without the prefix. A Service's value wins. */
export class Reader {
  /** Something that was read through this reader is at fault. */
  failed = false;
  readonly #annotations: Record<string, string>;
  readonly #findings: Findings;
  readonly #service: Annotated | undefined;
  /** Shared with its forks, since a thousand backends can each ask for one long value. */
  readonly #parsed: Parsed;

  constructor(
    annotations: Record<string, string>,
    findings: Findings,
    service?: Annotated,
    parsed: Parsed = new Map(),
  ) {
    this.#parsed = parsed;
    this.#annotations = annotations;
    this.#findings = findings;
    this.#service = service;
  }

  /** A reader of the same Ingress, with a `failed` of its own. */
  fork(service?: Annotated): Reader {
    return new Reader(this.#annotations, this.#findings, service, this.#parsed);
  }

  text(name: string): string | undefined {
    return this.#service?.annotations[LBC + name] ?? this.#annotations[LBC + name];
  }

  /** `rest` continues a sentence that starts with the key. */
  refuse(code: Code, name: string, rest: string): undefined {
    const key = LBC + name;
    const service = this.#service;
    this.failed = true;
    this.#findings.problems.push(
      service?.annotations[key] === undefined
        ? problem(code, annotationField(key), `${key} ${rest}`)
        : problem(code, service.field, `${key} of Service ${quote(service.name)} ${rest}`),
    );
  }

  /** Undefined if it is absent, or malformed, which is noted. */
  read<T>(name: string, schema: z.ZodType<T>): T | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (text.length > MOST_CHARACTERS)
      return this.refuse('Invalid', name, `is longer than ${MOST_CHARACTERS} characters. Shorten it.`);
    const { data, error } = this.#parse(text, schema);
    const issue = error?.issues[0];
    if (!issue) return data;
    // Without indexes, so that the problem stays the same one when a list is reordered.
    const at = issue.path.filter((step) => typeof step === 'string').join('.');
    const why = issue.message.replace(/^Invalid \w+: /, '');
    return this.refuse('Invalid', name, `is malformed${at && ` in ${at}`}: ${why}. Correct it, or remove it.`);
  }

  require<T>(name: string, schema: z.ZodType<T>, by: string): T | undefined {
    return this.text(name) === undefined
      ? this.refuse('Invalid', name, `is not set, and ${by} needs it. Add it.`)
      : this.read(name, schema);
  }

  #parse<T>(text: string, schema: z.ZodType<T>): z.ZodSafeParseResult<T> {
    const byText = this.#parsed.get(schema) ?? new Map<string, z.ZodSafeParseResult<unknown>>();
    const result = byText.get(text) ?? schema.safeParse(text);
    this.#parsed.set(schema, byText.set(text, result));
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- it is kept under the schema that made it
    return result as z.ZodSafeParseResult<T>;
  }
}

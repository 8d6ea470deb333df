// Reads and validates the AWS Load Balancer Controller's annotations on an Ingress and on its backends' Services.
import type * as z from 'zod';
import { type Code, type Findings, type Problem, listOf, problem, quote } from '../group/problems.ts';
import { LBC, annotationField } from './keys.ts';
import { type LenientResult, parseLeniently } from './values.ts';

/** A longer annotation value is refused without being parsed. */
export const MAX_VALUE_LENGTH = 16_384;

/** A backend's Service, and the field of the Ingress that names it. */
export interface AnnotatedService {
  name: string;
  field: string;
  annotations: Record<string, string>;
}

type Values = Map<string, string>;

const NO_VALUES: Values = new Map();

function valuesUnder(prefix: string, annotations: Record<string, string> = {}): Values {
  const entries = Object.entries(annotations).filter(([key]) => key.startsWith(prefix));
  return entries.length > 0 ? new Map(entries.map(([key, value]) => [key.slice(prefix.length), value])) : NO_VALUES;
}

/** What a reader shares with its forks. */
interface Shared {
  prefix?: string;
  /** For an annotation that Braid has translated from another controller's, by its name: the key that was written. */
  origins?: Record<string, string>;
  /** The values parsed so far. A thousand backends can each ask for one long value. */
  parsed?: Map<z.ZodType, Map<string, LenientResult<unknown>>>;
}

/**
 * Reads annotations by their names without a prefix, by default `alb.ingress.kubernetes.io/`, and adds what is wrong with them to
 * the fragment's findings. Where the Ingress and the Service have the same annotation, the Service's value wins.
 */
export class AnnotationReader {
  /** Whether this reader has reported a problem. The caller then decides what must not be served. */
  failed = false;
  /** The values of the Ingress and of the Service, by their names without the prefix. Most objects have none. */
  readonly #onIngress: Values;
  readonly #onService: Values;
  readonly #findings: Findings;
  readonly #service: AnnotatedService | undefined;
  readonly #shared: Required<Shared>;

  constructor(
    annotations: Record<string, string> | Values,
    findings: Findings,
    service?: AnnotatedService,
    { prefix = LBC, origins = {}, parsed = new Map() }: Shared = {},
  ) {
    this.#onIngress = annotations instanceof Map ? annotations : valuesUnder(prefix, annotations);
    this.#onService = valuesUnder(prefix, service?.annotations);
    this.#shared = { prefix, origins, parsed };
    this.#findings = findings;
    this.#service = service;
  }

  /**
   * Returns a reader of the same Ingress, and of `service` if given. Its problems do not set this reader's `failed`.
   */
  fork(service?: AnnotatedService): AnnotationReader {
    return new AnnotationReader(this.#onIngress, this.#findings, service, this.#shared);
  }

  /** Returns a reader that sees only these annotations of the Ingress. */
  only(names: string[]): AnnotationReader {
    const values = new Map([...this.#onIngress].filter(([name]) => names.includes(name)));
    return new AnnotationReader(values, this.#findings, this.#service, this.#shared);
  }

  /** Returns the annotation's value as written. */
  text(name: string): string | undefined {
    return this.#onService.get(name) ?? this.#onIngress.get(name);
  }

  /** Whether neither the Ingress nor the Service has any annotation with the prefix. */
  get isEmpty(): boolean {
    return this.#onIngress.size + this.#onService.size === 0;
  }

  /** Whether the value comes from the Service, and not from the Ingress. */
  isOnService(name: string): boolean {
    return this.#onService.has(name);
  }

  /** Reports a problem, and sets `failed`. The message is the annotation's key followed by `rest`. */
  refuse(code: Code, name: string, rest: string): undefined {
    this.failed = true;
    this.#findings.problems.push(this.#problem(code, name, rest));
  }

  /** Reports a warning. The message is the annotation's key followed by `rest`. */
  warn(name: string, rest: string, code: Code = 'IgnoredAnnotation'): void {
    this.#findings.warnings.push(this.#problem(code, name, rest));
  }

  /** Parses the value as `read` does, but reports nothing. */
  peek<T>(name: string, schema: z.ZodType<T>): T | undefined {
    const text = this.text(name);
    return text === undefined || text.length > MAX_VALUE_LENGTH ? undefined : this.#parse(text, schema).data;
  }

  /** Parses the value. Returns undefined if it is absent or malformed, and reports a malformed one. */
  read<T>(name: string, schema: z.ZodType<T>): T | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (text.length > MAX_VALUE_LENGTH)
      return this.refuse('Invalid', name, `is longer than ${MAX_VALUE_LENGTH} characters. Shorten it.`);
    const { data, issue, unknownFields } = this.#parse(text, schema);
    if (!issue && unknownFields.length > 0) {
      const fields = `has the unknown field ${listOf(unknownFields.map(quote))}`;
      // An unknown field of a token's check may have been meant to narrow who gets in.
      if (name === 'jwt-validation') return this.refuse('Invalid', name, `${fields}. Correct it, or remove it.`);
      this.warn(name, `${fields}, which Braid ignores. Correct it, or remove it.`, 'UnknownAnnotation');
    }
    if (!issue) return data;
    // The path has no indexes, so that the problem's message stays the same when a list is reordered.
    const at = issue.path.filter((step) => typeof step === 'string').join('.');
    const why = issue.message.replace(/^Invalid \w+: /, '');
    return this.refuse('Invalid', name, `is malformed${at && ` in ${at}`}: ${why}. Correct it, or remove it.`);
  }

  /** Does what `read` does, and also reports an absent value, which the setting named in `neededBy` needs. */
  require<T>(name: string, schema: z.ZodType<T>, neededBy: string): T | undefined {
    return this.text(name) === undefined
      ? this.refuse('Invalid', name, `is not set, and ${neededBy} needs it. Add it.`)
      : this.read(name, schema);
  }

  #problem(code: Code, name: string, rest: string): Problem {
    const key = this.#shared.prefix + name;
    const written = this.#shared.origins[name] ?? key;
    return this.#service && this.isOnService(name)
      ? problem(code, this.#service.field, `${key} of Service ${quote(this.#service.name)} ${rest}`)
      : problem(code, annotationField(written), `${written} ${rest}`);
  }

  #parse<T>(text: string, schema: z.ZodType<T>): LenientResult<T> {
    const byText = this.#shared.parsed.get(schema) ?? new Map<string, LenientResult<unknown>>();
    const result = byText.get(text) ?? parseLeniently(text, schema);
    this.#shared.parsed.set(schema, byText.set(text, result));
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- it is kept under the schema that made it
    return result as LenientResult<T>;
  }
}

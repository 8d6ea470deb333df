// Validation rules that a plain schema cannot state. The API server runs each as CEL, and `braid check` as a function.
import type * as z from 'zod';

export interface Rule<T> {
  /** The rule in CEL. */
  rule: string;
  message: string;
  /** The same rule as a function. A rule that compares with `oldSelf` has none, since a file has no old version. */
  holds?(this: void, value: T): boolean;
}

/** Adds rules to a schema, both as zod refinements and as the CRD's `x-kubernetes-validations`. */
export function withRules<S extends z.ZodType>(schema: S, ...rules: Rule<z.output<S>>[]): S {
  const refined = rules.reduce((all, { holds, message }) => (holds ? all.refine(holds, message) : all), schema);
  return refined.meta({ 'x-kubernetes-validations': rules.map(({ rule, message }) => ({ rule, message })) });
}

/**
 * A rule that keeps a field from changing. Put it on the field's parent: on the field itself, it would let an unset
 * field be set later.
 */
export function immutable(field: string): Rule<unknown> {
  // A word that CEL reserves must be escaped.
  const name = field === 'namespace' ? '__namespace__' : field;
  return {
    rule: `has(self.${name}) == has(oldSelf.${name}) && (!has(self.${name}) || self.${name} == oldSelf.${name})`,
    message: `${field} cannot change, because that would replace the load balancer: create another group`,
  };
}

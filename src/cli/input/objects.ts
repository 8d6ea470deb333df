// Finds the Kubernetes objects in a document, of whatever kind, and checks their names and types.
import { CLASS_ANNOTATION } from '../../annotations/keys.ts';
import { isDnsLabel, isObjectName } from '../../group/names.ts';
import { quote } from '../../group/problems.ts';
import { type Document, VALUE, isMapping } from './documents.ts';
import { errorAt } from './error.ts';
import { type FieldError, invalidFieldsError } from './fields.ts';
import { describeLookalike, pastedCause } from './pasted-text.ts';

type Mapping = Record<string, unknown>;
export type Manifest = Document & { value: Mapping & { kind: string; apiVersion: string } };

export const metadataOf = ({ metadata }: Mapping): Mapping => (isMapping(metadata) ? metadata : {});

export function titleOf({ value }: Manifest): string {
  const { name } = metadataOf(value);
  return typeof name === 'string' ? `${value.kind} ${quote(name)}` : value.kind;
}

/** Checks an object's name and namespace as the API server would. Whether it must have them is left to its schema. */
export function nameErrors({ value }: Manifest): FieldError[] {
  const metadata = metadataOf(value);
  const fields = ['Namespace', 'IngressClass'].includes(value.kind) ? ['name'] : ['name', 'namespace'];
  return fields.flatMap((field) => {
    const name = metadata[field];
    const isLabel = field === 'namespace' || ['Namespace', 'Service'].includes(value.kind);
    const isUnset = name === '' && (field === 'namespace' || value.kind === 'Ingress' || 'generateName' in metadata);
    if (typeof name !== 'string' || isUnset) return [];
    if (name.length <= 253 && (isLabel ? isDnsLabel(name) : isObjectName(name))) return [];
    const path = ['metadata', field];
    const lookalike = describeLookalike(name);
    if (lookalike) return [{ path, message: `${quote(name)} has ${lookalike}` }];
    const allowed = isLabel
      ? '63 lower-case letters, digits and hyphens'
      : '253 lower-case letters, digits, hyphens and dots';
    return [{ path, message: `expected at most ${allowed}, with a letter or digit at each end` }];
  });
}

/** A look-alike character in `kind` or `apiVersion`, key or value, would pass an object off as somebody else's. */
function refuseDisguisedType(document: Document, object: Mapping): void {
  const entries = Object.entries(object).filter(([key]) => /^\W*(kind|apiVersion)\W*$/.test(key));
  const type = { ...document, value: Object.fromEntries(entries.filter(([, item]) => typeof item === 'string')) };
  const { faults } = strayCharacters(type, ['kind', 'apiVersion']);
  if (faults.length > 0) throw invalidFieldsError(document, 'not a Kubernetes object', faults);
}

/**
 * Yields the object, or the items of a List. The items of a typed list have no kind of their own, so `implied` gives
 * it. With `lenient`, a document that is no Kubernetes object is skipped.
 */
export function* manifestsOf(document: Document, lenient: boolean, implied: Mapping = {}): Generator<Manifest> {
  const { value } = document;
  function* itemsOf(items: unknown[], path: string[], type?: Mapping): Generator<Manifest> {
    for (const [i, item] of items.entries()) {
      if (item === null) continue;
      yield* manifestsOf({ value: item, placeOf: (rest) => document.placeOf([...path, i, ...rest]) }, lenient, type);
    }
  }
  if (Array.isArray(value)) return yield* itemsOf(value, []);

  const object = isMapping(value) ? { ...implied, ...value } : {};
  refuseDisguisedType(document, object);
  const { kind, apiVersion, items } = object;
  if (typeof kind === 'string' && kind.endsWith('List') && Array.isArray(items)) {
    return yield* itemsOf(items, ['items'], kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -4) });
  }
  if (kind === 'List' && items) throw errorAt(document.placeOf(['items']), 'the items of a List must be a list');
  if (typeof kind === 'string' && typeof apiVersion === 'string') {
    return yield { ...document, value: { ...object, kind, apiVersion } };
  }
  const isSkippable = kind === undefined ? lenient && !(apiVersion && object.metadata) : kind === 'Kustomization';
  if (isSkippable) return;
  const missing = typeof kind === 'string' ? 'apiVersion' : 'kind';
  const cause = typeof value === 'string' ? pastedCause([value], 0)?.reason : undefined;
  throw errorAt(document.placeOf([]), `not a Kubernetes object: ${cause ?? `it has no ${missing}`}`);
}

export function requireVersion(manifest: Manifest, versions: string[]): void {
  if (versions.includes(manifest.value.apiVersion)) return;
  throw invalidFieldsError(manifest, titleOf(manifest), [{ path: ['apiVersion'], message: `expected ${versions[0]}` }]);
}

// Finds look-alike characters in an object that parsed. To YAML they are plain text, so a key that is indented with
// no-break spaces, or a class in curly quotes, would be passed over in silence.

export interface StrayCharacters {
  /** In keys, names, hosts and labels, where Kubernetes allows no such character. */
  faults: FieldError[];
  /** At either end of free text, where the character is legal but hardly meant. */
  doubts: FieldError[];
}

/** Fields that hold free text, and fields whose contents are free text. */
const FREE_FIELDS = new Set<PropertyKey | undefined>(['path', 'contact', 'value']);
const FREE_PARENTS = new Set<PropertyKey>(['annotations', 'alb', 'ingress']);

function isFreeText(path: PropertyKey[]): boolean {
  if (path.at(-1) === CLASS_ANNOTATION) return false;
  return FREE_FIELDS.has(path.at(-1)) || path.slice(0, -1).some((key) => FREE_PARENTS.has(key));
}

/** Prose may end in a quotation, so a last character that can be seen is not doubted. */
const endsOf = (text: string): string => text.slice(0, 1) + text.slice(-1).replace(/\p{P}/u, '');

/** Looks at the object's own keys, and at everything under `fields`. */
export function strayCharacters({ value: object }: Document, fields: readonly string[]): StrayCharacters {
  const found: StrayCharacters = { faults: [], doubts: [] };

  function visitText(text: string, path: PropertyKey[], isKey: boolean): void {
    if (!describeLookalike(text)) return;
    const free = isKey ? path.slice(0, -1).includes('alb') : isFreeText(path);
    const lookalike = describeLookalike(free ? endsOf(text) : text);
    if (!lookalike) return;
    const message = `${isKey ? 'the key' : quote(text)} has ${lookalike}`;
    (free ? found.doubts : found.faults).push({ path, message, at: isKey ? path : [...path, VALUE] });
  }

  function visit(value: unknown, path: PropertyKey[]): void {
    if (typeof value === 'string') visitText(value, path, false);
    else if (Array.isArray(value)) value.forEach((item, i) => visit(item, [...path, i]));
    else if (isMapping(value)) {
      for (const [key, item] of Object.entries(value)) {
        visitText(key, [...path, key], true);
        if (path.length === 0 ? fields.includes(key) : key !== 'managedFields') visit(item, [...path, key]);
      }
    }
  }

  visit(object, []);
  return found;
}

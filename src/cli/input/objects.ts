// From a document to the Kubernetes objects in it, of whatever kind.
import { quote } from '../../policy/problems.ts';
import { type Document, isMapping } from './documents.ts';
import { errorAt } from './error.ts';
import { faultsError } from './fields.ts';

type Mapping = Record<string, unknown>;
export type Manifest = Document & { value: Mapping & { kind: string; apiVersion: string } };

export const metadataOf = ({ metadata }: Mapping): Mapping => (isMapping(metadata) ? metadata : {});

export function titleOf({ value }: Manifest): string {
  const { name } = metadataOf(value);
  return typeof name === 'string' ? `${value.kind} ${quote(name)}` : value.kind;
}

/** Opens Lists. The items of a typed list, as the API sends it, carry no kind of their own. */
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
  const { kind, apiVersion, items } = object;
  if (typeof kind === 'string' && kind.endsWith('List') && Array.isArray(items)) {
    return yield* itemsOf(items, ['items'], kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -4) });
  }
  if (kind === 'List' && items) throw errorAt(document.placeOf(['items']), 'the items of a List must be a list');
  if (typeof kind === 'string' && typeof apiVersion === 'string') {
    return yield { ...document, value: { ...object, kind, apiVersion } };
  }
  const passable = kind === undefined ? lenient && !(apiVersion && object.metadata) : kind === 'Kustomization';
  if (passable) return;
  const missing = typeof kind === 'string' ? 'apiVersion' : 'kind';
  throw errorAt(document.placeOf([]), `not a Kubernetes object: it has no ${missing}`);
}

export function requireVersion(manifest: Manifest, versions: string[]): void {
  if (versions.includes(manifest.value.apiVersion)) return;
  throw faultsError(manifest, titleOf(manifest), [{ path: ['apiVersion'], message: `expected ${versions[0]}` }]);
}

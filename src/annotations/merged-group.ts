// What the annotations that a merged group gives its Ingress do to every route.
import { GROUP_SETTINGS } from './group-settings.ts';
import { isOff } from './table-row.ts';
import { entryOf } from './table.ts';

/**
 * Whether this annotation, in a merged group's `spec.ingress.annotations`, would change what the fragments' paths or
 * hosts mean. Braid judges overlap by their plain meaning.
 */
export function changesMatching(key: string, value: string): boolean {
  const row = entryOf(key, value)?.row;
  return row?.changesMatching === true && !isOff(row, value);
}

/** The keys of a merged group's `spec.ingress.annotations` that guard its routes, or keep them off plain HTTP. */
export const guardingKeys = (annotations: Record<string, string> = {}): string[] =>
  Object.entries(annotations).flatMap(([key, value]) => {
    const row = entryOf(key, value)?.row;
    return row && (row.guard ?? row.https) && !isOff(row, value) ? [key] : [];
  });

/** The annotations among those that keep clients out, as `KEY: VALUE`. */
export const guardAnnotations = (annotations: Record<string, string>): string[] =>
  guardingKeys(annotations)
    .filter((key) => entryOf(key, annotations[key] ?? '')?.row.guard)
    .map((key) => `${key}: ${annotations[key]}`);

/** The scheme that a merged group's `spec.ingress.annotations` ask of the other controller, if they name one. */
export function annotatedScheme(annotations: Record<string, string>): 'internal' | 'internet-facing' | undefined {
  const [, scheme] =
    Object.entries(annotations).find(([key, value]) => entryOf(key, value)?.row.setting === GROUP_SETTINGS.scheme) ??
    [];
  return scheme === 'internal' || scheme === 'internet-facing' ? scheme : undefined;
}

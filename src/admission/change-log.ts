// What the log line of an admitted write says has changed.
import { isDeepStrictEqual } from 'node:util';
import { describeRoute } from '../core/messages.ts';
import type { Verdict } from '../core/verdict/verdict.ts';
import { shorten } from '../group/problems.ts';
import { source } from '../registry.ts';
import { describeGuards } from '../routing/guards.ts';
import type { Route } from '../routing/route.ts';
import type { Change, GroupChange } from './review.ts';

const MAX_ROUTES_LISTED = 20;

/** The routes by their text, which has their guards. So a route whose guard changes is listed as removed and as added. */
function linesOf(routes: Route[] = []): Set<string> {
  const lines = routes.map((route) => {
    const guards = describeGuards(route).join(', ');
    return describeRoute(route) + (guards && ` [${shorten(guards, 200)}]`);
  });
  return new Set(lines);
}

function listed(lines: Set<string>, except: Set<string>): string[] {
  const all = [...lines].filter((line) => !except.has(line));
  const more = all.length - MAX_ROUTES_LISTED;
  return more > 0 ? [...all.slice(0, MAX_ROUTES_LISTED), `and ${more} more`] : all;
}

/** Returns undefined for an update of only what Braid does not read, such as another tool's annotation. */
export function ingressChange({ object, stored }: Change, { fragments }: Verdict) {
  const isUnchanged = object.metadata.apiKind
    ? isDeepStrictEqual(fragments?.before?.routes, fragments?.after.routes)
    : stored && source.fingerprint(stored) === source.fingerprint(object);
  if (isUnchanged) return undefined;
  const before = linesOf(fragments?.before?.routes);
  const after = linesOf(fragments?.after.routes);
  return { added: listed(after, before), removed: listed(before, after) };
}

/** Names the fields of the spec that differ. Returns undefined if none does. */
export function groupChange({ group, stored }: GroupChange) {
  const before: Record<string, unknown> = { ...stored?.spec };
  const after: Record<string, unknown> = { ...group.spec };
  const fields = Object.keys({ ...before, ...after }).filter((key) => !isDeepStrictEqual(before[key], after[key]));
  return fields.length > 0 ? { fields: fields.toSorted() } : undefined;
}

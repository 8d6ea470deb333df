// The route that stands in for a guarded one where that is not served. merge/closures.ts decides where one is needed.
import { isDenyRule } from '../routing/guards.ts';
import type { Action } from '../routing/route.ts';
import type { DraftRoute } from './profile.ts';

const FORBIDDEN: Action = { kind: 'respond', status: 403 };
/** No fragment's order is lower, so a closure comes before the routes that are as specific as it is. */
const FIRST = -(2 ** 31);

/** The route that answers 403 in a guarded route's place. Its key is stored, as any route's is. */
export function closureOf(guarded: DraftRoute, ports: number[] | undefined): DraftRoute {
  const { key, match, namespace, name, field, written, position, action, regexText } = guarded;
  return {
    key: `closed ${key}`,
    match,
    ...(ports && { ports }),
    namespace,
    name,
    field,
    written,
    action: isDenyRule(guarded) ? action : FORBIDDEN,
    order: FIRST,
    position,
    isClosure: true,
    ...(regexText !== undefined && { regexText }),
  };
}

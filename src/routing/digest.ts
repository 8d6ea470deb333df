// Short hashes that stand in for tenants' text in AWS tags, labels and object names. They are stored, so their form
// must never change.
import { hash } from 'node:crypto';

/** The first hex digits of the SHA-256 of the text. */
export const digest = (text: string, length = 20): string => hash('sha256', text).slice(0, length);

/** Identifies a route's match, for example in the tags of its ALB rule. */
export const routeId = ({ key }: { key: string }): string => digest(key);

/** Identifies a namespace's route in a group's `status.unguarded` and `status.awaitingHandOver`. */
export const ownedRouteId = ({ namespace, key }: { namespace: string; key: string }): string =>
  digest(`${namespace} ${key}`);

// What admission must never let into a group, at any revision.
import { conflict, matchOf } from './routes.js';

const countOf = (routes) => new Set(routes.map(matchOf)).size;

export const conflictsAmong = (routes, { sharing }) =>
  routes.flatMap((a, index) =>
    routes
      .slice(0, index)
      .filter((b) => conflict(sharing, a, b))
      .map((b) => `${matchOf(a)} of ${a.namespace} conflicts with ${matchOf(b)} of ${b.namespace}`),
  );

export function overrunsAmong(routes, { quota, capacity }) {
  const uses = [...new Set(routes.map(({ namespace }) => namespace))].map((namespace) => ({
    who: namespace,
    used: countOf(routes.filter((route) => route.namespace === namespace)),
    limit: quota,
  }));
  return [...uses, { who: 'the group', used: countOf(routes), limit: capacity }]
    .filter(({ used, limit }) => used > limit)
    .map(({ who, used, limit }) => `${who} has ${used} routes, and the limit is ${limit}`);
}

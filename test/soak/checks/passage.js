import { BYSTANDER, FICKLE, REQUESTS } from '../estate.js';
import { conflict, matchOf, winnersOf } from './routes.js';

const nameOf = ({ host, path }) => host + path;
const idOf = (route) => `${route.namespace} ${matchOf(route)}`;
const addTo = (sets, key, value) => sets.set(key, (sets.get(key) ?? new Set()).add(value));

/**
 * Where one group's requests went between two calm moments. Each must have gone to a route that won it at some revision
 * between them, so a request whose route nobody touched has only one right answer.
 */
export class Passage {
  /** By request, the routes that have won it. */
  #winners = new Map();
  /** By route, the backends that its namespace has given it: an ALB keeps an old one until the new one is healthy. */
  #backends = new Map([['none', new Set(['404'])]]);
  #seen = new Map();

  /** For the routes at the start, and after each change. */
  allow(routes) {
    for (const route of routes) {
      addTo(this.#backends, idOf(route), route.backend);
      if (route.backend.endsWith(`/${FICKLE}`)) addTo(this.#backends, idOf(route), '503');
    }
    for (const request of REQUESTS) {
      const ids = winnersOf(routes, request).map(idOf);
      for (const id of ids.length > 0 ? ids : ['none']) addTo(this.#winners, nameOf(request), id);
    }
  }

  /** For the routes of fragments that have moved to another group. Each may be served here too, beside `routes`. */
  allowMoved(routes, moved, sharing) {
    for (const route of moved) {
      if (!routes.some((other) => conflict(sharing, route, other))) this.allow([...routes, route]);
    }
  }

  /** After each write to the load balancer. */
  see(served, when) {
    for (const request of REQUESTS) {
      for (const { backend, addresses } of served?.answer(request) ?? [{ backend: 'no load balancer' }]) {
        const isEmptied = backend === BYSTANDER.backend && !addresses.includes(BYSTANDER.address);
        const to = isEmptied ? `${backend} without its steady pod` : backend;
        const trip = `${nameOf(request)} went to ${to}`;
        if (!this.#seen.has(trip)) this.#seen.set(trip, { request, to, when });
      }
    }
  }

  strays() {
    const isAllowed = ({ request, to }) =>
      [...this.#winners.get(nameOf(request))].some((id) => this.#backends.get(id).has(to));
    return [...this.#seen].filter(([, seen]) => !isAllowed(seen)).map(([trip, { when }]) => `${trip} after ${when}`);
  }
}

import { BYSTANDER, FICKLE, REQUESTS } from '../estate.js';
import { winnersOf } from './routes.js';

const nameOf = ({ host, path }) => host + path;

/**
 * Where one group's requests went between two calm moments. Each must have gone where the stored fragments sent it at
 * some revision between them, so a request whose route nobody touched has only one right answer.
 */
export class Passage {
  #allowed = new Set();
  #seen = new Map();

  /** For the routes at the start, and after each change. */
  allow(routes) {
    for (const request of REQUESTS) {
      const backends = winnersOf(routes, request).map(({ backend }) => backend);
      if (backends.length === 0) backends.push('404');
      if (backends.some((backend) => backend.endsWith(`/${FICKLE}`))) backends.push('503');
      for (const backend of backends) this.#allowed.add(`${nameOf(request)} went to ${backend}`);
    }
  }

  /** After each write to the load balancer. */
  see(served, when) {
    for (const request of REQUESTS) {
      for (const { backend, addresses } of served?.answer(request) ?? [{ backend: 'no load balancer' }]) {
        const isEmptied = backend === BYSTANDER.backend && !addresses.includes(BYSTANDER.address);
        const trip = `${nameOf(request)} went to ${backend}${isEmptied ? ' without its steady pod' : ''}`;
        if (!this.#seen.has(trip)) this.#seen.set(trip, when);
      }
    }
  }

  strays() {
    return [...this.#seen].filter(([trip]) => !this.#allowed.has(trip)).map(([trip, when]) => `${trip} after ${when}`);
  }
}

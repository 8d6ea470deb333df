// Finds the hosts of a group's routes for which an ALB could present a certificate that has a given name.
import { Multimap } from '../../../core/multimap.ts';
import type { Route } from '../../../routing/route.ts';
import { hostsOf, wildcardFor } from '../balancer/certificate-needs.ts';
import { secretKeyOf } from './tags.ts';

interface ServedHost {
  host: string;
  namespace: string;
  /** The `namespace/name` of its TLS Secret, if it has one. */
  secret?: string;
}

export class ServedHosts {
  /** Each host is filed under its own name and under its wildcard. */
  readonly #byName = new Multimap<ServedHost>();
  readonly #namespacesByHost = new Multimap<string>();

  constructor(routes: Route[]) {
    for (const route of routes.filter(({ solver }) => !solver)) {
      const { namespace } = route;
      for (const host of hostsOf(route).filter((each) => !this.isServedBy(each, namespace))) {
        const served = { host, namespace, secret: secretKeyOf(route) };
        this.#namespacesByHost.add(host, namespace);
        this.#byName.add(host, served);
        this.#byName.add(wildcardFor(host), served);
      }
    }
  }

  isServedBy(host: string, namespace: string): boolean {
    return this.#namespacesByHost.has(host, namespace);
  }

  coveredBy(name: string): ServedHost[] {
    return this.#byName.get(name);
  }

  /** The hosts that the name covers, or else the wildcard host that gets the requests for it. */
  reachedBy(name: string): ServedHost[] {
    const covered = this.coveredBy(name);
    const wildcard = wildcardFor(name);
    return covered.length > 0 ? covered : this.coveredBy(wildcard).filter(({ host }) => host === wildcard);
  }
}

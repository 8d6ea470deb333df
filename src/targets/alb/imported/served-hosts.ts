// Finds the hosts of a group's routes for which an ALB could present a certificate that has a given name.
import { Multimap } from '../../../core/multimap.ts';
import type { Route } from '../../../routing/route.ts';
import { hostsOf, wildcardFor } from '../balancer/certificate-needs.ts';
import { secretKeyOf } from './tags.ts';

interface ServedHost {
  host: string;
  namespace: string;
  /** The `namespace/name` of each TLS Secret that the namespace brings for it. */
  secrets: string[];
}

export class ServedHosts {
  /** Each host is filed under its own name and under its wildcard. */
  readonly #byName = new Multimap<ServedHost>();
  readonly #byHostAndNamespace = new Map<string, ServedHost>();

  constructor(routes: Route[]) {
    for (const route of routes.filter(({ solver }) => !solver)) {
      const { namespace } = route;
      const secret = secretKeyOf(route);
      for (const host of hostsOf(route)) {
        const served = this.#byHostAndNamespace.get(`${host} ${namespace}`) ?? { host, namespace, secrets: [] };
        if (secret && !served.secrets.includes(secret)) served.secrets.push(secret);
        this.#byHostAndNamespace.set(`${host} ${namespace}`, served);
        this.#byName.add(host, served);
        this.#byName.add(wildcardFor(host), served);
      }
    }
  }

  isServedBy(host: string, namespace: string): boolean {
    return this.#byHostAndNamespace.has(`${host} ${namespace}`);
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

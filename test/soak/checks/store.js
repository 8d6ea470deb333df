import { routesOf } from './routes.js';

/** The kinds that the checks read, by the start of their keys in etcd. */
const PREFIXES = {
  ingresses: 'ingress/',
  services: 'services/specs/',
  slices: 'endpointslices/',
  configMaps: 'configmaps/braid-system/',
  httpRoutes: 'gateway.networking.k8s.io/httproutes/',
  groups: 'ingressbraid.io/ingressgroups/',
};

export const groupOf = (fragment) => fragment?.metadata.annotations?.['ingressbraid.io/group'];

/** The cluster as of one revision of etcd. Each kind is a map by `namespace/name`, or by name. */
export class Store {
  revision = 0;
  /** Of each Ingress: etcd keeps resource versions outside the objects. */
  versions = new Map();

  constructor() {
    for (const kind of Object.keys(PREFIXES)) this[kind] = new Map();
  }

  /** Gives `{kind, id, before, now}`, unless the change is to another kind. */
  take({ key, revision, object: now }) {
    this.revision = revision;
    const [kind, prefix] = Object.entries(PREFIXES).find(([, start]) => key.startsWith(start)) ?? [];
    if (!kind) return undefined;
    const id = key.slice(prefix.length);
    const before = this[kind].get(id);
    if (kind === 'ingresses') this.versions.set(id, revision);
    if (now) this[kind].set(id, now);
    else this[kind].delete(id);
    return { kind, id, before, now };
  }

  fragmentsIn(group) {
    return [...this.ingresses.values()].filter((each) => groupOf(each) === group);
  }

  routesIn(group) {
    return this.fragmentsIn(group).flatMap(routesOf);
  }

  /** Of a Service, by `namespace/name`. */
  addressesOf(id) {
    return [...this.slices.values()]
      .filter(({ metadata }) => `${metadata.namespace}/${metadata.labels?.['kubernetes.io/service-name']}` === id)
      .flatMap(({ endpoints }) => (endpoints ?? []).flatMap(({ addresses }) => addresses))
      .toSorted();
  }
}

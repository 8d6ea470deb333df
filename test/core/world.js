// A cluster of plain objects, for tests of the verdict and the merge.
import { routeOwnersOf } from '../../src/core/merge/definition.ts';
import { merge } from '../../src/core/merge/merge.ts';
import { Cluster } from '../../src/core/cluster.ts';
import { groupLabelFor } from '../../src/sources/ingress/membership.ts';
import { namespaceSchema } from '../../src/kube/objects.ts';
import { verdict } from '../../src/core/verdict/verdict.ts';
import { describeMatch } from '../../src/routing/match.ts';
import { keyOf } from '../../src/routing/route.ts';
import { profileOf, groupSchema, source } from '../../src/registry.ts';
import { GROUP_LABEL } from '../../src/group/keys.ts';
import { ingressSchema } from '../../src/kube/ingress.ts';
import { cachedServiceSchema } from '../../src/sources/ingress/cached.ts';

export const backend = (name = 'web', port = 80) => ({
  service: { name, port: typeof port === 'number' ? { number: port } : { name: port } },
});

/** `host/path`, a Prefix unless it has a wildcard or starts with `=` (Exact); ` service` or ` service:port` may follow. */
function ruleOf(text) {
  const [, exact, host, path, service, port] = /^(=?)([^/]*)(\S*)(?: ([^:]+)(?::(.+))?)?$/.exec(text);
  const pathType = exact ? 'Exact' : /[*?]/.test(path) ? 'ImplementationSpecific' : 'Prefix';
  return { host, http: { paths: [{ path: path || '/', pathType, backend: backend(service, Number(port) || port) }] } };
}

export function ingress(key, routes, { annotations, labels, ...spec } = {}) {
  const [namespace, name] = key.split('/');
  const rules = [routes].flat().map(ruleOf);
  return ingressSchema.parse({
    metadata: { namespace, name, uid: key, annotations, labels },
    spec: { ingressClassName: 'braid', rules, ...spec },
  });
}

export const groupOf = (name, spec, status) =>
  groupSchema.parse({ metadata: { name }, spec: { ...(!spec?.ingress && { alb: {} }), ...spec }, status });

export const codes = (problems) => problems.map(({ code }) => code);

/** `spec` is that of the group "public"; null for no group. */
export function world(spec = {}, { assumeServices = true, classes = ['braid'] } = {}) {
  const cluster = new Cluster({ classes, source, profileOf, assumeServices });
  const records = new Map();
  let clock = 1_000_000;

  const self = {
    cluster,
    group: (name, groupSpec, status) => cluster.setGroup(name, groupOf(name, groupSpec, status)),
    namespace: (name, labels) => cluster.setNamespace(name, namespaceSchema.parse({ metadata: { name, labels } })),
    service(key, serviceSpec, annotations) {
      const [namespace, name] = key.split('/');
      const full = { selector: { app: name }, ports: [{ name: 'http', port: 80 }], ...serviceSpec };
      return cluster.setService(
        key,
        cachedServiceSchema.parse({ metadata: { namespace, name, annotations }, spec: full }),
      );
    },
    /** Stores it as if the webhook were off. */
    store(...args) {
      const object = typeof args[0] === 'string' ? ingress(...args) : args[0];
      const key = keyOf(object.metadata);
      object.metadata.creationTimestamp = cluster.object(key)?.metadata.creationTimestamp ?? String(clock++);
      cluster.setObject(key, object);
    },
    /** Goes through both webhooks, and is stored if they allow it. */
    apply(...args) {
      const object = ingress(...args);
      const stored = cluster.object(args[0]);
      const key = groupLabelFor(cluster, object, stored);
      if (key) object.metadata.labels = { ...object.metadata.labels, [GROUP_LABEL]: key };
      const result = verdict(cluster, { object: object, stored });
      if (result.allowed) self.store(object);
      return { ...result, codes: codes(result.problems), warned: codes(result.warnings) };
    },
    remove: (key) => cluster.setObject(key, undefined),
    /** Loses the target's record of who is served, as deleting its rules by hand does. */
    forget: (name = 'public') => records.delete(name),
    /** Merges, as the aggregator would: the target's record and the group's status follow. */
    serve(name = 'public', facts) {
      const merged = merge(cluster, name, records.get(name) ?? new Map(), facts);
      const { routes } = merged.definition;
      records.set(name, routeOwnersOf(routes));
      cluster.setGroup(name, { ...cluster.group(name), status: merged.status });
      const answer = ({ action }) => (action.kind === 'respond' ? ` ${action.status}` : '');
      return {
        ...merged,
        table: routes.map((route) => `${describeMatch(route.match)} ${keyOf(route)}${answer(route)}`),
        told: Object.fromEntries(
          merged.fragments
            .filter(({ problems }) => problems.length > 0)
            .map(({ key, problems }) => [key, codes(problems)]),
        ),
      };
    },
  };
  if (spec) self.group('public', spec);
  return self;
}

// A group with the dialect nginx, and Ingresses as people write them for ingress-nginx.
import { groupLabelFor } from '../../src/sources/ingress/membership.ts';
import { verdict } from '../../src/core/verdict/verdict.ts';
import { ingressSchema } from '../../src/kube/ingress.ts';
import { compiledBalancer } from '../aws/compiled.js';
import { evaluate } from '../aws/evaluate.js';
import { backend, codes, world } from '../core/world.js';

export const NGINX = 'nginx.ingress.kubernetes.io/';
export const BOTH_LISTENERS = [
  { port: 80, protocol: 'HTTP' },
  { port: 443, protocol: 'HTTPS' },
];

/** Each route is `host/path service`, with `=` in front for Exact. A key with no slash gets ingress-nginx's prefix. */
export function nginxIngress(key, routes, keys = {}, spec = {}) {
  const [namespace, name] = key.split('/');
  const rules = [routes].flat().map((text) => {
    const [, exact, host, path, service = name] = /^(=?)([^/]*)(\S*)(?: (.+))?$/.exec(text);
    const pathType = exact ? 'Exact' : 'ImplementationSpecific';
    return { ...(host && { host }), http: { paths: [{ path, pathType, backend: backend(service) }] } };
  });
  const entries = Object.entries(keys).map(([each, value]) => [each.includes('/') ? each : NGINX + each, value]);
  const metadata = { namespace, name, uid: key, annotations: Object.fromEntries(entries) };
  return { metadata, spec: { ingressClassName: 'braid', rules, ...spec } };
}

/** An ALB's answer as text: `SERVICE HOST URL`, with weights for a split, or else the status with any Location. */
export function answerText({ status, location, rule, upstream }, serviceOf) {
  if (status) return `${status} ${location ? new URL(location) : ''}`.trim();
  const to = rule.actions.at(-1).ForwardConfig.TargetGroups;
  const shown = to.map(({ TargetGroupArn, Weight }) => serviceOf(TargetGroupArn) + (to.length > 1 ? `*${Weight}` : ''));
  return `${shown.toSorted().join('+')} ${upstream.host} ${upstream.url}`;
}

export function nginxWorld({ alb, ...spec } = {}, options) {
  const w = world({ dialect: 'nginx', alb: { limits: { rules: 1000 }, ...alb }, ...spec }, options);

  function applyObject(manifest) {
    const object = ingressSchema.parse(manifest);
    const stored = w.cluster.object(`${object.metadata.namespace}/${object.metadata.name}`);
    object.metadata.creationTimestamp = stored?.metadata.creationTimestamp ?? '9';
    const group = groupLabelFor(w.cluster, object, stored);
    if (group) object.metadata.labels = { ...object.metadata.labels, 'ingressbraid.io/group': group };
    const result = verdict(w.cluster, { object, stored });
    if (result.allowed) w.store(object);
    return { ...result, codes: codes(result.problems), warned: codes(result.warnings) };
  }

  /** Merges the group, and gives a function that asks its ALB for a URL. */
  function balancer() {
    const compiled = compiledBalancer(w.serve().definition);
    return (url, more) => {
      const [, secure, host, path] = /^(?:http(s?):\/\/)?([^/]+)(.*)$/.exec(url);
      const answer = evaluate(compiled, { port: secure ? 443 : 80, host, path, ...more });
      return answerText(answer, (key) => /^[^:]+/.exec(key)[0]);
    };
  }
  return {
    ...w,
    applyObject,
    apply: (...args) => applyObject(nginxIngress(...args)),
    store: (...args) => w.store(ingressSchema.parse(nginxIngress(...args))),
    balancer,
    ask: (url, more) => balancer()(url, more),
  };
}

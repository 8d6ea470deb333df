// The manifests from which record.js makes a fixture. Add to them when Braid learns to store something new.
import { BOTH_LISTENERS, CONDITIONS, OIDC, lbc } from '../formats/inputs.js';
import { group, ingress, namespace, service } from '../rig/objects.js';
import { certificateSecret } from '../targets/ingress/certificate.js';

function object(apiVersion, kind, id, fields) {
  const [inNamespace, name] = id.split('/');
  return { apiVersion, kind, metadata: { namespace: inNamespace, name }, ...fields };
}

const loginSecret = () =>
  object('v1', 'Secret', 'shop/login', { stringData: { clientID: 'client', clientSecret: 'dummy' } });

const withSpec = (fragment, spec) => ({ ...fragment, spec: { ...fragment.spec, ...spec } });

/** A fragment whose one route has this action. */
function withAction(id, at, groupName, action) {
  const fragment = ingress(id, [{ at, to: 'action' }], {
    group: groupName,
    annotations: lbc({ 'actions.action': action }),
  });
  fragment.spec.rules[0].http.paths[0].backend.service.port = { name: 'use-annotation' };
  return fragment;
}

const WEIGHTED = {
  type: 'forward',
  forwardConfig: {
    targetGroups: [
      { serviceName: 'web', servicePort: 80, weight: 80 },
      { serviceName: 'canary', servicePort: 80, weight: 20 },
    ],
  },
};
const REDIRECT = { type: 'redirect', redirectConfig: { host: 'shop.example.com', statusCode: 'HTTP_301' } };
const ALLOW_LIST = lbc({ 'inbound-cidrs': '192.0.2.0/24' });
const LOGIN = { ...OIDC, ...lbc({ 'ssl-redirect': '443' }) };
const TUNED = lbc({
  'healthcheck-path': '/healthz',
  'healthcheck-port': '8081',
  'backend-protocol': 'HTTPS',
  'target-group-attributes': 'deregistration_delay.timeout_seconds=30',
  tags: 'team=blog,cost=7',
});

/** What both members of the shared ALB have. `subnet` keeps their pods' addresses apart. */
export function sharedEstate(subnet) {
  const alb = { name: 'shared', listeners: BOTH_LISTENERS, shared: { weights: { blue: 70, green: 30 } } };
  const fragment = (id, routes, annotations) => ingress(id, routes, { group: 'shared', annotations });
  return {
    base: [
      namespace('shop'),
      service('shop/web', [`10.0.${subnet}.1`]),
      service('shop/canary', [`10.0.${subnet}.2`]),
      loginSecret(),
      group('shared', { alb }),
    ],
    fragments: [
      fragment('shop/shared', [
        'both.example.com/',
        { at: 'both.example.com/img/*.png', pathType: 'ImplementationSpecific' },
      ]),
      fragment('shop/shared-login', ['both.example.com/admin'], LOGIN),
      withAction('shop/shared-moved', 'both.example.com/old', 'shared', REDIRECT),
    ],
  };
}

/** An ALB of one cluster, behind the accelerator that has the tag app=edge. */
export function albEstate(certificateArn) {
  const alb = {
    scheme: 'internet-facing',
    listeners: BOTH_LISTENERS,
    certificates: [certificateArn],
    inboundCidrs: ['192.0.2.0/24', '198.51.100.0/24'],
    attributes: { 'idle_timeout.timeout_seconds': '120' },
    tags: { env: 'live' },
    globalAccelerator: [{ acceleratorTags: { app: 'edge' }, listenerPort: 443, weight: 100, publishAddress: true }],
  };
  const fragment = (id, routes, annotations) => ingress(id, routes, { group: 'public', annotations });
  const defaultBackend = { service: { name: 'web', port: { number: 80 } } };
  return {
    base: [
      namespace('blog'),
      service('blog/web', ['10.0.2.1', '10.0.2.2']),
      group('public', { enforcement: 'Evict', blocks: [{ path: '/metrics' }], alb }),
    ],
    fragments: [
      fragment('shop/web', ['shop.example.com/', { at: 'shop.example.com/cart', pathType: 'Exact' }]),
      fragment('shop/conditions', ['beta.example.com/'], CONDITIONS),
      fragment('shop/office', ['shop.example.com/office'], ALLOW_LIST),
      fragment('shop/login', ['shop.example.com/admin'], LOGIN),
      fragment('shop/https-only', ['pay.example.com/'], lbc({ 'listen-ports': [{ HTTPS: 443 }] })),
      withAction('shop/split', 'split.example.com/', 'public', WEIGHTED),
      withAction('shop/moved', 'old.example.com/', 'public', REDIRECT),
      withSpec(fragment('shop/default', []), { rules: undefined, defaultBackend }),
      fragment('blog/web', ['*.example.org/'], TUNED),
      fragment('blog/left-out', ['brand.example.com/'], TUNED),
    ],
  };
}

/** Added to the ALB's group last, so that the route of blog/left-out is evicted. */
export const RESERVATIONS = [{ host: 'brand.example.com', namespaces: ['shop'] }];

/** A generic merged Ingress and one for GKE. */
export function mergedEstate() {
  const [web, slice] = service('docs/web', ['10.0.3.1']);
  web.metadata.annotations = { 'cloud.google.com/backend-config': '{"default":"slow"}' };
  const tls = (host) => ({ tls: [{ hosts: [host], secretName: 'cert' }] });
  const managed = { 'networking.gke.io/managed-certificates': 'site' };
  return {
    base: [
      namespace('edge'),
      namespace('docs'),
      web,
      slice,
      // The fixture is kept for good, so its certificate must not expire.
      certificateSecret('shop/cert', ['shop.example.net', 'store.example.net'], { days: 36_500 }),
      object('cloud.google.com/v1', 'BackendConfig', 'docs/slow', { spec: { timeoutSec: 40 } }),
      object('networking.gke.io/v1', 'ManagedCertificate', 'docs/site', { spec: { domains: ['docs.example.net'] } }),
      group('front', { blocks: [{ path: '/metrics' }], ingress: { namespace: 'edge', className: 'other' } }),
      group('gke', { ingress: { namespace: 'edge', className: 'gce', profile: 'gce' } }),
    ],
    fragments: [
      withSpec(
        ingress('shop/front', ['shop.example.net/', { at: 'shop.example.net/new', to: 'canary' }], { group: 'front' }),
        tls('shop.example.net'),
      ),
      ingress('blog/front', ['blog.example.net/'], { group: 'front' }),
      withSpec(ingress('shop/gke', ['store.example.net/'], { group: 'gke' }), tls('store.example.net')),
      ingress('docs/gke', ['docs.example.net/'], { group: 'gke', annotations: managed }),
    ],
  };
}

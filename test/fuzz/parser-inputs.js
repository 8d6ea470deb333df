// Inputs for the parsers of ingress-nginx's paths and rewrites, and of the Gateway API's objects. The fuzzers check what
// comes of them, and the benchmark how long a review of one can take.
import fc from 'fast-check';
import { coveredKinds } from '../../src/registry.ts';
import { gateway, grpcRoute, httpRoute, listenerSet } from '../rig/gateway-api.js';
import { damaged, textDamage, treeDamage } from './damage.js';

const ATOMS = [
  ...String.raw`/ / a api v1 - . \. \d \w \s \b \1 [a-z] [^/] [] [^] [z-a] [[:alpha:]] ( ) (?: (?i) (?= (?<n> | $ ^`.split(
    ' ',
  ),
  ...String.raw`(.*) (/|$) (a|ab) (a*)* (.*)+ .* ? * + +? *+ {2} {1,99} {0} {999999} {3,1} % %2F # " ' ; \ \Q \x00`.split(
    ' ',
  ),
];
const TARGET_PARTS = String.raw`/ / x $1 $2 $9 $0 $ ${'${1}'} $host $request_uri ? &a=b # % \ https://b.test //`.split(
  ' ',
);
const textOf = (parts, maxLength) => fc.array(fc.constantFrom(...parts), { maxLength }).map((all) => all.join(''));

const regexPath = damaged(
  textOf(ATOMS, 10).map((text) => `/${text}`),
  textDamage,
  1,
).filter((path) => path.startsWith('/'));

/** The paths of one host, and the annotations that make them regular expressions. */
export const regexIngress = fc.record({
  paths: fc.array(regexPath, { minLength: 1, maxLength: 4 }),
  keys: fc.oneof(
    fc.constant({ 'use-regex': 'true' }),
    damaged(textOf(TARGET_PARTS, 5), textDamage, 1).map((target) => ({ 'rewrite-target': `/${target}` })),
    textOf(TARGET_PARTS, 5).map((target) => ({ 'rewrite-target': target })),
  ),
});

/** An Ingress as nginxWorld's `applyObject` takes it. */
export function ingressOf(key, { paths, keys }, host = 'a.test') {
  const [namespace, name] = key.split('/');
  const backend = { service: { name, port: { number: 80 } } };
  const annotations = Object.fromEntries(
    Object.entries(keys).map(([each, value]) => [`nginx.ingress.kubernetes.io/${each}`, value]),
  );
  const http = { paths: paths.map((path) => ({ path, pathType: 'ImplementationSpecific', backend })) };
  return {
    metadata: { namespace, name, uid: key, annotations },
    spec: { ingressClassName: 'braid', rules: [{ host, http }] },
  };
}

/** The same Ingress with the class that admission-only tests cover. */
export function coveredIngressOf(key, written) {
  const { metadata, spec } = ingressOf(key, written);
  return { kind: 'Ingress', metadata, spec: { ...spec, ingressClassName: 'other' } };
}

/** Whether Braid can parse the object of the Gateway API at all. */
export const isReadable = (object) =>
  coveredKinds.find(({ resource }) => resource.kind === object.kind).schema.safeParse(object).success;

const selector = { matchLabels: { team: 'a' }, matchExpressions: [{ key: 'tier', operator: 'In', values: ['x'] }] };
export const GATEWAY = gateway(
  'edge/public',
  [
    {},
    {
      hostname: '*.a.test',
      port: 443,
      protocol: 'HTTPS',
      allowedRoutes: { namespaces: { from: 'Selector', selector } },
    },
  ],
  { allowedListeners: { namespaces: { from: 'All' } } },
);

const GATEWAY_OBJECTS = [
  GATEWAY,
  listenerSet('a/more', [{ hostname: 'more.test', allowedRoutes: { kinds: [{ kind: 'HTTPRoute' }] } }]),
  httpRoute('a/plain', ['a.test', '*.a.test'], ['/', '/api']),
  httpRoute(
    'a/rich',
    [],
    [
      { path: { type: 'RegularExpression', value: '/v[0-9]+/(.*)' }, method: 'GET' },
      {
        path: { type: 'Exact', value: '/x' },
        headers: [{ name: 'x-a', value: '1' }],
        queryParams: [{ name: 'q', value: '.*', type: 'RegularExpression' }],
      },
    ],
    { parentRefs: [{ namespace: 'edge', name: 'public', sectionName: 'l0', port: 80 }] },
  ),
  httpRoute('a/listed', ['more.test'], ['/'], { parentRefs: [{ kind: 'ListenerSet', name: 'more' }] }),
  grpcRoute(
    'a/calls',
    ['a.test'],
    [
      { service: 'shop.Orders', method: 'Get' },
      { type: 'RegularExpression', service: '.*' },
    ],
  ),
];

/** An object of the Gateway API whose spec has been damaged. */
export const gatewayObject = fc
  .constantFrom(...GATEWAY_OBJECTS)
  .chain((object) => damaged(fc.constant(object.spec), treeDamage, 3).map((spec) => ({ ...object, spec })));

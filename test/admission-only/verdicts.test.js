// What admission-only groups refuse, in each dialect and for each kind.
import t from 'tap';
import { decode, encode, pack } from '../../src/admission/ledger/format.ts';
import { groupVerdict } from '../../src/core/verdict/group-verdict.ts';
import { verdict } from '../../src/core/verdict/verdict.ts';
import { ingressSchema } from '../../src/kube/ingress.ts';
import { groupSchema, profileOf } from '../../src/registry.ts';
import { regexPath } from '../../src/routing/regex.ts';
import { gateway, grpcRoute, httpRoute, listenerSet } from '../rig/gateway-api.js';
import { ingress } from '../rig/objects.js';
import { COVERED, other, sharingWith, world } from './world.js';

const prefixed = (prefix) => (values) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [prefix + key, value]));
const nginx = prefixed('nginx.ingress.kubernetes.io/');
const lbc = (values = {}) => prefixed('alb.ingress.kubernetes.io/')({ 'group.name': 'g', ...values });
const traefik = prefixed('traefik.ingress.kubernetes.io/router.');
const exact = (at) => ({ at, pathType: 'Exact' });
const specific = (at) => ({ at, pathType: 'ImplementationSpecific' });
const withTls = (object, secretName) => ({
  ...object,
  spec: { ...object.spec, tls: [{ hosts: ['x.io'], secretName }] },
});
const header = (value, path) => ({ path: { value: path }, headers: [{ name: 'X-Canary', value }] });
const TOKEN = '/.well-known/acme-challenge/token';
const solverRoute = (id, host) => httpRoute(id, [host], [{ path: { type: 'Exact', value: TOKEN } }]);
const REWRITE = nginx({ 'rewrite-target': '/$2' });
const TOO_MANY = Array.from({ length: 4097 }, (_, at) => `y.io/${at}`);
const RESERVED_API = { reservations: [{ host: 'x.io', path: '/api', namespaces: ['b'] }] };
const TWO_PORTS = gateway('edge/public', [{ port: 80 }, { port: 8080 }]);
const onPort = (port) => ({ parentRefs: [{ namespace: 'edge', name: 'public', port }] });
const TAKES_SETS = gateway('edge/public', [{}], { allowedListeners: { namespaces: { from: 'All' } } });
const VIA_SET = { parentRefs: [{ kind: 'ListenerSet', name: 'own' }] };

/** Each case is its name, the group's spec, what is stored, the write, and the answer. */
const CASES = [
  ['the same route', {}, [other('a/i', ['x.io/'])], other('b/i', ['x.io/']), 'RouteTaken'],
  ['a path inside', {}, [other('a/i', ['x.io/'])], other('b/i', ['x.io/api']), 'PathOverlap'],
  [
    'a path inside, with consent',
    {},
    [other('a/i', ['x.io/'], sharingWith('b'))],
    other('b/i', ['x.io/api']),
    'admitted',
  ],
  ['paths apart', {}, [other('a/i', ['x.io/api'])], other('b/i', ['x.io/apiary']), 'admitted'],
  ['a shared host under Host', { sharing: 'Host' }, [other('a/i', ['x.io/a'])], other('b/i', ['x.io/b']), 'HostTaken'],
  [
    "the controller's own keys",
    {},
    [],
    other('b/i', ['x.io/'], nginx({ 'auth-url': 'x', 'configuration-snippet': 'y' })),
    'admitted',
  ],
  [
    'the class in the annotation',
    {},
    [other('a/i', ['x.io/'])],
    ingress('b/i', ['x.io/'], { className: 'x', annotations: { 'kubernetes.io/ingress.class': 'other' } }),
    'RouteTaken',
  ],
  [
    'the class in the field',
    {},
    [other('a/i', ['x.io/'])],
    other('b/i', ['x.io/'], { 'kubernetes.io/ingress.class': 'x' }),
    'RouteTaken',
  ],
  ['another class', {}, [other('a/i', ['x.io/'])], ingress('b/i', ['x.io/'], { className: 'x' }), 'admitted'],
  [
    "the label of a merged Ingress, on a tenant's",
    {},
    [other('a/i', ['x.io/'])],
    ingress('b/i', ['x.io/'], { className: 'other', labels: { 'ingressbraid.io/output-of': 'g' } }),
    'RouteTaken',
  ],
  [
    'a namespace that is not selected',
    { namespaceSelector: { matchLabels: { x: 'y' } } },
    [],
    other('b/i', ['x.io/']),
    'NamespaceNotAllowed',
  ],
  [
    'a route against the policy still holds',
    RESERVED_API,
    [other('a/i', ['x.io/api'])],
    other('b/i', ['x.io/api']),
    'RouteTaken',
  ],
  [
    'an edit of an object in conflict',
    {},
    [other('a/i', ['x.io/']), other('b/i', ['x.io/api'])],
    other('b/i', ['x.io/api', 'y.io/']),
    'admitted',
  ],
  [
    'anything under Warn',
    { enforcement: 'Warn', namespaceSelector: { matchLabels: { x: 'y' } } },
    [other('a/i', ['x.io/'])],
    other('b/i', ['x.io/']),
    'admitted',
  ],

  ...['use-regex', 'from-to-www-redirect'].map((key) => [
    key,
    { dialect: 'nginx' },
    [other('a/i', ['x.io/a'])],
    other('b/i', ['x.io/b'], nginx({ [key]: 'true' })),
    'HostTaken',
  ]),
  ...['server-alias', 'server-snippet', 'rewrite-target', 'app-root'].map((key) => [
    key,
    { dialect: 'nginx', sharing: 'Route' },
    [other('a/i', ['x.io/a'])],
    other('b/i', ['x.io/b'], nginx({ [key]: 'y' })),
    'HostTaken',
  ]),
  [
    'a rewrite that an update adds',
    { dialect: 'nginx' },
    [other('a/i', ['x.io/a']), other('b/i', ['x.io/b'])],
    other('b/i', ['x.io/b'], nginx({ 'rewrite-target': '/' })),
    'HostTaken',
  ],
  [
    'a rewrite that both agree to',
    { dialect: 'nginx' },
    [other('a/i', ['x.io/a'], sharingWith('b'))],
    other('b/i', ['x.io/b'], { ...sharingWith('a'), ...nginx({ 'rewrite-target': '/' }) }),
    'admitted',
  ],
  [
    'joining a regex host',
    { dialect: 'nginx' },
    [other('a/i', ['x.io/a'], nginx({ 'use-regex': 'true' }))],
    other('b/i', ['x.io/b']),
    'HostTaken',
  ],
  [
    "an alias that is another's host",
    { dialect: 'nginx' },
    [other('a/i', ['x.io/a'])],
    other('b/i', ['y.io/'], nginx({ 'server-alias': 'z.io, x.io' })),
    'HostTaken',
  ],
  [
    "a wildcard alias over another's wildcard",
    { dialect: 'nginx' },
    [other('a/i', ['*.a.x.io/'])],
    other('b/i', ['y.io/'], nginx({ 'server-alias': '*.x.io' })),
    'PathOverlap',
  ],
  [
    'the www twin',
    { dialect: 'nginx' },
    [other('a/i', ['www.x.io/a'])],
    other('b/i', ['x.io/'], nginx({ 'from-to-www-redirect': 'true' })),
    'HostTaken',
  ],
  [
    'a host that hides a wildcard',
    { dialect: 'nginx' },
    [other('a/i', ['*.x.io/a'])],
    other('b/i', ['b.x.io/b']),
    'PathOverlap',
  ],
  [
    'another certificate',
    { dialect: 'nginx' },
    [withTls(other('a/i', ['x.io/a']), 'one')],
    withTls(other('b/i', ['x.io/b']), 'two'),
    'HostTaken',
  ],
  [
    'the same certificate',
    { dialect: 'nginx' },
    [withTls(other('a/i', ['x.io/a']), 'one')],
    withTls(other('b/i', ['x.io/b']), 'one'),
    'admitted',
  ],
  [
    "the first certificate of another's host",
    { dialect: 'nginx' },
    [other('a/i', ['x.io/a'])],
    withTls(other('b/i', ['x.io/b']), 'two'),
    'HostTaken',
  ],
  [
    "a canary of another's route",
    { dialect: 'nginx' },
    [other('a/i', ['x.io/'], sharingWith('*'))],
    other('b/i', ['x.io/'], nginx({ canary: 'true' })),
    'RouteTaken',
  ],

  [
    'a low order over a reserved path',
    { dialect: 'alb', ...RESERVED_API },
    [other('b/i', ['x.io/api'], lbc())],
    other('c/i', ['x.io/'], { ...sharingWith('b'), ...lbc({ 'group.order': '-1' }) }),
    'PathOverlap',
  ],
  [
    'a high order around it',
    { dialect: 'alb' },
    [other('b/i', ['x.io/api'], lbc())],
    other('a/i', ['x.io/'], { ...sharingWith('b'), ...lbc({ 'group.order': '1' }) }),
    'admitted',
  ],
  [
    'an update of the order',
    { dialect: 'alb' },
    [other('b/i', ['x.io/api'], lbc()), other('c/i', ['x.io/'], lbc())],
    other('c/i', ['x.io/'], lbc({ 'group.order': '-1' })),
    'PathOverlap',
  ],
  [
    'an early rule with no host',
    { dialect: 'alb' },
    [other('b/i', ['x.io/api'], lbc())],
    other('a/i', ['/'], lbc()),
    'PathOverlap',
  ],
  [
    'a late rule with no host',
    { dialect: 'alb' },
    [other('b/i', ['x.io/api'], lbc())],
    other('c/i', ['/'], lbc()),
    'admitted',
  ],
  [
    'a wildcard over two labels',
    { dialect: 'alb' },
    [other('b/i', ['a.b.x.io/'], lbc())],
    other('a/i', ['*.x.io/'], lbc()),
    'PathOverlap',
  ],
  [
    'a host in conditions',
    { dialect: 'alb' },
    [other('b/i', ['x.io/'], lbc())],
    other(
      'a/i',
      ['y.io/'],
      lbc({ 'conditions.web': '[{"Field":"host-header","HostHeaderConfig":{"Values":["X.io"]}}]' }),
    ),
    'RouteTaken',
  ],
  ['an ALB of its own', { dialect: 'alb' }, [other('b/i', ['x.io/'], lbc())], other('a/i', ['x.io/']), 'admitted'],
  [
    'an alias of the group',
    { dialect: 'alb', aliases: ['old'] },
    [other('b/i', ['x.io/'], lbc())],
    other('a/i', ['x.io/'], lbc({ 'group.name': 'old' })),
    'RouteTaken',
  ],

  [
    'a string prefix',
    { dialect: 'traefik' },
    [other('a/i', ['x.io/api'])],
    other('b/i', ['x.io/apiary']),
    'PathOverlap',
  ],
  [
    'a long wildcard rule',
    { dialect: 'traefik' },
    [other('a/i', ['a.x.io/'])],
    other('b/i', ['*.x.io/a-long-path'], sharingWith('a')),
    'PathOverlap',
  ],
  [
    'a priority',
    { dialect: 'traefik' },
    [other('a/i', ['x.io/api'])],
    other('b/i', ['x.io/'], { ...sharingWith('a'), ...traefik({ priority: '999' }) }),
    'PathOverlap',
  ],
  [
    'a catch-all that outranks an exact path',
    { dialect: 'traefik' },
    [other('a/i', [exact('x.io/up')])],
    other('b/i', ['x.io/'], sharingWith('a')),
    'PathOverlap',
  ],
  [
    'a regex with no anchor',
    { dialect: 'traefik' },
    [other('a/i', ['x.io/a'])],
    other('b/i', [specific('x.io/b')], traefik({ pathmatcher: 'PathRegexp' })),
    'PathOverlap',
  ],
  [
    'an HTTPRoute on the path of an Ingress',
    { dialect: 'traefik', sharing: 'Route' },
    [other('a/i', ['*.x.io/api'])],
    httpRoute('b/i', ['*.x.io'], ['/api']),
    'RouteTaken',
  ],

  ['a route inside an Ingress', {}, [other('a/i', ['x.io/'])], httpRoute('b/i', ['x.io'], ['/api']), 'PathOverlap'],
  [
    'a header match on the same path',
    {},
    [httpRoute('a/r', ['x.io'], ['/'])],
    httpRoute('b/r', ['x.io'], [header('1', '/')]),
    'PathOverlap',
  ],
  [
    'a host under a deep wildcard',
    {},
    [httpRoute('a/r', ['*.x.io'], ['/'])],
    httpRoute('b/r', ['a.b.x.io'], ['/']),
    'PathOverlap',
  ],
  [
    "the listener's host",
    {},
    [gateway('edge/public', [{ hostname: 'x.io' }]), httpRoute('a/r', ['x.io'], ['/'])],
    httpRoute('b/r', [], ['/']),
    'RouteTaken',
  ],
  [
    'a host that the listener cuts',
    {},
    [gateway('edge/public', [{ hostname: '*.y.io' }]), other('a/i', ['x.io/'])],
    httpRoute('b/r', ['x.io', 'b.y.io'], ['/']),
    'admitted',
  ],
  [
    'a listener for its own namespace only',
    {},
    [gateway('edge/public', [{ allowedRoutes: {} }]), other('a/i', ['x.io/'])],
    httpRoute('b/r', ['x.io'], ['/']),
    'admitted',
  ],
  [
    'other ports',
    {},
    [TWO_PORTS, httpRoute('a/r', ['x.io'], ['/'], onPort(80))],
    httpRoute('b/r', ['x.io'], ['/'], onPort(8080)),
    'admitted',
  ],
  [
    'an Ingress is on every port',
    {},
    [TWO_PORTS, other('a/i', ['x.io/'])],
    httpRoute('b/r', ['x.io'], ['/'], onPort(8080)),
    'RouteTaken',
  ],
  [
    'another Gateway',
    {},
    [httpRoute('a/r', ['x.io'], ['/'])],
    httpRoute('b/r', ['x.io'], ['/'], { parentRefs: [{ name: 'public' }] }),
    'admitted',
  ],
  [
    'a ListenerSet',
    {},
    [TAKES_SETS, listenerSet('b/own', [{ hostname: 'x.io' }]), httpRoute('a/r', ['x.io'], ['/'])],
    httpRoute('b/r', [], ['/'], VIA_SET),
    'RouteTaken',
  ],
  [
    'a ListenerSet that the Gateway does not take',
    {},
    [gateway('edge/public'), listenerSet('b/own', [{}]), httpRoute('a/r', ['x.io'], ['/'])],
    httpRoute('b/r', ['x.io'], ['/'], VIA_SET),
    'admitted',
  ],
  [
    'a regex, by its literal start',
    {},
    [httpRoute('a/r', ['x.io'], ['/api/v1'])],
    httpRoute('b/r', ['x.io'], [{ path: { type: 'RegularExpression', value: '/api/v[2-9]' } }]),
    'PathOverlap',
  ],
  [
    "a method of another's gRPC service",
    {},
    [grpcRoute('a/r', ['x.io'], [{ service: 'shop.Cart' }])],
    grpcRoute('b/r', ['x.io'], [{ service: 'shop.Cart', method: 'Pay' }]),
    'PathOverlap',
  ],
  [
    'another gRPC service',
    {},
    [grpcRoute('a/r', ['x.io'], [{ service: 'shop.Cart' }])],
    grpcRoute('b/r', ['x.io'], [{ service: 'shop.Carts' }]),
    'admitted',
  ],
  [
    'one quota for all kinds, also under one name',
    { quota: { rulesPerNamespace: 1 } },
    [other('b/r', ['x.io/'])],
    httpRoute('b/r', ['y.io'], ['/']),
    'QuotaExceeded',
  ],
  [
    'a wildcard that is wider than the hosts',
    { hosts: ['*.x.io'] },
    [],
    httpRoute('b/r', ['*.x.io'], ['/']),
    'HostNotAllowed',
  ],
  [
    "a solver on another's host",
    {},
    [httpRoute('a/r', ['x.io'], ['/'])],
    solverRoute('b/solver', 'x.io'),
    'PathOverlap',
  ],
  [
    'a solver where the namespace has only a canary',
    { dialect: 'nginx' },
    [other('a/i', ['*.x.io/']), other('b/canary', ['b.x.io/zz'], nginx({ canary: 'true' }))],
    other('b/i', [exact(`b.x.io${TOKEN}`)]),
    'PathOverlap',
  ],
  [
    'a solver where the namespace has only a wildcard',
    {},
    [other('a/i', ['a.x.io/']), other('b/wide', ['*.x.io/b'])],
    other('b/i', [exact(`a.x.io${TOKEN}`)]),
    'PathOverlap',
  ],
  [
    'a glob over all challenges',
    { dialect: 'alb' },
    [other('b/i', [exact(`x.io${TOKEN}`)], lbc()), other('a/own', ['x.io/a'], lbc())],
    other('a/i', [specific('x.io/.well-known/acme-challenge/*')], lbc()),
    'PathOverlap',
  ],
  [
    "a canary's default backend",
    { dialect: 'nginx' },
    [other('a/i', ['/api'])],
    {
      ...other('b/i', [], nginx({ canary: 'true' })),
      spec: { ingressClassName: 'other', defaultBackend: { service: { name: 'web' } } },
    },
    'HostTaken',
  ],
  [
    'a losing duplicate that turns canary',
    { dialect: 'nginx' },
    [other('a/i', ['x.io/']), other('b/i', ['x.io/'])],
    other('b/i', ['x.io/'], nginx({ canary: 'true' })),
    'RouteTaken',
  ],
  [
    'a plain canary of a regex route',
    { dialect: 'nginx', hosts: ['y.io'] },
    [other('b/i', [specific('x.io/api(/|$)(.*)')], REWRITE)],
    other('b/canary', [specific('x.io/api(/|$)(.*)')], nginx({ canary: 'true' })),
    'admitted',
  ],
  [
    'a solver that is added to a regex Ingress',
    { dialect: 'nginx', quota: { rulesPerNamespace: 1 }, hosts: ['y.io'] },
    [other('b/i', ['x.io/api'], REWRITE)],
    other('b/i', [specific(`x.io${TOKEN}`), 'x.io/api'], REWRITE),
    'admitted',
  ],
  [
    'a duplicate that moves back',
    { dialect: 'alb' },
    [other('a/i', ['x.io/'], lbc()), other('b/i', ['x.io/'], lbc())],
    other('b/i', ['x.io/'], lbc({ 'group.order': '5' })),
    'admitted',
  ],
  [
    'an update past the limit of routes',
    {},
    [other('a/i', ['x.io/']), other('b/i', TOO_MANY)],
    other('b/i', [...TOO_MANY, 'x.io/login']),
    'Invalid',
  ],
  ['a very long path', {}, [other('a/i', ['x.io/a'])], other('b/i', [`x.io/a/${'b'.repeat(5000)}`]), 'PathOverlap'],
];

for (const [name, spec, stored, written, expected] of CASES) {
  const w = world(spec);
  w.store(...stored);
  t.equal(w.apply(written), expected, `${spec.dialect ?? 'generic'}: ${name}`);
}

t.test(
  "what cert-manager, Argo Rollouts and Flagger write for a namespace's own routes passes, however strict the group",
  async (t) => {
    // Namespace b is over its quota, not selected, outside the hosts and in conflict, as it may be on the first day.
    const strict = { quota: { rulesPerNamespace: 0 }, hosts: ['y.io'], namespaceSelector: { matchLabels: { x: 'y' } } };
    for (const sharing of ['Host', 'Subtree']) {
      const rewrite = nginx({ 'rewrite-target': '/', 'use-regex': 'true' });
      const withNginx = world({ ...strict, sharing, dialect: 'nginx' });
      withNginx.store(other('a/i', ['x.io/']), other('b/i', ['x.io/api'], rewrite));
      const ingresses = [
        other('b/i-canary', ['x.io/api'], { ...rewrite, ...nginx({ canary: 'true', 'canary-weight': '0' }) }),
        other('b/i-canary', ['x.io/api'], { ...rewrite, ...nginx({ canary: 'true', 'canary-by-header': 'X' }) }),
        other('b/rollout-i-canary', ['x.io/api'], nginx({ canary: 'true', 'canary-weight': '20' })),
        ...[1, 2, 3].map((n) =>
          other(
            `b/cm-acme-http-solver-${n}`,
            [specific(`x.io${TOKEN}${n}`)],
            nginx({ 'whitelist-source-range': '0.0.0.0/0' }),
          ),
        ),
      ];
      t.strictSame(
        ingresses.map(withNginx.apply),
        ingresses.map(() => 'admitted'),
        `nginx, ${sharing}`,
      );

      for (const dialect of ['generic', 'traefik']) {
        const w = world({ ...strict, sharing, dialect });
        w.store(gateway('edge/public'), httpRoute('a/r', ['x.io'], ['/']), httpRoute('b/r', ['x.io'], ['/api']));
        const split = (weight) => ({
          matches: [{ path: { value: '/api' } }],
          backendRefs: [
            { name: 'web-primary', port: 80, weight: 100 - weight },
            { name: 'web-canary', port: 80, weight },
          ],
        });
        const cookie = {
          path: { value: '/api' },
          headers: [{ name: 'Cookie', type: 'RegularExpression', value: '.*flagger-cookie.*' }],
        };
        const routes = [
          httpRoute('b/r', ['x.io'], [split(0)], {
            labels: { 'rollouts.argoproj.io/gatewayapi-canary': 'in-progress' },
          }),
          httpRoute('b/r', ['x.io'], [split(20), header('yes', '/api')]),
          httpRoute('b/r', ['x.io'], [cookie, split(50)]),
          httpRoute('b/r', ['x.io'], [split(0)]),
          solverRoute('b/cm-acme-http-solver-1', 'x.io'),
          solverRoute('edge/cm-acme-http-solver-2', 'x.io'),
        ];
        t.strictSame(
          routes.map(w.apply),
          routes.map(() => 'admitted'),
          `${dialect}, ${sharing}`,
        );
      }
    }
  },
);

t.test('a derived route still takes nothing that the first did not', async (t) => {
  const w = world();
  w.store(httpRoute('a/r', ['x.io'], [header('1', '/')]), httpRoute('b/r', ['x.io'], ['/']));
  t.equal(w.apply(httpRoute('b/r', ['x.io'], ['/', { ...header('1', '/'), method: 'GET' }])), 'PathOverlap');
});

t.test('a conflict that an edit of a Gateway or a namespace makes is reported', async (t) => {
  const w = world();
  const selective = { allowedRoutes: { namespaces: { from: 'Selector', selector: { matchLabels: { in: 'yes' } } } } };
  w.store(gateway('edge/public', [{ hostname: 'y.io' }]), other('a/i', ['x.io/']), httpRoute('b/r', [], ['/']));
  t.strictSame(w.survey(), []);
  w.store(gateway('edge/public', [{ hostname: 'x.io', ...selective }]));
  t.strictSame(w.survey(), []);
  t.strictSame(w.cluster.setNamespace('b', { metadata: { name: 'b', labels: { in: 'yes' } } }), ['g']);
  t.strictSame(w.survey(), ['b/HTTPRoute/r RouteTaken']);
});

t.test('a route on two Gateways is judged by the group of each', async (t) => {
  const w = world();
  w.setGroup('inner', { admissionOnly: { gateways: [{ namespace: 'edge', name: 'inner' }] }, hosts: ['y.io'] });
  const parentRefs = ['public', 'inner'].map((name) => ({ namespace: 'edge', name }));
  t.equal(w.apply(httpRoute('a/r', ['x.io'], ['/'], { parentRefs })), 'HostNotAllowed');
  t.equal(w.apply(httpRoute('a/r', ['y.io'], ['/'], { parentRefs })), 'admitted');
  t.strictSame(
    ['g', 'inner'].map((name) => w.cluster.fragmentsOf(name).length),
    [1, 1],
  );
});

t.test('beside a group that Braid serves', async (t) => {
  const w = world();
  w.setGroup('merged', { ingress: { namespace: 'edge', className: 'other' } });
  w.store(ingress('a/i', ['x.io/']), other('b/i', ['y.io/']));
  t.equal(w.cluster.groupNameOf('a/i'), 'merged', 'a fragment never joins an admission-only group');
  t.equal(
    w.apply(
      ingress('edge/merged', ['x.io/'], { className: 'other', labels: { 'ingressbraid.io/output-of': 'merged' } }),
    ),
    'admitted',
  );
  const posing = ingress('c/i', ['y.io/'], { className: 'other', labels: { 'ingressbraid.io/output-of': 'merged' } });
  t.equal(w.apply(posing), 'RouteTaken', "the label counts only in the merged Ingress's namespace");
  t.equal(w.apply(other('c/i', ['x.io/c'])), 'HostTaken');
  t.match(verdict(w.cluster, { object: ingressSchema.parse(ingress('c/i', ['y.io/'])) }).problems, [
    { code: 'HostTaken' },
  ]);
});

t.test('a claim keeps all that the verdict needs through the ledger, and Warn makes none', async (t) => {
  for (const [dialect, first, second, code] of [
    ['nginx', other('a/i', ['x.io/a(/|$)'], nginx({ 'use-regex': 'true' })), other('b/i', ['x.io/b']), 'HostTaken'],
    ['alb', other('a/i', ['x.io/'], { ...sharingWith('b'), ...lbc() }), other('b/i', ['x.io/b'], lbc()), 'PathOverlap'],
    ['generic', httpRoute('a/i', ['x.io'], ['/']), other('b/i', ['x.io/']), 'RouteTaken'],
  ]) {
    const w = world({ dialect });
    const claim = { id: '1', namespace: 'a', name: 'i', uid: 'u', base: '', packed: pack(w.review(first).claim) };
    const [{ routes }] = decode(encode({ minResourceVersion: '0', claims: [claim] }), []).claims;
    t.match(w.review(second, routes).problems, [{ code, message: new RegExp(`${first.kind} a/i is claiming`) }]);
    t.strictSame(world({ dialect, enforcement: 'Warn' }).review(first).claim, []);
  }
});

t.test("the size of a fragment does not grow with a tenant's text times its routes", async (t) => {
  const many = (length, each) => Array.from({ length }, (_, at) => each(at));
  const conditions = [
    { field: 'host-header', hostHeaderConfig: { values: many(1000, (at) => `h${at}.io`) } },
    ...many(600, (at) => ({
      field: 'http-header',
      httpHeaderConfig: { httpHeaderName: `h${at}`, values: ['x'.repeat(at * 5)] },
    })),
  ];
  const written = other('a/i', [`x.io/${'a'.repeat(100_000)}`], lbc({ 'conditions.web': JSON.stringify(conditions) }));
  const { routes } = world({ dialect: 'alb' }).review(written).fragments.after;
  t.equal(routes.length, 1001);
  t.ok(routes.every(({ key }) => key.length < 2000));
});

t.test('the group itself', async (t) => {
  const parse = (spec, name = 'g') => groupSchema.safeParse({ metadata: { name }, spec });
  for (const [spec, message] of [
    [{ admissionOnly: COVERED, enforcement: 'Evict' }, /cannot be Evict/],
    [{ admissionOnly: COVERED, blocks: [{}] }, /blocks cannot be set/],
    [{ admissionOnly: {} }, /needs ingressClassNames or gateways/],
    [{ admissionOnly: { ingressClassNames: ['braid'] } }, /other controllers' classes/],
    [{ alb: {}, dialect: 'traefik' }, /dialect needs admissionOnly/],
  ]) {
    t.match(parse(spec).error?.message, message);
  }
  const codesOf = (dialect) => {
    const [group, second] = ['g', 'h'].map(
      (name) => parse({ admissionOnly: { ingressClassNames: ['other'] }, dialect }, name).data,
    );
    return groupVerdict({ group, groups: [second], profileOf }).problems.map(({ code }) => code);
  };
  t.strictSame([codesOf('nginx'), codesOf('alb')], [['GroupConflict'], []]);
});

t.test("a regex's literal start", async (t) => {
  const starts = {
    '/api(/|$)(.*)': '/api*',
    '^/a\\.b/[0-9]+': '/a.b/*',
    '/apis?': '/api*',
    '/ab{0,1}': '/a*',
    '/x|/y': '/*',
    '/x[|]': '/x*',
    '/x)|(/y': '/*',
    '/x\\Q(\\E|/y': '/*',
    '(?i)/x': '/*',
  };
  for (const [regex, glob] of Object.entries(starts))
    t.equal(regexPath(regex, { isAnchored: true }).value, glob, regex);
});

t.test('a stored route that comes to rank earlier is claimed again', async (t) => {
  const w = world({ dialect: 'alb' });
  const ordered = (order) => other('a/i', ['x.io/'], lbc({ 'group.order': order }));
  w.store(ordered('5'));
  t.same([w.review(ordered('6')).claim.length, w.review(ordered('4')).claim.length], [0, 1]);
});

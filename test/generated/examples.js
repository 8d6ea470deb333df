// One example of each code: a group's spec, what is stored, and the fragment that is then applied.
// `followed` has one change to the example for each way out that its message gives.
import { backend, world } from '../core/world.js';

const LBC = 'alb.ingress.kubernetes.io/';
const gateway = [['api/gateway', 'shop.example.com/api']];
const login = (routes = 'shop.example.com/login', annotations = {}) => ['auth/login', routes, { annotations }];
const reserve = (path) => ({ host: 'shop.example.com', path, namespaces: ['auth'] });
const plain = { applied: login() };
const annotated = (key, value) => ({ applied: login(undefined, { [key]: value }), followed: [plain] });
const corporate = { host: 'shop.example.com', sources: ['10.0.0.0/8'] };
const allowListed = { [`${LBC}inbound-cidrs`]: '10.1.0.0/16' };
const two = ['shop.example.com/login', 'shop.example.com/logout'];

const secured = ([key, routes], secretName) => [key, routes, { tls: [{ hosts: ['shop.example.com'], secretName }] }];

export const EXAMPLES = {
  HostTaken: {
    todo: 'Use a host of your own, or have your path on this one reserved for your namespace.',
    group: { sharing: 'Host' },
    stored: gateway,
    ...plain,
    followed: [
      { applied: login('auth.example.com/') },
      { group: { sharing: 'Host', reservations: [reserve('/login')] } },
    ],
  },
  RouteTaken: {
    todo: 'Choose another host or path. To take the route over, have it reserved for your namespace.',
    stored: gateway,
    applied: login('shop.example.com/api'),
    followed: [plain, { stored: [] }, { group: { reservations: [reserve('/api')] } }],
  },
  PathOverlap: {
    todo: 'Choose a path apart from theirs, have the owner of the wider route [share it](policy.md#consent), or have the inner path reserved for the namespace that serves it.',
    stored: gateway,
    applied: login('shop.example.com/api/login'),
    followed: [
      plain,
      { stored: [[...gateway[0], { annotations: { 'ingressbraid.io/share-with': 'auth' } }]] },
      { group: { reservations: [reserve('/api/login')] } },
    ],
  },
  Reserved: {
    todo: 'Choose another host or path, or have yours reserved: a longer reservation delegates part of a shorter.',
    group: { reservations: [{ host: 'shop.example.com', namespaces: ['shop'] }] },
    ...plain,
    followed: [
      { applied: login('auth.example.com/') },
      { group: { reservations: [{ host: 'shop.example.com', namespaces: ['shop'] }, reserve('/login')] } },
    ],
  },
  HostNotAllowed: {
    todo: "Use one of the group's hosts, or have yours added. A wildcard host or a rule with no host also needs a reservation.",
    group: { hosts: ['**.example.com'] },
    applied: login('example.org/'),
    followed: [plain, { group: { hosts: ['**.example.com', 'example.org'] } }],
  },
  GuardRequired: {
    todo: 'Give the route the guard, or have an [exception](policy.md#requirements) made for it. If the login is on a Service, create that first.',
    group: { requirements: [{ ...corporate, path: '/login' }] },
    ...plain,
    followed: [
      { applied: login(undefined, allowListed) },
      { group: { requirements: [corporate, { host: 'shop.example.com', path: '/login' }] } },
    ],
  },
  GuardRemoved: {
    todo: 'Nothing, if you meant it. To have such an update refused, the platform team can add a [requirement](policy.md#requirements).',
    stored: [login(undefined, allowListed)],
    ...plain,
    followed: [{ applied: login(undefined, allowListed) }],
  },
  PartlyClosed: {
    todo: 'Nothing, unless those requests are meant to be served. Then put that path in an Ingress that has the guard.',
    group: { requirements: [{ ...corporate, path: '/login/admin' }] },
    ...plain,
    followed: [{ applied: login(undefined, allowListed) }],
  },
  QuotaExceeded: {
    todo: 'Remove routes, or have the quota raised. One Prefix can often stand for several paths.',
    group: { quota: { rulesPerNamespace: 2 } },
    stored: [['auth/tokens', 'auth.example.com/tokens']],
    applied: login(two),
    followed: [plain, { stored: [] }, { group: { quota: { rulesPerNamespace: 2, overrides: { auth: 3 } } } }],
  },
  GroupFull: {
    todo: "Remove routes or join another group. The platform team can raise the provider's quota, and the group's limit with it.",
    group: { alb: { limits: { rules: 3 } } },
    stored: gateway,
    applied: login(two),
    followed: [plain, { group: { alb: { limits: { rules: 4 } } } }],
  },
  NamespaceNotAllowed: {
    todo: 'Name a group that takes your namespace, or have the namespace labelled.',
    group: { namespaceSelector: { matchLabels: { tier: 'public' } } },
    applied: login(undefined, { 'ingressbraid.io/group': 'public' }),
    followed: [{ labels: { tier: 'public' } }],
  },
  UnknownGroup: {
    todo: 'Set the annotation `ingressbraid.io/group` to one of the groups that the message lists.',
    applied: login(undefined, { [`${LBC}group.name`]: 'publik' }),
    followed: [{ applied: login(undefined, { [`${LBC}group.name`]: 'publik', 'ingressbraid.io/group': 'public' }) }],
  },
  SettingConflict: {
    todo: "Remove the annotation if the group's setting suits you. Otherwise join a group that has the one you need.",
    ...annotated(`${LBC}scheme`, 'internet-facing'),
  },
  Unsupported: {
    todo: 'Remove it only if the routes are safe without it. Otherwise keep the Ingress with a controller that honours it.',
    ...annotated('nginx.ingress.kubernetes.io/auth-url', 'https://sso.example.com/check'),
  },
  TlsConflict: {
    todo: 'Leave the host to their certificate, or bring a copy of it. Where Braid can read both Secrets, it compares the certificates before it refuses. Otherwise their names decide.',
    group: { ingress: { namespace: 'edge', className: 'traefik' } },
    stored: [secured(gateway[0], 'shop-tls')],
    applied: secured(login(), 'login-tls'),
    followed: [plain, { applied: secured(login(), 'shop-tls') }],
  },
  Invalid: {
    todo: 'Correct the field. [Writing Ingresses](ingresses.md#limits) lists the limits.',
    ...annotated(`${LBC}group.order`, 'first'),
  },
  Overlap: {
    todo: 'Nothing, if you mean to share the host. `braid route` shows who gets a request.',
    group: { sharing: 'Route' },
    stored: [['shop/store', 'shop.example.com/']],
    ...plain,
    followed: [{ applied: login('auth.example.com/') }],
  },
  Duplicate: {
    todo: 'Nothing during a rename. Otherwise remove one of the two.',
    stored: [['auth/old-login', 'shop.example.com/login']],
    ...plain,
    followed: [{ stored: [] }],
  },
  MissingService: {
    todo: 'Create the Service, or correct its name or port. The route recovers by itself.',
    applied: login('shop.example.com/login sessions'),
    followed: [plain],
  },
  NeverMatches: {
    todo: 'Rewrite the path as a Prefix or a glob, with special characters percent-encoded.',
    applied: login('shop.example.com/log(in|out)/*'),
    followed: [{ applied: login(two) }],
  },
  NarrowRoute: {
    todo: 'Say what is meant: give the path the type Prefix or Exact, and write a default backend as the path / of each host.',
    applied: ['auth/login', 'auth.example.com/login', { defaultBackend: backend() }],
    followed: [{ applied: login(['auth.example.com/login', 'auth.example.com/']) }],
  },
  Approximated: {
    todo: 'Check that the difference does no harm. [The dialect nginx](nginx.md#what-differs) has the others.',
    group: { dialect: 'nginx' },
    ...annotated('nginx.ingress.kubernetes.io/affinity', 'cookie'),
  },
  UnknownAnnotation: { todo: 'Correct the key, or remove it.', ...annotated(`${LBC}health-check-path`, '/ready') },
  IgnoredAnnotation: {
    todo: 'Check that you can do without it, and remove it.',
    ...annotated(`${LBC}create-acm-cert`, 'true'),
  },
  HostInOtherGroup: {
    todo: 'Nothing, if the host is meant to have an internal and an external address. Otherwise use one group for it.',
    other: 'office',
    stored: [['auth/admin', 'shop.example.com/admin', { annotations: { 'ingressbraid.io/group': 'office' } }]],
    ...plain,
    followed: [{ stored: gateway }],
  },
  GroupDeleted: {
    todo: 'Move the fragment to another group.',
    deleted: true,
    stored: gateway,
    applied: login(undefined, { 'ingressbraid.io/group': 'public' }),
    followed: [{ other: 'office', stored: [], applied: login(undefined, { 'ingressbraid.io/group': 'office' }) }],
  },
};

export const NAMESPACES = ['api', 'auth', 'shop'];
export const specOf = ({ group }) => ({
  default: true,
  contact: '#platform',
  ...(!group?.ingress && { alb: {} }),
  ...group,
});

/** The verdict on the example's fragment. */
export function judged(example) {
  const { stored = [], applied, other, deleted, labels } = example;
  const w = world(specOf(example), { assumeServices: false });
  for (const namespace of NAMESPACES) w.service(`${namespace}/web`);
  w.namespace('auth', labels);
  if (other) w.group(other, {});
  for (const each of stored) w.store(...each);
  const group = w.cluster.group('public');
  if (deleted) w.cluster.setGroup('public', { ...group, metadata: { ...group.metadata, deletionTimestamp: 'now' } });
  return w.apply(...applied);
}

/** What kubectl prints for the example, which must have its code and no other. */
export function printed(code) {
  if (!EXAMPLES[code]) throw new Error(`${code} has no example`);
  const { allowed, problems, warnings } = judged(EXAMPLES[code]);
  const [found, ...more] = [...problems, ...warnings];
  if (found?.code !== code || more.length > 0) throw new Error(`The example of ${code} does not give just that code`);
  return `${allowed ? 'Warning' : 'The Ingress "login" is invalid'}: ${found.field}: ${code}: ${found.message}`;
}

// Random histories of one ALB group, and what each request may get. The oracle reads only what was written: it shares
// no code with the verdict or the merge.
import fc from 'fast-check';

const LBC = 'alb.ingress.kubernetes.io/';
export const INSIDER = '10.0.0.1';
export const OUTSIDER = '203.0.113.1';
const HTTP = { port: 80, protocol: 'HTTP' };
const HTTPS = { port: 443, protocol: 'HTTPS' };

export const GUARDS = {
  none: {},
  allowList: { [`${LBC}inbound-cidrs`]: '10.0.0.0/8' },
  login: {
    [`${LBC}auth-type`]: 'cognito',
    [`${LBC}auth-idp-cognito`]: JSON.stringify({
      userPoolARN: 'arn:aws:cognito-idp:us-east-1:123456789012:userpool/p',
      userPoolClientID: 'c',
      userPoolDomain: 'd',
    }),
  },
  denial: { [`${LBC}actions.deny`]: '{"type":"fixed-response","fixedResponseConfig":{"statusCode":"403"}}' },
};

const often = (value, ...others) => fc.constantFrom(value, value, ...others);
const sometimes = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const host = often('a.x.test', 'a.x.test', 'b.x.test', '*.x.test', '');
const path = often('/', '/admin', '/admin', '/admin/keys', '/api');

export const fragmentIn = (namespace) =>
  fc.record({
    namespace,
    name: fc.constantFrom('one', 'two', 'three'),
    routes: fc.uniqueArray(fc.record({ host, path }), { minLength: 1, maxLength: 2, selector: JSON.stringify }),
    guard: often('none', 'none', 'allowList', 'allowList', 'login', 'denial'),
    port: often(undefined, undefined, 80, 443),
    shareWith: often(undefined, 'a', 'b', '*'),
  });
const anyNamespace = often('a', 'a', 'b');

export const reservations = fc.array(
  fc.record({ host: fc.constantFrom('a.x.test', '*.x.test'), path, namespaces: fc.subarray(['a', 'b']) }),
  { maxLength: 2 },
);

const groupSpec = fc.record({
  sharing: often('Subtree', 'Host', 'Route'),
  enforcement: often('Evict', 'Deny', 'Warn'),
  reservations: sometimes(reservations),
  quota: sometimes(fc.record({ rulesPerNamespace: fc.integer({ min: 1, max: 4 }) })),
  alb: fc.record({
    listeners: often([HTTP, HTTPS], [HTTP], [HTTPS], [{ ...HTTP, redirectTo: 443 }, HTTPS]),
    inboundCidrs: often(undefined, ['10.1.0.0/16']),
    limits: fc.record({ rules: often(100, 3, 5, 8, 12) }),
  }),
});
export const ROOMY = { alb: { listeners: [HTTP, HTTPS] } };

/** `apply` goes through the webhooks, `store` does not, and `forget` loses the target's record, as a hand edit does. */
export const anyStep = fc.oneof(
  { weight: 5, arbitrary: fc.record({ apply: fragmentIn(anyNamespace) }) },
  { weight: 2, arbitrary: fc.record({ store: fragmentIn(anyNamespace) }) },
  { weight: 1, arbitrary: fc.record({ remove: fragmentIn(anyNamespace) }) },
  { weight: 3, arbitrary: fc.record({ group: groupSpec }) },
  { weight: 1, arbitrary: fc.constant({ forget: true }) },
);

const keyOf = ({ namespace, name }) => `${namespace}/${name}`;

/** A Service's name says which version of which fragment wrote the route, so an answer can be traced to it. */
function argumentsOf(fragment, version) {
  const { routes, guard, port, shareWith } = fragment;
  const annotations = {
    ...GUARDS[guard],
    ...(port && { [`${LBC}listen-ports`]: JSON.stringify([{ [port === 443 ? 'HTTPS' : 'HTTP']: port }]) }),
    ...(shareWith && { 'ingressbraid.io/share-with': shareWith }),
  };
  const backend = (at) => (guard === 'denial' ? 'deny:use-annotation' : `v${version}-${at}`);
  return [keyOf(fragment), routes.map((route, at) => `${route.host}${route.path} ${backend(at)}`), { annotations }];
}

/** Plays steps on a `world()`, and remembers what is stored. */
export class Player {
  /** Every route that was ever stored, by its Service's name. */
  written = new Map();
  #stored = new Map();
  #version = 0;

  constructor(world) {
    this.world = world;
  }

  get routes() {
    return [...this.#stored.values()].flat();
  }

  /** False if the webhook refused it. */
  play({ apply, store, remove, group, forget }) {
    const { world } = this;
    if (group) world.group('public', group, world.cluster.group('public').status);
    if (forget) world.forget();
    if (remove) {
      world.remove(keyOf(remove));
      this.#stored.delete(keyOf(remove));
    }
    const fragment = apply ?? store;
    if (!fragment) return true;
    const version = this.#version++;
    if (store) world.store(...argumentsOf(fragment, version));
    else if (!world.apply(...argumentsOf(fragment, version)).allowed) return false;
    const routes = fragment.routes.map((route) => ({ ...fragment, ...route }));
    for (const [at, route] of routes.entries()) this.written.set(`v${version}-${at}`, route);
    this.#stored.set(keyOf(fragment), routes);
    return true;
  }
}

export const REQUESTS = [80, 443].flatMap((port) =>
  ['a.x.test', 'b.x.test', 'z.x.test', 'other.test'].flatMap((name) =>
    ['/', '/admin', '/admin/keys', '/api'].map((requested) => ({ port, host: name, path: requested })),
  ),
);

export const matches = (route, request) =>
  (route.host === '' ||
    route.host === request.host ||
    (route.host === '*.x.test' && request.host.endsWith('.x.test'))) &&
  (route.path === '/' || `${request.path}/`.startsWith(`${route.path}/`));

const specificity = (route) => (route.host === '' ? 0 : route.host.startsWith('*') ? 100 : 200) + route.path.length;

/**
 * The stored route whose guard an outsider's request has passed by, if any. `reached` is the route that forwarded it,
 * and `askedForLogin` whether it did so only after a login. A namespace opens part of a guarded path with a more specific
 * route, or with the same route on a listener that the guarded one does not name.
 */
export function guardPassedBy(stored, request, reached, askedForLogin) {
  return stored.find((route) => {
    if (route.guard === 'none' || route.namespace !== reached.namespace || !matches(route, request)) return false;
    if (route.guard === 'login' && askedForLogin) return false;
    if (specificity(route) !== specificity(reached)) return specificity(route) > specificity(reached);
    return (route.port ?? request.port) === request.port;
  });
}

// Real requests, through Traefik and a merged Ingress, to backends in several namespaces.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import t from 'tap';
import { hostContains } from '../../src/routing/host.ts';
import { pathMatches } from '../../src/routing/path.ts';
import { backendsOf } from '../../src/routing/route.ts';
import { world } from '../core/world.js';
import { startBackend } from '../rig/backend.js';
import { inCheckout } from '../rig/checkout.js';
import { eventually } from '../rig/eventually.js';
import { group, ingress, namespace, service } from '../rig/objects.js';
import { startRig } from '../rig/rig.js';
import { startTraefik } from '../rig/traefik.js';
import { certificateSecret } from '../targets/ingress/certificate.js';

t.setTimeout(300_000);
const rig = await startRig({ aws: false });
const started = [];
t.teardown(async () => {
  for (const each of [...started, rig]) await each.stop();
});

const ingresses = (team) => `/apis/networking.k8s.io/v1/namespaces/${team}/ingresses`;
const create = (fragment) => rig.api('POST', ingresses(fragment.metadata.namespace), fragment);
const fragment = (id, routes, tls) => {
  const plain = ingress(id, routes, {
    annotations: id.startsWith('a/') ? { 'ingressbraid.io/share-with': 'b, edge' } : {},
  });
  return { ...plain, spec: { ...plain.spec, tls } };
};

/** A Service and its slice, with a server behind them. */
async function served(id, name) {
  const backend = await startBackend(id, name);
  started.push(backend);
  return [service(id, [])[0], backend.slice];
}

await rig.apply(readFileSync(inCheckout('manifests/secret-access.yaml'), 'utf8'));
await rig.apply([
  ['edge', 'a', 'b'].map((name) => namespace(name)),
  group('web', {
    ingress: { namespace: 'edge', className: 'traefik' },
    allow: ['ForeignEndpoints'],
    blocks: [{ path: '/admin' }, { host: 'closed.w.test' }],
  }),
  await served('a/web'),
  await served('b/web'),
]);
const traefik = await startTraefik(rig);
started.push(traefik);
const strict = await startTraefik(rig, { provider: { allowEmptyServices: true, strictPrefixMatching: true } });
started.push(strict);

/** The backend that answers, or else the status. */
async function answerTo(url, options, proxy = traefik) {
  const { status, body } = await proxy.get(url, options);
  return status === 200 ? body.split(' ')[0] : status;
}

/** Waits until all the URLs get these answers in one pass, from Traefik on its default flags and from the strict one. */
async function answers(t, wanted, message, options) {
  for (const proxy of [traefik, strict]) {
    const found = {};
    const agree = async () => {
      for (const url of Object.keys(wanted))
        found[url] = await answerTo(url, options, proxy).catch((error) => error.message);
      return Object.keys(wanted).every((url) => found[url] === wanted[url]);
    };
    await eventually(agree, { timeout: 30_000, interval: 50 }).catch(() => {});
    t.strictSame(found, wanted, message);
  }
}

t.test("one host is split by path, and each namespace's web:80 is its own", async (t) => {
  await create(fragment('a/shop', ['shop.test/']));
  await create(fragment('b/api', ['shop.test/api']));
  await answers(t, {
    'http://shop.test/': 'a/web',
    'http://shop.test/api': 'b/web',
    'http://shop.test/api/orders': 'b/web',
    'http://shop.test/apiary': 'a/web',
    'http://other.test/': 404,
  });
  t.equal((await traefik.get('http://shop.test/api/orders')).body, 'b/web answers shop.test/api/orders\n');
  const address = async () => (await rig.api('GET', `${ingresses('b')}/api`)).status.loadBalancer.ingress;
  t.match(await eventually(address), [{ ip: '127.0.0.1' }], "a fragment gets Traefik's address");
});

t.test('a wildcard host takes one label, beside an exact host', async (t) => {
  await rig.apply(await served('a/other'));
  await create(fragment('a/wild', ['*.apps.test/', { at: 'long.apps.test/', to: 'other' }]));
  await answers(t, {
    'http://any.apps.test/page': 'a/web',
    'http://long.apps.test/': 'a/other',
    'http://two.labels.apps.test/': 404,
    'http://apps.test/': 404,
  });
});

t.test("a wildcard host's longer path does not get past a block of one host", async (t) => {
  await create(fragment('a/wide', ['*.w.test/a/long/path']));
  await answers(t, { 'http://open.w.test/a/long/path': 'a/web', 'http://closed.w.test/a/long/path': 503 });
});

t.test('a block closes its path on every host', async (t) => {
  await answers(t, {
    'http://shop.test/admin': 503,
    'http://shop.test/admin/users': 503,
    'http://any.apps.test/admin': 503,
    'http://long.apps.test/admin': 503,
    'http://shop.test/administrator': 'a/web',
  });
});

t.test("a route with no backend gives 503, and never another team's wider route", async (t) => {
  await create(fragment('b/pay', [{ at: 'shop.test/pay', to: 'pay' }]));
  await answers(t, { 'http://shop.test/pay/card': 503, 'http://shop.test/': 'a/web' }, 'with no Service');
  const [pay, slice] = await served('b/pay');
  await rig.apply([pay, slice]);
  await answers(t, { 'http://shop.test/pay/card': 'b/pay' }, 'once it is there');
  await rig.apply({ ...slice, endpoints: [] });
  await answers(t, { 'http://shop.test/pay/card': 503 }, 'with no endpoints');
  await rig.apply(await served('b/pay', 'b/new-pod'));
  await answers(t, { 'http://shop.test/pay/card': 'b/new-pod' }, 'with a new one');
  await rig.api('DELETE', '/api/v1/namespaces/b/services/pay');
  await answers(t, { 'http://shop.test/pay/card': 503 }, 'when the Service is deleted');
});

t.test('a Service that Traefik would pass over gives 503 too', async (t) => {
  const [external] = service('b/external', []);
  external.spec = { type: 'ExternalName', externalName: 'localhost', ports: [{ name: 'http', port: 80 }] };
  await rig.apply([external, service('edge/idle', [])[0]]);
  await create(fragment('b/external', [{ at: 'shop.test/external', to: 'external' }]));
  await create(fragment('edge/idle', [{ at: 'shop.test/idle', to: 'idle' }]));
  await answers(t, { 'http://shop.test/external': 503, 'http://shop.test/idle': 503 });
});

t.test("blocks close again when Braid's Services and slices are deleted", async (t) => {
  await rig.kubectl(['delete', 'services,endpointslices', '-n', 'edge', '-l', 'ingressbraid.io/output-of=web']);
  await answers(t, { 'http://shop.test/': 'a/web', 'http://shop.test/admin': 503, 'http://shop.test/idle': 503 });
});

t.test("another namespace's longer rule takes no request from a precise host or an exact path", async (t) => {
  const sharing = (object) => ({
    ...object,
    metadata: {
      ...object.metadata,
      annotations: { ...object.metadata.annotations, 'ingressbraid.io/share-with': '*' },
    },
  });
  await rig.apply(sharing(fragment('a/ranked', ['shop.k.test/'])));
  await rig.apply(sharing(fragment('b/ranked', ['*.k.test/a-long-path', { at: 'shop.k.test/up', pathType: 'Exact' }])));
  await answers(t, {
    'http://shop.k.test/a-long-path': 'a/web',
    'http://other.k.test/a-long-path': 'b/web',
    'http://shop.k.test/up': 'b/web',
  });
});

t.test('among overlapping routes, open and closed, Traefik picks the one that Braid ranks first', async (t) => {
  const hosts = ['a.r.test', 'a-much-longer-label-than-any.r.test', '*.r.test', '*.s.test', 'a.s.test'];
  const paths = ['/', '/a', '/a/b', '/a.b', '/a/b/c/d/e/f/g/h', '/a/*.png', '/a*', '/a+(b)'];
  const route = fc
    .record({
      host: fc.constantFrom(...hosts),
      path: fc.constantFrom(...paths),
      isExact: fc.boolean(),
      to: fc.constantFrom('web', 'other', 'missing'),
    })
    .map((each) => ({ ...each, isExact: each.isExact && !each.path.includes('*') }));
  const requests = ['/', '/a', '/a/', '/ab', '/axb', '/a.b', '/a/b', '/a/b/c/d/e/f/g/h', '/a/b.png', '/x/a', '/a+(b)'];
  for (const routes of fc.sample(fc.array(route, { minLength: 20, maxLength: 30 }), { seed: 14, numRuns: 4 })) {
    const model = world({ ingress: { namespace: 'edge', className: 'traefik' } });
    model.store(
      'a/mixed',
      routes.map(({ host, path, isExact, to }) => `${isExact ? '=' : ''}${host}${path} ${to}`),
    );
    const ranked = model.serve().definition.routes;
    const wanted = {};
    for (const host of hosts.map((each) => each.replace('*', 'any'))) {
      for (const path of requests) {
        const first = ranked.find(({ match }) => hostContains(match.host, host) && pathMatches(match.path, path));
        const to = first && backendsOf(first)[0].service;
        wanted[`http://${host}${path}`] = to === 'missing' ? 503 : to ? `a/${to}` : 404;
      }
    }
    const typeOf = ({ path, isExact }) =>
      isExact ? 'Exact' : path.includes('*') ? 'ImplementationSpecific' : 'Prefix';
    await rig.apply(
      fragment(
        'a/mixed',
        routes.map((each) => ({ at: each.host + each.path, pathType: typeOf(each), to: each.to })),
      ),
    );
    await answers(t, wanted);
  }
});

/** Writes a new self-signed certificate to a Secret of the team, and gives it. */
async function issue(team, names, name = 'tls') {
  const secret = certificateSecret(`${team}/${name}`, [names].flat());
  await rig.apply(secret);
  return { ca: atob(secret.data['tls.crt']) };
}

t.test("HTTPS uses each namespace's own certificate, and follows a renewal", async (t) => {
  const [first, other] = await Promise.all([issue('a', 'a.secure.test'), issue('b', 'b.secure.test')]);
  for (const team of ['a', 'b']) {
    const host = `${team}.secure.test`;
    await create(fragment(`${team}/secure`, [`${host}/`], [{ hosts: [host], secretName: 'tls' }]));
  }
  await create(fragment('b/guest', ['a.secure.test/guest']));
  const wanted = { 'https://a.secure.test/': 'a/web', 'https://a.secure.test/guest': 'b/web' };
  await answers(t, wanted, 'one certificate serves the whole host', first);
  await answers(t, { 'https://b.secure.test/': 'b/web' }, 'a Secret of the same name elsewhere', other);

  await answers(t, wanted, 'renewed', await issue('a', 'a.secure.test'));
  await t.rejects(traefik.get('https://a.secure.test/', first), { code: 'DEPTH_ZERO_SELF_SIGNED_CERT' });
  t.equal(await answerTo('https://b.secure.test/', other), 'b/web');
});

t.test("a certificate that also names another namespace's host is not served, and its fragment is told", async (t) => {
  const wildcard = await issue('a', '*.certs.test', 'wild');
  await create(fragment('a/certs', ['a.certs.test/'], [{ hosts: ['a.certs.test'], secretName: 'wild' }]));
  await answers(t, { 'https://a.certs.test/': 'a/web' }, 'at first', wildcard);

  await issue('b', ['b.certs.test', 'a.certs.test'], 'both');
  await create(fragment('b/certs', ['b.certs.test/'], [{ hosts: ['b.certs.test'], secretName: 'both' }]));
  await answers(t, { 'http://b.certs.test/': 'b/web', 'https://a.certs.test/': 'a/web' }, 'a keeps its own', wildcard);
  const problem = async () =>
    (await rig.api('GET', `${ingresses('b')}/certs`)).metadata.annotations?.['ingressbraid.io/problem'];
  t.match(await eventually(problem), /TlsConflict: .*also valid for a\.certs\.test/);

  await answers(t, { 'https://b.certs.test/': 'b/web' }, 'mended', await issue('b', 'b.certs.test', 'both'));
  t.equal(await answerTo('https://a.certs.test/', wildcard), 'a/web');
});

t.test("no request to one team fails while another's routes come and go", async (t) => {
  const [churn, slice] = await served('b/churn');
  await rig.apply([churn, slice]);
  const seen = new Set();
  const done = new AbortController();
  async function load() {
    while (!done.signal.aborted) {
      seen.add(await answerTo('http://shop.test/cart').catch((error) => error.message));
      await sleep(2);
    }
  }
  const loads = [load(), load()];
  try {
    for (let round = 0; round < 4; round++) {
      const routes = [`shop.test/round-${round}`, `round-${round}.test/`];
      const [shared, own] = routes.map((route) => `http://${route}`);
      await create(
        fragment(
          'b/churn',
          routes.map((at) => ({ at, to: 'churn' })),
        ),
      );
      await answers(t, { [shared]: 'b/churn', [own]: 'b/churn' }, 'they come');
      await rig.api('DELETE', `${ingresses('b')}/churn`);
      await answers(t, { [shared]: 'a/web', [own]: 404 }, 'they go');
    }
  } finally {
    done.abort();
    await Promise.all(loads);
  }
  t.strictSame([...seen], ['a/web']);
});

t.test("the rig's Traefik dials only loopback addresses", async (t) => {
  const [away, slice] = await served('b/away');
  // Not a loopback address, but were it dialled, it would reach this test's own server.
  await rig.apply([away, { ...slice, endpoints: [{ addresses: ['0.0.0.0'], conditions: { ready: true } }] }]);
  await create(fragment('b/away', [{ at: 'away.test/', to: 'away' }]));
  await answers(t, { 'http://away.test/': 502 });
});

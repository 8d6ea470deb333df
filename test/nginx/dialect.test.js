// What an ALB group with the dialect nginx makes of each annotation. test/e2e/nginx-oracle.test.js compares paths with nginx.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import t from 'tap';
import { HONOURED_NGINX_NAMES } from '../../src/annotations/nginx-dialect.ts';
import { entryOf } from '../../src/annotations/table.ts';
import { groupSchema } from '../../src/registry.ts';
import { backendsOf } from '../../src/routing/route.ts';
import { compiledRules } from '../aws/compiled.js';
import { fuzz } from '../fuzz/check.js';
import { anyIngresses } from './generated.js';
import { BOTH_LISTENERS, NGINX, nginxWorld } from './world.js';
import { inCheckout } from '../rig/checkout.js';
import { rewriteOf } from '../../src/sources/ingress/nginx/rewrite.ts';

const LBC = 'alb.ingress.kubernetes.io/';
const secure = (spec) => nginxWorld({ ...spec, alb: { listeners: BOTH_LISTENERS } });
const TLS = { tls: [{ hosts: ['a.test'], secretName: 'tls' }] };
const GUARD = { 'whitelist-source-range': '10.0.0.0/8' };
const INSIDE = { sourceIp: '10.1.1.1' };
const ruleCounts = (w) => compiledRules(w.serve().definition).map(({ rules }) => rules.length);
const settingsOf = (w, key) => backendsOf(w.cluster.fragment(key).routes[0])[0].settings;

t.test('an ordinary route takes one rule on each listener', async (t) => {
  const w = secure();
  w.apply('a/web', 'a.test/', {}, TLS);
  w.apply('b/api', 'b.test/api(/|$)(.*)', { 'rewrite-target': '/$2' });
  w.apply('b/web', 'b.test/');
  t.same(ruleCounts(w), [3, 3]);
  t.same(w.serve().status.capacity[0].used, 6);
  t.equal(w.ask('b.test/API/orders?x=1'), 'b/api b.test /orders?x=1');
});

t.test("TLS redirects its namespace's routes on the host, unless they opt out", async (t) => {
  const w = secure({ sharing: 'Route' });
  w.apply('a/other', 'a.test/other');
  w.apply('a/plain', 'a.test/plain', { 'ssl-redirect': 'false' });
  w.apply('a/acme', 'a.test/.well-known/acme-challenge');
  w.apply('b/guest', 'a.test/guest');
  w.apply('b/forced', 'b.test/', { 'force-ssl-redirect': 'true', 'ssl-redirect': 'false' });
  const answers = () =>
    ['other?q=1', 'plain', '.well-known/acme-challenge/x', 'guest'].map(
      (path) => w.ask(`a.test/${path}`).split(' ')[0],
    );
  t.same(answers(), ['a/other', 'a/plain', 'a/acme', 'b/guest']);
  w.apply('a/web', 'a.test/', {}, TLS);
  t.same(answers(), ['301', 'a/plain', 'a/acme', 'b/guest']);
  t.same([w.ask('a.test/other?q=1'), w.ask('b.test/x')], ['301 https://a.test/other?q=1', '301 https://b.test/x']);
  w.remove('a/web');
  t.equal(answers()[0], 'a/other');
  t.same(nginxWorld().apply('b/forced', 'b.test/', { 'force-ssl-redirect': 'true' }).codes, ['SettingConflict']);
});

t.test("a regular expression changes no other namespace's paths, and outranks none by its length", async (t) => {
  const w = nginxWorld({ sharing: 'Route' });
  w.apply('bank/web', 'a.test/bank');
  w.apply('evil/web', 'a.test/.*(padding-to-come-first)?', { 'use-regex': 'true' });
  w.apply('evil/more', 'a.test/b.*k/(padding-to-come-first)?', { 'use-regex': 'true' });
  t.same([w.ask('a.test/bank/x'), w.ask('a.test/BANK')], ['bank/web a.test /bank/x', 'evil/web a.test /BANK']);
});

t.test('conflicts, reservations, requirements and blocks hold in every case of letters', async (t) => {
  const REGEX = { 'use-regex': 'true' };
  const w = nginxWorld({
    sharing: 'Subtree',
    reservations: [{ host: 'r.test', path: '/Api', namespaces: ['api'] }],
    requirements: [{ host: 'q.test', path: '/admin', sources: ['10.0.0.0/8'] }],
    blocks: [{ path: '/metrics', status: 404 }],
  });
  w.apply('bank/web', 'a.test/Bank');
  t.same(w.apply('evil/web', 'a.test/bank/x', REGEX).codes, ['PathOverlap']);
  t.same(w.apply('evil/web', 'r.test/aPI/v1(/|$)(.*)', REGEX).codes, ['Reserved']);
  t.same(w.apply('api/web', 'r.test/Api(/|$)(.*)', REGEX).codes, []);
  t.same(w.apply('q/admin', 'q.test/ADMIN/(.*)', REGEX).codes, ['GuardRequired']);
  t.same(w.apply('q/web', ['q.test/a[a-z]+', 'q.test/metrics(.*)'], { 'rewrite-target': '/metrics' }).warned, [
    'PartlyClosed',
  ]);
  t.same(
    ['ADMIN/x', 'METRICS', 'about'].map((path) => w.ask(`q.test/${path}`)),
    ['403', '404', 'q/web q.test /metrics'],
  );
});

t.test('a guard that nginx tries first stays first, and is closed when it is not served', async (t) => {
  const w = nginxWorld();
  w.apply('a/app', 'a.test/app', { 'use-regex': 'true' });
  w.apply('a/admin', 'a.test/.+/admin', { 'use-regex': 'true', ...GUARD });
  t.same([w.ask('a.test/app/admin'), w.ask('a.test/app/admin', INSIDE)], ['403', 'a/admin a.test /app/admin']);
  w.forget();
  w.group('public', {
    dialect: 'nginx',
    enforcement: 'Evict',
    quota: { rulesPerNamespace: 1, capacity: { rules: 9 } },
  });
  t.same([w.ask('a.test/app/admin', INSIDE), w.ask('a.test/app/x')], ['403', 'a/app a.test /app/x']);

  const unrunnable = nginxWorld();
  unrunnable.apply('a/app', 'a.test/');
  unrunnable.store('a/admin', 'a.test/(?!public).*', { 'use-regex': 'true', ...GUARD });
  t.equal(unrunnable.ask('a.test/secret'), '503');
});

t.test('what an ALB cannot do is refused, with the key or the path and what to use', async (t) => {
  const cases = [
    ['a.test/(?!a).*', { 'use-regex': 'true' }, /lookaround/],
    ['a.test/(a)\\1', { 'use-regex': 'true' }, /backreference/],
    ['a.test/a++', { 'use-regex': 'true' }, /possessive/],
    ['a.test/a|/b', { 'use-regex': 'true' }, /Put the alternatives in a group/],
    ['a.test/(a', { 'use-regex': 'true' }, /never closed/],
    [`a.test/${'[ab]'.repeat(40)}`, { 'use-regex': 'true' }, /the limit is 128/],
    ['a.test/a', { 'rewrite-target': '/$uri' }, /rewrite-target.*nginx variable/],
    ['a.test/a', { 'rewrite-target': '/x?y=1' }, /rewrite-target.*does not take either/],
    ['a.test/(.*)', { 'rewrite-target': '$1' }, /start with a slash/],
    ['a.test/a/(.*)', { 'rewrite-target': 'https://b.test/$1' }, /no part of it/],
    ['a.test/a', { 'rewrite-target': '/', 'x-forwarded-prefix': '/a' }, /x-forwarded-prefix.*have the backend/],
    ['a.test/', { 'permanent-redirect': 'https://b.test/#{host}' }, /permanent-redirect.*no #/],
    ['a.test/', { 'permanent-redirect': 'http://b.test/' }, /cannot redirect to HTTP/],
    ['a.test/', { 'app-root': 'home' }, /app-root/],
    ['a.test/', { 'server-alias': '~^www' }, /server-alias/],
    ['a.test/', { 'upstream-vhost': '$service_name' }, /upstream-vhost/],
    ['a.test/', { 'backend-protocol': 'FCGI' }, /backend-protocol.*only HTTP, HTTPS/],
    ['a.test/', { 'whitelist-source-range': 'office' }, /^nginx.*whitelist-source-range is malformed/],
    ['a.test/', { 'denylist-source-range': '' }, /denylist-source-range is malformed/],
    ['a.test/', { canary: 'true', 'canary-by-header': 'x', 'canary-by-header-pattern': '(?=a)' }, /lookaround/],
    ['a.test/', { 'auth-url': 'https://sso.test' }, /auth-url.*auth-type/],
    ['a.test/', { 'configuration-snippet': 'deny all;' }, /configuration-snippet/],
    ['a.test/', { 'ingress.kubernetes.io/auth-url': 'https://sso.test' }, /auth-url/],
    ['a.test/', { 'enable-cors': 'true' }, /enable-cors/],
  ];
  for (const [path, keys, told] of cases) t.match(secure().apply('a/web', path, keys).problems[0]?.message, told);
});

t.test('an Ingress with too many regular expressions is refused, and closed if it is stored', async (t) => {
  const w = nginxWorld();
  const many = [
    'a/admin',
    Array.from({ length: 200 }, (_, n) => `a.test/admin${n}/${'x?'.repeat(50)}`),
    { 'use-regex': 'true' },
  ];
  w.apply('a/web', 'a.test/');
  t.match(w.apply(...many).problems, [{ message: /more than 16384 characters together/ }]);
  w.store(...many);
  t.same([w.ask('a.test/ADMIN7/'), w.ask('a.test/')], ['503', 'a/web a.test /']);
});

t.test("a namespace's own regular expression never puts its route behind another namespace's", async (t) => {
  const w = nginxWorld({ sharing: 'Route' });
  w.apply('bank/web', 'a.test/app/bank', GUARD);
  w.apply('evil/web', 'a.test/app');
  const assets = ['bank/assets', 'a.test/.*\\.(js|css|png)$'];
  w.apply(...assets, { 'use-regex': 'true' });
  t.same([w.ask('a.test/app/bank/x'), w.ask('a.test/app/bank/x', INSIDE)], ['403', 'bank/web a.test /app/bank/x']);
  w.apply(...assets, { 'use-regex': 'true', 'whitelist-source-range': '10.2.0.0/16' });
  t.equal(w.ask('a.test/app/bank/x.js', INSIDE), '503');
  t.same(new Set(w.serve().told['bank/web']), new Set(['ClosedForGuard']));
});

for (const sharing of ['Route', 'Subtree']) {
  t.test(`a new route cannot make another namespace's answer 503, with sharing ${sharing}`, async (t) => {
    const w = nginxWorld({ sharing });
    const shared = { 'ingressbraid.io/share-with': '*' };
    w.apply('bank/web', 'a.test/app/bank', shared);
    w.apply('bank/assets', 'a.test/.*\\.(js|css|png)$', { 'use-regex': 'true', ...GUARD, ...shared });
    const answers = () => [w.ask('a.test/app/bank/x'), w.ask('a.test/app/bank/x.js')];
    const before = ['bank/web a.test /app/bank/x', '403'];
    t.same(answers(), before);

    const wider = ['shop/web', 'a.test/app', shared];
    t.match(w.apply(...wider), {
      allowed: false,
      problems: [{ code: 'PathOverlap', message: /would come between .* of Ingress bank\/web and the guarded/ }],
      holders: ['bank/web'],
    });
    t.ok(w.apply('shop/web', 'a.test/shop', shared).allowed, 'a path beside it is admitted');
    t.same(answers(), before);
    w.store(...wider);
    t.equal(w.ask('a.test/app/bank/x.js'), '503', 'one that was stored without a review bypasses no guard');
  });
}

t.test("an edit stays served beside another namespace's route that answers 503 already", async (t) => {
  const w = nginxWorld({ sharing: 'Route' });
  w.apply('shop/web', 'a.test/app');
  w.serve();
  w.apply('evil/web', 'a.test/app/x');
  w.apply('evil/assets', 'a.test/.*\\.(js|css|png)$', { 'use-regex': 'true', ...GUARD });
  t.equal(w.ask('a.test/app/x'), '503');
  t.ok(w.apply('shop/web', 'a.test/app', { 'use-regex': 'true' }).allowed);
  t.equal(w.ask('a.test/app/cart'), 'shop/web a.test /app/cart');
});

t.test("a neighbour's many guarded expressions do not make paths behind them too costly to review", async (t) => {
  const w = nginxWorld({ sharing: 'Route' });
  const pad = 'a'.repeat(40);
  for (let at = 0; at < 95; at++)
    w.apply(`evil/g${at}`, `a.test/e/.*${pad}${at}.*${pad}b${at}$`, { 'use-regex': 'true', ...GUARD });
  const paths = Array.from({ length: 50 }, (_, at) => `a.test/.*p${at}$`);
  const { problems } = w.apply('shop/web', paths, { 'use-regex': 'true' });
  t.notMatch(JSON.stringify(problems), /too much work/);
});

t.test(
  "a guard on a whole host closes its namespace's routes there, and keeps their class from changing",
  async (t) => {
    const w = nginxWorld({ shadowClass: 'nginx', default: true });
    const old = { ingressClassName: 'nginx' };
    w.apply('a/web', 'a.test/', {}, old);
    w.apply('a/metrics', 'a.test/metrics', { 'server-snippet': 'location /secret { deny all; }' }, old);
    w.apply('a/acme', 'a.test/.well-known/acme-challenge/x', {}, old);
    t.same([w.ask('a.test/secret'), w.ask('a.test/.well-known/acme-challenge/x')], ['503', '503']);
    t.match(w.apply('a/web', 'a.test/').problems, [{ message: /a\/metrics guards all of a.test/ }]);
    w.remove('a/metrics');
    t.same([w.ask('a.test/secret'), w.apply('a/web', 'a.test/').codes], ['a/web a.test /secret', []]);
  },
);

t.test(
  'listen-ports keeps the redirect, a challenge path its allow-list, and a missing group the rest of the target',
  async (t) => {
    const w = secure();
    w.apply('a/web', 'a.test/', {
      'force-ssl-redirect': 'true',
      [`${LBC}listen-ports`]: '[{"HTTP":80},{"HTTPS":443}]',
    });
    const token = '/.well-known/acme-challenge/';
    w.apply('b/web', [`=b.test${token}own`, `=b.test${token}issued cm-acme-http-solver-x`], GUARD);
    t.same(
      ['a.test/', `b.test${token}own`, `b.test${token}issued`].map((url) => w.ask(url).slice(0, 3)),
      ['301', '403', 'b/c'],
    );
    t.equal(rewriteOf('/a/(.*)', '/$1$5x').transform.replace, '/${1}x$2');
  },
);

t.test('a stored Ingress whose guard or protocol is not understood answers 503', async (t) => {
  for (const keys of [
    { 'whitelist-source-range': 'x' },
    { 'denylist-source-range': 'x' },
    { 'auth-url': 'x' },
    { 'backend-protocol': 'FCGI' },
  ]) {
    const w = nginxWorld();
    w.apply('a/web', 'a.test/');
    w.store('a/admin', 'a.test/admin', keys);
    t.equal(w.ask('a.test/admin'), '503', JSON.stringify(keys));
  }
});

t.test('lists of clients, under both prefixes', async (t) => {
  const w = nginxWorld();
  const keys = {
    'ingress.kubernetes.io/whitelist-source-range': '10.0.0.0/8,\n 192.0.2.7',
    'denylist-source-range': '10.9.0.0/16',
  };
  t.same(w.apply('a/web', 'a.test/', keys).warnings, []);
  t.same(
    ['10.1.1.1', '192.0.2.7', '10.9.1.1', '192.0.2.8'].map((sourceIp) => w.ask('a.test/', { sourceIp })[0]),
    ['a', 'a', '4', '4'],
  );
  t.same(w.apply('a/web', 'a.test/', { ...keys, 'denylist-source-range': '10.9.9.0/24' }).warned, ['GuardRemoved']);
  w.apply('a/web', 'a.test/', { ...GUARD, 'allowlist-source-range': '192.0.2.7' });
  t.equal(w.ask('a.test/', INSIDE), '403', 'allowlist wins over its alias');
});

t.test('backends: protocol, affinity and a health check that any answer passes', async (t) => {
  const w = secure();
  w.apply('a/web', 'a.test/', { affinity: 'cookie', 'session-cookie-max-age': '600', 'backend-protocol': 'https' });
  t.match(settingsOf(w, 'a/web'), {
    protocol: 'HTTPS',
    healthCheck: { protocol: 'HTTPS', successCodes: '200-499' },
    attributes: { 'stickiness.enabled': 'true', 'stickiness.lb_cookie.duration_seconds': '600' },
  });
  w.apply('b/rpc', 'b.test/', { 'backend-protocol': 'GRPC', 'load-balance': 'ewma' });
  t.match(settingsOf(w, 'b/rpc'), {
    protocolVersion: 'GRPC',
    healthCheck: { successCodes: '0-99' },
    attributes: { 'load_balancing.algorithm.type': 'least_outstanding_requests' },
  });
  w.apply('c/web', 'c.test/', {
    'backend-protocol': 'HTTPS',
    [`${LBC}backend-protocol`]: 'HTTP',
    [`${LBC}success-codes`]: '204',
  });
  t.match(
    settingsOf(w, 'c/web'),
    { protocol: 'HTTP', healthCheck: { successCodes: /^204$/ } },
    "the AWS controller's keys win",
  );
});

t.test('what only comes close is said once, and tuning is warned of', async (t) => {
  const keys = {
    'permanent-redirect': 'https://b.test',
    'permanent-redirect-code': '308',
    'proxy-body-size': '8m',
    'proxy-read-timeout': '600',
  };
  const w = secure();
  t.same(w.apply('a/web', ['a.test/a', 'a.test/b'], keys).warned.toSorted(), [
    'Approximated',
    'Approximated',
    'IgnoredAnnotation',
  ]);
  t.equal(w.ask('a.test/a/x?q=1'), '301 https://b.test/');
});

const CANARY = { canary: 'true', 'canary-weight': '20' };

t.test(
  'a canary joins its main route in either order, under its guards and its rewrite, and leaves no trace',
  async (t) => {
    const main = ['a/web', 'a.test/api(/|$)(.*)', { 'rewrite-target': '/$2', ...GUARD }];
    const canary = [
      'a/new',
      'a.test/api(/|$)(.*)',
      { ...CANARY, 'canary-by-header': 'x-canary', 'canary-by-cookie': 'beta' },
    ];
    for (const order of [
      [main, canary],
      [canary, main],
    ]) {
      const w = nginxWorld({ quota: { rulesPerNamespace: 1, capacity: { rules: 20 } } });
      t.same(
        order.flatMap((each) => w.apply(...each)).flatMap(({ codes, warned }) => [...codes, ...warned]),
        [],
      );
      const ask = (headers) => w.ask('a.test/api/x', { ...INSIDE, headers }).replace(' a.test /x', '');
      const both = 'a/new*20+a/web*80';
      t.same([{}, { 'x-canary': 'always' }, { 'x-canary': 'never' }, { 'x-canary': 'maybe' }].map(ask), [
        both,
        'a/new',
        'a/web',
        both,
      ]);
      t.same(
        ['beta=always', 'a=1; beta=never; b=2', 'xbeta=always', 'beta=always2'].map((cookie) => ask({ cookie })),
        ['a/new', 'a/web', both, both],
      );
      t.equal(ask({ 'x-canary': 'never', cookie: 'beta=always' }), 'a/web');
      t.equal(w.ask('a.test/api/x', { headers: { 'x-canary': 'always' } }), '403');
      t.same(
        w.serve().fragments.map(({ state }) => state),
        ['Served', 'Served'],
      );
      w.remove('a/new');
      t.same([ask({ 'x-canary': 'always' }), ruleCounts(w)], ['a/web', [2]]);
    }
  },
);

t.test("Flagger's and Argo Rollouts' steps", async (t) => {
  const w = secure();
  const own = { 'proxy-body-size': '1m' };
  w.apply('a/web', 'a.test/', own, TLS);
  const step = (keys, headers) => {
    t.same(w.apply('a/web-canary', 'a.test/', { ...own, canary: 'true', ...keys }, TLS).codes, []);
    return w.ask('https://a.test/', { headers }).split(' ')[0];
  };
  t.equal(step({ 'canary-weight': '0' }), 'a/web*100+a/web-canary*0');
  t.equal(step({ 'canary-weight': '100' }), 'a/web*0+a/web-canary*100');
  t.equal(step({ 'canary-weight': '5', 'canary-weight-total': '1000' }), 'a/web*199+a/web-canary*1');
  t.equal(step({ 'canary-weight': '1', 'canary-weight-total': '100000' }), 'a/web*999+a/web-canary*1');
  t.equal(
    step({ 'canary-by-header': 'x-user', 'canary-by-header-value': 'in*' }, { 'x-user': 'insider' }),
    'a/web*100+a/web-canary*0',
  );
  t.equal(
    step(
      { 'canary-by-header': 'user-agent', 'canary-by-header-pattern': 'Fire(fox)?|Edge' },
      { 'user-agent': 'x Firefox/1' },
    ),
    'a/web-canary',
  );
});

t.test(
  "a canary alone serves nothing, and can have neither another namespace's route nor its certificate",
  async (t) => {
    const w = nginxWorld({ sharing: 'Subtree' });
    w.apply('a/new', 'b.test/', CANARY);
    t.same([w.ask('b.test/'), w.serve().fragments[0].state], ['404', 'Standby']);
    w.apply('bank/web', 'a.test/');
    t.same(w.apply('evil/new', 'a.test/', CANARY).codes, ['RouteTaken']);
    t.same(w.apply('evil/new', 'a.test/x', CANARY).codes, []);
    t.same(w.apply('evil/new', 'a.test/x').codes, ['PathOverlap']);
    t.same(w.apply('evil/solver', '=a.test/.well-known/acme-challenge/t').codes, ['PathOverlap']);
  },
);

t.test('an alias and a twin are claims on their hosts', async (t) => {
  const w = nginxWorld();
  w.apply('bank/web', 'www.a.test/');
  t.same(w.apply('evil/web', 'e.test/', { 'server-alias': 'www.a.test' }).codes, ['RouteTaken']);
  t.same(w.apply('evil/web', 'a.test/', { 'from-to-www-redirect': 'true' }).codes, ['RouteTaken']);
});

t.test('a default group shadows the whole class, and keeps an Ingress whose class then changes', async (t) => {
  const w = nginxWorld({ shadowClass: 'nginx', default: true });
  t.match(w.apply('a/web', 'a.test/', {}, { ingressClassName: 'nginx' }), { shadowed: true, group: 'public' });
  t.equal(w.ask('a.test/'), 'a/web a.test /');
  t.match(w.apply('a/web', 'a.test/'), { allowed: true, group: 'public' });
  t.equal(
    nginxWorld({ shadowClass: 'nginx' }).apply('a/web', 'a.test/', {}, { ingressClassName: 'nginx' }).group,
    undefined,
  );
});

t.test('the dialect is for an ALB that is not shared', async (t) => {
  const isValid = (spec) => groupSchema.safeParse({ metadata: { name: 'g' }, spec }).success;
  const shared = { name: 'both', shared: {} };
  t.same(
    [
      { dialect: 'alb', alb: shared },
      { dialect: 'nginx', alb: shared },
      { dialect: 'traefik', alb: {} },
    ].map(isValid),
    [true, false, false],
  );
  const manual = readFileSync(inCheckout('docs/nginx.md'), 'utf8');
  t.same(
    HONOURED_NGINX_NAMES.filter((name) => !manual.includes(`\`${name}\``)),
    [],
    'the manual has every key',
  );
  t.same(
    HONOURED_NGINX_NAMES.filter((name) => !entryOf(NGINX + name, 'x')),
    [],
    'the annotation table has every key',
  );
});

t.test('the rules are the same in whatever order the Ingresses and the group arrive', (t) =>
  fuzz(
    t,
    150,
    fc.property(anyIngresses, (ingresses) => {
      const [forwards, backwards, groupLast] = [nginxWorld(), nginxWorld(), nginxWorld()];
      const objects = ingresses
        .filter((each) => forwards.applyObject(each).allowed)
        .map(({ metadata }) => forwards.cluster.object(`team/${metadata.name}`));
      groupLast.cluster.setGroup('public', undefined);
      for (const { cluster } of [backwards, groupLast])
        for (const object of objects.toReversed()) cluster.setObject(`team/${object.metadata.name}`, object);
      groupLast.cluster.setGroup('public', forwards.cluster.group('public'));
      const rulesOf = (w) => JSON.stringify(compiledRules(w.serve().definition));
      return new Set([forwards, backwards, groupLast].map(rulesOf)).size === 1;
    }),
  ),
);

t.test('no path or target makes reading throw', (t) => {
  const text = fc.string({ unit: fc.constantFrom(...'ab/.*+?()[]{}|^$\\-1,:<=!é'.split('')), maxLength: 12 });
  return fuzz(
    t,
    1500,
    fc.property(text, text, (path, target) => {
      const w = nginxWorld();
      w.store('a/web', `a.test/${path}`, { 'rewrite-target': `/${target}`, 'use-regex': 'true' });
      return typeof w.ask('a.test/ab/a?b') === 'string';
    }),
  );
});

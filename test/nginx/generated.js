// Ingresses for ingress-nginx and requests for them, from a seed.
import fc from 'fast-check';
import { backend } from '../core/world.js';
import { nginxIngress } from './world.js';

const HOSTS = ['a.test', 'a.test', 'a.test', 'b.test', '*.w.test', 'x.w.test', 'www.a.test', ''];
const PLAIN = ['/', '/a', '/a/', '/a/b', '/ab', '/B', '/a.b', '/a/b/', '/b/a/b'];
const PIECES = String.raw`a b A / / . \. - [ab] [^/]+ [a-z]{2} \d+ \w* b? .* .+ /?
  (.*) (.+) (/|$) ($|/) (a|b) (/.*)? (?:a|ab) ([^/]*) (.*?) (/.*|$) (\D) (b|1)+`.split(/\s+/);
const COMMON = ['/a(/|$)(.*)', '/(.*)', '/?(.*)', '/a/?(.*)', '/a/(.*)', '/a(/.*)', '/.+/b', '/a$', '/a/b(/|$)(.*)'];
const TARGETS = [
  '/',
  '/$1',
  '/$2',
  '/x/$1',
  '/$2/$1',
  '/v$1x',
  '$1',
  '/x$1$2',
  '/a',
  'https://to.test/p/$1',
  'http://to.test',
];

const regex = fc.oneof(
  fc.constantFrom(...COMMON),
  fc
    .tuple(fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 4 }), fc.constantFrom('', '', '', '$'))
    .map(([pieces, end]) => `/${pieces.join('')}${end}`),
);
const plainPath = fc.tuple(fc.constantFrom('', '', '='), fc.constantFrom(...PLAIN));
const routesOf = (path) =>
  fc.array(
    fc.tuple(fc.constantFrom(...HOSTS), path).map(([host, [type, text]]) => type + host + text),
    { minLength: 1, maxLength: 3 },
  );
const rarely = (name, ...values) =>
  fc.oneof(
    { weight: 6, arbitrary: fc.constant({}) },
    { weight: 1, arbitrary: fc.constantFrom(...values).map((value) => ({ [name]: value })) },
  );

const withRegexes = fc.tuple(
  routesOf(
    fc.oneof(
      plainPath,
      regex.map((text) => ['', text]),
      regex.map((text) => ['', text]),
    ),
  ),
  fc.oneof(
    fc.constant({ 'use-regex': 'true' }),
    fc.constantFrom(...TARGETS).map((target) => ({ 'rewrite-target': target })),
  ),
);
const otherKeys = fc.tuple(
  rarely('whitelist-source-range', '127.0.0.2', '127.0.0.2/31, 10.0.0.0/8'),
  rarely('denylist-source-range', '127.0.0.3/32'),
  rarely('server-alias', 'c.test', 'b.test, c.test'),
  rarely('from-to-www-redirect', 'true'),
  rarely('upstream-vhost', 'inner.test'),
  fc.oneof(
    rarely('permanent-redirect', 'https://to.test/', 'http://to.test:8080/p?q=2', 'https://to.test$request_uri'),
    rarely('temporal-redirect', 'https://to.test/t'),
  ),
);

/** ingress-nginx's own webhook refuses a host and path that is there already. */
function withoutRepeats(all) {
  const seen = new Set();
  const isNew = (route) => seen.size < seen.add(route.replace(/^=/, '')).size;
  return all
    .map(([[routes, ofPaths], keys]) => [routes.filter(isNew), ofPaths, keys])
    .filter(([routes]) => routes.length > 0);
}

/** Several Ingresses of one namespace, oldest first. Only the oldest has what nginx takes from one Ingress of a host. */
export const anyIngresses = fc
  .tuple(
    fc.array(fc.tuple(fc.oneof(fc.tuple(routesOf(plainPath), fc.constant({})), withRegexes), otherKeys), {
      minLength: 1,
      maxLength: 4,
    }),
    rarely('app-root', '/home'),
    fc.nat(5),
  )
  .map(([all, appRoot, dice]) =>
    withoutRepeats(all).map(([routes, ofPaths, keys], at) => {
      const named = routes.map((route, index) => `${route} s${at}${index}`);
      const spec = at === 0 && dice === 0 ? { defaultBackend: backend('default') } : {};
      return nginxIngress(`team/i${at}`, named, Object.assign({}, ofPaths, ...keys, at === 0 && appRoot), spec);
    }),
  );

const segment = fc.constantFrom('a', 'a', 'b', 'b', 'A', 'B', 'ab', 'a.b', 'aXb', '12', 'b1', 'a-b');
export const anyRequest = fc.record({
  host: fc.constantFrom(
    'a.test',
    'a.test',
    'a.test',
    'b.test',
    'c.test',
    'x.w.test',
    'y.w.test',
    'z.y.w.test',
    'www.a.test',
    'www.b.test',
  ),
  path: fc
    .tuple(
      fc.array(segment, { maxLength: 3 }),
      fc.constantFrom('', '', '/'),
      fc.constantFrom('', '', '?q=1', '?to=/a/b&x=?'),
    )
    .map(([segments, slash, query]) => `/${segments.join('/')}${segments.length > 0 ? slash : ''}${query}`),
  sourceIp: fc.constantFrom('127.0.0.1', '127.0.0.2', '127.0.0.3'),
});

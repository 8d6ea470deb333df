import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { globsOverlap } from '../../src/routing/glob.ts';
import { matchesOverlap, matchKey } from '../../src/routing/match.ts';
import { pathContains, pathMatches, pathsUnder, prefixPath } from '../../src/routing/path.ts';
import { compareMatches, compareRoutes } from '../../src/routing/precedence.ts';
import { claim, holds, matchOf, reference, REQUEST_HOSTS, REQUEST_PATHS, written, writtenPath } from './arbitraries.js';

const pathsOf = (route) => new Set(REQUEST_PATHS.filter(reference({ host: '', ...route }).path));
const hostsOf = (route) => new Set(REQUEST_HOSTS.filter(reference(route).host));
const share = (a, b) => [...a].some((each) => b.has(each));
const within = (a, b) => [...a].every((each) => b.has(each));

t.test('a path matches just the requests that the specification says', (t) =>
  holds(
    t,
    fc.property(writtenPath, (route) => {
      const { path } = matchOf({ host: '', ...route });
      assert.deepEqual(new Set(REQUEST_PATHS.filter((asked) => pathMatches(path, asked))), pathsOf(route));
    }),
    200,
  ),
);

t.test('the part of a path under a prefix has just the requests that match both', (t) =>
  holds(
    t,
    fc.property(writtenPath, fc.constantFrom(...REQUEST_PATHS.filter((each) => each.length < 5)), (route, under) => {
      const { path } = matchOf({ host: '', ...route });
      const prefix = prefixPath(under);
      const parts = pathsUnder(prefix, path);
      assert.deepEqual(
        REQUEST_PATHS.filter((asked) => parts.some((part) => pathMatches(part, asked))),
        REQUEST_PATHS.filter((asked) => pathMatches(path, asked) && pathMatches(prefix, asked)),
      );
    }),
  ),
);

t.test('two routes overlap just when some request matches both', (t) =>
  holds(
    t,
    fc.property(written, written, (a, b) => {
      assert.equal(
        matchesOverlap(matchOf(a), matchOf(b)),
        share(hostsOf(a), hostsOf(b)) && share(pathsOf(a), pathsOf(b)),
      );
    }),
    1500,
  ),
);

t.test('a path is said to contain another only if it does, and always if it is a prefix that does', (t) =>
  holds(
    t,
    fc.property(writtenPath, writtenPath, (outer, inner) => {
      const said = pathContains(matchOf(outer).path, matchOf(inner).path);
      const does = within(pathsOf(inner), pathsOf(outer));
      assert.ok(outer.pathType === 'Prefix' ? said === does : !said || does);
    }),
    1000,
  ),
);

t.test('a route is never hidden by a wider one', (t) =>
  holds(
    t,
    fc.property(written, written, (a, b) => {
      fc.pre(![a, b].some((route) => matchOf(route).path.kind === 'glob'));
      if (!within(hostsOf(a), hostsOf(b)) || !within(pathsOf(a), pathsOf(b))) return;
      assert.ok(compareMatches(matchOf(a), matchOf(b)) < 0 || matchKey(matchOf(a)) === matchKey(matchOf(b)));
    }),
    1500,
  ),
);

t.test('the first route in precedence order is the one that the specification picks', (t) => {
  const plain = written.filter(({ pathType }) => pathType !== 'ImplementationSpecific');
  const score = ({ host, pathType, path }) =>
    (host === '' ? 0 : host[0] === '*' ? 100 : 200) + (pathType === 'Exact' ? 50 : path.replace(/\/+$/, '').length);
  const request = fc.tuple(fc.constantFrom(...REQUEST_HOSTS), fc.constantFrom(...REQUEST_PATHS.slice(0, 121)));
  holds(
    t,
    fc.property(fc.array(plain, { minLength: 5, maxLength: 25 }), request, (routes, [host, path]) => {
      const matching = (route) => reference(route).host(host) && reference(route).path(path);
      const first = routes.toSorted((a, b) => compareMatches(matchOf(a), matchOf(b))).find(matching);
      assert.equal(first ? score(first) : -Infinity, Math.max(...routes.filter(matching).map(score)));
    }),
  );
});

t.test('the order of routes does not depend on the order in which they came', (t) => {
  const route = fc.tuple(claim, fc.nat(1), fc.nat(2)).map(([each, order, position]) => ({ ...each, order, position }));
  holds(
    t,
    fc.property(fc.uniqueArray(route, { selector: ({ key }) => key, minLength: 3, maxLength: 20 }), (routes) => {
      assert.deepEqual(routes.toSorted(compareRoutes), routes.toReversed().toSorted(compareRoutes));
    }),
  );
});

t.test('every pair of short globs overlaps just when some text matches both', async (t) => {
  const globs = ['/'];
  for (let at = 0; globs[at].length < 4; at++) globs.push(...['a', 'b', '*', '?'].map((char) => globs[at] + char));
  const texts = new Map(globs.map((path) => [path, pathsOf({ pathType: 'ImplementationSpecific', path })]));
  const wrong = globs.flatMap((a) => globs.filter((b) => globsOverlap(a, b) !== share(texts.get(a), texts.get(b))));
  t.strictSame(wrong, []);
});

t.test('precedence within a host', async (t) => {
  const glob = 'ImplementationSpecific';
  const order = [
    ['Exact', '/a'],
    [glob, '/api/*'],
    ['Prefix', '/api'],
    [glob, '/api*.json'],
    [glob, '/api*'],
    [glob, '/*.jpg'],
    ['Prefix', '/'],
  ];
  const matches = order.map(([pathType, path]) => matchOf({ host: 'x.com', pathType, path }));
  t.strictSame(matches.toReversed().toSorted(compareMatches), matches);
  const [first] = matches;
  t.ok(
    compareMatches({ ...first, conditions: [{ kind: 'method', values: ['GET'] }] }, first) < 0,
    'more conditions first',
  );
});

t.test('every spelling of the catch-all is one match', async (t) => {
  const spellings = [
    ['Prefix', '/'],
    ['ImplementationSpecific', '/*'],
    ['ImplementationSpecific', ''],
  ];
  t.equal(new Set(spellings.map(([pathType, path]) => matchKey(matchOf({ host: '', pathType, path })))).size, 1);
});

t.test('globs that would make a backtracking matcher explode are decided', async (t) => {
  t.notOk(globsOverlap(`/${'a*'.repeat(200)}b`, `/${'a'.repeat(1000)}`));
  t.ok(globsOverlap(`/${'a*'.repeat(200)}`, `/${'*b'.repeat(200)}`));
});

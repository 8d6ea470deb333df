// Reservations by `{namespace}` and by label.
import fc from 'fast-check';
import t from 'tap';
import { Reservations } from '../../src/core/reservations.ts';
import { prefixPath } from '../../src/routing/path.ts';
import { scaled } from '../fuzz/check.js';
import { world } from './world.js';

const matchOf = (host, path) => ({ host, path: prefixPath(path), conditions: [] });

t.test('a reservation with {namespace} gives a namespace just what one spelt out for it would', async (t) => {
  const NAMES = ['one', 'two', 'three'];
  const template = fc.constantFrom(
    { host: '{namespace}.x.io', path: '/' },
    { host: 'app-{namespace}.x.io', path: '/api' },
    { host: '*.{namespace}.x.io', path: '/' },
    { host: '**.{namespace}.x.io', path: '/api' },
    { host: 'api.{namespace}-dev.x.io', path: '/' },
    { host: 'x.io', path: '/{namespace}' },
    { host: '*.x.io', path: '/api/v-{namespace}/in' },
  );
  const name = fc.constantFrom(...NAMES);
  const host = fc
    .tuple(fc.constantFrom('N', 'app-N', 'a.N', 'a.b.N', '*.N', 'api.N-dev'), name)
    .map(([form, each]) => `${form.replace('N', each)}.x.io`);
  const path = fc
    .tuple(fc.constantFrom('/N', '/N/a', '/api/v-N/in/a', '/api/v-N/in'), name)
    .map(([form, each]) => form.replace('N', each));
  let refused = 0;
  const property = fc.property(template, fc.oneof(host, fc.constant('x.io')), path, name, (entry, ...rest) => {
    const [askedHost, askedPath, namespace] = rest;
    const spell = (text, each) => text.replace('{namespace}', each);
    const spelledOut = NAMES.map((each) => ({
      host: spell(entry.host, each),
      path: spell(entry.path, each),
      namespaces: [each],
    }));
    const match = matchOf(askedHost, askedPath);
    const isBlocked = (written) => new Reservations(written).blocking(match, namespace) !== undefined;
    const byTemplate = isBlocked([{ ...entry, namespaces: ['*'] }]);
    refused += Number(byTemplate);
    // `{namespace}` also covers the labels and segments that are no namespace's name.
    const isNobodys =
      byTemplate &&
      !NAMES.includes(new Reservations([{ ...entry, namespaces: ['*'] }]).blocking(match, namespace).filledIn[0]);
    return isNobodys || byTemplate === isBlocked(spelledOut);
  });
  fc.assert(property, { seed: 16, numRuns: scaled(2000) });
  t.ok(refused > scaled(100), `${refused} were refused`);
});

t.test("a reservation by label follows the namespace's labels", async (t) => {
  const w = world({ reservations: [{ host: 'pay.io', namespaceSelector: { matchLabels: { team: 'pay' } } }] });
  w.namespace('a', { team: 'shop' });
  t.strictSame(w.apply('a/web', 'pay.io/').codes, ['Reserved']);
  t.strictSame(w.serve().status.unusedReservations, ['pay.io/']);
  t.strictSame(w.namespace('a', { team: 'pay' }), ['public']);
  t.strictSame(w.apply('a/web', 'pay.io/').codes, []);
  t.equal(w.serve().status.unusedReservations, undefined);
  w.namespace('a', {});
  w.namespace('b', { team: 'pay' });
  t.strictSame(w.serve().told, { 'a/web': ['Reserved'] });
  t.strictSame(w.apply('b/web', 'pay.io/').codes, [], 'the flagged route holds nothing');
});

t.test('the status lists the reservations that name no existing namespace', async (t) => {
  const reservations = [
    { host: 'a.io', namespaces: ['gone', 'shop'] },
    { host: 'b.io', path: '/b', namespaces: ['gone'] },
    { host: 'c.io', namespaces: ['pr-*'] },
    { host: 'nobody.io', namespaces: [] },
  ];
  const w = world({ reservations });
  w.namespace('shop');
  t.strictSame(w.serve().status.unusedReservations, ['b.io/b', 'c.io/']);
  t.strictSame(w.namespace('pr-1'), ['public']);
  t.strictSame(w.serve().status.unusedReservations, ['b.io/b']);
});

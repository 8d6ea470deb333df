// No request gets past a guard by how it spells its host, under any reading of what AWS leaves unsaid.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { groupSchema } from '../../../src/registry.ts';
import { hostInAnySpelling, hostOfRegex } from '../../../src/targets/alb/rules/conditions.ts';
import { compiledBalancer } from '../../aws/compiled.js';
import { ALL_READINGS, evaluate } from '../../aws/evaluate.js';
import { scaled } from '../../fuzz/check.js';
import { definitionOf, route } from './definitions.js';

const LONG = 'a-rather-long-name-of-a-service.x.com';
const OFFICE = { allowedCidrs: ['10.0.0.0/8'], isGuarded: true };
const INSIDER = '10.1.1.1';

const groupWith = (spec, shared) =>
  groupSchema.parse({ metadata: { name: 'g' }, spec: { ...spec, alb: shared ? { name: 'g', shared: {} } : {} } });
const spellingsOf = (host) =>
  [host, host.replace(/^./, (first) => first.toUpperCase()), ...(host === LONG ? [] : [host.toUpperCase()])].flatMap(
    (each) => [each, `${each}:80`],
  );

const anyRoute = fc
  .tuple(fc.constantFrom('a.x.com', LONG, '*.x.com', ''), fc.constantFrom('/', '/admin'), fc.boolean())
  .map(([host, path, isGuarded]) => route(host, path, 'web', isGuarded ? OFFICE : {}));
const anyBlocks = fc.subarray([
  { host: 'a.x.com', path: '/metrics' },
  { host: '*.x.com', path: '/debug' },
]);

t.test('a request that a guard or a block turns away is not forwarded in another spelling', async (t) => {
  let refused = 0;
  const property = fc.property(
    fc.array(anyRoute, { minLength: 2, maxLength: 5 }),
    anyBlocks,
    fc.boolean(),
    (routes, blocks, shared) => {
      const balancer = compiledBalancer(definitionOf(groupWith({ blocks }, shared), routes));
      for (const host of ['a.x.com', 'b.x.com', LONG]) {
        for (const path of ['/', '/admin/x', '/%61dmin', '/metrics', '/debug']) {
          const { type, rule } = evaluate(balancer, { host, path });
          if (type === 'forward' || !rule) continue;
          refused++;
          for (const readings of ALL_READINGS) {
            for (const spelling of spellingsOf(host)) {
              assert.notEqual(
                evaluate(balancer, { host: spelling, path }, readings).type,
                'forward',
                `${spelling}${path}`,
              );
            }
          }
        }
      }
    },
  );
  fc.assert(property, { seed: 17, numRuns: scaled(60) });
  t.ok(refused > 0, `${refused} refused requests`);
});

t.test('a guard that takes every spelling lets no request past a stricter one', async (t) => {
  const secret = route('a.x.com', '/secret', 'web', { allowedCidrs: ['10.9.0.0/16'], isGuarded: true });
  const routes = [secret, route('a.x.com', '/', 'web', OFFICE), route('*.x.com', '/foo', 'other')];
  const balancer = compiledBalancer(definitionOf(groupWith({}), routes));
  const request = { host: 'a.x.com:80', path: '/secret', sourceIp: INSIDER };
  t.notOk(ALL_READINGS.some((readings) => evaluate(balancer, request, readings).type === 'forward'));
});

t.test('a guard keeps its rules unless a wider host follows, and then needs more only on a shared ALB', async (t) => {
  const guard = route('a.x.com', '/admin', 'web', OFFICE);
  const compiled = (routes, shared) => compiledBalancer(definitionOf(groupWith({}, shared), routes));
  const rulesOf = (...args) => compiled(...args).listeners[0].rules;
  t.notMatch(JSON.stringify(rulesOf([guard, route('a.x.com', '/', 'web')])), '[aA]');
  const withWildcard = [guard, route('*.x.com', '/', 'other')];
  t.same([rulesOf(withWildcard).length, rulesOf(withWildcard, true).length], [3, 4]);
  t.equal(evaluate(compiled(withWildcard), { host: 'a.x.com', path: '/admin', sourceIp: INSIDER }).type, 'forward');
});

t.test('the planner reads the host back from such a condition, which is never too long', async (t) => {
  for (const host of ['a.x.com', '*.x.com', LONG]) {
    const [{ value }] = hostInAnySpelling(host).condition.values;
    t.same([hostOfRegex(value), value.length <= 128], [host, true]);
  }
});

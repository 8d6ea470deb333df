import fc from 'fast-check';
import t from 'tap';
import { ingressSchema } from '../../src/kube/ingress.ts';
import { createValueSharer } from '../../src/routing/shared-values.ts';
import { ingress } from '../rig/objects.js';

t.test('a shared value always equals the one that was given', async (t) => {
  const share = createValueSharer();
  const text = fc.constantFrom('', 'a', 'b', '1', '"', 'a","b', '__proto__');
  const value = fc.oneof(fc.constant(undefined), text, fc.nat(1), fc.array(text), fc.dictionary(text, text));
  const property = fc.property(value, (given) => JSON.stringify(share(given)) === JSON.stringify(given));
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 2000 }));
});

t.test('it holds only so many values, and no long one', async (t) => {
  const share = createValueSharer();
  const first = share(['first']);
  t.equal(share(['first']), first);
  const long = share(['x'.repeat(400)]);
  t.not(share([...long]), long);
  for (let at = 0; at < 1000; at++) share([at]);
  t.not(share(['first']), first);
});

t.test('Ingresses share their labels, and so cannot change them', async (t) => {
  const labelsOf = (id, group) =>
    ingressSchema.parse(ingress(id, ['a.test/'], { labels: { 'ingressbraid.io/group': group } })).metadata.labels;
  const labels = labelsOf('shop/web', 'public');
  t.equal(labelsOf('blog/web', 'public'), labels);
  t.same(labelsOf('docs/web', 'private'), { 'ingressbraid.io/group': 'private' });
  t.throws(() => (labels['ingressbraid.io/group'] = 'private'), TypeError);
});

t.test('nothing inside a shared value can be changed', async (t) => {
  const ports = createValueSharer()([{ port: 80, hints: { zones: ['a'] }, name: null }]);
  t.throws(() => (ports[0].port = 81), TypeError);
  t.throws(() => ports[0].hints.zones.push('b'), TypeError);
});

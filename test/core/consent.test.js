// How `share-with` and the capacity of a group act over several steps. test/golden has the single verdicts.
import t from 'tap';
import { world } from './world.js';

const sharing = (namespaces, more) => ({ annotations: { 'ingressbraid.io/share-with': namespaces, ...more } });

t.test('a wide route that comes later is given the whole line to add', async (t) => {
  const w = world();
  w.apply('b/api', 'x.test/api');
  w.apply('c/cart', 'x.test/cart');
  const [, line] = /add the annotation "ingressbraid.io\/share-with: (.*?)" to this/.exec(
    w.apply('a/site', 'x.test/').problems[0].message,
  );
  t.strictSame(w.apply('a/site', 'x.test/', sharing(line)).codes, []);
});

t.test('when consent is withdrawn, served routes stay and are flagged, under Evict too', async (t) => {
  const w = world({ enforcement: 'Evict' });
  w.apply('a/site', 'x.test/', sharing('b'));
  w.apply('b/api', 'x.test/api');
  const { table } = w.serve();
  t.ok(w.apply('a/site', 'x.test/').allowed);
  t.match(w.serve(), { table, told: { 'b/api': ['PathOverlap'] } });
  t.strictSame(w.apply('b/api', ['x.test/api', 'x.test/more']).codes, ['PathOverlap']);
});

t.test("admission counts rules that are not Braid's, and the account's own limit", async (t) => {
  const w = world();
  const known = (facts) => w.group('public', {}, { capacity: [{ resource: 'rules', used: 0, limit: 100, ...facts }] });
  known({ foreign: 98 });
  t.match(w.apply('a/web', ['x.test/a', 'x.test/b']).problems, [
    { code: 'GroupFull', message: /Others than this group use 98/ },
  ]);
  known({ accountLimit: 2 });
  t.match(w.apply('a/web', ['x.test/a', 'x.test/b']).problems, [{ code: 'GroupFull', message: /quota is 2/ }]);
  t.ok(w.apply('a/web', 'x.test/a').allowed);
});

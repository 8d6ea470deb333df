import fc from 'fast-check';
import t from 'tap';
import { Counters } from '../../src/core/counters.ts';

const NAMES = ['a', '', 'a b'];
const name = fc.constantFrom(...NAMES);
const changes = fc.array(fc.tuple(name, name, name, fc.integer({ min: -2, max: 2 })), { maxLength: 60 });
const CELLS = NAMES.flatMap((table) => NAMES.flatMap((row) => NAMES.map((column) => [table, row, column])));

const sumsOf = (list) =>
  CELLS.map((cell) =>
    list.filter((each) => cell.every((it, at) => it === each[at])).reduce((sum, each) => sum + each[3], 0),
  );
const read = (counters) => CELLS.map((cell) => counters.get(...cell));

function over(base, list) {
  const counters = new Counters(base);
  for (const change of list) counters.increase(...change);
  return counters;
}

t.test('each number is the sum of its changes, and a base changes only when it absorbs a layer', async (t) => {
  const isSame = (counters, list) => read(counters).join() === sumsOf(list).join();
  const property = fc.property(changes, changes, changes, (first, second, third) => {
    const base = over(undefined, first);
    const top = over(over(base, second), third);
    const all = [...first, ...second, ...third];
    if (!isSame(top, all) || !isSame(base, first)) return false;
    base.absorb(top);
    const nonZero = NAMES.filter((column) => base.get('a', 'a', column) !== 0);
    return isSame(base, all) && [...base.columns('a', 'a')].toSorted().join() === nonZero.toSorted().join();
  });
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 300 }));
});

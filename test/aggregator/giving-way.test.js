import fc from 'fast-check';
import t from 'tap';
import { Pacer } from '../../src/aggregator/pacer.ts';
import { Rush } from '../../src/aggregator/rush.ts';
import { finish, mapped, sorted } from '../../src/routing/steps.ts';

t.test('sorting in steps gives what toSorted gives, ties in their order', (t) => {
  const byRank = (a, b) => a.rank - b.rank;
  const lists = fc.array(fc.record({ rank: fc.nat(50) }), { maxLength: 1500, size: 'max' });
  const agrees = (items) => {
    const wanted = items.toSorted(byRank);
    const got = finish(sorted(items, byRank));
    return got.length === wanted.length && got.every((item, at) => item === wanted[at]);
  };
  t.doesNotThrow(() => fc.assert(fc.property(lists, agrees), { seed: 9, numRuns: 30 }));
  t.end();
});

t.test('the event loop turns between any two slices, however many computations run', async (t) => {
  let [turn, turning] = [0, true];
  const count = () => turning && setImmediate(() => count(turn++));
  count();
  const fillSlice = () => {
    for (const until = performance.now() + 2; performance.now() < until;);
    return turn;
  };
  const { run } = new Pacer();
  const turns = await Promise.all([1, 2, 3].map(() => run(mapped([1, 2, 3, 4], fillSlice))));
  turning = false;
  t.equal(new Set(turns.flat()).size, 12);
});

t.test('a computation that throws does not hold up the others', async (t) => {
  const { run } = new Pacer();
  const failing = run(mapped(['{'], JSON.parse));
  const other = run(mapped(['1'], JSON.parse));
  await t.rejects(failing, SyntaxError);
  t.same(await other, [1]);
});

/** Resolves to how long a pass waits, if it is due at 1 s and a review comes every `gap` ms until `end`. */
async function waitOf({ gap, end }) {
  let [now, next] = [0, 0];
  const advance = async (ms) => {
    const until = now + ms;
    for (; next <= Math.min(until, end); next += gap) {
      now = next;
      rush.reviewed();
    }
    now = until;
  };
  const rush = new Rush(() => now, advance);
  await advance(1000);
  await rush.giveWay(new AbortController().signal);
  return now - 1000;
}

t.test('a pass waits for a rush of reviews, but not for ever', async (t) => {
  t.equal(await waitOf({ gap: 50, end: 60_000 }), 0, 'a steady trickle holds nothing back');
  t.equal(await waitOf({ gap: 5, end: 500 }), 0, 'nor does a rush that is over');
  t.equal(await waitOf({ gap: 5, end: 2000 }), 1195, 'it begins when the last 12 reviews span 250 ms');
  t.equal(await waitOf({ gap: 5, end: 60_000 }), 5000, 'it begins after 5 s at the latest');
});

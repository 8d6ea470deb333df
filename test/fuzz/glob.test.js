import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { globMatches, globsOverlap } from '../../src/routing/glob.ts';
import { fuzz } from './check.js';

const word = (letters, maxLength) => fc.string({ unit: fc.constantFrom(...letters), maxLength, size: 'max' });

function wordsUpTo(letters, most) {
  const all = [''];
  for (let at = 0; all[at].length < most; at++) all.push(...Array.from(letters, (letter) => all[at] + letter));
  return all;
}

/** Tries every way to walk both at once. With `literal`, the second is a text whose `*` and `?` mean themselves. */
function walk(a, b, literal = false) {
  const reached = new Set(['0 0']);
  for (const place of reached) {
    const [i, j] = place.split(' ').map(Number);
    const [starA, starB] = [a[i] === '*', !literal && b[j] === '*'];
    const agree = a[i] === b[j] || a[i] === '?' || (!literal && b[j] === '?');
    if (i < a.length && (starA || starB)) reached.add(`${i + 1} ${j}`);
    if (j < b.length && (starA || starB)) reached.add(`${i} ${j + 1}`);
    if (i < a.length && j < b.length && agree) reached.add(`${i + 1} ${j + 1}`);
  }
  return reached.has(`${a.length} ${b.length}`);
}

t.test('every two short globs overlap just when some text matches both', async (t) => {
  // Where two globs share a text, they share one that is no longer than the two together.
  const texts = wordsUpTo('ab', 8);
  const globs = wordsUpTo('ab*?', 4).map((glob) => {
    const regex = new RegExp(`^${glob.replaceAll('*', '.*').replaceAll('?', '.')}$`);
    const bits = texts.map((text) => Number(regex.test(text))).join('');
    assert.equal(texts.map((text) => Number(globMatches(glob, text))).join(''), bits, glob);
    return { glob, matched: BigInt(`0b${bits}`) };
  });
  const wrong = globs.flatMap((a) =>
    globs.filter((b) => globsOverlap(a.glob, b.glob) !== (a.matched & b.matched) > 0n).map((b) => [a.glob, b.glob]),
  );
  t.strictSame(wrong, []);
});

/** Made from one text, so that long ones often overlap or only just miss. */
const relatives = word('aaab/é\u{1F600}', 70).chain((text) => {
  const edit = fc.tuple(fc.nat(text.length), fc.nat(3), fc.constantFrom('*', '*', '?', '?', 'b', ''));
  const relative = fc
    .array(edit, { maxLength: 5 })
    .map((edits) => edits.reduce((glob, [at, cut, put]) => glob.slice(0, at) + put + glob.slice(at + cut), text));
  return fc.tuple(relative, relative);
});
const pairs = fc.oneof(relatives, fc.tuple(word('aab*?', 12), word('aab?', 20)));

t.test('longer globs overlap, and match, just when a walk through both says so', (t) =>
  fuzz(
    t,
    2000,
    fc.property(pairs, ([a, b]) => {
      const expected = walk(a, b);
      assert.equal(globsOverlap(a, b), expected);
      assert.equal(globsOverlap(b, a), expected);
      assert.equal(globMatches(a, b), walk(a, b, true));
    }),
  ),
);

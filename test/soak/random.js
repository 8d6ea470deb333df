import { createHash } from 'node:crypto';

/** A stream of choices. Each actor has its own `name`, so that its choices do not depend on how the others are timed. */
export function randomOf(seed, name) {
  let drawn = 0;
  const next = () => createHash('sha256').update(`${seed} ${name} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (least, most) => least + Math.floor(next() * (most - least + 1));
  return {
    between,
    fork: () => randomOf(seed, `${name} ${drawn++}`),
    chance: (share) => next() < share,
    pick: (items) => items[between(0, items.length - 1)],
    shuffle: (items) =>
      items
        .map((item) => ({ item, at: next() }))
        .toSorted((a, b) => a.at - b.at)
        .map(({ item }) => item),
  };
}

// Random text seldom gets past a parser's first check, so inputs start valid and are damaged a little.
import fc from 'fast-check';

const INHERITED = ['__proto__', 'constructor', 'toString', 'hasOwnProperty'];
const PIECES = [
  ...Array.from(',=\\/*?.:-%"[]{}#0 \n\0\u001B\u202E\uD800İ\u{1F600}'),
  ...INHERITED,
  ...'null -1 1e999 0x10 65536 99999999999999999999 ::/0 ::ffff:1.2.3.4/128 /33 #{host} use-annotation $&'.split(' '),
];
const piece = fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...PIECES) }, fc.string({ unit: 'binary' }));
const often = fc.constantFrom(1, 1, 1, 1, 2, 6, 130, 1100);

/** A function that cuts a part out of a text, and puts a piece or copies of that part in its place. */
export const textDamage = fc
  .tuple(fc.nat(), fc.nat(12), fc.option(piece), often)
  .map(([place, cut, put, times]) => (text) => {
    const at = place % (text.length + 1);
    return text.slice(0, at) + (put ?? text.slice(at, at + cut)).repeat(times) + text.slice(at + cut);
  });

/** Every `[parent, key]` in a tree. */
const placesIn = (tree) =>
  Object.entries(tree).flatMap(([key, value]) => [
    [tree, key],
    ...(typeof value === 'object' && value !== null ? placesIn(value) : []),
  ]);

const own = (parent, key, value) =>
  Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });

const stranger = fc.oneof(
  fc.constantFrom(null, true, 0, -1, 0.5, 2 ** 53, '', [], {}, [null], [[]], { toString: 1 }),
  piece,
  fc.jsonValue({ maxDepth: 2 }),
);

const CHANGES = {
  replace: (parent, key, { value }) => own(parent, key, value),
  remove: (parent, key) => (Array.isArray(parent) ? parent.splice(key, 1) : delete parent[key]),
  edit: (parent, key, { edit }) => typeof parent[key] === 'string' && own(parent, key, edit(parent[key])),
  repeat: (parent, key, { times }) =>
    Array.isArray(parent) && parent.push(...Array(Math.min(times, 130)).fill(parent[key])),
  rename: (parent, key, { edit }) => Array.isArray(parent) || own(parent, edit(key), parent[key]),
  inherit: (parent, key, { name }) => Array.isArray(parent) || own(parent, name, parent[key]),
};

/** A function that gives a copy of a JSON value with one place in it changed. */
export const treeDamage = fc
  .record({
    place: fc.nat(),
    how: fc.constantFrom('edit', 'edit', ...Object.keys(CHANGES)),
    value: stranger,
    edit: textDamage,
    times: often,
    name: fc.constantFrom(...INHERITED),
  })
  .map((what) => (tree) => {
    const root = { tree: JSON.parse(JSON.stringify(tree)) };
    const places = placesIn(root);
    CHANGES[what.how](...places[what.place % places.length], what);
    return root.tree ?? null;
  });

/** The values of `valid`, each with up to `most` damages. */
export const damaged = (valid, damage, most = 2) =>
  fc
    .tuple(valid, fc.array(damage, { maxLength: most }))
    .map(([value, damages]) => damages.reduce((sofar, change) => change(sofar), value));

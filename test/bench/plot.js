// Milliseconds against fragments stored, both on logarithmic scales, as SVG.
import { counted, rounded } from './figures.js';

const [WIDTH, HEIGHT] = [780, 380];
const [LEFT, RIGHT, TOP, BOTTOM] = [70, 520, 20, 325];
/** Okabe and Ito's palette, which colour-blind readers can tell apart. */
const COLOURS = ['#0072b2', '#009e73', '#e69f00', '#d55e00', '#cc79a7'];

/** The powers of ten that enclose the values, and where a value lies between `from` and `to`. */
function axis(values, from, to) {
  const low = Math.floor(Math.log10(Math.min(...values)));
  const high = Math.max(low + 1, Math.ceil(Math.log10(Math.max(...values))));
  return {
    ticks: Array.from({ length: high - low + 1 }, (_, at) => 10 ** (low + at)),
    at: (value) => Math.round(from + ((Math.log10(value) - low) / (high - low)) * (to - from)),
  };
}

const text = (x, y, words, more = '') => `<text x="${x}" y="${y}"${more && ` ${more}`}>${words}</text>`;

export function plotOf(points) {
  const [sizes, times] = ['size', 'ms'].map((field) => points.map((point) => point[field]));
  const [x, y] = [axis(sizes, LEFT, RIGHT), axis(times, BOTTOM, TOP)];
  const lines = [...new Set(points.map(({ series }) => series))].flatMap((name, index) => {
    const own = points.filter(({ series }) => series === name).toSorted((a, b) => a.size - b.size);
    const [colour, row] = [COLOURS[index % COLOURS.length], TOP + 15 + 24 * index];
    const places = own.map(({ size, ms }) => [x.at(size), y.at(ms)]);
    return [
      `<polyline points="${places.join(' ')}" fill="none" stroke="${colour}" stroke-width="2"/>`,
      ...[...places, [RIGHT + 25, row - 4]].map(([cx, cy]) => `<circle cx="${cx}" cy="${cy}" r="4" fill="${colour}"/>`),
      text(RIGHT + 36, row, name),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="13">`,
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="white"/>`,
    ...x.ticks.map((tick) => `<path d="M${x.at(tick)} ${TOP}V${BOTTOM}" stroke="#ddd"/>`),
    ...y.ticks.map((tick) => `<path d="M${LEFT} ${y.at(tick)}H${RIGHT}" stroke="#ddd"/>`),
    ...x.ticks.map((tick) => text(x.at(tick), BOTTOM + 20, counted(tick), 'text-anchor="middle"')),
    ...y.ticks.map((tick) => text(LEFT - 8, y.at(tick) + 4, rounded(tick), 'text-anchor="end"')),
    text((LEFT + RIGHT) / 2, HEIGHT - 12, 'Fragments stored', 'text-anchor="middle"'),
    text(-(TOP + BOTTOM) / 2, 20, 'Milliseconds', 'text-anchor="middle" transform="rotate(-90)"'),
    ...lines,
    '</svg>\n',
  ].join('\n');
}

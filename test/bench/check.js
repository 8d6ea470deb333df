// `braid check` on one file of 10,000 Ingresses, against a program that only parses that file with the same YAML library.
import assert from 'node:assert';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { BRAID, inCheckout } from '../rig/checkout.js';
import { runOrThrow, temporaryFolder } from '../rig/processes.js';
import { findTools } from '../rig/tools.js';
import { counted, median, ratioRow, timed } from './figures.js';
import { fullAlbs, mixed } from './layouts.js';

const COUNT = 10_000;
const RUNS = 3;
const PARSE = "console.log(require('js-yaml').loadAll(fs.readFileSync(process.argv[1], 'utf8')).length)";

export async function check() {
  const folder = temporaryFolder();
  const layout = fullAlbs(COUNT / 100, mixed);
  const stored = Array.from({ length: COUNT }, (_, at) => layout.stored(at));
  const objects = [...layout.base(), ...stored.flat().filter(({ kind }) => kind === 'Ingress')];
  const [file, ofOthers] = ['all.yaml', 'others.yaml'].map((name) => join(folder.path, name));
  const tools = await findTools(['node']);
  const node = (...args) => runOrThrow(tools.node, args, { cwd: inCheckout(), timeout: 120_000 });
  try {
    const text = objects.map((object) => dump(object, { skipInvalid: true })).join('---\n');
    writeFileSync(file, text);
    writeFileSync(ofOthers, text.replaceAll('ingressClassName: braid', 'ingressClassName: other'));
    const works = [
      async () => assert.match(await node(BRAID, 'check', file), / 10000 admitted, 0 refused/),
      async () => assert.match(await node(BRAID, 'check', ofOthers), / 10000 skipped/),
      async () => assert.equal(Number(await node('-e', PARSE, file)), objects.length),
      () => node(BRAID, '--version'),
    ];
    const times = works.map(() => []);
    for (let run = 0; run < RUNS; run++) for (const [at, work] of works.entries()) times[at].push(await timed(work));
    const [checking, reading, parsing, starting] = times.map(median);
    return [
      ratioRow(`braid check of ${counted(COUNT)} Ingresses, against only parsing them`, checking, parsing, 2),
      ratioRow('The same when they are of another class, and so are read but not judged', reading, parsing),
      ratioRow('Only starting Braid, with `--version`', starting, parsing),
    ];
  } finally {
    folder.remove();
  }
}

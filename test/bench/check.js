// `braid check` on one file of 10,000 Ingresses, against a program that only parses that file with the same YAML library.
import assert from 'node:assert';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { BRAID, inCheckout } from '../rig/checkout.js';
import { runOrThrow, temporaryFolder } from '../rig/processes.js';
import { counted, median, ratioRow, timed } from './figures.js';
import { fullAlbs } from './layouts.js';

const COUNT = 10_000;
const RUNS = 5;
const PARSE = "console.log(require('js-yaml').loadAll(fs.readFileSync(process.argv[1], 'utf8')).length)";

export async function check() {
  const folder = temporaryFolder();
  const layout = fullAlbs(COUNT / 100);
  const stored = Array.from({ length: COUNT }, (_, at) => layout.stored(at));
  const objects = [...layout.base(), ...stored.flat().filter(({ kind }) => kind === 'Ingress')];
  const file = join(folder.path, 'all.yaml');
  const node = (...args) => runOrThrow(process.execPath, args, { cwd: inCheckout(), timeout: 120_000 });
  try {
    writeFileSync(file, objects.map((object) => dump(object, { skipInvalid: true })).join('---\n'));
    const [checking, parsing] = [[], []];
    for (let run = 0; run < RUNS; run++) {
      checking.push(
        await timed(async () => assert.match(await node(BRAID, 'check', file), / 10000 admitted, 0 refused/)),
      );
      parsing.push(await timed(async () => assert.equal(Number(await node('-e', PARSE, file)), objects.length)));
    }
    const figure = `braid check of ${counted(COUNT)} Ingresses, against only parsing them`;
    return [ratioRow(figure, median(checking), median(parsing), 2)];
  } finally {
    folder.remove();
  }
}

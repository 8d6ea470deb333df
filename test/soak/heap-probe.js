// Loaded into each replica, with --expose-gc. Notes what a full collection leaves, in the folder `to` of its own URL.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { getHeapSpaceStatistics } from 'node:v8';

const file = join(new URL(import.meta.url).searchParams.get('to'), `heap-${process.pid}.jsonl`);

/** Compiled code and bytecode, which grow for minutes as rare paths turn warm. */
const compiled = () =>
  getHeapSpaceStatistics()
    .filter(({ space_name: name }) => /code|trusted/.test(name))
    .reduce((sum, { space_used_size: size }) => sum + size, 0);

setInterval(() => {
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  const live = heapUsed + external - compiled();
  const sample = { at: Date.now(), live, rss, handles: process.getActiveResourcesInfo().length };
  appendFileSync(file, `${JSON.stringify(sample)}\n`);
}, 3000).unref();

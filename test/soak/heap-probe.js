// Loaded into each replica, with --expose-gc. Notes what a full collection leaves, in the folder `to` of its own URL.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';

const file = join(new URL(import.meta.url).searchParams.get('to'), `heap-${process.pid}.jsonl`);

setInterval(() => {
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  const sample = { at: Date.now(), live: heapUsed + external, rss, handles: process.getActiveResourcesInfo().length };
  appendFileSync(file, `${JSON.stringify(sample)}\n`);
}, 3000).unref();

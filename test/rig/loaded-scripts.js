// Finds out what a process of Braid has loaded. With NODE_V8_COVERAGE, Node lists those scripts as the process exits.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { temporaryFolder } from './processes.js';

/** Gives the `env` to start the processes with, and `stopAndFindSdk(replica)`, which tells if it had loaded the AWS SDK. */
export function recordLoadedScripts(t) {
  const coverage = temporaryFolder();
  t.teardown(() => coverage.remove());

  async function stopAndFindSdk(replica) {
    assert.equal((await replica.stop()).code, 0);
    const reports = readdirSync(coverage.path).filter((name) => name.startsWith(`coverage-${replica.pid()}-`));
    const scripts = reports.flatMap((name) => JSON.parse(readFileSync(join(coverage.path, name), 'utf8')).result);
    const files = scripts.filter(({ url }) => url.startsWith('file:')).map(({ url }) => fileURLToPath(url));
    assert.notEqual(files.length, 0);
    // Every client of the SDK signs its requests with this algorithm.
    return files.some((file) => readFileSync(file, 'utf8').includes('AWS4-HMAC-SHA256'));
  }

  return { env: { NODE_V8_COVERAGE: coverage.path }, stopAndFindSdk };
}

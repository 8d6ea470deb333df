import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { AWS, CONTROL_PLANE, KILLS, NETWORK, UPGRADE, WEBHOOK_KILLS } from './faults.js';
import { soak } from './soak.js';

t.setTimeout(600_000);

await t.test('one round, with every kind of fault, breaks no invariant', async (t) => {
  const dir = mkdtempSync(join(tmpdir(), 'braid-soak-'));
  t.comment(`After a failure, the logs stay in ${dir}`);
  const { broken, counts } = await soak({ seed: 1, seconds: 0, dir });
  t.same(broken, []);
  for (const fault of Object.keys({ ...KILLS, ...WEBHOOK_KILLS, ...UPGRADE, ...NETWORK, ...CONTROL_PLANE, ...AWS }))
    t.equal(counts[fault], 1, fault);
  for (const looked of ['fragment revisions', 'AWS writes', 'merged writes']) t.ok(counts[looked] > 0, looked);
  if (t.passing()) rmSync(dir, { recursive: true, force: true });
});

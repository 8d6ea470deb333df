import pino from 'pino';
import t from 'tap';
import { Aggregator } from '../../src/aggregator/aggregator.ts';
import { WorkQueue } from '../../src/aggregator/queue.ts';
import { groupSchema } from '../../src/registry.ts';
import { COVERED, world } from '../admission-only/world.js';

t.test("only the tenants' changes to an admission-only group are gathered for longer", async (t) => {
  const { cluster } = world();
  const setGroup = (name, spec, generation) =>
    cluster.setGroup(
      name,
      groupSchema.parse({ metadata: { name, generation }, spec, status: { observedGeneration: 1 } }),
    );
  setGroup('served', { alb: {} }, 1);
  setGroup('covering', { admissionOnly: COVERED }, 1);
  setGroup('edited', { admissionOnly: COVERED }, 2);
  const added = t.capture(WorkQueue.prototype, 'add');
  t.capture(WorkQueue.prototype, 'resync');

  const aggregator = new Aggregator({ cluster, log: pino({ level: 'silent' }), resyncMs: 60_000, createTarget() {} });
  const term = new AbortController();
  const running = aggregator.run(term.signal);
  aggregator.changed(['served', 'covering', 'edited']);
  term.abort();
  await running;
  t.strictSame(Object.fromEntries(added.args()), { served: 20, covering: 500, edited: 20 });
});

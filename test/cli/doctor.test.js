// What `braid doctor` makes of a group's status. test/e2e/diagnosis.test.js runs the command on a broken cluster.
import t from 'tap';
import { groupChecks } from '../../src/cli/doctor/groups.ts';
import { world } from '../core/world.js';

t.test('a group is called full just when a new route is refused', async (t) => {
  const w = world({ alb: { limits: { rules: 4 } } });
  for (let count = 0; count < 4; count++) {
    w.serve();
    const quotas = groupChecks(w.cluster.groups(), []).find(({ name }) => name === 'public: quotas');
    const { allowed } = w.apply(`a/web-${count}`, `h${count}.test/`);
    t.equal(allowed, count < 3);
    t.equal(/is full/.test(JSON.stringify(quotas)), !allowed, `with ${count} routes`);
  }
});

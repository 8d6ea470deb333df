import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { CLASS_ANNOTATION, NAMING_ANNOTATIONS } from '../../src/annotations/keys.ts';
import { covers } from '../../src/annotations/table-row.ts';
import { ENTRIES } from '../../src/annotations/table.ts';
import { inferAlb } from '../../src/cli/inferred-alb.ts';
import { verdict } from '../../src/core/verdict/verdict.ts';
import { PROBLEM_ANNOTATION, STATE_ANNOTATION } from '../../src/group/keys.ts';
import { CODES, printable } from '../../src/group/problems.ts';
import { ingressSchema } from '../../src/kube/ingress.ts';
import { albSettings } from '../../src/targets/alb/settings.ts';
import { world } from '../core/world.js';
import { fuzz } from './check.js';
import { annotations, GROUPS, manifest, SAMPLES } from './fragments.js';

function setUp(group, onIngress, onService) {
  const w = world(null);
  w.group(group, GROUPS[group]);
  w.service('a/web', { ports: [{ name: 'http', port: 80, nodePort: 30_080 }] }, onService);
  const ingress = ingressSchema.parse(manifest('a', group, onIngress));
  return { w, ingress, judged: verdict(w.cluster, { object: ingress }) };
}

t.test('the samples are valid, and have every key that is honoured', async (t) => {
  t.strictSame(
    SAMPLES.flatMap((sample) => setUp('alb', sample).judged.problems),
    [],
  );
  const keys = [
    ...SAMPLES.flatMap(Object.keys),
    ...NAMING_ANNOTATIONS,
    CLASS_ANNOTATION,
    PROBLEM_ANNOTATION,
    STATE_ANNOTATION,
  ];
  const missed = ENTRIES.filter(
    ({ prefix, name, row }) => row.alb === 'honoured' && !keys.some((key) => covers(prefix + name, key)),
  );
  t.strictSame(missed, []);
});

const groups = fc.constantFrom('alb', 'alb', ...Object.keys(GROUPS));

t.test('whatever annotations say, the verdict is printable, and the stored Ingress merges and can be edited', (t) =>
  fuzz(
    t,
    500,
    fc.property(groups, annotations, fc.option(annotations, { freq: 2 }), (group, onIngress, onService) => {
      const { w, ingress, judged } = setUp(group, onIngress, onService);
      assert.equal(judged.allowed, judged.problems.length === 0);
      for (const { code, field, message } of [...judged.problems, ...judged.warnings]) {
        assert.ok(code in CODES);
        assert.equal(printable(field + message), field + message);
      }
      w.store(ingress);
      assert.deepEqual(verdict(w.cluster, { object: ingress, stored: ingress }).problems, []);
      const { fragments } = w.serve(group);
      if (judged.allowed) assert.ok(fragments[0].serving);
    }),
  ),
);

t.test('whatever annotations say, the group that is inferred from them is valid', (t) =>
  fuzz(
    t,
    300,
    fc.property(fc.array(annotations, { maxLength: 3 }), fc.boolean(), (members, tls) => {
      albSettings.parse(inferAlb(members, tls));
    }),
  ),
);

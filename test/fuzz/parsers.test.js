import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { CODES, printable } from '../../src/group/problems.ts';
import { other, world } from '../admission-only/world.js';
import { nginxWorld } from '../nginx/world.js';
import { httpRoute } from '../rig/gateway-api.js';
import { fuzz } from './check.js';
import { coveredIngressOf, GATEWAY, gatewayObject, ingressOf, isReadable, regexIngress } from './parser-inputs.js';

function assertPrintable({ problems, warnings }) {
  for (const { code, field, message } of [...problems, ...warnings]) {
    assert.ok(code in CODES);
    assert.equal(printable(field + message), field + message);
  }
}

/** The emulator would run a tenant's expression, which may take for ever, so the rules are read and not asked. */
const servedAs = (w) =>
  w
    .serve()
    .definition.routes.filter(({ namespace }) => namespace === 'holder')
    .map(({ key, action }) => `${key} ${action.kind}`);

t.test("whatever a regular expression or a rewrite says, it is judged, and another team's routes stay", (t) =>
  fuzz(
    t,
    400,
    fc.property(regexIngress, fc.constantFrom('a.test', 'own.test'), (written, host) => {
      const w = nginxWorld();
      w.apply('holder/web', ['a.test/api', '=a.test/v1']);
      const before = servedAs(w);
      const judged = w.applyObject(ingressOf('tenant/web', written, host));
      assertPrintable(judged);
      assert.deepEqual(servedAs(w), before);
      const { fragments } = w.serve();
      if (judged.allowed) assert.ok(fragments.find(({ key }) => key === 'tenant/web').serving);
      // The rules can be compiled.
      w.balancer();
    }),
  ),
);

t.test('an admission-only group judges any regular expression, in each dialect', (t) =>
  fuzz(
    t,
    300,
    fc.property(regexIngress, fc.constantFrom('nginx', 'traefik', 'alb', 'generic'), (written, dialect) => {
      const w = world({ dialect });
      w.store(other('holder/web', ['a.test/api']));
      const object = coveredIngressOf('tenant/web', written);
      assertPrintable(w.review(object));
      w.store(object);
      w.survey();
    }),
  ),
);

t.test("whatever a Gateway API object says, it is unreadable or judged, and another team's route stays held", (t) =>
  fuzz(
    t,
    500,
    fc.property(gatewayObject, (object) => {
      if (!isReadable(object)) return;
      const w = world();
      w.store(GATEWAY, httpRoute('holder/web', ['held.test'], ['/']));
      assertPrintable(w.review(object));
      w.store(object);
      w.survey();
      if (object.kind !== 'Gateway') assert.notEqual(w.apply(httpRoute('thief/web', ['held.test'], ['/'])), 'admitted');
    }),
  ),
);

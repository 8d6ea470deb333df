import t from 'tap';
import { reportControllerWarnings } from '../../../src/targets/ingress/controller-warnings.ts';
import { NO_RETENTION, retainedBridges } from '../../../src/targets/ingress/unused-bridges.ts';
import { Report } from '../../../src/core/target/report.ts';

const RETENTION = { ...NO_RETENTION, ms: 600_000 };
const NOW = Date.UTC(2030, 0);
const bridge = (namespace, name, ageMs) => ({
  metadata: {
    name,
    annotations: {
      'ingressbraid.io/source': `${namespace}/web:80`,
      'ingressbraid.io/unused-since': new Date(NOW - ageMs).toISOString(),
    },
  },
  spec: { type: 'NodePort', ports: [{ port: 80, protocol: 'TCP', targetPort: 80 }] },
});
const namesOf = (...args) => retainedBridges(...args, NOW).map(({ name }) => name);

t.test("one namespace's many unused bridges do not push out another's", async (t) => {
  const many = Array.from({ length: 100 }, (_, at) => bridge('b', `b${at}`, at));
  const names = namesOf([bridge('a', 'a', 5000), ...many], RETENTION);
  t.same([names.length, names.includes('a'), names.includes('b99')], [100, true, false]);
});

t.test('a namespace with a closed guard keeps no bridge', async (t) => {
  const unused = [bridge('a', 'a', 0), bridge('b', 'b', 0)];
  t.same(namesOf(unused, { ...RETENTION, exceptNamespaces: new Set(['a']) }), ['b']);
});

t.test("the other controller's alternating errors give one status", async (t) => {
  const statusAfter = (messages) => {
    const report = new Report();
    const events = messages.map((message, age) => ({ reason: 'Sync', message, seenAt: NOW - age }));
    reportControllerWarnings(report, 'edge/web', events, NOW);
    return [report.outcome.notReady, report.outcome.controllerWarnings];
  };
  const messages = Array.from({ length: 12 }, (_, at) => `error ${at}`);
  t.strictSame(statusAfter(messages), statusAfter(messages.toReversed()));
});

import t from 'tap';
import { EmptyServices } from '../../src/aggregator/empty-services.ts';
import { backendsDownStatus } from '../../src/aggregator/fragment-status.ts';
import { world } from '../core/world.js';

const slice = (ready, name = 'http') => ({ ports: [{ name }], endpoints: [{ conditions: { ready } }] });

function watching(annotations) {
  const w = world({}, { assumeServices: false });
  w.service('a/web');
  w.store('a/site', 'x.io/', { annotations });
  const state = { slices: [slice(true)] };
  const empty = new EmptyServices(w.cluster, () => state.slices);
  const { routes } = w.serve().definition;
  return Object.assign(state, {
    at: (seconds) => empty.problemsOf('public', routes, seconds * 1000),
    wakes: () => empty.needsReconcile('public', 'a/web'),
  });
}

t.test('a Service is reported once it has been empty for 30 seconds, and not for a shorter gap', async (t) => {
  const service = watching();
  t.same([service.at(0), service.wakes()], [{ problems: [] }, false]);
  service.slices = [slice(false)];
  t.ok(service.wakes());
  t.same([service.at(1), service.wakes()], [{ problems: [], recheckMs: 30_000 }, false]);
  service.slices = [slice(true)];
  t.ok(service.wakes());
  service.at(20);
  service.slices = [];
  t.same([service.at(25).problems, service.at(54).problems], [[], []]);
  const outcome = service.at(55);
  t.match(outcome.problems, [{ fragment: 'a/site', problem: { code: 'NoEndpoints', message: /selector/ } }]);
  t.same(backendsDownStatus(outcome), [{ namespace: 'a', reason: 'NoEndpoints', fragments: 1 }]);
});

t.test('a new leader does not take the problem away, and a port that the pods lack is named', async (t) => {
  const service = watching({ 'ingressbraid.io/problem': 'spec.rules[0]: NoEndpoints: earlier' });
  service.slices = [slice(true, 'other')];
  t.match(service.at(0).problems, [{ problem: { message: /targetPort/ } }]);
});

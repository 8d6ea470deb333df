// When the reconciler asks to be called again. Its target is in memory, and its writes to Kubernetes go nowhere.
import t from 'tap';
import { Reconciler } from '../../src/aggregator/reconciler.ts';
import { routeOwnersOf } from '../../src/core/merge/definition.ts';
import { world } from '../core/world.js';

const LBC = 'alb.ingress.kubernetes.io/';
const LISTENERS = [
  { port: 80, protocol: 'HTTP' },
  { port: 443, protocol: 'HTTPS' },
];
const GUARDED = { [`${LBC}inbound-cidrs`]: '10.0.0.0/8', [`${LBC}listen-ports`]: '[{"HTTPS":443}]' };
const REDIRECT = {
  [`${LBC}actions.away`]: '{"type":"redirect","redirectConfig":{"host":"y.io","statusCode":"HTTP_302"}}',
};

/** Returns a function that reconciles the group. Its argument is the delay that the target asks for. */
function reconcilerFor(cluster) {
  let routes = [];
  let targetDelayMs;
  async function apply(definition) {
    routes = definition.routes;
    return { address: { hostname: 'lb' }, waiting: new Map(), problems: [], recheckMs: targetDelayMs };
  }
  const target = { observe: async () => ({ routeOwners: routeOwnersOf(routes), apply }) };
  const reporter = {
    latest: (_, group) => group,
    setFinalizers: async (group) => group,
    reportDrift: async () => {},
    writeFragmentStatuses: async () => {},
    writeGroupStatus: async () => {},
  };
  const reconciler = new Reconciler({
    cluster,
    target,
    reporter,
    slicesOf: () => [
      { ports: ['', 'http'].map((name) => ({ name, port: 80 })), endpoints: [{ addresses: ['10.0.0.1'] }] },
    ],
    departureStore: { write: async () => {} },
  });
  const [{ metadata }] = cluster.groups();
  return (delayMs) => {
    targetDelayMs = delayMs;
    return reconciler.reconcile(metadata.name, { resync: false, signal: new AbortController().signal });
  };
}

for (const [targetDelayMs, expectedMs] of [
  [undefined, 5000],
  [60_000, 5000],
  [1000, 1000],
]) {
  t.test(
    `a closure that waits for a new route is looked at again (the target asks for ${targetDelayMs})`,
    async (t) => {
      const w = world({ alb: { listeners: LISTENERS } });
      const reconcile = reconcilerFor(w.cluster);
      w.apply('a/web', 'x.io/');
      w.apply('a/admin', 'x.io/a/admin', { annotations: GUARDED });
      t.equal(await reconcile(), undefined);
      w.apply('a/moved', 'x.io/a away:use-annotation', { annotations: REDIRECT });
      t.equal(await reconcile(targetDelayMs), expectedMs);
      t.equal(await reconcile(), undefined, 'once the route is served, nothing is under way');
    },
  );
}

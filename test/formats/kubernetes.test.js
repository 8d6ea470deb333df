// The names, labels and records that Braid stores in Kubernetes. test/upgrade pins a group's finalizer.
import { gunzipSync, gzipSync } from 'node:zlib';
import t from 'tap';
import { DepartureStore } from '../../src/aggregator/departure-store.ts';
import { Client } from '../../src/kube/client.ts';
import { groupObjectOf, installName } from '../../src/kube/install.ts';
import { ownedRouteId } from '../../src/routing/digest.ts';
import { gateLabel, gateType } from '../../src/targets/alb/gates/pods.ts';
import { bridgeService, bridgeSlices, unavailableService } from '../../src/targets/ingress/bridges.ts';
import { STANDARD_NEEDS } from '../../src/targets/ingress/controller-needs.ts';
import { copyName, scopeOf, withOwnership } from '../../src/targets/ingress/manifests.ts';
import { RouteOwnersStore } from '../../src/targets/ingress/route-owners.io.ts';
import { admit } from './inputs.js';

const INSTALL = { instance: 'braid', namespace: 'braid-system' };
const { group, routes } = admit(
  ['shop.example.com/cart', 'shop.example.com/'],
  {},
  { ingress: { namespace: 'edge', className: 'other' } },
);
const scope = scopeOf('braid', group);
const { backend } = routes[0].action.to[0];

t.test("the names of an install's objects", async (t) => {
  const team = { instance: 'team', namespace: 'team-system' };
  t.strictSame([installName(INSTALL), installName(team)], ['braid', 'braid-team']);
  t.strictSame(groupObjectOf(INSTALL, 'ledger', 'public'), {
    namespace: 'braid-system',
    name: 'braid-ledger-public-c0c7ef5440',
  });
  t.strictSame(groupObjectOf(team, 'served', 'public'), {
    namespace: 'team-system',
    name: 'braid-team-served-public-693d312393',
  });
});

t.test("a pod's readiness gate and its label", async (t) => {
  t.strictSame(
    [gateType('braid'), gateLabel('braid')],
    ['target-health.ingressbraid.io/braid', 'gate.ingressbraid.io/braid'],
  );
});

t.test("the names, labels and applied hashes of a merged Ingress's objects", async (t) => {
  t.equal(copyName(scope, 'shop/cert'), 'braid-afe567191130c887');
  t.strictSame(
    withOwnership(scope, bridgeService(scope, backend, undefined, STANDARD_NEEDS.serviceTemplate())).metadata,
    {
      name: 'braid-978dee270bcaa2c0',
      annotations: { 'ingressbraid.io/source': 'shop/web:80', 'ingressbraid.io/applied': 'ef6b174cdd1d6249832c' },
      labels: { 'ingressbraid.io/instance': 'braid', 'ingressbraid.io/output-of': 'public' },
    },
  );
  t.equal(
    bridgeService(scope, backend, undefined, { ...STANDARD_NEEDS.serviceTemplate(), variant: 'iap' }).metadata.name,
    'braid-456398f133bbd6be',
  );
  t.strictSame(withOwnership(scope, unavailableService(scope, STANDARD_NEEDS.serviceTemplate())).metadata, {
    name: 'braid-0c4f858de996ffd7',
    annotations: { 'ingressbraid.io/applied': 'f4831b7e21d58898cb2f' },
    labels: { 'ingressbraid.io/instance': 'braid', 'ingressbraid.io/output-of': 'public' },
  });
  const source = {
    metadata: { name: 'web-x7k2p' },
    addressType: 'IPv4',
    ports: [{ name: 'http', port: 8080 }],
    endpoints: [{ addresses: ['10.0.1.1'], conditions: { ready: true }, nodeName: 'node-1' }],
  };
  t.strictSame(withOwnership(scope, bridgeSlices('bridge', backend, [source])[0]).metadata, {
    name: 'bridge-3d7843bf',
    labels: {
      'kubernetes.io/service-name': 'bridge',
      'endpointslice.kubernetes.io/managed-by': 'ingressbraid.io',
      'ingressbraid.io/instance': 'braid',
      'ingressbraid.io/output-of': 'public',
    },
    annotations: { 'ingressbraid.io/applied': '139c9308c0822e138f57' },
  });
});

/** The record of the group, over an API server that holds `stored`. What it creates goes to `created`. */
function servedRecord(stored, created = []) {
  const client = Object.assign(new Client(), {
    get: async () => stored,
    create: async (_resource, _ref, object) => created.push(object),
  });
  return new RouteOwnersStore({ client, scope }, INSTALL, async () => new Map());
}

t.test('the record of who is served is written', async (t) => {
  const created = [];
  await servedRecord(undefined, created).write(routes);
  const [{ binaryData, ...rest }] = created;
  t.strictSame(rest, {
    metadata: { namespace: 'braid-system', name: 'braid-served-public-c0c7ef5440' },
    data: { version: '1' },
  });
  t.equal(
    gunzipSync(Buffer.from(binaryData.served, 'base64')).toString(),
    '[["abd22cc939acc39a9d55","shop/web"],["fc8327980538728f52c9","shop/web"]]',
  );
});

t.test('a record of version 1 is read', async (t) => {
  const served =
    'H4sIAAAAAAAAA4uOVjJMNTAySEpMNTA2ME41MklOtDRPVdJRKs7IL9AvT01SitWJVkpMSjEySk62NLZMTE42tky0TDE1RVETCwBLYQ2NSQAAAA==';
  t.strictSame(
    [...(await servedRecord({ data: { version: '1' }, binaryData: { served } }).read())],
    [
      ['1e020bae0303e24ca97e', 'shop/web'],
      ['abd22cc939acc39a9d55', 'shop/web'],
    ],
  );
});

t.test(
  'the record of kept routes is read, and so is the hash of a route that is excused from a requirement',
  async (t) => {
    const text =
      '{"removals":[{"object":{"metadata":{"name":"web","namespace":"shop"},"spec":{"rules":[{"host":"x.io"}]}},"services":[{"metadata":{"name":"web","namespace":"shop"},"spec":{"ports":[{"port":80}]}}],"routes":["x.io prefix \\"/\\""],"since":1767225600000}],"moves":[{"fragment":"shop/api","to":"edge","servedSince":1767225600000}]}';
    const asked = [];
    async function get(_resource, { name }) {
      asked.push(name);
      return { data: { version: '1' }, binaryData: { kept: gzipSync(text).toString('base64') } };
    }
    t.match(await new DepartureStore({ client: { get }, install: INSTALL }).read(group), JSON.parse(text));
    t.strictSame(asked, ['braid-kept-public-c0c7ef5440']);
    t.equal(ownedRouteId(routes[0]), '8c26ebf0cfa9be9f08d9');
  },
);

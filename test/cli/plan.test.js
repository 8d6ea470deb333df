import { join } from 'node:path';
import t from 'tap';
import { admitAll } from '../../src/cli/admit.ts';
import { readManifests } from '../../src/cli/input/manifests.ts';
import { clusterOf } from '../../src/cli/live.ts';
import { diffClusters } from '../../src/cli/plan/diff.ts';
import { diffLines } from '../../src/cli/plan/text.ts';
import { startControlPlane } from '../rig/control-plane.js';
import { eventually } from '../rig/eventually.js';
import { documents, folder, group, ingress } from './files.js';
import { braid } from './program.js';

t.setTimeout(300_000);

const ALB = 'alb.ingress.kubernetes.io';
const read = (texts) => readManifests([join(folder(t, { 'all.yaml': documents(...texts) }), 'all.yaml')], 'default');

/** What `files` change in a cluster that serves `stored`. */
async function plan(stored, files) {
  const { cluster, groups, results } = admitAll(await read(stored));
  const live = {
    groups: groups.map((each) => ({ ...each, status: {} })),
    namespaces: [],
    ingresses: results.map(({ object: { metadata } }) => cluster.object(`${metadata.namespace}/${metadata.name}`)),
  };
  const diffs = diffClusters(clusterOf(live), admitAll(await read(files), live).cluster);
  return {
    changes: diffs.flatMap(({ changes }) => changes.map(({ kind, row }) => `${kind} ${row.match}`)),
    steps: diffs.flatMap(({ awsSteps }) =>
      awsSteps.map((step) => `${step.verb} ${step.resource} ${step.subject}`.trim()),
    ),
    text: diffLines(diffs)
      .map(({ text }) => text)
      .join('\n'),
  };
}

const cart = ingress('shop/cart', '/cart');
const stored = [group(), cart];

t.test('a merged group has its changes planned, and no AWS steps', async (t) => {
  const merged = group({ alb: undefined, ingress: { namespace: 'edge', className: 'other' } });
  const { changes, steps } = await plan([merged, ingress('a/one', '/one')], [ingress('a/two', '/two')]);
  t.strictSame({ changes, steps }, { changes: ['gained shop.example.com/two'], steps: [] });
});

t.test('files that are live already change nothing', async (t) => {
  t.strictSame(await plan(stored, stored), { changes: [], steps: [], text: 'No route changes. Nothing was written.' });
});

t.test('a new path is made before the old one goes', async (t) => {
  const { changes, steps, text } = await plan(stored, [ingress('shop/cart', '/basket')]);
  t.strictSame(changes, ['gained shop.example.com/basket', 'lost shop.example.com/cart']);
  t.strictSame(steps, [
    'create rule shop.example.com/basket of shop/cart',
    'delete rule shop.example.com/cart of shop/cart',
  ]);
  t.match(text, 'AWS was not read');
});

t.test('another backend moves the route and swaps target groups', async (t) => {
  const { changes, steps } = await plan(stored, [cart.replace('name: web', 'name: next')]);
  t.strictSame(changes, ['moved shop.example.com/cart']);
  t.strictSame(steps, [
    'create target group Service shop/next port 80',
    'change rule shop.example.com/cart of shop/cart',
    'delete target group Service shop/web port 80',
  ]);
});

t.test('a route that changes group is one move, with steps on both ALBs', async (t) => {
  const annotations = { 'ingressbraid.io/group': 'inner' };
  const { changes, steps, text } = await plan(stored, [
    group({}, 'inner'),
    ingress('shop/cart', '/cart', { annotations }),
  ]);
  t.strictSame(changes, ['moved shop.example.com/cart']);
  t.match(text, /from group public[^]*moves to group inner/);
  t.match(steps.join(), /create listener.*create rule.*delete rule/);
});

t.test('a setting that the table does not show is named', async (t) => {
  const annotations = { [`${ALB}/tags`]: 'team=shop' };
  const { changes, text } = await plan(stored, [ingress('shop/cart', '/cart', { annotations })]);
  t.strictSame(changes, ['changed shop.example.com/cart']);
  t.match(text, /differs in .*tags/);
});

t.test('a route that only needs more rules has not changed', async (t) => {
  const listeners = [80, 8080].map((port) => ({ port, protocol: 'HTTP' }));
  const { changes, text } = await plan(stored, [group({ alb: { listeners } })]);
  t.strictSame(changes, []);
  t.match(text, 'Edited: spec.alb.listeners');
});

t.test('a policy edit flags a served route, or evicts it', async (t) => {
  const hosts = ['other.example.com'];
  const flagged = await plan(stored, [group({ hosts })]);
  t.strictSame([flagged.changes, flagged.steps], [['flagged shop.example.com/cart'], []]);
  t.match(flagged.text, 'Edited: spec.hosts');
  const evicted = await plan(stored, [group({ hosts, enforcement: 'Evict' })]);
  t.strictSame(evicted.changes, ['evicted shop.example.com/cart']);
  t.equal(evicted.steps[0], 'delete rule shop.example.com/cart of shop/cart');
});

t.test('offline, the table has blocks first, then routes in precedence order', async (t) => {
  const annotations = { [`${ALB}/inbound-cidrs`]: '10.0.0.0/8' };
  const input = documents(
    group({ blocks: [{ path: '/admin' }] }),
    ingress('shop/home', '/'),
    ingress('shop/cart', '/cart', { annotations }),
    ingress('thief/cart', '/cart'),
  );
  const { code, stdout } = await braid(['plan', '-f', '-'], { input });
  t.equal(code, 1);
  t.match(stdout, /Refused.*thief\/cart/);
  t.match(
    stdout,
    /\/admin.*status 403\n.*\/cart +shop\/cart +shop\/web:80 +only from 10.0.0.0\/8\n.*shop\/home.*\n +Capacity: rules 4 of 100/,
  );
});

t.test('--cluster compares with what is live, and writes nothing', async (t) => {
  const { kubectl, kubeconfig, stop } = await startControlPlane();
  t.teardown(stop);
  await kubectl(['apply', '-f', 'manifests/crd.yaml']);
  const input = documents(group(), ingress('default/cart', '/cart'));
  await eventually(async () => (await kubectl(['apply', '-f', '-'], { input })).code === 0);
  const state = async () => (await kubectl(['get', 'ingress,ingressgroups,services', '-A', '-o', 'json'])).stdout;
  const before = await state();
  const web =
    'apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {selector: {app: web}, ports: [{port: 80}]}\n';
  const { code, stdout } = await braid(['plan', '--cluster', '--kubeconfig', kubeconfig, '-o', 'json', '-f', '-'], {
    input: documents(web, ingress('default/pay', '/pay'), ingress('thief/cart', '/cart')),
  });
  const { groups, refused } = JSON.parse(stdout);
  t.equal(code, 1);
  t.match(refused, [{ ingress: 'thief/cart' }]);
  t.strictSame(
    groups[0].changes.map(({ kind, owner, action, was }) => [kind, owner, was?.action, action]),
    [
      ['moved', 'default/cart', 'status 503', 'default/web:80'],
      ['gained', 'default/pay', undefined, 'default/web:80'],
    ],
  );
  t.equal(await state(), before);
});

// Each of the soak's checks passes a sound state, and objects to one with a single thing broken.
import t from 'tap';
import { endpointSlice, group, ingress, service } from '../rig/objects.js';
import { conflictsAmong, overrunsAmong } from './checks/admitted.js';
import { albInDns, misdirected, sharesOf } from './checks/answers.js';
import { staleCertificates, uncoveredHosts } from './checks/certificates.js';
import { leaksInAws, leaksInCluster, leftClaims } from './checks/leaks.js';
import { judgeMemory } from './checks/memory.js';
import { Passage } from './checks/passage.js';
import { routesOf } from './checks/routes.js';
import { servedByIngress } from './checks/served.js';
import { differences, misreports } from './checks/settled.js';
import { Store } from './checks/store.js';
import { BYSTANDER } from './estate.js';

const routes = (fragments) => Object.entries(fragments).flatMap(([id, ats]) => routesOf(ingress(id, ats)));
const merged = (...given) => marked(ingress('edge/g', given));

function marked(object, annotations = {}) {
  Object.assign(object.metadata, { labels: { 'ingressbraid.io/output-of': 'g' }, annotations });
  return object;
}

/** Group `g`, with the bystander's one route served through a bridge. */
function soundStore() {
  const store = new Store();
  const fragment = ingress('bystander/x', ['a.soak.test/x'], { group: 'g' });
  fragment.metadata.uid = 'uid';
  fragment.status = { loadBalancer: { ingress: [{ hostname: 'lb' }] } };
  store.take({ key: 'ingress/bystander/x', revision: 7, object: fragment });
  store.groups.set('g', { ...group('g'), status: { fragments: 1, conditions: [{ type: 'Ready', status: 'True' }] } });
  store.ingresses.set('edge/g', merged({ at: 'a.soak.test/x', to: 'bridge' }));
  for (const id of [BYSTANDER.backend, 'edge/bridge']) {
    const [object, slice] = service(id, [BYSTANDER.address]);
    store.services.set(id, marked(object, { 'ingressbraid.io/source': `${BYSTANDER.backend}:80` }));
    store.slices.set(id, slice);
  }
  return store;
}

/** `check(store)` finds nothing in the sound store, and `wanted` after each case's `spoil(store)`. */
function objects(t, check, cases) {
  t.strictSame(check(soundStore()), [], 'sound');
  for (const [spoil, wanted] of cases) {
    const store = soundStore();
    spoil(store);
    t.match(check(store).join('\n'), wanted, wanted.source);
  }
}

const loseRoute = (store) => store.ingresses.set('edge/g', merged());
const loseBridge = (store) => store.services.delete('edge/bridge');
const losePod = (store) => store.slices.set('edge/bridge', endpointSlice('edge/bridge', ['10.9.9.9']));

t.test('a conflict is found by the rule of sharing', async (t) => {
  const found = (other) =>
    ['Route', 'Subtree', 'Host'].map(
      (sharing) => conflictsAmong(routes({ 'a/x': ['h.test/x'], ...other }), { sharing }).length,
    );
  t.strictSame(found({ 'b/x': ['h.test/x'] }), [1, 1, 1]);
  t.strictSame(found({ 'b/x': ['h.test/x/y'] }), [0, 1, 1]);
  t.strictSame(found({ 'b/x': ['*.test/'] }), [0, 1, 1]);
  t.strictSame(found({ 'b/x': ['*.test/xy'] }), [0, 0, 1]);
  t.strictSame(found({ 'a/twin': ['h.test/x'], 'b/x': ['other.test/x'] }), [0, 0, 0]);
});

t.test('a passed quota or capacity is found, and a duplicate counts once', async (t) => {
  const held = routes({ 'a/x': ['h/1', 'h/2'], 'a/twin': ['h/1'], 'b/x': ['h/3'] });
  t.strictSame(overrunsAmong(held, { quota: 2, capacity: 3 }), []);
  t.strictSame(overrunsAmong(held, { quota: 1, capacity: 3 }), ['a has 2 routes, and the limit is 1']);
  t.strictSame(overrunsAmong(held, { quota: 2, capacity: 2 }), ['the group has 3 routes, and the limit is 2']);
});

t.test('a request that went astray is found, though a later write mended it', async (t) => {
  function strays(store) {
    const passage = new Passage();
    passage.allow(store.routesIn('g'));
    for (const state of [store, soundStore()]) passage.see(servedByIngress(state, 'g'), 'a write');
    return passage.strays();
  }
  objects(t, strays, [
    [loseRoute, /a.soak.test\/x went to 404 after a write/],
    [loseBridge, /went to a bridge that does not exist/],
    [losePod, /without its steady pod/],
    [(store) => store.ingresses.delete('edge/g'), /went to no load balancer/],
  ]);
});

t.test('a target that differs from a fresh merge is found', async (t) => {
  const addRule = (store) => store.ingresses.get('edge/g').spec.rules.push(...merged('unasked.test/').spec.rules);
  objects(t, (store) => differences(store, 'g', servedByIngress(store, 'g')), [
    [loseRoute, /goes to 404 \[\], not bystander\/web/],
    [losePod, /goes to bystander\/web \[10.9.9.9\]/],
    [addRule, /2 rules for 1 routes/],
  ]);
});

t.test('a wrong status is found', async (t) => {
  const fragment = (store) => store.ingresses.get('bystander/x');
  objects(t, (store) => misreports(store, 'g', 'lb'), [
    [(store) => delete fragment(store).status, /has the address undefined/],
    [(store) => (fragment(store).metadata.annotations['ingressbraid.io/problem'] = 'x'), /has the problem x/],
    [(store) => delete store.groups.get('g').status.conditions, /not ready/],
    [(store) => store.groups.get('g').status.fragments++, /counts 2 fragments/],
  ]);
});

t.test('a leak in the cluster is found', async (t) => {
  const addRecord = (store) =>
    store.configMaps.set('x', { kind: 'ConfigMap', metadata: { name: 'braid-served-old-1' } });
  const hold = (store) => Object.assign(store.groups.get('g').metadata, { deletionTimestamp: 't', finalizers: ['f'] });
  objects(t, leaksInCluster, [
    [loseRoute, /Service bridge\nEndpointSlice bridge/],
    [(store) => store.groups.clear(), /Ingress g/],
    [addRecord, /ConfigMap braid-served-old-1/],
    [hold, /IngressGroup g, held by a finalizer/],
  ]);
});

t.test('a claim is a leak once its write is stored, or its time is up', async (t) => {
  function left(base, expired) {
    const store = soundStore();
    const claims = JSON.stringify([{ namespace: 'bystander', name: 'x', uid: 'uid', base }]);
    store.configMaps.set('ledger', { metadata: { labels: { 'ingressbraid.io/group': 'g' } }, data: { claims } });
    return leftClaims(store, ['g'], { expired }).length;
  }
  t.strictSame([left('7', false), left('6', false), left('7', true)], [0, 1, 1]);
});

t.test('a leak in AWS is found', async (t) => {
  const rules = [{ actions: [{ ForwardConfig: { TargetGroups: [{ TargetGroupArn: 'used', Weight: 1 }] } }] }];
  const balancer = (name) => ({
    name,
    tags: { 'ingressbraid.io/group': name },
    securityGroups: ['sg'],
    listeners: [{ rules }],
  });
  const admitting = (GroupId) => ({ ReferencedGroupInfo: { GroupId } });
  const sound = {
    balancers: [balancer('g')],
    targetGroups: [{ arn: 'used' }],
    securityGroups: [{ GroupId: 'sg' }],
    inboundRules: [admitting('sg')],
  };
  const leaksWith = (kind, ...more) => leaksInAws(soundStore(), { ...sound, [kind]: [...sound[kind], ...more] });
  t.strictSame(leaksWith('balancers'), []);
  t.match(leaksWith('balancers', balancer('old')), [/load balancer old/]);
  t.match(leaksWith('targetGroups', { arn: 'idle', name: 'idle', tags: {} }), [/target group idle/]);
  t.match(leaksWith('securityGroups', { GroupId: 'old', GroupName: 'old' }), [/security group old/]);
  t.match(leaksWith('inboundRules', admitting('old'), admitting('sg')), [/admits old/, /admits sg/]);
});

/** An ALB whose listener on port 80 forwards everything, with these weights, to the Services a/0, a/1 and so on. */
function forwarding(...weights) {
  const TargetGroups = weights.map((Weight, at) => ({ TargetGroupArn: at, Weight }));
  return {
    dnsName: 'lb',
    listeners: [{ port: 80, rules: [], defaultActions: [{ Type: 'forward', ForwardConfig: { TargetGroups } }] }],
    targetGroups: weights.map((_, at) => ({
      arn: at,
      tags: { 'ingressbraid.io/service': `a/${at}:80` },
      targets: [{ id: `pod-${at}`, state: 'healthy' }],
    })),
  };
}

t.test('an answer that is not allowed is found, as is a wrong address or share', async (t) => {
  const wrong = (balancer, request) => misdirected(balancer, { host: 'h.test', ...request }, ['a/0', '403']);
  t.strictSame(wrong(forwarding(1, 0)), []);
  t.strictSame(wrong(forwarding(9, 1)), ['h.test:80/ went to a/1, not a/0 or 403']);
  t.match(wrong(forwarding(0)), [/went to no target group/]);
  t.match(wrong(forwarding(1), { port: 443 }), [/went to refused/]);
  t.strictSame(wrong(albInDns([forwarding(1)], soundStore(), 'bystander/x')), []);
  t.match(wrong(albInDns([{ ...forwarding(1), dnsName: 'other' }], soundStore(), 'bystander/x')), [/no load balancer/]);
  t.same(Object.fromEntries(sharesOf(forwarding(3, 1), { host: 'h.test' }, String)), { 'pod-0': 0.75, 'pod-1': 0.25 });
});

t.test('a host with no certificate is found, as is one with an old certificate', async (t) => {
  const listener = { defaultCertificate: 'first', certificates: ['second'] };
  const names = new Map(Object.entries({ first: ['a.test'], second: ['b.test'] }));
  t.strictSame(uncoveredHosts(listener, ['a.test', 'b.test', 'c.test'], names), ['c.test has no certificate']);
  const inAcm = [{ CertificateArn: 'first', SubjectAlternativeNames: ['a.test'], NotAfter: new Date(90 * 86_400_000) }];
  const stale = (days) => staleCertificates(listener, new Map([['a.test', days]]), inAcm, 0);
  t.strictSame([stale(90), stale(91)], [[], ['a.test has a certificate for 90 days, and its Secret one for 91']]);
});

t.test('memory that keeps rising is found, and warming up or a short life is not', async (t) => {
  const MIB = 2 ** 20;
  const judge = (figuresAt, length = 100) =>
    judgeMemory(
      Array.from({ length }, (_, at) => ({ at: at * 3000, live: MIB, rss: 0, handles: 9, ...figuresAt(at) })),
    );
  const leaking = (at) => ({ live: 0.1 * at * MIB });
  t.equal(judge(leaking).wrong.length, 1);
  t.equal(judge((at) => ({ handles: at })).wrong.length, 1);
  const warming = (at) => ({ live: ([31, 33, 33, 33, 44, 47][Math.floor(at / 17)] + (at % 7)) * MIB });
  t.strictSame(judge(warming, 102).wrong, []);
  t.strictSame(judge(leaking, 20), {
    wrong: [],
    summary: 'not judged: that takes 240 s with no kill (--seconds 480), and it had 57',
  });
});

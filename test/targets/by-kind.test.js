// A third kind of target needs nothing but its entry in the list.
import t from 'tap';
import { z } from 'zod';
import { Cluster } from '../../src/core/cluster.ts';
import { merge } from '../../src/core/merge/merge.ts';
import { verdict } from '../../src/core/verdict/verdict.ts';
import { source } from '../../src/registry.ts';
import { albKind } from '../../src/targets/alb/kind.ts';
import { composeKinds } from '../../src/targets/by-kind.ts';
import { mergedIngressKind } from '../../src/targets/ingress/kind.ts';
import { groupOf as storedGroupOf, ingress } from '../core/world.js';

const toyKind = (key) => ({
  key,
  settings: z.strictObject({ zone: z.string(), size: z.int().default(3), racks: z.array(z.string()).default([]) }),
  immutableFields: ['zone', 'racks'],
  specRules: [],
  flags: [{ syntax: `--${key}-url <url>`, description: 'where it is' }],
  profile: ({ spec }) => ({ size: spec[key].size }),
  patchPod: ({ namespace }) => [{ op: 'add', path: `/metadata/labels/${key}`, value: namespace }],
  load: async () => (context) => ({ observe: async () => `${key} in ${context.clusterName}` }),
});
const kinds = composeKinds([albKind, mergedIngressKind, toyKind('toy')]);
const groupOf = (spec, { groupSpec } = kinds) => ({ metadata: { name: 'g' }, spec: groupSpec.parse(spec) });

t.test("a new kind's settings are parsed, and give the group its profile", async (t) => {
  const group = groupOf({ toy: { zone: 'a' } });
  t.strictSame(kinds.profileOf(group), { size: 3 });
  t.equal(kinds.targetKindOf(groupOf({ alb: {} })), albKind);
  t.equal(kinds.describeImmutableChange(group, groupOf({ toy: { zone: 'b' } })), 'spec.toy.zone cannot change');
  t.equal(kinds.describeImmutableChange(group, groupOf({ alb: {} })), 'spec.toy cannot change to spec.alb');
  t.equal(kinds.describeImmutableChange(group, groupOf({ toy: { zone: 'a', size: 4 } })), undefined);
  t.throws(() => groupOf({ toy: { zone: 1 } }), /zone/);
  t.throws(() => groupOf({ toy: { zone: 'a' }, alb: {} }), /exactly one of alb, ingress and toy/);
});

t.test("a new kind's flags and Pod patch join the others'", async (t) => {
  t.equal(kinds.targetFlags.at(-1).syntax, '--toy-url <url>');
  t.strictSame(kinds.patchPod({ namespace: 'shop' }), [{ op: 'add', path: '/metadata/labels/toy', value: 'shop' }]);
});

t.test('each group goes to the running target of its kind', async (t) => {
  const toys = composeKinds([toyKind('one'), toyKind('two')]);
  const target = (await toys.loadTargets())({ clusterName: 'prod' });
  t.equal(await target.observe(groupOf({ two: { zone: 'a' } }, toys)), 'two in prod');
  t.equal(await target.observe(groupOf({ one: { zone: 'a' } }, toys)), 'one in prod');
});

/** The profile of a target that is neither an ALB nor a merged Ingress. Each route takes one of its rules. */
const PLAIN_PROFILE = {
  specKey: 'proxy',
  noun: 'proxy',
  plainPath: 'prefix',
  readsGlobs: false,
  listeners: [],
  tlsFrom: 'secrets',
  resolvesNames: false,
  limits: { rules: { limit: 100, noun: 'rules' } },
  baseline: [],
  inspect: () => [],
  substitute: () => undefined,
  resourceRequestsOf: ({ key }) => [{ resource: 'rules', key, amount: 1 }],
  checkSettings: () => [],
  clashesWith: () => [],
};

/** Reviews an Ingress in a group with that profile, and then merges it as if it had been stored all the same. */
function onPlainTarget({ onIngress, onService }) {
  const cluster = new Cluster({ classes: ['braid'], source, profileOf: () => PLAIN_PROFILE });
  cluster.setGroup('g', storedGroupOf('g', { quota: { rulesPerNamespace: 1 } }));
  const metadata = { namespace: 'a', name: 'web', annotations: onService };
  const spec = { selector: { app: 'web' }, ports: [{ port: 80 }] };
  cluster.setService('a/web', source.cachedServiceSchema.parse({ metadata, spec }));
  const object = ingress('a/site', 'a.test/', { annotations: onIngress });
  const { problems } = verdict(cluster, { object });
  cluster.setObject('a/site', object);
  const [route] = merge(cluster, 'g', new Map()).definition.routes;
  return { messages: problems.map(({ message }) => message), answer: route?.action.status ?? route?.action.kind };
}

t.test('a target that serves only plain routes admits those, and fails closed for any guard', async (t) => {
  t.strictSame(onPlainTarget({}), { messages: [], answer: 'forward' });
  const guard = { 'haproxy.org/allow-list': '10.0.0.0/8' };
  for (const where of ['onIngress', 'onService']) {
    const { messages, answer } = onPlainTarget({ [where]: guard });
    t.equal(answer, 503, where);
    t.match(messages, [/cannot honour on the group's proxy/]);
    t.notMatch(messages.join(), /ALB|bridge|merged/);
  }
});

import t from 'tap';
import { chooseSubnets } from '../../../src/targets/alb/balancer/placement.ts';
import * as marks from '../../../src/targets/alb/ownership-tags.ts';
import { backend, groupOf } from './definitions.js';

const owner = { cluster: 'blue', instance: 'braid' };
const group = groupOf('public');
const scope = marks.scopeOf(owner, group);
const subnet = (id, zone, more) => ({ id, zone, kind: 'zone', vpcId: 'vpc-1', freeAddresses: 100, tags: {}, ...more });
const of = (cluster) => ({ tags: { [`kubernetes.io/cluster/${cluster}`]: 'shared' } });

t.test("one subnet a zone: the cluster's own first, never another's or a full one", async (t) => {
  const subnets = [
    subnet('a1', 'a'),
    subnet('a2', 'a', of('blue')),
    subnet('b3', 'b'),
    subnet('b2', 'b'),
    subnet('b1', 'b', { freeAddresses: 7 }),
    subnet('c1', 'c', { ...of('green'), vpcId: 'vpc-2' }),
  ];
  t.same(chooseSubnets('blue', group, subnets), { vpcId: 'vpc-1', subnets: ['a2', 'b2'] });
});

t.test('too few zones, or too many VPCs, say what to do', async (t) => {
  t.match(chooseSubnets('blue', group, [subnet('a1', 'a'), subnet('a2', 'a')]), {
    reason: 'NoSubnets',
    message: 'Tag subnets with kubernetes.io/role/internal-elb=1',
  });
  t.match(chooseSubnets('blue', group, [subnet('a', 'a'), subnet('b', 'b', { vpcId: 'vpc-2' })]), {
    reason: 'AmbiguousVpc',
    message: /vpc-1, vpc-2.*--vpc-id/,
  });
});

t.test('stored names keep their form, since running installs find their things by them', async (t) => {
  t.same(
    [scope.loadBalancer, marks.securityGroupName(scope), marks.targetGroupName(scope, 'vpc-1', backend('web'))],
    ['braid-public-e3780830f59c', 'braid-aabe2cc6fff3897922b3', 'braid-aabe2cc6-de1f81352b0bcef89'],
  );
  t.same(marks.ruleTags(scope, { route: 'abc', fragment: 'shop/web' }), {
    'ingressbraid.io/group': 'public',
    'ingressbraid.io/holder/blue/braid': 'v=1',
    'ingressbraid.io/route': 'abc',
    'ingressbraid.io/ns/blue/braid': 'shop',
    'ingressbraid.io/name/blue/braid': 'web',
  });
});

t.test('any group name gives a name that AWS accepts', async (t) => {
  for (const name of ['a'.repeat(63), 'twelve.chars.more']) {
    t.match(marks.scopeOf(owner, groupOf(name)).loadBalancer, /^(?=.{1,32}$)[a-z0-9]+(-[a-z0-9]+)*$/);
  }
});

t.test("a thing is ours only with our group's and our install's marks, and nobody else's", async (t) => {
  t.ok(marks.isOurs(scope, marks.resourceTags(scope)));
  for (const other of [{ cluster: 'green' }, { instance: 'inner' }, { group: 'other' }]) {
    const theirs = marks.resourceTags({ ...scope, ...other });
    t.notOk(marks.isOurs(scope, theirs));
    t.notOk(marks.isOurs(scope, { ...marks.resourceTags(scope), ...theirs }));
  }
});

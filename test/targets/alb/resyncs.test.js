// How the resyncs of several groups share an account's calls.
import t from 'tap';
import { eventually } from '../../rig/eventually.js';
import { groupOf, route } from './definitions.js';
import { operations, startHarness } from './harness.js';

const h = await startHarness(t, { shuffle: false });
const on = (service) => route('x.com', `/${service}`, service);
const lists = (calls) => operations(calls).filter((name) => name === 'DescribeTargetGroups').length;

/** Three groups that are served, and a target that has yet to look at them. */
async function restarted(options) {
  const groups = ['a', 'b', 'c'].map((name) => groupOf(`${h.group.metadata.name}-${name}`));
  const first = h.start();
  for (const group of groups) await h.serve(first, [on('one')], { group });
  h.stopTargets();
  const target = h.start(options);
  const resync = (group, routes = [on('one')]) => h.serve(target, routes, { group, resync: true });
  return { groups, target, resync };
}

t.test(
  "one list of the region's target groups serves a round of resyncs, and the next round has its own",
  async (t) => {
    const { groups, resync } = await restarted();
    const atOnce = await h.callsOf(() => Promise.all(groups.map((group) => resync(group))));
    t.equal(lists(atOnce), 1);
    t.notOk(atOnce.some(({ write }) => write));
    t.equal(lists(await h.callsOf(() => resync(groups[0]))), 1);
    t.equal(lists(await h.callsOf(() => resync(groups[1]))), 0);
    h.clock += 60_000;
    t.equal(lists(await h.callsOf(() => resync(groups[2]))), 1, 'an old list is not used');
  },
);

t.test('a group does not go by a list that is older than its own writes', async (t) => {
  const { groups, target, resync } = await restarted();
  const [a, b] = groups;
  await resync(a);
  await h.serve(target, [on('one'), on('two')], { group: b });
  t.strictSame(await h.writesOf(() => resync(b, [on('one'), on('two')])), []);
});

t.test('a list that fails is not kept', async (t) => {
  const { groups, resync } = await restarted();
  h.aws.fail('DescribeTargetGroups', 'AccessDenied');
  await t.rejects(resync(groups[0]));
  t.strictSame(await h.writesOf(() => resync(groups[1])), []);
});

t.test('a resync that is out of calls goes on as soon as a change waits for it', async (t) => {
  // At this rate resyncs have six calls, changes as many more, and then there are three a second.
  const rate = 0.3;
  const { groups, target } = await restarted({ clientConfig: { ...h.aws.clientConfig, rate } });
  const from = h.aws.calls.length;
  const awaited = new Set();
  const ended = [];
  const resyncs = groups.map(async (group) => {
    await target.observe(group, { resync: true, isAwaited: () => awaited.has(group) });
    ended.push(group);
  });
  await eventually(() => h.aws.calls.length - from >= 6, { interval: 5 });
  awaited.add(groups[2]);
  await Promise.all(resyncs);
  t.equal(ended[0], groups[2]);
});

// Random histories in a crowded range of priorities, with a probe after every step.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { planInRange } from '../../../src/targets/alb/existing/rules.ts';
import { ruleMatches } from '../../../src/targets/alb/rules/matching.ts';
import { pairRules } from '../../../src/targets/alb/rules/pairs.ts';
import { compiledRules } from '../../aws/compiled.js';
import { fuzz } from '../../fuzz/check.js';
import { definitionOf, groupOf, route } from './definitions.js';

const HOSTS = ['a.x.com', '*.x.com', ''];
const PATHS = ['/', '/a', '/a/b', '/a/b/c', '/d'];
const REQUESTS = ['a.x.com', 'b.x.com', 'y.com'].flatMap((host) => PATHS.map((path) => ({ host, path, headers: {} })));
const MATCHES = HOSTS.flatMap((host) => PATHS.map((path) => [host, path]));
const MOST_RULES = 6;
const routes = fc.uniqueArray(fc.tuple(fc.nat(MATCHES.length - 1), fc.constantFrom(200, 201)), {
  maxLength: MOST_RULES,
  selector: ([at]) => at,
});
const owners = (priority) => ({
  arn: `owner-${priority}`,
  priority,
  conditions: [{ field: 'host-header', values: [{ value: 'owner.com' }] }],
});

const answers = (rules) =>
  REQUESTS.map((request) => {
    const rule = rules.find(({ conditions }) => ruleMatches(conditions, request));
    return rule && `${rule.record.route} ${rule.action.status}`;
  });

t.test('rules stay inside the range, and each request gets its old or its new answer', async (t) => {
  let serial = 0;
  const property = fc.property(
    fc.array(routes, { maxLength: 6 }),
    fc.nat(4),
    fc.constantFrom(1, 700, 49_989),
    (history, slack, from) => {
      const range = { from, to: from + MOST_RULES + slack + 1 };
      let live = [owners(from + 3)];
      const inOrder = () => live.toSorted((a, b) => a.priority - b.priority);
      for (const version of history) {
        const definition = definitionOf(
          groupOf('g'),
          version.map(([at, status]) => route(...MATCHES[at], status)),
        );
        const [{ rules }] = compiledRules(definition);
        const [before, after] = [answers(inOrder()), answers(rules)];
        const hasRoomForBoth = live.length + rules.length <= range.to - range.from;
        for (let round = 0, isDone = false; !isDone; round++) {
          assert.ok(round < 30, 'the plans never end');
          const { steps, isWhole } = planInRange(pairRules(rules, live), live, 100, range);
          isDone = isWhole;
          for (const { kind, ...step } of steps) {
            if ('priority' in step) {
              assert.ok(step.priority >= range.from && step.priority <= range.to, 'inside the range');
              assert.ok(
                live.every(({ priority }) => priority !== step.priority),
                'on a free priority',
              );
            }
            if (kind === 'createRule') live = [...live, { ...step, arn: String(serial++) }];
            else if (kind === 'deleteRule') live = live.filter(({ arn }) => arn !== step.arn);
            else live = live.map((rule) => (rule.arn === step.arn ? { ...rule, ...step } : rule));
            const astray = answers(inOrder()).filter((answer, at) => answer !== before[at] && answer !== after[at]);
            // With no room a rule is written over another, which only keeps the requests that both versions answer alike.
            const harmed = answers(inOrder()).filter((answer, at) => before[at] === after[at] && answer !== after[at]);
            assert.deepEqual(hasRoomForBoth ? astray : harmed, []);
          }
        }
        assert.deepEqual(answers(inOrder()), after);
        assert.deepEqual(planInRange(pairRules(rules, live), live, 100, range).steps, []);
      }
    },
  );
  await fuzz(t, 500, property);
});

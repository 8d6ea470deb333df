import { blocksOf } from '../../../policy/blocks.ts';
import type { Group } from '../../../policy/group.ts';
import { problem, quote } from '../../../policy/problems.ts';
import type { DraftRoute, Profile } from '../../../policy/profile.ts';
import { type Match, describeMatch } from '../../../routing/match.ts';
import type { Demand } from '../../../routing/route.ts';
import { type ListenerSpec, listenersOf } from './listeners.ts';
import { MAX_VALUE_LENGTH, type RuleCondition } from './rules/conditions.ts';
import { actionFaults, listenerFaults, servingFaults, targetGroupKeys } from './rules/faults.ts';
import { TARGET_GROUPS } from './rules/handover.ts';
import { type Layer, blocksOn, layersOf } from './rules/layout.ts';
import { RULES_PER_ROUTE, VALUES_PER_RULE, WILDCARDS_PER_RULE, splitMatch } from './rules/split.ts';

const DEFAULT_RULES = 100;
const DEFAULT_CERTIFICATES = 25;

const NOUNS: Record<string, string> = { 'host-header': 'host', 'path-pattern': 'path' };

function conditionFaults({ field, header, regex, values }: RuleCondition): string[] {
  const noun = NOUNS[field] ?? `${field} value`;
  const texts = values.flatMap(({ key, value }) => (key ? [key, value] : [value]));
  const longest = Math.max(...texts.map((text) => text.length));
  const faults: string[] = [];
  if (longest > MAX_VALUE_LENGTH) {
    faults.push(
      `its ${noun} takes ${longest} characters as an ALB ${regex ? 'regex' : 'pattern'}, and the limit is ${MAX_VALUE_LENGTH}. Shorten it`,
    );
  }
  if (texts.some((text) => !/^[ -~]+$/.test(text))) {
    faults.push(`an ALB matches only printable ASCII, and no empty ${noun}. Write other characters percent-encoded`);
  }
  if (header !== undefined && (!/^[-\w!#$%&'+.^`|~]{1,40}$/.test(header) || header.toLowerCase() === 'host')) {
    faults.push('a header condition needs a name of 1 to 40 characters, with no wildcard, and other than Host');
  }
  if (field === 'http-request-method' && texts.some((text) => !/^[-A-Z_]{1,40}$/.test(text))) {
    faults.push('a method is 1 to 40 capital letters, hyphens and underscores');
  }
  return faults;
}

function matchFaults(match: Match): string[] {
  const rules = splitMatch(match);
  if (rules.length === 0) {
    return [
      `an ALB rule holds ${VALUES_PER_RULE} conditions (host and path included) and ${WILDCARDS_PER_RULE} wildcards, each condition needs a value, and a route may take ${RULES_PER_ROUTE} rules. Use fewer conditions or values`,
    ];
  }
  const twice = ['method', 'source-ip']
    .filter((kind) => match.conditions.filter((condition) => condition.kind === kind).length > 1)
    .map((kind) => `an ALB rule has one ${kind} condition. List all the values in one`);
  return [...twice, ...new Set(rules.flat().flatMap(conditionFaults))];
}

export const ruleLimitOf = (group: Group): number => group.spec.alb?.limits.rules ?? DEFAULT_RULES;

const ruleCount = (layers: Layer[]): number => layers.reduce((count, { rules }) => count + rules.length, 0);

/** The first of the group's certificates is each listener's default, which AWS does not count. */
const certificateDemands = (group: Group, listeners: ListenerSpec[], arns: string[] = []): Demand[] =>
  listeners
    .filter(({ protocol }) => protocol === 'HTTPS')
    .flatMap(({ port }) =>
      [...new Set(arns)]
        .filter((arn) => arn !== group.spec.alb?.certificates?.[0])
        .map((arn) => ({ resource: 'certificates', key: `${port} ${arn}`, amount: 1 })),
    );

/** What the group's ALB can express and hold. */
export function albProfile(group: Group): Profile {
  const listeners = listenersOf(group);
  const blocking = listeners.filter((listener) => blocksOn(group, listener).length > 0).length;
  const layoutOf = (route: DraftRoute) =>
    listeners.map((listener) => ({ listener, layers: layersOf(group, route, listener) }));
  return {
    plainPath: 'exact',
    baseline: [
      ...blocksOf(group).map(({ key, match }) => ({
        resource: 'rules',
        key,
        amount: splitMatch(match).length * blocking,
      })),
      ...certificateDemands(group, listeners, group.spec.alb?.certificates),
    ],
    limits: {
      rules: {
        limit: ruleLimitOf(group),
        noun: 'rules',
        remedy: 'raise the AWS quota of rules per ALB, and spec.alb.limits.rules with it',
      },
      targetGroups: { limit: TARGET_GROUPS, noun: 'target groups', remedy: 'add a second group' },
      certificates: {
        limit: group.spec.alb?.limits.certificates ?? DEFAULT_CERTIFICATES,
        noun: 'certificates',
        remedy: 'raise the AWS quota of certificates per ALB, and spec.alb.limits.certificates with it',
      },
    },
    inspect(route) {
      const { match, action, field } = route;
      const serving = layoutOf(route).flatMap(({ listener, layers }) =>
        layers.filter(({ role }) => role === 'serve').map((layer) => ({ listener, layer })),
      );
      const faults = new Set([
        ...[...new Set([match, ...serving.map(({ layer }) => layer.match)])].flatMap(matchFaults),
        ...actionFaults(action),
        ...servingFaults(route),
        ...serving.flatMap(({ listener }) => listenerFaults(action, listener)),
      ]);
      return [...faults].map((fault) =>
        problem('Invalid', field, `${quote(describeMatch(match))} cannot go on an ALB: ${fault}.`),
      );
    },
    demands(route) {
      const layout = layoutOf(route).filter(({ layers }) => layers.length > 0);
      return [
        { resource: 'rules', key: route.key, amount: ruleCount(layout.flatMap(({ layers }) => layers)) },
        ...targetGroupKeys(route.action).map((key) => ({ resource: 'targetGroups', key, amount: 1 })),
        ...certificateDemands(
          group,
          layout.map(({ listener }) => listener),
          route.certificateArns,
        ),
      ];
    },
  };
}

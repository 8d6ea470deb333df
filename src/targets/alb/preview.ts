// Lists, for `braid plan`, the writes that take an ALB to a definition. It starts from the ALB as it was read from AWS or,
// failing that, as Braid would have built it from an earlier definition.
import type { Definition } from '../../core/merge/definition.ts';
import { routeId } from '../../routing/digest.ts';
import { describeMatch } from '../../routing/match.ts';
import { type Backend, backendsOf } from '../../routing/route.ts';
import { HEALTH_PROBE_PATH } from './backends/health-probe.ts';
import { backendFromTags } from './backends/target-group.ts';
import { ruleLimitOf } from './profile.ts';
import { compileRules, type Lookups } from './rules/compile.ts';
import { hostAndPathText, type RuleCondition } from './rules/conditions.ts';
import type { DesiredListener, DesiredRule } from './rules/desired.ts';
import { type LiveRule, type RuleStep, targetGroupsIn } from './rules/live.ts';
import { planRules } from './rules/plan.ts';
import { NO_FRAGMENT } from './rules/tag-record.ts';
import { targetGroupId } from './rules/target-group-id.ts';
import { albSettingsOf, hasAlb } from './settings.ts';
import { type AlbSnapshot, awaitsCertificate, targetGroupNameIn } from './snapshot.ts';

export interface AwsStep {
  verb: 'create' | 'change' | 'retag' | 'move' | 'delete';
  resource: 'load balancer' | 'listener' | 'target group' | 'rule';
  /** The port of the listener concerned. */
  port?: number;
  subject: string;
  /** The number of the ALB, if the group has several. */
  balancer?: number;
}

const VERBS = {
  createRule: 'create',
  modifyRule: 'change',
  tagRule: 'retag',
  moveRule: 'move',
  deleteRule: 'delete',
} as const satisfies Record<RuleStep['kind'], AwsStep['verb']>;

const ROLES = { serve: '', block: ' (block)', upgrade: ' (redirect to HTTPS)', deny: ' (403)', closed: ' (503)' };

/** The ALB before the writes. */
interface Start {
  listeners: { port: number; rules: LiveRule[] }[];
  /** What each target group is for, by its name. */
  targetGroups: Map<string, string>;
  /** What each rule is for, by its `conditions` object. */
  subjects: Map<RuleCondition[], string>;
  nameOf: (backend: Backend) => string;
  lookups: Lookups;
  /** Whether Braid cannot create the definition's listener on this port yet. */
  awaitsCertificate?: (definition: Definition, port: number) => boolean;
}

const ownerText = (fragment: string): string => (fragment === NO_FRAGMENT ? '' : ` of ${fragment}`);
const describeRule = ({ match, role, record }: DesiredRule): string =>
  `${describeMatch(match)}${ownerText(record.fragment)}${ROLES[role]}`;
const describeBackend = ({ namespace, service, port }: Backend): string =>
  `Service ${namespace}/${service} port ${port}`;

const subjectsOf = (listeners: DesiredListener[]) =>
  listeners.flatMap(({ rules }) => rules.map((rule) => [rule.conditions, describeRule(rule)] as const));

const targetGroupsOf = (definition: Definition | undefined, nameOf: Start['nameOf']): Map<string, string> =>
  new Map(definition?.routes.flatMap(backendsOf).map((backend) => [nameOf(backend), describeBackend(backend)]));

/** The rules that a new listener would have once the planner has filled it. */
const rulesAsBuilt = (listener: DesiredListener): LiveRule[] =>
  planRules(listener, [], Infinity).flatMap((step, index) =>
    step.kind === 'createRule' ? [{ ...step, arn: String(index) }] : [],
  );

function asBuilt(definition: Definition | undefined): Start {
  const nameOf = ({ key }: Backend): string => key;
  // No Secret is read here, so an OIDC client is identified by the name of its Secret.
  const lookups: Lookups = {
    clientOf: ({ namespace, auth }) =>
      auth?.kind === 'oidc' ? { id: `${namespace}/${auth.secretName}`, fingerprint: '' } : undefined,
  };
  const compiled = definition ? compileRules(definition, nameOf, lookups) : [];
  const listeners = compiled.map((listener) => ({ port: listener.port, rules: rulesAsBuilt(listener) }));
  return {
    listeners,
    targetGroups: targetGroupsOf(definition, nameOf),
    subjects: new Map(subjectsOf(compiled)),
    nameOf,
    lookups,
  };
}

/** Leaves out the rules that Braid will remove by itself in a while: those of kept routes, and health probes. */
function asRead(snapshot: AlbSnapshot, { group, routes }: Definition): Start {
  const withKeptRoutes = new Set(group.status?.kept?.map(({ fragment }) => fragment));
  const stored = new Set(routes.map(routeId));
  const isPassing = ({ record, conditions }: LiveRule): boolean =>
    record !== undefined &&
    !stored.has(record.route) &&
    (withKeptRoutes.has(record.fragment) || hostAndPathText(conditions).includes(HEALTH_PROBE_PATH));
  const own = snapshot.listeners.filter(({ ours }) => ours);
  const listeners = own.map(({ port, rules }) => ({ port, rules: rules.filter((rule) => !isPassing(rule)) }));
  const rules = listeners.flatMap((listener) => listener.rules);
  const used = targetGroupsIn(rules);
  const passing = targetGroupsIn(own.flatMap((listener) => listener.rules.filter(isPassing)));
  const logins = new Map(
    rules.flatMap(({ record, action }) =>
      action?.auth?.kind === 'oidc' && record
        ? [[record.route, { id: action.auth.clientId, fingerprint: record.secretFingerprint ?? '' }] as const]
        : [],
    ),
  );
  const targetGroups = [...snapshot.targetGroups].filter(([name]) => used.has(name) || !passing.has(name));
  return {
    listeners,
    targetGroups: new Map(
      targetGroups.map(([name, live]) => {
        const backend = backendFromTags(live);
        return [name, backend ? describeBackend(backend) : name];
      }),
    ),
    subjects: new Map(
      rules.map(({ conditions, record }) => [
        conditions,
        hostAndPathText(conditions) + ownerText(record?.fragment ?? NO_FRAGMENT),
      ]),
    ),
    nameOf: (backend) => targetGroupNameIn(snapshot, backend),
    awaitsCertificate: (definition, port) => awaitsCertificate(snapshot, definition, port),
    lookups: {
      // No Secret is read here, so a route's OIDC client is taken to be the one that its rule has.
      clientOf: (route) => logins.get(routeId(route)) ?? { id: '', fingerprint: '' },
      targetGroupIdOf: (arn) => targetGroupId(snapshot.scope, arn),
    },
  };
}

function ruleSteps(live: LiveRule[], desired: DesiredListener, room: number, subjects: Start['subjects']): AwsStep[] {
  // A step holds the same `conditions` object as the rule that it was planned from, so that object finds the rule.
  const byArn = new Map(live.map(({ arn, conditions }) => [arn, subjects.get(conditions)]));
  return planRules(desired, live, room).map((step) => {
    const from = 'arn' in step ? byArn.get(step.arn) : undefined;
    const to = 'conditions' in step && step.conditions ? subjects.get(step.conditions) : undefined;
    if ('arn' in step && to) byArn.set(step.arn, to);
    const subject = [from, to].filter(Boolean).join(' -> ');
    return { verb: VERBS[step.kind], resource: 'rule', port: desired.port, subject };
  });
}

const targetGroupSteps = (verb: AwsStep['verb'], these: Map<string, string>, except: Map<string, string>): AwsStep[] =>
  [...these].flatMap(([name, subject]) => (except.has(name) ? [] : { verb, resource: 'target group', subject }));

type Listeners = { port: number; rules: unknown[] }[];

const listenerSteps = (verb: AwsStep['verb'], these: Listeners, except: Listeners): AwsStep[] =>
  these
    .filter(({ port }) => !except.some((other) => other.port === port))
    .map(({ port, rules }) => ({
      verb,
      resource: 'listener',
      port,
      subject: verb === 'delete' && rules.length > 0 ? 'with its rules' : '',
    }));

function stepsFrom(start: Start, after: Definition): AwsStep[] {
  const old = start.listeners;
  const desired = compileRules(after, start.nameOf, start.lookups).filter(
    ({ port }) => !start.awaitsCertificate?.(after, port),
  );
  const subjects = new Map([...start.subjects, ...subjectsOf(desired)]);
  const targetGroups = targetGroupsOf(after, start.nameOf);
  const pairs = desired
    .map((to) => ({ to, from: old.find(({ port }) => port === to.port)?.rules ?? [] }))
    .map(({ from, to }) => ({ from, to, growth: to.rules.length - from.length }))
    // Listeners that shrink make room for those that grow.
    .toSorted((a, b) => a.growth - b.growth);
  let room = ruleLimitOf(after.group) - old.flatMap(({ rules }) => rules).length;
  const rules = pairs.flatMap(({ from, to, growth }) => {
    const steps = ruleSteps(from, to, room, subjects);
    room -= growth;
    return steps;
  });
  return [
    ...listenerSteps('create', desired, old),
    ...targetGroupSteps('create', targetGroups, start.targetGroups),
    ...rules,
    ...listenerSteps('delete', old, desired),
    ...targetGroupSteps('delete', start.targetGroups, targetGroups),
  ];
}

/** What one of the group's ALBs serves. A definition that is not split is all the first one's. */
export function definitionOn(definition: Definition, number: number): Definition | undefined {
  if (!definition.balancers) return number === 1 ? definition : undefined;
  const routes = definition.balancers.find((each) => each.number === number)?.routes;
  return routes && { ...definition, routes, balancers: undefined };
}

export const balancerNumbersOf = ({ balancers }: Definition): number[] => balancers?.map(({ number }) => number) ?? [1];

/** The steps of one ALB, marked with its number if the group has several. An existing ALB's listeners are its owner's. */
function stepsOn(number: number, start: Start, after: Definition): AwsStep[] {
  const steps = stepsFrom(start, definitionOn(after, number) ?? { ...after, routes: [] });
  const own = albSettingsOf(after.group).existing ? steps.filter(({ resource }) => resource !== 'listener') : steps;
  return after.balancers ? own.map((step) => ({ ...step, balancer: number })) : own;
}

/** `before` is absent for a new group. Steps carry no priorities, because the real ones depend on the ALB's past. */
export function previewSteps(before: Definition | undefined, after: Definition): AwsStep[] {
  if (!hasAlb(after.group)) return [];
  return balancerNumbersOf(after).flatMap((number): AwsStep[] => {
    const earlier = before && hasAlb(before.group) ? definitionOn(before, number) : undefined;
    const creation: AwsStep = { verb: 'create', resource: 'load balancer', subject: '', balancer: number };
    return [...(number > 1 && !earlier ? [creation] : []), ...stepsOn(number, asBuilt(earlier), after)];
  });
}

/** The writes from one ALB as it is. `deployed` is the definition of the objects that the cluster has now. */
export function stepsFromSnapshot(
  snapshot: AlbSnapshot,
  deployed: Definition,
  after: Definition,
  number = 1,
): AwsStep[] {
  const creation: AwsStep = {
    verb: 'create',
    resource: 'load balancer',
    subject: snapshot.name,
    ...(after.balancers && { balancer: number }),
  };
  const start = asRead(snapshot, definitionOn(deployed, number) ?? { ...deployed, routes: [] });
  return [...(snapshot.loadBalancer ? [] : [creation]), ...stepsOn(number, start, after)];
}

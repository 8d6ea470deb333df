import { check, checkRange } from '../errors.js';

const KINDS = {
  loadbalancer: ['loadBalancers', 'LoadBalancerNotFound'],
  listener: ['listeners', 'ListenerNotFound'],
  'listener-rule': ['rules', 'RuleNotFound'],
  targetgroup: ['targetGroups', 'TargetGroupNotFound'],
};

/** The ELBv2 resources of one account in one region, each kind by ARN. A listener's default rule is among the rules. */
export function createState(account, region) {
  const resources = Object.fromEntries(Object.values(KINDS).map(([table]) => [table, new Map()]));
  return { account, region, ...resources, ids: 0, shuffles: 1 };
}

/** Ids look random, and are the same on every run. */
function newId(state) {
  state.ids += 1;
  return BigInt.asUintN(64, BigInt(state.ids) * 0x9e3779b97f4a7c15n)
    .toString(16)
    .padStart(16, '0');
}

export const newArn = (state, path) =>
  `arn:aws:elasticloadbalancing:${state.region}:${state.account}:${path}/${newId(state)}`;

export const kindOf = (arn) => /^arn:aws:elasticloadbalancing:[^:]+:\d+:([a-z-]+)\//.exec(arn)?.[1];

/** With no kind given, any taggable resource. */
export function find(state, arn, kind = kindOf(arn)) {
  check(kind in KINDS && kindOf(arn) === kind, `'${arn}' is not a valid ${kind ?? 'resource'} ARN`);
  const [table, code] = KINDS[kind];
  check(state[table].has(arn), `'${arn}' not found`, code);
  return state[table].get(arn);
}

function checkBatch(items) {
  check(items?.length >= 1 && items.length <= 20, 'Between 1 and 20 resources can be named in one call');
  return items;
}

export const findAll = (state, arns, kind) => checkBatch(arns).map((arn) => find(state, arn, kind));

export function named(table, name) {
  for (const resource of table.values()) if (resource.name === name) return resource;
  return undefined;
}

export const findNamed = (state, names, kind) =>
  checkBatch(names).map((name) => {
    const [table, code] = KINDS[kind];
    const resource = named(state[table], name);
    check(resource, `'${name}' not found`, code);
    return resource;
  });

export function checkName(name) {
  check(
    /^[A-Za-z0-9]([A-Za-z0-9-]{0,30}[A-Za-z0-9])?$/.test(name ?? ''),
    `The name '${name}' must be at most 32 alphanumerics or hyphens, with no hyphen at either end`,
  );
}

export function checkOneFilter(...filters) {
  check(filters.filter((filter) => filter?.length).length <= 1, 'Only one kind of identifier can be specified');
}

export const listenersOf = (state, balancer) => [...state.listeners.values()].filter((l) => l.balancer === balancer);
export const rulesOf = (state, balancer) => listenersOf(state, balancer).flatMap(({ rules }) => [...rules]);
export const groupsOf = (state, balancer) => [...state.targetGroups.values()].filter((g) => g.balancer === balancer);

export const forwardedTo = (actions) =>
  actions.flatMap((action) => action.ForwardConfig?.TargetGroups.map((group) => group.TargetGroupArn) ?? []);

/** After a change to its rules. A target group belongs to the load balancer whose actions name it, while one does. */
export function attachGroups(balancer, { state, settings }) {
  const arns = rulesOf(state, balancer).flatMap((rule) => forwardedTo(rule.actions));
  const groups = new Set(arns.map((arn) => state.targetGroups.get(arn)));
  for (const group of balancer.groups) if (!groups.has(group)) group.balancer = undefined;
  for (const group of groups) if (!group.balancer) Object.assign(group, { balancer, attachedAt: settings.now() });
  balancer.groups = groups;
}

export function addRule(rule, context) {
  context.state.rules.set(rule.arn, rule);
  rule.listener.rules.add(rule);
  attachGroups(rule.listener.balancer, context);
}

export function removeRules(listener, rules, context) {
  for (const rule of rules) {
    context.state.rules.delete(rule.arn);
    listener.rules.delete(rule);
  }
  attachGroups(listener.balancer, context);
}

export function page({ settings }, { Marker, PageSize = 400 }, key, items, view = (item) => item) {
  checkRange('PageSize', PageSize, 1, 400);
  check(Marker === undefined || /^from-\d+$/.test(Marker), `The marker '${Marker}' is not valid`);
  const start = Number(Marker?.slice('from-'.length) ?? 0);
  const end = start + Math.min(PageSize, settings.pageSize ?? PageSize);
  return { [key]: items.slice(start, end).map(view), NextMarker: end < items.length ? `from-${end}` : undefined };
}

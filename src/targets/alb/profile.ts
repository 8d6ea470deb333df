// Describes an ALB to the core: which routes it can express, its limits, and how much of them each route takes.
import { blocksOf } from '../../core/blocks.ts';
import type { DraftRoute, Exposure, Profile } from '../../core/profile.ts';
import type { Group } from '../../group/group.ts';
import { problem, quote } from '../../group/problems.ts';
import { describeMatch } from '../../routing/match.ts';
import { memoize } from '../../routing/memoize.ts';
import { type ResourceRequest, UNAVAILABLE } from '../../routing/route.ts';
import { healthProbeOf } from './backends/health-probe.ts';
import {
  checkExisting,
  exposureOfExisting,
  overlappingRanges,
  prioritiesOn,
  priorityLimitsOf,
} from './existing/profile.ts';
import { checkAlbSettings, sameLoadBalancer } from './group-checks.ts';
import { listenersOf, type ListenerSpec } from './listeners.ts';
import { MAX_VALUES_PER_RULE, ruleCountOf, splitMatch, splitOf } from './rules/conditions.ts';
import { blocksOn, layersOf, ruleCountIn } from './rules/layout.ts';
import {
  actionViolations,
  listenerViolations,
  matchViolations,
  MAX_TARGET_GROUPS_PER_ALB,
  optionViolations,
  targetGroupKeys,
} from './rules/limits.ts';
import { type AlbSettings, albSettingsOf } from './settings.ts';

const DEFAULT_RULES = 100;
const DEFAULT_CERTIFICATES = 25;

export const ruleLimitOf = (group: Group): number => albSettingsOf(group).limits.rules ?? DEFAULT_RULES;

/**
 * Requests room for each certificate on each HTTPS listener. AWS does not count the default, which is the group's
 * first.
 */
const certificateRequests = (group: Group, listeners: ListenerSpec[], arns: string[] = []): ResourceRequest[] =>
  listeners
    .filter(({ protocol }) => protocol === 'HTTPS')
    .flatMap(({ port }) =>
      [...new Set(arns)]
        .filter((arn) => arn !== albSettingsOf(group).certificates?.[0])
        .map((arn) => ({ resource: 'certificates', key: `${port} ${arn}`, amount: 1 })),
    );

/** Counts the rules that answer 403 for a guarded route's path on the listeners that the route is not on. */
function closureRuleCount({ isGuarded, ports, match }: DraftRoute, listeners: ListenerSpec[]): number {
  if (!isGuarded || !ports) return 0;
  const others = listeners.filter(({ port, redirectTo }) => redirectTo === undefined && !ports.includes(port));
  const split = others.length > 0 ? splitOf(match) : undefined;
  return split ? others.length * ruleCountOf(split) : 0;
}

/** Explains to a tenant what takes rules, for a message about the quota. */
function ruleCause(listeners: ListenerSpec[]): string {
  const ports = listeners.filter(({ redirectTo }) => redirectTo === undefined).map(({ port }) => port);
  const each = `A route takes one rule, and more if it has inbound-cidrs or over ${MAX_VALUES_PER_RULE} values in its conditions`;
  return ports.length > 1
    ? `${each}, on each of the ports ${ports.join(', ')}; listen-ports can name fewer.`
    : `${each}.`;
}

function exposureOfAlb({ scheme, globalAccelerator, inboundCidrs, securityGroups, wafAclArn }: AlbSettings): Exposure {
  return {
    scheme,
    hasAccelerator: Boolean(globalAccelerator?.length),
    sources: inboundCidrs,
    filters: [
      ...(securityGroups?.length ? [`security groups ${securityGroups.toSorted().join(' ')}`] : []),
      ...(wafAclArn ? [`web ACL ${wafAclArn}`] : []),
    ],
    guards: [],
  };
}

export function albProfile(group: Group): Profile {
  const listeners = listenersOf(group);
  const { shared, existing, globalAccelerator } = albSettingsOf(group);
  const growth = (shared ?? existing ?? globalAccelerator?.length) ? undefined : 'raise spec.alb.maxBalancers';
  const shortRanges = priorityLimitsOf(group);
  const blockingListenerCount = listeners.filter((listener) => blocksOn(group, listener).length > 0).length;
  const layoutOf = memoize((route: DraftRoute) => {
    const layersOn = layersOf(group, route);
    return listeners.map((listener) => ({ listener, layers: layersOn(listener) }));
  });
  const servingLayers = (route: DraftRoute) =>
    layoutOf(route).flatMap(({ listener, layers }) =>
      layers.filter(({ role }) => role === 'serve').map((layer) => ({ listener, layer })),
    );
  function violationsOf(route: DraftRoute): string[] {
    const { match, action } = route;
    const serving = servingLayers(route);
    const closing = (route.requirementParts ?? route.deniedCidrs) ? layoutOf(route).flatMap((each) => each.layers) : [];
    const layers = [...serving.map(({ layer }) => layer), ...closing];
    const splits = new Map(layers.map((layer) => [layer.match, layer.split]));
    if (!splits.has(match)) splits.set(match, splitOf(match));
    const faults = new Set([
      ...[...splits].flatMap(([each, split]) => matchViolations(each, split)),
      ...actionViolations(action),
      ...optionViolations(route),
      ...serving.flatMap(({ listener }) => listenerViolations(route, listener)),
    ]);
    return [...faults];
  }

  return {
    specKey: 'alb',
    noun: 'ALB',
    loadBalancer: albSettingsOf(group),
    maxBalancers: albSettingsOf(group).maxBalancers,
    importsCertificates: albSettingsOf(group).importCertificates,
    ...(group.spec.dialect === 'nginx' && { dialect: 'nginx' }),
    checkSettings: () => (existing ? checkExisting(group) : checkAlbSettings(group)),
    clashesWith: (other) => [...sameLoadBalancer(group, other), ...overlappingRanges(group, other)],
    enforces: { login: 'route', sources: true, onPartsOfHosts: true },
    exposure: existing ? exposureOfExisting(group) : exposureOfAlb(albSettingsOf(group)),
    healthProbeOf: (route) => healthProbeOf(route, servingLayers(route)[0]?.listener.port),
    plainPath: 'exact',
    readsGlobs: true,
    listeners,
    tlsFrom: 'cloud',
    resolvesNames: false,
    baseline: [
      ...blocksOf(group).map(({ key, match }) => ({
        resource: 'rules',
        key,
        amount: splitMatch(match).length * blockingListenerCount,
      })),
      ...shortRanges.flatMap((listener) =>
        blocksOn(group, listener).map(({ key, match }) => ({
          resource: prioritiesOn(listener.port),
          key,
          amount: splitMatch(match).length,
        })),
      ),
      ...certificateRequests(group, listeners, albSettingsOf(group).certificates),
    ],
    limits: {
      rules: {
        limit: ruleLimitOf(group),
        // A rule is created before the one that it replaces is deleted.
        spare: 1,
        noun: 'rules',
        cause: ruleCause(listeners),
        remedy: 'raise the AWS quota of rules per ALB, and spec.alb.limits.rules with it',
        growth,
      },
      targetGroups: {
        limit: MAX_TARGET_GROUPS_PER_ALB,
        noun: 'target groups',
        cause: 'Each port of each Service takes one, however many routes lead to it.',
        remedy: 'add a second group, since AWS does not raise this limit',
        growth,
      },
      certificates: {
        limit: albSettingsOf(group).limits.certificates ?? DEFAULT_CERTIFICATES,
        noun: 'certificates',
        cause: `Each ARN in certificate-arn${albSettingsOf(group).importCertificates ? ', and each Secret in spec.tls,' : ''} takes one on each HTTPS listener.`,
        remedy: 'raise the AWS quota of certificates per ALB, and spec.alb.limits.certificates with it',
        growth,
      },
      ...Object.fromEntries(shortRanges.map(({ port, limit }) => [prioritiesOn(port), limit])),
    },
    inspect: (route) =>
      violationsOf(route).map((fault) =>
        problem('Invalid', route.field, `${quote(describeMatch(route.match))} cannot go on an ALB: ${fault}.`),
      ),
    substitute(route) {
      const closedPorts = servingLayers(route)
        .filter(({ listener }) => listenerViolations(route, listener).length > 0)
        .map(({ listener }) => listener.port);
      const whollyClosed = {
        ...route,
        action: UNAVAILABLE,
        allowedCidrs: undefined,
        deniedCidrs: undefined,
        transforms: undefined,
        requirementParts: undefined,
        tags: undefined,
      };
      const choices = closedPorts.length > 0 ? [{ ...route, closedPorts }, whollyClosed] : [whollyClosed];
      return choices.find((each) => violationsOf(each).length === 0);
    },
    resourceRequestsOf(route) {
      const layout = layoutOf(route).filter(({ layers }) => layers.length > 0);
      const rulesIn = (parts: typeof layout): number =>
        parts.flatMap(({ layers }) => layers).reduce((sum, layer) => sum + ruleCountIn(layer), 0);
      const amount = rulesIn(layout) + closureRuleCount(route, listeners);
      const rulesKey = route.ports ? `${route.key} ${route.ports.join()}` : route.key;
      const rulesOn = (listener: ListenerSpec): number =>
        rulesIn(layout.filter((each) => each.listener.port === listener.port)) + closureRuleCount(route, [listener]);
      return [
        { resource: 'rules', key: rulesKey, amount },
        ...shortRanges.map((listener) => ({
          resource: prioritiesOn(listener.port),
          key: rulesKey,
          amount: rulesOn(listener),
        })),
        ...targetGroupKeys(route.action).map((key) => ({ resource: 'targetGroups', key, amount: 1 })),
        ...certificateRequests(
          group,
          layout.map(({ listener }) => listener),
          route.certificateArns ?? (route.certificateSecret ? [`${route.namespace}/${route.certificateSecret}`] : []),
        ),
      ];
    },
  };
}

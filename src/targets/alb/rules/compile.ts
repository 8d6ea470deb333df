// Compiles a group's definition into the rules that each listener should have, in precedence order: the blocks first,
// then the routes. Priorities are not assigned here, because they depend on the rules that exist (see priorities.ts).
import type { Block } from '../../../core/blocks.ts';
import type { Definition } from '../../../core/merge/definition.ts';
import { routeId } from '../../../routing/digest.ts';
import { type Action, type Backend, backendsOf, keyOf, type Route } from '../../../routing/route.ts';
import { listenersOf } from '../listeners.ts';
import { albSettingsOf } from '../settings.ts';
import { splitMatch } from './conditions.ts';
import type { DesiredListener, DesiredRule } from './desired.ts';
import { withGuardsInEverySpelling } from './host-spellings.ts';
import { blocksOn, conditionsIn, type Layer, layersOf } from './layout.ts';
import { FORBIDDEN, forward, redirect, respond, type RuleAction, UNAVAILABLE } from './live.ts';
import { isReservedTag, NO_FRAGMENT } from './tag-record.ts';
import { DEFAULT_STICKY_SECONDS } from '../../../routing/route-options.ts';

/** What the compiler needs to know that the definition does not say. */
export interface Lookups {
  /** Returns a route's OIDC client, or undefined if its Secret could not be read. */
  clientOf?: (route: Route) => { id: string; fingerprint: string } | undefined;
  /** Returns the id of a target group that a fragment names by ARN. The default id is the ARN itself. */
  targetGroupIdOf?: (arn: string) => string;
}

/** Returns the name of a backend's target group. */
type NameOf = (backend: Backend) => string;

/**
 * Returns the duration of the first sticky backend's stickiness, if the action has such a backend. AWS refuses a rule
 * with several target groups, one of them sticky, unless the rule has group stickiness too.
 */
export function backendStickySeconds(action: Action): number | undefined {
  const attributes = backendsOf({ action })
    .map(({ settings }) => settings.attributes)
    .find((each) => each['stickiness.enabled'] === 'true');
  if (!attributes) return undefined;
  const type = attributes['stickiness.type'] ?? 'lb_cookie';
  return Number(attributes[`stickiness.${type}.duration_seconds`]) || DEFAULT_STICKY_SECONDS;
}

function compileAction(action: Action, nameOf: NameOf, { targetGroupIdOf = (arn) => arn }: Lookups): RuleAction {
  if (action.kind === 'respond') return respond(action.status, action.body, action.contentType);
  if (action.kind === 'redirect') return redirect(action);
  const to = [
    ...action.to.map(({ backend, weight }) => ({ targetGroup: nameOf(backend), weight })),
    ...(action.foreign ?? []).map(({ arn, weight }) => ({ targetGroup: targetGroupIdOf(arn), weight })),
  ];
  // AWS does not say what it does when every weight is 0.
  if (to.every(({ weight }) => weight === 0)) return UNAVAILABLE;
  return forward(to, action.stickySeconds ?? (to.length > 1 ? backendStickySeconds(action) : undefined));
}

interface LayerAction {
  action: RuleAction;
  secretFingerprint?: string;
}

/** Compiles the route's own action, with its transforms and authentication. A missing OIDC Secret gives a 503. */
function servingAction(route: Route, nameOf: NameOf, lookups: Lookups): LayerAction {
  const { auth, transforms } = route;
  const bare = compileAction(route.action, nameOf, lookups);
  const action = bare.kind === 'forward' && transforms ? { ...bare, transforms } : bare;
  if (!auth) return { action };
  if (auth.kind !== 'oidc') return { action: { ...action, auth } };
  const client = lookups.clientOf?.(route);
  if (!client) return { action: UNAVAILABLE };
  const { secretName: _secretName, ...settings } = auth;
  return { action: { ...action, auth: { ...settings, clientId: client.id } }, secretFingerprint: client.fingerprint };
}

function layerAction(route: Route, { role }: Layer, nameOf: NameOf, lookups: Lookups): LayerAction {
  if (role === 'serve') return servingAction(route, nameOf, lookups);
  if (role === 'deny') return { action: FORBIDDEN };
  if (role === 'closed') return { action: UNAVAILABLE };
  const port = String(route.httpsRedirect);
  return { action: redirect({ status: 301, ...route.httpsRedirectOptions, protocol: 'HTTPS', port }) };
}

function isGuardLayer(route: Route, { role, part }: Layer): boolean {
  if (part !== undefined && role === 'deny') return true;
  const { auth, allowedCidrs, action, match } = route;
  // The rules that admit an allow-list's clients guard nothing, because the route's 403 behind them matches all their
  // requests. That is not so if the route has a source-ip condition: the 403 then leaves out the duplicated ranges.
  const isBackedBy403 = role === 'serve' && !match.conditions.some(({ kind }) => kind === 'source-ip');
  if (allowedCidrs && !auth && isBackedBy403) return false;
  const isFixedError = action.kind === 'respond' && action.status >= 400 && action.status !== 503;
  return isFixedError || Boolean(route.isGuarded ?? route.isClosure ?? auth ?? allowedCidrs);
}

function layerRules(route: Route, layer: Layer, nameOf: NameOf, lookups: Lookups): DesiredRule[] {
  const { action, secretFingerprint } = layerAction(route, layer, nameOf, lookups);
  const allowedTags = Object.entries(route.tags ?? {}).filter(([key]) => !isReservedTag(key));
  const tenantTags = allowedTags.length > 0 ? Object.fromEntries(allowedTags) : undefined;
  const record = { route: routeId(route), fragment: keyOf(route), secretFingerprint, tenantTags };
  const isGuard = isGuardLayer(route, layer);
  const { role, part } = layer;
  const { match } = route;
  return conditionsIn(layer).map((conditions) => ({
    record,
    match,
    host: layer.match.host,
    role,
    part,
    conditions,
    action,
    isGuard,
  }));
}

function blockRules(block: Block): DesiredRule[] {
  const { match, status } = block;
  const record = { route: routeId(block), fragment: NO_FRAGMENT };
  return splitMatch(match).map((conditions) => ({
    record,
    match,
    host: match.host,
    role: 'block',
    conditions,
    action: respond(status),
    isGuard: true,
  }));
}

/** Sums up everything that a route's rules depend on, apart from the route itself and the group's spec. */
function lookupsKey(route: Route, nameOf: NameOf, { clientOf }: Lookups): string {
  const names = backendsOf(route).map(nameOf).join();
  const client = route.auth && clientOf?.(route);
  return client ? JSON.stringify([names, client.id, client.fingerprint]) : names;
}

/**
 * Compiles the successive definitions of one group. A route that is the same object as last time gets the same rule
 * objects, which the planner can compare by identity.
 */
export class RuleCompiler {
  /** The group's spec that the cache is valid for. */
  #spec = '';
  /** `rulesByListener` follows the order of the listeners in the spec. */
  #cache = new WeakMap<Route, { key: string; rulesByListener: DesiredRule[][] }>();

  /** `lookups.targetGroupIdOf` must give the same answers in every call, because the cache does not track it. */
  compile({ group, routes }: Definition, nameOf: NameOf, lookups: Lookups = {}): DesiredListener[] {
    const spec = JSON.stringify([group.spec, group.status?.existing]);
    if (spec !== this.#spec) {
      this.#spec = spec;
      this.#cache = new WeakMap();
    }
    const listeners = listenersOf(group);
    const desired = listeners.map((each) => ({ port: each.port, rules: blocksOn(group, each).flatMap(blockRules) }));
    for (const route of routes) {
      const key = lookupsKey(route, nameOf, lookups);
      let cached = this.#cache.get(route);
      if (cached?.key !== key) {
        const layersOn = layersOf(group, route);
        // V8 over-allocates the result of flatMap. These arrays live long, so `slice` trims them.
        const rulesByListener = listeners.map((listener) =>
          layersOn(listener)
            .flatMap((layer) => layerRules(route, layer, nameOf, lookups))
            .slice(),
        );
        cached = { key, rulesByListener };
        this.#cache.set(route, cached);
      }
      for (const [index, rules] of cached.rulesByListener.entries()) desired[index]?.rules.push(...rules);
    }
    const isShared = albSettingsOf(group).shared !== undefined;
    return desired.map(({ port, rules }) => ({ port, rules: withGuardsInEverySpelling(rules, { isShared }) }));
  }
}

/** Compiles a single definition, keeping no cache. */
export const compileRules = (definition: Definition, nameOf: NameOf, lookups?: Lookups): DesiredListener[] =>
  new RuleCompiler().compile(definition, nameOf, lookups);

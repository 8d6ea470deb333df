// Finds what a plan opens to more clients: in a group's own settings and policy, and in each route.
import { blockOver } from '../../core/blocks.ts';
import { type Restriction, restrictionsBeyond } from '../../core/exposure.ts';
import { widerRoutes } from '../../core/merge/closures.ts';
import type { Policy } from '../../core/policy.ts';
import { placeContains, placesOverlap } from '../../core/requirements.ts';
import { opensToMoreClients } from '../../routing/guards.ts';
import { portsContain, portsOverlap } from '../../routing/listeners.ts';
import { addressContains } from '../../routing/match.ts';
import { RouteIndex } from '../../routing/route-index.ts';
import type { Route } from '../../routing/route.ts';
import type { Row, Table } from './table.ts';

/** What an edit of a group does to who can reach it. Each item is a sentence. */
export interface ExposureChanges {
  opens: string[];
  closes: string[];
}

/** The listeners of `candidate` that serve routes, and that `baseline` lacks or only redirects on. */
function listenersBeyond(baseline: Policy, candidate: Policy): string[] {
  const serving = ({ profile }: Policy) =>
    profile.listeners
      .filter(({ redirectTo }) => redirectTo === undefined)
      .map(({ protocol, port }) => `${protocol} ${port}`);
  return serving(candidate).filter((listener) => !serving(baseline).includes(listener));
}

export const exposureChanges = (before: Policy, after: Policy): ExposureChanges => ({
  opens: [
    ...restrictionsBeyond(after, before).map(({ what }) => `The group loses ${what}.`),
    ...listenersBeyond(before, after).map((listener) => `Routes are now served on ${listener}.`),
  ],
  closes: [
    ...restrictionsBeyond(before, after).map(({ what }) => `The group gains ${what}.`),
    ...listenersBeyond(after, before).map((listener) => `Routes are no longer served on ${listener}.`),
  ],
});

/** Gives a function that lists the table's routes which would get a route's requests if that were not there. */
function fallThroughFinder({ definition }: Table): (route: Route) => Route[] {
  const index = new RouteIndex<Route>();
  for (const route of definition.routes) index.add(route);
  return (route) => {
    const wider = widerRoutes(index, route).filter(({ ports }) => portsOverlap(ports, route.ports));
    const takesAll = ({ match, ports }: Route): boolean =>
      match.conditions.length === 0 && addressContains(match, route.match) && portsContain(ports, route.ports);
    return wider.slice(0, wider.findIndex(takesAll) + 1 || undefined);
  };
}

/** Clients that fail a route's source-ip condition fall through to wider routes anyway, so toward those it is no guard. */
const withoutConditions = (route: Route): Route => ({ ...route, match: { ...route.match, conditions: [] } });

const isClosedOn = ({ requirementParts = [] }: Route, { match }: Route): boolean =>
  requirementParts.find((part) => placeContains(part, match))?.isClosed === true;

/** Gives a test of whether a change lets clients reach a backend where something kept them out before. */
export function exposureTest(
  before: Table[],
  after: Table[],
): (change: { kind: string; row: Row; was?: Row }) => boolean {
  const byName = (tables: Table[]) =>
    new Map(
      tables.map((table) => [
        table.name,
        {
          policy: table.policy,
          fallThrough: fallThroughFinder(table),
          keys: new Set(table.definition.routes.map(({ key }) => key)),
        },
      ]),
    );
  const old = byName(before);
  const next = byName(after);
  const restrictionsLost = new Map<string, Restriction[]>();

  function isLessRestricted(from: string, to: string, { match }: Route): boolean {
    const oldPolicy = old.get(from)?.policy;
    const newPolicy = next.get(to)?.policy;
    if (from === to || !oldPolicy || !newPolicy) return false;
    const lost = restrictionsLost.get(`${from} ${to}`) ?? restrictionsBeyond(newPolicy, oldPolicy);
    restrictionsLost.set(`${from} ${to}`, lost);
    return lost.some((each) => placesOverlap(each, match));
  }

  /** Whether the requests of a route that leaves the group go on to a route there that lets more clients in. */
  function opensOnLeaving(group: string, route: Route): boolean {
    const target = next.get(group);
    if (!target || blockOver(target.policy.blocks, route.match)) return false;
    const guardToward = (wider: Route): Route =>
      old.get(group)?.keys.has(wider.key) ? withoutConditions(route) : route;
    return target
      .fallThrough(route)
      .some((wider) => opensToMoreClients(guardToward(wider), wider) && !isClosedOn(wider, route));
  }

  return ({ kind, row: { group, route }, was }) => {
    if (was?.route && was.group !== group && opensOnLeaving(was.group, was.route)) return true;
    const target = next.get(group);
    if (!route || !target || blockOver(target.policy.blocks, route.match)) return false;
    if (kind === 'lost' || kind === 'evicted') return opensOnLeaving(group, route);
    if (kind === 'gained') {
      return (old.get(group)?.fallThrough(route) ?? []).some((wider) => opensToMoreClients(wider, route));
    }
    if (!was?.route || route.isClosure) return false;
    const comesInTheClear = was.route.httpsRedirect !== undefined && route.httpsRedirect === undefined;
    return (
      opensToMoreClients(was.route, route) ||
      comesInTheClear ||
      !portsContain(was.route.ports, route.ports) ||
      isLessRestricted(was.group, group, route)
    );
  };
}

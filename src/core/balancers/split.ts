// Splits a merged group among its several load balancers, once its hosts are placed. Each load balancer gets the routes
// that requests can reach there, and closures of its own: anybody can send a request for one host to another's address.
import { DEFAULT_DRAIN_SECONDS } from '../../group/group.ts';
import type { BalancerStatus } from '../../group/status.ts';
import type { Host } from '../../routing/host.ts';
import { compareText } from '../../routing/precedence.ts';
import { inServingOrder } from '../../routing/serving-order.ts';
import type { Route } from '../../routing/route.ts';
import type { Fragment } from '../fragment.ts';
import type { Candidate } from '../merge/candidates.ts';
import { capacityUse, complete, type Completion, type Selected } from '../merge/completion.ts';
import type { BalancerDefinition } from '../merge/definition.ts';
import type { Policy } from '../policy.ts';
import { hasRoomFor } from '../quota.ts';
import { Usage } from '../usage.ts';
import { closureRequestsOf } from './closure-room.ts';
import { hostsReachedFrom } from './loads.ts';
import type { Drain, PlacementFacts, Placer } from './placer.ts';
import { listedHost } from './stored.ts';

/** No watch reports that a host's new load balancer has begun to serve it. */
const MOVE_RECHECK_MS = 5000;

export interface Placement {
  /** The number of the load balancer whose address a fragment should show. */
  balancerOf: (key: string) => number;
  /** The load balancer to which DNS should send a host, if some route has that very host. */
  homeOf: (host: Host) => number | undefined;
  /** Sets of fragments that share a moving host, and so must get the new address at the same time. */
  moving: string[][];
  /** When a drain ends or an empty load balancer is due to go, in milliseconds from now. */
  recheckMs: number;
}

export interface Split extends Completion {
  placement: Placement;
  definitions: BalancerDefinition[];
  statuses: BalancerStatus[];
}

const timeText = (ms: number | undefined): string | undefined => (ms ? new Date(ms).toISOString() : undefined);
const reachOf = (hosts: Host[]): Set<Host> => new Set(['', ...hosts.flatMap(hostsReachedFrom)]);

/** The candidates that are served on one load balancer, and what they use. `resident` leaves out the draining hosts. */
function selectOn(policy: Policy, candidates: Candidate[], hosts: HostsOn, isLive: (route: Route) => boolean) {
  const here = new Set(candidates.filter(({ route, leftOut }) => !leftOut && hosts.resident.has(route.match.host)));
  const resident = Usage.of(policy.profile.baseline).add([...here].map(({ route }) => route));
  const usage = new Usage(resident);
  const draining = candidates.filter(
    (each) => !each.leftOut && !here.has(each) && hosts.all.has(each.route.match.host),
  );
  function add(candidate: Candidate): void {
    here.add(candidate);
    usage.add([candidate.route]);
  }
  // A draining host keeps the rules that it has. It has outgrown this load balancer, so its new routes may not fit.
  for (const candidate of draining) if (isLive(candidate.route)) add(candidate);
  const fresh = draining.filter((candidate) => !here.has(candidate));
  const unserved = candidates.filter((each) => hosts.all.has(each.route.match.host) && !here.has(each));
  const withClosures = new Usage(usage).take(
    closureRequestsOf(
      policy,
      unserved.map(({ route }) => route),
    ),
  );
  for (const candidate of fresh) if (hasRoomFor(policy, withClosures, candidate.route)) add(candidate);
  return { here, usage, resident };
}

interface HostsOn {
  /** The hosts whose routes requests can reach from the hosts that live on a load balancer. */
  resident: Set<Host>;
  /** The same, from those that drain there too. */
  all: Set<Host>;
}

function completeOn(balancer: number, groupPolicy: Policy, selected: Selected, hosts: HostsOn, facts: PlacementFacts) {
  const policy = { ...groupPolicy, balancer };
  const isLive = (route: Route): boolean => facts.liveOn(route).includes(balancer);
  const { here, usage, resident } = selectOn(policy, selected.candidates, hosts, isLive);
  const withKeptRoutes = new Set(selected.kept.map(({ fragment }) => fragment.ref.namespace));
  // Closing a wider route changes its candidate, so each load balancer works on copies.
  const copies = new Map<Candidate, Candidate>();
  for (const candidate of selected.candidates) {
    const { route, chosen, leftOut } = candidate;
    if (here.has(candidate)) copies.set(candidate, { ...candidate });
    else if (route.isGuarded || leftOut || chosen?.action.kind === 'respond' || withKeptRoutes.has(route.namespace))
      copies.set(candidate, { ...candidate, chosen: undefined, isElsewhere: true });
  }
  const probes = selected.probes.filter(({ match }) => hosts.resident.has(match.host));
  const completion = complete(policy, {
    ...selected,
    candidates: [...copies.values()],
    probes,
    usage: new Usage(usage).take(probes.flatMap(({ resourceRequests }) => resourceRequests)),
    ownersOf: (route) => selected.ownersOf(route).filter((owner) => (owner.balancer ?? balancer) === balancer),
    isReached: ({ match }) => hosts.all.has(match.host),
  });
  const capacity = capacityUse(policy, usage, completion.closing).map((use) => {
    const draining = usage.used(use.resource) - resident.used(use.resource);
    return draining > 0 ? { ...use, draining } : use;
  });
  return { ...completion, copies, capacity };
}

/** Starts the clock of each drain whose new home serves the host, and whose fragments all show that home's address. */
function timedDrains({ group }: Policy, { loads, drains }: Placer, facts: PlacementFacts, fragments: FragmentsByKey) {
  const moving = new Map<string, string[]>();
  const timed = drains.map((drain): Drain => {
    const home = loads.homes().get(drain.host) ?? 1;
    const address = facts.stored.find(({ number }) => number === home)?.address;
    const members = loads.hostsTiedTo([drain.host]).flatMap((host) => loads.membersOn(host));
    const keys = [...new Set(members.map(({ key }) => key))].toSorted();
    const behind = keys.filter((key) => fragments.get(key)?.addresses.some((shown) => shown !== address));
    const withoutAddress = keys.filter((key) => fragments.get(key)?.addresses.length === 0);
    if (behind.length > 0) moving.set(behind.join(), [...behind, ...withoutAddress]);
    const isServed =
      members.length === 0 || members.some(({ routes }) => routes.some((route) => facts.liveOn(route).includes(home)));
    if (drain.until !== undefined || behind.length > 0 || !isServed || !address) return drain;
    return { ...drain, until: facts.now + (group.spec.drainSeconds ?? DEFAULT_DRAIN_SECONDS) * 1000 };
  });
  return { drains: timed, moving: [...moving.values()] };
}

type FragmentsByKey = ReadonlyMap<string, Fragment>;

/** Joins the load balancers' results into one for the group. A route shows as it is served where DNS sends its host. */
function joined(parts: Map<number, ReturnType<typeof completeOn>>, homeOf: Placement['homeOf']) {
  const isHome = (balancer: number, { match }: Route): boolean => (homeOf(match.host) ?? 1) === balancer;
  const closing = new Usage();
  for (const [balancer, part] of parts) {
    for (const [candidate, copy] of part.copies) if (isHome(balancer, copy.route)) candidate.chosen = copy.chosen;
    for (const route of part.unreservedClosures) closing.take(route.resourceRequests, route.namespace);
  }
  const all = [...parts.values()];
  const candidates = (all[0]?.kept.candidates ?? []).map(
    (first, index) => all.map(({ kept }) => kept.candidates[index]).find((each) => each?.chosen) ?? first,
  );
  const atHome = (routesOf: (part: Completion) => Route[]): Route[] =>
    [...parts].flatMap(([balancer, part]) => routesOf(part).filter((route) => isHome(balancer, route)));
  return {
    routes: inServingOrder(atHome(({ routes }) => routes)),
    kept: { candidates, routes: atHome(({ kept }) => kept.routes) },
    closing,
    unreservedClosures: all.flatMap(({ unreservedClosures }) => unreservedClosures),
    isProvisional: all.some(({ isProvisional }) => isProvisional),
  };
}

export function split(policy: Policy, selected: Selected, placer: Placer, facts: PlacementFacts): Split {
  const { loads } = placer;
  const { now, stored } = facts;
  const fragments = new Map(selected.fragments.map((fragment) => [fragment.key, fragment]));
  const { drains, moving } = timedDrains(policy, placer, facts, fragments);
  const homeOf = (host: Host) => loads.homes().get(host);
  const balancerOf = (key: string): number => homeOf(loads.member(key)?.hosts[0] ?? '') ?? 1;
  const numbers = new Set([1, ...facts.existing, ...loads.homes().values(), ...drains.map(({ balancer }) => balancer)]);

  const parts = new Map<number, ReturnType<typeof completeOn>>();
  const definitions: BalancerDefinition[] = [];
  const statuses: BalancerStatus[] = [];
  const deadlines = drains.map(({ until }) => (until === undefined || until <= now ? now + MOVE_RECHECK_MS : until));
  for (const number of [...numbers].toSorted((a, b) => a - b)) {
    const before = stored.find((each) => each.number === number);
    const hosts = [...loads.homes()].flatMap(([host, home]) => (home === number ? host : [])).toSorted(compareText);
    const ownDrains = drains.filter(({ balancer }) => balancer === number);
    const drainingHosts = ownDrains.filter(({ until = Infinity }) => until > now).map(({ host }) => host);
    const reach = { resident: reachOf(hosts), all: reachOf([...hosts, ...drainingHosts]) };
    const part = completeOn(number, policy, selected, reach, facts);
    parts.set(number, part);

    const isEmpty = number > 1 && hosts.length + drainingHosts.length === 0;
    const waitMs = (policy.group.spec.drainSeconds ?? DEFAULT_DRAIN_SECONDS) * 1000;
    const deleteAt = isEmpty ? Date.parse(before?.deleteAt ?? '') || now + waitMs : undefined;
    if (deleteAt !== undefined && deleteAt > now) deadlines.push(deleteAt);
    const waitsHere = ({ key, isShadowed, addresses }: Fragment): boolean =>
      balancerOf(key) === number && !isShadowed && !addresses.includes(before?.address ?? '');
    const unpublished = selected.fragments.filter(waitsHere);
    definitions.push({
      number,
      routes: part.routes,
      unpublished: new Set(unpublished.map(({ key }) => key)),
      arriving: new Set(unpublished.flatMap(({ key, addresses }) => (addresses.length > 0 ? key : []))),
      isObsolete: (deleteAt ?? Infinity) <= now,
    });
    const draining = ownDrains.map(({ host, until }) => ({ host: listedHost(host), until: timeText(until) }));
    statuses.push({
      number,
      name: before?.name,
      address: before?.address,
      hosts: hosts.map(listedHost),
      draining: draining.length > 0 ? draining.toSorted((a, b) => compareText(a.host, b.host)) : undefined,
      deleteAt: timeText(deleteAt),
      capacity: part.capacity,
    });
  }
  const recheckMs = deadlines.reduce((soonest, at) => Math.min(soonest, at - now), Infinity);
  return { ...joined(parts, homeOf), placement: { balancerOf, homeOf, moving, recheckMs }, definitions, statuses };
}

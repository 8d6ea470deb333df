// What Braid keeps in memory for one group: its fragments, the routes that they hold, and what they use of the quota.
import { digest } from '../routing/digest.ts';
import type { RouteIndex } from '../routing/route-index.ts';
import type { Route, RouteClaim } from '../routing/route.ts';
import type { Group } from '../group/group.ts';
import { Forecast } from './balancers/forecast.ts';
import { hasSeveralBalancers } from './balancers/stored.ts';
import { canHold, newRouteIndex, type Policy } from './policy.ts';
import { Usage } from './usage.ts';
import type { Fragment } from './fragment.ts';
import { HostSettings } from './host-settings.ts';

/**
 * Identifies a route in the group's `status.leftOut`. It hashes the uid, so that a new Ingress of the same name starts
 * afresh.
 */
export const leftOutId = ({ ref }: Fragment, route: Pick<Route, 'key'>): string => digest(`${ref.uid} ${route.key}`);

/** The index is updated as each fragment changes, so that a review costs the same however large the group is. */
export class GroupIndex {
  readonly policy: Policy;
  /**
   * The routes that refuse others' claims: those that the group's policy allows, and the aggregator has not left out.
   */
  readonly heldRoutes: RouteIndex<RouteClaim>;
  readonly usage: Usage;
  readonly hostSettings = new HostSettings();
  /** Set while the group has several load balancers. */
  forecast: Forecast | undefined;
  readonly #byNamespace = new Map<string, Map<string, { fragment: Fragment; counted: Route[] }>>();
  /** From the group's `status.leftOut`: the key of the fragment, by `leftOutId`. */
  #leftOut = new Map<string, string>();

  constructor(policy: Policy) {
    this.policy = policy;
    this.heldRoutes = newRouteIndex(policy);
    this.usage = Usage.of(policy.profile.baseline);
    this.refresh(policy.group);
  }

  /**
   * Takes a newer copy of the group that has the same spec, and indexes again the fragments whose `leftOut` changed.
   */
  refresh(group: Group): void {
    this.policy.group = group;
    this.#refreshForecast();
    const before = this.#leftOut;
    const after = new Map(group.status?.leftOut?.map(({ id, fragment }) => [id, fragment]));
    this.#leftOut = after;
    const changed = [...before, ...after].filter(([id]) => before.has(id) !== after.has(id));
    for (const key of new Set(changed.map(([, fragment]) => fragment))) {
      const fragment = this.fragment(key);
      if (!fragment) continue;
      this.delete(fragment);
      this.add(fragment);
    }
  }

  #refreshForecast(): void {
    if (!hasSeveralBalancers(this.policy)) this.forecast = undefined;
    else if (this.forecast) this.forecast.refresh();
    else {
      this.forecast = new Forecast(this.policy);
      for (const fragment of this.fragments()) this.forecast.add(fragment, this.countable(fragment));
    }
  }

  /** The fragment's routes that use quota and capacity: all but those that the aggregator left out. */
  countable(fragment: Fragment): Route[] {
    const { routes } = fragment;
    return this.#leftOut.size === 0 ? routes : routes.filter((route) => !this.#leftOut.has(leftOutId(fragment, route)));
  }

  add(fragment: Fragment): void {
    const { namespace } = fragment.ref;
    const counted = this.countable(fragment);
    const members = this.#byNamespace.get(namespace) ?? new Map<string, { fragment: Fragment; counted: Route[] }>();
    this.#byNamespace.set(namespace, members.set(fragment.key, { fragment, counted }));
    this.usage.add(counted);
    this.hostSettings.add(fragment);
    this.forecast?.add(fragment, counted);
    if (fragment.excluded && !this.policy.profile.coverage) return;
    for (const route of counted) if (canHold(this.policy, route)) this.heldRoutes.add(route);
  }

  delete(fragment: Fragment): void {
    const { key, ref } = fragment;
    this.hostSettings.delete(fragment);
    const counted = this.counted(ref.namespace, key);
    const members = this.#byNamespace.get(ref.namespace);
    members?.delete(key);
    if (members?.size === 0) this.#byNamespace.delete(ref.namespace);
    this.usage.remove(counted);
    this.forecast?.delete(key);
    for (const route of counted) this.heldRoutes.delete(route);
  }

  /** The routes of a stored fragment that `usage` has counted. */
  counted(namespace: string, key: string): Route[] {
    return this.#byNamespace.get(namespace)?.get(key)?.counted ?? [];
  }

  fragment(key: string): Fragment | undefined {
    return this.#byNamespace.get(key.slice(0, key.indexOf('/')))?.get(key)?.fragment;
  }

  fragmentsIn(namespace: string): Fragment[] {
    return Array.from(this.#byNamespace.get(namespace)?.values() ?? [], ({ fragment }) => fragment);
  }

  namespaces(): string[] {
    return [...this.#byNamespace.keys()];
  }

  fragments(): Fragment[] {
    return this.namespaces().flatMap((namespace) => this.fragmentsIn(namespace));
  }
}

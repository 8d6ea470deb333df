// Keeps the load balancer's address from a new fragment until each of its backends has a healthy target, so that DNS
// does not move to a load balancer that would answer 503. After ten minutes the fragment gets it, with a problem.
// A fragment that has changed waits in the same way before it is reported as served, and so does a health probe.
import type { Definition } from '../../../core/merge/definition.ts';
import { reportUnhealthy } from '../../../core/target/problems.ts';
import type { Report } from '../../../core/target/report.ts';
import { quote } from '../../../group/problems.ts';
import { type Backend, backendsOf, keyOf, type Route } from '../../../routing/route.ts';
import { albSettingsOf } from '../settings.ts';
import type { TargetHealthCache } from './target-health.io.ts';
import type { HealthReading } from './target-health.ts';

const MAX_WAIT_MS = 600_000;
const FIRST_POLL_MS = 350;
const SLOWEST_POLL_MS = 15_000;
const OVERDUE_POLL_MS = 120_000;
/** For how long a healthy reading also counts for fragments that come later. */
const FRESH_MS = 30_000;
/** The budget of reads, which all of a group's waiting fragments share: a burst, and then one read every so often. */
const BURST_READS = 10;
const MS_PER_READ = 500;

function describeHealth(reading: HealthReading | undefined): string {
  if (!reading) return 'its health has yet to be read';
  return reading.reasons.length > 0 ? `AWS says ${reading.reasons.join(', ')}` : 'no target is registered';
}

/** One fragment's use of one target group. */
interface Dependency {
  /** The fragment and the target group. */
  key: string;
  /** The target group's name. */
  name: string;
  route: Route;
  backend: Backend;
  /** Whether the fragment already shows the address. */
  published: boolean;
  /** Whether the fragment has the address, and waits only to be reported as served. */
  hasChanged: boolean;
}

export interface WaitInputs {
  nameOf: (backend: Backend) => string;
  /** Why the target group can have no healthy target, if that is plain without a read. */
  whyNotHealthy: (name: string) => string | undefined;
  /** A target group that has been read since this time is not read again. */
  reconcileStartedAt: number;
}

function dependenciesOf({ routes, published, changed }: Definition, nameOf: WaitInputs['nameOf']): Dependency[] {
  const dependencies = new Map<string, Dependency>();
  for (const route of routes) {
    if (route.solver || route.isKept || route.isHealthProbe || route.action.kind !== 'forward') continue;
    for (const { backend, weight } of route.action.to) {
      const name = nameOf(backend);
      const key = `${keyOf(route)} ${name}`;
      if (weight === 0 || dependencies.has(key)) continue;
      const hasChanged = changed?.has(keyOf(route)) ?? false;
      dependencies.set(key, { key, name, route, backend, published: published.has(keyOf(route)), hasChanged });
    }
  }
  return [...dependencies.values()];
}

/** The waits of one group's fragments. */
export class AddressWait {
  readonly #now: () => number;
  readonly #health: TargetHealthCache;
  /** By `Dependency.key`: when the wait began, or `met` once the target group has been healthy. */
  #waitingSince = new Map<string, number | 'met'>();
  /** By awaited target group: when polling began. Undefined while the target group cannot be healthy. */
  #polledSince = new Map<string, number | undefined>();
  /** When the budget of reads will be full again. */
  #budgetFullAt = -Infinity;
  /** The target groups that a fragment gave up on or that had an outage, and that have not been healthy since. */
  readonly overdue = new Set<string>();

  constructor(now: () => number, health: TargetHealthCache) {
    this.#now = now;
    this.#health = health;
  }

  /** Reports the fragments whose address must wait, and those that have waited too long. */
  async report(definition: Definition, inputs: WaitInputs, report: Report): Promise<void> {
    const waitsForHealth = albSettingsOf(definition.group).publishWhen !== 'Active';
    const dependencies = dependenciesOf(definition, inputs.nameOf).filter(
      ({ name }) => waitsForHealth || this.overdue.has(name),
    );
    const names = new Set(dependencies.map(({ name }) => name));
    for (const name of this.overdue) if (!names.has(name)) this.overdue.delete(name);
    const waiting = dependencies.filter(({ published, hasChanged }) => !published || hasChanged);
    this.#waitingSince = new Map(waiting.map(({ key }) => [key, this.#waitingSince.get(key) ?? this.#now()]));
    const unmet = dependencies.filter(
      ({ key, name }) => this.overdue.has(name) || typeof this.#waitingSince.get(key) === 'number',
    );
    const probes = definition.routes.filter(({ isHealthProbe }) => isHealthProbe);
    const probed = probes.flatMap(backendsOf).map(inputs.nameOf);
    const healthy = await this.#poll(new Set([...unmet.map(({ name }) => name), ...probed]), inputs, report);
    for (const probe of probes) {
      const isHealthy = backendsOf(probe).every((backend) => healthy.has(inputs.nameOf(backend)));
      if (isHealthy) (report.outcome.healthyProbes ??= new Set()).add(probe.key);
      else report.deferAddress(probe, 'a healthy target, to take over from another namespace');
    }

    for (const { key, name, route, backend, published } of unmet) {
      const since = this.#waitingSince.get(key);
      const leftMs = typeof since === 'number' ? since + MAX_WAIT_MS - this.#now() : 0;
      const awaited = `a healthy target of Service ${quote(backend.service)}`;
      if (healthy.has(name)) {
        this.#waitingSince.set(key, 'met');
        this.overdue.delete(name);
      } else if (published && !this.overdue.has(name)) {
        if (leftMs <= 0) this.#waitingSince.set(key, 'met');
        else report.markPending(keyOf(route));
        report.recheckIn(Math.max(0, leftMs));
      } else if (leftMs > 0 && !published) {
        report.deferAddress(route, awaited);
        report.recheckIn(leftMs);
      } else {
        this.overdue.add(name);
        const why = inputs.whyNotHealthy(name) ?? describeHealth(this.#health.latest(name));
        reportUnhealthy(report, route, backend, why);
        // DNS must not leave an ALB that works. But a Service with no ready endpoint does not work there either.
        if (definition.arriving?.has(keyOf(route)) && !inputs.whyNotHealthy(name)) report.deferAddress(route, awaited);
      }
    }
  }

  /** Reads the target groups that are due, as far as the budget allows. Returns the healthy ones. */
  async #poll(
    names: Set<string>,
    { whyNotHealthy, reconcileStartedAt }: WaitInputs,
    report: Report,
  ): Promise<Set<string>> {
    const startedAt = this.#now();
    this.#polledSince = new Map(
      [...names].map((name) => [name, whyNotHealthy(name) ? undefined : (this.#polledSince.get(name) ?? startedAt)]),
    );
    const isHealthy = (name: string) => {
      const reading = this.#health.latest(name);
      return reading?.health === 'healthy' && startedAt - reading.at < FRESH_MS;
    };
    const readAt = (name: string) => this.#health.latest(name)?.at ?? -Number.MAX_VALUE;
    const pollable = [...names].filter((name) => this.#polledSince.get(name) !== undefined);
    for (const name of pollable.toSorted((a, b) => readAt(a) - readAt(b))) {
      if (isHealthy(name) || readAt(name) > reconcileStartedAt) continue;
      if (this.#nextReadAt(name) > startedAt) continue;
      this.#budgetFullAt = Math.max(this.#budgetFullAt, startedAt) + MS_PER_READ;
      await this.#health.read(name);
    }
    for (const name of pollable) {
      if (isHealthy(name)) this.#polledSince.delete(name);
      else report.recheckIn(Math.ceil(Math.max(FIRST_POLL_MS, this.#nextReadAt(name) - this.#now())));
    }
    return new Set(pollable.filter(isHealthy));
  }

  /** When the target group is due and the budget has a read for it. */
  #nextReadAt(name: string): number {
    const budgetAllowsAt = this.#budgetFullAt - (BURST_READS - 1) * MS_PER_READ;
    return Math.max(this.#dueAt(name), budgetAllowsAt);
  }

  /** The pause is half of the wait so far, so polling adds at most half to it. */
  #dueAt(name: string): number {
    const reading = this.#health.latest(name);
    const since = this.#polledSince.get(name);
    if (!reading || since === undefined || reading.at < since) return -Infinity;
    const slowest = this.overdue.has(name) ? OVERDUE_POLL_MS : SLOWEST_POLL_MS;
    return reading.at + Math.min(slowest, Math.max(FIRST_POLL_MS, (reading.at - since) / 2));
  }
}

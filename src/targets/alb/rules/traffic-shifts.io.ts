// Keeps a route on its old backend until the new one is healthy, or until it has waited too long. traffic-shifts.ts
// decides which rules can wait, and what they do meanwhile.
import type { Report } from '../../../core/target/report.ts';
import type { TargetGroups } from '../backends/backends.io.ts';
import { UNFINISHED_MS } from '../delays.ts';
import { ownerKey } from '../ownership-tags.ts';
import type { DesiredListener, DesiredRule } from './desired.ts';
import { isForeign, type RulesByPort } from './live.ts';
import { type TrafficShift, trafficShiftsIn } from './traffic-shifts.ts';

const MAX_WAIT_MS = 5 * 60_000;

interface Wait {
  /** The names of the awaited target groups, joined with commas. */
  awaited: string;
  deadline: number;
}

/** Waiting helps only while some new target group is not healthy, and an old one can still serve. */
async function isWorthWaiting({ from, to }: TrafficShift, groups: TargetGroups): Promise<boolean> {
  const healthOf = (names: string[]) => Promise.all(names.map((name) => groups.isHealthy(name)));
  if ((await healthOf(to)).every(Boolean)) return false;
  // Braid does not read the health of a target group that is not its own, and assumes that it is healthy.
  return from.some(isForeign) || (await healthOf(from)).some(Boolean);
}

/** Remembers which of one group's routes are waiting for a new backend. */
export class TrafficShifts {
  readonly #now: () => number;
  /** The waits, by the route's `ownerKey`. */
  #waits = new Map<string, Wait>();

  constructor(now: () => number) {
    this.#now = now;
  }

  /** Returns the desired rules, with the interim action in each rule that must still wait. */
  async withInterimActions(
    desired: DesiredListener[],
    live: RulesByPort,
    groups: TargetGroups,
    report: Report,
  ): Promise<DesiredListener[]> {
    const waits = new Map<string, Wait>();
    const interim = new Map<DesiredRule, DesiredRule>();
    for (const [rule, shift] of trafficShiftsIn(desired, live)) {
      if (shift.to.some((name) => groups.arnOf(name) === undefined)) continue;
      const key = ownerKey(rule.record);
      const wait = this.#waitFor(key, shift);
      if (!wait) continue;
      waits.set(key, wait);
      if (this.#now() >= wait.deadline || !(await isWorthWaiting(shift, groups))) continue;
      interim.set(rule, { ...rule, action: shift.interimAction });
      report.markPending(rule.record.fragment);
      report.recheckIn(UNFINISHED_MS);
    }
    this.#waits = waits;
    return desired.map(({ port, rules }) => ({ port, rules: rules.map((rule) => interim.get(rule) ?? rule) }));
  }

  /** Ends a route's wait after AWS has refused its interim action, so that the next reconcile changes over at once. */
  giveUp(key: string): void {
    const wait = this.#waits.get(key);
    if (wait) wait.deadline = -Infinity;
  }

  /** Continues the route's wait for the same target groups, or starts one. A change of weights alone starts none. */
  #waitFor(key: string, { to, changesBackend }: TrafficShift): Wait | undefined {
    const awaited = to.join();
    const current = this.#waits.get(key);
    if (current?.awaited === awaited) return current;
    return changesBackend ? { awaited, deadline: this.#now() + MAX_WAIT_MS } : undefined;
  }
}

// Notices that all the targets of a serving target group have become unhealthy. At rest it makes no call: it looks at the
// answers that the drift check gets anyway. It reads a target group only after its endpoints have changed, or to confirm
// an outage, so that the first failed checks of a rollout are not taken for one.
import { setTimeout as sleep } from 'node:timers/promises';
import { describeError } from '../aws/errors.ts';
import type { Context } from '../context.io.ts';
import type { TargetHealthCache } from './target-health.io.ts';
import type { HealthReading } from './target-health.ts';

/** The pause before each read. An outage is confirmed by two unhealthy readings that are this far apart. */
const PAUSE_MS = 30_000;
/** A target group is left to the drift check if its targets are still being checked after this many reads. */
const MAX_READS = 10;

interface Options extends Pick<Context, 'signal' | 'log'> {
  health: TargetHealthCache;
  /** Whether a rule forwards to the target group, it should have targets, and no outage of it is known yet. */
  shouldBeHealthy: (name: string) => boolean;
  /** Called once for an outage. Reporting it, and noticing its end, is left to the caller. */
  onOutage: (name: string) => void;
  pauseMs?: number;
}

export class OutageDetector {
  readonly #options: Options;
  /** The target groups for which a read is scheduled, and whether the last reading was unhealthy. */
  readonly #watched = new Map<string, { wasUnhealthy: boolean }>();

  constructor(options: Options) {
    this.#options = options;
    options.health.onAnswer = (name, reading) => {
      if (isOutage(reading)) this.watch(name, { wasUnhealthy: true });
    };
  }

  /** Reads the target group after a pause, and again until it is clearly healthy or unhealthy. */
  watch(name: string, { wasUnhealthy = false } = {}): void {
    const { signal, log, shouldBeHealthy } = this.#options;
    const known = this.#watched.get(name);
    // New targets start afresh.
    if (known) known.wasUnhealthy &&= wasUnhealthy;
    if (known || !shouldBeHealthy(name)) return;
    const state = { wasUnhealthy };
    this.#watched.set(name, state);
    this.#follow(name, state)
      .catch((error: unknown) => {
        if (!signal.aborted) log.warn({ targetGroup: name, error: describeError(error) }, 'cannot read target health');
      })
      .finally(() => this.#watched.delete(name));
  }

  async #follow(name: string, state: { wasUnhealthy: boolean }): Promise<void> {
    const { signal, health, shouldBeHealthy, onOutage, pauseMs = PAUSE_MS } = this.#options;
    for (let reads = 0; reads < MAX_READS; reads++) {
      await sleep(pauseMs, undefined, { ref: false });
      if (signal.aborted || !shouldBeHealthy(name)) return;
      const reading = await health.get(name, 0);
      if (reading.health === 'healthy') return;
      if (isOutage(reading) && state.wasUnhealthy) return onOutage(name);
      state.wasUnhealthy = isOutage(reading);
    }
  }
}

/** A target group with no registered target has no reasons, and is no outage of this kind. */
const isOutage = ({ health, reasons }: HealthReading): boolean => health === 'unhealthy' && reasons.length > 0;

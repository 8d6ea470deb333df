import type { Rate } from './rates.ts';

/** In order of precedence. A `sweep` reads each target group once after a start, and can take minutes. */
const LANES = ['change', 'resync', 'sweep'] as const;
export type Lane = (typeof LANES)[number];

/** The part of each bucket that the other lanes leave for changes. */
const RESERVE = 0.5;
/** How soon it is noticed that a resync's call has changed lane. */
const LANE_CHECK_MS = 100;

interface Bucket extends Rate {
  tokens: number;
}

interface Waiting {
  buckets: Bucket[];
  laneOf: () => Lane;
  go: () => void;
}

export interface Clock {
  now(): number;
  /** Returns a function that cancels it. */
  after(ms: number, run: () => void): () => void;
}

const REAL_TIME: Clock = {
  now: () => performance.now(),
  after(ms, run) {
    const timer = setTimeout(run, ms);
    return () => clearTimeout(timer);
  },
};

/** Keeps one account's calls within its rates, by lane and then by arrival. A call never waits for a bucket that it does not use. */
export class Limiter {
  readonly #buckets: Map<string, Bucket>;
  readonly #clock: Clock;
  #waiting: Waiting[] = [];
  #filledAt: number;
  #cancel: (() => void) | undefined;

  /** `share` scales every rate. */
  constructor(rates: Record<string, Rate>, share = 1, clock = REAL_TIME) {
    this.#clock = clock;
    this.#filledAt = clock.now();
    this.#buckets = new Map(
      Object.entries(rates).map(([name, { burst, perSecond }]) => {
        const most = Math.max(2, burst * share);
        return [name, { burst: most, perSecond: perSecond * share, tokens: most }];
      }),
    );
  }

  /** Resolves when the call may be sent. Its lane may change while it waits. */
  take(names: string[], laneOf: () => Lane): Promise<void> {
    return new Promise((go) => {
      this.#waiting.push({ buckets: this.#named(names), laneOf, go });
      this.#release();
    });
  }

  /** AWS says that these are empty: others in the account use them too. */
  throttled(names: string[]): void {
    this.#fill();
    for (const bucket of this.#named(names)) bucket.tokens = 0;
  }

  /** Lets every waiting call go, for callers that will not send it. */
  flush(): void {
    this.#cancel?.();
    for (const { go } of this.#waiting.splice(0)) go();
  }

  #named(names: string[]): Bucket[] {
    return names.flatMap((name) => this.#buckets.get(name) ?? []);
  }

  #fill(): void {
    const now = this.#clock.now();
    for (const bucket of this.#buckets.values()) {
      bucket.tokens = Math.min(bucket.burst, bucket.tokens + ((now - this.#filledAt) * bucket.perSecond) / 1000);
    }
    this.#filledAt = now;
  }

  #release(): void {
    this.#fill();
    let soonest = Infinity;
    const inOrder = this.#waiting
      .map((call) => ({ call, lane: call.laneOf() }))
      .toSorted((a, b) => LANES.indexOf(a.lane) - LANES.indexOf(b.lane));
    this.#waiting = [];
    for (const { call, lane } of inOrder) {
      const lack = ({ burst, tokens }: Bucket) => 1 + (lane === 'change' ? 0 : burst * RESERVE) - tokens;
      const waitMs = Math.max(0, ...call.buckets.map((bucket) => (lack(bucket) * 1000) / bucket.perSecond));
      if (waitMs > 0) {
        this.#waiting.push(call);
        soonest = Math.min(soonest, waitMs, lane === 'resync' ? LANE_CHECK_MS : Infinity);
      } else {
        for (const bucket of call.buckets) bucket.tokens--;
        call.go();
      }
    }
    this.#cancel?.();
    this.#cancel = soonest === Infinity ? undefined : this.#clock.after(Math.ceil(soonest), () => this.#release());
  }
}

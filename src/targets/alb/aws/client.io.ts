// The client that every call to AWS goes through. It applies the rate limiter, logs each write, and counts each try.
import type { Logger } from 'pino';
import { annotateFailure, codeOf, describeError, iamActionOf, isDenied, isThrottle, NoAnswerError } from './errors.ts';
import { type Lane, Limiter } from './limiter.io.ts';
import { bucketsOf, RATES } from './rates.ts';
import { type Clients, lazy, loadClients, type SdkConfig } from './sdk.io.ts';

/** One try of one call. */
export interface AwsCall {
  service: string;
  operation: string;
  outcome: 'ok' | 'throttled' | 'error';
}

export interface ClientConfig extends SdkConfig {
  /** The multiple of AWS's request rates to keep within. Without it, there is no limit. */
  rate?: number;
  onCall?: (call: AwsCall) => void;
}

type Call<T> = (clients: Clients) => Promise<T>;

export type ReadLane = Exclude<Lane, 'resync'>;

export interface AwsClient {
  /** Makes a read. Unless `lane` is given, it is in the `resync` lane during a resync, and otherwise in `change`. */
  read<T>(call: Call<T>, lane?: ReadLane): Promise<T>;
  /** Makes a write, and logs one line with `details` whether it succeeds or fails. */
  write<T>(operation: string, details: object, call: Call<T>): Promise<T>;
  /** Runs a resync. Its reads wait behind those of changes, until `isAwaited` says that a change is waiting for it. */
  resync<T>(work: () => Promise<T>, isAwaited: () => boolean): Promise<T>;
  /**
   * Waits for reads that another group's resync is making. They become urgent if a change is waiting for this group.
   */
  join<T>(reads: Promise<T>): Promise<T>;
  /** The actions that IAM has lately denied to these credentials, and not allowed since. */
  deniedActions(): string[];
}

/** A call that is still needed is tried again at each resync, so an older denial no longer matters. */
const DENIAL_LIFETIME_MS = 15 * 60_000;

const ALWAYS = (): boolean => true;

/** Creates the rate limiter of one account. */
export function createLimiter(rate: number | undefined, signal?: AbortSignal): Limiter {
  const limiter = new Limiter(rate === undefined ? {} : RATES, rate);
  signal?.addEventListener('abort', () => limiter.flush());
  return limiter;
}

/**
 * Returns a function that gives each group its client of one account. They share the SDK's clients and the limiter. No
 * call begins after `signal` aborts, not even a retry.
 */
export function createAccountClients(
  { rate, onCall, ...config }: ClientConfig = {},
  signal?: AbortSignal,
  limiter = createLimiter(rate, signal),
): (log: Logger) => AwsClient {
  const deniedAt = new Map<string, number>();
  const clientsForLane = (laneOf: () => Lane) =>
    lazy(() =>
      loadClients(config, async (service, operation, send) => {
        const buckets = bucketsOf(service, operation);
        if (!signal?.aborted) await limiter.take(buckets, laneOf);
        signal?.throwIfAborted();
        try {
          const answer = await send();
          deniedAt.delete(iamActionOf(service, operation));
          onCall?.({ service, operation, outcome: 'ok' });
          return answer;
        } catch (error) {
          onCall?.({ service, operation, outcome: isThrottle(error) ? 'throttled' : 'error' });
          if (isDenied(error)) deniedAt.set(iamActionOf(service, operation), performance.now());
          if (isThrottle(error)) limiter.throttled(buckets.slice(-1));
          throw annotateFailure(error, service, operation);
        }
      }),
    );
  // The SDK's client cannot tell whose call it sends, so when one resync becomes urgent, they all do.
  const waiters = new Set<{ isAwaited: () => boolean }>();
  const clients = {
    change: clientsForLane(() => 'change'),
    resync: clientsForLane(() => ([...waiters].some(({ isAwaited }) => isAwaited()) ? 'change' : 'resync')),
    sweep: clientsForLane(() => 'sweep'),
  };

  return (log) => {
    let isAwaited = ALWAYS;
    function join<T>(reads: Promise<T>): Promise<T> {
      const waiter = { isAwaited };
      waiters.add(waiter);
      return reads.finally(() => waiters.delete(waiter));
    }
    return {
      join,
      deniedActions: () =>
        [...deniedAt].flatMap(([action, at]) => (performance.now() - at < DENIAL_LIFETIME_MS ? action : [])).toSorted(),
      async read(call, lane) {
        try {
          return await (lane || isAwaited()
            ? clients[lane ?? 'change']().then(call)
            : join(clients.resync().then(call)));
        } catch (error) {
          if (error instanceof NoAnswerError) log.warn({ error: describeError(error) }, 'AWS read timed out');
          throw error;
        }
      },
      async write(operation, details, call) {
        try {
          const result = await call(await clients.change());
          log.info({ operation, ...details }, 'AWS write');
          return result;
        } catch (error) {
          log.warn({ operation, ...details, code: codeOf(error), error: String(error) }, 'AWS write failed');
          throw error;
        }
      },
      resync(work, awaited) {
        isAwaited = awaited;
        return work().finally(() => (isAwaited = ALWAYS));
      },
    };
  };
}

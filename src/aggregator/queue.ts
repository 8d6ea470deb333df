// A work queue like client-go's, with debouncing, backoff and periodic resyncs. Runs take turns, a few at a time, but a
// turn is limited: a run that outlasts it goes on and lets the next one start. So stuck runs cannot block the queue.
import { setMaxListeners } from 'node:events';
import PQueue from 'p-queue';
import { backoffMs } from '../kube/backoff.ts';

const CHANGES_AT_ONCE = 8;
const CHANGE_TURN_MS = 1000;
const RESYNCS_AT_ONCE = 2;
const RESYNC_TURN_MS = 2000;

export interface Run {
  /** True if a resync of the key is due, whether or not it has also changed. */
  resync: boolean;
  /** Aborts when the queue stops. */
  signal: AbortSignal;
}

interface Options {
  /** Resolves to the delay after which to run again, if any. Work that throws is tried again with backoff. */
  work(key: string, run: Run): Promise<number | undefined>;
  onError(key: string, error: unknown): void;
  /** This is counted from the first change, so a steady stream of changes cannot put the work off. */
  debounceMs: number;
  maxBackoffMs: number;
  /** How long a run for a change keeps its turn. */
  turnMs?: number;
}

interface Item {
  running?: Promise<void>;
  timer?: NodeJS.Timeout;
  /** When to run next, on the monotonic clock. */
  dueAt: number;
  needsResync: boolean;
  failures: number;
  /** The key is due, and waits for a turn. */
  isQueued?: boolean;
  /** The key's last run outlasted its turn. */
  isSlow?: boolean;
}

/**
 * Runs work by key, with one run at a time for each key. It starts only a few runs side by side, but a slow run stops
 * counting towards that limit, so any number of those can overlap. A stopped queue cannot be started again.
 */
export class WorkQueue {
  readonly #options: Options;
  readonly #items = new Map<string, Item>();
  readonly #turnMs: number;
  readonly #changes: PQueue;
  /** Slow keys have a queue of their own, so that their retries hold up no other key. */
  readonly #slowChanges: PQueue;
  readonly #resyncs = new PQueue({ concurrency: RESYNCS_AT_ONCE, timeout: RESYNC_TURN_MS });
  readonly #awaitingResync = new Set<string>();
  readonly #stopping = new AbortController();

  constructor(options: Options) {
    this.#options = options;
    this.#turnMs = options.turnMs ?? CHANGE_TURN_MS;
    this.#changes = new PQueue({ concurrency: CHANGES_AT_ONCE, timeout: this.#turnMs });
    this.#slowChanges = new PQueue({ concurrency: CHANGES_AT_ONCE, timeout: this.#turnMs });
    // Every request in flight listens to this signal.
    setMaxListeners(0, this.#stopping.signal);
  }

  /** Queues a run for a change. This cuts a backoff short, since the change may be the cure. */
  add(key: string, debounceMs = this.#options.debounceMs): void {
    this.#schedule(key, this.#itemFor(key), debounceMs);
  }

  /** Queues a resync. Resyncs have turns of their own, so no change of another key waits for one. */
  resync(key: string): void {
    if (this.#stopping.signal.aborted || this.#awaitingResync.has(key)) return;
    this.#awaitingResync.add(key);
    const turn = async () => {
      this.#awaitingResync.delete(key);
      const item = this.#itemFor(key);
      item.needsResync = true;
      // A key that is failing keeps to its backoff, and one that is queued keeps its place.
      if (item.failures > 0 || item.isQueued) return;
      if (item.running) this.#schedule(key, item, 0);
      else await this.#start(key, item);
    };
    // The promise rejects only when the run outlasts its turn.
    this.#resyncs.add(turn).catch(() => undefined);
  }

  /** Drops what is waiting, signals what is running, and resolves when that has ended. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    for (const queue of [this.#changes, this.#slowChanges, this.#resyncs]) queue.clear();
    const items = [...this.#items.values()];
    for (const { timer } of items) clearTimeout(timer);
    await Promise.all(items.flatMap(({ running }) => running ?? []));
  }

  #itemFor(key: string): Item {
    const item = this.#items.get(key) ?? { dueAt: Infinity, needsResync: false, failures: 0 };
    this.#items.set(key, item);
    return item;
  }

  /** Has the key run after `delayMs`, unless it is due sooner. An idle key that is never due is forgotten. */
  #schedule(key: string, item: Item, delayMs: number): void {
    const dueAt = performance.now() + delayMs;
    if (item.isQueued || (item.timer && item.dueAt <= dueAt)) return;
    item.dueAt = Math.min(item.dueAt, dueAt);
    if (item.running || this.#stopping.signal.aborted) return;
    clearTimeout(item.timer);
    if (item.dueAt === Infinity) this.#items.delete(key);
    else item.timer = setTimeout(() => this.#awaitTurn(key, item), Math.max(0, item.dueAt - performance.now()));
  }

  #awaitTurn(key: string, item: Item): void {
    item.isQueued = true;
    const queue = item.isSlow ? this.#slowChanges : this.#changes;
    // The promise rejects only when the run outlasts its turn.
    queue.add(() => this.#start(key, item)).catch(() => undefined);
  }

  #start(key: string, item: Item): Promise<void> {
    clearTimeout(item.timer);
    item.timer = undefined;
    item.isQueued = false;
    item.dueAt = Infinity;
    const startedAt = performance.now();
    item.running = this.#run(key, item).then((delayMs) => {
      item.isSlow = performance.now() - startedAt > this.#turnMs;
      item.running = undefined;
      this.#schedule(key, item, delayMs ?? (item.needsResync ? 0 : Infinity));
    });
    return item.running;
  }

  async #run(key: string, item: Item): Promise<number | undefined> {
    const resync = item.needsResync;
    const { signal } = this.#stopping;
    item.needsResync = false;
    // The work may add its own key, and must by then be seen to be running.
    await Promise.resolve();
    try {
      signal.throwIfAborted();
      const delayMs = await this.#options.work(key, { resync, signal });
      item.failures = 0;
      return delayMs;
    } catch (error) {
      if (!signal.aborted) this.#options.onError(key, error);
      item.needsResync ||= resync;
      return backoffMs(++item.failures, this.#options.maxBackoffMs);
    }
  }
}

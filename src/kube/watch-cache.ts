import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import * as z from 'zod';
import { backoffMs } from './backoff.ts';
import type { Client, Scope } from './client.ts';
import { ConnectionError, hasStatus, messageOf } from './errors.ts';
import { isAtLeast, cacheKeyOf, type Ref, type Resource } from './resources.ts';
import { timeSlicer } from './time-slice.ts';
import { Waiters } from './waiters.ts';

const WATCH_SECONDS = 30;
const MIN_WATCH_MS = 500;
const MAX_BACKOFF_MS = 5000;
/** How often to look for an optional resource that the cluster lacks. */
const ABSENT_POLL_MS = 3000;
/** How long a caller waits for the watch to deliver what is known to exist, before the cache lists again. */
export const RELIST_AFTER_MS = 1000;

const metadataOnly = z.object({
  metadata: z.object({ name: z.string().default(''), namespace: z.string().optional(), resourceVersion: z.string() }),
});

interface Entry<T> {
  version: string;
  /** The last version of the object that could be parsed, if any could. */
  value: T | undefined;
  /** How many calls of `reparse` there had been when the object was parsed. */
  schemaRevision: number;
}

/** `current` is undefined for a deletion, and `previous` for an addition. */
export type Listener<T> = (key: string, current: T | undefined, previous: T | undefined) => void;

type PrepareHook<T> = (objects: T[], signal: AbortSignal) => Promise<void>;

export interface Options<T> {
  client: Client;
  resource: Resource;
  /** The cache keeps only what this schema returns. */
  schema: z.ZodType<T>;
  log: Logger;
  scope?: Scope;
  pageSize?: number;
  /** The length of one watch, which bounds how long a silent connection goes unnoticed. */
  watchSeconds?: number;
  /**
   * Lets other work run while the cache takes in the changes that a list has found. Meanwhile some objects are newer
   * than `version`, so readers can see a combination that never existed on the server.
   */
  appliesListsGradually?: boolean;
  /**
   * Makes the resource optional. The cache is then empty, and makes no call, until this is true. It is also empty while the
   * cluster lacks the resource's CRD, or forbids listing it.
   */
  isNeeded?: () => boolean;
}

/** Why the cache of an optional resource is empty. */
export type Absence = 'NotNeeded' | 'NotFound' | 'Forbidden';

/** An informer: a copy of one resource by `namespace/name`, which is the server's state as of `version`. */
export class WatchCache<T> {
  readonly #options: Options<T>;
  readonly #log: Logger;
  readonly #listeners: Listener<T>[] = [];
  readonly #prepareHooks: PrepareHook<T>[] = [];
  readonly #yieldIfDue = timeSlicer();
  #entries = new Map<string, Entry<T>>();
  #version = '';
  #lastContactAt = performance.now();
  #absence: Absence | undefined;
  #listsRequested = 1;
  #listsDone = 0;
  #schemaRevision = 0;
  /** Ends the current watch or backoff. A list is left to finish, or callers of `relist` could starve each other. */
  #interrupt = new AbortController();
  readonly #stopping = new AbortController();
  readonly #waiters = new Waiters(this.#stopping.signal);
  #running: Promise<void> | undefined;

  constructor(options: Options<T>) {
    this.#options = options;
    this.#log = options.log.child({ resource: options.resource.plural });
  }

  /** The resource version of the last list, event or bookmark. It is empty until the first list is in. */
  get version(): string {
    return this.#version;
  }

  /** The time since the last list, event, bookmark or orderly end of a watch. A quiet resource lags by up to one watch. */
  get lagMs(): number {
    return performance.now() - this.#lastContactAt;
  }

  get absence(): Absence | undefined {
    return this.#absence;
  }

  /** The objects that could be parsed. */
  values(): T[] {
    return [...this.#entries.values()].flatMap(({ value }) => value ?? []);
  }

  get(key: string): T | undefined {
    return this.#entries.get(key)?.value;
  }

  /** Whether the object exists but no version of it could be parsed, so that `get` and the listeners do not show it. */
  isUnreadable(key: string): boolean {
    return this.#entries.has(key) && this.get(key) === undefined;
  }

  /**
   * Starts the cache unless it runs already, and resolves once the first list is in. Rejects only if the cache is
   * stopped first, or if `signal` aborts, which ends the wait but not the cache.
   */
  start(signal?: AbortSignal): Promise<void> {
    this.#running ??= this.#run();
    return this.#waiters.until(() => this.#listsDone > 0, signal);
  }

  async stop(): Promise<void> {
    this.#stopping.abort(new Error(`the cache of ${this.#options.resource.plural} has stopped`));
    this.#interrupt.abort();
    this.#waiters.wake();
    await this.#running;
  }

  /** Calls the listener for every object that is cached now, and then for every change. */
  follow(listener: Listener<T>): void {
    this.#listeners.push(listener);
    for (const [key, { value }] of this.#entries) this.#notify(key, value, undefined, [listener]);
  }

  /** Adds a hook that is awaited before the cache shows new or changed objects. The cache takes in nothing meanwhile. */
  prepareWith(hook: PrepareHook<T>): void {
    this.#prepareHooks.push(hook);
  }

  /** Resolves once the cache, and its listeners, have seen everything up to this version. */
  reach(version: string, signal?: AbortSignal): Promise<void> {
    return this.#waiters.until(() => isAtLeast(this.#version, version), signal);
  }

  /** Resolves once the cache holds a list that began after this call. Concurrent callers share one list. */
  relist(signal?: AbortSignal): Promise<void> {
    const requested = ++this.#listsRequested;
    this.#interrupt.abort();
    return this.#waiters.until(() => this.#listsDone >= requested, signal);
  }

  /** Like `relist`, but parses unchanged objects again too. Call it when the schema has come to keep more fields. */
  reparse(signal?: AbortSignal): Promise<void> {
    this.#schemaRevision++;
    return this.relist(signal);
  }

  /**
   * Reads one object live, and resolves once the cache knows at least as much. The response itself is not stored: it
   * could overtake the watch, or bring back an object whose deletion the watch has since reported.
   */
  async refresh(ref: Ref, signal?: AbortSignal): Promise<void> {
    if (this.#absence) return this.relist(signal);
    const key = cacheKeyOf(ref);
    const wasCached = this.#entries.has(key);
    const live = await this.#options.client.get(this.#options.resource, ref, { signal });
    if (live === undefined) return this.#catchUp(() => !wasCached || !this.#entries.has(key), signal);
    const { resourceVersion } = metadataOnly.parse(live).metadata;
    return this.#catchUp(() => isAtLeast(this.#version, resourceVersion), signal);
  }

  /** Does `refresh` for every object. It lists them all, so it suits only a small collection or one namespace. */
  async refreshAll(signal?: AbortSignal, namespace?: string): Promise<void> {
    if (this.#absence) return this.relist(signal);
    const { client, resource, scope } = this.#options;
    const deleted = new Set([...this.#entries.keys()].filter((key) => !namespace || key.startsWith(`${namespace}/`)));
    let newest = '';
    for await (const { items } of client.list(resource, namespace ? { ...scope, namespace } : scope, { signal })) {
      for (const { metadata } of items.map((item) => metadataOnly.parse(item))) {
        deleted.delete(cacheKeyOf(metadata));
        if (!isAtLeast(newest, metadata.resourceVersion)) newest = metadata.resourceVersion;
      }
    }
    const isCaughtUp = () => isAtLeast(this.#version, newest) && ![...deleted].some((key) => this.#entries.has(key));
    return this.#catchUp(isCaughtUp, signal);
  }

  async #catchUp(isCaughtUp: () => boolean, signal?: AbortSignal): Promise<void> {
    if (isCaughtUp()) return;
    try {
      await this.#waiters.until(isCaughtUp, AbortSignal.timeout(RELIST_AFTER_MS));
    } catch {
      await this.relist(signal);
    }
  }

  async #run(): Promise<void> {
    const stopping = this.#stopping.signal;
    let failures = 0;
    while (!stopping.aborted) {
      this.#interrupt = new AbortController();
      const { signal } = this.#interrupt;
      const mustList = this.#listsDone < this.#listsRequested;
      try {
        if (mustList) await this.#list();
        else if (this.#absence) await this.#awaitResource(signal);
        else await this.#watch(signal, () => (failures = 0));
      } catch (error) {
        if (stopping.aborted || (signal.aborted && !mustList)) continue;
        // 410 says that our version is too old, and 504 that it is too new. A server that was down may return with older data.
        const isDown = error instanceof ConnectionError && error.code === 'ECONNREFUSED';
        if (isDown || hasStatus(error, 404, 410, 504)) this.#listsRequested++;
        const level = hasStatus(error, 410) || (this.#options.isNeeded && hasStatus(error, 404)) ? 'debug' : 'warn';
        this.#log[level]({ error: messageOf(error) }, 'cannot follow; retrying');
        await sleep(backoffMs(++failures, MAX_BACKOFF_MS), undefined, { signal }).catch(() => undefined);
      }
    }
  }

  async #awaitResource(signal: AbortSignal): Promise<void> {
    await sleep(ABSENT_POLL_MS, undefined, { signal });
    this.#listsRequested++;
  }

  /** Passes on each page of a list. For an optional resource that is absent, it returns why. */
  async #readPages(
    onPage: (page: { items: unknown[]; version: string }) => Promise<void>,
  ): Promise<Absence | undefined> {
    const { client, resource, scope, pageSize, isNeeded } = this.#options;
    if (isNeeded && !isNeeded()) return 'NotNeeded';
    try {
      for await (const page of client.list(resource, { ...scope, pageSize }, { signal: this.#stopping.signal }))
        await onPage(page);
      return undefined;
    } catch (error) {
      if (!isNeeded || !hasStatus(error, 403, 404)) throw error;
      return hasStatus(error, 403) ? 'Forbidden' : 'NotFound';
    }
  }

  /** Changes nothing until the last page is in, so that an object which a partial list lacks is not taken for deleted. */
  async #list(): Promise<void> {
    const requested = this.#listsRequested;
    const listed = new Map<string, Entry<T>>();
    const changed: Entry<T>[] = [];
    let version = '0';
    const absence = await this.#readPages(async (page) => {
      version = page.version;
      for (const item of page.items) {
        const { metadata } = metadataOnly.parse(item);
        const key = cacheKeyOf(metadata);
        const entry = this.#parse(key, metadata.resourceVersion, item);
        listed.set(key, entry);
        if (entry.value !== this.get(key)) changed.push(entry);
        await this.#yieldIfDue();
      }
    });
    if (this.#options.appliesListsGradually) await this.#storeGradually(listed);
    else await this.#prepare(changed);
    const previous = this.#entries;
    this.#entries = listed;
    this.#version = version;
    this.#absence = absence;
    this.#lastContactAt = performance.now();
    for (const [key, { value }] of previous) if (!listed.has(key)) this.#notify(key, undefined, value);
    for (const [key, { value }] of listed) this.#notify(key, value, previous.get(key)?.value);
    this.#listsDone = requested;
    this.#waiters.wake();
  }

  async #storeGradually(listed: Map<string, Entry<T>>): Promise<void> {
    const deleted = [...this.#entries.keys()].filter((key) => !listed.has(key));
    for (const key of [...deleted, ...listed.keys()]) {
      const entry = listed.get(key);
      if (entry && entry.value !== this.get(key)) await this.#prepare([entry]);
      this.#store(key, entry);
      await this.#yieldIfDue();
    }
  }

  async #watch(signal: AbortSignal, onHealthy: () => void): Promise<void> {
    const { client, resource, scope, watchSeconds: seconds = WATCH_SECONDS } = this.#options;
    const events = client.watch(resource, { ...scope, version: this.#version, seconds }, signal);
    const startedAt = performance.now();
    for await (const { type, object } of events) {
      const { metadata } = metadataOnly.parse(object);
      const key = cacheKeyOf(metadata);
      const exists = type === 'ADDED' || type === 'MODIFIED';
      const entry = exists ? this.#parse(key, metadata.resourceVersion, object) : undefined;
      if (entry) await this.#prepare([entry]);
      this.#version = metadata.resourceVersion;
      this.#lastContactAt = performance.now();
      if (type !== 'BOOKMARK') this.#store(key, entry);
      this.#waiters.wake();
      onHealthy();
      await this.#yieldIfDue();
    }
    // A server that is shutting down, or a proxy, may end each watch at once. That must not become a busy loop.
    if (performance.now() - startedAt < MIN_WATCH_MS) throw new Error('the watch ended as soon as it began');
    this.#lastContactAt = performance.now();
    onHealthy();
  }

  async #prepare(entries: Entry<T>[]): Promise<void> {
    const { signal } = this.#stopping;
    for (const hook of this.#prepareHooks) {
      const objects = entries.flatMap(({ value }) => value ?? []);
      try {
        await hook(objects, signal);
      } catch (error) {
        signal.throwIfAborted();
        // Trying again would fail on the same object, and keep every later change out of the cache.
        this.#log.error({ err: error }, 'cannot prepare for a change');
      }
    }
  }

  /** An object that has not changed keeps its cached value, which is how `#notify` knows to skip it. */
  #parse(key: string, version: string, object: unknown): Entry<T> {
    const cached = this.#entries.get(key);
    const schemaRevision = this.#schemaRevision;
    if (cached?.version === version && cached.schemaRevision === schemaRevision) return cached;
    const { success, data, error } = this.#options.schema.safeParse(object);
    if (cached?.version === version && isDeepStrictEqual(cached.value, data)) return { ...cached, schemaRevision };
    if (success) return { version, value: data, schemaRevision };
    this.#log.error({ key, error: z.prettifyError(error) }, 'cannot read an object; its last readable version stands');
    return { version, value: cached?.value, schemaRevision };
  }

  #store(key: string, entry: Entry<T> | undefined): void {
    const previous = this.get(key);
    if (entry) this.#entries.set(key, entry);
    else this.#entries.delete(key);
    this.#notify(key, entry?.value, previous);
  }

  #notify(key: string, current: T | undefined, previous: T | undefined, listeners = this.#listeners): void {
    if (current === previous) return;
    for (const listener of listeners) {
      try {
        listener(key, current, previous);
      } catch (error) {
        this.#log.error({ key, err: error }, 'cannot take in a change');
      }
    }
  }
}

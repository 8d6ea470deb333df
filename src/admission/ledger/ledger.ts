// Serialises a group's admissions across replicas. A review is judged against the cache and the ledger's claims, and is
// allowed only once its own claim has been added by compare-and-swap. So of two conflicting writes, only one can win.
import { randomUUID } from 'node:crypto';
import { CLAIM_SECONDS } from '../../core/messages.ts';
import type { Verdict } from '../../core/verdict/verdict.ts';
import type { RouteClaim } from '../../routing/route.ts';
import {
  type Claim,
  type Contents,
  type NoRoom,
  EMPTY,
  clampMinVersions,
  settledVersion,
  settle,
  withClaim,
} from './claims.ts';
import { pack } from './format.ts';
import type { Snapshot, Store } from './store.ts';
import type { RefreshableView } from './view.ts';

const MAX_ATTEMPTS = 200;
const MAX_EXPIRIES_PER_SWEEP = 32;
/** After this many writes with no gap, a replica pauses, or another replica could never fit in a read and a write. */
const MAX_WRITES_IN_A_ROW = 8;
const MAX_PAUSE_MS = 100;

/** The ledger has no room for a claim. The message says why, in words for the tenant. */
export class LedgerFull extends Error {
  readonly retry: string;

  constructor({ reason, retry }: NoRoom) {
    super(reason);
    this.retry = retry;
  }
}

/** One write of a tenant's object that asks to be admitted. */
export interface Request extends Pick<Claim, 'namespace' | 'name' | 'apiKind' | 'uid' | 'base'> {
  dryRun: boolean;
  /** After this time nobody waits for the verdict, so nothing is claimed. */
  deadline: number;
  judge(claims: RouteClaim[]): Verdict;
}

interface QueuedRequest extends Request {
  resolve(verdict: Verdict): void;
  reject(error: unknown): void;
}

interface Options {
  group: string;
  store: Store;
  view: RefreshableView;
  /** Milliseconds on a clock that only goes forward. */
  now: () => number;
  sleep: (ms: number) => Promise<unknown>;
  /** Called when a write of the ledger has lost to another writer. */
  onRetry?: () => void;
}

/** One replica's access to one group's ledger. At most one write is in flight, and waiting reviews share the next. */
export class Ledger {
  readonly #options: Options;
  #snapshot: Snapshot = EMPTY;
  #mustRead = true;
  /** By claim id. Expiry counts from this time, so that the replicas' clocks need not agree. */
  #firstSeenAt = new Map<string, number>();
  #expiredIds = new Set<string>();
  #queue: QueuedRequest[] = [];
  #isBusy = false;

  constructor(options: Options) {
    this.#options = options;
  }

  /** If the verdict allows the write in this group, its claim is in the ledger, unless it is a dry run or adds no route. */
  admit(request: Request): Promise<Verdict> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ ...request, resolve, reject });
      if (!this.#isBusy) void this.#drain();
    });
  }

  /**
   * Returns a test of whether every claim that is in the ledger now has settled. A refused review polls it before
   * retrying.
   */
  settledCheck(): () => boolean {
    const { claims } = this.#snapshot;
    return () => claims.every((claim) => settledVersion(claim, this.#options.view) !== undefined);
  }

  /** Drops settled and expired claims, which other replicas may be unable to tell from live ones. With none, it makes no call. */
  async sweep(): Promise<void> {
    const { view, now } = this.#options;
    const isDue = ({ id }: Claim) =>
      !this.#expiredIds.has(id) && now() - (this.#firstSeenAt.get(id) ?? now()) >= CLAIM_SECONDS * 1000;
    // A claim expires only after a live read, in case its write was stored and the cache has yet to see it.
    await Promise.all(
      this.#snapshot.claims
        .filter(isDue)
        .slice(0, MAX_EXPIRIES_PER_SWEEP)
        .map((claim) => view.refresh(claim).then(() => this.#expiredIds.add(claim.id))),
    );
    if (this.#isBusy) return;
    const remaining = settle(this.#snapshot, view, this.#expiredIds).claims;
    if (remaining.length === this.#snapshot.claims.length) return;
    this.#isBusy = true;
    try {
      await this.#attempt([]);
    } finally {
      void this.#drain();
    }
  }

  async #drain(): Promise<void> {
    const { now, sleep } = this.#options;
    this.#isBusy = true;
    let successesInARow = 0;
    let retries = 0;
    while (this.#queue.length > 0) {
      const batch = this.#queue.splice(0);
      const startedAt = now();
      try {
        if (await this.#attempt(batch)) {
          successesInARow++;
          retries = 0;
        } else {
          retries++;
          if (retries >= MAX_ATTEMPTS) throw new Error('the ledger keeps changing');
          this.#queue.unshift(...this.#rejectOverdue(batch));
        }
      } catch (error) {
        retries = 0;
        for (const request of batch) request.reject(error);
      }
      if (retries > 0) successesInARow = 0;
      else if (successesInARow % MAX_WRITES_IN_A_ROW === 0)
        await sleep(Math.min(2 * (now() - startedAt), MAX_PAUSE_MS));
    }
    this.#isBusy = false;
  }

  /** Rejects the requests whose deadline has passed, and returns the rest. */
  #rejectOverdue(batch: QueuedRequest[]): QueuedRequest[] {
    const now = this.#options.now();
    for (const request of batch) if (now >= request.deadline) request.reject(new Error('the ledger took too long'));
    return batch.filter(({ deadline }) => now < deadline);
  }

  /** Answers the whole batch, or answers none and returns false because the snapshot may have been stale. */
  async #attempt(batch: QueuedRequest[]): Promise<boolean> {
    const { store, view } = this.#options;
    const isFreshlyRead = this.#mustRead;
    // Whatever goes wrong from here on leaves the snapshot in doubt.
    this.#mustRead = true;
    if (isFreshlyRead) this.#setSnapshot(await store.read(this.#snapshot.claims));
    const snapshot = this.#snapshot;
    await Promise.all([
      view.reach(snapshot.minResourceVersion),
      ...Array.from(snapshot.minVersionsByScope ?? [], ([scope, version]) => view.reach(version, scope)),
    ]);

    // Nothing is awaited from here to the write, so the whole batch is judged against one state of the cache.
    const settled = settle(clampMinVersions(snapshot, view), view, this.#expiredIds);
    const { contents, answers } = this.#judgeAll(settled, batch);
    const hasSwept = batch.length === 0 && settled.claims.length < snapshot.claims.length;
    if (contents !== settled || hasSwept) {
      const written = await store.write(contents, snapshot.version);
      if (!written) {
        this.#options.onRetry?.();
        return false;
      }
      this.#setSnapshot(written);
    } else if (!isFreshlyRead) {
      // Without a write, only a read can show that the snapshot is current.
      return false;
    }
    this.#mustRead = false;
    for (const answer of answers) answer();
    return true;
  }

  /**
   * Judges each request in turn, against the claims of those before it. Returns the contents with the new claims, and
   * the functions that answer the requests, which must not be called before those contents are stored.
   */
  #judgeAll(settled: Contents, batch: QueuedRequest[]): { contents: Contents; answers: (() => void)[] } {
    let contents = settled;
    const answers: (() => void)[] = [];
    for (const request of this.#rejectOverdue(batch)) {
      try {
        const verdict = request.judge(contents.claims.flatMap(({ routes }) => routes));
        contents = this.#withClaimFor(request, verdict, contents);
        answers.push(() => request.resolve(verdict));
      } catch (error) {
        answers.push(() => request.reject(error));
      }
    }
    return { contents, answers };
  }

  /** Returns `contents` itself if the verdict needs no claim in this ledger. Throws LedgerFull if there is no room. */
  #withClaimFor(request: Request, { allowed, group, claim: routes }: Verdict, contents: Contents): Contents {
    const { namespace, name, apiKind, uid, base, dryRun } = request;
    if (!allowed || dryRun || group !== this.#options.group || routes.length === 0) return contents;
    const claim = {
      id: randomUUID(),
      namespace,
      name,
      ...(apiKind && { apiKind }),
      uid,
      base,
      routes,
      packed: pack(routes),
    };
    const claims = withClaim(contents.claims, claim);
    if (!Array.isArray(claims)) throw new LedgerFull(claims);
    return { ...contents, claims };
  }

  #setSnapshot(snapshot: Snapshot): void {
    const now = this.#options.now();
    this.#snapshot = snapshot;
    this.#firstSeenAt = new Map(snapshot.claims.map(({ id }) => [id, this.#firstSeenAt.get(id) ?? now]));
    for (const id of this.#expiredIds) if (!this.#firstSeenAt.has(id)) this.#expiredIds.delete(id);
  }
}

// Reviews a write to a tenant's object. The pure core gives the verdict. This file makes sure that the verdict does not rest
// on a stale cache, and records admitted routes in the group's ledger, so that two replicas never admit the same route.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { ClusterCaches } from '../watch/caches.ts';
import type { Client } from '../kube/client.ts';
import { messageOf } from '../kube/errors.ts';
import type { Install } from '../kube/install.ts';
import type { Cluster } from '../core/cluster.ts';
import { coveredVerdict, groupsCovering, joinVerdicts } from '../core/verdict/covered.ts';
import { type Review, type Verdict, verdict } from '../core/verdict/verdict.ts';
import { LedgerFull } from './ledger/ledger.ts';
import { createLedgers, SWEEP_MS } from './ledger/ledgers.ts';
import { type Read, certificateReads, coverageReads, liveReads } from './live-reads.ts';
import type { Change } from './review.ts';
import { GROUP_LABEL } from '../group/keys.ts';

/** How long a review may take. The API server waits 10 seconds for the webhook. */
const REVIEW_TIMEOUT_MS = 7000;
const LIVE_READ_TIMEOUT_MS = 3000;
/** How long to wait for a conflicting claim to settle: for its write to be stored, or for its replica to remove it. */
const CLAIM_SETTLE_MS = 3 * SWEEP_MS;

/** A change, with the TLS certificates that have been read for it. They are kept no longer than the review. */
interface ChangeUnderReview extends Change {
  certificates: Map<string, string>;
  /** Gives the verdict of the group that serves the object, or of one admission-only group. */
  verdictOn: (review: Review) => Verdict;
}

export interface Reviewer {
  /** Returns the name of the group to label the Ingress with, or undefined to leave it unlabelled. */
  groupLabel(change: Change): Promise<string | undefined>;
  /** Returns the verdict on the change. Throws `TryAgain` if there can be none at the moment. */
  judge(change: Change): Promise<Verdict>;
  /** Does the same for the admission-only groups that cover the object. */
  judgeCovered(change: Change): Promise<Verdict>;
  stop(): void;
}

/** Braid cannot judge the change at the moment. The write is refused, and the user is asked to repeat it. */
export class TryAgain extends Error {
  readonly advice: string;

  constructor(reason: string, when = 'in a moment') {
    super(reason);
    this.advice = `${reason}. Try again ${when}.`;
  }
}

interface Options {
  cluster: Cluster;
  caches: ClusterCaches;
  client: Client;
  install: Install;
  log: Logger;
  /** The clock on which claims expire, in milliseconds. */
  now?: () => number;
  onLedgerRetry?: () => void;
}

export function createReviewer({ cluster, now = () => performance.now(), ...options }: Options): Reviewer {
  const { caches, client, log } = options;
  const known = { cluster, caches };
  const ledgers = createLedgers({ ...options, now });

  /** Makes the reads, and returns whether all of them succeeded. */
  async function catchUp(reads: Read[]): Promise<boolean> {
    const results = await Promise.allSettled(reads.map((read) => read(AbortSignal.timeout(LIVE_READ_TIMEOUT_MS))));
    const failed = results.find((result) => result.status === 'rejected');
    if (failed) log.warn({ error: messageOf(failed.reason) }, 'a live read failed during a review');
    return !failed;
  }

  /** Judges the change against the stored objects only, and leaves out the ledger's claims. */
  async function judgeStored(change: ChangeUnderReview): Promise<Verdict> {
    const cached = change.verdictOn(change);
    const reads = [
      ...liveReads(known, change.object, cached),
      ...certificateReads(client, change.certificates, cached),
    ];
    if (reads.length === 0) return cached;
    const { namespace } = change.object.metadata;
    if (!(await catchUp(reads)) && !cluster.namespace(namespace)) {
      throw new TryAgain(`Braid could not read namespace "${namespace}"`);
    }
    return change.verdictOn(change);
  }

  /** Judges the change against the ledger's claims too. If that allows it, records its own claim. */
  async function judgeAndClaim(change: ChangeUnderReview, group: string, deadline: number): Promise<Verdict> {
    const { object, stored, dryRun, certificates } = change;
    const { namespace, name, apiKind } = object.metadata;
    try {
      return await ledgers.of(group).admit({
        namespace,
        name,
        apiKind,
        uid: (stored ?? object).metadata.uid,
        base: stored?.metadata.resourceVersion ?? '',
        dryRun,
        deadline,
        judge: (claims) => change.verdictOn({ object, stored, claims, certificates }),
      });
    } catch (error) {
      log.warn({ group, namespace, name, error: messageOf(error) }, 'cannot record a claim in the ledger');
      const failed = `Braid could not record this change in group "${group}"`;
      if (error instanceof LedgerFull) throw new TryAgain(`${failed}: ${error.message}`, error.retry);
      throw new TryAgain(`${failed} (its log says why)`);
    }
  }

  /** Tries twice, because the group or a conflicting claim can change during the first try. */
  async function decide(change: ChangeUnderReview, deadline: number): Promise<Verdict> {
    for (const isLastTry of [false, true]) {
      const withoutClaims = await judgeStored(change);
      const { group } = withoutClaims;
      if (!withoutClaims.allowed || group === undefined || withoutClaims.claim.length === 0) return withoutClaims;
      const result = await judgeAndClaim(change, group, deadline);
      // The object now belongs to another group, so the claim went to the wrong ledger.
      if (result.group !== group) continue;
      if (result.allowed || isLastTry) return result;
      // A claim refuses the change. Once that claim settles, either its object is stored and the refusal can name it,
      // or its write has failed and the route is free.
      const haveClaimsSettled = ledgers.of(group).settledCheck();
      await catchUp(certificateReads(client, change.certificates, result));
      const until = performance.now() + CLAIM_SETTLE_MS;
      while (!haveClaimsSettled() && performance.now() < until) await sleep(10);
    }
    throw new TryAgain('The groups changed while Braid reviewed this object');
  }

  async function decideInCoveringGroups(change: Change, deadline: number): Promise<Verdict> {
    let groups = groupsCovering(cluster, change.object);
    const reads = coverageReads(known, change.object, groups.length > 0);
    if (reads.length > 0) {
      if (!(await catchUp(reads)) && groups.length === 0)
        throw new TryAgain('Braid could not read what covers this object');
      groups = groupsCovering(cluster, change.object);
    }
    const certificates = new Map<string, string>();
    const reviews = groups.map((group) => ({
      ...change,
      certificates,
      verdictOn: (review: Review) => coveredVerdict(cluster, group, review),
    }));
    // A write that one group refuses should leave no claim in another's ledger.
    const withoutClaims = joinVerdicts(reviews.length > 1 ? await Promise.all(reviews.map(judgeStored)) : []);
    if (!withoutClaims.allowed) return withoutClaims;
    const verdicts: Verdict[] = [];
    // Every replica takes the ledgers in the same order, so the first that two rivals share picks the winner.
    for (const review of reviews) {
      if (verdicts.at(-1)?.allowed !== false) verdicts.push(await decide(review, deadline));
    }
    return joinVerdicts(verdicts);
  }

  function inTime(work: (deadline: number) => Promise<Verdict>): Promise<Verdict> {
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<never>((_, reject) => {
      timer = setTimeout(
        () => reject(new TryAgain('Braid got no answer from the API server in time')),
        REVIEW_TIMEOUT_MS,
      );
    });
    return Promise.race([work(now() + REVIEW_TIMEOUT_MS), timeout]).finally(() => clearTimeout(timer));
  }

  const verdictOn = (review: Review): Verdict => verdict(cluster, review);

  return {
    async groupLabel(change) {
      const { object, stored } = change;
      // The label is kept if its group exists but this release cannot read it.
      const storedLabel = stored?.metadata.labels[GROUP_LABEL];
      if (storedLabel !== undefined && caches.groups.isUnreadable(storedLabel)) return storedLabel;
      const cached = cluster.source.groupLabel(cluster, object, stored);
      if (cached !== undefined && cluster.namespace(object.metadata.namespace)) return cached;
      const isCaughtUp = await catchUp(liveReads(known, object, verdict(cluster, change)));
      // The label is permanent, so no label is better than a guess. The aggregator adds a missing one.
      return isCaughtUp ? cluster.source.groupLabel(cluster, object, stored) : undefined;
    },

    judge: (change) => inTime((deadline) => decide({ ...change, certificates: new Map(), verdictOn }, deadline)),
    judgeCovered: (change) => inTime((deadline) => decideInCoveringGroups(change, deadline)),

    stop: ledgers.stop,
  };
}

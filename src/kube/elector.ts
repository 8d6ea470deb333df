import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import * as z from 'zod';
import type { Client } from './client.ts';
import { hasStatus, messageOf } from './errors.ts';
import { LEASES, type Ref } from './resources.ts';

/** Somebody may edit the Lease, so its duration is clamped between our own duration and this multiple of it. */
const MAX_LEASE_FACTOR = 4;

const leaseSchema = z.object({
  metadata: z.looseObject({ resourceVersion: z.string() }),
  spec: z
    .looseObject({
      holderIdentity: z.string().default(''),
      leaseDurationSeconds: z.number().optional(),
      leaseTransitions: z.number().default(0),
    })
    .prefault({}),
});

type Lease = z.output<typeof leaseSchema>;

interface Options {
  client: Client;
  ref: Ref;
  /** The Lease's `holderIdentity`, which must differ for every process. */
  identity: string;
  /** Does the leader's work until the signal aborts, and resolves once it has stopped writing. */
  lead(signal: AbortSignal): Promise<void>;
  log: Logger;
  /** How long the others wait for a silent leader. A leader that cannot renew gives up after two thirds of this. */
  leaseSeconds?: number;
}

/** One unbroken period as the leader. */
interface Term {
  controller: AbortController;
  done: Promise<void>;
  renewDeadline?: NodeJS.Timeout;
}

/** A Lease's times need six fractional digits. */
const microTime = (): string => new Date().toISOString().replace('Z', '000Z');

/** Elects one replica by a Lease. Each measures time on its own monotonic clock, so clocks need not agree. */
export class Elector {
  readonly #options: Required<Options>;
  readonly #stopping = new AbortController();
  /** The Lease as last read or written, and when this replica first saw that version of it. */
  #observed: { lease: Lease; since: number } | undefined;
  #term: Term | undefined;
  #running: Promise<void> | undefined;

  constructor({ leaseSeconds = 15, ...options }: Options) {
    this.#options = { ...options, leaseSeconds };
  }

  /** Resolves after the first attempt to take the Lease, whether or not it succeeded, and goes on trying. */
  start(): Promise<void> {
    const first = this.#attempt();
    this.#running = first.then(() => this.#run());
    return first;
  }

  /** Ends the term, and only then frees the Lease, so that the next leader need not wait for it to run out. */
  async stop(): Promise<void> {
    const { client, ref, identity, log } = this.#options;
    this.#stopping.abort();
    this.#term?.controller.abort();
    await this.#running;
    await this.#endTerm();
    const lease = this.#observed?.lease;
    if (lease?.spec.holderIdentity !== identity) return;
    await client
      .replace(LEASES, ref, { ...lease, spec: { ...lease.spec, holderIdentity: '' } }, this.#callOptions())
      .catch((error: unknown) => log.warn({ error: messageOf(error) }, 'cannot free the Lease; it will run out'));
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      // By default the leader renews every 2 seconds, and the others read the Lease every second.
      const pauseMs = this.#options.leaseSeconds * 1000 * (this.#term ? 2 / 15 : 1 / 15);
      await sleep(pauseMs, undefined, { signal }).catch(() => undefined);
      if (this.#term?.controller.signal.aborted) await this.#endTerm();
      if (!signal.aborted) await this.#attempt();
    }
  }

  async #attempt(): Promise<void> {
    const { leaseSeconds, log } = this.#options;
    const startedAt = performance.now();
    try {
      if (!(await this.#acquire())) {
        this.#stepDown('another replica has the Lease');
      } else if (!this.#stopping.signal.aborted) {
        const term = (this.#term ??= this.#beginTerm());
        clearTimeout(term.renewDeadline);
        const leftMs = startedAt + leaseSeconds * 1000 * (2 / 3) - performance.now();
        term.renewDeadline = setTimeout(() => this.#stepDown('the Lease could not be renewed in time'), leftMs);
      }
    } catch (error) {
      // A conflict means that somebody else wrote first. The next read says who.
      if (!hasStatus(error, 409)) log.warn({ error: messageOf(error) }, 'cannot read or write the Lease');
    }
  }

  /** Takes or renews the Lease, unless somebody else holds it. */
  async #acquire(): Promise<boolean> {
    const { client, ref, identity, leaseSeconds } = this.#options;
    const stored = await client.get(LEASES, ref, this.#callOptions());
    if (stored !== undefined) this.#observe(stored);
    const { lease, since = 0 } = this.#observed ?? {};
    const holder = lease?.spec.holderIdentity;
    // A deleted Lease stays in force for the usual time, since its holder may not have noticed yet.
    const statedSeconds = stored === undefined ? leaseSeconds : (lease?.spec.leaseDurationSeconds ?? leaseSeconds);
    const seconds = Math.min(Math.max(statedSeconds, leaseSeconds), leaseSeconds * MAX_LEASE_FACTOR);
    const expiry = since + seconds * 1000;
    if (holder && holder !== identity && performance.now() < expiry) return false;

    const now = microTime();
    const spec = {
      ...lease?.spec,
      holderIdentity: identity,
      leaseDurationSeconds: leaseSeconds,
      renewTime: now,
      ...(holder !== identity && { acquireTime: now, leaseTransitions: lease ? lease.spec.leaseTransitions + 1 : 0 }),
    };
    this.#observe(
      stored === undefined
        ? await client.create(LEASES, ref, { metadata: { name: ref.name }, spec }, this.#callOptions())
        : await client.replace(LEASES, ref, { ...lease, spec }, this.#callOptions()),
    );
    return true;
  }

  #observe(stored: unknown): void {
    const lease = leaseSchema.parse(stored);
    if (lease.metadata.resourceVersion === this.#observed?.lease.metadata.resourceVersion) return;
    this.#observed = { lease, since: performance.now() };
  }

  /** A call may take a fifth of the lease, so that a leader has time to try again. */
  #callOptions(): { timeoutMs: number } {
    return { timeoutMs: this.#options.leaseSeconds * 200 };
  }

  #beginTerm(): Term {
    const { identity, log } = this.#options;
    const controller = new AbortController();
    log.info({ identity }, 'leading');
    const done = this.#options.lead(controller.signal).catch((error: unknown) => this.#stepDown(messageOf(error)));
    return { controller, done };
  }

  #stepDown(why: string): void {
    if (!this.#term || this.#term.controller.signal.aborted) return;
    this.#options.log.warn({ why }, 'no longer leading');
    this.#term.controller.abort();
  }

  async #endTerm(): Promise<void> {
    clearTimeout(this.#term?.renewDeadline);
    await this.#term?.done;
    this.#term = undefined;
  }
}

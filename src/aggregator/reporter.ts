// The aggregator's own writes to Kubernetes: statuses, finalizers and Events.
import type { Logger } from 'pino';
import * as z from 'zod';
import type { Fragment } from '../core/fragment.ts';
import type { FragmentStatus, SourceObject } from '../core/source.ts';
import { type Group, readyOf } from '../group/group.ts';
import { printable, type Problem, shorten } from '../group/problems.ts';
import type { GroupStatus } from '../group/status.ts';
import type { Client } from '../kube/client.ts';
import { hasStatus, messageOf } from '../kube/errors.ts';
import { cacheKeyOf, EVENTS, GROUPS, isAtLeast, type Resource } from '../kube/resources.ts';
import { coveredKinds, groupSchema, source } from '../registry.ts';
import { digest } from '../routing/digest.ts';
import { CountPacer } from './count-pacer.ts';
import type { StatusUpdate } from './fragment-status.ts';
import { differOnlyInCounts, RECONCILE_FAILED, statusPatch } from './group-status.ts';

const WRITES_AT_ONCE = 8;
const MAX_DRIFT_LOGGED = 50;
const MAX_EVENT_MESSAGE_LENGTH = 1000;

const versionSchema = z.object({ metadata: z.object({ resourceVersion: z.string() }) });

interface Options {
  client: Pick<Client, 'patch' | 'create'>;
  log: Logger;
  countDrift?: (group: string, changes: number) => void;
  /** Queues a reconcile of the group. */
  wake: (group: string) => void;
}

/** A write that is based on a stale copy throws a 409, after which the caller must reconcile again. */
export class Reporter {
  readonly #client: Options['client'];
  readonly #log: Logger;
  readonly #countDrift: Options['countDrift'];
  readonly #countPacer: CountPacer;
  /** Each group as our last write to it left it, until the cache has caught up. */
  readonly #written = new Map<string, Group>();
  /** The message of each object's last `Waiting` Event. An entry goes when the cache drops that version of the object. */
  readonly #waitingMessages = new WeakMap<SourceObject, string>();

  /**
   * The cached objects that we have written since. Another write based on one could only fail, and the arrival of the newer
   * version will start another reconcile. Without this, a cache that lags would be given ever more to catch up with.
   */
  readonly #outdated = new WeakSet<SourceObject>();

  constructor({ client, log, countDrift, wake }: Options) {
    this.#countPacer = new CountPacer(wake);
    this.#countDrift = countDrift;
    this.#client = client;
    this.#log = log;
  }

  /** The cached group, or a newer one that we wrote. */
  latest(name: string, cached: Group | undefined): Group | undefined {
    const written = this.#written.get(name);
    if (cached && written?.metadata.uid === cached.metadata.uid) {
      if (!isAtLeast(cached.metadata.resourceVersion, written.metadata.resourceVersion)) return written;
    }
    this.#written.delete(name);
    return cached;
  }

  setFinalizers(group: Group, finalizers: string[], signal: AbortSignal): Promise<Group> {
    const { name, resourceVersion } = group.metadata;
    return this.#patchGroup({ name }, { metadata: { resourceVersion, finalizers } }, signal);
  }

  /** Writes the status if it differs, and logs a change in the reason of the `Ready` condition. New counts alone may have to wait. */
  async writeGroupStatus(group: Group, status: GroupStatus, signal: AbortSignal): Promise<void> {
    const patch = statusPatch(group, status);
    const { name } = group.metadata;
    if (patch && differOnlyInCounts(group.status, status) && !this.#countPacer.mayWrite(name)) return;
    this.#countPacer.forget(name);
    if (!patch) return;
    await this.#patchGroup({ name, subresource: 'status' }, patch, signal);
    const ready = readyOf({ status });
    if (!ready || ready.reason === readyOf(group)?.reason) return;
    this.#log.info({ group: name, reason: ready.reason, address: status.address }, ready.message);
    if (ready.reason === RECONCILE_FAILED) await this.#recordEvent(GROUPS, group.metadata, ready, signal);
  }

  /** Reports what somebody else had changed on the group's load balancer, and a reconcile has put back. */
  async reportDrift({ metadata }: Group, changes: string[] | undefined, signal: AbortSignal): Promise<void> {
    if (!changes?.length) return;
    const count = changes.length;
    this.#countDrift?.(metadata.name, count);
    this.#log.warn({ group: metadata.name, count, changes: changes.slice(0, MAX_DRIFT_LOGGED) }, 'corrected drift');
    const howMany = count === 1 ? 'a change' : `${count} changes`;
    const text = `Braid undid ${howMany} that somebody else had made. ${changes.join(' ')}`;
    const message = shorten(printable(text), MAX_EVENT_MESSAGE_LENGTH);
    await this.#recordEvent(GROUPS, metadata, { reason: 'DriftCorrected', message }, signal);
  }

  /** Records a problem of an object that another controller serves. A later leader writes no second Event for it. */
  async reportProblem(ref: Fragment['ref'], { code, field, message }: Problem, signal: AbortSignal): Promise<void> {
    const { resource } = coveredKinds.find((each) => each.resource.kind === ref.kind) ?? source;
    const text = shorten(`${field}: ${message}`, MAX_EVENT_MESSAGE_LENGTH);
    await this.#recordEvent(resource, ref, { reason: code, message: text, once: true }, signal);
  }

  /** Writes every status that differs. A failed write throws only after all the others have been tried. */
  async writeFragmentStatuses(updates: StatusUpdate[], signal: AbortSignal): Promise<void> {
    const isDue = ({ object, status }: StatusUpdate) =>
      !this.#outdated.has(object) &&
      (Boolean(source.statusWrite(object, status)) || this.#hasNewWaitingMessage(object, status));
    const due = updates.filter(isDue).values();
    const errors: unknown[] = [];
    // The writers share one iterator. A queue would hold a promise and a task for each of a group's fragments.
    const writer = async () => {
      for (const { object, status } of due) {
        await this.#writeFragmentStatus(object, status, signal).catch((error: unknown) => errors.push(error));
        if (signal.aborted) return;
      }
    };
    await Promise.all(Array.from({ length: WRITES_AT_ONCE }, writer));
    if (errors.length > 0) throw errors.find((error) => !hasStatus(error, 409)) ?? errors[0];
  }

  #hasNewWaitingMessage(object: SourceObject, { waiting }: FragmentStatus): boolean {
    return waiting !== undefined && this.#waitingMessages.get(object) !== waiting;
  }

  async #writeFragmentStatus(object: SourceObject, status: FragmentStatus, signal: AbortSignal): Promise<void> {
    if (this.#hasNewWaitingMessage(object, status)) {
      const message = status.waiting ?? '';
      this.#waitingMessages.set(object, message);
      await this.#recordEvent(
        source.resource,
        object.metadata,
        { type: 'Normal', reason: 'Waiting', message, once: true },
        signal,
      );
    }
    const write = source.statusWrite(object, status);
    if (!write) return;
    const { namespace, name } = object.metadata;
    try {
      const ref = { namespace, name, subresource: 'status' } as const;
      const { metadata } = versionSchema.parse(await this.#client.patch(source.resource, ref, write.patch, { signal }));
      if (metadata.resourceVersion !== object.metadata.resourceVersion) this.#outdated.add(object);
    } catch (error) {
      if (hasStatus(error, 404)) return;
      if (!hasStatus(error, 422) || !write.patch.metadata.annotations || status.problems === undefined) throw error;
      // The object's own annotations leave no room for the problem annotation, but it must still get its address.
      this.#log.warn({ fragment: cacheKeyOf({ namespace, name }), error: messageOf(error) }, 'cannot show a problem');
      await this.#writeFragmentStatus(object, { ...status, problems: undefined, state: undefined }, signal);
      return;
    }
    for (const event of write.news) await this.#recordEvent(source.resource, object.metadata, event, signal);
  }

  async #patchGroup(ref: { name: string; subresource?: 'status' }, patch: object, signal: AbortSignal): Promise<Group> {
    const group = groupSchema.parse(await this.#client.patch(GROUPS, ref, patch, { signal }));
    this.#written.set(ref.name, group);
    return group;
  }

  /**
   * Never throws, because an Event only repeats what the objects show. With `once`, the Event is named
   * by its content so that it cannot be written twice.
   */
  async #recordEvent(
    { apiVersion, kind }: Resource,
    { namespace, name, uid }: { namespace?: string; name: string; uid: string },
    { type = 'Warning', reason, message, once }: { type?: string; reason: string; message: string; once?: boolean },
    signal: AbortSignal,
  ): Promise<void> {
    const now = new Date().toISOString();
    const namePrefix = `${name.slice(0, 50).replace(/[-.]+$/, '')}-`;
    const event = {
      metadata: once ? { name: namePrefix + digest(uid + message) } : { generateName: namePrefix },
      involvedObject: { apiVersion, kind, namespace, name, uid },
      type,
      reason,
      message,
      source: { component: 'braid' },
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    };
    try {
      // Events about a cluster-scoped object belong in `default`.
      await this.#client.create(EVENTS, { namespace: namespace ?? 'default' }, event, { signal });
    } catch (error) {
      if (hasStatus(error, 409)) return;
      this.#log.warn({ object: cacheKeyOf({ namespace, name }), error: messageOf(error) }, 'cannot write an Event');
    }
  }
}

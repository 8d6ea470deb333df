// A client of the Kubernetes API. Objects go in and out as plain JSON, so no field is dropped or renamed.
// Callers parse what they read.
import * as z from 'zod';
import type { Connection } from './connection.ts';
import { ApiError, hasStatus } from './errors.ts';
import { pathOf, type Ref, type Resource } from './resources.ts';
import { fetchLines, fetchText, type HttpRequest, ResponseTooLarge } from './transport.ts';

const TIMEOUT_MS = 30_000;
const PAGE_SIZE = 500;
/** A page is held in memory both as text and as objects, and 500 large objects would take hundreds of megabytes. */
const MAX_PAGE_BYTES = 8 * 1024 * 1024;
const FIELD_MANAGER = 'braid';

const pageSchema = z.object({
  metadata: z.object({ resourceVersion: z.string(), continue: z.string().optional() }),
  items: z.array(z.unknown()).nullable(),
});
const watchEventSchema = z.object({
  type: z.enum(['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK', 'ERROR']),
  object: z.unknown(),
});

interface CallOptions {
  signal?: AbortSignal;
  timeoutMs?: number;
}

/** Narrows a list or a watch. An empty scope selects every object of the resource. */
export interface Scope {
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
}

/** Every method throws an ApiError, a ConnectionError, or the reason of its signal. */
export class Client {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Resolves to undefined if there is no such object. */
  get(resource: Resource, ref: Ref, call?: CallOptions): Promise<unknown> {
    return this.#json({ method: 'GET', path: pathOf(resource, ref), ...call }).catch(ignoreNotFound);
  }

  /** Yields the pages of one consistent snapshot, each with the snapshot's version. Large objects come in shorter pages. */
  async *list(
    resource: Resource,
    { namespace, labelSelector, fieldSelector, pageSize = PAGE_SIZE }: Scope & { pageSize?: number } = {},
    { signal, timeoutMs = TIMEOUT_MS }: CallOptions = {},
  ): AsyncGenerator<{ items: unknown[]; version: string }> {
    const path = pathOf(resource, { namespace });
    let continueToken: string | undefined;
    let limit = pageSize;
    for (;;) {
      const query = { labelSelector, fieldSelector, limit, continue: continueToken };
      let text: string;
      try {
        const request: HttpRequest = { method: 'GET', path, query, timeoutMs, signal };
        text = await fetchText(this.#connection, request, limit > 1 ? MAX_PAGE_BYTES : Infinity);
      } catch (error) {
        if (!(error instanceof ResponseTooLarge)) throw error;
        limit = Math.ceil(limit / 8);
        continue;
      }
      if (text.length < MAX_PAGE_BYTES / 4) limit = Math.min(limit * 2, pageSize);
      const { metadata, items } = pageSchema.parse(JSON.parse(text));
      yield { items: items ?? [], version: metadata.resourceVersion };
      continueToken = metadata.continue;
      if (!continueToken) return;
    }
  }

  /**
   * Yields the events after `version`. The server ends the watch after `seconds`, so a watch that lasts much longer is
   * on a dead connection, and fails with a ConnectionError.
   */
  async *watch(
    resource: Resource,
    { namespace, labelSelector, fieldSelector, version, seconds }: Scope & { version: string; seconds: number },
    signal?: AbortSignal,
  ): AsyncGenerator<z.output<typeof watchEventSchema>> {
    const path = pathOf(resource, { namespace });
    const query = {
      labelSelector,
      fieldSelector,
      watch: 'true',
      allowWatchBookmarks: 'true',
      resourceVersion: version,
      timeoutSeconds: seconds,
    };
    const timeoutMs = seconds * 1250 + 1000;
    for await (const line of fetchLines(this.#connection, { method: 'GET', path, query, timeoutMs, signal })) {
      if (!line) continue;
      const event = watchEventSchema.parse(JSON.parse(line));
      if (event.type === 'ERROR') throw new ApiError(`WATCH ${path}`, 500, event.object);
      yield event;
    }
  }

  create(
    resource: Resource,
    { namespace }: Pick<Ref, 'namespace'>,
    object: object,
    call?: CallOptions,
  ): Promise<unknown> {
    return this.#write('POST', pathOf(resource, { namespace }), withTypeMeta(resource, object), call);
  }

  /** If the object has a `metadata.resourceVersion`, this is a compare-and-swap, and fails with 409 when that is stale. */
  replace(resource: Resource, ref: Ref, object: object, call?: CallOptions): Promise<unknown> {
    return this.#write('PUT', pathOf(resource, ref), withTypeMeta(resource, object), call);
  }

  /** Sends a JSON merge patch: null removes a field, and `metadata.resourceVersion` is a precondition. */
  patch(resource: Resource, ref: Ref, patch: object, call?: CallOptions): Promise<unknown> {
    return this.#write('PATCH', pathOf(resource, ref), patch, { contentType: 'application/merge-patch+json', ...call });
  }

  /** Sends a strategic merge patch, which changes only the list items that it names. Custom resources take none. */
  patchByKey(resource: Resource, ref: Ref, patch: object, call?: CallOptions): Promise<unknown> {
    const contentType = 'application/strategic-merge-patch+json';
    return this.#write('PATCH', pathOf(resource, ref), patch, { contentType, ...call });
  }

  /** Sends a forced server-side apply, which takes the object's fields over from any other manager. */
  apply(
    resource: Resource,
    ref: Ref,
    object: object,
    { dryRun, ...call }: CallOptions & { dryRun?: boolean } = {},
  ): Promise<unknown> {
    return this.#write('PATCH', pathOf(resource, ref), withTypeMeta(resource, object), {
      contentType: 'application/apply-patch+yaml',
      query: { fieldManager: FIELD_MANAGER, force: 'true', dryRun: dryRun ? 'All' : undefined },
      ...call,
    });
  }

  /** Succeeds if the object is already gone. Fails with 409 if its `uid` or `resourceVersion` is not the one given. */
  async delete(
    resource: Resource,
    ref: Ref & { uid?: string; resourceVersion?: string },
    call?: CallOptions,
  ): Promise<void> {
    const body = { preconditions: { uid: ref.uid, resourceVersion: ref.resourceVersion } };
    await this.#json({ method: 'DELETE', path: pathOf(resource, ref), body, ...call }).catch(ignoreNotFound);
  }

  #write(method: HttpRequest['method'], path: string, body: object, rest?: Partial<HttpRequest>): Promise<unknown> {
    return this.#json({ method, path, body, query: { fieldManager: FIELD_MANAGER }, ...rest });
  }

  async #json({ timeoutMs = TIMEOUT_MS, ...request }: Omit<HttpRequest, 'timeoutMs'> & CallOptions): Promise<unknown> {
    return JSON.parse(await fetchText(this.#connection, { ...request, timeoutMs }));
  }
}

const withTypeMeta = ({ apiVersion, kind }: Resource, object: object) => ({ apiVersion, kind, ...object });

function ignoreNotFound(error: unknown): undefined {
  if (hasStatus(error, 404)) return undefined;
  throw error;
}

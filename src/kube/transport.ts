// One HTTP request to the API server: its deadline, the retries that are safe, and the reading of its response.
import { setMaxListeners } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection } from './connection.ts';
import { ApiError, ConnectionError, messageOf } from './errors.ts';

const MAX_RETRIES_WHEN_BUSY = 10;

export interface HttpRequest {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  query?: Record<string, string | number | undefined>;
  body?: unknown;
  contentType?: string;
  /** Covers everything from fetching credentials to the last byte, so a silent connection ends in an error. */
  timeoutMs: number;
  signal?: AbortSignal;
}

/** The response's body is longer than the caller allows. */
export class ResponseTooLarge extends Error {}

const codeOf = (error: unknown): string =>
  error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : '';

async function sendOnce(connection: Connection, request: HttpRequest, signal: AbortSignal): Promise<IncomingMessage> {
  const { method, path, query = {}, body, contentType = 'application/json' } = request;
  const url = new URL(connection.server);
  url.pathname = url.pathname.replace(/\/$/, '') + path;
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, String(value));
  // A credential plugin can hang, and takes no signal.
  const options = await new Promise<https.RequestOptions>((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason));
    connection.options().then(resolve, reject);
  });
  return new Promise((resolve, reject) => {
    const protocol = url.protocol === 'http:' ? http : https;
    const outgoing = protocol.request(url, { ...options, method, signal }, resolve);
    outgoing.on('error', reject).setHeader('accept', 'application/json').setHeader('user-agent', 'braid');
    if (body === undefined) {
      outgoing.end();
      return;
    }
    const bytes = Buffer.from(JSON.stringify(body));
    outgoing.setHeader('content-type', contentType).setHeader('content-length', bytes.length).end(bytes);
  });
}

/** Sends the request a second time if its token was stale, or if it is a GET whose pooled socket had been closed. */
async function sendWithRetry(
  connection: Connection,
  request: HttpRequest,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  try {
    const response = await sendOnce(connection, request, signal);
    if (response.statusCode !== 401) return response;
    response.destroy();
    connection.forgetCredentials();
  } catch (error) {
    if (request.method !== 'GET' || !['ECONNRESET', 'EPIPE'].includes(codeOf(error))) throw error;
    connection.dropIdleSockets();
  }
  return sendOnce(connection, request, signal);
}

/**
 * A busy API server answers 429 with `Retry-After` and has done nothing, so any method can be sent again. Returns the
 * 429 itself if the wait would end after the request's deadline.
 */
async function sendWhileBusy(
  connection: Connection,
  request: HttpRequest,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const deadline = performance.now() + request.timeoutMs;
  for (let retries = 0; ; retries++) {
    const response = await sendWithRetry(connection, request, signal);
    if (response.statusCode !== 429 || retries === MAX_RETRIES_WHEN_BUSY) return response;
    // The jitter keeps calls that were turned away together from coming back together.
    const waitMs = Number(response.headers['retry-after']) * 1000 * (1 + Math.random() / 4);
    if (Number.isNaN(waitMs) || performance.now() + waitMs >= deadline) return response;
    response.resume();
    await sleep(waitMs, undefined, { signal });
  }
}

/** The API server explains a failure with a Status in JSON, but a proxy may send any text. */
async function readFailure(response: IncomingMessage): Promise<unknown> {
  const body = await text(response);
  try {
    return JSON.parse(body);
  } catch {
    return body;
  }
}

/** One request and its deadline. The caller passes whatever it catches to `explain`, and always calls `end`. */
function startRequest(connection: Connection, request: HttpRequest) {
  const { method, path, timeoutMs, signal } = request;
  const description = `${method} ${path}`;
  signal?.throwIfAborted();
  // AbortSignal.any would leak a little memory for every request on a long-lived signal.
  const controller = new AbortController();
  // Every retry adds listeners.
  setMaxListeners(0, controller.signal);
  const abort = () => controller.abort();
  const timer = setTimeout(abort, timeoutMs);
  signal?.addEventListener('abort', abort);
  let response: IncomingMessage | undefined;

  return {
    async successfulResponse(): Promise<IncomingMessage> {
      response = await sendWhileBusy(connection, request, controller.signal);
      const status = response.statusCode ?? 0;
      if (status >= 300) throw new ApiError(description, status, await readFailure(response));
      return response;
    },
    explain(error: unknown): unknown {
      if (signal?.aborted) {
        const reason: unknown = signal.reason;
        if (reason instanceof DOMException && reason.name === 'TimeoutError') connection.dropIdleSockets();
        return reason;
      }
      if (error instanceof ApiError || error instanceof ResponseTooLarge) return error;
      if (!controller.signal.aborted) return new ConnectionError(description, codeOf(error), messageOf(error));
      connection.dropIdleSockets();
      return new ConnectionError(description, 'ETIMEDOUT', `no whole answer within ${timeoutMs} ms`);
    },
    end(): void {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
      // This closes the socket only if the body has not been read to its end.
      response?.destroy();
    },
  };
}

async function* limitSize(chunks: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new ResponseTooLarge(`the response is longer than ${maxBytes} bytes`);
    yield chunk;
  }
}

/** The body of a successful response. Throws an ApiError, a ConnectionError, ResponseTooLarge or the signal's reason. */
export async function fetchText(connection: Connection, request: HttpRequest, maxBytes = Infinity): Promise<string> {
  const call = startRequest(connection, request);
  try {
    return await text(limitSize(await call.successfulResponse(), maxBytes));
  } catch (error) {
    throw call.explain(error);
  } finally {
    call.end();
  }
}

/** The lines of a successful response as they arrive. Throws an ApiError, a ConnectionError or the signal's reason. */
export async function* fetchLines(connection: Connection, request: HttpRequest): AsyncGenerator<string> {
  const call = startRequest(connection, request);
  try {
    yield* createInterface({ input: await call.successfulResponse(), crlfDelay: Infinity });
  } catch (error) {
    throw call.explain(error);
  } finally {
    call.end();
  }
}

// The ways in which a call to the API server fails.
import * as z from 'zod';

const statusSchema = z.object({ code: z.int().optional(), reason: z.string().default(''), message: z.string() });

/** The API server answered with an error status. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly status: number;
  /** `NotFound`, `Conflict`, `AlreadyExists` and so on. Empty if a proxy answered in the API server's place. */
  readonly reason: string;

  /** `body` is a Kubernetes Status object, or whatever came in its place. */
  constructor(request: string, code: number, body: unknown) {
    const { data } = statusSchema.safeParse(body);
    super(`${request}: ${data?.code ?? code} ${data?.message ?? JSON.stringify(body).slice(0, 200)}`);
    this.status = data?.code ?? code;
    this.reason = data?.reason ?? '';
  }
}

/** No complete response arrived, so a write may or may not have happened. */
export class ConnectionError extends Error {
  override readonly name = 'ConnectionError';
  /** The system's code, such as `ECONNREFUSED`. `ETIMEDOUT` also stands for the client's own deadline. */
  readonly code: string;

  constructor(request: string, code: string, detail: string) {
    super(`${request}: ${detail}`);
    this.code = code;
  }
}

export const hasStatus = (error: unknown, ...codes: number[]): boolean =>
  error instanceof ApiError && codes.includes(error.status);

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message || error.name : String(error);

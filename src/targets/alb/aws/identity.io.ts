// Asks AWS who Braid is, for the group's status. `braid doctor` shows the answer, since an operator's own identity says
// nothing of the controller's.
import type { AwsClient } from './client.io.ts';
import { describeError, required } from './errors.ts';

const RETRY_MS = 60_000;

export interface Identity {
  /** The ARN that GetCallerIdentity gives. */
  identity?: string;
  region?: string;
  /** Why that call failed. It needs no right, so the credentials, the region or the network are at fault. */
  identityError?: string;
}

export const readIdentity = (aws: AwsClient): Promise<Identity> =>
  aws
    .read(async ({ sts, elb }) => {
      const { Arn } = await (await sts()).getCallerIdentity({});
      // The session's name differs from Pod to Pod, and would change the status at each restart.
      const identity = required(Arn, "the caller's ARN").replace(/(:assumed-role\/[^/]+)\/.*$/, '$1');
      return { identity, region: await elb.config.region() };
    })
    .catch((error: unknown) => ({ identityError: describeError(error) }));

/** The identity of one set of credentials. It is read in the background, so that no reconcile waits for STS. */
export class CallerIdentity {
  #known: Identity | undefined;
  #reading: Promise<void> | undefined;
  #retryAt = -Infinity;

  /** Returns what is known now. If a read is needed or under way, `onRead` is called when that ends. */
  get(aws: AwsClient, now: number, onRead: () => void): Identity | undefined {
    if (!this.#known?.identity && now >= this.#retryAt) {
      this.#retryAt = now + RETRY_MS;
      this.#reading ??= readIdentity(aws).then((found) => {
        this.#known = found;
        this.#reading = undefined;
      });
    }
    void this.#reading?.then(onRead);
    return this.#known;
  }
}

// Tells the certificates that Braid has added to an existing ALB's listeners from the owner's. A tag there would show in the
// owner's Terraform plan, so the record is the group's `status.addedCertificates`. Braid adds a certificate only once the
// status lists it, and removes no other.
import type { GroupStatus } from '../../../group/status.ts';
import type { LiveListener } from '../balancer/live.ts';

type Entries = NonNullable<GroupStatus['addedCertificates']>;

export class AddedCertificates {
  /** The certificates that wait for the status to list them. */
  readonly awaited = new Set<string>();
  readonly #stored: Entries;
  #next: Entries;
  readonly #isUsedByOthers: (listener: LiveListener, arn: string) => boolean;

  /** `isUsedByOthers` says whether a rule of the owner or of another group relies on a certificate. */
  constructor(
    stored: Entries,
    listeners: LiveListener[],
    isUsedByOthers: (listener: LiveListener, arn: string) => boolean,
  ) {
    this.#stored = stored.filter((entry) => listeners.some(({ arn }) => arn === entry.listener));
    this.#next = this.#stored;
    this.#isUsedByOthers = isUsedByOthers;
  }

  /** The next value of the status. */
  get entries(): Entries {
    return this.#next;
  }

  has(listener: LiveListener, arn: string): boolean {
    return this.#stored.some((entry) => entry.listener === listener.arn && entry.arn === arn);
  }

  /** If the status does not list the certificate yet, the next one will. */
  mayAdd(listener: LiveListener, arn: string): boolean {
    if (this.has(listener, arn)) return true;
    this.awaited.add(arn);
    this.forget(listener, arn);
    this.#next = [...this.#next, { listener: listener.arn, arn }];
    return false;
  }

  mayRemove(listener: LiveListener, arn: string): boolean {
    return this.has(listener, arn) && !this.#isUsedByOthers(listener, arn);
  }

  forget(listener: LiveListener, arn: string): void {
    this.#next = this.#next.filter((entry) => entry.listener !== listener.arn || entry.arn !== arn);
  }
}

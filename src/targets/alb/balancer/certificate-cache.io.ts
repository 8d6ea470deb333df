// Lists the issued certificates in ACM. One listing serves all the groups that have the same credentials.
import type { CertificateSummary, ListCertificatesRequest } from '@aws-sdk/client-acm';
import type { Logger } from 'pino';
import { readAll } from '../aws/batches.ts';
import type { AwsClient } from '../aws/client.io.ts';
import { describeError, ignoreCodes, required } from '../aws/errors.ts';
import type { Certificate } from './certificate-needs.ts';
import type { Tags } from '../ownership-tags.ts';

export interface AcmListing {
  /** After a failure, these are the certificates of the last good listing, if there was one. */
  issued?: Certificate[];
  /** The expired ones, which only an import can bring back. */
  expired?: Certificate[];
  /** Why the last listing failed, if it did. */
  failure?: string;
}

/** Without `keyTypes`, ACM lists only RSA_2048 certificates. */
const QUERY: ListCertificatesRequest = {
  CertificateStatuses: ['ISSUED', 'EXPIRED'],
  Includes: {
    keyTypes: ['RSA_1024', 'RSA_2048', 'RSA_3072', 'RSA_4096', 'EC_prime256v1', 'EC_secp384r1', 'EC_secp521r1'],
  },
  MaxItems: 1000,
};

/** The part of a group's `Context` that the cache uses. */
interface Caller {
  aws: AwsClient;
  log: Logger;
  signal: AbortSignal;
  now: () => number;
}

/** How often ACM is listed while that fails, or while a certificate is missing. */
export const ACM_RETRY_MS = 60_000;

export class CertificateCache {
  #listing: AcmListing = {};
  #listedAt = -Infinity;
  #inFlight: Promise<void> | undefined;
  /** By ARN. Only Braid changes the tags that matter to it, so they are read once. */
  readonly #tags = new Map<string, Tags>();

  /** Lists ACM again if the listing is too old. Callers share one read. A failure of ACM is returned, not thrown. */
  async list(caller: Caller, maxAgeMs: number): Promise<AcmListing> {
    const ageMs = caller.now() - this.#listedAt;
    if (ageMs >= (this.#listing.failure ? ACM_RETRY_MS : maxAgeMs)) {
      this.#inFlight ??= this.#refresh(caller).finally(() => (this.#inFlight = undefined));
      await this.#inFlight;
    }
    return this.#listing;
  }

  /** The certificate's tags, if they have been read. */
  knownTagsOf(arn: string): Tags | undefined {
    return this.#tags.get(arn);
  }

  async tagsOf({ aws }: Caller, CertificateArn: string): Promise<Tags> {
    const known = this.#tags.get(CertificateArn);
    if (known) return known;
    const read = aws.read(async ({ acm }) => (await acm()).listTagsForCertificate({ CertificateArn }));
    const { Tags: pairs = [] } = (await ignoreCodes(['ResourceNotFoundException'], read)) ?? {};
    const tags = Object.fromEntries(pairs.map(({ Key = '', Value = '' }) => [Key, Value]));
    this.#tags.set(CertificateArn, tags);
    return tags;
  }

  noteImported(certificate: Certificate, tags: Tags): void {
    this.noteDeleted(certificate.arn);
    this.#listing = { ...this.#listing, issued: [...(this.#listing.issued ?? []), certificate] };
    this.#tags.set(certificate.arn, tags);
  }

  noteDeleted(arn: string): void {
    const without = (all?: Certificate[]) => all?.filter((each) => each.arn !== arn);
    this.#listing = {
      ...this.#listing,
      issued: without(this.#listing.issued),
      expired: without(this.#listing.expired),
    };
    this.#tags.delete(arn);
  }

  async #refresh({ aws, log, signal, now }: Caller): Promise<void> {
    const startedAt = now();
    try {
      const summaries = await readAll(
        aws,
        // A paginator writes its token into the input, so it gets a copy.
        async ({ acm }) => (await acm()).paginateListCertificates({ ...QUERY }),
        (page) => page.CertificateSummaryList,
      );
      const [issued, expired]: [Certificate[], Certificate[]] = [[], []];
      for (const summary of summaries)
        (summary.Status === 'EXPIRED' ? expired : issued).push(await this.#fromSummary(aws, summary));
      this.#listing = { issued, expired };
    } catch (error) {
      signal.throwIfAborted();
      this.#listing = { ...this.#listing, failure: describeError(error) };
      log.warn({ error: this.#listing.failure }, 'could not list certificates');
    }
    this.#listedAt = startedAt;
  }

  /** A summary has only the first 100 names. The rest cost a call, and change only when the certificate is reissued. */
  async #fromSummary(aws: AwsClient, summary: CertificateSummary): Promise<Certificate> {
    const arn = required(summary.CertificateArn, "a certificate's ARN");
    const expires = summary.NotAfter?.getTime() ?? 0;
    let names = summary.SubjectAlternativeNameSummaries ?? [];
    if (summary.HasAdditionalSubjectAlternativeNames) {
      const cached = this.#listing.issued?.find((each) => each.arn === arn && each.expires === expires);
      if (cached) return cached;
      const answer = await aws.read(async ({ acm }) => (await acm()).describeCertificate({ CertificateArn: arn }));
      names = required(answer.Certificate?.SubjectAlternativeNames, "a certificate's names");
    }
    // Clients use a certificate's common name only if it has no alternative names.
    if (names.length === 0 && summary.DomainName) names = [summary.DomainName];
    return {
      arn,
      expires,
      key: summary.KeyAlgorithm,
      type: summary.Type,
      names: names.map((name) => name.toLowerCase()),
    };
  }
}

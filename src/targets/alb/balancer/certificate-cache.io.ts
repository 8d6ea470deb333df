// Lists the issued certificates in ACM. One listing serves all the groups that have the same credentials.
import type { CertificateSummary, ListCertificatesRequest } from '@aws-sdk/client-acm';
import type { Logger } from 'pino';
import { readAll } from '../aws/batches.ts';
import type { AwsClient } from '../aws/client.io.ts';
import { describeError, required } from '../aws/errors.ts';
import type { Certificate } from './certificate-needs.ts';

export interface AcmListing {
  /** After a failure, these are the certificates of the last good listing, if there was one. */
  issued?: Certificate[];
  /** Why the last listing failed, if it did. */
  failure?: string;
}

/** Without `keyTypes`, ACM lists only RSA_2048 certificates. */
const QUERY: ListCertificatesRequest = {
  CertificateStatuses: ['ISSUED'],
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

  /** Lists ACM again if the listing is too old. Callers share one read. A failure of ACM is returned, not thrown. */
  async list(caller: Caller, maxAgeMs: number): Promise<AcmListing> {
    const ageMs = caller.now() - this.#listedAt;
    if (ageMs >= (this.#listing.failure ? ACM_RETRY_MS : maxAgeMs)) {
      this.#inFlight ??= this.#refresh(caller).finally(() => (this.#inFlight = undefined));
      await this.#inFlight;
    }
    return this.#listing;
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
      const issued = [];
      for (const summary of summaries) issued.push(await this.#fromSummary(aws, summary));
      this.#listing = { issued };
    } catch (error) {
      signal.throwIfAborted();
      this.#listing = { issued: this.#listing.issued, failure: describeError(error) };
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

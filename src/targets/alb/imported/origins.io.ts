// Tells the certificates that Braid has imported for tenants, in any group or cluster, from the rest of ACM's.
import { describeError, isDenied } from '../aws/errors.ts';
import type { Certificate } from '../balancer/certificate-needs.ts';
import type { Context } from '../context.io.ts';
import type { ImportState } from './state.ts';
import { originIn } from './tags.ts';

/** The listed certificates and the group's own, with the origin of each whose tags have been read. */
export function withOrigins({ account }: Context, listed: Certificate[], imports: ImportState): Certificate[] {
  const all = listed.map((certificate) => {
    const origin = originIn(account.certificates.knownTagsOf(certificate.arn) ?? {});
    return origin ? { ...certificate, origin } : certificate;
  });
  return [...new Map([...all, ...imports.certificates].map((each) => [each.arn, each])).values()];
}

/**
 * Reads the tags of those certificates that have not been `tried`, and returns whether one of them came from a Secret. An
 * IAM policy may not allow the read, and discovery then goes on without it.
 */
export async function readTagsOfDiscovered(context: Context, arns: string[], tried: Set<string>): Promise<boolean> {
  const { account, log } = context;
  let isAnyFromSecret = false;
  for (const arn of arns.filter((each) => !tried.has(each) && !account.certificates.knownTagsOf(each))) {
    tried.add(arn);
    try {
      if (originIn(await account.certificates.tagsOf(context, arn))) isAnyFromSecret = true;
    } catch (error) {
      if (!isDenied(error)) throw error;
      log.warn({ certificate: arn, error: describeError(error) }, "cannot tell whether a certificate is a tenant's");
    }
  }
  return isAnyFromSecret;
}

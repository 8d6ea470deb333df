// The calls to ACM that find, import and delete one group's certificates.
import { ignoreCodes, required } from '../aws/errors.ts';
import type { Context } from '../context.io.ts';
import { isOurs, ownHolderKey, holderTags } from '../ownership-tags.ts';
import type { Imported, ImportStep } from './plan.ts';
import { importTags, originIn, secretTagOf } from './tags.ts';

/** Finds the group's certificates by their tags. A listing that is no older than `maxAgeMs` will do. */
export async function findImported(context: Context, maxAgeMs: number): Promise<Imported[]> {
  const { account, scope } = context;
  const { issued = [], expired = [], failure } = await account.certificates.list(context, maxAgeMs);
  if (failure) throw new Error(failure);
  const found: Imported[] = [];
  for (const certificate of [...issued, ...expired].filter(({ type }) => type === 'IMPORTED')) {
    const tags = await account.certificates.tagsOf(context, certificate.arn);
    const origin = originIn(tags);
    const holder = ownHolderKey(scope);
    if (origin && isOurs(scope, tags) && tags[holder] === holderTags(scope)[holder])
      found.push({ ...certificate, origin });
  }
  return found;
}

/** `mayHaveTwin` is set if the SDK sent a first import more than once, since ACM may have carried out each. */
export async function importCertificate(
  { aws, account, scope }: Context,
  { key, bundle, arn }: ImportStep,
): Promise<{ certificate: Imported; mayHaveTwin: boolean }> {
  const { fingerprint, isTrusted, names, expires } = bundle;
  const origin = { secret: secretTagOf(key), fingerprint, isTrusted };
  const tags = importTags(scope, origin);
  const Tags = Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
  // ACM takes tags only with a first import.
  const answer = await aws.write('ImportCertificate', { secret: key, certificate: arn }, async ({ acm }) =>
    (await acm()).importCertificate({ ...bundle.toRequest(), ...(arn ? { CertificateArn: arn } : { Tags }) }),
  );
  const CertificateArn = required(answer.CertificateArn, "a certificate's ARN");
  const retag = () =>
    aws.write('AddTagsToCertificate', { certificate: arn }, async ({ acm }) =>
      (await acm()).addTagsToCertificate({ CertificateArn, Tags }),
    );
  // The client logs a failure. Old tags cost one more import after a restart, and a retry would cost one each time.
  if (arn) await Promise.allSettled([retag()]);
  const certificate = { arn: CertificateArn, names, expires, key: bundle.key, type: 'IMPORTED' };
  account.certificates.noteImported(certificate, tags);
  return { certificate: { ...certificate, origin }, mayHaveTwin: !arn && (answer.$metadata.attempts ?? 1) > 1 };
}

/** Throws `ResourceInUseException` while a listener has the certificate, and for some seconds after. */
export async function deleteCertificate({ aws, account }: Context, { arn, origin }: Imported): Promise<void> {
  const write = aws.write('DeleteCertificate', { secret: origin.secret, certificate: arn }, async ({ acm }) =>
    (await acm()).deleteCertificate({ CertificateArn: arn }),
  );
  await ignoreCodes(['ResourceNotFoundException'], write);
  account.certificates.noteDeleted(arn);
}

// Reads and changes a listener's certificate list: the certificates that it offers by SNI, besides its default one.
// AWS adds or removes only one certificate in a call.
import { PageSize, readAll } from '../aws/batches.ts';
import type { AwsClient } from '../aws/client.io.ts';
import { type AwsError, catchRefusal } from '../aws/errors.ts';
import { readTags } from '../aws/tags.io.ts';
import type { LiveListener } from './live.ts';
import { isCertificateHeld } from './membership.ts';
import { isRefusedSetting, otherMembers, otherPrimary, type ReconcileContext } from './reconcile-context.io.ts';

export async function readCertificateList(aws: AwsClient, ListenerArn: string): Promise<Set<string>> {
  const certificates = await readAll(
    aws,
    ({ elb }) => elb.paginateDescribeListenerCertificates({ ListenerArn, PageSize }),
    (page) => page.Certificates,
  );
  return new Set(certificates.flatMap(({ IsDefault, CertificateArn }) => (IsDefault ? [] : (CertificateArn ?? []))));
}

/** The ARNs in the list. The set is the cached one, which the writes below keep up to date. */
export const certificateListOf = ({ aws, cache }: ReconcileContext, { arn }: LiveListener): Promise<Set<string>> =>
  cache.certificateLists.get(arn, () => readCertificateList(aws, arn));

/** Adds the certificate unless the list has it. Returns AWS's error if AWS refuses it. */
export async function addToList(
  context: ReconcileContext,
  listener: LiveListener,
  certificate: string,
): Promise<AwsError | undefined> {
  const list = await certificateListOf(context, listener);
  if (list.has(certificate)) return undefined;
  const write = context.aws.write('AddListenerCertificates', { port: listener.port, certificate }, ({ elb }) =>
    elb.addListenerCertificates({ ListenerArn: listener.arn, Certificates: [{ CertificateArn: certificate }] }),
  );
  const refusal = await catchRefusal(write, isRefusedSetting);
  if (!refusal) list.add(certificate);
  return refusal;
}

export async function removeFromList(
  context: ReconcileContext,
  listener: LiveListener,
  certificate: string,
): Promise<void> {
  await context.aws.write('RemoveListenerCertificates', { port: listener.port, certificate }, ({ elb }) =>
    elb.removeListenerCertificates({ ListenerArn: listener.arn, Certificates: [{ CertificateArn: certificate }] }),
  );
  const list = await certificateListOf(context, listener);
  list.delete(certificate);
}

/**
 * Removes the certificate unless another member holds it, and returns whether it is gone. A member may begin to hold it
 * at any moment, so the listener's tags are read both before and after, and the certificate is put back if need be.
 */
export async function removeUnlessHeld(
  context: ReconcileContext,
  listener: LiveListener,
  certificate: string,
): Promise<boolean> {
  const others = otherMembers(context);
  // Only the primary knows when the default will change, and a member may need the old one in the list until then.
  if (certificate === listener.certificate && otherPrimary(context)) return false;
  const isHeldNow = async () =>
    others.length > 0 && isCertificateHeld(certificate, await readTags(context.aws, listener.arn), others);
  if (isCertificateHeld(certificate, listener.tags, others) || (await isHeldNow())) return false;
  await removeFromList(context, listener, certificate);
  if (!(await isHeldNow())) return true;
  await addToList(context, listener, certificate);
  return false;
}

// TLS Secrets as cert-manager writes them, from a certificate authority of the test's own.
// oxlint-disable-next-line import/no-unassigned-import -- @peculiar/x509 needs it loaded first.
import 'reflect-metadata';
import { KeyObject, X509Certificate } from 'node:crypto';
import { BasicConstraintsExtension, SubjectAlternativeNameExtension, X509CertificateGenerator } from '@peculiar/x509';

const DAY_MS = 86_400_000;
const ALGORITHMS = {
  ec: { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' },
  rsa: { name: 'RSASSA-PKCS1-v1_5', modulusLength: 2048, publicExponent: new Uint8Array([1, 0, 1]), hash: 'SHA-256' },
  ed25519: { name: 'Ed25519' },
};

async function signed(subject, issuer, { days = 3650, type = 'ec', extensions }) {
  const keys = await crypto.subtle.generateKey(ALGORITHMS[type], true, ['sign', 'verify']);
  const certificate = await X509CertificateGenerator.create({
    subject,
    issuer: issuer?.subject ?? subject,
    notBefore: new Date(Date.now() - 30 * DAY_MS),
    notAfter: new Date(Date.now() + days * DAY_MS),
    publicKey: keys.publicKey,
    signingKey: (issuer?.keys ?? keys).privateKey,
    signingAlgorithm: ALGORITHMS.ec,
    extensions,
  });
  return { subject, keys, pem: `${certificate.toString('pem')}\n` };
}

const authority = (name, issuer, isCa = true) =>
  signed(`CN=${name}`, issuer, { extensions: [new BasicConstraintsExtension(isCa)] });
const root = await authority('Root');
const ISSUERS = {
  public: await authority('Public', root),
  private: await authority('Private'),
  leaf: await authority('Leaf', root, false),
};

/** Stands in for the public certificate authorities. */
export const trustedRoots = () => [new X509Certificate(root.pem)];

export const base64 = (text) => Buffer.from(text).toString('base64');

/** `by` is `public`, `private`, or `leaf` for a public certificate that is not allowed to sign. */
export async function tlsSecret(names, { by = 'public', days = 90, type, commonName = names[0] } = {}) {
  const extensions = [new SubjectAlternativeNameExtension(names.map((value) => ({ type: 'dns', value })))];
  const { keys, pem } = await signed(`CN=${commonName}`, ISSUERS[by], { days, type, extensions });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return { type: 'kubernetes.io/tls', data: { 'tls.crt': base64(pem + ISSUERS[by].pem), 'tls.key': base64(key) } };
}

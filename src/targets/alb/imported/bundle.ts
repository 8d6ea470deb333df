// Reads a TLS Secret into what ACM's ImportCertificate takes, and finds out what ACM or an ALB would refuse.
import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import type { Secret } from '../../../kube/objects.ts';
import { digest } from '../../../routing/digest.ts';
import { namesIn } from '../../../core/x509.ts';

export interface Bundle {
  /** Changes with the certificate or its chain. */
  fingerprint: string;
  names: string[];
  /** An ALB may choose the certificate by these too. */
  commonNames: string[];
  /** In milliseconds since 1970. */
  validFrom: number;
  expires: number;
  /** ACM's `KeyAlgorithm`. */
  key: string;
  /** Whether the chain ends at a public certificate authority, so that clients accept it for every name that it has. */
  isTrusted: boolean;
  /** A function, so that no log line and no status can come to hold the private key. */
  toRequest: () => { Certificate: Buffer; CertificateChain?: Buffer; PrivateKey: Buffer };
}

const MAX_CERTIFICATES = 10;
const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
const ALB_KEYS = ['RSA_2048', 'RSA_3072', 'RSA_4096', 'EC_prime256v1', 'EC_secp384r1', 'EC_secp521r1'];

const isSignedBy = (certificate: X509Certificate, issuer: X509Certificate): boolean =>
  issuer.ca && certificate.checkIssued(issuer) && certificate.verify(issuer.publicKey);

function leadsToRoot([certificate, issuer, ...rest]: X509Certificate[], roots: X509Certificate[]): boolean {
  if (!certificate) return false;
  if (roots.some((root) => isSignedBy(certificate, root))) return true;
  return issuer !== undefined && isSignedBy(certificate, issuer) && leadsToRoot([issuer, ...rest], roots);
}

const keyAlgorithmOf = ({ asymmetricKeyType: type, asymmetricKeyDetails: details }: KeyObject): string =>
  [type?.toUpperCase(), details?.modulusLength ?? details?.namedCurve].filter(Boolean).join('_');

function namesOf(certificate: X509Certificate): Pick<Bundle, 'names' | 'commonNames'> {
  const { alternatives, commonNames } = namesIn(certificate);
  // Clients use a common name only if there are no alternative names.
  return { names: alternatives.length > 0 ? alternatives : commonNames, commonNames };
}

/** Gives undefined in place of OpenSSL's error, which tells a tenant nothing. */
function attempt<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

/** A text in place of the bundle says what is wrong, and completes "the Secret ...". */
export function bundleOf({ data }: Secret, roots: X509Certificate[]): Bundle | string {
  const textOf = (key: string): string => Buffer.from(data[key] ?? '', 'base64').toString();
  const pems = textOf('tls.crt').match(PEM) ?? [];
  if (pems.length > MAX_CERTIFICATES) return `has more than ${MAX_CERTIFICATES} certificates in tls.crt`;
  const [leaf, ...chain] = attempt(() => pems.map((pem) => new X509Certificate(pem))) ?? [];
  if (!leaf) return 'has no PEM certificate in tls.crt';
  const privateKey = attempt(() => createPrivateKey(textOf('tls.key')));
  if (!privateKey) return 'has no unencrypted PEM key in tls.key';
  if (!leaf.checkPrivateKey(privateKey))
    return 'has a key in tls.key that is not that of the first certificate in tls.crt';
  const key = keyAlgorithmOf(privateKey);
  if (!ALB_KEYS.includes(key))
    return `has a key of the type ${key}, and an ALB takes only RSA of 2048, 3072 or 4096 bits, or ECDSA on P-256, P-384 or P-521`;
  return {
    fingerprint: digest([leaf, ...chain].map(({ fingerprint256 }) => fingerprint256).join(), 32),
    ...namesOf(leaf),
    validFrom: Date.parse(leaf.validFrom),
    expires: Date.parse(leaf.validTo),
    key,
    isTrusted: leadsToRoot([leaf, ...chain], roots),
    toRequest: () => ({
      Certificate: Buffer.from(leaf.toString()),
      ...(chain.length > 0 && { CertificateChain: Buffer.from(chain.join('')) }),
      PrivateKey: Buffer.from(privateKey.export({ type: 'pkcs8', format: 'pem' })),
    }),
  };
}

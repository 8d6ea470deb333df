// moto's list of certificates has no alternative names, no pages, and every key type whether asked for or not.
// Its import takes what ACM refuses and loses tags, and it deletes a certificate that a listener has.
import { X509Certificate } from 'node:crypto';
import { check } from './errors.js';

const MAX_NAMES = 100;

const textOf = (blob = '') => Buffer.from(blob, 'base64').toString();
const certificatesIn = (blob) =>
  (textOf(blob).match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []).map(
    (pem) => new X509Certificate(pem),
  );
const keyKindOf = ({ publicKey: { asymmetricKeyDetails: details } }) =>
  String(details.namedCurve ?? details.modulusLength);

export const acmFixes = {
  async ImportCertificate({ Certificate, CertificateChain, CertificateArn, Tags }, { pass, neighbours }) {
    const valid = (holds, message) => check(holds, message, 'ValidationException');
    const [leaf, ...more] = certificatesIn(Certificate);
    valid(leaf && more.length === 0, 'The certificate field contains more than one certificate');
    const path = [leaf, ...certificatesIn(CertificateChain)];
    valid(
      path.slice(1).every((issuer, at) => path[at].verify(issuer.publicKey)),
      'Could not validate the certificate with the certificate chain',
    );
    valid(!CertificateArn || !Tags, 'Tagging is not permitted on re-import');
    const before = CertificateArn && (await neighbours.certificate(CertificateArn));
    valid(!before || before.KeyAlgorithm.endsWith(keyKindOf(leaf)), 'New certificate has a key of a different type');
    const kept = before && (await neighbours.certificateTags(CertificateArn));
    const response = await pass();
    if (kept?.length) await neighbours.tagCertificate(CertificateArn, kept);
    return response;
  },

  DeleteCertificate({ CertificateArn }, { pass, state }) {
    const isInUse = [...state.listeners.values()].some(
      ({ sni, config }) => sni.has(CertificateArn) || config.Certificates?.[0].CertificateArn === CertificateArn,
    );
    check(!isInUse, `Certificate ${CertificateArn} is in use`, 'ResourceInUseException');
    return pass();
  },

  async ListCertificates({ Includes, MaxItems = 1000, NextToken = '0' }, { pass, neighbours, settings }) {
    const response = await pass();
    if (response.status !== 200) return response;
    const all = [];
    for (const { CertificateArn } of JSON.parse(response.body).CertificateSummaryList) {
      const { DomainName, Status, NotAfter, Type, ...detail } = await neighbours.certificate(CertificateArn);
      const KeyAlgorithm = detail.KeyAlgorithm.replace('-', '_');
      if (!(Includes?.keyTypes ?? ['RSA_2048']).includes(KeyAlgorithm)) continue;
      const names = detail.SubjectAlternativeNames ?? [];
      all.push({
        CertificateArn,
        DomainName,
        Status,
        NotAfter,
        Type,
        KeyAlgorithm,
        SubjectAlternativeNameSummaries: names.slice(0, MAX_NAMES),
        HasAdditionalSubjectAlternativeNames: names.length > MAX_NAMES,
      });
    }
    const end = Number(NextToken) + Math.min(MaxItems, settings.pageSize ?? MaxItems);
    const page = { CertificateSummaryList: all.slice(Number(NextToken), end) };
    return { ...response, body: JSON.stringify(end < all.length ? { ...page, NextToken: String(end) } : page) };
  },
};

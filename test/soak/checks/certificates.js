// Whether an HTTPS listener presents the right certificates. Each gives a list of what is wrong.
import { certificateFor } from '../../aws/evaluate.js';

const DAY_MS = 86_400_000;

export const attachedTo = (listener) => (listener ? [listener.defaultCertificate, ...listener.certificates] : []);

/** `names` has each certificate's names, by its ARN. */
export const uncoveredHosts = (listener, hosts, names) =>
  hosts
    .filter((host) => !attachedTo(listener).some((arn) => names.get(arn).includes(host)))
    .map((host) => `${host} has no certificate`);

/** `latest` has, by host, for how many days from about `now` its last good Secret is valid. */
export const staleCertificates = (listener, latest, inAcm, now) =>
  [...latest].flatMap(([host, days]) => {
    const presented = inAcm.find(({ CertificateArn }) => CertificateArn === certificateFor(listener, host, inAcm));
    const left = Math.round((presented?.NotAfter - now) / DAY_MS);
    return left === days ? [] : `${host} has a certificate for ${left} days, and its Secret one for ${days}`;
  });

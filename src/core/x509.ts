import type { X509Certificate } from 'node:crypto';

const inLowerCase = (matches: Iterable<RegExpMatchArray>): string[] =>
  Array.from(matches, ([, name = '']) => name.toLowerCase());

/** The DNS names among a certificate's subject alternative names, and its common names. A server may choose it by either. */
export const namesIn = ({ subject, subjectAltName = '' }: X509Certificate) => ({
  alternatives: inLowerCase(subjectAltName.matchAll(/(?:^|, )DNS:([^,]+)/g)),
  // Node gives no subject for a certificate whose subject is empty.
  commonNames: inLowerCase((subject || '').matchAll(/(?:^| \+ )CN=(\S+)/gm)),
});

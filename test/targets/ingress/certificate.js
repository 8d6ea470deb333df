import { execFileSync } from 'node:child_process';
import { findTools } from '../../rig/tools.js';

const { openssl } = await findTools(['openssl']);

const EC_KEY = 'ec -pkeyopt ec_paramgen_curve:P-256';

/** A TLS Secret `namespace/name` with a new self-signed certificate for these names. The first is its common name. */
export function certificateSecret(id, names = ['test'], { keyType = EC_KEY, days = 2 } = {}) {
  const request = `req -x509 -newkey ${keyType} -nodes -days ${days} -keyout - -out -`.split(' ');
  const subject = [
    '-subj',
    `/CN=${names[0]}`,
    '-addext',
    `subjectAltName=${names.map((each) => `DNS:${each}`).join()}`,
  ];
  const output = execFileSync(openssl, [...request, ...subject], { encoding: 'utf8', stdio: 'pipe' });
  const [key, certificate] = output.match(/-----BEGIN[^]+?-----END[^\n]+\n/g);
  const [namespace, name] = id.split('/');
  const data = { 'tls.crt': btoa(certificate), 'tls.key': btoa(key) };
  return { apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name }, type: 'kubernetes.io/tls', data };
}

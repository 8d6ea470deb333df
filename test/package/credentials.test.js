// The SDK loads each source of credentials only when it is needed, so the bundle could lack one unnoticed.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import t from 'tap';
import { BRAID } from '../rig/checkout.js';
import { isolatedEnv, run } from '../rig/processes.js';

const Expiration = '2999-01-01T00:00:00Z';
const signers = [];
const server = createServer(async (request, response) => {
  const form = new URLSearchParams(await text(request));
  if (request.url === '/pod') {
    const AccessKeyId = `POD${request.headers.authorization}`;
    return response.end(JSON.stringify({ AccessKeyId, SecretAccessKey: 'dummy', Token: 'dummy', Expiration }));
  }
  if (form.get('Action') === 'AssumeRoleWithWebIdentity') {
    const keys = `<AccessKeyId>WEB${form.get('WebIdentityToken')}</AccessKeyId><SecretAccessKey>dummy</SecretAccessKey>`;
    const credentials = `<Credentials>${keys}<Expiration>${Expiration}</Expiration></Credentials>`;
    const name = 'AssumeRoleWithWebIdentity';
    return response.end(`<${name}Response><${name}Result>${credentials}</${name}Result></${name}Response>`);
  }
  signers.push(/Credential=(\w+)/.exec(request.headers.authorization)?.[1]);
  return response.writeHead(403).end('<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>');
});
await once(server.listen(0, '127.0.0.1'), 'listening');
t.teardown(() => server.close());
const endpoint = `http://127.0.0.1:${server.address().port}`;
const dir = t.testdir({ token: 'TOKEN', profile: '[default]\naws_access_key_id=FILE\naws_secret_access_key=dummy\n' });

const SOURCES = {
  'a web identity (IRSA)': [
    'WEBTOKEN',
    { AWS_WEB_IDENTITY_TOKEN_FILE: join(dir, 'token'), AWS_ROLE_ARN: 'arn:aws:iam::123456789012:role/braid' },
  ],
  'EKS Pod Identity': [
    'PODTOKEN',
    {
      AWS_CONTAINER_CREDENTIALS_FULL_URI: `${endpoint}/pod`,
      AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE: join(dir, 'token'),
    },
  ],
  'a profile': ['FILE', { AWS_SHARED_CREDENTIALS_FILE: join(dir, 'profile') }],
};

for (const [source, [key, settings]] of Object.entries(SOURCES)) {
  t.test(`the built command signs with the keys of ${source}`, async (t) => {
    const env = isolatedEnv({ AWS_REGION: 'us-east-1', AWS_ENDPOINT_URL: endpoint, ...settings });
    const { stderr } = await run(process.execPath, [BRAID, 'evict', 'a', '--group=a', '--load-balancer=a'], { env });
    t.same(new Set(signers.splice(0)), new Set([key]), stderr);
  });
}

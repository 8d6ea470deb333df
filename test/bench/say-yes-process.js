// Two webhooks that only say yes, on the same server library as Braid's. Arguments: the folder of a key pair, a port, and
// a kubeconfig. For an Ingress with the label `writes`, they first make Braid's two writes, and still decide nothing.
// They refuse dry runs, by which the benchmark finds out whom the API server calls.
import { readFileSync } from 'node:fs';
import { Agent, request as send } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import Fastify from 'fastify';

const [certs, port, kubeconfig] = process.argv.slice(2);
const [cert, key] = ['tls.crt', 'tls.key'].map((file) => readFileSync(join(certs, file)));
const { clusters, users } = JSON.parse(readFileSync(kubeconfig, 'utf8'));
const { server, 'certificate-authority-data': ca } = clusters[0].cluster;
const agent = new Agent({ keepAlive: true, ca: Buffer.from(ca, 'base64') });
const headers = { authorization: `Bearer ${users[0].user.token}`, 'content-type': 'application/json' };
const LABEL = btoa(JSON.stringify([{ op: 'add', path: '/metadata/labels/group', value: 'all' }]));
/** Each process has a ConfigMap of its own, so that no write fails. */
const name = `ledger-${port}`;
let resourceVersion;

async function claim(uid) {
  const url = `${server}/api/v1/namespaces/default/configmaps${resourceVersion ? `/${name}` : ''}`;
  const body = { metadata: { name, resourceVersion, managedFields: [{}] }, data: { uid } };
  const response = await new Promise((resolve, reject) => {
    send(url, { method: resourceVersion ? 'PUT' : 'POST', agent, headers }, resolve)
      .on('error', reject)
      .end(JSON.stringify(body));
  });
  const answer = await json(response);
  if (response.statusCode >= 300) throw new Error(answer.message);
  ({ resourceVersion } = answer.metadata);
}

let lastWrite = Promise.resolve();
let nextWrite;

/** As in Braid, the reviews that arrive during one write share the next. */
function claimInTurn(uid) {
  nextWrite ??= lastWrite.then(() => {
    nextWrite = undefined;
    return claim(uid);
  });
  return (lastWrite = nextWrite);
}

const app = Fastify({ https: { cert, key }, keepAliveTimeout: 120_000 });
app.post('/:webhook', async ({ params, body: { apiVersion, kind, request } }) => {
  const response = { uid: request.uid, allowed: true };
  if (request.dryRun) {
    if (params.webhook !== 'mutate') Object.assign(response, { allowed: false, status: { message: 'only says yes' } });
  } else if (request.object.metadata.labels?.writes) {
    if (params.webhook === 'mutate') Object.assign(response, { patchType: 'JSONPatch', patch: LABEL });
    else await claimInTurn(request.uid);
  }
  return { apiVersion, kind, response };
});
await app.listen({ host: '127.0.0.1', port: Number(port) });
console.log('listening');

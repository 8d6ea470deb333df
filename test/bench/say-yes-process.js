// Two webhooks that only say yes, on the same server library as Braid's. For an Ingress with the label `writes`, they first
// make Braid's two writes, and still decide nothing. They refuse dry runs, which shows whom the API server calls.
// Arguments: the folder of a key pair, a port, and the kubeconfigs of the cluster's admin and of Braid's webhook.
import { readFileSync } from 'node:fs';
import { Agent, request as send } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import Fastify from 'fastify';

const [certs, port, ofAdmin, ofWebhook] = process.argv.slice(2);
const [cert, key] = ['tls.crt', 'tls.key'].map((file) => readFileSync(join(certs, file)));
/** Each process has ConfigMaps of its own, so that no write fails. */
const name = `braid-ledger-say-yes-${port}`;

/** Returns a function that records a claim. As in Braid, the reviews that arrive during one write share the next. */
function createLedger(kubeconfig, namespace) {
  const { clusters, users } = JSON.parse(readFileSync(kubeconfig, 'utf8'));
  const { server, 'certificate-authority-data': ca } = clusters[0].cluster;
  const agent = new Agent({ keepAlive: true, ca: Buffer.from(ca, 'base64') });
  const headers = { authorization: `Bearer ${users[0].user.token}`, 'content-type': 'application/json' };
  let resourceVersion;

  async function write(uid) {
    const url = `${server}/api/v1/namespaces/${namespace}/configmaps${resourceVersion ? `/${name}` : ''}`;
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
  return (uid) => {
    nextWrite ??= lastWrite.then(() => {
      nextWrite = undefined;
      return write(uid);
    });
    return (lastWrite = nextWrite);
  };
}

/** By ingress class. In Braid's place, the write must pass RBAC and the admission policy, as Braid's own does. */
const ledgers = { yes: createLedger(ofAdmin, 'default'), braid: createLedger(ofWebhook, 'braid-system') };

/** On an Ingress of another class, Braid's own label would give Braid work: it would take that for a fragment that has left. */
function labelPatch({ metadata, spec }) {
  const label = spec.ingressClassName === 'braid' ? 'ingressbraid.io~1group' : 'group';
  const value = metadata.annotations['ingressbraid.io/group'];
  return btoa(JSON.stringify([{ op: 'add', path: `/metadata/labels/${label}`, value }]));
}

const app = Fastify({ https: { cert, key }, keepAliveTimeout: 120_000 });
app.post('/:webhook', async ({ params, body: { apiVersion, kind, request } }) => {
  const response = { uid: request.uid, allowed: true };
  if (request.dryRun) {
    if (params.webhook !== 'mutate') Object.assign(response, { allowed: false, status: { message: 'only says yes' } });
  } else if (request.object.metadata.labels?.writes) {
    if (params.webhook === 'mutate')
      Object.assign(response, { patchType: 'JSONPatch', patch: labelPatch(request.object) });
    else await ledgers[request.object.spec.ingressClassName](request.uid);
  }
  return { apiVersion, kind, response };
});
await app.listen({ host: '127.0.0.1', port: Number(port) });
console.log('listening');

// Two webhooks that only say yes, on the same server library as Braid's. Arguments: the folder of a key pair, and a port.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Fastify from 'fastify';

const [certs, port] = process.argv.slice(2);
const [cert, key] = ['tls.crt', 'tls.key'].map((file) => readFileSync(join(certs, file)));
const app = Fastify({ https: { cert, key }, keepAliveTimeout: 120_000 });
app.post('/*', async ({ body: { apiVersion, kind, request } }) => ({
  apiVersion,
  kind,
  response: { uid: request.uid, allowed: true },
}));
await app.listen({ host: '127.0.0.1', port: Number(port) });
console.log('listening');

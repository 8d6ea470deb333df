// The probes and the metrics.
import Fastify, { type FastifyReply } from 'fastify';

type Scrape = () => Promise<{ type: string; text: string }>;
type Replying = Pick<FastifyReply, 'code'>;

/** The API server passes on the body of a failed call only if it is text. */
export const say = (reply: Replying, code: number, text: string) =>
  reply.code(code).type('text/plain; charset=utf-8').send(`${text}\n`);

/** By path. Both ports answer them. */
export const probes = (isReady: () => boolean) =>
  Object.entries({
    '/healthz': (_: unknown, reply: Replying) => say(reply, 200, 'ok'),
    '/readyz': (_: unknown, reply: Replying) =>
      isReady() ? say(reply, 200, 'ok') : say(reply, 503, 'the caches are not full yet'),
  });

/** In plain HTTP. */
export function createHealthServer({ isReady, scrape }: { isReady: () => boolean; scrape?: Scrape }) {
  const app = Fastify({ forceCloseConnections: true });
  if (scrape) {
    app.get('/metrics', async (_, reply) => {
      const { type, text } = await scrape();
      return reply.type(type).send(text);
    });
  }
  for (const [path, probe] of probes(isReady)) app.get(path, probe);
  return app;
}

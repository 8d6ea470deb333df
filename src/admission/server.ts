// The HTTPS server that the API server sends its AdmissionReviews to.
import Fastify, { type FastifyError } from 'fastify';
import * as z from 'zod';
import { connectionCutter } from './drain.ts';
import { probes, sendText } from './health.ts';
import { reviewResponse, reviewSchema } from './review.ts';
import { TryAgain } from './reviewer.ts';
import { type ReviewOutcome, type WebhookOptions, createWebhooks } from './webhooks.ts';

/** The API server takes objects of up to 3 MiB, and the review of an update holds two. */
const BODY_LIMIT_MIB = 8;

export interface Review {
  webhook: string;
  outcome: ReviewOutcome;
  seconds: number;
}

interface Options extends WebhookOptions {
  metrics?: WebhookOptions['metrics'] & { reviewed(review: Review): void };
  /** False until the caches are full. */
  isReady: () => boolean;
}

/**
 * Creates the server of the webhooks and the probes. The caller gives it its certificate with `setSecureContext`.
 * `close()` lets the reviews in flight finish.
 */
export function createWebhookServer(options: Options) {
  const { isReady, log, metrics } = options;
  const app = Fastify({
    https: {},
    // Fastify logs two lines for each request at level info, so it logs only warnings unless the level is debug.
    loggerInstance: log.child(
      {},
      { level: log.isLevelEnabled('debug') || !log.isLevelEnabled('warn') ? log.level : 'warn' },
    ),
    bodyLimit: BODY_LIMIT_MIB * 2 ** 20,
    requestTimeout: 30_000,
    // The API server keeps an idle connection for 90 s. Waiting longer ensures that it never writes to one that is
    // closing.
    keepAliveTimeout: 120_000,
    return503OnClosing: false,
  });

  for (const [path, decide] of Object.entries(createWebhooks(options))) {
    app.post(path, async ({ body }, reply) => {
      const { data, error } = reviewSchema.safeParse(body);
      if (error)
        return sendText(reply, 400, `The body is no admission.k8s.io/v1 AdmissionReview:\n${z.prettifyError(error)}`);
      const review: Pick<Review, 'outcome'> = { outcome: 'allowed' };
      const began = performance.now();
      try {
        if (!isReady()) throw new TryAgain('Braid is starting');
        return reviewResponse(data.request, await decide(data.request, review));
      } catch (failure) {
        review.outcome = failure instanceof TryAgain ? 'try_again' : 'error';
        throw failure;
      } finally {
        metrics?.reviewed({ ...review, webhook: path.slice(1), seconds: (performance.now() - began) / 1000 });
      }
    });
  }
  for (const [path, probe] of probes(isReady)) app.get(path, probe);

  app.setErrorHandler((error: FastifyError, _, reply) => {
    if (error instanceof TryAgain) return sendText(reply, 503, error.advice);
    const code = error.statusCode ?? 500;
    if (code === 413) return sendText(reply, 413, `The body is larger than ${BODY_LIMIT_MIB} MiB.`);
    if (code < 500) return sendText(reply, 400, `The body is no AdmissionReview in JSON: ${error.message}`);
    log.error({ err: error }, 'a review failed');
    return sendText(reply, 500, 'Braid failed to review this object. Its log says why.');
  });

  // A connection that is busy when closing begins would otherwise stay open, and hold `close()`, until it times out.
  app.addHook('onSend', async (_, reply) => {
    if (!app.server.listening) reply.header('connection', 'close');
  });
  const cutConnections = connectionCutter(app.server);
  app.addHook('preClose', async () => cutConnections());
  return app;
}

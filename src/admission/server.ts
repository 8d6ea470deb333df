import Fastify, { type FastifyError } from 'fastify';
import type { Logger } from 'pino';
import { z } from 'zod';
import { probes, say } from './health.ts';
import {
  type ReviewRequest,
  answer,
  changeOf,
  createsPod,
  refusal,
  reviewSchema,
  warningLines,
  withGroupKey,
  withPatch,
  writesIngress,
} from './review.ts';
import { TryAgain, type Reviewer } from './reviewer.ts';

/** The API server takes objects of up to 3 MiB, and the review of an update holds two. */
const BODY_LIMIT_MIB = 8;

export interface Review {
  webhook: string;
  outcome: 'allowed' | 'refused' | 'try_again' | 'error';
  seconds: number;
}

interface Options {
  metrics?: { reviewed(review: Review): void; judged(verdict: 'refused' | 'warned', code: string): void };
  reviewer: Reviewer;
  /** The JSON patch for a pod that is being created. Absent: pods pass untouched. */
  patchPod?: (namespace: string, pod: unknown) => object[];
  /** An Ingress has come to be reviewed. */
  onIngress?: () => void;
  /** False until the caches are full. */
  isReady: () => boolean;
  log: Logger;
}

/** Sets the review's outcome, unless that is `allowed`. */
type Decide = (request: ReviewRequest, review: Pick<Review, 'outcome'>) => Promise<{ allowed: boolean }>;

/** The webhooks and the probes, over TLS once the server has been given a secure context. `close()` lets the reviews in flight finish. */
export function createWebhookServer({ reviewer, patchPod, onIngress, isReady, log, metrics }: Options) {
  const app = Fastify({
    https: {},
    // Fastify logs two lines a request at info.
    loggerInstance: log.child(
      {},
      { level: log.isLevelEnabled('debug') || !log.isLevelEnabled('warn') ? log.level : 'warn' },
    ),
    bodyLimit: BODY_LIMIT_MIB * 2 ** 20,
    requestTimeout: 30_000,
    // Longer than the API server keeps an idle connection (90 s), so that it never writes to one that we are closing.
    keepAliveTimeout: 120_000,
    return503OnClosing: false,
  });

  async function mutate(request: ReviewRequest) {
    const change = changeOf(request);
    if (Array.isArray(change)) return { allowed: true };
    try {
      const group = await reviewer.groupKey(change);
      return group === undefined ? { allowed: true } : withGroupKey(request.object, group);
    } catch (error) {
      log.error({ err: error, namespace: request.namespace, name: request.name }, 'cannot work out the group key');
      return { allowed: true };
    }
  }

  async function validate(request: ReviewRequest, review: Pick<Review, 'outcome'>) {
    const change = changeOf(request);
    const name = Array.isArray(change) ? request.name : change.ingress.metadata.name;
    const result = Array.isArray(change)
      ? { group: undefined, allowed: false, problems: change, warnings: [] }
      : await reviewer.judge(change).catch((error: unknown) => {
          if (error instanceof TryAgain) return error;
          throw error;
        });
    if (result instanceof TryAgain) {
      log.warn({ namespace: request.namespace, name, reason: result.message }, 'asked to try again');
      review.outcome = 'try_again';
      // As a failed call, or with any other status, kubectl would bury it under the whole patch.
      return refusal(name, [{ field: 'spec', code: 'TryAgain', message: result.advice }]);
    }
    const { group, allowed, problems, warnings } = result;
    const lines = warnings.length > 0 ? { warnings: warningLines(warnings) } : {};
    for (const code of new Set(warnings.map((warning) => warning.code))) metrics?.judged('warned', code);
    if (allowed) return { allowed, ...lines };
    review.outcome = 'refused';
    const { namespace, operation, dryRun, userInfo } = request;
    const codes = [...new Set(problems.map(({ code }) => code))];
    for (const code of codes) metrics?.judged('refused', code);
    const first = problems[0]?.message;
    log.info({ namespace, name, group, operation, dryRun, user: userInfo?.username, codes, first }, 'refused');
    return { ...refusal(name, problems), ...lines };
  }

  const mutatePod = (request: ReviewRequest) =>
    withPatch((createsPod(request) && patchPod?.(request.namespace, request.object)) || []);

  const ofIngresses =
    (decide: Decide): Decide =>
    async (request, review) => {
      if (!writesIngress(request)) return { allowed: true };
      onIngress?.();
      return decide(request, review);
    };
  const webhooks = { '/mutate': ofIngresses(mutate), '/validate': ofIngresses(validate), '/mutate-pod': mutatePod };
  for (const [path, decide] of Object.entries(webhooks)) {
    app.post(path, async ({ body }, reply) => {
      const { data, error } = reviewSchema.safeParse(body);
      if (error)
        return say(reply, 400, `The body is no admission.k8s.io/v1 AdmissionReview:\n${z.prettifyError(error)}`);
      const review: Pick<Review, 'outcome'> = { outcome: 'allowed' };
      const began = performance.now();
      try {
        if (!isReady()) throw new TryAgain('Braid is starting');
        return answer(data.request, await decide(data.request, review));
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
    if (error instanceof TryAgain) return say(reply, 503, error.advice);
    const code = error.statusCode ?? 500;
    if (code === 413) return say(reply, 413, `The body is larger than ${BODY_LIMIT_MIB} MiB.`);
    if (code < 500) return say(reply, 400, `The body is no AdmissionReview in JSON: ${error.message}`);
    log.error({ err: error }, 'a review failed');
    return say(reply, 500, 'Braid failed to review this Ingress. Its log says why.');
  });

  // A connection that is busy when closing begins would otherwise stay open, and hold `close()`, until it times out.
  app.addHook('onSend', async (_, reply) => {
    if (!app.server.listening) reply.header('connection', 'close');
  });
  return app;
}

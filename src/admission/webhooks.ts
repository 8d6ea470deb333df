// The handlers of Braid's admission webhooks: two for the Ingresses that it serves, two for what admission-only groups
// cover, one for IngressGroups and one for Pods.
import type { Logger } from 'pino';
import type { Verdict } from '../core/verdict/verdict.ts';
import type { Findings } from '../group/problems.ts';
import { groupChange, ingressChange } from './change-log.ts';
import type { JudgeGroup } from './group-reviewer.ts';
import {
  allowWithGroupLabel,
  allowWithPatch,
  type Change,
  changeOf,
  coveredKindOf,
  createsPod,
  groupChangeOf,
  refusal,
  type ReviewRequest,
  writesIngress,
} from './review.ts';
import { type Reviewer, TryAgain } from './reviewer.ts';
import { warningLines } from './warnings.ts';

export type ReviewOutcome = 'allowed' | 'refused' | 'try_again' | 'error';

export interface WebhookOptions {
  metrics?: { judged(verdict: 'refused' | 'warned', code: string): void };
  reviewer: Reviewer;
  /** Without this, every IngressGroup is allowed. */
  judgeGroup?: JudgeGroup;
  /** Returns the JSON patch for a Pod that is being created. Without this, no Pod is changed. */
  patchPod?: (namespace: string, pod: unknown) => object[];
  log: Logger;
}

/** Returns the response to a request. Sets `review.outcome`, which the metrics count, unless the request is allowed. */
type Handler = (request: ReviewRequest, review: { outcome: ReviewOutcome }) => Promise<{ allowed: boolean }>;

/** Returns each webhook's handler by its URL path. */
export function createWebhooks({ reviewer, judgeGroup, patchPod, log, metrics }: WebhookOptions) {
  /** Labels an Ingress with its group. This never refuses: `validate` reports whatever is wrong. */
  async function mutate(request: ReviewRequest) {
    const change = changeOf(request);
    if (Array.isArray(change)) return { allowed: true };
    try {
      const group = await reviewer.groupLabel(change);
      return group === undefined ? { allowed: true } : allowWithGroupLabel(request.object, group);
    } catch (error) {
      log.error({ err: error, namespace: request.namespace, name: request.name }, 'cannot work out the group key');
      return { allowed: true };
    }
  }

  async function validate(
    request: ReviewRequest,
    review: { outcome: ReviewOutcome },
    change = changeOf(request),
    judge = (parsed: Change) => reviewer.judge(parsed),
  ) {
    const name = Array.isArray(change) ? request.name : change.object.metadata.name;
    const result: Verdict | TryAgain = Array.isArray(change)
      ? { allowed: false, problems: change, warnings: [], claim: [], holders: [] }
      : await judge(change).catch((error: unknown) => {
          if (error instanceof TryAgain) return error;
          throw error;
        });
    if (result instanceof TryAgain) {
      log.warn({ namespace: request.namespace, name, reason: result.message }, 'asked to try again');
      review.outcome = 'try_again';
      // This is sent as a refusal. kubectl would print a failed call, or any other status, below the whole patch.
      return refusal(request, name, [{ field: 'spec', code: 'TryAgain', message: result.advice }]);
    }
    if (!Array.isArray(change) && result.allowed && result.group !== undefined) {
      logAdmitted(request, name, result, ingressChange(change, result));
    }
    return respond(request, review, name, result);
  }

  const validateCovered: Handler = async (request, review) => {
    const kind = coveredKindOf(request);
    if (!kind) return { allowed: true };
    return validate(request, review, changeOf(request, kind.schema), (change) => reviewer.judgeCovered(change));
  };

  /** The API server calls this for groups under `enforcement: Warn`, which must not stop a write even if Braid cannot judge it. */
  const warnCovered: Handler = async (request, review) => {
    const response = await validateCovered(request, review);
    return response.allowed ? response : { allowed: true };
  };

  async function validateGroup(request: ReviewRequest, review: { outcome: ReviewOutcome }) {
    const change = groupChangeOf(request);
    if (!change || !judgeGroup) return { allowed: true };
    const { name } = change.group.metadata;
    const result = { ...(await judgeGroup(change)), group: name };
    if (result.allowed) logAdmitted(request, name, result, groupChange(change));
    return respond(request, review, name, result);
  }

  /** Logs who made a change. `what` is undefined for a write that changes nothing that Braid reads. */
  function logAdmitted(
    { kind: { kind }, namespace, operation, dryRun, userInfo }: ReviewRequest,
    name: string,
    { group, warnings }: Pick<Findings, 'warnings'> & { group?: string },
    what: object | undefined,
  ): void {
    if (dryRun || !what) return;
    const codes = [...new Set(warnings.map(({ code }) => code))];
    log.info({ kind, namespace, name, group, operation, user: userInfo?.username, ...what, codes }, 'admitted');
  }

  /** Turns a verdict into the response, and counts and logs it. */
  function respond(
    request: ReviewRequest,
    review: { outcome: ReviewOutcome },
    name: string,
    { group, allowed, problems, warnings }: Findings & { group?: string; allowed: boolean },
  ) {
    const lines = warnings.length > 0 ? { warnings: warningLines(warnings) } : {};
    for (const code of new Set(warnings.map((warning) => warning.code))) metrics?.judged('warned', code);
    if (allowed) return { allowed, ...lines };
    review.outcome = 'refused';
    const { namespace, operation, dryRun, userInfo } = request;
    const codes = [...new Set(problems.map(({ code }) => code))];
    for (const code of codes) metrics?.judged('refused', code);
    const first = problems[0]?.message;
    const { kind } = request.kind;
    log.info({ kind, namespace, name, group, operation, dryRun, user: userInfo?.username, codes, first }, 'refused');
    return { ...refusal(request, name, problems), ...lines };
  }

  const mutatePod = (request: ReviewRequest) =>
    allowWithPatch((createsPod(request) && patchPod?.(request.namespace, request.object)) || []);

  const onlyForIngresses =
    (handle: Handler): Handler =>
    async (request, review) => {
      if (!writesIngress(request)) return { allowed: true };
      return handle(request, review);
    };
  return {
    '/mutate': onlyForIngresses(mutate),
    '/validate': onlyForIngresses(validate),
    '/validate-covered': validateCovered,
    '/warn-covered': warnCovered,
    '/validate-group': validateGroup,
    '/mutate-pod': mutatePod,
  };
}

// Parses the AWS Load Balancer Controller's `actions.NAME` and `transforms.NAME` annotations, whose values are JSON.
import * as z from 'zod';
import type { Transform } from '../routing/route-options.ts';
import type { Action } from '../routing/route.ts';
import { regexFault } from './alb-regex.ts';
import { json, numeral, object, port, wholeNumber } from './values.ts';

const targetGroupARN = z
  .string()
  .regex(/^arn:[-\w]+:elasticloadbalancing:[-\w]+:\d+:targetgroup\/[-\w/]+$/, "expected a target group's ARN")
  .optional();
const targetGroupName = z.string().optional();

const target = object({
  serviceName: z.string().min(1).optional(),
  servicePort: z.union([port, z.string().min(1)]).optional(),
  targetGroupARN,
  targetGroupName,
  weight: wholeNumber(0, 999).optional(),
}).refine(
  (each) =>
    [each.serviceName, each.targetGroupARN, each.targetGroupName].filter(Boolean).length === 1 &&
    (!each.serviceName || each.servicePort),
  'expected serviceName with servicePort, or else targetGroupARN',
);

const forwardConfig = object({
  targetGroups: z
    .array(target)
    .min(1)
    .max(5)
    .refine(
      (all) => all.length < 2 || all.every(({ weight }) => weight !== undefined),
      'each of several needs a weight',
    )
    .refine((all) => all.some(({ weight }) => weight !== 0), 'at least one weight must be above 0'),
  targetGroupStickinessConfig: object({
    enabled: z.boolean().optional(),
    durationSeconds: wholeNumber(1, 604_800).optional(),
  })
    .refine(({ enabled, durationSeconds }) => !enabled || durationSeconds, 'expected durationSeconds')
    .optional(),
});

/** A part of a redirect's URL. The keyword that keeps the request's own value is read as if the part were unset. */
const urlPart = (keyword: string, pattern: RegExp, error: string) =>
  numeral(pattern, error)
    .transform((text) => (text === keyword ? undefined : text))
    .optional();

const redirectConfig = object({
  protocol: urlPart('#{protocol}', /^(HTTPS?|#\{protocol\})$/, 'expected HTTP or HTTPS'),
  host: urlPart('#{host}', /^[!-~]{1,128}$/, 'expected a host of up to 128 characters'),
  port: urlPart('#{port}', /^([1-9]\d{0,4}|#\{port\})$/, 'expected a port').refine(
    (text) => !(Number(text) > 65_535),
    'expected a port',
  ),
  path: urlPart('/#{path}', /^\/[!-~]{0,127}$/, 'expected a path of up to 128 characters'),
  query: urlPart('#{query}', /^[!-~]{0,128}$/, 'expected up to 128 characters'),
  statusCode: z.enum(['HTTP_301', 'HTTP_302']),
}).refine(
  (to) => to.protocol ?? to.host ?? to.port ?? to.path,
  'it must change the protocol, host, port or path, or it loops',
);

const fixedResponseConfig = object({
  statusCode: numeral(/^[245]\d\d$/, 'expected a 2xx, 4xx or 5xx status'),
  contentType: z.enum(['text/plain', 'text/css', 'text/html', 'application/javascript', 'application/json']).optional(),
  messageBody: z.string().max(1024).optional(),
});

/** A forward action as the annotation has it, before its Services are looked up. */
export interface WrittenForward {
  kind: 'forward';
  targets: z.output<typeof target>[];
  stickySeconds?: number;
}

/** An action as the annotation has it. */
export type WrittenAction = WrittenForward | Exclude<Action, { kind: 'forward' }>;

export const actionSchema = json(
  object({
    type: z.enum(['forward', 'redirect', 'fixed-response']),
    targetGroupARN,
    targetGroupName,
    forwardConfig: forwardConfig.optional(),
    redirectConfig: redirectConfig.optional(),
    fixedResponseConfig: fixedResponseConfig.optional(),
  }),
).transform(
  (
    { type, forwardConfig: forward, redirectConfig: redirect, fixedResponseConfig: fixed, ...raw },
    context,
  ): WrittenAction => {
    if (type === 'redirect' && redirect) {
      const { statusCode, ...to } = redirect;
      const changed = Object.fromEntries(Object.entries(to).filter(([, value]) => value !== undefined));
      return { kind: 'redirect', status: statusCode === 'HTTP_301' ? 301 : 302, ...changed };
    }
    if (type === 'fixed-response' && fixed) {
      const { statusCode, messageBody: body, contentType } = fixed;
      return {
        kind: 'respond',
        status: Number(statusCode),
        ...(body && { body }),
        ...(contentType && { contentType }),
      };
    }
    if (type === 'forward' && Boolean(forward) !== Boolean(raw.targetGroupARN ?? raw.targetGroupName)) {
      const sticky = forward?.targetGroupStickinessConfig;
      return {
        kind: 'forward',
        targets: forward?.targetGroups ?? [raw],
        ...(sticky?.enabled && { stickySeconds: sticky.durationSeconds }),
      };
    }
    const needs = {
      forward: 'either forwardConfig or targetGroupARN',
      redirect: 'redirectConfig',
      'fixed-response': 'fixedResponseConfig',
    };
    context.addIssue({ code: 'custom', message: `the type ${type} needs ${needs[type]}` });
    return z.NEVER;
  },
);

/** A redirect of the same request to HTTPS. */
export interface HttpsRedirect {
  port: number;
  status: 301 | 302;
  query?: string;
}

/** Returns the redirect if the action sends a request for `host` to the same host and path on HTTPS. */
export function httpsRedirectOf(written: WrittenAction | undefined, host?: string): HttpsRedirect | undefined {
  if (written?.kind !== 'redirect' || written.protocol !== 'HTTPS' || written.path !== undefined) return undefined;
  if (written.host !== undefined && written.host.toLowerCase() !== host) return undefined;
  const { status, query } = written;
  return { port: Number(written.port ?? 443), status, ...(query !== undefined && { query }) };
}

const regex = z
  .string()
  .min(1)
  .max(1024, { abort: true })
  .superRefine((text, context) => {
    const fault = regexFault(text);
    if (fault) context.addIssue({ code: 'custom', message: `expected a regular expression ${fault}` });
  });

const rewrites = object({
  rewrites: z.tuple([object({ regex, replace: z.string().max(1024) })]),
}).optional();

const transform = object({
  type: z.enum(['url-rewrite', 'host-header-rewrite']),
  urlRewriteConfig: rewrites,
  hostHeaderRewriteConfig: rewrites,
}).transform((each, context): Transform => {
  const name = each.type === 'url-rewrite' ? 'urlRewriteConfig' : 'hostHeaderRewriteConfig';
  const config = each[name];
  if (config) return { kind: each.type, ...config.rewrites[0] };
  context.addIssue({ code: 'custom', message: `the type ${each.type} needs ${name}` });
  return z.NEVER;
});

export const transformsSchema = json(
  z
    .array(transform)
    .refine((all) => new Set(all.map(({ kind }) => kind)).size === all.length, 'expected at most one of each type'),
);

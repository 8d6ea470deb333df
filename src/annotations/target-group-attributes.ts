// Reads the `target-group-attributes` annotation, and checks it as AWS would.
import * as z from 'zod';
import { quote } from '../group/problems.ts';
import { nearest } from './nearest.ts';
import type { AnnotationReader } from './reader.ts';
import { map, wholeNumber } from './values.ts';

type Attributes = Record<string, string>;

const MAX_KEYS_COMPARED = 10;
const ALGORITHM = 'load_balancing.algorithm.type';
const MITIGATION = 'load_balancing.algorithm.anomaly_mitigation';
const CROSS_ZONE = 'load_balancing.cross_zone.enabled';
const SLOW_START = 'slow_start.duration_seconds';
const STICKY = 'stickiness.enabled';
const COOKIE_NAME = 'stickiness.app_cookie.cookie_name';

const VALUES = new Map<string, z.ZodType>([
  ['deregistration_delay.timeout_seconds', wholeNumber(0, 3600)],
  [SLOW_START, z.union([z.literal('0'), wholeNumber(30, 900)], 'expected 0, or 30 to 900')],
  [STICKY, z.enum(['true', 'false'])],
  ['stickiness.type', z.enum(['lb_cookie', 'app_cookie'])],
  ['stickiness.lb_cookie.duration_seconds', wholeNumber(1, 604_800)],
  ['stickiness.app_cookie.duration_seconds', wholeNumber(1, 604_800)],
  [ALGORITHM, z.enum(['round_robin', 'least_outstanding_requests', 'weighted_random'])],
  [MITIGATION, z.enum(['on', 'off'])],
  [CROSS_ZONE, z.enum(['true', 'false', 'use_load_balancer_configuration'])],
]);

/** The attributes of the target groups of network and gateway load balancers, and of Lambda functions. */
const OF_OTHER_KINDS =
  /^(proxy_protocol_v2|preserve_client_ip|deregistration_delay\.connection_termination|target_failover|target_health_state|lambda)\./;

// AWS adds attributes over time, so one that is not listed is left for it to judge.
const schema = map.superRefine((all, context) => {
  for (const [key, value] of Object.entries(all)) {
    const message = VALUES.get(key)?.safeParse(value).error?.issues[0]?.message;
    if (message) context.addIssue({ code: 'custom', path: [key], message });
  }
});

/**
 * Describes the combinations that AWS refuses although each value is valid. Each completes "the annotation has ...".
 */
function invalidCombinations(all: Attributes): string[] {
  const algorithm = all[ALGORITHM] ?? 'round_robin';
  const sticky = all[STICKY] === 'true';
  const cookie = all[COOKIE_NAME] ?? '';
  const faults = [
    Number(all[SLOW_START] ?? 0) > 0 && algorithm !== 'round_robin' && `${SLOW_START} with the algorithm ${algorithm}`,
    sticky && algorithm === 'weighted_random' && `${STICKY} with the algorithm weighted_random`,
    all[MITIGATION] === 'on' &&
      algorithm !== 'weighted_random' &&
      `${MITIGATION} without the algorithm weighted_random`,
    sticky && all[CROSS_ZONE] === 'false' && `${STICKY} with ${CROSS_ZONE}=false`,
    sticky && all['stickiness.type'] === 'app_cookie' && !cookie && `the type app_cookie without ${COOKIE_NAME}`,
    cookie.startsWith('AWSALB') && `a ${COOKIE_NAME} that starts with AWSALB`,
    ...Object.keys(all).map((key) => OF_OTHER_KINDS.test(key) && `${key} on a target group of an ALB`),
  ];
  return faults.filter((fault) => fault !== false);
}

/** Reports a combination that AWS refuses, but still returns it, so that a stored route keeps its target group. */
export function readTargetGroupAttributes(reader: AnnotationReader): Attributes {
  const attributes = reader.read('target-group-attributes', schema) ?? {};
  for (const key of Object.keys(attributes).slice(0, MAX_KEYS_COMPARED)) {
    const meant = VALUES.has(key) || key === COOKIE_NAME ? undefined : nearest(key, [...VALUES.keys(), COOKIE_NAME]);
    const doubt = `has ${quote(key)}, which Braid does not know, and passes on to AWS. Did you mean ${meant}?`;
    if (meant) reader.warn('target-group-attributes', doubt, 'UnknownAnnotation');
  }
  const [fault] = invalidCombinations(attributes);
  if (fault)
    reader.refuse('Invalid', 'target-group-attributes', `has ${fault}, which AWS does not allow. Change that.`);
  return attributes;
}

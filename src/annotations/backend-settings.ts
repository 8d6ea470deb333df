// Reads the annotations that set up a backend's target group: its target type, protocol, health check, attributes and
// tags.
import * as z from 'zod';
import { type BackendSettings, DEFAULT_BACKEND_SETTINGS } from '../routing/route-options.ts';
import type { AnnotationReader } from './reader.ts';
import { readSuccessCodes } from './success-codes.ts';
import { readTargetGroupAttributes } from './target-group-attributes.ts';
import { MAX_TAGS, map, port, sortedMap, tags, wholeNumber } from './values.ts';

const protocols = z.enum(['HTTP', 'HTTPS']);
const versions = z.enum(['HTTP1', 'HTTP2', 'GRPC']);
const types = z.enum(['ip', 'instance']);
const checkPort = z.union([port, z.string().regex(/^(?=.*[a-z])[-a-z0-9]{1,63}$/)], 'expected a port or its name');
const checkPath = z.string().regex(/^\/[!-~]{0,1023}$/, 'expected a path of up to 1024 characters, with no spaces');
const intervals = wholeNumber(5, 300);
const timeouts = wholeNumber(2, 120);
const counts = wholeNumber(2, 10);

function readHealthCheck(
  reader: AnnotationReader,
  protocol: BackendSettings['protocol'],
  grpc: boolean,
): BackendSettings['healthCheck'] {
  const defaults = DEFAULT_BACKEND_SETTINGS.healthCheck;
  const checkedPort = reader.read('healthcheck-port', checkPort);
  let intervalSeconds = reader.read('healthcheck-interval-seconds', intervals) ?? defaults.intervalSeconds;
  let timeoutSeconds = reader.read('healthcheck-timeout-seconds', timeouts);
  timeoutSeconds ??= Math.min(defaults.timeoutSeconds, intervalSeconds - 1);
  if (timeoutSeconds >= intervalSeconds) {
    const rest = `is ${timeoutSeconds}, and AWS needs less than the interval of ${intervalSeconds}. Change one of them.`;
    reader.refuse('Invalid', 'healthcheck-timeout-seconds', rest);
    ({ intervalSeconds, timeoutSeconds } = defaults);
  }
  return {
    ...(checkedPort !== undefined && checkedPort !== 'traffic-port' && { port: checkedPort }),
    protocol: reader.read('healthcheck-protocol', protocols) ?? protocol,
    path: reader.read('healthcheck-path', checkPath) ?? (grpc ? '/AWS.ALB/healthcheck' : defaults.path),
    intervalSeconds,
    timeoutSeconds,
    healthyThreshold: reader.read('healthy-threshold-count', counts) ?? defaults.healthyThreshold,
    unhealthyThreshold: reader.read('unhealthy-threshold-count', counts) ?? defaults.unhealthyThreshold,
    successCodes: readSuccessCodes(reader, grpc) ?? (grpc ? '12' : defaults.successCodes),
  };
}

/**
 * Returns undefined if the target type or the protocol is malformed, because a guess could send in plain text what was
 * meant for TLS. Any other malformed value is reported, and takes its default.
 */
export function readBackendSettings(
  reader: AnnotationReader,
  defaultTargetType: BackendSettings['targetType'],
  ingressTags: Record<string, string>,
): BackendSettings | undefined {
  if (reader.isEmpty && defaultTargetType === 'ip' && Object.keys(ingressTags).length === 0)
    return DEFAULT_BACKEND_SETTINGS;
  const targetType = reader.read('target-type', types) ?? defaultTargetType;
  const nodeLabels = (targetType === 'instance' && reader.read('target-node-labels', map)) || {};
  if (targetType === 'ip' && reader.text('target-node-labels') !== undefined) {
    reader.warn('target-node-labels', 'has no effect on ip targets. Set target-type to instance, or remove it.');
  }
  const protocol = reader.read('backend-protocol', protocols) ?? 'HTTP';
  const protocolVersion = reader.read('backend-protocol-version', versions) ?? 'HTTP1';
  const isUnreachable = reader.failed;
  let allTags = sortedMap({ ...ingressTags, ...reader.read('tags', tags) });
  if (Object.keys(allTags).length > MAX_TAGS) {
    reader.refuse('Invalid', 'tags', `makes more than ${MAX_TAGS} tags together with the Ingress's. Use fewer.`);
    allTags = ingressTags;
  }
  const settings = {
    targetType,
    nodeLabels,
    protocol,
    protocolVersion,
    healthCheck: readHealthCheck(reader, protocol, protocolVersion === 'GRPC'),
    attributes: readTargetGroupAttributes(reader),
    tags: allTags,
  };
  return isUnreachable ? undefined : settings;
}

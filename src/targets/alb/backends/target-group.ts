// The name, health check and tags that a backend's target group should have. The name and tags are a stored format.
import { digest } from '../../../routing/digest.ts';
import { DEFAULT_BACKEND_SETTINGS } from '../../../routing/route-options.ts';
import { type Backend, backendsOf, keyOf, type Route } from '../../../routing/route.ts';
import { type Scope, SERVICE_TAG, TAG_PREFIX, type Tags, targetGroupName, targetGroupTags } from '../ownership-tags.ts';
import type { Family } from './targets.ts';

const PORT_NAME = `${TAG_PREFIX}port-name`;
/** Hashes of the keys that came from the group, so that a key which the group drops can be told from anybody else's. */
const GROUP_KEYS = `${TAG_PREFIX}group-tags`;
/** Records that the target group has been reported as unhealthy, so that the problem outlives a restart. */
const OVERDUE = `${TAG_PREFIX}never-healthy`;
/** With `--aws-verify-target-group`, Argo Rollouts finds a target group by this tag of the AWS Load Balancer Controller. */
const ROLLOUTS_ID = 'ingress.k8s.aws/resource';
const HASH_LENGTH = 5;
const MAX_TAG_VALUE_LENGTH = 256;

export const TRAFFIC_PORT = 'traffic-port';

/** A health check, with the field names of the ELB API. */
export interface HealthCheck {
  HealthCheckProtocol: 'HTTP' | 'HTTPS';
  HealthCheckPort: string;
  HealthCheckPath: string;
  HealthCheckIntervalSeconds: number;
  HealthCheckTimeoutSeconds: number;
  HealthyThresholdCount: number;
  UnhealthyThresholdCount: number;
  Matcher: { HttpCode?: string; GrpcCode?: string };
}

export type LiveHealthCheck = Partial<Omit<HealthCheck, 'HealthCheckProtocol'> & { HealthCheckProtocol: string }>;

export interface LiveTargetGroup {
  name: string;
  arn: string;
  vpcId?: string;
  tags: Tags;
  /** Whether a load balancer used the target group when it was read. */
  attached: boolean;
  family: Family;
  targetType: 'ip' | 'instance';
  port?: number;
  healthCheck: LiveHealthCheck;
}

/** A target group's family cannot be changed, so it is part of the name. */
export const desiredName = (scope: Scope, vpcId: string, backend: Backend, family: Family): string =>
  targetGroupName(scope, vpcId, family === 'IPv4' ? backend : { ...backend, key: `${backend.key} ${family}` });

export const desiredHealthCheck = (
  { settings: { healthCheck, protocolVersion } }: Backend,
  port: string,
): HealthCheck => ({
  HealthCheckProtocol: healthCheck.protocol,
  HealthCheckPort: port,
  HealthCheckPath: healthCheck.path,
  HealthCheckIntervalSeconds: healthCheck.intervalSeconds,
  HealthCheckTimeoutSeconds: healthCheck.timeoutSeconds,
  HealthyThresholdCount: healthCheck.healthyThreshold,
  UnhealthyThresholdCount: healthCheck.unhealthyThreshold,
  Matcher: { [protocolVersion === 'GRPC' ? 'GrpcCode' : 'HttpCode']: healthCheck.successCodes },
});

/** AWS may answer with more than it was given. */
const includes = (desired: object, live: object = {}): boolean =>
  Object.entries(desired).every(([key, value]) => Reflect.get(live, key) === value);

export const hasHealthCheck = ({ Matcher, ...rest }: HealthCheck, live: LiveHealthCheck): boolean =>
  includes(rest, live) && includes(Matcher, live.Matcher);

const keyHash = (key: string): string => digest(key, HASH_LENGTH);
/** Drops the keys with Braid's prefix. By setting a holder tag, a tenant could give its target group away. */
const withoutReservedKeys = (tags: Tags): Tags =>
  Object.fromEntries(Object.entries(tags).filter(([key]) => !key.startsWith(TAG_PREFIX)));

/** The value of that tag for each backend of a weighted action, by the backend's key. Of several Ingresses, the first counts. */
export function rolloutsIdsOf(routes: Route[]): Map<string, string> {
  const weighted = routes.filter((route) => backendsOf(route).length > 1).toReversed();
  const ids = weighted.flatMap((route) =>
    backendsOf(route).map(({ key, service, port }) => [key, `${keyOf(route)}-${service}:${port}`] as const),
  );
  return new Map(ids.filter(([, id]) => id.length <= MAX_TAG_VALUE_LENGTH));
}

/** What a target group's tags say that its backend does not. */
export interface TagFacts {
  groupTags: Tags;
  isOverdue?: boolean;
  rolloutsId?: string;
}

/** Braid's ownership tags win over the group's tags, and those win over the tenant's. */
export function desiredTags(scope: Scope, backend: Backend, { groupTags, isOverdue, rolloutsId }: TagFacts): Tags {
  const hashes = Object.keys(groupTags).map(keyHash).toSorted().join('');
  return {
    ...withoutReservedKeys({ ...backend.settings.tags, ...groupTags }),
    ...targetGroupTags(scope, backend),
    ...(backend.portName && { [PORT_NAME]: backend.portName }),
    ...(hashes && { [GROUP_KEYS]: hashes }),
    ...(rolloutsId && { [ROLLOUTS_ID]: rolloutsId }),
    ...(isOverdue && { [OVERDUE]: 'true' }),
  };
}

export const isMarkedOverdue = ({ tags }: LiveTargetGroup): boolean => OVERDUE in tags;

/** The keys of the tags that Braid set and that are not desired. Tags that others have added stay. */
export function surplusTags(desired: Tags, live: Tags): string[] {
  const hashes = new Set(live[GROUP_KEYS]?.match(new RegExp(`.{${HASH_LENGTH}}`, 'g')));
  const wasSet = (key: string) => [PORT_NAME, GROUP_KEYS, OVERDUE].includes(key) || hashes.has(keyHash(key));
  return Object.keys(live).filter((key) => !Object.hasOwn(desired, key) && wasSet(key));
}

/** Rebuilds enough of a backend to follow its endpoints when no route names it. Its node labels are not known. */
export function backendFromTags({ tags, targetType, port: nodePort }: LiveTargetGroup): Backend | undefined {
  const [key, namespace, service, port] = /^([^/]+)\/([^:]+):(.+)$/.exec(tags[SERVICE_TAG] ?? '') ?? [];
  if (!key || !namespace || !service || !port) return undefined;
  const settings = { ...DEFAULT_BACKEND_SETTINGS, targetType };
  return { key, namespace, service, port, portName: tags[PORT_NAME] ?? '', targetPort: port, nodePort, settings };
}

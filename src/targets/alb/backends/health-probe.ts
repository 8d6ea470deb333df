// AWS checks the targets of a target group only while some rule forwards to it. So a route that must not be served before
// it is healthy gets a health probe: a rule with the same target groups, which no request can match.
import type { DraftRoute } from '../../../core/profile.ts';
import { digest } from '../../../routing/digest.ts';
import { type Match, matchKey } from '../../../routing/match.ts';

export const HEALTH_PROBE_PATH = '/braid-health-probe/';
/** This address is set aside for documentation (RFC 5737), so no client can connect from it. */
const NO_CLIENT = '192.0.2.0/32';

/**
 * Routes with the same host and backends get the same probe. `port` is that of a listener on which the route forwards.
 * Returns undefined if the route has no backend to check.
 */
export function healthProbeOf(route: DraftRoute, port: number | undefined): DraftRoute | undefined {
  const { action, namespace, name, field } = route;
  const to = action.kind === 'forward' ? action.to.filter(({ weight }) => weight > 0) : [];
  if (to.length === 0 || port === undefined) return undefined;
  const backendKeys = to.map(({ backend }) => backend.key).toSorted();
  const match: Match = {
    host: route.match.host,
    path: { kind: 'exact', value: HEALTH_PROBE_PATH + digest(backendKeys.join(), 8) },
    conditions: [{ kind: 'source-ip', values: [NO_CLIENT] }],
  };
  return {
    key: `probe ${matchKey(match)}`,
    match,
    ports: [port],
    namespace,
    name,
    field,
    action: { kind: 'forward', to },
    order: 0,
    position: 0,
    isHealthProbe: true,
  };
}

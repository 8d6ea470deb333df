// Gives each backend a target group with the health check, attributes and tags that it asks for.
import type { Backend } from '../../../routing/route.ts';
import { type AwsError, catchRefusal } from '../aws/errors.ts';
import type { Context } from '../context.io.ts';
import type { Tags } from '../ownership-tags.ts';
import type { TargetGroupCache } from './target-group-cache.io.ts';
import { desiredHealthCheck, desiredName, desiredTags, type TagFacts, TRAFFIC_PORT } from './target-group.ts';
import type { TargetSync } from './target-sync.io.ts';
import { type Family, familyOf, healthCheckPortOf, isOnNodes } from './targets.ts';

/** The target group that a backend uses. */
export interface Identity {
  name: string;
  family: Family;
}

export class TargetGroupProvisioner {
  readonly #context: Context;
  readonly #cache: TargetGroupCache;
  readonly #sync: TargetSync;

  constructor(context: Context, cache: TargetGroupCache, sync: TargetSync) {
    this.#context = context;
    this.#cache = cache;
    this.#sync = sync;
  }

  /** Returns a lookup for one reconcile. Each backend keeps its first answer, even if its EndpointSlices change. */
  identities(vpcId: string, dualStack: boolean): (backend: Backend) => Identity {
    const known = new Map<string, Identity>();
    return (backend) => {
      const identity = known.get(backend.key) ?? this.#identify(backend, vpcId, dualStack);
      known.set(backend.key, identity);
      return identity;
    };
  }

  /** Creates and configures the backend's target group. Returns the error if either step is refused. */
  async provide(backend: Backend, identity: Identity, vpcId: string, groupTags: Tags): Promise<AwsError | undefined> {
    const { name } = identity;
    const refusal = this.#cache.get(name) ? undefined : await this.#create(backend, identity, vpcId, groupTags);
    return refusal ?? catchRefusal(this.#configure(name, backend));
  }

  /** Brings the target group's tags up to date, if it exists. Returns the error if AWS refuses them. */
  async updateTags(name: string, backend: Backend, facts: TagFacts): Promise<AwsError | undefined> {
    const live = this.#cache.get(name);
    return live && catchRefusal(this.#cache.setTags(live, desiredTags(this.#context.scope, backend, facts)));
  }

  /** The port to check. While no EndpointSlice gives a named port its number, the target group keeps its last one. */
  healthCheckPort(name: string, backend: Backend): string {
    const { port } = backend.settings.healthCheck;
    const isLookedUp = typeof port === 'string' && port !== backend.portName && !isOnNodes(backend);
    const last = isLookedUp ? this.#cache.get(name)?.healthCheck.HealthCheckPort : undefined;
    const slices = this.#context.slicesOf(backend.namespace, backend.service);
    return String(healthCheckPortOf(backend, slices) ?? last ?? TRAFFIC_PORT);
  }

  /** A Service that has lost its slices keeps the family that it had. */
  #identify(backend: Backend, vpcId: string, dualStack: boolean): Identity {
    const { scope, slicesOf } = this.#context;
    const named = (family: Family) => ({ name: desiredName(scope, vpcId, backend, family), family });
    if (!dualStack) return named('IPv4');
    const liveFamily = this.#cache.has(named('IPv6').name) ? 'IPv6' : 'IPv4';
    return named(familyOf(backend, slicesOf(backend.namespace, backend.service)) ?? liveFamily);
  }

  async #create(backend: Backend, { name, family }: Identity, vpcId: string, groupTags: Tags) {
    // CreateTargetGroup would succeed, and return the target group that is somebody else's.
    if (this.#cache.has(name)) return { code: '', message: `target group ${name} exists without this install's tags` };
    const healthCheck = desiredHealthCheck(backend, this.healthCheckPort(name, backend));
    const tags = desiredTags(this.#context.scope, backend, { groupTags });
    const refusal = await catchRefusal(this.#cache.create(name, { vpcId, backend, family, healthCheck, tags }));
    const live = this.#cache.get(name);
    if (live) this.#sync.track(live, backend, { isNew: true });
    return refusal;
  }

  async #configure(name: string, backend: Backend): Promise<void> {
    const cache = this.#cache;
    const live = cache.get(name);
    const { attributes } = backend.settings;
    if (!live) return;
    await cache.setHealthCheck(live, desiredHealthCheck(backend, this.healthCheckPort(name, backend)));
    if (Object.keys(attributes).length === 0) return;
    // Attributes are set before any rule names a target group, so only an unattached one can have lost them to a crash.
    if (!live.attached && cache.hasDesiredAttributes(live) === undefined) await cache.readAttributes(live, attributes);
    if (cache.hasDesiredAttributes(live) === false) await cache.setAttributes(live, attributes);
  }
}

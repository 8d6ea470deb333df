// Reads and writes one group's target groups, and remembers them as they were last read or written.
import type { Backend } from '../../../routing/route.ts';
import { tryDelete, required } from '../aws/errors.ts';
import type { ReadLane } from '../aws/client.io.ts';
import { fromTags, toTags, withTags, writeTags } from '../aws/tags.io.ts';
import type { Context } from '../context.io.ts';
import { type HealthCheck, type LiveTargetGroup, hasHealthCheck, surplusTags } from './target-group.ts';
import type { Family } from './targets.ts';
import { type Tags, changedTags, isOurs } from '../ownership-tags.ts';
import { fromTargetGroup } from './target-group-lister.io.ts';

interface NewTargetGroup {
  vpcId: string;
  backend: Backend;
  family: Family;
  healthCheck: HealthCheck;
  tags: Tags;
}

/** Holds every target group whose name has the group's prefix, including any that lacks this install's tags. */
export class TargetGroupCache {
  readonly #context: Context;
  #live = new Map<string, LiveTargetGroup>();
  /** By ARN. A target group is absent until its attributes have been read or written. */
  readonly #hasDesiredAttributes = new Map<string, boolean>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Whether a target group of this name exists, whoever holds it. */
  has(name: string): boolean {
    return this.#live.has(name);
  }

  names(): string[] {
    return [...this.#live.keys()];
  }

  /** Returns the target group only if this install is its one holder. */
  get(name: string): LiveTargetGroup | undefined {
    const live = this.#live.get(name);
    return live && isOurs(this.#context.scope, live.tags) ? live : undefined;
  }

  /** Lists the target groups again. With `rememberTags`, only the tags of new ones are read. */
  async read({ rememberTags, shareList }: { rememberTags: boolean; shareList: boolean }): Promise<void> {
    const { account } = this.#context;
    const listed = await account.targetGroups.list(this.#context, { share: shareList });
    const known = new Map(Array.from(rememberTags ? this.#live.values() : [], (live) => [live.arn, live]));
    const unknown: LiveTargetGroup[] = [];
    for (const live of listed) {
      const last = known.get(live.arn);
      // Keeping the ARN string that other objects already share saves memory.
      if (last) Object.assign(live, { arn: last.arn, tags: last.tags });
      else unknown.push(live);
    }
    await this.#readTags(unknown);
    this.#live = new Map(listed.map((live) => [live.name, live]));
  }

  async readTags(names: string[]): Promise<void> {
    await this.#readTags(names.flatMap((name) => this.#live.get(name) ?? []));
  }

  async #readTags(groups: LiveTargetGroup[]): Promise<void> {
    for (const { item, tags } of await withTags(this.#context.aws, groups, ({ arn }) => arn)) item.tags = tags;
  }

  /** Undefined until the attributes have been read or written. */
  hasDesiredAttributes({ arn }: LiveTargetGroup): boolean | undefined {
    return this.#hasDesiredAttributes.get(arn);
  }

  async readAttributes({ arn }: LiveTargetGroup, desired: Tags, lane?: ReadLane): Promise<void> {
    const { Attributes } = await this.#context.aws.read(
      ({ elb }) => elb.describeTargetGroupAttributes({ TargetGroupArn: arn }),
      lane,
    );
    this.#hasDesiredAttributes.set(arn, Object.keys(changedTags(desired, fromTags(Attributes))).length === 0);
  }

  async create(name: string, { vpcId, backend, family, healthCheck, tags }: NewTargetGroup): Promise<void> {
    const { targetType, protocol, protocolVersion } = backend.settings;
    const port = targetType === 'instance' ? backend.nodePort : backend.targetPort;
    const details = { targetGroup: name, backend: backend.key };
    const { TargetGroups } = await this.#context.aws.write('CreateTargetGroup', details, ({ elb }) =>
      elb.createTargetGroup({
        Name: name,
        VpcId: vpcId,
        TargetType: targetType,
        IpAddressType: family === 'IPv6' ? 'ipv6' : 'ipv4',
        Protocol: protocol,
        ProtocolVersion: protocolVersion,
        // AWS requires a port here, although each target is registered with its own.
        Port: typeof port === 'number' ? port : 80,
        ...healthCheck,
        Tags: toTags(tags),
      }),
    );
    const live = fromTargetGroup(required(TargetGroups?.[0], 'the target group'), tags);
    this.#live.set(name, live);
    this.#hasDesiredAttributes.set(live.arn, false);
  }

  async setAttributes({ name, arn }: LiveTargetGroup, attributes: Tags): Promise<void> {
    await this.#context.aws.write('ModifyTargetGroupAttributes', { targetGroup: name }, ({ elb }) =>
      elb.modifyTargetGroupAttributes({ TargetGroupArn: arn, Attributes: toTags(attributes) }),
    );
    this.#hasDesiredAttributes.set(arn, true);
  }

  async setHealthCheck(live: LiveTargetGroup, healthCheck: HealthCheck): Promise<void> {
    if (hasHealthCheck(healthCheck, live.healthCheck)) return;
    await this.#context.aws.write('ModifyTargetGroup', { targetGroup: live.name }, ({ elb }) =>
      elb.modifyTargetGroup({ TargetGroupArn: live.arn, ...healthCheck }),
    );
    live.healthCheck = healthCheck;
  }

  async setTags(live: LiveTargetGroup, tags: Tags): Promise<void> {
    const change = { add: changedTags(tags, live.tags), remove: surplusTags(tags, live.tags) };
    await writeTags(this.#context.aws, live, change, { targetGroup: live.name });
  }

  /** Deletes this install's target groups, except those to keep. Returns false if AWS still counts one as in use. */
  async prune(keep: (name: string) => boolean): Promise<boolean> {
    let done = true;
    for (const name of this.names()) {
      const arn = this.get(name)?.arn;
      if (!arn || keep(name)) continue;
      const write = this.#context.aws.write('DeleteTargetGroup', { targetGroup: name }, ({ elb }) =>
        elb.deleteTargetGroup({ TargetGroupArn: arn }),
      );
      if (await tryDelete(write)) {
        this.#live.delete(name);
        this.#hasDesiredAttributes.delete(arn);
      } else done = false;
    }
    return done;
  }
}

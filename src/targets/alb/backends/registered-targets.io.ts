// Registers and deregisters the targets of one target group, and remembers which are registered.
import { isDeepStrictEqual } from 'node:util';
import { chunks } from '../aws/batches.ts';
import type { ReadLane } from '../aws/client.io.ts';
import { type AwsError, codeOf, describeError, isRefusal, toAwsError } from '../aws/errors.ts';
import type { Context } from '../context.io.ts';
import type { LiveTargetGroup } from './target-group.ts';
import type { TargetHealthCache } from './target-health.io.ts';
import { isDraining, type TargetStates } from './target-health.ts';

const TARGETS_PER_CALL = 200;
/** For one target group in one sync. It is enough to find a bad address in a full batch, and no flood if all are bad. */
const MAX_REFUSED_CALLS = 16;

const targetId = (key: string): string => key.slice(0, key.lastIndexOf(':'));
const targetPort = (key: string): number => Number(key.slice(key.lastIndexOf(':') + 1));

const NONE: readonly string[] = [];

interface Bounds {
  /** Adds no target, and removes only by id, since the desired port is not known. */
  shrinkOnly: boolean;
  /** If false, no target is added. */
  grow?: boolean;
  /** When more targets are desired than this, those that are already registered come first. */
  maxTargets?: number;
}

/**
 * Targets are named `id:port`, and are kept in arrays because a Set of thousands takes too much memory. The caller must
 * run only one `align` at a time.
 */
export class RegisteredTargets {
  readonly #context: Context;
  readonly #health: TargetHealthCache;
  readonly #name: string;
  /** The VPC of a target group of addresses. */
  readonly #vpcId: string | undefined;
  /** The registered targets whose availability zone is `all`. They are deregistered as they were registered. */
  #outsideVpc = NONE;
  readonly arn: string;
  /** Undefined when the targets must be read. */
  #registered: readonly string[] | undefined;
  /** Targets to deregister even if a read does not show them. The read may be stale, and a departed address must go. */
  #maybeRegistered = NONE;
  /** The targets that AWS calls invalid, each with the error. They are tried again after the next `check`. */
  #invalid: Map<string, AwsError> | undefined;
  /** Goes up when `align` starts and when it ends, so it is odd while a write may be under way. */
  #writeCounter = 0;
  /** The last error, if registration was abandoned after too many refusals for a reason other than room. */
  #abandonedAfter: AwsError | undefined;
  /** Whether AWS answered the last `align` with TooManyTargets. */
  lackedRoom = false;

  constructor(context: Context, health: TargetHealthCache, live: LiveTargetGroup, { isEmpty }: { isEmpty: boolean }) {
    const { name, arn, vpcId, targetType } = live;
    this.#context = context;
    this.#health = health;
    this.#name = name;
    this.arn = arn;
    this.#vpcId = targetType === 'ip' ? vpcId : undefined;
    this.#registered = isEmpty ? NONE : undefined;
  }

  get known(): boolean {
    return this.#registered !== undefined;
  }

  /** How many targets are registered, as far as is known. */
  get count(): number {
    return this.#registered?.length ?? 0;
  }

  /** The error, if AWS refuses a target for a reason other than room. */
  get refusal(): AwsError | undefined {
    return this.#abandonedAfter ?? this.#invalid?.values().next().value;
  }

  /** How many of these AWS has not called invalid. */
  countValid(keys: readonly string[]): number {
    return this.#invalid ? keys.filter((key) => !this.#invalid?.has(key)).length : keys.length;
  }

  /** Reads the registered targets without blocking writes. Returns false, and drops the answer, if a write overlapped. */
  async check(lane?: ReadLane): Promise<boolean> {
    const writeCounter = this.#writeCounter;
    const states = await this.#health.readUncached(this.#name, this.arn, lane);
    if (writeCounter !== this.#writeCounter || writeCounter % 2 === 1) return false;
    this.#remember(states);
    this.#invalid = undefined;
    return true;
  }

  /** Registers the desired targets, as far as the bounds and AWS allow, and deregisters the rest. */
  async align(desired: readonly string[], { shrinkOnly, grow = true, maxTargets = Infinity }: Bounds): Promise<void> {
    this.#writeCounter++;
    try {
      const before =
        this.#registered ?? this.#remember(await this.#health.readUncached(this.#name, this.arn, 'change'));
      const desiredIds = shrinkOnly && new Set(desired.map(targetId));
      const registered = new Set(before);
      const eligible = desiredIds ? before.filter((key) => desiredIds.has(targetId(key))) : desired;
      this.#forgetInvalidExcept(eligible);
      const kept = eligible.filter((key) => registered.has(key));
      const added = grow ? eligible.filter((key) => !registered.has(key) && !this.#invalid?.has(key)) : [];
      await this.#write(registered, new Set([...kept, ...added].slice(0, maxTargets)));
      const isAsDesired = registered.size === desired.length && desired.every((key) => registered.has(key));
      this.#registered = isAsDesired ? desired : [...registered];
    } catch (error) {
      this.#registered = undefined;
      throw error;
    } finally {
      this.#writeCounter++;
    }
  }

  /** Until the VPC's ranges have been read, only the pods of a cluster that is known to be in another VPC count as outside. */
  #isOutsideVpc(key: string): boolean {
    const { account, role } = this.#context;
    if (this.#vpcId === undefined) return false;
    return (
      account.vpcRanges.isOutside(this.#vpcId, targetId(key)) ?? (role?.clusterVpcId ?? this.#vpcId) !== this.#vpcId
    );
  }

  #targets(keys: string[]) {
    const known = new Set(this.#outsideVpc);
    return keys.map((key) => ({
      Id: targetId(key),
      Port: targetPort(key),
      AvailabilityZone: known.has(key) || this.#isOutsideVpc(key) ? 'all' : undefined,
    }));
  }

  /** After a refusal, reads the VPC's ranges. Returns true if those show that the call had a wrong availability zone. */
  async #hadWrongZone(batch: string[], sent: object): Promise<boolean> {
    const { account, aws, now, signal, log } = this.#context;
    if (this.#vpcId === undefined) return false;
    // Targets must go on following their endpoints while EC2 is down.
    await account.vpcRanges.refresh(aws, this.#vpcId, now()).catch((error: unknown) => {
      signal.throwIfAborted();
      log.warn({ error: describeError(error) }, "cannot read the VPC's ranges");
    });
    return !isDeepStrictEqual(sent, this.#targets(batch));
  }

  #remember(states: TargetStates): readonly string[] {
    if (this.#registered) this.#maybeRegistered = [...new Set(this.#maybeRegistered.concat(this.#registered))];
    this.#outsideVpc = [...states].flatMap(([key, { zone }]) => (zone === 'all' ? key : []));
    // A draining target has been deregistered already, and must be registered again if it comes back.
    this.#registered = [...states].flatMap(([key, { state }]) => (isDraining(state) ? [] : key));
    return this.#registered;
  }

  #forgetInvalidExcept(keys: readonly string[]): void {
    if (!this.#invalid) return;
    const desired = new Set(keys);
    for (const key of this.#invalid.keys()) if (!desired.has(key)) this.#invalid.delete(key);
  }

  async #write(registered: Set<string>, desired: ReadonlySet<string>): Promise<void> {
    const missing = () => [...desired].filter((key) => !registered.has(key) && !this.#invalid?.has(key));
    const surplus = [...new Set([...registered, ...this.#maybeRegistered])].filter((key) => !desired.has(key));

    await this.#register(registered, missing());
    // Deregister even after a refusal, because an address that has left the Service may be given to somebody else's pod.
    for (const batch of chunks(surplus, TARGETS_PER_CALL)) {
      await this.#context.aws.write(
        'DeregisterTargets',
        { targetGroup: this.#name, targets: batch.length },
        ({ elb }) => elb.deregisterTargets({ TargetGroupArn: this.arn, Targets: this.#targets(batch) }),
      );
      for (const key of batch) registered.delete(key);
    }
    this.#maybeRegistered = NONE;
    if (this.#abandonedAfter && surplus.length > 0) await this.#register(registered, missing());
  }

  /** AWS refuses a call whole, so a refused call is halved until the bad address, or the end of the room, is found. */
  async #register(registered: Set<string>, keys: string[]): Promise<void> {
    const batches = chunks(keys, TARGETS_PER_CALL);
    let refused = 0;
    this.lackedRoom = false;
    this.#abandonedAfter = undefined;
    for (let batch = batches.shift(); batch; batch = batches.shift()) {
      const Targets = this.#targets(batch);
      try {
        await this.#context.aws.write(
          'RegisterTargets',
          { targetGroup: this.#name, targets: batch.length },
          ({ elb }) => elb.registerTargets({ TargetGroupArn: this.arn, Targets }),
        );
        for (const key of batch) registered.add(key);
      } catch (error) {
        if (!isRefusal(error)) throw error;
        const halves = batch.length > 1 ? chunks(batch, Math.ceil(batch.length / 2)) : [];
        if (codeOf(error) === 'TooManyTargets') {
          // The room ends within this batch, so no later batch can fit.
          batches.splice(0, batches.length, ...halves);
          this.lackedRoom = true;
        } else if (++refused > MAX_REFUSED_CALLS) {
          this.#abandonedAfter = toAwsError(error);
          return;
        } else if (await this.#hadWrongZone(batch, Targets)) batches.push(batch);
        else if (halves.length > 0) batches.push(...halves);
        else (this.#invalid ??= new Map()).set(batch.join(), toAwsError(error));
      }
    }
  }
}

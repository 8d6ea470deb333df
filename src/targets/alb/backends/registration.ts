import { chunks } from '../aws/batches.ts';
import { codeOf, explain, isRefusal, required } from '../aws/errors.ts';
import type { Gateway, ReadLane } from '../aws/gateway.ts';
import { targetKey } from '../model/backends/targets.ts';

const TARGETS_PER_CALL = 200;
/** For one target group in one pass: enough to find a bad address in a full call, and no flood if all are bad. */
const MAX_REFUSED_CALLS = 16;

const idOf = (key: string): string => key.slice(0, key.lastIndexOf(':'));
const portOf = (key: string): number => Number(key.slice(key.lastIndexOf(':') + 1));

/** By `id:port`. */
export type TargetStates = Map<string, { state: string; reason?: string }>;

export async function readTargets(aws: Gateway, arn: string, lane?: ReadLane): Promise<TargetStates> {
  const answer = await aws.read(({ elb }) => elb.describeTargetHealth({ TargetGroupArn: arn }), lane);
  return new Map(
    (answer.TargetHealthDescriptions ?? []).map(({ Target, TargetHealth }) => [
      targetKey({ id: required(Target?.Id, "a target's id"), port: required(Target?.Port, "a target's port") }),
      { state: TargetHealth?.State ?? '', reason: TargetHealth?.Reason },
    ]),
  );
}

const NONE: readonly string[] = [];

/** The targets (`id:port`) that one target group has. One `align` at a time. There are thousands, so it keeps no Set. */
export class Registration {
  readonly #aws: Gateway;
  readonly #name: string;
  readonly #zone: 'all' | undefined;
  readonly arn: string;
  /** Absent when it must be read. */
  #registered: readonly string[] | undefined;
  /** Perhaps registered, whatever a read says: it may be stale, and a departed address must not stay. */
  #doubtful = NONE;
  /** Those that AWS calls invalid, with its words. They are tried again after the next check. */
  #invalid: Map<string, string> | undefined;
  /** Odd while `align` runs. */
  #epoch = 0;

  /** `outside`: the targets are addresses outside the target group's VPC, so AWS cannot tell their zone. */
  constructor(aws: Gateway, name: string, arn: string, { empty, outside }: { empty: boolean; outside?: boolean }) {
    this.#zone = outside ? 'all' : undefined;
    this.#aws = aws;
    this.#name = name;
    this.arn = arn;
    this.#registered = empty ? NONE : undefined;
  }

  get known(): boolean {
    return this.#registered !== undefined;
  }

  /** Reads what is there, holding nothing up. False if a write overtook the answer, which is then dropped. */
  async check(lane?: ReadLane): Promise<boolean> {
    const epoch = this.#epoch;
    const states = await readTargets(this.#aws, this.arn, lane);
    if (epoch !== this.#epoch || epoch % 2 === 1) return false;
    this.#adopt(states);
    this.#invalid = undefined;
    return true;
  }

  /** Resolves to AWS's words, if it refuses a target. `shrinkOnly` adds none, and removes only by id. */
  async align(wanted: readonly string[], { shrinkOnly }: { shrinkOnly: boolean }): Promise<string | undefined> {
    this.#epoch++;
    try {
      const had = this.#registered ?? this.#adopt(await readTargets(this.#aws, this.arn, 'change'));
      const ids = shrinkOnly && new Set(wanted.map(idOf));
      const registered = new Set(had);
      const refusal = await this.#write(registered, new Set(ids ? had.filter((key) => ids.has(idOf(key))) : wanted));
      const isAsWanted = registered.size === wanted.length && wanted.every((key) => registered.has(key));
      this.#registered = isAsWanted ? wanted : [...registered];
      return refusal;
    } catch (error) {
      this.#registered = undefined;
      throw error;
    } finally {
      this.#epoch++;
    }
  }

  #targets(keys: string[]) {
    return keys.map((key) => ({ Id: idOf(key), Port: portOf(key), AvailabilityZone: this.#zone }));
  }

  #adopt(states: TargetStates): readonly string[] {
    if (this.#registered) this.#doubtful = [...new Set(this.#doubtful.concat(this.#registered))];
    // A draining target has been deregistered already, and must be registered again if it comes back.
    this.#registered = [...states].flatMap(([key, { state }]) => (state.endsWith('draining') ? [] : key));
    return this.#registered;
  }

  async #write(registered: Set<string>, wanted: ReadonlySet<string>): Promise<string | undefined> {
    for (const key of this.#invalid?.keys() ?? []) if (!wanted.has(key)) this.#invalid?.delete(key);
    const missing = () => [...wanted].filter((key) => !registered.has(key) && !this.#invalid?.has(key));
    const surplus = [...new Set([...registered, ...this.#doubtful])].filter((key) => !wanted.has(key));

    let refusal = await this.#register(registered, missing());
    // Also after a refusal: an address that has left the Service may be given to somebody else's pod.
    for (const batch of chunks(surplus, TARGETS_PER_CALL)) {
      await this.#aws.write('DeregisterTargets', { targetGroup: this.#name, targets: batch.length }, ({ elb }) =>
        elb.deregisterTargets({ TargetGroupArn: this.arn, Targets: this.#targets(batch) }),
      );
      for (const key of batch) registered.delete(key);
    }
    this.#doubtful = NONE;
    if (refusal && surplus.length > 0) refusal = await this.#register(registered, missing());
    return refusal ?? this.#invalid?.values().next().value;
  }

  /** One bad address fails its whole call, so such a call is halved until the address is found. */
  async #register(registered: Set<string>, keys: string[]): Promise<string | undefined> {
    const batches = chunks(keys, TARGETS_PER_CALL);
    let refused = 0;
    for (const batch of batches) {
      try {
        await this.#aws.write('RegisterTargets', { targetGroup: this.#name, targets: batch.length }, ({ elb }) =>
          elb.registerTargets({ TargetGroupArn: this.arn, Targets: this.#targets(batch) }),
        );
        for (const key of batch) registered.add(key);
      } catch (error) {
        if (!isRefusal(error)) throw error;
        if (codeOf(error).startsWith('TooMany') || ++refused > MAX_REFUSED_CALLS) return explain(error);
        if (batch.length > 1) batches.push(...chunks(batch, Math.ceil(batch.length / 2)));
        else (this.#invalid ??= new Map()).set(batch.join(), explain(error));
      }
    }
    return undefined;
  }
}

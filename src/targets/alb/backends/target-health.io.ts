// Reads target health from AWS, and caches it for everything that decides by it: traffic shifts, the members of a
// shared ALB, the wait before a fragment gets its address, readiness gates, and Global Accelerator's warnings.
import type { AwsClient, ReadLane } from '../aws/client.io.ts';
import { required } from '../aws/errors.ts';
import { type HealthReading, summarize, type TargetStates } from './target-health.ts';
import { targetKey } from './targets.ts';

export async function describeTargetHealth(aws: AwsClient, arn: string, lane?: ReadLane): Promise<TargetStates> {
  const answer = await aws.read(({ elb }) => elb.describeTargetHealth({ TargetGroupArn: arn }), lane);
  return new Map(
    (answer.TargetHealthDescriptions ?? []).map(({ Target, TargetHealth }) => [
      targetKey({ id: required(Target?.Id, "a target's id"), port: required(Target?.Port, "a target's port") }),
      { state: TargetHealth?.State ?? '', reason: TargetHealth?.Reason, zone: Target?.AvailabilityZone },
    ]),
  );
}

/**
 * The health of one ALB's target groups, by name. Callers that ask at the same time share one call. Only a summary of
 * each answer is kept, because an ALB can have thousands of targets.
 */
export class TargetHealthCache {
  readonly #aws: AwsClient;
  readonly #now: () => number;
  readonly #arnOf: (name: string) => string | undefined;
  readonly #readings = new Map<string, HealthReading>();
  readonly #inFlight = new Map<string, Promise<TargetStates>>();
  /** Called with each answer of `readUncached`. */
  onAnswer: (name: string, reading: HealthReading) => void = () => {};

  constructor({ aws, now }: { aws: AwsClient; now: () => number }, arnOf: (name: string) => string | undefined) {
    this.#aws = aws;
    this.#now = now;
    this.#arnOf = arnOf;
  }

  /** Returns the last reading, whatever its age, and makes no call. */
  latest(name: string): HealthReading | undefined {
    return this.#readings.get(name);
  }

  /** Returns the last reading if it is younger than `maxAgeMs`, and otherwise asks AWS. */
  async get(name: string, maxAgeMs: number): Promise<HealthReading> {
    const latest = this.latest(name);
    if (latest && this.#now() - latest.at < maxAgeMs) return latest;
    return summarize(await this.read(name), this.#now());
  }

  /** Asks AWS for the state of each target. A target group that does not exist has none. */
  read(name: string): Promise<TargetStates> {
    const states = this.#inFlight.get(name) ?? this.#describe(name).finally(() => this.#inFlight.delete(name));
    this.#inFlight.set(name, states);
    return states;
  }

  /**
   * Asks AWS which targets are registered, with a call of its own, and keeps no reading. The caller is about to change
   * the targets: a call already in flight may predate its last write, and the answer says nothing of the next targets.
   */
  async readUncached(name: string, arn: string, lane?: ReadLane): Promise<TargetStates> {
    const states = await describeTargetHealth(this.#aws, arn, lane);
    this.onAnswer(name, summarize(states, this.#now()));
    return states;
  }

  /** Forgets the readings of all other target groups. */
  keepOnly(keep: (name: string) => boolean): void {
    for (const name of this.#readings.keys()) if (!keep(name)) this.#readings.delete(name);
  }

  async #describe(name: string): Promise<TargetStates> {
    const arn = this.#arnOf(name);
    if (!arn) return new Map();
    const states = await describeTargetHealth(this.#aws, arn, 'change');
    this.#readings.set(name, summarize(states, this.#now()));
    return states;
  }
}

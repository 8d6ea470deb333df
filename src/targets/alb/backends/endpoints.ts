import PQueue from 'p-queue';
import type { Node } from '../../../policy/objects.ts';
import type { Backend } from '../../../routing/route.ts';
import { explain } from '../aws/errors.ts';
import type { ReadLane } from '../aws/gateway.ts';
import type { Context } from '../context.ts';
import type { LiveTargetGroup } from '../model/backends/target-group.ts';
import {
  type AwaitsGate,
  type Family,
  type WantedTarget,
  isOnNodes,
  targetKey,
  targetsOf,
} from '../model/backends/targets.ts';
import { Registration } from './registration.ts';

interface Tracked {
  backend: Backend;
  family: Family;
  /** Its node labels are not known, so no node may be added. */
  shrinkOnly: boolean;
  registration: Registration;
  targets: WantedTarget[];
  /** Another list only when its members change. */
  keys: readonly string[];
  /** The `keys` that there is nothing more to do for. */
  aligned?: readonly string[];
  /** What `targets` was worked out from. The caches replace an object when it changes, so identity tells. */
  inputs: object[];
  /** The pods that are not ready, and whether each waited on the gate. That changes while the slices do not. */
  gated: [string, boolean][];
  refusal?: string;
}

/** Keeps the targets of one group's target groups in step with EndpointSlices and nodes. It never reads a rule. */
export class Endpoints {
  readonly #context: Context;
  readonly #awaitsGate: AwaitsGate;
  readonly #tracked = new Map<string, Tracked>();
  /** An apply and an endpoint change may come at once. They take turns, a target group at a time. */
  readonly #turns = new PQueue({ concurrency: 1 });
  #nodes: Node[] | undefined;
  /** Why the nodes could not be listed. Instance targets then stay as they are. */
  nodesFailure: string | undefined;

  constructor(context: Context, awaitsGate: AwaitsGate = () => false) {
    this.#context = context;
    this.#awaitsGate = awaitsGate;
  }

  /** `empty`: it has just been created. `recalled`: the backend was read from its tags. */
  track(live: LiveTargetGroup, backend: Backend, { empty = false, recalled = false } = {}): void {
    const { name, arn, family, attached, targetType, vpcId } = live;
    const shrinkOnly = recalled && targetType === 'instance';
    const known = this.#tracked.get(name);
    if (known?.registration.arn === arn) {
      if (!recalled) Object.assign(known, { backend, shrinkOnly }, known.shrinkOnly && { aligned: undefined });
      return;
    }
    const outside = targetType === 'ip' && (this.#context.role?.clusterVpcId ?? vpcId) !== vpcId;
    const registration = new Registration(this.#context.aws, name, arn, { empty: empty && !attached, outside });
    const tracked: Tracked = {
      backend,
      family,
      shrinkOnly,
      registration,
      targets: [],
      keys: [],
      inputs: [],
      gated: [],
    };
    this.#tracked.set(name, tracked);
    this.#refresh(tracked);
    // One that is serving already can wait for its check, unless its endpoints change first.
    if (attached) tracked.aligned = tracked.keys;
  }

  /** Once it resolves, no write to any other target group is under way. */
  async keepOnly(keep: (name: string) => boolean): Promise<void> {
    await this.#turns.add(() => {
      for (const name of this.#tracked.keys()) if (!keep(name)) this.#tracked.delete(name);
    });
  }

  /** As of the last sync. */
  get tracked(): ReadonlyMap<string, Readonly<Pick<Tracked, 'backend' | 'family' | 'targets' | 'refusal'>>> {
    return this.#tracked;
  }

  /** Works out again the targets of those whose slices, nodes or gates have changed. */
  refresh(): void {
    for (const tracked of this.#tracked.values()) this.#refresh(tracked);
  }

  async readNodes(): Promise<void> {
    try {
      this.#nodes = await this.#context.nodes();
      this.nodesFailure = undefined;
    } catch (error) {
      this.#context.signal.throwIfAborted();
      this.nodesFailure = explain(error);
    }
  }

  unread(): string[] {
    return [...this.#tracked].flatMap(([name, { registration }]) => (registration.known ? [] : name));
  }

  /** Reads one target group's targets, for the next sync to put right. */
  async check(name: string, lane?: ReadLane): Promise<void> {
    const tracked = this.#tracked.get(name);
    if (tracked && (await tracked.registration.check(lane))) tracked.aligned = undefined;
  }

  /** One target group's failure is thrown only when the rest have had their turn. `retry`: also what AWS refused. */
  async sync({ retry = false } = {}): Promise<void> {
    if ([...this.#tracked.values()].some(({ backend }) => isOnNodes(backend))) await this.readNodes();
    this.refresh();
    const failures: unknown[] = [];
    for (const [name, tracked] of this.#tracked) {
      if (retry && tracked.refusal) tracked.aligned = undefined;
      if (tracked.aligned !== tracked.keys) await this.align(name).catch((error: unknown) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }

  async align(name: string): Promise<void> {
    await this.#turns.add(async () => {
      const tracked = this.#tracked.get(name);
      if (!tracked || (isOnNodes(tracked.backend) && !this.#nodes)) return;
      this.#refresh(tracked);
      const { keys, aligned, registration } = tracked;
      if (aligned === keys) return;
      tracked.refusal = await registration.align(keys, tracked);
      tracked.aligned = keys;
    });
  }

  #refresh(tracked: Tracked): void {
    const { backend, family } = tracked;
    const slices = isOnNodes(tracked.backend) ? [] : this.#context.slicesOf(backend.namespace, backend.service);
    const nodes = (isOnNodes(tracked.backend) && this.#nodes) || [];
    const inputs = ([backend] as object[]).concat(slices, nodes);
    const unchanged =
      inputs.length === tracked.inputs.length &&
      inputs.every((input, index) => input === tracked.inputs[index]) &&
      tracked.gated.every(([pod, waited]) => this.#awaitsGate(backend.namespace, pod) === waited);
    if (unchanged) return;

    const gated = new Map<string, boolean>();
    const awaitsGate: AwaitsGate = (namespace, pod) => {
      const waits = this.#awaitsGate(namespace, pod);
      gated.set(pod, waits);
      return waits;
    };
    const targets = targetsOf(backend, { slices, nodes, awaitsGate, family });
    const [keys, before] = [targets.map(targetKey), new Set(tracked.keys)];
    if (keys.length !== before.size || keys.some((key) => !before.has(key))) tracked.keys = keys;
    // A copy has no room to grow, and these are kept.
    Object.assign(tracked, { inputs, gated: [...gated], targets: targets.slice() });
  }
}

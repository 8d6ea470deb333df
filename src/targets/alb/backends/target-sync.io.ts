// Keeps the targets of one group's target groups in step with EndpointSlices and nodes. It never reads a rule.
import PQueue from 'p-queue';
import type { Node } from '../../../kube/objects.ts';
import type { Backend } from '../../../routing/route.ts';
import type { ReadLane } from '../aws/client.io.ts';
import { describeError } from '../aws/errors.ts';
import type { Context } from '../context.io.ts';
import type { Shortfall } from './problems.ts';
import { RegisteredTargets } from './registered-targets.io.ts';
import type { LiveTargetGroup } from './target-group.ts';
import type { TargetHealthCache } from './target-health.io.ts';
import { type AttachedTargetGroup, isAlbFull, TargetQuota } from './target-quota.io.ts';
import { type AwaitsGate, type DesiredTarget, desiredTargets, type Family, isOnNodes, targetKey } from './targets.ts';

interface Tracked extends AttachedTargetGroup {
  family: Family;
  /** Whether a rule names the target group. Only then do its targets count toward the ALB's quota. */
  attached: boolean;
  /** Keeps the target group empty until it is attached: AWS refused its rule, perhaps because of its targets. */
  fillsLater?: boolean;
  targets: DesiredTarget[];
  /** The `id:port` of each target. The array is replaced only when its members change, so `===` detects a change. */
  keys: readonly string[];
  /** The `keys` of the last finished sync. There is work to do while the two differ. */
  syncedKeys?: readonly string[];
  /** The objects that `targets` was computed from. The caches replace an object when it changes, so `===` is enough. */
  inputs: object[];
  /** The pods that are not ready, and whether each waited on the gate. That changes while the slices do not. */
  gated: [string, boolean][];
}

export class TargetSync {
  readonly #context: Context;
  readonly #health: TargetHealthCache;
  readonly #awaitsGate: AwaitsGate;
  /** Called when the endpoints of an attached target group have changed, and its targets have followed. */
  readonly #onTargetsChanged: (name: string) => void;
  readonly #tracked = new Map<string, Tracked>();
  /** A reconcile and an endpoint change may come at once. They take turns, a target group at a time. */
  readonly #queue = new PQueue({ concurrency: 1 });
  readonly #quota: TargetQuota;
  #nodes: Node[] | undefined;
  /** The ALB's quota of targets, as the group's spec has it. */
  limit = Infinity;
  /** Why the nodes could not be listed. Instance targets then stay as they are. */
  nodesFailure: string | undefined;

  constructor(
    context: Context,
    health: TargetHealthCache,
    awaitsGate: AwaitsGate = () => false,
    onTargetsChanged: (name: string) => void = () => {},
  ) {
    this.#onTargetsChanged = onTargetsChanged;
    this.#context = context;
    this.#health = health;
    this.#awaitsGate = awaitsGate;
    this.#quota = new TargetQuota(context.now);
  }

  /**
   * Starts to follow a target group, or updates its backend. `isNew` says that the target group has just been created,
   * and `isFromTags` that the backend was rebuilt from its tags.
   */
  track(live: LiveTargetGroup, backend: Backend, { isNew = false, isFromTags = false } = {}): void {
    const { name, arn, family, attached, targetType } = live;
    // The tags do not record the backend's node labels, so it is not known which nodes may be added.
    const shrinkOnly = isFromTags && targetType === 'instance';
    const known = this.#tracked.get(name);
    if (known?.registration.arn === arn) {
      if (attached) this.setAttached(name, true);
      if (isFromTags) return;
      if (known.shrinkOnly) known.syncedKeys = undefined;
      known.backend = backend;
      known.shrinkOnly = false;
      return;
    }
    const registration = new RegisteredTargets(this.#context, this.#health, live, { isEmpty: isNew && !attached });
    const tracked: Tracked = {
      name,
      attached,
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
    // A target group that already serves can wait for the drift check, unless its endpoints change first.
    if (attached) tracked.syncedKeys = tracked.keys;
  }

  /** Stops following all other target groups. Once it resolves, no write to one of them is under way. */
  async keepOnly(keep: (name: string) => boolean): Promise<void> {
    await this.#queue.add(() => {
      for (const name of this.#tracked.keys()) if (!keep(name)) this.#tracked.delete(name);
    });
  }

  /** The followed target groups by name, with their desired targets as of the last sync or refresh. */
  get tracked(): ReadonlyMap<string, Readonly<Pick<Tracked, 'backend' | 'family' | 'targets'>>> {
    return this.#tracked;
  }

  /** Whether AWS has run out of room for this ALB's targets. */
  get isFull(): boolean {
    return this.#quota.isFull;
  }

  /** Whether the target group should have no target. That is also true of one that is not followed. */
  isEmpty(name: string): boolean {
    return !this.#tracked.get(name)?.targets.length;
  }

  /** As `isEmpty`, but false while the target group's endpoints are not known. */
  isKnownToBeEmpty(name: string): boolean {
    const tracked = this.#tracked.get(name);
    return tracked?.targets.length === 0 && this.#areTargetsKnown(tracked.backend);
  }

  /** Why the target group is empty, for a message. Undefined if it should have targets. */
  whyEmpty(name: string): string | undefined {
    if (!this.isEmpty(name)) return undefined;
    const backend = this.#tracked.get(name)?.backend;
    return backend && isOnNodes(backend) ? 'no node can take its traffic' : 'it has no ready endpoint';
  }

  shortfallOf(name: string): Shortfall {
    const tracked = this.#tracked.get(name);
    if (!tracked) return {};
    const { registration, keys, attached, shrinkOnly } = tracked;
    const { refusal } = registration;
    const isShort = attached && !shrinkOnly && registration.known && registration.count < registration.countValid(keys);
    if (!isShort || !(this.isFull || registration.lackedRoom)) return { refusal };
    return { refusal, noRoom: this.#quota.waiting.has(name) ? 'waits for its share' : 'has its share' };
  }

  /** Records whether a rule names the target group. Returns true if that gives the next sync work to do. */
  setAttached(name: string, attached: boolean): boolean {
    const tracked = this.#tracked.get(name);
    if (!tracked || tracked.attached === attached) return false;
    tracked.attached = attached;
    tracked.fillsLater = false;
    if (!this.isFull && tracked.registration.count === tracked.keys.length) return false;
    tracked.syncedKeys = undefined;
    return true;
  }

  /** Makes the next sync empty a target group that no rule names. Returns true if it has targets to remove. */
  fillLater(name: string): boolean {
    const tracked = this.#tracked.get(name);
    if (!tracked || tracked.attached || tracked.registration.count === 0) return false;
    tracked.fillsLater = true;
    tracked.syncedKeys = undefined;
    return true;
  }

  /** Recomputes the desired targets wherever slices, nodes or readiness gates have changed. */
  refresh(): void {
    for (const tracked of this.#tracked.values()) this.#refresh(tracked);
  }

  async readNodes(): Promise<void> {
    try {
      this.#nodes = await this.#context.nodes();
      this.nodesFailure = undefined;
    } catch (error) {
      this.#context.signal.throwIfAborted();
      this.nodesFailure = describeError(error);
    }
  }

  /** The target groups whose registered targets are not known. */
  unread(): string[] {
    return [...this.#tracked].flatMap(([name, { registration }]) => (registration.known ? [] : name));
  }

  /** Reads one target group's targets, for the next sync to put right. */
  async check(name: string, lane?: ReadLane): Promise<void> {
    const tracked = this.#tracked.get(name);
    if (tracked && (await tracked.registration.check(lane))) tracked.syncedKeys = undefined;
  }

  /**
   * Registers and deregisters targets wherever they have changed. With `retry`, also tries again what AWS refused. One
   * target group's failure is thrown only when the rest have had their turn.
   */
  async sync({ retry = false } = {}): Promise<void> {
    if ([...this.#tracked.values()].some(({ backend }) => isOnNodes(backend))) await this.readNodes();
    this.refresh();
    const failures: unknown[] = [];
    const all = [...this.#tracked.values()];
    for (const tracked of retry ? all : []) {
      const { refusal, noRoom } = this.shortfallOf(tracked.name);
      if (refusal ?? noRoom) tracked.syncedKeys = undefined;
    }
    const changed = all.filter(({ syncedKeys, keys }) => syncedKeys !== keys);
    // The smallest go first, so that a large one seldom takes room that it must give back.
    for (const { name } of changed.toSorted((a, b) => a.keys.length - b.keys.length))
      await this.align(name).catch((error: unknown) => failures.push(error));
    if (this.isFull && (retry || changed.length > 0))
      failures.push(...(await this.#queue.add(() => this.#rebalance())));
    if (failures.length > 0) throw failures[0];
  }

  /** Syncs one target group. On a full ALB, an attached one is left to `sync`, which shares the room between all. */
  async align(name: string): Promise<void> {
    await this.#queue.add(async () => {
      const tracked = this.#tracked.get(name);
      if (!tracked || !this.#areTargetsKnown(tracked.backend) || (tracked.attached && this.isFull)) return;
      this.#refresh(tracked);
      const { keys, syncedKeys, registration, attached, shrinkOnly } = tracked;
      if (syncedKeys === keys) return;
      // AWS refuses a rule whose target group brings more targets than fit, so near the quota it is filled afterwards.
      const grow = attached || !(this.isFull || this.desiredCount > this.limit);
      await registration.align(keys, { shrinkOnly, grow, maxTargets: tracked.fillsLater ? 0 : Infinity });
      if (attached && syncedKeys && keys.length > 0) this.#onTargetsChanged(name);
      if (attached && isAlbFull(registration)) this.#quota.isFull = true;
      else if (attached === tracked.attached) tracked.syncedKeys = keys;
    });
  }

  /** False for instance targets until the nodes have been listed. */
  #areTargetsKnown(backend: Backend): boolean {
    return !isOnNodes(backend) || this.#nodes !== undefined;
  }

  /** How many targets all the target groups should have together. */
  get desiredCount(): number {
    return [...this.#tracked.values()].reduce((sum, { keys }) => sum + keys.length, 0);
  }

  async #rebalance(): Promise<unknown[]> {
    this.refresh();
    const attached = [...this.#tracked.values()].filter((each) => each.attached && this.#areTargetsKnown(each.backend));
    // The copies keep their keys while the endpoints go on changing.
    const copies = new Map(attached.map((tracked) => [tracked, { ...tracked }]));
    const failures = await this.#quota.rebalance([...copies.values()]);
    for (const [tracked, { keys }] of copies) tracked.syncedKeys = tracked.registration.known ? keys : undefined;
    return failures;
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
    const targets = desiredTargets(backend, { slices, nodes, awaitsGate, family });
    const keys = targets.map(targetKey);
    const before = new Set(tracked.keys);
    if (keys.length !== before.size || keys.some((key) => !before.has(key))) tracked.keys = keys;
    // slice() drops the array's spare capacity, which would otherwise be kept for as long as the targets.
    Object.assign(tracked, { inputs, gated: [...gated], targets: targets.slice() });
  }
}

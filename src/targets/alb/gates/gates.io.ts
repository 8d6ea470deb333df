// Opens a pod's readiness gate once the pod is a healthy target, so that a rollout waits for the load balancer.
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { Logger } from 'pino';
import type { Cluster } from '../../../core/cluster.ts';
import type { Client } from '../../../kube/client.ts';
import { hasStatus, messageOf } from '../../../kube/errors.ts';
import { NamespacedCache } from '../../../kube/namespaced-cache.ts';
import { cacheKeyOf, PODS } from '../../../kube/resources.ts';
import type { TargetStates } from '../backends/target-health.ts';
import { keptPodSchema } from './kept-pod.ts';
import {
  backendSelector,
  conditionOf,
  type GatedBackend,
  gateLabel,
  gateType,
  hasGate,
  isTrue,
  type Pod,
} from './pods.ts';
import { type GateState, judgeGate, NOT_A_TARGET, type PodTarget } from './state.ts';

const TICK_MS = 500;
const WRITES_AT_ONCE = 4;
const FIRST_POLL_MS = 1000;
const MAX_POLL_MS = 10_000;
/**
 * How long a gate waits for a pod with ready containers to appear in a target group. After that, it ignores that group.
 */
const REGISTRATION_WAIT_MS = 60_000;
/**
 * How long a pod stays a target after its gate has opened, since the EndpointSlice takes a while to show it as ready.
 */
const HANDOVER_MS = 120_000;

/** What gates need to know of the load balancers. */
export interface PodTargets {
  /** Returns each pod's targets, by the pod's `namespace/name`. */
  podTargets(): Map<string, PodTarget[]>;
  /** Reads the health of every target in this target's group, by `id:port`. Gives none if AWS does not check them. */
  healthOf(target: PodTarget): Promise<TargetStates>;
}

interface Options {
  client: Client;
  cluster: Cluster;
  instance: string;
  /** The namespaces to watch, or undefined for all. */
  namespaces?: readonly string[];
  log: Logger;
  /** Called when the pods to register for a Service (`namespace/name`) have changed. */
  changed: (service: string) => void;
  now?: () => number;
}

/** A pod whose gate is closed. */
interface WaitingPod {
  pod: Pod;
  /** Since when its containers have been ready. */
  readyAt?: number;
  pollAt: number;
  waitMs: number;
  /** The pod has left the watch: it was deleted, or it lost its label. */
  hasLeftWatch?: true;
}

/** Opens the readiness gates of one instance, for one term as leader. */
export class Gates {
  readonly #options: Options;
  readonly #now: () => number;
  readonly #type: string;
  readonly #pods: NamespacedCache<Pod>;
  readonly #checking = new Set<string>();
  readonly #writes = new PQueue({ concurrency: WRITES_AT_ONCE });
  readonly #waiting = new Map<string, WaitingPod>();
  /** The pods to register although they are not ready, and until when. */
  readonly #unreadyTargets = new Map<string, { pod: Pod; until: number }>();

  constructor(options: Options) {
    const { client, log, instance, namespaces, now = Date.now } = options;
    this.#options = options;
    this.#now = now;
    this.#type = gateType(instance);
    const scope = { labelSelector: gateLabel(instance) };
    this.#pods = new NamespacedCache({
      client,
      log,
      namespaces,
      resource: PODS,
      schema: keptPodSchema(this.#type),
      scope,
    });
    this.#pods.follow((key, pod) => this.#onPodChanged(key, pod));
  }

  /** Whether only its gate keeps the pod from being ready. */
  awaitsGate(namespace: string, name: string): boolean {
    return this.#unreadyTargets.has(cacheKeyOf({ namespace, name }));
  }

  /**
   * Resolves once the gated pods are listed, or after 5 seconds. A new leader waits for this, so as to deregister none.
   */
  async listPods(signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => void this.#pods.stop());
    if (signal.aborted) return;
    await Promise.race([this.#pods.start().catch(() => undefined), sleep(5000, undefined, { ref: false })]);
  }

  /** Checks the closed gates until the signal aborts. While no pod waits, it makes no call. */
  async run(loadBalancers: PodTargets, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      for (const [key, { until }] of this.#unreadyTargets)
        if (until <= this.#now()) this.#setUnreadyTarget(key, undefined);
      this.#tick(loadBalancers, signal);
      await sleep(TICK_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  #onPodChanged(key: string, pod: Pod | undefined): void {
    const known = this.#waiting.get(key);
    if (!pod || pod.metadata.deletionTimestamp || !hasGate(pod, this.#type)) {
      if (known && !pod) Object.assign(known, { hasLeftWatch: true, pollAt: 0 });
      else this.#waiting.delete(key);
      return this.#setUnreadyTarget(key, undefined);
    }
    const ready = isTrue(pod, 'ContainersReady');
    const open = isTrue(pod, this.#type);
    const isSamePod = known && !known.hasLeftWatch && known.pod.metadata.uid === pod.metadata.uid;
    if (open) this.#waiting.delete(key);
    else if (isSamePod && ready === (known.readyAt !== undefined)) known.pod = pod;
    else this.#waiting.set(key, { pod, readyAt: ready ? this.#now() : undefined, pollAt: 0, waitMs: FIRST_POLL_MS });
    const until = open ? Date.parse(conditionOf(pod, this.#type)?.lastTransitionTime ?? '') + HANDOVER_MS : Infinity;
    this.#setUnreadyTarget(key, ready && until > this.#now() ? { pod, until } : undefined);
  }

  #setUnreadyTarget(key: string, entry: { pod: Pod; until: number } | undefined): void {
    const before = this.#unreadyTargets.get(key);
    if (entry) this.#unreadyTargets.set(key, entry);
    else this.#unreadyTargets.delete(key);
    const pod = (entry ?? before)?.pod;
    if (!pod || (entry && before)) return;
    const { namespace, labels } = pod.metadata;
    for (const { service } of backendSelector(this.#options.cluster, namespace)(labels))
      this.#options.changed(`${namespace}/${service}`);
  }

  /**
   * Starts the checks that are due. It awaits none, so that a slow account holds up only the pods that are its targets.
   */
  #tick(loadBalancers: PodTargets, signal: AbortSignal): void {
    const due = [...this.#waiting].filter(([key, { pollAt }]) => pollAt <= this.#now() && !this.#checking.has(key));
    if (due.length === 0) return;
    const targetsByPod = loadBalancers.podTargets();
    const selectors = new Map<string, ReturnType<typeof backendSelector>>();
    const backendsOfPod = ({ metadata: { namespace, labels } }: Pod): GatedBackend[] => {
      const select = selectors.get(namespace) ?? backendSelector(this.#options.cluster, namespace);
      selectors.set(namespace, select);
      return select(labels);
    };
    // One read of a target group answers for all its pods.
    const reads = new Map<string, Promise<TargetStates>>();
    const withState = async (target: PodTarget) => {
      const read = reads.get(target.targetGroup) ?? loadBalancers.healthOf(target);
      reads.set(target.targetGroup, read);
      return { ...target, ...(await read).get(target.target) };
    };

    const check = async (key: string, waiting: WaitingPod) => {
      const { pod, readyAt, hasLeftWatch, waitMs } = waiting;
      // Polls fall on multiples of the interval, so that pods which started at different times still share their reads.
      waiting.pollAt = (Math.floor(this.#now() / waitMs) + 1) * waitMs;
      waiting.waitMs = Math.min(waitMs * 2, MAX_POLL_MS);
      try {
        const backends = hasLeftWatch ? [] : backendsOfPod(pod);
        if (backends.length > 0 && readyAt === undefined) return;
        const states = backends.length > 0 ? await Promise.all((targetsByPod.get(key) ?? []).map(withState)) : [];
        const isWaitingForRegistration = this.#now() - (readyAt ?? 0) < REGISTRATION_WAIT_MS;
        await this.#writes.add(() =>
          this.#write(pod, hasLeftWatch ? NOT_A_TARGET : judgeGate(backends, states, isWaitingForRegistration), signal),
        );
      } catch (error) {
        if (signal.aborted) return;
        // 404 and 422: the pod has gone, or another has its name. 409: it has changed.
        if (!hasStatus(error, 404, 409, 422)) {
          this.#options.log.warn({ pod: key, error: messageOf(error) }, 'cannot check a readiness gate; retrying');
          return;
        }
      }
      if (hasLeftWatch && this.#waiting.get(key) === waiting) this.#waiting.delete(key);
    };
    for (const [key, waiting] of due) {
      this.#checking.add(key);
      void check(key, waiting).finally(() => this.#checking.delete(key));
    }
  }

  async #write(pod: Pod, { open, reason, message }: GateState, signal: AbortSignal): Promise<void> {
    const before = conditionOf(pod, this.#type);
    if (!open && before?.message === message) return;
    const { namespace, name, uid, resourceVersion } = pod.metadata;
    const time = new Date(this.#now()).toISOString();
    const lastTransitionTime = open ? time : (before?.lastTransitionTime ?? time);
    const condition = { type: this.#type, status: open ? 'True' : 'False', reason, message, lastTransitionTime };
    // The resourceVersion keeps a stale cache from closing a gate that has opened.
    const patch = { metadata: open ? { uid } : { resourceVersion }, status: { conditions: [condition] } };
    await this.#options.client.patchByKey(PODS, { namespace, name, subresource: 'status' }, patch, { signal });
    if (open) this.#options.log.info({ namespace, name, reason }, 'opened a readiness gate');
  }
}

import { readTags } from '../aws/tags.ts';
import type { Context, Depth } from '../context.ts';
import type { LiveListener } from '../model/balancer/live.ts';
import { GRACE_MS, SOON_MS } from '../model/delays.ts';
import { holderOf, holds, isOfGroup, recordOf } from '../model/marks.ts';
import { type LiveRule, forwardLike } from '../model/rules/live.ts';
import { DOOMED, intentsOf } from '../model/shared/intents.ts';
import { type Member, membersOf } from '../model/shared/members.ts';
import type { SharedRule, View } from '../model/shared/slots.ts';
import { targetGroupId } from '../rules/action-shapes.ts';
import type { ByPort } from '../rules/handovers.ts';
import { readSharedRules } from './calls.ts';

/** The members and the rules of a shared ALB, as they were last read. */
export class Mirror {
  members: Member[] = [];
  /** By port. */
  listeners = new Map<number, { arn: string; rules: SharedRule[] }>();
  readonly #context: Context;
  #balancer: string | undefined;
  #readAt = -Infinity;
  /** When each doomed rule was first seen to be so. */
  #doomed = new Map<string, number>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Reads everything, except that with the depth `none` it makes do with what it has only just read. */
  async observe(balancer: string | undefined, listeners: LiveListener[], depth: Depth): Promise<void> {
    const same =
      listeners.length === this.listeners.size &&
      listeners.every(({ port, arn }) => this.listeners.get(port)?.arn === arn);
    if (depth === 'none' && same && balancer === this.#balancer && this.#isFresh) return;
    this.#balancer = balancer;
    this.listeners = new Map(listeners.map(({ port, arn }) => [port, { arn, rules: [] }]));
    await this.read();
  }

  /** Always reads the members: this cluster may have joined, or changed its weight, a moment ago. */
  refresh(): Promise<void> {
    return this.#isFresh ? this.#readMembers() : this.read();
  }

  async read(): Promise<void> {
    const began = this.#context.now();
    this.#readAt = -Infinity;
    await this.#readMembers();
    for (const listener of this.listeners.values()) listener.rules = await readSharedRules(this.#context, listener.arn);
    const doomed = this.all().filter(({ tags }) => DOOMED in tags);
    this.#doomed = new Map(doomed.map(({ arn }) => [arn, this.#doomed.get(arn) ?? this.#context.now()]));
    this.#readAt = began;
  }

  viewOf(live: SharedRule[]): View {
    const isRipe = (arn: string) => this.#readAt - (this.#doomed.get(arn) ?? Infinity) >= GRACE_MS;
    return { scope: this.#context.scope, members: this.members, live, isRipe };
  }

  all(): SharedRule[] {
    return [...this.listeners.values()].flatMap(({ rules }) => rules);
  }

  /** The rules that this cluster holds, each as if it led to this cluster alone. */
  mine(rules = this.all()): LiveRule[] {
    const { scope } = this.#context;
    const me = holderOf(scope);
    return rules
      .filter(({ tags }) => isOfGroup(scope, tags) && holds(scope, tags))
      .map(({ tags, ...rule }) => {
        const intent = intentsOf({ arn: rule.arn, tags }).find((each) => each?.holder === me);
        const to = (intent?.to ?? []).map((share) => ({
          ...share,
          targetGroup: targetGroupId(scope, share.targetGroup),
        }));
        const action =
          rule.action?.kind === 'forward' && to.length > 0
            ? forwardLike(rule.action, to, intent?.stickySeconds)
            : undefined;
        return { ...rule, action, record: recordOf(scope, tags) };
      });
  }

  mineByPort(): ByPort {
    return new Map(Array.from(this.listeners, ([port, { rules }]) => [port, { rules: this.mine(rules) }]));
  }

  get #isFresh(): boolean {
    return this.#context.now() - this.#readAt < SOON_MS;
  }

  async #readMembers(): Promise<void> {
    this.members = this.#balancer ? membersOf(await readTags(this.#context.aws, this.#balancer)) : [];
  }
}

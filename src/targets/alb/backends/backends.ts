import type { Definition } from '../../../merge/definition.ts';
import { quote } from '../../../policy/problems.ts';
import { digest } from '../../../routing/digest.ts';
import { type Backend, backendsOf } from '../../../routing/route.ts';
import type { Report } from '../../report.ts';
import { refusalOf } from '../aws/errors.ts';
import type { Context, Depth } from '../context.ts';
import { chargeBackend, isNearLimit, reportTargetUse } from '../model/backends/findings.ts';
import { isMarkedOverdue, recall, tagsOf } from '../model/backends/target-group.ts';
import { type AwaitsGate, familyOf, isOnNodes } from '../model/backends/targets.ts';
import { type LiveLoadBalancer, isActive } from '../model/balancer/live.ts';
import { UNFINISHED_MS } from '../model/delays.ts';
import { chargeRefusal } from '../model/refusals.ts';
import type { ByTargetGroup } from '../model/targets-in-use.ts';
import { Checks } from './checks.ts';
import { Endpoints } from './endpoints.ts';
import { Inventory } from './inventory.ts';
import { readTargets } from './registration.ts';
import { Setup } from './setup.ts';
import { Waits } from './waits.ts';

/** What rules can point at. Target groups go by name. */
export interface TargetGroups {
  nameOf: (backend: Backend) => string;
  arnOf: (name: string) => string | undefined;
  /** Those that could not be had, and why. */
  lacking: Map<string, string>;
  /** False until the load balancer is active: AWS checks no target before that. */
  areChecked: boolean;
  /** Whether it has a healthy target. AWS checks only those that some rule names. */
  isHealthy: (name: string) => Promise<boolean>;
  /** Whether it has no target at all. It makes no call. */
  isEmpty: (name: string) => boolean;
}

/** One group's target groups, and the targets in them. */
export class Backends {
  readonly #context: Context;
  readonly #inventory: Inventory;
  readonly #endpoints: Endpoints;
  readonly #setup: Setup;
  readonly #checks: Checks;
  readonly #waits: Waits;
  #wanted = new Map<string, Backend>();
  #limit = Infinity;
  /** `#news()` when the group was last told. */
  #told: string | undefined;

  constructor(context: Context, { awaitsGate }: { awaitsGate?: AwaitsGate } = {}) {
    this.#context = context;
    this.#inventory = new Inventory(context);
    this.#endpoints = new Endpoints(context, awaitsGate);
    this.#setup = new Setup(context, this.#inventory, this.#endpoints);
    this.#checks = new Checks(context, this.#inventory, this.#endpoints);
    this.#waits = new Waits(context.now);
  }

  async observe(depth: Depth, { shareList = false } = {}): Promise<void> {
    if (depth === 'none') return;
    await this.#inventory.read({ rememberTags: depth === 'routine', shareList });
    if (depth === 'routine') await this.#checks.routine();
  }

  /** Before the rules: makes the target groups that the definition needs, and fills them. */
  async provide({ group, routes }: Definition, loadBalancer: LiveLoadBalancer, report: Report): Promise<TargetGroups> {
    const [inventory, endpoints, { vpcId }] = [this.#inventory, this.#endpoints, loadBalancer];
    const { ipAddressType = 'ipv4', tags = {}, limits } = group.spec.alb ?? {};
    const identityOf = this.#setup.identities(vpcId, ipAddressType !== 'ipv4');
    const nameOf = (backend: Backend) => identityOf(backend).name;
    const lacking = new Map<string, string>();
    const refused = new Map<string, string>();
    this.#wanted = new Map(routes.flatMap(backendsOf).map((backend) => [nameOf(backend), backend]));
    this.#limit = limits?.targets ?? Infinity;
    this.#waits.beginPass();

    await this.#follow();
    for (const [name, backend] of this.#wanted) {
      const refusal = await this.#setup.provide(backend, identityOf(backend), vpcId, tags);
      // One that serves already goes on serving. A new one does not start without its settings.
      if (refusal) (inventory.get(name)?.attached ? refused : lacking).set(name, refusal);
    }
    await endpoints.keepOnly((name) => inventory.get(name) !== undefined);
    await endpoints.sync({ retry: true });
    this.#checks.catchUp(report);

    for (const route of routes) {
      for (const backend of backendsOf(route)) {
        const { name, family } = identityOf(backend);
        chargeBackend(report, route, backend, {
          slices: this.#slicesOf(backend),
          family,
          refusedSettings: refused.get(name),
          refusedEndpoint: endpoints.tracked.get(name)?.refusal,
          nodesFailure: endpoints.nodesFailure,
        });
      }
    }
    this.#told = this.#news();
    return {
      nameOf,
      lacking,
      areChecked: isActive(loadBalancer),
      arnOf: (name) => inventory.get(name)?.arn,
      isHealthy: (name) => this.#isHealthy(name),
      isEmpty: (name) => this.#emptiness(name) !== undefined,
    };
  }

  /** The backends of the last definition, by target group. */
  wanted(): ReadonlyMap<string, Backend> {
    return this.#wanted;
  }

  /** What should be registered now, by target group, with those that only a rule still names. It makes no call. */
  targets(): ByTargetGroup {
    this.#endpoints.refresh();
    return new Map(
      [...this.#endpoints.tracked].map(([name, { backend, targets }]) => {
        const live = this.#inventory.get(name)?.healthCheck.HealthCheckPort;
        const port = this.#wanted.has(name) ? this.#setup.healthCheckPort(name, backend) : live;
        return [name, { backend, targets, healthCheckPort: Number(port) || undefined }];
      }),
    );
  }

  /** The state of each target (`id:port`), read now. */
  async healthOf(name: string): Promise<Map<string, string>> {
    const arn = this.#inventory.get(name)?.arn;
    if (!arn) return new Map();
    const states = await readTargets(this.#context.aws, arn, 'change');
    this.#waits.record(name, states);
    return new Map([...states].map(([key, { state }]) => [key, state]));
  }

  async syncEndpoints(): Promise<void> {
    await this.#endpoints.sync();
    const [before, news] = [this.#told, this.#news()];
    this.#told = news;
    if (before !== undefined && news !== before) this.#context.wake(this.#context.scope.group);
  }

  /** After the rules. `inUse` has the target groups that they name. */
  async finish(definition: Definition, groups: TargetGroups, inUse: Set<string>, report: Report): Promise<void> {
    const { nameOf, lacking, areChecked } = groups;
    const { routes, group } = definition;
    if (!(await this.#prune((name) => this.#wanted.has(name) || inUse.has(name)))) report.recheckIn(UNFINISHED_MS);
    reportTargetUse(report, routes, this.#used(), this.#limit);

    // Until the load balancer is active there is no address to hold back.
    if (areChecked) {
      const hopeless = (name: string) =>
        lacking.has(name)
          ? 'AWS refused its target group'
          : (this.#emptiness(name) ?? (inUse.has(name) ? undefined : 'no rule leads to it yet'));
      await this.#waits.judge(definition, { nameOf, hopeless, read: (name) => this.healthOf(name) }, report);
    }
    for (const [name, backend] of this.#wanted) {
      const live = this.#inventory.get(name);
      if (!live) continue;
      live.attached ||= inUse.has(name);
      const tags = tagsOf(this.#context.scope, backend, group.spec.alb?.tags ?? {}, this.#waits.overdue.has(name));
      const words = await refusalOf(this.#inventory.setTags(live, tags));
      if (!words) continue;
      for (const route of routes.filter((each) => backendsOf(each).map(nameOf).includes(name)))
        chargeRefusal(report, route, `the target group tags of Service ${quote(backend.service)}`, words);
    }
  }

  /** Once the load balancer has gone. False: call again soon. */
  async remove(): Promise<boolean> {
    this.#wanted.clear();
    return this.#prune(() => false);
  }

  async #prune(keep: (name: string) => boolean): Promise<boolean> {
    await this.#endpoints.keepOnly(keep);
    return this.#inventory.prune(keep);
  }

  #slicesOf({ namespace, service }: Backend) {
    return this.#context.slicesOf(namespace, service);
  }

  /** Follows the endpoints of each target group that exists and is wanted, or that a rule may still name. */
  async #follow(): Promise<void> {
    const groups = this.#inventory.names().flatMap((name) => {
      const live = this.#inventory.get(name);
      const backend = this.#wanted.get(name) ?? (live?.attached ? recall(live) : undefined);
      return live && backend ? [{ name, live, backend }] : [];
    });
    if (groups.some(({ backend }) => isOnNodes(backend))) await this.#endpoints.readNodes();
    for (const { name, live, backend } of groups) {
      if (!this.#endpoints.tracked.has(name) && isMarkedOverdue(live)) this.#waits.overdue.add(name);
      this.#endpoints.track(live, backend, { recalled: !this.#wanted.has(name) });
    }
  }

  #emptiness(name: string): string | undefined {
    const tracked = this.#endpoints.tracked.get(name);
    if (tracked?.targets.length) return undefined;
    return tracked && isOnNodes(tracked.backend) ? 'no node can take its traffic' : 'it has no ready endpoint';
  }

  async #isHealthy(name: string): Promise<boolean> {
    if (this.#endpoints.tracked.has(name) && this.#emptiness(name)) return false;
    return this.#waits.healthyInThisPass(name) ?? [...(await this.healthOf(name)).values()].includes('healthy');
  }

  #used(): number {
    return [...this.#endpoints.tracked.values()].reduce((sum, { targets }) => sum + targets.length, 0);
  }

  /** All that an endpoint change can alter and only an apply can act on. */
  #news(): string {
    const each = [...this.#wanted].map(([name, backend]) => [
      familyOf(backend, this.#slicesOf(backend)) === 'IPv6',
      this.#setup.healthCheckPort(name, backend),
      this.#endpoints.tracked.get(name)?.refusal,
      this.#emptiness(name),
    ]);
    return digest(JSON.stringify([each, isNearLimit(this.#used(), this.#limit)]));
  }
}

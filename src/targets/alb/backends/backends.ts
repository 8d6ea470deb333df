import type { Definition } from '../../../merge/definition.ts';
import { quote } from '../../../policy/problems.ts';
import { type Backend, backendsOf } from '../../../routing/route.ts';
import { chargeUnreachable } from '../../charges.ts';
import type { Report } from '../../report.ts';
import { refusalOf } from '../aws/errors.ts';
import type { Context, Depth } from '../context.ts';
import { isNearLimit, misfitOf, reportTargetUse } from '../model/backends/findings.ts';
import {
  TRAFFIC_PORT,
  healthCheckOf,
  isMarkedOverdue,
  nameFor,
  recall,
  tagsOf,
} from '../model/backends/target-group.ts';
import {
  type AwaitsGate,
  type Family,
  type WantedTarget,
  familyOf,
  healthCheckPortOf,
} from '../model/backends/targets.ts';
import { type LiveLoadBalancer, isActive } from '../model/balancer/live.ts';
import type { Tags } from '../model/marks.ts';
import { STUCK_MS, UNFINISHED_MS, chargeRefusal } from '../model/outcome.ts';
import { Checks } from './checks.ts';
import { Endpoints } from './endpoints.ts';
import { readTargets } from './registration.ts';
import { Inventory } from './target-groups.ts';
import { Waits } from './waits.ts';

/** What rules can point at. Target groups go by name. */
export interface TargetGroups {
  nameOf: (backend: Backend) => string;
  arnOf: (name: string) => string | undefined;
  /** Those that could not be had, and why. */
  lacking: Map<string, string>;
  /** Whether it has a healthy target. AWS checks only those that some rule names. */
  isHealthy: (name: string) => Promise<boolean>;
  /** Whether it has no target at all. It makes no call. */
  isEmpty: (name: string) => boolean;
}

const onNodes = ({ settings }: Backend): boolean => settings.targetType === 'instance';

/** One group's target groups, and the targets in them. */
export class Backends {
  readonly #context: Context;
  readonly #inventory: Inventory;
  readonly #endpoints: Endpoints;
  readonly #checks: Checks;
  readonly #waits: Waits;
  #wanted = new Map<string, Backend>();
  /** What the last `provide` went by, and came to. */
  #pass: (Pick<TargetGroups, 'nameOf' | 'lacking'> & { active: boolean; limit: number }) | undefined;
  /** `#news()` when the group was last told. */
  #told: string | undefined;

  constructor(context: Context, { awaitsGate }: { awaitsGate?: AwaitsGate } = {}) {
    this.#context = context;
    this.#inventory = new Inventory(context);
    this.#endpoints = new Endpoints(context, awaitsGate);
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
    const places = new Map<string, { name: string; family: Family }>();
    const placeOf = (backend: Backend) => {
      const place = places.get(backend.key) ?? this.#place(backend, vpcId, ipAddressType !== 'ipv4');
      places.set(backend.key, place);
      return place;
    };
    const nameOf = (backend: Backend) => placeOf(backend).name;
    const lacking = new Map<string, string>();
    const refused = new Map<string, string>();
    this.#wanted = new Map(routes.flatMap(backendsOf).map((backend) => [nameOf(backend), backend]));
    this.#pass = { nameOf, lacking, active: isActive(loadBalancer), limit: limits?.targets ?? Infinity };
    this.#waits.beginPass();

    await this.#follow();
    for (const [name, backend] of this.#wanted) {
      const lack = inventory.get(name) ? undefined : await this.#create(backend, placeOf(backend), vpcId, tags);
      const refusal = lack ?? (await refusalOf(this.#configure(name, backend)));
      // One that serves already goes on serving. A new one does not start without its settings.
      if (refusal) (inventory.get(name)?.attached ? refused : lacking).set(name, refusal);
    }
    await endpoints.keepOnly((name) => inventory.get(name) !== undefined);
    await endpoints.sync({ retry: true });
    this.#checks.catchUp(report);

    for (const route of routes) {
      for (const backend of backendsOf(route)) {
        const { name, family } = placeOf(backend);
        const service = `Service ${quote(backend.service)}`;
        const [settings, endpoint] = [refused.get(name), endpoints.tracked.get(name)?.refusal];
        if (settings) chargeRefusal(report, route, `the target group settings of ${service}`, settings);
        if (endpoint) chargeRefusal(report, route, `an endpoint of ${service}`, endpoint);
        const misfit = misfitOf(backend, this.#slicesOf(backend), family);
        if (misfit) report.charge(route, 'Unsupported', misfit);
        if (onNodes(backend) && endpoints.nodesFailure) {
          chargeUnreachable(report, route, backend.service, `nodes could not be listed (${endpoints.nodesFailure})`);
          report.recheckIn(STUCK_MS);
        }
      }
    }
    this.#told = this.#news();
    return {
      nameOf,
      lacking,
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
  targets(): Map<string, { backend: Backend; targets: WantedTarget[]; healthCheckPort?: number }> {
    this.#endpoints.refresh();
    return new Map(
      [...this.#endpoints.tracked].map(([name, { backend, targets }]) => {
        const live = this.#inventory.get(name)?.healthCheck.HealthCheckPort;
        const port = this.#wanted.has(name) ? this.#healthCheckPort(name, backend) : live;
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

  /** After the rules. */
  async finish(definition: Definition, inUse: Set<string>, report: Report): Promise<void> {
    if (!this.#pass) return;
    const { nameOf, lacking, active, limit } = this.#pass;
    const { routes, group } = definition;
    if (!(await this.#prune((name) => this.#wanted.has(name) || inUse.has(name)))) report.recheckIn(UNFINISHED_MS);
    reportTargetUse(report, routes, this.#used(), limit);

    // Until the load balancer is active there is no address to hold back, and AWS checks no target.
    if (active) {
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
      const words = await refusalOf(this.#inventory.setTags(name, live, tags));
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

  /** A Service that has lost its slices keeps the family that it had. */
  #place(backend: Backend, vpcId: string, dualStack: boolean): { name: string; family: Family } {
    const named = (family: Family) => ({ name: nameFor(this.#context.scope, vpcId, backend, family), family });
    if (!dualStack) return named('IPv4');
    const had = this.#inventory.has(named('IPv6').name) ? 'IPv6' : 'IPv4';
    return named(familyOf(backend, this.#slicesOf(backend)) ?? had);
  }

  /** Follows the endpoints of each target group that exists and is wanted, or that a rule may still name. */
  async #follow(): Promise<void> {
    const groups = this.#inventory.names().flatMap((name) => {
      const live = this.#inventory.get(name);
      const backend = this.#wanted.get(name) ?? (live?.attached ? recall(live) : undefined);
      return live && backend ? [{ name, live, backend }] : [];
    });
    if (groups.some(({ backend }) => onNodes(backend))) await this.#endpoints.readNodes();
    for (const { name, live, backend } of groups) {
      if (!this.#endpoints.tracked.has(name) && isMarkedOverdue(live)) this.#waits.overdue.add(name);
      this.#endpoints.track(name, live, backend, { recalled: !this.#wanted.has(name) });
    }
  }

  /** Resolves to why it cannot be had, if it cannot. */
  async #create(backend: Backend, { name, family }: { name: string; family: Family }, vpcId: string, groupTags: Tags) {
    // Creating it would succeed, and hand back the other one.
    if (this.#inventory.has(name)) return `target group ${name} exists without this install's tags`;
    const healthCheck = healthCheckOf(backend, this.#healthCheckPort(name, backend));
    const tags = tagsOf(this.#context.scope, backend, groupTags, false);
    const refusal = await refusalOf(this.#inventory.create(name, { vpcId, backend, family, healthCheck, tags }));
    const live = this.#inventory.get(name);
    if (live) this.#endpoints.track(name, live, backend, { empty: true });
    return refusal;
  }

  async #configure(name: string, backend: Backend): Promise<void> {
    const [inventory, live, { attributes }] = [this.#inventory, this.#inventory.get(name), backend.settings];
    if (!live) return;
    await inventory.setHealthCheck(name, live, healthCheckOf(backend, this.#healthCheckPort(name, backend)));
    if (Object.keys(attributes).length === 0) return;
    // Attributes are set before any rule names it, so only an unattached one can have lost them to a crash.
    if (!live.attached && inventory.attributesRight(live) === undefined)
      await inventory.readAttributes(live, attributes);
    if (inventory.attributesRight(live) === false) await inventory.setAttributes(name, live, attributes);
  }

  /** While no slice gives a named port its number, the last number stands. */
  #healthCheckPort(name: string, backend: Backend): string {
    const { port } = backend.settings.healthCheck;
    const lookedUp = typeof port === 'string' && port !== backend.portName && !onNodes(backend);
    const last = lookedUp ? this.#inventory.get(name)?.healthCheck.HealthCheckPort : undefined;
    return String(healthCheckPortOf(backend, this.#slicesOf(backend)) ?? last ?? TRAFFIC_PORT);
  }

  #emptiness(name: string): string | undefined {
    const tracked = this.#endpoints.tracked.get(name);
    if (tracked?.targets.length) return undefined;
    return tracked && onNodes(tracked.backend) ? 'no node can take its traffic' : 'it has no ready endpoint';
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
      this.#healthCheckPort(name, backend),
      this.#endpoints.tracked.get(name)?.refusal,
      this.#emptiness(name),
    ]);
    return JSON.stringify([each, isNearLimit(this.#used(), this.#pass?.limit ?? Infinity)]);
  }
}

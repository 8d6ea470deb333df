// Reconciles all the ALBs of one group. Most groups have one. With `maxBalancers`, the merge says what each is to serve.
import { hasSeveralBalancers } from '../../../core/balancers/stored.ts';
import {
  type BalancerDefinition,
  type Definition,
  type RouteOwners,
  routeOwnersFrom,
} from '../../../core/merge/definition.ts';
import type { Estimates, Observation, Outcome } from '../../../core/target/target.ts';
import type { Group } from '../../../group/group.ts';
import { backendsOf, keyOf, type Route } from '../../../routing/route.ts';
import type { Alb } from '../alb.io.ts';
import { describeError } from '../aws/errors.ts';
import { isOnNodes } from '../backends/targets.ts';
import { httpsPortsOf } from '../balancer/certificate-needs.ts';
import { RESYNC_MAX_AGE_MS } from '../balancer/certificates.io.ts';
import { findSecurityGroupOwners } from '../balancer/observe.io.ts';
import type { Context } from '../context.io.ts';
import { STUCK_MS, UNFINISHED_MS } from '../delays.ts';
import { scopeOf } from '../ownership-tags.ts';
import { albSettingsOf, MAX_BALANCERS } from '../settings.ts';
import { estimatesOf } from './estimates.ts';
import { type Applied, failedOutcome, joinOutcomes } from './outcomes.ts';
import type { Importer } from '../imported/importer.io.ts';
import { NO_IMPORTS } from '../imported/state.ts';

/** Like `Promise.all`, but throws only once all have ended, so that no write outlives its reconcile. */
async function allEnded<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

const isSeveral = (group: Group): boolean => hasSeveralBalancers({ group, profile: albSettingsOf(group) });

function applyTo(alb: Alb, { group, changed }: Definition, definition: BalancerDefinition): Promise<Outcome> {
  const { routes, unpublished, arriving } = definition;
  const published = new Set(routes.map(keyOf).filter((key) => !unpublished.has(key)));
  return alb.apply({ group, routes, published, changed, arriving });
}

export class GroupAlbs {
  readonly first: Alb;
  /** The state of the certificates that all the ALBs take from Secrets. */
  imports = NO_IMPORTS;
  readonly #importer: Importer;
  readonly #context: Context;
  readonly #create: (number: number) => Alb;
  readonly #albs = new Map<number, Alb>();
  /** Whom each ALB served when it was last read. That stands in while it cannot be read, so that the others go on. */
  readonly #lastOwners = new Map<number, RouteOwners>();
  /** Why an ALB could not be read in this reconcile. */
  readonly #readErrors = new Map<number, unknown>();
  #hasSearched = false;

  /** `context` is that of the first ALB. */
  constructor(context: Context, create: (number: number) => Alb, importer: Importer) {
    this.#importer = importer;
    this.#context = context;
    this.#create = create;
    this.first = this.#albOf(1);
  }

  all(): Alb[] {
    return [...this.#albs.values()];
  }

  async observe(group: Group, resync: boolean, isAwaited: () => boolean): Promise<Observation> {
    const apply = (definition: Definition) => this.#applyWithImports(definition);
    if (!isSeveral(group)) return { routeOwners: await this.first.observe(group, resync, isAwaited), apply };
    await this.#findAlbs(group);
    const owners = await allEnded(
      Array.from(this.#albs, async ([balancer, alb]) =>
        [...(await this.#ownersOn(balancer, alb.observe(group, resync, isAwaited)))].flatMap(([id, ofRoute]) =>
          ofRoute.map((owner) => [id, { ...owner, balancer }] as const),
        ),
      ),
    );
    const found = [...this.#albs].filter(([, alb]) => alb.exists).map(([number]) => number);
    const several = { found, estimate: (routes: Route[]) => this.#estimate(group, routes) };
    return { routeOwners: routeOwnersFrom(owners.flat()), several, apply };
  }

  async syncEndpoints(): Promise<void> {
    await allEnded(this.all().map((alb) => alb.syncEndpoints()));
  }

  /** Returns false if AWS needs more time and another call. */
  async remove(group: Group): Promise<boolean> {
    if (isSeveral(group)) await this.#findAlbs(group);
    await this.#importer.stop();
    const areGone = (await allEnded(this.all().map((alb) => alb.remove(group)))).every(Boolean);
    return areGone && (!this.first.mayWrite || this.#importer.remove(group));
  }

  #albOf(number: number): Alb {
    const alb = this.#albs.get(number) ?? this.#create(number);
    this.#albs.set(number, alb);
    return alb;
  }

  async #ownersOn(number: number, reading: Promise<RouteOwners>): Promise<RouteOwners> {
    this.#readErrors.delete(number);
    try {
      const owners = await reading;
      this.#lastOwners.set(number, owners);
      return owners;
    } catch (error) {
      const owners = this.#lastOwners.get(number);
      if (!owners) throw error;
      this.#readErrors.set(number, error);
      return owners;
    }
  }

  /** The status lists every ALB, unless it was restored from a backup. So AWS is searched too, once in each term. */
  async #findAlbs(group: Group): Promise<void> {
    for (const { number } of group.status?.balancers ?? []) this.#albOf(number);
    if (this.#hasSearched) return;
    const { aws, scope } = this.#context;
    const scopes = Array.from({ length: MAX_BALANCERS }, (_, index) => scopeOf(scope, group, index + 1));
    const hasSecurityGroup = await findSecurityGroupOwners(aws, scopes);
    for (const [index, exists] of hasSecurityGroup.entries()) if (exists) this.#albOf(index + 1);
    this.#hasSearched = true;
  }

  async #estimate(group: Group, routes: Route[]): Promise<Estimates> {
    const context = this.#context;
    const needsNodes = routes.some((route) => backendsOf(route).some(isOnNodes));
    // An ALB reports it if the nodes or ACM cannot be read. The estimate goes on without them.
    const nodes = needsNodes ? await context.nodes().catch(() => []) : [];
    const hasHttps = httpsPortsOf({ group }).length > 0;
    const { issued = [] } = hasHttps ? await context.account.certificates.list(context, RESYNC_MAX_AGE_MS) : {};
    const attached = new Set(this.all().flatMap((alb) => alb.certificateArns));
    return estimatesOf(group, routes, { slicesOf: context.slicesOf, nodes, issued, attached });
  }

  async #applyWithImports(definition: Definition): Promise<Outcome> {
    if (!this.first.mayWrite) return this.#apply(definition);
    this.imports = await this.#importer.prepare(definition);
    const outcome = await this.#apply(definition);
    // An ALB that has failed, or that did not know the imports yet, may still come to use any certificate.
    const isWhole = this.imports.isKnown && !outcome.failure;
    const retryMs = this.#importer.finish(
      this.all().flatMap((alb) => alb.certificateArns),
      isWhole,
    );
    const recheckMs = Math.min(outcome.recheckMs ?? Infinity, retryMs ?? Infinity);
    const importedCertificates = this.#importer.count;
    return {
      ...outcome,
      ...(importedCertificates !== undefined && { importedCertificates }),
      ...(recheckMs < Infinity && { recheckMs }),
    };
  }

  async #apply(definition: Definition): Promise<Outcome> {
    // While another cluster of this name has the first ALB, this one must not create further ones.
    if (definition.balancers && this.first.mayWrite) {
      const applied = await Promise.all(definition.balancers.map((each) => this.#applyOrFail(definition, each)));
      this.#context.signal.throwIfAborted();
      return joinOutcomes(applied.filter((each) => each !== undefined));
    }
    if (definition.balancers && this.#readErrors.has(1)) throw this.#readErrors.get(1);
    const outcome = await this.first.apply(definition);
    return { ...outcome, balancers: [{ number: 1, name: this.first.name, address: outcome.address }] };
  }

  /** Gives undefined once an obsolete ALB has gone. One ALB's failure does not stop the others. */
  async #applyOrFail(whole: Definition, definition: BalancerDefinition): Promise<Applied | undefined> {
    const { number, isObsolete } = definition;
    const isNew = !this.#albs.has(number);
    const alb = this.#albOf(number);
    try {
      if (this.#readErrors.has(number)) throw this.#readErrors.get(number);
      if (isNew && (await alb.observe(whole.group, false, () => true)).size > 0) {
        throw new Error(`ALB ${alb.name} serves routes that the group's status did not list`);
      }
      const outcome = await (isObsolete ? this.#deleteObsolete(whole, definition) : applyTo(alb, whole, definition));
      return outcome && { definition, name: alb.name, outcome };
    } catch (error) {
      return { definition, name: alb.name, outcome: failedOutcome(whole.group, definition, error) };
    }
  }

  async #deleteObsolete(whole: Definition, definition: BalancerDefinition): Promise<Outcome | undefined> {
    const { group } = whole;
    const { number } = definition;
    const alb = this.#albOf(number);
    const unfinished = { waiting: new Map<string, string>(), problems: [] };
    try {
      // `deletionPolicy` is about deleting the group.
      const isGone = await alb.remove({ ...group, spec: { ...group.spec, deletionPolicy: 'Delete' } });
      if (!isGone) return { ...unfinished, recheckMs: UNFINISHED_MS };
      this.#albs.delete(number);
      this.#lastOwners.delete(number);
      return undefined;
    } catch (error) {
      this.#context.signal.throwIfAborted();
      this.#context.log.warn({ balancer: number, error: describeError(error) }, 'cannot delete an empty ALB');
    }
    // An ALB that stays, as with deletion protection, still has the rules with no host. New guards must reach those.
    await alb.observe(group, false, () => true);
    return { ...(alb.hasLoadBalancer ? await applyTo(alb, whole, definition) : unfinished), recheckMs: STUCK_MS };
  }
}

// Reconciles one group's merged Ingress. The objects that it depends on are made before it is written, and deleted
// after.
import type { Logger } from 'pino';
import { type Definition, type RouteOwners, routeOwnersFrom } from '../../core/merge/definition.ts';
import { Report } from '../../core/target/report.ts';
import { NAME_TAKEN, type Outcome } from '../../core/target/target.ts';
import type { Group } from '../../group/group.ts';
import { hasStatus } from '../../kube/errors.ts';
import type { Install } from '../../kube/install.ts';
import { keyOf } from '../../routing/route.ts';
import { unblockedRoutes } from './compile.ts';
import { WarningWatch } from './controller-warnings.io.ts';
import { reportControllerWarnings } from './controller-warnings.ts';
import { type Context, Dependents } from './dependents.io.ts';
import { LiveIngress } from './live-ingress.io.ts';
import { ownersInIngress } from './live-routes.ts';
import type { OutputWatches } from './output-watches.io.ts';
import { RETRY_MS } from './refusals.io.ts';
import type { OutputRights } from './rights.io.ts';
import { RouteOwnersStore } from './route-owners.io.ts';
import type { Owners } from './route-owners.ts';
import { IngressWriter } from './writer.io.ts';

/** How often to check for a missing right, since no watch shows that one has been granted. */
const RIGHTS_RECHECK_MS = 3000;

interface Options extends Omit<Context, 'drifted' | 'watch' | 'changedByOthers'> {
  install: Install;
  log: Logger;
  profile: 'generic' | 'gce';
  rights: OutputRights;
  watches: OutputWatches;
}

export class GroupReconciler {
  readonly #options: Options;
  readonly #ingress: LiveIngress;
  readonly #warnings: WarningWatch;
  readonly #writer: IngressWriter;
  readonly #owners: RouteOwnersStore;
  readonly #dependents: Dependents;
  #served: RouteOwners = new Map();
  /** Whether the last reconcile ran to its end, so that the caches hold what is stored. */
  #isCacheTrusted = false;
  /** Whether somebody else has written one of the group's objects since the last reconcile began. */
  #wasChangedByOthers = false;
  /** Describes the drift that has been corrected and not yet reported. */
  readonly #drift: string[] = [];

  constructor(options: Options) {
    const { scope, install, watches, log, signal } = options;
    const context: Context = {
      ...options,
      drifted: (sentence) => {
        log.warn({ group: scope.group }, sentence);
        this.#drift.push(sentence);
      },
      watch: (resource, watcher) => {
        if (!signal.aborted) watches.start(scope, resource, watcher);
      },
      changedByOthers: () => {
        this.#wasChangedByOthers = true;
        options.wake(scope.group);
      },
    };
    this.#options = options;
    this.#ingress = new LiveIngress(context, { isForGke: options.profile === 'gce' });
    this.#warnings = new WarningWatch({
      ...options,
      namespace: scope.namespace,
      changed: () => options.wake(scope.group),
    });
    this.#writer = new IngressWriter(context, this.#ingress);
    this.#owners = new RouteOwnersStore(context, install, () => this.#liveOwners());
    this.#dependents = new Dependents(context);
  }

  async observe(resync: boolean): Promise<RouteOwners> {
    if (resync) this.#writer.resetMaxBytes();
    if (resync || this.#wasChangedByOthers) this.#isCacheTrusted = false;
    this.#wasChangedByOthers = false;
    if (!this.#isCacheTrusted) {
      this.#owners.forget();
      await this.#dependents.forget();
    }
    await this.#ingress.read();
    const entries = [...(await this.#owners.read())];
    return (this.#served = routeOwnersFrom(entries.map(([id, fragment]) => [id, { fragment }])));
  }

  async apply(definition: Definition): Promise<Outcome> {
    const { scope, rights } = this.#options;
    const report = new Report();
    const where = `Ingress ${keyOf(scope)}`;
    if (this.#ingress.ownership === 'foreign') {
      const other = this.#ingress.group;
      report.notReady(
        NAME_TAKEN,
        `${where} exists and ${other ? `is the merged Ingress of group "${other}"` : "is not Braid's"}, so it is left alone. ${other ? 'Delete' : 'Remove it if it is no longer needed. Otherwise delete'} this group, and create it again with another spec.ingress.name; its fragments wait meanwhile.`,
      );
      report.recheckIn(RETRY_MS);
      return report.outcome;
    }
    // Rights are checked only after a failure or a resync. A forbidden write fails its reconcile, so the next one
    // checks.
    const missingRights = this.#isCacheTrusted ? undefined : await rights.missingIn(scope.namespace);
    if (missingRights) {
      report.notReady('MissingRights', missingRights);
      report.recheckIn(RIGHTS_RECHECK_MS);
      // What was written before is still being served, at the same address.
      if (this.#ingress.ownership === 'ours') report.outcome.address = this.#ingress.address;
      for (const route of definition.routes)
        report.deferAddress(route, `Braid's rights in namespace "${scope.namespace}"`);
      return report.outcome;
    }
    this.#isCacheTrusted = false;
    const desiredRoutes = unblockedRoutes(definition);
    const tlsRoutes = await this.#owners.bySeniority(desiredRoutes.filter(({ tls }) => tls));
    const inputs = await this.#dependents.provide({ ...definition, routes: desiredRoutes }, tlsRoutes, report);
    const routes = await this.#writer.write(definition, inputs, this.#served, report);
    const written = new Set(routes);
    const refused = new Set(inputs.routes.filter((route) => !written.has(route)));
    await this.#owners.write(definition.routes.filter((route) => !refused.has(route)));
    await this.#dependents.prune(report);
    this.#isCacheTrusted = true;
    for (const sentence of this.#drift.splice(0)) report.addDrift(sentence);

    const { uid } = this.#ingress;
    if (uid) reportControllerWarnings(report, where, await this.#warnings.read(uid), Date.now());
    report.outcome.address = this.#ingress.address;
    if (!this.#ingress.address)
      report.notReady(
        'WaitingForController',
        `${where} is written, and the controller of its class has yet to give it an address.`,
      );
    return report.outcome;
  }

  syncEndpoints(): Promise<void> {
    return this.#dependents.syncEndpoints();
  }

  /**
   * Deletes the Ingress and its dependents, unless they are retained. Returns false if the call must be repeated soon.
   */
  async remove({ spec }: Group): Promise<boolean> {
    const { scope, secretsOf, watches, rights } = this.#options;
    watches.stop(scope);
    this.#warnings.stop();
    await secretsOf(scope.group, []);
    try {
      if (spec.deletionPolicy !== 'Retain') {
        if (!(await this.#ingress.remove())) return false;
        await this.#dependents.remove();
      }
    } catch (error) {
      const missingRights = hasStatus(error, 403) && (await rights.missingIn(scope.namespace));
      throw missingRights ? new Error(missingRights, { cause: error }) : error;
    }
    await this.#owners.remove();
    return true;
  }

  /** Works out who is served from the stored Ingress itself, for when the ConfigMap that records it is lost. */
  async #liveOwners(): Promise<Owners> {
    const { profile } = this.#options;
    const { spec } = this.#ingress;
    return spec ? ownersInIngress(spec, profile, await this.#dependents.namespacesBehind()) : new Map();
  }
}

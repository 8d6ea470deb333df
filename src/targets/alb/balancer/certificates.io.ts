// Gives the HTTPS listeners the certificates that the group's hosts need, and removes the others.
import type { Definition } from '../../../core/merge/definition.ts';
import { accountLimits } from '../account-limits.io.ts';
import { type AwsError, formatError, isQuota } from '../aws/errors.ts';
import { albSettingsOf } from '../settings.ts';
import { ACM_RETRY_MS, type AcmListing } from './certificate-cache.io.ts';
import { addToList, certificateListOf, removeFromList, removeUnlessHeld } from './certificate-list.io.ts';
import { type CertificateNeed, type ListenerCertificates, httpsPortsOf, isMet } from './certificate-needs.ts';
import { reportToFragments } from './certificate-report.ts';
import { type CertificatePlan, certificateLimitOf, type Owners, planCertificates } from './certificates.ts';
import type { LiveListener } from './live.ts';
import { heldCertificateTags, isCertificateHeld } from './membership.ts';
import { type ReconcileContext, isSharing, otherMembers, reportStuck } from './reconcile-context.io.ts';
import { ensureTags } from './tags-and-attributes.io.ts';
import type { Route } from '../../../routing/route.ts';
import { readTagsOfDiscovered, withOrigins } from '../imported/origins.io.ts';
import { NO_IMPORTS, reportSecrets, secretStateOf } from '../imported/state.ts';

/** A resync lists ACM again if the last listing is older than this. */
export const RESYNC_MAX_AGE_MS = 5 * 60_000;

const httpsListeners = ({ live }: ReconcileContext): LiveListener[] =>
  live.listeners.filter(({ ours, protocol }) => ours && protocol === 'HTTPS');

/** The certificates that each HTTPS listener has, by port. */
async function readAttached(context: ReconcileContext): Promise<Map<number, ListenerCertificates>> {
  const attached = new Map<number, ListenerCertificates>();
  for (const listener of httpsListeners(context)) {
    const all = new Set(await certificateListOf(context, listener));
    if (listener.certificate) all.add(listener.certificate);
    attached.set(listener.port, { default: listener.certificate, all });
  }
  return attached;
}

/** For an existing ALB, the certificates that its owner has given each listener, the default first. */
function ownersOf(context: ReconcileContext, attached: Map<number, ListenerCertificates>): Owners | undefined {
  const { addedCertificates: added, ownersHosts: hosts = [] } = context;
  if (!added) return undefined;
  const arnsOn = (listener: LiveListener): string[] => {
    const listed = [...(attached.get(listener.port)?.all ?? [])].filter((arn) => !added.has(listener, arn));
    return [...new Set([...(listener.certificate ? [listener.certificate] : []), ...listed])];
  };
  return { hosts, arnsByPort: new Map(httpsListeners(context).map((listener) => [listener.port, arnsOn(listener)])) };
}

/** The certificates of one group's listeners. A reconcile calls `plan`, `addPlanned`, and after the rules `finish`. */
export class Certificates {
  #maxListingAgeMs = RESYNC_MAX_AGE_MS;
  #listing: AcmListing = {};
  #imports = NO_IMPORTS;
  #plan: CertificatePlan = { byPort: new Map(), needs: [], unusableArns: [], denials: new Map(), used: 0 };
  /** Why AWS would not add a certificate in this reconcile, by its ARN. */
  readonly #refusals = new Map<string, AwsError>();

  /** Lets the next `plan` replace an old listing. Without this call, ACM is listed only if a certificate is missing. */
  expireAcmListing(): void {
    this.#maxListingAgeMs = RESYNC_MAX_AGE_MS;
  }

  /** False after a failed listing of ACM, and until the group's imports have been found. The plan may then be incomplete, so nothing may be removed. */
  get isAcmReadable(): boolean {
    return !this.#listing.failure && this.#imports.isKnown;
  }

  plannedArns(): string[] {
    return [...this.#plan.byPort.values()].flatMap(({ all }) => [...all]);
  }

  /** The planned default certificate of a listener. */
  defaultOf(port: number): string | undefined {
    return this.#plan.byPort.get(port)?.default;
  }

  /** Decides which certificates each listener should have. Writes nothing. */
  async plan(context: ReconcileContext, definition: Definition): Promise<void> {
    const attached = await readAttached(context);
    const needsAcm = definition.routes.some((route) => httpsPortsOf(definition, route).length > 0);
    const previous = new Set(this.plannedArns());
    const owners = ownersOf(context, attached);
    const imports = (this.#imports = context.imports());
    const secretOf = (route: Route) => {
      const state = secretStateOf(imports, route);
      return state && { arn: state.arn, isAwaited: Object.values(state).every((value) => value === undefined) };
    };
    const planWithListing = async (maxAgeMs: number) => {
      this.#listing = needsAcm ? await context.account.certificates.list(context, maxAgeMs) : {};
      const history = { now: Date.now(), previous, owners, secretOf };
      const tried = new Set<string>();
      // Each round reads the tags of at least one more certificate, so the loop ends.
      do
        this.#plan = planCertificates(
          definition,
          withOrigins(context, this.#listing.issued ?? [], imports),
          attached,
          history,
        );
      while (await readTagsOfDiscovered(context, this.#discoveredArns(attached), tried));
    };
    await planWithListing(this.#maxListingAgeMs);
    // A missing certificate may have been issued since the listing was made.
    const { needs, unusableArns } = this.#plan;
    const isMissing = (need: CertificateNeed) => !isMet(need, attached) && !secretStateOf(imports, need.route);
    if (unusableArns.length > 0 || needs.some(isMissing)) await planWithListing(ACM_RETRY_MS);
    this.#maxListingAgeMs = Infinity;
    this.#refusals.clear();
    this.#checkDrift(context, attached);
  }

  /** The imported certificates that discovery is about to attach. */
  #discoveredArns(attached: Map<number, ListenerCertificates>): string[] {
    const imported = new Set(this.#listing.issued?.flatMap(({ arn, type }) => (type === 'IMPORTED' ? arn : [])));
    const unmet = this.#plan.needs.filter(
      ({ named, port, candidates: [arn = ''] }) => !named && !attached.get(port)?.all.has(arn),
    );
    return [...new Set(unmet.flatMap(({ candidates: [arn = ''] }) => (imported.has(arn) ? arn : [])))];
  }

  /** Tells `Drift` whether each listener has just the planned certificates, unless other members add theirs too. */
  #checkDrift(context: ReconcileContext, attached: Map<number, ListenerCertificates>): void {
    if (!this.isAcmReadable || otherMembers(context).length > 0) return;
    const canonical = (arns: Set<string>) => [...arns].toSorted().join();
    for (const [port, planned] of this.#plan.byPort) {
      const message = `The certificates of the listener on port ${port} had been changed, and were put back.`;
      const desired = canonical(planned.all);
      const live = attached.get(port);
      if (live) context.drift.check(message, canonical(live.all) === desired, desired);
    }
  }

  /** Lists a default certificate that is about to be replaced, so that its hosts are never without it. */
  async keepOldDefault(context: ReconcileContext, listener: LiveListener): Promise<void> {
    const planned = this.#plan.byPort.get(listener.port);
    const oldDefault = listener.certificate;
    if (!oldDefault || !planned?.default || planned.default === oldDefault) return;
    const refusal = await addToList(context, listener, oldDefault);
    if (!refusal || !isQuota(refusal) || !planned.all.has(oldDefault) || !this.isAcmReadable) return;
    // The ALB is at its quota, so a certificate that would be removed after the rules makes room at once.
    const surplus = [...(await certificateListOf(context, listener))].find(
      (arn) => !planned.all.has(arn) && !isCertificateHeld(arn, listener.tags, otherMembers(context)),
    );
    if (!surplus) return;
    await removeFromList(context, listener, surplus);
    await addToList(context, listener, oldDefault);
  }

  /** Whether some listener lacks a planned certificate. */
  async wouldAdd(context: ReconcileContext): Promise<boolean> {
    const attached = await readAttached(context);
    return [...this.#plan.byPort].some(([port, { all }]) => [...all].some((arn) => !attached.get(port)?.all.has(arn)));
  }

  /** Adds the planned certificates for which there is room. `finish` adds the rest, once it has removed others. */
  async addPlanned(context: ReconcileContext, definition: Definition): Promise<void> {
    await this.#holdCertificates(context);
    let room = certificateLimitOf(definition);
    for (const listener of httpsListeners(context)) room -= (await certificateListOf(context, listener)).size;
    for (const listener of httpsListeners(context)) {
      const list = await certificateListOf(context, listener);
      const planned = this.#plan.byPort.get(listener.port);
      const arns = [...(planned?.all ?? [])].filter((arn) => arn !== listener.certificate);
      // A default that must be listed goes first, so that no other certificate takes its hosts meanwhile.
      if (planned?.listsDefault && planned.default) arns.unshift(planned.default);
      for (const arn of arns) {
        if (room <= 0 || list.has(arn) || this.#refusals.has(arn)) continue;
        if (context.addedCertificates?.mayAdd(listener, arn) === false) continue;
        const refusal = await addToList(context, listener, arn);
        if (refusal) this.#refusals.set(arn, refusal);
        else room--;
      }
    }
  }

  /** Tags shared listeners with the certificates that this member needs, so that no other member removes them. */
  async #holdCertificates(context: ReconcileContext): Promise<void> {
    if (!isSharing(context) || !this.isAcmReadable) return;
    for (const listener of httpsListeners(context)) {
      const planned = this.#plan.byPort.get(listener.port)?.all ?? [];
      // A certificate that serves a host stays held until its replacement is attached.
      const list = await certificateListOf(context, listener);
      const isAttached = (arn: string) => arn === listener.certificate || list.has(arn);
      const serving = this.#plan.needs
        .filter(({ port }) => port === listener.port)
        .flatMap(({ candidates }) => candidates.find(isAttached) ?? []);
      await ensureTags(context, listener, heldCertificateTags(context.scope, [...new Set([...planned, ...serving])]));
    }
  }

  /** Removes the certificates that are no longer needed, adds those that had no room, and reports what is missing. */
  async finish(context: ReconcileContext, definition: Definition): Promise<void> {
    if (this.#plan.byPort.size === 0) return;
    const { report } = context;
    if (this.isAcmReadable && (await this.#removeSurplus(context))) {
      for (const [arn, refusal] of this.#refusals) if (isQuota(refusal)) this.#refusals.delete(arn);
      await this.addPlanned(context, definition);
    }
    const attached = await readAttached(context);
    this.#checkDrift(context, attached);
    this.#reportToGroup(context, attached);
    const result = {
      plan: this.#plan,
      attached,
      issued: this.#listing.issued,
      refusals: this.#refusals,
      awaited: context.addedCertificates?.awaited,
      imports: this.#imports,
    };
    reportSecrets(this.#imports, definition.routes, report);
    if (reportToFragments(report, definition, result)) report.recheckIn(ACM_RETRY_MS);

    const groupLimit = certificateLimitOf(definition);
    const limit = Math.min(groupLimit, (await accountLimits(context)).certificates ?? groupLimit);
    const owners = [...(ownersOf(context, attached)?.arnsByPort.values() ?? [])];
    const foreign = owners.flatMap((arns) => arns.slice(1)).length;
    report.setUsage('certificates', this.#plan.used, limit, {
      ...(limit < groupLimit && { accountLimit: limit }),
      ...(foreign > 0 && { foreign }),
    });
  }

  /** Returns whether it removed any certificate. */
  async #removeSurplus(context: ReconcileContext): Promise<boolean> {
    const { addedCertificates: added } = context;
    let hasRemoved = false;
    for (const listener of httpsListeners(context)) {
      const planned = this.#plan.byPort.get(listener.port);
      if (!planned) continue;
      // A certificate stays while the one that is to replace it cannot be added.
      const isHeldUp = (arn: string) => this.#refusals.has(arn) || added?.awaited.has(arn);
      const fallbacks = this.#plan.needs
        .filter(({ port, candidates: [chosen = ''] }) => port === listener.port && isHeldUp(chosen))
        .flatMap(({ candidates }) => candidates);
      for (const arn of await certificateListOf(context, listener)) {
        const staysListed =
          arn === listener.certificate ? planned.listsDefault : planned.all.has(arn) || fallbacks.includes(arn);
        if (staysListed || added?.mayRemove(listener, arn) === false) continue;
        if (await removeUnlessHeld(context, listener, arn)) hasRemoved = true;
      }
      const list = await certificateListOf(context, listener);
      const isPlanned = (arn: string) => (arn === listener.certificate ? planned.listsDefault : planned.all.has(arn));
      for (const { arn } of added?.entries ?? []) if (!list.has(arn) && !isPlanned(arn)) added?.forget(listener, arn);
    }
    return hasRemoved;
  }

  #reportToGroup(context: ReconcileContext, attached: Map<number, ListenerCertificates>): void {
    if (this.#listing.failure) {
      const message = `Braid could not list the certificates in ACM (${this.#listing.failure}), so the listeners keep those that they have. Check Braid's IAM policy.`;
      reportStuck(context, { reason: 'CertificatesUnreadable', message });
      context.report.recheckIn(ACM_RETRY_MS);
    }
    for (const arn of albSettingsOf(context.group).certificates ?? []) {
      if ([...attached.values()].every(({ all }) => all.has(arn)) || context.addedCertificates?.awaited.has(arn))
        continue;
      const refusal = this.#refusals.get(arn);
      const cause = refusal ? formatError(refusal) : 'spec.alb.limits.certificates leaves no room';
      const message = `The certificate ${arn} could not be added (${cause}).`;
      reportStuck(context, { reason: 'ProviderRefused', message });
    }
  }
}

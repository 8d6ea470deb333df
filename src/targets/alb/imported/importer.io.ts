// Keeps one group's TLS Secrets imported into ACM. ACM takes one import a second, so the work runs in the background, and
// wakes the group as each certificate becomes ready.
import { X509Certificate } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import type { Definition } from '../../../core/merge/definition.ts';
import type { Group } from '../../../group/group.ts';
import type { Secret } from '../../../kube/objects.ts';
import { codeOf, describeError } from '../aws/errors.ts';
import { RESYNC_MAX_AGE_MS } from '../balancer/certificates.io.ts';
import type { Context } from '../context.io.ts';
import { STUCK_MS, UNFINISHED_MS } from '../delays.ts';
import { albSettingsOf } from '../settings.ts';
import { deleteCertificate, findImported, importCertificate } from './acm.io.ts';
import { type Bundle, bundleOf } from './bundle.ts';
import { type Imported, type ImportPlan, type ImportStep, planImports } from './plan.ts';
import { type ImportState, NO_IMPORTS, type SecretState } from './state.ts';
import { secretKeyOf } from './tags.ts';
import { lazy } from '../aws/sdk.io.ts';
import { ServedHosts } from './served-hosts.ts';
import { type Wanted, wantedBy } from './wanted.ts';

/** The name under which the Secrets are watched, beside those of the group's ALBs. */
const PART = 'certificates';
/** Stands, among the steps that have failed, for the search for the group's certificates. */
const SEARCH = 'search';
/** For this long after an import, a listing of ACM that lacks the certificate is taken to lag. */
const LISTING_LAG_MS = 60_000;
/** A group's deletion waits this long for ACM to let go of a certificate. After that, something else must be using it. */
const MAX_DELETION_WAIT_MS = 120_000;

/** The public certificate authorities, as Node.js ships them. */
const publicRoots = lazy(() => rootCertificates.map((pem) => new X509Certificate(pem)));

/** The status remembers that there is something to clean up, once `importCertificates` is off. */
const hasImports = (group: Group): boolean =>
  albSettingsOf(group).importCertificates === true || Boolean(group.status?.importedCertificates);

export class Importer {
  readonly #context: Context;
  readonly #roots: () => X509Certificate[];
  readonly #bundles = new WeakMap<Secret, Bundle | string>();
  #isActive = false;
  #wanted: Wanted[] = [];
  #hosts = new ServedHosts([]);
  /** By ARN. Undefined until ACM has been searched. */
  #known: Map<string, Imported> | undefined;
  readonly #importedAt = new Map<string, number>();
  /** When to search ACM next, and how old a listing may then be. */
  #search = { at: -Infinity, maxAgeMs: RESYNC_MAX_AGE_MS };
  /** Until then, a listing of ACM may lack a certificate whose import went unanswered. */
  #inDoubtUntil = -Infinity;
  /** The ARNs that the listeners had after the last apply. */
  #inUse: ReadonlySet<string> = new Set();
  /** False during an apply, which may come to use any certificate. */
  #mayDelete = false;
  /** By fingerprint for an import, and by ARN for a deletion. */
  readonly #failures = new Map<string, { message: string; retryAt: number; tries: number }>();
  #work: Promise<void> | undefined;
  #deletingSince: number | undefined;

  constructor(context: Context, roots = publicRoots) {
    this.#context = context;
    this.#roots = roots;
  }

  /** The value for the group's status. Undefined while it is not known. */
  get count(): number | undefined {
    return this.#known?.size;
  }

  /** Reads the routes' Secrets, and starts to import those that ACM lacks. Call it before the ALBs are applied. */
  async prepare({ group, routes }: Definition): Promise<ImportState> {
    const { scope, secretsOf } = this.#context;
    this.#isActive = hasImports(group) || Boolean(this.#known?.size) || this.#wanted.length > 0;
    if (!this.#isActive) return NO_IMPORTS;
    const secrets = await secretsOf(
      scope.group,
      routes.flatMap((route) => secretKeyOf(route) ?? []),
      PART,
    );
    this.#hosts = new ServedHosts(routes);
    this.#wanted = wantedBy(routes, (key) => this.#bundleOf(secrets.get(key) ?? 'missing'), {
      group,
      hosts: this.#hosts,
      now: Date.now(),
    });
    const { current } = this.#plan();
    this.#mayDelete = false;
    this.#start();
    const stateOf = ({ key, bundle, fault, conflict }: Wanted): SecretState => {
      const arn = current.get(key)?.arn;
      const failure = bundle && (this.#failures.get(SEARCH) ?? this.#failures.get(bundle.fingerprint));
      return arn ? { arn } : { fault, conflict: this.#known && conflict, refusal: failure?.message };
    };
    return {
      certificates: [...(this.#known?.values() ?? [])],
      isKnown: this.#known !== undefined,
      secrets: new Map(this.#wanted.map((each) => [each.key, stateOf(each)])),
    };
  }

  /** Takes the ARNs that the listeners now have, and starts to delete the rest. Returns when a step that was put off is due. */
  finish(inUse: string[], mayDelete: boolean): number | undefined {
    this.#inUse = new Set(inUse);
    if (!this.#isActive || (!this.#known && !this.#failures.has(SEARCH))) return undefined;
    this.#mayDelete = mayDelete;
    const { imports, surplus } = this.#plan();
    const open = new Set([
      SEARCH,
      ...imports.map(({ bundle }) => bundle.fingerprint),
      ...surplus.map(({ arn }) => arn),
    ]);
    for (const id of this.#failures.keys()) if (!open.has(id)) this.#failures.delete(id);
    this.#start();
    const times = Array.from(this.#failures.values(), ({ retryAt }) => retryAt);
    // A routine search waits for the next resync.
    if (this.#search.maxAgeMs === 0) times.push(this.#search.at);
    const delays = times.map((at) => at - this.#context.now()).filter((ms) => ms > 0);
    return delays.length > 0 ? Math.ceil(Math.min(...delays)) : undefined;
  }

  /** Stops importing. Call it before the group's ALBs are removed. */
  async stop(): Promise<void> {
    this.#wanted = [];
    this.#mayDelete = false;
    await this.#context.secretsOf(this.#context.scope.group, [], PART);
    await this.#work;
  }

  /** Deletes all of the group's certificates, once its ALBs have gone. Returns false if ACM needs more time. */
  async remove(group: Group): Promise<boolean> {
    const context = this.#context;
    if (!hasImports(group) || group.spec.deletionPolicy === 'Retain') return true;
    this.#deletingSince ??= context.now();
    await this.#find(0);
    const inUse: string[] = [];
    for (const certificate of this.#known?.values() ?? []) {
      await this.#delete(certificate).catch((error: unknown) => {
        if (codeOf(error) !== 'ResourceInUseException') throw error;
        inUse.push(certificate.arn);
      });
    }
    if (inUse.length > 0 && context.now() - this.#deletingSince < MAX_DELETION_WAIT_MS) return false;
    if (inUse.length > 0)
      context.log.warn({ certificates: inUse }, 'leaving imported certificates that are still in use');
    return true;
  }

  #bundleOf(secret: Secret | string): Bundle | string {
    if (typeof secret === 'string') return secret;
    const bundle = this.#bundles.get(secret) ?? bundleOf(secret, this.#roots());
    this.#bundles.set(secret, bundle);
    return bundle;
  }

  #plan(): ImportPlan {
    return planImports(this.#wanted, [...(this.#known?.values() ?? [])], this.#inUse, this.#hosts);
  }

  #start(): void {
    this.#work ??= this.#runSteps().finally(() => (this.#work = undefined));
  }

  /** The loop ends, because each step either does its work or is put off. */
  async #runSteps(): Promise<void> {
    const { now, signal, wake, scope, log } = this.#context;
    for (let step = this.#nextStep(); step && !signal.aborted; step = this.#nextStep()) {
      try {
        await step.run();
        this.#failures.delete(step.id);
      } catch (error) {
        const tries = (this.#failures.get(step.id)?.tries ?? 0) + 1;
        const retryAt = now() + Math.min(UNFINISHED_MS * 2 ** (tries - 1), 5 * STUCK_MS);
        this.#failures.set(step.id, { message: describeError(error), retryAt, tries });
        if (step.id === SEARCH) log.warn({ error: describeError(error) }, 'cannot find the imported certificates');
      }
      if (!signal.aborted) wake(scope.group);
    }
  }

  #nextStep(): { id: string; run: () => Promise<void> } | undefined {
    const now = this.#context.now();
    const isDue = (id: string): boolean => (this.#failures.get(id)?.retryAt ?? now) <= now;
    if (now >= this.#search.at)
      return isDue(SEARCH) ? { id: SEARCH, run: () => this.#find(this.#search.maxAgeMs) } : undefined;
    const { imports, surplus } = this.#plan();
    const next = imports.find(({ bundle }) => isDue(bundle.fingerprint));
    if (next) return { id: next.bundle.fingerprint, run: () => this.#import(next) };
    const unused = surplus.find(({ arn }) => this.#mayDelete && isDue(arn));
    return unused && { id: unused.arn, run: () => this.#delete(unused) };
  }

  async #find(maxAgeMs: number): Promise<void> {
    const context = this.#context;
    const isInDoubt = context.now() < this.#inDoubtUntil;
    const found = await findImported(context, maxAgeMs);
    const isRecent = ({ arn }: Imported): boolean =>
      context.now() - (this.#importedAt.get(arn) ?? -Infinity) < LISTING_LAG_MS;
    const recent = [...(this.#known?.values() ?? [])].filter(isRecent);
    this.#known = new Map([...found, ...recent].map((each) => [each.arn, each]));
    this.#search = isInDoubt
      ? { at: this.#inDoubtUntil, maxAgeMs: 0 }
      : { at: context.now() + RESYNC_MAX_AGE_MS, maxAgeMs: RESYNC_MAX_AGE_MS };
  }

  async #import(step: ImportStep): Promise<void> {
    try {
      const { certificate, mayHaveTwin } = await importCertificate(this.#context, step);
      this.#known?.set(certificate.arn, certificate);
      this.#importedAt.set(certificate.arn, this.#context.now());
      if (mayHaveTwin) this.#searchAgain(LISTING_LAG_MS);
    } catch (error) {
      // This search comes before the next try.
      this.#searchAgain(UNFINISHED_MS);
      throw error;
    }
  }

  /**
   * ACM has no token against repeats, and an import that went unanswered may have happened. So ACM is searched within
   * `delayMs`, and in any case once its listing can no longer lag.
   */
  #searchAgain(delayMs: number): void {
    const now = this.#context.now();
    this.#inDoubtUntil = now + LISTING_LAG_MS;
    this.#search = { at: Math.min(this.#search.at, now + delayMs), maxAgeMs: 0 };
  }

  async #delete(certificate: Imported): Promise<void> {
    await deleteCertificate(this.#context, certificate);
    this.#known?.delete(certificate.arn);
    this.#importedAt.delete(certificate.arn);
  }
}

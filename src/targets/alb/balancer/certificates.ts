// Decides which certificates each HTTPS listener should have, and which routes go without.
//
// An ALB presents the best of the certificates in the listener's list that cover the client's host name, and the default
// certificate only if none does. AWS does not say that an exact name beats a wildcard. So a certificate that is added
// for one namespace can take over the hosts of another, and the planner prevents that.
import type { Definition } from '../../../core/merge/definition.ts';
import { capacityOf } from '../../../core/quota.ts';
import { compareText } from '../../../routing/precedence.ts';
import { albSettingsOf } from '../settings.ts';
import {
  type Certificate,
  type CertificateNeed,
  covers,
  findCertificateNeeds,
  hostsOf,
  httpsPortsOf,
  type ListenerCertificates,
  type SecretFacts,
  typeRankOf,
  type UnusableArn,
  wildcardFor,
} from './certificate-needs.ts';

/** This long before a discovered certificate expires, Braid replaces it with a longer-lived one. */
const REPLACE_BEFORE_EXPIRY_MS = 14 * 86_400_000;

interface PlannedCertificates extends ListenerCertificates {
  /** Whether the default must be in the list too, because another certificate there would take its hosts. */
  listsDefault: boolean;
}

/** Why a host does not get the certificate `arn`. */
export type Denial =
  | { kind: 'takes a host'; arn: string; host: string; namespace: string }
  | { kind: "takes the owner's host"; arn: string; host: string }
  | { kind: 'over quota'; arn: string; limit: number }
  | { kind: 'outranked'; arn: string; by: string };

export interface CertificatePlan {
  byPort: Map<number, PlannedCertificates>;
  /** If a certificate was chosen for a need, it is the need's first candidate. */
  needs: CertificateNeed[];
  unusableArns: UnusableArn[];
  denials: Map<CertificateNeed, Denial>;
  /** How many of the certificates count toward the ALB's quota. */
  used: number;
}

export const certificateLimitOf = ({ group }: Definition): number => albSettingsOf(group).limits.certificates;

/** What the owner of an existing ALB has on it. */
export interface Owners {
  /** Each listener's certificates, the default first. They all stay. */
  arnsByPort: ReadonlyMap<number, string[]>;
  /** The hosts of its rules. */
  hosts: string[];
}

interface History {
  /** In milliseconds since 1970. */
  now: number;
  /** The certificates of the last plan. Discovery prefers them to one that a person has attached since. */
  previous: ReadonlySet<string>;
  owners?: Owners;
  secretOf?: SecretFacts['secretOf'];
}

const isEcdsa = ({ key = '' }: Certificate): number => Number(key.startsWith('EC'));
const keyBits = ({ key = '' }: Certificate): number => Number(/\d{3,}/.exec(key)?.[0] ?? 0);

/** Positive if an ALB prefers `a`: ECDSA to RSA, then the longer key, then the later expiry. Zero if either may win. */
const compareAlbPreference = (a: Certificate, b: Certificate): number =>
  isEcdsa(a) - isEcdsa(b) || keyBits(a) - keyBits(b) || a.expires - b.expires;

/** Makes one plan. The needs choose in turn, and a later choice never undoes an earlier one. */
class Planner {
  readonly #definition: Definition;
  readonly #groupArns: string[];
  readonly #issued: Map<string, Certificate>;
  readonly #attached: ReadonlyMap<number, ListenerCertificates>;
  readonly #history: History;
  readonly #needs: CertificateNeed[];
  /** The needs of routes that have a host. A rule with no host may name any certificate, so it reserves no host. */
  readonly #hostNeeds: CertificateNeed[];
  readonly #hosts: Set<string>;
  readonly #chosenByPort: Map<number, Set<string>>;
  readonly #choices = new Map<CertificateNeed, string>();
  /** The certificate that serves each need before the plan is applied. */
  readonly #serving = new Map<CertificateNeed, string>();
  /** How many of the chosen certificates were added for each namespace. */
  readonly #countByNamespace = new Map<string, number>();
  readonly #denials = new Map<CertificateNeed, Denial>();

  constructor(
    definition: Definition,
    issued: Certificate[],
    attached: ReadonlyMap<number, ListenerCertificates>,
    needs: CertificateNeed[],
    history: History,
  ) {
    this.#definition = definition;
    this.#groupArns = albSettingsOf(definition.group).certificates ?? [];
    this.#issued = new Map(issued.map((certificate) => [certificate.arn, certificate]));
    this.#attached = attached;
    this.#history = history;
    this.#needs = needs;
    this.#hostNeeds = needs.filter(({ route }) => hostsOf(route).length > 0);
    this.#hosts = new Set(this.#hostNeeds.map(({ host }) => host));
    this.#chosenByPort = new Map(httpsPortsOf(definition).map((port) => [port, new Set(this.#fixedOn(port))]));
  }

  /** The certificates that a listener has whatever the routes need, the default first. */
  #fixedOn(port: number): string[] {
    return [...(this.#history.owners?.arnsByPort.get(port) ?? []), ...this.#groupArns];
  }

  plan(): Omit<CertificatePlan, 'unusableArns'> {
    for (const need of this.#needs) {
      const [serving] = this.#attachedCandidates(need);
      if (serving) this.#serving.set(need, serving);
    }
    // Of two named certificates, the one that the ALB prefers chooses later, so it is the one left out if they collide.
    // A host that few certificates cover chooses early, so that others can reuse its choice.
    const inOrder = this.#needs
      .map((need) => ({ need, round: this.#roundOf(need) }))
      .toSorted(
        (a, b) =>
          a.round - b.round ||
          this.#compare(a.need.named, b.need.named) ||
          a.need.candidates.length - b.need.candidates.length,
      );
    for (const { need } of inOrder) this.#choose(need);

    const byPort = new Map([...this.#chosenByPort.keys()].map((port) => [port, this.#planListener(port)]));
    for (const need of this.#hostNeeds) this.#denyIfOutranked(need, byPort.get(need.port));
    for (const [need, arn] of this.#choices) need.candidates = [...new Set([arn, ...need.candidates])];
    return { byPort, needs: this.#needs, denials: this.#denials, used: this.#countUsed({ withListedDefaults: true }) };
  }

  /**
   * Hosts that keep their certificate choose first, then those that change it, then those that have none, and last the kept
   * routes. Among hosts that keep one or have none, a named certificate comes before a discovered one.
   */
  #roundOf(need: CertificateNeed): number {
    if (need.route.isKept) return 5;
    if (!this.#serving.has(need)) return need.named ? 3 : 4;
    if (!this.#isAttached(need, this.#firstPreference(need))) return 2;
    return need.named ? 0 : 1;
  }

  /** Positive if an ALB prefers the first ARN. Zero unless ACM has both. */
  #compare(firstArn = '', secondArn = ''): number {
    const first = this.#issued.get(firstArn);
    const second = this.#issued.get(secondArn);
    return first && second ? compareAlbPreference(first, second) : 0;
  }

  /** Clients accept such a certificate for all its names, so it does a host no harm to get it in place of its own. */
  #isTrustedImport(arn: string): boolean {
    return this.#issued.get(arn)?.origin?.isTrusted ?? false;
  }

  /** Whether the certificate is neither Amazon's nor known to be a public authority's. */
  #isUntrusted(arn: string): boolean {
    return this.#issued.get(arn)?.type !== 'AMAZON_ISSUED' && !this.#isTrustedImport(arn);
  }

  #covers(arn: string, host: string): boolean {
    const certificate = this.#issued.get(arn);
    return certificate !== undefined && covers(certificate, host);
  }

  #isAttached({ port }: CertificateNeed, arn = ''): boolean {
    return this.#attached.get(port)?.all.has(arn) ?? false;
  }

  #isChosen({ port }: CertificateNeed, arn: string): boolean {
    return this.#chosenByPort.get(port)?.has(arn) ?? false;
  }

  /** The candidates that the listener has: first those of the last plan, and then in the ALB's order of preference. */
  #attachedCandidates(need: CertificateNeed): string[] {
    const wasPlanned = (arn: string) => Number(this.#history.previous.has(arn));
    return need.candidates
      .filter((arn) => this.#isAttached(need, arn) && this.#issued.has(arn))
      .toSorted((a, b) => wasPlanned(b) - wasPlanned(a) || this.#compare(b, a));
  }

  /** The candidates, best first. Within the best type, discovery reuses a certificate that is attached or chosen, until it nears expiry. */
  #preferences(need: CertificateNeed): string[] {
    const { candidates, named } = need;
    const inAcm = candidates.filter((arn) => this.#issued.has(arn));
    const lasts = (arn: string) => (this.#issued.get(arn)?.expires ?? 0) > this.#history.now + REPLACE_BEFORE_EXPIRY_MS;
    // What came from a Secret is not renewed for a host that only finds it.
    const typeRank = (arn: string) =>
      this.#issued.get(arn)?.origin ? Number.MAX_SAFE_INTEGER : typeRankOf(this.#definition, this.#issued.get(arn));
    const reusable = [...this.#attachedCandidates(need), ...inAcm.filter((arn) => this.#isChosen(need, arn))];
    return [
      ...new Set([
        ...(named ? [named] : []),
        ...inAcm.filter((arn) => this.#fixedOn(need.port).includes(arn)),
        ...[...reusable, ...inAcm].filter(lasts).toSorted((a, b) => typeRank(a) - typeRank(b)),
        ...reusable,
        ...candidates,
      ]),
    ];
  }

  #firstPreference(need: CertificateNeed): string | undefined {
    return need.named ?? this.#preferences(need)[0];
  }

  #choose(need: CertificateNeed): void {
    let firstDenial: Denial | undefined;
    for (const arn of this.#preferences(need)) {
      // In place of a named certificate, a host gets only one that the listener has anyway.
      if (need.named && arn !== need.named && !this.#isAttached(need, arn) && !this.#isChosen(need, arn)) continue;
      const denial = this.#findDenial(need, arn);
      if (!denial && this.#take(need, arn)) break;
      firstDenial ??= denial;
    }
    // A denial never takes a certificate away from a host that it serves.
    const serving = this.#serving.get(need);
    if (!this.#choices.has(need) && serving) this.#take(need, serving);
    const choice = this.#choices.get(need);
    const isDenied = need.named ? firstDenial?.arn === need.named : choice === undefined;
    if (firstDenial && isDenied && choice !== firstDenial.arn) this.#denials.set(need, firstDenial);
  }

  #findDenial(need: CertificateNeed, arn: string): Denial | undefined {
    if (this.#isChosen(need, arn)) return undefined;
    const { namespace } = need.route;
    const isAttached = this.#isAttached(need, arn);
    if (isAttached && arn === need.named) return undefined;
    const ownersHost = arn === need.named ? this.#ownersHostIn(arn, need) : undefined;
    if (ownersHost) return { kind: "takes the owner's host", arn, host: ownersHost };
    for (const other of this.#isTrustedImport(arn) ? [] : this.#hostNeeds) {
      if (other.port !== need.port || other.route.namespace === namespace || other.route.isKept) continue;
      // Discovery gives up an attached certificate only for the sake of one that a fragment names.
      if (isAttached && !other.named) continue;
      const host = this.#hostTakenFrom(other, need, arn);
      if (host) return { kind: 'takes a host', arn, host, namespace: other.route.namespace };
    }
    const { group } = this.#definition;
    const limit = capacityOf(group, albSettingsOf(group).listeners, namespace, 'certificates') ?? Infinity;
    const isOverQuota = !isAttached && (this.#countByNamespace.get(namespace) ?? 0) >= limit;
    return isOverQuota ? { kind: 'over quota', arn, limit } : undefined;
  }

  /** A host of an existing ALB's owner that the certificate covers: one of its rules', or of its certificates' that no route has. */
  #ownersHostIn(arn: string, { port }: CertificateNeed): string | undefined {
    const { hosts = [], arnsByPort } = this.#history.owners ?? {};
    const names = (arnsByPort?.get(port) ?? []).flatMap((each) => this.#issued.get(each)?.names ?? []);
    return [...hosts, ...names.filter((name) => !this.#hosts.has(name))].find((host) => this.#covers(arn, host));
  }

  /** The host of `other` whose clients might get the certificate `arn`, if that were added for `need`. */
  #hostTakenFrom(other: CertificateNeed, need: CertificateNeed, arn: string): string | undefined {
    const otherArn = this.#choices.get(other) ?? this.#serving.get(other);
    if (!otherArn || otherArn === arn) return undefined;
    const fallsToOther = (name: string) => wildcardFor(name) === other.host && !this.#hosts.has(name);
    const host = this.#covers(arn, other.host) ? other.host : this.#issued.get(arn)?.names.find(fallsToOther);
    if (!host || this.#firstPreference(other) === arn) return undefined;
    // Where each covers the other's host, the ALB presents one of them for both, and a renewal can change which.
    return this.#compare(arn, otherArn) >= 0 || this.#covers(otherArn, need.host) ? host : undefined;
  }

  /** Chooses the certificate for the need. Returns false, and chooses nothing, if the ALB has no room for it. */
  #take(need: CertificateNeed, arn: string): boolean {
    const chosen = this.#chosenByPort.get(need.port);
    if (!chosen) return false;
    this.#choices.set(need, arn);
    if (chosen.has(arn)) return true;
    chosen.add(arn);
    const used = this.#countUsed({ withListedDefaults: !this.#isAttached(need, arn) });
    if (chosen.size > 1 && used > certificateLimitOf(this.#definition)) {
      chosen.delete(arn);
      this.#choices.delete(need);
      return false;
    }
    const { namespace } = need.route;
    this.#countByNamespace.set(namespace, (this.#countByNamespace.get(namespace) ?? 0) + 1);
    return true;
  }

  /** AWS does not count a listener's default. It does not say whether it counts one that is listed too, so Braid does. */
  #countUsed({ withListedDefaults }: { withListedDefaults: boolean }): number {
    let used = 0;
    for (const [port, { size }] of this.#chosenByPort) {
      used += Math.max(size - 1, 0);
      if (withListedDefaults && this.#planListener(port).listsDefault) used++;
    }
    return used;
  }

  /** The default is the group's first certificate. Failing that, a listener keeps its default for as long as it can. */
  #planListener(port: number): PlannedCertificates {
    const all = new Set(this.#chosenByPort.get(port));
    const liveDefault = this.#attached.get(port)?.default;
    const canKeepDefault = liveDefault !== undefined && (all.has(liveDefault) || all.size === 0);
    const defaultArn = this.#fixedOn(port)[0] ?? (canKeepDefault ? liveDefault : [...all].toSorted(compareText)[0]);
    const others = [...all].filter((arn) => arn !== defaultArn);
    const listsDefault = this.#hostNeeds.some(
      (need) =>
        need.port === port &&
        this.#choices.get(need) === defaultArn &&
        others.some((arn) => this.#covers(arn, need.host)),
    );
    if (defaultArn) all.add(defaultArn);
    return { default: defaultArn, all, listsDefault };
  }

  /** A certificate that was there first stays even if the ALB prefers it to a named one, so the fragment is told. */
  #denyIfOutranked(need: CertificateNeed, listener: PlannedCertificates | undefined): void {
    const { named, host, route } = need;
    if (!named || !listener || this.#choices.get(need) !== named) return;
    const by = [...listener.all].find(
      (arn) =>
        (arn !== listener.default || listener.listsDefault) &&
        !route.certificateArns?.includes(arn) &&
        (route.certificateArns !== undefined || this.#isUntrusted(arn)) &&
        this.#covers(arn, host) &&
        this.#compare(arn, named) > 0,
    );
    if (by) this.#denials.set(need, { kind: 'outranked', arn: named, by });
  }
}

/** `issued` are the certificates in ACM, and `attached` those that each listener has, by port. */
export function planCertificates(
  definition: Definition,
  issued: Certificate[],
  attached: ReadonlyMap<number, ListenerCertificates>,
  history: History = { now: -Infinity, previous: new Set() },
): CertificatePlan {
  const { secretOf = () => undefined } = history;
  const onListeners = new Set([...attached.values()].flatMap(({ all }) => [...all]));
  const { needs, unusableArns } = findCertificateNeeds(definition, issued, { attached: onListeners, secretOf });
  return { ...new Planner(definition, issued, attached, needs, history).plan(), unusableArns };
}

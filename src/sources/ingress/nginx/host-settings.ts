// What an Ingress sets for a whole host, and what it takes from the other Ingresses of its namespace there.
import { flagOf, rewritesPath, valueOf } from '../../../annotations/nginx-dialect.ts';
import type { AnnotationReader } from '../../../annotations/reader.ts';
import { type Canary, type HostSetting, type HostSettingUse, olderFirst } from '../../../core/fragment.ts';
import type { HostSettings } from '../../../core/host-settings.ts';
import { listOf, quote } from '../../../group/problems.ts';
import type { Ingress } from '../../../kube/ingress.ts';
import { coveringWildcard, type Host, isValidHost, isWildcard } from '../../../routing/host.ts';
import { keyOf } from '../../../routing/route.ts';
import { type WrittenPath, writtenPaths } from '../dialects/paths.ts';
import { NGINX } from '../../../annotations/keys.ts';
import { FALSE } from '../../../annotations/table-row.ts';

const MAX_ALIASES = 100;

/** A canary joins the path that has the same host, text and type. */
export type JoinedPath = Pick<WrittenPath, 'host' | 'path' | 'pathType'>;
const placeOf = ({ host, path, pathType }: JoinedPath): string => `${host} ${pathType === 'Exact'} ${path || '/'}`;

/** The settings of a namespace's hosts, as one Ingress sees them. Give all of its own before asking for any. */
export class HostView {
  readonly #ingress: Ingress;
  readonly #others: HostSettings | undefined;
  readonly #own = new Map<string, HostSetting>();
  readonly #reads = new Set<string>();

  constructor(ingress: Ingress, others: HostSettings | undefined) {
    this.#ingress = ingress;
    this.#others = others;
  }

  get use(): HostSettingUse {
    return { gives: [...this.#own.values()], reads: [...this.#reads] };
  }

  give(kind: 'regex' | 'tls' | 'alias' | 'guard', host: Host, setting: Omit<HostSetting, 'topic'> = {}): void {
    this.#give(this.#topicOf(kind, host), setting);
  }

  giveCanary(path: JoinedPath, canary: Canary): void {
    this.#give(this.#topicOf('canary', placeOf(path)), { canary });
  }

  /** Whether nginx reads every path of the host as a regular expression. */
  hasRegexes(host: Host): boolean {
    return this.#find(this.#topicOf('regex', host)) !== undefined;
  }

  /** Whether this Ingress by itself makes the host one of regular expressions. */
  asksForRegexes(host: Host): boolean {
    return this.#own.has(this.#topicOf('regex', host));
  }

  /** Undefined if the host has no TLS, by itself or through its wildcard. */
  tlsOf(host: Host): { secret?: string } | undefined {
    const topic = this.#topicOf('tls', host);
    const wildcard = coveringWildcard(host);
    return this.#find(topic) ?? (wildcard === undefined ? undefined : this.#find(this.#topicOf('tls', wildcard)));
  }

  guardOf(host: Host): HostSetting['guard'] {
    return this.#find(this.#topicOf('guard', host))?.guard;
  }

  aliasesOf(host: Host): Host[] {
    return this.#find(this.#topicOf('alias', host))?.aliases ?? [];
  }

  canaryOf(path: JoinedPath): Canary | undefined {
    return this.#find(this.#topicOf('canary', placeOf(path)))?.canary;
  }

  #topicOf(kind: string, place: string): string {
    return [kind, this.#ingress.metadata.namespace, place].join(' ');
  }

  #give(topic: string, setting: Omit<HostSetting, 'topic'>): void {
    if (!this.#own.has(topic)) this.#own.set(topic, { topic, ...setting });
  }

  #find(topic: string): HostSetting | undefined {
    const { metadata } = this.#ingress;
    const self = { key: keyOf(metadata), createdAt: metadata.creationTimestamp };
    this.#reads.add(topic);
    const own = this.#own.get(topic);
    const other = this.#others?.oldest(topic, self.key);
    return other && (!own || olderFirst(other, self) < 0) ? other.setting : own;
  }
}

function readAliases(reader: AnnotationReader): Host[] {
  const written = (valueOf(reader, 'server-alias') ?? '').toLowerCase().split(/[\s,]+/);
  const aliases = [...new Set(written.filter(Boolean))];
  const bad = aliases.find((alias) => !isValidHost(alias));
  if (bad !== undefined || aliases.length > MAX_ALIASES) {
    const fault = bad === undefined ? `has more than ${MAX_ALIASES} hosts` : `has ${quote(bad)}, which is no host`;
    reader
      .fork()
      .refuse('Unsupported', 'server-alias', `${fault}. List DNS names, with a wildcard only as a whole first label.`);
    return [];
  }
  if (aliases.some(isWildcard))
    reader.warn(
      'server-alias',
      'has a wildcard, which here stands for one label, and not for several.',
      'Approximated',
    );
  return aliases;
}

/** The host that `from-to-www-redirect` sends to this one. */
export const wwwTwinOf = (host: Host): Host => (host.startsWith('www.') ? host.slice('www.'.length) : `www.${host}`);

/** Gives the function that finds the Secret of `spec.tls` for a host. It returns undefined if no entry lists the host. */
function tlsEntryFinder({ spec }: Ingress): (host: Host) => { secret?: string } | undefined {
  const entries = spec.tls.flatMap(({ hosts, secretName }) =>
    hosts.map((host) => [host, { secret: secretName || undefined }] as const),
  );
  const first = new Map(entries.toReversed());
  return (host) => first.get(host) ?? first.get(coveringWildcard(host) ?? host);
}

/** The key by which the Ingress guards every path of its hosts, whoever has written those. An ALB can honour none. */
export function hostWideGuardOf({ metadata: { annotations } }: Ingress): string | undefined {
  const keys = ['server-snippet', 'auth-tls-secret', 'ssl-passthrough'].map((name) => NGINX + name);
  return keys.find((key) => annotations[key]?.trim() && !FALSE.pattern.test(annotations[key]));
}

/** Records what an Ingress that is no canary sets for its hosts. */
export function giveHostSettings(ingress: Ingress, reader: AnnotationReader, view: HostView): void {
  const { spec } = ingress;
  const usesRegexes = flagOf(reader, 'use-regex');
  const target = valueOf(reader, 'rewrite-target');
  for (const { host, path } of writtenPaths(ingress))
    if (usesRegexes === true || rewritesPath(target, path)) view.give('regex', host);

  const key = hostWideGuardOf(ingress);
  if (key)
    for (const { host } of spec.rules) view.give('guard', host, { guard: { ingress: ingress.metadata.name, key } });

  const aliases = readAliases(reader);
  const entryOf = tlsEntryFinder(ingress);
  const hasTwin = flagOf(reader, 'from-to-www-redirect');
  const hosts = new Set(spec.rules.flatMap(({ host }) => host || []));
  for (const host of hosts) {
    if (aliases.length > 0) view.give('alias', host, { aliases });
    // nginx tries each Secret for a host that no entry lists. Braid cannot read them here, and takes the first.
    if (spec.tls.length > 0) view.give('tls', host, entryOf(host) ?? { secret: spec.tls[0]?.secretName || undefined });
  }
  for (const host of [...aliases, ...(hasTwin ? [...hosts].map(wwwTwinOf) : [])]) {
    const entry = entryOf(host);
    if (entry) view.give('tls', host, entry);
  }
  const unlisted = spec.tls.length > 0 ? aliases.filter((alias) => !entryOf(alias)) : [];
  const difference = `has ${listOf(unlisted)}, which spec.tls does not list, and which is therefore served on plain HTTP too. If the certificate covers it, list it there.`;
  if (unlisted.length > 0) reader.warn('server-alias', difference, 'Approximated');
}

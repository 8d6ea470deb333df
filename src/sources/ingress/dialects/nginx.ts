// Reads an Ingress as ingress-nginx does. It builds one nginx server for each host, from the Ingresses of all namespaces, so
// some annotations act on others' routes, and a request never falls through from one server to another.
import { rewritesPath } from '../../../annotations/nginx-dialect.ts';
import { annotationField, NGINX } from '../../../annotations/keys.ts';
import type { Ingress } from '../../../kube/ingress.ts';
import { coveringWildcard, type Host, hostRank, isValidHost } from '../../../routing/host.ts';
import { CATCH_ALL, type Path, prefixPath } from '../../../routing/path.ts';
import type { Rank } from '../../../routing/rank.ts';
import { regexPath } from '../../../routing/regex.ts';
import type { Action } from '../../../routing/route.ts';
import { deepened, type ForeignRoute, standardRank } from '../../foreign-routes.ts';
import { defaultBackendRoutes, isTrue, loneDefaultBackend, type WrittenPath, writtenPaths } from './paths.ts';

const HOST_WIDE_FLAGS = ['use-regex', 'from-to-www-redirect', 'ssl-passthrough'];
const HOST_WIDE_VALUES = ['server-alias', 'server-snippet', 'app-root', 'auth-tls-secret', 'ssl-ciphers'];
const NOT_FOUND: Action = { kind: 'respond', status: 404 };
const { by: RANKED_BY } = standardRank({ host: '', path: CATCH_ALL });

const valueOf = ({ metadata }: Ingress, name: string): string => metadata.annotations[NGINX + name]?.trim() ?? '';

const rewrites = (ingress: Ingress, path: string): boolean => rewritesPath(valueOf(ingress, 'rewrite-target'), path);

/** The path on a host with no regular expressions. ingress-nginx reads ImplementationSpecific as Prefix. */
const plainPathOf = ({ path, pathType }: WrittenPath): Path =>
  pathType === 'Exact' ? { kind: 'exact', value: path } : prefixPath(path);

function pathOf(ingress: Ingress, written: WrittenPath): Path {
  const isRegex = isTrue(valueOf(ingress, 'use-regex')) || rewrites(ingress, written.path);
  return isRegex ? regexPath(written.path || '/', { isAnchored: true }) : plainPathOf(written);
}

/** An Ingress with any `spec.tls` decides the certificate of each host of its rules. With no Secret for it, that is the default. */
function tlsByHost({ spec }: Ingress): (host: Host) => Pick<ForeignRoute, 'tls' | 'tlsField'> {
  const entries = new Map(spec.tls.flatMap(({ hosts }, at) => hosts.map((host) => [host, at] as const)).toReversed());
  return (host) => {
    if (host === '' || spec.tls.length === 0) return {};
    const at = entries.get(host) ?? entries.get(coveringWildcard(host) ?? host) ?? 0;
    return { tls: { secret: spec.tls[at]?.secretName ?? '', hosts: [host] }, tlsField: `spec.tls[${at}].secretName` };
  };
}

/** nginx tries an alias such as `*.example.com` before the wildcard hosts of rules, but drops it once a rule has that very host. */
function aliasMatch(alias: string): { host: Host; rank: Rank } {
  const host = isValidHost(alias) ? deepened(alias) : '';
  if (host === alias) return { host, rank: standardRank({ host, path: CATCH_ALL }) };
  // An alias that is a regex has no host here, and ranks among the wildcards too.
  const wildcards = hostRank('*');
  return { host, rank: { by: RANKED_BY, first: [wildcards - 0.5, -host.length], last: [wildcards + 0.5] } };
}

/** The further hosts that annotations give to the Ingress's servers. Each is taken whole. */
function* claimedHosts(ingress: Ingress, action: Action): Generator<ForeignRoute> {
  const hosts = new Set(ingress.spec.rules.map(({ host }) => host));
  const claim = (alias: string, name: string, does: Action): ForeignRoute => {
    const { host, rank } = aliasMatch(alias);
    const match = { host, path: CATCH_ALL, conditions: [] };
    const field = annotationField(NGINX + name);
    return { match, rank, field, action: does, hostWideKeys: [NGINX + name], hidesWiderHosts: true };
  };
  for (const alias of new Set(
    valueOf(ingress, 'server-alias')
      .toLowerCase()
      .split(/[\s,]+/),
  )) {
    if (alias !== '' && !hosts.has(alias)) yield claim(alias, 'server-alias', action);
  }
  if (!isTrue(valueOf(ingress, 'from-to-www-redirect'))) return;
  for (const host of hosts) {
    const twin = host.startsWith('www.') ? host.slice('www.'.length) : `www.${host}`;
    if (isValidHost(twin) && !hosts.has(twin))
      yield claim(twin, 'from-to-www-redirect', { kind: 'respond', status: 308 });
  }
}

/** A canary adds no server and no location, and its other annotations are not read. It joins the location of the same text. */
function* canaryRoutes(ingress: Ingress): Generator<ForeignRoute> {
  for (const written of writtenPaths(ingress)) {
    const match = { host: written.host, path: pathOf(ingress, written), conditions: [] };
    yield { ...written.common, match, writtenPath: plainPathOf(written), rank: standardRank(match), isCanary: true };
  }
  // A canary's default backend joins every location of the default server.
  for (const route of defaultBackendRoutes(ingress, RANKED_BY)) {
    yield { ...route, match: { host: '', path: CATCH_ALL, conditions: [] }, hostWideKeys: [`${NGINX}canary`] };
  }
}

export function* nginxRoutes(ingress: Ingress): Generator<ForeignRoute> {
  if (isTrue(valueOf(ingress, 'canary'))) return yield* canaryRoutes(ingress);
  const names = [
    ...HOST_WIDE_FLAGS.filter((name) => isTrue(valueOf(ingress, name))),
    ...HOST_WIDE_VALUES.filter((name) => valueOf(ingress, name)),
  ];
  const tlsOf = tlsByHost(ingress);
  function onHost(host: Host, path: Path, moreNames: string[] = []) {
    const match = { host, path, conditions: [] };
    const keys = [...moreNames, ...names].map((name) => NGINX + name);
    const traits = { hidesWiderHosts: true, ...(keys.length > 0 && { hostWideKeys: keys }) } as const;
    return { match, rank: standardRank(match), ...traits, ...tlsOf(host) };
  }

  let firstAction: Action | undefined;
  for (const written of writtenPaths(ingress)) {
    firstAction ??= written.common.action;
    const route = onHost(
      written.host,
      pathOf(ingress, written),
      rewrites(ingress, written.path) ? ['rewrite-target'] : [],
    );
    yield { ...written.common, ...route, writtenPath: plainPathOf(written) };
  }
  // A rule with no paths makes a server too.
  for (const [at, { host, http }] of ingress.spec.rules.entries()) {
    if (!http?.paths.length) yield { ...onHost(host, CATCH_ALL), field: `spec.rules[${at}].host`, action: NOT_FOUND };
  }
  yield* claimedHosts(ingress, firstAction ?? NOT_FOUND);
  yield* loneDefaultBackend(ingress, RANKED_BY);
}

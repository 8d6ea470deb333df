// Compiles a group's definition into the manifest of its merged Ingress.
import { type Block, blockOver, blocksOf } from '../../core/blocks.ts';
import type { Definition } from '../../core/merge/definition.ts';
import { routeId } from '../../routing/digest.ts';
import { coveringWildcard, type Host, hostContains, hostRank, hostsOverlap } from '../../routing/host.ts';
import { isCatchAll, type Path, pathContains, prefixPath } from '../../routing/path.ts';
import { compareText } from '../../routing/precedence.ts';
import { type Backend, backendsOf, type Route } from '../../routing/route.ts';
import { closedBackend, serviceNameOf } from './bridges.ts';
import type { ControllerNeeds } from './controller-needs.ts';
import { withoutRepeats } from './gce/paths.ts';
import type { Manifest, Scope } from './manifests.ts';
import type { IngressBackend, PathEntry } from './path-entry.ts';
import { partsToWrite } from './requirements.ts';
import { settingsOf } from './settings.ts';
import { metadataBytes, pathBytes, ruleBytes, tlsHostBytes, tlsSecretBytes } from './size.ts';
import { TraefikPaths } from './traefik-paths.ts';

/** The host of an empty group's only rule. An Ingress needs a rule, and an empty group keeps its load balancer. */
const PLACEHOLDER_HOST = 'placeholder.ingressbraid.invalid';
/** Leaves out the routes that lie inside a block. The other controller might rank one above the block. */
export function unblockedRoutes({ group, routes }: Definition): Route[] {
  const blocks = blocksOf(group);
  return routes.filter(({ match }) => match.fallback || !blockOver(blocks, match));
}

export interface IngressInputs {
  routes: Route[];
  needs: ControllerNeeds;
  /** The backends (by `Backend.key`) and the routes (by `routeId`) that must answer 503. */
  closed: ReadonlySet<string>;
  /** The Secret of the output namespace for each host that has one. */
  tls: ReadonlyMap<Host, string>;
  /** The keys of the backends whose Service is an ExternalName. */
  external?: ReadonlySet<string>;
}

export interface CompiledIngress {
  manifest: Manifest;
  /** The manifest's size, as size.ts counts it. */
  bytes: number;
  /** The bytes that a route adds to the paths of other hosts and routes, which its `resourceRequests` cannot foresee. */
  surcharges: Map<Route, number>;
}

/** The backend that gets the route's requests. A closed route has none, and nor has any other fixed answer. */
function openBackendOf(route: Route, { closed }: IngressInputs): Backend | undefined {
  const [backend] = backendsOf(route);
  return backend && !closed.has(backend.key) && !(closed.size > 0 && closed.has(routeId(route))) ? backend : undefined;
}

/** Whether the route keeps requests from a backend: by a guard of its own, by IAP, or by being closed. */
export function isGuarded(route: Route, inputs: IngressInputs): boolean {
  const backend = openBackendOf(route, inputs);
  return !backend || route.isGuarded === true || inputs.needs.serviceTemplate(backend).variant !== undefined;
}

const PATH_TYPES = { exact: 'Exact', prefix: 'Prefix', glob: 'ImplementationSpecific' };
const asPathEntry = (means: Path) => ({ means, path: means.value, pathType: PATH_TYPES[means.kind] });

/** Returns each host's paths in precedence order, and the default backend. */
function entriesOf(scope: Scope, inputs: IngressInputs): { paths: Map<Host, PathEntry[]>; fallback?: IngressBackend } {
  const { routes, needs, external } = inputs;
  const unavailable = closedBackend(scope);
  const paths = new Map<Host, PathEntry[]>();
  let fallback: IngressBackend | undefined;
  for (const route of routes) {
    const { match, written } = route;
    const open = openBackendOf(route, inputs);
    const backend = open
      ? { service: { name: serviceNameOf(scope, open, needs), port: { number: open.port } } }
      : unavailable;
    const entries = paths.get(match.host) ?? [];
    for (const { path, isClosed } of partsToWrite(route, needs)) {
      // GKE gives a request to the longest path, so a part must not be written inside a route that outranks this one.
      if (entries.some(({ means }) => pathContains(means, path))) continue;
      entries.push({ ...asPathEntry(path), backend: isClosed ? unavailable : backend, route });
      paths.set(match.host, entries);
    }
    if (match.fallback) {
      fallback ??= backend;
      continue;
    }
    // Only some controllers read `/*` or an empty path as everything.
    const isAsWritten = needs.controller === 'gce' || !isCatchAll(match.path);
    const entry = { ...asPathEntry(match.path), ...(isAsWritten && written), backend, route };
    entries.push(entry);
    // Unless a flag allows them, Traefik drops the path of an ExternalName. The closed copy behind it then answers.
    if (needs.controller === 'traefik' && open && external?.has(open.key)) {
      entries.push({ ...entry, backend: unavailable });
    }
    paths.set(match.host, entries);
  }
  return { paths, fallback };
}

/** The paths that the group's blocks close on this host. */
export const blockedPaths = (blocks: Block[], host: Host): Path[] =>
  [...new Set(blocks.filter(({ match }) => hostContains(match.host, host)).map(({ match }) => match.path.value))].map(
    prefixPath,
  );

/**
 * Repeats, as closed paths, a wider host's paths that lie inside this host's blocks. A controller may let such a longer
 * path win over the block.
 */
function insideBlocks(blocked: PathEntry[], wider: PathEntry[]): PathEntry[] {
  const inside = wider.flatMap((entry) => {
    const block = blocked.find(({ means }) => pathContains(means, entry.means));
    const isRepeat = blocked.some(({ path }) => path === entry.means.value);
    return block && !isRepeat ? { ...entry, backend: block.backend } : [];
  });
  return [...new Map(inside.map((entry) => [`${entry.pathType} ${entry.path}`, entry])).values()];
}

const byHost = (a: Host, b: Host): number => hostRank(a) - hostRank(b) || compareText(a, b);
const widerHostsOf = (host: Host): Host[] => [coveringWildcard(host) ?? [], host === '' ? [] : ''].flat();

/** Writes one rule for each host, with its blocks first and then its paths in precedence order. */
export function compileIngress(scope: Scope, { group }: Definition, inputs: IngressInputs): CompiledIngress {
  const { className, labels, annotations: groupAnnotations } = settingsOf(group);
  const { controller } = inputs.needs;
  const unavailable = closedBackend(scope);
  const { paths, fallback } = entriesOf(scope, inputs);
  // A host whose routes were all left out needs no certificate.
  const tls = [...inputs.tls].filter(([host]) => paths.has(host));
  const blocks = blocksOf(group);
  const reached = [...paths.keys(), ...(fallback ? [''] : [])];
  // A block of every host gets no rule of its own unless the group has such routes: the controller may serve others too.
  for (const { host } of blocks.map(({ match }) => match)) {
    if (!paths.has(host) && reached.some((each) => hostsOverlap(each, host) && hostRank(each) >= hostRank(host)))
      paths.set(host, []);
  }
  if (paths.size === 0 && !fallback)
    paths.set(PLACEHOLDER_HOST, [{ ...asPathEntry(prefixPath('/')), backend: unavailable }]);

  const annotations = {
    ...groupAnnotations,
    ...inputs.needs.annotations,
    ...(controller === 'gce' && { 'kubernetes.io/ingress.class': className }),
  };
  let bytes = metadataBytes(labels, annotations);
  const surcharges = new Map<Route, number>();
  const surcharge = (route: Route, more: number) => surcharges.set(route, (surcharges.get(route) ?? 0) + more);
  const traefik = new TraefikPaths(surcharge);
  const rules = [];
  // Wider hosts come first, because a host's paths are spelt so as to outrank theirs.
  for (const host of [...paths.keys()].toSorted(byHost).toReversed()) {
    const blockPaths = host === PLACEHOLDER_HOST ? [] : blockedPaths(blocks, host);
    const blocked = blockPaths.map((path) => ({ ...asPathEntry(path), backend: unavailable }));
    let entries: PathEntry[] = [...blocked, ...(paths.get(host) ?? [])];
    if (controller === 'traefik') entries = traefik.spell(host, widerHostsOf(host), entries);
    else {
      const wider = blocked.length > 0 ? widerHostsOf(host).flatMap((each) => paths.get(each) ?? []) : [];
      const inside = insideBlocks(blocked, wider);
      for (const { route, path, pathType } of inside) if (route) surcharge(route, pathBytes(path, pathType));
      entries = controller === 'gce' ? withoutRepeats([...inside, ...entries]) : [...inside, ...entries];
    }
    bytes += ruleBytes(host);
    for (const { path, pathType, backend } of entries) bytes += pathBytes(path, pathType, backend.service.name);
    const written = entries.map(({ path, pathType, backend }) => ({ path, pathType, backend }));
    rules.push({ host: host || undefined, http: { paths: written } });
  }

  const hostsBySecret = new Map<string, Host[]>();
  for (const [host, secret] of tls.toSorted(([a], [b]) => byHost(a, b))) {
    bytes += tlsHostBytes(host) + (hostsBySecret.has(secret) ? 0 : tlsSecretBytes(secret));
    if (!hostsBySecret.get(secret)?.push(host)) hostsBySecret.set(secret, [host]);
  }
  const spec = {
    ingressClassName: controller === 'gce' ? undefined : className,
    defaultBackend: fallback,
    tls: tls.length > 0 ? Array.from(hostsBySecret, ([secretName, hosts]) => ({ hosts, secretName })) : undefined,
    rules: rules.length > 0 ? rules.toReversed() : undefined,
  };
  return { manifest: { metadata: { name: scope.name, labels, annotations }, spec }, bytes, surcharges };
}

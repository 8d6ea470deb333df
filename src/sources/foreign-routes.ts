// What the sources share when they read an object for an admission-only group: its routes become a fragment whatever the
// object's annotations or filters ask for, since those are the other controller's business.
import type { Fragment } from '../core/fragment.ts';
import { exclusionOf, type Policy } from '../core/policy.ts';
import type { Lister } from '../core/source.ts';
import { NAMESPACE_GLOB } from '../group/group.ts';
import { SHARE_WITH } from '../group/keys.ts';
import { type Problem, problem, quote } from '../group/problems.ts';
import { digest } from '../routing/digest.ts';
import { type Host, hostRank } from '../routing/host.ts';
import { type Match, matchKey } from '../routing/match.ts';
import { literalPrefixOf, type Path } from '../routing/path.ts';
import type { Rank } from '../routing/rank.ts';
import { DEFAULT_BACKEND_SETTINGS } from '../routing/route-options.ts';
import { type Backend, keyOf, kindOf, type ObjectName, type Route } from '../routing/route.ts';

/** An HTTPRoute can have 16 hosts with 128 matches each. */
const MAX_FOREIGN_ROUTES = 4096;
const MAX_PATH_LENGTH = 1024;
const MAX_VALUE_LENGTH = 128;
const MAX_SHARED_WITH = 256;
const NO_REQUESTS: Route['resourceRequests'] = [];

/** A route as a dialect reads it. */
export interface ForeignRoute extends Pick<
  Route,
  | 'match'
  | 'field'
  | 'action'
  | 'ports'
  | 'written'
  | 'hostField'
  | 'tls'
  | 'tlsField'
  | 'hostWideKeys'
  | 'hidesWiderHosts'
  | 'isCanary'
> {
  rank: Rank;
  /** The path by which two routes count as the very same, if the controller reads it more widely than it is written. */
  writtenPath?: Path;
}

/** The host of a controller whose `*.` stands for any number of labels. */
export const deepened = (host: string): Host => host.replace(/^\*\./, '**.');
export const asWritten = (host: Host): string => host.replace(/^\*\*/, '*');

/**
 * The order of the Ingress API and the Gateway API: the longest precise host, the longest wildcard, an exact path, the
 * longest prefix, and then `tieBreakers`. Neither says where a regular expression goes among a host's paths.
 */
export function standardRank({ host, path }: Pick<Match, 'host' | 'path'>, tieBreakers: number[] = []): Rank {
  const by = 'host, and then path';
  const ofHost = [hostRank(host), -asWritten(host).length];
  if (path.regex !== undefined)
    return { by, first: [...ofHost, -Number.MAX_SAFE_INTEGER], last: [...ofHost, Number.MAX_SAFE_INTEGER] };
  return { by, first: [...ofHost, Number(path.kind !== 'exact'), -literalPrefixOf(path).length, ...tieBreakers] };
}

/** Traefik tries the router with the highest priority first, among those of Ingresses and of Gateway routes alike. */
export const traefikRank = (least: number, most = least): Rank => ({
  by: "Traefik's priority, which grows with the length of the rule",
  first: [-most],
  ...(least !== most && { last: [-least] }),
});

/** A backend that is only shown, since Braid sends it nothing. */
export const foreignBackend = (namespace: string, service: string, port: number | string): Backend => ({
  key: `${namespace}/${service}:${port}`,
  namespace,
  service,
  port,
  portName: '',
  targetPort: port,
  settings: DEFAULT_BACKEND_SETTINGS,
});

/** Whether the route is written as one token of an ACME HTTP-01 challenge, as cert-manager writes it. */
const isChallenge = ({ host, path }: Match): boolean =>
  hostRank(host) === 0 && path.kind !== 'glob' && /^\/\.well-known\/acme-challenge\/[-\w]+$/.test(path.value);

/**
 * The values of a condition on a header or a query. A regex, or a very long text, is taken to match any value. Its hash
 * stays, so that two different ones are two matches.
 */
export const conditionValues = (text: string, isRegex = false): string[] =>
  isRegex || text.length > MAX_VALUE_LENGTH ? ['*', digest(text)] : [text];

/** One path can be repeated on thousands of hosts, so a very long one stands for all paths that begin as it does. */
function pathShortener(): (path: Path) => Path {
  const known = new Map<Path, Path>();
  return (path) => {
    const text = path.regex ?? path.value;
    if (text.length <= MAX_PATH_LENGTH) return path;
    const start = literalPrefixOf(path).slice(0, MAX_PATH_LENGTH / 2);
    const short = known.get(path) ?? { kind: 'glob', value: `${start}*`, regex: `${start}.*|${digest(text)}` };
    known.set(path, short);
    return short;
  };
}

function readShareWith(annotation: string | undefined, problems: Problem[]): string[] | undefined {
  if (annotation === undefined) return undefined;
  const globs = annotation
    .split(',')
    .map((each) => each.trim())
    .filter(Boolean);
  const wrong = globs.find((glob) => !NAMESPACE_GLOB.test(glob));
  if (wrong === undefined && globs.length <= MAX_SHARED_WITH) return globs;
  const fault = wrong === undefined ? `has more than ${MAX_SHARED_WITH} entries` : `has ${quote(wrong)}`;
  const message = `this annotation ${fault}. List namespaces, or globs such as pr-*, with commas between them.`;
  problems.push(problem('Invalid', `metadata.annotations[${SHARE_WITH}]`, message));
  return undefined;
}

type Metadata = ObjectName & { uid: string; creationTimestamp: string; annotations: Record<string, string> };

/** Takes routes from `written` only up to the limit, so a source may yield any number. */
export function foreignFragment(
  metadata: Metadata,
  written: Iterable<ForeignRoute>,
  { group }: Policy,
  lister: Lister,
): Fragment {
  const { namespace, name, apiKind, uid } = metadata;
  const problems: Problem[] = [];
  const shareWith = readShareWith(metadata.annotations[SHARE_WITH], problems);
  const routes: Route[] = [];
  const shorten = pathShortener();
  let isTruncated = false;
  for (const { writtenPath, ...route } of written) {
    if (routes.length === MAX_FOREIGN_ROUTES) {
      const message = `this ${kindOf(metadata)} has more than ${MAX_FOREIGN_ROUTES} routes, and Braid cannot judge the rest. Split it into several.`;
      problems.push(problem('Invalid', 'spec.rules', message));
      isTruncated = true;
      break;
    }
    const match = { ...route.match, path: shorten(route.match.path) };
    const identity = { ...match, host: asWritten(match.host), path: writtenPath ? shorten(writtenPath) : match.path };
    const key = matchKey(identity);
    routes.push({
      ...route,
      match,
      key,
      addressKey: match.conditions.length > 0 ? matchKey({ ...identity, conditions: [] }) : key,
      namespace,
      name,
      apiKind,
      shareWith,
      ...(isChallenge(identity) && { solver: true }),
      resourceRequests: NO_REQUESTS,
      order: 0,
      position: routes.length,
    });
  }
  return {
    key: keyOf(metadata),
    ref: { kind: kindOf(metadata), namespace, name, uid },
    createdAt: metadata.creationTimestamp,
    isShadowed: false,
    addresses: [],
    groupAnnotation: '',
    neverEvictingFields: [],
    routes,
    ...(isTruncated && { isTruncated }),
    inexpressible: [],
    excluded: exclusionOf(group, namespace, lister.labelsOf(namespace)),
    services: [],
    problems,
    warnings: [],
  };
}

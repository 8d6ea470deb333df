// Reads the matches of HTTPRoutes and GRPCRoutes into paths and conditions, and says how controllers rank them.
import type { Dialect } from '../../group/group.ts';
import type { GrpcRoute, HttpRoute, ValueMatch } from '../../kube/gateway.ts';
import type { Host } from '../../routing/host.ts';
import type { Condition } from '../../routing/match.ts';
import { CATCH_ALL, globPath, type Path, prefixPath } from '../../routing/path.ts';
import { compareText } from '../../routing/precedence.ts';
import type { Rank } from '../../routing/rank.ts';
import { regexPath } from '../../routing/regex.ts';
import { asWritten, conditionValues, standardRank, traefikRank } from '../foreign-routes.ts';

type HttpMatch = HttpRoute['spec']['rules'][number]['matches'][number];
type GrpcMatch = GrpcRoute['spec']['rules'][number]['matches'][number];

export interface ReadMatch {
  path: Path;
  conditions: Condition[];
  /** The Gateway API's last steps of precedence: a method, the most headers, the most query parameters. */
  tieBreakers: number[];
  /** The least and the most that the match adds to the priority of Traefik's router. */
  traefikScore: [least: number, most: number];
}

/** Traefik adds to a router's priority the number of rules from its own to the route's last. */
const MAX_RULES = 16;

const valuesOf = ({ type, value }: ValueMatch): string[] => conditionValues(value, type !== 'Exact');

const headerConditions = (headers: ValueMatch[]): Condition[] =>
  headers
    .map((header) => ({ kind: 'header' as const, name: header.name.toLowerCase(), values: valuesOf(header) }))
    .toSorted((a, b) => compareText(a.name, b.name));

function httpPath({ type, value }: HttpMatch['path'], dialect: Dialect): Path {
  if (type === 'RegularExpression') return regexPath(value, { isAnchored: dialect !== 'traefik' && dialect !== 'alb' });
  return type === 'Exact' ? { kind: 'exact', value } : prefixPath(value);
}

export function readHttpMatch({ path, method, headers, queryParams }: HttpMatch, dialect: Dialect): ReadMatch {
  const queries = queryParams
    .toSorted((a, b) => compareText(a.name, b.name))
    .map((each): Condition => ({ kind: 'query', values: valuesOf(each).map((value) => ({ key: each.name, value })) }));
  const isCatchAll = path.type === 'PathPrefix' && path.value === '/';
  const ofPath = path.type === 'Exact' ? 100_000 : isCatchAll ? 1 : 10_000 + 100 * path.value.length;
  const score = ofPath + (method ? 1000 : 0) + 100 * headers.length + 10 * queryParams.length;
  return {
    path: httpPath(path, dialect),
    conditions: [
      ...headerConditions(headers),
      ...(method ? [{ kind: 'method' as const, values: [method] }] : []),
      ...queries,
    ],
    tieBreakers: [method ? -1 : 0, -headers.length, -queryParams.length],
    traefikScore: [score, score + MAX_RULES],
  };
}

/** A gRPC call has the path `/SERVICE/METHOD`. */
function grpcPath({ type, service, method }: GrpcMatch['method']): Path {
  if (service === '' && method === '') return CATCH_ALL;
  if (type !== 'Exact') return regexPath(`/${service || '[^/]+'}/${method || '[^/]+'}`, { isAnchored: true });
  if (service === '') return globPath(`/*/${method}`);
  return method === '' ? prefixPath(`/${service}`) : { kind: 'exact', value: `/${service}/${method}` };
}

export function readGrpcMatch({ method, headers }: GrpcMatch): ReadMatch {
  // Traefik goes by the length of the rule, whose spelling differs between its releases.
  const texts = [
    method.service,
    method.method,
    ...headers.map(({ name, value }) => `Header("${name}","${value}") && `),
  ];
  const least = 'PathPrefix("/")'.length + texts.join('').length;
  return {
    path: grpcPath(method),
    conditions: headerConditions(headers),
    tieBreakers: [0, -headers.length],
    traefikScore: [least, 2 * least + MAX_RULES],
  };
}

/** `longestHost` is the length of the longest of all the route's hosts, which Traefik adds to the priority of each. */
export function rankOf(
  host: Host,
  { path, tieBreakers, traefikScore }: ReadMatch,
  dialect: Dialect,
  longestHost: number,
): Rank {
  if (dialect !== 'traefik') return standardRank({ host, path }, tieBreakers);
  return traefikRank(traefikScore[0] + asWritten(host).length, traefikScore[1] + longestHost);
}

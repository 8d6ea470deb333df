// Reads an Ingress as Traefik does with its default flags. A Prefix is a plain string prefix there, and of two routers that
// match, the one with the longer rule wins, whatever its host, unless an annotation gives a priority.
import type { Ingress } from '../../../kube/ingress.ts';
import { isWildcard } from '../../../routing/host.ts';
import { CATCH_ALL, globPath, type Path, prefixPath } from '../../../routing/path.ts';
import type { Rank } from '../../../routing/rank.ts';
import { regexPath } from '../../../routing/regex.ts';
import { type ForeignRoute, traefikRank } from '../../foreign-routes.ts';
import { loneDefaultBackend, type WrittenPath, writtenPaths } from './paths.ts';

const PREFIX = 'traefik.ingress.kubernetes.io/router.';

function matcherOf({ metadata }: Ingress, { pathType }: WrittenPath): string {
  if (pathType === 'Exact') return 'Path';
  return (pathType === 'ImplementationSpecific' && metadata.annotations[`${PREFIX}pathmatcher`]) || 'PathPrefix';
}

function pathsOf(matcher: string, text: string): { path: Path; writtenPath?: Path } {
  if (text === '') return { path: CATCH_ALL };
  if (matcher === 'PathRegexp') return { path: regexPath(text, { isAnchored: false }) };
  // In the rule syntax of Traefik 2, `{name:regex}` can stand in any path.
  if (text.includes('{')) return { path: regexPath(`${text.slice(0, text.indexOf('{'))}.*`, { isAnchored: true }) };
  if (matcher === 'Path') return { path: { kind: 'exact', value: text } };
  return { path: text.endsWith('/') ? prefixPath(text) : globPath(`${text}*`), writtenPath: prefixPath(text) };
}

/** The length of the router's rule. Releases of Traefik spell a wildcard host differently. */
function rankOf({ host, path }: WrittenPath, matcher: string): Rank {
  const lengthWith = (hostRule: string): number =>
    [host && hostRule, path && `${matcher}(${JSON.stringify(path)})`].filter(Boolean).join(' && ').length;
  const asRegex = host.replace('*', '[a-zA-Z0-9-]+').replaceAll('.', String.raw`\\.`);
  const least = lengthWith(`Host("${host}")`);
  return traefikRank(least, isWildcard(host) ? lengthWith(`HostRegexp("^${asRegex}$")`) : least);
}

export function* traefikRoutes(ingress: Ingress): Generator<ForeignRoute> {
  // Traefik reads 0 as no priority.
  const priority = Number(ingress.metadata.annotations[`${PREFIX}priority`]);
  const givenRank = Number.isFinite(priority) && priority !== 0 ? traefikRank(priority) : undefined;
  for (const written of writtenPaths(ingress)) {
    const matcher = matcherOf(ingress, written);
    const { path, writtenPath } = pathsOf(matcher, written.path);
    const match = { host: written.host, path, conditions: [] };
    yield { ...written.common, match, writtenPath, rank: givenRank ?? rankOf(written, matcher) };
  }
  yield* loneDefaultBackend(ingress, traefikRank(0).by);
}

// Reads an Ingress as the Ingress API defines it, for a controller of which nothing more is known.
import type { Ingress } from '../../../kube/ingress.ts';
import { CATCH_ALL, globPath, type Path, prefixPath } from '../../../routing/path.ts';
import { regexPath } from '../../../routing/regex.ts';
import { type ForeignRoute, standardRank } from '../../foreign-routes.ts';
import { looksLikeRegex } from '../written-routes.ts';
import { loneDefaultBackend, type WrittenPath, writtenPaths } from './paths.ts';

function pathOf({ path, pathType }: WrittenPath): Path {
  if (pathType === 'Exact') return { kind: 'exact', value: path };
  if (pathType === 'Prefix') return prefixPath(path);
  return looksLikeRegex(path) ? regexPath(path, { isAnchored: true }) : globPath(path, 'prefix');
}

export function* genericRoutes(ingress: Ingress): Generator<ForeignRoute> {
  for (const written of writtenPaths(ingress)) {
    const match = { host: written.host, path: pathOf(written), conditions: [] };
    yield { ...written.common, match, rank: standardRank(match) };
  }
  yield* loneDefaultBackend(ingress, standardRank({ host: '', path: CATCH_ALL }).by);
}

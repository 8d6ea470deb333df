// What every dialect starts from: an Ingress's hosts and paths as they are written, each with its backend.
import type { Ingress, IngressBackend } from '../../../kube/ingress.ts';
import { CATCH_ALL } from '../../../routing/path.ts';
import type { Action } from '../../../routing/route.ts';
import { foreignBackend, type ForeignRoute } from '../../foreign-routes.ts';

export interface WrittenPath {
  host: string;
  /** The index of its entry in `spec.rules`. */
  rule: number;
  path: string;
  pathType: string;
  backend: IngressBackend;
  /** The fields that the path's route has in every dialect. */
  common: Pick<ForeignRoute, 'field' | 'action' | 'written'>;
}

function actionOf({ metadata }: Ingress, { service, resource }: IngressBackend): Action {
  const name = service?.name ?? `${resource?.kind}/${resource?.name}`;
  const port = service?.port?.number ?? service?.port?.name ?? '';
  return { kind: 'forward', to: [{ backend: foreignBackend(metadata.namespace, name, port), weight: 1 }] };
}

export function* writtenPaths(ingress: Ingress): Generator<WrittenPath> {
  for (const [rule, { host, http }] of ingress.spec.rules.entries()) {
    for (const [at, { path, pathType = 'ImplementationSpecific', backend }] of (http?.paths ?? []).entries()) {
      const field = `spec.rules[${rule}].http.paths[${at}].path`;
      const common = { field, action: actionOf(ingress, backend), written: { path, pathType } };
      yield { host, rule, path, pathType, backend, common };
    }
  }
}

/** The route of `spec.defaultBackend`, as the load balancer's one answer to requests that match no rule. */
export function defaultBackendRoutes(ingress: Ingress, rankedBy: string): ForeignRoute[] {
  const { defaultBackend } = ingress.spec;
  if (!defaultBackend) return [];
  return [
    {
      match: { host: '', path: CATCH_ALL, conditions: [], fallback: true },
      field: 'spec.defaultBackend',
      action: actionOf(ingress, defaultBackend),
      rank: { by: rankedBy, first: [Number.MAX_SAFE_INTEGER] },
    },
  ];
}

/** Most controllers take a `defaultBackend` for the whole load balancer only from an Ingress that has no rules. */
export const loneDefaultBackend = (ingress: Ingress, rankedBy: string): ForeignRoute[] =>
  ingress.spec.rules.length === 0 ? defaultBackendRoutes(ingress, rankedBy) : [];

/** Go's `strconv.ParseBool`, with which the controllers read their annotations. */
export const isTrue = (value: string | undefined): boolean => /^(1|t|true)$/i.test(value?.trim() ?? '');

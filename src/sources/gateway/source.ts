// Reads the Gateway API's objects for admission-only groups. Routes become fragments, and Gateways and ListenerSets say
// where they attach.
import type { Fragment } from '../../core/fragment.ts';
import type { Policy } from '../../core/policy.ts';
import type { CoveredKind, Lister } from '../../core/source.ts';
import type { Dialect } from '../../group/group.ts';
import {
  type GatewayRoute,
  GATEWAYS,
  gatewaySchema,
  GRPC_ROUTES,
  type GrpcRoute,
  grpcRouteSchema,
  HTTP_ROUTES,
  type HttpRoute,
  httpRouteSchema,
  LISTENER_SETS,
  type ListenerSet,
  listenerSetSchema,
  type ParentRef,
} from '../../kube/gateway.ts';
import type { Host } from '../../routing/host.ts';
import { type Action, keyOf } from '../../routing/route.ts';
import { asWritten, foreignBackend, foreignFragment, type ForeignRoute } from '../foreign-routes.ts';
import { type Attachment, attachmentsOf, parentOf } from './attachment.ts';
import { rankOf, readGrpcMatch, readHttpMatch, type ReadMatch } from './matches.ts';

type Rule = GatewayRoute['spec']['rules'][number];

/** A rule with no backend answers 500, unless a filter redirects. */
function actionOf({ backendRefs, filters }: Rule, ownNamespace: string): Action {
  const to = backendRefs.map(({ kind, name, namespace, port, weight }) => ({
    backend: foreignBackend(namespace || ownNamespace, kind === 'Service' ? name : `${kind}/${name}`, port ?? ''),
    weight,
  }));
  const redirect = filters.find(({ requestRedirect }) => requestRedirect)?.requestRedirect;
  return to.length > 0 ? { kind: 'forward', to } : { kind: 'respond', status: redirect?.statusCode ?? 500 };
}

/** `matchesByRule` has the matches of each of the route's rules. */
function* routesOf(
  route: GatewayRoute,
  matchesByRule: ReadMatch[][],
  byHost: Map<Host, Attachment>,
  dialect: Dialect,
): Generator<ForeignRoute> {
  const longestHost = [...byHost.keys()].reduce((most, host) => Math.max(most, asWritten(host).length), 0);
  for (const [ruleIndex, rule] of route.spec.rules.entries()) {
    const action = actionOf(rule, route.metadata.namespace);
    for (const [matchIndex, read] of (matchesByRule[ruleIndex] ?? []).entries()) {
      for (const [host, { ports, field: hostField }] of byHost) {
        yield {
          match: { host, path: read.path, conditions: read.conditions },
          ports,
          rank: rankOf(host, read, dialect, longestHost),
          field: `spec.rules[${ruleIndex}].matches[${matchIndex}]`,
          hostField,
          action,
        };
      }
    }
  }
}

function readRoute(
  route: GatewayRoute,
  policy: Policy,
  lister: Lister,
  matchesIn: (dialect: Dialect) => ReadMatch[][],
): Fragment | undefined {
  const { gateways = [], dialect = 'generic' } = policy.profile.coverage ?? {};
  const { byHost, gatewayNamespaces } = attachmentsOf(route, gateways, lister);
  if (byHost.size === 0) return undefined;
  const fragment = foreignFragment(
    route.metadata,
    routesOf(route, matchesIn(dialect), byHost, dialect),
    policy,
    lister,
  );
  // cert-manager puts the solver of a Gateway's certificate in the Gateway's namespace, on hosts that others serve.
  const isOwnersSolver =
    [...gatewayNamespaces].every((namespace) => namespace === route.metadata.namespace) &&
    fragment.routes.every(({ solver }) => solver);
  return isOwnersSolver ? { ...fragment, routes: [], excluded: undefined } : fragment;
}

const keysOf = (refs: ParentRef[], own: { namespace: string }): string[] =>
  refs.flatMap((ref) => parentOf(ref, own) ?? []).map(keyOf);

const httpRoutes: CoveredKind<HttpRoute> = {
  resource: HTTP_ROUTES,
  schema: httpRouteSchema,
  parentsOf: ({ metadata, spec }) => keysOf(spec.parentRefs, metadata),
  read: (route, policy, lister) =>
    readRoute(route, policy, lister, (dialect) =>
      route.spec.rules.map(({ matches }) => matches.map((match) => readHttpMatch(match, dialect))),
    ),
};

const grpcRoutes: CoveredKind<GrpcRoute> = {
  resource: GRPC_ROUTES,
  schema: grpcRouteSchema,
  parentsOf: ({ metadata, spec }) => keysOf(spec.parentRefs, metadata),
  read: (route, policy, lister) =>
    readRoute(route, policy, lister, () => route.spec.rules.map(({ matches }) => matches.map(readGrpcMatch))),
};

const listenerSets: CoveredKind<ListenerSet> = {
  resource: LISTENER_SETS,
  schema: listenerSetSchema,
  parentsOf: ({ metadata, spec }) => keysOf([spec.parentRef], metadata),
};

/** Parents come first, so that a route is read only once when all are taken in. */
export const gatewayKinds: CoveredKind[] = [
  { resource: GATEWAYS, schema: gatewaySchema },
  listenerSets,
  httpRoutes,
  grpcRoutes,
];

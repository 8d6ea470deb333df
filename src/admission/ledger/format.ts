// Converts between a ledger and the `data` of its ConfigMap. Replicas of two releases share one ledger during an upgrade,
// so the stored names must not change. The minimum resource versions are stored as `floor` and `floors`.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import * as z from 'zod';
import { isAtLeast } from '../../kube/resources.ts';
import { type Match, encodeCondition } from '../../routing/match.ts';
import type { RouteClaim } from '../../routing/route.ts';
import type { Claim, Contents } from './claims.ts';

const FORMAT_VERSION = '1';

const strings = z.array(z.string());
const condition = z.union([
  z.object({ kind: z.literal('header'), name: z.string(), values: strings }),
  z.object({ kind: z.literal('method'), values: strings }),
  z.object({ kind: z.literal('query'), values: z.array(z.object({ key: z.string().optional(), value: z.string() })) }),
  z.object({ kind: z.literal('source-ip'), values: strings }),
]);

// The schema is loose, so that what a newer replica adds to a route reaches the verdict.
const routesSchema: z.ZodType<RouteClaim[]> = z.array(
  z
    .looseObject({
      key: z.string(),
      namespace: z.string(),
      name: z.string(),
      match: z.looseObject({
        host: z.string(),
        path: z.object({
          kind: z.enum(['exact', 'prefix', 'glob']),
          value: z.string(),
          regex: z.string().optional(),
          ignoresCase: z.literal(true).optional(),
        }),
        conditions: z.array(condition),
      }),
      ports: z.array(z.number()).optional(),
      shareWith: strings.optional(),
      demands: z.array(z.looseObject({ resource: z.string(), key: z.string(), amount: z.number() })),
    })
    .transform(({ demands, ...route }) => ({ ...route, resourceRequests: demands })),
);

const text = z.string();
const claimsSchema = z.array(
  z.object({ id: text, namespace: text, name: text, apiKind: text.optional(), uid: text, base: text, packed: text }),
);
const digits = text.regex(/^\d+$/);
const floorsSchema = z.object({ all: digits, namespaces: z.array(z.tuple([text, digits])) });
const dataSchema = z.object({
  version: z.literal(FORMAT_VERSION),
  floor: digits,
  floors: text.optional(),
  claims: text,
});

// The three functions below spell out the stored names and their order, whatever the types call their fields. A field
// that is undefined is not stored. Older replicas ignore a new field, but cannot read a new kind of path or condition.
const storedMatch = (match: Match) => ({
  host: match.host,
  path: {
    kind: match.path.kind,
    value: match.path.value,
    regex: match.path.regex,
    ignoresCase: match.path.ignoresCase,
  },
  conditions: match.conditions.map(encodeCondition),
  fallback: match.fallback,
});

const storedRoute = (route: RouteClaim) => ({
  key: route.key,
  match: storedMatch(route.match),
  ports: route.ports,
  namespace: route.namespace,
  name: route.name,
  demands: route.resourceRequests.map(({ resource, key, amount }) => ({ resource, key, amount })),
  shareWith: route.shareWith,
  solver: route.solver,
  tls: route.tls && { secret: route.tls.secret, hosts: route.tls.hosts },
  apiKind: route.apiKind,
  rank: route.rank && { by: route.rank.by, first: route.rank.first, last: route.rank.last },
  addressKey: route.addressKey,
  hostWideKeys: route.hostWideKeys,
  hidesWiderHosts: route.hidesWiderHosts,
  isCanary: route.isCanary,
});

/** Compresses a new claim's routes. A claim that was read is written back as it came, with any fields of a newer replica. */
export const pack = (routes: RouteClaim[]): string =>
  deflateRawSync(JSON.stringify(routes.map(storedRoute))).toString('base64');

const unpack = (packed: string): RouteClaim[] =>
  routesSchema.parse(JSON.parse(inflateRawSync(Buffer.from(packed, 'base64')).toString()));

/** The ConfigMap's `data` for these contents. */
export function encode({ minResourceVersion, minVersionsByScope, claims }: Contents) {
  const namespaces = [...(minVersionsByScope ?? [])];
  // `floor` is the highest minimum of all, so it is enough for a replica that ignores `floors`, or drops it.
  const floor = namespaces
    .map(([, version]) => version)
    .reduce((a, b) => (isAtLeast(a, b) ? a : b), minResourceVersion);
  return {
    version: FORMAT_VERSION,
    floor,
    ...(namespaces.length > 0 && { floors: JSON.stringify({ all: minResourceVersion, namespaces }) }),
    claims: JSON.stringify(
      claims.map(({ id, namespace, name, apiKind, uid, base, packed }) => ({
        id,
        namespace,
        name,
        apiKind,
        uid,
        base,
        packed,
      })),
    ),
  };
}

/** Reads a ConfigMap's `data`, and throws if it has another format. Claims that are in `known` are not unpacked again. */
export function decode(data: unknown, known: Claim[]): Contents {
  const stored = dataSchema.parse(data);
  const knownById = new Map(known.map((claim) => [claim.id, claim]));
  const claims = claimsSchema
    .parse(JSON.parse(stored.claims))
    .map((claim) => knownById.get(claim.id) ?? { ...claim, routes: unpack(claim.packed) });
  if (stored.floors === undefined) return { minResourceVersion: stored.floor, claims };
  const { all, namespaces } = floorsSchema.parse(JSON.parse(stored.floors));
  return { minResourceVersion: all, minVersionsByScope: new Map(namespaces), claims };
}

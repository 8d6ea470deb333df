// Implements the core's `Source` interface for Ingresses.
import { showsAddressOf } from '../../core/fragment.ts';
import type { Source } from '../../core/source.ts';
import { GROUP_LABEL } from '../../group/keys.ts';
import { isDnsLabel } from '../../group/names.ts';
import { type Ingress, ingressSchema } from '../../kube/ingress.ts';
import { INGRESSES } from '../../kube/resources.ts';
import { matchKey } from '../../routing/match.ts';
import { cachedIngressSchema, cachedServiceSchema } from './cached.ts';
import { groupLabelFor, membership, namedGroup, solverHost } from './membership.ts';
import { readFragment } from './read.ts';
import { fingerprintOf, stateOf } from './state.ts';
import { addressesOf, showsProblem, statusWrite } from './status.ts';
import { writtenRoutes } from './written-routes.ts';

export { coveredIngresses } from './covered.ts';

const matchesOf = (ingress: Ingress): string[] => [
  ...writtenRoutes(ingress, 'exact', { problems: [], warnings: [] }).map(({ match }) => matchKey(match)),
  ...(ingress.spec.defaultBackend ? ['defaultBackend'] : []),
];

function asksNothingNew(ingress: Ingress, stored: Ingress): boolean {
  if (namedGroup(stored)?.name !== namedGroup(ingress)?.name) return false;
  const storedMatches = new Set(matchesOf(stored));
  return matchesOf(ingress).every((key) => storedMatches.has(key));
}

const servicesOf = ({ spec }: Ingress): string[] => {
  const backends = [spec.defaultBackend, ...spec.rules.flatMap(({ http }) => http?.paths.map((p) => p.backend) ?? [])];
  return [...new Set(backends.map((backend) => backend?.service?.name ?? ''))].filter(isDnsLabel);
};

export const ingressSource: Source<Ingress> = {
  resource: INGRESSES,
  schema: ingressSchema,
  cachedSchema: cachedIngressSchema,
  cachedServiceSchema,
  membership,
  groupLabel: groupLabelFor,
  read: readFragment,
  followsNamespace: (ingress) => Boolean(solverHost(ingress)),
  hasDeparted: (lister, ingress) =>
    showsAddressOf(lister.group(ingress.metadata.labels[GROUP_LABEL] ?? ''), { addresses: addressesOf(ingress) }),
  asksNothingNew,
  serviceNames: servicesOf,
  addresses: addressesOf,
  state: stateOf,
  fingerprint: fingerprintOf,
  showsProblem,
  statusWrite,
};

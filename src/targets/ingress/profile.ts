// Describes a merged Ingress to the core: which routes it can express, its limits, and how much of them each route
// takes.
import { annotatedScheme, guardAnnotations } from '../../annotations/merged-group.ts';
import { blocksOf } from '../../core/blocks.ts';
import type { DraftRoute, Exposure, Profile, RoutingProfile } from '../../core/profile.ts';
import type { Group } from '../../group/group.ts';
import type { Host } from '../../routing/host.ts';
import { isCatchAll, type Path } from '../../routing/path.ts';
import { backendsOf, type ResourceRequest } from '../../routing/route.ts';
import { blockedPaths } from './compile.ts';
import { gceProfile } from './gce/profile.ts';
import { isInternal } from './gce/services.ts';
import { checkIngressSettings, sameMergedIngress } from './group-checks.ts';
import { COPY_NAME_LENGTH } from './manifests.ts';
import { type IngressSettings, settingsOf } from './settings.ts';
import {
  MAX_GROUP_BYTES,
  MAX_NAMESPACE_BYTES,
  metadataBytes,
  pathBytes,
  ruleBytes,
  tlsHostBytes,
  tlsSecretBytes,
} from './size.ts';
import { regexOf } from './traefik-paths.ts';

const GENERIC: RoutingProfile = {
  plainPath: 'prefix',
  readsGlobs: false,
  listeners: [],
  tlsFrom: 'secrets',
  resolvesNames: true,
  limits: {},
  baseline: [],
  inspect: () => [],
  substitute: () => undefined,
  resourceRequestsOf: () => [],
};

const bytes = (key: string, amount: number): ResourceRequest => ({ resource: 'bytes', key, amount });

/** The bytes that the group itself takes of its merged Ingress, and those that a route takes. */
function sizesOf(group: Group): Pick<Profile, 'baseline' | 'resourceRequestsOf'> {
  const { profile, namespace: output, labels, annotations } = settingsOf(group);
  const blocks = blocksOf(group);
  // Whether a Service is an ExternalName is not known here. On Traefik, a route to one is written twice.
  const copies = profile === 'generic' && group.spec.allow?.includes('ForeignEndpoints') ? 2 : 1;

  /** Which controller has the class is not known here either, so a path counts in its longest spelling. */
  function sizeOfPath(path: Path, written = path.value, service?: string): number {
    if (profile === 'gce') return pathBytes(`${written}/*`, 'ImplementationSpecific', service);
    if (isCatchAll(path)) return pathBytes('/', 'Prefix', service);
    return Math.max(...[written, regexOf(path)].map((text) => pathBytes(text, 'ImplementationSpecific', service)));
  }
  const ofHost = (host: Host): ResourceRequest =>
    bytes(
      `host ${host}`,
      blockedPaths(blocks, host).reduce((sum, path) => sum + sizeOfPath(path), ruleBytes(host)),
    );

  function resourceRequestsOf(route: DraftRoute): ResourceRequest[] {
    const { key, match, namespace, written, tls, carried } = route;
    const isInPlace = namespace === output;
    const service = isInPlace ? backendsOf(route)[0]?.service : undefined;
    const ofTls = tls && [
      bytes(`tls ${match.host}`, tlsHostBytes(match.host)),
      bytes(`secret ${namespace}/${tls.secret}`, tlsSecretBytes(isInPlace ? tls.secret : '')),
    ];
    const ofCarried = Object.values(carried ?? {})
      .flat()
      .map((name) => bytes(`carried ${namespace}/${name}`, 1 + Math.max(name.length, COPY_NAME_LENGTH)));
    const ofPath = bytes(key, copies * sizeOfPath(match.path, written?.path, service));
    const ofParts = (route.requirementParts ?? []).map(({ path }) =>
      bytes(`${key} ${path.value}`, sizeOfPath(path, path.value, service)),
    );
    return [ofPath, ...ofParts, ofHost(match.host), ...(ofTls ?? []), ...ofCarried];
  }
  const blockedHosts = blocks.map(({ match }) => ofHost(match.host));
  return { baseline: [bytes('metadata', metadataBytes(labels, annotations)), ...blockedHosts], resourceRequestsOf };
}

/** GKE's classes say whether the load balancer is public. For another controller, only an annotation can. */
function exposureOfIngress({ className, profile, annotations = {} }: IngressSettings): Exposure {
  const gceScheme = isInternal(className) ? 'internal' : 'internet-facing';
  return {
    scheme: profile === 'gce' ? gceScheme : annotatedScheme(annotations),
    className,
    filters: [],
    guards: guardAnnotations(annotations),
  };
}

export function ingressProfile(group: Group): Profile {
  const { profile, limits: { routes } = {} } = settingsOf(group);
  const controller = profile === 'gce' ? gceProfile(group) : GENERIC;
  const sizes = sizesOf(group);
  const groupProfile: Profile = {
    ...controller,
    specKey: 'ingress',
    noun: 'merged Ingress',
    output: settingsOf(group),
    ...(profile === 'gce' && { enforces: { login: 'backend' } }),
    exposure: exposureOfIngress(settingsOf(group)),
    // An Ingress has no fixed responses, so blocks and closures lead to a Service with no endpoints.
    fixedResponseStatus: 503,
    checkSettings: () => checkIngressSettings(group, groupProfile),
    clashesWith: (other) => sameMergedIngress(group, other),
    baseline: [...sizes.baseline, ...controller.baseline],
    limits: {
      bytes: {
        limit: MAX_GROUP_BYTES,
        maxPerNamespace: MAX_NAMESPACE_BYTES,
        noun: 'bytes in one Ingress',
        cause: `Each host repeats the group's blocks, and one namespace may use ${MAX_NAMESPACE_BYTES} at most.`,
        remedy: 'add a second group',
      },
      ...(routes && {
        routes: { limit: routes, noun: 'routes', remedy: 'add a second group, or raise spec.ingress.limits.routes' },
      }),
      ...controller.limits,
    },
    resourceRequestsOf: (route) => [
      ...sizes.resourceRequestsOf(route),
      ...(routes ? [{ resource: 'routes', key: route.key, amount: 1 }] : []),
      ...controller.resourceRequestsOf(route),
    ],
  };
  return groupProfile;
}
